// The modes' tools and panels. The ground is level at 0 m.
#include <karst/place.h>

#include "user.h"

static pick with_shift(pick pointer) {
    pointer.invert = true;
    return pointer;
}

// Each tool is drawn, resized and dragged. What it did must be undone whole.
TEST(every_tool_can_be_used_and_undone) {
    editor *ed = user_start(user_flat);
    ed->water_flows = false;
    const uint64_t before = test_hash(ed->world);
    int edits = 0;
    tool_info info;
    for (mode_id id = 0; id < MODE_COUNT; id++) {
        for (int tool = 0; mode_of(id)->describe(tool, &info); tool++) {
            assert_true(*info.label && *info.icon && *info.title && *info.help);
            user_choose(ed, id, info.label);
            if (mode_of(id)->resize) mode_of(id)->resize(ed, 1.25);
            gesture_press(ed, user_over(ed, 28, 30));
            gesture_move(ed, user_over(ed, 36, 34));
            g_autoptr(GArray) marks = g_array_new(false, false, sizeof(karst_mark));
            gesture_draw(ed, &(guides){.marks = marks});
            gesture_release(ed);
            user_wait(ed);
            if (*user_question()) user_answer(ed, "Close");
            assert_true(karst_world_undo_count(ed->world) <= 1);
            edits += test_hash(ed->world) != before;
            if (karst_world_undo_count(ed->world))
                assert_ok(karst_world_undo(ed->world, &test_error));
            assert_ok(karst_world_clear_selection(ed->world, &test_error));
            assert_ok(karst_world_clear_mask(ed->world, &test_error));
            karst_world_clear_history(ed->world);
            if (test_hash(ed->world) != before) fail_msg("%s was not undone", info.title);
        }
    }
    assert_true(edits >= 20);
}

TEST(shift_does_the_opposite) {
    editor *ed = user_start(user_flat);
    user_choose(ed, MODE_VOLUME, "Dig");
    user_click(ed, with_shift(user_over(ed, 10, 10)));
    assert_true(user_solid(ed, 10, 1.5, 10));
    user_choose(ed, MODE_VOLUME, "Fill");
    user_click(ed, with_shift(user_over(ed, 30, 10)));
    assert_false(user_solid(ed, 30, -1.5, 10));
    user_choose(ed, MODE_VOLUME, "Unbuild");
    user_click(ed, with_shift(user_over(ed, 50.3, 10.3)));
    assert_string_equal(karst_world_undo_name(ed->world, 0), "Place blocks");
    user_choose(ed, MODE_VOLUME, "Build");
    user_click(ed, with_shift(user_over(ed, 50.3, 10.3)));
    assert_string_equal(karst_world_undo_name(ed->world, 0), "Remove blocks");

    user_choose(ed, MODE_WATER, "Pump");
    user_set(ed, "Volume", 5);
    user_click(ed, with_shift(user_over(ed, 30, 10)));
    assert_string_equal(user_toast(), "Poured 5.0 m³.");

    user_choose(ed, MODE_MANAGE, "Add");
    user_click(ed, with_shift(user_over(ed, 40, 40)));
    assert_string_equal(karst_world_undo_name(ed->world, 0), "Delete components");
}

TEST(copying_leads_to_pasting) {
    editor *ed = user_start(user_flat);
    user_choose(ed, MODE_VOLUME, "Dig");
    user_click(ed, user_over(ed, 10, 10));
    user_choose(ed, MODE_VOLUME, "Copy");
    user_drag(ed, 5, 5, 15, 15);
    assert_string_equal(modes_tool(ed).label, "Paste");
    user_click(ed, user_over(ed, 40, 40));
    assert_true(!user_solid(ed, 40, -1.5, 40) && user_solid(ed, 44, -1.5, 40));

    user_choose(ed, MODE_SCULPT, "Copy");
    user_drag(ed, 5, 5, 15, 15);
    assert_string_equal(modes_tool(ed).label, "Paste");
}

