// sorting_avx2.c: the AVX2 kernels of sorting.h, eight vertices a step.
#include "mesh/net_avx2.h"
#include "node/sorting.h"

static inline __m256i all(int32_t value) {
    return _mm256_set1_epi32(value);
}
static inline __m256i more(__m256i a, int32_t b) {
    return _mm256_cmpgt_epi32(a, all(b));
}
static inline __m256i is_zero(__m256i a) {
    return _mm256_cmpeq_epi32(a, _mm256_setzero_si256());
}
static inline uint64_t bits_of(__m256i mask) {
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(mask));
}

static inline __m256i sum_across(const int32_t *h) {
    return _mm256_add_epi32(_mm256_loadu_si256((const __m256i *)h),
                            _mm256_loadu_si256((const __m256i *)(h + 1)));
}

static inline __m128i least_across(const int16_t *s) {
    return _mm_min_epi16(_mm_loadu_si128((const __m128i *)s),
                         _mm_loadu_si128((const __m128i *)(s + 1)));
}

void ks_survey_cells_avx2(const ks_columns *columns, int32_t *height, int32_t *steep) {
    const int32_t width = columns->width, end = width * (columns->depth - 1) - 1;
    for (int32_t next = 0; next < end; next += 8) {
        const int32_t i = ks_min(next, end - 8); // The last step overlaps the one before.
        const __m256i sum = _mm256_add_epi32(sum_across(columns->height + i),
                                             sum_across(columns->height + i + width));
        const __m128i least = _mm_min_epi16(least_across(columns->steep + i),
                                            least_across(columns->steep + i + width));
        _mm256_storeu_si256((__m256i *)(height + i), _mm256_srai_epi32(sum, 2));
        _mm256_storeu_si256((__m256i *)(steep + i), _mm256_cvtepi16_epi32(least));
    }
}

// a * b >> 15, with a product of 64 bits.
static inline __m256i scale(__m256i a, __m256i b) {
    const __m256i odd = _mm256_mul_epi32(_mm256_srli_epi64(a, 32), _mm256_srli_epi64(b, 32));
    return _mm256_blend_epi32(_mm256_srli_epi64(_mm256_mul_epi32(a, b), 15),
                              _mm256_slli_epi64(odd, 17), 0xaa);
}

// The four lower corners of each cell. The southern two are read as the high half of a word.
static inline __m256i face_of(const uint8_t *array, int32_t stride, const int32_t *cells) {
    return _mm256_blend_epi16(KS_PICK_EIGHT(array, cells), KS_PICK_EIGHT(array + stride - 2, cells),
                              0xaa);
}

typedef struct verdict {
    __m256i id, painted, whole;
} verdict;

static inline void heed_names(const ks_underground *u, const int32_t *cells, __m256i on_wall,
                              verdict *v) {
    const int32_t stride = u->lattice->stride, area = u->lattice->area;
    __m256i named[2] = {face_of(u->named, stride, cells), face_of(u->named + area, stride, cells)},
            solid[2];
    const __m256i any = _mm256_or_si256(named[0], named[1]);
    if (_mm256_testz_si256(any, any)) return;
    for (int32_t i = 0; i < 2; i++) {
        const __m256i counted =
            _mm256_andnot_si256(_mm256_andnot_si256(on_wall, named[i]),
                                face_of(u->lattice->values + i * area, stride, cells));
        solid[i] = _mm256_cmpgt_epi8(_mm256_setzero_si256(), counted);
        named[i] = _mm256_and_si256(named[i], solid[i]);
    }
    __m256i id = _mm256_max_epu8(named[0], named[1]);
    id = _mm256_max_epu8(id, _mm256_srli_epi32(id, 16));
    id = _mm256_and_si256(_mm256_max_epu8(id, _mm256_srli_epi32(id, 8)), all(255));
    const __m256i everywhere = _mm256_mullo_epi32(id, all(0x01010101)), unnamed = is_zero(id);
    const __m256i others =
        _mm256_or_si256(_mm256_xor_si256(named[0], _mm256_and_si256(everywhere, solid[0])),
                        _mm256_xor_si256(named[1], _mm256_and_si256(everywhere, solid[1])));
    v->id = _mm256_blendv_epi8(id, v->id, unnamed);
    v->painted = _mm256_and_si256(v->painted, unnamed);
    v->whole = _mm256_blendv_epi8(is_zero(others), v->whole, unnamed);
}

