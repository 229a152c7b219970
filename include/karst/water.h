/// Water that flows through whatever is dug: pouring, springs, drains, the sea, queries, meshes.
///
/// Water lives on a grid of columns, each split into the spans of air between its floors and
/// ceilings. It is part of the snapshot, so it is hashed, saved and undone with the ground, and it
/// follows each edit before that edit returns. Volumes are whole numbers of a tiny unit and are
/// conserved exactly. Only water that moves is simulated: still water lies in pools, and a steady
/// river sleeps. Functions that change water are one undo step each, except the tick.
#ifndef KARST_WATER_H
#define KARST_WATER_H

#include <string.h>

#include "params.h"
#include "world.h"

#define KARST_WATER_STEPS_PER_SECOND 30

// Settings.

typedef enum karst_rim {
    KARST_RIM_CLOSED, ///< The landscape's edge holds water in.
    KARST_RIM_OPEN    ///< Water runs off the edge and leaves the world.
} karst_rim;

typedef struct karst_water_def {
    size_t size;
    /// Where the sea stands. It surrounds the landscape, covers the ground below this level that
    /// it can reach from the rim, and flows into whatever is opened to it.
    double sea_level_m;
    karst_bool sea;        ///< Whether there is a sea. Default off.
    karst_bool sea_inland; ///< Hollows of the landscape below the level are sea too. Default off.
    karst_rim rim;         ///< Default closed. Below its level the sea passes either kind.
    int32_t column_cells;  ///< A column's width: 2 (the default) or 4 cells.
} karst_water_def;

static inline karst_water_def karst_water_def_default(void) {
    karst_water_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.rim = KARST_RIM_CLOSED;
    def.column_cells = 2;
    return def;
}

KARST_API karst_params karst_water_params(void);

/// Fills `def`, whose `size` you have set.
KARST_API void karst_snapshot_water_settings(const karst_snapshot *snapshot, karst_water_def *def);

/// Fails with KARST_ERR_STATE if it would change `column_cells` once the ledger has an entry.
KARST_API karst_result karst_world_set_water_settings(karst_world *world,
                                                      const karst_water_def *def,
                                                      karst_error *error);

/// Removes all water, sources and the sea, and resets the settings and the ledger.
KARST_API karst_result karst_world_reset_water(karst_world *world, karst_error *error);

// Time.

/// Simulates `steps` steps as a game does each frame: it makes no undo step and keeps redo.
/// Still water costs nothing, and then the world gets no new version. A river in steady flow
/// changes only the ledger, and not the hash.
KARST_API karst_result karst_world_tick_water(karst_world *world, int32_t steps,
                                              karst_error *error);

/// The same on a worker, while you go on using the world. Starting first finishes the last steps.
KARST_API karst_result karst_world_start_water(karst_world *world, int32_t steps,
                                               karst_error *error);

/// Makes the started steps count, waiting for them if need be. They come before whatever has been
/// dug, poured or pumped since, which the water then follows again. An undo, load or merge that has
/// replaced the water drops them, as do its settings. On failure they stay started.
KARST_API karst_result karst_world_finish_water(karst_world *world, karst_error *error);

/// Whether finishing would not have to wait for a worker.
KARST_API bool karst_world_poll_water(const karst_world *world);

/// Simulates up to a day, rounded to whole steps, as one undo step. `progress` may be NULL.
KARST_API karst_result karst_world_flow(karst_world *world, double seconds,
                                        const karst_progress *progress, karst_error *error);

// Adding and removing. The last argument but one, which may be NULL, gets the m^3 that were moved.
// A point `at` in the ground fails with KARST_ERR_ARGUMENT. Pouring over more than 8 million dry
// columns, or a basin of over 130 million, fails with KARST_ERR_LIMIT.

