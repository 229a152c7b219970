// The live renderer, on blocks whose pictures can be worked out by hand. The cases share one
// renderer, since building its shaders takes most of the time.
#include "stage.h"

#include <karst/volume.h>

#include "land/materials.h"
#include "world/world.h"

static stage *const s = &stage_shared;
static uint8_t before[STAGE_BYTES];

static void start(uint8_t material) {
    stage_reset(s);
    stage_add_block(s, 1, BOX(0, -16, 0, 64, 0, 64), material);
}

static void look_down(void) {
    stage_look(s, P(32, 60, 32), P(32, 0, 32));
}

static void remember(void) {
    memcpy(before, s->rgba, sizeof before);
}

TEST(ids_start_hidden_and_are_shown_replaced_and_released) {
    start(KARST_GRASS);
    block made;
    block_make(&made, BOX(24, 0, 24, 40, 1, 40), KARST_BRICK);
    assert_ok(karst_renderer_upload_ground(s->renderer, UINT64_MAX, &made.mesh, &test_error));
    look_down();
    assert_true(is_green(stage_color(s, P(32, 0, 32), 3)));
    assert_int_equal(s->report.uploaded_bytes, 2 * (24 * 12 + 36 * 2));
    remember();

    assert_true(karst_renderer_show(s->renderer, UINT64_MAX, true));
    look_down();
    assert_true(is_red(stage_color(s, P(32, 0, 32), 3)));
    block_make(&made, BOX(24, 0, 24, 40, 1, 40), KARST_SNOW);
    assert_ok(karst_renderer_upload_ground(s->renderer, UINT64_MAX, &made.mesh, &test_error));
    look_down();
    assert_true(brightness(stage_color(s, P(32, 0, 32), 3)) > 200.0);

    assert_true(karst_renderer_release(s->renderer, UINT64_MAX));
    assert_false(karst_renderer_release(s->renderer, UINT64_MAX));
    assert_false(karst_renderer_show(s->renderer, 7, true));
    look_down();
    assert_int_equal(stage_changes(s, before, 2), 0);
}

TEST(only_what_is_in_view_is_drawn) {
    stage_reset(s);
    stage_add_block(s, 1, BOX(30, 0, 10, 34, 4, 14), KARST_GRASS);
    stage_add_block(s, 2, BOX(30, 0, 50, 34, 4, 54), KARST_GRASS); // Behind.
    stage_add_block(s, 3, BOX(0, 0, 26, 4, 4, 30), KARST_GRASS);   // Far to the left.
    stage_look(s, P(32, 2, 32), P(32, 2, 0));
    assert_int_equal(s->report.items, 1);
    assert_int_equal(s->report.triangles, 12);
}

TEST(a_tower_casts_its_shadow_and_an_edit_redraws_only_near_it) {
    start(KARST_SNOW);
    stage_add_block(s, 2, BOX(20, 0, 28, 24, 16, 36), KARST_GRASS);
    stage_add_block(s, 3, BOX(56, 0, 56, 58, 2, 58), KARST_GRASS);
    s->frame.sun = P(-1, 1, 0); // The shadow runs 16 m east of the tower, to x = 40.
    look_down();
    const double sunny = brightness(stage_color(s, P(42, 0, 32), 1));
    assert_true(brightness(stage_color(s, P(38, 0, 32), 1)) < sunny - 50.0);
    assert_near(brightness(stage_color(s, P(34, 0, 42), 1)), sunny, 12.0);

    look_down();
    assert_int_equal(s->report.shadow_triangles, 0);
    karst_renderer_show(s->renderer, 3, false);
    look_down();
    assert_int_equal(s->report.shadow_triangles, 2 * 12); // The ground, from the sun and above.
    karst_renderer_show(s->renderer, 2, false);
    look_down();
    assert_near(brightness(stage_color(s, P(38, 0, 32), 1)), sunny, 12.0);
}

