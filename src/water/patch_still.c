// patch_still.c: a pool's surface in a tile that is awake or not plain, as a quadtree of level
// squares. A square is split only where its corners would misstate the depth under it.
#include "water/lake.h"

#define SHORE_SQUARE 4 // Columns. On unedited landscape, the land hides what is drawn under it.
#define CORNERS (KS_WATER_EDGE + 1)

// Whether a depth may be drawn as another, which is blended from the corners of a square.
static bool depth_will_do(double depth_m, double drawn_m) {
    return ks_fmin(depth_m, drawn_m) >= KS_DEEP_M ||
           fabs(depth_m - drawn_m) <= 0.01 * depth_m * (1.0 + 4.0 * depth_m);
}

// Corners are in the order of ks_corner_x and ks_corner_z; `u` runs east and `v` south, up to 1.
static double blend_corners(const double corners[4], double u, double v) {
    return (corners[0] * (1.0 - v) + corners[1] * v) * (1.0 - u) +
           (corners[3] * (1.0 - v) + corners[2] * v) * u;
}

// Squares at one level share it.
static uint32_t level_vertex(ks_water_patch *patch, int32_t x, int32_t z, int64_t level,
                             double depth_m) {
    const uint64_t key = KS_MAP_NOT_ZERO | (uint64_t)(level + KS_MAX_HEAD) << 18 |
                         ks_map_field(x, 9, 9) | ks_map_field(z, 0, 9);
    ks_map_entry *entry = ks_map_add(patch->water.context, &patch->shared, key);
    if (!ks_water_need(&patch->water, entry != NULL)) return 0;
    if (!entry->number)
        entry->number = 1 + (uint64_t)ks_water_patch_vertex(patch, x, z, ks_units_m(level), depth_m,
                                                            (karst_point){0.0, 1.0, 0.0});
    return (uint32_t)(entry->number - 1);
}

static void add_square(ks_water_patch *patch, int32_t x, int32_t z, int32_t side, int64_t level,
                       const double depths[4]) {
    uint32_t corners[4];
    for (int32_t i = 0; i < 4; i++)
        corners[i] = level_vertex(patch, x + ks_corner_x(i) * side, z + ks_corner_z(i) * side,
                                  level, depths[i]);
    ks_water_patch_square(patch, corners);
}

typedef enum corner_kind { OTHER, WATER, LAND } corner_kind;

// The top spans of a tile and of the next row and column, as one pool has them.
typedef struct corners {
    ks_key first;
    int64_t level;
    uint8_t kind[CORNERS][CORNERS];
    double depth[CORNERS][CORNERS];
    bool unedited;
} corners;

static corner_kind kind_of(const ks_water_tile *tile, int32_t column, uint32_t pool,
                           int64_t level) {
    const ks_sheet *s = ks_sheets_of(tile);
    const int64_t floor = ks_marks_units(s->floor[column]);
    if (s->kind[column] || s->ceiling[column] < KS_SKY) return OTHER;
    if (s->pool[column] == pool) {
        const int64_t wall = ks_marks_units(ks_max(s->sill[0][column], s->sill[1][column]));
        return tile->highest < KS_SKY || wall < level ? WATER : OTHER;
    }
    const bool dry = !s->pool[column] && s->shown_depth[column] < 4;
    return dry && tile->highest < KS_SKY && floor + 2 * KS_LIP >= level ? LAND : OTHER;
}

// False if the square must be split.
static bool add_level_square(ks_water_patch *patch, corners *c, int32_t x, int32_t z,
                             int32_t side) {
    double depths[4];
    for (int32_t i = 0; i < 4; i++)
        depths[i] = c->depth[z + ks_corner_z(i) * side][x + ks_corner_x(i) * side];
    uint32_t kinds = 0;
    bool even = true;
    for (int32_t j = 0; j <= side; j++) {
        for (int32_t i = 0; i <= side; i++) {
            kinds |= 1U << c->kind[z + j][x + i];
            even &= depth_will_do(c->depth[z + j][x + i],
                                  blend_corners(depths, (double)i / side, (double)j / side));
        }
    }
    if (kinds & 1U << OTHER) return false;
    const bool wet = kinds & 1U << WATER, shore = kinds & 1U << LAND;
    if (wet && (shore || !even) && side > (shore || c->unedited ? SHORE_SQUARE : 1)) return false;
    if (wet) add_square(patch, c->first.x + x, c->first.z + z, side, c->level, depths);
    return true;
}

static uint64_t add_level(ks_water_patch *patch, corners *c, int32_t x, int32_t z, int32_t side) {
    uint64_t mask = 0;
    if (add_level_square(patch, c, x, z, side)) {
        for (int32_t j = 0; j < side; j++)
            mask |= (((uint64_t)1 << side) - 1) << ks_column_index(x, z + j);
        return mask;
    }
    for (int32_t i = 0; side > 1 && i < 4; i++)
        mask |= add_level(patch, c, x + ks_corner_x(i) * side / 2, z + ks_corner_z(i) * side / 2,
                          side / 2);
    return mask;
}

uint64_t ks_water_patch_add_level_squares(ks_water_patch *patch, ks_live *live) {
    ks_water *water = &patch->water;
    uint32_t pool = 0;
    for (int32_t i = 0; live->tile->pooled & 1 && !pool && i < KS_WATER_COLUMNS; i++)
        pool = ks_sheets_of(live->tile)->pool[i];
    const ks_live_pool *found = pool ? ks_water_pool_get(water, pool) : NULL;
    if (!found || found->is.spans <= 0 || ks_lake_draws(water, pool, live->key)) return 0;
    corners c = {ks_column_in_tile(live->key, 0), found->is.shown,
                 .unedited = live->tile->highest < KS_SKY};
    for (int32_t z = 0; z < CORNERS; z++) {
        for (int32_t x = 0; x < CORNERS; x++) {
            ks_live *at = x < KS_WATER_EDGE ? live : ks_water_beside(water, live, KS_EAST);
            if (at && z == KS_WATER_EDGE) at = ks_water_beside(water, at, KS_SOUTH);
            if (!at) return 0;
            const int32_t column = ks_column_index(x, z);
            c.kind[z][x] = (uint8_t)kind_of(at->tile, column, pool, c.level);
            c.depth[z][x] =
                ks_units_m(c.level - ks_marks_units(ks_sheets_of(at->tile)->floor[column]));
        }
    }
    return add_level(patch, &c, 0, 0, KS_WATER_EDGE);
}
