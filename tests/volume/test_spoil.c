// Loose ground that slumps, digs that take only some materials, and the material at a point.
#include <karst/query.h>

#include "falls.h"

static karst_edit_report settle(karst_world *world, karst_shape shape, double repose_deg) {
    karst_settle_def def = karst_settle_def_default(shape);
    def.repose_deg = repose_deg;
    return use(world, KARST_VOLUME_SETTLE, &def);
}

static double ground_under(const karst_world *world, karst_point from) {
    while (!solid(world, from)) from.y -= 0.01;
    return from.y;
}

static void assert_conserved(const dense *before, const karst_world *world) {
    dense after = *before;
    after.samples = malloc(after.count * sizeof *after.samples);
    dense_reread(&after, world);
    const karst_edit_report none = {.size = sizeof none};
    check_accounts(before, &after, &none);
    free(after.samples);
}

// A cone of volume V and slope s is (3 V s^2 / pi)^(1/3) high.
static void assert_cone(const karst_world *world, karst_point foot, double volume,
                        double repose_deg) {
    const double slope = tan(repose_deg * PI / 180.0),
                 height = cbrt(3.0 * volume * slope * slope / PI);
    for (int i = 0; i < 12; i++) {
        const double share = i & 1 ? 0.7 : 0.3, out = share * height / slope, turn = 0.55 * i;
        const karst_point over = {foot.x + out * cos(turn), foot.y + height + 0.3,
                                  foot.z + out * sin(turn)};
        assert_near(ground_under(world, over) - foot.y, (1.0 - share) * height,
                    fmax(0.1, 0.025 * height));
    }
}

TEST(a_column_of_sand_slumps_to_a_cone_of_its_volume) {
    for (int degrees = 25; degrees <= 45; degrees += 10) {
        karst_world *world = test_flat_world(NULL);
        const double volume =
            fill(world, karst_cylinder(P(32, 0, 32), P(32, 7, 32), 1.0), KARST_SAND).change_m3;
        const uint64_t standing = test_hash(world);
        dense before = dense_around(world, P(32, 2, 32), 36);
        const karst_edit_report report = settle(world, karst_ball(P(32, 0, 32), 8.0), degrees);
        assert_true(report.samples > 0 && report.change_m3 == 0.0);
        assert_conserved(&before, world);
        assert_cone(world, P(32, 0, 32), volume, degrees);
        assert_int_equal(karst_snapshot_material_at(NOW(world), P(34, 0.4, 32)), KARST_SAND);

        // What has settled stays as it is.
        const uint64_t settled = test_hash(world);
        settle(world, karst_ball(P(32, 0, 32), 8.0), degrees);
        assert_true(test_hash(world) == settled);
        assert_ok(karst_world_undo(world, &test_error));
        assert_true(test_hash(world) == standing);
        free(before.samples);
        karst_world_destroy(world);
    }
}

// These slide for long enough to go to the coarser grids.
TEST(a_great_heap_is_a_cone_too_and_a_thin_wall_holds_it) {
    karst_world *world = test_flat_world(NULL);
    const double volume =
        fill(world, karst_cylinder(P(32, 0, 32), P(32, 12, 32), 5.0), KARST_SAND).change_m3;
    const karst_shape around = slab(P(32, 5, 32), P(28, 16, 28));
    const karst_edit_report report = settle(world, around, 34.0);
    assert_true(report.change_m3 == 0.0 && report.material_change_m3[KARST_SAND] == 0.0);
    assert_cone(world, P(32, 0, 32), volume, 34.0);
    assert_int_equal(karst_snapshot_material_at(NOW(world), P(39, 1, 32)), KARST_SAND);
    assert_int_equal(settle(world, around, 34.0).samples, 0);

    for (int step = 0; step < 2; step++) {
        assert_ok(karst_world_undo(world, &test_error));
        const karst_shape wall = slab(P(39.1 + 0.25 * step, 2, 32), P(0.5, 4, 40));
        karst_world_begin_group(world, "Wall", NULL);
        fill(world, wall, KARST_ROCK);
        settle(world, around, 34.0);
        karst_world_end_group(world);
        assert_true(ground_under(world, P(38.5, 5, 32)) > 2.5);
        assert_near(ground_under(world, P(40.3, 5, 32)), 0.0, 0.03);
    }
    karst_world_destroy(world);
}

