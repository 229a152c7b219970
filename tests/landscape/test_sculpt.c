// Each sculpting tool against ground whose answer is known.
#include <karst/query.h>

#include "ground.h"

static double spike(double x, double z) {
    return x == 64 && z == 63 ? 81 * 100 * STEP : 0;
}

TEST(smoothing_spreads_a_spike_into_a_tent_and_keeps_a_plane) {
    karst_world *world = ground(spike);
    dab(world, hard_brush(KARST_TOOL_SMOOTH, 30), 60, 60);
    EACH_VERTEX(x, z)
    assert_near(height_at(world, x, z),
                fmax(0, 3 - abs(x - 64)) * fmax(0, 3 - abs(z - 63)) * 100 * STEP, 0);
    set_shape(world, incline);
    const heights plane = heights_of(world);
    drag(world, hard_brush(KARST_TOOL_SMOOTH, 30), 50, 50, 70, 70);
    assert_heights(world, &plane);
    karst_world_destroy(world);
}

TEST(flatten_levels_to_the_first_point_or_a_typed_height) {
    for (int direction = 0; direction < 3; direction++) {
        for (int typed = 0; typed < 2; typed++) {
            karst_world *world = ground(incline);
            karst_stroke_def def = hard_brush(KARST_TOOL_FLATTEN, 20);
            def.direction = direction, def.flatten = typed, def.height_m = 5;
            drag(world, def, 48, 48, 78, 48);
            for (int x = 30; x < 96; x++) {
                const double was = incline(x, 50), level = typed ? 5 : 3;
                const double want[] = {level, fmax(was, level), fmin(was, level)};
                assert_near(height_at(world, x, 50), want[direction], 0);
            }
            karst_world_destroy(world);
        }
    }
}

static double bumpy_incline(double x, double z) {
    return incline(x, z) + (x > 45 ? hills(x, z) : 0);
}

TEST(flatten_continues_the_slope_of_the_first_point) {
    karst_world *world = ground(bumpy_incline);
    karst_stroke_def def = hard_brush(KARST_TOOL_FLATTEN, 10);
    def.flatten = KARST_FLATTEN_TO_SLOPE;
    drag(world, def, 40, 60, 100, 60);
    for (int z = 52; z < 69; z++)
        for (int x = 40; x < 100; x++) assert_near(height_at(world, x, z), incline(x, z), 0);
    karst_world_destroy(world);
}

TEST(terraces_are_the_nearest_levels) {
    karst_world *world = ground(incline);
    karst_stroke_def def = whole_map(KARST_TOOL_FLATTEN);
    def.flatten = KARST_FLATTEN_TO_TERRACES, def.terrace_m = 2, def.terrace_blend = 0;
    def.height_m = 1.0 / 32;
    dab(world, def, 0, 0);
    EACH_VERTEX(x, z)
    assert_near(height_at(world, x, z),
                def.height_m + 2 * round((incline(x, z) - def.height_m) / 2), 0);
    karst_world_destroy(world);
}

TEST(a_ramp_lies_on_its_plane) {
    for (int typed = 0; typed < 2; typed++) {
        karst_world *world = ground(hills);
        karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_RAMP);
        def.radius_m = 12, def.typed_heights = typed, def.height_m = -7, def.end_height_m = 13;
        const double from = typed ? -7 : hills(20, 30), to = typed ? 13 : hills(100, 90);
        drag(world, def, 20, 30, 100, 90);
        EACH_VERTEX(x, z) {
            const double along = (x - 20) * 0.8 + (z - 30) * 0.6,
                         aside = fabs((x - 20) * 0.6 - (z - 30) * 0.8);
            if (aside <= 6 && along >= 0 && along <= 100)
                assert_near(height_at(world, x, z), from + (to - from) * along / 100, 1.1 * STEP);
            else if (aside > 12 || along < -6 || along > 106)
                assert_near(height_at(world, x, z), hills(x, z), 0.51 * STEP);
        }
        karst_world_destroy(world);
    }
}

static long soil_of(const karst_world *world) {
    const heights h = heights_of(world);
    long sum = 0;
    EACH_VERTEX(x, z) sum += h.at[z][x];
    return sum;
}

static double tower(double x, double z) {
    return hypot(x - 60, z - 66) < 6 ? 12 : 0;
}

