// How water moves. Expected figures come from geometry and from textbook hydraulics.
#include "scenes.h"

// A cap of height h, cut from a ball of radius r.
static double cap_volume(double r, double h) {
    return PI * h * h * (3 * r - h) / 3;
}

TEST(a_pond_drains_through_a_side_tunnel_into_a_lower_cave) {
    karst_world *world = pond_and_cave(NULL);
    const double pond = volume(world);
    assert_near(pond, cap_volume(4, 3.5), 2.0);
    breach(world);
    flow(world, 90);
    assert_near(volume(world), pond, 0.0);
    assert_near(volume_in(world, CAVE), pond, 0.5);
    assert_near(sample_at(world, P(33, -12.5, 33)).level_m, -13 + pond / 64, 0.25);
    assert_false(is_wet(world, P(20, -3, 32)));
    karst_world_destroy(world);
}

TEST(a_plug_stops_the_flow_and_digging_it_out_restarts_it) {
    karst_world *world = pond_and_cave(NULL);
    const karst_box above = BOX(10, -7, 20, 23.5, 1, 44);
    breach(world);
    flow(world, 3);
    assert_true(volume_in(world, CAVE) > 1);
    fill(world, karst_ball(P(24, -6, 32), 1.4));
    flow(world, 15);
    const double held = volume_in(world, above), below = volume_in(world, CAVE);
    assert_true(held > 60);
    flow(world, 30);
    assert_near(volume_in(world, above), held, 0.01);
    assert_near(volume_in(world, CAVE), below, 0.02);
    breach(world);
    flow(world, 60);
    assert_true(volume_in(world, above) < 0.5);
    assert_near(ledger_of(world).displaced_m3, 0, 0);
    karst_world_destroy(world);
}

TEST(caves_under_a_lake_stay_dry_or_keep_their_own_water) {
    karst_world *world = test_flat_world(NULL);
    dig(world, block(BOX(26, -3, 26, 38, 1, 38)));
    dig(world, block(BOX(28, -6, 28, 36, -3.5, 36)));
    dig(world, block(BOX(28, -10, 28, 36, -7, 36)));
    fill_basin(world, P(32, -1, 32), -0.5);
    fill_basin(world, P(32, -9, 32), -9);
    fill(world, karst_ball(P(29, -1, 29), 1.5)); // For waves.
    flow(world, 20);
    assert_near(volume_in(world, BOX(0, -6.5, 0, 64, -3.25, 64)), 0, 0);
    assert_false(is_wet(world, P(32, -5.9, 32)));
    assert_near(sample_at(world, P(32, -2, 32)).depth_m, 2.6, 0.15);
    assert_near(sample_at(world, P(32, -9.5, 32)).level_m, -9, 1e-6);
    karst_world_destroy(world);
}

TEST(both_arms_of_a_u_bend_settle_level) {
    karst_world *world = test_flat_world(NULL);
    dig(world, karst_cylinder(P(12, 1, 32), P(12, -12, 32), 2));
    dig(world, karst_cylinder(P(52, 1, 32), P(52, -12, 32), 2));
    fill_basin(world, P(12, -5, 32), -0.25);
    dig(world, karst_capsule(P(12, -11.2, 32), P(52, -11.2, 32), 0.7));
    flow(world, 120);
    const double left = sample_at(world, P(12, -11, 32)).level_m;
    assert_near(sample_at(world, P(52, -11, 32)).level_m, left, 0.05);
    // What the pipe does not hold is shared between two equal shafts.
    assert_near(left, -12 + (11.75 - 0.7 * 0.7 * 36 / 4) / 2, 0.4);
    assert_near(sample_at(world, P(32, -11.2, 32)).level_m, left, 0.05); // The pressure between.
    assert_near(ledger_of(world).displaced_m3, 0, 0);
    karst_world_destroy(world);
}

TEST(the_flow_goes_on_while_someone_digs_without_pause) {
    karst_world *busy = pond_and_cave(NULL), *quiet = pond_and_cave(NULL);
    breach(busy);
    breach(quiet);
    for (int step = 0; step < 240; step++) {
        // In the very columns of the tunnel, so each dig renews the tiles that carry the flow.
        dig(busy, karst_ball(P(22 + step * 0.02, -18 - step % 7 * 0.3, 32), 0.6));
        assert_ok(karst_world_tick_water(busy, 1, &test_error));
    }
    flow(quiet, 8);
    assert_true(volume_in(quiet, CAVE) > 15);
    assert_near(volume_in(busy, CAVE), volume_in(quiet, CAVE), 0.01);
    karst_world_destroy(busy);
    karst_world_destroy(quiet);
}

