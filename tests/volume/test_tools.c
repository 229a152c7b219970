// Flatten, smooth, paint, restore, blocks, samples and clips; and every tool without memory.
#include <karst/samples.h>

#include "scene.h"

#define MATERIAL(world, point) (sample_at(world, point) & 255)

TEST(flatten_cuts_fills_or_does_both) {
    for (int mode = KARST_FLATTEN_BOTH; mode <= KARST_FLATTEN_FILL; mode++) {
        karst_world *world = test_flat_world(NULL);
        karst_flatten_volume_def def =
            karst_flatten_volume_def_default(karst_ball(P(32, 0, 32), 10.0));
        def.normal = P(-1, 2, 0); // The plane rises eastward by a half.
        def.mode = (karst_flatten_mode)mode;
        const karst_edit_report report = use(world, KARST_VOLUME_FLATTEN, &def);
        const double east = mode == KARST_FLATTEN_CUT ? 0 : 3,
                     west = mode == KARST_FLATTEN_FILL ? 0 : -3;
        assert_true(solid(world, P(38, east - 0.02, 32)) && !solid(world, P(38, east + 0.02, 32)));
        assert_true(solid(world, P(26, west - 0.02, 32)) && !solid(world, P(26, west + 0.02, 32)));
        const double wedge = 2.0 / 3.0 * 1000.0 * atan(0.5);
        assert_near(report.change_m3, wedge * (east + west) / 3.0, 0.01 * wedge);
        karst_world_destroy(world);
    }
}

TEST(flatten_is_level_by_default) {
    karst_world *world = rolling_world(1, false);
    const karst_flatten_volume_def def =
        karst_flatten_volume_def_default(karst_ball(P(0, 0.6, 0), 9.0));
    use(world, KARST_VOLUME_FLATTEN, &def);
    for (int x = -6; x <= 6; x++)
        assert_true(solid(world, P(x, 0.59, 1)) && !solid(world, P(x, 0.61, 1)));
    karst_world_destroy(world);
}

TEST(smooth_rounds_edges_and_leaves_planes_and_blocks) {
    karst_world *world = test_flat_world(NULL);
    karst_smooth_volume_def def = karst_smooth_volume_def_default(karst_ball(P(32, 1, 32), 7.0));
    for (def.reach = 1; def.reach <= 8; def.reach++)
        assert_int_equal(use(world, KARST_VOLUME_SMOOTH, &def).bricks, 0);
    def.reach = 4;
    fill(world, karst_turned_box(P(32, 0, 32), P(6, 6, 6), P(0, 0, 0)), KARST_SAND);
    const karst_blocks_def block = karst_blocks_def_default(P(32, 5, 32), P(32, 5, 32));
    use(world, KARST_VOLUME_PLACE_BLOCKS, &block);
    const karst_point edge = P(34.87, 2.87, 32), foot = P(35.13, 0.13, 32);
    assert_true(solid(world, edge) && !solid(world, foot));
    for (int i = 0; i < 3; i++)
        assert_near(use(world, KARST_VOLUME_SMOOTH, &def).material_change_m3[KARST_BRICK], 0.0,
                    0.0);
    assert_true(!solid(world, edge) && solid(world, foot));
    assert_true(solid(world, P(32, 2.97, 32)) && !solid(world, P(32, 3.03, 32)));
    assert_near(sample_at(world, P(32, 2.75, 32)) >> 8, 192, 4); // The ramp is no wider.
    karst_world_destroy(world);
}

