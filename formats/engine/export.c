// export.c: plans an engine's folder, has its parts written, and adds the manifest and the steps.
#include <karst/landscape.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/folder.h"

#define MANIFEST_VERSION 1
#define LANDSCAPE_BYTES 6.0 // About what a vertex takes in all its images.

static bool report_stage(void *user, const char *task, double done) {
    (void)task;
    const kf_folder *folder = user;
    return folder->progress.report(folder->progress.user, "Exporting",
                                   fmin(folder->done + folder->share * done, 1));
}

// Keeps only the options that apply, so the mesh writers work in the world's axes and metres.
static karst_result read_def(kf_folder *folder, const karst_export_def *def, karst_error *error) {
    karst_export_def given;
    KF_TRY(kf_export_def_read(def, &given, error));
    folder->def = karst_export_def_default();
    folder->def.region = given.region;
    folder->def.ground_only = given.ground_only;
    folder->def.simplify_m = given.simplify_m;
    folder->def.texel_m = given.texel_m;
    folder->def.max_bytes = given.max_bytes;
    folder->art = (kf_art){.snapshot = folder->snapshot, .folder = given.texture_folder};
    folder->progress = given.progress;
    if (given.progress.report)
        folder->def.progress = (karst_progress){.report = report_stage, .user = folder};
    return KARST_OK;
}

static karst_result plan(kf_folder *folder, karst_error *error) {
    const karst_rect vertices = karst_snapshot_vertices_in(folder->snapshot, folder->def.region);
    if (vertices.width < 2 || vertices.height < 2)
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "the region holds no quad of the landscape");
    const karst_rect quads = folder->quads =
        (karst_rect){vertices.x, vertices.z, vertices.width - 1, vertices.height - 1};
    folder->def.region = (karst_box){
        kf_folder_vertex(folder, quads.x, quads.z, -HUGE_VAL),
        kf_folder_vertex(folder, quads.x + quads.width, quads.z + quads.height, HUGE_VAL)};
    if (folder->engine->from_corner)
        folder->offset = (karst_point){-folder->def.region.min.x, 0, -folder->def.region.min.z};

    const kf_engine_grid grid = folder->grid = folder->engine->grid(quads.width, quads.height);
    folder->across = (quads.width + grid.width - 1) / grid.width;
    folder->down = (quads.height + grid.height - 1) / grid.height;
    const double bytes = LANDSCAPE_BYTES * (double)kf_area(grid.width, grid.height) *
                         folder->across * folder->down,
                 gib = 1 << 30;
    if (bytes <= (double)folder->def.max_bytes) return KARST_OK;
    return KF_FAIL(error, KARST_ERR_LIMIT,
                   "%s would take about %.3g GiB, past the limit of %.3g GiB; use a `region`",
                   folder->path, bytes / gib, (double)folder->def.max_bytes / gib);
}

static karst_result write_text(kf_folder *folder, const char *name, const char *text,
                               karst_error *error) {
    karst_output *output;
    KF_TRY(karst_file_set_add(folder->set, kf_folder_file(folder, name), &output, error));
    return kf_folder_close(folder, output, karst_output_write(output, text, strlen(text), error),
                           error);
}

static json_t *all_steps(const kf_folder *folder) {
    const kf_engine *engine = folder->engine;
    json_t *all = engine->steps(folder);
    if (kf_folder_has(folder, "kinds")) all = kf_json_then(all, json_string(engine->cover_step));
    if (kf_folder_has(folder, "splines"))
        all = kf_json_then(
            all, json_sprintf("Roads and river beds are already in the heights and weights. %s",
                              engine->splines_step));
    return all;
}

