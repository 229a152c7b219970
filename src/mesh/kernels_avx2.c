// kernels_avx2.c: the meshing kernels for AVX2: 32 samples, 8 vertices or 4 quads a step.
#include <immintrin.h>
#include <string.h>

#include "mesh/kernels.h"
#include "mesh/net_avx2.h"

#define AREA_MAX (40 * 38)

static inline __m256i load(const void *from) {
    return _mm256_loadu_si256((const __m256i *)from);
}
static inline void store(void *to, __m256i value) {
    _mm256_storeu_si256((__m256i *)to, value);
}

void ks_signs_avx2(const uint8_t *values, int32_t count, uint8_t *bits) {
    int32_t i = 0;
    for (; i + 32 <= count; i += 32) {
        const int32_t signs = _mm256_movemask_epi8(load(values + i));
        memcpy(bits + i / 8, &signs, sizeof signs);
    }
    ks_signs_plain(values + i, count - i, bits + i / 8);
}

// (a + 2b + c + 2) / 4 without leaving bytes: the outer two averaged down, then up with b.
static inline __m256i tent(__m256i a, __m256i b, __m256i c) {
    const __m256i odd = _mm256_and_si256(_mm256_xor_si256(a, c), _mm256_set1_epi8(1));
    return _mm256_avg_epu8(_mm256_sub_epi8(_mm256_avg_epu8(a, c), odd), b);
}

static inline __m256i least(__m256i a, __m256i b, __m256i c) {
    return _mm256_min_epu8(_mm256_min_epu8(a, b), c);
}
static inline __m256i most(__m256i a, __m256i b, __m256i c) {
    return _mm256_max_epu8(_mm256_max_epu8(a, b), c);
}

typedef struct summary {
    _Alignas(32) uint8_t mean[AREA_MAX + 80], min[AREA_MAX + 80], max[AREA_MAX + 80];
} summary;

static inline __m256i blend_toward_mean(__m256i c, __m256i mean, __m256i min, __m256i max) {
    const __m256i not_above = _mm256_cmpeq_epi8(_mm256_max_epu8(c, mean), mean),
                  all = _mm256_set1_epi8(32);
    const __m256i d = _mm256_min_epu8(
        _mm256_blendv_epi8(_mm256_sub_epi8(max, c), _mm256_sub_epi8(c, min), not_above), all);
    const __m256i kept = _mm256_sub_epi8(all, d), over_32 = _mm256_set1_epi16(1 << 10);
    const __m256i low =
        _mm256_maddubs_epi16(_mm256_unpacklo_epi8(c, mean), _mm256_unpacklo_epi8(kept, d));
    const __m256i high =
        _mm256_maddubs_epi16(_mm256_unpackhi_epi8(c, mean), _mm256_unpackhi_epi8(kept, d));
    return _mm256_packus_epi16(_mm256_mulhrs_epi16(low, over_32),
                               _mm256_mulhrs_epi16(high, over_32));
}

// One of the three summaries of 32 samples, with those before and after them.
typedef struct stream {
    __m256i before, at;
} stream;

static inline void advance(stream *s, __m256i after, __m256i *west, __m256i *at, __m256i *east) {
    *west = _mm256_alignr_epi8(s->at, s->before, 15);
    s->before = _mm256_permute2x128_si256(s->at, after, 0x21);
    *east = _mm256_alignr_epi8(s->before, s->at, 1);
    *at = s->at;
    s->at = after;
}

