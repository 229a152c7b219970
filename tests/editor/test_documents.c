// Work is never dropped unasked, and the paths in a world follow it from folder to folder.
#include <glib/gstdio.h>

#include "document/assets.h"
#include "document/merging.h"
#include "document/recovery.h"
#include "support/scenes.h"
#include "user.h"

static void dig(editor *ed, double x) {
    user_choose(ed, MODE_VOLUME, "Dig");
    user_click(ed, user_over(ed, x, 30));
}

static karst_world *read_world(const char *name) {
    karst_world *world = NULL;
    assert_ok(karst_world_open(test_path(name), NULL, &world, &test_error));
    return world;
}

static bool file_has_hole(const char *name, double x) {
    karst_world *world = read_world(name);
    const bool solid = karst_snapshot_is_solid(karst_world_snapshot(world), point(x, -1.5, 30));
    karst_world_destroy(world);
    return !solid;
}

static void put_file(const char *name, const char *text) {
    g_autofree char *folder = g_path_get_dirname(test_path(name));
    g_mkdir_with_parents(folder, 0700);
    assert_true(g_file_set_contents(test_path(name), text, -1, NULL));
}

static void count_call(editor *ed G_GNUC_UNUSED, void *calls) {
    ++*(int *)calls;
}

TEST(unsaved_follows_the_world) {
    editor *ed = user_start(user_flat);
    assert_false(document_unsaved(ed));
    dig(ed, 10);
    assert_true(document_unsaved(ed));
    user_save_as(ed, test_path("first")); // The extension is added.
    assert_string_equal(document_name(ed), "first");
    assert_true(file_has_hole("first.karst", 10) && !document_unsaved(ed));
    assert_ok(karst_world_undo(ed->world, &test_error));
    assert_true(document_unsaved(ed));
    assert_ok(karst_world_redo(ed->world, &test_error));
    assert_false(document_unsaved(ed));
}

TEST(a_world_opens_where_it_was_left) {
    editor *ed = user_start(user_flat);
    user_save_as(ed, test_path("left.karst"));
    ed->camera.eye = point(3, 20, 70);
    ed->camera.yaw = 0.5;
    user_open(ed, test_path("left.karst"));
    ed = user_start(user_flat);
    assert_true(ed->camera.yaw == 0.0);
    user_open(ed, test_path("left.karst"));
    assert_true(distance(ed->camera.eye, point(3, 20, 70)) == 0.0 && ed->camera.yaw == 0.5);
}

TEST(the_guard_waits_for_a_save_that_succeeds) {
    editor *ed = user_start(user_flat);
    int calls = 0;
    dig(ed, 10);
    files_guard(ed, count_call, &calls, NULL);
    user_answer(ed, "Cancel");
    files_guard(ed, count_call, &calls, NULL);
    user_answer(ed, "Save");
    user_choose_file(ed, test_path("missing/folder.karst"));
    assert_string_equal(user_question(), "The world was not saved");
    user_answer(ed, "Close");
    user_save_as(ed,
                 test_path("guarded.karst")); // A save of its own does not set off the old wish.
    assert_int_equal(calls, 0);

    dig(ed, 30);
    files_guard(ed, count_call, &calls, NULL);
    user_answer(ed, "Save");
    assert_true(calls == 1 && file_has_hole("guarded.karst", 30));
}

TEST(a_file_that_cannot_be_opened_leaves_the_work) {
    editor *ed = user_start(user_flat);
    dig(ed, 10);
    put_file("broken.karst", "no world");
    files_open(ed, test_path("broken.karst"));
    user_answer(ed, "Discard");
    assert_string_equal(user_question(), "The world could not be opened");
    assert_true(document_unsaved(ed) && !user_solid(ed, 10, -1.5, 30));
}

