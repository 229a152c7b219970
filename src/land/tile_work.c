// tile_work.c: sets of tiles, and jobs over them.
#include "land/tile_work.h"

#include <stdlib.h>

#include "store/spill.h"

#define FEW_TILES 25 // Waking a worker costs more than it saves on this many.
#define BATCH 256    // Tiles between two looks at the cap and two reports of progress.
#define TASK "Rewriting tiles"

bool ks_writes_block(ks_writes *writes, ks_channel channel, ks_key key, const ks_block *block) {
    if (KS_PUSH(writes->context, writes->list, (ks_write){channel, key, block})) return true;
    ks_block_release(writes->context, block);
    return false;
}

bool ks_writes_tile(ks_writes *writes, const ks_plane *plane, ks_key tile, void *values) {
    const ks_block *block;
    tile.y = plane->layer;
    return ks_tile_pack(writes->context, plane, tile, values, &block) &&
           ks_writes_block(writes, plane->channel, tile, block);
}

static bool add_tile(ks_tile_set *set, ks_key tile) {
    tile.y = 0;
    ks_map_entry *entry = ks_map_add(set->context, &set->seen, ks_map_key_xz(tile.x, tile.z));
    return entry && (entry->number++ || KS_PUSH(set->context, set->list, tile));
}

bool ks_tile_set_add_rect(ks_tile_set *set, karst_rect rect) {
    if (ks_rect_empty(rect)) return true;
    const ks_span tiles = ks_tiles_of(rect, 0, 0);
    for (ks_key tile = tiles.min; tile.z <= tiles.max.z; tile.z++)
        for (tile.x = tiles.min.x; tile.x <= tiles.max.x; tile.x++)
            if (!add_tile(set, tile)) return false;
    return true;
}

static bool add_stored(void *user, ks_key key, const ks_block *block) {
    (void)block;
    return add_tile(user, key);
}

bool ks_tile_set_add_stored(ks_tile_set *set, const ks_tree *tree, ks_span keys) {
    return ks_tree_scan(tree, keys, add_stored, set);
}

static bool add_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    return add_tile(user, key);
}

bool ks_tile_set_add_changed(ks_tile_set *set, const ks_tree *before, const ks_tree *after) {
    return ks_tree_diff(before, after, add_changed, set);
}

void ks_tile_set_free(ks_tile_set *set) {
    ks_map_free(set->context, &set->seen);
    ks_free(set->context, set->list.items);
    *set = (ks_tile_set){.context = set->context};
}

typedef struct work {
    const karst_snapshot *snapshot;
    const ks_key *tiles; // Or NULL for those of `span`.
    ks_span span;
    size_t first; // Of the batch in hand.
    ks_tile_job *job;
    const void *user;
    ks_writes *writes;
} work;

// Column by column within each band of four rows, so that a page is done before the next is begun.
static ks_key tile_in(ks_span span, size_t index) {
    const size_t across = (size_t)(span.max.x - span.min.x) + 1;
    const int32_t band = (span.min.z + (int32_t)(index / across)) & ~3;
    const int32_t top = ks_max(band, span.min.z);
    const size_t rows = (size_t)(ks_min(band + 3, span.max.z) - top) + 1;
    const size_t within = index - (size_t)(top - span.min.z) * across;
    return (ks_key){span.min.x + (int32_t)(within / rows), 0, top + (int32_t)(within % rows)};
}

static int compare_by_page(const void *first, const void *second) {
    const ks_key *a = first, *b = second;
    if (a->z >> 2 != b->z >> 2) return a->z < b->z ? -1 : 1;
    return (a->x > b->x) - (a->x < b->x);
}

static ks_key tile_at(const work *w, size_t index) {
    return w->tiles ? w->tiles[w->first + index] : tile_in(w->span, w->first + index);
}

static void run_job(void *user, size_t index, int32_t lane) {
    (void)lane;
    const work *w = user;
    ks_writes *writes = &w->writes[index];
    writes->context = w->snapshot->context;
    writes->ok = w->job(w->user, w->snapshot, tile_at(w, index), writes);
}

// Stores the blocks if all is `ok` so far, and else drops them.
static bool store(karst_snapshot *draft, const ks_writes *writes, bool ok, uint64_t *clamped) {
    ok &= writes->ok;
    for (size_t i = 0; i < writes->list.count; i++) {
        const ks_write *write = &writes->list.items[i];
        if (ok)
            ok = ks_put(draft, write->channel, write->key, write->block);
        else
            ks_block_release(draft->context, write->block);
    }
    if (clamped) *clamped += writes->clamped;
    ks_free(draft->context, writes->list.items);
    return ok;
}