TEST(work_put_off_in_a_hurry_is_made_up_for) {
    start(KARST_SNOW);
    look_down();
    stage_add_block(s, 2, BOX(4, 0, 4, 8, 6, 60), KARST_GRASS);
    s->frame.hurry = true;
    look_down();
    assert_false(s->report.settled);
    const double stale = brightness(stage_color(s, P(12, 0, 30), 1));
    s->frame.hurry = false;
    look_down();
    assert_true(s->report.settled);
    assert_true(brightness(stage_color(s, P(12, 0, 30), 1)) < stale - 50.0);
}

TEST(a_cave_is_dark_but_for_its_mouth_and_the_lamp) {
    // A passage 4 m wide, under a roof 1 m thick, runs north from its mouth at z = 56.
    start(KARST_SNOW);
    stage_add_block(s, 2, BOX(0, 0, 0, 30, 4, 56), KARST_SNOW);
    stage_add_block(s, 3, BOX(34, 0, 0, 64, 4, 56), KARST_SNOW);
    stage_add_block(s, 4, BOX(0, 4, 0, 64, 5, 56), KARST_SNOW);
    s->frame.lamp = 0.0;
    stage_look(s, P(32, 2, 20), P(32, 1, 60));
    const karst_point deep[] = {{32, 0, 27}, {30, 2, 27}, {34, 2, 27}, {32, 4, 28}};
    for (size_t i = 0; i < 4; i++) assert_true(brightness(stage_color(s, deep[i], 1)) < 30.0);
    s->frame.lamp = 1.0;
    stage_draw(s);
    for (size_t i = 0; i < 4; i++) assert_true(brightness(stage_color(s, deep[i], 1)) > 80.0);

    s->frame.lamp = 0.0;
    s->frame.sun = P(0, 1, -1);
    stage_look(s, P(32, 2, 63), P(32, 1, 50));
    assert_true(brightness(stage_color(s, P(32, 0, 54), 1)) > 60.0);
    look_down();
    remember();
    s->frame.lamp = 1.0;
    look_down();
    assert_int_equal(stage_changes(s, before, 1), 0);
}

TEST(a_step_of_one_cell_holds_far_from_the_origin_and_from_the_eye) {
    const double far = 1500000.0;
    stage_reset(s);
    stage_add_block(s, 1, BOX(far, -1, far, far + 1, 0, far + 1), KARST_GRASS);
    stage_add_block(s, 2, BOX(far + 0.25, -1, far + 0.25, far + 0.5, 0.0078125, far + 0.5),
                    KARST_BRICK);
    stage_look(s, P(far + 0.51, 1, far + 0.51), P(far + 0.51, 0, far + 0.51));
    assert_true(is_red(stage_color(s, P(far + 0.47, 0, far + 0.375), 2)));
    assert_true(is_green(stage_color(s, P(far + 0.53, 0, far + 0.375), 2)));

    stage_reset(s);
    stage_add_block(s, 1, BOX(0, -64, 0, 32768, 0, 32768), KARST_GRASS);
    stage_add_block(s, 2, BOX(8192, -63.75, 8192, 24576, 0.25, 24576), KARST_BRICK);
    stage_look(s, P(16384, 35000, 50000), P(16384, 0, 16384));
    for (int y = -10; y < 10; y++)
        for (int x = -10; x < 10; x++)
            assert_true(is_red(picture_color(s->rgba, STAGE_WIDTH, 80 + x, 60 + y, 0)));
}

