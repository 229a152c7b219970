#include "collide/cache.h"
#include "ground.h"

static const karst_box around = {{-14, -8, -14}, {14, 8, 14}};

static karst_context *context_with(bool plain) {
    karst_context_def def = karst_context_def_default();
    def.threads = 1;
    def.plain_kernels = plain;
    karst_context *context;
    assert_ok(karst_context_create(&def, &context, &test_error));
    return context;
}

TEST(rays_agree_with_brute_force_over_the_drawn_triangles) {
    karst_world *world = rough_world(NULL, 1);
    test_soup soup = drawn_triangles(SNAP(world));
    uint64_t seed = 2;
    int hits = 0, inside = 0;
    for (int i = 0; i < 200; i++) {
        const karst_point direction = random_direction(&seed);
        const karst_point from =
            ks_sub(random_point(&seed, around), ks_scale(direction, i % 4 ? 0.0 : 300.0));
        const double want = slow_ray(&soup, from, direction);
        const karst_hit hit = cast(SNAP(world), from, ks_scale(direction, 7.0), HUGE_VAL);
        assert_int_equal(hit.found, want < HUGE_VAL);
        if (!hit.found) continue;
        hits++, inside += hit.inside;
        assert_near(hit.distance_m, want, 1e-8);
        assert_near(ks_length(ks_sub(hit.at, ks_add(from, ks_scale(direction, want)))), 0, 1e-8);
        assert_near(ks_length(hit.normal), 1.0, 1e-12);
        assert_int_equal(ks_dot(hit.normal, direction) > 0.0, hit.inside);
        if (i % 5 == 0) assert_int_equal(hit.inside, slow_inside(&soup, from));
        assert_false(cast(SNAP(world), from, direction, want - 1e-6).found);
        assert_true(cast(SNAP(world), from, direction, want + 1e-6).found);
    }
    assert_true(hits > 100 && inside > 20 && inside < hits - 20);
    test_soup_free(&soup);
    karst_world_destroy(world);
}

// From inside a closed surface every ray must hit, so a miss is a leak.
static void aim_at_every_seam(double origin_m) {
    karst_world_def def = test_flat_def();
    def.origin_x_m = def.origin_z_m = origin_m - 32.0;
    karst_world *world = test_hills(def, 3.0, 5);
    const karst_point centre = {origin_m, -16.0, origin_m}; // Eight nodes meet here.
    test_dig(world, centre, 2.6);
    const double radius = 3.2;
    karst_extract_def level = karst_extract_def_default();
    level.levels = KARST_LEVELS_ONE;
    level.select = (karst_box){ks_sub(centre, P(8, 8, 8)), ks_add(centre, P(8, 8, 8))};
    test_soup soup = test_extract(SNAP(world), &level);
    assert_true(soup.count > 3000);
    for (size_t i = 0; i < soup.count; i++) {
        const karst_point *t = soup.triangles[i];
        const karst_point targets[] = {t[i % 3], ks_scale(ks_add(t[i % 3], t[(i + 1) % 3]), 0.5)};
        for (int k = 0; k < 2; k++) {
            const karst_point p = targets[k];
            // Directions with no, one and two zero components, all from within the ball.
            const karst_point starts[] = {centre,
                                          {p.x, centre.y, centre.z},
                                          {centre.x, p.y, centre.z},
                                          {p.x, p.y, centre.z},
                                          {centre.x, p.y, p.z},
                                          {p.x, centre.y, p.z}};
            for (size_t s = 0; s < 6; s++) {
                if (ks_length(ks_sub(starts[s], centre)) > 2.2) continue;
                const karst_point to = ks_sub(p, starts[s]);
                const karst_hit hit = cast(SNAP(world), starts[s], to, 2.0 * radius);
                assert_true(hit.found && !hit.inside);
                assert_near(hit.distance_m, ks_length(to), 1e-6);
            }
        }
    }
    // Along the borders of nodes, and the planes one cell below them.
    uint64_t seed = 9;
    for (int i = 0; i < 3000; i++) {
        karst_point direction = random_direction(&seed);
        *(i % 3 == 0   ? &direction.x
          : i % 3 == 1 ? &direction.y
                       : &direction.z) = i & 1 ? 0.0 : -0.0;
        const double back = i & 4 ? 0.25 : 0.0;
        assert_true(
            cast(SNAP(world), ks_sub(centre, P(back, back, back)), direction, radius).found);
    }
    test_soup_free(&soup);
    karst_world_destroy(world);
}

