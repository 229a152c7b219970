// Digging and filling: yields, budgets, crumbs, limits and cost.
#include <karst/samples.h>

#include "scene.h"
#include "tools/volume/chain.h"
#include "world/world.h"

static karst_edit_report dig_with(karst_world *world, karst_shape shape, double work,
                                  bool dry_run) {
    karst_dig_def def = karst_dig_def_default(shape);
    def.work = work;
    def.dry_run = dry_run;
    return use(world, KARST_VOLUME_DIG, &def);
}

static double would_remove(karst_world *world, karst_shape shape) {
    return -dig_with(world, shape, HUGE_VAL, true).change_m3;
}

TEST(a_buried_shape_yields_its_true_volume) {
    karst_world *world = test_flat_world(NULL);
    uint64_t seed = 1;
    for (int i = 0; i < 20; i++) {
        const karst_point at = random_point(&seed, P(32, -16, 32), 2.0),
                          to = P(at.x + 2, at.y + 3, at.z - 6);
        const double ball = 4.0 / 3.0 * PI * 2.5 * 2.5 * 2.5,
                     small = 4.0 / 3.0 * PI * 0.75 * 0.75 * 0.75;
        const double rod = PI * 2.5 * 2.5 * 7.0;
        assert_near(would_remove(world, karst_ball(at, 2.5)), ball, 0.01 * ball);
        assert_near(would_remove(world, karst_ball(at, 0.75)), small, 0.04 * small);
        assert_near(would_remove(world, karst_capsule(at, to, 2.5)), ball + rod, 0.01 * rod);
        assert_near(would_remove(world, karst_cylinder(at, to, 2.5)), rod, 0.01 * rod);
        const karst_point turn = random_point(&seed, P(0, 0, 0), 180);
        assert_near(would_remove(world, karst_turned_box(at, P(4, 5, 6), turn)), 120.0, 1.2);
    }
    karst_world_destroy(world);
}

TEST(yields_follow_the_strata) {
    karst_world *world = test_flat_world(NULL);
    const karst_edit_report report = dig(world, karst_cylinder(P(32, 2, 32), P(32, -8, 32), 4.0));
    // A sample stands for the half cell on each side of it, which moves the borders up by that.
    const double area = PI * 16.0;
    assert_near(report.material_change_m3[KARST_GRASS], -0.375 * area, 0.01 * area);
    assert_near(report.material_change_m3[KARST_SOIL], -2.5 * area, 0.02 * area);
    assert_near(report.material_change_m3[KARST_ROCK], -5.125 * area, 0.04 * area);
    karst_world_destroy(world);
}

TEST(a_box_turns_by_the_right_hand_rule) {
    karst_world *world = test_flat_world(NULL);
    dig(world, karst_turned_box(P(32, -16, 32), P(12, 1, 1), P(0, 45, 0)));
    assert_true(!solid(world, P(35, -16, 29)) && solid(world, P(35, -16, 35)));
    dig(world, karst_turned_box(P(12, -16, 12), P(12, 1, 1), P(90, 0, 45))); // About z first.
    assert_true(!solid(world, P(15, -16, 15)) && solid(world, P(15, -13, 12)));
    karst_world_destroy(world);
}

TEST(work_is_spent_from_the_centre_and_hard_ground_costs_more) {
    karst_world *world = test_flat_world(NULL);
    const karst_point rock = P(16, -12, 16), sand = P(40, 10, 40);
    fill(world, karst_ball(sand, 4.0), KARST_SAND);
    karst_edit_report report = dig_with(world, karst_ball(rock, 2.5), 4.0 * 4.19, false);
    assert_near(report.material_change_m3[KARST_ROCK], -4.19, 2 * UNIT); // A ball of 1 m.
    assert_near(report.left, 0.0, 8 * UNIT);
    assert_true(!solid(world, P(16.9, -12, 16)) && solid(world, P(17.1, -12, 16)));
    report = dig_with(world, karst_ball(sand, 2.5), 4.0 * 4.19, false);
    assert_near(report.material_change_m3[KARST_SAND], -8.0 * 4.19, 2 * UNIT); // One of 2 m.
    assert_true(!solid(world, P(40, 11.9, 40)) && solid(world, P(40, 12.1, 40)));
    karst_world_destroy(world);
}

