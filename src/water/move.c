// move.c: finds the sheets in which water can move, and runs the kernel's passes over them.
// The sea, a void and a pool are *fixed*: their heads are given, and what passes them is booked.
#include "water/move.h"

#include <stdlib.h>
#include <string.h>

#include "water/pool.h"

#define STEEPEST_PUSH 2.0  // A steeper drop is a fall.
#define DEEPEST_SEA_M 1e3F // As far as the flow from it is concerned.
#define THAW_M_S 0.7       // Water that runs faster to or from a pool would show.
#define SHOW_EVERY 4       // Steps.

ks_water_mover ks_water_mover_for(ks_water *water) {
    const double width = water->grid.column_m;
    return (ks_water_mover){
        water, KS_KERNEL(water->context->simd, ks_sheet_kernels)(),
        .constants = {(float)(KS_GRAVITY * KS_STEP_S * KS_STEP_S / (width * width)),
                      (float)(KS_DRAG * width), (float)(STEEPEST_PUSH * width),
                      (float)(width / KS_STEP_S * KS_SPEED_STEPS),
                      (float)(KS_MAX_FLOW / KS_UNITS_PER_M)}};
}

void ks_water_mover_free(ks_water_mover *m) {
    const void *const arrays[] = {m->gauges.items, m->owners.items, m->crossings.items,
                                  m->traded.items, m->thaws.items,  m->passages.items};
    for (size_t i = 0; i < KS_COUNT(arrays); i++) ks_free(m->water->context, arrays[i]);
}

// Books water that enters or leaves the world.
static void pass(ks_water_mover *m, ks_live *live, ks_account account, int64_t units) {
    ks_water_book(m->water, account, units);
    ks_water_note_passage(m, (ks_passage){live, account, true, units});
}

// The sheets that take part.

static ks_live *awake_beside(const ks_live *live, int32_t side) {
    return live->beside[side] && live->beside[side]->timers.rounds ? live->beside[side] : NULL;
}

// Awake tiles are in hand and in rows, so the neighbours are found by walking the list.
static void link_tiles(ks_water *water) {
    ks_live *const *awake = water->awake.items;
    const size_t count = water->awake.count;
    for (size_t i = 0, below = 0; i < count; i++) {
        ks_live *live = awake[i];
        const ks_key key = live->key;
        while (below < count && (awake[below]->key.z <= key.z ||
                                 (awake[below]->key.z == key.z + 1 && awake[below]->key.x < key.x)))
            below++;
        const size_t next[2] = {i + 1, below};
        for (int32_t side = KS_EAST; side <= KS_SOUTH; side++) {
            if (next[side] == count ||
                !ks_key_equal(awake[next[side]]->key, ks_key_beside(key, side)))
                continue;
            live->beside[side] = awake[next[side]];
            awake[next[side]]->beside[side ^ 2] = live;
        }
        if (live->stale) ks_water_tile_refresh(live->tile);
        live->stale = false;
        live->active = 0;
    }
}

static ks_live *end_of(ks_live *live, const ks_odd_pipe *pipe) {
    return ks_column_on_edge(pipe->from & 63, pipe->side) ? awake_beside(live, pipe->side) : live;
}

static bool gives(const ks_sheet *sheet, int32_t i) {
    return sheet->volume[i] >= KS_LEAST_TO_FLOW || sheet->pool[i] || sheet->kind[i] == KS_AIR_SEA;
}

// Whether any pipe over the edge between two sheets has water at one end, and is not fixed at both.
static bool may_cross(const ks_sheet *sheet, const ks_sheet *next, int32_t side) {
    for (int32_t j = 0; j < KS_WATER_EDGE; j++) {
        const int32_t here = ks_edge_column(side, j), there = ks_edge_column(side ^ 2, j);
        if (sheet->sill[side][here] == KS_SKY) continue;
        const bool fixed =
            (sheet->pool[here] || sheet->kind[here]) && (next->pool[there] || next->kind[there]);
        if (!fixed && (gives(sheet, here) || gives(next, there))) return true;
    }
    return false;
}