TEST(materials_differ_have_grain_and_blend_by_weight) {
    const uint8_t ids[] = {KARST_GRASS, KARST_SOIL,    KARST_ROCK,  KARST_SAND,
                           KARST_SNOW,  KARST_BEDROCK, KARST_BRICK, 99};
    color seen[8];
    for (size_t i = 0; i < 8; i++) {
        start(ids[i]);
        stage_look(s, P(32, 4, 32), P(32, 0, 32));
        seen[i] = stage_color(s, P(32, 0, 32), 40);
        for (size_t k = 0; k < i && i < 7; k++)
            assert_true(color_distance(seen[i], seen[k]) > 30.0);
        remember();
        stage_look(s, P(33, 4, 33), P(33, 0, 33));
        assert_true(stage_changes(s, before, 0) > STAGE_WIDTH * STAGE_HEIGHT / 4);
    }
    // From all grass in the west to all snow in the east.
    block made;
    block_make(&made, BOX(0, -16, 0, 64, 0, 64), KARST_GRASS);
    made.part.materials[1] = KARST_SNOW;
    for (size_t i = 0; i < 24; i++)
        if (made.positions[3 * i] > 0.0F) made.weights[4 * i] = 0, made.weights[4 * i + 1] = 255;
    assert_ok(karst_renderer_upload_ground(s->renderer, 1, &made.mesh, &test_error));
    look_down();
    assert_true(is_green(stage_color(s, P(5, 0, 32), 4)));
    assert_true(color_distance(stage_color(s, P(59, 0, 32), 4), seen[4]) < 25.0);
    // Where the weights are equal, about half of the ground is white.
    int white = 0;
    for (int z = 12; z < 52; z += 2)
        for (int x = 22; x < 42; x++)
            white += brightness(stage_color(s, P(x + 0.5, 0, z), 0)) >
                     (brightness(seen[0]) + brightness(seen[4])) / 2.0;
    assert_in_range(white, 120, 280);
}

TEST(haze_pales_the_distance_more_than_what_is_near) {
    stage_reset(s);
    stage_add_block(s, 1, BOX(-2048, -16, -4000, 2048, 0, 96), KARST_GRASS);
    stage_look(s, P(32, 60, 64), P(32, 0, -400));
    const color near = stage_color(s, P(32, 0, -70), 2), far = stage_color(s, P(32, 0, -1500), 1);
    s->frame.haze = 1.0;
    stage_draw(s);
    const double near_gain = stage_color(s, P(32, 0, -70), 2).b - near.b;
    assert_true(near_gain > 0.0 && stage_color(s, P(32, 0, -1500), 1).b - far.b > 2.0 * near_gain);
    assert_true(is_blue(picture_color(s->rgba, STAGE_WIDTH, 80, 4, 2)));
}

TEST(a_section_fills_the_ground_that_it_cuts_and_not_the_air) {
    stage_reset(s);
    stage_add_block(s, 1, BOX(0, -16, 0, 28, 0, 64), KARST_GRASS);
    stage_add_block(s, 2, BOX(36, -16, 0, 64, 0, 64), KARST_GRASS);
    s->frame.section_at = P(0, 0, 32);
    s->frame.section_normal = P(0, 0, 2);
    s->frame.section_material = KARST_BRICK;
    stage_look(s, P(32, 20, 100), P(32, -8, 32));
    assert_true(is_red(stage_color(s, P(14, -8, 32), 3)));
    assert_true(is_red(stage_color(s, P(50, -3, 32), 2)));
    assert_true(is_green(stage_color(s, P(14, 0, 16), 1)));
    assert_true(is_blue(stage_color(s, P(32, -8, 32), 0)));
    assert_true(is_blue(stage_color(s, P(20, -16, 50), 1)));

    // What is buried stays hidden behind the face, and what stands on top still shows.
    const karst_figure boulders[] = {{{14, -8, 24}, 4.0F, {0, 0, 0, 1}, KARST_LOOK_BOULDER},
                                     {{14, 0, 16}, 4.0F, {0, 0, 0, 1}, KARST_LOOK_BOULDER}};
    assert_ok(karst_renderer_upload_plants(s->renderer, 3, P(0, 0, 0), boulders, 2, &test_error));
    karst_renderer_show(s->renderer, 3, true);
    stage_draw(s);
    assert_true(is_red(stage_color(s, P(14, -7, 24), 0)));
    assert_false(is_green(stage_color(s, P(14, 1, 16), 0)));
}

