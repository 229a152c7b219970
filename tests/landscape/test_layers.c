// Edit layers and splines.
#include <karst/query.h>

#include "ground.h"
#include "land/spline.h"
#include "world/world.h"

TEST(hiding_a_layer_gives_the_ground_without_it) {
    karst_world *world = ground(hills), *without = ground(hills);
    const int32_t first = add_layer(world);
    drag(world, karst_stroke_def_default(KARST_TOOL_NOISE), 30, 30, 90, 90);
    paint_disc(world, KARST_SNOW, 60, 60, 9, 1);
    add_layer(world);
    drag(world, karst_stroke_def_default(KARST_TOOL_RAISE), 90, 30, 30, 90);
    drag(without, karst_stroke_def_default(KARST_TOOL_RAISE), 90, 30, 30, 90);
    const heights all = heights_of(world), want = heights_of(without);
    set_layer(world, first, 1, true, false);
    assert_heights(world, &want);
    assert_int_equal(weight_at(world, KARST_GRASS, 60, 60), 255);
    set_layer(world, first, 1, false, false);
    assert_heights(world, &all);
    assert_int_equal(weight_at(world, KARST_SNOW, 60, 60), 255);
    karst_world_destroy(world);
    karst_world_destroy(without);
}

TEST(strength_scales_a_layer_and_a_negative_one_subtracts) {
    karst_world *world = ground(incline);
    const int32_t id = add_layer(world);
    raise_disc(world, 64, 64, 9, 4);
    paint_disc(world, KARST_SNOW, 64, 64, 9, 1);
    set_layer(world, id, 0.25, false, false);
    assert_near(height_at(world, 64, 64), 4 + 1, 0);
    assert_int_equal(weight_at(world, KARST_SNOW, 64, 64), 64);
    raise_disc(world, 64, 64, 9, 1); // What shows moves by the amount.
    assert_near(height_at(world, 64, 64), 4 + 2, 0);
    set_layer(world, id, -1, false, false);
    assert_near(height_at(world, 64, 64), 4 - 8, 0);
    assert_int_equal(weight_at(world, KARST_GRASS, 64, 64), 255);
    karst_world_destroy(world);
}

TEST(merging_changes_no_height) {
    karst_world *world = ground(hills);
    const double strengths[] = {0.37, -1.9, 2.3, -0.6};
    for (int i = 0; i < 4; i++) {
        const int32_t id = add_layer(world);
        karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_NOISE);
        def.radius_m = 50, def.amount_m = 60, def.seed = i; // Far out of range, in places.
        dab(world, def, 40 + 15 * i, 60);
        paint_disc(world, 2 + i, 40 + 15 * i, 60, 30, 0.6);
        set_layer(world, id, strengths[i], false, false);
    }
    const heights before = heights_of(world);
    const int soil = weight_at(world, KARST_SOIL, 55, 60),
              sand = weight_at(world, KARST_SAND, 55, 60);
    const int32_t order[] = {3, 1, 4, 2};
    for (int i = 0; i < 4; i++) {
        assert_ok(karst_world_merge_layer(world, order[i], &test_error));
        assert_heights(world, &before);
        assert_near(weight_at(world, KARST_SOIL, 55, 60), soil, 1);
        assert_near(weight_at(world, KARST_SAND, 55, 60), sand, 1);
        assert_weights_sum(world);
        assert_storable(world);
    }
    assert_int_equal(karst_snapshot_layer_count(NOW(world)), 1);
    assert_true(!NOW(world)->trees[KS_LAYER_HEIGHTS] && !NOW(world)->trees[KS_LAYER_WEIGHTS]);
    karst_world_destroy(world);
}

TEST(a_locked_or_hidden_layer_refuses_strokes) {
    karst_world *world = ground(NULL);
    const int32_t id = add_layer(world);
    const karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_RAISE);
    karst_stroke *stroke;
    set_layer(world, id, 1, false, true);
    assert_fails(karst_stroke_begin(world, &def, &stroke, &test_error), KARST_ERR_STATE,
                 "Layer 1 is locked");
    assert_fails(karst_world_clear_layer(world, id, &test_error), KARST_ERR_STATE, "locked");
    assert_fails(karst_world_remove_layer(world, id, &test_error), KARST_ERR_STATE, "locked");
    assert_fails(karst_world_merge_layer(world, add_layer(world), &test_error), KARST_ERR_STATE,
                 "locked");
    set_layer(world, 2, 1, true, false);
    assert_fails(karst_stroke_begin(world, &def, &stroke, &test_error), KARST_ERR_STATE, "hidden");
    set_layer(world, 2, 0, false, false);
    assert_fails(karst_stroke_begin(world, &def, &stroke, &test_error), KARST_ERR_STATE,
                 "strength");
    set_layer(world, 0, 1, false, true);
    assert_fails(
        karst_world_write_heights(world, (karst_rect){0, 0, 1, 1}, &(uint16_t){1}, &test_error),
        KARST_ERR_STATE, "Base is locked");
    karst_world_destroy(world);
}

