// bits_avx2.c: the signs of two rows, or a flood through a whole slice, in one vector.
#include <immintrin.h>

#include "pieces/bits.h"

static inline uint64_t two_rows(const uint8_t *row, int32_t stride) {
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_loadu2_m128i((const __m128i *)(row + stride), (const __m128i *)row));
}

void ks_bits_keep_solid_avx2(ks_bits *bits, const uint8_t *values, int32_t stride, int32_t area) {
    for (int32_t y = 0; y < KS_CHUNK; y++, values += area)
        for (int32_t i = 0; i < KS_SLICE_WORDS; i++)
            bits->words[y * KS_SLICE_WORDS + i] &= two_rows(values + 4 * i * stride, stride) |
                                                   two_rows(values + (4 * i + 2) * stride, stride)
                                                       << 32;
}

// A slice with the neighbours of its bits along x and z.
static inline __m256i spread(__m256i slice) {
    const __m256i north =
                      _mm256_alignr_epi8(_mm256_permute2x128_si256(slice, slice, 0x81), slice, 2),
                  south =
                      _mm256_alignr_epi8(slice, _mm256_permute2x128_si256(slice, slice, 0x08), 14);
    return _mm256_or_si256(
        _mm256_or_si256(_mm256_slli_epi16(slice, 1), _mm256_srli_epi16(slice, 1)),
        _mm256_or_si256(_mm256_or_si256(north, south), slice));
}

// Sweeps up and down in turn, with two steps across each slice and no branch within a sweep.
void ks_bits_flood_avx2(ks_bits *open, ks_bits *found) {
    __m256i *const opens = (__m256i *)open->words, *const founds = (__m256i *)found->words;
    __m256i beside = _mm256_setzero_si256();
    for (int32_t i = 0; i < KS_CHUNK_WORDS; i++) found->words[i] &= open->words[i];
    for (int32_t y = 0, step = 1;; step = -step, y += step) {
        __m256i taken = _mm256_setzero_si256(), left = taken;
        for (; y >= 0 && y < KS_CHUNK; y += step) {
            const __m256i was = _mm256_loadu_si256(opens + y), had = _mm256_loadu_si256(founds + y);
            const __m256i ground = _mm256_or_si256(was, had);
            beside = _mm256_and_si256(_mm256_or_si256(beside, had), ground);
            beside = _mm256_and_si256(spread(_mm256_and_si256(spread(beside), ground)), ground);
            _mm256_storeu_si256(founds + y, beside);
            _mm256_storeu_si256(opens + y, _mm256_andnot_si256(beside, was));
            taken = _mm256_or_si256(taken, _mm256_and_si256(beside, was));
            left = _mm256_or_si256(left, _mm256_andnot_si256(beside, was));
        }
        if (_mm256_testz_si256(taken, taken) || _mm256_testz_si256(left, left)) return;
    }
}
