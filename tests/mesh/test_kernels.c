// The meshing kernels on plain arrays: twins, the filter's rule, and the seam rule.
#include "support/soup.h"

#include "node/assemble.h"
#include "node/scratch.h"
#include "view/cut.h"

static ks_mesher mesher;
static uint8_t samples[2][KS_SAMPLES_ROOM];

// Air outside a box around the origin, and inside it noise that has nothing to do with any other
// level's. Sparse noise keeps the test quick and still meets every arrangement of signs.
static uint8_t noise_at(uint64_t seed, int32_t level, ks_key at, int32_t reach,
                        uint32_t sparseness) {
    const int32_t limit = reach >> level;
    if (abs(at.x) > limit || abs(at.y) > limit || abs(at.z) > limit) return 0;
    const uint64_t hash = ks_mix64(seed + ks_node_id((karst_node){at.x, at.y, at.z, level}));
    return (uint8_t)((hash & 127) | ((hash >> 8) % sparseness == 0 ? 128 : 0));
}

static ks_lattice noise_lattice(uint64_t seed, int32_t level, ks_key first, int32_t edge,
                                int32_t rows, int32_t reach, uint32_t sparseness, uint8_t *values) {
    ks_lattice lattice = ks_lattice_of(edge, rows);
    for (int32_t y = -3; y < rows - 3; y++)
        for (int32_t z = -3; z < rows - 3; z++)
            for (int32_t x = -4; x < edge + 4; x++)
                values[ks_lattice_index(&lattice, x, y, z)] =
                    noise_at(seed, level, (ks_key){first.x + x, first.y + y, first.z + z}, reach,
                             sparseness);
    lattice.values = values;
    lattice.live = ks_lattice_live(&lattice, values, false);
    return lattice;
}

static ks_net noise_net(uint64_t seed, karst_node n, int32_t reach, uint32_t sparseness) {
    const ks_lattice own = noise_lattice(seed, n.level, (ks_key){n.x * 32, n.y * 32, n.z * 32}, 32,
                                         37, reach, sparseness, samples[0]);
    const ks_lattice parent =
        noise_lattice(seed, n.level + 1, (ks_key){n.x * 16, n.y * 16, n.z * 16}, 16, 21, reach,
                      sparseness, samples[1]);
    ks_net net = ks_net_build(&mesher, &own);
    ks_net_add_seams(&mesher, &own, &parent, &net);
    ks_net_finish(&mesher, &net);
    return net;
}

static void add_net(test_soup *soup, karst_node node, const ks_net *net, ks_neighbours neighbours) {
    static ks_quad quads[KS_MAX_QUADS];
    const uint32_t count = ks_net_resolve(net, neighbours, quads, NULL);
    for (uint32_t q = 0; q < count; q++) {
        karst_point p[4];
        for (int32_t c = 0; c < 4; c++)
            p[c] =
                ks_node_point(node, 1 << node.level, net->vertices[quads[q].corners[c]].position);
        test_soup_add_triangle(soup, p[0], p[1], p[2]);
        test_soup_add_triangle(soup, p[0], p[2], p[3]);
    }
}

// One node's leak among given neighbours. Each is worked out once.
static uint64_t leak_of(karst_context *context, ks_map *known, karst_node node,
                        ks_neighbours neighbours, int32_t reach) {
    ks_map_entry *entry = ks_map_add(context, known, ks_mix64(ks_node_id(node)) + neighbours);
    assert_non_null(entry);
    if (entry->number) return entry->number - 1;
    const ks_net net = noise_net(7, node, reach, 3);
    test_soup soup = {0};
    add_net(&soup, node, &net, neighbours);
    entry->number = test_soup_leak(&soup) + 1;
    test_soup_free(&soup);
    return entry->number - 1;
}

// Eight nodes of level 1 meet at the origin, each whole or split. The noise fills their meeting
// place: the faces, edges and corner between them.
TEST(all_256_split_patterns_are_closed) {
    karst_context *context = test_context(NULL, 1);
    ks_mesher_init(&mesher, context->simd);
    ks_map known = {0};
    int32_t leaking_alone = 0;
    for (uint32_t pattern = 0; pattern < 256; pattern++) {
        ks_cut cut = {0};
        for (int32_t i = 0; i < 8; i++) {
            const karst_node node = {-(i & 1), -(i >> 2), -(i >> 1 & 1), 1};
            assert_true(
                ks_cut_split(context, &cut, pattern >> i & 1 ? node : ks_node_parent(node), NULL));
        }
        uint64_t leak = 0;
        for (int32_t i = 0; i < 8; i++) {
            const karst_node leaf = {-(i & 1), -(i >> 2), -(i >> 1 & 1), pattern >> i & 1 ? 0 : 1};
            const uint64_t own = leak_of(context, &known, leaf, ks_cut_neighbours(&cut, leaf), 14);
            leaking_alone += own != 0;
            leak += own;
        }
        assert_true(leak == 0);
        ks_map_free(context, &cut.split);
    }
    assert_int_equal(leaking_alone, 256 * 8); // So the check can fail.
    ks_map_free(context, &known);
    karst_context_release(context);
}

static void sum_leaves(karst_context *context, ks_map *known, const ks_cut *cut, karst_node node,
                       int32_t reach, uint64_t *leak) {
    const int32_t width = 32 << node.level, apron = 4 << node.level;
    const ks_span cube = {{node.x * width, node.y * width, node.z * width},
                          {(node.x + 1) * width, (node.y + 1) * width, (node.z + 1) * width}};
    if (ks_span_empty(ks_span_meet(ks_span_grow(cube, apron),
                                   (ks_span){{-reach, -reach, -reach}, {reach, reach, reach}})))
        return;
    if (!ks_cut_is_split(cut, node))
        *leak += leak_of(context, known, node, ks_cut_neighbours(cut, node), reach);
    else
        for (int32_t i = 0; i < 8; i++)
            sum_leaves(context, known, cut, ks_node_child(node, i), reach, leak);
}