TEST(water_follows_a_digger_down_a_new_tunnel) {
    karst_world *world = pond_and_cave(NULL);
    for (int step = 0; step < 180; step++) {
        dig(world, karst_ball(P(20, -3 - step * 0.02, 32 + step * 0.07), 0.8));
        assert_ok(karst_world_tick_water(world, 1, &test_error));
    }
    assert_true(is_wet(world, P(20, -6.4, 42)));
    ledger_of(world);
    karst_world_destroy(world);
}

TEST(springs_and_drains_deliver_their_rates_and_respect_their_levels) {
    karst_world *world = test_flat_world(NULL);
    dig(world, karst_ball(P(32, 0, 32), 4));
    karst_source_def spring = karst_spring(P(32, 3, 32), 1.5);
    int32_t id;
    assert_ok(karst_world_add_source(world, &spring, &id, &test_error));
    flow(world, 20);
    assert_near(volume(world), 30, 1e-3);
    assert_near(ledger_of(world).springs_m3, 30, 1e-3);

    karst_source_def drain = karst_drain(P(32, -4, 32), 0.5);
    assert_ok(karst_world_set_source(world, id, &drain, &test_error));
    flow(world, 10);
    assert_near(volume(world), 25, 1e-3);
    assert_near(ledger_of(world).drains_m3, 5, 1e-3);

    spring.level_m = -2;
    assert_ok(karst_world_set_source(world, id, &spring, &test_error));
    flow(world, 200);
    assert_near(sample_at(world, P(32, -3, 32)).level_m, -2, 0.05);
    assert_int_equal(ledger_of(world).awake_columns, 0);

    drain.level_m = -3;
    assert_ok(karst_world_set_source(world, id, &drain, &test_error));
    flow(world, 200);
    assert_near(sample_at(world, P(32, -3.5, 32)).level_m, -3, 0.05);
    karst_world_destroy(world);
}

TEST(a_spring_in_a_sealed_cave_fills_it_and_reports_the_rest) {
    karst_world *world = test_flat_world(NULL);
    dig(world, karst_ball(P(32, -10, 32), 2));
    const karst_source_def spring = karst_spring(P(32, -10, 32), 2),
                           buried = karst_spring(P(9, -9, 9), 5);
    int32_t id;
    assert_ok(karst_world_add_source(world, &spring, &id, &test_error));
    assert_ok(karst_world_add_source(world, &buried, NULL, &test_error));
    flow(world, 30);
    assert_ok(karst_world_remove_source(world, id, &test_error));
    flow(world, 200);
    const karst_water_ledger ledger = ledger_of(world);
    assert_near(ledger.held_m3, cap_volume(2, 4), 1.0);
    assert_near(ledger.displaced_m3, 60 - cap_volume(2, 4), 1.0);
    assert_int_equal(ledger.awake_columns, 0);
    karst_world_destroy(world);
}

TEST(velocity_points_downstream_and_carries_the_discharge) {
    for (int turn = 0; turn < 4; turn++) {
        const double east = cos(turn * PI / 2), south = sin(turn * PI / 2);
        karst_world *world = test_flat_world(NULL);
        dig(world, karst_turned_box(P(32, 0, 32), P(turn & 1 ? 2.5 : 24, 4, turn & 1 ? 24 : 2.5),
                                    P(0, 0, 0)));
        dig(world, karst_ball(P(32 + 14 * east, -4, 32 + 14 * south), 4));
        const karst_source_def spring = karst_spring(P(32 - 11 * east, -1, 32 - 11 * south), 1.0);
        assert_ok(karst_world_add_source(world, &spring, NULL, &test_error));
        flow(world, 60);
        const karst_water_sample s = sample_at(world, P(32, -1.95, 32));
        const double along = s.velocity.x * east + s.velocity.z * south;
        assert_near(along * s.depth_m * 2.5, 1.0, 0.1);
        assert_near(s.velocity.x * south - s.velocity.z * east, 0, 0.01);
        karst_world_destroy(world);
    }
}

