// Adding, changing and removing materials, and strata.
#include <karst/landscape.h>
#include <karst/layers.h>
#include <karst/save.h>
#include <karst/splines.h>
#include <karst/stroke.h>

#include "scene.h"

#define AREA (65 * 65)

static const karst_rect all = {0, 0, 65, 65};

static karst_material named(const char *name) {
    karst_material material = karst_material_default();
    snprintf(material.name, sizeof material.name, "%s", name);
    return material;
}

static void read_paint(const karst_world *world, int32_t id, uint8_t *weights) {
    assert_ok(karst_snapshot_read_weights(NOW(world), all, id, weights, &test_error));
}

// The blended paint sums to 255, and the world passes every check that a file gets.
static void assert_sound(const karst_world *world) {
    int sums[AREA] = {0};
    karst_material material = karst_material_default();
    for (int32_t id = 1; id < KARST_FIRST_BUILT; id++) {
        if (!karst_snapshot_material(NOW(world), id, &material) || !material.blended) continue;
        uint8_t weights[AREA];
        read_paint(world, id, weights);
        for (int i = 0; i < AREA; i++) sums[i] += weights[i];
    }
    for (int i = 0; i < AREA; i++) assert_int_equal(sums[i], 255);
    assert_ok(karst_snapshot_save(NOW(world), test_path("w.karst"), NULL, &test_error));
    assert_ok(karst_file_check(test_path("w.karst"), NULL, &test_error));
}

// Sand in the base's paint, on an edit layer, along a spline, and in the volume.
static karst_world *sandy_world(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    uint8_t ramp[AREA];
    for (int i = 0; i < AREA; i++) ramp[i] = (uint8_t)(i * 7);
    const int32_t sand = KARST_SAND;
    const uint8_t *weights = ramp;
    assert_ok(karst_world_write_weights(world, all, &sand, &weights, 1, &test_error));
    assert_ok(karst_world_add_layer(world, NULL, NULL, &test_error));
    karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_PAINT);
    def.material = KARST_SAND;
    karst_stroke *stroke;
    assert_ok(karst_stroke_begin(world, &def, &stroke, &test_error));
    const karst_pointer pointer = karst_pointer_at(20, 20);
    assert_ok(karst_stroke_move(stroke, pointer, &test_error));
    assert_ok(karst_stroke_end(stroke, NULL, &test_error));
    const karst_spline_point points[] = {{.at = {5, 0, 50}, .width_m = 4},
                                         {.at = {60, 0, 50}, .width_m = 4}};
    karst_spline_def road = karst_spline_def_default();
    road.points = points;
    road.count = 2;
    road.material = KARST_SAND;
    assert_ok(karst_world_add_spline(world, &road, NULL, &test_error));
    fill(world, karst_ball(P(9, 9, 9), 0.6), KARST_SAND);
    return world;
}

TEST(a_world_takes_255_materials_and_no_more) {
    karst_world *world = test_flat_world(NULL);
    for (int32_t expected = KARST_BEDROCK + 1; expected < 256; expected++) {
        if (expected == KARST_BRICK) continue;
        karst_material material = karst_material_default();
        snprintf(material.name, sizeof material.name, "ore %d", (int)expected);
        int32_t id;
        assert_ok(karst_world_add_material(world, &material, expected > 127, &id, &test_error));
        assert_int_equal(id, expected);
    }
    const karst_material more = named("more"), twin = named("rock");
    assert_fails(karst_world_add_material(world, &more, true, NULL, &test_error), KARST_ERR_LIMIT,
                 "128 built");
    assert_fails(karst_world_set_material(world, 256, &more, &test_error), KARST_ERR_ARGUMENT,
                 "255");
    assert_fails(karst_world_set_material(world, 9, &twin, &test_error), KARST_ERR_ARGUMENT,
                 "already");
    fill(world, karst_ball(P(9, 9, 9), 1.0), 255);
    assert_near(dig(world, karst_ball(P(9, 9, 9), 2.0)).material_change_m3[255], -4.19, 0.1);
    karst_world_destroy(world);
}

