// kernels_avx512.c: the meshing kernels for AVX-512: 64 samples or 16 vertices a step.
// Masks and compression take the place of the AVX2 kernels' blends and tables.
#include <immintrin.h>
#include <string.h>

#include "mesh/kernels.h"
#include "mesh/net_avx2.h"

#define SUMMARY_BYTES (27 * 64) // The largest slice, and two vectors of zeros after it.

static inline __m512i all(int32_t value) {
    return _mm512_set1_epi32(value);
}

void ks_signs_avx512(const uint8_t *values, int32_t count, uint8_t *bits) {
    int32_t i = 0;
    for (; i + 64 <= count; i += 64) {
        const uint64_t signs = _mm512_movepi8_mask(_mm512_loadu_si512(values + i));
        memcpy(bits + i / 8, &signs, sizeof signs);
    }
    ks_signs_avx2(values + i, count - i, bits + i / 8);
}

// (a + 2b + c + 2) / 4 without leaving bytes: the outer two averaged down, then up with b.
static inline __m512i tent(__m512i a, __m512i b, __m512i c) {
    const __m512i odd = _mm512_and_si512(_mm512_xor_si512(a, c), _mm512_set1_epi8(1));
    return _mm512_avg_epu8(_mm512_sub_epi8(_mm512_avg_epu8(a, c), odd), b);
}

// The mean, the minimum and the maximum around each of 64 samples.
typedef struct around {
    __m512i mean, min, max;
} around;

static inline around join(around a, around b, around c) {
    return (around){tent(a.mean, b.mean, c.mean),
                    _mm512_min_epu8(_mm512_min_epu8(a.min, b.min), c.min),
                    _mm512_max_epu8(_mm512_max_epu8(a.max, b.max), c.max)};
}

static inline around alone(const uint8_t *samples) {
    const __m512i values = _mm512_loadu_si512(samples);
    return (around){values, values, values};
}

typedef struct summary {
    _Alignas(64) uint8_t mean[SUMMARY_BYTES], min[SUMMARY_BYTES], max[SUMMARY_BYTES];
} summary;

static inline void keep(around found, summary *to, int32_t i) {
    _mm512_storeu_si512(to->mean + i, found.mean);
    _mm512_storeu_si512(to->min + i, found.min);
    _mm512_storeu_si512(to->max + i, found.max);
}

static inline around kept(const summary *from, int32_t i) {
    return (around){_mm512_loadu_si512(from->mean + i), _mm512_loadu_si512(from->min + i),
                    _mm512_loadu_si512(from->max + i)};
}

static inline around along_z(const summary *from, int32_t i, int32_t stride) {
    return join(kept(from, i), kept(from, i + stride), kept(from, i + 2 * stride));
}

// The samples one place back, and one place on. Bytes shift only within quarters, so whole
// quarters are moved first.
static inline __m512i west_of(__m512i before, __m512i at) {
    return _mm512_alignr_epi8(at, _mm512_alignr_epi64(at, before, 6), 15);
}
static inline __m512i east_of(__m512i at, __m512i after) {
    return _mm512_alignr_epi8(_mm512_alignr_epi64(after, at, 2), at, 1);
}

static inline around along_x(around before, around at, around after) {
    return join((around){west_of(before.mean, at.mean), west_of(before.min, at.min),
                         west_of(before.max, at.max)},
                at,
                (around){east_of(at.mean, after.mean), east_of(at.min, after.min),
                         east_of(at.max, after.max)});
}

static inline __m512i blend_toward_mean(__m512i c, around near) {
    const __m512i whole = _mm512_set1_epi8(32), over_32 = _mm512_set1_epi16(1 << 10);
    const __m512i d =
        _mm512_min_epu8(_mm512_mask_sub_epi8(_mm512_sub_epi8(c, near.min),
                                             _mm512_cmpgt_epu8_mask(c, near.mean), near.max, c),
                        whole);
    const __m512i rest = _mm512_sub_epi8(whole, d);
    const __m512i low =
        _mm512_maddubs_epi16(_mm512_unpacklo_epi8(c, near.mean), _mm512_unpacklo_epi8(rest, d));
    const __m512i high =
        _mm512_maddubs_epi16(_mm512_unpackhi_epi8(c, near.mean), _mm512_unpackhi_epi8(rest, d));
    return _mm512_packus_epi16(_mm512_mulhrs_epi16(low, over_32),
                               _mm512_mulhrs_epi16(high, over_32));
}

