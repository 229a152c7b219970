// parents.c: keeps the coarser levels of the bricks.
// A parent sample's lo and hi are a [1 2 1]^3 tent over the samples around its own place, and its
// material is the one at that place. Small edits fade out after a few levels, which ends the work.
#include <string.h>

#include "base/map.h"
#include "field/halve.h"
#include "store/spill.h"

#define THREADED_FROM 64 // Bricks in one level.
#define BATCH 1024       // Bricks between two looks at the cap.
#define EVEN_BYTES ((uint64_t)0x00ff00ff00ff00ffU)

typedef struct parent {
    ks_key key;
    ks_span stale; // Within the brick.
    const ks_block *block;
    bool ok;
} parent;

typedef struct renewal {
    karst_snapshot *draft;
    int32_t level; // Of the children.
    ks_map places;
    KS_VEC(parent) parents;
    size_t first; // Of the batch in hand.
} renewal;

static bool mark(renewal *work, ks_key key, ks_span samples) {
    ks_map_entry *place = ks_map_add(work->draft->context, &work->places, ks_map_key(key));
    if (!place) return false;
    if (!place->number) {
        if (!KS_PUSH(work->draft->context, work->parents,
                     (parent){key, ks_span_none(), NULL, true}))
            return false;
        place->number = work->parents.count;
    }
    const ks_span whole = ks_brick_samples((ks_span){key, key}), s = ks_span_meet(samples, whole);
    parent *found = &work->parents.items[place->number - 1];
    found->stale = ks_span_join(found->stale, (ks_span){{s.min.x & 7, s.min.y & 7, s.min.z & 7},
                                                        {s.max.x & 7, s.max.y & 7, s.max.z & 7}});
    return true;
}

static bool mark_parents(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    ks_span samples = ks_brick_difference(key, before, after);
    samples.max = (ks_key){samples.max.x + 1, samples.max.y + 1, samples.max.z + 1};
    samples = ks_span_shift(samples, 1);
    const ks_span keys = ks_span_shift(samples, KS_BRICK_SHIFT);
    for (int32_t y = keys.min.y; y <= keys.max.y; y++)
        for (int32_t z = keys.min.z; z <= keys.max.z; z++)
            for (int32_t x = keys.min.x; x <= keys.max.x; x++)
                if (!mark(user, (ks_key){x, y, z}, samples)) return false;
    return true;
}

// The 3 x 3 x 3 child bricks that a parent reads, from `first` on.
typedef struct family {
    ks_key first;
    const ks_brick *bricks[27];
} family;

static bool adopt(void *user, ks_key key, const ks_block *block) {
    family *near = user;
    // Ask for its first plane without waiting for its size; the walk has asked for its head.
    for (size_t at = 64; at <= KS_BRICK_SAMPLES + 64; at += 64)
        KS_PREFETCH((const char *)block + at);
    near->bricks[((key.y - near->first.y) * 3 + key.z - near->first.z) * 3 + key.x -
                 near->first.x] = ks_brick_of(block);
    return true;
}

// Four words of 16 bits, each below 256, as four bytes.
static void write_row(uint64_t words, uint8_t *out) {
    words = (words | words >> 8) & 0x0000ffff0000ffffU;
    const uint32_t bytes = (uint32_t)(words | words >> 16);
    memcpy(out, &bytes, sizeof bytes);
}

// The tent along x, as four words. `near` is the two bricks that hold the row.
static uint64_t across(const ks_sliced near[2], int32_t y, int32_t z) {
    const uint64_t row = ks_sliced_row(near[1], y, z), odd = row >> 8 & EVEN_BYTES;
    return (odd << 16 | ks_sliced_row(near[0], y, z) >> 56) + 2 * (row & EVEN_BYTES) + odd;
}

static void slice_sums(const ks_sliced near[4], int32_t y, uint64_t sums[4]) {
    uint64_t before = across(near, y, KS_BRICK - 1);
    for (int32_t z = 0; z < 4; z++) {
        const uint64_t after = across(near + 2, y, 2 * z + 1);
        sums[z] = before + 2 * across(near + 2, y, 2 * z) + after;
        before = after;
    }
}

void ks_halve_plain(const ks_sliced near[8], uint8_t *out) {
    uint64_t below[4], middle[4], above[4];
    slice_sums(near, KS_BRICK - 1, below);
    for (int32_t y = 0; y < 4; y++) {
        slice_sums(near + 4, 2 * y, middle);
        slice_sums(near + 4, 2 * y + 1, above);
        for (int32_t z = 0; z < 4; z++) {
            const uint64_t sum = below[z] + 2 * middle[z] + above[z] + 0x0020002000200020U;
            write_row(sum >> 6 & EVEN_BYTES, out + ks_brick_index(0, y, z));
            below[z] = above[z];
        }
    }
}

