// collider_avx2.c: the builder's kernels, with a whole box or quad in one register.
#include <immintrin.h>
#include <string.h>

#include "collide/collider.h"

static inline __m128i load(const void *from) {
    return _mm_loadu_si128((const __m128i *)from);
}
static inline __m128i load_half(const void *from) {
    return _mm_loadl_epi64((const __m128i *)from);
}

// Two vertices a step. With an odd count the last is done twice, into the spare corner.
static void make_corners(const ks_surface *surface, ks_corner *corners) {
    const uint32_t count = surface->net.own_count;
    const __m256i twice = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 2, 4, 0, 2, 4, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1));
    const __m256i flip = _mm256_setr_epi64x(0xffffff000000, 0, 0xffffff000000, 0);
    const __m256i low_bits = _mm256_setr_epi64x(0x03ff03ff03ff, 0, 0x03ff03ff03ff, 0);
    const __m256i factors = _mm256_setr_epi64x(0x001004000001, 0, 0x001004000001, 0);
    for (uint32_t i = 0; i < count; i += 2) {
        const uint32_t next = i + 1 < count ? i + 1 : i;
        const __m256i both = _mm256_setr_m128i(load_half(&surface->net.vertices[i]),
                                               load_half(&surface->net.vertices[next]));
        const __m256i boxes = _mm256_xor_si256(
            _mm256_shuffle_epi8(_mm256_srli_epi16(both, KS_BOX_SHIFT), twice), flip);
        // x + 1024 y in the first word and 16 z in the second, whose low half moves up to meet it.
        const __m256i sums = _mm256_madd_epi16(_mm256_and_si256(both, low_bits), factors);
        const __m256i packed =
            _mm256_or_si256(sums, _mm256_slli_epi32(_mm256_srli_epi64(sums, 32), 16));
        _mm256_storeu_si256((__m256i *)(corners + i), _mm256_unpacklo_epi64(boxes, packed));
        corners[i].material = surface->mixes[i].ids[0];
        corners[i + 1].material = surface->mixes[next].ids[0];
    }
}

void ks_bin_quads_avx2(const ks_surface *surface, uint32_t count, ks_sorting *sorting) {
    const ks_corner *corners = sorting->corners;
    const ks_quad *quads = surface->net.quads;
    uint16_t *keys = sorting->keys;
    make_corners(surface, sorting->corners);
    for (uint32_t i = 0; i < count; i++) {
        const uint16_t *at = quads[i].corners;
        const __m128i box =
            _mm_min_epu8(_mm_min_epu8(load(corners + at[0]), load(corners + at[1])),
                         _mm_min_epu8(load(corners + at[2]), load(corners + at[3])));
        ks_box8 bytes;
        _mm_storel_epi64((__m128i *)&bytes, box);
        const uint32_t key = ks_leaf_key(bytes);
        keys[i] = (uint16_t)key;
        sorting->counts[key]++;
        _mm_storel_epi64((__m128i *)&sorting->boxes[key],
                         _mm_min_epu8(box, load_half(&sorting->boxes[key])));
    }
}

ks_box8 ks_join_boxes_avx2(const ks_box8 *boxes, ks_branch *branch) {
    const __m128i mix = _mm_setr_epi8(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15);
    const __m128i a = load(boxes), b = load(boxes + 2), c = load(boxes + 4), d = load(boxes + 6);
    const __m128i pairs[4] = {_mm_shuffle_epi8(a, mix), _mm_shuffle_epi8(b, mix),
                              _mm_shuffle_epi8(c, mix), _mm_shuffle_epi8(d, mix)};
    const __m128i first = _mm_unpacklo_epi16(pairs[0], pairs[1]),
                  second = _mm_unpacklo_epi16(pairs[2], pairs[3]);
    _mm_storeu_si128((__m128i *)branch->rows[0], _mm_unpacklo_epi32(first, second));
    _mm_storeu_si128((__m128i *)branch->rows[2], _mm_unpackhi_epi32(first, second));
    _mm_storeu_si128((__m128i *)branch->rows[4],
                     _mm_unpacklo_epi32(_mm_unpackhi_epi16(pairs[0], pairs[1]),
                                        _mm_unpackhi_epi16(pairs[2], pairs[3])));
    const __m128i two = _mm_min_epu8(_mm_min_epu8(a, b), _mm_min_epu8(c, d));
    ks_box8 all;
    _mm_storel_epi64((__m128i *)&all, _mm_min_epu8(two, _mm_srli_si128(two, 8)));
    return all;
}

void ks_place_quads_avx2(const ks_net *net, uint32_t count, ks_sorting *sorting, uint8_t *root) {
    const ks_corner *corners = sorting->corners;
    const uint16_t *keys = sorting->keys;
    const ks_quad *quads = net->quads;
    const uint8_t *styles = net->styles;
    const __m128i low_bytes = _mm_set1_epi32(0x0c080400);
    for (uint32_t i = 0; i < count; i++) {
        const uint16_t *at = quads[i].corners;
        const __m128i first = _mm_unpackhi_epi32(load(corners + at[0]), load(corners + at[1])),
                      second = _mm_unpackhi_epi32(load(corners + at[2]), load(corners + at[3]));
        const int32_t materials =
            _mm_cvtsi128_si32(_mm_shuffle_epi8(_mm_unpackhi_epi64(first, second), low_bytes));
        const uint32_t key = keys[i];
        ks_patch *patch = (ks_patch *)(root + sorting->firsts[key >> 3]) + sorting->counts[key]++;
        _mm_storeu_si128((__m128i *)patch->corners, _mm_unpacklo_epi64(first, second));
        memcpy(patch->materials, &materials, sizeof materials);
        if (styles) ks_patch_style(patch, styles[i]);
    }
}
