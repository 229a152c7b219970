// ramp_neon.c: the landscape's ramp, 16 samples a step.
#include <arm_neon.h>

#include "field/field.h"

// The doubling multiply shifts by 15, and the narrowing by the other 2.
static inline int8x8_t eight(const int32_t *height, const int16_t *steep, int32x4_t y) {
    const int16x8_t depth = vcombine_s16(vqmovn_s32(vsubq_s32(vld1q_s32(height), y)),
                                         vqmovn_s32(vsubq_s32(vld1q_s32(height + 4), y)));
    return vqshrn_n_s16(vqdmulhq_s16(depth, vld1q_s16(steep)), 2);
}

void ks_ramp_neon(const int32_t *height, const int16_t *steep, int32_t area, int32_t y,
                  int32_t count, uint8_t *values) {
    if (area < 16) {
        ks_ramp_plain(height, steep, area, y, count, values);
        return;
    }
    for (const int32_t end = y + count; y < end; y++, values += area) {
        const int32x4_t at = vdupq_n_s32(y * 256);
        for (int32_t next = 0; next < area; next += 16) {
            const int32_t i = ks_min(next, area - 16); // The last step overlaps the one before.
            const int8x16_t both = vcombine_s8(eight(height + i, steep + i, at),
                                               eight(height + i + 8, steep + i + 8, at));
            vst1q_u8(values + i, veorq_u8(vreinterpretq_u8_s8(both), vdupq_n_u8(128)));
        }
    }
}