// Along y into memory, then along z and x in registers.
void ks_filter_avx512(const uint8_t *slice, int32_t stride, int32_t area, uint8_t *out) {
    KS_ASSERT(stride > 0 && area > 2 * stride && area + 63 + 128 <= SUMMARY_BYTES);
    summary upright;
    int32_t done = 0;
    for (; done < area; done += 64)
        keep(join(alone(slice + done - area), alone(slice + done), alone(slice + done + area)),
             &upright, done);
    const __m512i zero = _mm512_setzero_si512();
    around before = {zero, zero, zero};
    keep(before, &upright, done), keep(before, &upright, done + 64);

    // From here on, index 0 is the start of the second row. Its first sample is not written, nor is
    // the last of the last row but one.
    const int32_t end = area - 2 * stride - 1;
    around at = along_z(&upright, 0, stride);
    for (int32_t i = 0; i < end; i += 64) {
        const around after = along_z(&upright, i + 64, stride);
        const uint64_t wanted = (UINT64_MAX >> ks_max(0, i + 64 - end)) & UINT64_MAX << !i;
        _mm512_mask_storeu_epi8(
            out + stride + i, wanted,
            blend_toward_mean(_mm512_loadu_si512(slice + stride + i), along_x(before, at, after)));
        before = at, at = after;
    }
}

// Whether any, and whether all, of the four signs over each place are set.
static inline void join_signs(const uint8_t *at, int32_t slice_bytes, __m512i *any,
                              __m512i *every) {
    const __m512i a = _mm512_loadu_si512(at), b = _mm512_loadu_si512(at + KS_ROW_BYTES),
                  c = _mm512_loadu_si512(at + slice_bytes),
                  d = _mm512_loadu_si512(at + slice_bytes + KS_ROW_BYTES);
    *any = _mm512_or_si512(_mm512_or_si512(a, b), _mm512_or_si512(c, d));
    *every = _mm512_and_si512(_mm512_and_si512(a, b), _mm512_and_si512(c, d));
}

// The bits one place on. `later` starts a byte after `bits`.
static inline __m512i eastward(__m512i bits, __m512i later) {
    return _mm512_or_si512(_mm512_srli_epi64(bits, 1), _mm512_slli_epi64(later, 7));
}

