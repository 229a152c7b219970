// piles.c: draws an owner's clamps on the workers, and moves samples between piles and the hand.
#include "tools/volume/piles.h"

#include "store/bulk.h"
#include "tools/volume/edit.h"

#define BATCH 1024 // Bricks. Workers only read the draft; it is written between batches.

typedef struct drawn_brick {
    ks_key key;
    ks_cover cover;
    bool ok, changed;
    const ks_block *pile, *shown;
} drawn_brick;

typedef struct drawing {
    karst_snapshot *draft;
    const ks_clamp_source *source;
    const ks_tree *piles; // As they were.
    drawn_brick *batch;
    size_t count;
    bool crowded;
    drawn_brick inside; // A brick that holds nothing else and is engulfed. All such share it.
} drawing;

bool ks_pile_is_crowded(const ks_block *pile) {
    int32_t owners = 0;
    for (const ks_clamp_entry *e = NULL; (e = ks_pile_next(pile, e));)
        owners += e->owner != ks_clamp_owner(KS_CLAMP_BURIED, 0);
    return owners > KS_MAX_PILE;
}

karst_result ks_refuse_crowd(karst_error *error) {
    return KS_FAIL(error, KARST_ERR_LIMIT,
                   "more than %d modifiers and roads would meet in one place", KS_MAX_PILE);
}

static void draw_brick(const drawing *d, drawn_brick *out) {
    const ks_clamp_source *source = d->source;
    karst_context *context = d->draft->context;
    ks_brick_planes planes;
    ks_clamp_unpack(NULL, &planes);
    if (out->cover != KS_MISSES) source->draw(source->user, out->key, out->cover, &planes);
    const ks_block *old = ks_get(d->draft, KS_CLAMPS, out->key);
    out->ok = ks_pile_with(context, old, source->owner, &planes, &out->pile);
    out->changed = out->ok && !ks_block_equal(out->pile, old);
    if (out->changed)
        out->ok = ks_pile_shown(context, out->pile, ks_hand_brick(d->draft, out->key), &out->shown);
}

static void draw_job(void *user, size_t index, int32_t lane) {
    (void)lane;
    const drawing *d = user;
    draw_brick(d, &d->batch[index]);
}

static bool store(drawing *d, const drawn_brick *brick, ks_key key) {
    if (!brick->ok || !brick->changed) return brick->ok;
    d->crowded = ks_pile_is_crowded(brick->pile);
    const ks_scope scope = ks_scope_open(d->draft->context);
    const bool ok = !d->crowded && ks_pile_store(d->draft, key, brick->pile,
                                                 ks_hand_brick(d->draft, key), brick->shown);
    return ks_scope_close(&scope) && ok && ks_spill_owned(d->draft, KARST_OWNER_BRICKS);
}

static void release(karst_context *context, const drawn_brick *brick) {
    ks_block_release(context, brick->pile);
    ks_block_release(context, brick->shown);
}

static bool run_batch(drawing *d) {
    karst_context_for_each(d->draft->context, d->count, draw_job, d);
    bool ok = true;
    for (size_t i = 0; i < d->count; i++) {
        ok = ok && store(d, &d->batch[i], d->batch[i].key);
        release(d->draft->context, &d->batch[i]);
    }
    d->count = 0;
    return ok;
}

static bool queue(drawing *d, ks_key key, ks_cover cover) {
    const drawn_brick brick = {.key = key, .cover = cover};
    if (cover == KS_ENGULFS && !ks_has(d->draft, KS_CLAMPS, key) &&
        !ks_has(d->draft, KS_BRICKS, key)) {
        if (d->inside.cover != KS_ENGULFS) {
            d->inside = brick;
            draw_brick(d, &d->inside);
        }
        return store(d, &d->inside, key);
    }
    d->batch[d->count++] = brick;
    return d->count < BATCH || run_batch(d);
}

static bool queue_if_owned(void *user, ks_key key, const ks_block *pile) {
    drawing *d = user;
    return !ks_pile_find(pile, d->source->owner) || queue(d, key, KS_MISSES);
}