TEST(a_section_shows_the_strata_and_veins_of_its_world) {
    stage_reset(s);
    karst_world *world = NULL;
    assert_ok(karst_world_from_snapshot(karst_world_snapshot(s->world), &world, &test_error));
    const karst_strata strata = {sizeof strata, 3.0, {8.0}, {KARST_SNOW, KARST_BEDROCK}, 2,
                                 KARST_BEDROCK};
    assert_ok(karst_world_set_strata(world, &strata, &test_error));
    stage_add_block(s, 1, BOX(0, -16, 0, 64, 0, 64), KARST_SAND);
    s->frame.section_at = P(32, 0, 32);
    s->frame.section_normal = P(1, 0, 2);
    s->frame.section_snapshot = karst_world_snapshot(world);
    s->frame.base_m = -16.0;
    stage_look(s, P(52, 0, 72), P(32, -8, 32));
    for (int x = 22; x < 50; x += 10) {
        const double z = 32.0 - (x - 32) / 2.0;
        assert_true(is_green(stage_color(s, P(x, -1.8, z), 0)));
        assert_true(brightness(stage_color(s, P(x, -4.2, z), 0)) > 170.0);
        assert_true(brightness(stage_color(s, P(x, -6.8, z), 0)) > 170.0);
        assert_true(brightness(stage_color(s, P(x, -9.2, z), 0)) < 110.0);
    }

    // A hurried frame puts the change off, and says so.
    karst_blocks_def wall = karst_blocks_def_default(P(36, -14, 24), P(42, -10, 36));
    wall.force = true;
    assert_ok(karst_world_place_blocks(world, &wall, NULL, &test_error));
    s->frame.section_snapshot = karst_world_snapshot(world);
    s->frame.hurry = true;
    stage_draw(s);
    assert_false(s->report.settled);
    s->frame.hurry = false;
    stage_draw(s);
    assert_true(is_red(stage_color(s, P(39, -12, 28.5), 1)));
    assert_false(is_red(stage_color(s, P(25, -12, 35.5), 1)));
    karst_world_destroy(world);
}

TEST(the_underside_is_drawn_level_at_the_base) {
    stage_reset(s);
    stage_add_block(s, 1, BOX(0, -16, 0, 32, 0, 64), KARST_BRICK);
    stage_add_block(s, 2, BOX(32, -30, 0, 64, 0, 64), KARST_BRICK);
    s->frame.base_m = -10.0;
    stage_look(s, P(32, 0, 140), P(32, -8, 64));
    for (int x = 16; x < 64; x += 32) {
        assert_true(is_red(stage_color(s, P(x, -8.5, 64), 1)));
        assert_true(is_blue(stage_color(s, P(x, -11.5, 64), 1)));
    }
}

static void add_water(uint64_t id, double x, double y, float depth) {
    const float positions[] = {0, 0, 0, 32, 0, 0, 0, 0, 64, 32, 0, 64},
                depths[] = {depth, depth, depth, depth};
    const uint32_t indices[] = {0, 2, 1, 1, 2, 3};
    const karst_water_mesh water = {.origin = {x, y, 0},
                                    .vertex_count = 4,
                                    .index_count = 6,
                                    .positions = positions,
                                    .depths = depths,
                                    .indices = indices};
    assert_ok(karst_renderer_upload_water(s->renderer, id, &water, &test_error));
    karst_renderer_show(s->renderer, id, true);
}

TEST(water_darkens_with_depth_mirrors_the_sky_and_stops_at_the_shore) {
    start(KARST_SAND);
    stage_add_block(s, 2, BOX(8, 0, 14, 56, 7, 22), KARST_SAND);
    look_down();
    const color sand = stage_color(s, P(16, 0, 40), 2), island = stage_color(s, P(44, 7, 18), 2);
    add_water(3, 0, 0.25, 0.25F);
    add_water(4, 32, 6, 6.0F);
    look_down();
    const color shallow = stage_color(s, P(16, 0, 40), 2), deep = stage_color(s, P(48, 0, 40), 2);
    assert_true(is_blue(deep) && deep.r < shallow.r - 40.0 && shallow.r < sand.r - 10.0);
    assert_true(color_distance(stage_color(s, P(44, 7, 18), 2), island) < 1.0);
    stage_look(s, P(48, 8, 64), P(48, 6, 40));
    assert_true(brightness(stage_color(s, P(48, 6, 40), 1)) > brightness(deep) + 30.0);
}

