// Heights between vertices, their bounds, and the coarser levels of bricks.
#include "support/scenes.h"
#include "support/twins.h"

#include "field/field.h"
#include "land/surface.h"

static karst_world *world_of(int32_t side, double spacing,
                             uint16_t (*height)(int32_t x, int32_t z)) {
    karst_world_def def = karst_world_def_default(); // 128 steps a metre.
    def.width = side, def.height = side - 3;
    def.spacing_x_m = def.spacing_z_m = spacing;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    static uint16_t heights[300 * 300];
    for (int32_t i = 0; i < def.width * def.height; i++) heights[i] = height(i % side, i / side);
    assert_ok(karst_world_write_heights(world, (karst_rect){0, 0, def.width, def.height}, heights,
                                        &test_error));
    return world;
}

static uint16_t slope(int32_t x, int32_t z) {
    return (uint16_t)(32768 + 64 * x - 32 * z);
}
static uint16_t step(int32_t x, int32_t z) {
    return x + z / 4 < 10 ? 32768 : 32768 + 1280;
}
static uint16_t spikes(int32_t x, int32_t z) {
    const uint64_t hash = ks_mix64((uint64_t)x * 1000 + (uint64_t)z);
    return (uint16_t)(20000 + (hash % 3 ? hash % 7 * 1000 : hash % 2 * 6000));
}

TEST(a_plane_stays_a_plane_up_to_the_rim) {
    karst_world *world = world_of(70, 2.0, slope);
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    uint64_t seed = 1;
    for (int32_t i = 0; i < 2000; i++) {
        const double x = test_uniform(&seed, -3.0, 141.0), z = test_uniform(&seed, -3.0, 135.0);
        assert_near(karst_snapshot_height(snapshot, x, z),
                    0.25 * ks_fclamp(x, 0.0, 138.0) - 0.125 * ks_fclamp(z, 0.0, 132.0), 1e-4);
    }
    // At every level a sample's value is its distance from that plane, at 64 a cell.
    const ks_field field = ks_field_of(snapshot);
    for (int32_t level = 0; level < 6; level++) {
        const double cell = 0.25 * (1 << level);
        const ks_key at = {(int32_t)(64.0 / cell), (int32_t)(8.0 / cell) - 4,
                           (int32_t)(64.0 / cell)};
        uint8_t values[8 * 3];
        ks_field_read(&field, level, (ks_span){at, {at.x + 2, at.y + 7, at.z}}, values, NULL);
        for (int32_t i = 0; i < 24; i++) {
            const int32_t y = at.y + i / 3;
            const double depth = 0.25 * (at.x + i % 3) - 0.125 * at.z - y;
            assert_near(values[i],
                        ks_fclamp(127.5 + 64.0 * depth / sqrt(1.0 + 0.0625 + 0.015625), 0.0, 255.0),
                        0.7);
        }
    }
    karst_world_destroy(world);
}

TEST(a_step_does_not_overshoot) {
    karst_world *world = world_of(20, 1.0, step);
    for (int32_t i = 0; i < 1900; i++) {
        const double height = karst_snapshot_height(karst_world_snapshot(world), i * 0.01, 5.3);
        assert_true(height >= -1e-4 && height <= 10.0001);
    }
    karst_world_destroy(world);
}

TEST(bounds_hold_the_surface_of_the_roughest_ground) {
    karst_world *world = world_of(300, 30.0, spikes);
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    uint64_t seed = 2;
    for (int32_t i = 0; i < 1500; i++) {
        const double width =
            i % 50 ? test_uniform(&seed, 1.0, 130.0) : test_uniform(&seed, 400.0, 9000.0);
        const double x = test_uniform(&seed, -50.0, 8900.0), z = test_uniform(&seed, -50.0, 8800.0);
        const ks_range range = ks_surface_range(snapshot, ks_layout_of(snapshot),
                                                (karst_box){{x, 0, z}, {x + width, 0, z + width}});
        double low = HUGE_VAL, high = -HUGE_VAL;
        for (int32_t row = 0; row < 12; row++) {
            for (int32_t column = 0; column < 12; column++) {
                const double height = karst_snapshot_height(snapshot, x + width * column / 11.0,
                                                            z + width * row / 11.0);
                low = fmin(low, height), high = fmax(high, height);
            }
        }
        assert_true(range.low <= low && range.high >= high);
        if (width < 8.0)
            assert_true(range.high - range.low < 1.5 * (high - low) + 1.0); // And are of use.
    }
    karst_world_destroy(world);
}