TEST(anothers_save_is_not_replaced_unasked) {
    editor *ed = user_start(user_flat);
    user_save_as(ed, test_path("both.karst"));
    karst_world *other = read_world("both.karst");
    const karst_dig_def def = karst_dig_def_default(karst_ball(point(50, 0, 30), 3));
    assert_ok(karst_world_dig(other, &def, NULL, &test_error));
    assert_ok(karst_snapshot_save(karst_world_snapshot(other), test_path("both.karst"), NULL,
                                  &test_error));
    karst_world_destroy(other);

    dig(ed, 10);
    files_save(ed);
    user_wait(ed);
    assert_string_equal(user_question(), "“both” has changed on disk");
    user_answer(ed, "Cancel");
    assert_true(file_has_hole("both.karst", 50) && document_unsaved(ed));
    files_save(ed);
    user_wait(ed);
    user_answer(ed, "Replace");
    assert_true(file_has_hole("both.karst", 10) && !file_has_hole("both.karst", 50));
    dig(ed, 30);
    files_save(ed);
    user_wait(ed);
    assert_true(file_has_hole("both.karst", 30));
}

// Someone else saves the file with a pile at `fill_x` and a hole at 50, while we dig at 10.
static editor *meet_anothers_save(double fill_x) {
    editor *ed = user_start(user_flat);
    g_remove(test_path("team.karst"));
    user_save_as(ed, test_path("team.karst"));
    karst_world *other = read_world("team.karst");
    const karst_dig_def hole = karst_dig_def_default(karst_ball(point(50, 0, 30), 3));
    const karst_fill_def pile = karst_fill_def_default(karst_ball(point(fill_x, 0, 30), 2));
    assert_ok(karst_world_dig(other, &hole, NULL, &test_error));
    assert_ok(karst_world_fill(other, &pile, NULL, &test_error));
    assert_ok(karst_world_save(other, test_path("team.karst"), NULL, false, &test_error));
    karst_world_destroy(other);
    dig(ed, 10);
    files_save(ed);
    user_wait(ed);
    user_answer(ed, "Merge");
    return ed;
}

static size_t conflict_count(const editor *ed) {
    size_t count;
    merging_conflicts(ed, &count);
    return count;
}

TEST(anothers_save_is_merged_and_saved) {
    editor *ed = meet_anothers_save(30);
    assert_true(file_has_hole("team.karst", 10) && file_has_hole("team.karst", 50));
    assert_true(!document_unsaved(ed) && !conflict_count(ed) && user_solid(ed, 30, 1, 30));
}

TEST(a_conflict_is_shown_and_settled_without_losing_later_work) {
    editor *ed = meet_anothers_save(10);
    size_t count;
    const conflict *list = merging_conflicts(ed, &count);
    assert_true(count == 1 && list->placed && list->box.min.x < 10 && list->box.max.x > 10);
    assert_true(!file_has_hole("team.karst", 10) && document_unsaved(ed));
    assert_true(!user_solid(ed, 10, -1.5, 30) && !user_solid(ed, 50, -1.5, 30));

    dig(ed, 30);
    merging_settle(ed, 0, KARST_SIDE_THEIRS);
    user_wait(ed);
    assert_true(user_solid(ed, 10, 1, 30) && !user_solid(ed, 30, -1.5, 30));
    assert_true(merging_conflicts(ed, &count)->side == KARST_SIDE_THEIRS);
    assert_ok(karst_world_undo(ed->world, &test_error));
    assert_true(merging_conflicts(ed, &count)->side == KARST_SIDE_OURS);
    files_save(ed);
    user_wait(ed);
    for (int x = 10; x <= 50; x += 20) assert_true(file_has_hole("team.karst", x));
}

TEST(a_merge_that_is_undone_does_not_pass_for_done) {
    editor *ed = meet_anothers_save(10);
    assert_ok(karst_world_undo(ed->world, &test_error));
    dig(ed, 30);
    assert_int_equal(conflict_count(ed), 0);
    files_save(ed);
    user_wait(ed);
    assert_string_equal(user_question(), "“team” has changed on disk");
    user_answer(ed, "Cancel");

    // The same from the menu, with a base of the user's choice.
    karst_world *flat = user_flat(ed->context);
    assert_ok(karst_world_save(flat, test_path("base.karst"), NULL, false, &test_error));
    karst_world_destroy(flat);
    merging_choose_files(ed);
    user_choose_file(ed, test_path("team.karst"));
    user_choose_file(ed, test_path("base.karst"));
    assert_true(conflict_count(ed) == 1 && !user_solid(ed, 50, -1.5, 30));
}