uint16_t *ks_cells_avx512(const uint8_t *signs, int32_t slice_bytes, const ks_finding *finding,
                          uint32_t first, uint16_t *out) {
    uint32_t crossed[3 * 16];
    uint64_t present = 0;
    for (int32_t i = 0; i < 3; i++) {
        __m512i any, every, later_any, later_every;
        join_signs(signs + 64 * i, slice_bytes, &any, &every);
        join_signs(signs + 64 * i + 1, slice_bytes, &later_any, &later_every);
        const __m512i mixed =
            _mm512_andnot_si512(_mm512_and_si512(every, eastward(every, later_every)),
                                _mm512_or_si512(any, eastward(any, later_any)));
        const __m512i cells =
            _mm512_and_si512(mixed, _mm512_loadu_si512(finding->own_cells + 8 * i));
        _mm512_storeu_si512(crossed + 16 * i, cells);
        present |= (uint64_t)_mm512_test_epi32_mask(cells, cells) << 16 * i;
    }

    // Each word that has any bits picks its cells out of 32 in a row.
    static const uint16_t places[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                        11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    for (; present; present &= present - 1) {
        const uint32_t word = (uint32_t)ks_lowest_bit(present);
        const __m512i cells = _mm512_add_epi16(_mm512_loadu_si512(places),
                                               _mm512_set1_epi16((int16_t)(first + 32 * word)));
        _mm512_storeu_si512(out, _mm512_maskz_compress_epi16(crossed[word], cells));
        out += ks_popcount(crossed[word]);
    }
    return out;
}

// Sixteen vertices on their way. Arrays of three are by axis.
typedef struct sixteen {
    __m512 falls[3][4], sums[3], crossings;
    __m512i units[3];
    __mmask16 solid, crosses[3], none; // The first two at the cell's lowest corner.
} sixteen;

static inline int16_t pair_at(const uint8_t *values) {
    int16_t pair;
    memcpy(&pair, values, sizeof pair);
    return pair;
}

// The two corners along x at an offset from each of eight cells.
static inline __m128i load_pairs(const uint8_t *values, const uint16_t *cells) {
    return _mm_setr_epi16(pair_at(values + cells[0]), pair_at(values + cells[1]),
                          pair_at(values + cells[2]), pair_at(values + cells[3]),
                          pair_at(values + cells[4]), pair_at(values + cells[5]),
                          pair_at(values + cells[6]), pair_at(values + cells[7]));
}

static inline void load_corners(const ks_lattice *lattice, const uint16_t *cells, __m512 v[8]) {
    const __m512 surface = _mm512_set1_ps(127.5F);
    for (int32_t c = 0; c < 8; c += 2) {
        const uint8_t *values = lattice->values + ks_corner_offset(lattice, c);
        const __m512i pairs = _mm512_cvtepu16_epi32(
            _mm256_set_m128i(load_pairs(values, cells + 8), load_pairs(values, cells)));
        v[c] = _mm512_sub_ps(_mm512_cvtepi32_ps(_mm512_and_si512(pairs, all(255))), surface);
        v[c + 1] = _mm512_sub_ps(_mm512_cvtepi32_ps(_mm512_srli_epi32(pairs, 8)), surface);
    }
}

static inline __m512 count_up(__m512 count, __mmask16 where) {
    return _mm512_mask_add_ps(count, where, count, _mm512_set1_ps(1.0F));
}

// The four edges along `axis` start at the corners 0, one step along `inner`, along `outer`, and
// along both. `far` counts the crossings on each axis's far side.
static KS_ALWAYS_INLINE void cross(const __m512 v[8], const __mmask16 solid[8], int32_t axis,
                                   int32_t inner, int32_t outer, __m512 far[3], sixteen *s) {
    s->sums[axis] = _mm512_setzero_ps();
    for (int32_t e = 0; e < 4; e++) {
        const int32_t start = (e & 1) * ks_corner_bit(inner) + (e >> 1) * ks_corner_bit(outer),
                      end = start + ks_corner_bit(axis);
        const __mmask16 crossed = (__mmask16)(solid[start] ^ solid[end]);
        s->falls[axis][e] = _mm512_sub_ps(v[start], v[end]);
        s->sums[axis] =
            _mm512_add_ps(s->sums[axis], _mm512_maskz_div_ps(crossed, v[start], s->falls[axis][e]));
        s->crossings = count_up(s->crossings, crossed);
        if (e == 0) s->crosses[axis] = crossed;
        if (e & 1) far[inner] = count_up(far[inner], crossed);
        if (e & 2) far[outer] = count_up(far[outer], crossed);
    }
}

static inline void find_crossings(const ks_lattice *lattice, const uint16_t *cells, sixteen *s) {
    const __m512 zero = _mm512_setzero_ps();
    __m512 v[8], far[3] = {zero, zero, zero};
    __mmask16 solid[8];
    load_corners(lattice, cells, v);
    for (int32_t c = 0; c < 8; c++) solid[c] = _mm512_cmp_ps_mask(v[c], zero, _CMP_GT_OQ);
    s->solid = solid[0];
    s->crossings = zero;
    cross(v, solid, 0, 2, 1, far, s);
    cross(v, solid, 1, 0, 2, far, s);
    cross(v, solid, 2, 0, 1, far, s);
    for (int32_t axis = 0; axis < 3; axis++)
        s->sums[axis] = _mm512_add_ps(s->sums[axis], far[axis]);
}

static inline void find_places(sixteen *s) {
    s->none = _mm512_cmp_ps_mask(s->crossings, _mm512_setzero_ps(), _CMP_EQ_OQ);
    const __m512 each =
        _mm512_maskz_div_ps((__mmask16)~s->none, _mm512_set1_ps(256.0F), s->crossings);
    for (int32_t axis = 0; axis < 3; axis++) {
        const __m512i units = _mm512_cvttps_epi32(
            _mm512_add_ps(_mm512_mul_ps(s->sums[axis], each), _mm512_set1_ps(0.5F)));
        s->units[axis] = _mm512_mask_mov_epi32(
            _mm512_min_epi32(_mm512_max_epi32(units, all(1)), all(255)), s->none, all(128));
    }
}

static inline __m512 lerp(__m512 a, __m512 b, __m512i units) {
    const __m512 t = _mm512_mul_ps(_mm512_cvtepi32_ps(units), _mm512_set1_ps(1.0F / 256.0F));
    return _mm512_add_ps(a, _mm512_mul_ps(_mm512_sub_ps(b, a), t));
}

static inline __m512 gradient(const sixteen *s, int32_t axis, int32_t inner, int32_t outer) {
    const __m512 *falls = s->falls[axis];
    return lerp(lerp(falls[0], falls[1], s->units[inner]),
                lerp(falls[2], falls[3], s->units[inner]), s->units[outer]);
}

static inline __m512i pair(__m512i low, __m512i high) {
    return _mm512_or_si512(_mm512_and_si512(low, all(0xffff)), _mm512_slli_epi32(high, 16));
}

// Gives x under y, and z.
static inline void find_normals(const sixteen *s, __m512i normals[2]) {
    const __m512 x = gradient(s, 0, 2, 1), y = gradient(s, 1, 0, 2), z = gradient(s, 2, 0, 1);
    const __m512 square =
        _mm512_add_ps(_mm512_add_ps(_mm512_mul_ps(x, x), _mm512_mul_ps(y, y)), _mm512_mul_ps(z, z));
    const __mmask16 sloped = _mm512_cmp_ps_mask(square, _mm512_setzero_ps(), _CMP_GT_OQ);
    const __m512 full = _mm512_set1_ps(32767.0F),
                 scale = _mm512_maskz_div_ps(sloped, full, _mm512_sqrt_ps(square));
    normals[0] = pair(_mm512_cvttps_epi32(_mm512_mul_ps(x, scale)),
                      _mm512_cvttps_epi32(_mm512_mask_mul_ps(full, sloped, y, scale)));
    normals[1] = _mm512_and_si512(_mm512_cvttps_epi32(_mm512_mul_ps(z, scale)), all(0xffff));
}

// Leaves the remainder in `*value`. Exact for all that fits a window, since the half keeps
// quotients clear of whole numbers.
static inline __m512i divide(__m512i *value, int32_t by, float reciprocal) {
    const __m512i quotient = _mm512_cvttps_epi32(
        _mm512_mul_ps(_mm512_add_ps(_mm512_cvtepi32_ps(*value), _mm512_set1_ps(0.5F)),
                      _mm512_set1_ps(reciprocal)));
    *value = _mm512_sub_epi32(*value, _mm512_madd_epi16(quotient, all(by)));
    return quotient;
}

static inline __m512i with_flag(__m512i flags, uint32_t where, int32_t flag) {
    return _mm512_mask_or_epi32(flags, (__mmask16)where, flags, all(flag));
}

// `cells` count from -2.
static inline __m512i flags_of(const sixteen *s, const __m512i cells[3]) {
    __m512i flags = with_flag(_mm512_setzero_si512(), s->solid, KS_STARTS_SOLID);
    flags = with_flag(flags, s->none, KS_NO_CROSSING);
    uint32_t disowned = 0;
    for (int32_t axis = 0; axis < 3; axis++) {
        const uint32_t low = _mm512_cmpgt_epi32_mask(all(2), cells[axis]);
        disowned |= low;
        flags = with_flag(flags, low, KS_ZONE_LOW << axis);
        flags = with_flag(flags, _mm512_cmpgt_epi32_mask(cells[axis], all(KS_NODE - 1)),
                          KS_ZONE_HIGH << axis);
    }
    for (int32_t axis = 0; axis < 3; axis++) {
        const uint32_t crosses = s->crosses[axis] & ~disowned,
                       last = _mm512_cmpeq_epi32_mask(cells[axis], all(KS_NODE + 1));
        flags = with_flag(flags, crosses & ~last, KS_CROSSES << axis);
        flags = with_flag(flags, crosses & last, KS_CROSSES_LAST << axis);
    }
    return flags;
}

// Four words of each of sixteen vertices, from one vector a word.
static inline void store_vertices(const __m512i words[4], ks_vertex *out) {
    const __m512i zip = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23),
                  zip_pairs = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
    for (int32_t half = 0; half < 2; half++) {
        const __m512i which = _mm512_add_epi32(zip, all(8 * half));
        const __m512i places = _mm512_permutex2var_epi32(words[0], which, words[1]),
                      normals = _mm512_permutex2var_epi32(words[2], which, words[3]);
        for (int32_t four = 0; four < 2; four++)
            _mm512_storeu_si512(
                out + 8 * half + 4 * four,
                _mm512_permutex2var_epi64(
                    places, _mm512_add_epi64(zip_pairs, _mm512_set1_epi64(4 * four)), normals));
    }
}

