// Adding and removing water. Walls stand between columns, so each pit's area is known exactly.
#include <karst/layers.h>
#include <karst/splines.h>

#include "scenes.h"

#define WEST BOX(20.25, -3, 20.25, 24.25, 1, 24.25) // 16 m^2.
#define EAST BOX(28.25, -4, 20.25, 33.25, 1, 24.25) // 20 m^2.
#define SILL BOX(23, -2, 21.25, 29, 1, 22.25)       // 4 m^2 between them.

static karst_world *two_pits(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    dig(world, block(WEST));
    dig(world, block(EAST));
    dig(world, block(SILL));
    return world;
}

TEST(pouring_fills_a_pit_then_spills_into_the_next_then_raises_both) {
    karst_world *world = two_pits(NULL);
    const karst_point west = P(22, -2.9, 22), east = P(31, -3.9, 22);
    assert_near(pour(world, P(22, 5, 22), 8), 8, 0);
    assert_near(sample_at(world, west).level_m, -2.5, 0.01);
    assert_near(volume_in(world, EAST), 0, 0);
    pour(world, west, 18);
    assert_near(sample_at(world, west).level_m, -2, 0.02);
    assert_near(sample_at(world, east).level_m, -3.5, 0.02);
    pour(world, west, 70);
    assert_near(sample_at(world, west).level_m, -1, 0.01);
    assert_near(sample_at(world, east).level_m, sample_at(world, west).level_m, 2e-6);
    assert_near(ledger_of(world).poured_m3, 96, 0);
    flow(world, 5); // It was at rest, so it sleeps as soon as it may.
    assert_int_equal(ledger_of(world).awake_columns, 0);
    karst_world_destroy(world);
}

TEST(a_sealed_cave_takes_what_fits) {
    karst_world *world = test_flat_world(NULL);
    dig(world, block(BOX(20.25, -9, 20.25, 24.25, -6, 24.25)));
    assert_near(pour(world, P(22, -7, 22), 1000), 48, 0.2);
    assert_near(pour(world, P(22, -7, 22), 1000), 0, 0);
    flow(world, 5);
    assert_int_equal(ledger_of(world).awake_columns, 0);
    karst_world_destroy(world);
}

TEST(a_flooded_passage_is_laid_down_at_rest) {
    karst_world *world = test_flat_world(NULL);
    dig(world, block(WEST));
    dig(world, block(EAST));
    dig(world, block(BOX(23, -3, 21.25, 29, -2, 22.25)));
    pour(world, P(22, -1, 22), 96);
    assert_near(sample_at(world, P(31, -3, 22)).level_m, -1, 0.01);
    assert_near(sample_at(world, P(26, -2.5, 22)).level_m, -1, 0.01);
    assert_near(sample_at(world, P(26, -2.5, 22)).depth_m, 1, 0.01);
    flow(world, 1);
    assert_near(sample_at(world, P(26, -2.5, 22)).velocity.x, 0, 1e-3);
    karst_world_destroy(world);
}

TEST(a_puddle_on_a_plain_stays_near) {
    karst_world *world = test_flat_world(NULL);
    pour(world, P(32, 0, 32), 1); // At 1 cm deep, a disc of 5.6 m.
    assert_near(volume_in(world, BOX(25, -1, 25, 39, 1, 39)), 1, 0);
    assert_true(is_wet(world, P(35, 0.005, 35)));
    karst_world_destroy(world);
}

TEST(filling_a_basin_stops_at_sills_and_refuses_to_leak) {
    karst_world *world = two_pits(NULL);
    assert_near(fill_basin(world, P(22, -1, 22), -2.25), 12, 0.1);
    assert_near(volume_in(world, EAST), 0, 0);
    assert_near(fill_basin(world, P(22, -1, 22), -1), 96 - 12, 0.3);
    assert_near(volume_in(world, BOX(0, -1.5, 0, 64, 0, 64)), 20, 0.02);
    open_rim(world);
    const uint64_t hash = test_hash(world);
    assert_fails(karst_world_fill_basin(world, P(22, -1, 22), 0.5, NULL, &test_error),
                 KARST_ERR_STATE, "leaks out of the world");
    assert_true(test_hash(world) == hash);
    karst_world_destroy(world);
}

