// step.c: virtual pipes with momentum between spans of air, and pressure in those that are full.
// Every pipe reads the heads of the step's start and all transfers are applied together, in
// integers, so the order of the tiles never matters.
#include "water/step.h"

#include <stdlib.h>

#define DT (1.0 / KARST_WATER_STEPS_PER_SECOND)
#define GRAVITY 9.81
#define TIGHT ((int64_t)1 << 18) // A span with less room than 25 cm is treated as stiff.
#define EASING 300               // Steps over which pressure takes the place of compression.
#define THINNEST_M 0.001
#define FRICTION 0.01
#define BUSY_FLOW 8
#define BUSY_DRIFT 256
#define STEPS_PER_REPORT 30

struct ks_gauge {
    double head, ahead; // Metres: now, and a quarter step on, which damps the shortest waves.
    double limit;       // On a pipe's gain. It is what keeps any depth stable.
    double damping;     // 1 plus the share of a flow that is lost in a step.
    int64_t have, out, change;
};

typedef struct transfer {
    ks_pipe *pipe;
    ks_gauge *from, *to; // In the direction of the flow.
    ks_live *live;
} transfer;

typedef struct stepper {
    ks_water water;
    double gain; // Of a pipe, for each metre of its depth.
    KS_VEC(transfer) transfers;
    ks_places body;
} stepper;

static bool is_tight(const ks_air *air) {
    return !air->kind && air->volume + air->pressure > ks_air_capacity(air) - TIGHT;
}

static bool run_source(void *user, ks_key key, const ks_block *block) {
    (void)key;
    ks_water *water = user;
    const ks_source *source = ks_block_data(block);
    const bool spring = source->kind == KARST_SOURCE_SPRING;
    const ks_place place = ks_water_locate(water, source->at, spring);
    if (!place.live || ks_air_at(place)->kind) return true;
    const int64_t rate = (int64_t)(source->rate * DT / water->grid.unit_m3 + 0.5),
                  volume = ks_air_at(place)->volume,
                  short_by = ks_m_units(source->level) - ks_air_head(ks_air_at(place), 0);
    const int64_t amount = ks_min64(rate, spring ? ks_min64(short_by, KS_MAX_VOLUME - volume)
                                                 : ks_min64(-short_by, volume));
    if (amount <= 0 || !ks_water_write(water, place.live)) return true;
    place.live->airs[place.air].volume += spring ? amount : -amount;
    ks_water_book(water, spring ? KS_SPRUNG : KS_DRAINED, amount);
    ks_water_wake(water, place.live);
    return true;
}

static bool prepare(stepper *s) {
    ks_water *water = &s->water;
    size_t pipes = 0;
    for (size_t i = 0; i < water->awake.count; i++) {
        ks_live *live = water->awake.items[i];
        pipes += (size_t)ks_pipe_count(live->tile);
        if (!ks_water_write(water, live)) return false;
        if (!live->gauges)
            live->gauges = ks_alloc(water->context, KARST_OWNER_SCRATCH,
                                    (size_t)ks_air_count(live->tile) + 1, sizeof *live->gauges);
        if (!ks_water_need(water, live->gauges != NULL)) return false;
        // Whatever is awake is in hand, so a neighbour that is not can be left unknown.
        for (int32_t side = KS_EAST; side <= KS_SOUTH; side++) {
            const ks_map_entry *entry =
                live->beside[side]
                    ? NULL
                    : ks_map_find(&water->by_key, ks_water_map_key(ks_key_beside(live->key, side)));
            if (entry) live->beside[side] = entry->pointer;
        }
    }
    s->transfers.count = 0;
    return ks_water_need(water, KS_RESERVE(water->context, s->transfers, pipes));
}

static void read_gauges(ks_live *live, int64_t sea_level) {
    const int32_t count = ks_air_count(live->tile);
    for (int32_t i = 0; i < count; i++) {
        ks_air *air = live->airs + i;
        const int64_t over = air->volume - ks_air_capacity(air);
        if (air->pressure || over > 0)
            air->pressure =
                (int32_t)ks_min64(ks_max64(air->pressure + over / EASING, 0), KS_MAX_PRESSURE);
        const int64_t head = ks_air_head(air, sea_level);
        const bool tight = is_tight(air);
        const double limit = air->pipes > 4 ? 1.2 / air->pipes : 0.3;
        live->gauges[i] = (ks_gauge){ks_units_m(head),
                                     ks_units_m(5 * head - air->last_head) * 0.25,
                                     tight ? limit / KS_STIFFNESS : limit,
                                     tight ? 1.0 + 0.25 * DT : 1.0 + 0.1 * DT,
                                     air->kind == KS_AIR_SEA ? KS_MAX_VOLUME : air->volume,
                                     0,
                                     0};
        air->last_head = head;
        if (llabs(head - air->noticed_head) > BUSY_DRIFT) {
            air->noticed_head = head;
            live->busy = true;
        }
    }
}