static karst_result write_steps(kf_folder *folder, karst_error *error) {
    kf_folder_list(folder, "script", json_string(folder->engine->script_name));
    kf_folder_list(folder, "steps", all_steps(folder));
    if (!folder->manifest) return KF_NO_MEMORY(error);
    karst_output *output;
    KF_TRY(karst_file_set_add(folder->set, kf_folder_file(folder, "steps.txt"), &output, error));
    const json_t *steps = json_object_get(folder->manifest, "steps");
    karst_result result = KARST_OK;
    for (size_t i = 0; result == KARST_OK && i < json_array_size(steps); i++) {
        char number[32];
        const json_t *step = json_array_get(steps, i);
        // A failed write makes all later ones fail too.
        karst_output_write(
            output, number,
            (size_t)snprintf(number, sizeof number, "%s%d. ", i ? "\n" : "", (int)i + 1), error);
        karst_output_write(output, json_string_value(step), json_string_length(step), error);
        result = karst_output_write(output, "\n", 1, error);
    }
    return kf_folder_close(folder, output, result, error);
}

static karst_result write_manifest(kf_folder *folder, karst_error *error) {
    char *text = json_dumps(folder->manifest, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    const karst_result result =
        text ? write_text(folder, "karst.json", text, error) : KF_NO_MEMORY(error);
    free(text);
    return result;
}

static karst_result write_parts(kf_folder *folder, karst_error *error) {
    const kf_engine *engine = folder->engine;
    folder->manifest =
        json_pack("{ss si ss ss ss so}", "generator", "karst", "version", MANIFEST_VERSION,
                  "engine", engine->name, "axes", engine->axes, "unit", engine->unit, "origin",
                  kf_json_point(kf_folder_point(folder, (karst_point){0, 0, 0})));
    KF_TRY(kf_patches_find(&folder->patches, folder->snapshot, folder->quads, error));
    if (!engine->holes_by_quad) kf_patches_widen(&folder->patches);
    KF_TRY(karst_folder_create(folder->context, folder->path, error));
    KF_TRY(karst_file_set_begin(folder->context, &folder->set, error));

    KF_TRY(kf_folder_caves(folder, error)); // First, since it may be refused for its size.
    KF_TRY(kf_folder_maps(folder, error));
    KF_TRY(kf_folder_textures(folder, error));
    kf_folder_stage(folder, 0.1);
    if (!folder->def.ground_only) {
        KF_TRY(kf_folder_plants(folder, error));
        KF_TRY(kf_folder_water(folder, error));
    }
    KF_TRY(kf_folder_splines(folder, error));

    KF_TRY(write_text(folder, engine->script_name, engine->script, error));
    KF_TRY(write_steps(folder, error));
    KF_TRY(write_manifest(folder, error));
    return kf_progress(folder->progress, "Exporting", 1, error);
}

karst_result karst_snapshot_export_engine(const karst_snapshot *snapshot, const char *path,
                                          karst_engine engine, const karst_export_def *def,
                                          karst_export_report *report, karst_error *error) {
    static const kf_engine *const engines[] = {&kf_unreal, &kf_unity, &kf_godot};
    KF_TRY(kf_report_check(report, error));
    if ((size_t)engine >= KF_COUNT(engines))
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "engine is %d, which is none of karst_engine",
                       (int)engine);
    kf_folder folder = {.snapshot = snapshot,
                        .context = karst_snapshot_context(snapshot),
                        .engine = engines[engine],
                        .info = kf_world_info(snapshot),
                        .path = path,
                        .report = {.size = sizeof folder.report}};
    if (!path || !path[0] || strlen(path) + sizeof(kf_words) + 32 > sizeof folder.file)
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "the folder's path is empty or too long");
    KF_TRY(read_def(&folder, def, error));
    KF_TRY(plan(&folder, error));

    karst_result result = write_parts(&folder, error);
    result = kf_set_finish(folder.set, result, error);
    json_decref(folder.manifest);
    kf_patches_release(&folder.patches);
    kf_art_release(&folder.art);
    if (result == KARST_OK && report) kf_struct_write(report, &folder.report, sizeof folder.report);
    return result;
}
