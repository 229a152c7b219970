// kernels_neon.c: the NEON kernels of sorting.h and arrays.h.
#include <arm_neon.h>

#include "node/arrays.h"
#include "node/parts.h"
#include "node/sorting.h"

typedef struct words {
    uint32x4_t first, second;
} words;

// The first two words at each of four places.
static inline words words_at(const void *a, const void *b, const void *c, const void *d) {
    const uint32x4_t ab = vreinterpretq_u32_u8(vcombine_u8(vld1_u8(a), vld1_u8(b))),
                     cd = vreinterpretq_u32_u8(vcombine_u8(vld1_u8(c), vld1_u8(d)));
    return (words){vuzp1q_u32(ab, cd), vuzp2q_u32(ab, cd)};
}

static inline int32x4_t pick(const int32_t *array, const int32_t *at) {
    const int32_t four[4] = {array[at[0]], array[at[1]], array[at[2]], array[at[3]]};
    return vld1q_s32(four);
}

static inline uint32x4_t more(int32x4_t a, int32_t b) {
    return vcgtq_s32(a, vdupq_n_s32(b));
}

// a * b >> 15 for a `b` of 16 bits, in two parts so that no product needs more than 32.
static inline int32x4_t scale(int32x4_t a, int32x4_t b) {
    const int32x4_t low = vmulq_s32(vandq_s32(a, vdupq_n_s32(32767)), b);
    return vaddq_s32(vmulq_s32(vshrq_n_s32(a, 15), b), vshrq_n_s32(low, 15));
}

// From the low half of each word, in 256ths of the window's cell.
static inline int32x4_t place_of(uint32x4_t word, int32_t shift) {
    const int32x4_t place = vreinterpretq_s32_u32(vandq_u32(word, vdupq_n_u32(0xffff)));
    return shift ? vshrq_n_s32(vaddq_s32(place, vdupq_n_s32(KS_POSITION_BIAS)), 1) : place;
}

// The materials that bricks name overrule the strata and the paint.
static void heed_names(const ks_underground *u, const ks_vertex *vertices, uint32_t count,
                       const int32_t *columns, ks_mix *mixes, ks_sorted *sorted) {
    for (uint32_t i = 0; i < count; i++) {
        const int32_t up = (vertices[i].position[1] + u->shift * KS_POSITION_BIAS) >> u->shift;
        const int32_t cell = ((up >> 8) + 1) * u->lattice->area + columns[i];
        uint64_t solid;
        const uint64_t named = ks_named_at(u, &vertices[i], cell, &solid);
        if (!named) continue;
        const uint8_t id = (uint8_t)(named >> (ks_lowest_bit(named) & 56));
        const uint64_t bit = (uint64_t)1 << i;
        mixes[i].ids[0] = id;
        sorted->painted &= ~bit;
        sorted->borders &= ~bit;
        if (named != (id * (UINT64_MAX / 255) & solid)) sorted->borders |= bit;
    }
}

ks_sorted ks_sort_neon(const ks_underground *u, const ks_vertex *vertices, uint32_t count,
                       int32_t *restrict columns, ks_mix *restrict mixes) {
    static const uint32_t lane_bits[4] = {1, 2, 4, 8};
    const ks_strata *strata = u->depths.strata;
    const int32_t stride = u->lattice->stride;
    ks_sorted sorted = {0, 0};
    uint32_t i = 0;
    for (; i + 4 <= count; i += 4) {
        // Find each vertex's column, and its depth there.
        const words at =
            words_at(vertices + i, vertices + i + 1, vertices + i + 2, vertices + i + 3);
        const int32x4_t x = vshrq_n_s32(place_of(at.first, u->shift), 8),
                        z = vshrq_n_s32(place_of(at.second, u->shift), 8),
                        y = vaddq_s32(place_of(vshrq_n_u32(at.first, 16), u->shift),
                                      vdupq_n_s32(u->y));
        vst1q_s32(columns + i, vaddq_s32(vmulq_s32(z, vdupq_n_s32(stride)),
                                         vaddq_s32(x, vdupq_n_s32(stride + 2))));
        const uint32x4_t on_wall = more(
            vreinterpretq_s32_u32(vandq_u32(vshrq_n_u32(at.second, 16), vdupq_n_u32(KS_ON_WALL))),
            0);
        const int32x4_t depth = vsubq_s32(pick(u->height, columns + i), y);
        const int32x4_t past_paint =
            vsubq_s32(scale(depth, pick(u->steep, columns + i)),
                      vbslq_s32(on_wall, vdupq_n_s32(u->paint_in_wall), vdupq_n_s32(u->paint)));

        // Find its stratum. It is on a border within half a cell of another, or of the paint.
        uint32x4_t id = vdupq_n_u32(strata->materials[0]);
        uint32x4_t whole =
            vandq_u32(more(past_paint, KS_HALF_CELL - 1), more(y, u->depths.bedrock_top - 1));
        for (int32_t k = 0; k < strata->count - 1; k++) {
            const uint32x4_t past = more(depth, u->depths.to_depth[k] + KS_HALF_CELL - 1),
                             near = more(depth, u->depths.to_depth[k] - KS_HALF_CELL);
            whole = vbicq_u32(whole, veorq_u32(past, near));
            id = vbslq_u32(past, vdupq_n_u32(strata->materials[k + 1]), id);
        }
        vst1q_u8((uint8_t *)(mixes + i), vreinterpretq_u8_u32(vzip1q_u32(id, vdupq_n_u32(255))));
        vst1q_u8((uint8_t *)(mixes + i + 2),
                 vreinterpretq_u8_u32(vzip2q_u32(id, vdupq_n_u32(255))));

        // One sum gathers four bits for the painted, and above them four for the borders.
        const uint32x4_t deep = vandq_u32(more(past_paint, -KS_HALF_CELL),
                                          vorrq_u32(on_wall, vdupq_n_u32(u->edited ? ~0U : 0)));
        const uint32x4_t lanes = vld1q_u32(lane_bits);
        const uint64_t bits = vaddvq_u16(
            vreinterpretq_u16_u32(vbslq_u32(deep, vbicq_u32(vshlq_n_u32(lanes, 4), whole), lanes)));
        sorted.painted |= (bits & 15) << i;
        sorted.borders |= bits >> 4 << i;
    }
    if (u->named) heed_names(u, vertices, i, columns, mixes, &sorted);
    if (i == count) return sorted;
    const ks_sorted rest = ks_sort_plain(u, vertices + i, count - i, columns + i, mixes + i);
    return (ks_sorted){sorted.painted | rest.painted << i, sorted.borders | rest.borders << i};
}

