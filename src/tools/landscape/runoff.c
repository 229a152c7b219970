// runoff.c: one step of rain, by the stream power law with a limit on what a stream can carry.
//
// Each cell sends its water to one lower neighbour, so streams gather. A stream cuts by its slope
// times the root of its water, and less the fuller it is. It can carry by its slope times its
// water, and drops the rest: at the foot of a slope, on a valley's floor or in a lake. The
// neighbour is chosen with some chance, anew in each step, so that valleys do not follow the grid
// and sediment spreads into fans.
#include "tools/landscape/runoff.h"

#include <string.h>

#include "tools/landscape/erosion.h"
#include "tools/landscape/runoff_kernels.h"

#define DEEPEST 0.55F // The most that a stream cuts in a step, in drops, before that is spread.
#define SPARED 0.6F // Of the cutting of a cell's own rain. With all of it, ridges would stay flat.
#define CARRYING 2.4F  // What a stream can carry, against what its rain cuts from bare slopes.
#define SETTLING 0.15F // The share of a load beyond that which one cell takes.
#define THICKEST 0.06F // The most that settles on dry ground in a step, in cell widths.
#define STEEPEST 0.6F  // The slope from which banks crumble.
#define CRUMBLING 0.1F // The share of a drop beyond that which goes in a step.
#define FASTEST 0.8F   // Steeper slopes wear no faster than this one, or mountains would wash away.
#define FLOOD_EVERY 5  // Steps, after which lakes are found anew.
#define BLOCK 12       // In cells: about the widest hollow that fills with a lake.
#define FLOAT_PLANES 10

bool ks_runoff_open(ks_runoff *r, karst_context *context, ks_regrid_lattice cells) {
    const size_t area = ks_lattice_area(cells);
    *r = (ks_runoff){.context = context, .cells = cells, .area = area};
    r->bases = ks_alloc_zero(context, KARST_OWNER_SCRATCH, area, FLOAT_PLANES * sizeof *r->bases);
    r->streams = ks_alloc(context, KARST_OWNER_SCRATCH, area, sizeof *r->streams);
    r->ways = ks_alloc(context, KARST_OWNER_SCRATCH, 2 * area + 1, sizeof *r->ways);
    r->feeders = ks_alloc(context, KARST_OWNER_SCRATCH, area, sizeof *r->feeders);
    if (!r->bases || !r->streams || !r->ways || !r->feeders) return false;
    float **const planes[FLOAT_PLANES - 1] = {&r->weights, &r->softness, &r->changes,
                                              &r->water,   &r->ground,   &r->surface,
                                              &r->lakes,   &r->drops,    &r->gains};
    for (size_t i = 0; i < KS_COUNT(planes); i++) *planes[i] = r->bases + (i + 1) * area;
    r->queue = r->ways + area;
    return true;
}

void ks_runoff_close(ks_runoff *r) {
    ks_free(r->context, r->bases);
    ks_free(r->context, r->streams);
    ks_free(r->context, r->ways);
    ks_free(r->context, r->feeders);
}

// Visits each cell of the ring with the offset that leads inwards. The corners come last.
typedef void ring_fn(ks_runoff *r, int32_t at, int32_t inwards, bool open);

static KS_ALWAYS_INLINE void each_of_ring(ks_runoff *r, ring_fn *visit) {
    const int32_t width = r->cells.x.count, height = r->cells.z.count;
    for (int32_t z = 1; z < height - 1; z++) {
        visit(r, z * width, 1, r->open_west);
        visit(r, z * width + width - 1, -1, r->open_east);
    }
    for (int32_t x = 0; x < width; x++) {
        visit(r, x, width, r->open_north);
        visit(r, (height - 1) * width + x, -width, r->open_south);
    }
}

// The ring may lie past the known ground. The slope goes on there, or streams would stall at it.
static void extend_slope(ks_runoff *r, int32_t at, int32_t inwards, bool open) {
    if (open) r->bases[at] = 2.0F * r->bases[at + inwards] - r->bases[at + 2 * inwards];
}

// Lakes are found by Barnes's Priority-Flood: water rises from the ring, lowest cell first. The
// queue is a list for each of many narrow bands of height, so it costs the same for every cell.
typedef struct flood {
    int32_t *lasts; // Of each band's circular list, or -1.
    int32_t *links;
    int32_t bands;
    float lowest, per_metre;
} flood;

static inline void flood_push(const flood *f, int32_t at, float level) {
    int32_t *last = f->lasts + ks_min((int32_t)((level - f->lowest) * f->per_metre), f->bands - 1);
    const int32_t before = *last < 0 ? at : *last;
    f->links[at] = at;
    f->links[at] = f->links[before];
    f->links[before] = at;
    *last = at;
}

