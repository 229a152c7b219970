// work.c: takes tiles in hand, walks between their spans, and stores them again.
#include "water/work.h"

#include <stdlib.h>
#include <string.h>

#include "water/review.h"
#include "water/stream.h"

#define CHUNK 32 // Tiles that are allocated at once.
#define RESTLESS_ROUNDS 12

ks_water ks_water_open(const karst_snapshot *snapshot) {
    return (ks_water){.context = snapshot->context,
                      .grid = ks_water_grid_of(snapshot),
                      .books = ks_water_books_of(snapshot)};
}

static void empty(ks_water *water, ks_live *live) {
    ks_block_release(water->context, live->block);
    ks_free(water->context, live->marks);
    live->marks = NULL;
}

void ks_water_close(ks_water *water) {
    karst_context *context = water->context;
    for (size_t i = 0; i < water->tiles.count; i++) empty(water, water->tiles.items[i]);
    for (size_t i = 0; i < water->chunks.count; i++) ks_free(context, water->chunks.items[i]);
    for (size_t i = 0; i < water->pools.count; i++) ks_free(context, water->pools.items[i]);
    const void *const arrays[] = {water->tiles.items,           water->awake.items,
                                  water->chunks.items,          water->pools.items,
                                  water->reviews.queue.items,   water->reviews.lost.items,
                                  water->reviews.put_off.items, water->broken.items};
    for (size_t i = 0; i < KS_COUNT(arrays); i++) ks_free(context, arrays[i]);
    ks_map_free(context, &water->by_key);
    ks_map_free(context, &water->pools_by_id);
    ks_map_free(context, &water->reviews.queued);
    ks_sampler_free(context, water->sampler);
}

// Tiles.

static void hold(ks_live *live, const ks_block *block, bool owned) {
    live->block = block;
    live->owned = owned;
    live->tile = (ks_water_tile *)ks_block_data(block);
}

static ks_live *new_live(ks_water *water) {
    karst_context *context = water->context;
    const size_t count = water->tiles.count;
    if (!KS_RESERVE(context, water->tiles, count + 1) ||
        !ks_map_reserve(context, &water->by_key, count + 1) ||
        !KS_RESERVE(context, water->chunks, count / CHUNK + 1))
        return NULL;
    if (count / CHUNK == water->chunks.count) {
        ks_live *chunk = ks_alloc_zero(context, KARST_OWNER_SCRATCH, CHUNK, sizeof *chunk);
        if (!chunk) return NULL;
        water->chunks.items[water->chunks.count++] = chunk;
    }
    return water->chunks.items[count / CHUNK] + count % CHUNK;
}

// Takes the block, also on failure.
static ks_live *add(ks_water *water, ks_key key, const ks_block *block, bool owned) {
    ks_live *live = block ? new_live(water) : NULL;
    if (!live) {
        ks_block_release(water->context, block);
        ks_water_need(water, false);
        return NULL;
    }
    live->key = key;
    live->timers = (ks_awake){.x = key.x, .z = key.z};
    hold(live, block, owned);
    ks_map_add(water->context, &water->by_key, ks_map_key(key))->pointer = live;
    water->tiles.items[water->tiles.count++] = live;
    return live;
}

static void spread_cover(ks_water_tile *tile, uint32_t pool) {
    ks_sheet *sheet = ks_sheets_of(tile);
    for (int32_t i = 0; i < KS_WATER_COLUMNS; i++) {
        sheet->pool[i] = sheet->kind[i] ? 0 : pool;
        sheet->part[i] = sheet->pool[i] ? KS_PART_HIGH : 0;
    }
    ks_water_tile_refresh(tile);
}

static ks_live *load(ks_water *water, ks_key key, const ks_block *stored) {
    const ks_water_tile *tile = ks_water_tile_in(stored);
    if (tile && !water->resamples) return add(water, key, ks_block_retain(stored), false);
    const ks_water_cover *cover = ks_cover_in(stored);
    const uint64_t shut = tile ? tile->shut : cover ? ~(uint64_t)0 : 0;
    ks_block *block = ks_water_sample(&water->grid, &water->sampler, key, shut);
    if (block && cover) spread_cover(ks_block_bytes(block), cover->pool);
    return add(water, key, block, true);
}

ks_live *ks_water_in_hand(const ks_water *water, ks_key key) {
    const ks_map_entry *entry = ks_map_find(&water->by_key, ks_map_key(key));
    return entry ? entry->pointer : NULL;
}

static ks_live *fetch(ks_water *water, ks_key key, bool sample) {
    if (water->result != KARST_OK || abs(key.x) > KS_WATER_FAR_TILE ||
        abs(key.z) > KS_WATER_FAR_TILE)
        return NULL;
    ks_live *live = ks_water_in_hand(water, key);
    if (live) return live;
    const ks_block *stored = ks_get(water->grid.snapshot, KS_WATER, key);
    return stored || sample ? load(water, key, stored) : NULL;
}

