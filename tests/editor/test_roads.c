// Roads, rivers and lakes, on level ground with ridges that run from north to south.
#include <karst/mover.h>

#include "modes/relief.h"
#include "user.h"

// Each is 12 m high and 12 m wide on top, and its sides rise a metre in each metre.
static double ridge(double x, double middle) {
    return within(18.0 - fabs(x - middle), 0.0, 12.0);
}

static karst_world *two_ridges(karst_context *context) {
    karst_world_def def = test_flat_def();
    def.context = context;
    def.width = 129;
    def.cell_m = 0.5;
    karst_world *world = NULL;
    assert_ok(karst_world_create(&def, &world, &test_error));
    static uint16_t heights[65][129];
    for (int z = 0; z < 65; z++)
        for (int x = 0; x < 129; x++)
            heights[z][x] = (uint16_t)lround((ridge(x, 36) + ridge(x, 92) - def.low_m) /
                                             (def.high_m - def.low_m) * 65535);
    assert_ok(karst_world_write_heights(world, (karst_rect){0, 0, 129, 65}, *heights, &test_error));
    return world;
}

static karst_spline_def first_spline(const editor *ed) {
    karst_spline_def def = karst_spline_def_default();
    assert_true(karst_snapshot_spline(editor_snapshot(ed), 1, &def));
    return def;
}

static int32_t material_on_top(const editor *ed, double x, double z) {
    karst_hit hit = {0};
    assert_ok(karst_snapshot_raycast(editor_snapshot(ed), &(karst_ray){{x, 50, z}, {0, -1, 0}, 100},
                                     &hit, &test_error));
    return hit.material;
}

TEST(a_road_goes_through_hills_in_one_undo_step) {
    editor *ed = user_start(two_ridges);
    karst_world_clear_history(ed->world);
    const uint64_t bare = test_hash(ed->world);
    user_choose(ed, MODE_SPLINES, "Road");
    const double stops[] = {4, 12, 64, 124};
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) user_click(ed, user_over(ed, stops[i], 30));
    user_set(ed, "Clearance", 2);
    mode_of(ed->mode)->finish(ed);
    assert_true(first_spline(ed).count == 4 && first_spline(ed).clearance_m == 2);

    // The ridges are whole and unpainted, and a walker gets from end to end.
    for (int x = 36; x <= 92; x += 56) {
        assert_near(user_height(ed, x, 30), 12.0, 0.01);
        assert_int_not_equal(material_on_top(ed, x, 30), material_on_top(ed, 64, 30));
    }
    karst_mover walker = karst_mover_at(point(6, 0.1, 30));
    for (int i = 0; i < 700 && walker.feet.x < 122; i++) {
        assert_ok(karst_snapshot_move(editor_snapshot(ed), NULL, &walker, point(0.2, -0.1, 0),
                                      &test_error));
        assert_near(walker.feet.y, 0.0, 0.1);
    }
    assert_true(walker.feet.x >= 122);

    assert_int_equal(karst_world_undo_count(ed->world), 1);
    assert_string_equal(karst_world_undo_name(ed->world, 0), "Lay road");
    assert_ok(karst_world_undo(ed->world, &test_error));
    assert_true(test_hash(ed->world) == bare);
}

TEST(an_edit_between_two_clicks_is_kept) {
    editor *ed = user_start(user_flat);
    user_choose(ed, MODE_SPLINES, "Road");
    for (int x = 10; x <= 30; x += 20) user_click(ed, user_over(ed, x, 30));
    const karst_dig_def dig = karst_dig_def_default(karst_ball(point(10, 0, 55), 2));
    assert_ok(karst_world_dig(ed->world, &dig, NULL, &test_error));
    for (int x = 45; x <= 60; x += 15) user_click(ed, user_over(ed, x, 30));
    assert_true(first_spline(ed).count == 4 && !user_solid(ed, 10, -1, 55));
    assert_int_equal(karst_snapshot_next_spline(editor_snapshot(ed), 1), 0);
}

TEST(the_last_stretch_covers_a_crater_too) {
    editor *ed = user_start(user_flat);
    const karst_dig_def dig = karst_dig_def_default(karst_ball(point(48, 0, 30), 2));
    assert_ok(karst_world_dig(ed->world, &dig, NULL, &test_error));
    user_choose(ed, MODE_SPLINES, "Road");
    for (int x = 4; x <= 60; x += 28) user_click(ed, user_over(ed, x, 30));
    assert_true(user_solid(ed, 48, -1, 30));
}

TEST(the_grade_shows_and_a_bridge_keeps_its_stretch) {
    editor *ed = user_start(user_flat);
    karst_spline_point points[4];
    for (int i = 0; i < 4; i++) points[i] = (karst_spline_point){{2 + 20 * i, i, 30}, 4, 4};
    karst_spline_def def = karst_spline_def_default();
    def.points = points;
    def.count = 4;
    assert_ok(karst_world_add_spline(ed->world, &def, NULL, &test_error));
    user_choose(ed, MODE_SPLINES, "Edit");
    user_click(ed, user_over(ed, 22, 30));
    assert_true(user_reads(ed, "Grade 5.0% on this stretch, and 5.0% at the steepest"));

    form_row_set_flag(user_row(ed, "Bridge"), true);
    assert_near(user_height(ed, 32, 30), 0.0, 0.001);
    user_click(ed, user_over(ed, 12, 30)); // Adds a point before the bridge.
    assert_true(first_spline(ed).count == 5 && first_spline(ed).bridges[0] == 2);
    assert_near(user_height(ed, 32, 30), 0.0, 0.001);
}

