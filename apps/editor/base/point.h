// point.h: arithmetic on karst_point.
#ifndef EDITOR_POINT_H
#define EDITOR_POINT_H

#include <karst/base.h>
#include <math.h>

#define RADIANS 0.017453292519943295 // In a degree.

static inline karst_point point(double x, double y, double z) {
    return (karst_point){x, y, z};
}

static inline karst_point along(karst_point from, karst_point direction, double times) {
    return point(from.x + direction.x * times, from.y + direction.y * times,
                 from.z + direction.z * times);
}

static inline karst_point minus(karst_point a, karst_point b) {
    return along(a, b, -1.0);
}

static inline karst_point scaled(karst_point a, double times) {
    return point(a.x * times, a.y * times, a.z * times);
}

static inline karst_point lifted(karst_point a, double metres) {
    return point(a.x, a.y + metres, a.z);
}

static inline karst_point between(karst_point a, karst_point b, double share) {
    return along(a, minus(b, a), share);
}

static inline double dot(karst_point a, karst_point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline karst_point cross(karst_point a, karst_point b) {
    return point(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// Turns two coordinates by the right-hand rule.
static inline void turn_pair(double *a, double *b, double degrees) {
    const double c = cos(degrees * RADIANS), s = sin(degrees * RADIANS), first = *a;
    *a = c * first - s * *b;
    *b = s * first + c * *b;
}

// About z, then x, then y, as the library turns its shapes.
static inline karst_point turned(karst_point p, karst_point turn_deg) {
    turn_pair(&p.x, &p.y, turn_deg.z);
    turn_pair(&p.y, &p.z, turn_deg.x);
    turn_pair(&p.z, &p.x, turn_deg.y);
    return p;
}

static inline double distance(karst_point a, karst_point b) {
    return sqrt(dot(minus(a, b), minus(a, b)));
}

// The level unit direction under `a`, or north if it points straight up or down.
static inline karst_point heading(karst_point a) {
    const double length = hypot(a.x, a.z);
    return length > 1e-9 ? point(a.x / length, 0.0, a.z / length) : point(0.0, 0.0, -1.0);
}

static inline karst_box box_around(karst_point centre, double reach) {
    return (karst_box){along(centre, point(1, 1, 1), -reach), along(centre, point(1, 1, 1), reach)};
}

static inline karst_box box_between(karst_point a, karst_point b) {
    return (karst_box){{fmin(a.x, b.x), fmin(a.y, b.y), fmin(a.z, b.z)},
                       {fmax(a.x, b.x), fmax(a.y, b.y), fmax(a.z, b.z)}};
}

static inline double box_width(karst_box box) {
    return fmax(box.max.x - box.min.x, box.max.z - box.min.z);
}

static inline double within(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

// To the nearest multiple of `step`.
static inline double stepped(double value, double step) {
    return round(value / step) * step;
}

// To two significant digits, for values that people read.
static inline double tidy(double value) {
    if (value == 0.0) return 0.0;
    const double scale = pow(10.0, 1.0 - floor(log10(fabs(value))));
    return round(value * scale) / scale;
}

#endif
