// signs_neon.h: gathers the signs of samples, for which NEON has no one instruction.
#ifndef KS_SIGNS_NEON_H
#define KS_SIGNS_NEON_H

#include <arm_neon.h>

#include "mesh/lattice.h"

// Each solid sample's own bit within its byte of signs.
static inline uint8x16_t ks_sign_places(const uint8_t *values) {
    const uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
    return vandq_u8(vcgeq_u8(vld1q_u8(values), vdupq_n_u8(KS_GROUND)), places);
}

// A bit for each solid sample of four runs of 16, which begin `stride` apart.
static inline uint64_t ks_signs_of_runs(const uint8_t *values, int32_t stride) {
    const uint8x16_t fours = vpaddq_u8(
        vpaddq_u8(ks_sign_places(values), ks_sign_places(values + stride)),
        vpaddq_u8(ks_sign_places(values + 2 * stride), ks_sign_places(values + 3 * stride)));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
}

#endif
