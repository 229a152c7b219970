/// Digs and fills the ground in three dimensions.
#ifndef KARST_VOLUME_H
#define KARST_VOLUME_H

#include "materials.h"

typedef enum karst_shape_kind { KARST_SHAPE_BALL, KARST_SHAPE_CAPSULE } karst_shape_kind;

typedef struct karst_shape {
    karst_shape_kind kind;
    karst_point at; ///< The centre, or a capsule's first end. Snapped to 1/256 cell.
    karst_point to; ///< A capsule's second end.
    double radius_m;
} karst_shape;

static inline karst_shape karst_ball(karst_point at, double radius_m) {
    const karst_shape shape = {KARST_SHAPE_BALL, at, at, radius_m};
    return shape;
}

static inline karst_shape karst_capsule(karst_point at, karst_point to, double radius_m) {
    const karst_shape shape = {KARST_SHAPE_CAPSULE, at, to, radius_m};
    return shape;
}

/// What an edit did. Set `size` before the call.
typedef struct karst_edit_report {
    size_t size;
    uint64_t samples, bricks; ///< How many changed.
} karst_edit_report;

typedef struct karst_dig_def {
    size_t size;
    karst_shape shape;
} karst_dig_def;

static inline karst_dig_def karst_dig_def_default(karst_shape shape) {
    const karst_dig_def def = {sizeof(karst_dig_def), shape};
    return def;
}

/// Removes the ground inside a shape. `report` may be NULL.
KARST_API karst_result karst_world_dig(karst_world *world, const karst_dig_def *def,
                                       karst_edit_report *report, karst_error *error);

typedef struct karst_fill_def {
    size_t size;
    karst_shape shape;
    int32_t material; ///< Default soil.
    int32_t reserved;
} karst_fill_def;

static inline karst_fill_def karst_fill_def_default(karst_shape shape) {
    const karst_fill_def def = {sizeof(karst_fill_def), shape, KARST_SOIL, 0};
    return def;
}

/// Makes the inside of a shape solid. `report` may be NULL.
KARST_API karst_result karst_world_fill(karst_world *world, const karst_fill_def *def,
                                        karst_edit_report *report, karst_error *error);

/// Whether a point lies in the ground, by the stored samples around it.
KARST_API bool karst_snapshot_is_solid(const karst_snapshot *snapshot, karst_point point);

#endif
