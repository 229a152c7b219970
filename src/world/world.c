// world.c: makes worlds, and commits drafts to them.
#include "world/world.h"

#include <karst/paging.h>

#include "land/layout.h"
#include "save/overflow.h"
#include "store/spill.h"
#include "water/module.h"

karst_result ks_world_derive(const karst_snapshot *before, karst_snapshot *draft,
                             karst_error *error) {
    for (ks_modules module = ks_world_modules; *module; module++)
        if ((*module)->derive) KS_TRY((*module)->derive(before, draft, error));
    return KARST_OK;
}

typedef karst_result step_fn(const karst_snapshot *before, karst_snapshot *draft,
                             karst_error *error);

// Runs one of a module's steps, if it has it, and adds the time since `*mark_ns` to `*spent_ns`.
static karst_result run_step(step_fn *step, const karst_snapshot *before, karst_snapshot *draft,
                             uint64_t *mark_ns, uint64_t *spent_ns, karst_error *error) {
    if (!step) return KARST_OK;
    KS_TRY(step(before, draft, error));
    const uint64_t now = ks_now_ns(draft->context);
    *spent_ns += now - *mark_ns;
    *mark_ns = now;
    return KARST_OK;
}

// Lets each module follow the edit, and then derive its channels. A module is derived before the
// next one follows, so water and plants see finished ground.
static karst_result follow_and_derive(ks_commit_times *times, const karst_snapshot *before,
                                      karst_snapshot *draft, bool follow, karst_error *error) {
    uint64_t mark = ks_now_ns(draft->context);
    times->edit_ns += mark - times->began_ns;
    for (ks_modules module = ks_world_modules; *module; module++) {
        if (follow)
            KS_TRY(run_step((*module)->follow, before, draft, &mark, &times->edit_ns, error));
        KS_TRY(run_step((*module)->derive, before, draft, &mark, &times->derive_ns, error));
    }
    times->began_ns = mark;
    return KARST_OK;
}

// Takes the snapshot, also on failure.
static karst_result wrap(const karst_snapshot *snapshot, karst_world **world, karst_error *error) {
    *world = ks_alloc_zero(snapshot->context, KARST_OWNER_OTHER, 1, sizeof **world);
    if (!*world) {
        karst_snapshot_release(snapshot);
        return KS_NO_MEMORY(error);
    }
    (*world)->context = snapshot->context;
    (*world)->now = snapshot;
    (*world)->history.limit = KS_HISTORY_BYTES;
    return KARST_OK;
}

karst_result ks_draft_verdict(const karst_snapshot *draft, karst_result result,
                              karst_error *error) {
    if (draft->watch && draft->watch->cancelled)
        result = KS_FAIL(error, KARST_ERR_CANCELLED, "the edit was cancelled");
    result = ks_reads_since(draft->context, draft->id, result, error);
    ks_pins_drop(draft->context);
    return result;
}

static bool saves_what_it_derives(const ks_module *module) {
    for (size_t i = 0; i < module->stored_count; i++)
        if (ks_channel_is_derived(module->stored[i].channel)) return true;
    return false;
}

karst_result ks_world_adopt(karst_snapshot *draft, bool has_derived, karst_world **world,
                            karst_error *error) {
    *world = NULL;
    const karst_snapshot empty = {.context = draft->context};
    karst_result result = KARST_OK;
    for (ks_modules module = ks_world_modules; *module && result == KARST_OK; module++)
        if ((*module)->derive && !(has_derived && saves_what_it_derives(*module)))
            result = (*module)->derive(&empty, draft, error);
    result = ks_draft_verdict(draft, result, error);
    if (result != KARST_OK) {
        karst_snapshot_release(draft);
        return result;
    }
    ks_spill_after_edit(&empty, draft);
    draft->version = 1;
    return wrap(draft, world, error);
}

