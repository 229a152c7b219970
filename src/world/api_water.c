// api_water.c: the public calls that change the water.
#include "water/edit.h"
#include "water/step.h"
#include "world/world.h"

#define DAY_S 86400.0
#define MAX_VOLUME_M3 1e9

karst_result karst_world_set_water_settings(karst_world *world, const karst_water_def *def,
                                            karst_error *error) {
    karst_water_def full = karst_water_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(ks_water_def_check(&full, error));
    const ks_water_books books = ks_water_books_of(world->now);
    if (full.column_cells != ks_water_grid_of(world->now).settings.column_cells &&
        !ks_water_books_blank(&books))
        return KS_FAIL(error, KARST_ERR_STATE,
                       "column_cells cannot change in a world that has had water: reset it first");
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    const ks_water_settings settings = {full.sea_level_m, full.sea != 0, full.sea_inland != 0,
                                        (int32_t)full.rim, full.column_cells};
    return ks_world_finish(world, draft,
                           ks_water_settings_put(draft, settings) ? KARST_OK : KS_NO_MEMORY(error),
                           "Water settings", error);
}

karst_result karst_world_reset_water(karst_world *world, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    ks_take_owned(draft, NULL, KARST_OWNER_WATER);
    return ks_world_finish(world, draft, KARST_OK, "Reset water", error);
}