TEST(rays_do_not_slip_through_shared_edges) {
    aim_at_every_seam(0.0);
    aim_at_every_seam(-100000.0);
}

TEST(a_ray_from_far_away_agrees) {
    karst_world *world = rough_world(NULL, 3);
    uint64_t seed = 4;
    for (int i = 0; i < 200; i++) {
        const karst_point at = random_point(&seed, (karst_box){{-6, 10, -6}, {6, 10, 6}});
        const karst_point down = i % 2 ? P(0, -1, 0) : P(0.1, -1, -0.2);
        const karst_hit near = cast(SNAP(world), at, down, HUGE_VAL);
        assert_true(near.found);
        for (int further = 0; further < 2; further++) {
            const double away = further ? 1e9 : 1e6;
            const karst_hit far =
                cast(SNAP(world), ks_sub(at, ks_scale(down, away)), down, HUGE_VAL);
            assert_near(ks_length(ks_sub(far.at, near.at)), 0.0, 1e-4);
            assert_near(far.distance_m, near.distance_m + away * ks_length(down), 1e-4);
        }
    }
    karst_world_destroy(world);
}

TEST(there_is_ground_everywhere_and_empty_space_builds_nothing) {
    karst_world_def def = test_flat_def();
    def.width = def.height = 1001;
    def.spacing_x_m = def.spacing_z_m = 100.0;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    karst_context *context = karst_snapshot_context(SNAP(world));
    test_fill(world, P(99000, 3, 99000), 2.0, KARST_SNOW);
    const karst_hit hit = cast(SNAP(world), P(10, 3, 10), P(1, 0, 1), HUGE_VAL);
    assert_near(hit.distance_m, 98990.0 * sqrt(2.0) - 2.0, 0.05);
    assert_int_equal(hit.material, KARST_SNOW);
    assert_true(ks_colliders_built(context) < 24);
    assert_near(cast(SNAP(world), P(71234, 5, 3), P(0, -1, 0), 10.0).distance_m, 5.0, 0.005);
    karst_hit swept;
    const karst_body crate = karst_body_sphere(P(10, 3, 10), 1.0);
    assert_ok(karst_snapshot_sweep(SNAP(world), &crate, P(1, 0, 1), HUGE_VAL, &swept, &test_error));
    assert_near(swept.distance_m, hit.distance_m - 1.0, 0.05);
    assert_true(ks_colliders_built(context) < 48);
    karst_world_destroy(world);
}

TEST(a_hit_names_its_material_and_part) {
    karst_world *world = test_flat_world(NULL);
    build_box(world, P(10, -1, 10), P(14, 2, 14));
    test_dig(world, P(40, -12, 40), 2.0);
    const struct {
        karst_point from, direction, normal;
        int32_t material;
        karst_part_kind part;
    } cases[] = {{{30, 5, 30}, {0, -1, 0}, {0, 1, 0}, KARST_GRASS, KARST_PART_SURFACE},
                 {{5, 1, 12}, {1, 0, 0}, {-1, 0, 0}, KARST_BRICK, KARST_PART_SURFACE},
                 {{40, -12, 40}, {0, 0, 1}, {0, 0, -1}, KARST_ROCK, KARST_PART_SURFACE},
                 {{70, -20, 30}, {-1, 0, 0}, {1, 0, 0}, KARST_ROCK, KARST_PART_RIM},
                 {{30, -99, 30}, {0, 1, 0}, {0, -1, 0}, KARST_BEDROCK, KARST_PART_FLOOR}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const karst_hit hit = cast(SNAP(world), cases[i].from, cases[i].direction, HUGE_VAL);
        assert_int_equal(hit.material, cases[i].material);
        assert_int_equal(hit.part, cases[i].part);
        assert_near(ks_dot(hit.normal, cases[i].normal), 1.0, 0.01);
    }
    karst_world_destroy(world);
}

