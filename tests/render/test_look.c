// What frames take from the landscape and the sky, and what water shows. The ground is made of
// blocks, and most cases share the shaders of medium quality.
#include "stage.h"

#include <karst/landscape.h>
#include <karst/save.h>
#include <karst/surface.h>
#include <karst/tint.h>

#include "render/failure.h"

static stage *const s = &stage_shared;
static uint8_t before[STAGE_BYTES];

static void show_world(const karst_world *world) {
    assert_ok(
        karst_renderer_set_world(s->renderer, karst_world_snapshot(world), NULL, &test_error));
    assert_ok(karst_renderer_set_landscape(s->renderer, karst_world_snapshot(world), &test_error));
}

static void start(const karst_world *world, karst_box ground, uint8_t material) {
    stage_reset(s);
    show_world(world);
    stage_add_block(s, 1, ground, material);
    s->frame.quality = KARST_QUALITY_MEDIUM;
    s->frame.horizon = KARST_HORIZON_BLOCK;
    s->frame.clouds = 0.0;
}

static color middle(void) {
    return picture_color(s->rgba, STAGE_WIDTH, STAGE_WIDTH / 2, STAGE_HEIGHT / 2, 2);
}

static karst_world *level_world(int32_t vertices, double spacing_m) {
    karst_world_def def = test_flat_def();
    def.width = def.height = vertices;
    def.spacing_x_m = def.spacing_z_m = spacing_m;
    karst_world *world = NULL;
    assert_ok(karst_world_create(&def, &world, &test_error));
    return world;
}

// Gives a material a texture of one colour.
static void dye(karst_world *world, int32_t id, const char *file, int32_t side,
                const uint8_t rgb[3]) {
    uint8_t pixels[16 * 16][4];
    for (size_t i = 0; i < KR_COUNT(pixels); i++) memcpy(pixels[i], rgb, 3);
    put_png(file, pixels[0], side, side);
    karst_material material = karst_material_default();
    karst_snapshot_material(karst_world_snapshot(world), id, &material);
    snprintf(material.texture, sizeof material.texture, "%s", file);
    assert_ok(karst_world_set_material(world, id, &material, &test_error));
    assert_ok(karst_world_set_folder(world, test_path(""), &test_error));
}

// A square of water from x and z 0 to 64.
static void add_water(double y, float depth, float east_m_s) {
    const float positions[] = {0, 0, 0, 64, 0, 0, 0, 0, 64, 64, 0, 64},
                depths[] = {depth, depth, depth, depth};
    const float velocities[12] = {east_m_s, 0, 0, east_m_s, 0, 0, east_m_s, 0, 0, east_m_s};
    const uint32_t indices[] = {0, 2, 1, 1, 2, 3};
    const karst_water_mesh water = {.origin = {0, y, 0},
                                    .vertex_count = 4,
                                    .index_count = 6,
                                    .positions = positions,
                                    .depths = depths,
                                    .indices = indices,
                                    .velocities = velocities};
    assert_ok(
        karst_renderer_upload_water_with(s->renderer, 9, &water, water.velocities, &test_error));
    karst_renderer_show(s->renderer, 9, true);
}

// The shader and karst_palette_shade() are written apart. From near and from afar, a picture's
// light and dark must follow what the other gives.
TEST(the_ground_is_drawn_as_the_exporters_bake_it) {
    karst_palette *palette = NULL;
    assert_ok(
        karst_palette_create(karst_world_snapshot(s->world), NULL, 256, &palette, &test_error));
    block made;
    block_make(&made, BOX(-4096, -16, -4096, 4096, 0, 4096), KARST_ROCK);
    made.part.materials[1] = KARST_SAND;
    for (size_t i = 0; i < 24; i++) made.weights[4 * i] = 140, made.weights[4 * i + 1] = 115;
    start(s->world, made.mesh.bounds, KARST_ROCK);
    assert_ok(karst_renderer_upload_ground(s->renderer, 1, &made.mesh, &test_error));
    s->frame.sun = P(0.8, 0.6, 0);
    for (int view = 0; view < 3; view++) {
        const double height = 5.0 * pow(20.0, view);
        stage_look(s, P(-321, height, 777), P(-321, 0, 777));
        double n = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0;
        for (int y = 30; y < 90; y++) {
            for (int x = 50; x < 110; x++) {
                const karst_point ray =
                    karst_camera_ray(&s->frame.camera, STAGE_WIDTH, STAGE_HEIGHT, x + 0.5, y + 0.5);
                const karst_ground_point point = {
                    kr_along(s->frame.camera.eye, ray, -height / ray.y),
                    {0, 1, 0},
                    (float)(height * 2.0 * tan(KR_TURN / 16.0) / STAGE_HEIGHT),
                    {140, 115},
                    {KARST_ROCK, KARST_SAND},
                    0,
                    {0}};
                karst_shading baked;
                karst_palette_shade(palette, &point, &baked);
                const double sun = fmax(kr_inner(kr_point_of(baked.normal), s->frame.sun), 0.0);
                const double wanted = sqrt(
                    baked.color[1] * (0.2 * baked.occlusion + sun * sqrt((double)baked.occlusion)));
                const double seen = picture_color(s->rgba, STAGE_WIDTH, x, y, 0).g;
                n++, a += wanted, b += seen, aa += wanted * wanted, bb += seen * seen,
                    ab += wanted * seen;
            }
        }
        assert_near((n * ab - a * b) / sqrt((n * aa - a * a) * (n * bb - b * b)), 1.0, 0.12);
    }
    karst_palette_destroy(palette);
}

