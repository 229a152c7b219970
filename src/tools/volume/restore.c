// restore.c: moves the hand's bricks in a brush back to those of another snapshot, or to none.
// Each bound goes as far towards its goal as a dig or a fill with the brush would take it, so the
// brush's edge is a true ramp.
#include "land/layout.h"
#include "land/materials.h"
#include "tools/volume/piles.h"
#include "tools/volume/tools.h"

typedef struct restorer {
    ks_shape shape;
    const karst_snapshot *now, *goal; // The goal may be NULL.
    bool known[256];                  // Whether the world still has a material.
} restorer;

static const ks_block *goal_at(const restorer *r, ks_key key) {
    return r->goal ? ks_hand_brick(r->goal, key) : NULL;
}

static bool has_edits(const karst_snapshot *snapshot, ks_span bricks) {
    return snapshot && (ks_tree_any(snapshot->trees[KS_BRICKS], bricks) ||
                        ks_tree_any(snapshot->trees[KS_HAND_BRICKS], bricks));
}

static ks_cover cover(void *user, ks_span bricks) {
    const restorer *r = user;
    const ks_cover by_shape = ks_shape_cover(&r->shape, bricks);
    if (by_shape == KS_MISSES) return KS_MISSES;
    if (ks_key_equal(bricks.min, bricks.max)) {
        const ks_block *goal = goal_at(r, bricks.min);
        if (goal == ks_hand_brick(r->now, bricks.min)) return KS_MISSES;
        return goal ? KS_CROSSES : by_shape;
    }
    return has_edits(r->now, bricks) || has_edits(r->goal, bricks) ? KS_CROSSES : KS_MISSES;
}

static bool apply(void *user, ks_brick_edit *site) {
    const restorer *r = user;
    uint8_t ramp[KS_BRICK_SAMPLES];
    ks_brick_planes goal;
    ks_shape_ramp(&r->shape, site->key, site->cover, ramp);
    ks_brick_unpack(goal_at(r, site->key), &goal);
    for (int32_t p = KS_LO; p <= KS_HI; p++) {
        for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
            const uint8_t old = site->planes.plane[p][i];
            const uint8_t least = ks_min8(old, (uint8_t)~ramp[i]), most = ks_max8(old, ramp[i]);
            site->planes.plane[p][i] = ks_min8(ks_max8(goal.plane[p][i], least), most);
        }
    }
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const uint8_t material = goal.plane[KS_MATERIAL][i];
        if (ramp[i] >= KS_SOLID)
            site->planes.plane[KS_MATERIAL][i] = r->known[material] ? material : 0;
    }
    return true;
}

typedef struct copying {
    karst_snapshot *to;
    ks_channel channel;
} copying;

static bool copy_block(void *user, ks_key key, const ks_block *block) {
    const copying *work = user;
    return ks_put_bytes(work->to, work->channel, key, ks_block_data(block), block->size);
}

// An edit hears only of its own context's failed reads, and a page that cannot be read looks empty.
// So the bricks of another context's paged snapshot are copied first.
static karst_result copy_goal(const karst_snapshot *from, ks_span bricks, karst_snapshot *to,
                              karst_error *error) {
    static const ks_channel channels[] = {KS_BRICKS, KS_HAND_BRICKS, KS_CLAMPS};
    const ks_scope scope = ks_scope_open(from->context);
    bool ok = to != NULL;
    for (size_t i = 0; ok && i < KS_COUNT(channels); i++)
        ok =
            ks_tree_scan(from->trees[channels[i]], bricks, copy_block, &(copying){to, channels[i]});
    return ks_scope_end(&scope, ok ? KARST_OK : KS_NO_MEMORY(error), error);
}

karst_result ks_volume_restore(karst_snapshot *draft, const ks_volume_def *any, ks_outcome *outcome,
                               karst_error *error) {
    const karst_restore_volume_def *def = &any->restore;
    restorer r = {.goal = def->snapshot};
    KS_TRY(ks_shape_of(draft, &def->shape, &r.shape, error));
    if (def->snapshot && ks_layout_of(def->snapshot)->cell != ks_layout_of(draft)->cell)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the snapshot has cells of %g m, but the world has cells of %g m",
                       ks_layout_of(def->snapshot)->cell, ks_layout_of(draft)->cell);
    for (int32_t id = 1; r.goal && id < 256; id++) r.known[id] = ks_material_of(draft, id) != NULL;
    if (!ks_hand_unbury(draft, ks_shape_bricks(&r.shape))) return KS_NO_MEMORY(error);
    r.now = ks_draft_of(draft);
    if (!r.now) return KS_NO_MEMORY(error);
    const ks_brick_tool tool = {.bricks = ks_shape_bricks(&r.shape),
                                .cover = cover,
                                .apply = apply,
                                .user = &r,
                                .lock_from = ks_lock_unless(def->force, KS_LOCK_ALL),
                                .reads_air = r.goal && r.goal->trees[KS_BRICKS]};
    karst_snapshot *copy = NULL;
    karst_result result = KARST_OK;
    if (r.goal && r.goal->capped && r.goal->context != draft->context) {
        r.goal = copy = ks_draft_empty(draft->context);
        result = copy_goal(def->snapshot, tool.bricks, copy, error);
    }
    if (result == KARST_OK) result = ks_edit_run(draft, &tool, &outcome->tally, error);
    karst_snapshot_release(copy);
    karst_snapshot_release(r.now);
    return result;
}
