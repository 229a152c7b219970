// lake.c: sorts the tiles around a pool, and covers them by cutting along what must stay clear.
#include "water/lake.h"

#include <string.h>

#include "field/brick.h"
#include "land/plane.h"
#include "land/surface.h"
#include "water/pool.h"

#define FRINGE (3 * KS_LIP) // Dry ground this little under the level is a shore that lags it,
#define MOST_FRINGE 24      // unless more columns of a tile are: that is a plain, and would show.
#define OVERHEAD (1 << 20)  // Other water up to 1 m over the level may run into the pool.

typedef enum tile_state {
    UNKNOWN, // The pool is not near it.
    HIDDEN,  // The rectangles may cover it,
    WANTED,  // they must,
    BARRED   // or they must not.
} tile_state;

double ks_lake_depth_m(const ks_water_pool *pool) {
    const int64_t most = ks_m_units(KS_DEEP_M);
    const int64_t depth = pool->area ? ks_min64(pool->volume * KS_WHOLE / pool->area, most) : most;
    int32_t dropped = 12; // Bits. Five are kept.
    while (depth >> dropped >= 32) dropped++;
    return ks_units_m(((depth >> dropped) * 2 + 1) << (dropped - 1));
}

// One tile.

// The columns of a tile that have the pool's surface, and those that have neither it nor ground.
typedef struct slice {
    uint64_t water, other;
} slice;

static slice slice_of(ks_water *water, const ks_live_pool *pool, ks_key key) {
    const ks_water_cover *cover = ks_water_cover_at(water, key);
    if (cover && cover->pool == pool->id) return (slice){UINT64_MAX, 0};
    const ks_live *live =
        ks_water_is_awake(water->grid.snapshot, key) ? NULL : ks_water_get(water, key);
    if (!live) return (slice){0, UINT64_MAX};

    const int64_t level = pool->is.shown;
    slice found = {0, 0};
    int32_t fringe = 0;
    for (int32_t air = 0; air < ks_air_count(live->tile); air++) {
        const ks_sheet *s = ks_sheet_of(live->tile, air);
        const int32_t i = air & 63;
        const int64_t floor = ks_marks_units(s->floor[i]);
        if (floor > level + OVERHEAD || ks_marks_units(s->ceiling[i]) - KS_HEADROOM <= level)
            continue;
        if (s->pool[i] == pool->id)
            found.water |= (uint64_t)(floor < level) << i;
        else if (s->kind[i] || s->pool[i] || ks_marks_units(s->shown_depth[i]) > KS_THINNEST ||
                 floor < level - FRINGE)
            found.other |= (uint64_t)1 << i;
        else
            fringe += floor < level + KS_LINK;
    }
    if (fringe > MOST_FRINGE) found.other = UINT64_MAX;
    return found;
}

// A tile's squares have corners in its own columns, and in the nearest of three other tiles.
static tile_state state_of(ks_water *water, const ks_live_pool *pool, ks_key key) {
    static const uint64_t used[4] = {UINT64_MAX, 0xff, 1, 0x0101010101010101};
    const ks_water_cover *cover = ks_water_cover_at(water, key);
    if (cover && cover->pool == pool->id) return WANTED;
    tile_state state = HIDDEN;
    for (int32_t i = 0; i < 4; i++) {
        const slice s =
            slice_of(water, pool, (ks_key){key.x + ks_corner_x(i), 0, key.z + ks_corner_z(i)});
        if (s.other & used[i]) return BARRED;
        if (s.water & used[i]) state = WANTED;
    }
    return state;
}

bool ks_lake_draws(ks_water *water, uint32_t id, ks_key tile) {
    const ks_live_pool *pool = ks_water_pool_get(water, id);
    return pool && pool->is.spans > 0 && state_of(water, pool, tile) == WANTED;
}

// The tiles of a patch.

typedef struct lake {
    ks_water_patch *patch;
    const ks_live_pool *pool;
    ks_span tiles;
    uint8_t *states; // Row by row.
} lake;

