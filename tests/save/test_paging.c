// A world with a cap on memory is the same world as one that is held whole.
#include <karst/foliage.h>
#include <karst/manage.h>
#include <karst/merge.h>
#include <karst/paging.h>
#include <karst/query.h>

#include "saves.h"
#include "support/scenes.h"
#include "support/soup.h"

#define SIDE 2100 // Large enough for coarse levels.
#define FEW_PAGES (1U << 20)

static karst_world *whole;
static char path[4096];

// Its vertices lie off the field's samples, so each of those falls between two.
static void make_large(void) {
    if (whole) return;
    karst_world_def def = test_flat_def();
    def.width = def.height = SIDE;
    def.origin_x_m = -300.3;
    def.origin_z_m = 17.7;
    def.spacing_z_m = 0.9;
    def.high_m = 96.0;
    assert_ok(karst_world_create(&def, &whole, &test_error));
    uint16_t *heights = malloc(sizeof *heights * SIDE * SIDE);
    for (int32_t z = 0; z < SIDE; z++)
        for (int32_t x = 0; x < SIDE; x++)
            heights[z * SIDE + x] = (uint16_t)(20000 + 150 * abs((x + z / 3) % 157 - 78) +
                                               420 * abs(z % 61 - 30) * (x / 400 % 2));
    assert_ok(
        karst_world_write_heights(whole, (karst_rect){0, 0, SIDE, SIDE}, heights, &test_error));
    memset(heights, 1, 300 * 200);
    assert_ok(karst_world_write_holes(whole, (karst_rect){900, 700, 300, 200}, (uint8_t *)heights,
                                      &test_error));
    free(heights);
    assert_ok(karst_world_paint_default(whole, &test_error));
    uint64_t seed = 3;
    for (int32_t i = 0; i < 30; i++)
        test_random_edit(whole, (karst_box){{0, 0, 100}, {200, 0, 300}}, 4.0, &seed);
    karst_world_clear_history(whole);
    snprintf(path, sizeof path, "%s", test_path("large.karst"));
    assert_ok(karst_snapshot_save(karst_world_snapshot(whole), path, NULL, &test_error));
}

static karst_context *context_of(const karst_world *world) {
    return karst_snapshot_context(karst_world_snapshot(world));
}

static karst_paging_stats stats_of(const karst_world *world) {
    karst_paging_stats stats = {.size = sizeof stats};
    karst_context_get_paging_stats(context_of(world), &stats);
    return stats;
}

static uint64_t mesh_hash(const karst_world *world, int32_t level, karst_box region) {
    karst_extract_def def = karst_extract_def_default();
    def.levels = KARST_LEVELS_ONE;
    def.level = level;
    def.select = region;
    test_soup soup = test_extract(karst_world_snapshot(world), &def);
    assert_true(soup.count > 0);
    const uint64_t hash = soup.hash;
    test_soup_free(&soup);
    return hash;
}

static void assert_same_bytes(const karst_world *a, const karst_world *b) {
    saved first = saved_from(a, NULL), second = saved_from(b, NULL);
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.data, second.data, first.size);
    free(first.data);
    free(second.data);
}

TEST(one_height_takes_one_page) {
    make_large();
    test_heap heap = {0};
    karst_context *context = test_context(&heap, 1);
    karst_world *world = scene_open_capped(context, path, 16 << 20);
    assert_int_equal(test_hash(world), test_hash(whole));
    assert_int_equal(stats_of(world).pages_read, 0);
    assert_true(karst_snapshot_height(karst_world_snapshot(world), 800.0, 1000.0) ==
                karst_snapshot_height(karst_world_snapshot(whole), 800.0, 1000.0));
    assert_in_range(stats_of(world).page_bytes, 128 << 10, 132 << 10);
    assert_true(heap.peak_bytes < 1 << 20); // Its heights alone are 8.8 MB.
    karst_world_destroy(world);
    karst_context_release(context);
    assert_int_equal(heap.live_bytes, 0);
}