static karst_result start(karst_snapshot *draft, const karst_world_def *def, karst_error *error) {
    const ks_layout layout = {{0, 0, def->width, def->height},
                              def->spacing_x_m,
                              def->spacing_z_m,
                              def->origin_x_m,
                              def->origin_z_m,
                              def->low_m,
                              def->high_m,
                              def->low_m - KS_FLOOR_BELOW_M,
                              def->cell_m,
                              def->section_quads,
                              def->sections,
                              def->filter != 0,
                              0};
    KS_TRY(ks_layout_put(draft, &layout, error));
    if (def->memory_bytes)
        KS_TRY(ks_cap_context(draft->context, ks_world_modules, def->memory_bytes,
                              def->scratch_path, error));
    draft->capped = def->memory_bytes != 0;
    for (ks_modules module = ks_world_modules; *module; module++)
        if ((*module)->start) KS_TRY((*module)->start(draft, error));
    return KARST_OK;
}

karst_result karst_world_create(const karst_world_def *def, karst_world **world,
                                karst_error *error) {
    *world = NULL;
    karst_world_def full = karst_world_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(karst_params_check(karst_world_params(), &full, error));
    karst_context *own = NULL;
    if (!full.context) KS_TRY(karst_context_create(NULL, &own, error));
    karst_snapshot *draft = ks_draft_empty(own ? own : full.context);
    karst_context_release(own);
    if (!draft) return KS_NO_MEMORY(error);
    const karst_result result = ks_draft_verdict(draft, start(draft, &full, error), error);
    if (result != KARST_OK) {
        karst_snapshot_release(draft);
        return result;
    }
    KS_TRY(ks_world_adopt(draft, false, world, error));
    if (!full.history) karst_world_limit_history(*world, 0);
    return KARST_OK;
}

karst_result karst_world_from_snapshot(const karst_snapshot *snapshot, karst_world **world,
                                       karst_error *error) {
    return wrap(karst_snapshot_retain(snapshot), world, error);
}

void karst_world_destroy(karst_world *world) {
    if (!world) return;
    ks_water_job_drop(world);
    while (world->group_depth) karst_world_end_group(world);
    karst_world_clear_history(world);
    const karst_snapshot *last = world->now; // It holds the context.
    ks_free(world->context, world->listeners.items);
    ks_free(world->context, world->origin.path);
    ks_piece_list_free(world->context, &world->lent_pieces);
    ks_piece_list_free(world->context, &world->waiting_pieces);
    ks_free(world->context, world);
    karst_snapshot_release(last);
}

const karst_snapshot *karst_world_snapshot(const karst_world *world) {
    return world->now;
}

karst_result ks_world_check_idle(const karst_world *world, karst_error *error) {
    if (!world->notifying) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_STATE,
                   "the world cannot be changed from inside a change listener");
}

karst_result ks_report_check(const void *report, karst_error *error) {
    if (!report || *(const size_t *)report > sizeof(size_t)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT,
                   "a report's size is not set: start from {.size = sizeof it}");
}

karst_result ks_array_check(karst_rect rect, karst_rect extent, const void *values,
                            karst_error *error) {
    KS_TRY(ks_rect_check(rect, extent, error));
    if (values || ks_rect_empty(rect)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "the array is NULL");
}

karst_result ks_world_begin(karst_world *world, karst_snapshot **draft, karst_error *error) {
    *draft = NULL;
    KS_TRY(ks_world_check_idle(world, error));
    world->times.began_ns = ks_now_ns(world->context);
    *draft = ks_draft_of(world->now);
    if (!*draft) return KS_NO_MEMORY(error);
    world->watch.cancelled = false;
    if (world->watch.progress.report) (*draft)->watch = &world->watch;
    return KARST_OK;
}

void karst_world_set_progress(karst_world *world, karst_progress progress) {
    world->watch.progress = progress;
}

void ks_world_switch(karst_world *world, karst_snapshot *draft) {
    const karst_snapshot *before = world->now;
#ifdef KS_VALIDATE
    KS_ASSERT(!ks_snapshot_fault(before, draft));
#endif
    // A state that was loaded or gone back to stays in the world's folder.
    ks_block_release(world->context, draft->folder);
    draft->folder = ks_block_retain(before->folder);
    draft->watch = NULL;
    draft->version = before->version + 1;
    draft->edit_ns = world->times.edit_ns;
    draft->derive_ns = world->times.derive_ns;
    world->now = draft;
    ks_world_notify(world, before);
    karst_snapshot_release(before);
    if (world->late_count) ks_world_close_late_groups(world);
}