// Done whole, one step's chain of divisions would be too long for the processor to start on the
// next, so each stage runs over two steps.
void ks_vertices_avx512(const ks_lattice *lattice, const uint16_t *cells, uint32_t count,
                        ks_vertex *out) {
    const int32_t stride = lattice->stride, area = lattice->area;
    const float per_stride = 1.0F / (float)stride, per_area = 1.0F / (float)area;
    int32_t left = (int32_t)(count + 7) & ~7;
    while (left >= 16) {
        const int32_t steps = ks_min(left / 16, 2);
        sixteen work[2];
        __m512i words[2][4];
        for (int32_t i = 0; i < steps; i++) find_crossings(lattice, cells + 16 * i, &work[i]);
        for (int32_t i = 0; i < steps; i++) find_places(&work[i]);
        for (int32_t i = 0; i < steps; i++) find_normals(&work[i], words[i] + 2);
        for (int32_t i = 0; i < steps; i++, left -= 16, cells += 16, out += 16) {
            __m512i index = _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)cells));
            __m512i at[3];
            at[1] = _mm512_sub_epi32(divide(&index, area, per_area), all(1));
            at[2] = _mm512_sub_epi32(divide(&index, stride, per_stride), all(1));
            at[0] = _mm512_sub_epi32(index, all(2));
            const __m512i flags = flags_of(&work[i], at);
            for (int32_t axis = 0; axis < 3; axis++)
                at[axis] = _mm512_add_epi32(_mm512_slli_epi32(at[axis], 8), work[i].units[axis]);
            words[i][0] = pair(at[0], at[1]), words[i][1] = pair(at[2], flags);
            store_vertices(words[i], out);
        }
    }
    if (left) ks_vertices_avx2(lattice, cells, 8, out);
}

