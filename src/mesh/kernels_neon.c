// kernels_neon.c: the meshing kernels for AArch64: 16 samples, 4 vertices or 2 quads a step.
#include <arm_neon.h>
#include <string.h>

#include "mesh/kernels.h"
#include "mesh/signs_neon.h"

#define AREA_MAX (40 * 38)

void ks_signs_neon(const uint8_t *values, int32_t count, uint8_t *bits) {
    int32_t i = 0;
    for (; i + 64 <= count; i += 64) {
        const uint64_t signs = ks_signs_of_runs(values + i, 16);
        memcpy(bits + i / 8, &signs, sizeof signs);
    }
    ks_signs_plain(values + i, count - i, bits + i / 8);
}

typedef struct summary {
    uint8_t mean[AREA_MAX], min[AREA_MAX], max[AREA_MAX];
} summary;

typedef struct around {
    uint8x16_t mean, min, max;
} around;

// Takes in the neighbours that lie `step` to either side. (a + 2b + c + 2) / 4 stays in bytes as
// the outer two averaged down, then up with b.
static inline around widen(const uint8_t *mean, const uint8_t *min, const uint8_t *max,
                           int32_t step) {
    return (around){
        vrhaddq_u8(vhaddq_u8(vld1q_u8(mean - step), vld1q_u8(mean + step)), vld1q_u8(mean)),
        vminq_u8(vminq_u8(vld1q_u8(min - step), vld1q_u8(min + step)), vld1q_u8(min)),
        vmaxq_u8(vmaxq_u8(vld1q_u8(max - step), vld1q_u8(max + step)), vld1q_u8(max))};
}

static inline void keep(around found, summary *out, int32_t i) {
    vst1q_u8(out->mean + i, found.mean);
    vst1q_u8(out->min + i, found.min);
    vst1q_u8(out->max + i, found.max);
}

static inline uint8x16_t blend_toward_mean(uint8x16_t c, around near) {
    const uint8x16_t all = vdupq_n_u8(32);
    const uint8x16_t d = vminq_u8(
        vbslq_u8(vcgtq_u8(c, near.mean), vsubq_u8(near.max, c), vsubq_u8(c, near.min)), all);
    const uint8x16_t kept = vsubq_u8(all, d);
    const uint16x8_t low = vmlal_u8(vmull_u8(vget_low_u8(c), vget_low_u8(kept)),
                                    vget_low_u8(near.mean), vget_low_u8(d));
    const uint16x8_t high = vmlal_high_u8(vmull_high_u8(c, kept), near.mean, d);
    return vcombine_u8(vrshrn_n_u16(low, 5), vrshrn_n_u16(high, 5));
}

// Each pass's last step overlaps the one before.
void ks_filter_neon(const uint8_t *slice, int32_t stride, int32_t area, uint8_t *out) {
    summary a, b;
    KS_ASSERT(stride > 0 && area >= 2 * stride + 18 && area <= AREA_MAX);
    for (int32_t next = 0; next < area; next += 16) {
        const int32_t i = ks_min(next, area - 16);
        keep(widen(slice + i, slice + i, slice + i, area), &a, i);
    }
    for (int32_t next = stride; next < area - stride; next += 16) {
        const int32_t i = ks_min(next, area - stride - 16);
        keep(widen(a.mean + i, a.min + i, a.max + i, stride), &b, i);
    }
    for (int32_t next = stride + 1; next < area - stride - 1; next += 16) {
        const int32_t i = ks_min(next, area - stride - 17);
        vst1q_u8(out + i, blend_toward_mean(vld1q_u8(slice + i),
                                            widen(b.mean + i, b.min + i, b.max + i, 1)));
    }
}

// Whether any, and whether all, of the four signs over each place are set.
static inline void join_signs(const uint8_t *at, int32_t slice_bytes, uint8x16_t *any,
                              uint8x16_t *all) {
    const uint8x16_t a = vld1q_u8(at), b = vld1q_u8(at + KS_ROW_BYTES),
                     c = vld1q_u8(at + slice_bytes), d = vld1q_u8(at + slice_bytes + KS_ROW_BYTES);
    *any = vorrq_u8(vorrq_u8(a, b), vorrq_u8(c, d));
    *all = vandq_u8(vandq_u8(a, b), vandq_u8(c, d));
}

// The bits one place on. `later` starts a byte after `bits`.
static inline uint8x16_t eastward(uint8x16_t bits, uint8x16_t later) {
    return vreinterpretq_u8_u64(vorrq_u64(vshrq_n_u64(vreinterpretq_u64_u8(bits), 1),
                                          vshlq_n_u64(vreinterpretq_u64_u8(later), 7)));
}

