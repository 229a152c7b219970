// pour.c: fills and empties connected space without simulating it.
#include "water/pour.h"

#include "water/heap.h"

#define MAX_SPANS ((size_t)1 << 23)
#define LIP 10240 // Dry ground holds back 1 cm of water, or a cupful would cover a whole plain.

// Water that shares a level. When it spills into lower ground it waits, on a stack, until the
// pool that starts there has risen to join it.
typedef struct pool {
    int64_t level, area; // The area counts the members that can still rise.
    size_t first;        // Its members run from here to those of the next pool.
} pool;

typedef struct pouring {
    ks_water *water;
    ks_water_events events;
    ks_places members;
    KS_VEC(pool) pools;
    ks_key centre;
    int64_t left;
} pouring;

static bool add_member(ks_water *water, ks_places *members, ks_place place) {
    if (members->count == MAX_SPANS && water->result == KARST_OK) water->result = KARST_ERR_LIMIT;
    return KS_WATER_PUSH(water, *members, place);
}

static bool seen(ks_water *water, ks_place place) {
    const int64_t *mark = ks_water_mark(water, place);
    return !mark || *mark == water->search;
}

// Water passes a full span from its sill, but must rise to the surface of any other.
static void expect(pouring *p, ks_place place, int64_t sill) {
    const ks_air *air = ks_air_at(place);
    const int64_t top = ks_top_at(p->water, place),
                  level = ks_air_full(air) ? sill : ks_max64(sill, top);
    const ks_key column = ks_column_of(place);
    const int64_t east = column.x - p->centre.x, south = column.z - p->centre.z;
    // Take the steepest way down, and on level ground spread in a circle.
    const int64_t drop = ks_min64(ks_max64(level - top, 0), (int64_t)1 << 30);
    const int64_t tie =
        ks_min64(east * east + south * south, INT32_MAX) - drop * ((int64_t)1 << 31);
    ks_water_events_push(p->water, &p->events, (ks_water_event){level, tie, place, false});
}

static void join(pouring *p, ks_place place) {
    ks_water *water = p->water;
    const ks_air air = *ks_air_at(place);
    if (air.kind) {
        ks_water_book_exit(water, &air, p->left);
        p->left = 0;
        return;
    }
    if (!ks_air_full(&air)) {
        const int64_t top = ks_top_at(water, place);
        if (top < p->pools.items[p->pools.count - 1].level &&
            !KS_WATER_PUSH(water, p->pools, (pool){top, 0, p->members.count}))
            return;
        p->pools.items[p->pools.count - 1].area++;
        if (air.ceiling < KS_SKY)
            ks_water_events_push(
                water, &p->events,
                (ks_water_event){ks_marks_units(air.ceiling), INT64_MIN, place, true});
    }
    add_member(water, &p->members, place);
    ks_exit exits[KS_MAX_EXITS];
    for (int32_t i = 0, count = ks_water_exits(water, place, exits); i < count; i++) {
        const ks_air *next = ks_air_at(exits[i].to);
        const bool lipped = !next->volume && next->floor == air.floor;
        if (!seen(water, exits[i].to)) expect(p, exits[i].to, exits[i].sill + (lipped ? LIP : 0));
    }
}

// Raises the newest pool towards `level`. False if the water runs out on the way, which leaves
// less than one unit for each member.
static bool raise_to(pouring *p, int64_t level) {
    pool *top = &p->pools.items[p->pools.count - 1];
    if (level <= top->level) return true;
    const int64_t wanted = level - top->level;
    const int64_t rise = top->area ? ks_min64(wanted, p->left / top->area) : wanted;
    top->level += rise;
    p->left -= rise * top->area;
    return rise == wanted;
}

