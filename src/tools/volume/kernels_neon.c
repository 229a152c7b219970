// kernels_neon.c: a brush's depths four samples at a time, and yields sixteen at a time.
#include <arm_neon.h>
#include <string.h>

#include "mesh/signs_neon.h"
#include "tools/volume/kernels.h"

#define FOURS (KS_BRICK_SLICE / 4)

static inline float32x4_t square(float32x4_t v) {
    return vmulq_f32(v, v);
}

// As the plain kernel has them. vmaxq_f32 would be slow in wasm, for the sake of NaNs.
static inline float32x4_t larger(float32x4_t a, float32x4_t b) {
    return vbslq_f32(vcgtq_f32(a, b), a, b);
}
static inline float32x4_t smaller(float32x4_t a, float32x4_t b) {
    return vbslq_f32(vcltq_f32(a, b), a, b);
}

static inline float32x4_t rounded_depth(float32x4_t radius, float32x4_t u, float32x4_t v,
                                        float32x4_t w) {
    const float32x4_t zero = vdupq_n_f32(0.0F);
    const float32x4_t sum = vaddq_f32(vaddq_f32(square(larger(u, zero)), square(larger(v, zero))),
                                      square(larger(w, zero)));
    return vsubq_f32(radius, vaddq_f32(vsqrtq_f32(sum), smaller(larger(larger(u, v), w), zero)));
}

// In 64ths, rounded down. `beyond` says how far beyond the core the samples lie on each axis.
static inline int16x4_t depth_of(const ks_shape_frame *frame, const float32x4_t beyond[3]) {
    float32x4_t radius = vdupq_n_f32(frame->radius), u = beyond[0], v = beyond[1], w = beyond[2];
    if (frame->flat_ends) {
        u = vsubq_f32(vsqrtq_f32(vaddq_f32(square(u), square(v))), radius);
        v = w, w = vdupq_n_f32(-HUGE_VALF), radius = vdupq_n_f32(0.0F);
    }
    const float32x4_t scaled = vmulq_f32(rounded_depth(radius, u, v, w), vdupq_n_f32(64.0F));
    const int32x4_t whole = vcvtq_s32_f32(scaled);
    return vqmovn_s32(
        vaddq_s32(whole, vreinterpretq_s32_u32(vcltq_f32(scaled, vcvtq_f32_s32(whole)))));
}

void ks_depths_neon(const ks_shape_frame *frame, int16_t *restrict depths) {
    float places[3][KS_BRICK_SLICE];
    for (int32_t a = 0; a < 3; a++)
        for (int32_t i = 0; i < KS_BRICK_SLICE; i++)
            places[a][i] = (float)(i & 7) * frame->step[a][0] + (float)(i >> 3) * frame->step[a][2];
    for (int32_t y = 0; y < KS_BRICK; y++) {
        float32x4_t low[3], high[3];
        for (int32_t a = 0; a < 3; a++) {
            low[a] = vdupq_n_f32(frame->low[a] - (float)y * frame->step[a][1]);
            high[a] = vdupq_n_f32(frame->high[a] - (float)y * frame->step[a][1]);
        }
        for (int32_t i = 0; i < FOURS; i++, depths += 4) {
            float32x4_t beyond[3];
            for (int32_t a = 0; a < 3; a++) {
                const float32x4_t place = vld1q_f32(places[a] + 4 * i);
                beyond[a] = larger(vsubq_f32(low[a], place), vsubq_f32(place, high[a]));
            }
            const int16x4_t four = depth_of(frame, beyond);
            memcpy(depths, &four, sizeof four);
        }
    }
}

// clamp(2 v - 191, 0, 128)
static inline uint8x16_t volume(uint8x16_t values) {
    const uint8x16_t over = vqsubq_u8(values, vdupq_n_u8(95));
    return vminq_u8(vqsubq_u8(vqaddq_u8(over, over), vdupq_n_u8(1)), vdupq_n_u8(128));
}

static inline uint16x8_t add_bytes(uint16x8_t sums, uint8x16_t bytes) {
    const uint16x8_t pairs = vreinterpretq_u16_u8(bytes);
    return vaddq_u16(sums, vaddq_u16(vandq_u16(pairs, vdupq_n_u16(255)), vshrq_n_u16(pairs, 8)));
}

static inline int32_t total_of(uint16x8_t sums) {
    uint16_t lanes[8];
    vst1q_u16(lanes, sums);
    int32_t total = 0;
    for (int32_t i = 0; i < 8; i++) total += lanes[i];
    return total;
}

// A brick holds few materials, so each takes one pass, which strikes its samples out of `volumes`.
static void add_up(uint8_t *volumes, const uint8_t *materials, int64_t sign, int64_t *change) {
    for (int32_t first = 0; first < KS_BRICK_SAMPLES;) {
        uint64_t waiting;
        memcpy(&waiting, volumes + first, sizeof waiting);
        if (!waiting) {
            first += 8;
            continue;
        }
        const uint8_t id = materials[first + ks_lowest_bit(waiting) / 8];
        uint16x8_t sums = vdupq_n_u16(0);
        for (int32_t i = first & ~15; i < KS_BRICK_SAMPLES; i += 16) {
            const uint8x16_t held = vld1q_u8(volumes + i),
                             part =
                                 vandq_u8(held, vceqq_u8(vld1q_u8(materials + i), vdupq_n_u8(id)));
            sums = add_bytes(sums, part);
            vst1q_u8(volumes + i, veorq_u8(held, part));
        }
        change[id] += sign * total_of(sums);
    }
}

void ks_compare_neon(const ks_samples *before, const ks_samples *after, ks_tally *tally) {
    uint8_t lost[KS_BRICK_SAMPLES], gained[KS_BRICK_SAMPLES];
    uint8x16_t unchanged = vdupq_n_u8(0);
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i += 16) {
        const uint8x16_t was = vld1q_u8(before->value + i), is = vld1q_u8(after->value + i);
        const uint8x16_t kept =
            vceqq_u8(vld1q_u8(before->material + i), vld1q_u8(after->material + i));
        unchanged = vsubq_u8(
            unchanged, vandq_u8(vceqq_u8(was, is), vorrq_u8(kept, vceqq_u8(is, vdupq_n_u8(0)))));
        const uint8x16_t had = volume(was), has = volume(is),
                         common = vandq_u8(vminq_u8(had, has), kept);
        vst1q_u8(lost + i, vsubq_u8(had, common));
        vst1q_u8(gained + i, vsubq_u8(has, common));
    }
    const int32_t changed = KS_BRICK_SAMPLES - total_of(add_bytes(vdupq_n_u16(0), unchanged));
    if (!changed) return;
    tally->samples += (uint64_t)changed;
    add_up(lost, before->material, -1, tally->change);
    add_up(gained, after->material, 1, tally->change);
}

void ks_solid_bits_neon(const uint8_t *values, uint64_t bits[KS_BRICK]) {
    for (int32_t y = 0; y < KS_BRICK; y++)
        bits[y] = ks_signs_of_runs(values + y * KS_BRICK_SLICE, 16);
}