// Looking, and history.

TEST(a_selection_is_saved_and_confines_but_is_no_step) {
    editor *ed = user_start(user_flat);
    assert_ok(karst_world_set_component_size(ed->world, 31, 1, &test_error));
    user_save_as(ed, test_path("selected.karst"));
    dig(ed, 10);
    assert_ok(karst_world_undo(ed->world, &test_error));
    user_choose(ed, MODE_MANAGE, "Select");
    user_click(ed, user_over(ed, 45, 15));
    assert_int_equal(karst_world_redo_count(ed->world), 1);
    assert_true(document_unsaved(ed));
    user_push(ed, "Clear the selection");
    assert_false(document_unsaved(ed));
    user_click(ed, user_over(ed, 45, 15));
    files_save(ed);
    user_wait(ed);

    user_open(ed, test_path("selected.karst"));
    assert_true(!document_unsaved(ed) && karst_world_undo_count(ed->world) == 0);
    dig(ed, 10);
    dig(ed, 45);
    assert_true(user_solid(ed, 10, -1, 29) && !user_solid(ed, 45, -1, 29));
    user_choose(ed, MODE_VOLUME, "Tunnel"); // This one works in the background.
    user_click(ed, user_over(ed, 10, 50));
    assert_true(user_solid(ed, 10, -1, 48) && editor_selection(ed).width == 32);
}

TEST(a_mask_from_the_file_confines_strokes) {
    editor *ed = user_start(user_flat);
    user_choose(ed, MODE_SCULPT, "Mask");
    user_click(ed, user_over(ed, 10, 10));
    user_save_as(ed, test_path("masked.karst"));
    user_open(ed, test_path("masked.karst"));
    user_choose(ed, MODE_SCULPT, "Raise");
    user_drag(ed, 10, 10, 40, 10);
    assert_true(user_height(ed, 10, 10) > 0.0 && user_height(ed, 30, 10) == 0.0);
}

TEST(choosing_a_layer_is_worth_saving) {
    editor *ed = user_start(user_flat);
    int32_t layer = 0;
    assert_ok(karst_world_add_layer(ed->world, NULL, &layer, &test_error));
    user_save_as(ed, test_path("layers.karst"));
    assert_ok(karst_world_activate_layer(ed->world, KARST_BASE_LAYER, &test_error));
    assert_true(document_unsaved(ed));
    assert_ok(karst_world_activate_layer(ed->world, layer, &test_error));
    assert_false(document_unsaved(ed));
}

static void make_noise(editor *ed, double seed) {
    user_choose(ed, MODE_SCULPT, "Noise");
    user_set(ed, "Seed", seed);
    user_push(ed, "Apply to the whole map");
}

TEST(history_is_not_lost_without_a_word) {
    editor *ed = user_start(user_flat);
    assert_ok(karst_world_resample(ed->world, 513, 513, &test_error)); // Half a MiB of heights.
    make_noise(ed, 3);
    karst_world_clear_history(ed->world);
    karst_world_limit_history(ed->world, 256 << 10);
    user_choose(ed, MODE_FOLIAGE, "Single");
    for (int x = 10; x < 60; x += 10) user_click(ed, user_over(ed, x, 30));
    make_noise(ed, 1);
    assert_int_equal(karst_world_undo_count(ed->world), 6);
    assert_string_equal(user_toast(), "");
    make_noise(ed, 2);
    assert_int_equal(karst_world_undo_count(ed->world), 1);
    assert_has(user_toast(), "6 of 7 steps can no longer be undone");
}

// Textures and models.

// As the dialog does with a file that was chosen.
static void choose_texture(editor *ed, const char *name) {
    karst_material material = {.size = sizeof material};
    karst_snapshot_material(editor_snapshot(ed), KARST_ROCK, &material);
    g_autofree char *folder = document_folder(ed), *path = assets_name(test_path(name), folder);
    g_strlcpy(material.texture, path, sizeof material.texture);
    assets_from_user(ed, material.texture);
    memcpy(material.height_map, material.texture, sizeof material.height_map);
    assert_ok(karst_world_set_material(ed->world, KARST_ROCK, &material, &test_error));
}