static inline __m512i load_flags(const ks_vertex *vertices) {
    const __m512i second_words =
        _mm512_setr_epi32(1, 5, 9, 13, 17, 21, 25, 29, 1, 5, 9, 13, 17, 21, 25, 29);
    __m512i halves[2];
    for (int32_t i = 0; i < 2; i++)
        halves[i] = _mm512_permutex2var_epi32(_mm512_loadu_si512(vertices + 8 * i), second_words,
                                              _mm512_loadu_si512(vertices + 8 * i + 4));
    return _mm512_srli_epi32(_mm512_mask_mov_epi32(halves[0], 0xff00, halves[1]), 16);
}

static inline uint16_t *list_flagged(__m512i flags, int32_t wanted, __m512i numbers,
                                     uint16_t *out) {
    const __mmask16 found = _mm512_test_epi32_mask(flags, all(wanted));
    _mm256_storeu_si256((__m256i *)out,
                        _mm512_cvtepi32_epi16(_mm512_maskz_compress_epi32(found, numbers)));
    return out + ks_popcount(found);
}

ks_lists ks_list_avx512(const ks_vertex *vertices, const uint16_t *cells, uint32_t first,
                        uint32_t end, const ks_bit_places *places, ks_lists to) {
    // Sixteen vertices have 48 edges. These are the vertex and the axis of each.
    int32_t owners[48], axes[48];
    for (int32_t i = 0; i < 48; i++) owners[i] = i / 3, axes[i] = i % 3;
    const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (; first + 16 <= end; first += 16) {
        const __m512i flags = load_flags(vertices + first),
                      numbers = _mm512_add_epi32(lanes, all((int32_t)first));
        to.shell = list_flagged(flags, KS_ZONES, numbers, to.shell);
        to.last = list_flagged(flags, 7 * KS_CROSSES_LAST, numbers, to.last);
        const __m512i cell =
            _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)(cells + first)));
        const __m512i edge =
            _mm512_or_si512(_mm512_slli_epi32(cell, 3),
                            _mm512_srli_epi32(_mm512_and_si512(flags, all(KS_STARTS_SOLID)), 4));
        for (int32_t i = 0; i < 48; i += 16) {
            const __m512i owner = _mm512_loadu_si512(owners + i),
                          axis = _mm512_loadu_si512(axes + i);
            const __mmask16 crossed = _mm512_test_epi32_mask(
                _mm512_permutexvar_epi32(owner, flags), _mm512_sllv_epi32(all(KS_CROSSES), axis));
            _mm512_storeu_si512(
                to.edges,
                _mm512_maskz_compress_epi32(
                    crossed, _mm512_or_si512(_mm512_permutexvar_epi32(owner, edge), axis)));
            to.edges += ks_popcount(crossed);
        }
    }
    return ks_list_avx2(vertices, cells, first, end, places, to);
}