ks_span ks_span_halve(ks_span *span) {
    const ks_key n = {span->max.x - span->min.x, span->max.y - span->min.y,
                      span->max.z - span->min.z};
    ks_span rest = *span;
    if (n.z >= n.x && n.z >= n.y) {
        span->max.z = span->min.z + n.z / 2;
        rest.min.z = span->max.z + 1;
    } else if (n.x >= n.y) {
        span->max.x = span->min.x + n.x / 2;
        rest.min.x = span->max.x + 1;
    } else {
        span->max.y = span->min.y + n.y / 2;
        rest.min.y = span->max.y + 1;
    }
    return rest;
}

// Halving the longest side finds a long, slanting shape without visiting all of its box.
static bool walk(drawing *d, ks_span bricks, ks_cover known) {
    const ks_cover cover = known == KS_CROSSES ? d->source->cover(d->source->user, bricks) : known;
    if (cover == KS_MISSES) return ks_tree_scan(d->piles, bricks, queue_if_owned, d);
    if (ks_key_equal(bricks.min, bricks.max)) return queue(d, bricks.min, cover);
    const ks_span rest = ks_span_halve(&bricks);
    return walk(d, bricks, cover) && walk(d, rest, cover);
}

karst_result ks_clamps_draw(karst_snapshot *draft, const ks_clamp_source *source,
                            karst_error *error) {
    karst_context *context = draft->context;
    const ks_span bricks =
        ks_span_meet(source->bricks, ks_span_shift(ks_editable_samples(), KS_BRICK_SHIFT));
    if (ks_span_empty(bricks)) return KARST_OK;
    drawing d = {.draft = draft,
                 .source = source,
                 .piles = ks_tree_retain(draft->trees[KS_CLAMPS]),
                 .batch = ks_alloc(context, KARST_OWNER_SCRATCH, BATCH, sizeof(drawn_brick))};
    const bool ok = d.batch && walk(&d, bricks, KS_CROSSES) && run_batch(&d);
    release(context, &d.inside);
    ks_free(context, d.batch);
    ks_tree_release(context, d.piles);
    if (d.crowded) return ks_refuse_crowd(error);
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}

void ks_clamp_carve(ks_brick_planes *restrict planes, const uint8_t *restrict ramp) {
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const uint8_t most = (uint8_t)~ramp[i], material = planes->plane[KS_MATERIAL][i];
        planes->plane[KS_LO][i] = ks_min8(planes->plane[KS_LO][i], most);
        planes->plane[KS_HI][i] = ks_min8(planes->plane[KS_HI][i], most);
        planes->plane[KS_MATERIAL][i] = most ? material : 0;
    }
}

void ks_clamp_add(ks_brick_planes *restrict planes, const uint8_t *restrict ramp,
                  uint8_t material) {
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const uint8_t old = planes->plane[KS_MATERIAL][i];
        planes->plane[KS_LO][i] = ks_max8(planes->plane[KS_LO][i], ramp[i]);
        planes->plane[KS_HI][i] = ks_max8(planes->plane[KS_HI][i], ramp[i]);
        planes->plane[KS_MATERIAL][i] = ramp[i] > KS_EMPTY_VALUE ? material : old;
    }
}

// Changing the piles that hold one owner.

typedef struct moving {
    karst_snapshot *draft;
    uint32_t owner;
    bool (*change)(const struct moving *m, ks_key key, const ks_block *pile);
} moving;

static bool change_if_owned(void *user, ks_key key, const ks_block *pile) {
    const moving *m = user;
    return !ks_pile_find(pile, m->owner) || m->change(m, key, pile);
}

static bool change_piles(moving m, ks_span bricks) {
    return ks_bulk_visit(m.draft, KS_CLAMPS, bricks, change_if_owned, &m);
}

// Gives `owner` these planes, or none, and the hand those, or what it has.
static bool put(karst_snapshot *draft, ks_key key, uint32_t owner, const ks_brick_planes *planes,
                const ks_brick_planes *hand_planes) {
    karst_context *context = draft->context;
    const ks_block *pile = NULL;
    const ks_block *hand = hand_planes ? NULL : ks_block_retain(ks_hand_brick(draft, key));
    const bool ok = (!hand_planes || ks_brick_pack(context, hand_planes, &hand)) &&
                    ks_pile_with(context, ks_get(draft, KS_CLAMPS, key), owner, planes, &pile) &&
                    ks_pile_put(draft, key, pile, hand);
    ks_block_release(context, pile);
    ks_block_release(context, hand);
    return ok;
}

static bool erase(const moving *m, ks_key key, const ks_block *pile) {
    (void)pile;
    return put(m->draft, key, m->owner, NULL, NULL);
}

