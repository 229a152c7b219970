// tile_bounds_avx2.c: a band of eight parts a step, down their rows and then across.
#include <immintrin.h>

#include "land/tile_bounds.h"

// For each of two parts, four pairs of a low and the complement of a high. So one minimum joins
// both halves of a pair.
static inline __m256i down(const uint16_t *first) {
    __m256i low = _mm256_loadu_si256((const __m256i *)first), high = low;
    for (int32_t z = 1; z < 8; z++) {
        const __m256i row = _mm256_loadu_si256((const __m256i *)(first + z * KS_TILE));
        low = _mm256_min_epu16(low, row), high = _mm256_max_epu16(high, row);
    }
    high = _mm256_xor_si256(high, _mm256_set1_epi16(-1));
    return _mm256_min_epu16(_mm256_unpacklo_epi16(low, high), _mm256_unpackhi_epi16(low, high));
}

// Halves the pairs of both, and interleaves them.
static inline __m256i across(__m256i a, __m256i b) {
    return _mm256_min_epu16(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
}

void ks_tile_bounds_avx2(const uint16_t *heights, ks_bounds *entries) {
    for (int32_t band = 0; band < 8; band++, heights += 8 * KS_TILE, entries += 8) {
        const __m256i parts = across(across(down(heights), down(heights + 32)),
                                     across(down(heights + 16), down(heights + 48)));
        const __m256i ordered =
            _mm256_permutevar8x32_epi32(parts, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        _mm256_storeu_si256((__m256i *)entries,
                            _mm256_xor_si256(ordered, _mm256_set1_epi32(-0x10000)));
    }
}
