// Plants and cover that the renderer takes from a snapshot, on snow that shows them clearly.
#include "stage.h"

#include <karst/landscape.h>
#include <karst/save.h>
#include <karst/volume.h>
#include <sys/stat.h>

static stage *const s = &stage_shared;

// A flat world this wide, in the stage's context.
static karst_world *start(double width_m) {
    stage_reset(s);
    karst_world_def def = test_flat_def();
    def.context = karst_snapshot_context(karst_world_snapshot(s->world));
    def.spacing_x_m = def.spacing_z_m = width_m / 64.0;
    karst_world *world = NULL;
    assert_ok(karst_world_create(&def, &world, &test_error));
    stage_add_block(s, 1, (karst_box){{0, -16, 0}, {width_m, 0, width_m}}, KARST_SNOW);
    return world;
}

static void show(const karst_world *world) {
    assert_ok(karst_renderer_set_plants(s->renderer, karst_world_snapshot(world), karst_box_all(),
                                        0.0, &test_error));
}

static void finish(karst_world *world) {
    assert_ok(karst_renderer_set_plants(s->renderer, NULL, karst_box_all(), 0.0, &test_error));
    assert_ok(karst_renderer_set_cover(s->renderer, NULL, karst_box_all(), &test_error));
    karst_world_destroy(world);
}

static void put_text(const char *name, const char *text) {
    FILE *file = fopen(test_path(name), "w");
    fputs(text, file);
    fclose(file);
}

// A sign in centimetres that faces south: 8 m square, red above and cut out below.
static void put_sign(void) {
    mkdir(test_path("first"), 0777);
    uint8_t pixels[4 * 16] = {0};
    memset(pixels, 255, sizeof pixels / 2);
    put_png("first/mask.png", pixels, 1, 16);
    put_text("first/sign.mtl", "newmtl red\nKd 0.8 0 0\nmap_d mask.png\n");
    put_text("first/sign.obj", "mtllib sign.mtl\nv -400 0 0\nv 400 0 0\nv 400 800 0\nv -400 800 0\n"
                               "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl red\nf 1/1 2/2 3/3 4/4\n");
}

static void take_world(const karst_world *world) {
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    assert_ok(karst_renderer_set_world(s->renderer, snapshot, karst_snapshot_folder(snapshot),
                                       &test_error));
    show(world);
}

TEST(a_model_is_drawn_cut_out_with_its_shadow_after_its_folder_has_moved) {
    karst_world *world = start(64);
    put_sign();
    karst_plant_kind kind = karst_plant_kind_default();
    snprintf(kind.name, sizeof kind.name, "sign");
    snprintf(kind.model, sizeof kind.model, "sign.obj");
    kind.model_scale = 0.01;
    kind.look = KARST_LOOK_PINE;
    karst_plant_def plant = karst_plant_def_default(0, P(32, 0, 32));
    plant.scale = 1.0;
    plant.turn_deg = 0.0;
    assert_ok(karst_world_add_plant_kind(world, &kind, &plant.kind, &test_error));
    assert_ok(karst_world_add_plant(world, &plant, NULL, &test_error));
    assert_ok(karst_world_save(world, test_path("first/w.karst"), NULL, false, &test_error));
    karst_world_destroy(world);
    assert_int_equal(rename(test_path("first"), test_path("second")), 0);
    assert_ok(karst_world_open(test_path("second/w.karst"), NULL, &world, &test_error));
    take_world(world);

    stage_look(s, P(32, 4, 56), P(32, 4, 32));
    assert_true(is_red(stage_color(s, P(29, 7, 32), 1)) && is_red(stage_color(s, P(35, 5, 32), 1)));
    assert_false(is_red(stage_color(s, P(32, 2, 32), 1)) ||
                 is_red(stage_color(s, P(37, 6, 32), 1)));

    // With the sun 45 degrees up in the south, the shadow lies from 4 to 8 m north of it.
    s->frame.sun = P(0, 1, 1);
    stage_look(s, P(32, 30, 28), P(32, 0, 28));
    const double sunny = brightness(stage_color(s, P(42, 0, 26), 1));
    assert_true(brightness(stage_color(s, P(32, 0, 26), 1)) < sunny - 40.0);
    assert_true(brightness(stage_color(s, P(32, 0, 30), 1)) > sunny - 20.0);

    // From afar it is an impostor, which has the same outline.
    s->frame.camera.field_of_view_deg = 10.0;
    stage_look(s, P(32, 4, 300), P(32, 4, 32));
    assert_true(is_red(stage_color(s, P(32, 6, 32), 0)) &&
                !is_red(stage_color(s, P(32, 2, 32), 0)));

    // Once the file is gone and it is read again, the kind's look stands in.
    assert_int_equal(remove(test_path("second/sign.obj")), 0);
    karst_renderer_reload_models(s->renderer);
    stage_draw(s);
    assert_true(is_green(stage_color(s, P(32, 4.5, 32), 1)));
    finish(world);
}