TEST(layers_are_named_and_reordered) {
    karst_world *world = ground(NULL);
    karst_layer layer = karst_layer_default();
    strcpy(layer.name, "Beach");
    int32_t beach;
    assert_ok(karst_world_add_layer(world, &layer, &beach, &test_error));
    assert_fails(karst_world_add_layer(world, &layer, NULL, &test_error), KARST_ERR_ARGUMENT,
                 "already a layer named Beach");
    paint_disc(world, KARST_SAND, 60, 60, 9, 1);
    const int32_t top = add_layer(world);
    paint_disc(world, KARST_SNOW, 60, 60, 9, 0.8);
    assert_int_equal(weight_at(world, KARST_SAND, 60, 60), 51);
    assert_ok(karst_world_move_layer(world, top, 1, &test_error));
    assert_int_equal(weight_at(world, KARST_SAND, 60, 60), 255);
    assert_true(karst_snapshot_layer_at(NOW(world), 2) == beach &&
                karst_snapshot_find_layer(NOW(world), "Beach") == beach);
    assert_fails(karst_world_move_layer(world, top, 0, &test_error), KARST_ERR_ARGUMENT,
                 "position");
    assert_fails(karst_world_remove_layer(world, 0, &test_error), KARST_ERR_ARGUMENT, "base");
    assert_fails(karst_world_activate_layer(world, 9, &test_error), KARST_ERR_ARGUMENT, "id 9");
    while (karst_snapshot_layer_count(NOW(world)) < KARST_MAX_LAYERS) add_layer(world);
    assert_fails(karst_world_add_layer(world, NULL, NULL, &test_error), KARST_ERR_LIMIT, "64");
    karst_world_destroy(world);
}

TEST(erasing_clearing_and_removing_leave_no_trace) {
    karst_world *world = ground(hills);
    const uint64_t bare = test_hash(world);
    const int32_t id = add_layer(world);
    const uint64_t empty = test_hash(world);
    for (int erase = 0; erase < 2; erase++) {
        raise_disc(world, 63, 63, 9, 4);
        paint_disc(world, KARST_SNOW, 63, 63, 9, 0.8);
        karst_stroke_def def = hard_brush(KARST_TOOL_ERASE, 9);
        def.strength = 0.25;
        dab(world, def, 63, 63);
        assert_near(height_at(world, 63, 63), hills(63, 63) + 3, STEP);
        assert_int_equal(weight_at(world, KARST_SNOW, 63, 63), 153);
        if (erase)
            dab(world, hard_brush(KARST_TOOL_ERASE, 9), 63, 63);
        else
            assert_ok(karst_world_clear_layer(world, id, &test_error));
        assert_true(test_hash(world) == empty);
    }
    raise_disc(world, 63, 63, 9, 4);
    assert_ok(karst_world_remove_layer(world, id, &test_error));
    assert_true(test_hash(world) == bare);
    karst_world_destroy(world);
}

TEST(smooth_flatten_and_erosion_read_the_combined_ground) {
    const karst_tool tools[] = {KARST_TOOL_SMOOTH, KARST_TOOL_FLATTEN, KARST_TOOL_THERMAL,
                                KARST_TOOL_HYDRAULIC};
    for (int i = 0; i < 4; i++) {
        karst_world *worlds[] = {ground(hills), ground(hills)};
        for (int layered = 0; layered < 2; layered++) {
            if (layered) add_layer(worlds[1]);
            raise_disc(worlds[layered], 60, 60, 9, 6);
            if (layered) add_layer(worlds[1]);
            drag(worlds[layered], karst_stroke_def_default(tools[i]), 55, 60, 75, 66);
        }
        const heights want = heights_of(worlds[0]);
        assert_heights(worlds[1], &want);
        karst_world_destroy(worlds[0]);
        karst_world_destroy(worlds[1]);
    }
}

