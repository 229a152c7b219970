// What the selected components confine, besides strokes and writes.
#include <karst/foliage.h>
#include <karst/generate.h>
#include <karst/query.h>
#include <karst/samples.h>

#include "ground.h"

static void select_first(karst_world *world) {
    assert_ok(karst_world_select_components(world, (karst_rect){0, 0, 1, 1}, true, &test_error));
}

static bool inside(int x, int z) {
    return x < 63 && z < 63;
}

TEST(the_generator_shapes_and_paints_only_selected_components) {
    karst_world *whole = ground(NULL), *confined = ground(NULL);
    select_first(confined);
    for (karst_world *w = whole; w; w = w == whole ? confined : NULL) {
        karst_recipe *recipe;
        karst_feature hill = karst_feature_default(KARST_FEATURE_HILL);
        hill.at = (karst_point){63, 0, 63}, hill.radius_m = 20, hill.height_m = 25;
        assert_ok(karst_recipe_create(karst_snapshot_context(NOW(w)), 1, &recipe, &test_error));
        assert_ok(karst_recipe_add(recipe, &hill, &test_error));
        assert_ok(karst_world_generate(w, recipe, NULL, &test_error));
        karst_recipe_destroy(recipe);
    }
    assert_true(height_at(whole, 70, 70) > 10 && weight_at(whole, KARST_GRASS, 70, 70) < 255);
    EACH_VERTEX(x, z) {
        assert_near(height_at(confined, x, z), inside(x, z) ? height_at(whole, x, z) : 0, 0);
        if (!inside(x, z)) assert_int_equal(weight_at(confined, KARST_GRASS, x, z), 255);
    }
    karst_world_destroy(whole);
    karst_world_destroy(confined);
}

TEST(a_spline_may_change_only_within_the_selection) {
    karst_world *world = ground(hills);
    karst_spline_point points[] = {{{15, 2, 20}, 4, 4},
                                   {{25, 2, 20}, 4, 4},
                                   {{35, 2, 20}, 4, 4},
                                   {{45, 2, 20}, 4, 4},
                                   {{110, 2, 20}, 4, 4}};
    karst_spline_def def = karst_spline_def_default();
    def.points = points, def.count = 5;
    int32_t id;
    assert_ok(karst_world_add_spline(world, &def, &id, &test_error));
    select_first(world);
    points[0].at.z = 30;
    assert_ok(karst_world_set_spline_point(world, id, 0, points[0], &test_error));
    assert_near(height_at(world, 15, 30), 2, STEP);
    const uint64_t before = test_hash(world);
    points[4].at.z = 30;
    assert_fails(karst_world_set_spline_point(world, id, 4, points[4], &test_error),
                 KARST_ERR_STATE, "outside the selected components");
    assert_fails(karst_world_remove_spline(world, id, &test_error), KARST_ERR_STATE, "selected");
    def.raise = def.lower = false;
    for (int paints = 0; paints < 2; paints++) {
        def.material = paints ? KARST_SAND : 0, def.keep_plants_off = !paints;
        assert_fails(karst_world_add_spline(world, &def, NULL, &test_error), KARST_ERR_STATE,
                     "selected");
    }
    assert_true(test_hash(world) == before);
    karst_world_destroy(world);
}

TEST(clearing_a_layer_and_writing_the_mask_keep_to_the_selection) {
    karst_world *world = ground(NULL);
    const int32_t id = add_layer(world);
    raise_disc(world, 63, 63, 200, 2);
    paint_disc(world, KARST_SNOW, 63, 63, 200, 1);
    select_first(world);
    assert_fails(karst_world_remove_layer(world, id, &test_error), KARST_ERR_STATE, "selected");
    assert_ok(karst_world_clear_layer(world, id, &test_error));
    static uint8_t mask[SIDE][SIDE];
    memset(mask, 200, sizeof mask);
    assert_ok(karst_world_write_mask(world, ALL, mask[0], &test_error));
    assert_ok(karst_snapshot_read_mask(NOW(world), ALL, mask[0], &test_error));
    EACH_VERTEX(x, z) {
        assert_near(height_at(world, x, z), inside(x, z) ? 0 : 2, 0);
        assert_int_equal(weight_at(world, KARST_SNOW, x, z), inside(x, z) ? 0 : 255);
        assert_int_equal(mask[z][x], inside(x, z) ? 200 : 0);
    }
    assert_storable(world);
    karst_world_destroy(world);
}

static karst_edit_report dig(karst_world *world, karst_point at, double radius_m, double work) {
    karst_dig_def def = karst_dig_def_default(karst_ball(at, radius_m));
    def.work = work;
    def.force = true;
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_dig(world, &def, &report, &test_error));
    return report;
}

// The first component's last samples are at x = 62.75, and stand for the ground up to 62.875.
TEST(a_dig_stops_at_the_border_and_pays_only_for_what_it_takes) {
    karst_world *world = ground(NULL);
    select_first(world);
    const uint64_t before = karst_snapshot_hash(NOW(world));
    assert_int_equal(dig(world, (karst_point){100, -1, 100}, 2, HUGE_VAL).bricks, 0);
    assert_int_equal(karst_snapshot_hash(NOW(world)), before);

    const double half_ball = 2.0 / 3.0 * 3.141592653589793 * 8 * 8 * 8;
    assert_near(dig(world, (karst_point){62.875, -12, 20}, 8, HUGE_VAL).change_m3, -half_ball,
                0.01 * half_ball);
    for (int y = -17; y < -7; y++) {
        assert_false(karst_snapshot_is_solid(NOW(world), (karst_point){62.5, y, 20}));
        assert_true(karst_snapshot_is_solid(NOW(world), (karst_point){63.25, y, 20}));
    }
    const karst_edit_report open = dig(world, (karst_point){30, -12, 40}, 4, 20),
                            confined = dig(world, (karst_point){63, -12, 40}, 4, 20);
    assert_near(confined.change_m3, open.change_m3, 0.01);
    assert_true(confined.change_m3 < -1.0);
    karst_world_destroy(world);
}

