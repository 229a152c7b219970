// What a mover meets besides the ground: the game's obstacles, plants and banks. And places to
// stand.
#include <karst/foliage.h>
#include <karst/water.h>

#include "base/error.h"
#include "player.h"

#define REACH 0.36 // The default mover's radius and skin.

static karst_obstacle crate(int32_t id, karst_point at, karst_point size_m) {
    return (karst_obstacle){.kind = KARST_OBSTACLE_BOX, .id = id, .at = at, .size_m = size_m};
}

static player among(const karst_world *world, karst_point feet, const karst_obstacle *obstacles,
                    size_t count) {
    player p = player_at(feet);
    p.def.obstacles = obstacles;
    p.def.obstacle_count = count;
    land(&p, world);
    return p;
}

TEST(each_kind_of_obstacle_stops_a_mover_at_any_speed) {
    karst_world *world = test_flat_world(NULL);
    const karst_obstacle walls[] = {
        crate(1, P(21, 1, 20), P(2, 2, 8)),
        {KARST_OBSTACLE_CAPSULE, 2, P(20.5, 0, 20), P(20.5, 3, 20), .radius_m = 0.5},
        {KARST_OBSTACLE_TRIANGLE, 3, P(20, -1, 10), P(20, -1, 30), P(20, 9, 20), .radius_m = 0},
        {KARST_OBSTACLE_BOX, 4, P(21, 1, 20), .size_m = P(8, 2, 2), .rotation = {0, 3, 0, 3}}};
    for (size_t i = 0; i < KS_COUNT(walls); i++) {
        for (int speed = 3; speed <= 3000; speed *= 1000) {
            player p = among(world, P(18, 0.1, 20), &walls[i], 1);
            run(&p, world, speed, 0, speed == 3 ? 60 : 1);
            assert_near(p.mover.feet.x, 20 - REACH, 0.005);
            assert_true(p.mover.hit_wall && p.mover.grounded);
            assert_int_equal(p.mover.hit_obstacle, walls[i].id);
        }
    }
    karst_world_destroy(world);
}

TEST(it_steps_onto_a_low_crate_rides_a_lift_and_is_pushed_by_a_door) {
    karst_world *world = test_flat_world(NULL);
    karst_obstacle things[] = {crate(7, P(22, 0, 20), P(4, 0.6, 4))};
    player p = among(world, P(18, 0.1, 20), things, 1);
    assert_int_equal(p.mover.ground_obstacle, 0);
    run(&p, world, 4, 0, 60);
    assert_near(p.mover.feet.y, 0.31, 0.005);
    assert_int_equal(p.mover.ground_obstacle, 7);

    for (int i = 0; i < 100; i++, frame(&p, SNAP(world), 0, 0)) things[0].at.y += 0.03;
    assert_near(p.mover.feet.y, 3.31, 0.005);

    things[0] = crate(8, P(9, 1, 20), P(0.2, 2, 4));
    p = among(world, P(10, 0.1, 20), things, 1);
    for (int i = 0; i < 100; i++, frame(&p, SNAP(world), 0, 0)) things[0].at.x += 0.03;
    assert_near(p.mover.feet.x, 12.1 + REACH, 0.01);
    assert_near(p.mover.feet.y, 0.01, 0.005);
    karst_world_destroy(world);
}

// A fence of 100 posts at x = 20, of which it gives those in the box.
static size_t find_posts(void *user, const karst_box *box, karst_obstacle *obstacles,
                         size_t capacity) {
    size_t count = 0;
    ++*(int *)user;
    for (int i = 0; i < 100; i++) {
        const karst_point foot = P(20, 0, 15 + 0.1 * i);
        if (!ks_boxes_touch(ks_box_grow(*box, 0.1), (karst_box){foot, foot})) continue;
        if (count < capacity)
            obstacles[count] = (karst_obstacle){KARST_OBSTACLE_CAPSULE, i + 1, foot,
                                                ks_add(foot, P(0, 2, 0)), .radius_m = 0.1};
        count++;
    }
    return count;
}

