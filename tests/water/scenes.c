#include "scenes.h"

karst_shape block(karst_box b) {
    return karst_turned_box(
        P((b.min.x + b.max.x) / 2, (b.min.y + b.max.y) / 2, (b.min.z + b.max.z) / 2),
        P(b.max.x - b.min.x, b.max.y - b.min.y, b.max.z - b.min.z), P(0, 0, 0));
}

void dig(karst_world *world, karst_shape shape) {
    const karst_dig_def def = karst_dig_def_default(shape);
    assert_ok(karst_world_dig(world, &def, NULL, &test_error));
}

void fill(karst_world *world, karst_shape shape) {
    const karst_fill_def def = karst_fill_def_default(shape);
    assert_ok(karst_world_fill(world, &def, NULL, &test_error));
}

double pour(karst_world *world, karst_point at, double volume_m3) {
    double poured;
    assert_ok(karst_world_pour(world, at, volume_m3, &poured, &test_error));
    return poured;
}

double fill_basin(karst_world *world, karst_point at, double level_m) {
    double poured;
    assert_ok(karst_world_fill_basin(world, at, level_m, &poured, &test_error));
    return poured;
}

void flow(karst_world *world, double seconds) {
    assert_ok(karst_world_flow(world, seconds, NULL, &test_error));
}

static karst_water_def settings_of(const karst_world *world) {
    karst_water_def def = karst_water_def_default();
    karst_snapshot_water_settings(karst_world_snapshot(world), &def);
    return def;
}

void set_sea(karst_world *world, double level_m) {
    karst_water_def def = settings_of(world);
    def.sea = true;
    def.sea_level_m = level_m;
    assert_ok(karst_world_set_water_settings(world, &def, &test_error));
}

void open_rim(karst_world *world) {
    karst_water_def def = settings_of(world);
    def.rim = KARST_RIM_OPEN;
    assert_ok(karst_world_set_water_settings(world, &def, &test_error));
}

void sculpt(karst_world *world, double (*shape)(double x, double z)) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(karst_world_snapshot(world), &info);
    const karst_rect all = info.vertices;
    uint16_t *heights = malloc((size_t)all.width * all.height * sizeof *heights);
    for (int z = 0; z < all.height; z++)
        for (int x = 0; x < all.width; x++)
            heights[z * all.width + x] = (uint16_t)lround(
                (shape(x * info.spacing_x_m, z * info.spacing_z_m) + 32.0) * 1024.0);
    assert_ok(karst_world_write_heights(world, all, heights, &test_error));
    free(heights);
}

double volume(const karst_world *world) {
    return karst_snapshot_water_volume(karst_world_snapshot(world), karst_box_all());
}

double volume_in(const karst_world *world, karst_box box) {
    return karst_snapshot_water_volume(karst_world_snapshot(world), box);
}

karst_water_sample sample_at(const karst_world *world, karst_point point) {
    karst_water_sample sample = {.size = sizeof sample};
    assert_true(karst_snapshot_water_at(karst_world_snapshot(world), point, &sample));
    return sample;
}

bool is_wet(const karst_world *world, karst_point point) {
    return karst_snapshot_water_at(karst_world_snapshot(world), point, NULL);
}

karst_water_ledger ledger_of(const karst_world *world) {
    karst_water_ledger l = {.size = sizeof l};
    karst_snapshot_water_ledger(karst_world_snapshot(world), &l);
    // Units are a power of two here, so these sums are exact.
    assert_near(l.poured_m3 + l.springs_m3 + l.from_sea_m3 - l.removed_m3 - l.drains_m3 -
                    l.to_sea_m3 - l.escaped_m3 - l.displaced_m3,
                volume(world), 0.0);
    assert_near(l.held_m3, volume(world), 0.0);
    return l;
}