TEST(work_and_what_is_left_add_up) {
    static const double hardness[] = {0, 1, 1, 4, 0.5, 0.25};
    karst_world *world = rolling_world(1, false);
    uint64_t seed = 2;
    int spent = 0;
    for (int i = 0; i < 150; i++) {
        karst_dig_def def =
            karst_dig_def_default(random_shape(&seed, P(0, -2, 0), 9.0, i % 10 ? 2.0 : 6.0));
        def.crumb_samples = 0;
        const double all = would_remove(world, def.shape);
        def.work = test_uniform(&seed, 0.0, 4.0 * all);
        const karst_edit_report report = use(world, KARST_VOLUME_DIG, &def);
        double cost = 0.0;
        for (int id = 1; id <= KARST_SNOW; id++)
            cost -= hardness[id] * report.material_change_m3[id];
        assert_near(cost + report.left, def.work, 1e-9);
        spent += report.left < 8 * UNIT;
        def.work = HUGE_VAL;
        if (report.left >= 8 * UNIT)
            assert_int_equal(use(world, KARST_VOLUME_DIG, &def).samples, 0);
    }
    assert_in_range(spent, 30, 140);
    karst_world_destroy(world);
}

TEST(a_dry_run_tells_the_same_and_changes_nothing) {
    karst_world *world = test_flat_world(NULL);
    const uint64_t before = test_hash(world), version = karst_snapshot_version(NOW(world));
    const karst_edit_report dry = dig_with(world, karst_ball(P(9, -1, 9), 2.0), 9.0, true);
    assert_true(test_hash(world) == before && karst_snapshot_version(NOW(world)) == version);
    assert_int_equal(karst_world_undo_count(world), 0);
    const karst_edit_report real = dig_with(world, karst_ball(P(9, -1, 9), 2.0), 9.0, false);
    assert_true(real.change_m3 < 0.0);
    assert_memory_equal(&dry, &real, sizeof dry);
    karst_world_destroy(world);
}

TEST(weak_digging_makes_no_sudden_pits_or_blocks) {
    karst_world *world = rolling_world(1, false);
    karst_world_limit_history(world, 0);
    dense all = dense_around(world, P(0, 0, 0), 20);
    double start[256], end[256], reported[256] = {0};
    dense_totals(&all, start);
    uint64_t seed = 3, stalls = 0;
    for (int i = 0; i < 5000; i++) {
        const karst_shape ball = karst_ball(random_point(&seed, P(0, -1, 0), 1.5), 0.75);
        dense before = dense_around(world, ball.at, 6);
        const bool buried = solid(world, ball.at);
        const karst_edit_report report = dig_with(world, ball, 0.012, false);
        dense after = dense_around(world, ball.at, 6);
        uint64_t changed = 0, strays = 0, risen = 0;
        for (size_t k = 0; k < after.count; k++) {
            if (after.samples[k] >> 8 == before.samples[k] >> 8) continue;
            const karst_point p = dense_place(&after, k);
            changed++;
            risen += after.samples[k] > before.samples[k];
            strays +=
                hypot(hypot(p.x - ball.at.x, p.y - ball.at.y), p.z - ball.at.z) > 0.75 + 2 * CELL;
        }
        assert_int_equal(risen, 0);
        assert_true(strays <= 8 * report.crumbs);
        if (!report.crumbs) {
            assert_int_equal(changed, report.samples);
            assert_true(-report.change_m3 <= 0.012);
        }
        stalls += buried && report.change_m3 == 0.0;
        for (int id = 0; id < 256; id++) reported[id] += report.material_change_m3[id];
        free(before.samples);
        free(after.samples);
    }
    assert_int_equal(stalls, 0);
    dense_reread(&all, world);
    dense_totals(&all, end);
    for (int id = 0; id < 256; id++) assert_near(end[id] - start[id], reported[id], 0.0);
    assert_true(reported[KARST_SOIL] < -10.0);
    free(all.samples);
    karst_world_destroy(world);
}