TEST(a_pump_lowers_its_body_but_not_what_is_behind_a_sill) {
    karst_world *world = two_pits(NULL);
    fill_basin(world, P(22, -1, 22), -1);
    double removed;
    assert_ok(karst_world_remove_water(world, P(22, 0, 22), 20, &removed, &test_error));
    assert_near(removed, 20, 0);
    assert_near(sample_at(world, P(31, -3, 22)).level_m, -1.5, 1e-3);
    assert_ok(karst_world_remove_water(world, P(22, 0, 22), HUGE_VAL, &removed, &test_error));
    assert_near(removed, 36, 0.2);
    assert_near(volume_in(world, WEST), 0, 0);
    assert_near(sample_at(world, P(31, -3, 22)).level_m, -2, 0.01);

    const karst_box top = BOX(0, -3, 0, 64, 0, 64);
    assert_ok(karst_world_clear_water(world, top, &removed, &test_error));
    assert_near(removed, 20, 0.2);
    assert_ok(karst_world_clear_water(world, karst_box_all(), NULL, &test_error));
    assert_near(ledger_of(world).held_m3, 0, 0);
    karst_world_destroy(world);
}

TEST(resetting_gives_the_hash_of_a_dry_world) {
    karst_world *world = two_pits(NULL);
    const uint64_t dry = test_hash(world);
    const karst_source_def spring = karst_spring(P(22, 0, 22), 1);
    assert_ok(karst_world_add_source(world, &spring, NULL, &test_error));
    set_sea(world, -5);
    flow(world, 1);
    assert_true(test_hash(world) != dry);
    assert_ok(karst_world_reset_water(world, &test_error));
    assert_true(test_hash(world) == dry);
    karst_world_destroy(world);
}

static bool refuse(void *user, const char *task, double done) {
    (void)user, (void)task;
    return done < 0.5;
}

TEST(bad_arguments_are_named_and_change_nothing) {
    karst_world *world = two_pits(NULL);
    const karst_source_def good = karst_spring(P(22, 0, 22), 1);
    assert_ok(karst_world_add_source(world, &good, NULL, &test_error));
    const uint64_t hash = test_hash(world);
    const karst_result bad = KARST_ERR_ARGUMENT;
    karst_error *e = &test_error;
    assert_fails(karst_world_pour(world, P(5, -9, 5), 1, NULL, e), bad, "in the ground");
    assert_fails(karst_world_pour(world, P(-5, 1, 5), 1, NULL, e), bad, "rim");
    assert_fails(karst_world_pour(world, P(5, NAN, 5), 1, NULL, e), bad, "at");
    assert_fails(karst_world_pour(world, P(5, 1, 5), -1, NULL, e), bad, "volume");
    assert_fails(karst_world_pour(world, P(5, 1, 5), HUGE_VAL, NULL, e), bad, "volume");
    assert_fails(karst_world_fill_basin(world, P(5, 1, 5), NAN, NULL, e), bad, "level");
    assert_fails(karst_world_remove_water(world, P(5, 1, 5), NAN, NULL, e), bad, "volume");
    assert_fails(karst_world_clear_water(world, BOX(1, 1, 1, 0, 0, 0), NULL, e), bad, "box");
    assert_fails(karst_world_flow(world, -1, NULL, e), bad, "seconds");
    assert_fails(karst_world_tick_water(world, -1, e), bad, "steps");
    assert_fails(karst_world_remove_source(world, 7, e), bad, "id 7");
    const karst_source_def spring = karst_spring(P(5, 1, 5), -1);
    assert_fails(karst_world_add_source(world, &spring, NULL, e), bad, "rate");
    karst_water_def def = karst_water_def_default();
    def.column_cells = 3;
    assert_fails(karst_world_set_water_settings(world, &def, e), bad, "column_cells");
    const karst_progress progress = {refuse, NULL};
    assert_fails(karst_world_flow(world, 4, &progress, e), KARST_ERR_CANCELLED, "");
    assert_true(test_hash(world) == hash);
    assert_false(is_wet(world, P(NAN, 0, 0)) || is_wet(world, P(5, NAN, 5)) ||
                 is_wet(world, P(1e300, 0, 0)));
    karst_world_destroy(world);
}

static karst_world *small_pond(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    dig(world, karst_ball(P(2, 0, 22), 1.5));
    pour(world, P(2, 0, 22), 3);
    const karst_source_def spring = karst_spring(P(2, 0, 22), 1);
    assert_ok(karst_world_add_source(world, &spring, NULL, &test_error));
    return world;
}

