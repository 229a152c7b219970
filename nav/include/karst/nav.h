/// Paths over the ground and through its caves, on Recast and Detour. Link karst-nav.
///
/// A karst_nav keeps a navigation mesh for one size of agent, in square tiles near anchors, and
/// follows edits in the background. Each frame:
///
///     karst_nav_set_anchors(nav, anchors, count, &error);
///     karst_nav_update(nav, karst_world_snapshot(world), &error);
///
/// It is used by one thread at a time, which need not be the world's. Recast and Detour take their
/// memory from their own allocators, and not from the context's.
#ifndef KARST_NAV_H
#define KARST_NAV_H

#include <karst/params.h>
#include <karst/view.h>
#include <string.h>

typedef struct karst_nav karst_nav;

#define KARST_MAX_NAV_COSTS 30  ///< Different costs of materials, other than 1.
#define KARST_MAX_NAV_M 32768.0 ///< From a navigation mesh's origin to an anchor, along any axis.

typedef struct karst_nav_cost {
    double cost; ///< Of a metre, from 1 to 1000, or HUGE_VAL to keep off it.
    int32_t material;
    int32_t reserved;
} karst_nav_cost;

/// The first four are as in karst_mover_def, and a mover that has them can walk every path.
typedef struct karst_nav_def {
    size_t size;
    double radius_m;      ///< Default 0.35.
    double height_m;      ///< Default 1.8.
    double max_slope_deg; ///< Default 50.
    double step_m;        ///< Default 0.4.
    double max_water_m;   ///< The deepest water that it wades through. Default 1.
    double water_cost;    ///< Multiplies the cost of ground under water. Default 3.
    karst_point origin;   ///< Tiles count from here, and hold floats relative to it. Default 0.
    const karst_nav_cost *costs; ///< Copied. Materials that are not listed cost 1.
    size_t cost_count;
    karst_bool plants; ///< It keeps clear of the plants that have a collision shape. Default off.
    /// Anchors that need more fail with KARST_ERR_LIMIT. A tile may have 2^22 / `max_tiles`
    /// polygons. Default 8192.
    int32_t max_tiles;
} karst_nav_def;

static inline karst_nav_def karst_nav_def_default(void) {
    karst_nav_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.radius_m = 0.35;
    def.height_m = 1.8;
    def.max_slope_deg = 50.0;
    def.step_m = 0.4;
    def.max_water_m = 1.0;
    def.water_cost = 3.0;
    def.max_tiles = 8192;
    return def;
}

KARST_API karst_params karst_nav_params(void); ///< All but the costs.

/// Starts with no anchors and no tiles, and retains the snapshot. `def` may be NULL.
KARST_API karst_result karst_nav_create(const karst_snapshot *snapshot, const karst_nav_def *def,
                                        karst_nav **nav, karst_error *error);

/// Waits only for the tiles that are being built. Accepts NULL.
KARST_API void karst_nav_destroy(karst_nav *nav);

/// Replaces the places that need paths. A tile holds every storey, so only their x and z count.
KARST_API karst_result karst_nav_set_anchors(karst_nav *nav, const karst_anchor *anchors,
                                             size_t count, karst_error *error);

/// Takes the newest snapshot, which is retained, and moves the work on without waiting. All the
/// tiles that an edit touches change in one call. With no worker threads it builds a few itself.
/// After a failure the tiles are as they were, and a later call tries again.
KARST_API karst_result karst_nav_update(karst_nav *nav, const karst_snapshot *snapshot,
                                        karst_error *error);

/// Helps with the work, and returns when every anchor's tiles show the newest snapshot.
KARST_API karst_result karst_nav_wait(karst_nav *nav, karst_error *error);

typedef struct karst_nav_stats {
    size_t size;
    double tile_m;        ///< A tile's side.
    double first_m;       ///< Tile 0, 0 starts at this x and z, from the origin.
    uint64_t tiles;       ///< That are in use.
    uint64_t tiles_due;   ///< That are missing or out of date. 0 once it has caught up.
    uint64_t tiles_built; ///< So far.
    uint64_t bytes;       ///< Of the tiles' data.
    int32_t max_polygons; ///< In one tile.
    int32_t reserved;
} karst_nav_stats;

/// Fills `stats`, whose `size` you have set.
KARST_API void karst_nav_get_stats(const karst_nav *nav, karst_nav_stats *stats);

// Paths.

typedef struct karst_nav_path_def {
    size_t size;
    karst_point from, to; ///< Where the agent's feet are, and are to be.
    double snap_m;        ///< How far each may lie from ground that can be walked. Default 2.
    /// karst_snapshot_find_path() looks this far to the sides of the straight line. Default 128.
    double reach_m;
    karst_bool partial; ///< If there is no way, go as near as there is one. Default off.
    int32_t reserved;
} karst_nav_path_def;

static inline karst_nav_path_def karst_nav_path_def_default(karst_point from, karst_point to) {
    karst_nav_path_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.from = from;
    def.to = to;
    def.snap_m = 2.0;
    def.reach_m = 128.0;
    return def;
}

KARST_API karst_params karst_nav_path_params(void);

/// Finds a cheap way over the tiles that there are, as points on the ground: walk straight from
/// each to the next. Free `points` with karst_nav_path_free(). If there is no way it is NULL, and
/// `count` is 0.
KARST_API karst_result karst_nav_find_path(karst_nav *nav, const karst_nav_path_def *path,
                                           karst_point **points, size_t *count, karst_error *error);

/// The same with no karst_nav, for tools and scripts. It builds the tiles that it needs, in an ever
/// wider band along the straight line, and keeps none. `def` may be NULL, and its origin is not
/// used.
KARST_API karst_result karst_snapshot_find_path(const karst_snapshot *snapshot,
                                                const karst_nav_def *def,
                                                const karst_nav_path_def *path,
                                                karst_point **points, size_t *count,
                                                karst_error *error);

KARST_API void karst_nav_path_free(karst_point *points); ///< Any thread. Accepts NULL.

/// Finds the nearest point of the mesh within `max_m`. False if there is none.
KARST_API bool karst_nav_nearest(const karst_nav *nav, karst_point point, double max_m,
                                 karst_point *nearest);

// For drawing.

/// karst owns it, and may add fields.
typedef struct karst_nav_triangle {
    karst_point corners[3]; ///< Counter-clockwise seen from above.
    double cost;
    uint32_t borders; ///< Bit i is set if the mesh ends along the side from corner i to the next.
    int32_t reserved;
} karst_nav_triangle;

typedef void karst_nav_triangle_fn(void *user, const karst_nav_triangle *triangle);

KARST_API void karst_nav_triangles(const karst_nav *nav, karst_nav_triangle_fn *visit, void *user);

// For a game that has its own Detour.

/// karst owns it, and may add fields.
typedef struct karst_nav_tile {
    int32_t x, z;
    /// A copy of it can go to dtNavMesh::addTile(), with 32-bit references. Its places are relative
    /// to the origin, and its polygons have the flag 1. NULL if the tile has gone.
    const void *data;
    size_t bytes;
} karst_nav_tile;

typedef void karst_nav_tile_fn(void *user, const karst_nav_tile *tile);

/// Visits each tile that has come, changed or gone since the last call. Its data is valid during
/// the visit, which must not use `nav`.
KARST_API void karst_nav_take_tiles(karst_nav *nav, karst_nav_tile_fn *visit, void *user);

/// For dtQueryFilter::setAreaCost(), for areas from 0 to 63.
KARST_API double karst_nav_area_cost(const karst_nav *nav, int32_t area);

#endif
