// Water in GLB files, read back.
#include <karst/water.h>

#include "formats/triangles.h"

#define LEVEL_M 20.0 // Above all ground, so that the sea covers the whole map of 48 by 32 m.

static karst_world *drowned_world(void) {
    karst_world *world = rolling_world(49, 33, -8, 8);
    dig_tunnel(world, (karst_point){12, 2, 14}, (karst_point){24, -5, 17}, 2.5);
    karst_water_def def = karst_water_def_default();
    def.sea = true;
    def.sea_level_m = LEVEL_M;
    assert_ok(karst_world_set_water_settings(world, &def, &test_error));
    return world;
}

static void export_to(const karst_world *world, const char *name, const karst_export_def *def) {
    assert_ok(karst_snapshot_export_mesh(karst_world_snapshot(world), test_path(name), def, NULL,
                                         &test_error));
}

// Of the triangles at one height that face up.
static double area_at(const char *name, double y) {
    soup all = {0};
    load_triangles(&all, test_path(name));
    double area = 0;
    for (const karst_point *p = all.corners; p < all.corners + all.count; p += 3)
        if (p[0].y == y && p[1].y == y && p[2].y == y)
            area +=
                ((p[1].z - p[0].z) * (p[2].x - p[0].x) - (p[1].x - p[0].x) * (p[2].z - p[0].z)) / 2;
    free(all.corners);
    return area;
}

TEST(water_follows_the_region_the_unit_and_the_tiles) {
    karst_world *world = drowned_world();
    karst_export_def def = karst_export_def_default();
    export_to(world, "all.glb", &def);
    assert_near(area_at("all.glb", LEVEL_M), 48 * 32, 1e-6);
    export_to(world, "all.obj", &def);
    assert_near(area_at("all.obj", LEVEL_M), 0, 0);

    def.tile_m = 32;
    export_to(world, "t.glb", &def);
    assert_near(area_at("t_x0_y0.glb", LEVEL_M), 32 * 32, 1e-6);
    assert_near(area_at("t_x1_y0.glb", LEVEL_M), 16 * 32, 1e-6);

    def.tile_m = 0;
    def.unit = KARST_UNIT_CM;
    def.region.min.x = 10.25, def.region.max.x = 30.25, def.region.min.z = 5, def.region.max.z = 15;
    export_to(world, "part.glb", &def);
    assert_near(area_at("part.glb", LEVEL_M * 100), 2000 * 1000, 1);
    def.ground_only = true;
    export_to(world, "dry.glb", &def);
    assert_near(area_at("dry.glb", LEVEL_M * 100), 0, 0);
    karst_world_destroy(world);
}

TEST(a_lake_ends_with_the_map_the_region_and_each_tile) {
    karst_world *world = rolling_world(49, 33, -8, 8);
    assert_ok(karst_world_fill_basin(world, (karst_point){9, LEVEL_M - 1, 9}, LEVEL_M, NULL,
                                     &test_error));
    karst_export_def def = karst_export_def_default();
    export_to(world, "lake.glb", &def);
    assert_near(area_at("lake.glb", LEVEL_M), 48 * 32, 1e-6);

    def.tile_m = 32;
    def.region.min.x = 10.25, def.region.max.z = 15;
    export_to(world, "lake.glb", &def);
    assert_near(area_at("lake_x0_y0.glb", LEVEL_M), 21.75 * 15, 1e-6);
    assert_near(area_at("lake_x1_y0.glb", LEVEL_M), 16 * 15, 1e-6);
    karst_world_destroy(world);
}

TEST(water_is_blended_and_valid_gltf) {
    karst_world *world = drowned_world();
    assert_ok(karst_world_flow(world, 0.5, NULL, &test_error));
    export_to(world, "wet.glb", NULL);
    karst_world_destroy(world);
    size_t bytes;
    uint8_t *file = get_file(test_path("wet.glb"), &bytes);
    const char *material = strstr((const char *)file + 20, "\"name\":\"water\",\"pbr");
    assert_true(material && strstr(material, "\"alphaMode\":\"BLEND\""));
    free(file);
    const char *script = KARST_SOURCE_DIR "/scripts/validate-gltf.js";
    const int status = run_program((const char *[]){"node", script, test_path("wet.glb"), NULL});
    if (status == 77 || status == 127) {
        print_message("skipped: the validator needs node and `npm ci`\n");
        skip();
    }
    assert_int_equal(status, 0);
}

TEST_MAIN(T(water_follows_the_region_the_unit_and_the_tiles),
          T(a_lake_ends_with_the_map_the_region_and_each_tile), T(water_is_blended_and_valid_gltf))
