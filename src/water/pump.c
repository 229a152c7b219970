// pump.c: takes water out without simulating it: from the top of a body, or from a box.
#include "water/heap.h"
#include "water/pour.h"
#include "water/sea.h"

#define DREGS (6 * KS_UNITS_PER_MARK) // A pool left no deeper on average is taken to the last.
#define MOST_IDLE 65536               // Turns in which no water is taken.

// Lowers a pool from one band's edge to the next, while `member` is in it and over `lowest`.
static int64_t lower_pool(ks_water *water, ks_place member, int64_t lowest, int64_t amount) {
    int64_t left = amount;
    ks_water_ready_pool(water, member, amount);
    for (int32_t idle = 0; idle < MOST_IDLE;) {
        ks_live_pool *pool = ks_water_catch_up(water, member);
        if (!pool || !left || pool->is.level <= lowest || !pool->is.volume) break;
        ks_water_pool *is = &pool->is;
        const int64_t low = ks_max64(ks_marks_units(is->low) - 1, lowest);
        if (!is->area) {
            is->level = low;
            pool->written = true;
            idle++;
            continue;
        }
        const double over =
            ((double)is->area * (double)(is->level - low) + (double)is->spare) / KS_WHOLE;
        const bool dregs = (double)is->volume - over <= (double)is->area * DREGS / KS_WHOLE;
        const int64_t taken = ks_min64(
            dregs ? left : ks_min64((int64_t)ks_fclamp(over, 1.0, 0x1p60), left), is->volume);
        ks_water_pool_add(water, pool, -taken);
        left -= taken;
    }
    return amount - left;
}

// Lists the free spans that the water at `start` joins, each with the lowest level that still joins
// it. If `pool` is given, it stops at the first span of a pool, and puts that there.
static void gather_body(ks_water *water, ks_place start, ks_water_events *body,
                        ks_water_event *pool) {
    ks_water_events events = {0};
    ks_exit exits[KS_MAX_EXITS];
    water->search++;
    body->count = 0;
    ks_water_events_push(water, &events, (ks_water_event){ks_air_at(start).floor, 0, start, 0});
    while (events.count && water->result == KARST_OK) {
        const ks_water_event event = ks_water_events_pop(&events);
        const ks_air air = ks_air_at(event.place);
        if (air.pool && pool) {
            *pool = event;
            break;
        }
        if (!air.volume || !ks_water_visit(water, event.place)) continue;
        (void)KS_WATER_PUSH(water, *body, event);
        for (int32_t i = 0, count = ks_water_exits(water, event.place, exits); i < count; i++) {
            const ks_air next = ks_air_at(exits[i].to);
            if (exits[i].sill < ks_min64(ks_air_top(&air), ks_water_top(water, &next)) &&
                !ks_water_seen(water, exits[i].to))
                ks_water_events_push(
                    water, &events,
                    (ks_water_event){ks_max64(event.level, exits[i].sill), 0, exits[i].to, 0});
        }
    }
    ks_free(water->context, events.items);
}

static int64_t volume_over(const ks_water_event *member, int64_t level) {
    const ks_air air = ks_air_at(member->place);
    return ks_air_volume_between(&air, ks_max64(level, member->level), KS_MAX_HEAD);
}

static int64_t body_over(const ks_water_events *body, int64_t level) {
    int64_t volume = 0;
    for (size_t i = 0; i < body->count; i++) volume += volume_over(body->items + i, level);
    return volume;
}

static int64_t lower_body(ks_water *water, const ks_water_events *body, int64_t amount) {
    if (!body->count) return 0;
    int64_t low = body->items[0].level, level = low;
    for (size_t i = 0; i < body->count; i++) {
        const ks_air air = ks_air_at(body->items[i].place);
        level = ks_max64(level, ks_air_top(&air) + 1);
    }
    while (low < level) { // Finds the lowest level that has no more than `amount` over it.
        const int64_t middle = low + (level - low) / 2;
        if (body_over(body, middle) > amount)
            low = middle + 1;
        else
            level = middle;
    }
    int64_t spare = amount - body_over(body, level), removed = 0;
    for (size_t i = 0; i < body->count; i++) {
        const ks_water_event *member = body->items + i;
        const ks_air air = ks_air_at(member->place);
        const int64_t share = volume_over(member, level);
        const int64_t extra = ks_min64(spare, volume_over(member, level - 1) - share);
        spare -= extra;
        removed += share + extra;
        if (share + extra || air.pressure)
            ks_water_set(water, member->place, air.volume - share - extra,
                         ks_max64(level, member->level));
    }
    return removed;
}