// Along y into memory, then along z and x in registers.
void ks_filter_avx2(const uint8_t *slice, int32_t stride, int32_t area, uint8_t *out) {
    summary a;
    int32_t done = 0;
    for (; done < area; done += 32) {
        const __m256i below = load(slice + done - area), at = load(slice + done),
                      above = load(slice + done + area);
        store(a.mean + done, tent(below, at, above));
        store(a.min + done, least(below, at, above));
        store(a.max + done, most(below, at, above));
    }
    const __m256i zero = _mm256_setzero_si256();
    for (int32_t i = done; i < done + 64; i += 32)
        store(a.mean + i, zero), store(a.min + i, zero), store(a.max + i, zero);
    // From here on, index 0 is the start of the second row. What falls outside is put back after.
    const int32_t count = area - 2 * stride;
    const uint8_t first = out[stride];
    const __m256i tail = load(out + area - stride - 1);
    stream means = {zero, zero}, mins = means, maxes = means;
    for (int32_t i = 0; i < count + 32; i += 32) {
        const int32_t j = i + stride, k = j + stride;
        __m256i west, at, east;
        advance(&means, tent(load(a.mean + i), load(a.mean + j), load(a.mean + k)), &west, &at,
                &east);
        const __m256i mean = tent(west, at, east);
        advance(&mins, least(load(a.min + i), load(a.min + j), load(a.min + k)), &west, &at, &east);
        const __m256i min = least(west, at, east);
        advance(&maxes, most(load(a.max + i), load(a.max + j), load(a.max + k)), &west, &at, &east);
        if (i)
            store(out + j - 32,
                  blend_toward_mean(load(slice + j - 32), mean, min, most(west, at, east)));
    }
    out[stride] = first;
    store(out + area - stride - 1, tail);
}

// The four edges along one axis, for eight cells. Masks are -1 where an edge is crossed.
typedef struct edges {
    __m256 falls[4], along;
    __m256i first, all, second_and_fourth, third_and_fourth; // Sums of masks.
} edges;

static inline edges cross(__m256 a0, __m256 b0, __m256 a1, __m256 b1, __m256 a2, __m256 b2,
                          __m256 a3, __m256 b3) {
    const __m256 a[4] = {a0, a1, a2, a3}, b[4] = {b0, b1, b2, b3};
    edges out;
    __m256i masks[4];
    __m256 t[4];
    for (int32_t e = 0; e < 4; e++) {
        masks[e] = _mm256_srai_epi32(_mm256_castps_si256(_mm256_xor_ps(a[e], b[e])), 31);
        out.falls[e] = _mm256_sub_ps(a[e], b[e]);
        t[e] = _mm256_and_ps(_mm256_div_ps(a[e], out.falls[e]), _mm256_castsi256_ps(masks[e]));
    }
    out.along = _mm256_add_ps(_mm256_add_ps(_mm256_add_ps(t[0], t[1]), t[2]), t[3]);
    out.first = masks[0];
    out.second_and_fourth = _mm256_add_epi32(masks[1], masks[3]);
    out.third_and_fourth = _mm256_add_epi32(masks[2], masks[3]);
    out.all = _mm256_add_epi32(_mm256_add_epi32(masks[0], masks[1]), out.third_and_fourth);
    return out;
}

static inline __m256 lerp(__m256 a, __m256 b, __m256 t) {
    return _mm256_add_ps(a, _mm256_mul_ps(_mm256_sub_ps(b, a), t));
}

static inline __m256 gradient(const edges *e, __m256i inner, __m256i outer) {
    const __m256 to_share = _mm256_set1_ps(1.0F / 256.0F);
    const __m256 s = _mm256_mul_ps(_mm256_cvtepi32_ps(inner), to_share),
                 t = _mm256_mul_ps(_mm256_cvtepi32_ps(outer), to_share);
    return lerp(lerp(e->falls[0], e->falls[1], s), lerp(e->falls[2], e->falls[3], s), t);
}

// `far` and `far_too` count, negatively, the crossings of other axes on this one's far side.
static inline __m256i units_of(__m256 along, __m256i far, __m256i far_too, __m256 per_crossing,
                               __m256i none) {
    const __m256 sum = _mm256_sub_ps(along, _mm256_cvtepi32_ps(_mm256_add_epi32(far, far_too)));
    const __m256i units =
        _mm256_cvttps_epi32(_mm256_add_ps(_mm256_mul_ps(sum, per_crossing), _mm256_set1_ps(0.5F)));
    const __m256i inside =
        _mm256_min_epi32(_mm256_max_epi32(units, _mm256_set1_epi32(1)), _mm256_set1_epi32(255));
    return _mm256_blendv_epi8(inside, _mm256_set1_epi32(128), none);
}

