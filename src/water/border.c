// border.c: finds the ports of streams, trades through them, and wakes the tiles behind them.
#include "water/border.h"

#include <stdlib.h>

#define STEP_IN_SURFACE (4 * KS_LIP) // A higher one at the border wakes the tile behind it.
#define MISMATCH 8        // So does getting one part in this more or less than it passed on,
#define STARVED 4         // or through one side less than one part in this of its own flow,
#define TRICKLE_M3_S 0.02 // if that is more than this.
#define CHECK_STEPS 8     // Between looks at those flows.

void ks_border_free(karst_context *context, ks_border *border) {
    ks_free(context, border->ports.items);
    ks_free(context, border->reaches.items);
    ks_free(context, border->waking.items);
}

// A pipe is kept by the span on its west or north.
static ks_place holder_of(const ks_port *port) {
    return port->side < KS_WEST ? port->awake : port->asleep;
}

static ks_sheet *sheet_at(ks_place place) {
    return ks_sheet_of(place.live->tile, place.air);
}

static void wake_later(ks_border *border, ks_water *water, ks_live *live) {
    if (!border->waking.count || border->waking.items[border->waking.count - 1] != live)
        (void)KS_WATER_PUSH(water, border->waking, live);
}

static bool is_checking(const ks_water *water) {
    return water->books.clock % CHECK_STEPS == CHECK_STEPS - 1;
}

// Finding.

static void set_end(ks_ends *end, const ks_air *air) {
    const float head = (float)ks_units_m(ks_air_head(air) - air->floor);
    const bool tight = ks_air_is_tight(air);
    end->datum[0] = ks_units_marks(air->floor);
    end->mode[0] = tight ? KS_END_TIGHT : 0;
    end->head[0] = end->ahead[0] = head;
    end->depth[0] = (float)ks_units_m(ks_air_top(air) - air->floor);
    end->limit[0] =
        0.3F * (float)ks_min(air->share, KS_WHOLE) / KS_WHOLE / (tight ? KS_STIFFNESS : 1);
}

// What runs into the stream in this step, by the step's own formula.
static int32_t intake_of(const ks_water_mover *mover, const ks_port *port) {
    const ks_air from = ks_air_at(port->awake), to = ks_air_at(port->asleep);
    const ks_place holder = holder_of(port);
    const int32_t axis = port->side & 1, i = holder.air & 63;
    const float across =
        (float)ks_units_m(abs(sheet_at(port->awake)->flow[!axis][port->awake.air & 63]));
    ks_ends ends[2];
    set_end(ends, &from);
    set_end(ends + 1, &to);
    float wanted;
    const ks_pipe_run run = {ends,
                             ends + 1,
                             sheet_at(holder)->sill[axis] + i,
                             sheet_at(holder)->lintel[axis] + i,
                             &port->outflow,
                             &across,
                             &across,
                             &wanted,
                             1};
    mover->kernels->solve(&run, &mover->constants);
    return wanted > 0.0F ? (int32_t)(wanted * (float)KS_UNITS_PER_M) : 0;
}

// Finds or adds the stream of a tile. False when out of memory.
static bool find_reach(ks_border *border, ks_water *water, ks_live *live, size_t *index) {
    const int32_t id = live->tile->stream;
    for (*index = border->reaches.count; (*index)-- > 0;)
        if (border->reaches.items[*index].id == id) return true;
    const ks_water_stream *stream =
        ks_block_data(ks_get(water->draft, KS_WATER_SETTINGS, ks_id_key(KS_RECORD_STREAM, id)));
    *index = border->reaches.count;
    const ks_reach reach = {id, live, .stream = stream ? *stream : (ks_water_stream){{0}}};
    return KS_WATER_PUSH(water, border->reaches, reach);
}

static void add_port(ks_border *border, ks_water *water, ks_port port) {
    ks_reach *reach = border->reaches.items + port.reach;
    reach->has_intake |= port.outflow >= 0;
    if (port.outflow < 0) {
        reach->output -= port.outflow;
        reach->last_output = border->ports.count;
    }
    (void)KS_WATER_PUSH(water, border->ports, port);
}

// The stream one pipe further in from a port.
typedef struct inland {
    int32_t flow; // Away from the border.
    int64_t rise; // Of its surface.
} inland;

static inland inland_of(const ks_port *port) {
    const ks_place near = port->asleep,
                   far = {near.live,
                          (near.air & ~63) + ks_column_beside(near.air & 63, port->side)};
    const int32_t axis = port->side & 1, i = (port->side < KS_WEST ? near : far).air & 63;
    const ks_air here = ks_air_at(near), there = ks_air_at(far);
    if (sheet_at(near)->sill[axis][i] == KS_SKY || there.volume <= KS_FILM) return (inland){0, 0};
    const int32_t flow = sheet_at(near)->flow[axis][i];
    return (inland){port->side < KS_WEST ? flow : -flow, ks_air_head(&there) - ks_air_head(&here)};
}