static void assert_saved_paths(const char *name, const char *texture, const char *model) {
    karst_world *world = read_world(name);
    karst_material material = {.size = sizeof material};
    karst_plant_kind kind = {.size = sizeof kind};
    karst_snapshot_material(karst_world_snapshot(world), KARST_ROCK, &material);
    karst_snapshot_plant_kind(karst_world_snapshot(world), KARST_PINE, &kind);
    karst_world_destroy(world);
    assert_string_equal(material.texture, texture);
    assert_string_equal(material.height_map, texture);
    assert_string_equal(kind.model, model);
}

TEST(paths_chosen_before_the_first_save_become_relative) {
    editor *ed = user_start(user_flat);
    put_file("new/art/rock.png", "rock");
    put_file("new/pine.glb", "pine");
    choose_texture(ed, "new/art/rock.png");
    user_choose(ed, MODE_FOLIAGE, "Kinds");
    user_write(ed, "Model", test_path("new/pine.glb"));
    user_save_as(ed, test_path("new/world.karst"));
    assert_saved_paths("new/world.karst", "art/rock.png", "pine.glb");
    assert_false(document_unsaved(ed));
    assert_int_equal(karst_world_undo_count(ed->world), 2);
    assert_string_equal(user_row(ed, "Model")->value, "pine.glb");
}

TEST(paths_follow_save_as) {
    editor *ed = user_start(user_flat);
    put_file("game/a/rock.png", "rock");
    put_file("game/a/pine.glb", "pine");
    put_file("game/b/c/pine.glb", "another pine");
    put_file("game/copy/rock.png", "rock");
    put_file("elsewhere/empty", "");
    user_save_as(ed, test_path("game/a/w.karst"));
    choose_texture(ed, "game/a/rock.png");
    user_choose(ed, MODE_FOLIAGE, "Kinds");
    user_write(ed, "Model", "pine.glb");
    user_save_as(ed, test_path("game/a/w.karst"));
    user_open(ed, test_path("game/a/w.karst"));

    user_save_as(ed, test_path("game/copy/w.karst"));
    assert_saved_paths("game/copy/w.karst", "rock.png", "../a/pine.glb");
    user_save_as(ed, test_path("elsewhere/w.karst")); // It shares only the user's home.
    g_autofree char *real = realpath(test_path("game/a"), NULL);
    g_autofree char *rock = g_build_filename(real, "rock.png", NULL),
                    *pine = g_build_filename(real, "pine.glb", NULL);
    assert_saved_paths("elsewhere/w.karst", rock, pine);
    user_save_as(ed, test_path("game/b/c/w.karst"));
    assert_saved_paths("game/b/c/w.karst", "../../a/rock.png", "../../a/pine.glb");

    // What is typed now starts from the new folder, and undo brings back a path that still holds.
    user_write(ed, "Model", "pine.glb");
    files_save(ed);
    user_wait(ed);
    assert_saved_paths("game/b/c/w.karst", "../../a/rock.png", "pine.glb");
    assert_ok(karst_world_undo(ed->world, &test_error));
    files_save(ed);
    user_wait(ed);
    assert_saved_paths("game/b/c/w.karst", "../../a/rock.png", "../../a/pine.glb");
}

TEST(a_games_own_names_are_left_alone) {
    const char *const names[] = {"res://trees/pine.glb", "/Game/Trees/Pine", "Assets/pine.prefab"};
    put_file("own/sub/empty", "");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        editor *ed = user_start(user_flat);
        user_choose(ed, MODE_FOLIAGE, "Kinds");
        user_write(ed, "Model", names[i]);
        user_save_as(ed, test_path("own/w.karst"));
        user_open(ed, test_path("own/w.karst"));
        user_save_as(ed, test_path("own/sub/w.karst"));
        assert_saved_paths("own/sub/w.karst", "", names[i]);
    }
}

// Recovery.

