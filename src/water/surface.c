// surface.c: says which patches of water have changed, builds them, and hands them all out.
#include "water/surface.h"

#include "field/brick.h"
#include "water/follow.h"
#include "water/lake.h"
#include "water/pool.h"
#include "water/sea.h"
#include "water/touch.h"

#define ID_BITS 27     // Of a pool's id, in the x of its patches.
#define SQUARE_BITS 13 // Of each of a square's two places, in their z.

typedef struct listing {
    ks_water_grid grid;          // Of the snapshot that is being looked at,
    const karst_snapshot *other; // and the one that it is compared with, or NULL.
    karst_context *context;
    ks_map reported;
    KS_VEC(karst_box) changes; // That may matter to the rectangles of pools.
    ks_water_patch_fn *report;
    void *user;
} listing;

static bool report_once(listing *l, ks_key key) {
    const uint64_t id = KS_MAP_NOT_ZERO | ks_map_field(key.y, 56, 7) | ks_map_field(key.x, 28, 28) |
                        ks_map_field(key.z, 0, 28);
    return ks_map_find(&l->reported, id) ||
           (ks_map_add(l->context, &l->reported, id) && l->report(l->user, key));
}

// Columns and the sea.

static int32_t shift_of(const ks_water_grid *grid, int32_t kind) {
    return kind == KS_PATCH_SEA ? ks_sea_patch_shift(grid) : KS_PATCH_SHIFT;
}

static bool list_patches(listing *l, ks_span tiles, int32_t kind) {
    const int32_t shift = shift_of(&l->grid, kind);
    const ks_span patches = ks_span_shift(tiles, shift);
    for (ks_key key = {0, kind, patches.min.z}; key.z <= patches.max.z; key.z++) {
        for (key.x = patches.min.x; key.x <= patches.max.x; key.x++) {
            const bool dry =
                kind == KS_PATCH_SEA &&
                !ks_sea_near(&l->grid,
                             ks_water_tiles_box(&l->grid, ks_water_patch_tiles(key, shift)));
            if (!dry && !report_once(l, key)) return false;
        }
    }
    return true;
}

static bool list_around(listing *l, ks_key key) {
    return list_patches(l, ks_span_grow((ks_span){key, key}, 1), KS_PATCH_COLUMNS);
}

// Columns beside a cover are drawn up to its level, but among other covers there are none.
static bool list_tile(void *user, ks_key key, const ks_block *block) {
    listing *l = user;
    bool has_columns = !ks_cover_in(block);
    for (int32_t corner = 1; !has_columns && corner < 4; corner++) {
        const ks_key next = {key.x - ks_corner_x(corner), 0, key.z - ks_corner_z(corner)};
        has_columns = !ks_cover_in(ks_get(l->grid.snapshot, KS_WATER, next));
    }
    return !has_columns || list_around(l, key);
}

// Differences come in the order of a tree, so most lie by the one before.
static bool note_change(listing *l, karst_box box) {
    const size_t last = l->changes.count - 1;
    if (!l->changes.count || !ks_boxes_touch(l->changes.items[last], box))
        return KS_PUSH(l->context, l->changes, box);
    l->changes.items[last] = ks_box_join(l->changes.items[last], box);
    return true;
}

static bool note_tile(listing *l, ks_key key) {
    return note_change(l, ks_water_tiles_box(&l->grid, (ks_span){key, key}));
}

// Patches read the ground beside stored tiles, and the sea's read it everywhere.
static bool list_region(listing *l, karst_box box) {
    const ks_water_grid *grid = &l->grid;
    const ks_span tiles = ks_water_tiles_reading(grid, box);
    const ks_span land = ks_water_tiles_reading(grid, grid->land);
    return note_change(l, box) &&
           ks_tree_visit(grid->snapshot->trees[KS_WATER], ks_span_grow(tiles, 2), list_tile, l) &&
           (!grid->settings.sea || list_patches(l, ks_span_meet(tiles, land), KS_PATCH_SEA));
}

// Most steps change a tile's water by less than shows. Its ground is compared by itself.
static bool tile_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    listing *l = user;
    const ks_water_tile *was = ks_water_tile_in(before), *is = ks_water_tile_in(after);
    if (was && is && ks_water_tiles_look_alike(was, is)) return true;
    const bool sea_changed = l->grid.settings.sea && (!before || !after);
    if (sea_changed && !list_patches(l, (ks_span){key, key}, KS_PATCH_SEA)) return false;
    return (ks_water_is_awake(l->grid.snapshot, key) || note_tile(l, key)) &&
           (!after || list_tile(l, key, after));
}

