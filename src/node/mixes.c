// mixes.c: the materials of vertices: the paint at the surface, strata below it, and whatever the
// bricks name. Each depends only on its vertex's cell, so nodes agree along their borders.
// Nearly every vertex is all paint, all one stratum or all one named material. Those are told
// apart without a branch, and only the few on a border are blended.
#include "node/scratch.h"

#define WHOLE 256
#define PAINTED_CELLS 2 // The filter moves the surface, so paint reaches at least this deep.
#define BATCH 256
#define EACH_BYTE ((uint64_t)0x0101010101010101U)

typedef struct mixer {
    const ks_field *field;
    const ks_window *window;
    ks_mixing *work;
    ks_depths depths;
    int32_t surface; // How deep the paint reaches.
    bool painted;    // Cave nodes never need the paint.
} mixer;

// The heaviest takes what the others leave of 255.
static inline ks_mix mix_of(ks_share a, ks_share b, ks_share c, ks_share d, uint8_t fallback) {
    const uint8_t second = ks_share_weight(b), third = ks_share_weight(c),
                  fourth = ks_share_weight(d), first = ks_share_id(a);
    return (ks_mix){{first ? first : fallback, ks_share_id(b), ks_share_id(c), ks_share_id(d)},
                    {(uint8_t)(255 - second - third - fourth), second, third, fourth}};
}

// The paint at the centres of cells -1 and up, in rows of KS_WINDOW.
static const ks_mix *paint_of(mixer *m) {
    ks_mix *restrict mixes = m->work->painted;
    if (m->painted) return mixes;
    m->painted = true;
    const ks_columns *columns = &m->window->columns;
    const int32_t cells = m->window->lattice.edge + 1, area = cells * KS_WINDOW;
    const ks_grid grid = {columns->x + 3.5, columns->z + 2.5,
                          ks_cell_m(m->field->layout, columns->level), cells, cells};
    ks_paint *restrict paint = &m->work->paint;
    ks_paint_fill(m->field, &grid, paint);
    for (int32_t k = paint->used; k < 4; k++)
        for (int32_t i = 0; i < area; i++) paint->shares[k][i] = KS_NO_SHARE;
    const uint8_t fallback = m->depths.strata->materials[0];
    for (int32_t i = 0; i < area; i++)
        mixes[i] = mix_of(paint->shares[0][i], paint->shares[1][i], paint->shares[2][i],
                          paint->shares[3][i], fallback);
    return mixes;
}

// A vertex within its window. Lengths are in 256ths of a cell.
typedef struct spot {
    int32_t point, cell; // Its index in the paint and in the lattice.
    int32_t y, depth;    // The latter straight down from the landscape.
    int32_t past_paint;  // Square to the slope.
} spot;

static inline int32_t point_of(const ks_vertex *vertex, int32_t shift) {
    const int32_t bias = shift * KS_POSITION_BIAS;
    return (((vertex->position[2] + bias) >> (8 + shift)) - 1) * KS_WINDOW +
           ((vertex->position[0] + bias) >> (8 + shift)) - 1;
}

// The mean height and the steepest slope of each cell's four columns.
static void survey_cells(const ks_columns *restrict columns, ks_mixing *restrict work) {
    const int32_t width = columns->width, end = width * (columns->depth - 1) - 1;
    const int32_t *h = columns->height;
    const int16_t *s = columns->steep;
    for (int32_t i = 0; i < end; i++) {
        const int16_t north = s[i] < s[i + 1] ? s[i] : s[i + 1],
                      south = s[i + width] < s[i + width + 1] ? s[i + width] : s[i + width + 1];
        work->height[i] = (h[i] + h[i + 1] + h[i + width] + h[i + width + 1]) >> 2;
        work->steep[i] = north < south ? north : south;
    }
}

