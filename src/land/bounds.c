// bounds.c: keeps KS_HEIGHT_BOUNDS. A block, with the key (x, level, z), has 8 x 8 entries; at
// level 0 it covers one tile, and above that each entry sums up one block of the level below.
// A block has one entry if all are equal, and is absent if all of the landscape under it has the
// fallback height.
#include "land/bounds.h"

#include <string.h>

#include "base/map.h"
#include "land/tile_bounds.h"
#include "store/spill.h"

#define LEVELS KS_BOUNDS_LEVELS
#define EDGE 8
#define DIRECT 16 // Rectangles up to this wide are read from the tiles.

static const ks_bounds nothing = {UINT16_MAX, 0};

static ks_bounds join(ks_bounds a, ks_bounds b) {
    return (ks_bounds){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

static int32_t entry_shift(int32_t level) {
    return 3 + 3 * level;
}

static ks_bounds join_entries(const ks_block *block, const ks_plane *plane, int32_t x0, int32_t x1,
                              int32_t z0, int32_t z1) {
    const ks_bounds *entries = ks_block_data(block);
    if (!entries) return (ks_bounds){(uint16_t)plane->fallback, (uint16_t)plane->fallback};
    if (block->size == sizeof *entries) return *entries;
    ks_bounds all = nothing;
    if (x0 <= 0 && z0 <= 0 && x1 >= EDGE - 1 && z1 >= EDGE - 1) { // This loop is vectorised.
        for (int32_t i = 0; i < EDGE * EDGE; i++) all = join(all, entries[i]);
        return all;
    }
    for (int32_t z = ks_max(z0, 0); z <= ks_min(z1, EDGE - 1); z++)
        for (int32_t x = ks_max(x0, 0); x <= ks_min(x1, EDGE - 1); x++)
            all = join(all, entries[z * EDGE + x]);
    return all;
}

ks_bounds ks_bounds_of(const karst_snapshot *snapshot, const ks_layout *layout,
                       karst_rect vertices) {
    const ks_plane plane = ks_heights_plane(layout);
    const int32_t widest = ks_max(vertices.width, vertices.height);
    ks_bounds all = nothing;
    if (widest <= DIRECT) {
        uint16_t heights[DIRECT * DIRECT];
        ks_plane_read(snapshot, &plane, vertices, heights);
        for (size_t i = 0; i < ks_rect_area(vertices); i++)
            all = join(all, (ks_bounds){heights[i], heights[i]});
        return all;
    }
    int32_t level = 0;
    while (level < LEVELS - 1 && widest >> entry_shift(level) > 24) level++;
    const int32_t shift = entry_shift(level);
    const int32_t x0 = vertices.x >> shift, x1 = (vertices.x + vertices.width - 1) >> shift;
    const int32_t z0 = vertices.z >> shift, z1 = (vertices.z + vertices.height - 1) >> shift;
    const ks_scope scope = ks_scope_open(snapshot->context);
    for (int32_t z = z0 >> 3; z <= z1 >> 3; z++)
        for (int32_t x = x0 >> 3; x <= x1 >> 3; x++)
            all = join(all, join_entries(ks_get(snapshot, KS_HEIGHT_BOUNDS, (ks_key){x, level, z}),
                                         &plane, x0 - x * EDGE, x1 - x * EDGE, z0 - z * EDGE,
                                         z1 - z * EDGE));
    ks_scope_close(&scope);
    return all;
}

ks_span ks_bounds_keys(int32_t level, karst_rect vertices) {
    ks_span keys = ks_span_shift(ks_tiles_of(vertices, 0, 0), 3 * level);
    keys.min.y = keys.max.y = level;
    return keys;
}

bool ks_bounds_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    const ks_layout *layout = ks_layout_of(snapshot);
    return layout && key.y >= 0 && key.y < LEVELS &&
           ks_span_holds(ks_bounds_keys(key.y, layout->vertices), key) &&
           (block->size == sizeof(ks_bounds) || block->size == KS_BOUNDS_BYTES);
}

void ks_tile_bounds_plain(const uint16_t *heights, ks_bounds *entries) {
    for (int32_t band = 0; band < EDGE; band++) {
        const uint16_t *row = heights + band * EDGE * KS_TILE;
        // Signed lanes, since the oldest x86-64 has no unsigned 16-bit minimum.
        int16_t low[KS_TILE], high[KS_TILE];
        for (int32_t x = 0; x < KS_TILE; x++) low[x] = INT16_MAX, high[x] = INT16_MIN;
        for (int32_t z = 0; z < EDGE; z++, row += KS_TILE) {
            for (int32_t x = 0; x < KS_TILE; x++) {
                const int16_t height = (int16_t)(row[x] - 32768);
                low[x] = height < low[x] ? height : low[x];
                high[x] = height > high[x] ? height : high[x];
            }
        }
        for (int32_t i = 0; i < EDGE; i++) {
            ks_bounds all = nothing;
            for (int32_t x = i * EDGE; x < (i + 1) * EDGE; x++)
                all =
                    join(all, (ks_bounds){(uint16_t)(low[x] + 32768), (uint16_t)(high[x] + 32768)});
            entries[band * EDGE + i] = all;
        }
    }
}

static void bound_tile(const karst_snapshot *draft, const ks_plane *plane, ks_key key,
                       const ks_block *block, ks_bounds *entries) {
    // Reading repeats the landscape's edge, so entries that cross it need no special care.
    uint16_t heights[KS_TILE_AREA];
    const bool whole = ks_rect_area(ks_rect_meet(plane->extent, ks_tile_rect(key))) == KS_TILE_AREA;
    if (!whole) ks_plane_read(draft, plane, ks_tile_rect(key), heights);
    KS_KERNEL_WITH_NEON(draft->context->simd, ks_tile_bounds)
    (whole ? ks_block_data(block) : heights, entries);
}

typedef struct renewal {
    karst_snapshot *draft;
    ks_plane plane;
    ks_map stale;         // For each block in the queue, a bit for each entry that is.
    KS_VEC(ks_key) queue; // Level by level, so a block comes after all those below it.
} renewal;

static bool is_same(ks_bounds a, ks_bounds b) {
    return a.low == b.low && a.high == b.high;
}

// Stores a block in its one form, and marks its entry in the level above.
static bool store(renewal *work, ks_key key, const ks_bounds *entries, int32_t count) {
    const ks_bounds flat = {(uint16_t)work->plane.fallback, (uint16_t)work->plane.fallback};
    bool equal = true, bare = true;
    for (int32_t i = 0; i < count && (equal || bare); i++) {
        equal &= is_same(entries[i], entries[0]);
        bare &= is_same(entries[i], flat) || is_same(entries[i], nothing);
    }
    karst_snapshot *draft = work->draft;
    if (!(bare ? ks_put(draft, KS_HEIGHT_BOUNDS, key, NULL)
               : ks_put_bytes(draft, KS_HEIGHT_BOUNDS, key, entries,
                              equal ? sizeof *entries : KS_BOUNDS_BYTES)) ||
        !ks_spill_if_due(draft, KS_HEIGHT_BOUNDS))
        return false;
    if (key.y == LEVELS - 1) return true;

    const ks_key above = {key.x >> 3, key.y + 1, key.z >> 3};
    ks_map_entry *entry = ks_map_add(draft->context, &work->stale, ks_map_key(above));
    if (!entry || (!entry->number && !KS_PUSH(draft->context, work->queue, above))) return false;
    entry->number |= (uint64_t)1 << ((key.z & 7) * EDGE + (key.x & 7));
    return true;
}

static bool renew_tile(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before;
    renewal *work = user;
    ks_bounds entries[EDGE * EDGE];
    if (after && after->size > sizeof(uint16_t)) {
        bound_tile(work->draft, &work->plane, key, after, entries);
        return store(work, key, entries, EDGE * EDGE);
    }
    uint16_t height = (uint16_t)work->plane.fallback;
    if (after) memcpy(&height, ks_block_data(after), sizeof height);
    return store(work, key, &(ks_bounds){height, height}, 1);
}

static bool renew_block(renewal *work, ks_key key) {
    const ks_scope scope = ks_scope_open(work->draft->context);
    const int32_t size = 1 << entry_shift(key.y);
    const uint64_t stale = ks_map_find(&work->stale, ks_map_key(key))->number;
    const ks_block *old = ks_get(work->draft, KS_HEIGHT_BOUNDS, key);
    ks_bounds entries[EDGE * EDGE];
    // A full block keeps the entries that are not stale.
    const bool full = old && old->size == sizeof entries;
    if (full) memcpy(entries, ks_block_data(old), sizeof entries);
    for (uint64_t left = full ? stale : UINT64_MAX; left; left &= left - 1) {
        const int32_t i = ks_lowest_bit(left), x = i % EDGE, z = i / EDGE;
        const ks_key below = {key.x * EDGE + x, key.y - 1, key.z * EDGE + z};
        const karst_rect under = {below.x * size, below.z * size, size, size};
        if (ks_rect_empty(ks_rect_meet(work->plane.extent, under)))
            entries[i] = nothing;
        else if (stale >> i & 1)
            entries[i] = join_entries(ks_get(work->draft, KS_HEIGHT_BOUNDS, below), &work->plane, 0,
                                      EDGE, 0, EDGE);
        else
            entries[i] = join_entries(old, &work->plane, x, x, z, z);
    }
    ks_scope_close(&scope);
    return store(work, key, entries, EDGE * EDGE);
}

karst_result ks_bounds_derive(const karst_snapshot *before, karst_snapshot *draft,
                              karst_error *error) {
    const bool same_layout = !ks_channel_differs(before, draft, KS_LAYOUT);
    const ks_tree *old = same_layout ? before->trees[KS_HEIGHTS] : NULL;
    ks_put_tree(draft, KS_HEIGHT_BOUNDS, same_layout ? before->trees[KS_HEIGHT_BOUNDS] : NULL);
    if (old == draft->trees[KS_HEIGHTS]) return KARST_OK;
    renewal work = {.draft = draft, .plane = ks_heights_plane(ks_layout_of(draft))};
    bool ok = ks_tree_diff(old, draft->trees[KS_HEIGHTS], renew_tile, &work);
    for (size_t i = 0; ok && i < work.queue.count; i++)
        ok = renew_block(&work, work.queue.items[i]);
    ks_map_free(draft->context, &work.stale);
    ks_free(draft->context, work.queue.items);
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}