TEST(only_covered_tiles_cost_anything_or_are_recombined) {
    karst_world *world = ground(hills);
    raise_disc(world, 20, 20, 5, 1);
    assert_true(!NOW(world)->trees[KS_LAYERS] && !NOW(world)->trees[KS_LAYER_HEIGHTS]);
    const int32_t id = add_layer(world);
    raise_disc(world, 20, 20, 5, 1);
    const ks_span stored = ks_tree_bounds(NOW(world)->trees[KS_LAYER_HEIGHTS]);
    assert_true(stored.max.x == 0 && stored.max.z == 0 && !NOW(world)->trees[KS_LAYER_WEIGHTS]);
    const ks_block *far = ks_get(NOW(world), KS_HEIGHTS, (ks_key){1, 0, 1});
    set_layer(world, id, 2, false, false);
    assert_ptr_equal(ks_get(NOW(world), KS_HEIGHTS, (ks_key){1, 0, 1}), far);
    karst_world_destroy(world);
}

TEST(a_new_base_keeps_the_layers_on_top) {
    karst_world *world = ground(hills), *plane = ground(incline);
    add_layer(world);
    raise_disc(world, 64, 64, 9, 2);
    paint_disc(world, KARST_SNOW, 64, 64, 9, 0.8);
    set_shape(world, incline);
    const uint8_t *full = (const uint8_t[]){255};
    assert_ok(karst_world_write_weights(world, (karst_rect){64, 64, 1, 1}, &(int32_t){KARST_ROCK},
                                        &full, 1, &test_error));
    assert_near(height_at(world, 64, 64), incline(64, 64) + 2, 0);
    assert_true(weight_at(world, KARST_ROCK, 64, 64) == 51 &&
                weight_at(world, KARST_GRASS, 65, 64) == 51);
    heights base;
    assert_ok(karst_snapshot_read_base_heights(NOW(world), ALL, base.at[0], &test_error));
    assert_heights(plane, &base);
    karst_world_destroy(world);
    karst_world_destroy(plane);
}

TEST(what_writes_the_ground_directly_becomes_the_base) {
    karst_world *world = ground(NULL);
    add_layer(world);
    raise_disc(world, 64, 64, 9, 2);
    paint_disc(world, KARST_SNOW, 64, 64, 9, 0.8);
    karst_snapshot *draft;
    assert_ok(ks_world_begin(world, &draft, &test_error));
    const ks_layout *layout = ks_layout_of(draft);
    const ks_plane planes[] = {ks_heights_plane(layout), ks_weights_plane(layout, KARST_GRASS),
                               ks_weights_plane(layout, KARST_SNOW),
                               ks_weights_plane(layout, KARST_SAND)};
    const uint32_t values[] = {32768 + 5 * 1024, 0, 0, 255};
    for (int i = 0; i < 4; i++) assert_true(ks_plane_fill(draft, &planes[i], ALL, values[i]));
    assert_ok(ks_world_finish(world, draft, KARST_OK, "Generate", &test_error));
    assert_true(height_at(world, 64, 64) == 7 && height_at(world, 90, 64) == 5);
    assert_true(weight_at(world, KARST_SAND, 64, 64) == 51 &&
                weight_at(world, KARST_SAND, 90, 64) == 255);
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(NOW(world), &info);
    assert_near(info.bounds.max.y, 7, 0);
    karst_world_destroy(world);
}

static const karst_spline_point straight[] = {
    {{-10, -2, 60}, 6, 8}, {{40, 0.5, 60}, 6, 8}, {{140, 5.5, 60}, 6, 8}};

static karst_spline_def road(void) {
    karst_spline_def def = karst_spline_def_default();
    def.points = straight, def.count = 3, def.material = KARST_SAND, def.curve = KARST_CURVE_LINEAR;
    return def;
}

static int32_t add_spline(karst_world *world, karst_spline_def def) {
    int32_t id;
    assert_ok(karst_world_add_spline(world, &def, &id, &test_error));
    return id;
}