TEST(a_slanting_section_closes_the_water_that_it_cuts) {
    karst_world *world = NULL;
    karst_water_def sea = karst_water_def_default();
    sea.sea = true;
    sea.sea_level_m = 6.0;
    assert_ok(karst_world_create(NULL, &world, &test_error));
    assert_ok(karst_world_set_water_settings(world, &sea, &test_error));
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    start(KARST_SAND);
    s->frame.section_at = P(32, 0, 32);
    s->frame.section_normal = P(1, 0, 1);
    stage_look(s, P(52, 22, 52), P(32, 3, 32));
    assert_false(is_blue(stage_color(s, P(36, 3, 28), 1)));
    assert_ok(karst_renderer_upload_water_section(s->renderer, 2, snapshot, P(32, 0, 32),
                                                  P(1, 0, 1), &test_error));
    karst_renderer_show(s->renderer, 2, true);
    stage_draw(s);
    assert_true(is_blue(stage_color(s, P(36, 3, 28), 1)) &&
                is_blue(stage_color(s, P(28, 5, 36), 1)));
    assert_false(is_blue(stage_color(s, P(32, 7, 32), 1)));
    assert_int_equal(karst_renderer_upload_water_section(s->renderer, 2, snapshot, P(32, 0, 32),
                                                         P(0, 0, 0), NULL),
                     KARST_ERR_ARGUMENT);
    karst_world_destroy(world);
}

TEST(plants_stand_as_they_are_turned_and_cost_one_point_from_afar) {
    start(KARST_SNOW);
    const karst_figure few[] = {{{-12, 0, 0}, 1.0F, {0, 0, 0, 1}, KARST_LOOK_PINE},
                                {{14, 4, 0}, 1.0F, {0, 0, 0.70711F, 0.70711F}, KARST_LOOK_PINE},
                                {{-4, 0, 0}, 2.0F, {0, 0, 0, 1}, KARST_LOOK_BUSH},
                                {{1, 0, 0}, 2.5F, {0, 0, 0, 1}, KARST_LOOK_BOULDER}};
    assert_ok(karst_renderer_upload_plants(s->renderer, 2, P(32, 0, 32), few, 4, &test_error));
    karst_renderer_show(s->renderer, 2, true);
    stage_look(s, P(32, 5, 62), P(32, 4, 32));
    assert_true(is_green(stage_color(s, P(20, 5, 32), 1)));
    assert_true(is_green(stage_color(s, P(41, 4, 32), 1))); // The felled one lies to the west.
    assert_true(is_blue(stage_color(s, P(46, 9, 32), 1)));
    assert_true(is_green(stage_color(s, P(28, 1.2, 32), 1)));
    assert_true(brightness(stage_color(s, P(33, 1, 32), 1)) <
                brightness(stage_color(s, P(33, 0, 40), 1)) - 40.0);

    const size_t count = 200000;
    karst_figure *forest = calloc(count, sizeof *forest);
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        forest[i] = few[0];
        forest[i].position[0] = (float)test_uniform(&seed, -1000, 1000);
        forest[i].position[2] = (float)test_uniform(&seed, -1000, 1000);
    }
    assert_ok(karst_renderer_upload_plants(s->renderer, 2, P(0, 0, 0), forest, count, &test_error));
    free(forest);
    stage_add_block(s, 1, BOX(-2048, -16, -2048, 2048, 0, 2048), KARST_SAND);
    stage_look(s, P(0, 3000, 0), P(0, 0, 0));
    assert_in_range(s->report.triangles, 1000, count / 2); // Each is smaller than a pixel.
    assert_true(stage_color(s, P(0, 0, 0), 8).r < stage_color(s, P(1300, 0, 0), 8).r - 30.0);
}