static uint8_t *state_at(const lake *l, int32_t x, int32_t z) {
    const int32_t index =
        (z - l->tiles.min.z) * (l->tiles.max.x - l->tiles.min.x + 1) + x - l->tiles.min.x;
    return l->states + index;
}

static bool note_cover(void *user, ks_key tile, const ks_tile_band *band) {
    if (band->covered) *state_at(user, tile.x, tile.z) = WANTED;
    return true;
}

static bool sort_near(void *user, ks_key tile, const ks_tile_band *band) {
    (void)band;
    const lake *l = user;
    const ks_span near = ks_span_meet(l->tiles, ks_span_grow((ks_span){tile, tile}, 1));
    for (ks_key key = near.min; key.z <= near.max.z; key.z++)
        for (key.x = near.min.x; key.x <= near.max.x; key.x++)
            if (*state_at(l, key.x, key.z) == UNKNOWN)
                *state_at(l, key.x, key.z) = (uint8_t)state_of(&l->patch->water, l->pool, key);
    return l->patch->water.result == KARST_OK;
}

// The smallest span that holds all the tiles of `within` that have a state.
static ks_span bounds_of(const lake *l, ks_span within, tile_state state) {
    ks_span bounds = ks_span_none();
    for (int32_t z = within.min.z; z <= within.max.z; z++) {
        const uint8_t *row = state_at(l, within.min.x, z);
        int32_t last = within.max.x - within.min.x;
        const uint8_t *first = memchr(row, (int)state, (size_t)last + 1);
        if (!first) continue;
        while (row[last] != state) last--;
        bounds = ks_span_join(bounds, (ks_span){{within.min.x + (int32_t)(first - row), 0, z},
                                                {within.min.x + last, 0, z}});
    }
    return bounds;
}

// Splits a span before the tile `at` along an axis.
static void split(ks_span whole, bool along_x, int32_t at, ks_span parts[2]) {
    parts[0] = parts[1] = whole;
    *(along_x ? &parts[0].max.x : &parts[0].max.z) = at - 1;
    *(along_x ? &parts[1].min.x : &parts[1].min.z) = at;
}

static void halve(ks_span whole, ks_span parts[2]) {
    const int32_t width = whole.max.x - whole.min.x + 1, depth = whole.max.z - whole.min.z + 1;
    split(whole, width > depth, width > depth ? whole.min.x + width / 2 : whole.min.z + depth / 2,
          parts);
}

// What the ground alone says of some tiles away from the pool, or UNKNOWN if they may differ.
static tile_state state_of_ground(const lake *l, ks_span tiles) {
    const ks_water_grid *grid = &l->patch->water.grid;
    const bool single = ks_key_equal(tiles.min, tiles.max);
    const karst_box box = ks_lake_slab(grid, &l->pool->is, tiles);
    const double brick = grid->layout->cell * KS_BRICK, level = ks_units_m(l->pool->is.shown);
    const ks_span bricks = {
        {ks_floor(box.min.x / brick), ks_floor(box.min.y / brick), ks_floor(box.min.z / brick)},
        {ks_floor(box.max.x / brick), ks_floor(box.max.y / brick), ks_floor(box.max.z / brick)}};
    if (ks_tree_any(grid->snapshot->trees[KS_BRICKS], bricks)) return single ? BARRED : UNKNOWN;

    const ks_range range = ks_surface_range(grid->snapshot, grid->layout, box);
    const bool holed = ks_tree_any(grid->snapshot->trees[KS_HOLES],
                                   ks_tiles_of(ks_box_rect(grid->layout, box), 0, 0));
    if (range.high < level) return BARRED;
    if (range.low > level && !holed) return HIDDEN;
    if (!single) return UNKNOWN;

    // The range is loose, so a bank that barely clears the level needs a closer look.
    ks_lake_bed bed;
    const bool above = ks_water_bed(grid, tiles.min, &bed) &&
                       ks_marks_units(bed.lowest) >= l->pool->is.shown + KS_LINK;
    return above ? HIDDEN : BARRED;
}

