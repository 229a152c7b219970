// kernels_neon.c: the same arithmetic as kernels.c, in the same order, four vertices at once.
#include <arm_neon.h>
#include <string.h>

#include "tools/landscape/kernels.h"

// vmaxq_f32 and vminq_f32 would be slow in wasm, for the sake of NaNs.
static inline float32x4_t clamp(float32x4_t v, float low, float high) {
    v = vbslq_f32(vcgtq_f32(v, vdupq_n_f32(low)), v, vdupq_n_f32(low));
    return vbslq_f32(vcltq_f32(v, vdupq_n_f32(high)), v, vdupq_n_f32(high));
}

static inline float32x4_t curve_of(karst_curve curve, float32x4_t t) {
    const float32x4_t one = vdupq_n_f32(1.0F), s = vsubq_f32(one, t);
    switch (curve) {
    case KARST_CURVE_SMOOTH: return vmulq_f32(vmulq_f32(s, s), vaddq_f32(one, vaddq_f32(t, t)));
    case KARST_CURVE_SPHERICAL: return vsqrtq_f32(vsubq_f32(one, vmulq_f32(t, t)));
    case KARST_CURVE_TIP: return vsubq_f32(one, vsqrtq_f32(vsubq_f32(one, vmulq_f32(s, s))));
    default: return s;
    }
}

// The brush's curve at four vertices of a row, from their squared distances along x and z.
static inline float32x4_t fade(const ks_circle *c, float32x4_t dx2, float dz2) {
    const float32x4_t far = vsqrtq_f32(vaddq_f32(dx2, vdupq_n_f32(dz2)));
    const float32x4_t t =
        vmulq_f32(vsubq_f32(far, vdupq_n_f32(c->inner)), vdupq_n_f32(c->per_band));
    return curve_of(c->curve, clamp(t, 0.0F, 1.0F));
}

void ks_circle_neon(const ks_circle *circle, float *weights) {
    static const int32_t lanes[4] = {0, 1, 2, 3};
    const ks_circle c = *circle;
    for (int32_t z = c.rect.z; z < c.rect.z + c.rect.height; z++, weights += c.rect.width) {
        const float dz = (float)z * c.spacing_z - c.centre_z;
        int32_t x = 0;
        for (; x + 4 <= c.rect.width; x += 4) {
            const float32x4_t columns =
                vcvtq_f32_s32(vaddq_s32(vdupq_n_s32(c.rect.x + x), vld1q_s32(lanes)));
            const float32x4_t dx =
                vsubq_f32(vmulq_f32(columns, vdupq_n_f32(c.spacing_x)), vdupq_n_f32(c.centre_x));
            vst1q_f32(weights + x,
                      vmulq_f32(fade(&c, vmulq_f32(dx, dx), dz * dz), vdupq_n_f32(c.gain)));
        }
        for (; x < c.rect.width; x++) weights[x] = ks_circle_at(&c, c.rect.x + x, dz);
    }
}

// As ks_take_steps(), for four.
static inline int32x4_t take_steps(float32x4_t change, float *fractions) {
    const float32x4_t rounder = vdupq_n_f32(12582912.0F);
    float32x4_t total = clamp(change, -KS_MAX_CHANGE, KS_MAX_CHANGE);
    if (fractions) total = vaddq_f32(total, vld1q_f32(fractions));
    const float32x4_t whole = vsubq_f32(vaddq_f32(total, rounder), rounder);
    if (fractions) vst1q_f32(fractions, vsubq_f32(total, whole));
    return vcvtq_s32_f32(whole);
}

