// view.c: makes a view, takes its inputs, and runs its update.
#include <karst/params.h>
#include <string.h>

#include "view/state.h"

#define FIELD(name, type, min, max, unit)                                                          \
    { #name, KARST_PARAM_##type, offsetof(karst_view_def, name), min, max, unit, "", NULL }
#define FAR_M 1e12

static const karst_param fields[] = {
    FIELD(detail, NUMBER, 0.25, 32, ""),
    FIELD(hysteresis, NUMBER, 0, 4, ""),
    FIELD(hand_over_ms, NUMBER, 0, HUGE_VAL, "ms"),
    FIELD(build_ms, NUMBER, 0, HUGE_VAL, "ms"),
    FIELD(hand_over_count, INTEGER, 0, INT32_MAX, ""),
    FIELD(level_changes, INTEGER, 1, KS_MAX_LEVEL_CHANGES, ""),
    FIELD(max_jobs, INTEGER, 1, 1024, ""),
    FIELD(idle_buffers, INTEGER, 0, 1024, ""),
    FIELD(arrays, INTEGER, 1, 3, ""),
};

static karst_result check_def(const karst_view_def *def, karst_error *error) {
    return karst_params_check((karst_params){fields, KS_COUNT(fields)}, def, error);
}

karst_result karst_view_create(karst_context *context, const karst_view_def *def, karst_view **view,
                               karst_error *error) {
    *view = NULL;
    karst_view_def full = karst_view_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(check_def(&full, error));
    if (!context)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "context is NULL: pass karst_snapshot_context() of the world's snapshot");
    karst_view *made = ks_alloc_zero(context, KARST_OWNER_OTHER, 1, sizeof *made);
    if (!made) return KS_NO_MEMORY(error);
    made->context = context;
    made->def = full;
    made->batch = ks_view_first_batch(made);
    made->queue = ks_job_queue_create(made);
    if (!made->queue) {
        ks_free(context, made);
        return KS_NO_MEMORY(error);
    }
    karst_context_retain(context);
    ks_buffers_init(&made->buffers, context, KARST_OWNER_MESHES, full.idle_buffers);
    *view = made;
    return KARST_OK;
}

void karst_view_destroy(karst_view *view) {
    if (!view) return;
    karst_context *context = view->context;
    ks_view_drop_group(view);
    ks_job_queue_destroy(view->queue);
    ks_lookout_free(context, &view->lookout);
    for (size_t i = 0; i < view->handles.count; i++)
        ks_view_free_mesh(view, view->handles.items[i].use, view->handles.items[i].mesh);
    for (size_t i = 0; i < view->entries.count; i++)
        ks_surface_release(context, view->entries.items[i].surface);
    for (size_t i = 0; i < view->staged.count; i++)
        ks_surface_release(context, view->staged.items[i].surface);
    ks_buffers_destroy(&view->buffers);
    const void *const arrays[] = {
        view->viewers.items,       view->anchors.items,        view->changed.items,
        view->entries.items,       view->group.items.items,    view->splits.items,
        view->handles.items,       view->free_slots.items,     view->shown_ids.items,
        view->hidden_ids.items,    view->next_shown.items,     view->next_hidden.items,
        view->releases.items,      view->cut.split.entries,    view->anchored.entries,
        view->water.patches.items, view->water.queued.entries, view->marks.entries,
        view->entry_at.entries,    view->moves.entries,        view->backlog.items,
        view->staged.items,        view->staged_at.entries,    view->water.waiting.items};
    for (size_t i = 0; i < KS_COUNT(arrays); i++) ks_free(context, arrays[i]);
    karst_snapshot_release(view->newest);
    karst_snapshot_release(view->planned);
    karst_snapshot_release(view->shown);
    karst_snapshot_release(view->water.snapshot);
    ks_free(context, view);
    karst_context_release(context);
}

