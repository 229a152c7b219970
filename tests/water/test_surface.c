// The meshes of the water's surface.
#include <karst/query.h>

#include "scenes.h"
#include "water/surface.h"

// What a vertical line through (x, z) meets, and some sums over all triangles.
typedef struct probe {
    double x, z;
    int hits;
    double y[8], depth[8];
    double area, curtain_m2, lowest, highest;
    int visible_edges; // Vertices of no depth that are not hidden in the ground.
    int triangles, corners_in_air;
    const karst_snapshot *snapshot;
} probe;

static karst_point vertex_of(const karst_water_mesh *mesh, uint32_t i) {
    const float *p = mesh->positions + 3 * (size_t)i;
    return P(mesh->origin.x + p[0], mesh->origin.y + p[1], mesh->origin.z + p[2]);
}

static double twice_area(karst_point a, karst_point b, karst_point c) {
    return (b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z);
}

static karst_result take(void *user, const karst_water_mesh *mesh, karst_error *error) {
    (void)error;
    probe *p = user;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const karst_point at = vertex_of(mesh, i);
        const float *n = mesh->normals + 3 * (size_t)i;
        assert_near(n[0] * n[0] + n[1] * n[1] + n[2] * n[2], 1, 1e-5);
        assert_true(ks_boxes_touch(mesh->bounds, (karst_box){at, at}));
        p->lowest = fmin(p->lowest, at.y);
        p->highest = fmax(p->highest, at.y);
        p->visible_edges += mesh->depths[i] == 0 && !karst_snapshot_is_solid(p->snapshot, at);
        p->corners_in_air += !karst_snapshot_is_solid(p->snapshot, at);
    }
    p->triangles += (int)mesh->index_count / 3;
    for (const uint32_t *t = mesh->indices; t < mesh->indices + mesh->index_count; t += 3) {
        assert_true(t[0] < mesh->vertex_count && t[1] < mesh->vertex_count &&
                    t[2] < mesh->vertex_count);
        const karst_point a = vertex_of(mesh, t[0]), b = vertex_of(mesh, t[1]),
                          c = vertex_of(mesh, t[2]);
        const karst_point at = P(p->x, 0, p->z);
        const double whole = twice_area(a, b, c);
        assert_true(whole >= 0); // It faces up, or is the curtain of a fall.
        if (whole == 0) {
            p->curtain_m2 += hypot(c.x - a.x, c.z - a.z) * fmax(a.y - b.y, c.y - b.y) / 2;
            assert_false(karst_snapshot_is_solid(p->snapshot, P(a.x, (a.y + b.y + c.y) / 3, a.z)));
            continue;
        }
        p->area += whole / 2;
        const double u = twice_area(at, b, c) / whole, v = twice_area(a, at, c) / whole,
                     w = 1 - u - v;
        if (u < 0 || v < 0 || w < 0 || p->hits == 8) continue;
        p->y[p->hits] = u * a.y + v * b.y + w * c.y;
        p->depth[p->hits++] =
            u * mesh->depths[t[0]] + v * mesh->depths[t[1]] + w * mesh->depths[t[2]];
    }
    return KARST_OK;
}

static probe look(const karst_world *world, double x, double z) {
    probe p = {x, z, .lowest = HUGE_VAL, .highest = -HUGE_VAL,
               .snapshot = karst_world_snapshot(world)};
    assert_ok(karst_snapshot_extract_water(p.snapshot, karst_box_all(), take, &p, &test_error));
    return p;
}

TEST(a_pond_is_one_level_sheet_whose_edge_is_in_the_shore) {
    karst_world *world = test_flat_world(NULL);
    assert_near(look(world, 0, 0).area, 0, 0);
    dig(world, karst_ball(P(32, 0, 32), 5)); // Where four patches meet.
    fill_basin(world, P(32, -1, 32), -3);
    const probe middle = look(world, 32.1, 32.2);
    assert_near(middle.lowest, -3, 1e-5);
    assert_near(middle.highest, -3, 1e-5);
    assert_near(middle.depth[0], 2 * 2 * (3 * 5 - 2) / 3.0 / (4 * 4), 0.1); // The mean of a cap.
    assert_int_equal(middle.triangles, 2);
    assert_int_equal(middle.corners_in_air, 0);

    // While it is awake, each column has its own depth.
    fill(world, karst_ball(P(32, -5, 32), 0.6));
    flow(world, 0.5);
    assert_near(look(world, 34.1, 32.1).depth[0], sqrt(25 - 2.1 * 2.1) - 3, 0.15);
    assert_int_equal(look(world, 0, 0).visible_edges, 0);
    for (int i = 0; i < 60; i++)
        assert_int_equal(look(world, 32 + 3.97 * cos(i + 0.5), 32 + 3.97 * sin(i + 0.5)).hits, 1);
    karst_world_destroy(world);
}

