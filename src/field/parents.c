// parents.c: keeps the coarser levels of the bricks.
// A parent sample's lo and hi are a [1 2 1]^3 tent over the samples around its own place, and its
// material is the one at that place. Small edits fade out after a few levels, which ends the work.
#include <string.h>

#include "base/map.h"
#include "field/brick.h"

#define THREADED_FROM 64 // Bricks in one level.
#define ROW 24           // Three child bricks side by side.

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
} renewal;

static bool mark(renewal *work, ks_key key, ks_span samples) {
    const uint64_t mask = (1U << 21) - 1;
    const uint64_t packed = (uint64_t)1 << 63 | ((uint64_t)key.x & mask) << 42 |
                            ((uint64_t)key.y & mask) << 21 | ((uint64_t)key.z & mask);
    ks_map_entry *place = ks_map_add(work->draft->context, &work->places, packed);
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
    near->bricks[((key.y - near->first.y) * 3 + key.z - near->first.z) * 3 + key.x -
                 near->first.x] = ks_brick_of(block);
    return true;
}

// One plane of a family. A uniform brick has a single row, which a step of 0 repeats.
typedef struct family_plane {
    const uint8_t *rows[27];
    int32_t steps[27];
    uint8_t uniform[27][KS_BRICK];
} family_plane;

// False if the whole family has one value.
static bool open_plane(const family *near, int32_t plane, family_plane *out) {
    bool varies = false;
    for (int32_t i = 0; i < 27; i++) {
        const ks_brick *brick = near->bricks[i];
        const uint8_t *data = ks_brick_plane(brick, plane);
        varies |= data || brick->min[plane] != near->bricks[0]->min[plane];
        memset(out->uniform[i], brick->min[plane], KS_BRICK);
        out->rows[i] = data ? data : out->uniform[i];
        out->steps[i] = data ? KS_BRICK : 0;
    }
    return varies;
}

// `y` and `z` count child samples from the family's first.
static void read_row(const family_plane *from, int32_t y, int32_t z, uint8_t row[ROW]) {
    const int32_t brick = ((y >> 3) * 3 + (z >> 3)) * 3, within = (y & 7) * KS_BRICK + (z & 7);
    for (int32_t i = 0; i < 3; i++)
        memcpy(row + i * KS_BRICK, from->rows[brick + i] + within * from->steps[brick + i],
               KS_BRICK);
}

static void pick_rows(const family_plane *from, ks_span stale, uint8_t *out) {
    for (int32_t y = stale.min.y; y <= stale.max.y; y++) {
        for (int32_t z = stale.min.z; z <= stale.max.z; z++) {
            uint8_t row[ROW];
            read_row(from, 8 + 2 * y, 8 + 2 * z, row);
            for (int32_t x = 0; x < KS_BRICK; x++) out[ks_brick_index(x, y, z)] = row[8 + 2 * x];
        }
    }
}

static void filter_rows(const family_plane *from, ks_span stale, uint8_t *out) {
    const int32_t rows = 2 * (stale.max.z - stale.min.z) + 3;
    uint8_t slices[3][17 * ROW] = {{0}};
    uint16_t tall[17 * ROW] = {0}, deep[ROW];
    int32_t loaded = 7 + 2 * stale.min.y;
    for (int32_t y = stale.min.y; y <= stale.max.y; y++) {
        for (; loaded <= 9 + 2 * y; loaded++)
            for (int32_t z = 0; z < rows; z++)
                read_row(from, loaded, 7 + 2 * stale.min.z + z, slices[loaded % 3] + z * ROW);
        const uint8_t *below = slices[(7 + 2 * y) % 3], *middle = slices[(8 + 2 * y) % 3],
                      *above = slices[(9 + 2 * y) % 3];
        for (int32_t i = 0; i < rows * ROW; i++)
            tall[i] = (uint16_t)(below[i] + 2 * middle[i] + above[i]);
        for (int32_t z = stale.min.z; z <= stale.max.z; z++) {
            const uint16_t *north = tall + 2 * (z - stale.min.z) * ROW;
            for (int32_t i = 0; i < ROW; i++)
                deep[i] = (uint16_t)(north[i] + 2 * north[i + ROW] + north[i + 2 * ROW]);
            uint8_t *row = out + ks_brick_index(0, y, z);
            for (int32_t x = 0; x < KS_BRICK; x++)
                row[x] =
                    (uint8_t)((deep[7 + 2 * x] + 2 * deep[8 + 2 * x] + deep[9 + 2 * x] + 32) >> 6);
        }
    }
}

static void renew(void *user, size_t index, int32_t lane) {
    (void)lane;
    const renewal *work = user;
    parent *p = &work->parents.items[index];
    family near = {.first = {2 * p->key.x - 1, 2 * p->key.y - 1, 2 * p->key.z - 1}};
    for (int32_t i = 0; i < 27; i++) near.bricks[i] = ks_brick_of(NULL);
    const ks_span children = {near.first, {near.first.x + 2, near.first.y + 2, near.first.z + 2}};
    ks_tree_visit(work->draft->trees[KS_BRICKS + work->level], children, adopt, &near);
    ks_brick_planes planes;
    ks_brick_unpack(ks_get(work->draft, ks_bricks_at(work->level + 1), p->key), &planes);
    for (int32_t i = 0; i < KS_PLANES; i++) {
        family_plane from;
        if (!open_plane(&near, i, &from))
            memset(planes.plane[i], near.bricks[0]->min[i], KS_BRICK_SAMPLES);
        else
            (i == KS_MATERIAL ? pick_rows : filter_rows)(&from, p->stale, planes.plane[i]);
    }
    p->ok = ks_brick_pack(work->draft->context, &planes, &p->block);
}

static bool renew_level(renewal *work) {
    const size_t count = work->parents.count;
    if (count >= THREADED_FROM)
        karst_context_for_each(work->draft->context, count, renew, work);
    else
        for (size_t i = 0; i < count; i++) renew(work, i, 0);
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        const parent *p = &work->parents.items[i];
        ok &= p->ok && ks_put(work->draft, ks_bricks_at(work->level + 1), p->key, p->block);
    }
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