// Water can move between two sheets if one has some to give and the other can hold its own.
static void find_active(ks_live *live) {
    const ks_water_tile *tile = live->tile;
    live->active |= tile->wet & tile->open;
    for (int32_t side = KS_EAST; side <= KS_SOUTH; side++) {
        ks_live *next = awake_beside(live, side);
        if (!next) continue;
        const ks_water_tile *other = next->tile;
        const uint32_t shared =
            (uint32_t)(((uint64_t)1 << ks_min(tile->sheets, other->sheets)) - 1);
        uint32_t both = (tile->wet | other->wet) & (tile->open | other->open) & shared;
        const uint32_t busy = tile->wet & tile->open & other->wet & other->open;
        for (uint32_t ranks = both & ~busy; ranks; ranks &= ranks - 1) {
            const int32_t rank = ks_lowest_bit(ranks);
            if (!may_cross(ks_sheets_of(tile) + rank, ks_sheets_of(other) + rank, side))
                both &= ~(1U << rank);
        }
        live->active |= both;
        next->active |= both;
    }
    for (int32_t i = 0; i < tile->odd_count; i++) {
        const ks_odd_pipe *pipe = ks_odd_pipes_of(tile) + i;
        ks_live *next = end_of(live, pipe);
        const uint32_t here = 1U << (pipe->from >> 6), there = 1U << pipe->to;
        if (!next || pipe->to >= next->tile->sheets ||
            !(tile->wet & here || next->tile->wet & there || pipe->flow))
            continue;
        live->active |= here;
        next->active |= there;
    }
}

static ks_gauge *gauge_of(const ks_live *live, int32_t rank) {
    if (!live || !(live->active >> rank & 1)) return NULL;
    return live->gauges + ks_popcount(live->active & ((1U << rank) - 1));
}

static bool set_up(ks_water_mover *m) {
    ks_water *water = m->water;
    ks_live *const *awake = water->awake.items;
    link_tiles(water);
    for (size_t i = 0; i < water->awake.count; i++) find_active(awake[i]);
    size_t count = 0;
    for (size_t i = 0; i < water->awake.count; i++) count += (size_t)ks_popcount(awake[i]->active);
    m->gauges.count = m->owners.count = 0;
    if (!ks_water_need(water, KS_RESERVE(water->context, m->gauges, count) &&
                                  KS_RESERVE(water->context, m->owners, count)))
        return false;

    for (size_t i = 0; i < water->awake.count; i++) {
        ks_live *live = awake[i];
        if (!live->active) continue;
        if (!ks_water_write(water, live)) return false;
        live->stale = false;
        live->gauges = m->gauges.items + m->gauges.count;
        for (uint32_t ranks = live->active; ranks; ranks &= ranks - 1) {
            m->gauges.items[m->gauges.count].sheet =
                ks_sheets_of(live->tile) + ks_lowest_bit(ranks);
            m->owners.items[m->gauges.count++] = live;
        }
    }
    for (size_t i = 0; i < count; i++) {
        ks_gauge *gauge = m->gauges.items + i;
        const ks_live *live = m->owners.items[i];
        const int32_t rank = (int32_t)(gauge->sheet - ks_sheets_of(live->tile));
        for (int32_t side = 0; side < KS_SIDES; side++)
            gauge->beside[side] = gauge_of(awake_beside(live, side), rank);
    }
    return count > 0;
}

// Fixed spans.

static void fix_head(ks_gauge *gauge, int32_t i, int64_t level, float have) {
    const ks_sheet *sheet = gauge->sheet;
    const int32_t mark = ks_units_marks(level);
    const float rise = (float)ks_clamp(mark - sheet->floor[i], 0, 1 << 20) / (float)KS_MARKS_PER_M;
    const float height = (float)(sheet->ceiling[i] - sheet->floor[i]) / (float)KS_MARKS_PER_M;
    gauge->ends.datum[i] = mark;
    gauge->ends.head[i] = gauge->ends.ahead[i] = (float)(level & 1023) / (float)KS_UNITS_PER_M;
    gauge->ends.depth[i] = rise < height ? rise : height;
    gauge->rise[i] = rise;
    gauge->have[i] = have;
    if (rise > height - (float)KS_TIGHT_M && gauge->ends.limit[i] > 0.3F / KS_STIFFNESS) {
        gauge->ends.limit[i] = 0.3F / KS_STIFFNESS;
        gauge->ends.mode[i] |= KS_END_TIGHT;
    }
}

