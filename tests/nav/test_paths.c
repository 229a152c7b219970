// Paths whose length and existence follow from the scene's geometry.
#include <errno.h>
#include <karst/foliage.h>
#include <karst/query.h>
#include <karst/save.h>
#include <karst/water.h>

#include "ways.h"

static const karst_point west = {6, 0, 16}, east = {26, 0, 16}, middle = {16, 0, 16};

static karst_nav_def sized(double radius_m, double height_m) {
    karst_nav_def def = karst_nav_def_default();
    def.radius_m = radius_m;
    def.height_m = height_m;
    return def;
}

TEST(open_ground_is_crossed_in_a_straight_line) {
    karst_world *world = yard(NULL, 1);
    karst_nav *nav = nav_around(world, NULL, middle, 30);
    uint64_t seed = 1;
    for (int i = 0; i < 200; i++) {
        const karst_point a = P(test_uniform(&seed, 1, 31), 0, test_uniform(&seed, 1, 31)),
                          b = P(test_uniform(&seed, 1, 31), 0, test_uniform(&seed, 1, 31));
        const way path = way_on(nav, ks_add(a, P(0, 1, 0)), b);
        assert_int_equal(path.count, 2);
        assert_near(ks_length(ks_sub(path.points[0], a)), 0, 0.002);
        assert_near(ks_length(ks_sub(path.points[1], b)), 0, 0.002);
    }
    karst_nav_destroy(nav);
    karst_world_destroy(world);
}

TEST(a_path_appears_through_a_new_tunnel_and_goes_when_it_is_plugged) {
    karst_world *world = walled_yard(NULL, 1);
    karst_nav *nav = nav_around(world, NULL, middle, 30);
    assert_int_equal(way_on(nav, west, east).count, 0);

    bore(world, P(13, 1.2, 16), P(19, 1.2, 16), 1.25);
    catch_up(nav, world);
    const way path = way_on(nav, west, east);
    assert_near(path.length_m, 20.0, 0.1);
    assert_true(can_walk(world, NULL, &path));
    assert_near(way_once(world, NULL, west, east).length_m, 20.0, 0.1);

    test_fill(world, P(16, 1, 16), 1.8, KARST_SOIL);
    catch_up(nav, world);
    assert_int_equal(way_on(nav, west, east).count, 0);
    assert_int_equal(way_once(world, NULL, west, east).count, 0);

    assert_ok(karst_world_undo(world, &test_error));
    catch_up(nav, world);
    assert_near(way_on(nav, west, east).length_m, path.length_m, 0);
    karst_nav_destroy(nav);
    karst_world_destroy(world);
}

TEST(a_round_tunnel_that_barely_fits_is_open_at_any_heading) {
    for (int degrees = 0; degrees <= 45; degrees += 9) {
        karst_world *world = yard(NULL, 1);
        const double angle = degrees * KS_PI / 180.0;
        const karst_point a = P(10.1, -5, 10.07),
                          b = ks_add(a, P(9 * cos(angle), 1, 9 * sin(angle)));
        bore(world, a, b, 1.1);
        const way path = way_once(world, NULL, a, b);
        assert_true(can_walk(world, NULL, &path));
        karst_world_destroy(world);
    }
}

TEST(each_agent_takes_the_nearest_door_that_it_fits) {
    karst_world *world = walled_yard(NULL, 1);
    dig_box(world, P(13, 0, 15.5), P(19, 1.0, 16.5));
    dig_box(world, P(13, 0, 20), P(19, 2.4, 21.8));
    dig_box(world, P(13, 0, 25), P(19, 4.5, 29.5));
    const double sizes[][3] = {{0.15, 0.5, 16}, {0.35, 1.8, 21}, {1.0, 3.5, 27}, {2.6, 5.5, 0}};
    for (size_t i = 0; i < KS_COUNT(sizes); i++) {
        const karst_nav_def def = sized(sizes[i][0], sizes[i][1]);
        const way path = way_once(world, &def, west, east);
        assert_true((path.count > 0) == (sizes[i][2] > 0));
        if (!path.count) continue;
        double furthest = 0;
        for (size_t k = 0; k < path.count; k++) furthest = fmax(furthest, path.points[k].z);
        assert_near(furthest, sizes[i][2], 1.0);
        assert_true(can_walk(world, &def, &path));
    }
    karst_world_destroy(world);
}