TEST(a_callback_is_asked_again_until_its_obstacles_fit) {
    karst_world *world = test_flat_world(NULL);
    int calls = 0;
    player p = dropped(world, P(10, 0.1, 20));
    p.def.find_obstacles = find_posts;
    p.def.user = &calls;
    frame(&p, SNAP(world), 4, 0);
    assert_int_equal(calls, 1);
    run(&p, world, 4, 0, 200);
    assert_near(p.mover.feet.x, 19.9 - REACH, 0.01);
    assert_in_range(p.mover.hit_obstacle, 50, 52);
    assert_true(calls > 201);

    const karst_obstacle flat = crate(1, P(0, 0, 0), P(1, 0, 1));
    p.def.obstacles = &flat;
    p.def.obstacle_count = 1;
    assert_fails(karst_snapshot_move(SNAP(world), &p.def, &p.mover, P(0, 0, 0), &test_error),
                 KARST_ERR_ARGUMENT, "size");
    karst_world_destroy(world);
}

TEST(a_trunk_is_met_only_by_those_who_ask) {
    karst_world *world = test_flat_world(NULL);
    karst_plant_kind kind = karst_plant_kind_default();
    strcpy(kind.name, "oak");
    kind.collision_radius_m = 0.25;
    kind.collision_height_m = 3;
    karst_plant_def oak = karst_plant_def_default(0, P(32.2, 0, 20));
    oak.scale = 2;
    uint64_t id, met;
    assert_ok(karst_world_add_plant_kind(world, &kind, &oak.kind, &test_error));
    assert_ok(karst_world_add_plant(world, &oak, &id, &test_error));

    // It is 0.5 m in radius and 6 m high, and reaches over the border of its tile.
    karst_hit hit;
    const karst_ray level = {P(-500, 2, 20), P(3, 0, 0), HUGE_VAL};
    assert_ok(karst_snapshot_raycast_with_plants(SNAP(world), &level, &hit, &met, &test_error));
    assert_near(hit.distance_m, 531.7, 1e-3);
    assert_near(hit.normal.x, -1, 1e-3);
    assert_true(met == id && hit.part == KARST_PART_PLANT);
    assert_false(cast(SNAP(world), level.from, level.direction, HUGE_VAL).found);
    for (int beside = 0; beside <= 1; beside++) {
        const karst_ray down = {P(32.2 + beside, 50, 20), P(0, -1, 0), HUGE_VAL};
        assert_ok(karst_snapshot_raycast_with_plants(SNAP(world), &down, &hit, &met, &test_error));
        assert_near(hit.at.y, beside ? 0 : 6, 0.005);
        assert_true(met == (beside ? 0 : id));
    }
    for (int asks = 0; asks <= 1; asks++) {
        player p = dropped(world, P(30, 0.1, 20));
        p.def.plants = asks;
        run(&p, world, 4, 0, 60);
        assert_near(p.mover.feet.x, asks ? 31.7 - REACH : 34, 0.01);
    }
    karst_world_destroy(world);
}

// Swims east at the surface of a pool with upright walls, and tells whether it got out.
static bool climbs_out(double level_m, double bank_m, double hertz) {
    karst_world *world = test_flat_world(NULL);
    const karst_dig_def pit =
        karst_dig_def_default(karst_turned_box(P(20, 0, 20), P(8, 8, 8), P(0, 0, 0)));
    assert_ok(karst_world_dig(world, &pit, NULL, &test_error));
    assert_ok(karst_world_fill_basin(world, P(20, -3, 20), level_m, NULL, &test_error));
    karst_mover_def def = karst_mover_def_default();
    def.bank_m = bank_m;
    karst_mover mover = karst_mover_at(P(22, level_m - 1.3, 20));
    for (int i = 0; i < 4 * hertz; i++) {
        const karst_point before = mover.feet;
        const double sinks = mover.feet.y > level_m - 1.3 ? 1.0 : 0.0;
        assert_ok(karst_snapshot_move(SNAP(world), &def, &mover, P(2 / hertz, -sinks / hertz, 0),
                                      &test_error));
        assert_true(mover.feet.y - before.y < 0.4 + 2 / hertz);
    }
    karst_world_destroy(world);
    return mover.grounded && !mover.climbing && mover.feet.x > 25 && fabs(mover.feet.y) < 0.02;
}

