// patch_columns.c: the surface of water, column by column.
// Each free surface is a vertex, joined to the surfaces that its pipes lead to, so a lake and the
// cave under it give separate sheets and a fall gives a curtain. Where the ground is in the way
// the sheet goes on, level, to the next column's centre. That hides its edge in the shore.
// It reads only what tiles and pools show, which changes when the water has visibly moved.
#include <stdlib.h>
#include <string.h>

#include "water/lake.h"

#define REACH ((1 << KS_PATCH_SHIFT) + 2) // Tiles: the patch's, and one each side.

static const karst_point up = {0.0, 1.0, 0.0};
static const int32_t side_to_next[4] = {KS_SOUTH, KS_EAST, KS_NORTH, KS_WEST};

typedef struct builder {
    ks_water_patch *patch;
    ks_water *water;
    int64_t steepest; // Surfaces that differ by more from one column to the next are a fall.
    ks_key first;
    ks_live *lives[REACH][REACH];
    uint32_t (*surfaces)[REACH][KS_WATER_COLUMNS]; // Of those: each column's sheets that have one.
    ks_key tile;                                   // Whose squares are being drawn.
    uint32_t asked[4]; // Pools that have lately been met there, by their ids' low bits,
    bool is_lake[4];   // and whether their rectangles have the tile.
} builder;

// A span as it is shown.
typedef struct shown {
    int64_t top;
    bool headroom, surface;
} shown;

static inline shown shown_at(builder *b, ks_place place) {
    const ks_sheet *s = ks_sheet_of(place.live->tile, place.air);
    const int32_t i = place.air & 63;
    const int64_t floor = ks_marks_units(s->floor[i]);
    if (s->kind[i]) {
        const bool sea = s->kind[i] == KS_AIR_SEA;
        return (shown){sea ? b->water->grid.sea_level : floor, sea, sea};
    }
    const ks_live_pool *pool = s->pool[i] ? ks_water_pool_get(b->water, s->pool[i]) : NULL;
    const int64_t top =
        pool ? ks_max64(pool->is.shown, floor) : floor + ks_marks_units(s->shown_depth[i]);
    const bool headroom = top < ks_marks_units(s->ceiling[i]) - KS_HEADROOM;
    return (shown){top, headroom, headroom && top - floor > (pool ? 0 : KS_THINNEST)};
}

static ks_live *load(builder *b, ks_key key, uint32_t *surfaces) {
    ks_live *live = ks_water_get(b->water, key);
    memset(surfaces, 0, KS_WATER_COLUMNS * sizeof *surfaces);
    for (uint32_t ranks = live ? live->tile->wet : 0; ranks; ranks &= ranks - 1) {
        const int32_t rank = ks_lowest_bit(ranks);
        for (int32_t i = 0; i < KS_WATER_COLUMNS; i++)
            surfaces[i] |= (uint32_t)shown_at(b, (ks_place){live, rank * 64 + i}).surface << rank;
    }
    return live;
}

// A column's top span, and a bit for each sheet in which it has a surface.
typedef struct column {
    ks_place top;
    uint32_t surfaces;
} column;

static inline column column_at(builder *b, int32_t x, int32_t z) {
    const ks_key key = ks_tile_of_column(x, z);
    const int32_t east = key.x - b->first.x, south = key.z - b->first.z, i = ks_column_index(x, z);
    if (!b->lives[south][east]) b->lives[south][east] = load(b, key, b->surfaces[south][east]);
    return (column){{b->lives[south][east], i}, b->surfaces[south][east][i]};
}

static ks_place first_of(column c, uint32_t ranks) {
    return (ks_place){c.top.live, ks_lowest_bit(ranks) * 64 + c.top.air};
}

static bool is_span(ks_place place) {
    return place.live && ks_air_exists(place.live->tile, place.air);
}

