// parts_avx2.c: compares the ids of eight mixes with a palette at once.
#include <immintrin.h>

#include "node/parts.h"

uint32_t ks_skip_known_avx2(const ks_mix *mixes, uint32_t first, uint32_t end,
                            const uint8_t palette[4]) {
    for (; first + 8 <= end; first += 8) {
        const __m256i ids = _mm256_castps_si256(_mm256_shuffle_ps(
            _mm256_loadu_ps((const float *)(const void *)(mixes + first)),
            _mm256_loadu_ps((const float *)(const void *)(mixes + first + 4)), 0x88));
        __m256i known = _mm256_cmpeq_epi8(ids, _mm256_setzero_si256());
        for (int32_t i = 0; i < 4; i++)
            known =
                _mm256_or_si256(known, _mm256_cmpeq_epi8(ids, _mm256_set1_epi8((char)palette[i])));
        if (_mm256_movemask_epi8(known) != -1) break;
    }
    return ks_skip_known_plain(mixes, first, end, palette);
}
