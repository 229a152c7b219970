// A world with room for a few pages of its file follows a whole one through random work, while
// other threads read its snapshots. SEEDS in the environment asks for more rounds than one.
#include <karst/karst.h>
#include <pthread.h>

#include "saves.h"
#include "support/scenes.h"
#include "support/soup.h"

#define SIDE 600        // Nine pages of heights.
#define CAP (400 << 10) // Room for two.
#define STEPS 18

// Reads of the scratch file are not counted.
static _Atomic(void *) scratch_handle;
static atomic_ullong file_bytes_read;

static int open_file(void *user, const char *path, void **file, uint64_t *bytes) {
    const int failure = karst_files_system()->open(user, path, file, bytes);
    if (failure) return failure;
    const char *dot = strrchr(path, '.');
    if (!dot || strcmp(dot, ".karst") != 0)
        scratch_handle = *file;
    else if (scratch_handle == *file)
        scratch_handle = NULL;
    return 0;
}

static int read_file(void *user, void *file, uint64_t offset, void *data, size_t bytes) {
    if (file != scratch_handle) file_bytes_read += bytes;
    return karst_files_system()->read(user, file, offset, data, bytes);
}

static int update_file(void *user, const char *path, void **file) {
    return karst_files_system()->update(user, path, file);
}

typedef struct reader {
    pthread_t thread;
    const karst_snapshot *paged, *whole;
    uint64_t seed;
    bool agrees;
} reader;

static void *read_around(void *user) {
    reader *r = user;
    r->agrees = true;
    for (int32_t i = 0; i < 4; i++) {
        karst_point at = {test_uniform(&r->seed, 0, SIDE - 1), 0,
                          test_uniform(&r->seed, 0, SIDE - 1)};
        at.y = karst_snapshot_height(r->whole, at.x, at.z);
        r->agrees &= karst_snapshot_height(r->paged, at.x, at.z) == at.y;
        at.y -= 0.5;
        r->agrees &=
            karst_snapshot_material_at(r->paged, at) == karst_snapshot_material_at(r->whole, at);
    }
    r->agrees &= karst_context_check_reads(karst_snapshot_context(r->paged), NULL) == KARST_OK;
    karst_snapshot_release(r->paged);
    karst_snapshot_release(r->whole);
    return NULL;
}

static karst_box box_around(karst_point at, double reach_m) {
    return (karst_box){{at.x - reach_m, -HUGE_VAL, at.z - reach_m},
                       {at.x + reach_m, HUGE_VAL, at.z + reach_m}};
}

static void edit(karst_world *world, karst_point at, uint64_t seed) {
    const int32_t kind = test_integer(&seed, 0, 6);
    if (kind == 0) {
        karst_stroke_def def =
            karst_stroke_def_default(seed % 2 ? KARST_TOOL_RAISE : KARST_TOOL_PAINT);
        def.radius_m = 30;
        def.material = KARST_SAND;
        const karst_pointer pointer = karst_pointer_at(at.x, at.z);
        assert_ok(karst_world_stroke(world, &def, &pointer, 1, NULL, &test_error));
    } else if (kind == 1) {
        karst_scatter_def def = karst_scatter_def_default(KARST_PINE);
        def.region = box_around(at, 40);
        def.density = 0.02;
        def.seed = seed;
        assert_ok(karst_world_scatter(world, &def, NULL, &test_error));
    } else if (kind == 2 && karst_world_undo_count(world)) {
        assert_ok(karst_world_undo(world, &test_error));
    } else if (kind == 3 && karst_world_redo_count(world)) {
        assert_ok(karst_world_redo(world, &test_error));
    } else if (kind == 4) {
        assert_ok(karst_world_clear_plants(world, 0, box_around(at, 50), NULL, &test_error));
    } else {
        test_random_edit(world, box_around(at, 8), 2.0, &seed);
    }
}

// Its meshes are made on the workers.
static uint64_t what_shows(const karst_world *world, karst_point at) {
    karst_extract_def def = karst_extract_def_default();
    def.levels = KARST_LEVELS_ONE;
    def.level = 3;
    def.select = box_around(at, 40);
    test_soup soup = test_extract(karst_world_snapshot(world), &def);
    const karst_ray ray = {{at.x, 100, at.z}, {0, -1, 0}, 300};
    karst_hit hit;
    assert_ok(karst_snapshot_raycast(karst_world_snapshot(world), &ray, &hit, &test_error));
    assert_true(hit.found);
    const uint64_t hash = soup.hash + (uint64_t)(hit.distance_m * 1e9);
    test_soup_free(&soup);
    return hash;
}

static void play(karst_context *context, const karst_world *start, uint64_t seed) {
    char path[4096];
    snprintf(path, sizeof path, "%s", test_path("w.karst"));
    karst_world *whole;
    assert_ok(karst_world_from_snapshot(karst_world_snapshot(start), &whole, &test_error));
    assert_ok(karst_world_save(whole, path, NULL, false, &test_error));
    karst_world *paged = scene_open_capped(context, path, CAP);
    file_bytes_read = 0;
    for (int32_t step = 1; step <= STEPS; step++) {
        reader other = {.paged = karst_snapshot_retain(karst_world_snapshot(paged)),
                        .whole = karst_snapshot_retain(karst_world_snapshot(whole)),
                        .seed = seed + (uint64_t)step};
        assert_int_equal(pthread_create(&other.thread, NULL, read_around, &other), 0);

        // Most work is where four pages meet.
        const double spread = step % 3 ? 20 : 240;
        const karst_point at = {test_uniform(&seed, 256 - spread, 256 + spread), 0,
                                test_uniform(&seed, 256 - spread, 256 + spread)};
        edit(paged, at, seed);
        edit(whole, at, seed);
        assert_int_equal(test_hash(paged), test_hash(whole));
        if (step % 4 == 0) assert_int_equal(what_shows(paged, at), what_shows(whole, at));
        if (step % 6 == 0) assert_ok(karst_world_save_in_place(paged, NULL, &test_error));
        if (step == 12) {
            karst_world_destroy(paged);
            paged = scene_open_capped(context, path, CAP);
            karst_world_clear_history(whole);
        }
        pthread_join(other.thread, NULL);
        assert_true(other.agrees);
    }

    // Pages were forgotten and read again, many times over.
    const saved first = saved_from(whole, NULL);
    assert_true(file_bytes_read > 3 * first.size);
    const saved second = saved_from(paged, NULL);
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.data, second.data, first.size);
    free(first.data), free(second.data);
    karst_world_destroy(paged);
    karst_world_destroy(whole);
}

TEST(a_paged_file_follows_a_whole_world) {
    karst_files files = karst_files_default();
    files.open = open_file, files.read = read_file, files.update = update_file;
    test_heap heap = {0};
    karst_context_def def = karst_context_def_default();
    def.allocator = test_allocator(&heap);
    def.files = &files;
    def.threads = 3;
    karst_context *context;
    assert_ok(karst_context_create(&def, &context, &test_error));
    karst_world *start = scene_world(NULL, SIDE, 40);
    const char *seeds = getenv("SEEDS");
    for (uint64_t seed = 1; seed <= (seeds ? strtoull(seeds, NULL, 10) : 1); seed++)
        play(context, start, seed);
    karst_world_destroy(start);
    karst_context_release(context);
    assert_int_equal(heap.live_bytes, 0);
}

TEST_MAIN(T(a_paged_file_follows_a_whole_world))