TEST(a_road_is_laid_and_its_points_edited) {
    editor *ed = user_start(user_flat);
    user_choose(ed, MODE_SPLINES, "Road");
    for (int x = 10; x <= 50; x += 20) user_click(ed, user_over(ed, x, 30));
    mode_of(ed->mode)->finish(ed);
    user_choose(ed, MODE_SPLINES, "Edit");
    user_drag(ed, 30, 30, 30, 45);
    karst_spline_def def = karst_spline_def_default();
    assert_true(karst_snapshot_spline(editor_snapshot(ed), 1, &def));
    assert_int_equal(def.count, 3);
    assert_near(def.points[1].at.z, 45, 0.1);
    user_set(ed, "Height", 2);
    assert_near(user_height(ed, 30, 45), 2, 0.05);
    mode_of(ed->mode)->remove(ed);
    assert_near(user_height(ed, 30, 45), 0, 0.01);
}

TEST(manage_says_where_the_map_lies) {
    editor *ed = user_start(user_flat);
    const karst_place place = {
        sizeof place, "PROJCS[\"UTM 32N\",GEOGCS[\"WGS 84\"]]", {500000, 1, 0, 5200000, 0, -1}};
    assert_ok(karst_world_set_place(ed->world, &place, &test_error));
    user_choose(ed, MODE_MANAGE, "Select");
    const GPtrArray *rows = user_row(ed, "Clear the selection")->form->rows;
    g_autofree char *text = ((const form_row *)rows->pdata[rows->len - 1])->readout(ed);
    assert_string_equal(text, "It starts at 500000, 5200000 in UTM 32N");
}

static bool add_up(void *sum, const karst_plant *plant) {
    *(uint64_t *)sum +=
        plant->id * (uint64_t)llround(1000 * (plant->at.x + 64 * plant->at.z + plant->at.y));
    return true;
}

// Stands for the plants of the map's middle, from z = `north` to `south`.
static uint64_t plants_between(const editor *ed, double north, double south) {
    uint64_t sum = 0;
    karst_snapshot_plants(editor_snapshot(ed), (karst_box){{26, -9, north}, {34, 9, south}}, add_up,
                          &sum);
    return sum;
}

TEST(a_dragged_road_fells_no_trees) {
    editor *ed = user_start(user_flat);
    user_choose(ed, MODE_SPLINES, "Road");
    for (int x = 2; x <= 58; x += 28) user_click(ed, user_over(ed, x, 8));
    user_choose(ed, MODE_FOLIAGE, "Scatter");
    user_set(ed, "Count", 200);
    user_push(ed, "Scatter over the whole map");
    const uint64_t all = plants_between(ed, 0, 64), passed = plants_between(ed, 16, 36);
    assert_true(passed && plants_between(ed, 53, 57));

    user_choose(ed, MODE_SPLINES, "Edit");
    user_drag(ed, 30, 8, 30, 55);
    assert_true(plants_between(ed, 16, 36) == passed && plants_between(ed, 53, 57) == 0);
    // Those under the road outlast the file, and come back when it leaves.
    user_save_as(ed, test_path("road.karst"));
    user_open(ed, test_path("road.karst"));
    user_drag(ed, 30, 55, 30, 8);
    assert_true(plants_between(ed, 0, 64) == all);

    gesture_press(ed, user_over(ed, 30, 8));
    gesture_move(ed, user_over(ed, 30, 30));
    gesture_move(ed, user_over(ed, 30, 8));
    gesture_release(ed);
    assert_int_equal(karst_snapshot_plant_count(editor_snapshot(ed), 0), 200);
}

TEST(only_kinds_that_like_water_are_planted_in_it) {
    editor *ed = user_start(user_flat);
    user_choose(ed, MODE_WATER, "Sea");
    user_set(ed, "Sea level", 1);
    user_choose(ed, MODE_FOLIAGE, "Plant");
    user_drag(ed, 20, 30, 40, 30);
    assert_int_equal(karst_snapshot_plant_count(editor_snapshot(ed), 0), 0);
    assert_has(user_toast(), "water");
    user_choose(ed, MODE_FOLIAGE, "Kinds");
    user_set_part(ed, "Water", 1, 2);
    user_choose(ed, MODE_FOLIAGE, "Plant");
    user_drag(ed, 20, 30, 40, 30);
    assert_true(karst_snapshot_plant_count(editor_snapshot(ed), 0) > 0);
}

TEST_MAIN(T(a_dragged_road_fells_no_trees), T(only_kinds_that_like_water_are_planted_in_it),
          T(manage_says_where_the_map_lies), T(every_tool_can_be_used_and_undone),
          T(shift_does_the_opposite), T(copying_leads_to_pasting),
          T(a_road_is_laid_and_its_points_edited))