static void run_events(pouring *p) {
    while (p->left && p->water->result == KARST_OK) {
        pool *top = &p->pools.items[p->pools.count - 1];
        const int64_t next = p->events.count ? p->events.items[0].level : ks_marks_units(KS_SKY);
        if (p->pools.count > 1 && top[-1].level <= next) {
            if (!raise_to(p, top[-1].level)) return;
            top[-1].area += top->area;
            p->pools.count--;
            continue;
        }
        if ((!p->events.count && !top->area) || !raise_to(p, next) || !p->events.count) return;
        const ks_water_event event = ks_water_events_pop(&p->events);
        if (event.fills)
            top->area--;
        else if (ks_water_visit(p->water, event.place))
            join(p, event.place);
    }
}

static int64_t volume_under(const ks_air *air, int64_t level) {
    return ks_max64(0, ks_min64(level - ks_marks_units(air->floor), ks_air_capacity(air)));
}

static void settle_pools(pouring *p) {
    size_t end = p->members.count;
    for (size_t i = p->pools.count; i--; end = p->pools.items[i].first) {
        const int64_t level = p->pools.items[i].level;
        for (size_t j = p->pools.items[i].first; j < end; j++) {
            const ks_air *air = ks_air_at(p->members.items[j]);
            int64_t volume = ks_max64(air->volume, volume_under(air, level));
            if (p->left && volume < ks_air_capacity(air)) volume++, p->left--;
            if (volume > air->volume || ks_air_head(air, 0) < level)
                ks_water_set(p->water, p->members.items[j], volume, level);
        }
    }
}

int64_t ks_water_pour(ks_water *water, const ks_place *seeds, size_t count, int64_t amount) {
    if (!count) return amount;
    pouring p = {.water = water, .centre = ks_column_of(seeds[0]), .left = amount};
    water->search++;
    for (size_t i = 0; i < count; i++)
        expect(&p, seeds[i], ks_marks_units(ks_air_at(seeds[i])->floor));
    if (KS_WATER_PUSH(water, p.pools, (pool){-KS_MAX_HEAD, 0, 0})) run_events(&p);
    if (water->result == KARST_OK) settle_pools(&p);
    ks_free(water->context, p.events.items);
    ks_free(water->context, p.members.items);
    ks_free(water->context, p.pools.items);
    return p.left;
}

// Deepest first, so that a basin that leaks is found out before much of it is sampled.
int64_t ks_water_fill(ks_water *water, ks_place start, int64_t level, ks_place *leak) {
    ks_water_events events = {0};
    ks_places members = {0};
    ks_exit exits[KS_MAX_EXITS];
    *leak = (ks_place){NULL, 0};
    water->search++;
    if (ks_water_visit(water, start))
        ks_water_events_push(water, &events, (ks_water_event){0, 0, start, false});
    while (events.count && !leak->live && water->result == KARST_OK) {
        const ks_place place = ks_water_events_pop(&events).place;
        if (ks_air_at(place)->kind) {
            if (ks_top_at(water, place) < level) *leak = place;
            continue;
        }
        add_member(water, &members, place);
        for (int32_t i = 0, count = ks_water_exits(water, place, exits); i < count; i++)
            if (exits[i].sill < level && ks_water_visit(water, exits[i].to))
                ks_water_events_push(water, &events,
                                     (ks_water_event){ks_air_at(exits[i].to)->floor,
                                                      (int64_t)members.count, exits[i].to, false});
    }
    int64_t added = 0;
    for (size_t i = 0; i < members.count && !leak->live && water->result == KARST_OK; i++) {
        const ks_air *air = ks_air_at(members.items[i]);
        const int64_t more =
            ks_max64(0, ks_min64(volume_under(air, level), KS_MAX_VOLUME) - air->volume);
        added += more;
        if (more || (air->volume && ks_air_head(air, 0) + KS_STIFFNESS <= level))
            ks_water_set(water, members.items[i], air->volume + more, level);
    }
    ks_water_book(water, KS_POURED, added);
    ks_free(water->context, events.items);
    ks_free(water->context, members.items);
    return added;
}

