// history.c: undo, redo and groups. Going back is taking an older state's trees.
#include <string.h>

#include "field/brick.h"
#include "world/world.h"

ks_step *ks_step_new(karst_context *context, const char *name) {
    ks_step *step = ks_alloc_zero(context, KARST_OWNER_HISTORY, 1, sizeof *step);
    if (!step || !name) return step;
    size_t length = strlen(name);
    if (length >= sizeof step->name) // Cut between characters.
        for (length = sizeof step->name - 1; length && (name[length] & 0xc0) == 0x80;) length--;
    memcpy(step->name, name, length);
    return step;
}

// Counts for `step` what `kept` holds and `other` does not.
static void weigh(ks_history *history, ks_step *step, ks_tree *const *kept, ks_tree *const *other) {
    for (int32_t i = 0; i < KS_KEPT_CHANNELS; i++) {
        const size_t bytes = ks_tree_bytes_apart(kept[i], other[i]);
        step->bytes[ks_channel_owner((ks_channel)i)] += bytes;
        history->bytes[ks_channel_owner((ks_channel)i)] += bytes;
    }
}

static void unweigh(ks_history *history, ks_step *step) {
    for (int32_t i = 0; i < KS_OWNER_COUNT; i++) history->bytes[i] -= step->bytes[i];
    memset(step->bytes, 0, sizeof step->bytes);
}

static size_t total_bytes(const ks_history *history) {
    size_t total = (history->undo_count + history->redo_count) * sizeof(ks_step);
    for (int32_t i = 0; i < KS_OWNER_COUNT; i++) total += history->bytes[i];
    return total;
}

static ks_step *next_redo(const ks_history *history) {
    return history->done ? history->done->newer : history->oldest;
}

static void drop(karst_context *context, ks_history *history, ks_step *step) {
    if (step == history->oldest)
        history->oldest = step->newer;
    else
        step->older->newer = step->newer;
    if (step->newer) step->newer->older = step->older;
    if (history->done == step) history->done = step->older;
    unweigh(history, step);
    for (int32_t i = 0; i < KS_KEPT_CHANNELS; i++) {
        ks_tree_release(context, step->before[i]);
        ks_tree_release(context, step->after[i]);
    }
    ks_free(context, step);
}

static void drop_redo(karst_context *context, ks_history *history) {
    for (ks_step *step = next_redo(history), *newer; step; step = newer) {
        newer = step->newer;
        drop(context, history, step);
    }
    history->redo_count = 0;
}

static void trim(karst_context *context, ks_history *history) {
    for (; history->undo_count > 1 && total_bytes(history) > history->limit; history->undo_count--)
        drop(context, history, history->oldest);
}

void ks_history_push(karst_context *context, ks_history *history, ks_step *step,
                     const karst_snapshot *before, const karst_snapshot *after) {
    drop_redo(context, history);
    for (int32_t i = 0; i < KS_KEPT_CHANNELS; i++) {
        step->before[i] = ks_tree_retain(before->trees[i]);
        step->after[i] = ks_tree_retain(after->trees[i]);
    }
    step->older = history->done;
    weigh(history, step, step->before, step->after);
    if (step->older) weigh(history, step, step->older->after, step->before);
    *(step->older ? &step->older->newer : &history->oldest) = step;
    history->done = step;
    history->undo_count++;
    trim(context, history);
}

void karst_world_clear_history(karst_world *world) {
    ks_history *history = &world->history;
    drop_redo(world->context, history);
    for (; history->undo_count; history->undo_count--)
        drop(world->context, history, history->oldest);
}

void karst_world_limit_history(karst_world *world, size_t bytes) {
    world->history.limit = bytes;
    if (bytes)
        trim(world->context, &world->history);
    else
        karst_world_clear_history(world);
}

