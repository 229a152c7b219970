// What the selected components confine, besides strokes and writes.
#include <karst/generate.h>
#include <karst/query.h>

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

TEST(volume_tools_ignore_the_selection) {
    karst_world *world = ground(NULL);
    select_first(world);
    const karst_point at = {100, -1, 100};
    const karst_dig_def def = karst_dig_def_default(karst_ball(at, 2));
    assert_ok(karst_world_dig(world, &def, NULL, &test_error));
    assert_false(karst_snapshot_is_solid(NOW(world), at));
    karst_world_destroy(world);
}

TEST_MAIN(T(the_generator_shapes_and_paints_only_selected_components),
          T(a_spline_may_change_only_within_the_selection),
          T(clearing_a_layer_and_writing_the_mask_keep_to_the_selection),
          T(volume_tools_ignore_the_selection))