static karst_result pour_more(karst_world *world) {
    return karst_world_pour(world, P(2, 0, 22), 1, NULL, NULL);
}
static karst_result fill_up(karst_world *world) {
    return karst_world_fill_basin(world, P(2, 0, 22), -0.1, NULL, NULL);
}
static karst_result pump(karst_world *world) {
    return karst_world_remove_water(world, P(2, 0, 22), 1, NULL, NULL);
}
static karst_result run(karst_world *world) {
    return karst_world_flow(world, 0.1, NULL, NULL);
}
static karst_result run_apart(karst_world *world) {
    const karst_result result = karst_world_finish_water(world, NULL);
    if (result != KARST_OK || ledger_of(world).springs_m3 > 0) return result;
    const karst_result started = karst_world_start_water(world, 3, NULL);
    return started == KARST_OK ? karst_world_finish_water(world, NULL) : started;
}
static karst_result lay_river(karst_world *world) {
    const karst_spline_point points[] = {{P(1, 0, 21), 2, 1}, {P(7, -0.2, 22), 2, 1}};
    karst_spline_def def = karst_spline_def_default();
    def.points = points;
    def.count = 2;
    def.depth_m = 0.5;
    def.flow_m3_s = 0.2;
    return karst_world_add_spline(world, &def, NULL, NULL);
}
static karst_result bury(karst_world *world) {
    const karst_fill_def def = karst_fill_def_default(karst_ball(P(2, -1, 22), 1.2));
    return karst_world_fill(world, &def, NULL, NULL);
}
static karst_result flood(karst_world *world) {
    karst_water_def def = karst_water_def_default();
    def.sea = true;
    def.sea_level_m = 1;
    return karst_world_set_water_settings(world, &def, NULL);
}

// A pond in a ring that a layer has raised on the plain.
static karst_world *raised_pond(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    assert_ok(karst_world_add_layer(world, NULL, NULL, &test_error));
    karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_RAISE);
    def.falloff = 0.0;
    karst_pointer at = karst_pointer_at(20, 20);
    for (at.invert = 0; at.invert <= 1; at.invert++) {
        def.radius_m = at.invert ? 2.0 : 5.0;
        assert_ok(karst_world_stroke(world, &def, &at, 1, NULL, &test_error));
    }
    assert_ok(karst_world_fill_basin(world, P(20, 0.2, 20), 0.5, NULL, &test_error));
    return world;
}
static karst_result toggle_layer(karst_world *world) {
    karst_layer layer = {.size = sizeof layer};
    const int32_t id = karst_snapshot_active_layer(karst_world_snapshot(world));
    assert_true(karst_snapshot_layer(karst_world_snapshot(world), id, &layer));
    layer.hidden = !layer.hidden;
    const karst_result result = karst_world_set_layer(world, id, &layer, NULL);
    if (result == KARST_OK) assert_int_equal(is_wet(world, P(20, 0.2, 20)), !layer.hidden);
    return result;
}
static karst_world *hidden_pond(test_heap *heap) {
    karst_world *world = raised_pond(heap);
    assert_int_equal(toggle_layer(world), KARST_OK);
    pour(world, P(40, 1, 40), 0.01); // So that the way back is not just retraced.
    return world;
}

// A sleeping river, which a pour in its middle cuts in two.
static karst_world *cut_river(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    const karst_spline_point points[] = {{P(2, 0, 22), 1, 0.5}, {P(30, -0.4, 22), 1, 0.5}};
    karst_spline_def def = karst_spline_def_default();
    def.points = points;
    def.count = 2;
    def.depth_m = 0.5;
    def.flow_m3_s = 0.1;
    assert_ok(karst_world_add_spline(world, &def, NULL, &test_error));
    return world;
}
static karst_result wake_river(karst_world *world) {
    return karst_world_pour(world, P(14, 1, 22), 0.001, NULL, NULL);
}

static karst_world *woken_river(test_heap *heap) {
    karst_world *world = cut_river(heap);
    assert_int_equal(wake_river(world), KARST_OK);
    assert_ok(
        karst_world_tick_water(world, 2 * 256 - 2, &test_error)); // Flows are about to be judged.
    return world;
}

TEST(running_out_of_memory_changes_nothing) {
    test_starve(raised_pond, toggle_layer);
    test_starve(hidden_pond, toggle_layer);
    test_starve(cut_river, wake_river);
    test_starve(woken_river, run);
    karst_result (*const edits[])(karst_world *) = {pour_more, fill_up,   pump, run,
                                                    run_apart, lay_river, bury, flood};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) test_starve(small_pond, edits[i]);
}

TEST_MAIN(T(pouring_fills_a_pit_then_spills_into_the_next_then_raises_both),
          T(a_sealed_cave_takes_what_fits), T(a_flooded_passage_is_laid_down_at_rest),
          T(a_puddle_on_a_plain_stays_near), T(filling_a_basin_stops_at_sills_and_refuses_to_leak),
          T(a_pump_lowers_its_body_but_not_what_is_behind_a_sill),
          T(resetting_gives_the_hash_of_a_dry_world), T(bad_arguments_are_named_and_change_nothing),
          T(running_out_of_memory_changes_nothing))