/// Lays water down at rest in the space that connects to `at`, lowest first. A sealed space takes
/// only what fits.
KARST_API karst_result karst_world_pour(karst_world *world, karst_point at, double volume_m3,
                                        double *poured_m3, karst_error *error);

/// Fills the space that connects to `at` below `level_m`. Fails with KARST_ERR_STATE, naming the
/// place, if that space leaks out of the world or into a lower sea, or if the water would spill out
/// of its hollow and run down to the map's rim.
KARST_API karst_result karst_world_fill_basin(karst_world *world, karst_point at, double level_m,
                                              double *poured_m3, karst_error *error);

typedef struct karst_basin_def {
    size_t size;
    karst_point at;
    double level_m;
    double max_volume_m3; ///< One that would take more fails with KARST_ERR_LIMIT. Default: any.
    karst_bool dry_run;   ///< Changes nothing, but fails or gives the volume as filling would.
    int32_t reserved;
} karst_basin_def;

static inline karst_basin_def karst_basin_def_default(karst_point at, double level_m) {
    karst_basin_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.at = at;
    def.level_m = level_m;
    def.max_volume_m3 = HUGE_VAL;
    return def;
}

KARST_API karst_params karst_basin_params(void);

/// As karst_world_fill_basin(), with a cap or as a dry run.
KARST_API karst_result karst_world_fill_basin_with(karst_world *world, const karst_basin_def *def,
                                                   double *poured_m3, karst_error *error);

/// Lowers the body of water at or under `at`, as a pump there would. `volume_m3` may be HUGE_VAL.
KARST_API karst_result karst_world_remove_water(karst_world *world, karst_point at,
                                                double volume_m3, double *removed_m3,
                                                karst_error *error);

/// Removes the water in a box, except the open sea.
KARST_API karst_result karst_world_clear_water(karst_world *world, karst_box box,
                                               double *removed_m3, karst_error *error);

// Springs and drains.

typedef enum karst_source_kind { KARST_SOURCE_SPRING, KARST_SOURCE_DRAIN } karst_source_kind;

/// Acts on the water of the span of air that holds `at`. A buried source does nothing.
typedef struct karst_source_def {
    size_t size;
    karst_point at;
    double rate_m3_s;
    double level_m; ///< It stops once the water has reached this level. Default: never.
    karst_source_kind kind;
    int32_t reserved;
} karst_source_def;

static inline karst_source_def karst_spring(karst_point at, double rate_m3_s) {
    karst_source_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.at = at;
    def.rate_m3_s = rate_m3_s;
    def.level_m = HUGE_VAL;
    def.kind = KARST_SOURCE_SPRING;
    return def;
}

static inline karst_source_def karst_drain(karst_point at, double rate_m3_s) {
    karst_source_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.at = at;
    def.rate_m3_s = rate_m3_s;
    def.level_m = -HUGE_VAL;
    def.kind = KARST_SOURCE_DRAIN;
    return def;
}

KARST_API karst_params karst_source_params(void);

/// Ids rise from 1, and only undo or a reset frees one for use again. `id` may be NULL.
KARST_API karst_result karst_world_add_source(karst_world *world, const karst_source_def *def,
                                              int32_t *id, karst_error *error);
KARST_API karst_result karst_world_set_source(karst_world *world, int32_t id,
                                              const karst_source_def *def, karst_error *error);
KARST_API karst_result karst_world_remove_source(karst_world *world, int32_t id,
                                                 karst_error *error);

/// The lowest id above `id`, or 0 if there is none. Start from 0.
KARST_API int32_t karst_snapshot_next_source(const karst_snapshot *snapshot, int32_t id);

/// Fills `def`, whose `size` you have set. False if the world has no such id.
KARST_API bool karst_snapshot_source(const karst_snapshot *snapshot, int32_t id,
                                     karst_source_def *def);

// Queries. These allocate nothing and may run on any thread.