// One side of a stream's tile.
typedef struct edge {
    int64_t expected, intake; // The flow that runs on inland, and what comes in for it.
    bool wakes;
} edge;

static void look_at_pipe(ks_border *border, ks_water_mover *mover, ks_port port, edge *e) {
    ks_water *water = mover->water;
    const ks_place holder = holder_of(&port);
    const int32_t axis = port.side & 1, flow = sheet_at(holder)->flow[axis][holder.air & 63];
    const int64_t sill = ks_marks_units(sheet_at(holder)->sill[axis][holder.air & 63]);
    const ks_air awake = ks_air_at(port.awake), asleep = ks_air_at(port.asleep);
    if (sill == ks_marks_units(KS_SKY) || awake.kind == KS_AIR_NONE || asleep.kind == KS_AIR_NONE)
        return;
    const int64_t near = ks_max64(ks_water_head(water, &awake), sill),
                  far = ks_max64(ks_water_head(water, &asleep), sill);
    port.outflow = port.side < KS_WEST ? flow : -flow;

    // What passes a pool, the sea or a void is booked by the steps, so both ends must be awake.
    if (!ks_air_is_free(&awake) || !ks_air_is_free(&asleep)) {
        e->wakes |= (ks_air_is_free(&awake) || ks_air_is_free(&asleep)) &&
                    ks_max64(near, far) > sill + KS_FILM;
        return;
    }

    // The surface must run on as it does inland. Still water and dry ground trade nothing.
    const inland in = asleep.volume > KS_FILM ? inland_of(&port) : (inland){0, 0};
    e->wakes |= llabs(far - near - in.rise) > STEP_IN_SURFACE + llabs(in.rise);
    const bool runs = abs(in.flow) > KS_BUSY_FLOW ||
                      abs(sheet_at(port.asleep)->flow[!axis][port.asleep.air & 63]) > KS_BUSY_FLOW;
    if (port.outflow < 0 ? far == sill : !runs) return;
    if (port.outflow >= 0) port.outflow = intake_of(mover, &port);
    if (in.flow > 0) e->expected += in.flow, e->intake += port.outflow;
    add_port(border, water, port);
}

// Odd pipes are no ports, so one that has water wakes the stream's tile.
static bool has_wet_odd_pipe(ks_water *water, ks_live *holder, ks_live *next, int32_t side) {
    for (int32_t i = 0; i < holder->tile->odd_count; i++) {
        const ks_odd_pipe *pipe = ks_odd_pipes_of(holder->tile) + i;
        const int32_t to = pipe->to * 64 + ks_column_beside(pipe->from & 63, side);
        if (pipe->side != side || !ks_column_on_edge(pipe->from & 63, side) ||
            !ks_air_exists(next->tile, to))
            continue;
        const ks_air here = ks_air_of(holder->tile, pipe->from), there = ks_air_of(next->tile, to);
        if (ks_max64(ks_water_head(water, &here), ks_water_head(water, &there)) >
            ks_marks_units(pipe->sill) + KS_FILM)
            return true;
    }
    return false;
}

static void look_at_side(ks_border *border, ks_water_mover *mover, ks_live *live, int32_t side) {
    ks_water *water = mover->water;
    ks_live *next = ks_water_stream_at(water, ks_key_beside(live->key, side));
    size_t reach;
    if (!next || !find_reach(border, water, next, &reach)) return;
    edge e = {.wakes = side < KS_WEST ? has_wet_odd_pipe(water, live, next, side)
                                      : has_wet_odd_pipe(water, next, live, side ^ 2)};
    for (int32_t rank = 0; rank < ks_min(live->tile->sheets, next->tile->sheets); rank++) {
        for (int32_t i = 0; i < KS_WATER_EDGE; i++) {
            const ks_port port = {{live, rank * 64 + ks_edge_column(side, i)},
                                  {next, rank * 64 + ks_edge_column(side ^ 2, i)},
                                  side,
                                  0,
                                  reach};
            look_at_pipe(border, mover, port, &e);
        }
    }
    const bool starved = is_checking(water) && e.intake * STARVED < e.expected &&
                         (double)e.expected * water->grid.unit_m3 > TRICKLE_M3_S * KS_STEP_S;
    if (e.wakes || starved) wake_later(border, water, next);
}