TEST(thermal_erosion_conserves_soil_and_stops_at_the_talus) {
    karst_world *world = ground(tower);
    long soil = soil_of(world);
    karst_stroke_def def = hard_brush(KARST_TOOL_THERMAL, 25);
    def.talus_deg = 30, def.iterations = 1500;
    dab(world, def, 60, 66);
    assert_int_equal(soil_of(world), soil);
    for (int x = 30; x < 90; x++)
        assert_true(fabs(height_at(world, x + 1, 66) - height_at(world, x, 66)) <
                    sqrt(1 / 3.0) + 0.01);
    // A cone of 30 degrees that holds the tower's 109 * 12 cubic metres is 7.5 m high.
    assert_near(height_at(world, 60, 66), 7.5, 0.5);

    set_shape(world, hills);
    soil = soil_of(world);
    const uint64_t before = test_hash(world);
    assert_ok(karst_world_select_components(world, (karst_rect){0, 0, 1, 2}, true, &test_error));
    def = karst_stroke_def_default(KARST_TOOL_THERMAL);
    def.radius_m = 30, def.talus_deg = 10, def.strength = 0.37;
    drag(world, def, -5, 5, 90, 100);
    assert_ok(karst_world_clear_selection(world, &test_error));
    assert_true(test_hash(world) != before);
    assert_int_equal(soil_of(world), soil);
    karst_world_destroy(world);
}

static double valley(double x, double z) {
    return 10 - 0.25 * z + 0.1 * fabs(x - 60);
}

TEST(hydraulic_erosion_cuts_where_water_gathers) {
    karst_world *world = ground(NULL);
    const uint64_t level = test_hash(world);
    dab(world, whole_map(KARST_TOOL_HYDRAULIC), 0, 0);
    assert_true(test_hash(world) == level);
    set_shape(world, valley);
    const long soil = soil_of(world);
    dab(world, whole_map(KARST_TOOL_HYDRAULIC), 0, 0);
    assert_true(soil_of(world) < soil);
    double bed = 0, ridge = 0;
    for (int z = 40; z < 100; z++) {
        bed += (valley(60, z) - height_at(world, 60, z)) / 60;
        ridge += (valley(125, z) - height_at(world, 125, z)) / 60;
    }
    assert_true(bed > 0.3 && bed > 3 * fabs(ridge));
    karst_world_destroy(world);
}

TEST(noise_is_bounded_seeded_and_fixed_to_the_world) {
    karst_world *world = ground(NULL);
    const uint64_t level = test_hash(world);
    karst_stroke_def def = hard_brush(KARST_TOOL_NOISE, 200);
    def.amount_m = 2, def.seed = 7;
    dab(world, def, 60, 60);
    const uint64_t seven = test_hash(world);
    double sum = 0, squares = 0;
    EACH_VERTEX(x, z) {
        const double h = height_at(world, x, z);
        assert_true(fabs(h) <= 2);
        sum += h / AREA, squares += h * h / AREA;
    }
    assert_true(fabs(sum) < 0.15 && squares > 0.1);
    dab_inverted(world, def, 31.7, 80);
    assert_true(test_hash(world) == level);
    def.seed = 8;
    dab(world, def, 60, 60);
    assert_true(test_hash(world) != seven);
    dab_inverted(world, def, 60, 60);
    def.direction = KARST_DIRECTION_LOWER;
    dab(world, def, 60, 60);
    EACH_VERTEX(x, z) assert_true(height_at(world, x, z) <= 0);
    assert_true(test_hash(world) != level);
    karst_world_destroy(world);
}

TEST(a_mirror_is_symmetric) {
    for (int blend = 0; blend <= 10; blend += 10) {
        karst_world *world = ground(hills);
        paint_disc(world, KARST_SNOW, 20, 30, 9, 0.6);
        const heights before = heights_of(world);
        karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_MIRROR);
        def.blend_m = blend;
        drag(world, def, 63, 100, 63, 0); // Northward, so west is on the left.
        const heights h = heights_of(world);
        EACH_VERTEX(x, z) {
            assert_near(h.at[z][x], h.at[z][126 - x], blend ? 1 : 0);
            assert_int_equal(weight_at(world, KARST_SNOW, x, z),
                             weight_at(world, KARST_SNOW, 126 - x, z));
            if (x <= 58) assert_int_equal(h.at[z][x], before.at[z][x]);
        }
        assert_int_equal(weight_at(world, KARST_SNOW, 106, 30), 153);
        def.blend_m = 0;
        drag(world, def, 0, 0, 9, 9);
        const heights turned = heights_of(world);
        EACH_VERTEX(x, z) assert_int_equal(turned.at[z][x], x > z ? h.at[z][x] : h.at[x][z]);
        assert_weights_sum(world);
        karst_world_destroy(world);
    }
}

