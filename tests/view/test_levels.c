// Which meshes a view builds, and when.
#include "view/host.h"

#include "node/node.h"

static karst_result sum_placed(void *user, const karst_mesh *mesh, karst_error *error) {
    (void)error;
    *(uint64_t *)user += ks_mix64(test_mesh_hash(mesh) + ks_node_id(mesh->node));
    return KARST_OK;
}

static void check_equals_export(const host *h, const karst_world *world, karst_point eye,
                                double detail) {
    karst_extract_def def = karst_extract_def_default();
    def.levels = KARST_LEVELS_EYE;
    def.eye = eye;
    def.detail = detail;
    def.solid = true;
    uint64_t sum = 0;
    assert_ok(
        karst_snapshot_extract(karst_world_snapshot(world), &def, sum_placed, &sum, &test_error));
    assert_true(sum && host_shown_hash(h, KARST_USE_DRAW, NULL) == sum);
}

// The level of the drawn mesh over a point, or -1.
static int32_t level_over(const host *h, double x, double z) {
    int32_t finest = -1;
    for (uint32_t i = 0; i < h->slot_end; i++) {
        const karst_mesh *mesh = h->meshes[i].mesh;
        if (!h->meshes[i].shown || h->meshes[i].use != KARST_USE_DRAW ||
            mesh->parts[0].kind != KARST_PART_SURFACE)
            continue;
        const karst_box b = mesh->bounds;
        if (x >= b.min.x && x <= b.max.x && z >= b.min.z && z <= b.max.z &&
            (finest < 0 || mesh->node.level < finest))
            finest = mesh->node.level;
    }
    return finest;
}

TEST(a_viewer_is_shown_what_an_export_for_its_eye_holds) {
    karst_view_def def = host_small_def();
    def.hysteresis = 0.0;
    host *h = host_create(1, def);
    karst_world *world = host_hills(h);
    uint64_t seed = 2;
    for (int32_t round = 0; round < 4; round++) {
        const karst_point eye = {test_uniform(&seed, -30, 30), 1.0, round * 9.0 - 15.0};
        const double detail = 0.5 + 0.25 * (round % 2);
        for (int32_t i = 0; i < 5; i++)
            test_random_edit(world, (karst_box){{-24, 0, -20}, {24, 0, 20}}, 3.0, &seed);
        if (round == 2)
            while (karst_world_undo(world, NULL) == KARST_OK) {
            }
        host_look_from(h, eye);
        assert_ok(karst_view_set_detail(h->view, detail, &test_error));
        host_settle(h, world);
        check_equals_export(h, world, eye, detail);
    }
    karst_world_destroy(world);
    host_destroy(h);
}

// The viewer stands still, so only the edits can call for the finer nodes, and for their joining.
TEST(edits_far_from_the_landscape_get_their_levels) {
    karst_view_def def = host_small_def();
    def.hysteresis = 0.0;
    host *h = host_create(1, def);
    karst_world *world = host_hills(h);
    const karst_point eye = {3.0, 70.0, 2.0};
    host_look_from(h, eye);
    host_settle(h, world);
    for (int32_t step = 0; step < 4; step++) {
        if (step < 2)
            test_fill(world, (karst_point){eye.x + 9.0 * step, eye.y - 1.0, eye.z}, 1.0,
                      KARST_ROCK);
        else
            assert_ok(karst_world_undo(world, &test_error));
        host_settle(h, world);
        check_equals_export(h, world, eye, def.detail);
        assert_int_equal(level_over(h, eye.x, eye.z) == 0, step < 3);
    }
    karst_world_destroy(world);
    host_destroy(h);
}

