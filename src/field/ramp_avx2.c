// ramp_avx2.c: one slice of the landscape's ramp, 32 samples a step.
#include <immintrin.h>

#include "field/field.h"

static inline __m256i sixteen(const int32_t *height, const int16_t *steep, __m256i y) {
    const __m256i first = _mm256_sub_epi32(_mm256_loadu_si256((const __m256i *)height), y);
    const __m256i second = _mm256_sub_epi32(_mm256_loadu_si256((const __m256i *)(height + 8)), y);
    const __m256i depth = _mm256_permute4x64_epi64(_mm256_packs_epi32(first, second), 0xd8);
    return _mm256_srai_epi16(_mm256_mulhi_epi16(depth, _mm256_loadu_si256((const __m256i *)steep)),
                             1);
}

void ks_ramp_avx2(const int32_t *height, const int16_t *steep, int32_t area, int32_t y,
                  uint8_t *values) {
    if (area < 32) {
        ks_ramp_plain(height, steep, area, y, values);
        return;
    }
    const __m256i at = _mm256_set1_epi32(y * 256);
    for (int32_t next = 0; next < area; next += 32) {
        const int32_t i = ks_min(next, area - 32); // The last step overlaps the one before.
        const __m256i both = _mm256_packs_epi16(sixteen(height + i, steep + i, at),
                                                sixteen(height + i + 16, steep + i + 16, at));
        _mm256_storeu_si256(
            (__m256i *)(values + i),
            _mm256_xor_si256(_mm256_permute4x64_epi64(both, 0xd8), _mm256_set1_epi8(-128)));
    }
}