static inline __m256i flag(__m256i mask, int32_t bits) {
    return _mm256_and_si256(mask, _mm256_set1_epi32(bits));
}

// `cell` counts from -2. Gives the zone's flags, and adds the edge's to `*crossing`.
static inline __m256i axis_flags(__m256i cell, __m256i crosses, int32_t axis, __m256i *crossing) {
    const __m256i last = _mm256_cmpeq_epi32(cell, _mm256_set1_epi32(KS_NODE + 1));
    const __m256i bit = _mm256_xor_si256(flag(last, (KS_CROSSES | KS_CROSSES_LAST) << axis),
                                         _mm256_set1_epi32(KS_CROSSES << axis));
    *crossing = _mm256_or_si256(*crossing, _mm256_and_si256(crosses, bit));
    return _mm256_or_si256(
        flag(_mm256_cmpgt_epi32(_mm256_set1_epi32(2), cell), KS_ZONE_LOW << axis),
        flag(_mm256_cmpgt_epi32(cell, _mm256_set1_epi32(KS_NODE - 1)), KS_ZONE_HIGH << axis));
}

static inline __m256i pair(__m256i low, __m256i high) {
    return _mm256_blend_epi16(low, _mm256_slli_epi32(high, 16), 0xaa);
}

// The low two bytes of each word are two corners along x.
static inline void part_corners(__m256i words, __m256 *west, __m256 *east) {
    const __m256i second = _mm256_setr_epi32(-255, -251, -247, -243, -255, -251, -247, -243);
    const __m256 surface = _mm256_set1_ps(127.5F);
    *west =
        _mm256_sub_ps(_mm256_cvtepi32_ps(_mm256_and_si256(words, _mm256_set1_epi32(255))), surface);
    *east = _mm256_sub_ps(_mm256_cvtepi32_ps(_mm256_shuffle_epi8(words, second)), surface);
}

// Exact for all that fits a window, since the half keeps quotients clear of whole numbers.
static inline __m256i divide(__m256i value, __m256 reciprocal) {
    return _mm256_cvttps_epi32(
        _mm256_mul_ps(_mm256_add_ps(_mm256_cvtepi32_ps(value), _mm256_set1_ps(0.5F)), reciprocal));
}

// Eight vertices on their way. Done whole, one step's chain of divisions would be too long for the
// processor to start on the next, so each stage runs over several steps.
typedef struct eight {
    __m256i corners[4];
    edges x, y, z;
    __m256i units[3], none, solid;
} eight;

#define STEPS 4

static inline void find_crossings(eight *e) {
    __m256 v[8];
    for (int32_t i = 0; i < 4; i++) part_corners(e->corners[i], &v[2 * i], &v[2 * i + 1]);
    e->x = cross(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]);
    e->y = cross(v[0], v[4], v[1], v[5], v[2], v[6], v[3], v[7]);
    e->z = cross(v[0], v[2], v[1], v[3], v[4], v[6], v[5], v[7]);
    e->solid = _mm256_cmpgt_epi32(_mm256_castps_si256(v[0]), _mm256_setzero_si256());
}

static inline void find_places(eight *e) {
    const __m256i zero = _mm256_setzero_si256();
    const __m256i crossings =
        _mm256_sub_epi32(zero, _mm256_add_epi32(_mm256_add_epi32(e->x.all, e->y.all), e->z.all));
    const __m256i none = e->none = _mm256_cmpeq_epi32(crossings, zero);
    const __m256 per_crossing =
        _mm256_div_ps(_mm256_set1_ps(256.0F), _mm256_cvtepi32_ps(crossings));
    e->units[0] =
        units_of(e->x.along, e->y.second_and_fourth, e->z.second_and_fourth, per_crossing, none);
    e->units[1] =
        units_of(e->y.along, e->x.third_and_fourth, e->z.third_and_fourth, per_crossing, none);
    e->units[2] =
        units_of(e->z.along, e->x.second_and_fourth, e->y.third_and_fourth, per_crossing, none);
}

