// rehouse.c: new spans take the old water that they overlap. The rest is pushed aside, starting
// only from air that it touched before the edit, so it never jumps a wall.
#include "water/rehouse.h"

#include <string.h>

#include "water/aside.h"
#include "water/enclosure.h"
#include "water/pour.h"
#include "water/sea.h"

#define SWELL 104858 // Water that is pushed aside raises the surface around it by up to 10 cm.
#define MAX_COLUMN_PIPES (2 * KS_MAX_PIPES)

typedef struct rehousing {
    ks_water old, now;
    bool everything, setting;
    ks_map enclosed;   // The columns that have been cut off from the sea, by tile.
    ks_places changed; // New spans that are not as they were.
    ks_places evicted; // Spans of `old`, each marked with the water that found no new span.
    ks_places group, seeds, swell;
    KS_VEC(ks_live *) stopped; // Tiles in which a flow has been blocked.
} rehousing;

// Whole tiles of unedited landscape, which are most of a lake.

static bool is_near_sea(const ks_water *water, ks_key key) {
    return ks_sea_near(&water->grid, ks_water_tiles_box(&water->grid, (ks_span){key, key}));
}

static bool follow_cover(rehousing *f, ks_key key, ks_water_cover cover, const ks_lake_bed *bed) {
    ks_water *water = &f->now;
    ks_live_pool *pool = ks_water_pool_get(water, cover.pool);
    if (!pool || (cover.floors == bed->floors && cover.highest == bed->highest)) return true;
    const int64_t level = pool->is.level;
    const bool deep = ks_bed_is_under(bed, level);
    if (!deep && !(f->setting && ks_marks_units(bed->lowest) >= level)) return false;

    int64_t amount = ks_water_pool_drop_cover(water, key, cover);
    cover = (ks_water_cover){0, bed->highest, bed->floors};
    if (f->setting) {
        const int64_t room = deep ? ks_cover_room(&cover, level) : 0;
        ks_asides asides;
        ks_asides_read(water, key, &asides);
        if (amount > room)
            ks_asides_add(water, &asides,
                          (ks_aside){~(uint64_t)0, amount - room, -KS_MAX_HEAD, level});
        amount = amount > room ? room : amount + ks_asides_take(water, &asides, room - amount);
        ks_asides_put(water, key, &asides);
    }
    if (deep)
        ks_water_pool_cover(water, pool, key, cover, amount);
    else
        ks_water_put_cover(water, key, NULL);
    return true;
}

static bool bring_back_cover(rehousing *f, ks_key key, const ks_lake_bed *bed) {
    ks_water *water = &f->now;
    ks_asides asides;
    ks_asides_read(water, key, &asides);
    const ks_aside *aside = asides.items;
    if (asides.count != 1 || ~aside->columns) return false;
    if (ks_marks_units(bed->lowest) >= aside->level) return true;
    if (!ks_bed_is_under(bed, aside->level) ||
        ks_cover_room(&(ks_water_cover){0, 0, bed->floors}, aside->level) > aside->volume)
        return false;
    ks_asides_take(water, &asides, ks_water_flood_bed(water, key, bed, aside->level, 0));
    ks_asides_put(water, key, &asides);
    return true;
}

// False if the tile must be followed span by span.
static bool follow_whole(rehousing *f, ks_key key, uint64_t enclosed) {
    ks_water *water = &f->now;
    const ks_water_cover *cover = ks_water_cover_at(water, key);
    ks_lake_bed bed;
    if (!(cover || ks_water_is_absent(water, key)) || ks_water_in_hand(water, key) ||
        !ks_water_bed(&water->grid, key, &bed))
        return false;
    if (!is_near_sea(water, key) && !is_near_sea(&f->old, key))
        return cover ? follow_cover(f, key, *cover, &bed)
                     : f->setting && bring_back_cover(f, key, &bed);
    if (cover || ~enclosed || f->everything || !ks_bed_is_under(&bed, water->grid.sea_level))
        return false;
    ks_water_book(water, KS_FROM_SEA,
                  ks_water_flood_bed(water, key, &bed, water->grid.sea_level, 0));
    return true;
}

// Spans.

// The span of the new tile that is the same as an old one, or -1.
static int32_t twin_of(const ks_air *old, int32_t column, const ks_water_tile *tile) {
    for (int32_t i = column; i < ks_air_count(tile); i += KS_WATER_COLUMNS) {
        const ks_air air = ks_air_of(tile, i);
        if (air.floor == old->floor && air.ceiling == old->ceiling && air.kind == old->kind &&
            air.shoulder == old->shoulder && air.share == old->share)
            return i;
    }
    return -1;
}