// Lists the places of a byte's set bits, counted from `first`.
static inline uint16_t *list_bits(const ks_bit_places *places, uint32_t byte, uint32_t first,
                                  uint16_t *to) {
    vst1q_u16(to, vaddq_u16(vld1q_u16(places->of[byte]), vdupq_n_u16((uint16_t)first)));
    return to + ks_popcount(byte);
}

uint16_t *ks_cells_neon(const uint8_t *signs, int32_t slice_bytes, const ks_finding *finding,
                        uint32_t first, uint16_t *out) {
    // Find the crossed cells, and list the bytes that have any.
    uint8_t crossed[8 * (KS_CELL_WORDS + 1)];
    uint16_t bytes[sizeof crossed + 8], *end = bytes;
    for (uint32_t i = 0; i < sizeof crossed; i += 16) {
        uint8x16_t any, all, later_any, later_all;
        join_signs(signs + i, slice_bytes, &any, &all);
        join_signs(signs + i + 1, slice_bytes, &later_any, &later_all);
        const uint8x16_t cells = vandq_u8(vbicq_u8(vorrq_u8(any, eastward(any, later_any)),
                                                   vandq_u8(all, eastward(all, later_all))),
                                          vld1q_u8((const uint8_t *)finding->own_cells + i));
        vst1q_u8(crossed + i, cells);
        const uint64x2_t present = vreinterpretq_u64_u8(vcgtq_u8(cells, vdupq_n_u8(0)));
        end = list_bits(&finding->set_bits, ks_high_bits(vgetq_lane_u64(present, 0)), i, end);
        end = list_bits(&finding->set_bits, ks_high_bits(vgetq_lane_u64(present, 1)), i + 8, end);
    }

    // One loop over all the slice's bytes has one end to mispredict.
    for (const uint16_t *byte = bytes; byte < end; byte++)
        out = list_bits(&finding->set_bits, crossed[*byte], first + 8U * *byte, out);
    return out;
}

// The four edges along one axis, for four cells. Masks are -1 where an edge is crossed.
typedef struct edges {
    float32x4_t falls[4], along;
    int32x4_t first, all, second_and_fourth, third_and_fourth; // Sums of masks.
} edges;

// The edges start at the corners 0, `second`, `third` and their sum.
static inline edges cross(const float32x4_t v[8], int32_t axis_bit, int32_t second, int32_t third) {
    const int32_t starts[4] = {0, second, third, second + third};
    edges out;
    int32x4_t masks[4];
    float32x4_t t[4];
    for (int32_t e = 0; e < 4; e++) {
        const float32x4_t a = v[starts[e]], b = v[starts[e] + axis_bit];
        masks[e] = vshrq_n_s32(veorq_s32(vreinterpretq_s32_f32(a), vreinterpretq_s32_f32(b)), 31);
        out.falls[e] = vsubq_f32(a, b);
        t[e] = vreinterpretq_f32_s32(
            vandq_s32(vreinterpretq_s32_f32(vdivq_f32(a, out.falls[e])), masks[e]));
    }
    out.along = vaddq_f32(vaddq_f32(vaddq_f32(t[0], t[1]), t[2]), t[3]);
    out.first = masks[0];
    out.second_and_fourth = vaddq_s32(masks[1], masks[3]);
    out.third_and_fourth = vaddq_s32(masks[2], masks[3]);
    out.all = vaddq_s32(vaddq_s32(masks[0], masks[1]), out.third_and_fourth);
    return out;
}

static inline float32x4_t lerp(float32x4_t a, float32x4_t b, float32x4_t t) {
    return vaddq_f32(a, vmulq_f32(vsubq_f32(b, a), t));
}

static inline float32x4_t gradient(const edges *e, uint32x4_t inner, uint32x4_t outer) {
    const float32x4_t s = vcvtq_n_f32_u32(inner, 8), t = vcvtq_n_f32_u32(outer, 8);
    return lerp(lerp(e->falls[0], e->falls[1], s), lerp(e->falls[2], e->falls[3], s), t);
}

// `far` and `far_too` count, negatively, the crossings of other axes on this one's far side.
static inline uint32x4_t units_of(float32x4_t along, int32x4_t far, int32x4_t far_too,
                                  float32x4_t per_crossing, uint32x4_t none) {
    const float32x4_t sum = vsubq_f32(along, vcvtq_f32_s32(vaddq_s32(far, far_too)));
    const uint32x4_t units =
        vcvtq_u32_f32(vaddq_f32(vmulq_f32(sum, per_crossing), vdupq_n_f32(0.5F)));
    return vbslq_u32(none, vdupq_n_u32(128),
                     vminq_u32(vmaxq_u32(units, vdupq_n_u32(1)), vdupq_n_u32(255)));
}

static inline uint32x4_t flag(uint32x4_t mask, int32_t bits) {
    return vandq_u32(mask, vdupq_n_u32((uint32_t)bits));
}

