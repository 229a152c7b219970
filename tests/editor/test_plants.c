// The Foliage mode's models, mixed brushes and single plants.
#include "modes/foliage.h"
#include "user.h"

#include <karst/cover.h>

// A four-sided spire, 1,200 units tall and 400 wide.
static const char spire[] = "v -200 0 -200\nv 200 0 -200\nv 200 0 200\nv -200 0 200\nv 0 1200 0\n"
                            "f 2 1 5\nf 3 2 5\nf 4 3 5\nf 1 4 5\n";

static karst_plant_kind kind_of(const editor *ed, int32_t id) {
    karst_plant_kind kind = karst_plant_kind_default();
    assert_true(karst_snapshot_plant_kind(editor_snapshot(ed), id, &kind));
    return kind;
}

// How many rows of the preview have the person's dark colour.
static int person_height(editor *ed) {
    const form_picture *picture = user_row(ed, "Preview")->value;
    int rows = 0;
    for (size_t y = 0; y < FORM_PICTURE_HEIGHT; y++) {
        bool dark = false;
        for (size_t x = 0; x < FORM_PICTURE_WIDTH; x++)
            dark |= picture->rgba[4 * (y * FORM_PICTURE_WIDTH + x) + 1] < 100;
        rows += dark;
    }
    return rows;
}

static void choose_model(editor *ed, const char *name) {
    user_push(ed, "Change its model…");
    user_choose_file(ed, test_path(name));
    user_wait(ed);
}

TEST(a_model_in_centimetres_is_previewed_and_offered_a_scale) {
    editor *ed = user_start(user_flat);
    assert_true(g_file_set_contents(test_path("spire.obj"), spire, -1, NULL));
    user_choose(ed, MODE_FOLIAGE, "Kinds");
    choose_model(ed, "spire.obj");
    assert_string_equal(user_question(), "Is this model in centimetres?");
    assert_has(user_question_text(), "12 m tall");
    user_answer(ed, "Keep its size");
    assert_true(user_reads(ed, "1200 m tall and 400 m wide, with 4 triangles"));
    assert_int_equal(person_height(ed), 0);

    // The picture is 154 pixels for 12 m, so a person of 1.8 m has 23.
    user_push(ed, "Scale it to metres");
    assert_near(kind_of(ed, KARST_PINE).model_scale, 0.01, 0.0);
    assert_true(user_reads(ed, "12 m tall and 4 m wide"));
    assert_in_range(person_height(ed), 21, 25);
    assert_null(user_row(ed, "Scale it to metres"));
    user_set(ed, "Model height", 6);
    assert_near(kind_of(ed, KARST_PINE).model_scale, 0.005, 1e-12);

    choose_model(ed, "spire.obj");
    user_answer(ed, "Scale it");
    assert_near(kind_of(ed, KARST_PINE).model_scale, 0.01, 0.0);

    // The world and its model move together.
    assert_int_equal(g_mkdir_with_parents(test_path("first"), 0777), 0);
    assert_int_equal(rename(test_path("spire.obj"), test_path("first/spire.obj")), 0);
    choose_model(ed, "first/spire.obj");
    user_answer(ed, "Scale it");
    user_save_as(ed, test_path("first/w.karst"));
    assert_int_equal(rename(test_path("first"), test_path("second")), 0);
    user_open(ed, test_path("second/w.karst"));
    user_choose(ed, MODE_FOLIAGE, "Kinds");
    assert_true(user_reads(ed, "12 m tall and 4 m wide"));
}

TEST(a_bad_or_missing_model_is_named) {
    editor *ed = user_start(user_flat);
    const uint64_t before = test_hash(ed->world);
    assert_true(g_file_set_contents(test_path("bad.glb"), "no model", -1, NULL));
    user_choose(ed, MODE_FOLIAGE, "Kinds");
    choose_model(ed, "bad.glb");
    assert_has(user_question_text(), "bad.glb");
    user_answer(ed, "Close");
    assert_true(test_hash(ed->world) == before);

    user_write(ed, "Model", test_path("late.obj"));
    assert_true(user_reads(ed, "late.obj") && user_reads(ed, "built-in shape stands in"));
    assert_true(g_file_set_contents(test_path("late.obj"), spire, -1, NULL));
    foliage_forget_models(ed);
    assert_true(user_reads(ed, "4 triangles"));
}

