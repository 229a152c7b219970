#include "support/scenes.h"

#include "base/maths.h"
#include "base/noise.h"

karst_world *test_hills(karst_world_def def, double relief_m, uint64_t seed) {
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    const karst_rect all = {0, 0, def.width, def.height};
    uint16_t *heights = malloc(ks_rect_area(all) * sizeof *heights);
    if (!heights) abort();
    for (int32_t z = 0; z < def.height; z++) {
        for (int32_t x = 0; x < def.width; x++) {
            const double metres = relief_m * ks_fractal2(seed, x / 23.0, z / 23.0, 4, 0.5);
            heights[(size_t)z * def.width + x] = (uint16_t)ks_clamp(
                ks_round((metres - def.low_m) / (def.high_m - def.low_m) * 65535.0), 0, 65535);
        }
    }
    assert_ok(karst_world_write_heights(world, all, heights, &test_error));
    free(heights);
    assert_ok(karst_world_paint_default(world, &test_error));
    karst_world_clear_history(world);
    return world;
}

void test_dig(karst_world *world, karst_point at, double radius_m) {
    const karst_dig_def def = karst_dig_def_default(karst_ball(at, radius_m));
    assert_ok(karst_world_dig(world, &def, NULL, &test_error));
}

void test_fill(karst_world *world, karst_point at, double radius_m, int32_t material) {
    karst_fill_def def = karst_fill_def_default(karst_ball(at, radius_m));
    def.material = material;
    assert_ok(karst_world_fill(world, &def, NULL, &test_error));
}

void test_random_edit(karst_world *world, karst_box area, double max_radius_m, uint64_t *seed) {
    static const int32_t materials[] = {KARST_SOIL, KARST_SAND, KARST_SNOW, KARST_BRICK};
    karst_point at, to;
    at.x = test_uniform(seed, area.min.x, area.max.x);
    at.z = test_uniform(seed, area.min.z, area.max.z);
    at.y = karst_snapshot_height(karst_world_snapshot(world), at.x, at.z) +
           test_uniform(seed, -2.0, 0.5) * max_radius_m;
    to.x = at.x + test_uniform(seed, -2.0, 2.0) * max_radius_m;
    to.y = at.y + test_uniform(seed, -1.0, 1.0) * max_radius_m;
    to.z = at.z + test_uniform(seed, -2.0, 2.0) * max_radius_m;
    const double radius = test_uniform(seed, 0.2, 1.0) * max_radius_m;
    const karst_shape shape =
        test_integer(seed, 0, 2) ? karst_ball(at, radius) : karst_capsule(at, to, radius);
    if (test_integer(seed, 0, 2)) {
        const karst_dig_def def = karst_dig_def_default(shape);
        assert_ok(karst_world_dig(world, &def, NULL, &test_error));
    } else {
        karst_fill_def def = karst_fill_def_default(shape);
        def.material = materials[test_integer(seed, 0, 3)];
        assert_ok(karst_world_fill(world, &def, NULL, &test_error));
    }
}