static karst_result travel(karst_world *world, bool back, bool ground_only, karst_error *error) {
    KS_TRY(ks_world_check_idle(world, error));
    ks_history *history = &world->history;
    ks_step *step = back ? history->done : next_redo(history);
    const char *verb = back ? "undo" : "redo";
    if (world->group_depth)
        return KS_FAIL(error, KARST_ERR_STATE, "cannot %s inside a group or stroke", verb);
    if (!step) return KS_FAIL(error, KARST_ERR_STATE, "there is nothing to %s", verb);
    karst_snapshot *draft = ks_draft_empty(world->context);
    if (!draft) return KS_NO_MEMORY(error);
    for (int32_t i = 0; i < KS_KEPT_CHANNELS; i++)
        draft->trees[i] = ks_tree_retain((back ? step->before : step->after)[i]);
    const karst_result result = ground_only ? ks_world_keep_water(world, draft, error)
                                            : ks_parents_derive(world->now, draft, error);
    if (result != KARST_OK) {
        karst_snapshot_release(draft);
        return result;
    }
    history->done = back ? step->older : step;
    --*(back ? &history->undo_count : &history->redo_count);
    ++*(back ? &history->redo_count : &history->undo_count);
    unweigh(history, step);
    weigh(history, step, back ? step->after : step->before, draft->trees);
    ks_world_switch(world, draft);
    return KARST_OK;
}

karst_result karst_world_undo(karst_world *world, karst_error *error) {
    return travel(world, true, false, error);
}
karst_result karst_world_redo(karst_world *world, karst_error *error) {
    return travel(world, false, false, error);
}
karst_result karst_world_undo_ground(karst_world *world, karst_error *error) {
    return travel(world, true, true, error);
}
karst_result karst_world_redo_ground(karst_world *world, karst_error *error) {
    return travel(world, false, true, error);
}
size_t karst_world_undo_count(const karst_world *world) {
    return world->history.undo_count;
}
size_t karst_world_redo_count(const karst_world *world) {
    return world->history.redo_count;
}

const char *karst_world_undo_name(const karst_world *world, size_t steps_away) {
    const ks_step *step = world->history.done;
    for (; step && steps_away; steps_away--) step = step->older;
    return step ? step->name : NULL;
}

const char *karst_world_redo_name(const karst_world *world, size_t steps_away) {
    const ks_step *step = next_redo(&world->history);
    for (; step && steps_away; steps_away--) step = step->newer;
    return step ? step->name : NULL;
}

karst_result karst_world_begin_group(karst_world *world, const char *name, karst_error *error) {
    KS_TRY(ks_world_check_idle(world, error));
    if (world->group_depth == KS_MAX_GROUPS)
        return KS_FAIL(error, KARST_ERR_LIMIT, "groups nest at most %d deep", KS_MAX_GROUPS);
    karst_snapshot *start = ks_draft_of(world->now);
    if (start && !world->group_depth) world->group_step = ks_step_new(world->context, name);
    if (!start || !world->group_step) {
        karst_snapshot_release(start);
        return KS_NO_MEMORY(error);
    }
    world->group_starts[world->group_depth++] = start;
    return KARST_OK;
}

static void close_group(karst_world *world, bool keep) {
    if (world->group_depth <= world->late_count) return;
    if (world->notifying) {
        world->late_keeps[world->late_count++] = keep;
        return;
    }
    karst_snapshot *start = world->group_starts[--world->group_depth];
    const bool changed = ks_snapshots_differ(start, world->now);
    if (!world->group_depth) {
        if (keep && changed && world->history.limit)
            ks_history_push(world->context, &world->history, world->group_step, start, world->now);
        else
            ks_free(world->context, world->group_step);
        world->group_step = NULL;
    }
    if (!keep && changed)
        ks_world_switch(world, start);
    else
        karst_snapshot_release(start);
}

void ks_world_close_late_groups(karst_world *world) {
    bool keeps[KS_MAX_GROUPS];
    const int32_t count = world->late_count;
    memcpy(keeps, world->late_keeps, sizeof keeps);
    world->late_count = 0;
    for (int32_t i = 0; i < count; i++) close_group(world, keeps[i]);
}

void karst_world_end_group(karst_world *world) {
    close_group(world, true);
}
void karst_world_cancel_group(karst_world *world) {
    close_group(world, false);
}

size_t karst_world_memory(const karst_world *world, karst_owner owner) {
    if (owner == KARST_OWNER_HISTORY) return total_bytes(&world->history);
    const size_t all = karst_context_memory(world->context, owner);
    const size_t kept = all ? world->history.bytes[owner] : 0;
    return all > kept ? all - kept : 0;
}
