// surface.h: the landscape's height between its vertices.
// It is a bicubic Hermite patch with no twist and slopes limited so that steps do not overshoot.
// Bilinear blending would crease by 10 degrees on average; Catmull-Rom overshoots by a tenth.
#ifndef KS_SURFACE_H
#define KS_SURFACE_H

#include "land/grid.h"

// In metres, at a position in metres.
double ks_surface_height(const karst_snapshot *snapshot, double x, double z);

// In height steps, row by row. A grid no finer than the vertices gets plain blending.
void ks_surface_sample(const karst_snapshot *snapshot, const ks_layout *layout, const ks_grid *grid,
                       ks_taps *across, ks_taps *down, float *steps);

typedef struct ks_range {
    double low, high;
} ks_range;

// Metres that hold the surface over a box's footprint, as seen by any grid with at least four
// points across it. Somewhat loose.
ks_range ks_surface_range(const karst_snapshot *snapshot, const ks_layout *layout, karst_box box);

#endif
