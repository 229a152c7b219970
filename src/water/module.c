// module.c: tells the world and the saver about the water.
#include "water/module.h"

#include "water/codec.h"
#include "water/follow.h"
#include "water/format1.h"
#include "water/touch.h"
#include "water/trail.h"

// Extents.

static void widen_to(karst_box *box, int64_t low, int64_t high) {
    box->min.y = ks_fmin(box->min.y, ks_units_m(low));
    box->max.y = ks_fmax(box->max.y, ks_units_m(high));
}

// The snapshot may no longer have the pool, and then the water may have stood at any height.
static int64_t level_of(const karst_snapshot *snapshot, uint32_t id) {
    const ks_water_pool *pool = ks_water_pool_of(snapshot, id);
    return pool ? pool->level : ks_m_units(ks_layout_of(snapshot)->high);
}

static void widen_heights(const ks_water_grid *grid, const ks_block *block, karst_box *box) {
    const ks_water_cover *cover = ks_cover_in(block);
    if (cover) widen_to(box, ks_m_units(grid->layout->low), level_of(grid->snapshot, cover->pool));
    const ks_water_tile *tile = ks_water_tile_in(block);
    int64_t low = KS_MAX_HEAD, high = -KS_MAX_HEAD;
    uint32_t pool = 0;
    for (int32_t i = 0; tile && i < ks_air_count(tile); i++) {
        const ks_air air = ks_air_of(tile, i);
        if (air.kind > KS_AIR_SEA) continue;
        low = ks_min64(low, air.floor);
        high = ks_max64(high, air.kind ? grid->sea_level : ks_air_top(&air));
        if (air.pool && air.pool != pool)
            high = ks_max64(high, level_of(grid->snapshot, pool = air.pool));
    }
    if (low <= high) widen_to(box, low, high);
}

static karst_box tile_extent(const karst_snapshot *snapshot, ks_key key, const ks_block *before,
                             const ks_block *after) {
    const ks_water_grid grid = ks_water_grid_of(snapshot);
    karst_box box = ks_water_tiles_box(&grid, (ks_span){key, key});
    box.min.y = HUGE_VAL;
    box.max.y = -HUGE_VAL;
    widen_heights(&grid, before, &box);
    widen_heights(&grid, after, &box);
    if (ks_box_empty(box)) box.min.y = box.max.y = grid.layout->floor;
    return box;
}

// A pool counts once its level has visibly moved. Tiles that join or leave it count by themselves.
static karst_box pool_extent(const ks_water_grid *grid, const ks_water_pool *was,
                             const ks_water_pool *is) {
    if (!was || !is || was->shown == is->shown) return ks_box_none();
    karst_box box = ks_water_tiles_box(grid, ks_water_pool_tiles(is));
    box.min.y = ks_units_m(ks_min64(was->shown, is->shown));
    box.max.y = ks_units_m(ks_max64(was->shown, is->shown));
    return box;
}

// The ledger and the list of awake tiles change with every step, and take up no space.
static karst_box record_extent(const karst_snapshot *snapshot, ks_key key, const ks_block *before,
                               const ks_block *after) {
    const ks_water_grid grid = ks_water_grid_of(snapshot);
    if (key.y == KS_RECORD_SETTINGS) return karst_box_all();
    if (key.y == KS_RECORD_SEA) return ks_water_land_tile_box(&grid, key);
    if (key.y == KS_RECORD_POOL)
        return pool_extent(&grid, ks_block_data(before), ks_block_data(after));
    karst_box box = ks_box_none();
    const ks_water_source *sources[] = {ks_block_data(before), ks_block_data(after)};
    for (size_t i = 0; key.y == KS_RECORD_SOURCE && i < KS_COUNT(sources); i++)
        if (sources[i]) box = ks_box_join(box, (karst_box){sources[i]->at, sources[i]->at});
    return box;
}