// Lists the spans that the water at `start` joins, each with the lowest level that still joins it.
static void gather_body(ks_water *water, ks_place start, ks_water_events *body) {
    ks_water_events events = {0};
    ks_exit exits[KS_MAX_EXITS];
    water->search++;
    ks_water_events_push(
        water, &events, (ks_water_event){ks_marks_units(ks_air_at(start)->floor), 0, start, false});
    while (events.count && water->result == KARST_OK) {
        const ks_water_event event = ks_water_events_pop(&events);
        if (!ks_air_at(event.place)->volume || !ks_water_visit(water, event.place)) continue;
        (void)KS_WATER_PUSH(water, *body, event);
        for (int32_t i = 0, count = ks_water_exits(water, event.place, exits); i < count; i++)
            if (exits[i].sill <
                    ks_min64(ks_top_at(water, event.place), ks_top_at(water, exits[i].to)) &&
                !seen(water, exits[i].to))
                ks_water_events_push(
                    water, &events,
                    (ks_water_event){ks_max64(event.level, exits[i].sill), 0, exits[i].to, false});
    }
    ks_free(water->context, events.items);
}

static int64_t volume_over(const ks_water_event *member, int64_t level) {
    return ks_air_volume_between(ks_air_at(member->place), ks_max64(level, member->level),
                                 KS_MAX_HEAD);
}

static int64_t body_over(const ks_water_events *body, int64_t level) {
    int64_t volume = 0;
    for (size_t i = 0; i < body->count; i++) volume += volume_over(body->items + i, level);
    return volume;
}

int64_t ks_water_pump(ks_water *water, ks_place start, int64_t amount) {
    ks_water_events body = {0};
    gather_body(water, start, &body);
    int64_t low = ks_marks_units(ks_air_at(start)->floor), level = low;
    for (size_t i = 0; i < body.count; i++)
        level = ks_max64(level, ks_top_at(water, body.items[i].place));
    while (low < level) { // Finds the lowest level that has no more than `amount` over it.
        const int64_t middle = low + (level - low) / 2;
        if (body_over(&body, middle) > amount)
            low = middle + 1;
        else
            level = middle;
    }
    int64_t spare = amount - body_over(&body, level), removed = 0;
    for (size_t i = 0; i < body.count; i++) {
        const ks_water_event *member = body.items + i;
        const int64_t share = volume_over(member, level);
        const int64_t extra = ks_min64(spare, volume_over(member, level - 1) - share);
        spare -= extra;
        removed += share + extra;
        if (share + extra || ks_air_at(member->place)->pressure)
            ks_water_set(water, member->place, ks_air_at(member->place)->volume - share - extra,
                         ks_max64(level, member->level));
    }
    ks_water_book(water, KS_REMOVED, removed);
    ks_free(water->context, body.items);
    return removed;
}

typedef struct clearing {
    ks_water *water;
    ks_span columns;
    int64_t low, high, removed;
} clearing;

static bool clear_tile(void *user, ks_key key, const ks_block *block) {
    (void)block;
    clearing *c = user;
    ks_live *live = ks_water_find(c->water, key);
    for (ks_place place = {live, 0}; live && place.air < ks_air_count(live->tile); place.air++) {
        const int64_t inside = ks_air_volume_between(ks_air_at(place), c->low, c->high);
        if (!inside || !ks_span_holds(c->columns, ks_column_of(place))) continue;
        c->removed += inside;
        ks_water_set(c->water, place, ks_air_at(place)->volume - inside, -KS_MAX_HEAD);
    }
    return live != NULL;
}

int64_t ks_water_clear(ks_water *water, karst_box box) {
    clearing c = {water, ks_columns_in(&water->grid, box), ks_m_units(box.min.y),
                  ks_m_units(box.max.y), 0};
    ks_tree_visit(water->grid.snapshot->trees[KS_WATER], ks_span_shift(c.columns, KS_WATER_SHIFT),
                  clear_tile, &c);
    ks_water_book(water, KS_REMOVED, c.removed);
    return c.removed;
}