static bool band_changed(void *user, ks_key tile, const ks_tile_band *band) {
    const listing *l = user;
    return band->covered ? list_tile(user, tile, ks_get(l->grid.snapshot, KS_WATER, tile))
                         : list_around(user, tile);
}

static bool brick_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    listing *l = user;
    return list_region(l,
                       ks_samples_box(ks_brick_samples((ks_span){key, key}), l->grid.layout->cell));
}

static bool land_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    listing *l = user;
    return list_region(l, ks_water_land_tile_box(&l->grid, key));
}

static bool record_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    if (key.y == KS_RECORD_SEA) return land_changed(user, key, before, after);
    if (key.y != KS_RECORD_POOL || !before || !after) return true;
    const ks_water_pool *was = ks_block_data(before), *is = ks_block_data(after);
    return was->shown == is->shown ||
           ks_water_pool_visit(((const listing *)user)->grid.snapshot, (uint32_t)key.x,
                               ks_span_all(), band_changed, user);
}

// A pool's water passes between its rectangles and the columns as tiles wake and fall asleep.
static bool has_no_pool(void *user, ks_key key, const ks_block *block) {
    (void)user, (void)key;
    return !ks_cover_in(block) && !ks_water_tile_in(block)->pooled;
}

static bool list_woken(listing *l) {
    size_t count, other_count, j = 0;
    const ks_awake *awake = ks_water_awake_list(l->grid.snapshot, &count),
                   *other = ks_water_awake_list(l->other, &other_count);
    for (size_t i = 0; awake != other && i < count; i++) {
        const ks_key key = {awake[i].x, 0, awake[i].z};
        while (j < other_count && ks_row_order(other[j].x, other[j].z, key.x, key.z) < 0) j++;
        if ((j < other_count && other[j].x == key.x && other[j].z == key.z) ||
            ks_tree_visit(l->grid.snapshot->trees[KS_WATER], ks_span_grow((ks_span){key, key}, 2),
                          has_no_pool, NULL))
            continue;
        if (!note_tile(l, key) || !list_around(l, key)) return false;
    }
    return true;
}

// Pools.

typedef struct lake_listing {
    listing *l;
    int32_t id;
    ks_span tiles;
    ks_key last;
} lake_listing;

static bool list_square(void *user, ks_key tile, const ks_tile_band *band) {
    (void)band;
    lake_listing *lake = user;
    for (int32_t corner = 0; corner < 4; corner++) {
        const int32_t x = (tile.x - ks_corner_x(corner) - lake->tiles.min.x) >> KS_LAKE_SHIFT,
                      z = (tile.z - ks_corner_z(corner) - lake->tiles.min.z) >> KS_LAKE_SHIFT;
        const ks_key key = {lake->id & ((1 << ID_BITS) - 1), KS_PATCH_LAKE + (lake->id >> ID_BITS),
                            z * (1 << SQUARE_BITS) + x};
        if (x < 0 || z < 0 || ks_key_equal(key, lake->last)) continue;
        if (!report_once(lake->l, lake->last = key)) return false;
    }
    return true;
}

static bool look_alike(const ks_water_pool *a, const ks_water_pool *b) {
    return b && a->shown == b->shown && ks_lake_depth_m(a) == ks_lake_depth_m(b) &&
           ks_key_equal(ks_water_pool_tiles(a).min, ks_water_pool_tiles(b).min);
}