TEST(a_road_raises_lowers_paints_and_keeps_plants_off) {
    for (int mode = 0; mode < 4; mode++) {
        karst_world *world = ground(hills);
        karst_spline_def def = road();
        def.raise = mode & 1, def.lower = mode >> 1;
        add_spline(world, def);
        static uint8_t kept_off[SIDE][SIDE];
        const ks_plane plane = ks_spline_plane(ks_layout_of(NOW(world)), 0);
        ks_plane_read(NOW(world), &plane, ALL, kept_off);
        EACH_VERTEX(x, z) {
            const int aside = abs(z - 60);
            const double gap = 0.05 * x - 1.5 - hills(x, z),
                         weight = fmin(1, fmax(0, (11 - aside) / 8.0));
            assert_near(height_at(world, x, z),
                        hills(x, z) + ((gap > 0 ? def.raise : def.lower) ? gap * weight : 0),
                        1.5 * STEP);
            assert_int_equal(weight_at(world, KARST_SAND, x, z), aside <= 3 ? 255 : 0);
            assert_int_equal(kept_off[z][x] >= 128, aside <= 5);
        }
        assert_near(karst_snapshot_height_under_splines(NOW(world), 30, 60), hills(30, 60), STEP);
        assert_storable(world);
        karst_world_destroy(world);
    }
}

TEST(a_river_bed_is_a_parabola_across) {
    karst_world *world = ground(NULL);
    karst_spline_def def = road();
    def.depth_m = 1.8;
    add_spline(world, def);
    for (int i = -3; i <= 3; i++)
        assert_near(height_at(world, 30, 60 + i), -1.8 + 0.2 * i * i, STEP);
    karst_world_destroy(world);
}

TEST(a_road_moved_away_and_back_gives_the_same_ground) {
    karst_world *world = ground(hills), *twin = ground(hills);
    const int32_t id = add_spline(world, road());
    const uint64_t laid = test_hash(world);
    const karst_spline_point away = {{40, 0, 100}, 9, 4};
    assert_ok(karst_world_set_spline_point(world, id, 1, away, &test_error));
    assert_near(height_at(world, 40, 100), 0, STEP);
    assert_near(height_at(world, 40, 60), hills(40, 60), STEP);
    assert_int_equal(weight_at(world, KARST_GRASS, 40, 60), 255);
    assert_ok(karst_world_set_spline_point(world, id, 1, straight[1], &test_error));
    assert_true(test_hash(world) == laid);

    // Work under the road stays hidden, and takes on nothing of the road's shape.
    for (karst_world *w = world; w; w = w == world ? twin : NULL) {
        raise_disc(w, 64, 60, 12, 3);
        drag(w, karst_stroke_def_default(KARST_TOOL_SMOOTH), -2, 58, 70, 66);
        paint_disc(w, KARST_SNOW, 64, 60, 12, 0.5);
        karst_stroke_def soften = karst_stroke_def_default(KARST_TOOL_PAINT_SMOOTH);
        soften.material = KARST_GRASS;
        drag(w, soften, -2, 58, 70, 66);
    }
    assert_near(height_at(world, 64, 60), 1.7, STEP);
    assert_ok(karst_world_remove_spline(world, id, &test_error));
    assert_true(test_hash(world) == test_hash(twin));
    karst_world_destroy(world);
    karst_world_destroy(twin);
}

TEST(a_line_passes_through_its_points_and_a_closed_one_returns) {
    const karst_spline_point square[] = {
        {{30, 1, 0}, 2, 0}, {{0, 1, 30}, 4, 0}, {{-30, 1, 0}, 2, 0}, {{0, 1, -30}, 2, 0}};
    karst_spline_def def = karst_spline_def_default();
    def.points = square, def.count = 4, def.closed = true;
    for (int i = 0; i <= 4; i++) {
        assert_near(karst_spline_evaluate(&def, i).at.x, square[i % 4].at.x, 1e-12);
        assert_near(karst_spline_evaluate(&def, i).at.z, square[i % 4].at.z, 1e-12);
    }
    const karst_spline_point middle = karst_spline_evaluate(&def, 0.5);
    assert_true(middle.at.x == 18.75 && middle.at.z == 18.75 &&
                middle.width_m == 3); // Catmull-Rom.
}

