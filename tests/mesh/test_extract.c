// Whole snapshots meshed through the public API.
#include <karst/query.h>

#include "support/scenes.h"
#include "support/soup.h"

#include "base/maths.h"

static karst_extract_def at_level(int32_t level, bool solid) {
    karst_extract_def def = karst_extract_def_default();
    def.levels = KARST_LEVELS_ONE;
    def.level = level;
    def.solid = solid;
    return def;
}

static karst_extract_def seen_from(karst_point eye, double detail) {
    karst_extract_def def = karst_extract_def_default();
    def.levels = KARST_LEVELS_EYE;
    def.eye = eye;
    def.detail = detail;
    def.solid = true;
    return def;
}

static test_soup soup_of(const karst_world *world, karst_extract_def def) {
    return test_extract(karst_world_snapshot(world), &def);
}

static void punch(karst_world *world, karst_rect quads) {
    uint8_t holes[400];
    memset(holes, 1, sizeof holes);
    assert_ok(karst_world_write_holes(world, quads, holes, &test_error));
}

// Hills with holes, and digs and fills that also break the rim.
static karst_world *rough_world(karst_context *context, double origin) {
    karst_world_def def = test_flat_def();
    def.context = context;
    def.width = 70, def.height = 45;
    def.spacing_z_m = 1.3;
    def.origin_x_m = def.origin_z_m = origin;
    karst_world *world = test_hills(def, 14.0, 5);
    punch(world, (karst_rect){20, 11, 7, 3});
    punch(world, (karst_rect){27, 14, 1, 1});
    uint64_t seed = 9;
    for (int32_t i = 0; i < 40; i++)
        test_random_edit(world,
                         (karst_box){{origin - 1, 0, origin - 1}, {origin + 40, 0, origin + 30}},
                         2.5, &seed);
    return world;
}

TEST(flat_ground_is_an_exact_box) {
    karst_world *world = test_flat_world(NULL);
    for (int32_t level = 1; level <= 4; level++) {
        const double unit = 0.25 * (1 << level) / 256.0;
        test_soup soup = soup_of(world, at_level(level, true));
        const karst_box box = test_soup_bounds(&soup);
        assert_near(box.min.x, 0.0, unit), assert_near(box.max.x, 64.0, unit);
        assert_near(box.min.z, 0.0, unit), assert_near(box.max.z, 64.0, unit);
        assert_near(box.min.y, -64.0, unit), assert_near(box.max.y, 0.0, 2 * unit);
        assert_near(test_soup_volume(&soup), 64.0 * 64.0 * 64.0, 64.0 * 64.0 * 8 * unit);
        assert_true(test_soup_leak(&soup) == 0);
        test_soup_free(&soup);
        soup = soup_of(world, at_level(level, false));
        assert_near(test_soup_bounds(&soup).min.y, 0.0, 2 * unit); // No drooping edge.
        assert_true(test_soup_leak(&soup) != 0);
        test_soup_free(&soup);
    }
    karst_world_destroy(world);
}

TEST(holes_and_clip_boxes_have_exact_walls) {
    karst_world *world = test_flat_world(NULL);
    punch(world, (karst_rect){10, 10, 5, 3});
    karst_extract_def def = at_level(1, true);
    def.clip = (karst_box){{4.1, -10.3, 5.2}, {20.7, 9.0, 17.9}};
    test_soup soup = soup_of(world, def);
    assert_near(test_soup_volume(&soup), (16.6 * 12.7 - 15.0) * 10.3, 2.0);
    assert_near(test_soup_bounds(&soup).max.x, 20.7, 0.002);
    assert_near(test_soup_bounds(&soup).min.y, -10.3, 0.002);
    assert_true(test_soup_is_manifold(&soup));
    test_soup_free(&soup);
    karst_world_destroy(world);
}

TEST(a_small_hole_does_not_grow_with_distance) {
    karst_world *world = test_flat_world(NULL);
    punch(world, (karst_rect){32, 32, 1, 1});
    for (int32_t level = 2; level <= 5; level++) {
        test_soup soup = soup_of(world, at_level(level, true));
        const double cell = 0.25 * (1 << level), side = 64.0 + cell / 128.0;
        assert_near(test_soup_volume(&soup), side * side * side - 32.0, 48.0 + 20.0 * cell);
        test_soup_free(&soup);
    }
    karst_world_destroy(world);
}

