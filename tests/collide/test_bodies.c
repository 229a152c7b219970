#include "ground.h"

static karst_world *world;
static test_soup soup;

static void tear_down(void) {
    test_soup_free(&soup);
    karst_world_destroy(world);
}

static const karst_snapshot *scene(void) {
    if (!world) {
        world = rough_world(NULL, 11);
        soup = drawn_triangles(SNAP(world));
        atexit(tear_down);
    }
    return SNAP(world);
}

// Spheres, upright capsules and slanted ones, near the surface.
static karst_body random_body(uint64_t *seed, int i, double lowest, double highest) {
    karst_point at = random_point(seed, (karst_box){{-10, lowest, -10}, {10, highest, 10}});
    at.y += karst_snapshot_height(scene(), at.x, at.z);
    const karst_point axis = i % 3 == 0   ? P(0, 0, 0)
                             : i % 3 == 1 ? P(0, 1.1, 0)
                                          : random_direction(seed);
    return karst_body_capsule(at, ks_add(at, axis), test_uniform(seed, 0.05, 0.8));
}

static karst_box box_around(karst_point a, karst_point b, double by) {
    return ks_box_grow(ks_box_join((karst_box){a, a}, (karst_box){b, b}), by);
}

static double distance_within(karst_point a, karst_point b, double reach) {
    test_soup some = soup_near(&soup, box_around(a, b, reach));
    const double distance = slow_distance(&some, a, b);
    test_soup_free(&some);
    return distance;
}

TEST(closest_points_agree_with_brute_force) {
    uint64_t seed = 1;
    for (int i = 0; i < 60; i++) {
        const karst_point p = i % 6 ? random_body(&seed, 0, -5, 5).a
                                    : ks_scale(random_direction(&seed), i % 12 ? 60.0 : 3000.0);
        karst_hit hit;
        assert_ok(karst_snapshot_closest_point(scene(), p, HUGE_VAL, &hit, &test_error));
        const double want = distance_within(p, p, hit.distance_m + 0.1);
        assert_true(hit.found);
        assert_near(hit.distance_m, want, 1e-9);
        assert_near(ks_length(ks_sub(hit.at, p)), want, 1e-9);
        assert_near(distance_within(hit.at, hit.at, 0.1), 0.0, 1e-9);
        assert_int_equal(hit.inside, slow_inside(&soup, p));
        assert_ok(karst_snapshot_closest_point(scene(), p, want * 0.999, &hit, &test_error));
        assert_false(hit.found);
    }
}

TEST(overlaps_agree_with_brute_force) {
    uint64_t seed = 2;
    int apart = 0, touching = 0, buried = 0;
    for (int i = 0; i < 120; i++) {
        const karst_body body = random_body(&seed, i, -2.0, 1.5);
        karst_hit hit;
        assert_ok(karst_snapshot_overlap(scene(), &body, &hit, &test_error));
        const double gap = distance_within(body.a, body.b, body.radius_m);
        const bool inside = gap < 1e-7 || slow_inside(&soup, body.a);
        assert_int_equal(hit.found, inside || gap <= body.radius_m);
        assert_int_equal(hit.inside, inside);
        if (inside) assert_true(hit.distance_m >= body.radius_m - 1e-9);
        if (hit.found && !inside) assert_near(hit.distance_m, body.radius_m - gap, 1e-7);
        apart += !hit.found, touching += hit.found && !inside,
            buried += inside && gap > body.radius_m;
    }
    assert_true(apart > 10 && touching > 10 && buried > 10);
}

TEST(sweeps_agree_with_brute_force) {
    uint64_t seed = 3;
    int hits = 0, misses = 0;
    for (int i = 0; i < 90; i++) {
        const karst_body body = random_body(&seed, i, 0.5, 2.5);
        karst_point direction = i % 5 ? random_direction(&seed) : P(0, -1, 0);
        direction.y = -fabs(direction.y);
        const double max_m = 3.0;
        const karst_point by = ks_scale(direction, max_m);
        test_soup some = soup_near(
            &soup, ks_box_join(box_around(body.a, body.b, body.radius_m),
                               box_around(ks_add(body.a, by), ks_add(body.b, by), body.radius_m)));
        // Moving by the room that there is can never pass a triangle.
        double moved = 0.0;
        while (moved <= max_m) {
            const karst_point at = ks_scale(direction, moved);
            const double room =
                slow_distance(&some, ks_add(body.a, at), ks_add(body.b, at)) - body.radius_m;
            if (room < 1e-5) break;
            moved += room;
        }
        karst_hit hit;
        assert_ok(karst_snapshot_sweep(scene(), &body, direction, max_m, &hit, &test_error));
        if (moved > max_m) {
            assert_false(hit.found);
            misses++;
        } else if (moved > 0.0) {
            const karst_point at = ks_scale(direction, hit.distance_m);
            assert_true(hit.found && !hit.inside && ks_dot(hit.normal, direction) < 0.0);
            assert_near(hit.distance_m, moved, 1e-3);
            assert_near(slow_distance(&some, ks_add(body.a, at), ks_add(body.b, at)), body.radius_m,
                        1e-7);
            assert_near(slow_distance(&some, hit.at, hit.at), 0.0, 1e-9);
            hits++;
        }
        test_soup_free(&some);
    }
    assert_true(hits > 25 && misses > 5);
}

