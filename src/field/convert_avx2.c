// convert_avx2.c: eight columns a step.
#include <immintrin.h>

#include "field/convert.h"

static inline __m256 slope_squared(const float *h, int32_t step, __m256 to_slope) {
    const __m256 slope = _mm256_mul_ps(
        _mm256_sub_ps(_mm256_loadu_ps(h + step), _mm256_loadu_ps(h - step)), to_slope);
    return _mm256_mul_ps(slope, slope);
}

static inline int32_t least_of(__m256i v) {
    __m128i half = _mm_min_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
    half = _mm_min_epi32(half, _mm_shuffle_epi32(half, 0x4e));
    return _mm_cvtsi128_si32(_mm_min_epi32(half, _mm_shuffle_epi32(half, 0xb1)));
}

void ks_convert_avx2(const ks_conversion *c, const float *steps, ks_columns *columns) {
    const int32_t width = columns->width, depth = columns->depth, stride = width + 2;
    const __m256 to_fixed = _mm256_set1_ps(c->to_fixed), to_slope = _mm256_set1_ps(c->to_slope),
                 part = _mm256_set1_ps(c->part);
    const __m256i whole = _mm256_set1_epi32(c->whole);
    __m256i lowest = _mm256_set1_epi32(INT32_MAX), highest = _mm256_set1_epi32(INT32_MIN),
            steepest = lowest;
    for (int32_t z = 0; z < depth; z++) {
        for (int32_t next = 0; next < width; next += 8) {
            const int32_t x = ks_min(next, width - 8); // The last step overlaps the one before.
            const float *h = steps + (z + 1) * stride + 1 + x;
            const __m256 fixed = _mm256_add_ps(_mm256_mul_ps(_mm256_loadu_ps(h), to_fixed), part);
            const __m256i height = _mm256_add_epi32(_mm256_cvttps_epi32(fixed), whole);
            const __m256 slope =
                _mm256_add_ps(slope_squared(h, 1, to_slope), slope_squared(h, stride, to_slope));
            const __m256 cosine =
                _mm256_div_ps(_mm256_set1_ps(32767.0F),
                              _mm256_sqrt_ps(_mm256_add_ps(_mm256_set1_ps(1.0F), slope)));
            const __m256i steep =
                _mm256_max_epi32(_mm256_cvttps_epi32(cosine), _mm256_set1_epi32(KS_LEAST_STEEP));
            _mm256_storeu_si256((__m256i *)(columns->height + z * width + x), height);
            _mm_storeu_si128(
                (__m128i *)(columns->steep + z * width + x),
                _mm_packs_epi32(_mm256_castsi256_si128(steep), _mm256_extracti128_si256(steep, 1)));
            lowest = _mm256_min_epi32(lowest, height), highest = _mm256_max_epi32(highest, height);
            steepest = _mm256_min_epi32(steepest, steep);
        }
    }
    const __m256i flipped = _mm256_xor_si256(highest, _mm256_set1_epi32(-1));
    columns->relief = (ks_relief){least_of(lowest), ~least_of(flipped), least_of(steepest)};
}
