// kernel_passes.h: the passes of kernel.h. They have no branches, so that the compiler takes a row
// of spans at once. Each twin includes them, and is compiled for its own instructions.
#ifndef KS_WATER_KERNEL_PASSES_H
#define KS_WATER_KERNEL_PASSES_H

#include <string.h>

#include "water/kernel.h"

#define N KS_WATER_COLUMNS
#define UNIT 0x1p-20F
#define UNITS 0x1p20F
#define MARK 0x1p-10F
#define THINNEST 0.001F
#define TINY 1e-12F
#define EASING 300.0F // Steps over which pressure takes the place of compression.

// The share of a flow that is lost in a step, beside friction. A head that it runs against, which a
// steady flow never does, also counts twice, up to a brake's share of the flow. That is Cundall's
// local damping: it ends sloshing, and the ringing of a flooded dead end.
#define OPEN_LOSS ((float)(KS_LOSS * KS_STEP_S))
#define TIGHT_LOSS ((float)(0.25 * KS_STEP_S))
#define OPEN_BRAKE 0.02F
#define TIGHT_BRAKE 0.15F

static inline float least(float a, float b) {
    return a < b ? a : b;
}
static inline float most(float a, float b) {
    return a > b ? a : b;
}

// Gives each column the 4-byte value of the one on its `side`. `next` is the next tile's array, or
// NULL for zeros.
static KS_ALWAYS_INLINE void shift(void *restrict out, const void *own, const void *next,
                                   int32_t side) {
    static const int32_t zeros[N] = {0};
    uint8_t *to = out;
    const uint8_t *from = own, *beyond = next ? next : (const void *)zeros;
    const size_t step = side & 1 ? 32 : 4, rest = 4 * N - step;
    for (size_t row = 0; row < rest; row += 32) { // In rows, which compilers do not leave to libc.
        const size_t at = row + 32 <= rest ? row : rest - 32;
        memcpy(to + at + (side & 2 ? step : 0), from + at + (side & 2 ? 0 : step), 32);
    }
    if (side & 1) {
        memcpy(side & 2 ? to : to + rest, side & 2 ? beyond + rest : beyond, step);
        return;
    }
    for (size_t row = 0; row < 4 * N; row += 32)
        memcpy(to + row + (side & 2 ? 0 : 28), beyond + row + (side & 2 ? 28 : 0), 4);
}

// The flows into each column from the west and from the north.
static inline void flows_behind(const ks_gauge *g, int32_t behind[2][N]) {
    const ks_gauge *west = g->beside[KS_WEST], *north = g->beside[KS_NORTH];
    shift(behind[0], g->sheet->flow[0], west ? west->sheet->flow[0] : NULL, KS_WEST);
    shift(behind[1], g->sheet->flow[1], north ? north->sheet->flow[1] : NULL, KS_NORTH);
}

static inline bool gauge_spans(ks_gauge *restrict g, ks_sheet *restrict s) {
    int32_t share[N], fixed[N], pipes[N], moved = 0;
    float volume[N];
    for (int32_t i = 0; i < N; i++) {
        share[i] = s->share[i];
        fixed[i] = s->kind[i];
        pipes[i] = s->pipes[i];
    }
    for (int32_t i = 0; i < N; i++) volume[i] = (float)s->volume[i] * UNIT;
    for (int32_t i = 0; i < N; i++) {
        // The level, by the span's two widths.
        const float width = (float)share[i] * (1.0F / KS_WHOLE);
        const float low = (float)(s->shoulder[i] - s->floor[i]) * MARK, under = low * width;
        const float height = (float)(s->ceiling[i] - s->floor[i]) * MARK;
        const float narrow = volume[i] / width, wide = low + (volume[i] - under);
        const float level = volume[i] < under ? narrow : wide;

        // Under a ceiling the head rises steeply.
        const float eased = least(most((level - height) * (UNITS / EASING), -0x1p29F), 0x1p29F);
        const int32_t pressure = ks_clamp(s->pressure[i] + (int32_t)eased, 0, KS_MAX_PRESSURE);
        const float lifted = level + (float)pressure * UNIT;
        const float head = most(lifted, height + KS_STIFFNESS * (lifted - height));
        const float change = head - s->last_head[i];
        s->pressure[i] = pressure;
        g->ends.ahead[i] = head + (s->last_head[i] > 0.0F ? 0.25F : 0.0F) * change;
        s->last_head[i] = g->ends.head[i] = g->rise[i] = head;

        // It stays stiff while it has pressure, or a rebound would let it gulp, and so ring for
        // ever.
        const int32_t tight = (lifted > height - (float)KS_TIGHT_M) | (pressure > 0);
        const float depth = least(level, height), shown = (float)s->shown_depth[i] * MARK;
        const float roomy = least(width, 1.0F);
        g->ends.limit[i] =
            1.2F / (float)ks_max(pipes[i], 4) * roomy * (tight ? 1.0F / KS_STIFFNESS : 1.0F);
        g->ends.mode[i] = ((fixed[i] | (int32_t)s->pool[i]) != 0) | tight << 1;
        g->ends.datum[i] = s->floor[i];
        g->ends.depth[i] = depth;
        g->have[i] = volume[i];
        moved |= fabsf(depth - shown) > least(0.01F, 0.002F + 0.25F * shown);
    }
    return moved != 0;
}