TEST(a_piece_and_its_plants_lie_as_they_are_turned) {
    karst_world *world = test_flat_world(NULL);
    karst_fill_def post =
        karst_fill_def_default(karst_turned_box(P(9, 12, 9), P(6, 16, 6), P(0, 0, 0)));
    post.material = KARST_BRICK;
    assert_ok(karst_world_fill(world, &post, NULL, &test_error));
    const karst_plant_def tree = karst_plant_def_default(KARST_PINE, P(9, 20, 9));
    assert_ok(karst_world_add_plant(world, &tree, NULL, &test_error));
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_detach(world, NULL, &report, &test_error));

    // A quarter turn about +Z lays its top to the west.
    start(KARST_SNOW);
    assert_ok(karst_renderer_upload_piece(s->renderer, 2, 3, karst_world_snapshot(world),
                                          report.pieces[0], P(36, 3, 32),
                                          (const double[]){0, 0, 2, 2}, &test_error));
    assert_true(karst_renderer_show(s->renderer, 2, true) &&
                karst_renderer_show(s->renderer, 3, true));
    look_down();
    assert_true(is_red(stage_color(s, P(42, 6, 32), 1)) && is_red(stage_color(s, P(30, 6, 32), 1)));
    assert_false(is_red(stage_color(s, P(36, 0, 25), 1)));
    assert_true(brightness(stage_color(s, P(24, 3, 32), 1)) <
                brightness(stage_color(s, P(24, 3, 45), 1)) - 40.0);
    assert_fails(karst_renderer_upload_piece(s->renderer, 2, 3, karst_world_snapshot(world),
                                             report.pieces[0], P(0, 0, 0), (const double[4]){0},
                                             &test_error),
                 KARST_ERR_ARGUMENT, "quaternion");
    karst_world_destroy(world);
}

TEST(a_circle_ignores_height_and_a_sphere_does_not) {
    start(KARST_GRASS);
    s->frame.ring = (karst_ring){KARST_RING_CIRCLE, {255, 0, 0, 255}, {32, -12, 32}, 20.0, 0.5};
    look_down();
    assert_true(is_red(stage_color(s, P(52, 0, 32), 0)) && is_red(stage_color(s, P(32, 0, 12), 0)));
    assert_true(is_green(stage_color(s, P(55, 0, 32), 1)));
    const color middle = stage_color(s, P(32, 0, 32), 5), fading = stage_color(s, P(50, 0, 32), 1);
    assert_true(middle.r - middle.g > fading.r - fading.g + 25.0);
    s->frame.ring.kind = KARST_RING_SPHERE; // Meets the ground at 16 m: 12, 16, 20.
    look_down();
    assert_true(is_red(stage_color(s, P(48, 0, 32), 0)));
    assert_true(is_green(stage_color(s, P(52, 0, 32), 1)));
}

// Draws with and without an overlay, and says how much it changed one spot.
static double overlay_effect(uint32_t overlay, karst_point at, int reach) {
    s->frame.overlays = 0;
    stage_draw(s);
    const color plain = stage_color(s, at, reach);
    s->frame.overlays = overlay;
    stage_draw(s);
    return color_distance(stage_color(s, at, reach), plain);
}

TEST(overlays_show_where_they_belong) {
    start(KARST_GRASS);
    stage_look(s, P(40, 70, 32), P(40, 0, 32));
    assert_true(overlay_effect(KARST_OVERLAY_WIREFRAME, P(20, 0, 20), 1) > 10.0); // The diagonal.
    assert_true(overlay_effect(KARST_OVERLAY_WIREFRAME, P(20, 0, 44), 1) == 0.0);
    assert_true(overlay_effect(KARST_OVERLAY_COMPONENTS, P(63, 0, 30), 0) > 50.0);
    assert_true(overlay_effect(KARST_OVERLAY_COMPONENTS, P(58, 0, 30), 1) < 1.0);

    const uint8_t north_east[9] = {0, 0, 255};
    assert_ok(karst_renderer_set_selection(s->renderer, north_east, 3, 3, BOX(0, 0, 0, 64, 0, 64),
                                           &test_error));
    assert_true(overlay_effect(KARST_OVERLAY_SELECTION, P(58, 0, 8), 1) > 20.0);
    assert_true(overlay_effect(KARST_OVERLAY_SELECTION, P(58, 0, 56), 1) < 1.0);
    assert_true(overlay_effect(KARST_OVERLAY_SELECTION, P(8, 0, 8), 1) < 1.0);
    assert_ok(karst_renderer_set_selection(s->renderer, NULL, 0, 0, kr_no_bounds(), &test_error));
    assert_true(overlay_effect(KARST_OVERLAY_SELECTION, P(58, 0, 8), 1) == 0.0);

    block made;
    block_make(&made, BOX(32, 0, 0, 64, 0.25, 64), KARST_GRASS);
    made.mesh.node.level = 1;
    assert_ok(karst_renderer_upload_ground(s->renderer, 2, &made.mesh, &test_error));
    karst_renderer_show(s->renderer, 2, true);
    s->frame.overlays = KARST_OVERLAY_LEVELS;
    stage_draw(s);
    assert_true(color_distance(stage_color(s, P(16, 0, 32), 8), stage_color(s, P(48, 0, 32), 8)) >
                50.0);
}