TEST(counting_all_plants_reads_no_page) {
    karst_world *world = scene_world(NULL, 600, 0);
    karst_scatter_def def = karst_scatter_def_default(KARST_PINE);
    def.count = 300;
    size_t sown;
    assert_ok(karst_world_scatter(world, &def, &sown, &test_error));
    assert_ok(karst_world_save(world, test_path("wood.karst"), NULL, false, &test_error));
    karst_world_destroy(world);
    world = scene_open_capped(NULL, test_path("wood.karst"), FEW_PAGES);
    const uint64_t before = stats_of(world).pages_read;
    assert_true(sown > 0);
    assert_int_equal(karst_snapshot_plant_count(karst_world_snapshot(world), 0), sown);
    assert_int_equal(stats_of(world).pages_read, before);
    karst_world_destroy(world);
}

TEST(far_meshes_are_the_same_and_read_few_pages) {
    make_large();
    karst_world *world = scene_open_capped(NULL, path, 64 << 20);
    for (int32_t level = 8; level <= 11; level++)
        assert_int_equal(mesh_hash(world, level, karst_box_all()),
                         mesh_hash(whole, level, karst_box_all()));
    assert_in_range(stats_of(world).page_bytes, 1, 2 << 20);
    karst_world_destroy(world);
}

TEST(an_overview_has_the_heights_of_its_places_and_reads_no_tiles) {
    make_large();
    karst_world *world = scene_open_capped(NULL, path, 64 << 20);
    static float paged[40 * 33], held[40 * 33];
    const karst_rect rect = {-6, 0, 40, 33};
    for (int32_t material = KARST_ROCK; material >= 0; material -= KARST_ROCK) {
        assert_ok(karst_snapshot_read_overview(karst_world_snapshot(world), 8, rect, material,
                                               paged, &test_error));
        assert_ok(karst_snapshot_read_overview(karst_world_snapshot(whole), 8, rect, material, held,
                                               &test_error));
        assert_memory_equal(paged, held, sizeof held);
    }
    assert_in_range(stats_of(world).page_bytes, 1, 1 << 20);
    for (int32_t i = 0; i < 40 * 33; i += 7)
        assert_near(paged[i],
                    karst_snapshot_height(karst_world_snapshot(whole), 64.0 * (i % 40 - 6),
                                          64.0 * floor(i / 40.0)),
                    0.3);
    karst_world_destroy(world);
}

TEST(edits_keep_the_coarse_levels_and_the_bytes_of_a_save) {
    make_large();
    karst_world *worlds[2] = {scene_open_capped(NULL, path, FEW_PAGES), NULL};
    assert_ok(karst_world_from_snapshot(karst_world_snapshot(whole), &worlds[1], &test_error));
    static uint16_t flat[700 * 300];
    for (int32_t i = 0; i < 2; i++) {
        // The first is the height of an absent tile, whose bounds must then be absent too.
        for (size_t k = 0; k < 700 * 300; k++) flat[k] = 16384;
        assert_ok(karst_world_write_heights(worlds[i], (karst_rect){1400, 1800, 700, 300}, flat,
                                            &test_error));
        for (size_t k = 0; k < 700 * 300; k++) flat[k] = (uint16_t)(30000 + k % 701 * 7);
        assert_ok(
            karst_world_write_heights(worlds[i], (karst_rect){10, 5, 700, 300}, flat, &test_error));
        uint64_t seed = 8;
        for (int32_t k = 0; k < 20; k++)
            test_random_edit(worlds[i], (karst_box){{0, 0, 100}, {1500, 0, 1500}}, 3.0, &seed);
        assert_ok(karst_world_undo(worlds[i], &test_error));
    }
    assert_int_equal(test_hash(worlds[0]), test_hash(worlds[1]));
    assert_int_equal(mesh_hash(worlds[0], 8, karst_box_all()),
                     mesh_hash(worlds[1], 8, karst_box_all()));
    const karst_box near = {{50, -100, 150}, {90, 200, 190}};
    assert_int_equal(mesh_hash(worlds[0], 0, near), mesh_hash(worlds[1], 0, near));
    uint64_t seed = 1;
    for (int32_t k = 0; k < 40; k++) {
        const karst_ray ray = {{test_uniform(&seed, 0, 300), 95, test_uniform(&seed, 50, 400)},
                               {test_uniform(&seed, -1, 1), -1, test_uniform(&seed, -0.2, 1)},
                               500};
        karst_hit hits[2];
        for (int32_t i = 0; i < 2; i++)
            assert_ok(karst_snapshot_raycast(karst_world_snapshot(worlds[i]), &ray, &hits[i],
                                             &test_error));
        assert_true(hits[0].distance_m > 0.0 && hits[0].distance_m == hits[1].distance_m);
    }
    assert_same_bytes(worlds[0], worlds[1]);
    while (karst_world_undo_count(worlds[0])) assert_ok(karst_world_undo(worlds[0], &test_error));
    assert_same_bytes(worlds[0], whole);
    for (int32_t i = 0; i < 2; i++) karst_world_destroy(worlds[i]);
}

