#include "scene.h"

#include <karst/landscape.h>
#include <karst/query.h>
#include <karst/samples.h>

dense dense_around(const karst_world *world, karst_point middle, int32_t cells) {
    const int32_t side = 2 * cells + 1;
    dense copy = {{(int32_t)lround(middle.x / CELL) - cells,
                   (int32_t)lround(middle.y / CELL) - cells,
                   (int32_t)lround(middle.z / CELL) - cells, side, side, side},
                  (size_t)side * side * side,
                  NULL};
    copy.samples = malloc(copy.count * sizeof *copy.samples);
    dense_reread(&copy, world);
    return copy;
}

void dense_reread(dense *copy, const karst_world *world) {
    assert_ok(karst_snapshot_read_samples(NOW(world), copy->box, copy->samples, &test_error));
}

karst_point dense_place(const dense *copy, size_t index) {
    const karst_sample_box b = copy->box;
    const int32_t i = (int32_t)index;
    const int32_t x = b.x + i % b.width, y = b.y + i / b.width / b.depth,
                  z = b.z + i / b.width % b.depth;
    return P(x * CELL, y * CELL, z * CELL);
}

void dense_totals(const dense *copy, double totals_m3[256]) {
    int64_t units[256] = {0};
    for (size_t i = 0; i < copy->count; i++) {
        const int32_t volume = 2 * (copy->samples[i] >> 8) - 191;
        if (volume > 0) units[copy->samples[i] & 255] += volume > 128 ? 128 : volume;
    }
    for (int id = 0; id < 256; id++) totals_m3[id] = (double)units[id] * UNIT;
}

karst_world *rolling_world(int32_t threads, bool plain_kernels) {
    karst_context_def context = karst_context_def_default();
    context.threads = threads;
    context.plain_kernels = plain_kernels;
    karst_world_def def = test_flat_def();
    def.origin_x_m = def.origin_z_m = -32.0;
    assert_ok(karst_context_create(&context, &def.context, &test_error));
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    karst_context_release(def.context);
    uint16_t heights[65 * 65];
    for (int32_t i = 0; i < 65 * 65; i++)
        heights[i] =
            (uint16_t)(31000 + 1100 * abs(i % 65 % 10 - 5) + 300 * abs(i / 65 % 14 - 7) - 1500);
    assert_ok(karst_world_write_heights(world, (karst_rect){0, 0, 65, 65}, heights, &test_error));
    assert_ok(karst_world_paint_default(world, &test_error));
    karst_world_clear_history(world);
    return world;
}

karst_point random_point(uint64_t *seed, karst_point middle, double reach_m) {
    middle.x += test_uniform(seed, -reach_m, reach_m);
    middle.y += test_uniform(seed, -reach_m, reach_m);
    middle.z += test_uniform(seed, -reach_m, reach_m);
    // On the grid that shapes snap to.
    return P(round(middle.x * 1024) / 1024, round(middle.y * 1024) / 1024,
             round(middle.z * 1024) / 1024);
}

karst_shape random_shape(uint64_t *seed, karst_point middle, double reach_m, double size_m) {
    karst_shape shape = karst_ball(random_point(seed, middle, reach_m), 0.0);
    shape.kind = (karst_shape_kind)test_integer(seed, KARST_SHAPE_BALL, KARST_SHAPE_CYLINDER);
    shape.radius_m = test_uniform(seed, 0.1, size_m);
    shape.to = random_point(seed, shape.at, size_m);
    shape.size_m = random_point(seed, P(size_m, size_m, size_m), 0.9 * size_m);
    shape.turn_deg = random_point(seed, P(0, 0, 0), 180.0);
    if (shape.kind == KARST_SHAPE_BOX) shape.radius_m = 0.0;
    return shape;
}

static karst_edit_report random_paste(karst_world *world, uint64_t *seed, karst_shape shape,
                                      double size_m) {
    const karst_point from = random_point(seed, P(0, 0, 0), size_m);
    const karst_box box = {from, {from.x + size_m, from.y + size_m, from.z + 0.5 * size_m}};
    karst_volume_clip *clip;
    assert_ok(karst_snapshot_copy_volume(NOW(world), box, &clip, &test_error));
    karst_paste_volume_def def = karst_paste_volume_def_default(shape.at);
    def.quarter_turns = test_integer(seed, 0, 3);
    def.mode = (karst_paste_mode)test_integer(seed, KARST_PASTE_ALL, KARST_PASTE_AIR);
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_paste_volume(world, clip, &def, &report, &test_error));
    karst_volume_clip_destroy(clip);
    return report;
}

karst_edit_report random_edit(karst_world *world, uint64_t *seed, double reach_m, double size_m) {
    const karst_shape shape = random_shape(seed, P(0, 0, 0), reach_m, size_m);
    const int32_t choice = test_integer(seed, -4, KARST_VOLUME_REMOVE_BLOCKS + 1);
    if (choice > KARST_VOLUME_REMOVE_BLOCKS) return random_paste(world, seed, shape, size_m);
    const karst_volume_tool tool = (karst_volume_tool)(choice < 0 ? choice & 1 : choice);
    union {
        karst_dig_def dig;
        karst_fill_def fill;
        karst_flatten_volume_def flatten;
        karst_paint_volume_def paint;
        karst_blocks_def blocks;
    } def;
    karst_volume_tool_default(tool, shape, &def);
    const int32_t material = test_integer(seed, KARST_GRASS, KARST_BEDROCK);
    const double budget = choice < -2 ? test_uniform(seed, 0.0, size_m * size_m) : HUGE_VAL;
    if (tool == KARST_VOLUME_DIG) def.dig.work = budget;
    if (tool == KARST_VOLUME_FILL) def.fill.volume_m3 = budget, def.fill.material = material;
    if (tool == KARST_VOLUME_PAINT) def.paint.material = material;
    if (tool == KARST_VOLUME_FLATTEN) {
        def.flatten.normal = shape.turn_deg;
        def.flatten.material = material - 1;
    }
    return use(world, tool, &def);
}

karst_edit_report use(karst_world *world, karst_volume_tool tool, const void *def) {
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_use_volume_tool(world, tool, def, &report, &test_error));
    return report;
}

karst_edit_report dig(karst_world *world, karst_shape shape) {
    const karst_dig_def def = karst_dig_def_default(shape);
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_dig(world, &def, &report, &test_error));
    return report;
}

karst_edit_report fill(karst_world *world, karst_shape shape, int32_t material) {
    karst_fill_def def = karst_fill_def_default(shape);
    def.material = material;
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_fill(world, &def, &report, &test_error));
    return report;
}

uint16_t sample_at(const karst_world *world, karst_point point) {
    uint16_t sample;
    assert_ok(karst_snapshot_read_sample(NOW(world), 0, (int32_t)lround(point.x / CELL),
                                         (int32_t)lround(point.y / CELL),
                                         (int32_t)lround(point.z / CELL), &sample, &test_error));
    return sample;
}

bool solid(const karst_world *world, karst_point point) {
    return karst_snapshot_is_solid(NOW(world), point);
}