// Gives water that stood in an old span up to `head` to the spans of its column that it overlaps.
// Returns the rest. The sea has as much as they take.
static int64_t share_out(rehousing *f, const ks_air *old, int32_t column, int64_t head,
                         ks_water_tile *tile) {
    const bool sea = old->kind == KS_AIR_SEA;
    const int64_t top = ks_min64(head, old->ceiling);
    int64_t rest = old->volume;
    for (int32_t i = ks_air_count(tile) - KS_WATER_COLUMNS + column; i >= 0;
         i -= KS_WATER_COLUMNS) {
        const ks_air air = ks_air_of(tile, i);
        if (air.kind == KS_AIR_NONE || air.pool || (sea && air.kind)) continue;
        int64_t share = ks_air_room(&air, top) - ks_air_room(&air, old->floor);
        if (share <= 0) continue;

        // A span that still has the old surface also takes what rounding would leave.
        if (!sea && rest - share <= KS_WHOLE && top < air.ceiling) share = rest;
        share = ks_min64(sea ? share : ks_min64(share, rest), KS_MAX_VOLUME - air.volume);
        if (sea)
            ks_water_book(&f->now, KS_FROM_SEA, share);
        else
            rest -= share;
        if (air.kind)
            ks_water_book_exit(&f->now, &air, share);
        else
            ks_air_set(tile, i, air.volume + share, head);
    }
    return rest;
}

static void rehouse_span(rehousing *f, ks_place old, ks_water_tile *tile, ks_asides *asides) {
    ks_air air = ks_air_at(old);
    const int32_t column = old.air & 63;
    // Ground built over the sea leaves water under it. A sea that has moved leaves none.
    if (air.kind == KS_AIR_SEA ? f->everything || !(tile->sea_columns >> column & 1)
                               : !air.volume && !air.pool)
        return;
    const int64_t head = ks_water_head(&f->old, &air);
    if (air.pool) air.volume = ks_water_pool_drop(&f->now, old.live->key, &air);
    const int64_t rest = share_out(f, &air, column, head, tile);
    if (!rest) return;
    if (f->setting) {
        ks_asides_add(&f->now, asides, (ks_aside){(uint64_t)1 << column, rest, air.floor, head});
        return;
    }
    int64_t *mark = ks_water_mark(&f->old, old);
    if (mark && KS_WATER_PUSH(&f->now, f->evicted, old)) *mark = rest;
}

// Pipes.

typedef struct own_pipe {
    int32_t from, side, sill, lintel;
    int32_t *flow;
} own_pipe;

static int32_t list_pipes(const ks_water_tile *tile, int32_t column, own_pipe *pipes) {
    int32_t count = 0;
    for (int32_t air = column; air < ks_air_count(tile); air += KS_WATER_COLUMNS) {
        ks_sheet *s = ks_sheet_of(tile, air);
        for (int32_t axis = 0; axis < 2; axis++)
            if (s->sill[axis][column] < KS_SKY)
                pipes[count++] = (own_pipe){air, axis, s->sill[axis][column],
                                            s->lintel[axis][column], &s->flow[axis][column]};
    }
    for (int32_t i = 0; i < tile->odd_count && count < MAX_COLUMN_PIPES; i++) {
        ks_odd_pipe *p = ks_odd_pipes_of(tile) + i;
        if ((p->from & 63) == column)
            pipes[count++] = (own_pipe){p->from, p->side, p->sill, p->lintel, &p->flow};
    }
    return count;
}

// Marks the spans whose pipes are not as they were. True if such a pipe had a flow.
static bool inherit_flows(const ks_water_tile *old, ks_water_tile *tile, int32_t column,
                          bool *kept) {
    own_pipe was[MAX_COLUMN_PIPES], is[MAX_COLUMN_PIPES];
    const int32_t old_count = list_pipes(old, column, was), count = list_pipes(tile, column, is);
    uint64_t matched = 0;
    bool stopped = false;
    for (const own_pipe *p = was; p < was + old_count; p++) {
        const own_pipe *q = is;
        while (q < is + count &&
               (q->side != p->side || *q->flow || q->sill >= p->lintel || q->lintel <= p->sill))
            q++;
        const bool found = q < is + count,
                   same = found && q->sill == p->sill && q->lintel == p->lintel;
        if (found) *q->flow = *p->flow;
        if (same) matched |= (uint64_t)1 << (q - is);
        stopped |= !same && *p->flow;
    }
    for (int32_t i = 0; i < count; i++)
        if (!(matched >> i & 1)) kept[is[i].from] = false;
    return stopped;
}

// Tiles.

