// mixes.c: the materials of vertices: the paint at the surface, strata below it, and whatever the
// bricks name. Each depends only on its vertex's cell, so nodes agree along their borders.
#include <string.h>

#include "node/scratch.h"

#define WHOLE 256
#define PAINTED_CELLS 2 // The filter moves the surface, so paint reaches at least this deep.

// A key is a weight above an inverted id, so that sorting puts the heaviest, then lowest, first.
static inline uint32_t key_of(uint32_t id, uint32_t weight) {
    return weight ? weight << 8 | (255 - id) : 0;
}

static inline void order(uint32_t *a, uint32_t *b) {
    const uint32_t high = *a > *b ? *a : *b;
    *b ^= *a ^ high;
    *a = high;
}

static inline ks_mix mix_of(uint32_t keys[4], uint8_t fallback) {
    order(&keys[0], &keys[1]), order(&keys[2], &keys[3]);
    order(&keys[0], &keys[2]), order(&keys[1], &keys[3]);
    order(&keys[1], &keys[2]);
    const uint32_t sum = (keys[0] >> 8) + (keys[1] >> 8) + (keys[2] >> 8) + (keys[3] >> 8);
    if (!keys[1])
        return (ks_mix){{keys[0] ? (uint8_t)~keys[0] : fallback, 0, 0, 0}, {255, 0, 0, 0}};
    const uint32_t scale = (255U << 16) / sum;
    ks_mix mix = {{(uint8_t)~keys[0], 0, 0, 0}, {255, 0, 0, 0}};
    for (int32_t k = 1; k < 4; k++) {
        mix.weights[k] = (uint8_t)((keys[k] >> 8) * scale >> 16);
        mix.ids[k] = mix.weights[k] ? (uint8_t)~keys[k] : 0;
        mix.weights[0] = (uint8_t)(mix.weights[0] - mix.weights[k]);
    }
    return mix;
}

typedef struct mixer {
    const ks_field *field;
    const ks_window *window;
    ks_paint *paint;
    bool painted; // Cave nodes never need the paint.
    ks_depths depths;
    int32_t surface, corners[8];
} mixer;

// The paint at the centres of cells -1 and up.
static inline const ks_paint *paint_of(mixer *m) {
    if (m->painted) return m->paint;
    const ks_columns *columns = &m->window->columns;
    const int32_t cells = m->window->lattice.edge + 1;
    const ks_grid grid = {columns->x + 3.5, columns->z + 2.5,
                          ks_cell_m(m->field->layout, columns->level), cells, cells};
    ks_paint_fill(m->field, &grid, m->paint);
    m->painted = true;
    return m->paint;
}

static inline ks_mix paint_mix(mixer *m, int32_t point) {
    const ks_paint *paint = paint_of(m);
    uint32_t keys[4] = {0, 0, 0, 0};
    for (int32_t k = 0; k < paint->used; k++)
        keys[k] = key_of(paint->ids[k][point], paint->weights[k][point]);
    return mix_of(keys, m->depths.strata->materials[0]);
}

typedef struct shares {
    uint32_t ids[16], weights[16], count;
} shares;

static void add_share(shares *all, uint32_t id, int32_t weight) {
    if (weight <= 0) return;
    uint32_t i = 0;
    while (i < all->count && all->ids[i] != id) i++;
    if (i == all->count) {
        all->ids[all->count] = id;
        all->weights[all->count++] = 0;
    }
    all->weights[i] += (uint32_t)weight;
}

static ks_mix heaviest_four(const shares *all, uint8_t fallback) {
    if (all->count == 1) return (ks_mix){{(uint8_t)all->ids[0], 0, 0, 0}, {255, 0, 0, 0}};
    uint32_t keys[4] = {0, 0, 0, 0};
    for (uint32_t i = 0; i < all->count; i++) {
        uint32_t key = key_of(all->ids[i], all->weights[i]);
        for (int32_t k = 0; k < 4; k++) order(&keys[k], &key);
    }
    return mix_of(keys, fallback);
}