// The span of the same sheet on one side, if water passes to it and their surfaces run on smoothly.
// That is most of any water, and needs no search.
static inline bool runs_on(builder *b, ks_place from, int32_t side, int64_t y, ks_place *next,
                           int64_t *top) {
    const int32_t here = from.air & 63, there = ks_column_beside(here, side);
    ks_live *other =
        ks_column_on_edge(here, side) ? ks_water_beside(b->water, from.live, side) : from.live;
    *next = (ks_place){other, from.air - here + there};
    if (!is_span(*next)) return false;
    const shown it = shown_at(b, *next);
    const ks_sheet *s = ks_sheet_of(side & 2 ? other->tile : from.live->tile, from.air);
    const int32_t i = side & 2 ? there : here;
    *top = it.top;
    return it.surface && llabs(it.top - y) < b->steepest &&
           ks_marks_units(s->sill[side & 1][i]) < ks_max64(y, it.top) &&
           ks_marks_units(s->lintel[side & 1][i]) >= ks_max64(y, it.top);
}

// The span on one side in which a sheet at height `y` goes on.
static ks_place across(builder *b, ks_place from, int32_t side, int64_t y) {
    ks_place best = {NULL, 0}, next;
    int64_t nearest = INT64_MAX, top;
    if (!from.live) return best;
    if (runs_on(b, from, side, y, &next, &top)) return next;
    ks_exit exits[KS_MAX_PIPES];
    for (int32_t i = 0, count = ks_water_exits_to(b->water, from, side, exits); i < count; i++) {
        const shown it = shown_at(b, exits[i].to);
        if (!it.headroom || exits[i].lintel < ks_min64(y, it.top)) continue;
        const bool runs_in = it.surface && it.top > exits[i].sill && it.top - y < b->steepest;
        if ((exits[i].sill < y || runs_in) && llabs(it.top - y) < nearest) {
            nearest = llabs(it.top - y);
            best = exits[i].to;
        }
    }
    return best;
}

static double slope(builder *b, ks_place place, int32_t side, int64_t y) {
    int64_t rise = 0, top;
    int32_t run = 0;
    for (int32_t back = 0; back <= 2; back += 2) {
        ks_place next;
        if (!runs_on(b, place, side + back, y, &next, &top)) continue;
        rise += back ? y - top : top - y;
        run++;
    }
    return run ? ks_units_m(rise) / (run * b->water->grid.column_m) : 0.0;
}

static void set_velocity(builder *b, uint32_t vertex, double east, double south) {
    if (b->water->result != KARST_OK) return;
    float *velocity = b->patch->vertices.items[vertex].velocity;
    velocity[0] = (float)east / KS_SPEED_STEPS;
    velocity[2] = (float)south / KS_SPEED_STEPS;
}

static uint32_t surface_vertex(builder *b, ks_place place) {
    int64_t *mark =
        place.live->marks ? place.live->marks + place.air : ks_water_mark(b->water, place);
    if (!mark) return 0;
    if (!*mark) {
        const int64_t top = shown_at(b, place).top;
        const karst_point normal = {-slope(b, place, KS_EAST, top), 1.0,
                                    -slope(b, place, KS_SOUTH, top)};
        const ks_key at = ks_column_of(place);
        const ks_sheet *s = ks_sheet_of(place.live->tile, place.air);
        const int32_t i = place.air & 63;
        const double y = ks_units_m(top),
                     bed = ks_fmax(s->floor[i] / KS_MARKS_PER_M, b->water->grid.layout->floor);
        const uint32_t vertex = ks_water_patch_vertex(b->patch, at.x, at.z, y, y - bed,
                                                      ks_scale(normal, 1.0 / ks_length(normal)));
        set_velocity(b, vertex, s->shown_velocity[0][i], s->shown_velocity[1][i]);
        *mark = 1 + (int64_t)vertex;
    }
    return (uint32_t)(*mark - 1);
}