static void move_in(rehousing *f, ks_live *old, ks_water_tile *tile, bool *kept) {
    ks_water *water = &f->now;
    bool twinned[KS_WATER_COLUMNS * KS_MAX_AIRS] = {false};
    tile->stream = old->tile->stream;
    tile->noted = old->tile->noted;
    for (ks_place place = {old, 0}; place.air < ks_air_count(old->tile); place.air++) {
        const ks_air air = ks_air_at(place);
        const int32_t twin = air.kind == KS_AIR_NONE ? -1 : twin_of(&air, place.air & 63, tile);
        twinned[place.air] = twin >= 0;
        if (twin < 0) continue;
        ks_air_copy_water(old->tile, place.air, tile, twin);
        kept[twin] = true;
        if (air.pool) ks_water_doubt_links(water, old->key, air.pool);
    }
    ks_asides asides;
    ks_asides_read(water, old->key, &asides);
    for (ks_place place = {old, 0}; place.air < ks_air_count(old->tile); place.air++)
        if (!twinned[place.air]) rehouse_span(f, place, tile, &asides);
    if (!f->setting) return;
    for (int32_t air = 0; air < ks_air_count(tile); air++)
        if (!kept[air]) ks_asides_give_back(water, &asides, tile, air);
    ks_asides_put(water, old->key, &asides);
}

static void follow_tile(rehousing *f, ks_key key) {
    ks_water *water = &f->now;
    const ks_map_entry *entry = ks_map_find(&f->enclosed, ks_map_key(key));
    const uint64_t enclosed = entry ? entry->number : 0;
    ks_live *old = follow_whole(f, key, enclosed) ? NULL : ks_water_get(&f->old, key);
    if (!old) return;
    ks_block *block =
        ks_water_sample(&water->grid, &water->sampler, key, old->tile->shut | enclosed);
    if (!ks_water_need(water, block != NULL)) return;
    ks_water_tile *tile = ks_block_bytes(block);
    if (!f->everything && ks_water_tiles_alike(old->tile, tile)) {
        ks_block_release(water->context, block);
        return;
    }

    bool kept[KS_WATER_COLUMNS * KS_MAX_AIRS] = {false}, stopped = false;
    move_in(f, old, tile, kept);
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++)
        stopped |= inherit_flows(old->tile, tile, column, kept);
    ks_live *live = ks_water_replace(water, key, block);
    if (!live) return;
    if (stopped) (void)KS_WATER_PUSH(water, f->stopped, live);
    ks_water_ask_reviews(water, live);
    const bool sea_moved =
        f->everything && (tile->coast || tile->sea_columns || old->tile->sea_columns);
    for (int32_t air = 0; air < ks_air_count(tile); air++)
        if ((!kept[air] || sea_moved) && ks_air_exists(tile, air))
            (void)KS_WATER_PUSH(water, f->changed, (ks_place){live, air});
}

// Whether any free water could move through a span's pipes.
static bool can_flow(ks_water *water, ks_place place) {
    const ks_air air = ks_air_at(place);
    const int64_t head = ks_water_head(water, &air);
    ks_exit exits[KS_MAX_EXITS];
    bool flows = air.volume > KS_FILM;
    for (int32_t i = 0, count = ks_water_exits(water, place, exits); i < count; i++) {
        const ks_air next = ks_air_at(exits[i].to);
        if (next.pool && next.pool != air.pool)
            ks_water_ask_review(water, exits[i].to.live->key, next.pool);
        flows |= (ks_air_is_free(&air) || ks_air_is_free(&next)) &&
                 ks_max64(head, ks_water_head(water, &next)) > exits[i].sill + KS_UNITS_PER_MARK;
    }
    return flows;
}

// An edit that water cannot feel, such as a cave under a river, wakes nothing.
static void wake_changed(rehousing *f) {
    ks_water *water = &f->now;
    for (size_t i = 0; i < f->stopped.count; i++) ks_water_disturb(water, f->stopped.items[i]);
    const ks_live *woken = NULL;
    for (size_t i = 0; i < f->changed.count; i++) {
        const ks_place place = f->changed.items[i];
        if (!can_flow(water, place) || place.live == woken) continue;
        ks_water_disturb(water, place.live);
        woken = place.live;
    }
}

// Pushing aside.

// Adds to the seeds the new spans that share air with an old one.
static void add_heirs(rehousing *f, ks_place old) {
    const ks_air was = ks_air_at(old);
    ks_live *live = ks_water_get(&f->now, old.live->key);
    for (ks_place place = {live, old.air & 63}; live && place.air < ks_air_count(live->tile);
         place.air += KS_WATER_COLUMNS) {
        const ks_air air = ks_air_at(place);
        if (air.floor < was.ceiling && air.ceiling > was.floor && ks_water_visit(&f->now, place))
            (void)KS_WATER_PUSH(&f->now, f->seeds, place);
    }
}

