// api_volume.c: the public calls of the volume tools: each is one draft, one step and one report.
#include <karst/query.h>
#include <karst/samples.h>
#include <string.h>

#include "field/field.h"
#include "pieces/detach.h"
#include "pieces/place.h"
#include "tools/volume/samples.h"
#include "tools/volume/tools.h"
#include "world/world.h"

// One call's work.
typedef struct edit {
    karst_snapshot *draft;
    bool dry_run;
    karst_edit_report *report; // Or NULL.
    ks_outcome outcome;
    ks_piece_list pieces;
} edit;

// A dry run changes nothing, so it is allowed inside a listener too.
static karst_result begin(karst_world *world, bool dry_run, karst_edit_report *report, edit *work,
                          karst_error *error) {
    KS_TRY(ks_report_check(report, error));
    *work = (edit){.dry_run = dry_run, .report = report};
    if (!dry_run) return ks_world_begin(world, &work->draft, error);
    work->draft = ks_draft_of(world->now);
    return work->draft ? KARST_OK : KS_NO_MEMORY(error);
}

// Takes out what the tool has cut loose.
static karst_result detach(const karst_world *world, edit *work, double max_m3, bool force,
                           karst_error *error) {
    if (max_m3 == 0.0 || !work->outcome.tally.samples) return KARST_OK;
    const ks_outcome *outcome = &work->outcome;
    const ks_detaching how = {
        .rules = {.since = world->now, .max_m3 = max_m3, .force = force, .counted = true},
        .samples = outcome->has_reach ? outcome->reach : ks_editable_samples(),
        .holds_change = true,
        .crumb_samples = outcome->crumb_samples};
    return ks_detach(work->draft, &how, &work->outcome.tally, work->report ? &work->pieces : NULL,
                     error);
}

static void write_report(const karst_world *world, const edit *work) {
    const double cell = ks_layout_of(world->now)->cell, unit = cell * cell * cell / 128.0;
    const ks_tally *tally = &work->outcome.tally;
    karst_edit_report full = {.samples = tally->samples,
                              .bricks = tally->bricks,
                              .crumbs = tally->crumbs,
                              .left = work->outcome.left,
                              .pieces = work->pieces.items,
                              .piece_count = work->pieces.count};
    int64_t total = 0;
    for (size_t id = 0; id < KS_COUNT(tally->change); id++) {
        total += tally->change[id];
        full.material_change_m3[id] = (double)tally->change[id] * unit;
    }
    full.change_m3 = (double)total * unit;
    ks_struct_write(work->report, &full, sizeof full);
}

static karst_result finish(karst_world *world, edit *work, karst_result result, const char *name,
                           karst_error *error) {
    if (work->dry_run) {
        result = ks_draft_verdict(work->draft, result, error);
        karst_snapshot_release(work->draft);
    } else {
        result = ks_world_finish(world, work->draft, result, name, error);
    }
    if (result != KARST_OK) {
        ks_piece_list_free(world->context, &work->pieces);
        return result;
    }

    // The world keeps the pieces that the report lends.
    if (work->pieces.count) {
        ks_piece_list_set_version(&work->pieces, 0, world->now->version);
        ks_piece_list_free(world->context, &world->lent_pieces);
        world->lent_pieces = work->pieces;
    }
    if (work->report) write_report(world, work);
    return KARST_OK;
}

karst_result ks_world_finish_volume(karst_world *world, karst_snapshot *draft, karst_result result,
                                    const char *name, const ks_tally *tally, double detach_m3,
                                    karst_edit_report *report, karst_error *error) {
    edit work = {.draft = draft, .report = report, .outcome.tally = *tally};
    if (result == KARST_OK) result = ks_report_check(report, error);
    if (result == KARST_OK) result = ks_detach_check(detach_m3, error);
    if (result == KARST_OK) result = detach(world, &work, detach_m3, false, error);
    return finish(world, &work, result, name, error);
}

// Taking edits back is worth keeping even where none of them shows today.
static bool takes_back(karst_volume_tool tool, const ks_volume_def *def) {
    return tool == KARST_VOLUME_RESTORE || (tool == KARST_VOLUME_PAINT && !def->paint.material);
}

karst_result karst_world_use_volume_tool(karst_world *world, karst_volume_tool tool,
                                         const void *def, karst_edit_report *report,
                                         karst_error *error) {
    ks_volume_def full;
    KS_TRY(ks_volume_def_read(tool, def, &full, error));
    const ks_volume_row *row = ks_volume_row_of(tool);
    karst_bool dry_run, force = false;
    double detach_m3 = 0.0;
    memcpy(&dry_run, (const char *)&full + row->dry_run_offset, sizeof dry_run);
    if (row->detach_offset) {
        memcpy(&detach_m3, (const char *)&full + row->detach_offset, sizeof detach_m3);
        memcpy(&force, (const char *)&full + row->force_offset, sizeof force);
    }

    edit work;
    KS_TRY(begin(world, dry_run, report, &work, error));
    karst_result result = row->run(work.draft, &full, &work.outcome, error);
    if (!takes_back(tool, &full))
        ks_edit_drop_if_idle(work.draft, ks_edit_mark_of(world->now), &work.outcome.tally);
    if (result == KARST_OK) result = detach(world, &work, detach_m3, force, error);
    return finish(world, &work, result, row->info.title, error);
}