TEST(each_storey_has_its_own_sheet_and_a_full_cave_has_none) {
    karst_world *world = test_flat_world(NULL);
    for (int i = 0; i < 3; i++) dig(world, block(BOX(28, -3 - 4 * i, 28, 36, 0.1 - 4 * i, 36)));
    fill_basin(world, P(32, -2, 32), -1);
    fill_basin(world, P(32, -6, 32), -6);
    pour(world, P(32, -10, 32), 1000);
    const probe p = look(world, 31.1, 31.2);
    assert_int_equal(p.hits, 2);
    assert_near(fmin(p.y[0], p.y[1]), -6, 1e-5);
    assert_near(fmax(p.y[0], p.y[1]), -1, 1e-5);

    karst_water_layer layers[KARST_MAX_WATER_LAYERS];
    assert_int_equal(karst_snapshot_water_layers(p.snapshot, 31, 31, layers), 3);
    for (int i = 0; i < 3; i++) {
        assert_near(layers[i].bottom_m, -11 + 4 * i, 0.01);
        assert_near(layers[i].top_m, ((double[]){-7.9, -6, -1})[i], 0.01);
        assert_int_equal(layers[i].flooded, i == 0);
    }
    assert_int_equal(karst_snapshot_water_layers(p.snapshot, 5, 5, layers), 0);
    set_sea(world, 2);
    assert_int_equal(karst_snapshot_water_layers(karst_world_snapshot(world), 5, 5, layers), 1);
    assert_true(layers[0].sea && layers[0].top_m == 2);
    karst_world_destroy(world);
}

TEST(a_fall_hangs_clear_of_its_cliff) {
    karst_world *world = test_flat_world(NULL);
    dig(world, block(BOX(20.25, -1, 30.25, 31, 1, 32.25)));
    dig(world, block(BOX(30.25, -9, 26, 40, 1, 36)));
    const karst_source_def spring = karst_spring(P(22, 0, 31), 0.5);
    assert_ok(karst_world_add_source(world, &spring, NULL, &test_error));
    flow(world, 20);
    assert_in_range(look(world, 0, 0).curtain_m2, 1.5 * 7.5, 3 * 8.5); // About 2 m by 8.
    karst_world_destroy(world);
}

static double coast(double x, double z) {
    return fmin(0, (x - 20) / 4) + 0 * z;
}

TEST(the_sea_and_a_channel_meet_with_no_gap_or_overlap_and_a_pit_beside_them_is_dry) {
    karst_world *world = test_flat_world(NULL);
    sculpt(world, coast);
    set_sea(world, -1);
    assert_in_range(look(world, 0, 0).area, 16 * 64, 20 * 64);
    dig(world, block(BOX(10, -2, 40.25, 31, 1, 42.25)));
    dig(world, block(BOX(17.2, -3, 20, 19, 1, 23)));
    flow(world, 60);
    uint64_t seed = 3;
    for (int i = 0; i < 60; i++) {
        const double x = test_uniform(&seed, 0, i % 2 ? 15.9 : 30);
        const probe p =
            look(world, x, i % 2 ? test_uniform(&seed, 14, 52) : test_uniform(&seed, 40.3, 42.2));
        assert_int_equal(p.hits, 1);
        assert_near(p.y[0], -1, 0.05);
        if (x < 9) assert_near(p.depth[0], -1 - coast(x, 0), 0.05);
    }
    assert_int_equal(look(world, 17.6, 21.2).hits, 0);
    karst_world_destroy(world);
}

// The hash of each patch's mesh, kept up to date as a view would.
typedef struct cache {
    uint64_t hash[2][8][8], lakes[1024];
    const karst_snapshot *snapshot;
    int built;
} cache;

