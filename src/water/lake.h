// lake.h: the surface of a pool at rest, as a few rectangles that run on under its banks.
//
// A tile is *plain* for a pool if it sleeps, and at the pool's level all of it is that pool or
// ground. The rectangles cover the plain tiles that have water, and may cover any tile in which the
// ground hides them. A pool's other tiles are left to the patches of columns.
#ifndef KS_WATER_LAKE_H
#define KS_WATER_LAKE_H

#include "water/patch.h"

#define KS_LAKE_SHIFT 8 // A pool has a patch for each square of 256 tiles, from its own corner.

// Whether a pool's rectangles stand for its water in a tile's squares.
bool ks_lake_draws(ks_water *water, uint32_t pool, ks_key tile);

// All that the rectangles may cover. A tile's squares reach into the next, so it starts one early.
static inline ks_span ks_lake_tiles(const ks_water_pool *pool) {
    return (ks_span){{pool->min_x - 1, 0, pool->min_z - 1}, {pool->max_x, 0, pool->max_z}};
}

// What their vertices have: the mean depth, rounded so that it seldom changes.
double ks_lake_depth_m(const ks_water_pool *pool);

// The heights at which the ground decides on them.
static inline karst_box ks_lake_slab(const ks_water_grid *grid, const ks_water_pool *pool,
                                     ks_span tiles) {
    karst_box box = ks_water_tiles_box(grid, tiles);
    box.min.y = ks_units_m(pool->shown) - 2.0 * grid->layout->cell;
    box.max.y = ks_units_m(pool->shown) + 2.0 * grid->layout->cell;
    return box;
}

void ks_water_patch_add_lake(ks_water_patch *patch, uint32_t pool, ks_span tiles);

#endif