TEST(a_strip_thinner_than_a_cell_still_shows) {
    karst_world_def def = test_flat_def();
    def.width = 4000, def.height = 2;
    def.origin_z_m = 0.5;
    def.filter = false;
    karst_world *world = test_hills(def, 3.0, 1);
    test_soup soup = soup_of(world, at_level(4, true));
    assert_near(test_soup_bounds(&soup).max.x, 3999.0, 0.1);
    assert_true(test_soup_leak(&soup) == 0);
    test_soup_free(&soup);
    karst_world_destroy(world);
}

TEST(walls_of_one_and_a_half_cells_survive_the_filter) {
    uint64_t seed = 8;
    for (int32_t i = 0; i < 20; i++) {
        karst_world *world = test_flat_world(NULL);
        karst_ray ray = {{32.0, -20.0, 32.0}, {0.0, 0.0, 0.0}, 5.0};
        ray.from.x += test_uniform(&seed, 0, 0.25), ray.from.y += test_uniform(&seed, 0, 0.25);
        ray.direction.x = test_uniform(&seed, -1, 1), ray.direction.y = test_uniform(&seed, -1, 1),
        ray.direction.z = test_uniform(&seed, -1, 1);
        test_dig(world, ray.from, 4.0);
        test_dig(world, ks_add(ray.from, ks_scale(ray.direction, 8.375 / ks_length(ray.direction))),
                 4.0);
        karst_hit hit;
        assert_ok(karst_snapshot_raycast(karst_world_snapshot(world), &ray, &hit, &test_error));
        assert_near(hit.distance_m, 4.0, 0.15);
        karst_world_destroy(world);
    }
}

static karst_result check_ball(void *user, const karst_mesh *mesh, karst_error *error) {
    (void)error;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const karst_point out =
            ks_sub(karst_mesh_position(mesh, i), (karst_point){32.1, -10.2, 31.9});
        if (ks_length(out) > 8.0) continue;
        const float *n = mesh->normals + 3 * i;
        assert_near(ks_length(out), 4.0, 0.04);
        assert_near(ks_dot(out, (karst_point){n[0], n[1], n[2]}) / ks_length(out), -1.0, 0.002);
        // The packed form says the same, to its own precision.
        const karst_packed_vertex *packed = &mesh->packed[i];
        karst_point unpacked = {packed->normal[0] / 127.0, 0.0, packed->normal[1] / 127.0};
        unpacked.y = 1.0 - fabs(unpacked.x) - fabs(unpacked.z);
        if (unpacked.y < 0.0)
            unpacked = (karst_point){copysign(1.0 - fabs(unpacked.z), unpacked.x), unpacked.y,
                                     copysign(1.0 - fabs(unpacked.x), unpacked.z)};
        assert_near(ks_dot(unpacked, (karst_point){n[0], n[1], n[2]}) / ks_length(unpacked), 1.0,
                    0.0003);
        assert_near(mesh->positions[3 * i], (packed->position[0] - 512) * mesh->unit_m, 0.0);
        assert_memory_equal(packed->weights, mesh->weights + 4 * i, 4);
        assert_memory_equal(mesh->colors + 4 * i, ((uint8_t[]){130, 124, 116, 255}), 4); // Rock.
        ++*(int32_t *)user;
    }
    return KARST_OK;
}

TEST(a_buried_ball_is_round_and_faces_inward) {
    karst_world *world = test_flat_world(NULL);
    test_dig(world, (karst_point){32.1, -10.2, 31.9}, 4.0);
    karst_extract_def def = karst_extract_def_default();
    def.arrays = KARST_ARRAYS_PLAIN | KARST_ARRAYS_PACKED;
    int32_t seen = 0;
    assert_ok(
        karst_snapshot_extract(karst_world_snapshot(world), &def, check_ball, &seen, &test_error));
    assert_true(seen > 4 * KS_PI * 16 * 16); // At the finest level.
    def.solid = true;
    test_soup soup = soup_of(world, def);
    assert_near(test_soup_volume(&soup), 64.0 * 64.0 * 64.0 - 4.0 / 3.0 * KS_PI * 64.0, 200.0);
    test_soup_free(&soup);
    karst_world_destroy(world);
}