static inline spot spot_of(const mixer *m, const ks_vertex *vertex, int32_t shift) {
    const int32_t bias = shift * KS_POSITION_BIAS, up = (vertex->position[1] + bias) >> shift;
    const int32_t stride = KS_LATTICE_STRIDE(KS_NODE >> shift);
    const int32_t column = (((vertex->position[2] + bias) >> (8 + shift)) + 1) * stride +
                           ((vertex->position[0] + bias) >> (8 + shift)) + 2;
    const int32_t y = (m->window->samples.min.y + 1) * KS_UNITS + up,
                  depth = m->work->height[column] - y;
    const int32_t reach =
        vertex->flags & KS_ON_WALL ? m->surface : ks_max(m->surface, PAINTED_CELLS * KS_UNITS);
    return (spot){point_of(vertex, shift), ((up >> 8) + 1) * m->window->lattice.area + column, y,
                  depth, (int32_t)((int64_t)depth * m->work->steep[column] >> 15) - reach};
}

// The materials at a cell's solid corners, and in `*solid` a byte of ones for each of those. Built
// ones are left out, since their faces get vertices of their own, except in a wall.
static inline uint64_t named_at(const ks_window *window, const ks_vertex *vertex, int32_t cell,
                                uint64_t *solid) {
    const uint64_t materials = ks_cell_bytes(&window->lattice, window->materials, cell);
    const uint64_t left_out = vertex->flags & KS_ON_WALL ? 0 : materials;
    *solid = ((ks_cell_bytes(&window->lattice, window->lattice.values, cell) & ~left_out &
               KS_HIGH_BITS) >>
              7) *
             255;
    return materials & *solid;
}

typedef struct shares {
    int32_t ids[16], weights[16], count;
} shares;

static void add_share(shares *all, int32_t id, int32_t weight) {
    if (weight <= 0) return;
    int32_t i = 0;
    while (i < all->count && all->ids[i] != id) i++;
    if (i == all->count) {
        all->ids[all->count] = id;
        all->weights[all->count++] = 0;
    }
    all->weights[i] += weight;
}

// Each solid corner counts alike. Returns the share of those that name no material.
static int32_t add_named(uint64_t named, uint64_t solid, shares *all) {
    const int32_t each = WHOLE / ks_max(1, (int32_t)((solid & EACH_BYTE) * EACH_BYTE >> 56));
    int32_t natural = WHOLE;
    for (; named; natural -= each) {
        const int32_t at = ks_lowest_bit(named) & 56;
        add_share(all, (uint8_t)(named >> at), each);
        named &= ~((uint64_t)255 << at);
    }
    return natural < each ? 0 : natural;
}

static void add_strata(const ks_depths *depths, spot s, int32_t weight, shares *all) {
    if (s.y < depths->bedrock_top) {
        add_share(all, depths->strata->bedrock, weight);
        return;
    }
    int32_t i = 0;
    while (s.depth - WHOLE / 2 >= depths->to_depth[i]) i++;
    const int64_t past = (int64_t)s.depth + WHOLE / 2 - depths->to_depth[i];
    const int32_t lower = past > 0 ? weight * (int32_t)past / WHOLE : 0;
    add_share(all, depths->strata->materials[i], weight - lower);
    if (lower) add_share(all, depths->strata->materials[i + 1], lower);
}

// Borders blend over one cell.
static ks_mix blend_border(mixer *m, const ks_vertex *vertex, int32_t shift) {
    const spot s = spot_of(m, vertex, shift);
    shares all;
    all.count = 0;
    uint64_t solid = 0;
    const uint64_t named =
        m->window->overlay.materials ? named_at(m->window, vertex, s.cell, &solid) : 0;
    const int32_t natural = named ? add_named(named, solid, &all) : WHOLE;
    const int32_t deep = natural * ks_clamp(s.past_paint + WHOLE / 2, 0, WHOLE) / WHOLE;
    if (deep) add_strata(&m->depths, s, deep, &all);
    if (natural > deep) {
        const ks_mix *paint = paint_of(m) + s.point;
        for (int32_t k = 0; k < 4; k++)
            add_share(&all, paint->ids[k], paint->weights[k] * (natural - deep) / 255);
    }
    ks_share top[4] = {KS_NO_SHARE, KS_NO_SHARE, KS_NO_SHARE, KS_NO_SHARE};
    for (int32_t i = 0; i < all.count; i++) {
        int32_t sinking = ks_share_of(all.ids[i], ks_min(all.weights[i], 255));
        for (int32_t k = 0; k < 4; k++) {
            const int32_t held = top[k];
            top[k] = (ks_share)ks_max(held, sinking);
            sinking = ks_min(held, sinking);
        }
    }
    return mix_of(top[0], top[1], top[2], top[3], m->depths.strata->materials[0]);
}