TEST(a_changed_material_changes_what_digging_costs) {
    karst_world *world = test_flat_world(NULL);
    karst_material granite = named("granite");
    granite.hardness = 10.0;
    assert_ok(karst_world_set_material(world, KARST_ROCK, &granite, &test_error));
    assert_int_equal(karst_snapshot_find_material(NOW(world), "rock"), 0);
    karst_dig_def def = karst_dig_def_default(karst_ball(P(32, -16, 32), 2.0));
    def.work = 20.0;
    assert_near(use(world, KARST_VOLUME_DIG, &def).change_m3, -2.0, 2 * UNIT);
    granite.diggable = false;
    assert_ok(karst_world_set_material(world, KARST_ROCK, &granite, &test_error));
    assert_near(dig(world, def.shape).change_m3, 0.0, 0.0);
    karst_world_destroy(world);
}

TEST(a_removed_material_leaves_all_it_had_to_its_heir) {
    karst_world *world = sandy_world(NULL);
    uint8_t sand[AREA], snow[AREA];
    read_paint(world, KARST_SAND, sand);
    assert_ok(karst_world_remove_material(world, KARST_SAND, KARST_SNOW, &test_error));
    read_paint(world, KARST_SNOW, snow);
    assert_memory_equal(snow, sand, AREA);
    assert_int_equal(sample_at(world, P(9, 9, 9)) & 255, KARST_SNOW);
    assert_sound(world);

    assert_fails(karst_world_remove_material(world, KARST_SNOW, KARST_BRICK, &test_error),
                 KARST_ERR_ARGUMENT, "natural");
    for (int32_t id = KARST_GRASS; id < KARST_BEDROCK; id++) {
        if (id != KARST_SAND) assert_ok(karst_world_remove_material(world, id, 0, &test_error));
        assert_sound(world);
    }
    assert_int_equal(sample_at(world, P(9, -2, 9)) & 255, KARST_BEDROCK);
    assert_fails(karst_world_remove_material(world, KARST_BEDROCK, 0, &test_error), KARST_ERR_STATE,
                 "last");
    karst_world_destroy(world);
}

TEST(paint_sums_to_255_whether_or_not_a_material_blends) {
    karst_world *world = sandy_world(NULL);
    karst_material sand = named("sand");
    for (int step = 0; step < 3; step++) {
        sand.blended = step == 1;
        assert_ok(karst_world_set_material(world, KARST_SAND, &sand, &test_error));
        assert_sound(world);
    }
    assert_ok(karst_world_remove_material(world, KARST_SAND, 0, &test_error));
    assert_sound(world);
    karst_world_destroy(world);
}

TEST(strata_lie_where_they_are_set) {
    karst_world *world = test_flat_world(NULL);
    karst_strata strata = {sizeof strata, 1.0, {2.0, 7.0}, {KARST_SAND, KARST_SNOW, KARST_SOIL}, 3,
                           KARST_ROCK};
    assert_ok(karst_world_set_strata(world, &strata, &test_error));
    const double depths[] = {0.75, 1.25, 2.25, 6.75, 7.25, 63.5};
    const int32_t expected[] = {KARST_GRASS, KARST_SAND, KARST_SNOW,
                                KARST_SNOW,  KARST_SOIL, KARST_ROCK};
    for (int i = 0; i < 6; i++)
        assert_int_equal(sample_at(world, P(9, -depths[i], 9)) & 255, expected[i]);
    const karst_shape shaft = karst_turned_box(P(9, -5, 9), P(4, 20, 4), P(0, 0, 0));
    assert_near(dig(world, shaft).material_change_m3[KARST_SNOW], -80.0, 0.8);
    strata.to_depth_m[1] = 1.5;
    assert_fails(karst_world_set_strata(world, &strata, &test_error), KARST_ERR_ARGUMENT,
                 "stratum 2");
    strata.materials[0] = 256 + KARST_SAND;
    assert_fails(karst_world_set_strata(world, &strata, &test_error), KARST_ERR_ARGUMENT, "260");
    karst_world_destroy(world);
}

static karst_result remove_sand(karst_world *world) {
    return karst_world_remove_material(world, KARST_SAND, KARST_SOIL, NULL);
}

static karst_result unblend_sand(karst_world *world) {
    karst_material sand = named("sand");
    sand.blended = false;
    return karst_world_set_material(world, KARST_SAND, &sand, NULL);
}

TEST(material_edits_without_memory_change_nothing) {
    test_starve(sandy_world, remove_sand);
    test_starve(sandy_world, unblend_sand);
}

TEST_MAIN(T(a_world_takes_255_materials_and_no_more),
          T(a_changed_material_changes_what_digging_costs),
          T(a_removed_material_leaves_all_it_had_to_its_heir),
          T(paint_sums_to_255_whether_or_not_a_material_blends), T(strata_lie_where_they_are_set),
          T(material_edits_without_memory_change_nothing))