static void fix_heads(ks_water *water, ks_gauge *gauge) {
    const ks_sheet *sheet = gauge->sheet;
    const ks_live_pool *pool = NULL;
    float share = 0.0F; // No span gives more than its share, so no pool gives more than it has.
    for (int32_t i = 0; i < KS_WATER_COLUMNS; i++) {
        if (sheet->kind[i] == KS_AIR_SEA) fix_head(gauge, i, water->grid.sea_level, DEEPEST_SEA_M);
        if (!sheet->pool[i]) continue;
        if (!pool || pool->id != sheet->pool[i]) {
            pool = ks_water_pool_get(water, sheet->pool[i]);
            if (!pool) return;
            share = (float)ks_units_m(pool->is.volume / ks_max64(pool->is.spans, 1));
        }
        if (pool->is.spans > 0) fix_head(gauge, i, pool->is.level, share);
    }
}

static void trade(ks_water_mover *m, const ks_live *live, const ks_gauge *gauge, int32_t i) {
    ks_water *water = m->water;
    ks_live_pool *pool = ks_water_pool_get(water, gauge->sheet->pool[i]);
    if (!pool) return;
    if (pool->search != water->search) (void)KS_WATER_PUSH(water, m->traded, pool);
    pool->search = water->search;
    ks_water_pool_add(water, pool, gauge->change[i]);

    // A pool with no surface has no level to follow what it trades.
    const double most = THAW_M_S * KS_STEP_S / water->grid.column_m * KS_UNITS_PER_M *
                        ks_fmax(gauge->ends.depth[i], 0.1);
    const ks_key thaw = {live->key.x, (int32_t)pool->id, live->key.z};
    if (abs(gauge->change[i]) > (pool->is.area ? most : KS_BUSY_FLOW) &&
        !(m->thaws.count && ks_key_equal(m->thaws.items[m->thaws.count - 1], thaw)))
        (void)KS_WATER_PUSH(water, m->thaws, thaw);
}

static void book_fixed(ks_water_mover *m, ks_live *live, const ks_gauge *gauge) {
    ks_sheet *sheet = gauge->sheet;
    for (int32_t i = 0; i < KS_WATER_COLUMNS; i++) {
        const int32_t change = gauge->change[i];
        if (sheet->volume[i] > (double)KS_MAX_VOLUME) {
            pass(m, live, KS_DISPLACED, (int64_t)sheet->volume[i] - KS_MAX_VOLUME);
            sheet->volume[i] = (double)KS_MAX_VOLUME;
        }
        if (!change) continue;
        if (sheet->pool[i])
            trade(m, live, gauge, i);
        else if (sheet->kind[i] == KS_AIR_SEA)
            pass(m, live, change < 0 ? KS_FROM_SEA : KS_TO_SEA, abs(change));
        else
            pass(m, live, KS_ESCAPED, change);
    }
}

// Odd pipes.

static void list_crossings(ks_water_mover *m) {
    m->crossings.count = 0;
    for (size_t i = 0; i < m->water->awake.count; i++) {
        ks_live *live = m->water->awake.items[i];
        for (int32_t j = 0; live->active && j < live->tile->odd_count; j++) {
            ks_odd_pipe *pipe = ks_odd_pipes_of(live->tile) + j;
            const int32_t here = pipe->from & 63;
            const ks_crossing crossing = {pipe,
                                          live,
                                          gauge_of(live, pipe->from >> 6),
                                          gauge_of(end_of(live, pipe), pipe->to),
                                          here,
                                          ks_column_beside(here, pipe->side),
                                          0.0F};
            if (crossing.from && crossing.to)
                (void)KS_WATER_PUSH(m->water, m->crossings, crossing);
            else
                pipe->flow = 0;
        }
    }
}

static void copy_end(ks_ends *to, int32_t i, const ks_ends *from, int32_t column, int32_t axis) {
    to->datum[i] = from->datum[column];
    to->mode[i] = from->mode[column];
    to->head[i] = from->head[column];
    to->ahead[i] = from->ahead[column];
    to->depth[i] = from->depth[column];
    to->limit[i] = from->limit[column];
    to->lead[0][i] = from->lead[!axis][column];
}