TEST(a_model_becomes_a_kind_of_its_name_and_the_world_is_not_saved_beside_it) {
    editor *ed = user_start(user_flat);
    assert_int_equal(g_mkdir_with_parents(test_path("project/art/fir"), 0777), 0);
    assert_true(g_file_set_contents(test_path("project/art/fir/scene.obj"), spire, -1, NULL));
    user_save_as(ed, test_path("project/wood.karst"));
    user_choose(ed, MODE_FOLIAGE, "Kinds");
    for (int i = 0; i < 2; i++) {
        user_push(ed, "Add a kind from a model…");
        assert_true(g_str_has_suffix(user_chooser_folder(ed), i ? "/fir" : "/project"));
        user_choose_file(ed, test_path("project/art/fir/scene.obj"));
        user_answer(ed, "Scale it");
    }
    assert_string_equal(kind_of(ed, KARST_PINE).model, "");
    assert_string_equal(kind_of(ed, 4).name, "fir");
    assert_string_equal(kind_of(ed, 5).name, "fir 2");
    assert_near(kind_of(ed, 5).model_scale, 0.01, 0.0);
    files_save_as(ed);
    assert_true(g_str_has_suffix(user_chooser_folder(ed), "/project"));
}

static size_t count_of(const editor *ed, int32_t kind) {
    return karst_snapshot_plant_count(editor_snapshot(ed), kind);
}

TEST(one_brush_plants_and_erases_several_kinds) {
    editor *ed = user_start(user_flat);
    user_choose(ed, MODE_FOLIAGE, "Plant");
    user_pick(ed, "Kind", "boulder");
    user_pick(ed, "Kind 2", "bush");
    user_set(ed, "Share 2", 3);
    user_set(ed, "Radius", 25);
    user_set(ed, "Density", 0.1);
    user_drag(ed, 28, 32, 36, 32);
    assert_int_equal(karst_world_undo_count(ed->world), 1);
    assert_true(count_of(ed, KARST_BOULDER) > 15 && count_of(ed, KARST_PINE) == 0);
    assert_true(count_of(ed, KARST_BUSH) > 2 * count_of(ed, KARST_BOULDER));

    user_pick(ed, "Kind 2", "none");
    assert_null(user_row(ed, "Share 2"));
    const size_t bushes = count_of(ed, KARST_BUSH), boulders = count_of(ed, KARST_BOULDER);
    pick shifted = user_over(ed, 32, 32);
    shifted.invert = true;
    user_click(ed, shifted);
    assert_true(count_of(ed, KARST_BUSH) == bushes && count_of(ed, KARST_BOULDER) < boulders / 2);
}

static uint64_t plant_at(editor *ed, int32_t kind, double x, double z) {
    karst_plant_def def = karst_plant_def_default(kind, point(x, 0, z));
    def.scale = 1.0;
    def.turn_deg = 0.0;
    uint64_t id = 0;
    assert_ok(karst_world_add_plant(ed->world, &def, &id, &test_error));
    return id;
}

static void drag_by(editor *ed, pick from, double right, double up) {
    gesture_press(ed, from);
    from.x += right;
    from.y -= up;
    gesture_move(ed, from);
    gesture_release(ed);
    user_wait(ed);
}