static bool rebuild(void *user, ks_key key) {
    cache *c = user;
    karst_water_mesh *mesh;
    assert_true(ks_water_patch_build(c->snapshot, key, &mesh));
    const bool lake = key.y >= KS_PATCH_LAKE;
    assert_true(lake ? key.x < 1024 && !key.z
                     : key.x >= -2 && key.x < 6 && key.z >= -2 && key.z < 6);
    uint64_t *hash = lake ? &c->lakes[key.x] : &c->hash[key.y][key.z + 2][key.x + 2];
    *hash = mesh ? ks_hash_bytes(mesh->positions, mesh->vertex_count * 3 * sizeof(float), 0) : 0;
    if (mesh) *hash = ks_hash_bytes(mesh->depths, mesh->vertex_count * sizeof(float), *hash);
    ks_water_patch_free(c->snapshot->context, mesh);
    c->built++;
    return true;
}

TEST(rebuilding_only_the_reported_patches_gives_the_whole_surface) {
    karst_world *world = test_flat_world(NULL);
    cache kept = {.snapshot = karst_snapshot_retain(karst_world_snapshot(world))};
    uint64_t seed = 5;
    for (int i = 0; i < 120; i++) {
        random_change(world, &seed);
        if (i % 17 == 16) assert_ok(karst_world_undo(world, &test_error));
        if (i % 10 == 9) flow(world, 6); // So that some water rests.
        if (i % 3 == 2) continue;
        const karst_snapshot *before = kept.snapshot;
        kept.snapshot = karst_snapshot_retain(karst_world_snapshot(world));
        cache fresh = {.snapshot = kept.snapshot};
        assert_true(ks_water_patches_changed(before, kept.snapshot, rebuild, &kept));
        assert_true(ks_water_patches_changed(NULL, kept.snapshot, rebuild, &fresh));
        assert_memory_equal(kept.hash, fresh.hash, sizeof kept.hash);
        assert_memory_equal(kept.lakes, fresh.lakes, sizeof kept.lakes);
        karst_snapshot_release(before);
    }
    assert_true(kept.built > 100);
    karst_snapshot_release(kept.snapshot);
    karst_world_destroy(world);
}

TEST(an_edit_far_from_water_reports_no_patch) {
    karst_world *world = pond_and_cave(NULL);
    const karst_snapshot *before = karst_snapshot_retain(karst_world_snapshot(world));
    dig(world, karst_ball(P(55, 0, 55), 2));
    cache c = {.snapshot = karst_world_snapshot(world)};
    assert_true(ks_water_patches_changed(before, c.snapshot, rebuild, &c));
    assert_int_equal(c.built, 0);
    probe p = {.snapshot = c.snapshot};
    assert_ok(
        karst_snapshot_extract_water(c.snapshot, BOX(40, -9, 0, 64, 9, 64), take, &p, &test_error));
    assert_near(p.area, 0, 0);
    karst_snapshot_release(before);
    karst_world_destroy(world);
}

TEST(extraction_survives_every_failed_allocation) {
    test_heap heap = {0};
    karst_world *world = test_flat_world(&heap);
    dig(world, karst_ball(P(6, 0, 6), 1.5));
    pour(world, P(6, 0, 6), 2);
    const double area = look(world, 0, 0).area;
    karst_result result = KARST_ERR_MEMORY;
    probe p;
    long long allowed = 0;
    for (; result != KARST_OK; allowed++) {
        assert_int_equal(result, KARST_ERR_MEMORY);
        p = (probe){.snapshot = karst_world_snapshot(world)};
        test_heap_fail_after(&heap, allowed);
        result = karst_snapshot_extract_water(p.snapshot, karst_box_all(), take, &p, NULL);
        test_heap_recover(&heap);
    }
    assert_true(allowed > 5);
    assert_near(p.area, area, 0);
    karst_world_destroy(world);
    assert_int_equal(heap.live_bytes, 0);
}

// A round lake, 4 m deep. Its bank is 1 m high, and behind its crest the land may fall away.
static double lake_radius, lake_crest;

static double round_lake(double x, double z) {
    const double out = hypot(x - lake_radius - 24, z - lake_radius - 24) - lake_radius;
    return fmax(-4, fmin(fmin(1, out / 2), (lake_crest - out) / 2));
}

static karst_world *lake_world(double radius, double crest, double spacing) {
    lake_radius = radius, lake_crest = crest;
    karst_world_def def = test_flat_def();
    def.spacing_x_m = def.spacing_z_m = spacing;
    def.width = def.height = (int32_t)((2 * radius + 48) / spacing) + 1;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    karst_world_limit_history(world, 0);
    sculpt(world, round_lake);
    fill_basin(world, P(radius + 24, -1, radius + 24), 0);
    return world;
}