static int64_t take_evicted(rehousing *f, ks_place old) {
    int64_t *mark = old.live->marks ? old.live->marks + old.air : NULL;
    if (!mark || !*mark || !KS_WATER_PUSH(&f->now, f->group, old)) return 0;
    const int64_t amount = *mark;
    *mark = 0;
    return amount;
}

// Sums the evicted water that was joined to one span's, and finds the seeds from which it spreads.
static int64_t gather_group(rehousing *f, ks_place start) {
    f->group.count = f->seeds.count = 0;
    f->now.search++;
    int64_t amount = take_evicted(f, start);
    ks_exit exits[KS_MAX_EXITS];
    for (size_t i = 0; i < f->group.count; i++) {
        add_heirs(f, f->group.items[i]);
        for (int32_t j = 0, count = ks_water_exits(&f->old, f->group.items[i], exits); j < count;
             j++) {
            amount += take_evicted(f, exits[j].to);
            add_heirs(f, exits[j].to);
        }
    }
    return amount;
}

static bool is_wet(const ks_air *air) {
    return air->volume > KS_FILM || air->pool || air->kind == KS_AIR_SEA;
}

// Heaps water on the water around the seeds, nearest first, until it comes to a pool, which rises
// as a whole. Returns the rest.
static int64_t swell(rehousing *f, int64_t amount) {
    ks_water *water = &f->now;
    f->swell.count = 0;
    water->search++;
    for (size_t i = 0; i < f->seeds.count; i++) {
        const ks_air air = ks_air_at(f->seeds.items[i]);
        if (is_wet(&air) && ks_water_visit(water, f->seeds.items[i]))
            (void)KS_WATER_PUSH(water, f->swell, f->seeds.items[i]);
    }
    ks_exit exits[KS_MAX_EXITS];
    for (size_t i = 0; amount && i < f->swell.count; i++) {
        const ks_place place = f->swell.items[i];
        const ks_air air = ks_air_at(place);
        if (air.pool) return ks_water_pour(water, &place, 1, amount);
        if (air.kind) {
            ks_water_book_exit(water, &air, amount);
            return 0;
        }
        const int64_t share = ks_min64(ks_min64(amount, SWELL), ks_air_capacity(&air) - air.volume);
        for (int32_t j = 0, count = ks_water_exits(water, place, exits); j < count; j++) {
            const ks_air next = ks_air_at(exits[j].to);
            if (is_wet(&next) &&
                exits[j].sill < ks_min64(ks_air_top(&air), ks_water_top(water, &next)) &&
                ks_water_visit(water, exits[j].to))
                (void)KS_WATER_PUSH(water, f->swell, exits[j].to);
        }
        if (share <= 0) continue;
        ks_water_set(water, place, air.volume + share, -KS_MAX_HEAD);
        amount -= share;
    }
    return amount;
}

static int64_t push_aside(rehousing *f) {
    int64_t lost = 0;
    for (size_t i = 0; i < f->evicted.count && f->now.result == KARST_OK; i++) {
        const int64_t rest = swell(f, gather_group(f, f->evicted.items[i]));
        if (rest) lost += ks_water_pour(&f->now, f->seeds.items, f->seeds.count, rest);
    }
    ks_water_book(&f->now, KS_DISPLACED, lost);
    return lost;
}

karst_result ks_water_rehouse(const karst_snapshot *before, karst_snapshot *draft,
                              ks_touched *touched, bool setting, int64_t *lost,
                              karst_error *error) {
    rehousing f = {ks_water_open(before), ks_water_begin(draft), touched->everything, setting,
                   .enclosed = {0}};
    ks_water_need(&f.now, ks_find_enclosures(&f.old, touched, &f.enclosed));

    // Waking, reviews and pushing aside look at neighbours, so they wait until every tile is new.
    for (size_t i = 0; i < touched->tiles.count && f.now.result == KARST_OK; i++)
        follow_tile(&f, touched->tiles.items[i]);
    ks_water_need(&f.now, f.old.result == KARST_OK);
    if (f.now.result == KARST_OK) {
        wake_changed(&f);
        *lost = push_aside(&f);
        ks_water_review_all(&f.now);
    }

    ks_water_need(&f.now, f.old.result == KARST_OK);
    ks_water_close(&f.old);
    ks_map_free(draft->context, &f.enclosed);
    const void *const arrays[] = {f.changed.items, f.evicted.items, f.group.items,
                                  f.seeds.items,   f.swell.items,   f.stopped.items};
    for (size_t i = 0; i < KS_COUNT(arrays); i++) ks_free(draft->context, arrays[i]);
    return ks_water_finish(&f.now, KARST_OK, error);
}
