// maths.h: small arithmetic that gives the same bits on every machine.
// Of libm only sqrt, floor, ceil and fabs may touch stored state; the rest differ between systems.
#ifndef KS_MATHS_H
#define KS_MATHS_H

#include <karst/base.h>
#include <math.h>

#ifdef _MSC_VER
#include <intrin.h>
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "karst hashes and stores its blocks as little-endian memory"
#endif

// Shifting a negative number right must round down: it finds the brick or tile of a coordinate.
_Static_assert((-1 >> 1) == -1, "karst needs an arithmetic right shift");

#ifdef __GNUC__
#define KS_ALWAYS_INLINE inline __attribute__((always_inline))
#define KS_PREFETCH(address) __builtin_prefetch(address)
#else
#define KS_ALWAYS_INLINE inline
#define KS_PREFETCH(address) ((void)(address))
#endif

#define KS_PI 3.14159265358979323846

static inline int32_t ks_min(int32_t a, int32_t b) {
    return a < b ? a : b;
}
static inline int32_t ks_max(int32_t a, int32_t b) {
    return a > b ? a : b;
}
static inline int32_t ks_clamp(int32_t v, int32_t low, int32_t high) {
    return ks_min(ks_max(v, low), high);
}
static inline uint8_t ks_min8(uint8_t a, uint8_t b) {
    return a < b ? a : b;
}
static inline uint8_t ks_max8(uint8_t a, uint8_t b) {
    return a > b ? a : b;
}
static inline double ks_fmin(double a, double b) {
    return a < b ? a : b;
}
static inline double ks_fmax(double a, double b) {
    return a > b ? a : b;
}

// NaN gives `low`.
static inline double ks_fclamp(double v, double low, double high) {
    return ks_fmin(ks_fmax(v, low), high);
}

// These three stop at +-2^30, so infinities are safe and sums of two results do not overflow.
static inline int32_t ks_floor(double v) {
    v = ks_fclamp(v, -1073741823.0, 1073741823.0);
    const int32_t whole = (int32_t)v;
    return whole - (v < whole);
}
static inline int32_t ks_ceil(double v) {
    return -ks_floor(-v);
}
static inline int32_t ks_round(double v) {
    return ks_floor(v + 0.5);
}

