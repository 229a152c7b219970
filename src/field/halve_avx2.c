// halve_avx2.c: a slice's 4 x 4 sums are one vector, with a row in each quarter.
#include <immintrin.h>

#include "field/halve.h"

// The tent along x, for four rows.
static inline __m256i across(const uint8_t *west, const uint8_t *own) {
    const __m256i rows = _mm256_loadu_si256((const __m256i *)own);
    const __m256i before =
        _mm256_or_si256(_mm256_slli_epi64(rows, 8),
                        _mm256_srli_epi64(_mm256_loadu_si256((const __m256i *)west), 56));
    return _mm256_add_epi16(_mm256_maddubs_epi16(rows, _mm256_set1_epi16(0x0102)),
                            _mm256_and_si256(before, _mm256_set1_epi16(255)));
}

// The tent along x and z. `near` is the four bricks that hold slice `y`.
static inline __m256i slice_sums(const ks_sliced near[4], size_t y) {
    const uint8_t *slices[4];
    for (int32_t i = 0; i < 4; i++) slices[i] = near[i].first + y * near[i].step;
    const __m256i north = across(slices[0] + 32, slices[1] + 32),
                  low = across(slices[2], slices[3]), high = across(slices[2] + 32, slices[3] + 32);
    const __m256i even = _mm256_permute4x64_epi64(_mm256_unpacklo_epi64(low, high), 0xd8),
                  odd = _mm256_permute4x64_epi64(_mm256_unpackhi_epi64(low, high), 0xd8);
    const __m256i before = _mm256_permute4x64_epi64(_mm256_blend_epi32(odd, north, 0xc0), 0x93);
    return _mm256_add_epi16(_mm256_add_epi16(before, odd), _mm256_add_epi16(even, even));
}

void ks_halve_avx2(const ks_sliced near[8], uint8_t *out) {
    __m256i below = slice_sums(near, KS_BRICK - 1);
    for (size_t y = 0; y < KS_BRICK; y += 2, out += KS_BRICK_SLICE) {
        const __m256i middle = slice_sums(near + 4, y), above = slice_sums(near + 4, y + 1);
        const __m256i sum =
            _mm256_add_epi16(_mm256_add_epi16(below, above), _mm256_add_epi16(middle, middle));
        const __m256i mean = _mm256_srli_epi16(_mm256_add_epi16(sum, _mm256_set1_epi16(32)), 6);
        uint8_t rows[16];
        _mm_storeu_si128((__m128i *)rows, _mm_packus_epi16(_mm256_castsi256_si128(mean),
                                                           _mm256_extracti128_si256(mean, 1)));
        for (size_t z = 0; z < 4; z++) memcpy(out + z * KS_BRICK, rows + 4 * z, 4);
        below = above;
    }
}