TEST(splines_follow_the_landscape_through_manage) {
    karst_world *world = ground(hills);
    const int32_t id = add_spline(world, road());
    assert_ok(karst_world_add_components(world, (karst_rect){2, 0, 1, 2}, &test_error));
    assert_ok(karst_world_resample(world, 300, 200, &test_error));
    assert_ok(karst_world_set_range(world, -50, 50, NULL, &test_error));
    assert_ok(karst_world_set_origin(world, 1000, 0, &test_error));
    assert_near(karst_snapshot_height(NOW(world), 1135, 60), 5.25, 0.002);
    karst_spline_def def = karst_spline_def_default();
    assert_true(karst_snapshot_spline(NOW(world), id, &def) && def.points[1].at.x == 1040);
    assert_storable(world);
    assert_ok(karst_world_remove_spline(world, id, &test_error));
    assert_near(karst_snapshot_height(NOW(world), 1030, 60), hills(30, 60), 0.02);
    karst_world_destroy(world);
}

TEST(a_removed_material_leaves_layers_and_splines) {
    karst_world *world = ground(NULL);
    put_material(world, 20, "tar", true);
    karst_spline_def def = road();
    def.material = 20;
    const int32_t id = add_spline(world, def);
    paint_disc(world, 20, 20, 50, 4, 1);
    add_layer(world);
    paint_disc(world, 20, 64, 100, 9, 0.5);
    put_material(world, 20, NULL, true);
    assert_true(karst_snapshot_spline(NOW(world), id, &def) && def.material == 0);
    assert_weights_sum(world);
    assert_storable(world);
    karst_world_destroy(world);
}

TEST(a_bored_spline_is_a_tunnel_with_its_line_as_the_floor) {
    karst_world *world = ground(NULL);
    const heights before = heights_of(world);
    const karst_spline_point line[] = {
        {{40, -10, 60}, 4, 0}, {{55, -10, 66}, 4, 0}, {{70, -12, 60}, 4, 0}};
    karst_spline_def def = karst_spline_def_default();
    def.points = line, def.count = 3;
    assert_ok(karst_world_bore_spline(world, &def, 0, &test_error));
    for (int i = 0; i <= 20; i++) {
        const karst_point p = karst_spline_evaluate(&def, i / 10.0).at;
        const double ups[] = {-0.3, 0.3, 3.7, 4.3};
        for (int j = 0; j < 4; j++)
            assert_int_equal(
                karst_snapshot_is_solid(NOW(world), (karst_point){p.x, p.y + ups[j], p.z}),
                j % 3 == 0);
    }
    assert_heights(world, &before);
    karst_world_destroy(world);
}

TEST(bad_splines_are_refused_by_name) {
    karst_world *world = ground(NULL);
    karst_spline_def def = road();
    def.count = 1;
    assert_fails(karst_world_add_spline(world, &def, NULL, &test_error), KARST_ERR_ARGUMENT,
                 "1 points");
    def = road(), def.material = 77;
    assert_fails(karst_world_add_spline(world, &def, NULL, &test_error), KARST_ERR_ARGUMENT, "77");
    const int32_t id = add_spline(world, road());
    const karst_spline_point thin = {{0, 0, 0}, -1, 0};
    assert_fails(karst_world_set_spline_point(world, id, 0, thin, &test_error), KARST_ERR_ARGUMENT,
                 "width");
    assert_fails(karst_world_set_spline_point(world, id, 3, thin, &test_error), KARST_ERR_ARGUMENT,
                 "index");
    assert_fails(karst_world_remove_spline(world, 2, &test_error), KARST_ERR_ARGUMENT, "id 2");
    karst_world_destroy(world);
}

TEST_MAIN(T(hiding_a_layer_gives_the_ground_without_it),
          T(strength_scales_a_layer_and_a_negative_one_subtracts), T(merging_changes_no_height),
          T(a_locked_or_hidden_layer_refuses_strokes), T(layers_are_named_and_reordered),
          T(erasing_clearing_and_removing_leave_no_trace),
          T(smooth_flatten_and_erosion_read_the_combined_ground),
          T(only_covered_tiles_cost_anything_or_are_recombined),
          T(a_new_base_keeps_the_layers_on_top),
          T(what_writes_the_ground_directly_becomes_the_base),
          T(a_road_raises_lowers_paints_and_keeps_plants_off), T(a_river_bed_is_a_parabola_across),
          T(a_road_moved_away_and_back_gives_the_same_ground),
          T(a_line_passes_through_its_points_and_a_closed_one_returns),
          T(splines_follow_the_landscape_through_manage),
          T(a_removed_material_leaves_layers_and_splines),
          T(a_bored_spline_is_a_tunnel_with_its_line_as_the_floor),
          T(bad_splines_are_refused_by_name))