TEST(haze_depends_on_the_distance_and_not_on_the_map) {
    color seen[2][2];
    for (int large = 0; large < 2; large++) {
        karst_world *world = level_world(65, large ? 1000.0 : 1.0);
        start(world, BOX(0, -16, 0, 65536, 0, 65536), KARST_BEDROCK);
        s->frame.haze = 1.0;
        stage_add_block(s, 2, BOX(60000, 0, 0, 60064, 4000, 8000), KARST_BEDROCK);
        stage_look(s, P(32, 2, 32), P(1032, 0, 32));
        seen[large][0] = picture_color(s->rgba, STAGE_WIDTH, 90, 70, 2);
        seen[large][1] = picture_color(s->rgba, STAGE_WIDTH, 90, 57, 0);
        // After 60 km a black wall is nearly as bright as the sky beside it.
        const double sky = brightness(picture_color(s->rgba, STAGE_WIDTH, 70, 57, 0));
        assert_true(brightness(seen[large][1]) > 0.9 * sky &&
                    brightness(seen[large][0]) < 0.5 * sky);
        karst_world_destroy(world);
    }
    assert_true(color_distance(seen[0][0], seen[1][0]) < 3.0 &&
                color_distance(seen[0][1], seen[1][1]) < 3.0);
}

TEST(ground_or_sea_reaches_the_horizon_from_within_the_map) {
    karst_world *world = level_world(65, 1.0);
    start(world, BOX(0, -16, 0, 64, 0, 64), KARST_GRASS);
    const karst_point eye = {32, 20, 32}, beyond = {32, 0, -400};
    stage_look(s, eye, beyond);
    const color backdrop = middle();
    assert_false(is_green(backdrop));
    s->frame.horizon = KARST_HORIZON_AUTO;
    stage_draw(s);
    assert_true(is_green(middle()));
    stage_look(s, P(32, 20, 200), beyond);
    assert_false(is_green(middle()));

    karst_water_def sea = karst_water_def_default();
    sea.sea = true;
    sea.sea_level_m = 3.0;
    assert_ok(karst_world_set_water_settings(world, &sea, &test_error));
    show_world(world);
    stage_look(s, eye, P(32, 0, -60));
    assert_true(is_blue(middle()) && color_distance(middle(), backdrop) > 60.0);
    karst_world_destroy(world);
}

