// tiling.c: lays the tiles out, and writes or lists those that a definition asks for.
#include "mesh/tiling.h"

#include <string.h>

#include "mesh/bake.h"

#define MAX_TILES 65536
#define REACH_NODES 4 // An edit changes the levels, and so the meshes, of no node further away.

typedef struct tile_axis {
    double first_m; // Where tile 0 starts.
    double count;
} tile_axis;

typedef struct tile_progress {
    karst_progress outer;
    double index, count;
} tile_progress;

typedef struct tiling {
    tile_axis x, z;
    double node_m, width_m;
    int32_t count, first, end;
} tiling;

static bool report_tile(void *user, const char *task, double done) {
    const tile_progress *tile = user;
    return !tile->outer.report ||
           tile->outer.report(tile->outer.user, task, (tile->index + done) / tile->count);
}

double kf_usual_cell_m(const kf_mesh_file *file) {
    const karst_world_info info = kf_world_info(file->snapshot);
    const karst_export_def *def = file->def;
    double cell_m = info.cell_m;
    if (def->levels == KARST_LEVELS_ONE)
        cell_m = ldexp(cell_m, kf_clamp(def->level, 0, KARST_MAX_LEVEL));
    while (def->levels == KARST_LEVELS_AUTO &&
           2 * cell_m <= fmin(info.spacing_x_m, info.spacing_z_m))
        cell_m *= 2;
    return cell_m;
}

static tile_axis lay_tiles(double low_m, double high_m, double width_m) {
    const double first_m = floor(low_m / width_m) * width_m;
    return (tile_axis){first_m, fmax(1, ceil((high_m - first_m) / width_m))};
}

// The outer tiles also take the nodes of the rim, which lie a little outside.
static void select_tile(tile_axis axis, int32_t index, double width_m, double *min, double *max) {
    const double margin_m = width_m * 1e-9; // Keeps rounding from moving a node's corner across.
    *min = index > 0 ? axis.first_m + index * width_m - margin_m : -HUGE_VAL;
    *max = index + 1 < axis.count ? axis.first_m + (index + 1) * width_m - margin_m : HUGE_VAL;
}

static karst_result lay_out(kf_mesh_file *file, const karst_extract_def *extract, tiling *t,
                            karst_error *error) {
    const karst_world_info info = kf_world_info(file->snapshot);
    const karst_export_def *def = file->def;
    t->node_m = KARST_NODE_CELLS * kf_usual_cell_m(file); // A tile is a whole number of nodes.
    t->width_m = t->node_m * fmax(1, floor(def->tile_m / t->node_m + 0.5));
    t->x = lay_tiles(fmax(info.bounds.min.x, def->region.min.x),
                     fmin(info.bounds.max.x, def->region.max.x), t->width_m);
    t->z = lay_tiles(fmax(info.bounds.min.z, def->region.min.z),
                     fmin(info.bounds.max.z, def->region.max.z), t->width_m);
    const double count = t->x.count * t->z.count;
    if (!(count <= MAX_TILES))
        return KF_FAIL(error, KARST_ERR_LIMIT,
                       "tiles of %g m would make %.0f files, past the limit of %d", t->width_m,
                       count, MAX_TILES);
    t->count = (int32_t)count;
    if (def->first_tile < 0 || def->first_tile >= t->count || def->tile_count < 0 ||
        def->tile_count > t->count - def->first_tile)
        return KF_FAIL(error, KARST_ERR_ARGUMENT,
                       "%d tiles from number %d are not among the %d that there are",
                       (int)def->tile_count, (int)def->first_tile, (int)t->count);
    t->first = def->first_tile;
    t->end = def->tile_count ? t->first + def->tile_count : t->count;
    return kf_mesh_file_estimate(file, extract, count, error);
}

static karst_export_tile take_tile(const tiling *t, int32_t index, karst_box *select) {
    const karst_export_tile tile = {index, index % (int32_t)t->x.count, index / (int32_t)t->x.count,
                                    t->count, 0};
    select_tile(t->x, tile.column, t->width_m, &select->min.x, &select->max.x);
    select_tile(t->z, tile.row, t->width_m, &select->min.z, &select->max.z);
    return tile;
}

karst_result kf_write_mesh_tiles(kf_mesh_file file, karst_extract_def extract, kf_take_fn *take,
                                 karst_export_report *report, karst_error *error) {
    tiling t;
    KF_TRY(lay_out(&file, &extract, &t, error));
    tile_progress progress = {extract.progress, 0, t.end - t.first};
    extract.progress = (karst_progress){report_tile, &progress};
    const char *whole_path = file.path;
    KF_TRY(karst_file_set_begin(file.context, &file.set, error));
    karst_result result = KARST_OK;
    for (int32_t i = t.first; result == KARST_OK && i < t.end; i++) {
        const karst_export_tile tile = take_tile(&t, i, &extract.select);
        progress.index = i - t.first;
        char *path = kf_tile_path(file.context, whole_path, tile.column, tile.row);
        file.path = path;

        // The room for a file's header follows the estimate, which no distant edit may change.
        result = path ? karst_snapshot_estimate_triangles(file.snapshot, &extract,
                                                          &file.expected_triangles, error)
                      : KF_NO_MEMORY(error);
        if (extract.levels == KARST_LEVELS_EYE) file.expected_triangles /= t.count;
        if (result == KARST_OK)
            result = kf_mesh_file_write(file, &extract, take, NULL, report, error);
        karst_context_free(file.context, path);
    }
    KF_TRY(kf_set_finish(file.set, result, error));
    if (t.end - t.first == t.count)
        karst_context_note(file.context, "wrote %llu tiles of %g m",
                           (unsigned long long)report->files, t.width_m);
    return KARST_OK;
}

karst_result kf_list_mesh_tiles(kf_mesh_file file, karst_extract_def extract,
                                karst_export_tile_fn *list, void *user, karst_error *error) {
    tiling t;
    KF_TRY(lay_out(&file, &extract, &t, error));

    // What all of the world decides for each tile: a solid's base, and the size of a baked texel.
    uint64_t shared;
    memcpy(&shared, &extract.clip.min.y, sizeof shared);
    if (file.def->bake && file.def->texel_m == 0) shared += (uint64_t)kf_bake_texels_a_cell(&file);
    for (int32_t i = t.first; i < t.end; i++) {
        karst_box box = karst_box_all();
        karst_export_tile tile = take_tile(&t, i, &box);
        box.min.x -= REACH_NODES * t.node_m, box.min.z -= REACH_NODES * t.node_m;
        box.max.x += REACH_NODES * t.node_m, box.max.z += REACH_NODES * t.node_m;

        // Around an eye, a node may be wider than any tile.
        if (file.def->levels == KARST_LEVELS_EYE)
            tile.hash = karst_snapshot_hash(file.snapshot);
        else
            KF_TRY(karst_snapshot_hash_in(file.snapshot, box, &tile.hash, error));
        tile.hash += shared;
        list(user, &tile);
        KF_TRY(kf_progress(file.def->progress, "Listing", (i + 1.0 - t.first) / (t.end - t.first),
                           error));
    }
    return KARST_OK;
}