static bool stop_half_way(void *calls, const char *task, double done) {
    (void)task;
    ++*(int *)calls;
    return done < 0.3;
}

TEST(rewriting_the_whole_map_stays_near_the_cap_and_can_be_cancelled) {
    make_large();
    test_heap heap = {0};
    karst_context *context = test_context(&heap, 1);
    karst_world *world = scene_open_capped(context, path, FEW_PAGES), *held;
    int calls = 0;
    karst_world_set_progress(world, (karst_progress){stop_half_way, &calls});
    assert_fails(karst_world_set_range(world, -50.0, 200.0, NULL, &test_error), KARST_ERR_CANCELLED,
                 "cancelled");
    assert_true(calls > 1);
    assert_int_equal(test_hash(world), test_hash(whole));

    karst_world_set_progress(world, (karst_progress){0});
    assert_ok(karst_world_set_range(world, -50.0, 200.0, NULL, &test_error));
    assert_ok(karst_snapshot_save(karst_world_snapshot(world), test_path("wider.karst"), NULL,
                                  &test_error));
    assert_true(heap.peak_bytes < 7 << 20); // The new heights alone are 8.8 MB.
    assert_ok(karst_world_from_snapshot(karst_world_snapshot(whole), &held, &test_error));
    assert_ok(karst_world_set_range(held, -50.0, 200.0, NULL, &test_error));
    assert_int_equal(test_hash(world), test_hash(held));
    assert_ok(karst_file_check(test_path("wider.karst"), NULL, &test_error));
    karst_world_destroy(held);
    karst_world_destroy(world);
    karst_context_release(context);
    assert_int_equal(heap.live_bytes, 0);
}

TEST(nothing_in_a_hold_waits_for_the_disk) {
    make_large();
    karst_world *world = scene_open_capped(NULL, path, FEW_PAGES);
    const karst_box box = {{20, -30, 120}, {180, 90, 280}};
    karst_hold *hold;
    assert_ok(karst_hold_create(karst_world_snapshot(world), box, &hold, &test_error));
    assert_ok(karst_hold_wait(hold, &test_error));
    assert_true(karst_hold_poll(hold));
    uint64_t seed = 2;
    for (int32_t round = 0; round < 6; round++) {
        // Looking at the rest of the map would push it out, were it not held.
        for (int32_t x = 500; x < 1700; x += 100)
            karst_snapshot_height(karst_world_snapshot(world), x, 1500.0);
        const uint64_t before = stats_of(world).pages_read;
        test_random_edit(world, (karst_box){{30, 0, 130}, {170, 0, 270}}, 2.0, &seed);
        const karst_ray ray = {
            {test_uniform(&seed, 20, 180), 89, test_uniform(&seed, 120, 280)}, {0, -1, 0}, 119};
        karst_hit hit;
        assert_ok(karst_snapshot_raycast(karst_world_snapshot(world), &ray, &hit, &test_error));
        assert_int_equal(stats_of(world).pages_read, before);
    }
    assert_true(stats_of(world).page_bytes > FEW_PAGES);
    karst_hold_destroy(hold);
    for (int32_t x = 500; x < 1700; x += 100)
        karst_snapshot_height(karst_world_snapshot(world), x, 900.0);
    assert_true(stats_of(world).page_bytes <= FEW_PAGES);
    karst_world_destroy(world);
}

