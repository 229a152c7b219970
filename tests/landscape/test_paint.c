// The paint tools.
#include "ground.h"
#include "land/plane.h"

static karst_stroke_def painting(karst_tool tool, int material, double radius_m) {
    karst_stroke_def def = hard_brush(tool, radius_m);
    def.material = material;
    return def;
}

TEST(other_materials_make_room_in_proportion) {
    karst_world *world = ground(NULL);
    paint_disc(world, KARST_ROCK, 60, 60, 9, 1.0 / 3);
    paint_disc(world, KARST_SNOW, 60, 60, 9, 0.4);
    assert_int_equal(weight_at(world, KARST_SNOW, 64, 64), 102);
    assert_int_equal(weight_at(world, KARST_ROCK, 64, 64), 51);
    assert_int_equal(weight_at(world, KARST_GRASS, 64, 64), 102);
    dab(world, painting(KARST_TOOL_PAINT_ERASE, KARST_SNOW, 9), 60, 60);
    assert_int_equal(weight_at(world, KARST_ROCK, 64, 64), 85);
    assert_int_equal(weight_at(world, KARST_GRASS, 64, 64), 170);
    dab_inverted(world, painting(KARST_TOOL_PAINT, KARST_GRASS, 3), 10, 10);
    assert_int_equal(weight_at(world, KARST_SOIL, 10, 10), 255);
    assert_weights_sum(world);
    karst_world_destroy(world);
}

TEST(paint_is_stored_only_where_it_is_used) {
    karst_world *world = ground(NULL);
    const uint64_t bare = test_hash(world);
    paint_disc(world, KARST_SNOW, 20, 20, 9, 1);
    const ks_tree *tree = NOW(world)->trees[KS_WEIGHTS];
    assert_true(ks_tree_any(tree, ks_tiles_of(ALL, 2, 255)));
    assert_false(ks_tree_any(tree, ks_tiles_of((karst_rect){64, 0, 63, 127}, 2, 255)));
    paint_disc(world, KARST_GRASS, 20, 20, 9, 1);
    assert_true(test_hash(world) == bare);
    karst_world_destroy(world);
}

TEST(forty_blended_materials_always_sum_to_255) {
    karst_world *world = ground(hills);
    for (int id = 7; id <= 40; id++) {
        char name[16];
        snprintf(name, sizeof name, "paint %d", id);
        put_material(world, id, name, true);
    }
    uint64_t seed = 5;
    for (int i = 0; i < 120; i++) {
        if (i == 80) add_layer(world);
        karst_stroke_def def = karst_stroke_def_default(
            i < 40 ? KARST_TOOL_PAINT
                   : test_integer(&seed, KARST_TOOL_PAINT, KARST_TOOL_PAINT_RULE));
        def.material = i % 40 + 1, def.radius_m = 20, def.strength = test_uniform(&seed, 0.05, 0.6);
        dab(world, def, test_uniform(&seed, 40, 80), test_uniform(&seed, 40, 80));
    }
    assert_weights_sum(world);
    assert_storable(world);
    karst_world_destroy(world);
}

TEST(unblended_materials_are_independent) {
    for (int layered = 0; layered < 2; layered++) {
        karst_world *world = ground(NULL);
        put_material(world, 20, "wet", false);
        if (layered) add_layer(world);
        paint_disc(world, 20, 60, 60, 9, 0.8);
        assert_int_equal(weight_at(world, KARST_GRASS, 60, 60), 255);
        paint_disc(world, KARST_SAND, 60, 60, 9, 1);
        assert_int_equal(weight_at(world, 20, 60, 60), 204);
        assert_weights_sum(world);
        karst_world_destroy(world);
    }
}

TEST(smoothing_paint_turns_an_edge_into_a_slope) {
    karst_world *world = ground(NULL);
    karst_stroke_def def = painting(KARST_TOOL_PAINT, KARST_SNOW, 1);
    def.brush = KARST_BRUSH_COMPONENT;
    dab(world, def, 10, 10);
    dab(world, painting(KARST_TOOL_PAINT_SMOOTH, KARST_SNOW, 10), 63, 20);
    const int ninths[] = {9, 8, 6, 3, 1, 0};
    for (int i = 0; i < 6; i++)
        assert_near(weight_at(world, KARST_SNOW, 61 + i, 20), 255.0 * ninths[i] / 9, 0.5);
    assert_weights_sum(world);
    karst_world_destroy(world);
}

TEST(flattening_paint_spreads_one_weight) {
    karst_world *world = ground(NULL);
    paint_disc(world, KARST_ROCK, 20, 20, 2, 0.4);
    paint_disc(world, KARST_ROCK, 70, 20, 9, 1);
    karst_stroke_def def = painting(KARST_TOOL_PAINT_FLATTEN, KARST_ROCK, 4);
    drag(world, def, 20, 20, 90, 20);
    for (int x = 20; x <= 90; x++) assert_int_equal(weight_at(world, KARST_ROCK, x, 21), 102);
    def.weight = 150, def.direction = KARST_DIRECTION_LOWER;
    dab(world, def, 70, 25);
    assert_true(weight_at(world, KARST_ROCK, 70, 27) == 150 &&
                weight_at(world, KARST_ROCK, 70, 22) == 102);
    karst_world_destroy(world);
}