// Where a sheet at height `y` ends: in the shore, or at the brink of a fall, where it has begun to
// drop. It takes the mean of the surfaces around it, so that every square that uses it agrees.
static uint32_t edge_vertex(builder *b, int32_t x, int32_t z, int64_t y, bool brink) {
    int64_t tops = 0, depths = 0, count = 0, east = 0, south = 0;
    for (int32_t i = 0; i < 9; i++) {
        const column c = column_at(b, x + i % 3 - 1, z + i / 3 - 1);
        for (uint32_t left = c.surfaces; left; left &= left - 1) {
            const ks_place p = first_of(c, left);
            const shown it = shown_at(b, p);
            if (llabs(it.top - y) > b->steepest) continue;
            const ks_sheet *s = ks_sheet_of(p.live->tile, p.air);
            tops += it.top;
            depths += ks_min64(it.top - ks_marks_units(s->floor[p.air & 63]), b->steepest);
            east += s->shown_velocity[0][p.air & 63];
            south += s->shown_velocity[1][p.air & 63];
            count++;
        }
    }
    const int64_t depth = brink && count ? depths / count : 0;
    if (count) y = tops / count - depth / 2;
    const uint64_t key = (uint64_t)(y + 2 * KS_MAX_HEAD) << 13 | (uint64_t)brink << 12 |
                         ((uint32_t)z & 63) << 6 | ((uint32_t)x & 63);
    ks_map_entry *entry = ks_map_add(b->water->context, &b->patch->shared, key);
    if (!ks_water_need(b->water, entry != NULL)) return 0;
    if (!entry->number) {
        const uint32_t vertex =
            ks_water_patch_vertex(b->patch, x, z, ks_units_m(y), ks_units_m(depth), up);
        if (count)
            set_velocity(b, vertex, (double)east / (double)count, (double)south / (double)count);
        entry->number = 1 + (uint64_t)vertex;
    }
    return (uint32_t)(entry->number - 1);
}

// A corner of a sheet. A fall is drawn clear of its cliff, as a brink with a curtain under it.
typedef struct sheet_corner {
    uint32_t vertex;
    bool brink;
    double foot_m;
} sheet_corner;

static void add_triangle(ks_water_patch *patch, sheet_corner a, sheet_corner b, sheet_corner c) {
    if (a.brink && b.brink && c.brink) { // It would hang over nothing but the fall.
        ks_water_patch_curtain(patch, a.vertex, c.vertex, a.foot_m, c.foot_m);
        return;
    }
    ks_water_patch_triangle(patch, a.vertex, b.vertex, c.vertex);
    if (a.brink && b.brink) ks_water_patch_curtain(patch, a.vertex, b.vertex, a.foot_m, b.foot_m);
    if (b.brink && c.brink) ks_water_patch_curtain(patch, b.vertex, c.vertex, b.foot_m, c.foot_m);
}

static bool is_open_air(builder *b, int32_t x, int32_t z, int64_t y) {
    const ks_place top = column_at(b, x, z).top;
    return top.live && ks_column_on_land(&b->water->grid, x, z) &&
           ks_air_holding(top.live->tile, top.air, y + KS_HEADROOM, -KS_HEADROOM) >= 0;
}

// Draws the sheet of the surface at one corner, and notes in `drawn` the surfaces that it took in.
static void add_sheet(builder *b, int32_t x, int32_t z, int32_t first, ks_place origin,
                      uint32_t drawn[4]) {
    const int64_t y = shown_at(b, origin).top;
    const int32_t ahead = side_to_next[first], aside = side_to_next[(first + 3) & 3] ^ 2;
    ks_place ring[4] = {
        origin, across(b, origin, ahead, y), {NULL, 0}, across(b, origin, aside, y)};
    for (int32_t i = 1; i < 4 && !ring[2].live; i += 2) {
        const shown it = ring[i].live ? shown_at(b, ring[i]) : (shown){0};
        ring[2] = across(b, ring[i], i == 1 ? aside : ahead, it.surface ? it.top : y);
    }

    // The corner opposite may be open, though no pipe leads there. On a bank, the water runs to it
    // between the other two. In edited ground a thin wall may stand in the way.
    const int32_t far_x = x + ks_corner_x(first + 2), far_z = z + ks_corner_z(first + 2);
    const bool cut_off = !ring[2].live && is_open_air(b, far_x, far_z, y);
    if (cut_off && origin.live->tile->highest < KS_SKY && !ks_pool_at(origin)) {
        const ks_place opposite = column_at(b, far_x, far_z).top;
        if (llabs(shown_at(b, opposite).top - y) < b->steepest) ring[2] = opposite;
    }
    const bool half = cut_off && !ring[2].live;
    sheet_corner corners[4] = {{0}};
    for (int32_t i = 0; i < 4; i++) {
        const int32_t corner = (first + i) & 3, cx = x + ks_corner_x(corner),
                      cz = z + ks_corner_z(corner);
        if (!ring[i].live) {
            if (i != 2 || !half) corners[i].vertex = edge_vertex(b, cx, cz, y, false);
            continue;
        }
        const int64_t top = shown_at(b, ring[i]).top;
        const bool brink = y - top > 3 * b->steepest;
        corners[i] =
            (sheet_corner){brink ? edge_vertex(b, cx, cz, y, true) : surface_vertex(b, ring[i]),
                           brink, ks_units_m(top)};
        if (llabs(top - y) < b->steepest) drawn[corner] |= 1U << (ring[i].air >> 6);
    }
    ks_water_patch_triangle(b->patch, corners[0].vertex, corners[1].vertex, corners[3].vertex);
    if (!half) add_triangle(b->patch, corners[1], corners[2], corners[3]);
}