static void gauge(ks_gauge *g) {
    int32_t behind[2][N];
    flows_behind(g, behind);
    g->moved = gauge_spans(g, g->sheet);
    g->has_odd = false;
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t *restrict flow = g->sheet->flow[axis];
        float *restrict lead = g->ends.lead[axis];
        for (int32_t i = 0; i < N; i++)
            lead[i] = (float)ks_max(ks_max(flow[i], -behind[axis][i]), 0) * UNIT;
    }
}

static inline void solve_pipes(const ks_pipe_run *run, ks_step_constants c, float *restrict wanted,
                               int32_t count) {
    const ks_ends *a = run->from, *b = run->to;
    const int32_t *sills = run->sill, *lintels = run->lintel, *flows = run->last_flow;
    const float *across_a = run->from_across, *across_b = run->to_across;
    for (int32_t i = 0; i < count; i++) {
        const float base_a = (float)(a->datum[i] - sills[i]) * MARK,
                    base_b = (float)(b->datum[i] - sills[i]) * MARK;
        const float rise_a = base_a + a->head[i], rise_b = base_b + b->head[i];
        const float rise = most(most(rise_a, rise_b), 0.5F * THINNEST);
        const float opening = (float)(lintels[i] - sills[i]) * MARK;
        const float depth = least(rise, most(opening, MARK));

        // The whole difference of the heads pushes, or thin water would not feel the slope.
        const float push =
            most(base_a + a->ahead[i], -c.drop) - most(base_b + b->ahead[i], -c.drop);
        const float k = least(c.gain * depth, least(a->limit[i], b->limit[i]));
        const float last = (float)flows[i] * UNIT;

        // Friction goes by the speed in both axes, or water would favour the diagonals.
        const float from_a = across_a[i], from_b = across_b[i];
        const float across = rise_a > rise_b ? from_a : from_b;
        const float speed = sqrtf(last * last + across * across);
        const float tight = (float)((a->mode[i] | b->mode[i]) & KS_END_TIGHT) / KS_END_TIGHT;
        const float loss = OPEN_LOSS + tight * (TIGHT_LOSS - OPEN_LOSS),
                    brake = OPEN_BRAKE + tight * (TIGHT_BRAKE - OPEN_BRAKE);
        const float pushed = k * push, most_braked = brake * last;
        const float braked =
            most(least(-pushed, most(most_braked, 0.0F)), least(most_braked, 0.0F));
        const float section = c.gain * depth * depth, ease = section * depth;
        const float flow =
            (last + pushed - braked) * ease / ((1.0F + loss) * ease + c.friction * k * speed);

        // Over a weir or through a small opening it runs no faster than it would fall. A pipe as
        // deep as its span is left to the span's own limit, which keeps the direction.
        const float deep_a = a->depth[i], deep_b = b->depth[i];
        const float filled = depth / most(rise_a > rise_b ? deep_a : deep_b, depth);
        const float fall =
            sqrtf(2.0F * section * rise) * (1.0F + 16.0F * most(filled - 0.5F, 0.0F));
        const float cap = least(fall, c.fastest);

        // Momentum draws nothing from a span whose head is below the sill.
        const float forward = rise_a < 0.0F ? 0.0F : cap, back = rise_b < 0.0F ? 0.0F : cap;
        const float capped = most(least(flow, forward), -back);
        const float both_fixed = (float)(a->mode[i] & b->mode[i] & KS_END_FIXED);
        wanted[i] = least(rise, 2.0F * opening) * (1.0F - both_fixed) < THINNEST ? 0.0F : capped;
    }
}

static void solve(const ks_pipe_run *run, const ks_step_constants *constants) {
    solve_pipes(run, *constants, run->wanted, run->count);
}

static KS_ALWAYS_INLINE void want_along(ks_gauge *g, int32_t axis, const ks_step_constants *c) {
    const ks_ends *own = &g->ends, *next = g->beside[axis] ? &g->beside[axis]->ends : own;
    ks_ends to;
    shift(to.datum, own->datum, next->datum, axis);
    shift(to.mode, own->mode, next->mode, axis);
    shift(to.head, own->head, next->head, axis);
    shift(to.ahead, own->ahead, next->ahead, axis);
    shift(to.depth, own->depth, next->depth, axis);
    shift(to.limit, own->limit, next->limit, axis);
    shift(to.lead[0], own->lead[!axis], next->lead[!axis], axis);
    const ks_sheet *s = g->sheet;
    const ks_pipe_run run = {own,
                             &to,
                             s->sill[axis],
                             s->lintel[axis],
                             s->flow[axis],
                             own->lead[!axis],
                             to.lead[0],
                             g->wanted[axis],
                             N};
    solve(&run, c);
    for (int32_t i = 0; !g->beside[axis] && i < KS_WATER_EDGE; i++)
        g->wanted[axis][ks_edge_column(axis, i)] = 0.0F;
}