int64_t ks_water_pump(ks_water *water, ks_place start, int64_t amount) {
    ks_water_events body = {0};
    int64_t left = amount;
    for (int64_t taken = 1; left && taken && water->result == KARST_OK; left -= taken) {
        ks_water_event pool = {0};
        gather_body(water, start, &body, &pool);
        taken = pool.place.live ? lower_pool(water, pool.place, pool.level, left) : 0;
    }
    if (left) {
        gather_body(water, start, &body, NULL);
        left -= lower_body(water, &body, left);
    }
    ks_free(water->context, body.items);
    return amount - left;
}

typedef struct clearing {
    ks_water *water;
    ks_span columns;
    int64_t low, high, removed;
} clearing;

static bool holds_tile(const clearing *c, ks_key key) {
    return ks_span_holds(c->columns, ks_column_in_tile(key, 0)) &&
           ks_span_holds(c->columns, ks_column_in_tile(key, KS_WATER_COLUMNS - 1));
}

// False if it must be done span by span.
static bool clear_cover(clearing *c, ks_key key, ks_water_cover cover) {
    ks_water *water = c->water;
    const ks_live_pool *pool = ks_water_pool_get(water, cover.pool);
    if (!pool || pool->is.level <= c->low) return true;
    ks_lake_bed bed;
    if (!holds_tile(c, key) || pool->is.level > c->high ||
        ks_sea_near(&water->grid, ks_water_tiles_box(&water->grid, (ks_span){key, key})))
        return false;
    if (c->low > ks_m_units(water->grid.layout->low) &&
        (!ks_water_bed(&water->grid, key, &bed) || c->low > ks_marks_units(bed.lowest)))
        return false;
    c->removed += ks_water_pool_drop_cover(water, key, cover);
    ks_water_put_cover(water, key, NULL);
    return true;
}

static bool clear_tile(void *user, ks_key key, const ks_block *block) {
    (void)block;
    clearing *c = user;
    ks_water *water = c->water;
    const ks_water_cover *cover = ks_water_cover_at(water, key);
    ks_live *live = cover && clear_cover(c, key, *cover) ? NULL : ks_water_find(water, key);
    for (ks_place place = {live, 0}; live && place.air < ks_air_count(live->tile); place.air++) {
        ks_air air = ks_air_at(place);
        if (air.kind || !ks_span_holds(c->columns, ks_column_of(place)) || air.floor >= c->high ||
            ks_water_top(water, &air) < c->low)
            continue;
        if (air.pool) ks_water_pool_leave(water, place);
        air = ks_air_at(place);
        const int64_t inside = ks_air_volume_between(&air, c->low, c->high);
        c->removed += inside;
        if (inside) ks_water_set(water, place, air.volume - inside, -KS_MAX_HEAD);
    }
    return water->result == KARST_OK;
}

// What was set aside there stays booked as displaced.
static bool forget_aside(void *user, ks_key key, const ks_block *block) {
    clearing *c = user;
    const ks_lake_aside *lake = key.y == KS_RECORD_LAKE ? ks_block_data(block) : NULL;
    const int64_t level = lake ? lake->level : ((const ks_aside *)ks_block_data(block))->level;
    if (level < c->low || level > c->high ||
        (lake && !ks_span_holds(c->columns, (ks_key){lake->columns->x, 0, lake->columns->z})))
        return true;
    return ks_water_need(c->water, ks_put(c->water->draft, KS_WATER_SETTINGS, key, NULL));
}

int64_t ks_water_clear(ks_water *water, karst_box box) {
    clearing c = {water, ks_columns_in(&water->grid, box), ks_m_units(box.min.y),
                  ks_m_units(box.max.y), 0};
    ks_span tiles = ks_span_shift(c.columns, KS_WATER_SHIFT);
    ks_tree *stored = ks_tree_retain(water->draft->trees[KS_WATER]),
            *records = ks_tree_retain(water->draft->trees[KS_WATER_SETTINGS]);
    ks_tree_visit(stored, tiles, clear_tile, &c);
    tiles.min.y = tiles.max.y = KS_RECORD_ASIDE;
    ks_tree_visit(records, tiles, forget_aside, &c);
    ks_tree_visit(records, ks_record_keys(KS_RECORD_LAKE), forget_aside, &c);
    ks_tree_release(water->context, stored);
    ks_tree_release(water->context, records);
    ks_water_book(water, KS_REMOVED, c.removed);
    return c.removed;
}