// `cell` counts from -2. Gives the zone's flags, and adds the edge's to `*crossing`.
static inline uint32x4_t axis_flags(uint32x4_t cell, int32x4_t crosses, int32_t axis,
                                    uint32x4_t *crossing) {
    const uint32x4_t bit = vbslq_u32(vceqq_u32(cell, vdupq_n_u32(KS_NODE + 1)),
                                     vdupq_n_u32((uint32_t)KS_CROSSES_LAST << axis),
                                     vdupq_n_u32((uint32_t)KS_CROSSES << axis));
    *crossing = vorrq_u32(*crossing, vandq_u32(vreinterpretq_u32_s32(crosses), bit));
    return vorrq_u32(flag(vcltq_u32(cell, vdupq_n_u32(2)), KS_ZONE_LOW << axis),
                     flag(vcgeq_u32(cell, vdupq_n_u32(KS_NODE)), KS_ZONE_HIGH << axis));
}

// The two corners along x at an offset from each of four cells.
static inline void load_corners(const uint8_t *values, const uint16_t *cells, float32x4_t pair[2]) {
    uint64_t four = 0;
    for (int32_t i = 0; i < 4; i++) {
        uint16_t two;
        memcpy(&two, values + cells[i], sizeof two);
        four |= (uint64_t)two << (16 * i);
    }
    const uint32x4_t words = vmovl_u16(vcreate_u16(four));
    const float32x4_t surface = vdupq_n_f32(127.5F);
    pair[0] = vsubq_f32(vcvtq_f32_u32(flag(words, 255)), surface);
    pair[1] = vsubq_f32(vcvtq_f32_u32(vshrq_n_u32(words, 8)), surface);
}

// Exact for all that fits a window, since the half keeps quotients clear of whole numbers.
static inline uint32x4_t divide(uint32x4_t value, float reciprocal) {
    return vcvtq_u32_f32(
        vmulq_n_f32(vaddq_f32(vcvtq_f32_u32(value), vdupq_n_f32(0.5F)), reciprocal));
}

// Where there is no slope the scale is infinite, and a product that is no number converts to 0.
static inline void unit_normals(float32x4_t x, float32x4_t y, float32x4_t z, uint32x4_t out[3]) {
    const float32x4_t square =
        vaddq_f32(vaddq_f32(vmulq_f32(x, x), vmulq_f32(y, y)), vmulq_f32(z, z));
    const float32x4_t full = vdupq_n_f32(32767.0F), scale = vdivq_f32(full, vsqrtq_f32(square));
    const float32x4_t scaled[3] = {vmulq_f32(x, scale),
                                   vbslq_f32(vcgtzq_f32(square), vmulq_f32(y, scale), full),
                                   vmulq_f32(z, scale)};
    for (int32_t i = 0; i < 3; i++) out[i] = vreinterpretq_u32_s32(vcvtq_s32_f32(scaled[i]));
}

void ks_vertices_neon(const ks_lattice *lattice, const uint16_t *cells, uint32_t count,
                      ks_vertex *out) {
    const uint8_t *values = lattice->values;
    const uint32_t stride = (uint32_t)lattice->stride, area = (uint32_t)lattice->area;
    const float per_area = 1.0F / (float)area, per_stride = 1.0F / (float)stride;
    for (uint32_t i = 0; i < count; i += 4) {
        float32x4_t v[8];
        load_corners(values, cells + i, v);
        load_corners(values + stride, cells + i, v + 2);
        load_corners(values + area, cells + i, v + 4);
        load_corners(values + area + stride, cells + i, v + 6);
        const edges x = cross(v, 1, 2, 4), y = cross(v, 4, 1, 2), z = cross(v, 2, 1, 4);

        const int32x4_t crossings = vnegq_s32(vaddq_s32(vaddq_s32(x.all, y.all), z.all));
        const uint32x4_t none = vceqzq_s32(crossings);
        const float32x4_t each = vdivq_f32(vdupq_n_f32(256.0F), vcvtq_f32_s32(crossings));
        const uint32x4_t ux =
            units_of(x.along, y.second_and_fourth, z.second_and_fourth, each, none);
        const uint32x4_t uy = units_of(y.along, x.third_and_fourth, z.third_and_fourth, each, none);
        const uint32x4_t uz =
            units_of(z.along, x.second_and_fourth, y.third_and_fourth, each, none);
        uint32x4_t normal[3];
        unit_normals(gradient(&x, uz, uy), gradient(&y, ux, uz), gradient(&z, ux, uy), normal);

        const uint32x4_t index = vmovl_u16(vld1_u16(cells + i)), slice = divide(index, per_area);
        const uint32x4_t within = vmlsq_n_u32(index, slice, area), row = divide(within, per_stride);
        const uint32x4_t cx = vsubq_u32(vmlsq_n_u32(within, row, stride), vdupq_n_u32(2)),
                         cy = vsubq_u32(slice, vdupq_n_u32(1)), cz = vsubq_u32(row, vdupq_n_u32(1));
        uint32x4_t crossing = vdupq_n_u32(0);
        uint32x4_t flags = axis_flags(cx, x.first, 0, &crossing);
        flags = vorrq_u32(flags, axis_flags(cy, y.first, 1, &crossing));
        flags = vorrq_u32(flags, axis_flags(cz, z.first, 2, &crossing));
        flags = vorrq_u32(flags, vandq_u32(crossing, vceqzq_u32(flag(flags, 7 * KS_ZONE_LOW))));
        flags = vorrq_u32(
            flags, vorrq_u32(flag(none, KS_NO_CROSSING), flag(vcgtzq_f32(v[0]), KS_STARTS_SOLID)));

        const uint32x4x4_t words = {
            {vsliq_n_u32(vsliq_n_u32(ux, cx, 8), vsliq_n_u32(uy, cy, 8), 16),
             vsliq_n_u32(vsliq_n_u32(uz, cz, 8), flags, 16), vsliq_n_u32(normal[0], normal[1], 16),
             flag(normal[2], 0xffff)}};
        vst4q_u32((uint32_t *)(void *)(out + i), words);
    }
}