static bool run_batch(karst_snapshot *draft, work *w, size_t count, uint64_t *clamped) {
    karst_context *context = draft->context;
    if (count <= FEW_TILES) {
        ks_writes all = {.context = context, .ok = true};
        const ks_scope scope = ks_scope_open(context);
        for (size_t i = 0; i < count && all.ok; i++)
            all.ok = w->job(w->user, w->snapshot, tile_at(w, i), &all);
        ks_scope_close(&scope);
        return store(draft, &all, true, clamped);
    }
    w->writes = ks_alloc_zero(context, KARST_OWNER_SCRATCH, count, sizeof *w->writes);
    if (!w->writes) return false;
    karst_context_for_each(context, count, run_job, w);
    bool ok = true;
    for (size_t i = 0; i < count; i++) ok = store(draft, &w->writes[i], ok, clamped);
    ks_free(context, w->writes);
    return ok;
}

// The batches write to a copy, so that each job still sees the draft as it was.
static bool run_batches(karst_snapshot *draft, work *w, size_t count, uint64_t *clamped) {
    karst_snapshot *next = ks_draft_of(draft);
    bool ok = next != NULL;
    for (; ok && w->first < count; w->first += BATCH) {
        const size_t left = count - w->first;
        ok = ks_draft_goes_on(draft, TASK, (double)w->first / (double)count) &&
             run_batch(next, w, left < BATCH ? left : BATCH, clamped);
        for (int32_t i = 0; ok && i < KS_CHANNEL_COUNT; i++)
            if (next->trees[i] != draft->trees[i]) ok = ks_spill_if_due(next, (ks_channel)i);
    }
    for (int32_t i = 0; ok && i < KS_CHANNEL_COUNT; i++) {
        ks_put_tree(draft, (ks_channel)i, next->trees[i]);
        draft->unspilled[i] = next->unspilled[i];
    }
    karst_snapshot_release(next);
    return ok;
}

static bool run_all(karst_snapshot *draft, work *w, size_t count, uint64_t *clamped) {
    if (!count) return true;
    if (count <= BATCH || !(draft->capped || draft->watch))
        return run_batch(draft, w, count, clamped);
    ks_key *sorted = NULL;
    if (w->tiles) {
        sorted = ks_alloc(draft->context, KARST_OWNER_SCRATCH, count, sizeof *sorted);
        if (!sorted) return false;
        for (size_t i = 0; i < count; i++) sorted[i] = w->tiles[i];
        qsort(sorted, count, sizeof *sorted, compare_by_page);
        w->tiles = sorted;
    }
    const bool ok = run_batches(draft, w, count, clamped);
    ks_free(draft->context, sorted);
    return ok;
}

bool ks_work_set(karst_snapshot *draft, const ks_tile_set *set, ks_tile_job *job, const void *user,
                 uint64_t *clamped) {
    work w = {.snapshot = draft, .tiles = set->list.items, .job = job, .user = user};
    return run_all(draft, &w, set->list.count, clamped);
}

bool ks_work_rect(karst_snapshot *draft, karst_rect rect, ks_tile_job *job, const void *user,
                  uint64_t *clamped) {
    if (ks_rect_empty(rect)) return true;
    work w = {.snapshot = draft, .span = ks_tiles_of(rect, 0, 0), .job = job, .user = user};
    const karst_rect tiles = {0, 0, w.span.max.x - w.span.min.x + 1,
                              w.span.max.z - w.span.min.z + 1};
    return run_all(draft, &w, ks_rect_area(tiles), clamped);
}

typedef struct erasure {
    karst_snapshot *draft;
    ks_channel channel;
} erasure;

static bool erase_key(void *user, ks_key key, const ks_block *block) {
    (void)block;
    const erasure *e = user;
    return ks_put(e->draft, e->channel, key, NULL) && ks_spill_if_due(e->draft, e->channel);
}

bool ks_erase_keys(karst_snapshot *draft, ks_channel channel, ks_span keys) {
    erasure e = {draft, channel};
    ks_tree *tree = ks_tree_retain(draft->trees[channel]);
    const bool ok = ks_tree_scan(tree, keys, erase_key, &e);
    ks_tree_release(draft->context, tree);
    return ok;
}