static karst_result run(karst_world *world, int32_t steps, karst_progress progress, ks_commit how,
                        karst_error *error) {
    KS_TRY(karst_world_finish_water(world, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_commit(world, draft, ks_water_run(draft, steps, progress, error), how, "Flow",
                           error);
}

static karst_result check_number(const char *name, double value, double min, double max,
                                 const char *unit, karst_error *error) {
    const karst_param param = {name, KARST_PARAM_NUMBER, 0, min, max, unit, "", NULL};
    return karst_params_check((karst_params){&param, 1}, &value, error);
}

karst_result karst_world_tick_water(karst_world *world, int32_t steps, karst_error *error) {
    KS_TRY(check_number("steps", steps, 0.0, DAY_S * KARST_WATER_STEPS_PER_SECOND, "", error));
    return run(world, steps, (karst_progress){0}, KS_COMMIT_TICK, error);
}

karst_result karst_world_flow(karst_world *world, double seconds, const karst_progress *progress,
                              karst_error *error) {
    KS_TRY(check_number("seconds", seconds, 0.0, DAY_S, "", error));
    return run(world, ks_round(seconds * KARST_WATER_STEPS_PER_SECOND),
               progress ? *progress : (karst_progress){0}, KS_COMMIT_EDIT, error);
}

// Adding and removing.

// Does nothing but report `checked` if that is a failure. `moved_m3` may be NULL.
static karst_result carry_out(karst_world *world, karst_result checked, ks_water_edit edit,
                              const char *name, double *moved_m3, karst_error *error) {
    if (moved_m3) *moved_m3 = 0.0;
    KS_TRY(checked);
    if (!ks_water_job_reserve(world)) return KS_NO_MEMORY(error);
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    const karst_snapshot *before = karst_snapshot_retain(world->now);
    double moved = 0.0;
    const karst_result result =
        ks_world_finish(world, draft, edit.apply(draft, &edit, &moved, error), name, error);
    if (result == KARST_OK) ks_water_job_note(world, before, &edit);
    if (result == KARST_OK && moved_m3) *moved_m3 = moved;
    karst_snapshot_release(before);
    return result;
}

karst_result karst_world_pour(karst_world *world, karst_point at, double volume_m3,
                              double *poured_m3, karst_error *error) {
    return carry_out(world, check_number("volume", volume_m3, 0.0, MAX_VOLUME_M3, "m^3", error),
                     (ks_water_edit){ks_water_edit_pour, at, .volume_m3 = volume_m3}, "Pour",
                     poured_m3, error);
}

static karst_result check_basin(const karst_world *world, const karst_basin_def *def,
                                karst_error *error) {
    const double bottom_m = ks_layout_of(world->now)->floor;
    KS_TRY(check_number("level", def->level_m, bottom_m, bottom_m + 60000.0, "m", error));
    return karst_params_check(karst_basin_params(), def, error);
}

karst_result karst_world_fill_basin_with(karst_world *world, const karst_basin_def *def,
                                         double *poured_m3, karst_error *error) {
    double unused;
    if (poured_m3) *poured_m3 = 0.0;
    if (!def) return KS_FAIL(error, KARST_ERR_ARGUMENT, "def is NULL");
    karst_basin_def full = karst_basin_def_default((karst_point){0.0, 0.0, 0.0}, 0.0);
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(check_basin(world, &full, error));
    const ks_water_edit edit = {ks_water_edit_fill, full.at, .volume_m3 = full.max_volume_m3,
                                .level_m = full.level_m};
    if (full.dry_run)
        return ks_water_edit_try_fill(world->now, &edit, poured_m3 ? poured_m3 : &unused, error);
    return carry_out(world, KARST_OK, edit, "Fill basin", poured_m3, error);
}

karst_result karst_world_fill_basin(karst_world *world, karst_point at, double level_m,
                                    double *poured_m3, karst_error *error) {
    const karst_basin_def def = karst_basin_def_default(at, level_m);
    return karst_world_fill_basin_with(world, &def, poured_m3, error);
}

karst_result karst_world_remove_water(karst_world *world, karst_point at, double volume_m3,
                                      double *removed_m3, karst_error *error) {
    return carry_out(world, check_number("volume", volume_m3, 0.0, HUGE_VAL, "m^3", error),
                     (ks_water_edit){ks_water_edit_pump, at, .volume_m3 = volume_m3},
                     "Remove water", removed_m3, error);
}

karst_result karst_world_clear_water(karst_world *world, karst_box box, double *removed_m3,
                                     karst_error *error) {
    const karst_result checked =
        ks_box_empty(box)
            ? KS_FAIL(error, KARST_ERR_ARGUMENT, "the box's min must not exceed its max")
            : KARST_OK;
    return carry_out(world, checked, (ks_water_edit){ks_water_edit_clear, .box = box},
                     "Clear water", removed_m3, error);
}

// Sources.

static karst_result put_source(karst_world *world, int32_t id, const karst_source_def *def,
                               const char *name, karst_error *error) {
    if (!def) return KS_FAIL(error, KARST_ERR_ARGUMENT, "def is NULL");
    karst_source_def full = karst_spring((karst_point){0.0, 0.0, 0.0}, 0.0);
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    // Adding zero turns -0 into 0, which would hash differently.
    const ks_water_source source = {ks_add(full.at, (karst_point){0.0, 0.0, 0.0}),
                                    full.rate_m3_s + 0.0, full.level_m + 0.0, (int32_t)full.kind,
                                    0};
    return carry_out(world, ks_source_check(&full, error),
                     (ks_water_edit){ks_water_edit_put_source, .id = id, .source = source}, name,
                     NULL, error);
}

karst_result karst_world_add_source(karst_world *world, const karst_source_def *def, int32_t *id,
                                    karst_error *error) {
    if (id) *id = 0;
    const int32_t last = ks_water_books_of(world->now).last_source;
    if (last == KS_MAX_SOURCE)
        return KS_FAIL(error, KARST_ERR_LIMIT, "the ids of springs and drains are used up");
    KS_TRY(put_source(world, last + 1, def, "Add source", error));
    if (id) *id = last + 1;
    return KARST_OK;
}

static karst_result check_source(const karst_world *world, int32_t id, karst_error *error) {
    if (ks_get(world->now, KS_WATER_SETTINGS, ks_id_key(KS_RECORD_SOURCE, id))) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "no spring or drain has the id %d", (int)id);
}

karst_result karst_world_set_source(karst_world *world, int32_t id, const karst_source_def *def,
                                    karst_error *error) {
    KS_TRY(check_source(world, id, error));
    return put_source(world, id, def, "Change source", error);
}

karst_result karst_world_remove_source(karst_world *world, int32_t id, karst_error *error) {
    return carry_out(world, check_source(world, id, error),
                     (ks_water_edit){ks_water_edit_remove_source, .id = id}, "Remove source", NULL,
                     error);
}