TEST(paint_noise_follows_the_noise_of_the_heights) {
    karst_world *world = ground(NULL);
    dab(world, painting(KARST_TOOL_PAINT_NOISE, KARST_SAND, 200), 60, 60);
    dab(world, hard_brush(KARST_TOOL_NOISE, 200), 60, 60);
    int painted = 0;
    EACH_VERTEX(x, z) {
        assert_near(weight_at(world, KARST_SAND, x, z), 255 * fmax(0, height_at(world, x, z)), 0.7);
        painted += weight_at(world, KARST_SAND, x, z) > 0;
    }
    assert_in_range(painted, AREA / 3, 2 * AREA / 3);
    karst_world_destroy(world);
}

static double bowl(double x, double z) {
    (void)z;
    return x * x / 256.0 - 31; // Its slope is x / 128.
}

TEST(a_rule_fills_by_slope_and_height) {
    karst_world *world = ground(bowl);
    karst_stroke_def def = whole_map(KARST_TOOL_PAINT_RULE);
    def.material = KARST_ROCK, def.min_slope_deg = 20, def.max_slope_deg = 40,
    def.slope_blend_deg = 0;
    def.max_height_m = 0;
    dab(world, def, 0, 0);
    EACH_VERTEX(x, z) {
        const double degrees = atan(x / 128.0) * 180 / M_PI;
        assert_int_equal(weight_at(world, KARST_ROCK, x, z),
                         degrees >= 20 && degrees <= 40 && bowl(x, z) <= 0 ? 255 : 0);
    }
    def = whole_map(KARST_TOOL_PAINT_RULE);
    def.material = KARST_SNOW, def.min_height_m = 22, def.height_blend_m = 8;
    dab(world, def, 0, 0);
    assert_near(weight_at(world, KARST_SNOW, 112, 5), 127.5, 0.5); // At 18 m.
    assert_true(weight_at(world, KARST_SNOW, 107, 5) == 0 &&
                weight_at(world, KARST_SNOW, 117, 5) == 255);
    karst_world_destroy(world);
}

TEST(paint_can_be_confined_to_components_that_have_it) {
    karst_world *world = ground(NULL);
    paint_disc(world, KARST_SNOW, 100, 10, 1, 0.1);
    karst_stroke_def def = painting(KARST_TOOL_PAINT, KARST_SNOW, 200);
    def.only_existing = true;
    dab(world, def, 60, 60);
    dab(world, def, 60, 60);
    EACH_VERTEX(x, z)
    assert_int_equal(weight_at(world, KARST_SNOW, x, z), x > 63 && z < 63 ? 255 : 0);
    karst_world_destroy(world);
}

TEST(built_and_unknown_materials_are_refused) {
    karst_world *world = ground(NULL);
    const karst_pointer at = karst_pointer_at(5, 5);
    karst_stroke_def def = painting(KARST_TOOL_PAINT, KARST_BRICK, 4);
    assert_fails(karst_world_stroke(world, &def, &at, 1, NULL, &test_error), KARST_ERR_ARGUMENT,
                 "brick is a built");
    def.material = 99;
    assert_fails(karst_world_stroke(world, &def, &at, 1, NULL, &test_error), KARST_ERR_ARGUMENT,
                 "99");
    karst_world_destroy(world);
}

static void even_out(karst_world *world, karst_tool tool, int material, int weight) {
    karst_stroke_def def = hard_brush(tool, 20);
    def.material = material, def.weight = weight, def.spacing = 0.5;
    drag(world, def, 55, 60, 75, 66);
}

// The same paint, once all on the base and once spread over it and two layers.
TEST(smoothing_and_flattening_paint_read_the_layers_below) {
    for (int mode = 0; mode < 5; mode++) {
        karst_world *flat = ground(NULL), *layered = ground(NULL);
        for (karst_world *w = flat; w; w = w == flat ? layered : NULL) {
            paint_disc(w, KARST_ROCK, 60, 60, 14, 1);
            if (w == layered) add_layer(w);
            paint_disc(w, KARST_SNOW, 66, 62, 9, 1);
            if (w == layered && mode != 4) add_layer(w);
            if (mode == 0 || mode == 4)
                even_out(w, KARST_TOOL_PAINT_SMOOTH, KARST_SNOW, -1);
            else
                even_out(w, KARST_TOOL_PAINT_FLATTEN, KARST_ROCK,
                         mode == 1   ? -1
                         : mode == 2 ? 100
                                     : 0);
        }
        EACH_VERTEX(x, z)
        for (int m = KARST_GRASS; m <= KARST_SNOW; m++)
            assert_int_equal(weight_at(layered, m, x, z), weight_at(flat, m, x, z));
        if (mode == 1) assert_int_equal(weight_at(layered, KARST_ROCK, 80, 66), 255);
        if (mode == 2) assert_int_equal(weight_at(layered, KARST_ROCK, 52, 60), 100);
        assert_weights_sum(layered);
        assert_storable(layered);
        karst_world_destroy(flat);
        karst_world_destroy(layered);
    }
}