// Where there is air at the lake's level, there must be one surface if that is in the lake.
static void assert_shows_only_the_lake(const karst_world *world, karst_box box, int count) {
    uint64_t seed = 1;
    for (int i = 0; i < count;) {
        const double x = test_uniform(&seed, box.min.x, box.max.x),
                     z = test_uniform(&seed, box.min.z, box.max.z);
        if (karst_snapshot_is_solid(karst_world_snapshot(world), P(x, -0.05, z))) continue;
        const bool in_lake = hypot(x - lake_radius - 24, z - lake_radius - 24) < lake_radius;
        assert_int_equal(look(world, x, z).hits, in_lake);
        i++;
    }
}

TEST(a_still_lake_of_any_size_is_a_handful_of_triangles_and_little_memory) {
    const double radii[] = {15, 110, 560};
    for (int i = 0; i < 3; i++) {
        karst_world *world = lake_world(radii[i], HUGE_VAL, i < 2 ? 1 : 4);
        const probe p = look(world, radii[i] + 30, radii[i] + 25);
        assert_int_equal(p.triangles,
                         i < 2 ? 2 : 6); // Two for each square kilometre that it meets.
        assert_int_equal(p.hits, 1);
        assert_near(p.y[0], 0, 1e-5);
        if (i == 1) assert_in_range(karst_world_memory(world, KARST_OWNER_WATER), 1, 1500000);
        if (i < 2)
            assert_shows_only_the_lake(world, BOX(0, 0, 0, radii[i] + 24, 0, radii[i] + 24), 12);
        karst_world_destroy(world);
    }
}

TEST(a_lake_does_not_show_behind_its_dam_or_in_a_cave_or_hole_in_its_bank) {
    karst_world *world = lake_world(40, 10, 1);
    assert_in_range(look(world, 0, 0).triangles, 2, 60);
    assert_shows_only_the_lake(world, BOX(20, 0, 20, 64, 0, 64), 100);
    karst_world_destroy(world);

    world = lake_world(40, HUGE_VAL, 1);
    dig(world, block(BOX(25, -8, 25, 32, -4, 32))); // Its roof hides the lake.
    assert_int_equal(look(world, 0, 0).triangles, 2);
    dig(world, block(BOX(25, -3, 25, 32, 0.5, 32)));
    const uint8_t holes[4] = {1, 1, 1, 1};
    assert_ok(karst_world_write_holes(world, (karst_rect){99, 99, 2, 2}, holes, &test_error));
    assert_in_range(look(world, 0, 0).triangles, 4, 24);
    assert_shows_only_the_lake(world, BOX(20, 0, 20, 44, 0, 44), 40);
    assert_int_equal(look(world, 100, 100.1).hits, 0);

    // A dig in its bed wakes some tiles, which the columns then draw.
    dig(world, karst_ball(P(50, -4, 50), 1));
    assert_shows_only_the_lake(world, BOX(36, 0, 36, 64, 0, 64), 40);
    karst_world_destroy(world);
}

static double winding_valley(double x, double z) {
    const double aside = z - 32 - 9 * sin(x / 8);
    return 4 - x / 15 + fmin(2.5, aside * aside / 6) + 0.15 * sin(x * 1.7) * cos(z * 1.3) +
           fmax(3 - x, 0);
}

// Marks each point of a grid of 1/8 m that a triangle covers.
static karst_result mark_covered(void *user, const karst_water_mesh *mesh, karst_error *error) {
    (void)error;
    bool(*covered)[512] = user;
    for (const uint32_t *t = mesh->indices; t < mesh->indices + mesh->index_count; t += 3) {
        const karst_point a = vertex_of(mesh, t[0]), b = vertex_of(mesh, t[1]),
                          c = vertex_of(mesh, t[2]);
        for (int z = (int)(8 * fmin(a.z, fmin(b.z, c.z))); z < 8 * fmax(a.z, fmax(b.z, c.z)); z++) {
            for (int x = (int)(8 * fmin(a.x, fmin(b.x, c.x))); x < 8 * fmax(a.x, fmax(b.x, c.x));
                 x++) {
                const karst_point at = P((x + 0.4) / 8, 0, (z + 0.5) / 8);
                covered[z][x] |= twice_area(at, b, c) > 0 && twice_area(a, at, c) > 0 &&
                                 twice_area(a, b, at) > 0;
            }
        }
    }
    return KARST_OK;
}

