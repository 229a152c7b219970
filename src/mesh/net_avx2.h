// net_avx2.h: reads and writes vertices eight at a time. Only for files that are built for AVX2.
#ifndef KS_NET_AVX2_H
#define KS_NET_AVX2_H

#include <immintrin.h>
#include <string.h>

#include "mesh/net.h"

static inline __m256i ks_broadcast_word(const void *at) {
    int32_t word;
    memcpy(&word, at, sizeof word);
    return _mm256_set1_epi32(word);
}

// The 32 bits at `base + at[i]`, for eight offsets. Broadcasts and blends beat both a gather and
// inserts.
#define KS_PICK_EIGHT(base, at)                                                                    \
    _mm256_blend_epi32(KS_PICK_FOUR(base, at), KS_PICK_FOUR(base, (at) + 4), 0xf0)
#define KS_PICK_FOUR(base, at)                                                                     \
    _mm256_blend_epi32(KS_PICK_TWO(base, at), KS_PICK_TWO(base, (at) + 2), 0xcc)
#define KS_PICK_TWO(base, at)                                                                      \
    _mm256_blend_epi32(ks_broadcast_word((base) + (at)[0]), ks_broadcast_word((base) + (at)[1]),   \
                       0xaa)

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

// Four words of each of eight items, from one vector a word.
static inline void ks_store_fours(__m256i a, __m256i b, __m256i c, __m256i d, void *items) {
    __m256i *out = items;
    const __m256i ab_low = _mm256_unpacklo_epi32(a, b), ab_high = _mm256_unpackhi_epi32(a, b);
    const __m256i cd_low = _mm256_unpacklo_epi32(c, d), cd_high = _mm256_unpackhi_epi32(c, d);
    const __m256i v04 = _mm256_unpacklo_epi64(ab_low, cd_low),
                  v15 = _mm256_unpackhi_epi64(ab_low, cd_low);
    const __m256i v26 = _mm256_unpacklo_epi64(ab_high, cd_high),
                  v37 = _mm256_unpackhi_epi64(ab_high, cd_high);
    _mm256_storeu_si256(out, _mm256_permute2x128_si256(v04, v15, 0x20));
    _mm256_storeu_si256(out + 1, _mm256_permute2x128_si256(v26, v37, 0x20));
    _mm256_storeu_si256(out + 2, _mm256_permute2x128_si256(v04, v15, 0x31));
    _mm256_storeu_si256(out + 3, _mm256_permute2x128_si256(v26, v37, 0x31));
}

#endif
