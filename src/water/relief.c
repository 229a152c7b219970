// relief.c: gathers each body of awake spans that are full or nearly so, and looks at its outlets.
#include "water/relief.h"

#include <stdlib.h>

#include "water/kernel.h"
#include "water/pool.h"

#define OVERSHOOT                                                                                  \
    (25 * KS_LIP) // The head that is left over the highest outlet's, to drive excess out.
#define MOST_SWELL                                                                                 \
    (10 * KS_LIP)         // By which a dead end's outlets may differ, or be raised or lowered.
#define MOST_OUTSIDE 4096 // Spans that are searched beyond them.

typedef struct body {
    ks_places spans, outlets;
    ks_places outside; // Wet spans that join the first outlet.
    int64_t excess, roof;
    int64_t lowest, highest; // Of the outlets' heads.
    bool restless;           // It has a source, or has just been disturbed.
} body;

static bool is_inside(ks_place place) {
    const ks_air air = ks_air_at(place);
    return ks_air_is_tight(&air) && place.live->timers.rounds;
}

static void gather(ks_water *water, ks_place start, body *b) {
    *b =
        (body){b->spans, b->outlets, b->outside, 0, -KS_MAX_HEAD, KS_MAX_HEAD, -KS_MAX_HEAD, false};
    b->spans.count = b->outlets.count = b->outside.count = 0;
    water->search++;
    if (!ks_water_visit(water, start) || !KS_WATER_PUSH(water, b->spans, start)) return;
    ks_exit exits[KS_MAX_EXITS];
    for (size_t i = 0; i < b->spans.count; i++) {
        const ks_air air = ks_air_at(b->spans.items[i]);
        b->excess += air.volume - ks_air_capacity(&air);
        b->roof = ks_max64(b->roof, air.ceiling);
        b->restless |= b->spans.items[i].live->timers.restless > 0;
        for (int32_t j = 0, count = ks_water_exits(water, b->spans.items[i], exits); j < count; j++)
            if (ks_water_visit(water, exits[j].to))
                (void)KS_WATER_PUSH(water, *(is_inside(exits[j].to) ? &b->spans : &b->outlets),
                                    exits[j].to);
    }
    for (size_t i = 0; i < b->outlets.count; i++) {
        const ks_air air = ks_air_at(b->outlets.items[i]);
        b->lowest = ks_min64(b->lowest, ks_water_head(water, &air));
        b->highest = ks_max64(b->highest, ks_water_head(water, &air));
    }
}

// Leaves it just full, and at rest under a surface at `level`.
static void lay_at_rest(ks_water *water, const body *b, int64_t level) {
    for (size_t i = 0; i < b->spans.count && water->result == KARST_OK; i++) {
        const ks_place place = b->spans.items[i];
        const ks_air air = ks_air_at(place);
        ks_water_lay(water, place, ks_air_capacity(&air), level);
        for (int32_t axis = 0; axis < 2 && water->result == KARST_OK; axis++)
            ks_sheet_of(place.live->tile, place.air)->flow[axis][place.air & 63] = 0;
    }
}

// Dead ends.

// Searches the water that joins the first outlet. Returns a span of a pool or of the sea in it.
static ks_place find_outside(ks_water *water, body *b) {
    ks_place fixed = {NULL, 0};
    water->search++;
    if (ks_water_visit(water, b->outlets.items[0]))
        (void)KS_WATER_PUSH(water, b->outside, b->outlets.items[0]);
    ks_exit exits[KS_MAX_EXITS];
    for (size_t i = 0; i < b->outside.count; i++) {
        const ks_air air = ks_air_at(b->outside.items[i]);
        if (!ks_air_is_free(&air)) {
            if (!fixed.live) fixed = b->outside.items[i];
            continue;
        }
        if (b->outside.count >= MOST_OUTSIDE) continue;
        for (int32_t j = 0, count = ks_water_exits(water, b->outside.items[i], exits); j < count;
             j++) {
            const ks_air next = ks_air_at(exits[j].to);
            const int64_t head = ks_water_head(water, &next);
            if (head > exits[j].sill + 2 * MOST_SWELL &&
                llabs(head - b->highest) <= 2 * MOST_SWELL && !is_inside(exits[j].to) &&
                !exits[j].to.live->tile->stream && ks_water_visit(water, exits[j].to))
                (void)KS_WATER_PUSH(water, b->outside, exits[j].to);
        }
    }
    return fixed;
}