static flood flood_of(const ks_runoff *r) {
    float lowest = HUGE_VALF, highest = -HUGE_VALF;
    for (size_t i = 0; i < r->area; i++) {
        const float ground = r->ground[i] = r->surface[i] = r->bases[i] + r->changes[i];
        lowest = ground < lowest ? ground : lowest;
        highest = ground > highest ? ground : highest;
        r->lakes[i] = -HUGE_VALF;
    }
    memset(r->ways, 0xFF, r->area * sizeof *r->ways);
    const float span = highest - lowest + (float)r->cells.x.spacing;
    return (flood){r->ways, r->queue, (int32_t)r->area, lowest, (float)r->area / span};
}

static int32_t lowest_in_block(const ks_runoff *r, int32_t column, int32_t row) {
    const int32_t width = r->cells.x.count, left = column * BLOCK, top = row * BLOCK;
    int32_t best = top * width + left;
    float lowest = r->ground[best];
    for (int32_t z = top; z < ks_min(top + BLOCK, r->cells.z.count); z++) {
        for (int32_t at = z * width + left; at < z * width + ks_min(left + BLOCK, width); at++) {
            best = r->ground[at] < lowest ? at : best;
            lowest = r->ground[at] < lowest ? r->ground[at] : lowest;
        }
    }
    return best;
}

// Under a lake, the walls of a crater would never wear. So water also sinks away in each cell that
// is the lowest of its block and of the blocks around, and only small hollows fill.
static void open_sinks(const ks_runoff *r, const flood *f, uint8_t *reached) {
    const int32_t columns = (r->cells.x.count + BLOCK - 1) / BLOCK;
    const int32_t rows = (r->cells.z.count + BLOCK - 1) / BLOCK;
    float *lows = r->drops; // Free until the ways are chosen.
    for (int32_t i = 0; i < columns * rows; i++)
        lows[i] = r->ground[lowest_in_block(r, i % columns, i / columns)];
    for (int32_t i = 0; i < columns * rows; i++) {
        const int32_t column = i % columns, row = i / columns;
        bool lowest = true;
        for (int32_t z = ks_max(row - 1, 0); z <= ks_min(row + 1, rows - 1); z++)
            for (int32_t x = ks_max(column - 1, 0); x <= ks_min(column + 1, columns - 1); x++)
                lowest &= lows[i] <= lows[z * columns + x];
        if (!lowest) continue;
        const int32_t at = lowest_in_block(r, column, row);
        if (!reached[at]) flood_push(f, at, lows[i]);
        reached[at] = 1;
    }
}

static void find_lakes(ks_runoff *r) {
    const int32_t width = r->cells.x.count, height = r->cells.z.count, area = (int32_t)r->area;
    const int32_t offsets[8] = {-1, 1, -width, width, -width - 1, 1 - width, width - 1, width + 1};
    const flood f = flood_of(r);
    uint8_t *reached = r->feeders;
    memset(reached, 0, r->area);
    for (int32_t z = 0; z < height; z++) {
        const int32_t stride = z == 0 || z == height - 1 ? 1 : width - 1;
        for (int32_t at = z * width; at < (z + 1) * width; at += stride) {
            reached[at] = 1;
            flood_push(&f, at, r->surface[at]);
        }
    }
    open_sinks(r, &f, reached);
    const float tilt = 1e-5F * (float)r->cells.x.spacing;
    for (int32_t band = 0; band < f.bands; band++) {
        while (f.lasts[band] >= 0) {
            const int32_t last = f.lasts[band], at = f.links[last];
            f.links[last] = f.links[at];
            if (at == last) f.lasts[band] = -1;

            // A lake rises a little away from its outlet, so that water finds the way across.
            const float level = r->surface[at] + (fabsf(r->surface[at]) * 3e-7F + tilt);
            for (int32_t k = 0; k < 8; k++) {
                // An offset that wraps around a row's end meets the ring, which has been reached.
                const int32_t next = at + offsets[k];
                if ((uint32_t)next >= (uint32_t)area || reached[next]) continue;
                reached[next] = 1;
                if (r->surface[next] < level) r->surface[next] = r->lakes[next] = level;
                flood_push(&f, next, r->surface[next]);
            }
        }
    }
}

typedef struct choice {
    const ks_runoff *runoff;
    uint64_t seed;
} choice;

// Chance goes by a cell's place in the world, whatever part of it the grid covers.
static void choose_ways(const void *user, int32_t row) {
    const choice *c = user;
    const ks_runoff *r = c->runoff;
    const int32_t width = r->cells.x.count, at = (row + 1) * width + 1;
    const uint32_t chance = (uint32_t)ks_mix64(c->seed + (uint64_t)(r->cells.z.first + row));
    KS_KERNEL_WITH_NEON(r->context->simd, ks_choose_ways)
    (r->surface + at, width, width - 2, chance + (uint32_t)r->cells.x.first, r->ways + at,
     r->drops + at);
}

static void start_ring(ks_runoff *r, int32_t at, int32_t inwards, bool open) {
    (void)inwards, (void)open;
    r->ways[at] = 0;
}