// Here the noise reaches past the first nodes, so fine nodes meet each other along coarse ones.
TEST(random_balanced_levels_have_no_cracks) {
    karst_context *context = test_context(NULL, 1);
    ks_mesher_init(&mesher, context->simd);
    ks_map known = {0};
    uint64_t seed = 1;
    for (int32_t round = 0; round < 3; round++) {
        ks_cut cut = {0};
        for (int32_t i = 0; i < 2 + round; i++) {
            const karst_node node = {test_integer(&seed, -1, 0), test_integer(&seed, -1, 0),
                                     test_integer(&seed, -1, 0), i ? test_integer(&seed, 1, 2) : 1};
            assert_true(ks_cut_split(context, &cut, node, NULL));
        }
        uint64_t leak = 0;
        for (int32_t i = 0; i < KS_TOP_COUNT; i++)
            sum_leaves(context, &known, &cut, ks_top_node(i), 38, &leak);
        assert_true(leak == 0);
        ks_map_free(context, &cut.split);
    }
    ks_map_free(context, &known);
    karst_context_release(context);
}

TEST(sheets_make_noise_manifold) {
    ks_mesher_init(&mesher, false);
    for (int32_t split = 0; split < 2; split++) {
        test_soup soup = {0};
        for (int32_t i = 0; i < 8; i++) {
            const karst_node n = {-(i & 1), -(i >> 2), -(i >> 1 & 1), 0};
            const ks_lattice own = noise_lattice(3, 0, (ks_key){n.x * 32, n.y * 32, n.z * 32}, 32,
                                                 38, 14, 2, samples[0]);
            ks_net net = ks_net_build(&mesher, &own);
            if (split) assert_true(ks_net_split_sheets(&mesher, &own, &net));
            ks_net_finish(&mesher, &net);
            add_net(&soup, n, &net, 0);
        }
        assert_true(test_soup_leak(&soup) == 0);
        assert_int_equal(test_soup_is_manifold(&soup), split);
        test_soup_free(&soup);
    }
}

static uint64_t net_hash(const ks_net *net) {
    const uint64_t hash = ks_hash_bytes(net->vertices, net->vertex_count * sizeof(ks_vertex),
                                        ks_hash_bytes(net->run_ends, sizeof net->run_ends, 0));
    return ks_hash_bytes(net->quads, net->run_ends[KS_RUN_COUNT - 1] * sizeof(ks_quad), hash);
}

TEST(simd_meshes_equal_plain_ones) {
    if (!ks_system_has_simd()) skip();
    for (uint32_t sparseness = 2; sparseness < 600; sparseness *= 4) {
        uint64_t hashes[2];
        for (int32_t simd = 0; simd < 2; simd++) {
            ks_mesher_init(&mesher, simd);
            const ks_net net = noise_net(sparseness, (karst_node){0, 0, 0, 0}, 100, sparseness);
            assert_true(net.vertex_count > 100);
            hashes[simd] = net_hash(&net);
        }
        assert_true(hashes[0] == hashes[1]);
    }
}

// The rule as it is stated, in real numbers. The kernels round after each of three passes.
static double filter_by_rule(const ks_lattice *lattice, int32_t at, double mean_error) {
    double mean = mean_error, min = 255.0, max = 0.0;
    for (int32_t n = 0; n < 27; n++) {
        const int32_t x = n % 3 - 1, y = n / 9 - 1, z = n / 3 % 3 - 1;
        const double v = lattice->values[at + x + y * lattice->area + z * lattice->stride];
        mean += v * (2 - abs(x)) * (2 - abs(y)) * (2 - abs(z)) / 64.0;
        min = fmin(min, v), max = fmax(max, v);
    }
    const double c = lattice->values[at], d = c > mean ? max - c : c - min;
    return mean + (c - mean) * fmax(0.0, 64.0 - 2.0 * d) / 64.0;
}

TEST(the_filter_follows_its_rule_on_both_paths) {
    static uint8_t out[2][KS_SAMPLES_ROOM];
    for (int32_t edge = 16; edge <= 32; edge += 16) {
        ks_lattice lattice =
            noise_lattice(5, 0, (ks_key){0, 0, 0}, edge, edge + 5, 100, 2, samples[0]);
        ks_lattice_filter(&lattice, samples[0], NULL, false, out[0]);
        ks_lattice_filter(&lattice, samples[0], NULL, ks_system_has_simd(), out[1]);
        assert_memory_equal(out[0], out[1], (size_t)(lattice.area * lattice.rows));
        for (int32_t i = 0; i < (edge + 3) * (edge + 3) * (edge + 3); i++) {
            const int32_t at =
                ks_lattice_index(&lattice, i % (edge + 3) - 2, i / (edge + 3) % (edge + 3) - 2,
                                 i / (edge + 3) / (edge + 3) - 2);
            assert_near(out[0][at], filter_by_rule(&lattice, at, 0.375), 1.7);
        }
    }
}

TEST_MAIN(T(all_256_split_patterns_are_closed), T(random_balanced_levels_have_no_cracks),
          T(sheets_make_noise_manifold), T(simd_meshes_equal_plain_ones),
          T(the_filter_follows_its_rule_on_both_paths))