TEST(marks_hide_behind_ground_unless_told_to_show_through) {
    start(KARST_GRASS);
    const karst_mark marks[] = {{{10, 0, 20}, {54, 0, 20}, {255, 0, 0, 255}, 3.0F, 0.0F, 0},
                                {{20, -14, 40}, {20, -14, 40}, {255, 0, 0, 255}, 7.0F, 0.0F, 0},
                                {{44, -14, 40}, {44, -14, 40}, {255, 0, 0, 255}, 7.0F, 1.0F, 0},
                                {{30, 0, 44}, {30, 1e6, 44}, {0, 0, 255, 255}, 3.0F, 0.0F, 0}};
    s->frame.marks = marks;
    s->frame.mark_count = 4;
    look_down();
    assert_true(is_red(stage_color(s, P(40, 0, 20), 0)) &&
                is_green(stage_color(s, P(40, 0, 22), 0)));
    assert_true(is_green(stage_color(s, marks[1].from, 1)) &&
                is_red(stage_color(s, marks[2].from, 1)));
    assert_true(is_blue(stage_color(s, P(30, 20, 44), 0))); // Its far end is behind the eye.
}

TEST(a_slanted_edge_has_shades_between_its_sides) {
    stage_reset(s);
    stage_add_block(s, 1, BOX(0, -1, 0, 64, 0, 64), KARST_SNOW);
    for (int pass = 1; pass <= 2; pass++) {
        s->frame.resolution = pass;
        stage_look(s, P(-2.0, 40, 31.5), P(0, 0, 32));
        const double dark = brightness(stage_color(s, P(-6, 0, 32), 2)),
                     light = brightness(stage_color(s, P(6, 0, 32), 2));
        int between = 0;
        for (int i = 0; i < STAGE_WIDTH * STAGE_HEIGHT; i++)
            between += fabs(brightness(picture_color(s->rgba, 0, i, 0, 0)) - (dark + light) / 2) <
                       (light - dark) / 4;
        assert_in_range(between, STAGE_WIDTH / 4, 2 * STAGE_WIDTH);
    }
}

TEST(bad_input_is_named_and_changes_nothing) {
    start(KARST_GRASS);
    look_down();
    remember();
    block made;
    block_make(&made, BOX(0, 0, 0, 8, 8, 8), KARST_SNOW);
    made.indices[5] = 24;
    assert_fails(karst_renderer_upload_ground(s->renderer, 1, &made.mesh, &test_error),
                 KARST_ERR_ARGUMENT, "index 5");
    made.indices[5] = 0;
    made.positions[3] = NAN;
    assert_fails(karst_renderer_upload_ground(s->renderer, 1, &made.mesh, &test_error),
                 KARST_ERR_ARGUMENT, "vertex 1");
    made.part.index_count = 39;
    assert_fails(karst_renderer_upload_ground(s->renderer, 1, &made.mesh, &test_error),
                 KARST_ERR_ARGUMENT, "part 0");
    const karst_figure unturned = {{0, 0, 0}, 1.0F, {0, 0, 0, 0}, KARST_LOOK_PINE};
    assert_fails(
        karst_renderer_upload_plants(s->renderer, 1, P(0, 0, 0), &unturned, 1, &test_error),
        KARST_ERR_ARGUMENT, "quaternion");
    karst_frame_def frame = s->frame;
    frame.camera.eye.x = NAN;
    assert_fails(karst_renderer_draw(s->renderer, &frame, NULL, &test_error), KARST_ERR_ARGUMENT,
                 "eye");
    frame.width = 0;
    assert_fails(karst_renderer_draw(s->renderer, &frame, NULL, &test_error), KARST_ERR_ARGUMENT,
                 "size");

    block_make(&made, BOX(0, 0, 0, 64, 8, 64), KARST_SNOW);
    for (long long allowed = 0; allowed < 3; allowed++) {
        test_heap_fail_after(&s->heap, allowed);
        assert_int_equal(karst_renderer_upload_ground(s->renderer, 2, &made.mesh, NULL),
                         KARST_ERR_MEMORY);
        test_heap_recover(&s->heap);
        assert_false(karst_renderer_show(s->renderer, 2, true));
    }
    look_down();
    assert_int_equal(stage_changes(s, before, 0), 0);
}