static int32_t next_flow(const ks_pipe *pipe, const ks_gauge *a, const ks_gauge *b, double gain) {
    const double sill = pipe->sill / KS_MARKS_PER_M, rise = ks_fmax(a->head, b->head) - sill;
    if (rise < THINNEST_M) return 0;
    const double depth = ks_fmin(rise, pipe->lintel / KS_MARKS_PER_M - sill);
    const double k = ks_fmin(gain * depth, ks_fmin(a->limit, b->limit));
    const double last = pipe->flow / KS_UNITS_PER_M, section = gain * depth * depth;
    const double pushed = last + k * (ks_fmax(a->ahead, sill) - ks_fmax(b->ahead, sill));
    if ((pushed > 0.0 ? a : b)->head < sill) return 0;
    const double ease = section * depth;
    double flow =
        pushed * ease / (ks_fmax(a->damping, b->damping) * ease + FRICTION * k * fabs(last));
    const double falling = 2.0 * section * rise; // The square of the flow of a free fall.
    if (flow * flow > falling) flow = flow > 0.0 ? sqrt(falling) : -sqrt(falling);
    return (int32_t)ks_fclamp(flow * KS_UNITS_PER_M, -KS_MAX_FLOW, KS_MAX_FLOW);
}

static void plan_transfers(stepper *s, ks_live *live) {
    transfer *next = s->transfers.items + s->transfers.count;
    const double gain = s->gain;
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++) {
        for (int32_t side = KS_EAST; side <= KS_SOUTH; side++) {
            const ks_live *other = ks_column_on_edge(column, side) ? live->beside[side] : live;
            const int32_t there = ks_column_beside(column, side);
            const uint16_t *first = &live->tile->first_pipe[2 * column + side];
            for (ks_pipe *pipe = live->pipes + first[0]; pipe < live->pipes + first[1]; pipe++) {
                const int32_t end =
                    other && other->steps ? ks_pipe_end(other->tile, there, pipe) : -1;
                if (end < 0 || (live->airs[pipe->from].kind && other->airs[end].kind)) {
                    pipe->flow = 0;
                    continue;
                }
                ks_gauge *a = live->gauges + pipe->from, *b = other->gauges + end;
                const int32_t flow = pipe->flow = next_flow(pipe, a, b, gain);
                if (!flow) continue;
                *next = (transfer){pipe, flow > 0 ? a : b, flow > 0 ? b : a, live};
                next++->from->out += abs(flow);
            }
        }
    }
    s->transfers.count = (size_t)(next - s->transfers.items);
}

static void make_transfers(const stepper *s) {
    for (size_t i = 0; i < s->transfers.count; i++) {
        const transfer *t = s->transfers.items + i;
        if (t->from->out > t->from->have)
            t->pipe->flow = (int32_t)(t->pipe->flow * t->from->have / t->from->out);
        const int32_t amount = abs(t->pipe->flow);
        t->from->change -= amount;
        t->to->change += amount;
        t->live->busy |= amount > BUSY_FLOW;
    }
}

static void apply_changes(ks_water *water, ks_live *live) {
    const int32_t count = ks_air_count(live->tile);
    for (int32_t i = 0; i < count; i++) {
        ks_air *air = live->airs + i;
        const int64_t change = live->gauges[i].change;
        if (!air->kind) {
            air->volume += change;
            if (air->volume <= KS_MAX_VOLUME) continue;
            ks_water_book(water, KS_DISPLACED, air->volume - KS_MAX_VOLUME);
            air->volume = KS_MAX_VOLUME;
        } else if (change < 0) {
            ks_water_book(water, KS_FROM_SEA, -change);
        } else {
            ks_water_book_exit(water, air, change);
        }
    }
}