TEST(a_larger_radius_never_removes_less) {
    karst_world *world = test_flat_world(NULL);
    uint64_t seed = 4;
    for (int i = 0; i < 40; i++) {
        const karst_point at = random_point(&seed, P(32, i & 1 ? -8.0 : -0.25, 32), CELL);
        double last = 0.0;
        for (int step = 16; step <= 128; step++) {
            const double removed = would_remove(world, karst_ball(at, step * CELL / 32));
            assert_true(removed >= last && removed > 0.0);
            last = removed;
        }
    }
    karst_world_destroy(world);
}

TEST(spoil_goes_back_up_to_its_volume) {
    karst_world *world = test_flat_world(NULL);
    const karst_point at = P(32, -12, 32);
    karst_fill_def def = karst_fill_def_default(karst_ball(at, 2.5 + CELL));
    def.material = KARST_ROCK;
    const double spoil = def.volume_m3 = -dig(world, karst_ball(at, 2.5)).change_m3;
    karst_edit_report report = use(world, KARST_VOLUME_FILL, &def);
    assert_near(report.change_m3, spoil, 0.0);
    assert_near(report.left, 0.0, 1e-12);

    dig(world, karst_ball(at, 2.5));
    def.material = KARST_SAND;
    def.volume_m3 = 60.0;
    report = use(world, KARST_VOLUME_FILL, &def);
    assert_near(report.material_change_m3[KARST_SAND] + report.left, 60.0, 1e-9);
    assert_near(report.left, 0.0, 128 * UNIT);
    assert_true(report.material_change_m3[KARST_ROCK] < 0.0); // Converted at the edge.
    karst_world_destroy(world);
}

TEST(undiggable_ground_stays_unless_forced) {
    karst_world *world = test_flat_world(NULL);
    const karst_shape deep = karst_ball(P(32, -62, 32), 4.0),
                      boulder = karst_ball(P(8, -8, 8), 1.0);
    assert_near(dig(world, deep).material_change_m3[KARST_BEDROCK], 0.0, 0.0);
    assert_true(solid(world, P(32, -63.5, 32)) && !solid(world, P(32, -62.8, 32)));

    dig(world, karst_ball(boulder.at, 2.0));
    const double placed = fill(world, boulder, KARST_BEDROCK).change_m3;
    assert_near(dig(world, karst_ball(boulder.at, 3.0)).material_change_m3[KARST_BEDROCK], 0.0,
                0.0);
    const karst_edit_report weak = dig_with(world, boulder, 1000.0, false);
    assert_true(weak.change_m3 == 0.0 && weak.left == 1000.0);
    const karst_paint_volume_def paint = karst_paint_volume_def_default(boulder, KARST_SAND);
    assert_near(use(world, KARST_VOLUME_PAINT, &paint).material_change_m3[KARST_SAND], 0.0, 0.0);

    karst_dig_def forced = karst_dig_def_default(karst_ball(boulder.at, 2.0));
    forced.force = true;
    assert_near(use(world, KARST_VOLUME_DIG, &forced).material_change_m3[KARST_BEDROCK], -placed,
                0.0);
    karst_world_destroy(world);
}

// A rod of samples in the air along x, across a border of bricks, with its first one dug away.
static karst_edit_report cut_rod(int32_t length, int32_t material, int32_t crumb_samples,
                                 bool *stays) {
    karst_world *world = test_flat_world(NULL);
    uint16_t rod[32];
    for (int32_t i = 0; i < length; i++)
        rod[i] = karst_sample(255, (uint8_t)(i ? material : KARST_SOIL));
    const karst_sample_box box = {45, 16, 40, length, 1, 1};
    assert_ok(karst_world_write_samples(world, box, rod, NULL, &test_error));
    karst_dig_def def = karst_dig_def_default(karst_ball(P(45 * CELL, 4, 10), 0.5 * CELL));
    def.crumb_samples = crumb_samples;
    const karst_edit_report report = use(world, KARST_VOLUME_DIG, &def);
    *stays = sample_at(world, P((44 + length) * CELL, 4, 10)) >> 15;
    karst_world_destroy(world);
    return report;
}