ks_sorted ks_sort_avx2(const ks_underground *u, const ks_vertex *vertices, uint32_t count,
                       int32_t *columns, ks_mix *mixes) {
    const ks_strata *strata = u->depths.strata;
    const __m256i bias = _mm256_set1_epi16((int16_t)(u->shift * KS_POSITION_BIAS)),
                  low = all(0xffff);
    const __m128i shift = _mm_cvtsi32_si128(u->shift);
    ks_sorted sorted = {0, 0};
    int32_t cells[64];
    for (uint32_t i = 0; i + 8 <= count; i += 8) {
        __m256i xy, z_flags;
        ks_load_places(vertices + i, &xy, &z_flags);
        const __m256i z = _mm256_srli_epi16(
                          _mm256_srl_epi16(_mm256_add_epi16(z_flags, bias), shift), 8),
                      cell_xy =
                          _mm256_srli_epi16(_mm256_srl_epi16(_mm256_add_epi16(xy, bias), shift), 8);
        const __m256i row = _mm256_add_epi32(_mm256_madd_epi16(z, all(u->lattice->stride)),
                                             all(u->lattice->stride + 2));
        const __m256i column = _mm256_add_epi32(row, _mm256_and_si256(cell_xy, low));
        const __m256i slice = _mm256_add_epi32(
            _mm256_madd_epi16(cell_xy, all(u->lattice->area << 16)), all(u->lattice->area));
        _mm256_storeu_si256((__m256i *)(columns + i), column);
        _mm256_storeu_si256((__m256i *)(cells + i), _mm256_add_epi32(column, slice));
    }
    uint32_t i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256i xy, z_flags;
        ks_load_places(vertices + i, &xy, &z_flags);
        const __m256i on_wall = more(_mm256_and_si256(z_flags, all(KS_ON_WALL << 16)), 0);
        const __m256i y = _mm256_add_epi32(
            _mm256_srli_epi32(_mm256_srl_epi16(_mm256_add_epi16(xy, bias), shift), 16), all(u->y));
        const __m256i depth = _mm256_sub_epi32(KS_PICK_EIGHT(u->height, columns + i), y);
        const __m256i past_paint =
            _mm256_sub_epi32(scale(depth, KS_PICK_EIGHT(u->steep, columns + i)),
                             _mm256_blendv_epi8(all(u->paint), all(u->paint_in_wall), on_wall));

        verdict v = {all(strata->materials[0]), all(0), more(past_paint, KS_HALF_CELL - 1)};
        for (int32_t k = 0; k < strata->count - 1; k++) {
            const __m256i past = more(depth, u->depths.to_depth[k] + KS_HALF_CELL - 1);
            v.whole = _mm256_andnot_si256(
                _mm256_xor_si256(past, more(depth, u->depths.to_depth[k] - KS_HALF_CELL)), v.whole);
            v.id = _mm256_blendv_epi8(v.id, all(strata->materials[k + 1]), past);
        }
        v.painted = is_zero(_mm256_and_si256(more(past_paint, -KS_HALF_CELL),
                                             _mm256_or_si256(on_wall, all((int32_t)u->edited))));
        v.whole = _mm256_or_si256(v.painted,
                                  _mm256_and_si256(v.whole, more(y, u->depths.bedrock_top - 1)));
        if (u->named) {
            heed_names(u, cells + i, on_wall, &v);
        }
        const __m256i ids = _mm256_permute4x64_epi64(v.id, 0xd8);
        _mm256_storeu_si256((__m256i *)(mixes + i), _mm256_unpacklo_epi32(ids, all(255)));
        _mm256_storeu_si256((__m256i *)(mixes + i + 4), _mm256_unpackhi_epi32(ids, all(255)));
        sorted.painted |= bits_of(v.painted) << i;
        sorted.borders |= (bits_of(v.whole) ^ 255) << i;
    }
    if (i == count) return sorted;
    const ks_sorted rest = ks_sort_plain(u, vertices + i, count - i, columns + i, mixes + i);
    return (ks_sorted){sorted.painted | rest.painted << i, sorted.borders | rest.borders << i};
}

// Each word gets an id under its weight.
static inline __m256i shares_at(const ks_paint *paint, int32_t place, int32_t first) {
    if (place >= paint->used) return _mm256_setzero_si256();
    const __m256i shares = _mm256_loadu_si256((const __m256i *)(paint->shares[place] + first));
    return _mm256_xor_si256(shares, _mm256_set1_epi16(KS_NO_SHARE));
}

void ks_mix_paint_avx2(const ks_paint *paint, int32_t count, uint8_t fallback, ks_mix *mixes) {
    const __m256i low = _mm256_set1_epi16(255);
    for (int32_t next = 0; next < count; next += 16) {
        const int32_t i = ks_min(next, count - 16); // The last step overlaps the one before.
        const __m256i b = shares_at(paint, 1, i), c = shares_at(paint, 2, i),
                      d = shares_at(paint, 3, i);
        const __m256i id = _mm256_and_si256(shares_at(paint, 0, i), low);
        const __m256i unnamed = _mm256_and_si256(_mm256_cmpeq_epi16(id, _mm256_setzero_si256()),
                                                 _mm256_set1_epi16(fallback));
        const __m256i rest = _mm256_andnot_si256(_mm256_add_epi8(_mm256_add_epi8(b, c), d),
                                                 _mm256_slli_epi16(low, 8));
        const __m256i a = _mm256_or_si256(_mm256_or_si256(id, unnamed), rest);
        const __m256i ab[2] = {_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)},
                      cd[2] = {_mm256_unpacklo_epi8(c, d), _mm256_unpackhi_epi8(c, d)};
        for (int32_t half = 0; half < 2; half++) {
            const __m256i first = _mm256_unpacklo_epi16(ab[half], cd[half]),
                          second = _mm256_unpackhi_epi16(ab[half], cd[half]);
            __m256i *out = (__m256i *)(mixes + i) + half;
            _mm256_storeu_si256(out, _mm256_permute2x128_si256(first, second, 0x20));
            _mm256_storeu_si256(out + 2, _mm256_permute2x128_si256(first, second, 0x31));
        }
    }
}
