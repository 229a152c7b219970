// kernels_avx2.c: the same arithmetic as kernels.c, in the same order, eight vertices at once.
#include <immintrin.h>

#include "tools/landscape/kernel_loops.h"

static inline __m256 curve_of(karst_curve curve, __m256 t) {
    const __m256 one = _mm256_set1_ps(1.0F), s = _mm256_sub_ps(one, t);
    switch (curve) {
    case KARST_CURVE_SMOOTH:
        return _mm256_mul_ps(_mm256_mul_ps(s, s), _mm256_add_ps(one, _mm256_add_ps(t, t)));
    case KARST_CURVE_SPHERICAL: return _mm256_sqrt_ps(_mm256_sub_ps(one, _mm256_mul_ps(t, t)));
    case KARST_CURVE_TIP:
        return _mm256_sub_ps(one, _mm256_sqrt_ps(_mm256_sub_ps(one, _mm256_mul_ps(s, s))));
    default: return s;
    }
}

// Column by column, so that the distance along x is worked out once.
void ks_circle_avx2(const ks_circle *circle, float *weights) {
    const ks_circle c = *circle;
    const __m256 inner = _mm256_set1_ps(c.inner), per_band = _mm256_set1_ps(c.per_band);
    const __m256 gain = _mm256_set1_ps(c.gain), one = _mm256_set1_ps(1.0F);
    for (int32_t top = 0; top < c.rect.height; top += KS_TILE) {
        const int32_t rows = ks_min(KS_TILE, c.rect.height - top);
        float *band = weights + (ptrdiff_t)top * c.rect.width, dz[KS_TILE], dz2[KS_TILE];
        for (int32_t z = 0; z < rows; z++) {
            dz[z] = (float)(c.rect.z + top + z) * c.spacing_z - c.centre_z;
            dz2[z] = dz[z] * dz[z];
        }
        int32_t x = 0;
        for (; x + 8 <= c.rect.width; x += 8) {
            const __m256 columns = _mm256_cvtepi32_ps(_mm256_add_epi32(
                _mm256_set1_epi32(c.rect.x + x), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
            const __m256 dx = _mm256_sub_ps(_mm256_mul_ps(columns, _mm256_set1_ps(c.spacing_x)),
                                            _mm256_set1_ps(c.centre_x));
            const __m256 dx2 = _mm256_mul_ps(dx, dx);
            for (int32_t z = 0; z < rows; z++) {
                const __m256 far = _mm256_sqrt_ps(_mm256_add_ps(dx2, _mm256_set1_ps(dz2[z])));
                const __m256 t = _mm256_mul_ps(_mm256_sub_ps(far, inner), per_band);
                const __m256 held = _mm256_min_ps(_mm256_max_ps(t, _mm256_setzero_ps()), one);
                _mm256_storeu_ps(band + z * c.rect.width + x,
                                 _mm256_mul_ps(curve_of(c.curve, held), gain));
            }
        }
        for (; x < c.rect.width; x++)
            for (int32_t z = 0; z < rows; z++)
                band[z * c.rect.width + x] = ks_circle_at(&c, c.rect.x + x, dz[z]);
    }
}

// Moves eight heights. Gives -1 in the lanes that needed no clamping.
static inline __m256i move_eight(__m256 change, const uint16_t *from, float *fractions,
                                 uint16_t *to) {
    __m256 total = _mm256_min_ps(_mm256_max_ps(change, _mm256_set1_ps(-KS_MAX_CHANGE)),
                                 _mm256_set1_ps(KS_MAX_CHANGE));
    if (fractions) total = _mm256_add_ps(total, _mm256_loadu_ps(fractions));
    const __m256i whole = _mm256_cvtps_epi32(total);
    if (fractions) _mm256_storeu_ps(fractions, _mm256_sub_ps(total, _mm256_cvtepi32_ps(whole)));
    const __m256i moved =
        _mm256_add_epi32(_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from)), whole);
    _mm_storeu_si128((__m128i *)to, _mm_packus_epi32(_mm256_castsi256_si128(moved),
                                                     _mm256_extracti128_si256(moved, 1)));
    return _mm256_cmpeq_epi32(_mm256_srli_epi32(moved, 16), _mm256_setzero_si256());
}

// `inside` is the sum of what move_eight() gave for `count` heights.
static inline uint32_t count_clamped(__m256i inside, int32_t count) {
    int32_t lanes[8];
    _mm256_storeu_si256((__m256i *)lanes, inside);
    for (int32_t i = 0; i < 8; i++) count += lanes[i];
    return (uint32_t)count;
}