// Each solid corner counts alike. Returns the share of those that name no material. Built ones
// are left out, since their faces get vertices of their own.
static int32_t add_named(const mixer *m, int32_t cell, bool on_wall, shares *all) {
    const ks_window *window = m->window;
    uint8_t named[8];
    int32_t count = 0, solid = 0;
    for (int32_t c = 0; c < 8; c++) {
        const uint8_t id = window->materials[cell + m->corners[c]];
        const bool counts = window->lattice.values[cell + m->corners[c]] >= KS_SOLID &&
                            (on_wall || !ks_is_built(id));
        named[count] = id;
        count += counts && id;
        solid += counts;
    }
    if (!count) return WHOLE;
    for (int32_t i = 0; i < count; i++) add_share(all, named[i], WHOLE / solid);
    return (solid - count) * (WHOLE / solid);
}

// `p` is a position in the window's own units. Borders blend over one cell.
static ks_mix deep_mix(mixer *m, const int32_t p[3], bool on_wall, int32_t point) {
    const ks_window *window = m->window;
    const ks_columns *columns = &window->columns;
    const ks_strata *strata = m->depths.strata;
    const int32_t cell =
        ks_lattice_index(&window->lattice, (p[0] >> 8) - 2, (p[1] >> 8) - 2, (p[2] >> 8) - 2);
    shares all;
    all.count = 0;
    const int32_t natural = window->overlay.materials ? add_named(m, cell, on_wall, &all) : WHOLE;

    const int32_t north = ((p[2] >> 8) + 1) * columns->width + (p[0] >> 8) + 2,
                  south = north + columns->width;
    const int32_t *h = columns->height;
    const int64_t east = p[0] & 255,
                  above = h[north] + (((int64_t)h[north + 1] - h[north]) * east >> 8);
    const int64_t below = h[south] + (((int64_t)h[south + 1] - h[south]) * east >> 8);
    const int64_t y = (int64_t)(window->samples.min.y + 1) * KS_UNITS + p[1];
    const int64_t depth = above + ((below - above) * (p[2] & 255) >> 8) - y;
    const int32_t steep = ks_min(ks_min(columns->steep[north], columns->steep[north + 1]),
                                 ks_min(columns->steep[south], columns->steep[south + 1]));
    const int64_t past_paint =
        (depth * steep >> 15) -
        (on_wall ? m->surface : ks_max(m->surface, PAINTED_CELLS * KS_UNITS)) + WHOLE / 2;
    const int32_t buried = past_paint <= 0 ? 0 : past_paint >= WHOLE ? WHOLE : (int32_t)past_paint;
    if (!buried && !all.count) return paint_mix(m, point);

    const int32_t deep = natural * buried / WHOLE;
    if (y < m->depths.bedrock_top) {
        add_share(&all, (uint32_t)strata->bedrock, deep);
    } else {
        int32_t i = 0;
        while (depth - WHOLE / 2 >= m->depths.to_depth[i]) i++;
        const int64_t past = depth + WHOLE / 2 - m->depths.to_depth[i];
        const int32_t lower = past > 0 ? deep * (int32_t)past / WHOLE : 0;
        add_share(&all, strata->materials[i], deep - lower);
        if (lower) add_share(&all, strata->materials[i + 1], lower);
    }
    if (natural > deep) {
        const ks_mix paint = paint_mix(m, point);
        for (int32_t k = 0; k < 4; k++)
            add_share(&all, paint.ids[k], paint.weights[k] * (natural - deep) / 255);
    }
    return heaviest_four(&all, strata->materials[0]);
}

void ks_mix_vertices(const ks_field *field, const ks_window *window, const ks_vertex *vertices,
                     uint32_t count, int32_t shift, ks_paint *paint, ks_mix *mixes) {
    mixer m = {field, window, paint, false, ks_depths_at(field, window->columns.level), 0, {0}};
    m.surface = (int32_t)(m.depths.surface / 32767);
    for (int32_t c = 0; c < 8; c++) m.corners[c] = ks_corner_offset(&window->lattice, c);
    const int32_t bias = shift * KS_POSITION_BIAS, cells = window->lattice.edge + 1;
    for (uint32_t i = 0; i < count; i++) {
        const uint16_t *at = vertices[i].position;
        const int32_t p[3] = {(at[0] + bias) >> shift, (at[1] + bias) >> shift,
                              (at[2] + bias) >> shift};
        const int32_t point = ((p[2] >> 8) - 1) * cells + (p[0] >> 8) - 1;
        const bool on_wall = (vertices[i].flags & KS_ON_WALL) != 0;
        mixes[i] = window->overlay.edited || on_wall ? deep_mix(&m, p, on_wall, point)
                                                     : paint_mix(&m, point);
    }
}