TEST(autosaved_work_is_recovered_with_its_paths) {
    editor *ed = user_start(user_flat);
    put_file("kept/a/rock.png", "rock");
    put_file("kept/b/empty", "");
    choose_texture(ed, "kept/a/rock.png");
    user_save_as(ed, test_path("kept/a/w.karst"));
    user_open(ed, test_path("kept/a/w.karst"));
    user_save_as(ed, test_path("kept/b/w.karst"));
    dig(ed, 10);
    user_wait_for_autosave(ed);
    assert_false(file_has_hole("kept/b/w.karst", 10));
    recovery_offer(ed, NULL); // A living editor's slot is not on offer.
    assert_string_equal(user_question(), "");

    ed = user_start(user_flat);
    recovery_offer(ed, NULL);
    user_answer(ed, "Recover");
    assert_true(document_unsaved(ed) && !user_solid(ed, 10, -1.5, 30));
    files_save(ed);
    user_wait(ed);
    assert_true(file_has_hole("kept/b/w.karst", 10));
    assert_saved_paths("kept/b/w.karst", "../a/rock.png", "");

    recovery_offer(user_start(user_flat), NULL);
    assert_string_equal(user_question(), "");
}

// A wide plain, which is paged. The page of its one rough corner is damaged.
static editor *open_damaged(void) {
    karst_world_def def = test_flat_def();
    def.width = def.height = 8193;
    karst_world *plain;
    assert_ok(karst_world_create(&def, &plain, &test_error));
    static uint16_t rough[256 * 256];
    uint64_t seed = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(rough); i++)
        rough[i] = (uint16_t)test_integer(&seed, 0, 99);
    assert_ok(karst_world_write_heights(plain, (karst_rect){0, 0, 256, 256}, rough, &test_error));
    assert_ok(karst_world_save(plain, test_path("damaged.karst"), NULL, false, &test_error));
    karst_world_destroy(plain);
    g_autofree char *bytes = NULL;
    gsize size;
    assert_true(g_file_get_contents(test_path("damaged.karst"), &bytes, &size, NULL));
    bytes[3 * 4096 + 3000] ^= 1;
    assert_true(g_file_set_contents(test_path("damaged.karst"), bytes, (gssize)size, NULL));

    editor *ed = user_start(user_flat);
    user_open(ed, test_path("damaged.karst"));
    assert_string_equal(document_name(ed), "damaged");
    return ed;
}

TEST(work_on_a_damaged_file_is_autosaved_and_can_be_saved_under_a_new_name) {
    editor *ed = open_damaged();
    test_dig(ed->world, point(1000, -3, 1000), 2.0);
    const uint64_t hash = test_hash(ed->world);
    autosave_now(ed);

    ed = user_start(user_flat);
    recovery_offer(ed, NULL);
    user_answer(ed, "Recover");
    assert_int_equal(test_hash(ed->world), hash);

    put_file("sound.karst", "a sound copy, perhaps");
    files_save_as(ed);
    user_choose_file(ed, test_path("sound.karst"));
    assert_has(user_question_text(), "a name that no file has");
    user_answer(ed, "Close");
    files_save_as(ed);
    user_choose_file(ed, test_path("rescued.karst"));
    assert_has(user_question_text(), "heights from x 0, z 0 to x 256, z 256");
    karst_file_info info = {.size = sizeof info};
    assert_ok(karst_file_inspect(NULL, test_path("rescued.karst"), &info, NULL, NULL, &test_error));
    assert_true(info.hash == hash && !document_unsaved(ed));
}

TEST_MAIN(T(a_world_opens_where_it_was_left),
          T(work_on_a_damaged_file_is_autosaved_and_can_be_saved_under_a_new_name),
          T(a_selection_is_saved_and_confines_but_is_no_step),
          T(a_mask_from_the_file_confines_strokes), T(choosing_a_layer_is_worth_saving),
          T(history_is_not_lost_without_a_word), T(unsaved_follows_the_world),
          T(the_guard_waits_for_a_save_that_succeeds),
          T(a_file_that_cannot_be_opened_leaves_the_work), T(anothers_save_is_not_replaced_unasked),
          T(anothers_save_is_merged_and_saved),
          T(a_conflict_is_shown_and_settled_without_losing_later_work),
          T(a_merge_that_is_undone_does_not_pass_for_done),
          T(paths_chosen_before_the_first_save_become_relative), T(paths_follow_save_as),
          T(a_games_own_names_are_left_alone), T(autosaved_work_is_recovered_with_its_paths))