ks_live *ks_water_find(ks_water *water, ks_key key) {
    return fetch(water, key, false);
}

ks_live *ks_water_get(ks_water *water, ks_key key) {
    return fetch(water, key, true);
}

ks_live *ks_water_beside(ks_water *water, ks_live *live, int32_t side) {
    if (!live->beside[side]) {
        live->beside[side] = ks_water_get(water, ks_key_beside(live->key, side));
        if (live->beside[side]) live->beside[side]->beside[side ^ 2] = live;
    }
    return live->beside[side];
}

ks_live *ks_water_stream_at(ks_water *water, ks_key key) {
    ks_live *live = ks_water_in_hand(water, key);
    const ks_water_tile *tile =
        live ? live->tile : ks_water_tile_in(ks_get(water->grid.snapshot, KS_WATER, key));
    return tile && tile->stream ? ks_water_find(water, key) : NULL;
}

ks_live *ks_water_replace(ks_water *water, ks_key key, ks_block *block) {
    ks_live *live = ks_water_in_hand(water, key);
    if (live) {
        empty(water, live);
        hold(live, block, true);
    } else {
        live = add(water, key, block, true);
    }
    if (live) live->written = live->stale = true;
    return live;
}

bool ks_water_write(ks_water *water, ks_live *live) {
    if (!live->owned) {
        const ks_block *copy =
            ks_block_from(water->context, KARST_OWNER_WATER, live->tile, live->block->size);
        if (!ks_water_need(water, copy != NULL)) return false;
        ks_block_release(water->context, live->block);
        hold(live, copy, true);
    }
    live->written = live->stale = true;
    return true;
}

static bool is_written(const ks_water *water, ks_key key) {
    const ks_live *live = ks_water_in_hand(water, key);
    return live && live->written;
}

const ks_water_cover *ks_water_cover_at(const ks_water *water, ks_key key) {
    const ks_water_cover *cover = ks_cover_in(ks_get(water->grid.snapshot, KS_WATER, key));
    return cover && !is_written(water, key) ? cover : NULL;
}

bool ks_water_is_absent(const ks_water *water, ks_key key) {
    return !ks_get(water->grid.snapshot, KS_WATER, key) && !is_written(water, key);
}

void ks_water_put_cover(ks_water *water, ks_key key, const ks_water_cover *cover) {
    ks_live *live = ks_water_in_hand(water, key);
    if (live && ks_water_write(water, live)) {
        spread_cover(live->tile, cover ? cover->pool : 0);
        live->tile->noted = 0;
        live->written = false;
    }
    ks_water_need(water, cover ? ks_put_bytes(water->draft, KS_WATER, key, cover, sizeof *cover)
                               : ks_put(water->draft, KS_WATER, key, NULL));
}

// Waking.

void ks_water_keep_awake(ks_water *water, ks_live *live) {
    if (!live || water->reviews.mode == KS_REVIEW_QUIET) return;
    if (!live->timers.rounds) {
        if (water->awake.count >= KS_MAX_AWAKE) ks_water_exceed(water);
        if (!live->listed && !KS_WATER_PUSH(water, water->awake, live)) return;
        live->listed = water->unsorted = true;
        live->written |= live->owned; // It is stored whole, or each tick would sample it anew.
    }
    live->timers.rounds = KS_AWAKE_ROUNDS;
    if (live->tile->stream) ks_water_stream_leave(water, live);
}

void ks_water_wake(ks_water *water, ks_live *live) {
    if (water->reviews.mode == KS_REVIEW_QUIET) return;
    ks_water_keep_awake(water, live);
    for (int32_t side = 0; side < KS_SIDES; side++) {
        ks_live *next = ks_water_beside(water, live, side);
        if (next && !next->tile->stream) ks_water_keep_awake(water, next);
    }
}

void ks_water_disturb(ks_water *water, ks_live *live) {
    ks_water_keep_awake(water, live);
    if (!live->timers.rounds) return;
    for (int32_t side = 0; side < KS_SIDES; side++)
        ks_water_keep_awake(water, ks_water_beside(water, live, side));
    live->timers.restless = RESTLESS_ROUNDS;
    live->timers.fresh = KS_FRESH_ROUNDS;
}