// Gives x under y, and z.
static inline void find_normals(const eight *e, __m256i normals[2]) {
    const __m256 gx = gradient(&e->x, e->units[2], e->units[1]),
                 gy = gradient(&e->y, e->units[0], e->units[2]),
                 gz = gradient(&e->z, e->units[0], e->units[1]);
    const __m256 square = _mm256_add_ps(_mm256_add_ps(_mm256_mul_ps(gx, gx), _mm256_mul_ps(gy, gy)),
                                        _mm256_mul_ps(gz, gz));
    const __m256 sloped = _mm256_cmp_ps(square, _mm256_setzero_ps(), _CMP_GT_OQ),
                 full = _mm256_set1_ps(32767.0F);
    const __m256 scale = _mm256_and_ps(_mm256_div_ps(full, _mm256_sqrt_ps(square)), sloped);
    normals[0] =
        pair(_mm256_cvttps_epi32(_mm256_mul_ps(gx, scale)),
             _mm256_cvttps_epi32(_mm256_blendv_ps(full, _mm256_mul_ps(gy, scale), sloped)));
    normals[1] = pair(_mm256_cvttps_epi32(_mm256_mul_ps(gz, scale)), _mm256_setzero_si256());
}

typedef struct shape {
    __m256i stride, area;
    __m256 per_stride, per_area;
} shape;

static inline void write_eight(const shape *s, const eight *e, const __m256i normals[2],
                               const uint16_t *cells, ks_vertex *out) {
    const __m256i zero = _mm256_setzero_si256(), one = _mm256_set1_epi32(1);
    const __m256i index = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)cells));
    const __m256i slice = divide(index, s->per_area);
    const __m256i within = _mm256_sub_epi32(index, _mm256_madd_epi16(slice, s->area));
    const __m256i row = divide(within, s->per_stride);
    const __m256i cx = _mm256_sub_epi32(_mm256_sub_epi32(within, _mm256_madd_epi16(row, s->stride)),
                                        _mm256_set1_epi32(2));
    const __m256i cy = _mm256_sub_epi32(slice, one), cz = _mm256_sub_epi32(row, one);
    __m256i crossing = zero;
    __m256i flags = axis_flags(cx, e->x.first, 0, &crossing);
    flags = _mm256_or_si256(flags, axis_flags(cy, e->y.first, 1, &crossing));
    flags = _mm256_or_si256(flags, axis_flags(cz, e->z.first, 2, &crossing));
    flags = _mm256_or_si256(
        flags, _mm256_and_si256(crossing, _mm256_cmpeq_epi32(flag(flags, 7 * KS_ZONE_LOW), zero)));
    flags = _mm256_or_si256(
        flags, _mm256_or_si256(flag(e->none, KS_NO_CROSSING), flag(e->solid, KS_STARTS_SOLID)));
    ks_store_fours(pair(_mm256_add_epi32(_mm256_slli_epi32(cx, 8), e->units[0]),
                        _mm256_add_epi32(_mm256_slli_epi32(cy, 8), e->units[1])),
                   pair(_mm256_add_epi32(_mm256_slli_epi32(cz, 8), e->units[2]), flags), normals[0],
                   normals[1], out);
}