// A material of the part in hand.
typedef struct swatch {
    uint8x16_t id;
    uint16x8_t red_blue, green_alpha;
} swatch;

static inline uint16x8_t pairs_of(uint8_t low, uint8_t high) {
    return vreinterpretq_u16_u32(vdupq_n_u32(low | (uint32_t)high << 16));
}

// The weight that each mix gives to one material, in both halves of a word.
static inline uint16x8_t weight_of(words mixes, uint8x16_t id) {
    const uint32x4_t same = vreinterpretq_u32_u8(vceqq_u8(vreinterpretq_u8_u32(mixes.first), id));
    const uint32x4_t sum = vmulq_u32(vandq_u32(mixes.second, same), vdupq_n_u32(0x01010101));
    const uint32x4_t weight = vshrq_n_u32(sum, 24);
    return vreinterpretq_u16_u32(vorrq_u32(weight, vshlq_n_u32(weight, 16)));
}

static inline uint32x4_t over_255(uint16x8_t sum) {
    return vreinterpretq_u32_u16(vshrq_n_u16(vaddq_u16(sum, vshrq_n_u16(sum, 8)), 8));
}

// One coordinate of the normal, from the high half of each word.
static inline float32x4_t high_halves(uint32x4_t pairs) {
    return vmulq_f32(vcvtq_f32_s32(vshrq_n_s32(vreinterpretq_s32_u32(pairs), 16)),
                     vdupq_n_f32(1.0F / 32767.0F));
}

// One byte of an octahedral normal. Those that point `down` are folded outward.
static inline uint32x4_t fold(float32x4_t own, float32x4_t other, uint32x4_t down) {
    const float32x4_t rest = vsubq_f32(vdupq_n_f32(127.0F), vabsq_f32(other));
    const float32x4_t folded = vbslq_f32(vdupq_n_u32(1U << 31), own, rest);
    const int32x4_t byte =
        vcvtq_s32_f32(vaddq_f32(vbslq_f32(down, folded, own), vdupq_n_f32(128.5F)));
    return veorq_u32(vreinterpretq_u32_s32(byte), vdupq_n_u32(128));
}

static inline void write_packed(const ks_vertex *all, const ks_vertex_origin *from,
                                uint32x4_t weights, karst_packed_vertex *out) {
    const words n = words_at(all[from[0].vertex].normal, all[from[1].vertex].normal,
                             all[from[2].vertex].normal, all[from[3].vertex].normal);
    const float32x4_t nx = high_halves(vshlq_n_u32(n.first, 16)), ny = high_halves(n.first),
                      nz = high_halves(vshlq_n_u32(n.second, 16));
    const float32x4_t scale = vdivq_f32(
        vdupq_n_f32(127.0F), vaddq_f32(vaddq_f32(vabsq_f32(nx), vabsq_f32(ny)), vabsq_f32(nz)));
    const float32x4_t x = vmulq_f32(nx, scale), z = vmulq_f32(nz, scale);
    const uint32x4_t down = vcltq_f32(ny, vdupq_n_f32(0.0F));
    uint32_t normals[4], each[4];
    vst1q_u32(normals, vorrq_u32(fold(x, z, down), vshlq_n_u32(fold(z, x, down), 8)));
    vst1q_u32(each, weights);
    for (int32_t i = 0; i < 4; i++) {
        memcpy(out[i].position, all[from[i].vertex].position, sizeof out[i].position);
        memcpy(out[i].normal, &normals[i], sizeof out[i].normal);
        memcpy(out[i].weights, &each[i], sizeof out[i].weights);
    }
}