TEST(paint_changes_material_and_not_form) {
    karst_world *world = test_flat_world(NULL);
    const uint64_t plain = test_hash(world);
    karst_paint_volume_def def =
        karst_paint_volume_def_default(karst_ball(P(32, -2.875, 32), 2.0), KARST_SNOW);
    def.only = KARST_ROCK;
    const karst_edit_report report = use(world, KARST_VOLUME_PAINT, &def);
    assert_near(report.change_m3, 0.0, 0.0);
    assert_near(report.material_change_m3[KARST_SNOW], 2.0 / 3.0 * PI * 8.0, 0.4);
    assert_true(MATERIAL(world, P(32, -4, 32)) == KARST_SNOW &&
                MATERIAL(world, P(32, -2, 32)) == KARST_SOIL);
    def.material = def.only = 0;
    use(world, KARST_VOLUME_PAINT, &def);
    assert_true(test_hash(world) == plain);
    def.material = 77;
    assert_fails(karst_world_paint_volume(world, &def, NULL, &test_error), KARST_ERR_ARGUMENT,
                 "77");
    karst_world_destroy(world);
}

TEST(restore_gives_back_the_landscape_or_a_snapshot) {
    karst_world *world = rolling_world(1, false);
    const uint64_t plain = test_hash(world);
    uint64_t seed = 10;
    for (int i = 0; i < 20; i++) random_edit(world, &seed, 3.0, 1.5);
    dig(world, karst_ball(P(25, -9, 25), 2.0));
    const karst_snapshot *kept = karst_snapshot_retain(NOW(world));
    for (int i = 0; i < 20; i++) random_edit(world, &seed, 3.0, 1.5);

    karst_restore_volume_def def = karst_restore_volume_def_default(karst_ball(P(0, 0, 0), 16.0));
    def.force = true;
    def.snapshot = kept;
    use(world, KARST_VOLUME_RESTORE, &def);
    assert_true(test_hash(world) == karst_snapshot_hash(kept));
    def.snapshot = NULL;
    use(world, KARST_VOLUME_RESTORE, &def);
    assert_true(!solid(world, P(25, -9, 25)));
    def.shape = karst_ball(P(25, -9, 25), 3.1);
    use(world, KARST_VOLUME_RESTORE, &def);
    assert_true(test_hash(world) == plain);
    karst_snapshot_release(kept);
    karst_world_destroy(world);
}

TEST(blocks_lie_on_a_grid_and_come_away_whole) {
    karst_world *world = test_flat_world(NULL);
    const uint64_t plain = test_hash(world);
    karst_blocks_def def = karst_blocks_def_default(P(1.5, 2.5, 3.8), P(-0.2, 1.0, 3.0));
    karst_box box;
    assert_ok(karst_snapshot_blocks_box(NOW(world), &def, &box, &test_error));
    const karst_box expected = {{-1.125, 0.875, 2.875}, {1.875, 2.875, 3.875}};
    assert_memory_equal(&box, &expected, sizeof box);
    assert_near(use(world, KARST_VOLUME_PLACE_BLOCKS, &def).material_change_m3[KARST_BRICK], 6.0,
                0.0);
    def.to.y = -3.0; // Natural ground is not removed.
    assert_near(use(world, KARST_VOLUME_REMOVE_BLOCKS, &def).change_m3, -6.0, 0.0);
    assert_true(test_hash(world) == plain);
    def.material = KARST_ROCK;
    assert_fails(karst_world_place_blocks(world, &def, NULL, &test_error), KARST_ERR_ARGUMENT,
                 "built");
    def.to = P(9000, 9000, 9000);
    assert_fails(karst_world_remove_blocks(world, &def, NULL, &test_error), KARST_ERR_LIMIT,
                 "bricks");
    karst_world_destroy(world);
}