// Its source is on the western ridge's foot, and its way leads over the crest.
TEST(a_river_runs_downhill_in_its_bed_from_either_end) {
    const double stops[] = {20, 36, 50, 68};
    for (size_t backwards = 0; backwards < 2; backwards++) {
        editor *ed = user_start(two_ridges);
        user_choose(ed, MODE_SPLINES, "River");
        for (size_t i = 0; i < 4; i++)
            user_click(ed, user_over(ed, stops[backwards ? 3 - i : i], 30));
        for (int x = 24; x < 66; x += 4) {
            assert_true(user_height(ed, x, 30) < user_height(ed, x - 4, 30) + 0.01);
            karst_water_sample water = {.size = sizeof water};
            const karst_point bed = point(x, user_height(ed, x, 30) + 0.1, 30);
            assert_true(karst_snapshot_water_at(editor_snapshot(ed), bed, &water));
            assert_true(water.level_m < user_height(ed, x, 32)); // The bank.
        }
        assert_false(user_reads(ed, "uphill"));
        user_choose(ed, MODE_SPLINES, "Edit");
        user_set(ed, "Flow", 0);
        user_click(ed, user_over(ed, 36, 30));
        user_set(ed, "Height", 5);
        assert_true(user_reads(ed, "uphill"));
    }
}

TEST(a_river_crosses_no_valley_on_a_dyke) {
    editor *ed = user_start(two_ridges);
    user_choose(ed, MODE_SPLINES, "River");
    user_set(ed, "Flow", 0);
    for (int x = 38; x <= 124; x += 86) user_click(ed, user_over(ed, x, 30));
    for (int x = 38; x < 124; x++) // At its bank.
        assert_true(user_height(ed, x, 32) < ridge(x, 36) + ridge(x, 92) + 1.5);
}

TEST(a_hill_is_moved_and_its_tunnel_goes_with_it) {
    editor *ed = user_start(two_ridges);
    user_choose(ed, MODE_SCULPT, "Move");
    user_drag(ed, 36, 30, 60, 30);
    assert_has(user_toast(), "edit layer");

    // A block 10 m high between the ridges, and a bump that does not touch it.
    assert_ok(karst_world_add_layer(ed->world, NULL, NULL, &test_error));
    uint16_t block[12 * 12];
    const karst_world_info info = editor_info(ed);
    for (size_t i = 0; i < G_N_ELEMENTS(block); i++)
        block[i] = (uint16_t)lround((10 - info.low_m) / (info.high_m - info.low_m) * 65535);
    assert_ok(relief_write(ed->world, (karst_rect){58, 10, 12, 12}, block, &test_error));
    assert_ok(relief_write(ed->world, (karst_rect){58, 24, 2, 2}, block, &test_error));
    user_choose(ed, MODE_SPLINES, "Road");
    for (int z = 32; z <= 62; z += 30) user_click(ed, user_over(ed, 64, z));
    const uint64_t before = test_hash(ed->world);

    user_choose(ed, MODE_SCULPT, "Move");
    user_drag(ed, 10, 50, 12, 40);
    assert_has(user_question_text(), "no heights here");
    user_answer(ed, "Close");
    pick to = {.pressure = 1.0};
    assert_true(sight_project(ed, point(64, 10, 46), &to.x, &to.y));
    gesture_press(ed, user_over(ed, 64, 16));
    gesture_move(ed, to);
    gesture_release(ed);
    user_wait(ed);
    assert_near(user_height(ed, 64, 16), 0, 0.001);
    assert_near(user_height(ed, 58, 24), 10, 0.001);
    assert_near(user_height(ed, 58, 40), 10, 0.001);
    assert_near(user_height(ed, 57, 40), 0, 0.001);
    assert_true(user_solid(ed, 64, 8, 46) && !user_solid(ed, 64, 1.5, 46));
    assert_ok(karst_world_undo(ed->world, &test_error));
    assert_true(test_hash(ed->world) == before);
}

TEST(a_lake_rises_to_where_the_drag_ends) {
    editor *ed = user_start(two_ridges);
    user_choose(ed, MODE_WATER, "Basin");
    user_drag(ed, 64, 30, 79, 30); // Where the eastern ridge is 5 m high.
    karst_water_sample water = {.size = sizeof water};
    assert_true(karst_snapshot_water_at(editor_snapshot(ed), point(60, 1, 10), &water));
    assert_near(water.level_m, 5, 0.1);
}

TEST_MAIN(T(a_river_crosses_no_valley_on_a_dyke),
          T(a_river_runs_downhill_in_its_bed_from_either_end),
          T(a_hill_is_moved_and_its_tunnel_goes_with_it), T(a_lake_rises_to_where_the_drag_ends),
          T(a_road_goes_through_hills_in_one_undo_step), T(an_edit_between_two_clicks_is_kept),
          T(the_last_stretch_covers_a_crater_too),
          T(the_grade_shows_and_a_bridge_keeps_its_stretch))
