// net_avx2.h: reads vertices eight at a time. Only for files that are built for AVX2.
#ifndef KS_NET_AVX2_H
#define KS_NET_AVX2_H

#include <immintrin.h>

#include "mesh/net.h"

// Each lane gets a vertex's x under its y, and its z under its flags.
static inline void ks_load_places(const ks_vertex *vertices, __m256i *xy, __m256i *z_flags) {
    __m256i pairs[4];
    for (int32_t i = 0; i < 4; i++)
        pairs[i] = _mm256_loadu2_m128i((const __m128i *)(vertices + i + 4),
                                       (const __m128i *)(vertices + i));
    const __m256i low = _mm256_unpacklo_epi32(pairs[0], pairs[1]),
                  high = _mm256_unpacklo_epi32(pairs[2], pairs[3]);
    *xy = _mm256_unpacklo_epi64(low, high);
    *z_flags = _mm256_unpackhi_epi64(low, high);
}

#endif