static void pick_materials(const ks_brick *child, uint8_t *out) {
    uint8_t room[KS_BRICK_SLICE];
    const ks_sliced plane = ks_brick_sliced(child, KS_MATERIAL, room);
    for (int32_t y = 0; y < 4; y++)
        for (int32_t z = 0; z < 4; z++)
            write_row(ks_sliced_row(plane, 2 * y, 2 * z) & EVEN_BYTES,
                      out + ks_brick_index(0, y, z));
}

// `eighth` counts from 0 to 1 on each axis.
static void renew_eighth(bool simd, const family *near, ks_key eighth, ks_brick_planes *planes) {
    const int32_t at = ks_brick_index(4 * eighth.x, 4 * eighth.y, 4 * eighth.z);
    const ks_brick *bricks[8];
    for (int32_t i = 0; i < 8; i++)
        bricks[i] = near->bricks[((eighth.y + (i >> 2)) * 3 + eighth.z + (i >> 1 & 1)) * 3 +
                                 eighth.x + (i & 1)];
    for (int32_t plane = KS_LO; plane <= KS_HI; plane++) {
        uint8_t least = 255, most = 0, room[8][KS_BRICK_SLICE];
        for (int32_t i = 0; i < 8; i++)
            least = ks_min8(least, bricks[i]->min[plane]),
            most = ks_max8(most, bricks[i]->max[plane]);
        if (least == most) {
            for (int32_t row = 0; row < 16; row++)
                memset(planes->plane[plane] + at + ks_brick_index(0, row >> 2, row & 3), least, 4);
            continue;
        }
        ks_sliced sliced[8];
        for (int32_t i = 0; i < 8; i++) sliced[i] = ks_brick_sliced(bricks[i], plane, room[i]);
        KS_KERNEL_WITH_NEON(simd, ks_halve)(sliced, planes->plane[plane] + at);
    }
    pick_materials(bricks[7], planes->plane[KS_MATERIAL] + at);
}

static void renew(void *user, size_t index, int32_t lane) {
    (void)lane;
    const renewal *work = user;
    parent *p = &work->parents.items[work->first + index];
    family near = {.first = {2 * p->key.x - 1, 2 * p->key.y - 1, 2 * p->key.z - 1}};
    for (int32_t i = 0; i < 27; i++) near.bricks[i] = ks_brick_of(NULL);
    const ks_span eighths = ks_span_shift(p->stale, 2);
    const ks_span children = {
        {near.first.x + eighths.min.x, near.first.y + eighths.min.y, near.first.z + eighths.min.z},
        {near.first.x + eighths.max.x + 1, near.first.y + eighths.max.y + 1,
         near.first.z + eighths.max.z + 1}};
    ks_tree_visit(work->draft->trees[KS_BRICKS + work->level], children, adopt, &near);
    ks_brick_planes planes;
    ks_brick_unpack(ks_get(work->draft, ks_bricks_at(work->level + 1), p->key), &planes);
    for (ks_key at = eighths.min; at.y <= eighths.max.y; at.y++)
        for (at.z = eighths.min.z; at.z <= eighths.max.z; at.z++)
            for (at.x = eighths.min.x; at.x <= eighths.max.x; at.x++)
                renew_eighth(work->draft->context->simd, &near, at, &planes);
    p->ok = ks_brick_pack(work->draft->context, &planes, &p->block);
}

static bool renew_batch(renewal *work, size_t count) {
    const ks_scope scope = ks_scope_open(work->draft->context);
    if (count >= THREADED_FROM)
        karst_context_for_each(work->draft->context, count, renew, work);
    else
        for (size_t i = 0; i < count; i++) renew(work, i, 0);
    ks_scope_close(&scope);
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        const parent *p = &work->parents.items[work->first + i];
        ok &= p->ok && ks_put(work->draft, ks_bricks_at(work->level + 1), p->key, p->block);
    }
    return ok && ks_spill_if_due(work->draft, ks_bricks_at(work->level + 1));
}

static bool renew_level(renewal *work) {
    const size_t count = work->parents.count;
    bool ok = true;
    for (work->first = 0; ok && work->first < count; work->first += BATCH)
        ok = renew_batch(work, count - work->first < BATCH ? count - work->first : BATCH);
    work->parents.count = 0;
    ks_map_clear(&work->places);
    return ok;
}

karst_result ks_parents_derive(const karst_snapshot *before, karst_snapshot *draft,
                               karst_error *error) {
    renewal work = {.draft = draft};
    bool ok = true;
    for (; ok && work.level < KS_BRICK_LEVELS - 1; work.level++) {
        const ks_channel children = ks_bricks_at(work.level);
        // Parents are renewed from those of `before`, whatever the draft was made from.
        ks_put_tree(draft, ks_bricks_at(work.level + 1), before->trees[children + 1]);
        ok = ks_tree_diff(before->trees[children], draft->trees[children], mark_parents, &work) &&
             renew_level(&work);
    }
    ks_map_free(draft->context, &work.places);
    ks_free(draft->context, work.parents.items);
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}