static void wear_texture(const char *file, const char *folder) {
    karst_material material = karst_material_default();
    assert_true(karst_snapshot_material(karst_world_snapshot(s->world), KARST_GRASS, &material));
    snprintf(material.texture, sizeof material.texture, "%s", file);
    material.texture_m = 16.0;
    karst_snapshot *draft = NULL;
    assert_ok(ks_world_begin(s->world, &draft, &test_error));
    const karst_result result = ks_material_put(draft, KARST_GRASS, &material, &test_error);
    assert_ok(ks_world_finish(s->world, draft, result, "Texture", &test_error));
    assert_ok(
        karst_renderer_set_world(s->renderer, karst_world_snapshot(s->world), folder, &test_error));
}

TEST(a_texture_file_is_worn_upright_and_a_bad_one_is_left_off) {
    const uint8_t pixels[] = {255, 0, 0, 255, 0, 0, 255, 255}; // Red above blue.
    put_png("texture.png", pixels, 1, 2);

    start(KARST_GRASS);
    wear_texture("texture.png", test_path(""));
    stage_look(s, P(32, -8, 100), P(32, -8, 64));
    assert_true(is_red(stage_color(s, P(32, -4, 64), 2)) &&
                is_blue(stage_color(s, P(32, -12, 64), 2)));
    look_down();
    assert_true(is_red(stage_color(s, P(32, 0, 36), 2)) &&
                is_blue(stage_color(s, P(32, 0, 44), 2)));
    wear_texture("absent.png", NULL);
    look_down();
    assert_true(is_green(stage_color(s, P(32, 0, 36), 2)));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        T(ids_start_hidden_and_are_shown_replaced_and_released),
        T(only_what_is_in_view_is_drawn),
        T(a_tower_casts_its_shadow_and_an_edit_redraws_only_near_it),
        T(work_put_off_in_a_hurry_is_made_up_for),
        T(a_cave_is_dark_but_for_its_mouth_and_the_lamp),
        T(a_step_of_one_cell_holds_far_from_the_origin_and_from_the_eye),
        T(materials_differ_have_grain_and_blend_by_weight),
        T(haze_pales_the_distance_more_than_what_is_near),
        T(a_section_fills_the_ground_that_it_cuts_and_not_the_air),
        T(the_underside_is_drawn_level_at_the_base),
        T(water_darkens_with_depth_mirrors_the_sky_and_stops_at_the_shore),
        T(a_section_shows_the_strata_and_veins_of_its_world),
        T(a_slanting_section_closes_the_water_that_it_cuts),
        T(plants_stand_as_they_are_turned_and_cost_one_point_from_afar),
        T(a_piece_and_its_plants_lie_as_they_are_turned),
        T(a_circle_ignores_height_and_a_sphere_does_not),
        T(overlays_show_where_they_belong),
        T(marks_hide_behind_ground_unless_told_to_show_through),
        T(a_slanted_edge_has_shades_between_its_sides),
        T(bad_input_is_named_and_changes_nothing),
        T(a_texture_file_is_worn_upright_and_a_bad_one_is_left_off),
    };
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    setenv("KARST_GL", "es", 0); // The pictures' tests cover desktop OpenGL.
    return cmocka_run_group_tests(tests, stage_set_up, stage_tear_down);
}