TEST(levels_run_from_underfoot_to_the_horizon_for_each_viewer) {
    host *h = host_create(1, host_small_def());
    karst_world_def def = test_flat_def();
    def.context = h->context;
    def.width = def.height = 16385;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    const karst_point viewers[] = {{100.0, 1.7, 100.0}, {16000.0, 1.7, 300.0}};
    assert_ok(karst_view_set_viewers(h->view, viewers, 2, &test_error));
    host_settle(h, world);
    assert_int_equal(level_over(h, 100.0, 100.0), 0);
    assert_int_equal(level_over(h, 16000.0, 300.0), 0);
    assert_true(level_over(h, 8000.0, 16380.0) >= 9);
    host_look_from(h, viewers[0]);
    host_settle(h, world);
    assert_true(level_over(h, 16000.0, 300.0) >= 9);
    karst_world_destroy(world);
    host_destroy(h);
}

static uint64_t built_by_wobbling(double hysteresis) {
    karst_view_def def = host_small_def();
    def.hysteresis = hysteresis;
    host *h = host_create(1, def);
    karst_world *world = host_hills(h);
    uint64_t before = 0;
    for (int32_t i = 0; i < 8; i++) {
        if (i == 2) before = host_stats(h).nodes_built;
        // A node of level 1 is 16 m wide and splits within 8 m, so x = 8 is a border.
        host_look_from(h, (karst_point){i % 2 ? 8.3 : 7.7, 0.0, 4.0});
        host_settle(h, world);
    }
    const uint64_t built = host_stats(h).nodes_built - before;
    karst_world_destroy(world);
    host_destroy(h);
    return built;
}

TEST(wobbling_on_a_border_rebuilds_nothing) {
    assert_int_equal(built_by_wobbling(0.25), 0);
    assert_true(built_by_wobbling(0.0) > 0);
}

TEST(undo_rebuilds_only_what_the_dig_rebuilt) {
    host *h = host_create(1, host_small_def());
    karst_world *world = test_flat_world(NULL);
    assert_fails(host_frame(h, world), KARST_ERR_ARGUMENT, "context");
    karst_world_destroy(world);
    karst_world_def def = test_flat_def();
    def.context = h->context;
    assert_ok(karst_world_create(&def, &world, &test_error));
    host_look_from(h, (karst_point){28.0, 1.0, 28.0});
    host_settle(h, world);
    const uint64_t untouched = host_shown_hash(h, KARST_USE_DRAW, NULL);
    uint64_t nodes[2], built[2];
    for (int32_t i = 0; i < 2; i++) {
        h->prepared_nodes = 0;
        built[i] = host_stats(h).nodes_built;
        if (i)
            assert_ok(karst_world_undo(world, &test_error));
        else
            test_dig(world, (karst_point){28.0, -4.0, 28.0}, 0.75);
        host_settle(h, world);
        built[i] = host_stats(h).nodes_built - built[i];
        nodes[i] = h->prepared_nodes;
    }
    // The ball lies in the middle of one node, which the ground's surface at y = 0 only grazes.
    assert_int_equal(built[0], 1);
    assert_int_equal(built[1], 1);
    assert_true(nodes[0] == ks_mix64(ks_node_id((karst_node){3, -1, 3, 0})) &&
                (nodes[1] == nodes[0] || !nodes[1]));
    assert_true(host_shown_hash(h, KARST_USE_DRAW, NULL) == untouched);
    karst_world_destroy(world);
    host_destroy(h);
}

TEST(heights_paint_and_holes_leave_no_stale_patch) {
    host *h = host_create(1, host_small_def());
    karst_world *world = host_hills(h);
    host_look_from(h, (karst_point){-20.0, 2.0, -16.0});
    uint64_t seed = 6;
    for (int32_t i = 0; i < 24; i++) {
        host_settle(h, world);
        host_check_fresh(h);
        const karst_rect one = {test_integer(&seed, 0, i % 2 ? 18 : 48),
                                test_integer(&seed, 0, i % 2 ? 18 : 40), 1, 1};
        const uint16_t height = (uint16_t)test_integer(&seed, 20000, 50000);
        const uint8_t full = 255, *weights = &full;
        const int32_t snow = KARST_SNOW;
        assert_ok(i % 4 < 2 ? karst_world_write_heights(world, one, &height, &test_error)
                  : i % 4 == 2
                      ? karst_world_write_weights(world, one, &snow, &weights, 1, &test_error)
                      : karst_world_write_holes(world, one, &full, &test_error));
    }
    karst_world_destroy(world);
    host_destroy(h);
}