// No mesh comes from the landscape here, so only the frame itself can notice.
TEST(a_page_that_cannot_be_read_is_named_by_the_horizon_and_by_a_section) {
    karst_world *world = level_world(2305, 1.0);
    static uint16_t heights[2305 * 2305]; // A smaller world is read whole when it opens.
    for (size_t i = 0; i < KR_COUNT(heights); i++)
        heights[i] = (uint16_t)(30000 + i % 2305 % 61 + i / 2305);
    assert_ok(
        karst_world_write_heights(world, (karst_rect){0, 0, 2305, 2305}, heights, &test_error));
    assert_ok(karst_snapshot_save(karst_world_snapshot(world), test_path("bad.karst"), NULL,
                                  &test_error));
    karst_world_destroy(world);
    FILE *file = fopen(test_path("bad.karst"), "r+b");
    fseek(file, 3 * 4096 + 500, SEEK_SET); // In the first page of heights.
    fputs("damage", file);
    fclose(file);
    karst_open_def def = karst_open_def_default();
    def.memory_bytes = 1 << 20;
    assert_ok(karst_world_open(test_path("bad.karst"), &def, &world, &test_error));

    for (int cut = 0; cut < 2; cut++) {
        start(world, BOX(0, -16, 0, 512, 0, 512), KARST_GRASS);
        s->frame.quality = KARST_QUALITY_LOW;
        s->frame.camera = (karst_camera){P(400, 60, 400), P(100, 0, 100), 45.0};
        s->frame.horizon = KARST_HORIZON_OPEN;
        s->frame.section_at = P(0, 0, 100);
        s->frame.section_normal = P(0, 0, cut);
        s->frame.section_snapshot = karst_world_snapshot(world);
        for (int again = 0; again < 2; again++)
            assert_fails(
                kr_offscreen_draw(&s->offscreen, s->renderer, s->frame, s->rgba, NULL, &test_error),
                KARST_ERR_DAMAGED, "heights from x 0, z 0");
    }
    show_world(s->world);
    karst_world_destroy(world);
}

// The mesh is level, as a coarse one would be. Only the landscape has the ridge, at x = 32.
TEST(a_coarse_mesh_is_lit_by_the_landscapes_own_normals_which_follow_edits) {
    karst_world *world = level_world(65, 1.0);
    block made;
    block_make(&made, BOX(0, -16, 0, 64, 0, 64), KARST_SNOW);
    made.mesh.node.level = 5;
    start(world, made.mesh.bounds, KARST_SNOW);
    assert_ok(karst_renderer_upload_ground(s->renderer, 1, &made.mesh, &test_error));
    s->frame.sun = P(-1, 0.4, 0);
    for (int ridged = 0; ridged < 2; ridged++) {
        stage_look(s, P(32, 60, 32), P(32, 0, 32));
        const double gap = brightness(stage_color(s, P(28, 0, 32), 3)) -
                           brightness(stage_color(s, P(36, 0, 32), 3));
        assert_true(ridged ? gap > 40.0 : fabs(gap) < 12.0);

        karst_world_info info = {.size = sizeof info};
        karst_snapshot_info(karst_world_snapshot(world), &info);
        static uint16_t heights[65][65];
        for (int i = 0; i < 65 * 65; i++)
            heights[i / 65][i % 65] =
                (uint16_t)((0.6 * fmax(8 - abs(i % 65 - 32), 0) - info.low_m) /
                           (info.high_m - info.low_m) * 65535.0);
        assert_ok(karst_world_write_heights(world, info.vertices, heights[0], &test_error));
        show_world(world);
    }
    karst_world_destroy(world);
}

TEST(the_tint_shows_near_and_far_on_a_wide_map_but_not_deep_down) {
    karst_world *world = level_world(2305, 1.0);
    static uint8_t red[40 * 40][3];
    for (size_t i = 0; i < KR_COUNT(red); i++) red[i][0] = 255, red[i][1] = red[i][2] = 60;
    start(world, BOX(0, -16, 0, 2304, 0, 2304), KARST_SNOW);
    s->frame.quality = KARST_QUALITY_LOW;
    s->frame.camera.field_of_view_deg = 2.0;
    assert_ok(karst_world_write_tint(world, (karst_rect){2240, 2240, 40, 40}, red[0], &test_error));
    show_world(world);
    stage_look(s, P(100, 2000, 100), P(2260, 0, 2260));
    assert_true(is_red(middle()) && !is_red(stage_color(s, P(2290, 0, 2230), 1)));

    // More of it, where the map has been filled already.
    assert_ok(karst_world_write_tint(world, (karst_rect){1010, 50, 40, 40}, red[0], &test_error));
    show_world(world);
    s->frame.camera.field_of_view_deg = 45.0;
    stage_look(s, P(100, 700, 100), P(1030, 0, 70));
    assert_true(is_red(picture_color(s->rgba, STAGE_WIDTH, 80, 60, 0)));
    stage_look(s, P(2240, 20, 2260), P(2240, 0, 2260));
    assert_true(is_red(stage_color(s, P(2241, 0, 2260), 1)) &&
                !is_red(stage_color(s, P(2238, 0, 2260), 1)));
    stage_add_block(s, 1, BOX(2200, -16, 2200, 2304, -6, 2304), KARST_SNOW);
    stage_look(s, P(2260, 20, 2260), P(2260, 0, 2260));
    assert_false(is_red(middle()));
    karst_world_destroy(world);
}

