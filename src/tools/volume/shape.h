// shape.h: a shape, checked and measured in cells.
#ifndef KS_VOLUME_SHAPE_H
#define KS_VOLUME_SHAPE_H

#include <karst/volume.h>

#include "tools/volume/kernels.h"

#define KS_RAMP_CELLS 2.0          // A brush changes samples this far outside its surface.
#define KS_SHAPE_MARGIN_CELLS 12.0 // Added to each side of a shape when its bricks are counted.

// Balls, capsules and boxes are all a core, which is a turned box, and a radius around it.
typedef struct ks_shape {
    karst_point centre, axes[3];
    double half[3], radius;
    bool flat_ends;
    bool simd;
    int32_t shrink; // How far its surface is moved inward, in 64ths of a cell.
} ks_shape;

typedef enum ks_cover {
    KS_MISSES,           // The tool changes none of these bricks.
    KS_CROSSES,          // It may treat each sample differently.
    KS_ENGULFS,          // It treats every sample alike, wherever it lies.
    KS_ENGULFS_OTHERWISE // The same, for a tool that has a second way to treat them.
} ks_cover;

// Fails, naming the field, for a shape that is not allowed.
karst_result ks_shape_of(const karst_snapshot *snapshot, const karst_shape *shape, ks_shape *brush,
                         karst_error *error);

// The axes of something that is turned as a karst_shape's box is.
void ks_turned_axes(karst_point turn_deg, karst_point axes[3]);

// How far inside the brush a point lies, in cells.
double ks_shape_depth(const ks_shape *brush, karst_point point);
double ks_shape_deepest(const ks_shape *brush);

ks_span ks_shape_samples(const ks_shape *brush); // Holds all that its ramp reaches.
ks_span ks_shape_bricks(const ks_shape *brush);
ks_cover ks_shape_cover(const ks_shape *brush, ks_span bricks);

// The samples that can be edited, of those in or right around a box, and their bricks.
ks_span ks_samples_around(karst_box box, double cell);
static inline ks_span ks_bricks_around(karst_box box, double cell) {
    return ks_span_shift(ks_samples_around(box, cell), KS_BRICK_SHIFT);
}

// The middle of a span of bricks, and how far its samples lie from there along each axis.
void ks_bricks_reach(ks_span bricks, karst_point *middle, karst_point *reach);

// One brick's depths in 64ths of a cell, before shrinking; and its ramp, after.
void ks_shape_depths(const ks_shape *brush, ks_key brick, int16_t *depths);
void ks_shape_encode(const ks_shape *brush, const int16_t *depths, uint8_t *ramp);
void ks_shape_ramp(const ks_shape *brush, ks_key brick, ks_cover cover, uint8_t *ramp);

#endif