// Flat faces, and mixes that do not fit their part, go to the plain kernel.
void ks_write_vertices_neon(ks_arrays *restrict arrays, uint32_t first, uint32_t end) {
    swatch swatches[4];
    int32_t used = 0;
    for (; used < 4 && arrays->ids[used]; used++) {
        const uint8_t *rgba = arrays->rgba[used];
        swatches[used] = (swatch){vdupq_n_u8(arrays->ids[used]), pairs_of(rgba[0], rgba[2]),
                                  pairs_of(rgba[1], rgba[3])};
    }
    const ks_vertex *all = arrays->surface->net.vertices;
    const ks_mix *mixes = arrays->surface->mixes;
    float *positions = arrays->positions, *normals = arrays->normals;
    const float32x4_t unit = vdupq_n_f32(arrays->unit);
    uint16x8_t low = vdupq_n_u16(UINT16_MAX), high = vdupq_n_u16(0);
    for (; first + 4 < end; first += 4) {
        // Put the weights in the part's order, and blend its colours by them.
        const ks_vertex_origin *from = arrays->origins + first;
        const words mixed = words_at(mixes + from[0].vertex, mixes + from[1].vertex,
                                     mixes + from[2].vertex, mixes + from[3].vertex);
        uint32x4_t weights = vdupq_n_u32(0);
        uint16x8_t left = vdupq_n_u16(255), red_blue = vdupq_n_u16(128), green_alpha = red_blue;
        for (int32_t k = used - 1; k >= 0; k--) {
            const uint16x8_t weight = weight_of(mixed, swatches[k].id);
            weights =
                vorrq_u32(vshlq_n_u32(weights, 8), vshrq_n_u32(vreinterpretq_u32_u16(weight), 16));
            left = vsubq_u16(left, weight);
            red_blue = vaddq_u16(red_blue, vmulq_u16(weight, swatches[k].red_blue));
            green_alpha = vaddq_u16(green_alpha, vmulq_u16(weight, swatches[k].green_alpha));
        }
        const uint32x4_t flat =
            vshrq_n_u32(vreinterpretq_u32_u8(vld1q_u8((const uint8_t *)from)), 16);
        const uint64x2_t rare = vreinterpretq_u64_u32(vorrq_u32(flat, vreinterpretq_u32_u16(left)));
        if (vgetq_lane_u64(rare, 0) | vgetq_lane_u64(rare, 1)) {
            ks_write_vertices_plain(arrays, first, first + 4);
            continue;
        }
        uint16x8_t vertices[4];
        for (uint32_t i = 0; i < 4; i++) {
            vertices[i] = vld1q_u16((const uint16_t *)(all + from[i].vertex));
            low = vminq_u16(low, vertices[i]), high = vmaxq_u16(high, vertices[i]);
        }
        if (arrays->packed) write_packed(all, from, weights, arrays->packed + first);
        if (!positions) continue;
        const uint32x4_t colors =
            vorrq_u32(over_255(red_blue), vshlq_n_u32(over_255(green_alpha), 8));
        vst1q_u8(arrays->weights + 4 * first, vreinterpretq_u8_u32(weights));
        vst1q_u8(arrays->colors + 4 * first, vreinterpretq_u8_u32(colors));

        // Each store also writes the first number of the next vertex.
        for (uint32_t i = 0; i < 4; i++) {
            const uint16x8_t vertex = vertices[i];
            const int32x4_t place =
                vsubq_s32(vreinterpretq_s32_u32(vmovl_u16(vget_low_u16(vertex))),
                          vdupq_n_s32(KS_POSITION_BIAS));
            const int32x4_t normal =
                vshrq_n_s32(vreinterpretq_s32_u16(vzip2q_u16(vertex, vertex)), 16);
            vst1q_f32(positions + 3 * (first + i), vmulq_f32(vcvtq_f32_s32(place), unit));
            vst1q_f32(normals + 3 * (first + i),
                      vmulq_f32(vcvtq_f32_s32(normal), vdupq_n_f32(1.0F / 32767.0F)));
        }
    }
    ks_write_vertices_plain(arrays, first, end);
    uint16_t lows[8], highs[8];
    vst1q_u16(lows, low), vst1q_u16(highs, high);
    for (int32_t axis = 0; axis < 3; axis++) {
        arrays->low[axis] = (uint16_t)ks_min(arrays->low[axis], lows[axis]);
        arrays->high[axis] = (uint16_t)ks_max(arrays->high[axis], highs[axis]);
    }
}