TEST(a_swimmer_climbs_a_low_bank_and_no_high_one) {
    assert_true(climbs_out(-0.5, 0.6, 60));
    assert_true(climbs_out(-0.5, 0.6, 10));
    assert_true(climbs_out(-1.4, 1.5, 144));
    assert_false(climbs_out(-0.9, 0.6, 60));
    assert_false(climbs_out(-0.2, 0.0, 60));
}

static karst_stand stand_near(const karst_world *world, const karst_mover_def *def,
                              karst_point point, double max_m) {
    karst_stand stand = {.size = sizeof stand};
    assert_ok(karst_snapshot_find_stand(SNAP(world), def, point, max_m, &stand, &test_error));
    return stand;
}

TEST(the_nearest_place_to_stand_has_room_for_the_mover) {
    karst_world *world = test_flat_world(NULL);
    const karst_dig_def cellar =
        karst_dig_def_default(karst_turned_box(P(20, -7.5, 20), P(6, 1, 6), P(0, 0, 0)));
    assert_ok(karst_world_dig(world, &cellar, NULL, &test_error));

    // The cellar is 1 m high, with its floor at -8 m.
    karst_mover_def def = karst_mover_def_default();
    karst_stand stand = stand_near(world, &def, P(20, -6, 20), 16);
    assert_near(ks_length(ks_sub(stand.feet, P(20, 0.01, 20))), 0, 0.01);
    assert_near(stand.distance_m, 6.01, 0.01);
    assert_int_equal(stand.material, KARST_GRASS);
    assert_false(stand_near(world, &def, P(20, -6, 20), 5.5).found);
    def.height_m = 0.8;
    assert_near(stand_near(world, &def, P(20, -6, 20), 16).feet.y, -8, 0.05);

    const karst_obstacle shed = crate(1, P(40, 5, 40), P(2, 10, 20));
    def.obstacles = &shed;
    def.obstacle_count = 1;
    assert_near(stand_near(world, &def, P(40.5, 0, 40), 16).feet.x, 41 + REACH + 0.125, 0.15);
    assert_fails(karst_snapshot_find_stand(SNAP(world), NULL, P(0, 0, 0), 65, &stand, &test_error),
                 KARST_ERR_ARGUMENT, "max");
    karst_world_destroy(world);
}

TEST(a_mover_stays_on_each_place_that_is_found_in_rough_ground) {
    uint64_t seed = 9;
    karst_world *world = rough_world(NULL, seed);
    for (int i = 0; i < 40; i++) {
        const karst_point point = random_point(&seed, (karst_box){{-10, -8, -10}, {10, 8, 10}});
        const karst_stand stand = stand_near(world, NULL, point, 30);
        assert_true(stand.found);
        player p = player_at(stand.feet);
        assert_false(overlap_of(&p, SNAP(world)).found);
        run(&p, world, 0, 0, 20);
        assert_true(p.mover.grounded);
        assert_near(ks_length(ks_sub(p.mover.feet, stand.feet)), 0, 0.03);
    }
    karst_world_destroy(world);
}

TEST_MAIN(T(each_kind_of_obstacle_stops_a_mover_at_any_speed),
          T(it_steps_onto_a_low_crate_rides_a_lift_and_is_pushed_by_a_door),
          T(a_callback_is_asked_again_until_its_obstacles_fit),
          T(a_trunk_is_met_only_by_those_who_ask), T(a_swimmer_climbs_a_low_bank_and_no_high_one),
          T(the_nearest_place_to_stand_has_room_for_the_mover),
          T(a_mover_stays_on_each_place_that_is_found_in_rough_ground))