// Works out what a cell gains or loses, and gives the stream that leaves it.
static inline ks_runoff_stream pass_cell(const ks_runoff *r, int32_t at, float cell) {
    const ks_runoff_stream in = r->streams[at];
    const float strength = r->strength, softness = r->softness[at];
    const float depth = r->surface[at] - r->ground[at];
    const float drop = ks_clampf(ks_positive(r->drops[at] - depth), 0.0F, FASTEST * cell);

    // The stream fills up towards what it can carry, as fast as it can cut or the soil can settle.
    const float excess = in.load - CARRYING * r->cutting * strength * in.water * drop;
    const float power = ks_clampf(r->cutting * (sqrtf(in.water) - SPARED), 0.0F, DEEPEST);
    const float share = ks_clampf(power * softness, 0.0F, DEEPEST);
    const float most = THICKEST * (cell + depth);
    const float carried = ks_clampf(SETTLING * excess, -share * drop * strength, most * strength);

    // Steep banks crumble into it, or ridges would be left standing as walls.
    const float crumbling = CRUMBLING * ks_clampf(softness, 0.0F, 2.0F) * strength;
    const float gain = carried - crumbling * ks_positive(drop - STEEPEST * cell);
    r->gains[at] = gain;
    r->water[at] += in.water;
    return (ks_runoff_stream){in.water, in.load - gain};
}

// A cell flows once all that feed it have (Kahn's order). Pits and the ring feed themselves, so
// they never do.
static void flow(const ks_runoff *runoff) {
    const ks_runoff r = *runoff; // A copy, which the stores of bytes cannot alias.
    const int32_t area = (int32_t)r.area;
    memset(r.feeders, 0, r.area);
    for (int32_t at = 0; at < area; at++) {
        r.feeders[at + r.ways[at]]++;
        r.streams[at] = (ks_runoff_stream){1.0F, 0.0F};
    }
    int32_t count = 0;
    for (int32_t at = 0; at < area; at++) {
        r.queue[count] = at;
        count += !r.feeders[at];
    }
    const float cell = (float)r.cells.x.spacing;
    for (int32_t i = 0; i < count; i++) {
        const int32_t at = r.queue[i], next = at + r.ways[at];
        const ks_runoff_stream out = pass_cell(&r, at, cell);
        r.streams[next].water += out.water;
        r.streams[next].load += out.load;
        r.queue[count] = next;
        count += !--r.feeders[next];
    }
    // A pit fills no faster than other ground, or it would throw up a ring of mounds.
    for (int32_t at = 0; at < area; at++) {
        if (r.ways[at]) continue;
        r.gains[at] = ks_clampf(r.streams[at].load, 0.0F, 2.0F * THICKEST * cell * r.strength);
        r.water[at] += r.streams[at].water;
    }
}

static void drain_ring(ks_runoff *r, int32_t at, int32_t inwards, bool open) {
    if (open) r->lost += r->streams[at].load * r->weights[at];
    r->gains[at] = open ? r->gains[at + inwards] : 0.0F;
}

// A cut is spread, so that valleys get banks and are not slots one cell wide.
static void spread_gains(const void *user, int32_t row) {
    const ks_runoff *r = user;
    const int32_t width = r->cells.x.count, at = (row + 1) * width + 1;
    KS_KERNEL(r->context->simd, ks_spread_gains)
    (r->gains + at, r->ground + at, r->surface + at, width, width - 2, r->changes + at);
}

// Valleys run on past the landscape's rim.
static void follow_ring(ks_runoff *r, int32_t at, int32_t inwards, bool open) {
    if (open) r->changes[at] = r->changes[at + inwards];
}

static void find_surface(const void *user, int32_t row) {
    const ks_runoff *r = user;
    const int32_t width = r->cells.x.count, at = row * width;
    const float *bases = r->bases + at, *changes = r->changes + at, *lakes = r->lakes + at;
    float *restrict ground = r->ground + at, *restrict surface = r->surface + at;
    for (int32_t x = 0; x < width; x++) {
        ground[x] = bases[x] + changes[x];
        surface[x] = ground[x] > lakes[x] ? ground[x] : lakes[x];
    }
}

void ks_runoff_step(ks_runoff *r, uint64_t seed) {
    const int32_t width = r->cells.x.count, height = r->cells.z.count;
    if (!r->steps) each_of_ring(r, extend_slope);
    if (r->steps++ % FLOOD_EVERY == 0)
        find_lakes(r);
    else
        ks_each_row(r->context, width, height, find_surface, r);

    ks_each_row(r->context, width, height - 2, choose_ways, &(choice){r, seed});
    each_of_ring(r, start_ring);
    flow(r);
    each_of_ring(r, drain_ring);

    ks_each_row(r->context, width, height - 2, spread_gains, r);
    each_of_ring(r, follow_ring);
}