// Spreads an amount, which may be negative, over the free spans outside. False if it would show.
static bool spread(ks_water *water, const body *b, int64_t amount) {
    const int64_t count = (int64_t)b->outside.count;
    if (llabs(amount) > count * MOST_SWELL / 4) return false;
    for (int64_t i = 0; i < count; i++) {
        const ks_place place = b->outside.items[i];
        const int64_t volume = ks_air_at(place).volume;
        const int64_t share = ks_clamp64(amount / (count - i), -volume, KS_MAX_VOLUME - volume);
        if (!ks_water_write(water, place.live)) break;
        ks_sheet_of(place.live->tile, place.air)->volume[place.air & 63] += (double)share;
        if (!place.live->timers.rounds && share) ks_water_wake(water, place.live);
        amount -= share;
    }
    ks_water_book(water, amount < 0 ? KS_POURED : KS_DISPLACED, llabs(amount));
    return true;
}

// Nothing can flow through a dead end, so it has the level of the water outside it at once. That
// takes or gives the difference.
static bool settle_dead_end(ks_water *water, body *b) {
    if (b->restless || b->lowest <= b->roof || b->highest - b->lowest > MOST_SWELL) return false;
    const ks_place found = find_outside(water, b);
    const ks_air fixed = found.live ? ks_air_at(found) : (ks_air){0};
    for (size_t i = 0; i < b->outlets.count; i++) {
        const ks_place outlet = b->outlets.items[i];
        const ks_air air = ks_air_at(outlet);
        const bool is_fixed =
            !ks_air_is_free(&air) && air.kind == fixed.kind && air.pool == fixed.pool;
        if (outlet.live->tile->stream || !(is_fixed || ks_water_seen(water, outlet))) return false;
    }

    ks_live_pool *pool = fixed.pool ? ks_water_pool_get(water, fixed.pool) : NULL;
    if (pool) {
        if (llabs(b->excess) * KS_WHOLE > pool->is.area * MOST_SWELL ||
            -b->excess > pool->is.volume)
            return false;
        ks_water_pool_add(water, pool, b->excess);
        ks_water_pool_settle(pool);
        if (!found.live->timers.rounds)
            ks_water_wake(water, found.live); // So that its shores follow.
    } else if (fixed.kind == KS_AIR_SEA) {
        ks_water_book(water, b->excess < 0 ? KS_FROM_SEA : KS_TO_SEA, llabs(b->excess));
    } else if (!ks_air_is_free(&fixed) || !spread(water, b, b->excess)) {
        return false;
    }
    lay_at_rest(water, b,
                ks_air_is_free(&fixed) ? (b->lowest + b->highest) / 2
                                       : ks_water_head(water, &fixed));
    return true;
}

// Passages.

static void limit_pressure(ks_water *water, const body *b) {
    for (size_t i = 0; i < b->spans.count; i++) {
        const ks_place place = b->spans.items[i];
        const ks_air air = ks_air_at(place);
        const int64_t over = ks_air_head(&air) - ks_max64(b->highest, air.ceiling) - OVERSHOOT;
        if (over <= 0 || !air.pressure || !ks_water_write(water, place.live)) continue;
        ks_sheet *sheet = ks_sheet_of(place.live->tile, place.air);
        sheet->pressure[place.air & 63] = (int32_t)ks_max64(air.pressure - over / KS_STIFFNESS, 0);
        sheet->last_head[place.air & 63] = 0.0F;
    }
}

static void relieve(ks_water *water, body *b) {
    if (b->outlets.count) {
        if (!settle_dead_end(water, b)) limit_pressure(water, b);
    } else if (b->excess > 0) {
        ks_water_book(water, KS_DISPLACED, b->excess);
        lay_at_rest(water, b, b->roof);
    }
}

void ks_water_relieve(ks_water *water) {
    body b = {0};
    ks_water_sort_awake(water);
    const int64_t round = water->search; // Higher marks are of bodies that have been dealt with.
    for (size_t i = 0, count = water->awake.count; i < count; i++) {
        ks_live *live = water->awake.items[i];
        for (ks_place place = {live, 0}; place.air < ks_air_count(live->tile); place.air++) {
            const ks_air air = ks_air_at(place);
            if (!air.volume || air.volume <= ks_air_capacity(&air)) continue;
            const int64_t *mark = ks_water_mark(water, place);
            if (!mark || *mark > round) continue;
            gather(water, place, &b);
            if (water->result == KARST_OK) relieve(water, &b);
        }
    }
    ks_free(water->context, b.spans.items);
    ks_free(water->context, b.outlets.items);
    ks_free(water->context, b.outside.items);
}
