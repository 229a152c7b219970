// kernels.h: the landscape tools' inner loops. Arrays in, arrays out; each twin gives the same
// bits.
#ifndef KS_LANDSCAPE_KERNELS_H
#define KS_LANDSCAPE_KERNELS_H

#include "land/curve.h"
#include "land/plane.h"

#define KS_MAX_CHANGE 2097152.0F // Of one vertex in one dab, in steps.

// A round brush over a rectangle whose x and z count from a vertex near the centre. No number in
// it depends on where that vertex is, so a dab is the same anywhere on the map.
typedef struct ks_circle {
    karst_rect rect;
    float spacing_x, spacing_z;
    float centre_x, centre_z; // Metres from that vertex.
    float inner, per_band;    // The radius of full weight, and 1 / the width that fades.
    float gain;
    karst_curve curve;
} ks_circle;

void ks_circle_plain(const ks_circle *circle, float *weights);
void ks_circle_avx2(const ks_circle *circle, float *weights);
void ks_circle_avx512(const ks_circle *circle, float *weights);
void ks_circle_neon(const ks_circle *circle, float *weights);

static inline float ks_clampf(float v, float low, float high) {
    v = v > low ? v : low;
    return v < high ? v : high;
}

static inline float ks_circle_at(const ks_circle *c, int32_t x, float dz) {
    const float dx = (float)x * c->spacing_x - c->centre_x;
    const float t = ks_clampf((sqrtf(dx * dx + dz * dz) - c->inner) * c->per_band, 0.0F, 1.0F);
    return ks_curve(c->curve, t) * c->gain;
}

// Adds `change` to `*fraction`, which may be NULL, and takes the whole steps out of it.
static inline int32_t ks_take_steps(float change, float *fraction) {
    const float total =
        ks_clampf(change, -KS_MAX_CHANGE, KS_MAX_CHANGE) + (fraction ? *fraction : 0.0F);
    // Floats of 1.5 * 2^23 have no fraction, so adding that rounds, halves to even, as SIMD does.
    const float rounder = 12582912.0F;
    const float shifted = total + rounder;
    const float whole = shifted - rounder;
    if (fraction) *fraction = total - whole;
    return (int32_t)whole;
}

// Moves heights by `gain` times `changes`, and returns how many were clamped. `width` is a
// multiple of 8. The rows of `heights` and of `fractions`, which may be NULL, are a tile's apart.
uint32_t ks_move_heights_plain(const float *changes, float gain, int32_t width, int32_t rows,
                               float *fractions, uint16_t *heights);
uint32_t ks_move_heights_avx2(const float *changes, float gain, int32_t width, int32_t rows,
                              float *fractions, uint16_t *heights);
uint32_t ks_move_heights_avx512(const float *changes, float gain, int32_t width, int32_t rows,
                                float *fractions, uint16_t *heights);
uint32_t ks_move_heights_neon(const float *changes, float gain, int32_t width, int32_t rows,
                              float *fractions, uint16_t *heights);

#define KS_MAX_PRESS 32000.0F // The steps of a press fit 16 bits.

// A round brush that moves the heights of one tile.
typedef struct ks_press {
    ks_circle circle;  // Over the whole tile. Its gain is at most 1.
    karst_rect within; // The part that weighs anything, from the tile's first vertex.
    float gain;        // Within +-KS_MAX_PRESS.
} ks_press;

// The squared distances between which a circle fades, a little wider for the sake of rounding.
typedef struct ks_ring {
    float inner2, outer2;
} ks_ring;

static inline ks_ring ks_ring_of(const ks_circle *c) {
    const float outer = c->inner + 1.0F / c->per_band;
    return (ks_ring){0.999F * c->inner * c->inner, 1.001F * outer * outer};
}

// Copies a tile with ks_circle and ks_move_heights applied to it, which need no array of weights
// between them. `fractions` is the whole tile's, or NULL.
uint32_t ks_press_tile_plain(const ks_press *press, const uint16_t *from, float *fractions,
                             uint16_t *to);
uint32_t ks_press_tile_avx2(const ks_press *press, const uint16_t *from, float *fractions,
                            uint16_t *to);
uint32_t ks_press_tile_neon(const ks_press *press, const uint16_t *from, float *fractions,
                            uint16_t *to);

// Multiplies `weights` by the distance from each value to its tent-shaped mean. `values` has
// `reach` more on every side, and `sums` has room for `width` in each of its rows.
void ks_smooth_plain(const uint16_t *values, int32_t width, int32_t rows, int32_t reach,
                     int32_t *sums, float *weights);
void ks_smooth_avx2(const uint16_t *values, int32_t width, int32_t rows, int32_t reach,
                    int32_t *sums, float *weights);

// The steepest drops that hold, towards the three kinds of neighbour.
typedef struct ks_talus {
    float east, south, diagonal;
} ks_talus;

// One step of sliding for a run of vertices, whose neighbours all exist. What one loses, another
// gains.
void ks_slide_plain(const int32_t *heights, const float *rates, int32_t stride, int32_t count,
                    ks_talus talus, int32_t *next);
void ks_slide_avx2(const int32_t *heights, const float *rates, int32_t stride, int32_t count,
                   ks_talus talus, int32_t *next);

#endif