// Gathers the tight spans around one, and returns their excess, or 0 if they have an outlet.
// Marks above `round` are those of searches that have already found one, or ended.
static int64_t sealed_excess(stepper *s, ks_place start, int64_t round) {
    ks_water *water = &s->water;
    water->search++;
    s->body.count = 0;
    if (!ks_water_visit(water, start) || !KS_WATER_PUSH(water, s->body, start)) return 0;
    int64_t excess = 0;
    ks_exit exits[KS_MAX_EXITS];
    for (size_t i = 0; i < s->body.count; i++) {
        excess +=
            ks_air_at(s->body.items[i])->volume - ks_air_capacity(ks_air_at(s->body.items[i]));
        const int32_t count = ks_water_exits(water, s->body.items[i], exits);
        for (int32_t j = 0; j < count; j++) {
            const int64_t *mark = ks_water_mark(water, exits[j].to);
            if (!mark || !is_tight(ks_air_at(exits[j].to))) return 0;
            if (*mark > round && *mark != water->search) return 0;
            if (ks_water_visit(water, exits[j].to) && !KS_WATER_PUSH(water, s->body, exits[j].to))
                return 0;
        }
    }
    return excess;
}

// Water forced into a sealed space would raise its pressure for ever.
static void relieve(stepper *s) {
    ks_water *water = &s->water;
    const int64_t round = water->search;
    for (size_t i = 0, count = water->awake.count; i < count; i++) {
        ks_live *live = water->awake.items[i];
        for (ks_place place = {live, 0}; place.air < ks_air_count(live->tile); place.air++) {
            if (ks_air_at(place)->volume <= ks_air_capacity(ks_air_at(place))) continue;
            const int64_t *mark = ks_water_mark(water, place);
            const int64_t excess = mark && *mark <= round ? sealed_excess(s, place, round) : 0;
            if (excess <= 0) continue;
            ks_water_book(water, KS_DISPLACED, excess);
            int64_t roof = -KS_MAX_HEAD;
            for (size_t j = 0; j < s->body.count; j++)
                roof = ks_max64(roof, ks_marks_units(ks_air_at(s->body.items[j])->ceiling));
            for (size_t j = 0; j < s->body.count; j++)
                ks_water_set(water, s->body.items[j], ks_air_capacity(ks_air_at(s->body.items[j])),
                             roof);
        }
    }
}

// A dry tile must now equal a fresh one, since it will be dropped.
static void fall_asleep(ks_water *water, ks_live *live) {
    for (int32_t i = 0; i < ks_pipe_count(live->tile); i++) live->pipes[i].flow = 0;
    for (int32_t i = 0; i < ks_air_count(live->tile); i++) {
        if (!live->airs[i].volume) live->airs[i].pressure = 0;
        ks_air_calm(live->airs + i, water->grid.sea_level);
    }
    ks_free(water->context, live->gauges);
    live->gauges = NULL;
    live->listed = false;
}

static void count_down(ks_water *water) {
    const size_t count = water->awake.count;
    for (size_t i = 0; i < count; i++) water->awake.items[i]->steps--;
    for (size_t i = 0; i < count; i++) {
        ks_live *live = water->awake.items[i];
        if (live->busy) ks_water_wake(water, live);
        live->busy = false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < water->awake.count; i++) {
        ks_live *live = water->awake.items[i];
        if (live->steps)
            water->awake.items[kept++] = live;
        else
            fall_asleep(water, live);
    }
    water->awake.count = kept;
}

// False once nothing will ever move again, or on failure.
static bool step(stepper *s) {
    ks_water *water = &s->water;
    ks_tree_visit(water->grid.snapshot->trees[KS_WATER_SETTINGS], ks_source_keys(1), run_source,
                  water);
    const size_t count = water->awake.count;
    if (!count || water->result != KARST_OK || !prepare(s)) return false;
    ks_live *const *awake = water->awake.items;
    for (size_t i = 0; i < count; i++) read_gauges(awake[i], water->grid.sea_level);
    for (size_t i = 0; i < count; i++)
        if (ks_pipe_count(awake[i]->tile)) plan_transfers(s, awake[i]);
    make_transfers(s);
    for (size_t i = 0; i < count; i++) apply_changes(water, awake[i]);
    count_down(water);
    water->books.clock = water->awake.count ? (water->books.clock + 1) % KS_RELIEF_STEPS : 0;
    if (!water->books.clock) relieve(s);
    return true;
}

karst_result ks_water_run(karst_snapshot *draft, int32_t steps, karst_progress progress,
                          karst_error *error) {
    stepper s = {.water = ks_water_begin(draft)};
    s.gain = GRAVITY * DT * DT / (s.water.grid.column_m * s.water.grid.column_m);
    karst_result result = KARST_OK;
    for (int32_t i = 0; result == KARST_OK && i < steps && step(&s); i++)
        if (i % STEPS_PER_REPORT == 0)
            result = ks_progress_report(progress, "Flowing", (double)i / steps, error);
    ks_free(draft->context, s.transfers.items);
    ks_free(draft->context, s.body.items);
    return ks_water_finish(&s.water, draft, result, error);
}
