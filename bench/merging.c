// merging.c: opens three files and merges them, as the command line does, but saves nothing.
#include <unistd.h>

#include "bench.h"
#include "land/plane.h"
#include "world/world.h"

#define E (&bench_error)
#define NOW(world) karst_world_snapshot(world)
#define LARGE 16385
#define SMALL 257
#define RUNS 31

typedef struct tiling {
    karst_snapshot *draft;
    ks_channel channel;
    int32_t tiles;
} tiling;

static bool repeat_tile(void *user, ks_key key, const ks_block *block) {
    const tiling *t = user;
    for (ks_key at = key; at.z < t->tiles; at.z += 4)
        for (at.x = key.x; at.x < t->tiles; at.x += 4)
            require(ks_put(t->draft, t->channel, at, ks_block_retain(block)), "there is memory");
    return true;
}

static karst_world *repeated_hills(int32_t size) {
    karst_world *small = bench_hills(NULL, SMALL), *world;
    karst_snapshot *draft = ks_draft_of(NOW(small));
    require(draft != NULL, "there is memory");
    ks_layout layout = *ks_layout_of(draft);
    layout.vertices.width = layout.vertices.height = size;
    must(ks_layout_put(draft, &layout, E));
    for (ks_channel channel = KS_HEIGHTS; channel <= KS_WEIGHTS; channel++) {
        ks_put_tree(draft, channel, NULL);
        ks_tree_visit(NOW(small)->trees[channel], (ks_span){{0, 0, 0}, {3, 255, 3}}, repeat_tile,
                      &(tiling){draft, channel, size / KS_TILE});
    }
    must(ks_world_adopt(draft, false, &world, E));
    karst_world_destroy(small);
    return world;
}

static karst_world *plain(int32_t size) {
    karst_world_def def = karst_world_def_default();
    def.width = def.height = size;
    karst_world *world;
    must(karst_world_create(&def, &world, E));
    return world;
}

static karst_world *open_world(karst_context *context, const char *path) {
    karst_open_def def = karst_open_def_default();
    def.context = context;
    def.history = false;
    def.memory_bytes = KARST_DEFAULT_MEMORY_BYTES;
    karst_world *world;
    must(karst_world_open(path, &def, &world, E));
    return world;
}

static karst_point surface_at(const karst_world *world, double x) {
    return (karst_point){x, karst_snapshot_height(NOW(world), x, 100.0), 100.0};
}

// Takes the base. Each side digs, sculpts and paints.
static void write_versions(karst_world *base, const char *const paths[3]) {
    must(karst_snapshot_save(NOW(base), paths[0], NULL, E));
    karst_world_destroy(base);
    for (int32_t side = 1; side <= 2; side++) {
        karst_world *world = open_world(NULL, paths[0]);
        const karst_dig_def dig =
            karst_dig_def_default(karst_ball(surface_at(world, 80.0 * side), 2.0));
        karst_stroke_def raise = karst_stroke_def_default(KARST_TOOL_RAISE);
        raise.radius_m = 8.0;
        const karst_pointer at = karst_pointer_at(80.0 * side, 140.0);
        must(karst_world_dig(world, &dig, NULL, E));
        must(karst_world_stroke(world, &raise, &at, 1, NULL, E));
        karst_stroke_def paint = karst_stroke_def_default(KARST_TOOL_PAINT);
        paint.radius_m = 8.0;
        paint.material = KARST_SAND;
        must(karst_world_stroke(world, &paint, &at, 1, NULL, E));
        must(karst_snapshot_save(NOW(world), paths[side], NULL, E));
        karst_world_destroy(world);
    }
}

static double merge_us(const char *const paths[3]) {
    karst_context *context = bench_context(1);
    karst_world *worlds[3];
    size_t conflicts;
    const double start = cpu_us();
    for (size_t i = 0; i < 3; i++) worlds[i] = open_world(context, paths[i]);
    must(karst_world_merge(worlds[1], NOW(worlds[0]), NOW(worlds[2]), NULL, NULL, NULL, &conflicts,
                           E));
    const double us = cpu_since(start);

    for (int32_t side = 1; side <= 2; side++) {
        const karst_point dug = ks_sub(surface_at(worlds[0], 80.0 * side), (karst_point){0, 1, 0});
        require(!conflicts && !karst_snapshot_is_solid(NOW(worlds[1]), dug),
                "the merge has both digs");
    }
    for (size_t i = 0; i < 3; i++) karst_world_destroy(worlds[i]);
    karst_context_release(context);
    return us;
}

static bench_row merge_row(karst_world *(*make)(int32_t size)) {
    const char *const paths[2][3] = {
        {bench_path("base.karst"), bench_path("ours.karst"), bench_path("theirs.karst")},
        {bench_path("base257.karst"), bench_path("ours257.karst"), bench_path("theirs257.karst")}};
    write_versions(make(LARGE), paths[0]);
    write_versions(make(SMALL), paths[1]);
    double us[2][RUNS];
    for (size_t i = 0; i < 2 * (size_t)RUNS; i++) us[i % 2][i / 2] = merge_us(paths[i % 2]);
    for (size_t i = 0; i < 3; i++) unlink(paths[0][i]);
    return (bench_row){median(us[0], RUNS), median(us[1], RUNS)};
}

bench_row row_merge(void) {
    return merge_row(repeated_hills);
}

bench_row row_merge_flat(void) {
    return merge_row(plain);
}