// The first page of heights is the first thing after the small records: vertices 0 to 255.
static const char *damaged_copy(void) {
    saved file = saved_read(path);
    file.data[3 * 4096 + 1200] ^= 1;
    saved_write(file, test_path("damaged.karst"));
    free(file.data);
    return test_path("damaged.karst");
}

TEST(a_damaged_page_is_an_error_that_names_the_place) {
    make_large();
    const char *place = "heights from x -300.3, z 17.7 to x -44.3, z 248.1";
    assert_fails(karst_file_check(damaged_copy(), NULL, &test_error), KARST_ERR_DAMAGED, place);
    karst_world *world = scene_open_capped(NULL, damaged_copy(), FEW_PAGES);
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    assert_true(isnan(karst_snapshot_height(snapshot, -200.0, 100.0)));
    assert_fails(karst_context_check_reads(context_of(world), &test_error), KARST_ERR_DAMAGED,
                 place);
    assert_ok(karst_context_check_reads(context_of(world), &test_error));

    uint16_t height;
    assert_fails(
        karst_snapshot_read_heights(snapshot, (karst_rect){9, 9, 1, 1}, &height, &test_error),
        KARST_ERR_DAMAGED, place);
    for (int32_t again = 0; again < 3; again++) {
        const karst_ray ray = {{-200, 95, 100}, {0, -1, 0}, 200};
        karst_hit hit;
        assert_fails(karst_snapshot_raycast(snapshot, &ray, &hit, &test_error), KARST_ERR_DAMAGED,
                     place);
    }
    karst_dig_def dig = karst_dig_def_default(karst_ball((karst_point){-200, 10, 100}, 3.0));
    assert_fails(karst_world_dig(world, &dig, NULL, &test_error), KARST_ERR_DAMAGED, place);
    assert_fails(karst_world_set_range(world, -50.0, 200.0, NULL, &test_error), KARST_ERR_DAMAGED,
                 place);
    assert_fails(karst_snapshot_save(snapshot, test_path("never.karst"), NULL, &test_error),
                 KARST_ERR_DAMAGED, place);
    assert_false(karst_file_is_save(NULL, test_path("never.karst")));
    assert_int_equal(test_hash(world), test_hash(whole));

    // Work elsewhere goes on, and can be kept.
    test_dig(world, (karst_point){800, karst_snapshot_height(snapshot, 800, 1200), 1200}, 2.0);
    assert_ok(karst_world_save_in_place(world, NULL, &test_error));
    karst_world_destroy(world);
}

TEST(keys_beyond_any_world_are_refused_before_a_page_is_read) {
    make_large();
    for (size_t key = 0; key < 6; key++) {
        saved file = saved_read(path);
        uint8_t *top = file.data + get64(saved_entry(file, "BRIK") + 48);
        top[24 + 4 * key + 3] = key < 3 ? 0x8a : 0x7a;
        saved_seal(file);
        saved_write(file, test_path("far.karst"));
        free(file.data);
        karst_open_def def = karst_open_def_default();
        def.memory_bytes = FEW_PAGES;
        karst_world *world;
        assert_fails(karst_world_open(test_path("far.karst"), &def, &world, &test_error),
                     KARST_ERR_DAMAGED, "an entry is impossible");
    }
}

