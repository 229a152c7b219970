// Pictures of whole worlds, through the public interface.
#include <karst/image.h>
#include <karst/landscape.h>
#include <karst/query.h>
#include <karst/volume.h>
#include <sys/wait.h>
#include <unistd.h>

#include "render/framing.h"
#include "stage.h"

#define SIDE 128

static uint8_t rgba[4 * SIDE * SIDE];

static karst_picture_def small_picture(void) {
    karst_picture_def def = karst_picture_def_default();
    def.width = def.height = SIDE;
    def.quality = KARST_QUALITY_LOW;
    return def;
}

// Runs east and west, 6 m down.
static karst_world *tunnel_world(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    const karst_dig_def dig =
        karst_dig_def_default(karst_capsule(P(12, -6, 32), P(52, -6, 32), 2.5));
    assert_ok(karst_world_dig(world, &dig, NULL, &test_error));
    return world;
}

static color color_at(const karst_picture_def *def, karst_point at) {
    const karst_camera camera = {def->eye, def->target, 45.0};
    double x = 0.0, y = 0.0;
    assert_true(karst_camera_project(&camera, SIDE, SIDE, at, &x, &y));
    return picture_color(rgba, SIDE, (int)x, (int)y, 1);
}

// First, as EGL reads its list of drivers once for each process.
TEST(a_machine_with_no_driver_gets_an_error_and_no_file) {
    const char *path = test_path("none.png");
    const pid_t child = fork();
    if (child == 0) {
        setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "", 1);
        karst_world *world = test_flat_world(NULL);
        const karst_result result =
            karst_snapshot_render_png(karst_world_snapshot(world), path, NULL, &test_error);
        _exit(result == KARST_ERR_UNSUPPORTED && strstr(test_error.message, "OpenGL") ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    assert_int_not_equal(access(path, F_OK), 0);
}

TEST(the_whole_map_is_framed_with_north_away_and_east_on_the_right) {
    test_heap heap = {0};
    karst_world *world = test_flat_world(&heap);
    uint8_t full[24 * 24];
    memset(full, 255, sizeof full);
    assert_ok(karst_world_write_weights(world, (karst_rect){36, 4, 24, 24}, (int32_t[]){KARST_SNOW},
                                        (const uint8_t *[]){full}, 1, &test_error));
    karst_picture_def def = small_picture();
    def.quality = KARST_QUALITY_HIGH;
    const char *path = test_path("map.png");
    assert_ok(karst_snapshot_render_png(karst_world_snapshot(world), path, &def, &test_error));
    karst_context *context = karst_snapshot_context(karst_world_snapshot(world));
    karst_image *image = NULL;
    assert_ok(karst_image_read(context, path, &image, &test_error));
    assert_true(image->width == SIDE && image->height == SIDE);
    memcpy(rgba, image->rgba, sizeof rgba);
    karst_image_destroy(image);
    karst_world_destroy(world);
    assert_int_equal(heap.live_bytes, 0);

    karst_point snow = {0, 0, 0}, grass = {0, 0, 0}; // Sums of x and y, and the count.
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const color c = picture_color(rgba, SIDE, x, y, 0);
            if (c.r > 200.0 && !is_blue(c)) snow = kr_along(snow, P(x, y, 1), 1.0);
            if (is_green(c)) grass = kr_along(grass, P(x, y, 1), 1.0);
            if (x == 0 || y == 0 || x == SIDE - 1 || y == SIDE - 1) assert_true(is_blue(c));
        }
    assert_true(grass.z > 0.15 * SIDE * SIDE && snow.z > 100.0);
    assert_true(snow.x / snow.z > grass.x / grass.z + 10.0);
    assert_true(snow.y / snow.z < grass.y / grass.z - 5.0);
}

TEST(a_cut_takes_away_the_side_of_the_eye_and_shows_the_tunnel) {
    karst_world *world = tunnel_world(NULL);
    karst_picture_def def = small_picture();
    def.has_eye = def.has_target = true;
    def.eye = P(-20, 4, 32);
    def.target = P(20, -5, 32);
    def.cut_axis = KARST_AXIS_X;
    def.cut_m = 20.0;
    assert_ok(karst_snapshot_render(karst_world_snapshot(world), &def, rgba, &test_error));
    const color face = color_at(&def, P(20, -6, 40)), hole = color_at(&def, P(20, -6, 32));
    assert_true(!is_green(face) && !is_blue(face) && brightness(face) > 60.0);
    assert_true(color_distance(hole, face) > 40.0);
    assert_true(is_green(color_at(&def, P(35, 0, 32))));
    assert_true(is_blue(color_at(&def, P(20, -18, 32))));
    karst_world_destroy(world);
}

TEST(a_picture_shows_plants_and_the_cut_side_of_water) {
    karst_world *world = tunnel_world(NULL);
    assert_ok(karst_world_fill_basin(world, P(32, -7, 32), -5.5, NULL, &test_error));
    karst_plant_def pine = karst_plant_def_default(KARST_PINE, P(32, 0, 28));
    pine.scale = 1.0;
    assert_ok(karst_world_add_plant(world, &pine, NULL, &test_error));
    pine.at = P(39, 0, 34); // On the side that is cut away.
    assert_ok(karst_world_add_plant(world, &pine, NULL, &test_error));
    karst_picture_def def = small_picture();
    def.has_eye = def.has_target = true;
    def.eye = P(32, -5.5, 64); // Level with the water, so that its top cannot be seen.
    def.target = P(32, -1, 32);
    def.cut_axis = KARST_AXIS_Z;
    def.cut_m = 32.0;
    assert_ok(karst_snapshot_render(karst_world_snapshot(world), &def, rgba, &test_error));
    assert_true(is_blue(color_at(&def, P(32, -6.5, 32))));
    assert_false(is_blue(color_at(&def, P(32, -4.5, 32))));
    const color crown = color_at(&def, P(32, 4, 28));
    assert_true(crown.g > crown.r && crown.g > crown.b && brightness(crown) < 100.0);
    assert_true(is_blue(color_at(&def, P(39, 4, 34))));
    karst_world_destroy(world);
}