TEST(a_smoothed_edge_gives_way_to_its_neighbour_and_stays_see_through) {
    for (int layered = 0; layered < 2; layered++) {
        karst_world *world = ground(NULL);
        paint_disc(world, KARST_ROCK, 60, 60, 200, 1);
        if (layered) add_layer(world);
        karst_stroke_def def = hard_brush(KARST_TOOL_PAINT, 20.5);
        def.material = KARST_SNOW;
        drag(world, def, 40, 0, 40, 126); // Up to column 60.
        def = whole_map(KARST_TOOL_PAINT_SMOOTH);
        def.material = KARST_SNOW;
        dab(world, def, 0, 0);
        if (layered) { // Other paint under the layer shows where rock did.
            assert_ok(karst_world_activate_layer(world, KARST_BASE_LAYER, &test_error));
            paint_disc(world, KARST_SAND, 60, 60, 200, 1);
        }
        const int ninths[] = {9, 8, 6, 3, 1, 0}; // Of a step under the tent 1, 2, 3, 2, 1.
        for (int x = 58; x <= 63; x++) {
            const int snow = (255 * ninths[x - 58] + 4) / 9;
            assert_int_equal(weight_at(world, KARST_SNOW, x, 60), snow);
            assert_int_equal(weight_at(world, layered ? KARST_SAND : KARST_ROCK, x, 60),
                             255 - snow);
        }
        karst_world_destroy(world);
    }
}

TEST(flattening_paint_on_a_weak_layer_goes_as_far_as_its_strength) {
    karst_world *world = ground(NULL);
    set_layer(world, add_layer(world), 0.5, false, false);
    even_out(world, KARST_TOOL_PAINT_FLATTEN, KARST_SAND, 100);
    assert_near(weight_at(world, KARST_SAND, 60, 60), 100, 1);
    even_out(world, KARST_TOOL_PAINT_FLATTEN, KARST_SAND, 255);
    assert_near(weight_at(world, KARST_SAND, 60, 60), 127.5, 0.5);
    assert_weights_sum(world);
    karst_world_destroy(world);
}

TEST(forty_materials_share_a_vertex_and_are_renamed_and_removed) {
    enum { COUNT = 40 };
    karst_world *world = ground(NULL);
    const uint8_t six = 6;
    int32_t ids[COUNT];
    const uint8_t *weights[COUNT];
    karst_material material = karst_material_default();
    for (int i = 0; i < COUNT; i++) {
        snprintf(material.name, sizeof material.name, "paint %d", i);
        assert_ok(karst_world_add_material(world, &material, false, &ids[i], &test_error));
        paint_disc(world, ids[i], 3 * i + 2, 20, 1.2, 1);
        weights[i] = &six;
    }
    assert_ok(karst_world_write_weights(world, (karst_rect){70, 70, 1, 1}, ids, weights, COUNT,
                                        &test_error));
    strcpy(material.name, "moss");
    assert_ok(karst_world_set_material(world, ids[0], &material, &test_error));
    assert_int_equal(karst_snapshot_find_material(NOW(world), "moss"), ids[0]);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(weight_at(world, ids[i], 3 * i + 2, 20), 255);
        assert_int_equal(weight_at(world, ids[i], 70, 70), 6);
    }
    assert_int_equal(weight_at(world, KARST_GRASS, 70, 70), 255 - 6 * COUNT);
    assert_ok(karst_world_remove_material(world, ids[1], ids[0], &test_error));
    assert_true(weight_at(world, ids[0], 70, 70) == 12 && weight_at(world, ids[0], 5, 20) == 255);
    assert_weights_sum(world);
    assert_storable(world);
    karst_world_destroy(world);
}

TEST_MAIN(T(other_materials_make_room_in_proportion), T(paint_is_stored_only_where_it_is_used),
          T(forty_blended_materials_always_sum_to_255), T(unblended_materials_are_independent),
          T(smoothing_paint_turns_an_edge_into_a_slope), T(flattening_paint_spreads_one_weight),
          T(paint_noise_follows_the_noise_of_the_heights), T(a_rule_fills_by_slope_and_height),
          T(paint_can_be_confined_to_components_that_have_it),
          T(built_and_unknown_materials_are_refused),
          T(smoothing_and_flattening_paint_read_the_layers_below),
          T(a_smoothed_edge_gives_way_to_its_neighbour_and_stays_see_through),
          T(flattening_paint_on_a_weak_layer_goes_as_far_as_its_strength),
          T(forty_materials_share_a_vertex_and_are_renamed_and_removed))
