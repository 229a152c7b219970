// curve.h: the four ways in which a brush or a spline fades.
#ifndef KS_CURVE_H
#define KS_CURVE_H

#include <karst/stroke.h>
#include <math.h>

extern const char *const ks_curve_names[];

// `t` runs from 0, at full weight, to 1.
static inline float ks_curve(karst_curve curve, float t) {
    const float s = 1.0F - t;
    switch (curve) {
    case KARST_CURVE_SMOOTH: return s * s * (1.0F + 2.0F * t);
    case KARST_CURVE_SPHERICAL: return sqrtf(1.0F - t * t);
    case KARST_CURVE_TIP: return 1.0F - sqrtf(1.0F - s * s);
    default: return s;
    }
}

// The weight at a distance beyond the edge of full weight, where `band` fades.
static inline float ks_fade(karst_curve curve, double beyond, double band) {
    return beyond <= 0.0 ? 1.0F : beyond >= band ? 0.0F : ks_curve(curve, (float)(beyond / band));
}

#endif
