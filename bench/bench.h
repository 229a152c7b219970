// bench.h: what the benchmark's parts share. Any failure ends the program with a message.
#ifndef BENCH_H
#define BENCH_H

#include <karst/karst.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "node/scratch.h"
#include "peers.h"

extern karst_error bench_error;
extern const char *bench_program; // This one's path. The karst command lies beside it.

const char *karst_program(void); // That command's path.

void must(karst_result result);
double peak_memory_bytes(void); // Of this process.
_Noreturn void bench_fail(const char *what);
static inline void require(bool holds, const char *what) {
    if (!holds) bench_fail(what);
}
void *bench_alloc(size_t count, size_t item_bytes); // Cleared.
double now_us(void);            // By the wall's clock, for work on several threads.
double cpu_us(void);            // This thread's CPU time.
double cpu_since(double start); // Less what reading the clock takes.
double percentile(double *values, size_t count, double share); // Sorts them.
static inline double median(double *values, size_t count) {
    return percentile(values, count, 0.5);
}
const char *bench_path(const char *name); // In a folder that is removed at the end. Not freed.

// Runs a program with its output dropped. Returns microseconds, and the number that it prints if
// asked.
double run_program(const char *const *arguments, double *peak_bytes);

typedef struct bench_row {
    double ours, peer; // With no peer, 0: the goal is then for `ours` itself.
} bench_row;

// The caves preset after 300 digs, and its level-0 nodes that have visible ground.
typedef struct bench_scene {
    karst_world *world;
    karst_context *context; // One thread.
    ks_field field;
    ks_scratch *scratch;
    karst_node *nodes;
    size_t node_count;
} bench_scene;

karst_context *bench_context(int32_t threads);
const bench_scene *the_scene(void);
karst_point scene_surface_point(const karst_snapshot *snapshot, uint64_t *seed);

// Leaves a node's filtered window in the scratch, and copies samples 0 to 32 of it.
void scene_window(const bench_scene *scene, karst_node node, uint8_t *window);
void scene_fill_vdb(const bench_scene *scene);
void scene_dump(const char *folder);

karst_world *bench_hills(karst_context *context, int32_t size); // The hills preset.
karst_world *bench_tiled_hills(karst_context *context,
                               int32_t size); // Alike near the origin at any size.
karst_view *
bench_anchor_scene(const karst_world *world); // Keeps it all at level 0, with colliders.
void bench_settle(karst_view *view, const karst_world *world);

// Digs and fills by turns, at places around a player. Whether that changed the world.
bool bench_edit_near(karst_world *world, karst_point eye, double radius_m, int32_t number);

// baseline.c
void baseline_dab(float *heights, int32_t width, float x, float z, float radius, float amount);

bench_row row_mesh_kernel(void), row_mesh_node(void), row_mesh_openvdb(void), row_threads(void);
bench_row row_collider_build(void), row_ray(void), row_ray_cold(void);
bench_row row_navigation(void);
bench_row row_edit_small(void), row_edit_large(void), row_sculpt_dab(void), row_scale_world(void),
    row_scale_edits(void);
bench_row row_detach_small(void), row_detach_large(void), row_detach_edit(void);
bench_row row_import(void), row_save_heights(void), row_save_volume(void), row_memory(void);
bench_row row_bytes_small(void), row_bytes_large(void), row_triangles(void),
    row_triangles_flat(void), row_level_error(void), row_flying(void), row_first_picture(void),
    row_teleport(void), row_calling_thread(void);
bench_row row_sync_dig(void), row_sync_edit(void), row_sync_flood(void), row_sync_join(void),
    row_sync_server(void), row_merge(void), row_merge_flat(void);
bench_row row_flood(void), row_flood_meshes(void), row_background(void), row_ten_litres(void),
    row_lake_dig(void), row_breach(void), row_river(void), row_lake_memory(void);
bench_row row_paged_import(void), row_paged_open(void), row_paged_height(void),
    row_paged_save(void), row_paged_picture(void), row_paged_crossing(void), row_paged_dig(void);
extern bool bench_huge; // Whether those take the map of 65,537 vertices a side.
void run_large_child(const char *work, const char *path);
void open_and_view(const char *path); // The process whose memory is measured.

void report_frames(double seconds, bool render);
void report_forest(void);
void report_look(void);
void report_players(void);
void report_water(void);

#endif