TEST(no_triangle_is_missing_from_a_rivers_banks) {
    karst_world *world = test_flat_world(NULL);
    sculpt(world, winding_valley);
    open_rim(world);
    const karst_source_def spring = karst_spring(P(5, 9, 37), 3);
    assert_ok(karst_world_add_source(world, &spring, NULL, &test_error));
    flow(world, 90);
    const karst_snapshot *now = karst_world_snapshot(world);
    static bool covered[512][512];
    assert_ok(
        karst_snapshot_extract_water(now, karst_box_all(), mark_covered, covered, &test_error));
    int wet = 0, missing = 0;
    for (int i = 0; i < 512 * 512; i++) {
        const int column = i % 512, row = i / 512;
        const karst_point at = P((column + 0.4) / 8, 20, (row + 0.5) / 8);
        karst_water_sample s = {.size = sizeof s};
        if (!karst_snapshot_water_under(now, at, &s) || s.depth_m < 0.01 ||
            s.level_m < karst_snapshot_height(now, at.x, at.z) + 0.01)
            continue;
        wet++;
        missing += !covered[row][column];
    }
    assert_true(wet > 10000);
    assert_int_equal(missing, 0);
    karst_world_destroy(world);
}

static karst_result note_speeds(void *user, const karst_water_mesh *mesh, karst_error *error) {
    (void)error;
    double *speeds = user; // In the middle of the channel, and the fastest downward.
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const karst_point at = vertex_of(mesh, i);
        if (at.x == 27 && at.z == 31) speeds[0] = mesh->velocities[3 * (size_t)i];
        speeds[1] = fmax(speeds[1], -mesh->velocities[3 * (size_t)i + 1]);
    }
    return KARST_OK;
}

TEST(meshes_carry_the_velocity_and_are_rebuilt_only_when_the_water_has_visibly_moved) {
    karst_world *world = test_flat_world(NULL);
    dig(world, block(BOX(20.25, -1, 30.25, 31, 1, 32.25)));
    dig(world, block(BOX(30.25, -9, 26, 40, 1, 36)));
    const karst_source_def spring = karst_spring(P(22, 0, 31), 0.5);
    assert_ok(karst_world_add_source(world, &spring, NULL, &test_error));
    flow(world, 40);
    double speeds[2] = {0, 0};
    assert_ok(karst_snapshot_extract_water(karst_world_snapshot(world), karst_box_all(),
                                           note_speeds, speeds, &test_error));
    assert_near(speeds[0], 0.5 / 2 / sample_at(world, P(27, -0.99, 31)).depth_m, 0.15);
    assert_near(speeds[1], sqrt(2 * 9.81 * 7.9), 0.5);

    // The pit rises by 5 mm a second.
    int quiet = 0;
    for (int i = 0; i < 60; i++) {
        const karst_snapshot *before = karst_snapshot_retain(karst_world_snapshot(world));
        assert_ok(karst_world_tick_water(world, 1, &test_error));
        cache c = {.snapshot = karst_world_snapshot(world)};
        assert_true(ks_water_patches_changed(before, c.snapshot, rebuild, &c));
        quiet += !c.built;
        karst_snapshot_release(before);
    }
    assert_in_range(quiet, 40, 59);
    karst_world_destroy(world);
}

TEST(deeper_water_is_darker_and_more_opaque) {
    float shore[4], shallow[4], deep[4];
    karst_water_color(0, shore);
    karst_water_color(0.5F, shallow);
    karst_water_color(10, deep);
    assert_true(shore[3] == 0 && shallow[3] > 0.3 && deep[3] > shallow[3] && deep[3] <= 1);
    assert_true(deep[1] < shallow[1] && deep[2] > deep[0]);
}

TEST_MAIN(T(a_pond_is_one_level_sheet_whose_edge_is_in_the_shore),
          T(each_storey_has_its_own_sheet_and_a_full_cave_has_none),
          T(a_still_lake_of_any_size_is_a_handful_of_triangles_and_little_memory),
          T(a_lake_does_not_show_behind_its_dam_or_in_a_cave_or_hole_in_its_bank),
          T(meshes_carry_the_velocity_and_are_rebuilt_only_when_the_water_has_visibly_moved),
          T(a_fall_hangs_clear_of_its_cliff), T(no_triangle_is_missing_from_a_rivers_banks),
          T(the_sea_and_a_channel_meet_with_no_gap_or_overlap_and_a_pit_beside_them_is_dry),
          T(rebuilding_only_the_reported_patches_gives_the_whole_surface),
          T(an_edit_far_from_water_reports_no_patch),
          T(extraction_survives_every_failed_allocation), T(deeper_water_is_darker_and_more_opaque))
