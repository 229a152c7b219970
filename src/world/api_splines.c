// api_splines.c: the public calls that change splines, and bore along them.
#include <string.h>

#include "land/components.h"
#include "land/spline.h"
#include "tools/roads/roads.h"
#include "tools/volume/chain.h"
#include "world/world.h"

static const ks_key record = {0, 0, 0};

// The highest id that a spline has, or that a removed one had, which KS_LAST_SPLINE holds.
static int32_t last_id(const karst_snapshot *snapshot) {
    const ks_tree *splines = snapshot->trees[KS_SPLINES];
    const int32_t *retired = ks_block_data(ks_get(snapshot, KS_LAST_SPLINE, record));
    return ks_max(splines ? ks_tree_bounds(splines).max.x : 0, retired ? *retired : 0);
}

// So that a program which still holds a removed spline's id cannot change another by it.
static bool retire_id(karst_snapshot *draft, int32_t id) {
    return id <= last_id(draft) || ks_put_bytes(draft, KS_LAST_SPLINE, record, &id, sizeof id);
}

static karst_result put(karst_world *world, int32_t id, const karst_spline_def *def,
                        const char *name, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    karst_result result = ks_spline_put(draft, id, def, error);
    if (result == KARST_OK) result = ks_roads_redraw(world->now, draft, id, error);
    if (result == KARST_OK && !def && !retire_id(draft, id)) result = KS_NO_MEMORY(error);
    if (result == KARST_OK) result = ks_selection_check(world->now, draft, "the spline", error);
    return ks_world_finish(world, draft, result, name, error);
}

static karst_result find(const karst_world *world, int32_t id, karst_spline_def *def,
                         karst_error *error) {
    *def = karst_spline_def_default();
    if (karst_snapshot_spline(world->now, id, def)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "the world has no spline with the id %d", (int)id);
}

// One past the last, so that a new spline lies on top; a gap only once the numbers run out.
static int32_t free_id(const karst_snapshot *snapshot) {
    const ks_tree *splines = snapshot->trees[KS_SPLINES];
    int32_t id = last_id(snapshot) + 1;
    if (id <= KARST_MAX_SPLINES) return id;
    for (id = 1; ks_tree_get(splines, (ks_key){id, 0, 0});) id++;
    return id;
}

karst_result karst_world_add_spline(karst_world *world, const karst_spline_def *def, int32_t *id,
                                    karst_error *error) {
    karst_spline_def full = karst_spline_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    const int32_t added = free_id(world->now);
    if (added > KARST_MAX_SPLINES)
        return KS_FAIL(error, KARST_ERR_LIMIT, "a world has at most %d splines", KARST_MAX_SPLINES);
    KS_TRY(put(world, added, &full, "Add spline", error));
    if (id) *id = added;
    return KARST_OK;
}

karst_result karst_world_set_spline(karst_world *world, int32_t id, const karst_spline_def *def,
                                    karst_error *error) {
    karst_spline_def full;
    KS_TRY(find(world, id, &full, error)); // Fields that the caller's struct lacks stay.
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    return put(world, id, &full, "Change spline", error);
}

karst_result karst_world_set_spline_point(karst_world *world, int32_t id, size_t index,
                                          karst_spline_point point, karst_error *error) {
    karst_spline_def def;
    KS_TRY(find(world, id, &def, error));
    if (index >= def.count)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "index is past the spline's %zu points",
                       def.count);
    karst_spline_point *points =
        ks_alloc(world->context, KARST_OWNER_SCRATCH, def.count, sizeof point);
    if (!points) return KS_NO_MEMORY(error);
    memcpy(points, def.points, def.count * sizeof point);
    points[index] = point;
    def.points = points;
    const karst_result result = put(world, id, &def, "Move spline point", error);
    ks_free(world->context, points);
    return result;
}

karst_result karst_world_remove_spline(karst_world *world, int32_t id, karst_error *error) {
    karst_spline_def def;
    KS_TRY(find(world, id, &def, error));
    return put(world, id, NULL, "Remove spline", error);
}

// Pieces about a radius long bend too little to see, and barely overlap.
static karst_result bore(karst_snapshot *draft, const karst_spline_def *def, double radius_m,
                         ks_tally *tally, karst_error *error) {
    karst_context *context = draft->context;
    const double step_m = ks_fmax(radius_m > 0.0 ? radius_m : 0.5 * def->points[0].width_m,
                                  4.0 * ks_layout_of(draft)->cell);
    size_t count;
    karst_spline_point *line = ks_spline_trace(context, def, step_m, false, &count);
    karst_point *centres = ks_alloc(context, KARST_OWNER_SCRATCH, count, sizeof *centres);
    double *radii = ks_alloc(context, KARST_OWNER_SCRATCH, count, sizeof *radii);
    const bool ok = line && centres && radii;
    for (size_t i = 0; ok && i < count; i++) {
        radii[i] = radius_m > 0.0 ? radius_m : 0.5 * line[i].width_m;
        centres[i] = ks_add(line[i].at, (karst_point){0.0, radii[i], 0.0});
    }
    const karst_result result =
        ok ? ks_dig_chain(draft, centres, radii, count, tally, error) : KARST_OK;
    ks_free(context, line);
    ks_free(context, centres);
    ks_free(context, radii);
    if (!ok) return KS_NO_MEMORY(error);
    return result;
}

karst_result karst_world_bore_spline(karst_world *world, const karst_spline_def *def,
                                     double radius_m, karst_error *error) {
    return karst_world_bore_spline_with(world, def, radius_m, 0.0, NULL, error);
}

karst_result karst_world_bore_spline_with(karst_world *world, const karst_spline_def *def,
                                          double radius_m, double detach_m3,
                                          karst_edit_report *report, karst_error *error) {
    static const karst_param radius = {"radius", KARST_PARAM_NUMBER, 0, 0.0, 1e3, "m", "", NULL};
    karst_spline_def full = karst_spline_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(ks_spline_check(&full, error));
    KS_TRY(karst_params_check((karst_params){&radius, 1}, &radius_m, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    ks_tally tally = {.samples = 0};
    const karst_result result = bore(draft, &full, radius_m, &tally, error);
    return ks_world_finish_volume(world, draft, result, "Bore tunnel", &tally, detach_m3, report,
                                  error);
}
