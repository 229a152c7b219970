// aside.c: keeps buried water by tile, and lakes that have lost their shores whole.
#include "water/aside.h"

#include <stdlib.h>
#include <string.h>

#include "land/plane.h"
#include "water/basin.h"
#include "water/pour.h"
#include "water/touch.h"

// Buried water.

static ks_key aside_key(ks_key tile) {
    return (ks_key){tile.x, KS_RECORD_ASIDE, tile.z};
}

void ks_asides_read(const ks_water *water, ks_key tile, ks_asides *asides) {
    const ks_block *block = ks_get(water->grid.snapshot, KS_WATER_SETTINGS, aside_key(tile));
    asides->count = block ? block->size / sizeof(ks_aside) : 0;
    if (block) memcpy(asides->items, ks_block_data(block), block->size);
}

void ks_asides_put(ks_water *water, ks_key tile, const ks_asides *asides) {
    ks_aside kept[KS_MAX_ASIDE];
    size_t count = 0;
    for (size_t i = 0; i < asides->count; i++)
        if (asides->items[i].volume) kept[count++] = asides->items[i];
    ks_water_need(water, count ? ks_put_bytes(water->draft, KS_WATER_SETTINGS, aside_key(tile),
                                              kept, count * sizeof *kept)
                               : ks_put(water->draft, KS_WATER_SETTINGS, aside_key(tile), NULL));
}

// Water of about one level shares an entry. Past the last entry, all does.
void ks_asides_add(ks_water *water, ks_asides *asides, ks_aside aside) {
    ks_water_book(water, KS_DISPLACED, aside.volume);
    size_t at = 0;
    while (at < asides->count && at + 1 < KS_MAX_ASIDE &&
           llabs(asides->items[at].level - aside.level) > KS_LIP)
        at++;
    if (at == asides->count)
        asides->items[asides->count++] = (ks_aside){0, 0, aside.bottom, aside.level};
    ks_aside *entry = asides->items + at;
    entry->columns |= aside.columns;
    entry->volume = ks_min64(entry->volume + aside.volume, (int64_t)1 << 48);
    entry->bottom = ks_min64(entry->bottom, aside.bottom);
    entry->level = ks_max64(entry->level, aside.level);
}

static int64_t take_from(ks_water *water, ks_aside *aside, int64_t most) {
    const uint64_t booked = water->books.accounts[KS_DISPLACED];
    const int64_t taken = ks_clamp64(most, 0, aside->volume);
    aside->volume -= taken;
    ks_water_book(water, booked >= (uint64_t)taken ? KS_DISPLACED : KS_POURED,
                  booked >= (uint64_t)taken ? -taken : taken);
    return taken;
}

int64_t ks_asides_take(ks_water *water, ks_asides *asides, int64_t most) {
    int64_t taken = 0;
    for (size_t i = 0; i < asides->count; i++)
        taken += take_from(water, asides->items + i, most - taken);
    return taken;
}

void ks_asides_give_back(ks_water *water, ks_asides *asides, ks_water_tile *tile, int32_t air) {
    for (ks_aside *aside = asides->items; aside < asides->items + asides->count; aside++) {
        const ks_air now = ks_air_of(tile, air);
        if (!ks_air_is_free(&now) || !(aside->columns >> (air & 63) & 1) ||
            now.ceiling <= aside->bottom)
            continue;
        const int64_t room = ks_min64(ks_air_room(&now, aside->level), KS_MAX_VOLUME) - now.volume;
        const int64_t taken = take_from(water, aside, room);
        if (taken) ks_air_set(tile, air, now.volume + taken, aside->level);
    }
}

// Whole lakes.

// A lake holds if its basin takes no more than this share of it beyond what it has.
static int64_t most_room(int64_t volume) {
    return volume + volume / 4;
}

// The span that would hold the lake in one of its columns, or none if its bed has risen there.
static ks_place place_of(ks_water *water, const ks_lake_aside *lake, int32_t column) {
    const double width = water->grid.column_m;
    const karst_point at = {lake->columns[column].x * width, ks_units_m(lake->level),
                            lake->columns[column].z * width};
    const ks_place place = ks_water_locate(water, at, true);
    return place.live && ks_air_at(place).floor + KS_LIP < lake->level ? place
                                                                       : (ks_place){NULL, 0};
}