static void scatter(karst_world *world, double from_m, double to_m, double density) {
    karst_scatter_def def = karst_scatter_def_default(KARST_PINE);
    def.region = (karst_box){{from_m, -1, from_m}, {to_m, 1, to_m}};
    def.density = density;
    assert_ok(karst_world_scatter(world, &def, NULL, &test_error));
}

TEST(a_model_glows_in_the_dark_where_its_emission_map_is_bright) {
    karst_world *world = start(64);
    stage_add_block(s, 2, BOX(0, 10, 0, 64, 11, 64), KARST_SNOW); // A roof.
    uint8_t pixels[16][4] = {{0}};
    for (size_t i = 0; i < 8; i++) pixels[i][0] = 255;
    put_png("glow.png", pixels[0], 1, 16);
    put_text("lamp.mtl", "newmtl lamp\nKd 0.2 0.2 0.2\nmap_Ke glow.png\n");
    put_text("lamp.obj", "mtllib lamp.mtl\nv -4 0 0\nv 4 0 0\nv 4 8 0\nv -4 8 0\n"
                         "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl lamp\nf 1/1 2/2 3/3 4/4\n");
    karst_plant_kind kind = karst_plant_kind_default();
    snprintf(kind.name, sizeof kind.name, "lamp");
    snprintf(kind.model, sizeof kind.model, "lamp.obj");
    karst_plant_def plant = karst_plant_def_default(0, P(32, 0, 32));
    plant.scale = 1.0;
    plant.turn_deg = 0.0;
    assert_ok(karst_world_add_plant_kind(world, &kind, &plant.kind, &test_error));
    assert_ok(karst_world_add_plant(world, &plant, NULL, &test_error));
    assert_ok(karst_world_set_folder(world, test_path(""), &test_error));
    take_world(world);
    s->frame.lamp = 0.0;
    stage_look(s, P(32, 4, 46), P(32, 4, 32));
    const color upper = stage_color(s, P(32, 6, 32), 2);
    assert_true(is_red(upper) && upper.r > 200.0);
    assert_true(brightness(stage_color(s, P(32, 2, 32), 2)) < 30.0);
    finish(world);
}

TEST(what_is_held_and_drawn_follows_the_view_and_not_the_world) {
    // At this size a tree is a pixel tall from 1,450 m.
    karst_world *world = start(8192);
    scatter(world, 0, 2048, 0.001);
    show(world);
    stage_look(s, P(200, 6, 200), P(300, 4, 300));
    const karst_frame_report small = s->report;
    assert_true(small.triangles > 500 && small.uploaded_bytes > 20000);

    scatter(world, 2048, 8192, 0.001);
    show(world);
    stage_draw(s);
    assert_true(karst_snapshot_plant_count(karst_world_snapshot(world), 0) > 40000);
    assert_int_equal(s->report.triangles, small.triangles);
    assert_int_equal(s->report.uploaded_bytes, small.uploaded_bytes);

    // What is left behind is dropped, and is the same on coming back.
    stage_look(s, P(8000, 6, 200), P(8000, 4, 100));
    assert_true(s->report.uploaded_bytes < 1000);
    stage_look(s, P(200, 6, 200), P(300, 4, 300));
    assert_int_equal(s->report.triangles, small.triangles);

    // An edit shows even in a hurry, and so does undoing it.
    s->frame.hurry = true;
    assert_ok(karst_world_clear_plants(world, 0, karst_box_all(), NULL, &test_error));
    show(world);
    stage_draw(s);
    assert_int_equal(s->report.triangles, 12);
    assert_ok(karst_world_undo(world, &test_error));
    show(world);
    stage_draw(s);
    assert_int_equal(s->report.triangles, small.triangles);
    finish(world);
}