// Replaces a finished draft by one without what it has cut loose. That is a second edit, since
// tunnels follow the ground only in finishing, but the world switches once.
static karst_result detach_loose(karst_world *world, karst_snapshot **draft, karst_error *error) {
    karst_snapshot *whole = *draft, *cut = ks_draft_of(whole);
    if (!cut) return KS_NO_MEMORY(error);
    karst_result result = ks_world_cut_loose(world, world->now, cut, error);
    if (result == KARST_OK && ks_content_differs(whole, cut))
        result = follow_and_derive(&world->times, whole, cut, true, error);
    result = ks_draft_verdict(whole, result, error);
    karst_snapshot_release(whole);
    *draft = cut;
    return result;
}

static bool is_followed(ks_commit how) {
    return how == KS_COMMIT_EDIT || how == KS_COMMIT_KEEP;
}

// Finishes a draft whose content has changed, and makes its undo step. Nothing can fail after it.
static karst_result record_change(karst_world *world, karst_snapshot **draft, ks_commit how,
                                  const char *name, karst_error *error) {
    KS_TRY(ks_draft_verdict(
        *draft, follow_and_derive(&world->times, world->now, *draft, is_followed(how), error),
        error));
    if (how == KS_COMMIT_EDIT && world->detach_m3 > 0.0) KS_TRY(detach_loose(world, draft, error));
    ks_spill_after_edit(world->now, *draft);
    if (how == KS_COMMIT_TICK || world->group_depth || !world->history.limit) return KARST_OK;
    ks_step *step = ks_step_new(world->context, name);
    if (!step) return KS_NO_MEMORY(error);
    ks_history_push(world->context, &world->history, step, world->now, *draft);
    return KARST_OK;
}

karst_result ks_world_commit(karst_world *world, karst_snapshot *draft, karst_result result,
                             ks_commit how, const char *name, karst_error *error) {
    const bool edited = result == KARST_OK && ks_content_differs(world->now, draft);
    const bool differs = edited || (result == KARST_OK && ks_unhashed_differs(world->now, draft));
    const karst_snapshot *followed =
        edited && is_followed(how) ? ks_water_job_watch(world, draft) : NULL;
    result = ks_draft_verdict(draft, result, error);
    if (result == KARST_OK && edited) result = record_change(world, &draft, how, name, error);
    if (result == KARST_OK && differs) {
        ks_world_switch(world, draft);
    } else {
        ks_world_recall_pieces(world, world->now->version);
        karst_snapshot_release(draft);
    }
    if (result == KARST_OK && followed) ks_water_job_note(world, followed, NULL);
    karst_snapshot_release(followed);
    return result;
}

karst_result ks_world_keep_water(const karst_world *world, const karst_snapshot *from,
                                 karst_snapshot *draft, karst_error *error) {
    ks_take_owned(draft, from, KARST_OWNER_WATER);
    KS_TRY(ks_world_derive(world->now, draft, error));
    return ks_water_module.follow(from, draft, error);
}

karst_result karst_world_revert(karst_world *world, const karst_snapshot *snapshot,
                                karst_error *error) {
    if (snapshot->context != world->context)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the snapshot belongs to another context than the world");
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    for (int32_t i = 0; i < KS_CHANNEL_COUNT; i++)
        ks_put_tree(draft, (ks_channel)i, snapshot->trees[i]);
    draft->capped |= snapshot->capped;
    // A selection that the program has not asked for must not come to confine it, as in loading.
    if (draft->heeds_selection && !snapshot->heeds_selection)
        ks_put_tree(draft, KS_COMPONENTS, NULL);
    draft->heeds_selection |= snapshot->heeds_selection;
    draft->heeds_mask |= snapshot->heeds_mask;
    return ks_world_commit(world, draft, KARST_OK, KS_COMMIT_LOAD, "Revert", error);
}
