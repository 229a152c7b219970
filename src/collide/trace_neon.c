// trace_neon.c: a ray against a collider on AArch64, four boxes or triangles an instruction.
#include <arm_neon.h>

#include "collide/trace_walk.h"

// Where the ray crosses one row's planes, for the lower or upper four children.
static inline float32x4_t cross_planes(const local_ray *ray, const ks_branch *branch, int32_t i,
                                       int32_t half) {
    const uint16x8_t row = vmovl_u8(vld1_u8(branch->rows[ray->rows[i]]));
    const uint32x4_t planes = half ? vmovl_high_u16(row) : vmovl_u16(vget_low_u16(row));
    return vmulq_n_f32(vsubq_f32(vcvtq_f32_u32(planes), vdupq_n_f32(ray->offsets[i])),
                       ray->scales[i]);
}

static inline uint32_t test_boxes(const local_ray *ray, int32_t octant, const ks_branch *branch,
                                  float entries[8]) {
    static const int16_t slots[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    uint16x4_t met[2];
    for (int32_t half = 0; half < 2; half++) {
        float32x4_t enter = vdupq_n_f32(0.0F), leave = vdupq_n_f32(ray->limit);
        for (int32_t i = 0; i < 3; i++) {
            enter = vmaxq_f32(enter, cross_planes(ray, branch, i, half));
            leave = vminq_f32(leave, cross_planes(ray, branch, i + 3, half));
        }
        vst1q_f32(entries + 4 * half, enter);
        met[half] = vmovn_u32(vcleq_f32(enter, leave));
    }
    const uint16x8_t bits =
        vshlq_u16(vdupq_n_u16(1), veorq_s16(vld1q_s16(slots), vdupq_n_s16((int16_t)octant)));
    return vaddvq_u16(vandq_u16(vcombine_u16(met[0], met[1]), bits));
}

// One corner of each of four quads, as seen along the ray.
typedef struct flat {
    float32x4_t x, y;
} flat;

static inline float32x4_t coordinate(uint32x4_t corners, int32_t axis, int32_t low) {
    const uint32x4_t moved =
        vsubq_u32(vshlq_u32(corners, vdupq_n_s32(-10 * axis)), vdupq_n_u32((uint32_t)low));
    return vcvtq_f32_u32(vandq_u32(moved, vdupq_n_u32(1023)));
}

static inline flat project(const local_ray *ray, const int32_t axes[3], uint32x4_t corners,
                           const int32_t low[3], const float across[2]) {
    const float32x4_t z = coordinate(corners, axes[2], low[2]);
    float32x4_t seen[2];
    for (int32_t k = 0; k < 2; k++)
        seen[k] = vsubq_f32(vsubq_f32(coordinate(corners, axes[k], low[k]), vdupq_n_f32(across[k])),
                            vmulq_n_f32(z, ray->shear[k]));
    return (flat){seen[0], seen[1]};
}

static inline float32x4_t edge(flat a, flat b) {
    return vsubq_f32(vmulq_f32(a.x, b.y), vmulq_f32(a.y, b.x));
}

static inline uint32x4_t may_meet(flat a, flat b, flat c) {
    const float32x4_t u = edge(b, c), v = edge(c, a), w = edge(a, b);
    return vorrq_u32(vcgeq_f32(vminq_f32(vminq_f32(u, v), w), vdupq_n_f32(-EDGE_SLACK)),
                     vcleq_f32(vmaxq_f32(vmaxq_f32(u, v), w), vdupq_n_f32(EDGE_SLACK)));
}

static inline uint32_t test_quads(const local_ray *ray, const int32_t axes[3],
                                  const ks_leaf_quad *quads, const int32_t low[3],
                                  const float across[2]) {
    static const uint32_t first_halves[4] = {1, 4, 16, 64};
    const uint32x4x2_t ab = vuzpq_u32(vld1q_u32(quads[0].corners), vld1q_u32(quads[1].corners)),
                       cd = vuzpq_u32(vld1q_u32(quads[2].corners), vld1q_u32(quads[3].corners));
    flat corners[4];
    for (int32_t i = 0; i < 2; i++) {
        corners[i] = project(ray, axes, vuzp1q_u32(ab.val[i], cd.val[i]), low, across);
        corners[i + 2] = project(ray, axes, vuzp2q_u32(ab.val[i], cd.val[i]), low, across);
    }
    const uint32x4_t bits = vld1q_u32(first_halves);
    return vaddvq_u32(
        vorrq_u32(vandq_u32(may_meet(corners[0], corners[1], corners[2]), bits),
                  vandq_u32(may_meet(corners[0], corners[2], corners[3]), vshlq_n_u32(bits, 1))));
}

static KS_ALWAYS_INLINE void fetch(const void *first, int32_t lines) {
#ifdef __GNUC__
    for (int32_t i = 0; i < lines; i++) __builtin_prefetch((const char *)first + 64 * i);
#else
    (void)first, (void)lines;
#endif
}

void ks_trace_node_neon(ks_trace *trace, const ks_collider *collider, uint64_t node, double entry) {
    walk_collider(trace, collider, node, entry);
}