TEST(a_cut_shows_a_flooded_passage_though_it_has_no_surface) {
    karst_world *world = tunnel_world(NULL);
    karst_picture_def def = small_picture();
    def.has_eye = def.has_target = true;
    def.target = P(32, -6, 32);
    for (int wet = 0; wet < 2; wet++) {
        if (wet) assert_ok(karst_world_fill_basin(world, def.target, -1, NULL, &test_error));
        for (int level = 0; level < 2; level++) {
            def.eye = level ? P(32, 20, 33) : P(32, -6, 64);
            def.cut_axis = level ? KARST_AXIS_Y : KARST_AXIS_Z;
            def.cut_m = level ? -6.0 : 32.0;
            assert_ok(karst_snapshot_render(karst_world_snapshot(world), &def, rgba, &test_error));
            assert_int_equal(is_blue(color_at(&def, def.target)), wet);
        }
    }
    karst_world_destroy(world);
}

TEST(water_in_a_tunnel_does_not_mirror_the_hill_over_its_roof) {
    karst_world *world = test_flat_world(NULL);
    static uint16_t hill[40 * 65];
    for (int i = 0; i < 40 * 65; i++) hill[i] = (uint16_t)(32768 + 400 * (40 - i / 65));
    assert_ok(karst_world_write_heights(world, (karst_rect){0, 0, 65, 40}, hill, &test_error));
    const karst_dig_def dig =
        karst_dig_def_default(karst_capsule(P(32, -6, 62), P(32, -6, 42), 2.5));
    assert_ok(karst_world_dig(world, &dig, NULL, &test_error));
    assert_ok(karst_world_fill_basin(world, P(32, -7, 50), -5, NULL, &test_error));
    karst_picture_def def = small_picture();
    def.quality = KARST_QUALITY_MEDIUM;
    def.has_eye = def.has_target = true;
    def.eye = P(32, 1, 90);
    def.target = P(32, -5, 54);
    def.cut_axis = KARST_AXIS_Z;
    def.cut_m = 60.0;
    assert_ok(karst_snapshot_render(karst_world_snapshot(world), &def, rgba, &test_error));
    const color water = color_at(&def, def.target);
    assert_true(water.g < water.b + 16.0);
    karst_world_destroy(world);
}

TEST(half_a_camera_is_completed_along_the_passage) {
    karst_world *world = tunnel_world(NULL);
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    karst_picture_def def = small_picture();
    kr_framing framing;
    def.eye = def.target = P(14, -6, 32);
    def.has_eye = true;
    assert_ok(kr_framing_choose(snapshot, &def, &framing, &test_error));
    assert_true(kr_direction(kr_minus(framing.camera.target, def.eye)).x > 0.98);
    def.has_eye = false;
    def.has_target = true;
    assert_ok(kr_framing_choose(snapshot, &def, &framing, &test_error));
    assert_true(framing.camera.eye.x > 24.0 &&
                !karst_snapshot_is_solid(snapshot, framing.camera.eye));
    def.target = P(32, 0, 10);
    assert_ok(kr_framing_choose(snapshot, &def, &framing, &test_error));
    assert_true(framing.camera.eye.y > 5.0 && framing.camera.eye.z > 20.0);
    karst_world_destroy(world);
}

static bool refuse(void *user TEST_UNUSED, const char *task TEST_UNUSED, double done TEST_UNUSED) {
    return false;
}

TEST(a_picture_that_fails_names_the_cause_and_leaves_no_file) {
    karst_world *world = test_flat_world(NULL);
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    const char *path = test_path("failed.png");
    karst_picture_def defs[6];
    for (size_t i = 0; i < 6; i++) defs[i] = small_picture();
    defs[0].width = 0;
    defs[1].height = KARST_MAX_PICTURE_SIDE + 1;
    defs[2].has_eye = true, defs[2].eye.y = NAN;
    defs[3].has_eye = defs[3].has_target = true;
    defs[4].cut_axis = KARST_AXIS_Z, defs[4].cut_m = -1.0;
    const char *const causes[] = {"size", "size", "eye", "same point", "z=-1 leaves nothing"};
    for (size_t i = 0; i < 5; i++)
        assert_fails(karst_snapshot_render_png(snapshot, path, &defs[i], &test_error),
                     KARST_ERR_ARGUMENT, causes[i]);
    defs[5].progress.report = refuse;
    assert_int_equal(karst_snapshot_render_png(snapshot, path, &defs[5], NULL),
                     KARST_ERR_CANCELLED);
    assert_int_not_equal(access(path, F_OK), 0);
    assert_fails(karst_snapshot_render_png(snapshot, test_path("absent/a.png"), NULL, &test_error),
                 KARST_ERR_IO, "absent");
    karst_world_destroy(world);
}

TEST_MAIN(T(a_machine_with_no_driver_gets_an_error_and_no_file),
          T(the_whole_map_is_framed_with_north_away_and_east_on_the_right),
          T(a_cut_takes_away_the_side_of_the_eye_and_shows_the_tunnel),
          T(a_picture_shows_plants_and_the_cut_side_of_water),
          T(a_cut_shows_a_flooded_passage_though_it_has_no_surface),
          T(water_in_a_tunnel_does_not_mirror_the_hill_over_its_roof),
          T(half_a_camera_is_completed_along_the_passage),
          T(a_picture_that_fails_names_the_cause_and_leaves_no_file))