TEST(holes_take_the_quads_whose_middles_the_brush_covers) {
    karst_world *world = ground(NULL);
    const uint64_t whole = test_hash(world);
    dab(world, hard_brush(KARST_TOOL_HOLES, 7), 62, 65);
    for (int z = 0; z < 126; z++)
        for (int x = 0; x < 126; x++)
            assert_int_equal(hole_at(world, x, z), hypot(x + 0.5 - 62, z + 0.5 - 65) <= 7);
    assert_false(karst_snapshot_is_solid(NOW(world), (karst_point){62, -3, 65}));
    dab_inverted(world, hard_brush(KARST_TOOL_HOLES, 7), 62, 65);
    assert_true(test_hash(world) == whole);
    karst_world_destroy(world);
}

TEST(the_mask_confines_strokes_to_its_inside_or_outside) {
    karst_world *world = ground(NULL);
    karst_stroke_def mask = hard_brush(KARST_TOOL_MASK, 10), def = whole_map(KARST_TOOL_RAISE);
    mask.strength = 0.2;
    dab(world, mask, 60, 60);
    uint8_t value;
    assert_ok(
        karst_snapshot_read_mask(NOW(world), (karst_rect){65, 65, 1, 1}, &value, &test_error));
    assert_int_equal(value, 51);
    const double inside[] = {0.2, 1, 2}, outside[] = {0, 1, 2};
    for (def.mask = 0; def.mask < 3; def.mask++) {
        dab(world, def, 0, 0);
        assert_near(height_at(world, 65, 65), inside[def.mask], STEP);
        assert_near(height_at(world, 75, 65), outside[def.mask], 0);
    }
    dab_inverted(world, mask, 60, 60);
    assert_false(karst_snapshot_has_mask(NOW(world)));
    karst_world_destroy(world);
}

TEST(a_pasted_piece_is_turned_and_scaled) {
    karst_world *source = ground(hills), *world = ground(NULL);
    paint_disc(source, KARST_SAND, 25, 30, 3, 1);
    karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_PASTE);
    def.source = NOW(source), def.source_rect = (karst_rect){10, 25, 21, 11}, def.angle_deg = 90;
    dab(world, def, 64, 64);
    EACH_VERTEX(x, z) {
        const bool on = abs(x - 64) <= 5 && abs(z - 64) <= 10;
        const int from_x = 20 + (z - 64), from_z = 30 - (x - 64);
        assert_near(height_at(world, x, z), on ? height_at(source, from_x, from_z) : 0, 0);
        assert_int_equal(weight_at(world, KARST_SAND, x, z),
                         on ? weight_at(source, KARST_SAND, from_x, from_z) : 0);
    }
    assert_ok(karst_world_undo(world, &test_error));
    set_shape(source, incline);
    raise_disc(world, 64, 64, 100, 1);
    def.source = NOW(source), def.angle_deg = 0, def.scale = 2, def.placing = KARST_PLACING_ADD;
    dab(world, def, 64, 64);
    for (int z = 54; z <= 74; z++) // Twice as wide and twice as high is the same slope.
        for (int x = 44; x <= 84; x++)
            assert_near(height_at(world, x, z), 1 + incline(x - 44, z - 74), 0);
    assert_weights_sum(world);
    karst_world_destroy(source);
    karst_world_destroy(world);
}

TEST(a_stamp_adds_or_replaces) {
    const uint16_t image[] = {0, 65535, 0, 0, 65535, 0};
    karst_world *world = ground(incline);
    karst_stroke_def def = hard_brush(KARST_TOOL_STAMP, 10);
    def.image = (karst_stencil){image, 3, 2}, def.amount_m = 5;
    dab(world, def, 60, 30);
    def.placing = KARST_PLACING_REPLACE, def.height_m = -9;
    dab(world, def, 60, 90);
    EACH_VERTEX(x, z) {
        const double roof = 5 - abs(x - 60) / 2.0;
        const double want = roof < 0           ? incline(x, z)
                            : abs(z - 30) <= 5 ? incline(x, z) + roof
                            : abs(z - 90) <= 5 ? roof - 9
                                               : incline(x, z);
        assert_near(height_at(world, x, z), want, 0);
    }
    karst_world_destroy(world);
}

static bool solid(const karst_world *world, double x, double y, double z) {
    return karst_snapshot_is_solid(NOW(world), (karst_point){x, y, z});
}

static void dig(karst_world *world, karst_shape shape) {
    const karst_dig_def def = karst_dig_def_default(shape);
    assert_ok(karst_world_dig(world, &def, NULL, &test_error));
}

