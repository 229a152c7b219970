// A node's surface depends on no sample outside ks_node_samples(). A view keeps the surface when
// others change, and may then offer it as the collider of the newer snapshot.
#include <karst/generate.h>
#include <karst/samples.h>

#include "support/scenes.h"

#include "node/node.h"

#define SIDE 48 // Of the bricks that a node reads, which begin one before it.

static const karst_node node = {2, 0, 2, 0}; // From 16 to 24 m, and from 0 to 8 m up.

// The ground crosses the node's floor. It has ore, and walls, edits and built ground as asked.
static karst_world *scene(bool holed, bool dug, bool built) {
    karst_world *world = test_hills(test_flat_def(), 1.0, 4);
    karst_feature ore = karst_feature_default(KARST_FEATURE_ORE);
    ore.material = KARST_SNOW, ore.density = 0.3, ore.min_depth_m = 0.0;
    karst_recipe *recipe;
    assert_ok(karst_recipe_create(karst_snapshot_context(karst_world_snapshot(world)), 1, &recipe,
                                  &test_error));
    assert_ok(karst_recipe_add(recipe, &ore, &test_error));
    karst_feature hill = karst_feature_default(KARST_FEATURE_HILL);
    hill.at = (karst_point){16.0, 0.0, 16.0}, hill.radius_m = 9.0, hill.height_m = 10.0;
    assert_ok(karst_recipe_add(recipe, &hill, &test_error));
    assert_ok(karst_world_generate(world, recipe, NULL, &test_error));
    karst_recipe_destroy(recipe);
    if (holed)
        assert_ok(karst_world_write_holes(world, (karst_rect){23, 18, 1, 1}, (const uint8_t[]){1},
                                          &test_error));
    if (dug) test_dig(world, (karst_point){17.0, 5.0, 20.0}, 2.5);
    if (built) test_fill(world, (karst_point){23.0, 1.0, 23.0}, 1.5, KARST_BRICK);
    return world;
}

// Gives the samples of the node's bricks random values and materials, but for those in `kept`.
static void scramble(karst_world *world, ks_span kept, uint64_t *seed) {
    static uint16_t samples[SIDE * SIDE * SIDE];
    static const uint8_t materials[] = {0, KARST_SAND, KARST_BRICK};
    const karst_sample_box box = {node.x * KS_NODE - KS_BRICK,
                                  node.y * KS_NODE - KS_BRICK,
                                  node.z * KS_NODE - KS_BRICK,
                                  SIDE,
                                  SIDE,
                                  SIDE};
    assert_ok(karst_snapshot_read_samples(karst_world_snapshot(world), box, samples, &test_error));
    for (int32_t i = 0; i < SIDE * SIDE * SIDE; i++) {
        const ks_key at = {box.x + i % SIDE, box.y + i / (SIDE * SIDE), box.z + i / SIDE % SIDE};
        if (ks_span_holds(kept, at)) continue;
        const uint8_t value = (uint8_t)test_integer(seed, 0, 255);
        samples[i] = karst_sample(value, materials[test_integer(seed, 0, 2)]);
    }
    assert_ok(karst_world_write_samples(world, box, samples, NULL, &test_error));
}

static uint64_t surface_hash(const karst_world *world) {
    const ks_field field = ks_field_of(karst_world_snapshot(world));
    karst_context *context = field.snapshot->context;
    ks_scratch *scratch = ks_scratch_take(context);
    const ks_surface *surface = NULL;
    assert_true(scratch && ks_surface_build(&field, node, KS_BUILD_PLAIN, scratch, &surface, NULL));
    assert_non_null(surface);
    if (!surface) return 0; // For clang-tidy, which does not know that a failure ends the test.
    const ks_net net = surface->net;
    uint64_t hash = ks_hash_bytes(surface->mixes, net.vertex_count * sizeof(ks_mix), 0);
    for (uint32_t i = 0; i < net.vertex_count; i++) {
        hash = ks_hash_bytes(net.vertices[i].position, sizeof net.vertices[i].position, hash);
        hash = ks_hash_bytes(net.vertices[i].normal, sizeof net.vertices[i].normal, hash);
    }
    for (uint32_t i = 0; i < net.run_ends[KS_RUN_COUNT - 1]; i++)
        hash =
            ks_hash_bytes(&net.quads[i], sizeof(ks_quad), hash + (net.styles ? net.styles[i] : 0));
    ks_surface_release(context, surface);
    ks_scratch_give(context, scratch);
    return hash;
}

TEST(samples_beyond_a_node_s_reach_change_nothing_in_it) {
    uint64_t seed = 6;
    for (int32_t i = 0; i < 8; i++) {
        karst_world *world = scene(i & 1, i & 2, i & 4);
        const uint64_t before = surface_hash(world);
        scramble(world, ks_node_samples(node), &seed);
        assert_true(surface_hash(world) == before);
        scramble(world, ks_span_grow(ks_node_samples(node), -1), &seed);
        assert_true(surface_hash(world) != before);
        karst_world_destroy(world);
    }
}

TEST_MAIN(T(samples_beyond_a_node_s_reach_change_nothing_in_it))
