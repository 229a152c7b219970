// main.c: runs the rows and prints them. docs/performance.md says what each one measures.
#include <sys/stat.h>

#include "bench.h"

static const struct {
    const char *key, *unit;
    double goal;
    bench_row (*run)(void);
} rows[] = {
    {"mesh_kernel", "us", 0.22, row_mesh_kernel},
    {"mesh_node", "us", 0.38, row_mesh_node},
    {"mesh_openvdb", "ms", 0.16, row_mesh_openvdb},
    {"collider_build", "us", 0.11, row_collider_build},
    {"ray", "ns", 1.0, row_ray},
    {"ray_cold", "us", 1.5, row_ray_cold},
    {"navigation", "us", 0.5, row_navigation},
    {"edit_small", "us", 0.25, row_edit_small},
    {"edit_large", "us", 0.25, row_edit_large},
    {"detach_small", "us", 1.2, row_detach_small},
    {"detach_large", "us", 1.2, row_detach_large},
    {"detach_edit", "us", 1.2, row_detach_edit},
    {"sculpt_dab", "us", 1.5, row_sculpt_dab},
    {"import", "ms", 0.75, row_import},
    {"save_heights", "bytes", 0.75, row_save_heights},
    {"save_volume", "bytes", 0.70, row_save_volume},
    {"threads", "ms", 0.58, row_threads},
    {"scale_world", "us", 1.25, row_scale_world},
    {"scale_edits", "us", 1.5, row_scale_edits},
    {"memory", "MB", 1.5, row_memory},
    {"bytes_small", "KB", 150, row_bytes_small},
    {"bytes_large", "KB", 370, row_bytes_large},
    {"triangles", "M", 0.85, row_triangles},
    {"triangles_flat", "M", 0.25, row_triangles_flat},
    {"level_error", "px", 1.0, row_level_error},
    {"flying", "MB/s", 25, row_flying},
    {"first_picture", "groups", 15, row_first_picture},
    {"teleport", "frames", 1.5, row_teleport},
    {"calling_thread", "ms", 0.45, row_calling_thread},
    {"paged_import", "MiB", 1024, row_paged_import},
    {"paged_open", "us", 3.0, row_paged_open},
    {"paged_height", "MiB", 61, row_paged_height},
    {"paged_save", "KB", 1000, row_paged_save},
    {"paged_picture", "MiB", 1024, row_paged_picture},
    {"paged_crossing", "MiB", 1024, row_paged_crossing},
    {"paged_dig", "us", 1.1, row_paged_dig},
    {"sync_dig", "KB", 1.0, row_sync_dig},
    {"sync_edit", "KB", 1.0, row_sync_edit},
    {"sync_flood", "KB/s", 20, row_sync_flood},
    {"sync_join", "KB", 0.02, row_sync_join},
    {"sync_server", "us", 2.0, row_sync_server},
    {"merge", "us", 3.0, row_merge},
    {"merge_flat", "us", 3.0, row_merge_flat},
    {"flood", "ms", 105, row_flood},
    {"flood_meshes", "ms", 757, row_flood_meshes},
    {"background", "ms", 0.1, row_background},
    {"ten_litres", "us", 2.0, row_ten_litres},
    {"lake_dig", "us", 2.0, row_lake_dig},
    {"breach", "ms", 2.0, row_breach},
    {"river", "ms", 0.1, row_river},
    {"lake_memory", "MB", 200, row_lake_memory},
};

static const char usage[] =
    "usage: ./dev bench [--json] [--render] [--huge] [--seconds N] [PART...]\n"
    "       ./dev bench --dump FOLDER\n\n"
    "  PART         a row's key, or frames, players, water, forest or look; all by default\n"
    "  --json       print the rows, and only them, as JSON\n"
    "  --render     also draw in the frames\n"
    "  --huge       give the paged rows 65,537 vertices a side, which takes 26 GB of disk\n"
    "  --seconds N  of each phase of the frames; 10 by default\n"
    "  --dump       write the scene's windows as raw bytes\n";

static const char *const reports[] = {"frames", "players", "water", "forest", "look"};
#define PARTS (KS_COUNT(rows) + KS_COUNT(reports))

static bool choose(const char *name, bool chosen[PARTS]) {
    for (size_t i = 0; i < PARTS; i++)
        if (strcmp(name, i < KS_COUNT(rows) ? rows[i].key : reports[i - KS_COUNT(rows)]) == 0)
            return chosen[i] = true;
    return false;
}

static void print_rows(const bool *chosen, bool json) {
    bool first = true;
    if (json) printf("{\"rows\": [");
    for (size_t i = 0; i < KS_COUNT(rows); i++) {
        if (!chosen[i]) continue;
        if (first && !json)
            printf("%-15s %12s %12s %-6s %7s %7s\n", "", "ours", "peer", "", "ratio", "goal");
        const bench_row row = rows[i].run();
        const double ratio = row.peer > 0.0 ? row.ours / row.peer : row.ours;
        if (json)
            printf("%s\n  {\"key\": \"%s\", \"ours\": %.3f, \"peer\": %.3f, \"unit\": \"%s\", "
                   "\"ratio\": %.4f}",
                   first ? "" : ",", rows[i].key, row.ours, row.peer, rows[i].unit, ratio);
        else if (row.peer > 0.0)
            printf("%-15s %12.1f %12.1f %-6s %7.3f %7.2f%s\n", rows[i].key, row.ours, row.peer,
                   rows[i].unit, ratio, rows[i].goal, ratio > rows[i].goal ? "  missed" : "");
        else
            printf("%-15s %12.2f %12s %-6s %7s %7.2f%s\n", rows[i].key, row.ours, "", rows[i].unit,
                   "", rows[i].goal, ratio > rows[i].goal ? "  missed" : "");
        fflush(stdout);
        first = false;
    }
    if (json) printf("\n]}\n");
}

int main(int argc, char **argv) {
    bench_program = argv[0];
    if (argc == 3 && strcmp(argv[1], "--open-and-view") == 0) return open_and_view(argv[2]), 0;
    if (argc == 4 && strcmp(argv[1], "--large") == 0) return run_large_child(argv[2], argv[3]), 0;
    if (argc == 3 && strcmp(argv[1], "--dump") == 0)
        return mkdir(argv[2], 0777), scene_dump(argv[2]), 0;
    bool json = false, render = false, some = false, chosen[PARTS] = {false};
    double seconds = 10.0;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--json") == 0)
            json = true;
        else if (strcmp(argv[i], "--render") == 0)
            render = true;
        else if (strcmp(argv[i], "--huge") == 0)
            bench_huge = true;
        else if (strcmp(argv[i], "--seconds") == 0 && i + 1 < argc &&
                 strtod(argv[i + 1], NULL) > 1.0)
            seconds = ks_fmin(strtod(argv[++i], NULL), 120.0);
        else if (choose(argv[i], chosen))
            some = true;
        else
            return fputs(usage, stderr), strcmp(argv[i], "--help") == 0 ? 0 : 2;
    }
    for (size_t i = 0; i < PARTS; i++) chosen[i] |= !some;
    print_rows(chosen, json);
    const bool *report = chosen + KS_COUNT(rows);
    if (!json && report[0]) report_frames(seconds, render);
    if (!json && report[1]) printf("\n"), report_players();
    if (!json && report[2]) printf("\n"), report_water();
    if (!json && report[3]) printf("\n"), report_forest();
    if (!json && report[4]) printf("\n"), report_look();
    return 0;
}
