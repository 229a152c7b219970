// geometry.h: distances and sweeps between a segment and one triangle.
#ifndef KS_GEOMETRY_H
#define KS_GEOMETRY_H

#include <karst/query.h>

#include "base/maths.h"

// The nearest points of a segment and a triangle.
typedef struct ks_gap {
    karst_point on_axis, on_triangle;
    double distance;
} ks_gap;

// Gaps below this many metres have no direction of their own.
#define KS_TOUCHING 1e-9

ks_gap ks_gap_between(karst_point a, karst_point b, const karst_point corners[3]);

// Of unit length, into the air. Up, for a triangle with no area.
karst_point ks_triangle_normal(const karst_point corners[3]);

// From the triangle to the segment, or the triangle's normal if they touch.
karst_point ks_gap_normal(ks_gap gap, const karst_point corners[3]);

// Whether a body that moves along a unit direction touches a triangle while closing on it, within
// `limit`. `gap` is then that at the touch. The distance given never carries it into the triangle.
bool ks_sweep_triangle(const karst_body *body, karst_point direction, double limit,
                       const karst_point corners[3], double *distance, ks_gap *gap);

static inline karst_box ks_segment_box(karst_point a, karst_point b) {
    return ks_box_join((karst_box){a, a}, (karst_box){b, b});
}

static inline double ks_box_distance(karst_box a, karst_box b) {
    return ks_length((karst_point){ks_fmax(ks_fmax(a.min.x - b.max.x, b.min.x - a.max.x), 0.0),
                                   ks_fmax(ks_fmax(a.min.y - b.max.y, b.min.y - a.max.y), 0.0),
                                   ks_fmax(ks_fmax(a.min.z - b.max.z, b.min.z - a.max.z), 0.0)});
}

#endif