static bool list_lake(void *user, ks_key key, const ks_block *block) {
    listing *l = user;
    const karst_snapshot *seen = l->grid.snapshot;
    const ks_water_pool *pool = ks_block_data(block);
    const uint32_t id = (uint32_t)key.x;
    lake_listing lake = {l, key.x, ks_lake_tiles(pool), {0, 0, 0}};
    if (!l->other || !look_alike(pool, ks_water_pool_of(l->other, id)))
        return ks_water_pool_visit(seen, id, lake.tiles, list_square, &lake);

    // A change may open a bank that lies far from the pool's own tiles, so whole squares count.
    const karst_box slab = ks_box_grow(ks_lake_slab(&l->grid, pool, lake.tiles), 2.0);
    for (size_t i = 0; i < l->changes.count; i++) {
        if (!ks_boxes_touch(slab, l->changes.items[i])) continue;
        const ks_span tiles = ks_span_meet(
            lake.tiles, ks_span_grow(ks_water_tiles_reading(&l->grid, l->changes.items[i]), 1));
        const int32_t side = 1 << KS_LAKE_SHIFT;
        if (tiles.max.x - tiles.min.x >= side - 1 || tiles.max.z - tiles.min.z >= side - 1)
            return ks_water_pool_visit(seen, id, lake.tiles, list_square, &lake);
        for (int32_t corner = 0; !ks_span_empty(tiles) && corner < 4; corner++)
            if (!list_square(&lake,
                             (ks_key){ks_corner_x(corner) ? tiles.max.x : tiles.min.x, 0,
                                      ks_corner_z(corner) ? tiles.max.z : tiles.min.z},
                             NULL))
                return false;
    }
    return true;
}

// Both snapshots.

static bool look_at(listing *l, const karst_snapshot *seen, const karst_snapshot *other) {
    if (!seen || !ks_has_water(seen)) return false;
    l->grid = ks_water_grid_of(seen);
    l->other = other && !ks_water_settings_differ(seen, other) ? other : NULL;
    return true;
}

// These list what `seen` has in the places where it differs from `other`.
static bool list_columns(listing *l, const karst_snapshot *seen, const karst_snapshot *other) {
    if (!look_at(l, seen, other)) return true;
    if (!l->other) return list_region(l, karst_box_all());
    ks_tree *const *a = other->trees, *const *b = seen->trees;
    return list_woken(l) && ks_tree_diff(a[KS_WATER], b[KS_WATER], tile_changed, l) &&
           ks_tree_diff(a[KS_BRICKS], b[KS_BRICKS], brick_changed, l) &&
           ks_tree_diff(a[KS_HEIGHTS], b[KS_HEIGHTS], land_changed, l) &&
           ks_tree_diff(a[KS_HOLES], b[KS_HOLES], land_changed, l) &&
           ks_tree_diff(a[KS_WATER_SETTINGS], b[KS_WATER_SETTINGS], record_changed, l);
}

static bool list_lakes(listing *l, const karst_snapshot *seen, const karst_snapshot *other) {
    if (!look_at(l, seen, other)) return true;
    const ks_tree *records = seen->trees[KS_WATER_SETTINGS];
    return (l->other && !l->changes.count && records == other->trees[KS_WATER_SETTINGS]) ||
           ks_tree_visit(records, ks_record_keys(KS_RECORD_POOL), list_lake, l);
}

// Pools come last, since they go by the changes that are noted for the columns.
bool ks_water_patches_changed(const karst_snapshot *before, const karst_snapshot *after,
                              ks_water_patch_fn *report, void *user) {
    listing l = {.context = after->context, .report = report, .user = user};
    const bool done = list_columns(&l, after, before) && list_columns(&l, before, after) &&
                      list_lakes(&l, after, before) && list_lakes(&l, before, after);
    ks_map_free(l.context, &l.reported);
    ks_free(l.context, l.changes.items);
    return done;
}

// Building.

static uint32_t pool_of(ks_key key) {
    return (uint32_t)(key.y - KS_PATCH_LAKE) << ID_BITS | (uint32_t)key.x;
}

static ks_span tiles_of_lake(const ks_water_grid *grid, ks_key key) {
    const ks_water_pool *pool = ks_water_pool_of(grid->snapshot, pool_of(key));
    if (!pool) return ks_span_none();
    const ks_span all = ks_lake_tiles(pool);
    const int32_t side = 1 << KS_LAKE_SHIFT;
    const ks_key first = {all.min.x + key.z % (1 << SQUARE_BITS) * side, 0,
                          all.min.z + (key.z >> SQUARE_BITS) * side};
    return ks_span_meet(all, (ks_span){first, {first.x + side - 1, 0, first.z + side - 1}});
}

// None for a key that belongs to a snapshot with a finer grid, and lies beyond this one's reach.
static ks_span tiles_of(const ks_water_grid *grid, ks_key key) {
    if (key.y >= KS_PATCH_LAKE) return tiles_of_lake(grid, key);
    const int32_t shift = shift_of(grid, key.y);
    const int32_t far = (KS_WATER_FAR_TILE >> shift) + 1;
    const ks_span keys = {{-far, KS_PATCH_COLUMNS, -far}, {far, KS_PATCH_SEA, far}};
    return ks_span_holds(keys, key) ? ks_water_patch_tiles(key, shift) : ks_span_none();
}