// The copy is damaged where the world's file is, and a sound file mends it.
static void assert_salvaged(const char *from, const char *place) {
    karst_world *world = scene_open_capped(NULL, from, FEW_PAGES);
    const karst_point at = {1500, karst_snapshot_height(karst_world_snapshot(whole), 1500, 1500),
                            1500};
    test_dig(world, at, 2.0);
    const uint64_t hash = test_hash(world);
    karst_save_def def = karst_save_def_default();
    def.salvage = true;
    assert_ok(karst_world_save(world, test_path("kept.karst"), &def, false, &test_error));
    karst_world_destroy(world);

    karst_world *kept = scene_open_capped(NULL, test_path("kept.karst"), FEW_PAGES);
    assert_true(isnan(karst_snapshot_height(karst_world_snapshot(kept), -200.0, 100.0)));
    assert_fails(karst_context_check_reads(context_of(kept), &test_error), KARST_ERR_DAMAGED,
                 place);
    world = scene_open_capped(context_of(kept), path, FEW_PAGES);
    karst_world *base = scene_open_capped(context_of(kept), path, FEW_PAGES);
    assert_ok(karst_world_merge(world, karst_world_snapshot(base), karst_world_snapshot(kept), NULL,
                                NULL, NULL, NULL, &test_error));
    assert_int_equal(test_hash(world), hash);
    assert_ok(karst_world_save(world, test_path("mended.karst"), NULL, false, &test_error));
    karst_world_destroy(world), karst_world_destroy(base), karst_world_destroy(kept);
}

// The index names the top's entry, and the top's first entry is the directory of the first page.
static const char *copy_with_damaged_directory(void) {
    saved file = saved_read(path);
    const uint8_t *entry = saved_entry(file, "HGHT");
    for (int32_t i = 0; i < 2; i++) entry = file.data + get64(entry + 48);
    file.data[get64(entry + 48)] ^= 1;
    saved_write(file, test_path("damaged.karst"));
    free(file.data);
    return test_path("damaged.karst");
}

TEST(work_is_salvaged_from_a_file_with_a_damaged_page_or_directory) {
    make_large();
    assert_salvaged(damaged_copy(), "heights from x -300.3, z 17.7 to x -44.3, z 248.1");
    assert_salvaged(copy_with_damaged_directory(), "heights from x -300.3, z 17.7 to x 723.7");
}

TEST(a_save_in_place_keeps_what_a_backup_has_mended) {
    make_large();
    for (int32_t directory = 0; directory < 2; directory++) {
        const char *damaged = directory ? copy_with_damaged_directory() : damaged_copy();
        karst_world *world = scene_open_capped(NULL, damaged, FEW_PAGES);
        assert_true(isnan(karst_snapshot_height(karst_world_snapshot(world), -200.0, 100.0)));
        assert_int_equal(karst_context_check_reads(context_of(world), NULL), KARST_ERR_DAMAGED);
        test_dig(world, (karst_point){1500, 0, 1500}, 2.0);
        assert_ok(karst_world_save_in_place(world, NULL, &test_error));

        // The heights that come from the backup have the hashes of those that are damaged.
        karst_world *backup = scene_open_capped(context_of(world), path, FEW_PAGES);
        test_dig(backup, (karst_point){1400, 0, 1500}, 2.0);
        assert_ok(karst_world_revert(world, karst_world_snapshot(backup), &test_error));
        karst_world_destroy(backup);
        assert_ok(karst_world_save_in_place(world, NULL, &test_error));

        karst_world *again = scene_open_capped(NULL, test_path("damaged.karst"), FEW_PAGES);
        assert_int_equal(test_hash(again), test_hash(world));
        assert_true(karst_snapshot_height(karst_world_snapshot(again), -200.0, 100.0) ==
                    karst_snapshot_height(karst_world_snapshot(whole), -200.0, 100.0));
        assert_ok(karst_file_check(test_path("damaged.karst"), NULL, &test_error));
        karst_world_destroy(again), karst_world_destroy(world);
    }
}