// Keeps a column from each share of the lake's tiles, in case the one by the gap is buried later.
static void note_column(ks_lake_aside *lake, size_t tile, size_t tiles, ks_key column) {
    for (size_t i = 1; i < KS_LAKE_COLUMNS; i++) {
        if (tile * KS_LAKE_COLUMNS > i * tiles) continue;
        lake->columns[i].x = column.x;
        lake->columns[i].z = column.z;
    }
}

typedef struct lifting {
    ks_water water;  // On the old ground.
    ks_water ground; // The new ground, dry.
    ks_map tried;
} lifting;

static void take_out(lifting *l, ks_live_pool *pool, ks_lake_aside lake) {
    ks_water *water = &l->water;
    ks_keys tiles = {0};
    ks_water_pool_list(water, pool, &tiles);
    lake.volume = 0;
    for (size_t i = 0; i < tiles.count && water->result == KARST_OK; i++) {
        const ks_water_cover *cover = ks_water_cover_at(water, tiles.items[i]);
        if (cover && cover->pool == pool->id && !water->grid.settings.sea) {
            note_column(&lake, i, tiles.count, ks_column_in_tile(tiles.items[i], 0));
            lake.volume += ks_water_pool_drop_cover(water, tiles.items[i], *cover);
            ks_water_put_cover(water, tiles.items[i], NULL);
            continue;
        }
        ks_live *live = ks_water_find(water, tiles.items[i]);
        for (ks_place place = {live, 0}; live && place.air < ks_air_count(live->tile);
             place.air++) {
            if (ks_pool_at(place) != pool->id) continue;
            if (ks_air_at(place).floor + KS_LIP < lake.level &&
                ks_air_at(place).ceiling > lake.level)
                note_column(&lake, i, tiles.count, ks_column_of(place));
            ks_water_pool_leave(water, place);
            lake.volume += ks_air_at(place).volume;
            ks_water_lay(water, place, 0, -KS_MAX_HEAD);
        }

        // Water that was only held up by the lake must find out.
        if (live && (live->tile->stream || ks_water_tile_volume(live->tile)))
            ks_water_disturb(water, live);
    }
    ks_free(water->context, tiles.items);
    ks_water_book(water, KS_DISPLACED, lake.volume);
    ks_water_need(water, ks_put_bytes(water->draft, KS_WATER_SETTINGS,
                                      ks_id_key(KS_RECORD_LAKE, pool->id), &lake, sizeof lake));
}

static void try_pool(lifting *l, ks_place member) {
    ks_water *water = &l->water;
    ks_live_pool *pool = ks_water_pool_get(water, ks_pool_at(member));
    if (!pool) return;
    const ks_key column = ks_column_of(member);
    const ks_water_pool *is = &pool->is;
    ks_lake_aside lake = {is->volume, is->level, {{0}}, is->min_x, is->min_z, is->max_x, is->max_z};
    for (int32_t i = 0; i < KS_LAKE_COLUMNS; i++) {
        lake.columns[i].x = column.x;
        lake.columns[i].z = column.z;
    }
    const ks_place start = place_of(&l->ground, &lake, 0);
    if (!start.live) return;
    ks_map_entry *entry = ks_map_add(water->context, &l->tried, KS_MAP_NOT_ZERO | pool->id);
    if (!ks_water_need(water, entry != NULL) || entry->number++) return;
    if (ks_water_fill(&l->ground, start, lake.level, most_room(lake.volume)).fault)
        take_out(l, pool, lake);
}

// Looks for a pool beside land that stood over it, and no longer does.
static void try_tile(lifting *l, ks_key key) {
    ks_water *water = &l->water;
    ks_live *live = ks_water_cover_at(water, key) ? NULL : ks_water_find(water, key);
    ks_exit exits[KS_MAX_EXITS];
    for (ks_place place = {live, 0}; live && place.air < KS_WATER_COLUMNS; place.air++) {
        const ks_air air = ks_air_at(place);
        const int32_t count = air.pool ? ks_water_exits(water, place, exits) : 0;
        for (int32_t i = 0; i < count && ks_pool_at(place); i++) {
            const ks_place to = exits[i].to;
            if (ks_pool_at(to) || to.air >= KS_WATER_COLUMNS) continue;
            const ks_live *now = ks_water_get(&l->ground, to.live->key);
            const int64_t floor = now ? ks_air_of(now->tile, to.air).floor : KS_MAX_HEAD;
            if (floor < ks_air_at(to).floor && floor + KS_LIP < ks_water_head(water, &air))
                try_pool(l, place);
        }
    }
}

static bool is_new(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)user, (void)key, (void)after;
    return !before;
}

