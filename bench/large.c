// large.c: the rows about a world that is larger than memory. Whatever is measured by its peak
// memory runs in a process of its own.
#include <karst/heightmap.h>
#include <karst/render.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "bench.h"

#define TILE 2017 // Vertices, so that the usual map is 8 x 8 tiles.
#define HUGE_TILE 2049
#define DISK_BYTES_A_VERTEX 6.0 // For the scratch files and the world at once.
#define OPENS 41
#define DIGS 400
#define ANCHORS 200
#define FRAMES 3600

bool bench_huge;

static int32_t tile_side(void) {
    return bench_huge ? HUGE_TILE : TILE;
}

static int32_t tiles_a_side(void) {
    return bench_huge ? 32 : 8;
}

static karst_world *open_paged(karst_context *context, const char *path, uint64_t memory_bytes) {
    karst_open_def def = karst_open_def_default();
    def.context = context;
    def.memory_bytes = memory_bytes;
    karst_world *world;
    must(karst_world_open(path, &def, &world, &bench_error));
    return world;
}

static karst_point over_middle(const karst_world *world, double up_m) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(karst_world_snapshot(world), &info);
    karst_point at = ks_scale(ks_add(info.bounds.min, info.bounds.max), 0.5);
    at.x += 100.0, at.z += 100.0;
    at.y = karst_snapshot_height(karst_world_snapshot(world), at.x, at.z) + up_m;
    return at;
}

// The children.

// `folder` has the tiles, and gets the world.
static void import_tiles(const char *folder, int32_t across) {
    const size_t count = (size_t)across * (size_t)across;
    char(*names)[1024] = bench_alloc(count + 1, sizeof *names);
    const char **paths = bench_alloc(count, sizeof *paths);
    for (int32_t i = 0; i < across * across; i++) {
        snprintf(names[i], sizeof *names, "%s/large_x%d_y%d.png", folder, i % across, i / across);
        paths[i] = names[i];
    }
    char *target = names[count];
    snprintf(target, sizeof *names, "%s/paged.karst", folder);
    karst_read_def def = karst_read_def_default();
    def.memory_bytes = KARST_DEFAULT_MEMORY_BYTES;
    def.scratch_path = target;
    karst_heightmap *map;
    karst_world *world;
    must(karst_heightmap_read_tiles(paths, count, &def, &map, &bench_error));
    must(karst_world_import(map, NULL, &world, &bench_error));
    karst_heightmap_destroy(map);
    must(karst_snapshot_save(karst_world_snapshot(world), target, NULL, &bench_error));
    karst_world_destroy(world);
    free(paths), free(names);
}

static void draw_picture(karst_world *world) {
    karst_picture_def def = karst_picture_def_default();
    def.has_eye = def.has_target = true;
    def.eye = over_middle(world, 120.0);
    def.target = ks_add(def.eye, (karst_point){1000.0, -150.0, 600.0});
    uint8_t *pixels = bench_alloc((size_t)def.width * (size_t)def.height, 4);
    must(karst_snapshot_render(karst_world_snapshot(world), &def, pixels, &bench_error));
    free(pixels);
}

// A minute at 60 frames a second, each of which waits for its meshes.
static void cross(karst_world *world) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(karst_world_snapshot(world), &info);
    karst_anchor anchors[ANCHORS + 1];
    uint64_t seed = 1;
    for (size_t i = 1; i <= ANCHORS; i++) {
        const double x = info.bounds.max.x * ks_random_unit(&seed),
                     z = info.bounds.max.z * ks_random_unit(&seed);
        anchors[i] =
            (karst_anchor){{x, karst_snapshot_height(karst_world_snapshot(world), x, z), z}, 8.0};
    }
    karst_view *view;
    must(karst_view_create(karst_snapshot_context(karst_world_snapshot(world)), NULL, &view,
                           &bench_error));
    karst_point eye = over_middle(world, 0.0);
    for (int32_t frame = 0; frame < FRAMES; frame++) {
        eye.x += 0.8, eye.z += 0.6;
        eye.y = karst_snapshot_height(karst_world_snapshot(world), eye.x, eye.z) + 2.0;
        anchors[0] = (karst_anchor){eye, 8.0};
        must(karst_view_set_viewers(view, &eye, 1, &bench_error));
        must(karst_view_set_anchors(view, anchors, ANCHORS + 1, &bench_error));
        if (frame % 7 == 0)
            bench_edit_near(world, frame % 2 ? eye : anchors[1 + frame % ANCHORS].at, 0.75,
                            2 * frame);
        must(karst_view_update(view, karst_world_snapshot(world), &bench_error));
        karst_view_wait(view);
        while (karst_view_next_event(view)) {
        }
    }
    karst_view_destroy(view);
}

void run_large_child(const char *work, const char *path) {
    if (strncmp(work, "import", 6) == 0) {
        import_tiles(path, (int32_t)strtol(work + 6, NULL, 10));
    } else {
        karst_world *world = open_paged(NULL, path, KARST_DEFAULT_MEMORY_BYTES);
        if (strcmp(work, "height") == 0) over_middle(world, 0.0);
        if (strcmp(work, "picture") == 0) draw_picture(world);
        if (strcmp(work, "cross") == 0) cross(world);
        karst_world_destroy(world);
    }
    printf("%.0f\n", peak_memory_bytes());
}

static double peak_mib(const char *work, const char *path) {
    double peak;
    const double us =
        run_program((const char *const[]){bench_program, "--large", work, path, NULL}, &peak);
    fprintf(stderr, "  (%s took %.1f s)\n", work, us / 1e6);
    return peak / (1 << 20);
}