static bool is_left_to_lake(builder *b, uint32_t pool) {
    const size_t slot = pool % KS_COUNT(b->asked);
    if (pool && b->asked[slot] != pool) {
        b->asked[slot] = pool;
        b->is_lake[slot] = ks_lake_draws(b->water, pool, b->tile);
    }
    return pool && b->is_lake[slot];
}

// `ranks` has a bit for each sheet that is to be looked at.
static void add_square(builder *b, int32_t x, int32_t z, uint32_t ranks, bool with_sea) {
    uint32_t drawn[4] = {0};
    for (int32_t corner = 0; corner < 4; corner++) {
        const int32_t cx = x + ks_corner_x(corner), cz = z + ks_corner_z(corner);
        const column c = column_at(b, cx, cz);
        for (uint32_t left = c.surfaces & ranks & ~drawn[corner]; left; left &= left - 1) {
            const ks_place place = first_of(c, left);
            if ((with_sea || !ks_air_at(place).kind) &&
                ks_column_on_land(&b->water->grid, cx, cz) &&
                !is_left_to_lake(b, ks_pool_at(place)))
                add_sheet(b, x, z, corner, place, drawn);
        }
    }
}

static bool may_be_wet(const karst_snapshot *snapshot, ks_key key) {
    for (int32_t corner = 0; corner < 4; corner++) {
        const ks_key at = {key.x + ks_corner_x(corner), 0, key.z + ks_corner_z(corner)};
        const ks_block *block = ks_get(snapshot, KS_WATER, at);
        const ks_water_tile *tile = ks_water_tile_in(block);
        if (block && (!tile || tile->sea_columns || tile->coast || tile->wet)) return true;
    }
    return false;
}

static void add_tile(builder *b, ks_key key) {
    const ks_water_grid *grid = &b->water->grid;
    const ks_block *block = ks_get(grid->snapshot, KS_WATER, key);
    if (ks_cover_in(block) || (!(block && grid->settings.sea) && !may_be_wet(grid->snapshot, key)))
        return;
    const ks_key first = ks_column_in_tile(key, 0);
    ks_live *live = column_at(b, first.x, first.z).top.live;
    if (!live) return;
    b->tile = key;
    memset(b->asked, 0, sizeof b->asked);
    const uint64_t level = ks_water_patch_add_level_squares(b->patch, live);
    for (int32_t i = 0; i < KS_WATER_COLUMNS; i++)
        add_square(b, first.x + (i & 7), first.z + (i >> 3), ~(uint32_t)(level >> i & 1),
                   block != NULL);
}

void ks_water_patch_add_columns(ks_water_patch *patch, ks_span tiles) {
    uint32_t surfaces[REACH][REACH][KS_WATER_COLUMNS];
    builder b = {patch, &patch->water, (int64_t)(1.5 * KS_UNITS_PER_M * patch->water.grid.column_m),
                 .first = {tiles.min.x - 1, 0, tiles.min.z - 1}, .surfaces = surfaces};
    for (ks_key key = tiles.min; key.z <= tiles.max.z; key.z++)
        for (key.x = tiles.min.x; key.x <= tiles.max.x; key.x++) add_tile(&b, key);
}