bool ks_clamps_erase(karst_snapshot *draft, uint32_t owner, ks_span bricks) {
    return change_piles((moving){draft, owner, erase}, bricks);
}

// Makes `clamp` the one that does after `upper` what it did before it. A clamp keeps order, so
// that is its two bounds put through `upper`; one that `upper` sets by itself is left open.
static void lift_over(ks_brick_planes *clamp, const ks_brick_planes *upper) {
    ks_clamp_compose(clamp, upper);
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        if (clamp->plane[KS_LO][i] == upper->plane[KS_LO][i]) clamp->plane[KS_LO][i] = 0;
        if (clamp->plane[KS_HI][i] == upper->plane[KS_HI][i]) clamp->plane[KS_HI][i] = 255;
        if (upper->plane[KS_MATERIAL][i]) clamp->plane[KS_MATERIAL][i] = 0;
    }
}

static bool apply(const moving *m, ks_key key, const ks_block *pile) {
    const ks_clamp_entry *entry = ks_pile_find(pile, m->owner);
    ks_brick_planes planes, upper;
    ks_clamp_unpack(entry, &planes);
    ks_pile_flatten(pile, m->owner + 1, &upper);
    lift_over(&planes, &upper);
    ks_brick_unpack(ks_hand_brick(m->draft, key), &upper);
    ks_clamp_compose(&planes, &upper);
    return put(m->draft, key, m->owner, NULL, &planes);
}

bool ks_clamps_apply(karst_snapshot *draft, uint32_t owner, ks_span bricks) {
    return change_piles((moving){draft, owner, apply}, bricks);
}

// Wherever `chosen` is not 0, joins what is buried and what the hand made in one of the two.
static bool gather(karst_snapshot *draft, ks_key key, const uint8_t *chosen, bool to_hand) {
    const uint32_t owner = ks_clamp_owner(KS_CLAMP_BURIED, 0);
    ks_brick_planes buried, hand;
    ks_clamp_unpack(ks_pile_find(ks_get(draft, KS_CLAMPS, key), owner), &buried);
    ks_brick_unpack(ks_hand_brick(draft, key), &hand);
    ks_brick_planes both = buried;
    ks_clamp_compose(&both, &hand);
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        if (!chosen[i]) continue;
        for (int32_t p = 0; p < KS_PLANES; p++)
            (to_hand ? &hand : &buried)->plane[p][i] = both.plane[p][i];
        ks_brick_reset_sample(to_hand ? &buried : &hand, i);
    }
    return put(draft, key, owner, &buried, &hand);
}

static bool bury(const moving *m, ks_key key, const ks_block *pile) {
    if (!ks_hand_brick(m->draft, key)) return true;
    ks_brick_planes cover;
    ks_clamp_unpack(ks_pile_find(pile, m->owner), &cover);
    return gather(m->draft, key, cover.plane[KS_MATERIAL], false);
}

bool ks_hand_bury(karst_snapshot *draft, uint32_t cover, ks_span bricks) {
    return change_piles((moving){draft, cover, bury}, bricks);
}

static bool unbury(const moving *m, ks_key key, const ks_block *pile) {
    uint8_t open[KS_BRICK_SAMPLES];
    ks_pile_covers(pile, open);
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) open[i] = !open[i];
    return gather(m->draft, key, open, true);
}

bool ks_hand_unbury(karst_snapshot *draft, ks_span bricks) {
    return change_piles((moving){draft, ks_clamp_owner(KS_CLAMP_BURIED, 0), unbury}, bricks);
}

static bool remove_cover(const moving *m, ks_key key, const ks_block *pile) {
    uint8_t unclaimed[KS_BRICK_SAMPLES];
    memset(unclaimed, 1, sizeof unclaimed);
    for (const ks_clamp_entry *e = NULL; (e = ks_pile_next(pile, e));) {
        if (e->owner == m->owner || e->owner >> 16 != KS_CLAMP_COVER) continue;
        ks_brick_planes claims;
        ks_clamp_unpack(e, &claims);
        for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++)
            if (claims.plane[KS_LO][i]) unclaimed[i] = 0;
    }
    return erase(m, key, pile) && gather(m->draft, key, unclaimed, true);
}

bool ks_cover_remove(karst_snapshot *draft, uint32_t cover) {
    return change_piles((moving){draft, cover, remove_cover}, ks_span_all());
}