uint32_t ks_move_heights_avx2(const float *changes, float gain, int32_t width, int32_t rows,
                              float *fractions, uint16_t *heights) {
    const __m256 gains = _mm256_set1_ps(gain);
    __m256i inside = _mm256_setzero_si256();
    for (int32_t z = 0; z < rows; z++) {
        for (int32_t x = 0; x < width; x += 8) {
            const int32_t at = z * KS_TILE + x;
            const __m256 change = _mm256_mul_ps(_mm256_loadu_ps(changes + z * width + x), gains);
            inside = _mm256_add_epi32(
                inside,
                move_eight(change, heights + at, fractions ? fractions + at : NULL, heights + at));
        }
    }
    return count_clamped(inside, width * rows);
}

// Pressing works out a tile's steps in strips of 16 columns, while the tile is on its way from
// memory, and then adds them. Only the rows of a strip that cross the brush's fading ring need
// square roots.

#define STRIP 16
#define LINE_HEIGHTS 32 // In one cache line.

typedef struct sixteen {
    __m256 half[2];
} sixteen;

typedef struct strip {
    sixteen dx2, pressures;
    __m256 inner, per_band, gain;
    float *fractions; // These two are at the top of the strip.
    int16_t *steps;
} strip;

static inline sixteen distances(const strip *s, float dz2) {
    return (sixteen){{_mm256_sqrt_ps(_mm256_add_ps(s->dx2.half[0], _mm256_set1_ps(dz2))),
                      _mm256_sqrt_ps(_mm256_add_ps(s->dx2.half[1], _mm256_set1_ps(dz2)))}};
}

static KS_ALWAYS_INLINE sixteen fade(const strip *s, karst_curve curve, sixteen far) {
    for (int32_t i = 0; i < 2; i++) {
        const __m256 t = _mm256_mul_ps(_mm256_sub_ps(far.half[i], s->inner), s->per_band);
        far.half[i] = curve_of(
            curve, _mm256_min_ps(_mm256_max_ps(t, _mm256_setzero_ps()), _mm256_set1_ps(1.0F)));
    }
    return far;
}

static KS_ALWAYS_INLINE void take_steps(const strip *s, bool fractions, sixteen faded, int32_t z) {
    __m256i whole[2];
    for (int32_t i = 0; i < 2; i++) {
        __m256 total = _mm256_mul_ps(_mm256_mul_ps(faded.half[i], s->pressures.half[i]), s->gain);
        float *kept = fractions ? s->fractions + z * KS_TILE + 8 * i : NULL;
        if (fractions) total = _mm256_add_ps(total, _mm256_loadu_ps(kept));
        whole[i] = _mm256_cvtps_epi32(total);
        if (fractions) _mm256_storeu_ps(kept, _mm256_sub_ps(total, _mm256_cvtepi32_ps(whole[i])));
    }
    _mm256_store_si256((__m256i *)(s->steps + z * KS_TILE), _mm256_packs_epi32(whole[0], whole[1]));
}

// A bit for each row whose `dz2` is below a limit.
static inline uint64_t rows_below(const float *dz2, float limit) {
    uint64_t rows = 0;
    for (int32_t z = 0; z < KS_TILE; z += 8)
        rows |= (uint64_t)(uint32_t)_mm256_movemask_ps(
                    _mm256_cmp_ps(_mm256_loadu_ps(dz2 + z), _mm256_set1_ps(limit), _CMP_LT_OQ))
                << z;
    return rows;
}

// The two tiles, and how much of them has been sent for.
typedef struct arrival {
    const uint16_t *from, *to;
    int32_t next;
} arrival;

// One row's chain of operations is too long for the processor to start on the next. So three rows
// are in hand at once, each at its own stage (software pipelining).
static KS_ALWAYS_INLINE void press_ring(const strip *s, karst_curve curve, bool fractions,
                                        const float *dz2, int32_t first, int32_t end,
                                        arrival *tiles) {
    if (first == end) return;
    sixteen faded = fade(s, curve, distances(s, dz2[first])), far = distances(s, dz2[first + 1]);
    for (int32_t z = first; z < end; z++) {
        for (int32_t at = tiles->next; at < tiles->next + KS_TILE; at += LINE_HEIGHTS)
            KS_PREFETCH(tiles->from + at), KS_PREFETCH(tiles->to + at);
        tiles->next = ks_min(tiles->next + KS_TILE, KS_TILE_AREA - KS_TILE);
        take_steps(s, fractions, faded, z);
        faded = fade(s, curve, far);
        far = distances(s, dz2[z + 2]);
    }
}