TEST(spoil_falls_and_slumps_in_a_cave_and_rock_stays) {
    karst_world *world = test_flat_world(NULL);
    dig(world, slab(P(32, -12, 32), P(12, 8, 12)));
    dig(world, slab(P(32, -20, 32), P(12, 4, 12))); // A second storey under it.
    const double volume = fill(world, karst_ball(P(32, -11, 32), 1.5), KARST_SOIL).change_m3;
    fill(world, karst_ball(P(36, -10, 36), 0.7), KARST_ROCK);
    dense before = dense_around(world, P(32, -12, 32), 42);
    settle(world, karst_ball(P(32, -13, 32), 8.0), 34.0);
    assert_conserved(&before, world);
    assert_cone(world, P(32, -16, 32), volume, 34.0);
    assert_false(solid(world, P(32, -11, 32)));
    assert_true(solid(world, P(36, -10, 36)) && solid(world, P(32, -7.8, 32)));
    assert_near(ground_under(world, P(32, -19, 32)), -22.0, 0.03);
    free(before.samples);
    karst_world_destroy(world);
}

TEST(only_loose_materials_slump_and_walls_hold_them) {
    karst_world *world = test_flat_world(NULL);
    fill(world, slab(P(32, 1.5, 32), P(2, 3, 2)), KARST_SAND);
    fill(world, slab(P(32, 1.5, 27), P(2, 3, 2)), KARST_SOIL);
    fill(world, slab(P(33.5, 2, 32), P(0.5, 5, 20)), KARST_ROCK);
    karst_settle_def def = karst_settle_def_default(karst_ball(P(32, 0, 32), 9.0));
    def.only[0] = KARST_SAND;
    use(world, KARST_VOLUME_SETTLE, &def);
    assert_false(solid(world, P(31.5, 2.5, 32)));
    assert_true(solid(world, P(31.5, 2.5, 27)) && solid(world, P(33.5, 4, 32)));
    assert_near(ground_under(world, P(34.4, 3, 32)), 0.0, 0.03);

    def.shape.radius_m = 40.0;
    assert_fails(karst_world_settle(world, &def, NULL, &test_error), KARST_ERR_LIMIT, "64 m");
    def.shape.radius_m = 4.0;
    def.only[5] = 99;
    assert_fails(karst_world_settle(world, &def, NULL, &test_error), KARST_ERR_ARGUMENT, "99");
    karst_world_destroy(world);
}

TEST(settling_any_ground_keeps_each_material) {
    karst_world *world = rolling_world(1, false), *twin = rolling_world(3, true);
    uint64_t seed = 3, twin_seed = 3;
    dense before = dense_around(world, P(0, 0, 0), 44);
    int moved = 0;
    for (int i = 0; i < 30; i++) {
        for (int k = 0; k < 2; k++) {
            random_edit(world, &seed, 2.5, 2.0);
            random_edit(twin, &twin_seed, 2.5, 2.0);
        }
        dense_reread(&before, world);
        const karst_shape shape = random_shape(&seed, P(0, 0, 0), 1.0, 4.0);
        twin_seed = seed;
        moved += settle(world, shape, 20 + i).samples > 0;
        settle(twin, shape, 20 + i);
        assert_conserved(&before, world);
        assert_true(test_hash(world) == test_hash(twin));
    }
    assert_true(moved > 20);
    free(before.samples);
    karst_world_destroy(world);
    karst_world_destroy(twin);
}

static karst_world *heap_world(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    fill(world, karst_ball(P(33, 3, 33), 0.8), KARST_SAND);
    return world;
}

static karst_result settle_heap(karst_world *world) {
    const karst_settle_def def = karst_settle_def_default(karst_ball(P(33, 3, 33), 1.5));
    return karst_world_settle(world, &def, NULL, NULL);
}