TEST(crumbs_are_cleared_and_counted) {
    bool stays;
    const karst_edit_report report = cut_rod(9, KARST_SAND, 8, &stays);
    assert_true(report.crumbs == 1 && !stays && report.samples == 9);
    assert_near(report.material_change_m3[KARST_SAND], -8 * 128 * UNIT, 0.0);
    assert_true(cut_rod(10, KARST_SAND, 8, &stays).crumbs == 0 && stays);
    assert_true(cut_rod(30, KARST_SAND, 29, &stays).crumbs == 1 && !stays);
    assert_true(cut_rod(9, KARST_SAND, 0, &stays).crumbs == 0 && stays);
    assert_true(cut_rod(9, KARST_BEDROCK, 8, &stays).crumbs == 0 && stays);
}

static size_t flood(dense *copy, size_t seed, size_t *piece, bool *at_border) {
    const size_t side = (size_t)copy->box.width;
    size_t count = 0;
    piece[count++] = seed;
    copy->samples[seed] = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t step = 1; step < copy->count; step *= side) {
            const size_t place = piece[i] / step % side;
            *at_border |= place == 0 || place == side - 1;
            const size_t near[] = {piece[i] - (place ? step : 0),
                                   piece[i] + (place < side - 1 ? step : 0)};
            for (int k = 0; k < 2; k++)
                if (copy->samples[near[k]] >> 15) copy->samples[piece[count++] = near[k]] = 0;
        }
    }
    return count;
}

static uint64_t count_crumbs(const karst_world *world) {
    dense copy = dense_around(world, P(0, -10, 0), 20);
    size_t *piece = malloc(copy.count * sizeof *piece);
    uint64_t crumbs = 0;
    for (size_t i = 0; i < copy.count; i++) {
        bool at_border = false;
        if (copy.samples[i] >> 15) crumbs += flood(&copy, i, piece, &at_border) <= 8 && !at_border;
    }
    free(piece);
    free(copy.samples);
    return crumbs;
}

TEST(heavy_digging_leaves_no_crumb_that_a_plain_flood_finds) {
    karst_world *world = rolling_world(1, false);
    uint64_t seed = 5, cleared = 0;
    for (int i = 0; i < 400; i++) {
        karst_dig_def def =
            karst_dig_def_default(karst_ball(random_point(&seed, P(0, -10, 0), 3.0), 0.75));
        def.dry_run = true;
        const karst_edit_report whole = use(world, KARST_VOLUME_DIG, &def);
        const uint64_t crumbs = whole.crumbs;
        def.dry_run = false;
        if (crumbs) {
            def.crumb_samples = 0;
            const uint64_t bricks = use(world, KARST_VOLUME_DIG, &def).bricks;
            assert_in_range(whole.bricks, bricks, bricks + 2);
            assert_int_equal(count_crumbs(world), crumbs);
            assert_ok(karst_world_undo(world, &test_error));
        }
        cleared += dig(world, def.shape).crumbs;
    }
    assert_true(cleared >= 10);
    assert_int_equal(count_crumbs(world), 0);
    karst_world_destroy(world);
}

