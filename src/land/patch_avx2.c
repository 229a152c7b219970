// patch_avx2.c: eight columns span at most eight quads, so a shuffle does the work of a gather.
#include <immintrin.h>

#include "land/patch.h"

static inline __m256 pick(const float *from, __m256i which) {
    return _mm256_permutevar8x32_ps(_mm256_loadu_ps(from), which);
}

void ks_trace_avx2(const ks_patch_row *row, const ks_patch_columns *columns, ks_patch_line *line) {
    for (int32_t i = 0; i < columns->count; i += 8) {
        const int32_t q = columns->quad[i];
        const __m256i which = _mm256_sub_epi32(
            _mm256_loadu_si256((const __m256i *)(columns->quad + i)), _mm256_set1_epi32(q));
        const __m256 rise = _mm256_loadu_ps(columns->rise + i), h = pick(row->heights + q, which),
                     south = pick(row->south + q, which);
        __m256 gain = _mm256_mul_ps(_mm256_sub_ps(pick(row->heights + q + 1, which), h), rise);
        gain = _mm256_add_ps(
            gain, _mm256_mul_ps(pick(row->east + q, which), _mm256_loadu_ps(columns->leave + i)));
        gain = _mm256_add_ps(gain, _mm256_mul_ps(pick(row->east + q + 1, which),
                                                 _mm256_loadu_ps(columns->arrive + i)));
        _mm256_storeu_ps(line->height + i, _mm256_add_ps(h, gain));
        _mm256_storeu_ps(
            line->slope + i,
            _mm256_add_ps(
                south, _mm256_mul_ps(_mm256_sub_ps(pick(row->south + q + 1, which), south), rise)));
    }
}
