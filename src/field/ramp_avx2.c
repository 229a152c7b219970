// ramp_avx2.c: the landscape's ramp, going up through the slices with 32 columns in hand.
#include <immintrin.h>

#include "field/field.h"

// Columns are held in the order that packing undoes: 0-7 and 16-23, then 8-15 and 24-31.
static inline __m256i depths_of(const int32_t *height, __m256i y) {
    const __m256i first =
                      _mm256_loadu2_m128i((const __m128i *)(height + 16), (const __m128i *)height),
                  second = _mm256_loadu2_m128i((const __m128i *)(height + 20),
                                               (const __m128i *)(height + 4));
    return _mm256_packs_epi32(_mm256_sub_epi32(first, y), _mm256_sub_epi32(second, y));
}

static inline __m256i ramp_of(__m256i depth, __m256i steep) {
    return _mm256_srai_epi16(_mm256_mulhi_epi16(depth, steep), 1);
}

void ks_ramp_avx2(const int32_t *height, const int16_t *steep, int32_t area, int32_t y,
                  int32_t count, uint8_t *values) {
    if (area < 32) {
        ks_ramp_plain(height, steep, area, y, count, values);
        return;
    }
    const __m256i cell = _mm256_set1_epi16(256);
    for (int32_t next = 0; next < area; next += 32) {
        const int32_t i = ks_min(next, area - 32); // The last step overlaps the one before.
        const __m128i *steeps = (const __m128i *)(steep + i);
        const __m256i steep_a = _mm256_loadu2_m128i(steeps + 2, steeps),
                      steep_b = _mm256_loadu2_m128i(steeps + 3, steeps + 1);
        uint8_t *out = values + i;
        for (int32_t j = 0; j < count;) {
            const __m256i at = _mm256_set1_epi32((y + j) * 256);
            __m256i a = depths_of(height + i, at), b = depths_of(height + i + 8, at);
            // A depth that was cut off at the top of 16 bits cannot be counted down from.
            const __m256i cut_off =
                _mm256_cmpeq_epi16(_mm256_max_epi16(a, b), _mm256_set1_epi16(INT16_MAX));
            for (const int32_t end = _mm256_testz_si256(cut_off, cut_off) ? count : j + 1; j < end;
                 j++, out += area) {
                const __m256i both = _mm256_packs_epi16(ramp_of(a, steep_a), ramp_of(b, steep_b));
                _mm256_storeu_si256((__m256i *)out, _mm256_xor_si256(both, _mm256_set1_epi8(-128)));
                a = _mm256_subs_epi16(a, cell), b = _mm256_subs_epi16(b, cell);
            }
        }
    }
}