TEST(bad_shapes_are_refused_and_change_nothing) {
    const karst_point at = P(8, 0, 8), none = P(0, 0, 0);
    karst_shape unknown = karst_ball(at, 1.0), flagged = unknown;
    unknown.kind = (karst_shape_kind)9;
    flagged.flags = 1;
    const struct {
        karst_shape shape;
        karst_result code;
        const char *words;
    } cases[] = {
        {karst_ball(P(NAN, 0, 0), 1.0), KARST_ERR_ARGUMENT, "at is not a number"},
        {karst_ball(at, INFINITY), KARST_ERR_ARGUMENT, "radius"},
        {karst_ball(at, -1.0), KARST_ERR_ARGUMENT, "radius"},
        {karst_ball(at, 0.0), KARST_ERR_ARGUMENT, "radius"},
        {karst_ball(at, 100.5), KARST_ERR_LIMIT, "100 m"},
        {karst_ball(P(3e6, 0, 0), 1.0), KARST_ERR_LIMIT, "2000 km"},
        {karst_capsule(at, P(0, -INFINITY, 0), 1.0), KARST_ERR_ARGUMENT, "to"},
        {karst_capsule(at, P(17000, 0, 0), 1.0), KARST_ERR_LIMIT, "16384 m"},
        {karst_capsule(at, P(9000, 0, 0), 50.0), KARST_ERR_LIMIT, "bricks"},
        {karst_cylinder(at, at, 1.0), KARST_ERR_ARGUMENT, "to must differ"},
        {karst_turned_box(at, P(1, 0, 1), none), KARST_ERR_ARGUMENT, "size"},
        {karst_turned_box(at, P(1, 1, 1), P(0, NAN, 0)), KARST_ERR_ARGUMENT, "turn"},
        {unknown, KARST_ERR_ARGUMENT, "shape"},
        {flagged, KARST_ERR_ARGUMENT, "flags"},
    };
    karst_world *world = test_flat_world(NULL);
    karst_volume_tool_info info = {.size = sizeof info};
    for (int tool = 0; karst_volume_tool_describe((karst_volume_tool)tool, &info); tool++) {
        void *def = malloc(info.def_size);
        for (size_t i = 0; info.shape_offset && i < sizeof cases / sizeof *cases; i++) {
            karst_volume_tool_default((karst_volume_tool)tool, karst_ball(at, 1.0), def);
            memcpy((char *)def + info.shape_offset, &cases[i].shape, sizeof(karst_shape));
            assert_fails(
                karst_world_use_volume_tool(world, (karst_volume_tool)tool, def, NULL, &test_error),
                cases[i].code, cases[i].words);
        }
        free(def);
    }
    assert_int_equal(karst_snapshot_version(NOW(world)), 1);
    karst_world_destroy(world);
}

TEST(an_edit_stores_only_the_bricks_around_it) {
    karst_world *world = test_flat_world(NULL);
    assert_int_equal(dig(world, karst_ball(P(8.875, -9.125, 8.875), 0.5)).bricks, 1);
    assert_int_equal(dig(world, karst_ball(P(32, -16, 32), 0.5)).bricks, 8);
    const karst_edit_report again = dig(world, karst_ball(P(32, -16, 32), 0.5));
    assert_true(again.bricks == 0 && again.samples == 0 && karst_world_undo_count(world) == 2);
    karst_world_destroy(world);
}

// Blocks are allocated only for bricks that are worked on sample by sample.
static double allocations_for(double radius_m) {
    test_heap heap = {0};
    karst_world *world = test_flat_world(&heap);
    const long long before = heap.allocations;
    const double volume = 4.0 / 3.0 * PI * radius_m * radius_m * radius_m;
    assert_near(would_remove(world, karst_ball(P(32, -32, 32), radius_m)), volume, 0.001 * volume);
    karst_world_destroy(world);
    return (double)(heap.allocations - before);
}

TEST(a_large_brush_costs_by_its_surface) {
    assert_true(allocations_for(28.0) < 5.0 * allocations_for(14.0));
}

TEST(a_long_slanting_tunnel_is_true_at_its_far_end) {
    karst_world_def def = test_flat_def();
    def.spacing_x_m = def.spacing_z_m = 32.0;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    const karst_edit_report report =
        dig(world, karst_capsule(P(10, -10, 10), P(1210, -30, 1610), 1.0));
    assert_near(report.change_m3, -PI * 2000.1, 0.015 * PI * 2000);
    assert_true(report.bricks < 12000);
    assert_true(!solid(world, P(1210, -30.97, 1610)) && solid(world, P(1210, -31.03, 1610)));
    karst_world_destroy(world);
}

