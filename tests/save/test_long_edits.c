// Edits of all plants or all bricks keep near the cap, and give the world that they give without
// one.
#include <karst/foliage.h>
#include <karst/manage.h>
#include <karst/materials.h>
#include <karst/paging.h>
#include <karst/samples.h>

#include "saves.h"

#define CAP (512 << 10)

typedef struct twins {
    test_heap heap;
    karst_world *paged, *whole;
} twins;

static void start(twins *t, int32_t width, int32_t height) {
    karst_world_def def = test_flat_def();
    def.width = width, def.height = height;
    def.history = false;
    assert_ok(karst_world_create(&def, &t->whole, &test_error));
    def.context = test_context(&t->heap, 1);
    def.memory_bytes = CAP;
    def.scratch_path = test_path("scratch");
    assert_ok(karst_world_create(&def, &t->paged, &test_error));
    karst_context_release(def.context);
}

static void end(twins *t) {
    karst_world_destroy(t->paged);
    karst_world_destroy(t->whole);
    assert_int_equal(t->heap.live_bytes, 0);
}

static bool stop_half_way(void *user, const char *task, double done) {
    (void)user, (void)task;
    return done < 0.2 || done > 0.8;
}

// What the edit writes to `owner` is far more than the paged world may ever hold.
static void assert_streams(twins *t, karst_result (*edit)(karst_world *), karst_owner owner,
                           bool is_watched) {
    const uint64_t before = test_hash(t->paged);
    karst_world_set_progress(t->paged, (karst_progress){stop_half_way, NULL});
    if (is_watched) assert_fails(edit(t->paged), KARST_ERR_CANCELLED, "cancelled");
    assert_int_equal(test_hash(t->paged), before);
    karst_world_set_progress(t->paged, (karst_progress){0});

    t->heap.peak_bytes = 0;
    assert_ok(edit(t->paged));
    assert_ok(edit(t->whole));
    assert_true(test_hash(t->whole) != before);
    assert_int_equal(test_hash(t->paged), test_hash(t->whole));
    assert_in_range(t->heap.peak_bytes, 1, karst_world_memory(t->whole, owner) / 2);
}

static karst_result sow(karst_world *world) {
    karst_scatter_def def = karst_scatter_def_default(KARST_PINE);
    def.density = 0.15;
    return karst_world_scatter(world, &def, NULL, &test_error);
}

static karst_result raise_all(karst_world *world) {
    return karst_world_set_range(world, 5.0, 50.0, NULL, &test_error);
}

static karst_result clear_a_strip(karst_world *world) {
    const karst_box strip = {{0, -HUGE_VAL, 0}, {2, HUGE_VAL, HUGE_VAL}};
    return karst_world_clear_plants(world, 0, strip, NULL, &test_error);
}

TEST(plants_are_sown_seated_and_cleared) {
    twins t = {0};
    start(&t, 65, 16385);
    karst_plant_kind kind = {.size = sizeof kind};
    assert_true(karst_snapshot_plant_kind(karst_world_snapshot(t.whole), KARST_PINE, &kind));
    kind.spacing_m = 1.0;
    assert_ok(karst_world_set_plant_kind(t.whole, KARST_PINE, &kind, &test_error));
    assert_ok(karst_world_set_plant_kind(t.paged, KARST_PINE, &kind, &test_error));
    assert_streams(&t, sow, KARST_OWNER_PLANTS, false);
    assert_streams(&t, raise_all, KARST_OWNER_PLANTS, true);
    assert_streams(&t, clear_a_strip, KARST_OWNER_PLANTS, true);
    end(&t);
}

enum { SIDE = 16, LENGTH = 8192 };

static karst_result write_rough_ore(karst_world *world) {
    uint16_t *samples = malloc(sizeof *samples * SIDE * SIDE * LENGTH);
    for (size_t i = 0; i < (size_t)SIDE * SIDE * LENGTH; i++)
        samples[i] = karst_sample((uint8_t)(130 + i % 7 * 9), i % 5 ? KARST_SAND : KARST_SOIL);
    const karst_sample_box box = {32, 32, 0, SIDE, SIDE, LENGTH};
    const karst_result result = karst_world_write_samples(world, box, samples, NULL, &test_error);
    free(samples);
    return result;
}

static karst_result remove_sand(karst_world *world) {
    return karst_world_remove_material(world, KARST_SAND, KARST_ROCK, &test_error);
}

TEST(bricks_are_written_and_given_another_material) {
    twins t = {0};
    start(&t, 33, 2049);
    assert_streams(&t, write_rough_ore, KARST_OWNER_BRICKS, false);
    assert_streams(&t, remove_sand, KARST_OWNER_BRICKS, true);
    end(&t);
}

TEST_MAIN(T(plants_are_sown_seated_and_cleared), T(bricks_are_written_and_given_another_material))