karst_result karst_view_set_detail(karst_view *view, double detail, karst_error *error) {
    karst_view_def def = view->def;
    def.detail = detail;
    KS_TRY(check_def(&def, error));
    view->levels_due |= view->def.detail != detail;
    view->def.detail = detail;
    return KARST_OK;
}

static bool is_a_place(karst_point point) {
    return fabs(point.x) <= FAR_M && fabs(point.y) <= FAR_M && fabs(point.z) <= FAR_M;
}

// Copies `count` items over an array that has room. Whether that changed it.
static bool replace(void *items, size_t *old_count, const void *given, size_t count,
                    size_t item_bytes) {
    const bool same =
        *old_count == count && (!count || memcmp(items, given, count * item_bytes) == 0);
    if (count) memcpy(items, given, count * item_bytes);
    *old_count = count;
    return !same;
}

karst_result karst_view_set_viewers(karst_view *view, const karst_point *viewers, size_t count,
                                    karst_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!is_a_place(viewers[i]))
            return KS_FAIL(error, KARST_ERR_ARGUMENT, "viewer %zu is not at a finite place", i);
    if (!KS_RESERVE(view->context, view->viewers, count)) return KS_NO_MEMORY(error);
    view->levels_due |=
        replace(view->viewers.items, &view->viewers.count, viewers, count, sizeof *viewers);
    return KARST_OK;
}

static karst_result check_anchor(karst_simplified_anchor anchor, size_t i,
                                 const karst_snapshot *snapshot, karst_error *error) {
    const double limit = snapshot ? KARST_MAX_ANCHOR_CELLS * ks_layout_of(snapshot)->cell : FAR_M;
    if (!is_a_place(anchor.at))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "anchor %zu is not at a finite place", i);
    if (!(anchor.radius_m >= 0.0 && anchor.radius_m <= limit))
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "anchor %zu has a radius of %g, but it must be from 0 to %g m", i,
                       anchor.radius_m, limit);
    if (!(anchor.error_m >= 0.0 && anchor.error_m <= 1000.0))
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "anchor %zu has an error of %g, but it must be from 0 to 1000 m", i,
                       anchor.error_m);
    return KARST_OK;
}

static karst_simplified_anchor anchor_at(const void *anchors, bool have_errors, size_t i) {
    if (have_errors) return ((const karst_simplified_anchor *)anchors)[i];
    const karst_anchor exact = ((const karst_anchor *)anchors)[i];
    return (karst_simplified_anchor){exact.at, exact.radius_m, 0.0};
}

static karst_result set_anchors(karst_view *view, const void *anchors, bool have_errors,
                                size_t count, karst_error *error) {
    for (size_t i = 0; i < count; i++)
        KS_TRY(check_anchor(anchor_at(anchors, have_errors, i), i, view->newest, error));
    if (!KS_RESERVE(view->context, view->anchors, count)) return KS_NO_MEMORY(error);
    view->anchors_due |= count != view->anchors.count;
    for (size_t i = 0; i < count; i++) {
        const karst_simplified_anchor anchor = anchor_at(anchors, have_errors, i);
        size_t had = i < view->anchors.count;
        view->anchors_due |= replace(&view->anchors.items[i], &had, &anchor, 1, sizeof anchor);
    }
    view->anchors.count = count;
    return KARST_OK;
}

karst_result karst_view_set_anchors(karst_view *view, const karst_anchor *anchors, size_t count,
                                    karst_error *error) {
    return set_anchors(view, anchors, false, count, error);
}

karst_result karst_view_set_simplified_anchors(karst_view *view,
                                               const karst_simplified_anchor *anchors, size_t count,
                                               karst_error *error) {
    return set_anchors(view, anchors, true, count, error);
}

