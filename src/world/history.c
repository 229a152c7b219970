// history.c: undo, redo and groups. Going back is taking an older state's trees.
#include <string.h>

#include "field/brick.h"
#include "land/focus.h"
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
    if (history->oversized == step) history->oversized = NULL;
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

static size_t step_bytes(const ks_step *step) {
    size_t total = 0;
    for (int32_t i = 0; step && i < KS_OWNER_COUNT; i++) total += step->bytes[i];
    return total;
}

// Drops the oldest steps until the rest fit, and returns how many.
static size_t trim(karst_context *context, ks_history *history) {
    size_t dropped = 0;
    while (history->undo_count > 1 &&
           total_bytes(history) - step_bytes(history->oversized) > history->limit) {
        drop(context, history, history->oldest);
        history->undo_count--;
        dropped++;
    }
    return dropped;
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
    if (step_bytes(step) > history->limit) history->oversized = step;

    // A full history loses a step or two with each edit. Losing most of it at once is news.
    const size_t dropped = trim(context, history);
    if (dropped > 1 && dropped >= history->undo_count)
        karst_context_note(context,
                           "history is past its limit of %.3g MiB, so the oldest %zu of %zu steps "
                           "can no longer be undone",
                           (double)history->limit / (1 << 20), dropped,
                           dropped + history->undo_count);
}

void karst_world_clear_history(karst_world *world) {
    ks_history *history = &world->history;
    drop_redo(world->context, history);
    for (; history->undo_count; history->undo_count--)
        drop(world->context, history, history->oldest);
}

void karst_world_limit_history(karst_world *world, size_t bytes) {
    world->history.limit = bytes;
    world->history.oversized = NULL;
    if (bytes)
        trim(world->context, &world->history);
    else
        karst_world_clear_history(world);
}

// Gives a draft of the world a step's trees. The user's focus stays, as far as it still fits.
static karst_result restore(const karst_world *world, ks_tree *const *trees, bool redoing,
                            bool ground_only, karst_snapshot *draft, karst_error *error) {
    for (int32_t i = 0; i < KS_KEPT_CHANNELS; i++)
        if (ks_channel_role((ks_channel)i) != KS_ROLE_FOCUS)
            ks_put_tree(draft, (ks_channel)i, trees[i]);
    for (int32_t i = KS_KEPT_CHANNELS; i < KS_CHANNEL_COUNT; i++)
        ks_put_tree(draft, (ks_channel)i, NULL);
    if (!ks_selection_refit(world->now, draft) ||
        !ks_active_layer_refit(world->now, draft, redoing))
        return KS_NO_MEMORY(error);
    return ground_only ? ks_world_keep_water(world, world->now, draft, error)
                       : ks_parents_derive(world->now, draft, error);
}

static karst_result travel(karst_world *world, bool back, bool ground_only, karst_error *error) {
    KS_TRY(ks_world_check_idle(world, error));
    ks_history *history = &world->history;
    ks_step *step = back ? history->done : next_redo(history);
    const char *verb = back ? "undo" : "redo";
    if (world->group_depth)
        return KS_FAIL(error, KARST_ERR_STATE, "cannot %s inside a group or stroke", verb);
    if (!step) return KS_FAIL(error, KARST_ERR_STATE, "there is nothing to %s", verb);
    karst_snapshot *draft = ks_draft_of(world->now);
    if (!draft) return KS_NO_MEMORY(error);
    const karst_result result = ks_draft_verdict(
        draft, restore(world, back ? step->before : step->after, !back, ground_only, draft, error),
        error);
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

    // Pages that cannot be read count as different.
    const ks_scope scope = ks_scope_open(world->context);
    const bool changed = ks_content_differs(start, world->now);
    const bool differs = changed || ks_unhashed_differs(start, world->now);
    ks_scope_forgive(&scope);
    if (!world->group_depth) {
        if (keep && changed && world->history.limit)
            ks_history_push(world->context, &world->history, world->group_step, start, world->now);
        else
            ks_free(world->context, world->group_step);
        world->group_step = NULL;
    }
    if (!keep) ks_world_recall_pieces(world, start->version);
    if (!keep && differs)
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
