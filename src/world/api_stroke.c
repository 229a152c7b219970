// api_stroke.c: the public calls of strokes. A stroke is a group, and each move is one edit in it.
#include <karst/volume.h>

#include "foliage/module.h"
#include "rules/module.h"
#include "tools/landscape/stroke.h"
#include "water/module.h"
#include "world/world.h"

static const struct {
    const ks_module *module;
    karst_owner owner;
} followers[] = {{&ks_water_module, KARST_OWNER_WATER}, {&ks_foliage_module, KARST_OWNER_PLANTS}};

struct karst_stroke {
    karst_world *world;
    ks_stroke state;
    const karst_snapshot *flushed;
    const karst_snapshot *previewed;     // As the last move of a preview left the world.
    bool disturbed[KS_COUNT(followers)]; // By a call that is not the stroke's.
    int32_t depth;                       // Of its group.
};

static void destroy(karst_stroke *stroke) {
    karst_snapshot_release(stroke->flushed);
    karst_snapshot_release(stroke->previewed);
    ks_stroke_close(&stroke->state);
    ks_free(stroke->world->context, stroke);
}

karst_result karst_stroke_begin(karst_world *world, const karst_stroke_def *def,
                                karst_stroke **stroke, karst_error *error) {
    *stroke = NULL;
    karst_stroke *made = ks_alloc_zero(world->context, KARST_OWNER_SCRATCH, 1, sizeof *made);
    if (!made) return KS_NO_MEMORY(error);
    made->world = world;
    made->previewed = karst_snapshot_retain(world->now);
    made->flushed = karst_snapshot_retain(world->now);
    karst_result result = ks_stroke_open(&made->state, world->now, def, error);
    if (result == KARST_OK) result = karst_world_begin_group(world, made->state.tool->title, error);
    made->depth = world->group_depth;
    if (result == KARST_OK)
        *stroke = made;
    else
        destroy(made);
    return result;
}

// One edit within a stroke, and the path to go back to if it fails.
typedef struct edit {
    karst_stroke *stroke;
    karst_snapshot *draft;
    ks_path before;
    ks_commit how;
} edit;

static karst_result begin_edit(karst_stroke *stroke, edit *e, karst_error *error) {
    *e = (edit){stroke, NULL, stroke->state.path, KS_COMMIT_KEEP};
    ks_stroke_expect(&stroke->state, NULL, 0);
    return ks_world_begin(stroke->world, &e->draft, error);
}

static karst_result finish_edit(const edit *e, karst_result result, karst_error *error) {
    ks_stroke *state = &e->stroke->state;
    if (result == KARST_OK) result = ks_stroke_report_end(state, error);
    result = ks_world_commit(e->stroke->world, e->draft, result, e->how, state->tool->title, error);
    if (result != KARST_OK) state->path = e->before;
    return result;
}

// A preview redoes its gesture on the stroke's first ground. Water and plants start again too, or
// all that a hole had passed under would be gone. Once other calls have changed them, they cannot.
static karst_result follow_afresh(karst_stroke *stroke, karst_snapshot *draft, karst_error *error) {
    const karst_snapshot *now = stroke->world->now;
    KS_TRY(ks_world_derive(now, draft, error));
    for (size_t k = 0; k < KS_COUNT(followers); k++) {
        for (int32_t i = 0; i < KS_CHANNEL_COUNT; i++)
            stroke->disturbed[k] |= ks_channel_owner((ks_channel)i) == followers[k].owner &&
                                    stroke->previewed->trees[i] != now->trees[i];
        const karst_snapshot *from = stroke->disturbed[k] ? now : stroke->state.start;
        ks_take_owned(draft, from, followers[k].owner);
        KS_TRY(followers[k].module->follow(from, draft, error));
        // Rules read the water, and plants read the rules.
        if (followers[k].owner == KARST_OWNER_WATER)
            KS_TRY(ks_rules_module.follow(stroke->state.start, draft, error));
    }
    return KARST_OK;
}

static karst_result preview(edit *e, karst_pointer pointer, karst_error *error) {
    karst_stroke *stroke = e->stroke;
    karst_result result = ks_stroke_move(&stroke->state, e->draft, pointer, error);
    if (result == KARST_OK) result = follow_afresh(stroke, e->draft, error);
    e->how = KS_COMMIT_LOAD;
    KS_TRY(finish_edit(e, result, error));
    karst_snapshot_release(stroke->previewed);
    stroke->previewed = karst_snapshot_retain(stroke->world->now);
    return KARST_OK;
}

karst_result karst_stroke_move(karst_stroke *stroke, karst_pointer pointer, karst_error *error) {
    edit e;
    KS_TRY(begin_edit(stroke, &e, error));
    ks_stroke_expect(&stroke->state, &pointer, 1);
    if (stroke->state.tool->gesture != KARST_GESTURE_BRUSH) return preview(&e, pointer, error);
    return finish_edit(&e, ks_stroke_move(&stroke->state, e.draft, pointer, error), error);
}

karst_result karst_stroke_tick(karst_stroke *stroke, double time_s, karst_error *error) {
    edit e;
    KS_TRY(begin_edit(stroke, &e, error));
    return finish_edit(&e, ks_stroke_tick(&stroke->state, e.draft, time_s, error), error);
}

karst_result karst_stroke_write_heights(karst_stroke *stroke, karst_rect rect,
                                        const uint16_t *heights, karst_error *error) {
    edit e;
    KS_TRY(begin_edit(stroke, &e, error));
    return finish_edit(&e, ks_stroke_write(&stroke->state, e.draft, rect, 0, heights, error),
                       error);
}