void ks_survey_cells_neon(const ks_columns *columns, int32_t *restrict height,
                          int32_t *restrict steep) {
    const int32_t width = columns->width, end = width * (columns->depth - 1) - 1;
    for (int32_t next = 0; next < end; next += 8) {
        const int32_t i = ks_min(next, end - 8); // The last step overlaps the one before.
        for (int32_t at = i; at < i + 8; at += 4) {
            const int32_t *h = columns->height + at;
            const int32x4_t north = vaddq_s32(vld1q_s32(h), vld1q_s32(h + 1)),
                            south = vaddq_s32(vld1q_s32(h + width), vld1q_s32(h + width + 1));
            vst1q_s32(height + at, vshrq_n_s32(vaddq_s32(north, south), 2));
        }
        const int16_t *s = columns->steep + i;
        const int16x8_t least =
            vminq_s16(vminq_s16(vld1q_s16(s), vld1q_s16(s + 1)),
                      vminq_s16(vld1q_s16(s + width), vld1q_s16(s + width + 1)));
        vst1q_s32(steep + i, vreinterpretq_s32_s16(vzip1q_s16(least, vdupq_n_s16(0))));
        vst1q_s32(steep + i + 4, vreinterpretq_s32_s16(vzip2q_s16(least, vdupq_n_s16(0))));
    }
}

// Each word gets an id under its weight.
static inline uint16x8_t shares_at(const ks_paint *paint, int32_t place, int32_t first) {
    if (place >= paint->used) return vdupq_n_u16(0);
    return vreinterpretq_u16_s16(
        veorq_s16(vld1q_s16(paint->shares[place] + first), vdupq_n_s16(KS_NO_SHARE)));
}

void ks_mix_paint_neon(const ks_paint *paint, int32_t count, uint8_t fallback,
                       ks_mix *restrict mixes) {
    for (int32_t next = 0; next < count; next += 8) {
        const int32_t i = ks_min(next, count - 8); // The last step overlaps the one before.
        const uint8x16_t b = vreinterpretq_u8_u16(shares_at(paint, 1, i)),
                         c = vreinterpretq_u8_u16(shares_at(paint, 2, i)),
                         d = vreinterpretq_u8_u16(shares_at(paint, 3, i));

        // The heaviest takes what the others leave of 255.
        const uint16x8_t id = vandq_u16(shares_at(paint, 0, i), vdupq_n_u16(255));
        const uint16x8_t named =
                             vbslq_u16(vceqq_u16(id, vdupq_n_u16(0)), vdupq_n_u16(fallback), id),
                         rest = vbicq_u16(vdupq_n_u16(0xff00),
                                          vreinterpretq_u16_u8(vaddq_u8(vaddq_u8(b, c), d)));
        const uint8x16_t a = vreinterpretq_u8_u16(vorrq_u16(named, rest));

        // Two rounds of zipping put each point's four ids before its four weights.
        for (int32_t half = 0; half < 2; half++) {
            const uint16x8_t ab = vreinterpretq_u16_u8(half ? vzip2q_u8(a, b) : vzip1q_u8(a, b)),
                             cd = vreinterpretq_u16_u8(half ? vzip2q_u8(c, d) : vzip1q_u8(c, d));
            vst1q_u8((uint8_t *)(mixes + i + 4 * half), vreinterpretq_u8_u16(vzip1q_u16(ab, cd)));
            vst1q_u8((uint8_t *)(mixes + i + 4 * half + 2),
                     vreinterpretq_u8_u16(vzip2q_u16(ab, cd)));
        }
    }
}

uint32_t ks_skip_known_neon(const ks_mix *mixes, uint32_t first, uint32_t end,
                            const uint8_t palette[4]) {
    for (; first + 4 <= end; first += 4) {
        const uint8_t *bytes = (const uint8_t *)(mixes + first);
        const uint8x16_t ids = vreinterpretq_u8_u32(vuzp1q_u32(
            vreinterpretq_u32_u8(vld1q_u8(bytes)), vreinterpretq_u32_u8(vld1q_u8(bytes + 16))));
        uint8x16_t known = vceqq_u8(ids, vdupq_n_u8(0));
        for (int32_t i = 0; i < 4; i++)
            known = vorrq_u8(known, vceqq_u8(ids, vdupq_n_u8(palette[i])));
        const uint64x2_t halves = vreinterpretq_u64_u8(known);
        if ((vgetq_lane_u64(halves, 0) & vgetq_lane_u64(halves, 1)) != UINT64_MAX) break;
    }
    return ks_skip_known_plain(mixes, first, end, palette);
}