TEST(samples_read_as_the_format_says_at_every_level) {
    karst_world *world = test_flat_world(NULL);
    uint16_t column[5], sample;
    const karst_sample_box box = {9, -2, 9, 1, 5, 1};
    assert_ok(karst_snapshot_read_samples(NOW(world), box, column, &test_error));
    for (int i = 0; i < 5; i++) assert_near(column[i] >> 8, 256 - 64 * i, 1);
    assert_int_equal(column[2], karst_sample(128, KARST_GRASS));
    dig(world, karst_ball(P(32, -16, 32), 8.0));
    for (int level = 0; level <= 3; level++) {
        assert_ok(karst_snapshot_read_sample(NOW(world), level, 128 >> level, -64 >> level,
                                             128 >> level, &sample, &test_error));
        assert_int_equal(sample, karst_sample(0, KARST_ROCK));
        assert_ok(karst_snapshot_read_sample(NOW(world), level, 3, -1, 3, &sample, &test_error));
        assert_near(sample >> 8, 192, 1);
    }
    assert_fails(karst_snapshot_read_sample(NOW(world), 18, 0, 0, 0, &sample, &test_error),
                 KARST_ERR_ARGUMENT, "level");
    const karst_sample_box far = {INT32_MAX - 1, 0, 0, 5, 1, 1}, huge = {0, 0, 0, 999, 999, 999};
    assert_fails(karst_snapshot_read_samples(NOW(world), far, column, &test_error), KARST_ERR_LIMIT,
                 "origin");
    assert_fails(karst_world_write_samples(world, huge, column, NULL, &test_error), KARST_ERR_LIMIT,
                 "999");
    karst_world_destroy(world);
}

TEST(written_samples_read_back) {
    karst_world *world = rolling_world(1, false);
    dense wanted = dense_around(world, P(1, 0, -1), 19), got = dense_around(world, P(1, 0, -1), 19);
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_write_samples(world, wanted.box, wanted.samples, &report, &test_error));
    assert_int_equal(report.bricks, 0);
    uint64_t seed = 11;
    for (int round = 0; round < 2; round++) {
        size_t differ = 0;
        for (size_t i = 0; i < wanted.count; i++) {
            const uint8_t value = (uint8_t)test_integer(&seed, 1, 255);
            wanted.samples[i] = karst_sample(value, (uint8_t)test_integer(&seed, 1, KARST_BEDROCK));
            differ += wanted.samples[i] != got.samples[i];
        }
        assert_ok(
            karst_world_write_samples(world, wanted.box, wanted.samples, &report, &test_error));
        assert_int_equal(report.samples, differ);
        dense_reread(&got, world);
        assert_memory_equal(got.samples, wanted.samples, got.count * sizeof *got.samples);
    }
    wanted.samples[5] = karst_sample(200, 99);
    assert_fails(karst_world_write_samples(world, wanted.box, wanted.samples, NULL, &test_error),
                 KARST_ERR_ARGUMENT, "99");
    free(wanted.samples);
    free(got.samples);
    karst_world_destroy(world);
}

static void paste(karst_world *world, const karst_volume_clip *clip, karst_point at, int32_t turns,
                  karst_paste_mode mode) {
    karst_paste_volume_def def = karst_paste_volume_def_default(at);
    def.quarter_turns = turns;
    def.mode = mode;
    assert_ok(karst_world_paste_volume(world, clip, &def, NULL, &test_error));
}

TEST(a_clip_pastes_moved_turned_and_in_part) {
    karst_world *source = test_flat_world(NULL), *world = test_flat_world(NULL);
    fill(source, karst_ball(P(17, 1, 11), 0.8), KARST_SAND); // In the north-east.
    dig(source, karst_ball(P(11, -1, 13), 0.8));
    karst_volume_clip *clip;
    assert_ok(karst_snapshot_copy_volume(NOW(source), (karst_box){{10, -2, 10}, {18, 2, 14}}, &clip,
                                         &test_error));
    karst_world_destroy(source);
    const karst_point sand[] = {{7, 3, 1}, {1, 3, 1}, {1, 3, 3}, {3, 3, 7}};
    for (int turns = 0; turns < 4; turns++) {
        paste(world, clip, P(10 * turns, 10, 0), turns, KARST_PASTE_ALL);
        const karst_point at = P(10 * turns + sand[turns].x, 10 + sand[turns].y, sand[turns].z);
        assert_int_equal(sample_at(world, at), karst_sample(255, KARST_SAND));
    }
    paste(world, clip, P(10, -2, 30), 0, KARST_PASTE_GROUND);
    assert_true(solid(world, P(17, 1, 31)) && solid(world, P(11, -1, 33)));
    paste(world, clip, P(10, -2, 50), 0, KARST_PASTE_AIR);
    assert_true(!solid(world, P(17, 1, 51)) && !solid(world, P(11, -1, 53)));
    karst_world_destroy(world);

    karst_world_def coarse = test_flat_def();
    coarse.cell_m = 0.5;
    assert_ok(karst_world_create(&coarse, &world, &test_error));
    assert_fails(karst_world_paste_volume(world, clip, NULL, NULL, &test_error), KARST_ERR_ARGUMENT,
                 "cells");
    karst_volume_clip_destroy(clip);
    karst_world_destroy(world);
}