TEST(sets_of_different_sizes_and_built_in_maps_are_drawn_together) {
    karst_world *world = level_world(65, 1.0);
    dye(world, KARST_ROCK, "red.png", 4, (uint8_t[]){200, 30, 30});
    start(world, BOX(0, -16, 0, 64, 0, 64), KARST_GRASS);
    s->frame.quality = KARST_QUALITY_LOW;
    stage_add_block(s, 2, BOX(0, 0, 0, 24, 0.25, 64), KARST_ROCK);
    stage_add_block(s, 3, BOX(40, 0, 0, 64, 0.25, 64), KARST_SAND);
    stage_look(s, P(32, 40, 32), P(32, 0, 32));
    const color red = stage_color(s, P(18, 0, 32), 2);

    // The first is not read again when a larger one joins it.
    remove(test_path("red.png"));
    dye(world, KARST_SAND, "blue.png", 16, (uint8_t[]){30, 30, 200});
    show_world(world);
    stage_draw(s);
    assert_true(is_red(red) && color_distance(stage_color(s, P(18, 0, 32), 2), red) < 2.0);
    assert_true(is_green(middle()) && is_blue(stage_color(s, P(46, 0, 32), 2)));
    assert_true(color_distance(stage_color(s, P(16, 0, 25), 0), red) < 6.0);
    karst_world_destroy(world);
}

TEST(water_mirrors_its_shore_and_shows_its_bed) {
    start(s->world, BOX(0, -16, 0, 64, -0.5, 64), KARST_SNOW);
    stage_add_block(s, 2, BOX(20, -1, 0, 32, 10, 8), KARST_BRICK);
    stage_add_block(s, 3, BOX(30, -1, 54, 34, -0.3, 58), KARST_BRICK);
    s->frame.sun = P(0, 1, 1);
    add_water(0.0, 0.5F, 0.0F);
    stage_look(s, P(32, 2, 60), P(32, 0, 8));
    // The wall's image lies as far under the water as the wall stands over it.
    const color image = stage_color(s, P(26, -3, 8), 1), beside = stage_color(s, P(38, -3, 8), 1);
    assert_true(image.r - image.b > beside.r - beside.b + 30.0);
    stage_look(s, P(32, 12, 56), P(32, 0, 56));
    assert_true(is_red(middle()) && !is_red(stage_color(s, P(36, 0, 56), 2)));
}

// How much neighbouring pixels differ, along x or along y.
static double grain(int dx, int dy) {
    double sum = 0.0;
    for (int y = 10; y < STAGE_HEIGHT - 10; y++)
        for (int x = 10; x < STAGE_WIDTH - 10; x++)
            sum += color_distance(picture_color(s->rgba, STAGE_WIDTH, x, y, 0),
                                  picture_color(s->rgba, STAGE_WIDTH, x + dx, y + dy, 0));
    return sum;
}

TEST(a_current_is_streaked_along_its_way_and_carries_its_pattern) {
    start(s->world, BOX(0, -30, 0, 64, -20, 64), KARST_SNOW);
    add_water(0.0, 20.0F, 0.0F);
    stage_look(s, P(32, 6, 32), P(32, 0, 32));
    const double still = grain(0, 2);
    add_water(0.0, 20.0F, 2.0F);
    stage_draw(s);
    assert_true(grain(0, 2) > 3.0 * still && grain(0, 2) > 1.3 * grain(2, 0));

    // An eye that drifts with it sees less change than one that stays.
    memcpy(before, s->rgba, sizeof before);
    s->frame.time_s = 0.05;
    stage_draw(s);
    const int staying = stage_changes(s, before, 12);
    stage_look(s, P(32.1, 6, 32), P(32.1, 0, 32));
    assert_in_range(stage_changes(s, before, 12), 0, staying * 3 / 4);
}

TEST(only_a_stream_shows_through_ground_and_only_if_that_is_coarse) {
    for (int level = 0; level <= 5; level += 5) {
        block made;
        block_make(&made, BOX(-256, -16, -256, 256, 0, 256), KARST_SAND);
        made.mesh.node.level = level;
        start(s->world, made.mesh.bounds, KARST_SAND);
        assert_ok(karst_renderer_upload_ground(s->renderer, 1, &made.mesh, &test_error));
        for (int runs = 0; runs < 2; runs++) { // Still water may lie under its banks.
            add_water(-1.5, 1.0F, 0.1F * (float)runs);
            stage_look(s, P(32, 400, 500), P(32, 0, 32));
            assert_int_equal(is_blue(middle()), runs && level > 0);
        }
    }
}