// The steps are in the order in which packing leaves them. Gives how many heights were clamped.
static uint32_t add_steps(const uint16_t *from, const int16_t *steps, uint16_t *to) {
    const __m256i flip = _mm256_set1_epi16(INT16_MIN); // Makes a saturating sum unsigned.
    __m256i inside = _mm256_setzero_si256();
    for (int32_t i = 0; i < KS_TILE_AREA; i += STRIP) {
        const __m256i by = _mm256_permute4x64_epi64(_mm256_load_si256((const __m256i *)(steps + i)),
                                                    0xd8),
                      was = _mm256_xor_si256(_mm256_loadu_si256((const __m256i *)(from + i)), flip);
        const __m256i held = _mm256_adds_epi16(was, by);
        inside = _mm256_add_epi16(inside, _mm256_cmpeq_epi16(held, _mm256_add_epi16(was, by)));
        _mm256_storeu_si256((__m256i *)(to + i), _mm256_xor_si256(held, flip));
    }
    return count_clamped(_mm256_madd_epi16(inside, _mm256_set1_epi16(1)), KS_TILE_AREA);
}

// Called with a constant `curve` where speed matters most.
static KS_ALWAYS_INLINE uint32_t press_tile(const ks_press *press, karst_curve curve,
                                            const uint16_t *from, float *fractions, uint16_t *to) {
    const ks_circle c = press->circle;
    const karst_rect part = press->within;
    _Alignas(32) int16_t steps[KS_TILE_AREA] = {0};

    // Work out what depends only on the column, or only on the row.
    float dx2[KS_TILE], pressures[KS_TILE], dz2[KS_TILE + 8];
    for (int32_t x = 0; x < KS_TILE; x++) {
        const float dx = (float)(c.rect.x + x) * c.spacing_x - c.centre_x;
        dx2[x] = dx * dx;
        pressures[x] = (uint32_t)(x - part.x) < (uint32_t)part.width ? c.gain : 0.0F;
    }
    for (int32_t z = 0; z < KS_TILE + 8; z++) {
        const float dz = (float)(c.rect.z + z) * c.spacing_z - c.centre_z;
        dz2[z] = dz * dz;
    }

    const ks_ring ring = ks_ring_of(&c);
    const uint64_t rows = UINT64_MAX >> (KS_TILE - part.height) << part.z;
    const sixteen full = {{_mm256_set1_ps(1.0F), _mm256_set1_ps(1.0F)}};
    arrival tiles = {from, to, 0};
    for (int32_t x = part.x & -STRIP; x < part.x + part.width; x += STRIP) {
        // A strip's farthest column is one of its ends, and so is its nearest, unless it holds the
        // centre.
        const float west = dx2[x], east = dx2[x + STRIP - 1];
        const bool central = c.rect.x + x <= 1 && c.rect.x + x + STRIP >= 0;
        const float nearest = central ? 0.0F : west < east ? west : east;
        const uint64_t reached = rows & rows_below(dz2, ring.outer2 - nearest),
                       level = reached & rows_below(dz2, ring.inner2 - (west > east ? west : east));
        if (!reached) continue;

        // Going down it, the ring comes before and after the rows of full weight.
        const strip s = {{{_mm256_loadu_ps(dx2 + x), _mm256_loadu_ps(dx2 + x + 8)}},
                         {{_mm256_loadu_ps(pressures + x), _mm256_loadu_ps(pressures + x + 8)}},
                         _mm256_set1_ps(c.inner),
                         _mm256_set1_ps(c.per_band),
                         _mm256_set1_ps(press->gain),
                         fractions ? fractions + x : NULL,
                         steps + x};
        const int32_t first = ks_lowest_bit(reached), end = first + ks_popcount(reached);
        const int32_t top = level ? ks_lowest_bit(level) : end, bottom = top + ks_popcount(level);
        press_ring(&s, curve, fractions != NULL, dz2, first, top, &tiles);
        for (int32_t z = top; z < bottom; z++) take_steps(&s, fractions != NULL, full, z);
        press_ring(&s, curve, fractions != NULL, dz2, bottom, end, &tiles);
    }
    return add_steps(from, steps, to);
}

uint32_t ks_press_tile_avx2(const ks_press *press, const uint16_t *from, float *fractions,
                            uint16_t *to) {
    const karst_curve curve = press->circle.curve;
    if (curve != KARST_CURVE_SMOOTH) return press_tile(press, curve, from, fractions, to);
    return fractions ? press_tile(press, KARST_CURVE_SMOOTH, from, fractions, to)
                     : press_tile(press, KARST_CURVE_SMOOTH, from, NULL, to);
}

void ks_smooth_avx2(const uint16_t *values, int32_t width, int32_t rows, int32_t reach,
                    int32_t *sums, float *weights) {
    ks_smooth_loops(values, width, rows, reach, sums, weights);
}

void ks_slide_avx2(const int32_t *heights, const float *rates, int32_t stride, int32_t count,
                   ks_talus talus, int32_t *next) {
    ks_slide_loops(heights, rates, stride, count, talus, next);
}