// A dry tile must now equal a fresh one, since it will be dropped.
void ks_water_fall_asleep(ks_water *water, ks_live *live) {
    live->timers.rounds = 0;
    if (!ks_water_write(water, live)) return;
    ks_water_tile *tile = live->tile;
    tile->noted = 0;
    for (int32_t i = 0; i < tile->odd_count; i++) ks_odd_pipes_of(tile)[i].flow = 0;
    for (int32_t rank = 0; rank < tile->sheets; rank++) {
        ks_sheet *sheet = ks_sheets_of(tile) + rank;
        memset(sheet->flow, 0, sizeof sheet->flow);
        memset(sheet->last_head, 0, sizeof sheet->last_head);
        memset(sheet->shown_velocity, 0, sizeof sheet->shown_velocity);
        for (int32_t i = 0; i < KS_WATER_COLUMNS; i++) {
            const ks_air air = ks_air_of(tile, rank * 64 + i);
            if (!air.volume) sheet->pressure[i] = 0;
            sheet->shown_depth[i] =
                ks_units_marks(ks_air_top(&air) - air.floor + KS_UNITS_PER_MARK / 2);
        }
    }
}

static int by_row(const void *a, const void *b) {
    const ks_key p = (*(ks_live *const *)a)->key, q = (*(ks_live *const *)b)->key;
    return ks_row_order(p.x, p.z, q.x, q.z);
}

void ks_water_sort_awake(ks_water *water) {
    size_t kept = 0;
    for (size_t i = 0; i < water->awake.count; i++) {
        ks_live *live = water->awake.items[i];
        live->listed = live->timers.rounds > 0;
        if (live->listed)
            water->awake.items[kept++] = live;
        else
            live->timers.restless = live->timers.fresh = 0;
    }
    water->awake.count = kept;
    if (kept && water->unsorted) qsort(water->awake.items, kept, sizeof(ks_live *), by_row);
    water->unsorted = false;
}

// Beginning and finishing.

ks_water ks_water_begin(karst_snapshot *draft) {
    ks_water water = ks_water_open(draft);
    water.draft = draft;
    size_t count;
    const ks_awake *list = ks_water_awake_list(draft, &count);
    if (!count || !ks_water_need(&water, KS_RESERVE(water.context, water.awake, count) &&
                                             KS_RESERVE(water.context, water.tiles, count) &&
                                             ks_map_reserve(water.context, &water.by_key, count)))
        return water;
    for (size_t i = 0; i < count; i++) {
        ks_live *live = ks_water_get(&water, (ks_key){list[i].x, 0, list[i].z});
        if (!live) break;
        live->timers = list[i];
        live->listed = true;
        live->written = live->owned;
        water.awake.items[water.awake.count++] = live;
    }
    return water;
}

static bool store_awake(ks_water *water) {
    ks_water_sort_awake(water);
    const size_t count = water->awake.count;
    ks_block *block = NULL;
    if (count) {
        block = ks_block_new(water->context, KARST_OWNER_WATER, count * sizeof(ks_awake));
        if (!block) return false;
        ks_awake *list = ks_block_bytes(block);
        for (size_t i = 0; i < count; i++) list[i] = water->awake.items[i]->timers;
    } else {
        water->books.clock = 0;
    }
    return ks_put(water->draft, KS_WATER_SETTINGS, ks_record_key(KS_RECORD_AWAKE), block);
}

static bool store_tile(ks_water *water, ks_live *live) {
    ks_water_tile *tile = live->tile;
    if (live->stale) ks_water_tile_refresh(tile);
    const bool kept = live->timers.rounds || tile->coast || tile->shut || tile->stream ||
                      tile->pooled || ks_water_tile_volume(tile);

    // One that has just been stepped is not worth comparing with what it was.
    if (live->timers.rounds && live->active)
        return ks_tree_put(water->context, KARST_OWNER_WATER, &water->draft->trees[KS_WATER],
                           live->key, ks_block_retain(live->block));
    return ks_put(water->draft, KS_WATER, live->key, kept ? ks_block_retain(live->block) : NULL);
}

static bool store_pool(ks_water *water, const ks_live_pool *pool) {
    const ks_key key = ks_id_key(KS_RECORD_POOL, pool->id);
    if (pool->is.spans <= 0) return ks_put(water->draft, KS_WATER_SETTINGS, key, NULL);
    return ks_put_bytes(water->draft, KS_WATER_SETTINGS, key, &pool->is, sizeof pool->is);
}

static bool store(ks_water *water) {
    for (size_t i = 0; i < water->tiles.count; i++)
        if (water->tiles.items[i]->written && !store_tile(water, water->tiles.items[i]))
            return false;
    for (size_t i = 0; i < water->pools.count; i++)
        if (water->pools.items[i]->written && !store_pool(water, water->pools.items[i]))
            return false;
    return store_awake(water) && ks_water_books_put(water->draft, &water->books);
}

karst_result ks_water_store(ks_water *water, karst_result result, karst_error *error) {
    if (result == KARST_OK) ks_water_streams_mend(water);
    if (water->result == KARST_ERR_LIMIT)
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "too much water would move at once: fill a basin, or use the sea");
    if (water->result != KARST_OK || (result == KARST_OK && !store(water)))
        return KS_NO_MEMORY(error);
    return result;
}