TEST(restoring_from_a_damaged_backup_fails_and_keeps_the_edits) {
    make_large();
    saved file = saved_read(path);
    const uint8_t *entry = saved_entry(file, "BRIK");
    while (entry[4] & 2) entry = file.data + get64(entry + 48);
    int32_t key[3];
    memcpy(key, entry + 24, sizeof key);
    file.data[get64(entry + 48)] ^= 1;
    saved_write(file, test_path("damaged.karst"));
    free(file.data);

    // Each has a context of its own.
    karst_world *world = scene_open_capped(NULL, path, FEW_PAGES);
    karst_world *sound = scene_open_capped(NULL, path, FEW_PAGES);
    karst_world *damaged = scene_open_capped(NULL, test_path("damaged.karst"), FEW_PAGES);
    const double side = 8 * test_flat_def().cell_m;
    const karst_point at = {key[0] * side, key[1] * side, key[2] * side};
    test_dig(world, at, 2.0);
    const karst_fill_def fill = karst_fill_def_default(karst_ball(at, 1.0));
    assert_ok(karst_world_fill(world, &fill, NULL, &test_error));
    const uint64_t dug = test_hash(world);
    assert_int_not_equal(dug, test_hash(whole));
    karst_restore_volume_def def = karst_restore_volume_def_default(karst_ball(at, 6.0));
    def.snapshot = karst_world_snapshot(damaged);
    assert_fails(karst_world_restore_volume(world, &def, NULL, &test_error), KARST_ERR_DAMAGED,
                 "volume edits");
    assert_int_equal(test_hash(world), dug);
    def.snapshot = karst_world_snapshot(sound);
    assert_ok(karst_world_restore_volume(world, &def, NULL, &test_error));
    assert_int_equal(test_hash(world), test_hash(whole));
    karst_world_destroy(world), karst_world_destroy(sound), karst_world_destroy(damaged);
}

static karst_result dig_and_sculpt(karst_world *world) {
    static uint16_t heights[400 * 400];
    for (size_t i = 0; i < 400 * 400; i++) heights[i] = (uint16_t)(30000 + i % 7);
    karst_dig_def dig = karst_dig_def_default(karst_ball((karst_point){256, -20, 256}, 2.0));
    karst_result result = karst_world_begin_group(world, "Both", &test_error);
    if (result != KARST_OK) return result;
    result = karst_world_dig(world, &dig, NULL, &test_error);
    if (result == KARST_OK)
        result = karst_world_write_heights(world, (karst_rect){150, 190, 400, 400}, heights,
                                           &test_error);
    (result == KARST_OK ? karst_world_end_group : karst_world_cancel_group)(world);
    return result;
}

// The cap is so small that edits also go through the scratch file.
TEST(each_read_and_write_and_allocation_fails_in_turn) {
    disk d = {0};
    test_heap heap = {0};
    karst_context *context = disk_context(&d, &heap);
    karst_world *world = scene_world(context, 600, 20);
    assert_ok(karst_snapshot_save(karst_world_snapshot(world), "w", NULL, &test_error));
    const uint64_t before = test_hash(world);
    assert_ok(dig_and_sculpt(world));
    const uint64_t after = test_hash(world);
    karst_world_destroy(world);

    for (int32_t kind = 0; kind < 2; kind++) {
        bool struck = true;
        int32_t failures = 0;
        for (int32_t turn = 0; struck; turn += kind ? 1 + turn / 8 : 1) {
            // The disk has room for only so many files.
            for (; d.file_count > 1; d.files[d.file_count] = (disk_file){0})
                free(d.files[--d.file_count].data);
            memset(d.names + 1, 0, sizeof d.names - sizeof *d.names);
            world = scene_open_capped(context, "w", 300000);
            if (kind)
                test_heap_fail_after(&heap, turn);
            else
                d.fail_at = d.calls + 1 + turn;
            const karst_result result = dig_and_sculpt(world);
            struck = kind ? heap.refusals > 0 : d.calls >= d.fail_at;
            test_heap_recover(&heap);
            d.fail_at = 0;
            failures += result != KARST_OK;
            assert_true(result == KARST_OK || result == (kind ? KARST_ERR_MEMORY : KARST_ERR_IO));
            assert_int_equal(test_hash(world), result == KARST_OK ? after : before);
            if (result != KARST_OK) assert_ok(dig_and_sculpt(world));
            assert_int_equal(test_hash(world), after);
            karst_world_destroy(world);
            assert_int_equal(d.open_count, 0);
        }
        assert_in_range(failures, 3, 1000);
    }
    karst_context_release(context);
    assert_int_equal(heap.live_bytes, 0);
    disk_free(&d);
}

