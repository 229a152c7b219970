#include "features.h"

#include <karst/landscape.h>
#include <karst/manage.h>

#include "relief.h"
#include "workspace/task.h"

#define MAX_KINDS 32

karst_feature_info feature_info(karst_feature_kind kind) {
    karst_feature_info info = {.size = sizeof info};
    karst_feature_describe(kind, &info);
    return info;
}

bool feature_has_two_ends(karst_feature_kind kind) {
    const karst_params params = feature_info(kind).params;
    for (size_t i = 0; i < params.count; i++)
        if (params.items[i].offset == offsetof(karst_feature, to)) return true;
    return false;
}

void feature_choice(form *rows, karst_feature_kind *kind) {
    const bool landform = *kind < LANDFORMS;
    // Caves and ore are tools of the Rules mode.
    const int32_t first = landform ? 0 : LANDFORMS,
                  end = landform ? LANDFORMS : KARST_FEATURE_CAVES;
    const char *names[MAX_KINDS + 1] = {NULL};
    int32_t kinds[MAX_KINDS];
    for (int32_t one = first; one < end; one++) {
        kinds[one - first] = one;
        names[one - first] = feature_info((karst_feature_kind)one).name;
    }
    form_on_change(rows, mode_rebuild_panel, true);
    form_ids(rows, "Kind", (int32_t *)kind, names, kinds, "What to add.");
    form_note(rows, feature_info(*kind).help);
    form_on_change(rows, NULL, true);
}

karst_feature feature_landform(karst_feature_kind kind, double radius_m) {
    karst_feature made = karst_feature_default(kind);
    made.height_m = tidy(radius_m * (kind == KARST_FEATURE_HILL ? 0.6 : 0.15));
    made.roughness_m = tidy(radius_m * (kind == KARST_FEATURE_HILL ? 0.2 : 0.06));
    made.edge_m = tidy(radius_m * 0.5);
    made.scale_m = tidy(fmax(radius_m * 0.7, 0.25));
    made.octaves = 4;
    return made;
}

static karst_result generate(karst_world *world, const edit_job *job, karst_error *error) {
    const karst_snapshot *snapshot = karst_world_snapshot(job->world);
    karst_generate_def def = karst_generate_def_default();
    def.progress = job->progress;
    karst_recipe *recipe = NULL;
    TRY(karst_recipe_create(karst_snapshot_context(snapshot), karst_snapshot_hash(snapshot),
                            &recipe, error));
    karst_result result = karst_recipe_add(recipe, job->arguments, error);
    if (result == KARST_OK) result = karst_world_generate(world, recipe, &def, error);
    karst_recipe_destroy(recipe);
    return result;
}

static karst_result add_solid(edit_job *job, karst_error *error) {
    return generate(job->world, job, error);
}

// The generator shapes the base and then repaints the whole map. So a landform is made in a world
// of its own, which holds only the heights around it, and those are brought back by a stroke.

static karst_result shape_apart(const edit_job *job, const karst_world_info *info, karst_rect rect,
                                uint16_t *heights, karst_error *error) {
    karst_world_def def = karst_world_def_default();
    def.context = karst_snapshot_context(karst_world_snapshot(job->world));
    def.width = rect.width;
    def.height = rect.height;
    def.spacing_x_m = info->spacing_x_m;
    def.spacing_z_m = info->spacing_z_m;
    def.origin_x_m = info->origin_x_m + rect.x * info->spacing_x_m;
    def.origin_z_m = info->origin_z_m + rect.z * info->spacing_z_m;
    def.low_m = info->low_m;
    def.high_m = info->high_m;
    def.cell_m = info->cell_m;
    def.history = false;
    karst_world *piece = NULL;
    TRY(karst_world_create(&def, &piece, error));
    const karst_rect all = {0, 0, rect.width, rect.height};
    karst_result result = karst_world_write_heights(piece, all, heights, error);
    if (result == KARST_OK) result = generate(piece, job, error);
    if (result == KARST_OK)
        result = karst_snapshot_read_heights(karst_world_snapshot(piece), all, heights, error);
    karst_world_destroy(piece);
    return result;
}

static karst_result add_landform(edit_job *job, karst_error *error) {
    const karst_feature *feature = job->arguments;
    const karst_snapshot *snapshot = karst_world_snapshot(job->world);
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(snapshot, &info);
    // More than any kind reaches: a hill's skirt, a clearing's bank, and a few vertices.
    const double reach = 2.5 * feature->radius_m + feature->edge_m + 2.0 * feature->roughness_m +
                         2.0 * fmax(info.spacing_x_m, info.spacing_z_m);
    const karst_rect rect = karst_snapshot_vertices_in(snapshot, box_around(feature->at, reach));
    if (rect.width < 2 || rect.height < 2) return KARST_OK;
    uint16_t *heights = g_try_new(uint16_t, (size_t)rect.width * (size_t)rect.height);
    if (!heights) return karst_error_set(error, KARST_ERR_MEMORY, "there is not enough memory");
    karst_result result = relief_read(snapshot, rect, heights, error);
    if (result == KARST_OK) result = shape_apart(job, &info, rect, heights, error);
    if (result == KARST_OK) result = relief_write(job->world, rect, heights, error);
    g_free(heights);
    return result;
}

void feature_add(editor *ed, const karst_feature *feature) {
    g_autofree char *name = g_strdup_printf("Add %s", feature_info(feature->kind).name);
    task_edit(ed, name, feature->kind < LANDFORMS ? add_landform : add_solid, feature,
              sizeof *feature);
}
