// api_volume.c: the public calls of the volume tools.
#include <karst/volume.h>

#include "field/field.h"
#include "tools/volume/dig.h"
#include "world/world.h"

static karst_result finish(karst_world *world, karst_snapshot *draft, karst_result result,
                           bool dry_run, const char *name, const ks_outcome *outcome,
                           karst_edit_report *report, karst_error *error) {
    if (dry_run)
        karst_snapshot_release(draft);
    else
        result = ks_world_finish(world, draft, result, name, error);
    if (result != KARST_OK || !report) return result;
    const double cell = ks_layout_of(world->now)->cell, unit = cell * cell * cell / 128.0;
    const ks_tally *tally = &outcome->tally;
    karst_edit_report full = {0,  tally->samples, tally->bricks, tally->crumbs, outcome->left, 0,
                              {0}};
    int64_t total = 0;
    for (size_t id = 0; id < KS_COUNT(tally->change); id++) {
        total += tally->change[id];
        full.material_change_m3[id] = (double)tally->change[id] * unit;
    }
    full.change_m3 = (double)total * unit;
    ks_struct_write(report, &full, sizeof full);
    return KARST_OK;
}

karst_result karst_world_dig(karst_world *world, const karst_dig_def *def,
                             karst_edit_report *report, karst_error *error) {
    karst_dig_def full = karst_dig_def_default(karst_ball((karst_point){0, 0, 0}, 1.0));
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    if (!(full.work >= 0.0) || full.crumb_samples < 0 || full.crumb_samples > 64)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "work or crumb_samples is out of range");
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    ks_outcome outcome = {.left = 0.0};
    return finish(world, draft, ks_dig(draft, &full, &outcome, error), full.dry_run, "Dig",
                  &outcome, report, error);
}

karst_result karst_world_fill(karst_world *world, const karst_fill_def *def,
                              karst_edit_report *report, karst_error *error) {
    karst_fill_def full = karst_fill_def_default(karst_ball((karst_point){0, 0, 0}, 1.0));
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    if (!(full.volume_m3 >= 0.0))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "volume must not be below 0");
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    ks_outcome outcome = {.left = 0.0};
    return finish(world, draft, ks_fill(draft, &full, &outcome, error), full.dry_run, "Fill",
                  &outcome, report, error);
}

bool karst_snapshot_is_solid(const karst_snapshot *snapshot, karst_point point) {
    const ks_field field = ks_field_of(snapshot);
    return ks_field_is_solid(&field, point);
}