TEST(a_chain_bores_through_its_points) {
    karst_world *world = test_flat_world(NULL);
    const karst_point points[] = {{10, -10, 10}, {30, -10, 10}, {30, -10, 30}};
    const double radii[] = {1.0, 1.0, 3.0};
    karst_snapshot *draft;
    assert_ok(ks_world_begin(world, &draft, &test_error));
    const karst_result result = ks_dig_chain(draft, points, radii, 3, &(ks_tally){0}, &test_error);
    assert_ok(ks_world_finish(world, draft, result, "Bore", &test_error));
    assert_true(!solid(world, P(20, -9.1, 10)) && solid(world, P(20, -8.9, 10)));
    assert_true(!solid(world, P(30, -8.1, 20)) && solid(world, P(30, -7.9, 20)));
    assert_true(solid(world, P(20, -10, 20)));
    karst_world_destroy(world);
}

TEST(a_chain_past_the_limit_is_refused_before_any_work) {
    test_heap heap = {0};
    karst_world *world = test_flat_world(&heap);
    // Each link is allowed, but together they cover some 4 million bricks.
    karst_point points[12];
    double radii[12];
    for (int i = 0; i < 12; i++) points[i] = P(100.0 * i, -100, 0), radii[i] = 90.0;
    karst_snapshot *draft;
    assert_ok(ks_world_begin(world, &draft, &test_error));
    const long long allocations = heap.allocations;
    assert_fails(ks_dig_chain(draft, points, radii, 12, &(ks_tally){0}, &test_error),
                 KARST_ERR_LIMIT, "bricks");
    radii[2] = 101.0;
    assert_fails(ks_dig_chain(draft, points, radii, 3, &(ks_tally){0}, &test_error),
                 KARST_ERR_LIMIT, "radius");
    assert_int_equal(heap.allocations, allocations);
    assert_ok(ks_world_finish(world, draft, KARST_OK, "Bore", &test_error));
    karst_world_destroy(world);
}

TEST(many_digs_are_one_step_and_history_keeps_to_its_cap) {
    karst_world *world = test_flat_world(NULL);
    const uint64_t start = test_hash(world);
    assert_ok(karst_world_begin_group(world, "Trench", &test_error));
    for (int i = 0; i < 10; i++) dig(world, karst_ball(P(10 + i, 0, 10), 1.0));
    karst_world_end_group(world);
    assert_int_equal(karst_world_undo_count(world), 1);
    assert_ok(karst_world_undo(world, &test_error));
    assert_true(test_hash(world) == start);

    karst_world_limit_history(world, 200000);
    for (int i = 0; i < 100; i++) dig(world, karst_ball(P(32, -0.05 * i, 32), 2.0));
    assert_in_range(karst_world_undo_count(world), 1, 30);
    assert_true(karst_world_memory(world, KARST_OWNER_HISTORY) <= 200000);
    karst_world_limit_history(world, 0);
    dig(world, karst_ball(P(50, 0, 50), 1.0));
    assert_int_equal(karst_world_undo_count(world), 0);
    karst_world_destroy(world);
}

TEST_MAIN(T(a_buried_shape_yields_its_true_volume), T(yields_follow_the_strata),
          T(a_box_turns_by_the_right_hand_rule),
          T(work_is_spent_from_the_centre_and_hard_ground_costs_more),
          T(work_and_what_is_left_add_up), T(a_dry_run_tells_the_same_and_changes_nothing),
          T(weak_digging_makes_no_sudden_pits_or_blocks), T(a_larger_radius_never_removes_less),
          T(spoil_goes_back_up_to_its_volume), T(undiggable_ground_stays_unless_forced),
          T(crumbs_are_cleared_and_counted),
          T(heavy_digging_leaves_no_crumb_that_a_plain_flood_finds),
          T(bad_shapes_are_refused_and_change_nothing), T(an_edit_stores_only_the_bricks_around_it),
          T(a_large_brush_costs_by_its_surface), T(a_long_slanting_tunnel_is_true_at_its_far_end),
          T(a_chain_bores_through_its_points), T(a_chain_past_the_limit_is_refused_before_any_work),
          T(many_digs_are_one_step_and_history_keeps_to_its_cap))