TEST(no_volume_tool_changes_a_sample_outside_the_selection) {
    enum { SAMPLES = 64 * 128 * 128 };
    static uint16_t before[2][SAMPLES], after[2][SAMPLES];
    const karst_sample_box sides[2] = {{188, -64, 60, 64, 128, 128}, {252, -64, 60, 64, 128, 128}};
    const karst_point at = {63, 0, 31};
    karst_volume_tool_info info = {.size = sizeof info};
    for (karst_volume_tool tool = 0; karst_volume_tool_describe(tool, &info); tool++) {
        karst_world *world = ground(NULL);
        const karst_blocks_def wall =
            karst_blocks_def_default((karst_point){58, 0, 31}, (karst_point){68, 2, 31});
        assert_ok(karst_world_place_blocks(world, &wall, NULL, &test_error));
        const karst_paint_volume_def ore =
            karst_paint_volume_def_default(karst_ball((karst_point){63, -5, 31}, 2), KARST_SNOW);
        assert_ok(karst_world_paint_volume(world, &ore, NULL, &test_error));
        dig(world, (karst_point){63, 0, 27}, 2, HUGE_VAL);
        select_first(world);
        for (int i = 0; i < 2; i++)
            assert_ok(karst_snapshot_read_samples(NOW(world), sides[i], before[i], &test_error));
        double def[64];
        karst_volume_tool_default(tool,
                                  info.shape_offset ? karst_ball(at, 10)
                                                    : karst_capsule((karst_point){60, 0, 29},
                                                                    (karst_point){66, 4, 33}, 1),
                                  def);
        assert_ok(karst_world_use_volume_tool(world, tool, def, NULL, &test_error));
        for (int i = 0; i < 2; i++)
            assert_ok(karst_snapshot_read_samples(NOW(world), sides[i], after[i], &test_error));
        assert_memory_not_equal(before[0], after[0], sizeof before[0]);
        assert_memory_equal(before[1], after[1], sizeof before[1]);
        karst_world_destroy(world);
    }
}

TEST(beyond_the_rim_the_nearest_component_decides) {
    karst_world *world = ground(NULL);
    select_first(world);
    for (int z = 30; z <= 100; z += 70) {
        const karst_point at = {-10, 0, z};
        const karst_fill_def def = karst_fill_def_default(karst_ball(at, 2));
        assert_ok(karst_world_fill(world, &def, NULL, &test_error));
        assert_int_equal(karst_snapshot_is_solid(NOW(world), at), z < 63);
    }
    karst_world_destroy(world);
}

static bool is_on_the_diagonal(void *user, const karst_plant *plant) {
    (void)user;
    assert_int_equal(plant->at.x < 63, plant->at.z < 63);
    return true;
}

TEST(plants_are_added_and_erased_only_within_the_selection) {
    karst_world *world = ground(NULL);
    const int32_t kind = karst_snapshot_find_plant_kind(NOW(world), "bush");
    select_first(world);
    assert_ok(karst_world_select_components(world, (karst_rect){1, 1, 1, 1}, true, &test_error));
    karst_scatter_def def = karst_scatter_def_default(kind);
    def.count = 100;
    assert_ok(karst_world_scatter(world, &def, NULL, &test_error));
    assert_int_equal(karst_snapshot_plant_count(NOW(world), 0), 100);
    karst_snapshot_plants(NOW(world), karst_box_all(), is_on_the_diagonal, NULL);

    const karst_plant_def outside = karst_plant_def_default(kind, (karst_point){100, 0, 10});
    uint64_t id = 0;
    assert_fails(karst_world_add_plant(world, &outside, &id, &test_error), KARST_ERR_STATE,
                 "selected");
    assert_ok(karst_world_clear_selection(world, &test_error));
    assert_ok(karst_world_add_plant(world, &outside, &id, &test_error));
    select_first(world);
    assert_ok(karst_world_select_components(world, (karst_rect){1, 1, 1, 1}, true, &test_error));
    assert_fails(karst_world_remove_plant(world, id, &test_error), KARST_ERR_STATE, "selected");
    assert_ok(karst_world_clear_plants(world, 0, karst_box_all(), NULL, &test_error));
    assert_int_equal(karst_snapshot_plant_count(NOW(world), 0), 1);
    assert_ok(karst_world_remove_plant_kind(world, kind, &test_error));
    assert_int_equal(karst_snapshot_plant_count(NOW(world), 0), 0);
    karst_world_destroy(world);
}

TEST_MAIN(T(the_generator_shapes_and_paints_only_selected_components),
          T(a_spline_may_change_only_within_the_selection),
          T(clearing_a_layer_and_writing_the_mask_keep_to_the_selection),
          T(a_dig_stops_at_the_border_and_pays_only_for_what_it_takes),
          T(no_volume_tool_changes_a_sample_outside_the_selection),
          T(beyond_the_rim_the_nearest_component_decides),
          T(plants_are_added_and_erased_only_within_the_selection))