bool ks_water_patch_build(const karst_snapshot *snapshot, ks_key key, karst_water_mesh **mesh) {
    ks_water_patch patch = {.water = ks_water_open(snapshot)};
    const ks_span tiles = tiles_of(&patch.water.grid, key);
    if (!ks_span_empty(tiles)) {
        const double tile_m = patch.water.grid.column_m * KS_WATER_EDGE;
        patch.origin = (karst_point){tiles.min.x * tile_m, 0.0, tiles.min.z * tile_m};
        if (key.y == KS_PATCH_SEA) ks_water_patch_add_sea(&patch, tiles);
        if (key.y >= KS_PATCH_LAKE) ks_water_patch_add_lake(&patch, pool_of(key), tiles);
        if (key.y == KS_PATCH_COLUMNS) ks_water_patch_add_columns(&patch, tiles);
    }
    return ks_water_patch_finish(&patch, mesh);
}

void ks_water_patch_free(karst_context *context, const karst_water_mesh *mesh) {
    ks_free(context, mesh);
}

#define BATCH 64 // Patches that are built at once.

typedef struct extraction {
    ks_water_grid grid;
    karst_box region;
    karst_water_mesh_fn *take;
    void *user;
    karst_error *error;
    karst_result result;
    size_t count;
    struct {
        ks_key key;
        karst_water_mesh *mesh;
        bool built;
    } batch[BATCH];
} extraction;

static void build_one(void *user, size_t index, int32_t lane) {
    (void)lane;
    extraction *e = user;
    e->batch[index].built =
        ks_water_patch_build(e->grid.snapshot, e->batch[index].key, &e->batch[index].mesh);
}

static bool hand_out(extraction *e) {
    karst_context *context = e->grid.snapshot->context;
    karst_context_for_each(context, e->count, build_one, e);
    for (size_t i = 0; i < e->count; i++) {
        const karst_water_mesh *mesh = e->batch[i].mesh;
        if (e->result == KARST_OK && !e->batch[i].built) e->result = KS_NO_MEMORY(e->error);
        if (e->result == KARST_OK && mesh && ks_boxes_touch(mesh->bounds, e->region))
            e->result = e->take(e->user, mesh, e->error);
        ks_water_patch_free(context, mesh);
    }
    e->count = 0;
    return e->result == KARST_OK;
}

static bool add_to_batch(void *user, ks_key key) {
    extraction *e = user;
    const ks_span tiles = tiles_of(&e->grid, key);
    if (ks_span_empty(tiles) || !ks_boxes_touch(ks_water_tiles_box(&e->grid, tiles), e->region))
        return true;
    e->batch[e->count++].key = key;
    return e->count < BATCH || hand_out(e);
}

karst_result karst_snapshot_extract_water(const karst_snapshot *snapshot, karst_box region,
                                          karst_water_mesh_fn *take, void *user,
                                          karst_error *error) {
    if (!take) return KS_FAIL(error, KARST_ERR_ARGUMENT, "take is NULL");
    extraction e = {.grid = ks_water_grid_of(snapshot),
                    .region = region,
                    .take = take,
                    .user = user,
                    .error = error};
    if (ks_water_patches_changed(NULL, snapshot, add_to_batch, &e))
        hand_out(&e);
    else if (e.result == KARST_OK)
        return KS_NO_MEMORY(error);
    return ks_reads_check(snapshot->context, e.result, error);
}

void karst_water_color(float depth_m, float rgba[4]) {
    static const double shallow[3] = {0.10, 0.38, 0.42}, deep[3] = {0.012, 0.075, 0.19};
    const double depth = ks_fclamp(depth_m, 0.0, 100.0), darkness = 1.0 - ks_exp(-depth / 2.5);
    for (int32_t i = 0; i < 3; i++)
        rgba[i] = (float)(shallow[i] + (deep[i] - shallow[i]) * darkness);
    rgba[3] = (float)(0.45 * (1.0 - ks_exp(-depth / 0.06)) + 0.5 * (1.0 - ks_exp(-depth / 1.5)));
}