TEST(from_under_water_distance_is_murky_and_the_sky_shows_overhead) {
    karst_world *world = level_world(65, 1.0);
    karst_water_def sea = karst_water_def_default();
    sea.sea = true;
    sea.sea_level_m = 3.0;
    assert_ok(karst_world_set_water_settings(world, &sea, &test_error));
    start(world, BOX(0, -16, 0, 64, 0, 64), KARST_SAND);
    stage_add_block(s, 2, BOX(0, 0, 0, 64, 2.5, 4), KARST_BRICK);
    add_water(3.0, 3.0F, 0.0F);
    s->frame.sun = P(0, 1, 1);
    stage_look(s, P(32, 1.5, 60), P(32, 1.2, 4));
    assert_true(is_blue(picture_color(s->rgba, STAGE_WIDTH, 80, 60, 0)));
    const double mirror = brightness(picture_color(s->rgba, STAGE_WIDTH, 80, 30, 4));
    s->frame.dry = true;
    stage_draw(s);
    assert_true(is_red(picture_color(s->rgba, STAGE_WIDTH, 80, 60, 0)));
    s->frame.dry = false;
    stage_look(s, P(32, 2.5, 32), P(32, 9, 34));
    assert_true(middle().b > mirror + 30.0);
    karst_world_destroy(world);
}

TEST(in_a_cave_corners_are_darker_and_a_sunbeam_lights_the_roof) {
    // A room of 32 by 32 by 8 m, whose roof has a slot from z = 24 to 28.
    start(s->world, BOX(0, -16, 0, 64, 0, 64), KARST_SNOW);
    const karst_box walls[] = {BOX(0, 0, 0, 16, 8, 64), BOX(48, 0, 0, 64, 8, 64),
                               BOX(0, 0, 0, 64, 8, 16), BOX(0, 0, 48, 64, 8, 64),
                               BOX(0, 8, 0, 64, 9, 24), BOX(0, 8, 28, 64, 9, 64),
                               BOX(0, 8, 24, 64, 9, 28)};
    for (size_t i = 0; i < KR_COUNT(walls); i++) stage_add_block(s, 2 + i, walls[i], KARST_SNOW);
    stage_look(s, P(24, 4, 24), P(16, 0, 16));
    const double corner = brightness(middle());
    stage_look(s, P(36, 4, 24), P(28, 0, 16));
    const double edge = brightness(middle());
    stage_look(s, P(36, 4, 36), P(28, 0, 28));
    assert_true(corner < edge - 4.0 && corner < brightness(middle()) - 8.0);

    karst_renderer_show(s->renderer, 8, false);
    s->frame.lamp = 0.0;
    double roof[2];
    for (int beam = 0; beam < 2; beam++) {
        s->frame.sun = beam ? P(0, 1, -1) : P(0, 0.2, -1); // The lower one stays in the slot.
        stage_look(s, P(32, 2, 44), P(32, 8, 36));
        roof[beam] = brightness(middle());
    }
    assert_true(roof[1] > roof[0] + 30.0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        T(the_ground_is_drawn_as_the_exporters_bake_it),
        T(haze_depends_on_the_distance_and_not_on_the_map),
        T(ground_or_sea_reaches_the_horizon_from_within_the_map),
        T(a_page_that_cannot_be_read_is_named_by_the_horizon_and_by_a_section),
        T(a_coarse_mesh_is_lit_by_the_landscapes_own_normals_which_follow_edits),
        T(water_mirrors_its_shore_and_shows_its_bed),
        T(a_current_is_streaked_along_its_way_and_carries_its_pattern),
        T(only_a_stream_shows_through_ground_and_only_if_that_is_coarse),
        T(from_under_water_distance_is_murky_and_the_sky_shows_overhead),
        T(in_a_cave_corners_are_darker_and_a_sunbeam_lights_the_roof),
        T(the_tint_shows_near_and_far_on_a_wide_map_but_not_deep_down),
        T(sets_of_different_sizes_and_built_in_maps_are_drawn_together),
    };
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    setenv("KARST_GL", "es", 0); // The stricter dialect. The pictures' tests cover desktop OpenGL.
    return cmocka_run_group_tests(tests, stage_set_up, stage_tear_down);
}