// Gives each vertex its one material, and lists those that are all paint or on a border instead.
// Called with constant `shift` and `has_names`.
static KS_ALWAYS_INLINE void sort_batch(const mixer *m, const ks_vertex *restrict vertices,
                                        uint32_t count, int32_t shift, bool has_names,
                                        ks_mix *restrict mixes,
                                        uint8_t (*restrict lists)[BATCH + 1], uint32_t counts[2]) {
    const ks_strata *strata = m->depths.strata;
    const uint32_t on_wall_only = m->window->overlay.edited ? KS_ON_WALL : 0;
    uint32_t painted = 0, borders = 0;
    for (uint32_t i = 0; i < count; i++) {
        const spot s = spot_of(m, &vertices[i], shift);
        int32_t above = s.depth - WHOLE / 2 >= m->depths.to_depth[0],
                below = s.depth + WHOLE / 2 > m->depths.to_depth[0];
        for (int32_t k = 1; k < strata->count - 1; k++) {
            above += s.depth - WHOLE / 2 >= m->depths.to_depth[k];
            below += s.depth + WHOLE / 2 > m->depths.to_depth[k];
        }
        // Where nothing was dug, all but the walls is the landscape's own surface.
        uint32_t paint =
            (s.past_paint <= -WHOLE / 2) | !((vertices[i].flags | on_wall_only) & KS_ON_WALL);
        uint32_t whole = paint | ((s.past_paint >= WHOLE / 2) & (above == below) &
                                  (s.y >= m->depths.bedrock_top));
        uint64_t id = strata->materials[above];
        if (has_names) {
            uint64_t solid;
            const uint64_t named = named_at(m->window, &vertices[i], s.cell, &solid),
                           is_named = named != 0;
            const uint64_t first =
                (uint8_t)(named >> (ks_lowest_bit(named | (uint64_t)1 << 63) & 56));
            id = first | (id & (is_named - 1));
            paint &= !is_named;
            whole = (whole | (uint32_t)is_named) & (named == (first * EACH_BYTE & solid));
        }
        mixes[i] = (ks_mix){{(uint8_t)id, 0, 0, 0}, {255, 0, 0, 0}};
        lists[0][painted] = lists[1][borders] = (uint8_t)i;
        painted += paint;
        borders += !whole;
    }
    counts[0] = painted, counts[1] = borders;
}

void ks_mix_vertices(const ks_field *field, const ks_window *window, const ks_vertex *vertices,
                     uint32_t count, int32_t shift, ks_mixing *work, ks_mix *mixes) {
    mixer m = {field, window, work, ks_depths_at(field, window->columns.level), 0, false};
    m.surface = (int32_t)(m.depths.surface / 32767);
    if (!window->overlay.edited && !window->lattice.walls) {
        const ks_mix *paint = count ? paint_of(&m) : NULL;
        for (uint32_t i = 0; i < count; i++) mixes[i] = paint[point_of(&vertices[i], shift)];
        return;
    }
    survey_cells(&window->columns, work);
    for (uint32_t first = 0; first < count; first += BATCH) {
        const uint32_t size = count - first < BATCH ? count - first : BATCH;
        const ks_vertex *from = vertices + first;
        ks_mix *to = mixes + first;
        uint8_t lists[2][BATCH + 1];
        uint32_t counts[2];
        const mixer fixed = m;
        if (shift)
            sort_batch(&fixed, from, size, 1, window->overlay.materials, to, lists, counts);
        else if (window->overlay.materials)
            sort_batch(&fixed, from, size, 0, true, to, lists, counts);
        else
            sort_batch(&fixed, from, size, 0, false, to, lists, counts);
        const ks_mix *paint = counts[0] ? paint_of(&m) : NULL;
        for (uint32_t i = 0; i < counts[0]; i++)
            to[lists[0][i]] = paint[point_of(&from[lists[0][i]], shift)];
        for (uint32_t i = 0; i < counts[1]; i++)
            to[lists[1][i]] = blend_border(&m, &from[lists[1][i]], shift);
    }
}