void ks_vertices_avx2(const ks_lattice *lattice, const uint16_t *cells, uint32_t count,
                      ks_vertex *out) {
    const uint8_t *values = lattice->values;
    const int32_t stride = lattice->stride, area = lattice->area;
    const shape s = {_mm256_set1_epi32(stride), _mm256_set1_epi32(area),
                     _mm256_set1_ps(1.0F / (float)stride), _mm256_set1_ps(1.0F / (float)area)};
    for (int32_t left = (int32_t)(count + 7) / 8; left > 0;
         left -= STEPS, cells += 8 * STEPS, out += 8 * STEPS) {
        const int32_t steps = ks_min(left, STEPS);
        eight work[STEPS];
        __m256i normals[STEPS][2];
        for (int32_t i = 0; i < steps; i++)
            for (int32_t k = 0; k < 4; k++)
                work[i].corners[k] =
                    KS_PICK_EIGHT(values + (k & 1) * stride + (k >> 1) * area, cells + 8 * i);
        for (int32_t i = 0; i < steps; i++) find_crossings(&work[i]);
        for (int32_t i = 0; i < steps; i++) find_places(&work[i]);
        for (int32_t i = 0; i < steps; i++) find_normals(&work[i], normals[i]);
        for (int32_t i = 0; i < steps; i++)
            write_eight(&s, &work[i], normals[i], cells + 8 * i, out + 8 * i);
    }
}

static inline __m128i places_of(const ks_bit_places *places, uint32_t byte) {
    return _mm_loadu_si128((const __m128i *)places->of[byte]);
}

// Whether any, and whether all, of the four signs over each place are set.
static inline void join_signs(const uint8_t *at, int32_t slice_bytes, __m256i *any, __m256i *all) {
    const __m256i a = load(at), b = load(at + KS_ROW_BYTES), c = load(at + slice_bytes),
                  d = load(at + slice_bytes + KS_ROW_BYTES);
    *any = _mm256_or_si256(_mm256_or_si256(a, b), _mm256_or_si256(c, d));
    *all = _mm256_and_si256(_mm256_and_si256(a, b), _mm256_and_si256(c, d));
}

// The bits one place on. `later` starts a byte after `bits`.
static inline __m256i eastward(__m256i bits, __m256i later) {
    return _mm256_or_si256(_mm256_srli_epi64(bits, 1), _mm256_slli_epi64(later, 7));
}

uint16_t *ks_cells_avx2(const uint8_t *signs, int32_t slice_bytes, const ks_finding *finding,
                        uint32_t first, uint16_t *out) {
    _Alignas(32) uint8_t crossed[6 * 32];
    uint64_t empty[3] = {0, 0, 0};
    for (int32_t i = 0; i < 6; i++) {
        __m256i any, all, later_any, later_all;
        join_signs(signs + 32 * i, slice_bytes, &any, &all);
        join_signs(signs + 32 * i + 1, slice_bytes, &later_any, &later_all);
        const __m256i mixed = _mm256_andnot_si256(_mm256_and_si256(all, eastward(all, later_all)),
                                                  _mm256_or_si256(any, eastward(any, later_any)));
        const __m256i cells = _mm256_and_si256(mixed, load(finding->own_cells + 4 * i));
        store(crossed + 32 * i, cells);
        empty[i / 2] |= (uint64_t)(uint32_t)_mm256_movemask_epi8(
                            _mm256_cmpeq_epi8(cells, _mm256_setzero_si256()))
                        << 32 * (i % 2);
    }
    // One loop over all the slice's bytes has one end to mispredict.
    uint16_t bytes[6 * 32 + 8], *end = bytes;
    for (uint32_t i = 0; i < KS_CELL_WORDS; i++) {
        const uint32_t present = (uint8_t)(~empty[i / 8] >> 8 * (i % 8));
        _mm_storeu_si128((__m128i *)end, _mm_add_epi16(places_of(&finding->set_bits, present),
                                                       _mm_set1_epi16((int16_t)(8 * i))));
        end += _mm_popcnt_u32(present);
    }
    for (const uint16_t *byte = bytes; byte < end; byte++) {
        const uint32_t bits = crossed[*byte];
        _mm_storeu_si128((__m128i *)out,
                         _mm_add_epi16(places_of(&finding->set_bits, bits),
                                       _mm_set1_epi16((int16_t)(first + 8U * *byte))));
        out += _mm_popcnt_u32(bits);
    }
    return out;
}