static void want_crossings(ks_water_mover *m, ks_crossing *crossings, int32_t count) {
    ks_ends from, to;
    int32_t sill[KS_WATER_COLUMNS], lintel[KS_WATER_COLUMNS], flow[KS_WATER_COLUMNS];
    float wanted[KS_WATER_COLUMNS];
    for (int32_t i = 0; i < count; i++) {
        const ks_crossing *c = crossings + i;
        copy_end(&from, i, &c->from->ends, c->here, c->pipe->side);
        copy_end(&to, i, &c->to->ends, c->there, c->pipe->side);
        sill[i] = c->pipe->sill;
        lintel[i] = c->pipe->lintel;
        flow[i] = c->pipe->flow;
    }
    ks_step_constants constants = m->constants;
    constants.fastest = (float)(KS_MAX_ODD_FLOW / KS_UNITS_PER_M);
    const ks_pipe_run run = {&from,        &to,        sill,   lintel, flow,
                             from.lead[0], to.lead[0], wanted, count};
    m->kernels->solve(&run, &constants);
    for (int32_t i = 0; i < count; i++) {
        ks_crossing *c = crossings + i;
        c->wanted = wanted[i];
        ks_gauge *giver = c->wanted > 0.0F ? c->from : c->to;
        const int32_t column = c->wanted > 0.0F ? c->here : c->there;
        const float amount = fabsf(c->wanted);
        if (!giver->has_odd) memset(giver->odd, 0, sizeof giver->odd);
        giver->has_odd = true;
        float *lead = &giver->odd[c->pipe->side][column];
        if (amount > *lead) *lead = amount;
        giver->odd[2][column] += amount;
    }
}

static void flow_crossing(const ks_crossing *c) {
    const float scale = c->wanted > 0.0F ? c->from->scale[c->here] : c->to->scale[c->there];
    const int32_t units = (int32_t)(c->wanted * scale * (float)KS_UNITS_PER_M);
    c->pipe->flow = units;
    c->live->busy |= abs(units) > KS_BUSY_FLOW;

    // Only a damaged file has so many pipes at one span that this could overflow.
    int32_t *from = c->from->change + c->here, *to = c->to->change + c->there;
    if (abs(*from) > 1 << 30 || abs(*to) > 1 << 30) return;
    *from -= units;
    *to += units;
}

void ks_water_move(ks_water_mover *m) {
    ks_water *water = m->water;
    if (!set_up(m)) return;
    const ks_sheet_kernels *kernels = m->kernels;
    ks_gauge *gauges = m->gauges.items;
    ks_live *const *owners = m->owners.items;
    const size_t count = m->gauges.count;

    // What each pipe would carry.
    for (size_t i = 0; i < count; i++) {
        const ks_water_tile *tile = owners[i]->tile;
        kernels->gauge(gauges + i);
        if (tile->sea_columns || tile->pooled >> (gauges[i].sheet - ks_sheets_of(tile)) & 1)
            fix_heads(water, gauges + i);
    }
    for (size_t i = count; i-- > 0;) kernels->want(gauges + i, &m->constants);
    list_crossings(m);
    for (size_t i = 0; i < m->crossings.count; i += KS_WATER_COLUMNS)
        want_crossings(m, m->crossings.items + i,
                       (int32_t)ks_min64((int64_t)(m->crossings.count - i), KS_WATER_COLUMNS));
    if (water->result != KARST_OK) return;

    // What it may. Passes turn round, to start with what is still in the cache.
    for (size_t i = 0; i < count; i++) kernels->scale(gauges + i, &m->constants);
    for (size_t i = count; i-- > 0;) owners[i]->busy |= kernels->flow(gauges + i) > KS_BUSY_FLOW;
    for (size_t i = 0; i < m->crossings.count; i++) flow_crossing(m->crossings.items + i);

    // The water moves.
    const bool shows = water->books.clock % SHOW_EVERY == SHOW_EVERY - 1;
    m->traded.count = 0;
    water->search++;
    for (size_t i = 0; i < count; i++) {
        ks_water_tile *tile = owners[i]->tile;
        if (kernels->apply(gauges + i)) book_fixed(m, owners[i], gauges + i);
        if (m->last_of_window || (shows && gauges[i].moved))
            kernels->show(gauges + i, &m->constants);
        const uint32_t bit = 1U << (gauges[i].sheet - ks_sheets_of(tile));
        tile->wet = (tile->wet & ~bit) | (ks_sheet_is_wet(gauges[i].sheet) ? bit : 0);
    }
    for (size_t i = 0; i < m->traded.count; i++) ks_water_pool_settle(m->traded.items[i]);
}