karst_result karst_world_dig(karst_world *world, const karst_dig_def *def,
                             karst_edit_report *report, karst_error *error) {
    return karst_world_use_volume_tool(world, KARST_VOLUME_DIG, def, report, error);
}

karst_result karst_world_fill(karst_world *world, const karst_fill_def *def,
                              karst_edit_report *report, karst_error *error) {
    return karst_world_use_volume_tool(world, KARST_VOLUME_FILL, def, report, error);
}

karst_result karst_world_flatten_volume(karst_world *world, const karst_flatten_volume_def *def,
                                        karst_edit_report *report, karst_error *error) {
    return karst_world_use_volume_tool(world, KARST_VOLUME_FLATTEN, def, report, error);
}

karst_result karst_world_smooth_volume(karst_world *world, const karst_smooth_volume_def *def,
                                       karst_edit_report *report, karst_error *error) {
    return karst_world_use_volume_tool(world, KARST_VOLUME_SMOOTH, def, report, error);
}

karst_result karst_world_paint_volume(karst_world *world, const karst_paint_volume_def *def,
                                      karst_edit_report *report, karst_error *error) {
    return karst_world_use_volume_tool(world, KARST_VOLUME_PAINT, def, report, error);
}

karst_result karst_world_restore_volume(karst_world *world, const karst_restore_volume_def *def,
                                        karst_edit_report *report, karst_error *error) {
    return karst_world_use_volume_tool(world, KARST_VOLUME_RESTORE, def, report, error);
}

karst_result karst_world_place_blocks(karst_world *world, const karst_blocks_def *def,
                                      karst_edit_report *report, karst_error *error) {
    return karst_world_use_volume_tool(world, KARST_VOLUME_PLACE_BLOCKS, def, report, error);
}

karst_result karst_world_remove_blocks(karst_world *world, const karst_blocks_def *def,
                                       karst_edit_report *report, karst_error *error) {
    return karst_world_use_volume_tool(world, KARST_VOLUME_REMOVE_BLOCKS, def, report, error);
}

karst_result karst_world_settle(karst_world *world, const karst_settle_def *def,
                                karst_edit_report *report, karst_error *error) {
    return karst_world_use_volume_tool(world, KARST_VOLUME_SETTLE, def, report, error);
}

karst_result karst_world_write_samples(karst_world *world, karst_sample_box box,
                                       const uint16_t *samples, karst_edit_report *report,
                                       karst_error *error) {
    return karst_world_write_samples_with(world, box, samples, 0.0, report, error);
}

karst_result karst_world_write_samples_with(karst_world *world, karst_sample_box box,
                                            const uint16_t *samples, double detach_m3,
                                            karst_edit_report *report, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    ks_tally tally = {.samples = 0};
    const karst_result result = ks_samples_write(draft, box, samples, &tally, error);
    return ks_world_finish_volume(world, draft, result, "Write samples", &tally, detach_m3, report,
                                  error);
}

karst_result karst_world_paste_volume(karst_world *world, const karst_volume_clip *clip,
                                      const karst_paste_volume_def *def, karst_edit_report *report,
                                      karst_error *error) {
    karst_paste_volume_def full = karst_paste_volume_def_default((karst_point){0.0, 0.0, 0.0});
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(karst_params_check(karst_paste_volume_params(), &full, error));
    edit work;
    KS_TRY(begin(world, full.dry_run, report, &work, error));
    karst_result result = ks_samples_paste(work.draft, clip, &full, &work.outcome.tally, error);
    ks_edit_drop_if_idle(work.draft, ks_edit_mark_of(world->now), &work.outcome.tally);
    if (result == KARST_OK) result = detach(world, &work, full.detach_m3, full.force, error);
    return finish(world, &work, result, "Paste volume", error);
}

karst_result karst_world_detach(karst_world *world, const karst_detach_def *def,
                                karst_edit_report *report, karst_error *error) {
    karst_detach_def full = karst_detach_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    ks_detaching how;
    KS_TRY(ks_detaching_of(world->now, &full, &how, error));
    edit work;
    KS_TRY(begin(world, full.dry_run, report, &work, error));
    const karst_result result =
        ks_detach(work.draft, &how, &work.outcome.tally, report ? &work.pieces : NULL, error);
    return finish(world, &work, result, "Detach", error);
}

karst_result karst_world_place_piece(karst_world *world, const void *data, size_t bytes,
                                     const karst_place_piece_def *def, karst_edit_report *report,
                                     karst_error *error) {
    if (!def) return KS_FAIL(error, KARST_ERR_ARGUMENT, "the definition is NULL");
    karst_place_piece_def full = karst_place_piece_def_default((karst_point){0.0, 0.0, 0.0});
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(karst_params_check(karst_place_piece_params(), &full, error));
    edit work;
    KS_TRY(begin(world, full.dry_run, report, &work, error));
    const karst_result result =
        ks_piece_place(work.draft, data, bytes, &full, &work.outcome, error);
    ks_edit_drop_if_idle(work.draft, ks_edit_mark_of(world->now), &work.outcome.tally);
    return finish(world, &work, result, "Place piece", error);
}

bool karst_snapshot_is_solid(const karst_snapshot *snapshot, karst_point point) {
    const ks_field field = ks_field_of(snapshot);
    const ks_scope scope = ks_scope_open(snapshot->context);
    const bool solid = ks_field_is_solid(&field, point);
    return !ks_scope_close(&scope) || solid; // Nobody is to fall into ground that cannot be read.
}