karst_result ks_water_finish(ks_water *water, karst_result result, karst_error *error) {
    result = ks_water_store(water, result, error);
    ks_water_close(water);
    return result;
}

// Spans.

void ks_water_lay(ks_water *water, ks_place place, int64_t volume, int64_t level) {
    if (!ks_water_write(water, place.live)) return;
    const int64_t kept = ks_min64(volume, KS_MAX_VOLUME);
    ks_water_book(water, KS_DISPLACED, volume - kept);
    ks_air_set(place.live->tile, place.air, kept, level);
}

void ks_water_set(ks_water *water, ks_place place, int64_t volume, int64_t level) {
    ks_water_lay(water, place, volume, level);
    ks_water_disturb(water, place.live);
}

int64_t *ks_water_mark(ks_water *water, ks_place place) {
    ks_live *live = place.live;
    if (!live->marks)
        live->marks = ks_alloc_zero(water->context, KARST_OWNER_SCRATCH,
                                    (size_t)ks_air_count(live->tile), sizeof *live->marks);
    return ks_water_need(water, live->marks != NULL) ? live->marks + place.air : NULL;
}

bool ks_water_visit(ks_water *water, ks_place place) {
    int64_t *mark = ks_water_mark(water, place);
    if (!mark || *mark == water->search) return false;
    *mark = water->search;
    return true;
}

bool ks_water_seen(ks_water *water, ks_place place) {
    const int64_t *mark = ks_water_mark(water, place);
    return !mark || *mark == water->search;
}

int32_t ks_water_exits_to(ks_water *water, ks_place place, int32_t side, ks_exit *exits) {
    ks_live *other = ks_column_on_edge(place.air & 63, side)
                         ? ks_water_beside(water, place.live, side)
                         : place.live;
    if (!other) return 0;
    ks_opening found[KS_MAX_PIPES];
    const int32_t count = ks_air_openings(place.live->tile, place.air, side, other->tile, found);
    for (int32_t i = 0; i < count; i++)
        exits[i] = (ks_exit){
            {other, found[i].air}, ks_marks_units(found[i].sill), ks_marks_units(found[i].lintel)};
    return count;
}

int32_t ks_water_exits(ks_water *water, ks_place place, ks_exit exits[KS_MAX_EXITS]) {
    int32_t count = 0;
    for (int32_t side = 0; side < KS_SIDES; side++)
        count += ks_water_exits_to(water, place, side, exits + count);
    return count;
}

ks_place ks_water_locate(ks_water *water, karst_point point, bool sample) {
    ks_key column;
    if (!ks_column_at(&water->grid, point, &column)) return (ks_place){NULL, 0};
    ks_live *live = fetch(water, ks_tile_of_column(column.x, column.z), sample);
    const int32_t air = live ? ks_air_holding(live->tile, ks_column_index(column.x, column.z),
                                              ks_m_units(point.y), ks_m_units(water->grid.column_m))
                             : -1;
    return (ks_place){air < 0 ? NULL : live, air};
}

// Pools.

ks_live_pool *ks_water_pool_get(ks_water *water, uint32_t id) {
    if (water->last_pool && water->last_pool->id == id) return water->last_pool;
    ks_map_entry *entry = ks_map_add(water->context, &water->pools_by_id, KS_MAP_NOT_ZERO | id);
    if (entry && !entry->pointer &&
        KS_RESERVE(water->context, water->pools, water->pools.count + 1)) {
        ks_live_pool *pool = ks_alloc_zero(water->context, KARST_OWNER_SCRATCH, 1, sizeof *pool);
        const ks_water_pool *stored = ks_water_pool_of(water->grid.snapshot, id);
        if (pool) {
            if (stored) pool->is = *stored;
            pool->id = id;
            water->pools.items[water->pools.count++] = entry->pointer = pool;
        }
    }
    water->last_pool = entry ? entry->pointer : NULL;
    ks_water_need(water, water->last_pool != NULL);
    return water->last_pool;
}

int32_t ks_water_new_id(ks_water *water) {
    const karst_snapshot *snapshot = water->grid.snapshot;
    int32_t *id = &water->books.last_id;
    do *id = *id % KS_MAX_ID + 1;
    while (ks_water_pool_of(snapshot, (uint32_t)*id) ||
           ks_get(snapshot, KS_WATER_SETTINGS, ks_id_key(KS_RECORD_STREAM, *id)));
    return *id;
}

int64_t ks_water_head(ks_water *water, const ks_air *air) {
    if (air->kind == KS_AIR_SEA) return water->grid.sea_level;
    if (!air->pool) return ks_air_head(air);
    const ks_live_pool *pool = ks_water_pool_get(water, air->pool);
    return pool && pool->is.spans > 0 ? ks_max64(pool->is.level, air->floor) : air->floor;
}