TEST(three_storeys_over_one_spot_each_have_their_path) {
    karst_world *world = yard(NULL, 1);
    bore(world, P(4, 1.5, 8), P(16, -3.5, 8), 1.5);
    bore(world, P(16, -3.5, 8), P(16, -3.5, 24), 1.5);
    bore(world, P(16, -3.5, 24), P(28, -8.5, 24), 1.5);
    bore(world, P(28, -8.5, 24), P(28, -8.5, 16), 1.5);
    bore(world, P(28, -8.5, 16), P(14, -8.5, 16), 1.5);
    karst_nav *nav = nav_around(world, NULL, middle, 30);
    // Each floor, and the way there along the tunnels' middle lines. A path cuts their corners.
    const double floors[][2] = {{0, 19.5}, {-5, 25.2}, {-10, 66.2}};
    for (size_t i = 0; i < KS_COUNT(floors); i++) {
        const way path = way_on(nav, P(1, 0, 5), P(16, floors[i][0] + 0.5, 16));
        assert_near(path.points[path.count - 1].y, floors[i][0], 0.1);
        assert_near(path.length_m / floors[i][1], 0.94, 0.07);
        assert_true(can_walk(world, NULL, &path));
    }
    karst_point nearest;
    assert_true(karst_nav_nearest(nav, P(16, -8.4, 16), 5, &nearest));
    assert_near(nearest.y, -10, 0.1);
    assert_false(karst_nav_nearest(nav, P(16, -20, 16), 5, &nearest));
    karst_nav_destroy(nav);
    karst_world_destroy(world);
}

TEST(slopes_and_steps_are_taken_only_within_their_limits) {
    for (int high = 0; high <= 1; high++) {
        karst_world *world = yard(NULL, 1);
        fill_box(world, P(15.875, -1, -1), P(33, high ? 0.625 : 0.375, 33), KARST_BRICK);
        const way path = way_once(world, NULL, west, P(26, 0.5, 16));
        assert_true(high ? !path.count : can_walk(world, NULL, &path));
        karst_world_destroy(world);
    }
    karst_world *house = yard(NULL, 1);
    for (int i = 0; i < 12; i++)
        fill_box(house, P(11.875 + 0.5 * i, -1, 13.875), P(28.125, 0.375 + 0.25 * i, 18.125),
                 KARST_BRICK);
    const way stairs = way_once(house, NULL, west, P(26, 3.125, 16));
    assert_true(can_walk(house, NULL, &stairs));
    karst_world_destroy(house);
    for (int degrees = 40; degrees <= 54; degrees += 14) {
        karst_world *world = yard(NULL, 1);
        uint16_t heights[33 * 33];
        const double gradient = tan(degrees * KS_PI / 180.0);
        for (int i = 0; i < 33 * 33; i++)
            heights[i] = (uint16_t)(32768 + 1024 * gradient * ks_clamp(i % 33 - 12, 0, 8));
        assert_ok(
            karst_world_write_heights(world, (karst_rect){0, 0, 33, 33}, heights, &test_error));
        const way path = way_once(world, NULL, west, P(26, 8 * gradient, 16));
        assert_true(degrees > 50 ? !path.count : can_walk(world, NULL, &path));
        karst_world_destroy(world);
    }
}

// Round a band from x = 12 to 20 that ends at z = 24, the way is 2 * 10 + 8 m.
TEST(a_dear_material_is_crossed_or_rounded_as_is_cheaper) {
    karst_world *world = yard(NULL, 1);
    const karst_paint_volume_def sand = karst_paint_volume_def_default(
        karst_turned_box(P(16, 0, 11), P(8, 2, 26), P(0, 0, 0)), KARST_SAND);
    assert_ok(karst_world_paint_volume(world, &sand, NULL, &test_error));
    const double cases[][2] = {{1, 20}, {1.3, 20}, {4, 28}, {HUGE_VAL, 28}};
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        karst_nav_def def = karst_nav_def_default();
        def.costs = &(karst_nav_cost){.cost = cases[i][0], .material = KARST_SAND};
        def.cost_count = 1;
        assert_near(way_once(world, &def, west, east).length_m, cases[i][1], 0.8);
    }
    karst_world_destroy(world);
}