TEST(solid_meshes_are_closed_for_any_eye) {
    karst_world *world = rough_world(NULL, -20.0);
    uint64_t seed = 3;
    for (int32_t i = 0; i < 12; i++) {
        karst_point eye;
        eye.x = test_uniform(&seed, -40, 60), eye.y = test_uniform(&seed, -70, 30),
        eye.z = test_uniform(&seed, -40, 50);
        karst_extract_def def =
            seen_from(i == 0 ? (karst_point){1e7, 3e6, 0} : eye, i % 2 ? 0.25 : 0.8);
        if (i == 1) def.levels = KARST_LEVELS_AUTO;
        if (i % 3 == 2) def.clip = (karst_box){{-13.3, -9.9, -HUGE_VAL}, {eye.x + 30.0, 2.2, 7.7}};
        test_soup soup = soup_of(world, def);
        assert_true(soup.count > 100 && test_soup_leak(&soup) == 0 &&
                    test_soup_volume(&soup) > 0.0);
        test_soup_free(&soup);
    }
    karst_world_destroy(world);
}

TEST(wide_spacing_is_closed_too) {
    karst_world_def def = karst_world_def_default();
    def.width = 40, def.height = 31;
    def.spacing_x_m = 68.3, def.spacing_z_m = 92.6;
    def.low_m = -900.0, def.high_m = 1100.0;
    karst_world *world = test_hills(def, 1200.0, 2);
    uint64_t seed = 4;
    for (int32_t i = 0; i < 4; i++) {
        karst_point eye = {test_uniform(&seed, 0, 2600), 0.0, i ? 700.0 * i : 0.0};
        eye.y = karst_snapshot_height(karst_world_snapshot(world), eye.x, eye.z);
        test_dig(world, eye, 3.0);
        test_soup soup = soup_of(world, seen_from(eye, 0.3));
        assert_true(test_soup_leak(&soup) == 0);
        test_soup_free(&soup);
    }
    karst_world_destroy(world);
}

TEST(one_level_is_manifold) {
    karst_world *world = rough_world(NULL, 0.0);
    for (int32_t level = 0; level < 3; level++) {
        karst_extract_def def = at_level(level, true);
        if (!level) def.clip = (karst_box){{-9, -12, -9}, {25, 99, 20}};
        test_soup soup = soup_of(world, def);
        assert_true(test_soup_is_manifold(&soup));
        test_soup_free(&soup);
    }
    karst_world_destroy(world);
}

TEST(selected_pieces_meet_exactly) {
    karst_world *world = rough_world(NULL, 0.0);
    karst_extract_def def = seen_from((karst_point){30, 0, 20}, 0.5);
    test_soup whole = soup_of(world, def);
    def.select.max.x = 32.0;
    test_soup west = soup_of(world, def);
    def.select = karst_box_all();
    def.select.min.x = 32.0;
    test_soup east = soup_of(world, def);
    assert_int_equal(west.count + east.count, whole.count);
    assert_true(test_soup_leak(&west) != 0 && test_soup_leak(&west) + test_soup_leak(&east) == 0);
    test_soup_free(&whole), test_soup_free(&west), test_soup_free(&east);
    karst_world_destroy(world);
}

static karst_result sum_hashes(void *user, const karst_mesh *mesh, karst_error *error) {
    (void)error;
    *(uint64_t *)user += test_mesh_hash(mesh);
    return KARST_OK;
}

TEST(moving_by_whole_nodes_changes_no_local_vertex) {
    static const double origins[] = {0.0, -64.0, -32.0, 100000.0, -100000.0};
    uint64_t sums[5] = {0};
    for (int32_t i = 0; i < 5; i++) {
        karst_world_def def = test_flat_def();
        def.origin_x_m = def.origin_z_m = origins[i];
        karst_world *world = test_hills(def, 10.0, 1);
        for (int32_t k = 0; k < 8; k++)
            test_dig(world, (karst_point){origins[i] + 28.125 + k, -2.0, origins[i] + 31.5}, 2.0);
        test_fill(world, (karst_point){origins[i] + 32.0, 3.0, origins[i] + 32.0}, 2.0, KARST_SAND);
        for (int32_t level = 0; level < 3; level += 2) {
            const karst_extract_def one = at_level(level, false);
            assert_ok(karst_snapshot_extract(karst_world_snapshot(world), &one, sum_hashes,
                                             &sums[i], &test_error));
        }
        assert_true(sums[i] == sums[0] && sums[0] != 0);
        karst_world_destroy(world);
    }
}