TEST(a_sample_of_tiny_plants_darkens_the_ground_as_all_of_them_do) {
    karst_world *world = start(2048);
    scatter(world, 0, 2048, 0.01);
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    stage_look(s, P(1024, 2500, 2500), P(1024, 0, 1024));
    const double bare = brightness(stage_color(s, P(1024, 0, 1024), 20));
    assert_ok(
        karst_renderer_upload_plants_in(s->renderer, 2, snapshot, karst_box_all(), &test_error));
    karst_renderer_show(s->renderer, 2, true);
    stage_draw(s);
    const double all = brightness(stage_color(s, P(1024, 0, 1024), 20));
    const uint64_t bytes = s->report.uploaded_bytes;
    karst_renderer_release(s->renderer, 2);
    assert_ok(
        karst_renderer_set_plants(s->renderer, snapshot, karst_box_all(), HUGE_VAL, &test_error));
    stage_draw(s);
    assert_true(all < bare - 20.0 && s->report.uploaded_bytes < bytes / 3);
    assert_near(brightness(stage_color(s, P(1024, 0, 1024), 20)), all, 0.3 * (bare - all));
    finish(world);
}

static void cover(const karst_world *world) {
    assert_ok(karst_renderer_set_cover(s->renderer, karst_world_snapshot(world), karst_box_all(),
                                       &test_error));
}

TEST(cover_grows_near_the_eye_and_leaves_a_dig) {
    karst_world *world = start(256);
    cover(world);
    stage_look(s, P(32, 3, 38), P(32, 0, 32));
    assert_int_equal(s->report.triangles, 12); // Low quality has none.
    s->frame.quality = KARST_QUALITY_MEDIUM;
    stage_draw(s);
    const color meadow = stage_color(s, P(32, 0, 32), 5);
    const uint64_t triangles = s->report.triangles;
    assert_true(meadow.g > meadow.b + 10.0);

    const karst_dig_def dig = karst_dig_def_default(karst_ball(P(32, 0, 32), 2.5));
    assert_ok(karst_world_dig(world, &dig, NULL, &test_error));
    cover(world);
    s->frame.hurry = true;
    stage_draw(s);
    assert_true(brightness(stage_color(s, P(32, 0, 32), 5)) > brightness(meadow) + 40.0);
    s->frame.hurry = false;
    stage_look(s, P(200, 60, 200), P(200, 0, 190));
    assert_int_equal(s->report.triangles, 12);
    assert_ok(karst_world_undo(world, &test_error));
    cover(world);
    stage_look(s, P(32, 3, 38), P(32, 0, 32));
    assert_int_equal(s->report.triangles, triangles);
    finish(world);
}

TEST(frames_survive_each_allocation_failing) {
    karst_world *world = start(64);
    scatter(world, 20, 44, 0.02);
    show(world);
    stage_look(s, P(32, 5, 60), P(32, 4, 32));
    const uint64_t triangles = s->report.triangles;
    long long allowed = 0;
    for (karst_result result = KARST_ERR_MEMORY; result != KARST_OK; allowed++) {
        assert_ok(karst_renderer_set_plants(s->renderer, NULL, karst_box_all(), 0.0, &test_error));
        test_heap_fail_after(&s->heap, allowed);
        result = karst_renderer_set_plants(s->renderer, karst_world_snapshot(world),
                                           karst_box_all(), 0.0, NULL);
        if (result == KARST_OK)
            result =
                kr_offscreen_draw(&s->offscreen, s->renderer, s->frame, s->rgba, &s->report, NULL);
        test_heap_recover(&s->heap);
        assert_true(result == KARST_OK || result == KARST_ERR_MEMORY);
    }
    assert_true(allowed > 3 && s->report.triangles == triangles);
    finish(world);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        T(a_model_is_drawn_cut_out_with_its_shadow_after_its_folder_has_moved),
        T(a_model_glows_in_the_dark_where_its_emission_map_is_bright),
        T(what_is_held_and_drawn_follows_the_view_and_not_the_world),
        T(a_sample_of_tiny_plants_darkens_the_ground_as_all_of_them_do),
        T(cover_grows_near_the_eye_and_leaves_a_dig),
        T(frames_survive_each_allocation_failing),
    };
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, stage_set_up, stage_tear_down);
}