TEST(water_is_waded_at_its_cost_and_only_while_it_is_shallow) {
    karst_world *world = yard(NULL, 1);
    uint16_t heights[33 * 33];
    for (int i = 0; i < 33 * 33; i++) {
        const int in = ks_min(ks_min(i % 33 - 12, 20 - i % 33), ks_min(i / 33, 24 - i / 33));
        heights[i] = (uint16_t)(32768 - 256 * ks_clamp(in, 0, 3));
    }
    assert_ok(karst_world_write_heights(world, (karst_rect){0, 0, 33, 33}, heights, &test_error));
    karst_nav_def def = karst_nav_def_default();
    def.water_cost = 6;
    karst_nav *nav = nav_around(world, &def, middle, 30);
    assert_near(way_on(nav, west, east).length_m, 20, 0.4);

    assert_ok(karst_world_fill_basin(world, P(16, -0.3, 16), -0.1, NULL, &test_error));
    catch_up(nav, world);
    assert_near(way_on(nav, west, east).length_m, 27.3, 1.2);
    def.water_cost = 1;
    assert_near(way_once(world, &def, west, east).length_m, 20, 0.4);
    def.max_water_m = 0.3;
    assert_near(way_once(world, &def, west, east).length_m, 26, 1.5);
    karst_nav_destroy(nav);
    karst_world_destroy(world);
}

TEST(a_tree_in_the_door_blocks_only_those_who_ask) {
    karst_world *world = walled_yard(NULL, 1);
    dig_box(world, P(13, 0, 15), P(19, 7, 17));
    karst_nav_def def = karst_nav_def_default();
    def.plants = true;
    karst_nav *nav = nav_around(world, &def, middle, 30);
    uint64_t tree;
    const karst_plant_def pine = karst_plant_def_default(KARST_PINE, middle);
    assert_ok(karst_world_add_plant(world, &pine, &tree, &test_error));
    karst_plant_kind kind = {.size = sizeof kind};
    karst_snapshot_plant_kind(SNAP(world), KARST_PINE, &kind);
    kind.collision_radius_m = 0.5;
    kind.collision_height_m = 5;
    assert_ok(karst_world_set_plant_kind(world, KARST_PINE, &kind, &test_error));
    catch_up(nav, world);
    assert_int_equal(way_on(nav, west, east).count, 0);
    assert_int_equal(way_once(world, NULL, west, east).count, 2);

    assert_ok(karst_world_remove_plant(world, tree, &test_error));
    catch_up(nav, world);
    assert_int_equal(way_on(nav, west, east).count, 2);
    assert_ok(karst_world_undo(world, &test_error));
    catch_up(nav, world);
    assert_int_equal(way_on(nav, west, east).count, 0);

    // A giant that shrinks frees all the ground that it took.
    karst_plant_move move = karst_plant_move_default();
    move.at = middle;
    for (int i = 0; i < 2; i++) {
        move.scale = i ? 0.1 : 5;
        assert_ok(karst_world_move_plant(world, tree, &move, &tree, &test_error));
        catch_up(nav, world);
    }
    karst_nav *fresh = nav_around(world, &def, middle, 30);
    assert_int_equal(mesh_hash(nav), mesh_hash(fresh));
    karst_nav_destroy(fresh);
    karst_nav_destroy(nav);
    karst_world_destroy(world);
}

TEST(a_partial_path_ends_at_the_wall_and_a_short_reach_misses_the_far_door) {
    karst_world *world = walled_yard(NULL, 1);
    karst_nav_path_def def = karst_nav_path_def_default(P(6, 0, 3), P(26, 0, 3));
    def.partial = true;
    karst_point *points;
    size_t count;
    assert_ok(karst_snapshot_find_path(SNAP(world), NULL, &def, &points, &count, &test_error));
    assert_near(points[count - 1].x, 14 - 0.35, 0.4);
    assert_near(points[count - 1].z, 3, 0.1);
    karst_nav_path_free(points);

    dig_box(world, P(13, 0, 28), P(19, 3, 30));
    assert_near(way_once(world, NULL, def.from, def.to).length_m, 2 * hypot(8, 25.4) + 4, 1);
    def.partial = false;
    def.reach_m = 8;
    assert_ok(karst_snapshot_find_path(SNAP(world), NULL, &def, &points, &count, &test_error));
    assert_null(points);
    karst_world_destroy(world);
}

TEST(paths_are_as_good_100_km_out) {
    karst_world_def def = test_flat_def();
    def.origin_x_m = -100000;
    def.origin_z_m = 100000;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    const karst_point by = P(-100000, 0, 100000);
    fill_box(world, ks_add(by, P(14, -1, -1)), ks_add(by, P(18, 6, 65)), KARST_ROCK);
    bore(world, ks_add(by, P(13, 1.2, 16)), ks_add(by, P(19, 1.2, 16)), 1.25);
    const way path = way_once(world, NULL, ks_add(by, west), ks_add(by, east));
    assert_near(path.length_m, 20, 0.1);
    assert_true(can_walk(world, NULL, &path));

    karst_nav *nav;
    assert_ok(karst_nav_create(SNAP(world), NULL, &nav, &test_error));
    assert_fails(karst_nav_set_anchors(nav, &(karst_anchor){by, 8}, 1, &test_error),
                 KARST_ERR_LIMIT, "`origin`");
    karst_nav_destroy(nav);
    karst_world_destroy(world);
}