TEST(an_empty_part_of_the_largest_landscape_costs_next_to_nothing) {
    karst_world_def def = karst_world_def_default();
    def.width = KARST_MAX_VERTICES;
    def.height = 4097;
    def.memory_bytes = 16 << 20;
    assert_true(def.width >= 131073);
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    test_dig(world, (karst_point){131000, 0, 4000}, 2.0);
    assert_ok(karst_world_save(world, test_path("wide.karst"), NULL, false, &test_error));
    karst_world_destroy(world);
    karst_file_info info = {.size = sizeof info};
    assert_ok(karst_file_inspect(NULL, test_path("wide.karst"), &info, NULL, NULL, &test_error));
    assert_true(info.bytes < 100000); // For 537 million vertices.
    world = scene_open_capped(NULL, test_path("wide.karst"), 16 << 20);
    assert_false(
        karst_snapshot_is_solid(karst_world_snapshot(world), (karst_point){131000, -1, 4000}));
    assert_true(
        karst_snapshot_is_solid(karst_world_snapshot(world), (karst_point){130000, -1, 4000}));
    karst_world_destroy(world);
    karst_world_destroy(whole);
    whole = NULL;
}

TEST(a_wide_plain_opens_without_reading_its_tiles) {
    karst_world_def def = karst_world_def_default();
    def.width = def.height = 8193;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    assert_ok(karst_world_save(world, test_path("plain.karst"), NULL, false, &test_error));
    karst_world_destroy(world);
    test_heap heap = {0};
    karst_context *context = test_context(&heap, 1);
    world = scene_open_capped(context, test_path("plain.karst"), KARST_DEFAULT_MEMORY_BYTES);
    assert_int_equal(stats_of(world).pages_read, 0);
    assert_in_range(heap.allocations, 1, 200); // It has 16,641 tiles.
    karst_world_destroy(world);
    karst_context_release(context);
}

TEST_MAIN(T(a_wide_plain_opens_without_reading_its_tiles), T(one_height_takes_one_page),
          T(counting_all_plants_reads_no_page), T(far_meshes_are_the_same_and_read_few_pages),
          T(an_overview_has_the_heights_of_its_places_and_reads_no_tiles),
          T(edits_keep_the_coarse_levels_and_the_bytes_of_a_save),
          T(rewriting_the_whole_map_stays_near_the_cap_and_can_be_cancelled),
          T(nothing_in_a_hold_waits_for_the_disk),
          T(a_damaged_page_is_an_error_that_names_the_place),
          T(keys_beyond_any_world_are_refused_before_a_page_is_read),
          T(work_is_salvaged_from_a_file_with_a_damaged_page_or_directory),
          T(a_save_in_place_keeps_what_a_backup_has_mended),
          T(restoring_from_a_damaged_backup_fails_and_keeps_the_edits),
          T(each_read_and_write_and_allocation_fails_in_turn),
          T(an_empty_part_of_the_largest_landscape_costs_next_to_nothing))