static inline double ks_smoothstep(double from, double to, double v) {
    const double t = ks_fclamp((v - from) / (to - from), 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

static inline int32_t ks_popcount(uint64_t bits) {
#if defined(__GNUC__) && (defined(__POPCNT__) || !defined(__x86_64__))
    return __builtin_popcountll(bits);
#else
    bits -= (bits >> 1) & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + ((bits >> 2) & 0x3333333333333333U);
    return (int32_t)((((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U) >> 56);
#endif
}

// `bits` must not be zero.
static inline int32_t ks_lowest_bit(uint64_t bits) {
#if defined(__GNUC__)
    return __builtin_ctzll(bits);
#elif defined(_MSC_VER) && defined(_WIN64)
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int32_t)index;
#else
    return ks_popcount((bits - 1) & ~bits);
#endif
}

// Stirs 64 bits; the SplitMix64 finaliser.
static inline uint64_t ks_mix64(uint64_t v) {
    v = (v ^ (v >> 30)) * 0xbf58476d1ce4e5b9U;
    v = (v ^ (v >> 27)) * 0x94d049bb133111ebU;
    return v ^ (v >> 31);
}

static inline uint64_t ks_random(uint64_t *state) {
    return ks_mix64(*state += 0x9e3779b97f4a7c15U);
}

// In [0, 1).
static inline double ks_random_unit(uint64_t *state) {
    return (double)(ks_random(state) >> 11) * 0x1p-53;
}

// Accurate to about 1e-15, and the same everywhere.
double ks_sin(double radians);
double ks_cos(double radians);
double ks_exp(double v);

static inline karst_point ks_add(karst_point a, karst_point b) {
    return (karst_point){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline karst_point ks_sub(karst_point a, karst_point b) {
    return (karst_point){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline karst_point ks_scale(karst_point a, double s) {
    return (karst_point){a.x * s, a.y * s, a.z * s};
}
static inline double ks_dot(karst_point a, karst_point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline double ks_length(karst_point a) {
    return sqrt(ks_dot(a, a));
}
static inline karst_point ks_cross(karst_point a, karst_point b) {
    return (karst_point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline bool ks_point_finite(karst_point p) {
    return isfinite(p.x) && isfinite(p.y) && isfinite(p.z);
}
static inline double ks_axis(karst_point p, int32_t axis) {
    return axis == 0 ? p.x : axis == 1 ? p.y : p.z;
}
static inline karst_box ks_box_none(void) {
    return (karst_box){karst_box_all().max, karst_box_all().min};
}
static inline bool ks_box_empty(karst_box b) {
    return !(b.min.x <= b.max.x && b.min.y <= b.max.y && b.min.z <= b.max.z);
}
static inline karst_box ks_box_join(karst_box a, karst_box b) {
    return (karst_box){
        {ks_fmin(a.min.x, b.min.x), ks_fmin(a.min.y, b.min.y), ks_fmin(a.min.z, b.min.z)},
        {ks_fmax(a.max.x, b.max.x), ks_fmax(a.max.y, b.max.y), ks_fmax(a.max.z, b.max.z)}};
}
static inline karst_box ks_box_grow(karst_box b, double by) {
    const karst_point all = {by, by, by};
    return (karst_box){ks_sub(b.min, all), ks_add(b.max, all)};
}
static inline bool ks_boxes_touch(karst_box a, karst_box b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
           a.min.z <= b.max.z && b.min.z <= a.max.z;
}

// A point of an integer lattice: a sample, or the key of a block.
typedef struct ks_key {
    int32_t x, y, z;
} ks_key;

// Lattice points from `min` to `max`, both included.
typedef struct ks_span {
    ks_key min, max;
} ks_span;

static inline bool ks_key_equal(ks_key a, ks_key b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}
static inline ks_span ks_span_none(void) {
    return (ks_span){{INT32_MAX, INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN, INT32_MIN}};
}
static inline ks_span ks_span_all(void) {
    return (ks_span){ks_span_none().max, ks_span_none().min};
}
static inline bool ks_span_empty(ks_span s) {
    return s.min.x > s.max.x || s.min.y > s.max.y || s.min.z > s.max.z;
}
static inline ks_span ks_span_join(ks_span a, ks_span b) {
    return (ks_span){
        {ks_min(a.min.x, b.min.x), ks_min(a.min.y, b.min.y), ks_min(a.min.z, b.min.z)},
        {ks_max(a.max.x, b.max.x), ks_max(a.max.y, b.max.y), ks_max(a.max.z, b.max.z)}};
}
static inline ks_span ks_span_meet(ks_span a, ks_span b) {
    return (ks_span){
        {ks_max(a.min.x, b.min.x), ks_max(a.min.y, b.min.y), ks_max(a.min.z, b.min.z)},
        {ks_min(a.max.x, b.max.x), ks_min(a.max.y, b.max.y), ks_min(a.max.z, b.max.z)}};
}
static inline ks_span ks_span_grow(ks_span s, int32_t by) {
    return (ks_span){{s.min.x - by, s.min.y - by, s.min.z - by},
                     {s.max.x + by, s.max.y + by, s.max.z + by}};
}
// The blocks of 2^shift points a side that hold a span.
static inline ks_span ks_span_shift(ks_span s, int32_t shift) {
    return (ks_span){{s.min.x >> shift, s.min.y >> shift, s.min.z >> shift},
                     {s.max.x >> shift, s.max.y >> shift, s.max.z >> shift}};
}
static inline bool ks_span_holds(ks_span s, ks_key k) {
    return !ks_span_empty(ks_span_meet(s, (ks_span){k, k}));
}

static inline karst_box ks_samples_box(ks_span s, double cell) {
    return (karst_box){{s.min.x * cell, s.min.y * cell, s.min.z * cell},
                       {s.max.x * cell, s.max.y * cell, s.max.z * cell}};
}

static inline bool ks_rect_empty(karst_rect r) {
    return r.width <= 0 || r.height <= 0;
}
static inline size_t ks_rect_area(karst_rect r) {
    return (size_t)r.width * (size_t)r.height;
}
static inline karst_rect ks_rect_grow(karst_rect r, int32_t by) {
    return (karst_rect){r.x - by, r.z - by, r.width + 2 * by, r.height + 2 * by};
}
static inline karst_rect ks_rect_meet(karst_rect a, karst_rect b) {
    const int32_t x = ks_max(a.x, b.x), z = ks_max(a.z, b.z);
    return (karst_rect){x, z, ks_max(0, ks_min(a.x + a.width, b.x + b.width) - x),
                        ks_max(0, ks_min(a.z + a.height, b.z + b.height) - z)};
}

#endif