static double gentle(double x, double z) {
    return 0.2 * hills(x, z);
}

TEST(a_tunnel_survives_a_hill_and_a_new_heightmap) {
    karst_world *world = ground(gentle);
    const heights before = heights_of(world);
    dig(world, karst_capsule((karst_point){45, -6, 60}, (karst_point){75, -6, 60}, 2));
    raise_disc(world, 60, 60, 20, 10);
    assert_true(solid(world, 60, 5, 60) && !solid(world, 60, -6, 60));
    const heights after = heights_of(world);
    EACH_VERTEX(x, z)
    assert_int_equal(after.at[z][x] - before.at[z][x], hypot(x - 60, z - 60) <= 20 ? 10240 : 0);
    set_shape(world, incline);
    assert_true(solid(world, 60, 0, 60) && !solid(world, 60, -6, 60));
    karst_world_destroy(world);
}

TEST(an_option_clears_volume_edits_near_the_surface_that_moved) {
    for (int clear = 0; clear < 2; clear++) {
        karst_world *world = ground(NULL);
        dig(world, karst_ball((karst_point){63, 0, 63}, 2));
        dig(world, karst_ball((karst_point){63, -12, 63}, 2));
        dig(world, karst_ball((karst_point){80, 0, 63}, 2));
        karst_stroke_def def = hard_brush(KARST_TOOL_RAISE, 8);
        def.amount_m = 5, def.clear_volume = clear;
        dab(world, def, 63, 63);
        assert_true(solid(world, 63, -1, 63) == clear && solid(world, 64, 1, 64) == clear);
        assert_true(!solid(world, 63, -12, 63) && !solid(world, 80, -1, 63));
        karst_world_destroy(world);
    }
}

static void cut_quad(karst_world *world, int x, int z) {
    assert_ok(karst_world_write_holes(world, (karst_rect){x, z, 1, 1}, &(uint8_t){1}, &test_error));
}

static int hole_count(const karst_world *world) {
    int count = 0;
    for (int z = 0; z < SIDE - 1; z++)
        for (int x = 0; x < SIDE - 1; x++) count += hole_at(world, x, z);
    return count;
}

TEST(mirror_and_paste_carry_holes) {
    karst_world *world = ground(hills);
    cut_quad(world, 10, 20), cut_quad(world, 40, 62), cut_quad(world, 90, 100);
    karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_MIRROR);
    def.holes = false;
    drag(world, def, 0, 63, 126, 63);
    assert_true(hole_count(world) == 3 && hole_at(world, 90, 100));
    def.holes = true;
    drag(world, def, 0, 63, 126, 63);
    assert_true(hole_count(world) == 4 && hole_at(world, 10, 105) && hole_at(world, 40, 63));

    // The hole's middle lies 2.5 m east and 1.5 m north of the piece's. Only the last move counts.
    def = karst_stroke_def_default(KARST_TOOL_PASTE);
    def.source_rect = (karst_rect){3, 17, 11, 11}, def.angle_deg = 90;
    karst_stroke *stroke;
    assert_ok(karst_stroke_begin(world, &def, &stroke, &test_error));
    assert_ok(karst_stroke_move(stroke, karst_pointer_at(40, 63), &test_error));
    assert_ok(karst_stroke_move(stroke, karst_pointer_at(100, 40), &test_error));
    assert_ok(karst_stroke_end(stroke, NULL, &test_error));
    assert_true(hole_count(world) == 5 && hole_at(world, 101, 42) && hole_at(world, 40, 63));
    karst_world_destroy(world);
}

TEST_MAIN(T(smoothing_spreads_a_spike_into_a_tent_and_keeps_a_plane),
          T(flatten_levels_to_the_first_point_or_a_typed_height),
          T(flatten_continues_the_slope_of_the_first_point), T(terraces_are_the_nearest_levels),
          T(a_ramp_lies_on_its_plane), T(thermal_erosion_conserves_soil_and_stops_at_the_talus),
          T(hydraulic_erosion_cuts_where_water_gathers),
          T(noise_is_bounded_seeded_and_fixed_to_the_world), T(a_mirror_is_symmetric),
          T(holes_take_the_quads_whose_middles_the_brush_covers),
          T(the_mask_confines_strokes_to_its_inside_or_outside),
          T(a_pasted_piece_is_turned_and_scaled), T(a_stamp_adds_or_replaces),
          T(a_tunnel_survives_a_hill_and_a_new_heightmap),
          T(an_option_clears_volume_edits_near_the_surface_that_moved),
          T(mirror_and_paste_carry_holes))
