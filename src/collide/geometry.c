// geometry.c: nearest points by features, and sweeps by Newton's method on their distance.
#include "collide/geometry.h"

#define SWEEP_STEPS 48
#define CLOSING 1e-9 // A body that closes more slowly than this, per metre, slides past.

// `gap->distance` is squared until the end.
static void consider(ks_gap *gap, karst_point on_axis, karst_point on_triangle) {
    const karst_point apart = ks_sub(on_axis, on_triangle);
    if (ks_dot(apart, apart) < gap->distance)
        *gap = (ks_gap){on_axis, on_triangle, ks_dot(apart, apart)};
}

static double share(double part, double whole) {
    return whole > 0.0 ? ks_fclamp(part / whole, 0.0, 1.0) : 0.0;
}

static void consider_edge(ks_gap *gap, karst_point a, karst_point axis, karst_point from,
                          karst_point to) {
    const karst_point edge = ks_sub(to, from), apart = ks_sub(a, from);
    const double aa = ks_dot(axis, axis), ee = ks_dot(edge, edge), ae = ks_dot(axis, edge);
    const double on_a = ks_dot(axis, apart), on_e = ks_dot(edge, apart);
    // Start from the nearest points of the two lines, then clamp each in turn.
    const double guess = share(ae * on_e - ee * on_a, aa * ee - ae * ae);
    const double t = share(ae * guess + on_e, ee), s = share(ae * t - on_a, aa);
    consider(gap, ks_add(a, ks_scale(axis, s)), ks_add(from, ks_scale(edge, t)));
}

static bool over_face(karst_point point, const karst_point corners[3], karst_point normal) {
    for (int32_t i = 0, last = 2; i < 3; last = i++) {
        const karst_point edge = ks_sub(corners[i], corners[last]);
        if (ks_dot(ks_cross(edge, ks_sub(point, corners[last])), normal) < 0.0) return false;
    }
    return true;
}

static karst_point area_normal(const karst_point corners[3]) {
    return ks_cross(ks_sub(corners[1], corners[0]), ks_sub(corners[2], corners[0]));
}

ks_gap ks_gap_between(karst_point a, karst_point b, const karst_point corners[3]) {
    const karst_point normal = area_normal(corners), axis = ks_sub(b, a);
    const double square = ks_dot(normal, normal);
    if (square > 0.0) {
        // If the axis is nearest to the plane over the face, nothing else can be nearer.
        const double at_a = ks_dot(ks_sub(a, corners[0]), normal),
                     at_b = ks_dot(ks_sub(b, corners[0]), normal);
        const bool crosses = at_a * at_b < 0.0, first = fabs(at_a) <= fabs(at_b);
        const karst_point lowest =
            crosses ? ks_add(a, ks_scale(axis, at_a / (at_a - at_b))) : (first ? a : b);
        const double height = crosses ? 0.0 : (first ? at_a : at_b);
        if (over_face(lowest, corners, normal))
            return (ks_gap){lowest, ks_sub(lowest, ks_scale(normal, height / square)),
                            fabs(height) / sqrt(square)};
    }
    ks_gap gap = {a, corners[0], HUGE_VAL};
    for (int32_t i = 0, last = 2; i < 3; last = i++)
        consider_edge(&gap, a, axis, corners[last], corners[i]);
    gap.distance = sqrt(gap.distance);
    return gap;
}

karst_point ks_triangle_normal(const karst_point corners[3]) {
    const karst_point normal = area_normal(corners);
    const double length = ks_length(normal);
    return length > 0.0 ? ks_scale(normal, 1.0 / length) : (karst_point){0.0, 1.0, 0.0};
}

karst_point ks_gap_normal(ks_gap gap, const karst_point corners[3]) {
    const karst_point apart = ks_sub(gap.on_axis, gap.on_triangle);
    const double length = ks_length(apart);
    return length < KS_TOUCHING ? ks_triangle_normal(corners) : ks_scale(apart, 1.0 / length);
}

// The gap is a convex function of the distance moved, so Newton's steps stop short of its root.
bool ks_sweep_triangle(const karst_body *body, karst_point direction, double limit,
                       const karst_point corners[3], double *distance, ks_gap *gap) {
    double moved = 0.0;
    for (int32_t step = 0;; step++) {
        const karst_point by = ks_scale(direction, moved);
        *gap = ks_gap_between(ks_add(body->a, by), ks_add(body->b, by), corners);
        const double closing = -ks_dot(ks_gap_normal(*gap, corners), direction);
        const double room = gap->distance - body->radius_m;
        if (closing <= CLOSING) return false;
        if (room <= KS_TOUCHING + moved * 1e-15 || step == SWEEP_STEPS) break;
        moved += room / closing;
        if (moved > limit) return false;
    }
    *distance = moved;
    return true;
}