karst_result ks_lakes_lift(karst_snapshot *lifted, const karst_snapshot *draft,
                           karst_error *error) {
    // A new spline or a modifier that opens a lake is meant to, so its water runs out.
    const bool by_old_splines =
        !ks_tree_diff(lifted->trees[KS_SPLINES], draft->trees[KS_SPLINES], is_new, NULL);
    if ((!by_old_splines && lifted->trees[KS_LAYERS] == draft->trees[KS_LAYERS]) ||
        lifted->trees[KS_HEIGHTS] == draft->trees[KS_HEIGHTS] ||
        !ks_tree_any(lifted->trees[KS_WATER_SETTINGS], ks_record_keys(KS_RECORD_POOL)))
        return KARST_OK;
    karst_snapshot *dry = ks_draft_of(draft);
    if (!dry) return KS_NO_MEMORY(error);
    ks_put_tree(dry, KS_WATER, NULL);
    lifting l = {ks_water_begin(lifted), ks_water_open(dry), {0}};
    ks_touched touched = {.grid = ks_water_grid_of(draft)};
    ks_water_need(&l.water, ks_touched_find(&touched, lifted));
    for (size_t i = 0; i < touched.tiles.count && l.water.result == KARST_OK; i++)
        try_tile(&l, touched.tiles.items[i]);
    ks_water_need(&l.water, l.ground.result == KARST_OK);
    ks_touched_free(&touched);
    ks_map_free(dry->context, &l.tried);
    ks_water_close(&l.ground);
    karst_snapshot_release(dry);
    return ks_water_finish(&l.water, KARST_OK, error);
}

typedef struct returning {
    const karst_snapshot *before;
    ks_water water;
} returning;

static bool stop(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    const ks_span *near = user;
    return !ks_span_holds(*near, key);
}

static ks_place deepest_place(ks_water *water, const ks_lake_aside *lake) {
    ks_place deepest = {NULL, 0};
    for (int32_t i = 0; i < KS_LAKE_COLUMNS; i++) {
        const ks_place place = place_of(water, lake, i);
        if (place.live && (!deepest.live || ks_air_at(place).floor < ks_air_at(deepest).floor))
            deepest = place;
    }
    return deepest;
}

static bool try_return(void *user, ks_key key, const ks_block *block) {
    returning *r = user;
    ks_water *water = &r->water;
    const ks_lake_aside *lake = ks_block_data(block);

    // Only a change by its shore can have mended it. It may have several gaps by now.
    const ks_span tiles = {{lake->min_x, 0, lake->min_z}, {lake->max_x, 0, lake->max_z}};
    const karst_box box = ks_water_tiles_box(&water->grid, tiles);
    ks_span near = ks_span_grow(ks_tiles_of(ks_box_rect(water->grid.layout, box), 0, 0), 1);
    if (!ks_get(r->before, KS_WATER_SETTINGS, key) ||
        ks_tree_diff(r->before->trees[KS_HEIGHTS], water->draft->trees[KS_HEIGHTS], stop, &near))
        return true;
    const ks_place start = deepest_place(water, lake);
    if (!start.live) return true;
    const ks_basin basin = ks_water_fill(water, start, lake->level, most_room(lake->volume));
    if (basin.fault) return true;

    // A bed that has been dug meanwhile lowers the level, as it would have under the water.
    const int64_t excess = basin.amount - lake->volume;
    const int64_t amount = basin.amount - (excess > 0 ? ks_water_pump(water, start, excess) : 0);
    ks_aside aside = {0, lake->volume, 0, 0};
    ks_water_book(water, KS_POURED, amount - take_from(water, &aside, amount));
    return ks_water_need(water, ks_put(water->draft, KS_WATER_SETTINGS, key, NULL));
}

karst_result ks_lakes_return(const karst_snapshot *before, karst_snapshot *draft,
                             karst_error *error) {
    if (!ks_tree_any(draft->trees[KS_WATER_SETTINGS], ks_record_keys(KS_RECORD_LAKE)))
        return KARST_OK;
    returning r = {before, ks_water_begin(draft)};
    ks_tree *records = ks_tree_retain(draft->trees[KS_WATER_SETTINGS]);
    ks_tree_visit(records, ks_record_keys(KS_RECORD_LAKE), try_return, &r);
    ks_tree_release(draft->context, records);
    ks_water_review_all(&r.water);
    return ks_water_finish(&r.water, KARST_OK, error);
}