static int starved; // A tool, or one of these.
enum { WEAK_DIG = -1, CAPPED_FILL = -2, WRITE = -3, PASTE = -4 };

static karst_world *worked_world(test_heap *heap) {
    karst_world *world = test_flat_world(heap);
    dig(world, karst_ball(P(8.5, 0, 8), 0.6));
    karst_blocks_def crumb = karst_blocks_def_default(P(8, 0.75, 8), P(8, 1.0, 8));
    crumb.block_m = CELL;
    use(world, KARST_VOLUME_PLACE_BLOCKS, &crumb);
    return world;
}

static karst_result copy_and_paste(karst_world *world) {
    karst_volume_clip *clip;
    karst_result result =
        karst_snapshot_copy_volume(NOW(world), (karst_box){{7, -1, 7}, {9, 1, 9}}, &clip, NULL);
    const karst_paste_volume_def def = karst_paste_volume_def_default(P(20, 0, 20));
    if (result == KARST_OK) result = karst_world_paste_volume(world, clip, &def, NULL, NULL);
    karst_volume_clip_destroy(clip);
    return result;
}

static karst_result starved_edit(karst_world *world) {
    const uint16_t pair[] = {0xff01, 0xff02};
    if (starved == WRITE)
        return karst_world_write_samples(world, (karst_sample_box){7, 7, 7, 2, 1, 1}, pair, NULL,
                                         NULL);
    if (starved == PASTE) return copy_and_paste(world);
    const karst_volume_tool tool = (karst_volume_tool)(starved < 0 ? -1 - starved : starved);
    union {
        karst_dig_def dig;
        karst_fill_def fill;
        karst_flatten_volume_def flatten;
        karst_paint_volume_def paint;
    } def;
    karst_volume_tool_default(tool, karst_ball(P(8, 0, 8), 0.6), &def);
    if (starved == WEAK_DIG) def.dig.work = 0.05;
    if (starved == CAPPED_FILL) def.fill.volume_m3 = 0.05;
    if (tool == KARST_VOLUME_PAINT) def.paint.material = KARST_SAND;
    return karst_world_use_volume_tool(world, tool, &def, NULL, NULL);
}

TEST(every_tool_without_memory_changes_nothing) {
    for (starved = PASTE; starved <= KARST_VOLUME_REMOVE_BLOCKS; starved++)
        test_starve(worked_world, starved_edit);
}

TEST_MAIN(T(flatten_cuts_fills_or_does_both), T(flatten_is_level_by_default),
          T(smooth_rounds_edges_and_leaves_planes_and_blocks),
          T(paint_changes_material_and_not_form), T(restore_gives_back_the_landscape_or_a_snapshot),
          T(blocks_lie_on_a_grid_and_come_away_whole),
          T(samples_read_as_the_format_says_at_every_level), T(written_samples_read_back),
          T(a_clip_pastes_moved_turned_and_in_part), T(every_tool_without_memory_changes_nothing))
