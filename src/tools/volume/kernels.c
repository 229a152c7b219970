// kernels.c: the plain twins of the volume tools' kernels.
#include "tools/volume/kernels.h"

#include <string.h>

static inline float larger(float a, float b) {
    return a > b ? a : b;
}
static inline float smaller(float a, float b) {
    return a < b ? a : b;
}

// The arguments say how far beyond the core a sample lies on each axis.
static inline float rounded_depth(float radius, float u, float v, float w) {
    const float a = larger(u, 0.0F), b = larger(v, 0.0F), c = larger(w, 0.0F);
    return radius - (sqrtf((a * a + b * b) + c * c) + smaller(larger(larger(u, v), w), 0.0F));
}

static inline float cylinder_depth(float radius, float u, float v, float w) {
    const float out = sqrtf(u * u + v * v) - radius;
    return rounded_depth(0.0F, out, w, -HUGE_VALF);
}

void ks_depths_plain(const ks_shape_frame *frame, int16_t *depths) {
    for (int32_t y = 0; y < KS_BRICK; y++) {
        float beyond[3][KS_BRICK * KS_BRICK];
        for (int32_t a = 0; a < 3; a++) {
            const float *step = frame->step[a];
            const float low = frame->low[a] - (float)y * step[1],
                        high = frame->high[a] - (float)y * step[1];
            for (int32_t i = 0; i < KS_BRICK * KS_BRICK; i++) {
                const float place = (float)(i & 7) * step[0] + (float)(i >> 3) * step[2];
                beyond[a][i] = larger(low - place, place - high);
            }
        }
        for (int32_t i = 0; i < KS_BRICK * KS_BRICK; i++) {
            const float depth =
                frame->flat_ends
                    ? cylinder_depth(frame->radius, beyond[0][i], beyond[1][i], beyond[2][i])
                    : rounded_depth(frame->radius, beyond[0][i], beyond[1][i], beyond[2][i]);
            const float scaled = depth * 64.0F;
            const int32_t whole = (int32_t)scaled;
            *depths++ = (int16_t)ks_clamp(whole - (scaled < (float)whole), INT16_MIN, INT16_MAX);
        }
    }
}

void ks_compare_plain(const ks_samples *before, const ks_samples *after, ks_tally *tally) {
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        if (before->value[i] == after->value[i] &&
            (before->material[i] == after->material[i] || !after->value[i]))
            continue;
        tally->samples++;
        tally->change[before->material[i]] -= ks_sample_volume(before->value[i]);
        tally->change[after->material[i]] += ks_sample_volume(after->value[i]);
    }
}

void ks_solid_bits_plain(const uint8_t *values, uint64_t bits[KS_BRICK]) {
    for (int32_t y = 0; y < KS_BRICK; y++) {
        bits[y] = 0;
        for (int32_t z = 0; z < KS_BRICK; z++) {
            uint64_t row;
            memcpy(&row, values + ks_brick_index(0, y, z), sizeof row);
            // The product gathers the eight top bits in its highest byte.
            bits[y] |= ((row & 0x8080808080808080U) * 0x0002040810204081U) >> 56 << (8 * z);
        }
    }
}