static void take_snapshot(karst_view *view, const karst_snapshot *snapshot, uint64_t now) {
    const karst_snapshot *old = view->newest;
    if (snapshot == old) return;
    if (old == view->planned) view->newest_since_ns = now + 1; // Never 0, which means none.
    if (old && snapshot->edit_ns >= old->edit_ns && snapshot->derive_ns >= old->derive_ns) {
        view->ns[KARST_TIMER_EDIT] += snapshot->edit_ns - old->edit_ns;
        view->ns[KARST_TIMER_PARENTS] += snapshot->derive_ns - old->derive_ns;
    }
    view->newest = karst_snapshot_retain(snapshot);
    karst_snapshot_release(old);
}

// A group that brings an edit or an anchor's ground is always finished, so that nothing starves.
static bool can_cancel(const karst_view *view) {
    return view->group.snapshot == view->shown && !view->marks.count && !view->moves_due;
}

// If the viewers have left before the wanted cut is shown, it leaps after them. What is staged
// stays, since some of it may serve.
static void cancel_if_unwanted(karst_view *view) {
    const ks_group *group = &view->group;
    const bool droppable = group->snapshot && can_cancel(view);
    if (!view->levels_due || !view->splits.count || view->moves_due ||
        (group->snapshot && group->moves && !droppable) || !ks_view_splits_are_unwanted(view))
        return;
    if (droppable) ks_view_drop_group(view);
    view->backlog.count = view->backlog_done = view->splits.count = 0;
    view->leaping = view->leapt_again = true;
    view->stats.groups_cancelled++;
}

// A group that was planned from ground that could not be read would show holes.
static karst_result plan(karst_view *view, karst_result result, karst_error *error) {
    const ks_scope scope = ks_scope_open(view->context);
    cancel_if_unwanted(view);
    const bool had_group = view->group.snapshot != NULL;
    if (!ks_view_plan(view)) result = KS_NO_MEMORY(error);
    if (ks_scope_failed(&scope)) {
        if (!had_group) ks_view_drop_group(view);
        view->misread = view->levels_due = true;
    }
    return ks_scope_end(&scope, result, error);
}

karst_result karst_view_update(karst_view *view, const karst_snapshot *snapshot,
                               karst_error *error) {
    if (!snapshot || snapshot->context != view->context)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the snapshot does not belong to the view's context");
    for (size_t i = 0; !view->newest && i < view->anchors.count; i++)
        KS_TRY(check_anchor(view->anchors.items[i], i, snapshot, error));
    const uint64_t start = ks_now_ns(view->context);
    ks_view_start_frame(view);
    take_snapshot(view, snapshot, start);
    karst_result result = plan(view, ks_job_queue_retry(view->queue, KARST_OK, error), error);
    ks_job_queue_dispatch(view->queue);
    ks_view_read_ahead(view);
    view->ns[KARST_TIMER_SCHEDULING] += ks_now_ns(view->context) - start;
    if (!ks_has_workers(view->context)) {
        ks_job_queue_help(view->queue, view->def.build_ms);
        result = ks_job_queue_retry(view->queue, result, error);
        view->held_up = ks_view_stage(view) == KARST_STAGE_BUILDING;
    }
    return result;
}

void karst_view_wait(karst_view *view) {
    ks_job_queue_help(view->queue, HUGE_VAL);
    ks_job_queue_wait(view->queue);
}

const karst_snapshot *karst_view_snapshot(const karst_view *view) {
    return view->shown;
}

const karst_snapshot *karst_view_pending_snapshot(const karst_view *view) {
    return view->group.snapshot;
}

void karst_view_hold(karst_view *view, karst_stage stage) {
    view->hold = stage;
}

uint64_t karst_view_time(const karst_view *view, karst_timer timer) {
    if ((size_t)timer >= KS_TIMER_COUNT) return 0;
    uint64_t ns = view->ns[timer];
    for (size_t i = view->group.snapshot ? ks_job_queue_built(view->queue) : 0; i-- > 0;)
        ns += view->group.items.items[i].ns[timer];
    return ns;
}