karst_world *reopened(const karst_world *world, bool ground_only) {
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    karst_save_def save = karst_save_def_default();
    save.ground_only = ground_only;
    karst_open_def open = karst_open_def_default();
    open.context = karst_snapshot_context(snapshot);
    void *data;
    size_t bytes;
    karst_world *copy;
    assert_ok(karst_snapshot_save_memory(snapshot, &save, &data, &bytes, &test_error));
    assert_ok(karst_world_open_memory(data, bytes, &open, &copy, &test_error));
    karst_context_free(open.context, data);
    return copy;
}

karst_world *pond_and_cave(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    dig(world, karst_ball(P(20, 0, 32), 4));
    dig(world, block(BOX(28, -13, 28, 36, -7, 36)));
    fill_basin(world, P(20, -2, 32), -0.5);
    return world;
}

void breach(karst_world *world) {
    dig(world, karst_capsule(P(20, -4, 32), P(29, -8.5, 32), 0.7));
}

static karst_point random_point(uint64_t *seed) {
    const double x = test_uniform(seed, 0, 14), y = test_uniform(seed, -6, 1);
    return P(x, y, test_uniform(seed, 26, 38));
}

static void random_landscape(karst_world *world, uint64_t *seed, karst_point at) {
    const karst_rect rect = {(int)at.x, (int)at.z, 3, 3};
    uint16_t heights[9];
    uint8_t holes[9] = {test_integer(seed, 0, 2) == 0};
    for (int i = 0; i < 9; i++) heights[i] = (uint16_t)(32768 + test_integer(seed, -3000, 1500));
    if (test_integer(seed, 0, 2))
        assert_ok(karst_world_write_heights(world, rect, heights, &test_error));
    else
        assert_ok(karst_world_write_holes(world, rect, holes, &test_error));
}

static void random_settings(karst_world *world, uint64_t *seed) {
    karst_water_def def = karst_water_def_default();
    def.sea = test_integer(seed, 0, 1);
    def.sea_level_m = test_uniform(seed, -4, -0.5);
    def.rim = (karst_rim)test_integer(seed, 0, 1);
    assert_ok(karst_world_set_water_settings(world, &def, &test_error));
}

// A random point may lie in the ground, and a random basin may leak.
static void allow_refusal(karst_result result) {
    assert_true(result == KARST_OK || result == KARST_ERR_ARGUMENT || result == KARST_ERR_STATE);
}

void random_change(karst_world *world, uint64_t *seed) {
    const karst_point at = random_point(seed), to = random_point(seed);
    const double size = test_uniform(seed, 0.5, 2.5);
    const karst_box box =
        BOX(at.x - size, at.y - size, at.z - size, at.x + size, at.y + size, at.z + size);
    const karst_source_def source = size < 1.7 ? karst_spring(at, size) : karst_drain(at, size);
    const int32_t oldest = karst_snapshot_next_source(karst_world_snapshot(world), 0);
    switch (test_integer(seed, 0, 19)) {
    case 0:
    case 1: dig(world, karst_ball(at, size)); break;
    case 2: dig(world, karst_capsule(at, to, size / 2)); break;
    case 3:
    case 4: fill(world, karst_ball(at, size)); break;
    case 5: fill(world, block(box)); break;
    case 6:
    case 7: allow_refusal(karst_world_pour(world, at, size * 8, NULL, NULL)); break;
    case 8:
        allow_refusal(karst_world_fill_basin(world, at, fmin(at.y + 1, -0.1), NULL, NULL));
        break;
    case 9: allow_refusal(karst_world_remove_water(world, at, size * 4, NULL, NULL)); break;
    case 10: assert_ok(karst_world_clear_water(world, box, NULL, &test_error)); break;
    case 11: random_landscape(world, seed, at); break;
    case 12: random_settings(world, seed); break;
    case 13:
        if (oldest) assert_ok(karst_world_remove_source(world, oldest, &test_error));
        assert_ok(karst_world_add_source(world, &source, NULL, &test_error));
        break;
    default: assert_ok(karst_world_tick_water(world, test_integer(seed, 1, 40), &test_error));
    }
}