void ks_border_find(ks_border *border, ks_water_mover *mover, ks_water_stream *sleeping) {
    ks_water *water = mover->water;
    border->ports.count = border->reaches.count = border->waking.count = 0;
    if (!ks_tree_any(water->draft->trees[KS_WATER_SETTINGS], ks_record_keys(KS_RECORD_STREAM)))
        return;
    for (size_t i = 0; i < water->awake.count; i++)
        for (int32_t side = 0; side < KS_SIDES; side++)
            look_at_side(border, mover, water->awake.items[i], side);

    for (size_t i = 0; i < border->reaches.count; i++) {
        ks_water_stream own = border->reaches.items[i].stream;
        ks_stream_scale_exits(&own, ks_stream_entries(&own));
        for (int32_t j = 0; j < KS_ACCOUNTS; j++)
            sleeping->rates[j] = (int64_t)((uint64_t)sleeping->rates[j] - (uint64_t)own.rates[j]);
    }
}

// Trading.

static int64_t got_by(const ks_reach *reach) {
    return ks_stream_entries(&reach->stream) + reach->intake;
}

static int64_t passed_on_by(const ks_reach *reach) {
    return ks_stream_exits(&reach->stream) + reach->output;
}

// The step has closed the port's pipe, and so has lost its flow and half of its shown velocity.
static void pass_through(ks_water *water, const ks_port *port, int64_t outflow) {
    const ks_place holder = holder_of(port);
    if (!ks_water_write(water, port->awake.live) || !ks_water_write(water, holder.live)) return;
    const int32_t axis = port->side & 1, i = port->awake.air & 63;
    ks_sheet *sheet = sheet_at(port->awake);
    sheet->volume[i] -= (double)outflow;
    if (outflow)
        sheet->shown_velocity[axis][i] =
            sheet_at(port->asleep)->shown_velocity[axis][port->asleep.air & 63];
    sheet_at(holder)->flow[axis][holder.air & 63] =
        port->side < KS_WEST ? port->outflow : -port->outflow;
    port->awake.live->busy |= llabs(outflow) > KS_BUSY_FLOW;
}

static void take_in(ks_water *water, ks_port *port, ks_reach *reach) {
    const int64_t most = passed_on_by(reach) ? ks_air_at(port->awake).volume : 0;
    port->outflow = (int32_t)ks_min64(port->outflow, most);
    reach->intake += port->outflow;
    pass_through(water, port, port->outflow);
}

static void give_out(ks_water_mover *mover, const ks_port *port, ks_reach *reach, bool is_last) {
    const double share =
        (double)-port->outflow * (double)got_by(reach) / (double)passed_on_by(reach);
    const int64_t wanted =
        is_last && !ks_stream_exits(&reach->stream) ? reach->left : (int64_t)share;
    const int64_t given =
        ks_min64(ks_min64(wanted, reach->left), KS_MAX_VOLUME - ks_air_at(port->awake).volume);
    reach->left -= given;
    pass_through(mover->water, port, -given);
    ks_water_note_passage(mover, (ks_passage){port->awake.live, KS_FROM_STREAM, false, given});
}

// A stream that gets more or less than it was left with wakes from where that comes in.
static bool is_outdated(const ks_port *port, const ks_reach *reach) {
    const int64_t got = got_by(reach), passed_on = passed_on_by(reach);
    if (!reach->has_intake) return got * 2 <= passed_on || got >= passed_on * 2;
    return port->outflow >= 0 && llabs(got - passed_on) * MISMATCH > passed_on;
}

void ks_border_trade(ks_border *border, ks_water_mover *mover) {
    ks_water *water = mover->water;
    ks_port *ports = border->ports.items;
    ks_reach *reaches = border->reaches.items;
    if (water->result != KARST_OK) return;
    for (size_t i = 0; i < border->ports.count; i++)
        if (ports[i].outflow >= 0) take_in(water, ports + i, reaches + ports[i].reach);

    // What each stream got goes out through its other ports, and the rest through its exits.
    for (size_t i = 0; i < border->reaches.count; i++) reaches[i].left = got_by(reaches + i);
    for (size_t i = 0; i < border->ports.count; i++) {
        ks_reach *reach = reaches + ports[i].reach;
        if (ports[i].outflow < 0) give_out(mover, ports + i, reach, i == reach->last_output);
        if (is_checking(water) && is_outdated(ports + i, reach))
            wake_later(border, water, ports[i].asleep.live);
    }
    for (size_t i = 0; i < border->reaches.count; i++) {
        // One with no way in or no way out is no stream any more. Its springs wait until it is
        // awake.
        const bool blocked = !passed_on_by(reaches + i);
        if (blocked || (!got_by(reaches + i) && !reaches[i].has_intake)) {
            wake_later(border, water, reaches[i].contact);
            continue;
        }
        ks_stream_scale_exits(&reaches[i].stream, reaches[i].left);
        for (int32_t j = 0; j < KS_ACCOUNTS; j++)
            ks_water_book(water, (ks_account)j, reaches[i].stream.rates[j]);
    }
    for (size_t i = 0; i < border->waking.count; i++)
        ks_water_keep_awake(water, border->waking.items[i]);
}
