// freeze.c: finds the calm stretches of a tile's own water, and hands them to pools.
#include <stdlib.h>

#include "water/review.h"

#define CALM_M_S 0.08
#define FEWEST_SPANS 16 // A smaller puddle keeps its own water.
#define MOST_POOLS 4    // That one stretch may join together.

// Wet spans of one tile that are joined under their water.
typedef struct stretch {
    uint16_t airs[KS_WATER_COLUMNS * KS_MAX_AIRS];
    int32_t count;
    int64_t lowest, highest; // Of its heads, and of the pools that it touches.
    uint32_t pools[MOST_POOLS];
    int32_t pool_count;
    bool calm;
    bool has_surface; // It has, or a pool that it touches.
} stretch;

static bool is_deep(const ks_air *air) {
    return ks_air_is_free(air) && air->volume > 0 && ks_air_head(air) > air->floor + KS_LIP;
}

static void note_level(stretch *s, int64_t level) {
    s->lowest = ks_min64(s->lowest, level);
    s->highest = ks_max64(s->highest, level);
}

static void note_pool(stretch *s, uint32_t pool, int64_t level) {
    note_level(s, level);
    for (int32_t i = 0; i < s->pool_count; i++)
        if (s->pools[i] == pool) return;
    if (s->pool_count < MOST_POOLS)
        s->pools[s->pool_count++] = pool;
    else
        s->calm = false;
}

static void look_through(ks_water *water, ks_place place, int32_t side, stretch *s, bool *seen) {
    const ks_air air = ks_air_at(place);
    const int64_t head = ks_air_head(&air);
    const double calm = CALM_M_S / KARST_WATER_STEPS_PER_SECOND / water->grid.column_m;
    ks_live *other = ks_column_on_edge(place.air & 63, side)
                         ? ks_water_beside(water, place.live, side)
                         : place.live;
    ks_opening openings[KS_MAX_PIPES];
    const int32_t count =
        other ? ks_air_openings(place.live->tile, place.air, side, other->tile, openings) : 0;
    for (const ks_opening *o = openings; o < openings + count; o++) {
        const int64_t sill = ks_marks_units(o->sill);
        const int64_t depth = ks_min64(head, ks_marks_units(o->lintel)) - sill;
        s->calm &= abs(o->outflow) <= calm * (double)ks_max64(depth, KS_LIP);
        if (head <= sill + KS_LIP / 2) continue;
        const ks_air next = ks_air_of(other->tile, o->air);
        if (next.pool) {
            const ks_live_pool *pool = ks_water_pool_get(water, next.pool);
            note_pool(s, next.pool, ks_water_head(water, &next));
            s->has_surface |= pool && pool->is.area;
        } else if (next.kind) {
            s->calm = false; // A pool would pass nothing to the sea.
        } else if (other == place.live && !seen[o->air] && is_deep(&next)) {
            seen[o->air] = true;
            s->airs[s->count++] = (uint16_t)o->air;
        }
    }
}

static void gather(ks_water *water, ks_place start, stretch *s, bool *seen) {
    s->airs[0] = (uint16_t)start.air;
    s->count = 1;
    s->pool_count = 0;
    s->has_surface = false;
    s->lowest = KS_MAX_HEAD;
    s->highest = -KS_MAX_HEAD;
    s->calm = seen[start.air] = true;
    for (int32_t i = 0; i < s->count; i++) {
        const ks_place place = {start.live, s->airs[i]};
        const ks_air air = ks_air_at(place);
        note_level(s, ks_air_head(&air));
        s->has_surface |= ks_air_head(&air) < air.ceiling;
        for (int32_t side = 0; side < KS_SIDES; side++) look_through(water, place, side, s, seen);
    }
    s->calm &= s->highest - s->lowest <= KS_LIP;
}

static void hand_over(ks_water *water, ks_live *live, const stretch *s) {
    ks_live_pool *pool = s->pool_count ? ks_water_pool_get(water, s->pools[0])
                                       : ks_water_pool_new(water, (s->lowest + s->highest) / 2);
    for (int32_t i = 1; pool && i < s->pool_count; i++) {
        ks_live_pool *other = ks_water_pool_get(water, s->pools[i]);
        pool = other ? ks_water_pools_merge(water, pool, other) : NULL;
    }
    if (!pool) return;
    for (int32_t i = 0; i < s->count; i++)
        ks_water_pool_join(water, pool, (ks_place){live, s->airs[i]});
    ks_water_pool_settle(pool);
}

// A quick look, which spares most tiles in a flood the search.
static bool is_mostly_calm(const ks_water *water, const ks_sheet *sheet) {
    const double calm = CALM_M_S / KARST_WATER_STEPS_PER_SECOND / water->grid.column_m;
    int32_t spans = 0, fast = 0;
    for (int32_t i = 0; i < KS_WATER_COLUMNS; i++) {
        const double volume = sheet->volume[i];
        const bool deep = volume > KS_LIP / 4.0;
        spans += deep;
        fast +=
            deep && ks_max(abs(sheet->flow[0][i]), abs(sheet->flow[1][i])) > 2.0 * calm * volume;
    }
    return 2 * fast < spans;
}

void ks_water_freeze(ks_water *water, ks_live *live) {
    bool seen[KS_WATER_COLUMNS * KS_MAX_AIRS] = {false};
    stretch s;
    for (int32_t first = 0; first < ks_air_count(live->tile); first += KS_WATER_COLUMNS) {
        if (!is_mostly_calm(water, ks_sheet_of(live->tile, first))) continue;
        for (ks_place place = {live, first}; place.air < first + KS_WATER_COLUMNS; place.air++) {
            const ks_air air = ks_air_at(place);
            if (seen[place.air] || !is_deep(&air)) continue;
            gather(water, place, &s, seen);

            // A pool with no surface could not follow the pressure of awake water around it.
            if (s.calm && (s.pool_count || s.count >= FEWEST_SPANS) &&
                (s.has_surface || !live->timers.rounds))
                hand_over(water, live, &s);
        }
    }
}