TEST(anchors_get_the_finest_ground_with_no_viewer_near) {
    karst_view_def def = host_small_def();
    def.draw = false;
    host *h = host_create(1, def);
    karst_world *world = host_hills(h);
    const karst_anchor anchor = {
        {10.0, karst_snapshot_height(karst_world_snapshot(world), 10.0, 3.0), 3.0}, 3.0};
    assert_ok(karst_view_set_anchors(h->view, &anchor, 1, &test_error));
    host_settle(h, world);
    int32_t count;
    assert_true(host_shown_hash(h, KARST_USE_DRAW, NULL) == 0);
    double nearest = HUGE_VAL;
    for (uint32_t i = 0; i < h->slot_end; i++) {
        const karst_mesh *mesh = h->meshes[i].mesh;
        assert_int_equal(mesh->node.level, 0);
        for (uint32_t v = 0; v < mesh->vertex_count; v++)
            nearest = fmin(nearest, ks_length(ks_sub(karst_mesh_position(mesh, v), anchor.at)));
    }
    assert_true(nearest < 0.25);
    assert_ok(karst_view_set_anchors(h->view, NULL, 0, &test_error));
    host_settle(h, world);
    host_shown_hash(h, KARST_USE_COLLIDE, &count);
    assert_int_equal(count, 0);
    const karst_anchor huge = {{0, 0, 0}, 500.0};
    assert_fails(karst_view_set_anchors(h->view, &huge, 1, &test_error), KARST_ERR_ARGUMENT,
                 "radius");
    karst_world_destroy(world);
    host_destroy(h);
}

#ifdef NDEBUG
#define FLIGHTS 10
#else
#define FLIGHTS 2 // Under the sanitizers, where a flight takes four times as long.
#endif

TEST(flying_to_and_fro_leaves_memory_where_it_was) {
    karst_view_def def = karst_view_def_default();
    def.detail = 0.25;
    def.level_changes = 64;
    def.idle_buffers = 0;
    host *h = host_create(1, def);
    karst_world_def map = karst_world_def_default();
    map.context = h->context;
    map.width = map.height = 8129;
    karst_world *world;
    assert_ok(karst_world_create(&map, &world, &test_error));
    // One row of egg-box hills, repeated; noise over all of the map would take seconds.
    static uint16_t band[128][8129];
    for (int32_t z = 0; z < 128; z++)
        for (int32_t x = 0; x < 8129; x++)
            band[z][x] = (uint16_t)(32768 + abs(x % 160 - 80) * abs(z - 64));
    karst_world_limit_history(world, 0);
    for (int32_t z = 0; z < 8129; z += 128)
        assert_ok(karst_world_write_heights(world, (karst_rect){0, z, 8129, ks_min(128, 8129 - z)},
                                            band[0], &test_error));
    long long after_first = 0;
    for (int32_t flight = 0; flight < FLIGHTS; flight++) {
        for (int32_t stop = 0; stop <= 6; stop++) {
            host_look_from(h, (karst_point){8120.0 - 2700.0 * abs(stop - 3), 100.0, 4064.0});
            host_settle(h, world);
        }
        assert_ok(host_frame(h, world));
        if (!flight) after_first = h->heap.live_bytes;
        // A list may still double once. One node's mesh alone would be several times this.
        assert_near((double)h->heap.live_bytes, (double)after_first, 16384.0);
    }
    karst_world_destroy(world);
    host_destroy(h);
}

TEST_MAIN(T(a_viewer_is_shown_what_an_export_for_its_eye_holds),
          T(edits_far_from_the_landscape_get_their_levels),
          T(levels_run_from_underfoot_to_the_horizon_for_each_viewer),
          T(wobbling_on_a_border_rebuilds_nothing), T(undo_rebuilds_only_what_the_dig_rebuilt),
          T(heights_paint_and_holes_leave_no_stale_patch),
          T(anchors_get_the_finest_ground_with_no_viewer_near),
          T(flying_to_and_fro_leaves_memory_where_it_was))