static karst_box no_extent(const karst_snapshot *snapshot, ks_key key, const ks_block *before,
                           const ks_block *after) {
    (void)snapshot, (void)key, (void)before, (void)after;
    return ks_box_none();
}

// Checks.

static bool memo_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    (void)snapshot;
    if (key.y == KS_MEMO_TRAIL) return ks_footprint_valid(key, block);
    if (key.x || key.z) return false;
    if (key.y == KS_MEMO_FORMAT1) return block->size == sizeof(uint64_t);
    if (key.y != KS_MEMO_THROUGH || block->size != KS_ACCOUNTS * sizeof(uint64_t)) return false;
    ks_water_books books = {0};
    for (int32_t i = 0; i < KS_ACCOUNTS; i++)
        books.accounts[i] = ((const uint64_t *)ks_block_data(block))[i];
    return !ks_water_books_balance(&books);
}

static bool add_volume(void *user, ks_key key, const ks_block *block) {
    const ks_water_tile *tile = key.y == KS_RECORD_POOL ? NULL : ks_water_tile_in(block);
    if (key.y == KS_RECORD_POOL)
        *(uint64_t *)user += (uint64_t)((const ks_water_pool *)ks_block_data(block))->volume;
    else if (tile)
        *(uint64_t *)user += (uint64_t)ks_water_tile_volume(tile);
    return (*(uint64_t *)user >> 61) == 0; // So that no sum of volumes can overflow.
}

static karst_result check(const karst_snapshot *snapshot, karst_error *error) {
    const ks_water_books books = ks_water_books_of(snapshot);
    const ks_tree *records = snapshot->trees[KS_WATER_SETTINGS];
    uint64_t held = 0;
    if (!ks_tree_visit(snapshot->trees[KS_WATER], ks_span_all(), add_volume, &held) ||
        !ks_tree_visit(records, ks_record_keys(KS_RECORD_POOL), add_volume, &held) ||
        held != ks_water_books_balance(&books))
        return KS_FAIL(error, KARST_ERR_DAMAGED, "the water does not match its ledger");
    if (ks_tree_any(records, ks_source_keys(books.last_source + 1)))
        return KS_FAIL(error, KARST_ERR_DAMAGED,
                       "a spring or drain has an id that was never given");
    return KARST_OK;
}

static karst_result derive(const karst_snapshot *before, karst_snapshot *draft,
                           karst_error *error) {
    (void)before;
    KS_TRY(ks_format1_water_derive(draft, error));
    return ks_trail_check(draft) ? KARST_OK : KS_NO_MEMORY(error);
}

static const ks_stored stored[] = {
    {KS_WATER_SETTINGS, KS_TAG('W', 'R', 'E', 'C'), "water settings", KARST_CHANGE_WATER,
     KS_MAX_STREAM_BYTES, ks_water_record_valid, record_extent, NULL},
    {KS_WATER, KS_TAG('W', 'T', 'I', 'L'), "water", KARST_CHANGE_WATER, KS_WATER_TILE_MAX_BYTES,
     ks_water_tile_valid, tile_extent, &ks_water_tile_codec},
    {KS_WATER_MEMO, KS_TAG('W', 'M', 'E', 'M'), "water's memos", KARST_CHANGE_WATER,
     KS_MAX_FOOTPRINT_BYTES, memo_valid, no_extent, NULL},
    {KS_FORMAT1_WATER_SETTINGS, KS_TAG('W', 'S', 'E', 'T'), "water settings of format 1",
     KARST_CHANGE_WATER, KS_FORMAT1_RECORD_MAX_BYTES, ks_format1_record_valid, no_extent, NULL},
    {KS_FORMAT1_WATER, KS_TAG('W', 'A', 'T', 'R'), "water of format 1", KARST_CHANGE_WATER,
     KS_FORMAT1_TILE_MAX_BYTES, ks_format1_tile_valid, no_extent, &ks_format1_tile_codec},
};

const ks_module ks_water_module = {stored, KS_COUNT(stored), NULL, check, ks_water_follow, derive};
