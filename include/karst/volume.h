/// Digs, fills and shapes the ground in three dimensions.
///
/// Each tool is one undo step, and reads and copies only the bricks around its shape. `report`
/// may be NULL; after a failure it is untouched. Unless a definition says `force`, ground whose
/// material is not diggable stays as it is.
#ifndef KARST_VOLUME_H
#define KARST_VOLUME_H

#include <math.h>

#include "materials.h"
#include "params.h"

/// A shape past one of these limits is refused with KARST_ERR_LIMIT.
#define KARST_MAX_SHAPE_RADIUS_CELLS 400   ///< From its surface to its core: 100 m at 25 cm.
#define KARST_MAX_SHAPE_LENGTH_CELLS 65536 ///< Along any side: 16 km.
#define KARST_MAX_SHAPE_BRICKS 2000000     ///< Of 8^3 samples, counting a margin of 6 cells.

typedef enum karst_shape_kind {
    KARST_SHAPE_BALL,
    KARST_SHAPE_CAPSULE,
    KARST_SHAPE_BOX,
    KARST_SHAPE_CYLINDER
} karst_shape_kind;

/// Make one with the functions below. Fields that its kind does not use are ignored.
typedef struct karst_shape {
    karst_shape_kind kind;
    int32_t flags;        ///< Zero.
    karst_point at;       ///< The centre, or the first end. Snapped to 1/256 cell.
    karst_point to;       ///< The second end of a capsule or cylinder.
    double radius_m;      ///< For a box it rounds the edges, and may be 0.
    karst_point size_m;   ///< A box's sides.
    karst_point turn_deg; ///< A box is turned about z, then x, then y, by the right-hand rule.
    double reserved[4];   ///< Zeros.
} karst_shape;

static inline karst_shape karst_capsule(karst_point at, karst_point to, double radius_m) {
    const karst_shape shape = {KARST_SHAPE_CAPSULE, 0,         at,          to, radius_m,
                               {0, 0, 0},           {0, 0, 0}, {0, 0, 0, 0}};
    return shape;
}

static inline karst_shape karst_ball(karst_point at, double radius_m) {
    karst_shape shape = karst_capsule(at, at, radius_m);
    shape.kind = KARST_SHAPE_BALL;
    return shape;
}

static inline karst_shape karst_cylinder(karst_point at, karst_point to, double radius_m) {
    karst_shape shape = karst_capsule(at, to, radius_m);
    shape.kind = KARST_SHAPE_CYLINDER;
    return shape;
}

static inline karst_shape karst_turned_box(karst_point at, karst_point size_m,
                                           karst_point turn_deg) {
    karst_shape shape = karst_capsule(at, at, 0.0);
    shape.kind = KARST_SHAPE_BOX;
    shape.size_m = size_m;
    shape.turn_deg = turn_deg;
    return shape;
}

/// The fields of a karst_shape.
KARST_API karst_params karst_shape_params(void);

/// What an edit did. Set `size` before the call.
/// Volumes are whole 128ths of a cell, so the reports of many edits add up to the world's change.
typedef struct karst_edit_report {
    size_t size;
    uint64_t samples; ///< How many changed their occupancy or, if not empty, their material.
    uint64_t bricks;  ///< How many were stored anew.
    uint64_t crumbs;  ///< Loose pieces that a dig cleared. The volumes include them.
    double left;      ///< What remains of a dig's `work` or a fill's `volume_m3`.
    double change_m3; ///< In all ground: below zero for a dig, above for a fill.
    double material_change_m3[256]; ///< The same by material id.
} karst_edit_report;

typedef struct karst_dig_def {
    size_t size;
    karst_shape shape;
    /// Cubic metres times hardness. The hole grows from the shape's core until this is spent.
    /// Default HUGE_VAL: the whole shape.
    double work;
    int32_t crumb_samples; ///< Loose pieces up to this size are cleared. Default 8; 0 keeps all.
    karst_bool dry_run;    ///< Give the report and change nothing.
    karst_bool force;
    int32_t reserved;
} karst_dig_def;

static inline karst_dig_def karst_dig_def_default(karst_shape shape) {
    const karst_dig_def def = {sizeof(karst_dig_def), shape, HUGE_VAL, 8, false, false, 0};
    return def;
}

/// Removes the ground inside a shape.
KARST_API karst_result karst_world_dig(karst_world *world, const karst_dig_def *def,
                                       karst_edit_report *report, karst_error *error);

typedef struct karst_fill_def {
    size_t size;
    karst_shape shape;
    int32_t material; ///< Default soil.
    karst_bool dry_run;
    /// The most of `material` to use. The fill grows from the shape's core until it is gone.
    /// Default HUGE_VAL.
    double volume_m3;
} karst_fill_def;

static inline karst_fill_def karst_fill_def_default(karst_shape shape) {
    const karst_fill_def def = {sizeof(karst_fill_def), shape, KARST_SOIL, false, HUGE_VAL};
    return def;
}

/// Makes the inside of a shape solid. A sample that gains ground takes `material` as a whole, so
/// a little of the old ground at the edge is converted; the report shows that as a loss.
KARST_API karst_result karst_world_fill(karst_world *world, const karst_fill_def *def,
                                        karst_edit_report *report, karst_error *error);

/// Whether a point lies in the ground, by the stored samples around it.
KARST_API bool karst_snapshot_is_solid(const karst_snapshot *snapshot, karst_point point);

#endif
