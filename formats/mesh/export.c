// export.c: exports a snapshot's mesh, whole or in tiles.
#include <karst/paging.h>

#include "mesh/cover.h"
#include "mesh/tiling.h"

#define BASE_CELLS 2 // How thick a solid's base is at its thinnest. Much less might not be meshed.

static karst_result take_all(void *user, kf_mesh_file *file, const karst_mesh *mesh,
                             karst_error *error) {
    (void)user;
    KF_TRY(kf_mesh_file_make_room(file, mesh->vertex_count, error));
    return kf_batch_add_mesh(&file->batch, mesh, error);
}

typedef struct underside {
    double lowest_m, widest_cell_m;
} underside;

static karst_result survey_underside(void *user, const karst_mesh *mesh, karst_error *error) {
    (void)error;
    underside *found = user;
    for (const karst_mesh_part *part = mesh->parts; part < mesh->parts + mesh->part_count; part++) {
        if (part->kind != KARST_PART_SURFACE) continue;
        found->widest_cell_m = fmax(found->widest_cell_m, 256 * mesh->unit_m);
        for (uint32_t i = part->first_index; i < part->first_index + part->index_count; i++) {
            const float y = mesh->positions[3 * (size_t)karst_mesh_index(mesh, i) + 1];
            found->lowest_m = fmin(found->lowest_m, mesh->origin.y + y);
        }
    }
    return KARST_OK;
}

// The world's own floor lies under its whole range of heights, which would make a print a tower.
// The lowest ground may be a cave's floor, so only meshing finds it.
static karst_result raise_base(const karst_snapshot *snapshot, karst_extract_def *extract,
                               karst_error *error) {
    karst_extract_def open = *extract;
    open.solid = false;
    underside found = {HUGE_VAL, 0};
    KF_TRY(karst_snapshot_extract(snapshot, &open, survey_underside, &found, error));
    if (found.widest_cell_m > 0)
        extract->clip.min.y = found.lowest_m - BASE_CELLS * found.widest_cell_m;
    return KARST_OK;
}

// Tiles share their base, and one of them must not cost the whole map. So theirs comes from bounds.
static karst_result raise_base_of_tiles(const kf_mesh_file *file, karst_extract_def *extract,
                                        karst_error *error) {
    double lowest_m;
    KF_TRY(karst_snapshot_lowest_in(file->snapshot, extract->clip, &lowest_m, error));
    const double base_m = lowest_m - BASE_CELLS * kf_usual_cell_m(file);
    if (base_m < extract->clip.max.y) extract->clip.min.y = base_m;
    return KARST_OK;
}

static karst_result plan_extract(kf_mesh_file file, karst_extract_def *extract,
                                 karst_error *error) {
    const karst_export_def *def = file.def;
    *extract = kf_extract_def(def);
    if (def->tile_m == 0 && (def->first_tile || def->tile_count))
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "`first_tile` and `tile_count` need `tile`");
    if (def->cover) KF_TRY(kf_cover_check(&file, error));
    if (file.format == &kf_format_stl && def->solid && def->region.min.y == -HUGE_VAL) {
        if (def->tile_m > 0 && def->levels != KARST_LEVELS_EYE)
            return raise_base_of_tiles(&file, extract, error);

        // What is absurd even without its base is refused before that is looked for.
        karst_extract_def open = *extract;
        open.solid = false;
        KF_TRY(kf_mesh_file_estimate(&file, &open, 1, error));
        KF_TRY(raise_base(file.snapshot, extract, error));
    }
    return KARST_OK;
}

static karst_result write_files(kf_mesh_file file, karst_export_report *report,
                                karst_error *error) {
    karst_extract_def extract;
    KF_TRY(plan_extract(file, &extract, error));
    if (file.def->tile_m > 0) return kf_write_mesh_tiles(file, extract, take_all, report, error);
    KF_TRY(kf_mesh_file_estimate(&file, &extract, 1, error));
    return kf_mesh_file_write(file, &extract, take_all, NULL, report, error);
}

karst_result karst_snapshot_export_mesh(const karst_snapshot *snapshot, const char *path,
                                        const karst_export_def *def, karst_export_report *report,
                                        karst_error *error) {
    karst_export_def full;
    kf_mesh_file file;
    KF_TRY(kf_report_check(report, error));
    KF_TRY(kf_mesh_file_prepare(&file, snapshot, path, def, &full, error));
    kf_art art = {.snapshot = snapshot, .folder = full.texture_folder};
    file.art = &art;
    karst_export_report written = {.size = sizeof written};
    const karst_result result = write_files(file, &written, error);
    kf_art_release(&art);
    KF_TRY(result);
    if (!written.files && !full.tile_count)
        return KF_FAIL(error, KARST_ERR_ARGUMENT,
                       "there is no ground to write to %s; check the region and the level", path);
    if (report) kf_struct_write(report, &written, sizeof written);
    return KARST_OK;
}

karst_result karst_snapshot_list_export_tiles(const karst_snapshot *snapshot, const char *path,
                                              const karst_export_def *def,
                                              karst_export_tile_fn *tiles, void *user,
                                              karst_error *error) {
    karst_export_def full;
    kf_mesh_file file;
    KF_TRY(kf_mesh_file_prepare(&file, snapshot, path, def, &full, error));
    if (!tiles || full.tile_m == 0)
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "listing tiles needs `tile`, and a callback");
    karst_extract_def extract;
    KF_TRY(plan_extract(file, &extract, error));
    return kf_list_mesh_tiles(file, extract, tiles, user, error);
}
