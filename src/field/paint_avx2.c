// paint_avx2.c: eight points lie among at most sixteen vertices, so a shuffle picks theirs.
#include <immintrin.h>

#include "field/paint.h"

static inline __m256i blend(__m256i a, __m256i b, __m256i share) {
    const __m256i sum = _mm256_add_epi16(_mm256_mullo_epi16(_mm256_sub_epi16(b, a), share),
                                         _mm256_slli_epi16(a, 8));
    return _mm256_srli_epi16(_mm256_add_epi16(sum, _mm256_set1_epi16(128)), 8);
}

// A shuffle that widens the chosen bytes, which count from `first` in each half.
static inline __m256i picks(const uint8_t *vertices, const uint8_t *first) {
    const __m256i chosen = _mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)vertices));
    const __m256i from = _mm256_set_m128i(_mm_set1_epi16(first[8]), _mm_set1_epi16(first[0]));
    return _mm256_or_si256(_mm256_sub_epi16(chosen, from), _mm256_set1_epi16(INT16_MIN));
}

// Goes down the grid in strips of 16 columns. The last overlaps the one before.
void ks_spread_avx2(const ks_spreading *s, const uint8_t *vertices, uint16_t *weights) {
    const int32_t stride = s->stride, height = s->height;
    const int32_t vertex_stride = s->vertex_stride, row_count = s->south[height - 1] + 1;
    for (int32_t next = 0; next < stride; next += 16) {
        const int32_t i = ks_min(next, stride - 16);
        const __m256i west = picks(s->west + i, s->west + i),
                      east = picks(s->east + i, s->west + i);
        const __m256i eastward = _mm256_loadu_si256((const __m256i *)(s->eastward + i));
        const uint8_t *low = vertices + s->west[i], *high = vertices + s->west[i + 8];
        __m256i rows[2 * KS_WINDOW];
        for (int32_t j = 0; j < row_count; j++, low += vertex_stride, high += vertex_stride) {
            const __m256i row = _mm256_loadu2_m128i((const __m128i *)high, (const __m128i *)low);
            rows[j] =
                blend(_mm256_shuffle_epi8(row, west), _mm256_shuffle_epi8(row, east), eastward);
        }
        for (int32_t j = 0; j < height; j++)
            _mm256_storeu_si256((__m256i *)(weights + j * stride + i),
                                blend(rows[s->north[j]], rows[s->south[j]],
                                      _mm256_set1_epi16((int16_t)s->southward[j])));
    }
}