// Moves eight heights. Gives `clamped` with those added that met the end of their range.
static KS_ALWAYS_INLINE uint32x4_t move_eight(const float32x4_t changes[2], float *fractions,
                                              uint16_t *heights, uint32x4_t clamped) {
    uint16x8_t halves[2];
    for (int32_t i = 0; i < 2; i++) {
        const int32x4_t moved =
            vaddq_s32(vreinterpretq_s32_u32(vmovl_u16(vld1_u16(heights + 4 * i))),
                      take_steps(changes[i], fractions ? fractions + 4 * i : NULL));
        const int32x4_t held = vminq_s32(vmaxq_s32(moved, vdupq_n_s32(0)), vdupq_n_s32(UINT16_MAX));
        clamped = vsubq_u32(clamped, vmvnq_u32(vceqq_s32(held, moved)));
        halves[i] = vreinterpretq_u16_s32(held);
    }
    vst1q_u16(heights, vuzp1q_u16(halves[0], halves[1]));
    return clamped;
}

uint32_t ks_move_heights_neon(const float *changes, float gain, int32_t width, int32_t rows,
                              float *fractions, uint16_t *heights) {
    const float32x4_t gains = vdupq_n_f32(gain);
    uint32x4_t clamped = vdupq_n_u32(0);
    for (int32_t z = 0; z < rows; z++) {
        for (int32_t x = 0; x < width; x += 8, changes += 8) {
            const float32x4_t eight[2] = {vmulq_f32(vld1q_f32(changes), gains),
                                          vmulq_f32(vld1q_f32(changes + 4), gains)};
            const int32_t at = z * KS_TILE + x;
            clamped = move_eight(eight, fractions ? fractions + at : NULL, heights + at, clamped);
        }
    }
    return vaddvq_u32(clamped);
}

#define STRIP 8

// What depends only on the column, for a strip of a tile's columns.
typedef struct strip {
    float32x4_t dx2[2], pressures[2];
    float nearest, farthest; // The least and the greatest of `dx2`.
} strip;

static strip strip_at(const ks_press *press, int32_t x) {
    const ks_circle *c = &press->circle;
    float dx2[STRIP], pressures[STRIP], nearest = INFINITY, farthest = 0.0F;
    for (int32_t i = 0; i < STRIP; i++) {
        const float dx = (float)(c->rect.x + x + i) * c->spacing_x - c->centre_x;
        const bool within = (uint32_t)(x + i - press->within.x) < (uint32_t)press->within.width;
        dx2[i] = dx * dx;
        pressures[i] = within ? c->gain : 0.0F;
        nearest = dx2[i] < nearest ? dx2[i] : nearest;
        farthest = dx2[i] > farthest ? dx2[i] : farthest;
    }
    return (strip){{vld1q_f32(dx2), vld1q_f32(dx2 + 4)},
                   {vld1q_f32(pressures), vld1q_f32(pressures + 4)},
                   nearest,
                   farthest};
}

// Only the rows of a strip that cross the brush's fading ring need square roots.
uint32_t ks_press_tile_neon(const ks_press *press, const uint16_t *from, float *fractions,
                            uint16_t *to) {
    const ks_circle c = press->circle;
    const karst_rect part = press->within;
    const ks_ring ring = ks_ring_of(&c);
    const float32x4_t gain = vdupq_n_f32(press->gain);
    uint32x4_t clamped = vdupq_n_u32(0);
    memcpy(to, from, KS_TILE_AREA * sizeof *to);
    for (int32_t x = part.x & -STRIP; x < part.x + part.width; x += STRIP) {
        const strip s = strip_at(press, x);
        for (int32_t z = part.z; z < part.z + part.height; z++) {
            const float dz = (float)(c.rect.z + z) * c.spacing_z - c.centre_z, dz2 = dz * dz;
            if (s.nearest + dz2 >= ring.outer2) continue;
            const bool fades = s.farthest + dz2 >= ring.inner2;
            float32x4_t changes[2];
            for (int32_t i = 0; i < 2; i++) {
                float32x4_t weights = s.pressures[i];
                if (fades) weights = vmulq_f32(fade(&c, s.dx2[i], dz2), weights);
                changes[i] = vmulq_f32(weights, gain);
            }
            const int32_t at = z * KS_TILE + x;
            clamped = move_eight(changes, fractions ? fractions + at : NULL, to + at, clamped);
        }
    }
    return vaddvq_u32(clamped);
}