TEST(bad_definitions_are_refused_by_name) {
    karst_world *world = yard(NULL, 1);
    karst_nav *nav;
    karst_nav_def def = sized(1.0, 1.5);
    assert_fails(karst_nav_create(SNAP(world), &def, &nav, &test_error), KARST_ERR_ARGUMENT,
                 "height");
    def = sized(NAN, 2);
    assert_fails(karst_nav_create(SNAP(world), &def, &nav, &test_error), KARST_ERR_ARGUMENT,
                 "radius");
    def = sized(0.3, 2);
    def.costs = &(karst_nav_cost){.cost = 0.5, .material = KARST_SAND};
    def.cost_count = 1;
    assert_fails(karst_nav_create(SNAP(world), &def, &nav, &test_error), KARST_ERR_ARGUMENT,
                 "cost");
    def = sized(0.35, 2);
    def.max_tiles = 16;
    assert_ok(karst_nav_create(SNAP(world), &def, &nav, &test_error));
    assert_ok(karst_nav_set_anchors(nav, &(karst_anchor){middle, 1000}, 1, &test_error));
    assert_fails(karst_nav_update(nav, SNAP(world), &test_error), KARST_ERR_LIMIT, "`max_tiles`");
    const karst_nav_path_def path = karst_nav_path_def_default(west, P(NAN, 0, 0));
    karst_point *points;
    size_t count;
    assert_fails(karst_nav_find_path(nav, &path, &points, &count, &test_error), KARST_ERR_ARGUMENT,
                 "to");
    karst_nav_destroy(nav);
    karst_world_destroy(world);
}

static int read_unless(void *is_down, void *file, uint64_t offset, void *data, size_t bytes) {
    return *(bool *)is_down ? EIO : karst_files_system()->read(NULL, file, offset, data, bytes);
}

TEST(a_path_over_ground_that_cannot_be_read_is_an_error) {
    karst_world_def def = test_flat_def();
    def.width = 2049, def.height = 257;
    karst_world *world = test_hills(def, 0.5, 1);
    assert_ok(karst_world_save(world, test_path("w.karst"), NULL, false, &test_error));
    karst_world_destroy(world);
    bool is_down = false;
    karst_files files = karst_files_default();
    files.user = &is_down, files.read = read_unless;
    karst_context_def hooks = karst_context_def_default();
    hooks.files = &files, hooks.threads = 1;
    karst_open_def open = karst_open_def_default();
    open.memory_bytes = 1;
    assert_ok(karst_context_create(&hooks, &open.context, &test_error));
    assert_ok(karst_world_open(test_path("w.karst"), &open, &world, &test_error));
    karst_nav *nav = nav_around(world, NULL, middle, 12);

    is_down = true;
    assert_ok(karst_context_limit_colliders(open.context, 0, &test_error));
    const karst_nav_path_def path = karst_nav_path_def_default(west, east);
    karst_point *points;
    size_t count;
    assert_fails(karst_nav_find_path(nav, &path, &points, &count, &test_error), KARST_ERR_IO,
                 "that is the");
    is_down = false;
    assert_true(way_on(nav, west, east).count >= 2);
    karst_nav_destroy(nav);
    karst_world_destroy(world);
    karst_context_release(open.context);
}

TEST_MAIN(T(a_path_over_ground_that_cannot_be_read_is_an_error),
          T(open_ground_is_crossed_in_a_straight_line),
          T(a_path_appears_through_a_new_tunnel_and_goes_when_it_is_plugged),
          T(a_round_tunnel_that_barely_fits_is_open_at_any_heading),
          T(each_agent_takes_the_nearest_door_that_it_fits),
          T(three_storeys_over_one_spot_each_have_their_path),
          T(slopes_and_steps_are_taken_only_within_their_limits),
          T(a_dear_material_is_crossed_or_rounded_as_is_cheaper),
          T(water_is_waded_at_its_cost_and_only_while_it_is_shallow),
          T(a_tree_in_the_door_blocks_only_those_who_ask),
          T(a_partial_path_ends_at_the_wall_and_a_short_reach_misses_the_far_door),
          T(paths_are_as_good_100_km_out), T(bad_definitions_are_refused_by_name))