static void want(ks_gauge *g, const ks_step_constants *constants) {
    want_along(g, KS_EAST, constants);
    want_along(g, KS_SOUTH, constants);
}

// A span's outflows are scaled together: to no more than it has, and to the speed of a fall from
// its own depth. Limiting each pipe alone would turn the flow.
static void scale(ks_gauge *g, const ks_step_constants *constants) {
    const ks_gauge *west = g->beside[KS_WEST], *north = g->beside[KS_NORTH];
    static const float none[3][N] = {{0.0F}};
    const float gain = constants->gain, (*odd)[N] = g->has_odd ? (const float(*)[N])g->odd : none;
    float behind[2][N], scales[N];
    shift(behind[0], g->wanted[0], west ? west->wanted[0] : NULL, KS_WEST);
    shift(behind[1], g->wanted[1], north ? north->wanted[1] : NULL, KS_NORTH);
    for (int32_t i = 0; i < N; i++) {
        const float e = most(g->wanted[0][i], 0.0F), w = most(-behind[0][i], 0.0F),
                    s = most(g->wanted[1][i], 0.0F), n = most(-behind[1][i], 0.0F);
        const float x = most(most(e, w), odd[0][i]), z = most(most(s, n), odd[1][i]);
        const float depth = g->ends.depth[i];
        const float by_speed =
            sqrtf(2.0F * gain * g->rise[i] * depth * depth / most(x * x + z * z, TINY));
        const float by_volume = 0.9999F * g->have[i] / most(e + w + s + n + odd[2][i], TINY);
        scales[i] = least(least(by_speed, by_volume), 1.0F);
    }
    for (int32_t i = 0; i < N; i++) {
        g->scale[i] = scales[i];
        g->change[i] = 0;
    }
}

static KS_ALWAYS_INLINE int32_t flow_along(ks_gauge *g, int32_t axis) {
    float beyond[N];
    shift(beyond, g->scale, g->beside[axis] ? g->beside[axis]->scale : NULL, axis);
    int32_t *restrict flows = g->sheet->flow[axis], largest = 0;
    for (int32_t i = 0; i < N; i++) {
        const float wanted = g->wanted[axis][i], here = g->scale[i], there = beyond[i];
        const int32_t units = (int32_t)(wanted * (wanted > 0.0F ? here : there) * UNITS);
        flows[i] = units;
        largest = ks_max(largest, ks_max(units, -units));
    }
    return largest;
}

static int32_t flow(ks_gauge *g) {
    const int32_t east = flow_along(g, KS_EAST);
    return ks_max(east, flow_along(g, KS_SOUTH));
}

static inline bool apply_spans(ks_gauge *restrict g, ks_sheet *restrict s, const int32_t *west,
                               const int32_t *north) {
    int32_t own[N], left = 0;
    for (int32_t i = 0; i < N; i++) {
        const int32_t change = g->change[i] + west[i] + north[i] - s->flow[0][i] - s->flow[1][i];
        const int32_t fixed = -(g->ends.mode[i] & KS_END_FIXED);
        own[i] = change & ~fixed;
        g->change[i] = change & fixed;
        left |= (change & fixed) | (g->have[i] > 60000.0F);
    }
    for (int32_t i = 0; i < N; i++) s->volume[i] += own[i];
    return left != 0;
}

static bool apply(ks_gauge *g) {
    int32_t behind[2][N];
    flows_behind(g, behind);
    return apply_spans(g, g->sheet, behind[0], behind[1]);
}

static void show(ks_gauge *g, const ks_step_constants *constants) {
    ks_sheet *s = g->sheet;
    const float to_speed = constants->speed * 0.5F * UNIT;
    int32_t behind[2][N], depths[N], speeds[2][N];
    flows_behind(g, behind);
    for (int32_t i = 0; i < N; i++) {
        const float depth = least(g->ends.depth[i], 0x1p19F);
        depths[i] = (int32_t)(depth / MARK + 0.5F) & ((g->ends.mode[i] & KS_END_FIXED) - 1);
    }
    for (int32_t axis = 0; axis < 2; axis++) {
        for (int32_t i = 0; i < N; i++) {
            const float speed = (float)(s->flow[axis][i] + behind[axis][i]) * to_speed /
                                most(g->ends.depth[i], THINNEST);
            speeds[axis][i] = (int32_t)(least(most(speed, -127.0F), 127.0F) + 128.5F) - 128;
            speeds[axis][i] &= -(depths[i] > 0);
        }
    }
    memcpy(s->shown_depth, depths, sizeof depths);
    for (int32_t axis = 0; axis < 2; axis++)
        for (int32_t i = 0; i < N; i++) s->shown_velocity[axis][i] = (int8_t)speeds[axis][i];
}

static const ks_sheet_kernels passes = {gauge, want, solve, scale, flow, apply, show};

#endif