static karst_result list_materials(void *user, const karst_mesh *mesh, karst_error *error) {
    (void)error;
    for (uint32_t p = 0; p < mesh->part_count; p++) {
        const karst_mesh_part *part = &mesh->parts[p];
        assert_int_equal(part->first_index, p ? part[-1].first_index + part[-1].index_count : 0);
        for (uint32_t i = part->first_index; i < part->first_index + part->index_count; i++) {
            const uint8_t *w = mesh->weights + 4 * karst_mesh_index(mesh, i);
            assert_int_equal(w[0] + w[1] + w[2] + w[3], 255);
            for (int32_t k = 0; k < 4; k++) ((bool *)user)[part->materials[k]] |= w[k] > 0;
        }
    }
    return KARST_OK;
}

TEST(parts_carry_more_than_four_materials) {
    karst_world *world = test_flat_world(NULL);
    static const int32_t fills[] = {KARST_SAND,  KARST_SNOW, KARST_BEDROCK,
                                    KARST_BRICK, KARST_ROCK, KARST_SOIL};
    for (int32_t i = 0; i < 6; i++)
        test_fill(world, (karst_point){10.0 + i % 3, 0.0, 11.0 + (i > 2)}, 0.8, fills[i]);
    bool seen[256] = {false};
    const karst_extract_def def = karst_extract_def_default();
    assert_ok(karst_snapshot_extract(karst_world_snapshot(world), &def, list_materials, seen,
                                     &test_error));
    for (int32_t id = 0; id < 256; id++)
        assert_int_equal(seen[id], (id >= 1 && id <= 6) || id == KARST_BRICK);
    karst_world_destroy(world);
}

TEST(threads_and_kernels_do_not_change_the_output) {
    uint64_t hashes[3][2];
    for (int32_t i = 0; i < 3; i++) {
        karst_context_def def = karst_context_def_default();
        def.threads = i == 1 ? 4 : 1;
        def.plain_kernels = i == 2;
        karst_context *context;
        assert_ok(karst_context_create(&def, &context, &test_error));
        karst_world *world = rough_world(context, 0.0);
        test_soup soup = soup_of(world, seen_from((karst_point){20, 0, 15}, 0.5));
        hashes[i][0] = test_hash(world), hashes[i][1] = soup.hash;
        assert_memory_equal(hashes[i], hashes[0], sizeof hashes[0]);
        test_soup_free(&soup);
        karst_world_destroy(world);
        karst_context_release(context);
    }
}

static bool refuse(void *user, const char *task, double done) {
    (void)user, (void)task, (void)done;
    return false;
}

TEST(extraction_fails_cleanly) {
    test_heap heap = {0};
    karst_world *world = test_flat_world(&heap);
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    karst_extract_def def = seen_from((karst_point){0, 60, 0}, 0.25);
    uint64_t sum = 0;
    karst_result result = KARST_ERR_MEMORY;
    for (long long allowed = 0; result == KARST_ERR_MEMORY; allowed++) {
        test_heap_fail_after(&heap, allowed);
        result = karst_snapshot_extract(snapshot, &def, sum_hashes, &sum, &test_error);
        assert_int_equal(result, heap.refusals ? KARST_ERR_MEMORY : KARST_OK);
    }
    test_heap_recover(&heap);
    def.progress.report = refuse;
    assert_fails(karst_snapshot_extract(snapshot, &def, sum_hashes, &sum, &test_error),
                 KARST_ERR_CANCELLED, "Meshing");
    def = at_level(17, false);
    assert_fails(karst_snapshot_extract(snapshot, &def, sum_hashes, &sum, &test_error),
                 KARST_ERR_ARGUMENT, "level");
    def = at_level(0, false);
    def.max_triangles = 1000;
    assert_fails(karst_snapshot_extract(snapshot, &def, sum_hashes, &sum, &test_error),
                 KARST_ERR_LIMIT, "triangles");
    karst_world_destroy(world);
    assert_int_equal(heap.live_bytes, 0);
}

TEST_MAIN(T(walls_of_one_and_a_half_cells_survive_the_filter),
          T(a_small_hole_does_not_grow_with_distance), T(a_strip_thinner_than_a_cell_still_shows),
          T(flat_ground_is_an_exact_box), T(holes_and_clip_boxes_have_exact_walls),
          T(a_buried_ball_is_round_and_faces_inward), T(solid_meshes_are_closed_for_any_eye),
          T(wide_spacing_is_closed_too), T(one_level_is_manifold), T(selected_pieces_meet_exactly),
          T(moving_by_whole_nodes_changes_no_local_vertex), T(parts_carry_more_than_four_materials),
          T(threads_and_kernels_do_not_change_the_output), T(extraction_fails_cleanly))