TEST(a_plant_is_selected_moved_turned_scaled_and_deleted) {
    editor *ed = user_start(user_flat);
    const uint64_t pine = plant_at(ed, KARST_PINE, 20, 20), bush = plant_at(ed, KARST_BUSH, 50, 50);
    const karst_plant *chosen = &foliage_state(ed)->chosen;
    const uint64_t before = test_hash(ed->world);
    user_choose(ed, MODE_FOLIAGE, "Move");
    user_click(ed, user_over(ed, 50.3, 50));
    assert_true(chosen->id == bush && test_hash(ed->world) == before);
    user_click(ed, user_over(ed, 10, 50));
    assert_true(chosen->id == 0 && !user_row(ed, "Scale"));

    // Esc takes a drag back, also one into another tile, which changes the id.
    gesture_press(ed, user_over(ed, 20, 20));
    gesture_move(ed, user_over(ed, 40, 24));
    gesture_cancel(ed);
    user_wait(ed);
    assert_true(chosen->id == pine && test_hash(ed->world) == before);

    user_drag(ed, 20, 20, 40, 24);
    assert_true(distance(chosen->at, point(40, 0, 24)) < 0.05 && chosen->kind == KARST_PINE);
    user_choose(ed, MODE_FOLIAGE, "Turn");
    drag_by(ed, user_over(ed, 40, 24), 90, 0);
    assert_near(chosen->turn_deg, 90.0, 0.01);
    user_choose(ed, MODE_FOLIAGE, "Scale");
    drag_by(ed, user_over(ed, 40, 24), 0, 150);
    assert_near(chosen->scale, 2.0, 1e-6);
    user_set(ed, "Offset", -0.5);
    user_set(ed, "X", 12);
    assert_true(distance(chosen->at, point(12, -0.5, 24)) < 0.05 && chosen->scale == 2.0);
    user_push(ed, "Delete the plant");
    assert_true(count_of(ed, 0) == 1 && chosen->id == 0);
    for (int i = 0; i < 6; i++) assert_ok(karst_world_undo(ed->world, &test_error));
    assert_true(test_hash(ed->world) == before);
}

TEST(a_tree_is_picked_by_its_crown_against_the_sky) {
    editor *ed = user_start(user_flat);
    const uint64_t pine = plant_at(ed, KARST_PINE, 32, 20);
    ed->camera.eye = point(32, 1.7, 50);
    ed->camera.yaw = ed->camera.pitch = 0.0;
    user_choose(ed, MODE_FOLIAGE, "Move");
    pick crown = {.pressure = 1.0};
    assert_true(sight_project(ed, point(32.5, 7, 20), &crown.x, &crown.y));
    user_click(ed, crown);
    assert_true(foliage_state(ed)->chosen.id == pine);
    assert_true(sight_project(ed, point(38, 7, 20), &crown.x, &crown.y));
    user_click(ed, crown);
    assert_true(foliage_state(ed)->chosen.id == 0);
}

TEST(the_built_in_cover_becomes_kinds_in_one_step) {
    editor *ed = user_start(user_flat);
    user_choose(ed, MODE_FOLIAGE, "Kinds");
    user_push(ed, "Edit the ground cover");
    assert_int_equal(karst_world_undo_count(ed->world), 1);
    assert_null(user_row(ed, "Edit the ground cover"));
    assert_string_equal(user_row(ed, "Name")->value, "grass");
    user_set(ed, "Cover", 0);
    karst_plant_kind kind = karst_plant_kind_default();
    assert_false(karst_snapshot_cover_kind(editor_snapshot(ed), KARST_COVER_GRASS, &kind));
    assert_false(karst_snapshot_cover_kind(editor_snapshot(ed), foliage_state(ed)->kind, &kind));
}

TEST_MAIN(T(a_model_becomes_a_kind_of_its_name_and_the_world_is_not_saved_beside_it),
          T(a_model_in_centimetres_is_previewed_and_offered_a_scale),
          T(a_bad_or_missing_model_is_named), T(one_brush_plants_and_erases_several_kinds),
          T(a_plant_is_selected_moved_turned_scaled_and_deleted),
          T(a_tree_is_picked_by_its_crown_against_the_sky),
          T(the_built_in_cover_becomes_kinds_in_one_step))