typedef struct karst_water_sample {
    size_t size;
    /// Of the surface. In a flooded passage, the height to which the pressure would lift it.
    double level_m;
    double depth_m;       ///< From the floor to the surface or the ceiling.
    karst_point velocity; ///< In m/s, averaged over the depth. Only a fall has a y.
    karst_bool sea;       ///< The open sea, which is not simulated.
    int32_t reserved;
} karst_water_sample;

/// Whether water holds the point. If so it fills `sample`, whose `size` you have set; it may be
/// NULL. A film of under 2 mm counts as dry, and a waterfall as water.
KARST_API bool karst_snapshot_water_at(const karst_snapshot *snapshot, karst_point point,
                                       karst_water_sample *sample);

/// The same for the water that lies on the floor under a point, which may be above its surface.
KARST_API bool karst_snapshot_water_under(const karst_snapshot *snapshot, karst_point point,
                                          karst_water_sample *sample);

#define KARST_MAX_WATER_LAYERS 32

/// The water of one span of air.
typedef struct karst_water_layer {
    double bottom_m, top_m;
    karst_bool flooded; ///< It reaches its ceiling, so no mesh shows it.
    karst_bool sea;
} karst_water_layer;

/// Lists the water of the column nearest to a point of the map, lowest first, and returns the
/// number of layers.
KARST_API size_t karst_snapshot_water_layers(const karst_snapshot *snapshot, double x, double z,
                                             karst_water_layer layers[KARST_MAX_WATER_LAYERS]);

/// The m^3 in a box. The open sea is endless and is not counted.
KARST_API double karst_snapshot_water_volume(const karst_snapshot *snapshot, karst_box box);

/// All that has entered and left, in m^3. `held_m3` is the three entries less the five exits.
typedef struct karst_water_ledger {
    size_t size;
    double unit_m3; ///< Every volume is a whole number of these.
    double held_m3;
    double poured_m3, springs_m3, from_sea_m3;
    double removed_m3, drains_m3, to_sea_m3;
    double escaped_m3;      ///< Over an open rim, or down a hole in the landscape.
    double displaced_m3;    ///< Squeezed out with nowhere to go, or set aside by a setting.
    uint64_t awake_columns; ///< Being simulated. 0 once all water is still or steady.
} karst_water_ledger;

/// Fills `ledger`, whose `size` you have set.
KARST_API void karst_snapshot_water_ledger(const karst_snapshot *snapshot,
                                           karst_water_ledger *ledger);

// Surfaces.

/// A patch of the water's surface, counter-clockwise seen from the air. It reaches into the shore,
/// so draw it after the ground, with the depth test on. A pool at rest is a few rectangles, which
/// run on under its banks and all have its mean depth. karst owns it, and may add fields.
typedef struct karst_water_mesh {
    karst_point origin; ///< Positions are relative to it.
    karst_box bounds;   ///< Of the vertices, in world space.
    uint32_t vertex_count, index_count;
    const float *positions;  ///< Three a vertex, metres.
    const float *normals;    ///< Three a vertex, of unit length.
    const float *depths;     ///< One a vertex: metres of water under it, 0 at the shore.
    const uint32_t *indices; ///< Three a triangle.
    const float *velocities; ///< Three a vertex, m/s. Only a fall has a y.
} karst_water_mesh;

/// Takes one mesh, which is valid only during the call. Any result but KARST_OK ends the work.
typedef karst_result karst_water_mesh_fn(void *user, const karst_water_mesh *mesh,
                                         karst_error *error);

/// Gives `take` each patch of water whose bounds touch `region`, uncut and in a fixed order. The
/// sea is included.
KARST_API karst_result karst_snapshot_extract_water(const karst_snapshot *snapshot,
                                                    karst_box region, karst_water_mesh_fn *take,
                                                    void *user, karst_error *error);

/// The colour that karst gives water of some depth: linear red, green and blue, then opacity.
KARST_API void karst_water_color(float depth_m, float rgba[4]);

#endif