static inline uint16_t *list_flagged(__m256i flags, int32_t wanted, __m128i first,
                                     const ks_bit_places *places, uint16_t *out) {
    const uint32_t bits = (uint32_t)_mm256_movemask_ps(
        _mm256_castsi256_ps(_mm256_cmpgt_epi32(flag(flags, wanted), _mm256_setzero_si256())));
    _mm_storeu_si128((__m128i *)out, _mm_add_epi16(places_of(places, bits), first));
    return out + _mm_popcnt_u32(bits);
}

ks_lists ks_list_avx2(const ks_vertex *vertices, const uint16_t *cells, uint32_t first,
                      uint32_t end, const ks_bit_places *places, ks_lists to) {
    for (; first + 8 <= end; first += 8) {
        __m256i xy, z_flags;
        ks_load_places(vertices + first, &xy, &z_flags);
        const __m256i flags = _mm256_srli_epi32(z_flags, 16);
        const __m128i index = _mm_set1_epi16((int16_t)first);
        to.shell = list_flagged(flags, KS_ZONES, index, places, to.shell);
        to.last = list_flagged(flags, 7 * KS_CROSSES_LAST, index, places, to.last);
        // Bit `axis` goes to the top of byte `axis`, which gives a mask of four bits a vertex.
        const __m256i spread =
            _mm256_mullo_epi32(flag(flags, 7), _mm256_set1_epi32(1 << 7 | 1 << 14 | 1 << 21));
        uint32_t bits = (uint32_t)_mm256_movemask_epi8(spread);
        const __m256i cell =
            _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)(cells + first)));
        const __m256i edge = _mm256_or_si256(_mm256_slli_epi32(cell, 3),
                                             _mm256_srli_epi32(flag(flags, KS_STARTS_SOLID), 4));
        for (int32_t two = 0; two < 8; two += 2, bits >>= 8) {
            const __m256i at = _mm256_cvtepu16_epi32(places_of(places, bits & 255));
            const __m256i vertex =
                _mm256_add_epi32(_mm256_srli_epi32(at, 2), _mm256_set1_epi32(two));
            store(to.edges,
                  _mm256_or_si256(_mm256_permutevar8x32_epi32(edge, vertex), flag(at, 3)));
            to.edges += _mm_popcnt_u32(bits & 255);
        }
    }
    return ks_list_plain(vertices, cells, first, end, places, to);
}

// The position and flags of one corner of each of four quads.
static inline __m256i corner_of(const ks_vertex *vertices, const ks_quad *quads, int32_t corner) {
    int64_t words[4];
    for (int32_t i = 0; i < 4; i++)
        memcpy(&words[i], &vertices[quads[i].corners[corner]], sizeof words[i]);
    return _mm256_set_epi64x(words[3], words[2], words[1], words[0]);
}

// In both halves of each quad's 64 bits.
static inline __m256i square_distance(__m256i a, __m256i b) {
    const __m256i apart = _mm256_slli_epi64(_mm256_sub_epi16(a, b), 16); // Drops the flags.
    const __m256i squares = _mm256_madd_epi16(apart, apart);
    return _mm256_add_epi32(squares, _mm256_shuffle_epi32(squares, 0xb1));
}

void ks_diagonals_avx2(const ks_vertex *vertices, ks_quad *quads, uint32_t count) {
    uint32_t i = 0;
    for (; i + 4 <= count; i += 4) {
        const __m256i even =
            square_distance(corner_of(vertices, quads + i, 0), corner_of(vertices, quads + i, 2));
        const __m256i odd =
            square_distance(corner_of(vertices, quads + i, 1), corner_of(vertices, quads + i, 3));
        const __m256i same = load(quads + i), turned = _mm256_or_si256(_mm256_srli_epi64(same, 16),
                                                                       _mm256_slli_epi64(same, 48));
        store(quads + i, _mm256_blendv_epi8(same, turned, _mm256_cmpgt_epi32(even, odd)));
    }
    ks_diagonals_plain(vertices, quads + i, count - i);
}