// Lists those of eight vertices that have any of the `wanted` flags.
static inline uint16_t *list_flagged(uint16x8_t flags, uint16_t wanted, uint32_t first,
                                     const ks_bit_places *places, uint16_t *to) {
    static const uint16_t lanes[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    const uint16_t bits =
        vaddvq_u16(vandq_u16(vtstq_u16(flags, vdupq_n_u16(wanted)), vld1q_u16(lanes)));
    return list_bits(places, bits, first, to);
}

ks_lists ks_list_neon(const ks_vertex *vertices, const uint16_t *cells, uint32_t first,
                      uint32_t end, const ks_bit_places *places, ks_lists to) {
    for (; first + 8 <= end; first += 8) {
        // Every fourth word from the fourth is a vertex's flags and its `second` in turn.
        const uint16_t *words = (const uint16_t *)(vertices + first);
        const uint16x8_t flags = vuzp1q_u16(vld4q_u16(words).val[3], vld4q_u16(words + 32).val[3]);
        to.shell = list_flagged(flags, KS_ZONES, first, places, to.shell);
        to.last = list_flagged(flags, 7 * KS_CROSSES_LAST, first, places, to.last);
        for (uint32_t i = first; i < first + 8; i++) {
            const uint32_t own = vertices[i].flags, axes = own & 7 * KS_CROSSES;
            vst1q_u32(to.edges, vaddw_u16(vdupq_n_u32(ks_edge_of(cells[i], own, 0)),
                                          vld1_u16(places->of[axes])));
            to.edges += (0x32212110U >> (4 * axes)) & 3; // How many of three bits are set.
        }
    }
    return ks_list_plain(vertices, cells, first, end, places, to);
}

// The squares of a quad's diagonals, each as two parts: first that from corner 0, then from 1.
static inline int32x4_t diagonal_parts(const ks_vertex *vertices, const ks_quad *quad) {
    uint16x4_t at[4];
    for (int32_t i = 0; i < 4; i++) memcpy(&at[i], &vertices[quad->corners[i]], sizeof at[i]);
    const uint16x8_t with_flags = vsubq_u16(vcombine_u16(at[0], at[1]), vcombine_u16(at[2], at[3]));
    const int16x8_t apart =
        vreinterpretq_s16_u64(vshlq_n_u64(vreinterpretq_u64_u16(with_flags), 16));
    return vpaddq_s32(vmull_s16(vget_low_s16(apart), vget_low_s16(apart)),
                      vmull_high_s16(apart, apart));
}

void ks_diagonals_neon(const ks_vertex *vertices, ks_quad *quads, uint32_t count) {
    uint32_t i = 0;
    for (; i + 2 <= count; i += 2) {
        const int32x4_t squares = vpaddq_s32(diagonal_parts(vertices, quads + i),
                                             diagonal_parts(vertices, quads + i + 1));
        const uint32x4_t turn =
            vcgtq_s32(vtrn1q_s32(squares, squares), vtrn2q_s32(squares, squares));
        uint64x2_t both;
        memcpy(&both, quads + i, sizeof both);
        both = vbslq_u64(vreinterpretq_u64_u32(turn), vsliq_n_u64(vshrq_n_u64(both, 16), both, 48),
                         both);
        memcpy(quads + i, &both, sizeof both);
    }
    ks_diagonals_plain(vertices, quads + i, count - i);
}