TEST(settling_survives_any_failed_allocation) {
    test_starve(heap_world, settle_heap);
}

// Grass reaches to 0.5 m, soil to 3 m, and then comes rock.
TEST(a_limited_dig_takes_only_its_materials) {
    karst_world *world = test_flat_world(NULL);
    karst_dig_def def = karst_dig_def_default(slab(P(32, -2, 32), P(4, 8, 4)));
    def.dry_run = true;
    const karst_edit_report all = use(world, KARST_VOLUME_DIG, &def);
    def.dry_run = false;
    def.only[3] = KARST_SOIL;
    const karst_edit_report soil = use(world, KARST_VOLUME_DIG, &def);
    assert_true(soil.change_m3 == all.material_change_m3[KARST_SOIL] && soil.change_m3 < -39.0);
    assert_true(solid(world, P(32, -0.2, 32)) && !solid(world, P(32, -2, 32)) &&
                solid(world, P(32, -3.2, 32)));

    // A poor pick spends no work on rock, and makes no step there.
    def = karst_dig_def_default(karst_ball(P(32, -5, 32), 1.0));
    def.max_hardness = 3.9;
    def.work = 2.0;
    assert_near(use(world, KARST_VOLUME_DIG, &def).left, 2.0, 0.0);
    assert_int_equal(karst_world_undo_count(world), 1);
    def.max_hardness = 4.0;
    assert_near(use(world, KARST_VOLUME_DIG, &def).material_change_m3[KARST_ROCK], -0.5, 0.001);

    def.only[0] = 77;
    assert_fails(karst_world_dig(world, &def, NULL, &test_error), KARST_ERR_ARGUMENT, "77");
    karst_world_destroy(world);
}

TEST(what_a_limited_dig_spares_falls_whole_however_small) {
    karst_world *world = test_flat_world(NULL);
    karst_paint_volume_def paint =
        karst_paint_volume_def_default(karst_ball(P(32, -2, 32), 0.2), KARST_ROCK);
    const double nugget = use(world, KARST_VOLUME_PAINT, &paint).material_change_m3[KARST_ROCK];
    karst_dig_def def = karst_dig_def_default(karst_ball(P(32, -1.75, 32), 1.0));
    def.max_hardness = 1.0;
    def.detach_m3 = 1.0;
    const karst_edit_report report = use(world, KARST_VOLUME_DIG, &def);
    assert_int_equal(report.piece_count, 1);
    assert_true(nugget > 0.0 && report.pieces[0]->material_m3[KARST_ROCK] == nugget);
    karst_world_destroy(world);
}

TEST(a_point_has_the_material_around_it) {
    karst_world *world = test_flat_world(NULL);
    fill(world, karst_ball(P(10, 5, 10), 1.0), KARST_SNOW);
    const struct {
        karst_point at;
        int32_t material;
    } cases[] = {{{5.1, 0.01, 5}, 0},
                 {{5.1, -0.01, 5}, KARST_GRASS},
                 {{5, -2, 5.2}, KARST_SOIL},
                 {{5, -9, 5}, KARST_ROCK},
                 {{5, -63.6, 5}, KARST_BEDROCK},
                 {{10.95, 5, 10}, KARST_SNOW},
                 {{-1, -2, 5}, 0},
                 {{NAN, 0, 0}, 0},
                 {{5, -1e300, 5}, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_int_equal(karst_snapshot_material_at(NOW(world), cases[i].at), cases[i].material);
    karst_world_destroy(world);
}

TEST_MAIN(T(a_column_of_sand_slumps_to_a_cone_of_its_volume),
          T(a_great_heap_is_a_cone_too_and_a_thin_wall_holds_it),
          T(spoil_falls_and_slumps_in_a_cave_and_rock_stays),
          T(only_loose_materials_slump_and_walls_hold_them),
          T(settling_any_ground_keeps_each_material), T(settling_survives_any_failed_allocation),
          T(a_limited_dig_takes_only_its_materials),
          T(what_a_limited_dig_spares_falls_whole_however_small),
          T(a_point_has_the_material_around_it))