// The map: hills and their three mirror images, which therefore meet, linked under every tile's
// name.

static void write_tiles(void) {
    const int32_t across = tiles_a_side();
    struct statvfs disk;
    require(statvfs(bench_path(""), &disk) == 0 &&
                (double)disk.f_bavail * (double)disk.f_frsize >
                    DISK_BYTES_A_VERTEX * across * tile_side() * across * tile_side(),
            "the disk of TMPDIR has 6 bytes free for each vertex of the large map");
    karst_world *world = bench_hills(NULL, tile_side());
    const char *firsts[4];
    for (int32_t i = 0; i < across * across; i++) {
        const int32_t x = i % across, z = i / across, kind = x % 2 + z % 2 * 2;
        char name[64];
        snprintf(name, sizeof name, "large_x%d_y%d.png", x, z);
        if (x > 1 || z > 1) {
            require(link(firsts[kind], bench_path(name)) == 0, "a tile can be linked");
            continue;
        }
        karst_image_def def = karst_image_def_default();
        def.flip_x = x, def.flip_z = z;
        firsts[kind] = bench_path(name);
        must(karst_snapshot_export_heights(karst_world_snapshot(world), firsts[kind], &def,
                                           &bench_error));
    }
    karst_world_destroy(world);
}

static double import_mib;

static const char *large_map(void) {
    if (import_mib == 0.0) {
        write_tiles();
        char work[32];
        snprintf(work, sizeof work, "import%d", (int)tiles_a_side());
        import_mib = peak_mib(work, bench_path(""));
    }
    return bench_path("paged.karst");
}

bench_row row_paged_import(void) {
    large_map();
    return (bench_row){import_mib, 0.0};
}

bench_row row_paged_open(void) {
    const char *paths[2] = {large_map(), bench_path("small.karst")};
    karst_world *world = bench_hills(NULL, 257);
    must(karst_snapshot_save(karst_world_snapshot(world), paths[1], NULL, &bench_error));
    karst_world_destroy(world);
    double us[2][OPENS];
    for (size_t i = 0; i < 2 * OPENS; i++) {
        karst_context *context = bench_context(1);
        const double start = cpu_us();
        world = open_paged(context, paths[i % 2], KARST_DEFAULT_MEMORY_BYTES);
        const double height = karst_snapshot_height(karst_world_snapshot(world), 100.0, 100.0);
        us[i % 2][i / 2] = cpu_since(start);
        require(isfinite(height), "a height is read");
        karst_world_destroy(world);
        karst_context_release(context);
    }
    return (bench_row){median(us[0], OPENS), median(us[1], OPENS)};
}

bench_row row_paged_height(void) {
    return (bench_row){peak_mib("height", large_map()), 0.0};
}

bench_row row_paged_picture(void) {
    return (bench_row){peak_mib("picture", large_map()), 0.0};
}

bench_row row_paged_crossing(void) {
    return (bench_row){peak_mib("cross", large_map()), 0.0};
}

bench_row row_paged_save(void) {
    const char *path = large_map();
    karst_world *world = open_paged(NULL, path, KARST_DEFAULT_MEMORY_BYTES);
    const karst_dig_def dig = karst_dig_def_default(karst_ball(over_middle(world, 0.0), 5.0));
    struct stat before, after;
    require(stat(path, &before) == 0, path);
    must(karst_world_dig(world, &dig, NULL, &bench_error));
    must(karst_world_save_in_place(world, NULL, &bench_error));
    require(stat(path, &after) == 0 && after.st_ino == before.st_ino, "the file was added to");
    karst_world_destroy(world);
    return (bench_row){(double)(after.st_size - before.st_size + 3 * 64) / 1000.0,
                       0.0}; // And three roots.
}

// The whole world must fit in memory, so this one is smaller.
bench_row row_paged_dig(void) {
    const char *path = bench_path("middling.karst");
    karst_world *worlds[2] = {bench_tiled_hills(NULL, 4033), NULL};
    must(karst_snapshot_save(karst_world_snapshot(worlds[0]), path, NULL, &bench_error));
    karst_world_destroy(worlds[0]);
    karst_view *views[2];
    karst_point eye = {0};
    for (size_t k = 0; k < 2; k++) {
        karst_context *context = bench_context(1);
        worlds[k] = open_paged(context, path, k ? 0 : 256 << 20);
        karst_view_def def = karst_view_def_default();
        def.hand_over_ms = def.build_ms = HUGE_VAL;
        must(karst_view_create(context, &def, &views[k], &bench_error));
        eye = over_middle(worlds[k], 1.7);
        must(karst_view_set_viewers(views[k], &eye, 1, &bench_error));
        bench_settle(views[k], worlds[k]);
        karst_paging_stats stats = {.size = sizeof stats};
        karst_context_get_paging_stats(context, &stats);
        require((stats.pages_read > 0) == (k == 0), "only the first is paged");
        karst_context_release(context);
    }
    static double us[2][DIGS];
    for (int32_t i = 0; i < 2 * DIGS; i++) {
        const int32_t number = i / 2, k = (i + number) % 2;
        const double start = cpu_us();
        bench_edit_near(worlds[k], eye, 0.75, number);
        bench_settle(views[k], worlds[k]);
        us[k][number] = cpu_since(start);
    }
    require(karst_snapshot_hash(karst_world_snapshot(worlds[0])) ==
                karst_snapshot_hash(karst_world_snapshot(worlds[1])),
            "both end the same");
    for (size_t k = 0; k < 2; k++) karst_view_destroy(views[k]), karst_world_destroy(worlds[k]);
    return (bench_row){median(us[0], DIGS), median(us[1], DIGS)};
}