static void sort_far(const lake *l, ks_span within) {
    const ks_span tiles = bounds_of(l, within, UNKNOWN);
    if (ks_span_empty(tiles)) return;
    const tile_state state = state_of_ground(l, tiles);
    if (state == UNKNOWN) {
        ks_span parts[2];
        halve(tiles, parts);
        for (int32_t i = 0; i < 2; i++) sort_far(l, parts[i]);
        return;
    }
    for (int32_t z = tiles.min.z; z <= tiles.max.z; z++)
        for (int32_t x = tiles.min.x; x <= tiles.max.x; x++)
            if (*state_at(l, x, z) == UNKNOWN) *state_at(l, x, z) = (uint8_t)state;
}

// Rectangles.

static void add_rectangle(const lake *l, ks_span tiles) {
    uint32_t corners[4];
    for (int32_t i = 0; i < 4; i++)
        corners[i] = ks_water_patch_vertex(
            l->patch, (ks_corner_x(i) ? tiles.max.x + 1 : tiles.min.x) * KS_WATER_EDGE,
            (ks_corner_z(i) ? tiles.max.z + 1 : tiles.min.z) * KS_WATER_EDGE,
            ks_units_m(l->pool->is.shown), ks_lake_depth_m(&l->pool->is),
            (karst_point){0.0, 1.0, 0.0});
    ks_water_patch_square(l->patch, corners);
}

// Cuts off the largest side that is clear of barred tiles. If none is, it halves the span.
static void cut_around(ks_span tiles, ks_span barred, ks_span parts[2]) {
    const int32_t width = tiles.max.x - tiles.min.x + 1, depth = tiles.max.z - tiles.min.z + 1;
    const int32_t clear[KS_SIDES] = {
        (tiles.max.x - barred.max.x) * depth, (tiles.max.z - barred.max.z) * width,
        (barred.min.x - tiles.min.x) * depth, (barred.min.z - tiles.min.z) * width};
    const int32_t cuts[KS_SIDES] = {barred.max.x + 1, barred.max.z + 1, barred.min.x, barred.min.z};
    int32_t best = 0;
    for (int32_t side = 1; side < KS_SIDES; side++)
        if (clear[side] > clear[best]) best = side;
    if (clear[best])
        split(tiles, !(best & 1), cuts[best], parts);
    else
        halve(tiles, parts);
}

static void cover(const lake *l, ks_span within) {
    const ks_span tiles = bounds_of(l, within, WANTED);
    if (ks_span_empty(tiles)) return;
    sort_far(l, tiles);
    const ks_span barred = bounds_of(l, tiles, BARRED);
    if (ks_span_empty(barred)) {
        add_rectangle(l, tiles);
        return;
    }
    ks_span parts[2];
    cut_around(tiles, barred, parts);
    for (int32_t i = 0; i < 2; i++) cover(l, parts[i]);
}

void ks_water_patch_add_lake(ks_water_patch *patch, uint32_t pool, ks_span tiles) {
    ks_water *water = &patch->water;
    lake l = {patch, ks_water_pool_get(water, pool), tiles, NULL};
    l.states =
        ks_alloc_zero(water->context, KARST_OWNER_SCRATCH, (size_t)(tiles.max.x - tiles.min.x + 1),
                      (size_t)(tiles.max.z - tiles.min.z + 1));
    if (ks_water_need(water, l.pool && l.states)) {
        const ks_span reach = ks_span_grow(tiles, 1);
        ks_water_pool_visit(water->grid.snapshot, pool, tiles, note_cover, &l);
        if (ks_water_pool_visit(water->grid.snapshot, pool, reach, sort_near, &l)) cover(&l, tiles);
    }
    ks_free(water->context, l.states);
}