karst_result karst_stroke_write_weights(karst_stroke *stroke, karst_rect rect, int32_t material,
                                        const uint8_t *weights, karst_error *error) {
    KS_TRY(ks_paint_require(stroke->world->now, material, error));
    edit e;
    KS_TRY(begin_edit(stroke, &e, error));
    return finish_edit(&e, ks_stroke_write(&stroke->state, e.draft, rect, material, weights, error),
                       error);
}

karst_result karst_stroke_flush(karst_stroke *stroke, karst_dirty_fn *listener, void *user,
                                karst_error *error) {
    const karst_snapshot *now = karst_snapshot_retain(stroke->world->now);
    const karst_result result = karst_snapshot_dirty(stroke->flushed, now, listener, user, error);
    karst_snapshot_release(result == KARST_OK ? stroke->flushed : now);
    if (result == KARST_OK) stroke->flushed = now;
    return result;
}

static bool detaches(const ks_stroke *state) {
    return state->def.detach_m3 > 0.0 &&
           (state->tool->target == KS_TARGET_HEIGHTS || state->tool->target == KS_TARGET_HOLES);
}

// It is an edit of its own in the stroke's group, since its search needs the new ground's bounds.
static karst_result detach(karst_world *world, const ks_stroke *state, karst_edit_report *cut,
                           karst_error *error) {
    if (!detaches(state)) return KARST_OK;
    karst_detach_def def = karst_detach_def_default();
    def.since = state->start;
    def.detach_m3 = state->def.detach_m3;
    return karst_world_detach(world, &def, cut, error);
}

static void tell(const ks_stroke *state, const karst_edit_report *cut,
                 karst_stroke_report *report) {
    const karst_stroke_report full = {sizeof full, state->path.dabs, state->path.clamped,
                                      cut->pieces, cut->piece_count};
    if (full.clamped) ks_note_clamped(state->start, full.clamped);
    if (report) ks_struct_write(report, &full, sizeof full);
}

karst_result karst_stroke_end(karst_stroke *stroke, karst_stroke_report *report,
                              karst_error *error) {
    KS_TRY(ks_report_check(report, error));
    if (stroke->world->group_depth > stroke->depth)
        return KS_FAIL(error, KARST_ERR_STATE,
                       "a group or stroke inside this stroke is still open");
    edit e;
    KS_TRY(begin_edit(stroke, &e, error));
    KS_TRY(finish_edit(&e, ks_stroke_finish(&stroke->state, e.draft, error), error));
    karst_edit_report cut = {.size = sizeof cut};
    KS_TRY(detach(stroke->world, &stroke->state, &cut, error));
    KS_TRY(ks_world_detach_since(stroke->world, stroke->state.start, error));
    if (stroke->world->group_depth == stroke->depth) karst_world_end_group(stroke->world);
    tell(&stroke->state, &cut, report);
    destroy(stroke);
    return KARST_OK;
}

void karst_stroke_cancel(karst_stroke *stroke) {
    if (!stroke) return;
    for (int32_t open = stroke->world->group_depth; open >= stroke->depth; open--)
        karst_world_cancel_group(stroke->world);
    destroy(stroke);
}

static karst_result run_path(ks_stroke *state, karst_snapshot *draft, const karst_pointer *path,
                             size_t count, karst_error *error) {
    const karst_gesture gesture = state->tool->gesture;
    if (!path || count < (gesture == KARST_GESTURE_LINE ? 2 : 1))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "path needs at least %s for the tool %s",
                       gesture == KARST_GESTURE_LINE ? "two points" : "one point",
                       state->tool->name);
    state->single = count == 1;
    ks_stroke_expect(state, path, count);
    for (size_t i = 0; i < count; i++)
        if (gesture == KARST_GESTURE_BRUSH || i == 0 || i == count - 1)
            KS_TRY(ks_stroke_move(state, draft, path[i], error));
    KS_TRY(ks_stroke_finish(state, draft, error));
    return ks_stroke_report_end(state, error);
}

karst_result karst_world_stroke(karst_world *world, const karst_stroke_def *def,
                                const karst_pointer *path, size_t count,
                                karst_stroke_report *report, karst_error *error) {
    KS_TRY(ks_report_check(report, error));
    ks_stroke state;
    karst_snapshot *draft = NULL;
    karst_result result = ks_stroke_open(&state, world->now, def, error);
    bool grouped = result == KARST_OK && detaches(&state);
    if (grouped) result = karst_world_begin_group(world, state.tool->title, error);
    grouped &= result == KARST_OK;
    if (result == KARST_OK) result = ks_world_begin(world, &draft, error);
    if (result == KARST_OK)
        result =
            ks_world_commit(world, draft, run_path(&state, draft, path, count, error),
                            grouped ? KS_COMMIT_KEEP : KS_COMMIT_EDIT, state.tool->title, error);
    karst_edit_report cut = {.size = sizeof cut};
    if (result == KARST_OK) result = detach(world, &state, &cut, error);
    if (result == KARST_OK && grouped) result = ks_world_detach_since(world, state.start, error);
    if (grouped) (result == KARST_OK ? karst_world_end_group : karst_world_cancel_group)(world);
    if (result == KARST_OK) tell(&state, &cut, report);
    ks_stroke_close(&state);
    return result;
}