TEST(a_wall_two_cells_thick_holds_at_any_angle_and_offset) {
    uint64_t seed = 6;
    karst_world *world = test_flat_world(NULL);
    dig(world, block(BOX(28, -3, 28, 36, 1, 36)));
    for (int i = 0; i < 40; i++) {
        const double turn = i < 8 ? i * 45.0 : test_uniform(&seed, 0, 360);
        const double lean = i % 2 ? test_uniform(&seed, -25, 25) : 0;
        const double x = test_uniform(&seed, 31.75, 32.25), z = test_uniform(&seed, 31.75, 32.25);
        const double east = 2.5 * cos(turn * PI / 180), south = -2.5 * sin(turn * PI / 180);
        assert_ok(karst_world_begin_group(world, "Wall", &test_error));
        fill(world, karst_turned_box(P(x, -1.5, z), P(0.5, 6, 14), P(0, turn, lean)));
        const double poured = fill_basin(world, P(x + east, -2.9, z + south), -0.5);
        assert_near(poured, 70, 25);
        flow(world, 1);
        assert_false(is_wet(world, P(x - east, -2.999, z - south)));
        assert_near(sample_at(world, P(x + east, -2, z + south)).level_m, -0.5, 1e-3);
        karst_world_cancel_group(world);
    }
    karst_world_destroy(world);
}

TEST(settled_water_is_flat_sleeps_and_keeps_only_wet_tiles) {
    test_heap heap = {0};
    karst_world *world = pond_and_cave(&heap);
    karst_world_limit_history(world, 0);
    fill(world, karst_ball(P(18, -1, 32), 1.5));
    flow(world, 300);
    assert_int_equal(ledger_of(world).awake_columns, 0);
    assert_near(sample_at(world, P(22, -1, 32)).level_m, sample_at(world, P(20, -1, 29.5)).level_m,
                1e-3);
    // A pond 8 m wide meets at most 9 tiles, of under 6 KB each.
    assert_in_range(karst_world_memory(world, KARST_OWNER_WATER), 1, 9 * 6000);

    const uint64_t version = karst_snapshot_version(karst_world_snapshot(world));
    const long long allocations = heap.allocations;
    assert_ok(karst_world_tick_water(world, 1000000, &test_error));
    assert_true(karst_snapshot_version(karst_world_snapshot(world)) == version);
    assert_in_range(heap.allocations - allocations, 0, 3);
    karst_world_destroy(world);
}

TEST(a_closed_rim_holds_and_an_open_one_lets_go) {
    karst_world *world = test_flat_world(NULL);
    dig(world, karst_capsule(P(8, 0, 32), P(-2, -2, 32), 2));
    const double poured = pour(world, P(3, -1, 32), 20);
    flow(world, 10);
    assert_near(volume(world), poured, 0);
    open_rim(world);
    flow(world, 60);
    assert_near(ledger_of(world).escaped_m3, 20, 0.1);
    karst_world_destroy(world);
}

TEST(wider_columns_and_high_ground_behave_alike) {
    karst_world_def def = test_flat_def();
    def.low_m = 8000;
    def.high_m = 8064;
    def.origin_x_m = def.origin_z_m = -32;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    karst_water_def water = karst_water_def_default();
    water.column_cells = 4;
    assert_ok(karst_world_set_water_settings(world, &water, &test_error));
    dig(world, karst_ball(P(0, 8000, 0), 5));
    const karst_source_def spring = karst_spring(P(-3, 8000, 0), 5);
    int32_t id;
    assert_ok(karst_world_add_source(world, &spring, &id, &test_error));
    flow(world, 20);
    assert_ok(karst_world_remove_source(world, id, &test_error));
    flow(world, 100);
    assert_near(cap_volume(5, sample_at(world, P(0, 7996, 0)).level_m - 7995), 100, 3);
    water.column_cells = 2;
    assert_fails(karst_world_set_water_settings(world, &water, &test_error), KARST_ERR_STATE,
                 "column_cells");
    karst_world_destroy(world);
}

TEST_MAIN(T(a_pond_drains_through_a_side_tunnel_into_a_lower_cave),
          T(a_plug_stops_the_flow_and_digging_it_out_restarts_it),
          T(caves_under_a_lake_stay_dry_or_keep_their_own_water),
          T(both_arms_of_a_u_bend_settle_level),
          T(the_flow_goes_on_while_someone_digs_without_pause),
          T(water_follows_a_digger_down_a_new_tunnel),
          T(springs_and_drains_deliver_their_rates_and_respect_their_levels),
          T(a_spring_in_a_sealed_cave_fills_it_and_reports_the_rest),
          T(velocity_points_downstream_and_carries_the_discharge),
          T(a_wall_two_cells_thick_holds_at_any_angle_and_offset),
          T(settled_water_is_flat_sleeps_and_keeps_only_wet_tiles),
          T(a_closed_rim_holds_and_an_open_one_lets_go),
          T(wider_columns_and_high_ground_behave_alike))