TEST(a_body_that_overlaps_can_leave_but_not_go_deeper) {
    karst_world *flat = test_flat_world(NULL);
    const karst_body body = karst_body_sphere(P(20.1, 0.3, 20.2), 0.5);
    karst_hit hit;
    assert_ok(karst_snapshot_sweep(SNAP(flat), &body, P(0, 1, 0), HUGE_VAL, &hit, &test_error));
    assert_false(hit.found);
    assert_ok(karst_snapshot_sweep(SNAP(flat), &body, P(0, -1, 0), 1.0, &hit, &test_error));
    assert_true(hit.found && hit.inside && hit.distance_m == 0.0);
    assert_near(hit.normal.y, 1.0, 1e-9);
    const karst_body sunk = karst_body_capsule(P(20, -3, 20), P(20, -2, 20), 0.5);
    assert_ok(karst_snapshot_overlap(SNAP(flat), &sunk, &hit, &test_error));
    assert_near(hit.distance_m, 3.5, 0.005);
    assert_near(hit.normal.y, 1.0, 1e-9);
    karst_world_destroy(flat);
}

static karst_result collect(void *user, const karst_triangle *triangles, size_t count,
                            karst_error *error) {
    (void)error;
    cast(scene(), P(0, 20, 0), P(0, -1, 0), HUGE_VAL); // A callback may query.
    for (size_t i = 0; i < count; i++)
        test_soup_add_triangle(user, triangles[i].corners[0], triangles[i].corners[1],
                               triangles[i].corners[2]);
    return KARST_OK;
}

static karst_result refuse(void *user, const karst_triangle *triangles, size_t count,
                           karst_error *error) {
    (void)triangles, (void)count;
    ++*(int *)user;
    return karst_error_set(error, KARST_ERR_CANCELLED, "enough");
}

// Does not depend on the order of the triangles, or on which corner comes first.
static uint64_t fingerprint(const test_soup *triangles) {
    uint64_t sum = 0;
    for (size_t i = 0; i < triangles->count; i++) {
        for (int k = 0; k < 3; k++) {
            uint64_t hash = 0;
            for (int n = 0; n < 9; n++)
                hash = ks_mix64(
                    hash +
                    (uint64_t)(int64_t)(1e9 *
                                        ks_axis(triangles->triangles[i][(k + n / 3) % 3], n % 3)));
            sum += hash;
        }
    }
    return sum;
}

TEST(the_triangles_in_a_box_are_exactly_those_drawn) {
    uint64_t seed = 4;
    for (int i = 0; i < 30; i++) {
        const karst_body ends = random_body(&seed, i, -1, 1);
        const karst_box box = i ? box_around(ends.a, ends.b, 4.0 * ends.radius_m) : karst_box_all();
        test_soup got = {0}, want = soup_near(&soup, box);
        assert_ok(karst_snapshot_triangles(scene(), box, collect, &got, &test_error));
        assert_int_equal(got.count, want.count);
        assert_true(fingerprint(&got) == fingerprint(&want));
        if (!i) assert_true(got.count > 50000 && !test_soup_leak(&got));
        test_soup_free(&got);
        test_soup_free(&want);
    }
    int calls = 0;
    assert_fails(karst_snapshot_triangles(scene(), karst_box_all(), refuse, &calls, &test_error),
                 KARST_ERR_CANCELLED, "enough");
    assert_int_equal(calls, 1);
}

TEST(bad_bodies_are_named) {
    karst_hit hit;
    const karst_body none = karst_body_sphere(P(0, 0, 0), 0.0),
                     ball = karst_body_sphere(P(0, 0, 0), 1.0);
    const karst_body endless = karst_body_capsule(P(0, 0, 0), P(0, 1e5, 0), 1.0);
    assert_fails(karst_snapshot_overlap(scene(), &none, &hit, &test_error), KARST_ERR_ARGUMENT,
                 "radius");
    assert_fails(karst_snapshot_overlap(scene(), &endless, &hit, &test_error), KARST_ERR_ARGUMENT,
                 "long");
    assert_fails(karst_snapshot_sweep(scene(), &ball, P(0, 0, 0), 1, &hit, &test_error),
                 KARST_ERR_ARGUMENT, "direction");
    assert_fails(karst_snapshot_closest_point(scene(), P(0, NAN, 0), 1, &hit, &test_error),
                 KARST_ERR_ARGUMENT, "point");
    assert_fails(karst_snapshot_triangles(scene(), ks_box_none(), collect, NULL, &test_error),
                 KARST_ERR_ARGUMENT, "box");
}

TEST_MAIN(T(closest_points_agree_with_brute_force), T(overlaps_agree_with_brute_force),
          T(sweeps_agree_with_brute_force), T(a_body_that_overlaps_can_leave_but_not_go_deeper),
          T(the_triangles_in_a_box_are_exactly_those_drawn), T(bad_bodies_are_named))