TEST(both_kernels_give_the_same_colliders_and_hits) {
    karst_context *contexts[2] = {context_with(false), context_with(true)};
    karst_world *worlds[2] = {rough_world(contexts[0], 6), rough_world(contexts[1], 6)};
    enum { COUNT = 5000 };
    static karst_ray rays[COUNT];
    static karst_hit hits[2][COUNT];
    uint64_t seed = 7;
    for (int i = 0; i < COUNT; i++) {
        rays[i].from = random_point(&seed, around);
        rays[i].direction = random_direction(&seed);
        rays[i].max_m = 18.0;
    }
    ks_reader readers[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(karst_snapshot_raycast_many(SNAP(worlds[i]), rays, COUNT, hits[i], &test_error));
        assert_ok(ks_reader_open(&readers[i], SNAP(worlds[i]), &test_error));
    }
    assert_memory_equal(hits[0], hits[1], sizeof hits[0]);
    int compared = 0;
    for (int i = 0; i < 64; i++) {
        const ks_key node = {i % 4 - 2, i / 16 - 2, i / 4 % 4 - 2};
        const ks_collider *a = ks_reader_get(&readers[0], node),
                          *b = ks_reader_get(&readers[1], node);
        assert_true(!a == !b);
        if (!a) continue;
        assert_int_equal(a->bytes, b->bytes);
        assert_memory_equal(&a->root, &b->root, a->bytes - sizeof *a);
        compared++;
    }
    assert_true(compared > 20);
    for (int i = 0; i < 2; i++) assert_ok(ks_reader_close(&readers[i], &test_error));
    for (int i = 0; i < COUNT; i += 7) {
        const karst_hit one = cast(SNAP(worlds[0]), rays[i].from, rays[i].direction, 18.0);
        assert_memory_equal(&one, &hits[0][i], sizeof one);
    }
    for (int i = 0; i < 2; i++) karst_world_destroy(worlds[i]), karst_context_release(contexts[i]);
}

TEST(bad_rays_are_named) {
    karst_world *world = test_flat_world(NULL);
    const karst_ray rays[] = {{{9, 5, 9}, {0, -1e-300, 0}, 9},
                              {{NAN, 0, 0}, {0, 1, 0}, 1},
                              {{0, 0, 0}, {0, 0, 0}, 1},
                              {{0, 0, 0}, {0, HUGE_VAL, 0}, 1},
                              {{0, 0, 0}, {0, 1, 0}, NAN}};
    const char *words[] = {"", "from", "direction", "direction", "max"};
    karst_hit hits[2];
    for (int i = 1; i < 5; i++)
        assert_fails(karst_snapshot_raycast(SNAP(world), &rays[i], hits, &test_error),
                     KARST_ERR_ARGUMENT, words[i]);
    assert_fails(karst_snapshot_raycast_many(SNAP(world), rays, 2, hits, &test_error),
                 KARST_ERR_ARGUMENT, "ray 1: from");
    assert_false(hits[0].found);
    assert_near(cast(SNAP(world), rays[0].from, rays[0].direction, 9).distance_m, 5.0, 0.005);
    assert_false(cast(SNAP(world), P(1e12, -1e12, 1e12), P(1, 2, 3), HUGE_VAL).found);
    karst_world_destroy(world);
}

TEST_MAIN(T(rays_agree_with_brute_force_over_the_drawn_triangles),
          T(rays_do_not_slip_through_shared_edges), T(a_ray_from_far_away_agrees),
          T(there_is_ground_everywhere_and_empty_space_builds_nothing),
          T(a_hit_names_its_material_and_part), T(both_kernels_give_the_same_colliders_and_hits),
          T(bad_rays_are_named))