TEST(the_ramp_s_twins_agree) {
    if (!ks_system_has_simd()) skip();
    int32_t heights[333];
    int16_t steeps[333];
    uint8_t values[2][9 * 333];
    uint64_t seed = 3;
    for (int32_t round = 0; round < 50; round++) {
        for (int32_t i = 0; i < 333; i++) {
            heights[i] = test_integer(&seed, -(200 << round % 12), 200 << round % 12);
            steeps[i] = (int16_t)test_integer(&seed, 512, 32767);
        }
        ks_ramp_plain(heights, steeps, 333, round - 25, 9, values[0]);
        TEST_TWIN(true, ks_ramp)(heights, steeps, 333, round - 25, 9, values[1]);
        assert_memory_equal(values[0], values[1], sizeof values[0]);
    }
}

static int32_t sample_of(const karst_snapshot *snapshot, int32_t level, int32_t plane, ks_key at) {
    const ks_brick *brick = ks_brick_of(
        ks_get(snapshot, ks_bricks_at(level), (ks_key){at.x >> 3, at.y >> 3, at.z >> 3}));
    const uint8_t *data = ks_brick_plane(brick, plane);
    return data ? data[ks_brick_index(at.x & 7, at.y & 7, at.z & 7)] : brick->min[plane];
}

TEST(parents_are_the_tent_of_their_children_after_any_edits) {
    karst_world_def def = test_flat_def();
    def.origin_x_m = def.origin_z_m = -32.0;
    karst_world *world = test_hills(def, 2.0, 1);
    uint64_t seed = 4;
    for (int32_t i = 0; i < 30; i++)
        test_random_edit(world, (karst_box){{-3, 0, -3}, {3, 0, 3}}, 1.5, &seed);
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    assert_non_null(snapshot->trees[KS_BRICKS + 4]);
    for (int32_t level = 1; level < 8; level++) {
        const int32_t reach = (32 >> level) + 2, side = 2 * reach + 1;
        for (int32_t i = 0; i < side * side * side; i += level == 1 ? 3 : 1) {
            const ks_key at = {i % side - reach, i / side % side - reach, i / side / side - reach};
            for (int32_t plane = KS_LO; plane <= KS_HI; plane++) {
                int32_t sum = 32;
                for (int32_t n = 0; n < 27; n++) {
                    const int32_t x = n % 3 - 1, y = n / 3 % 3 - 1, z = n / 9 - 1;
                    sum += (2 - abs(x)) * (2 - abs(y)) * (2 - abs(z)) *
                           sample_of(snapshot, level - 1, plane,
                                     (ks_key){2 * at.x + x, 2 * at.y + y, 2 * at.z + z});
                }
                assert_int_equal(sample_of(snapshot, level, plane, at), sum / 64);
            }
            assert_int_equal(sample_of(snapshot, level, KS_MATERIAL, at),
                             sample_of(snapshot, level - 1, KS_MATERIAL,
                                       (ks_key){2 * at.x, 2 * at.y, 2 * at.z}));
        }
    }
    karst_world_destroy(world);
}

TEST_MAIN(T(a_plane_stays_a_plane_up_to_the_rim), T(a_step_does_not_overshoot),
          T(bounds_hold_the_surface_of_the_roughest_ground), T(the_ramp_s_twins_agree),
          T(parents_are_the_tent_of_their_children_after_any_edits))
