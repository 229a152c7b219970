// kernels_avx2.c: a brush's depths a row at a time, and yields 32 samples at a time.
#include <immintrin.h>

#include "tools/volume/kernels.h"

#define VECTORS (KS_BRICK_SAMPLES / 32)

static inline __m256 square(__m256 v) {
    return _mm256_mul_ps(v, v);
}

static inline __m256 rounded_depth(__m256 radius, __m256 u, __m256 v, __m256 w) {
    const __m256 zero = _mm256_setzero_ps();
    const __m256 sum =
        _mm256_add_ps(_mm256_add_ps(square(_mm256_max_ps(u, zero)), square(_mm256_max_ps(v, zero))),
                      square(_mm256_max_ps(w, zero)));
    const __m256 within = _mm256_min_ps(_mm256_max_ps(_mm256_max_ps(u, v), w), zero);
    return _mm256_sub_ps(radius, _mm256_add_ps(_mm256_sqrt_ps(sum), within));
}

typedef struct slice {
    __m256 places[3][KS_BRICK], low[3], high[3], radius;
} slice;

static inline __m256 beyond(const slice *s, int32_t axis, int32_t z) {
    const __m256 place = s->places[axis][z];
    return _mm256_max_ps(_mm256_sub_ps(s->low[axis], place), _mm256_sub_ps(place, s->high[axis]));
}

static inline __m256i row(const slice *s, int32_t z, bool flat_ends) {
    const __m256 u = beyond(s, 0, z), v = beyond(s, 1, z), w = beyond(s, 2, z);
    __m256 depth;
    if (flat_ends) {
        const __m256 out =
            _mm256_sub_ps(_mm256_sqrt_ps(_mm256_add_ps(square(u), square(v))), s->radius);
        depth = rounded_depth(_mm256_setzero_ps(), out, w, _mm256_set1_ps(-HUGE_VALF));
    } else {
        depth = rounded_depth(s->radius, u, v, w);
    }
    return _mm256_cvttps_epi32(_mm256_floor_ps(_mm256_mul_ps(depth, _mm256_set1_ps(64.0F))));
}

void ks_depths_avx2(const ks_shape_frame *frame, int16_t *depths) {
    const __m256 xs = _mm256_setr_ps(0.0F, 1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 6.0F, 7.0F);
    const bool flat_ends = frame->flat_ends;
    slice s;
    s.radius = _mm256_set1_ps(frame->radius);
    for (int32_t a = 0; a < 3; a++)
        for (int32_t z = 0; z < KS_BRICK; z++)
            s.places[a][z] = _mm256_add_ps(_mm256_mul_ps(xs, _mm256_set1_ps(frame->step[a][0])),
                                           _mm256_set1_ps((float)z * frame->step[a][2]));
    for (int32_t y = 0; y < KS_BRICK; y++) {
        for (int32_t a = 0; a < 3; a++) {
            s.low[a] = _mm256_set1_ps(frame->low[a] - (float)y * frame->step[a][1]);
            s.high[a] = _mm256_set1_ps(frame->high[a] - (float)y * frame->step[a][1]);
        }
        for (int32_t z = 0; z < KS_BRICK; z += 2, depths += 16) {
            const __m256i both =
                _mm256_packs_epi32(row(&s, z, flat_ends), row(&s, z + 1, flat_ends));
            _mm256_storeu_si256((__m256i *)depths, _mm256_permute4x64_epi64(both, 0xd8));
        }
    }
}

static inline __m256i load(const uint8_t *plane, int32_t vector) {
    return _mm256_loadu_si256((const __m256i *)plane + vector);
}

// clamp(2 v - 191, 0, 128)
static inline __m256i volume(__m256i values) {
    const __m256i over = _mm256_subs_epu8(values, _mm256_set1_epi8(95));
    const __m256i twice = _mm256_subs_epu8(_mm256_adds_epu8(over, over), _mm256_set1_epi8(1));
    return _mm256_min_epu8(twice, _mm256_set1_epi8(-128));
}

static inline uint32_t zeros(__m256i bytes) {
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()));
}

// A brick holds few materials, so each takes one pass, which strikes its samples out of `volumes`.
static void add_up(__m256i *volumes, const uint8_t *materials, int64_t sign, int64_t *change) {
    for (int32_t first = 0; first < VECTORS;) {
        const uint32_t waiting = ~zeros(volumes[first]);
        if (!waiting) {
            first++;
            continue;
        }
        const uint8_t id = materials[first * 32 + ks_lowest_bit(waiting)];
        const __m256i wanted = _mm256_set1_epi8((char)id);
        __m256i sums = _mm256_setzero_si256();
        for (int32_t i = first; i < VECTORS; i++) {
            const __m256i part =
                _mm256_and_si256(volumes[i], _mm256_cmpeq_epi8(load(materials, i), wanted));
            sums = _mm256_add_epi64(sums, _mm256_sad_epu8(part, _mm256_setzero_si256()));
            volumes[i] = _mm256_xor_si256(volumes[i], part);
        }
        const __m128i half =
            _mm_add_epi64(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
        change[id] += sign * (_mm_cvtsi128_si64(half) + _mm_extract_epi64(half, 1));
    }
}

void ks_compare_avx2(const ks_samples *before, const ks_samples *after, ks_tally *tally) {
    __m256i lost[VECTORS], gained[VECTORS];
    int32_t changed = 0;
    for (int32_t i = 0; i < VECTORS; i++) {
        const __m256i was = load(before->value, i), is = load(after->value, i);
        const __m256i kept = _mm256_cmpeq_epi8(load(before->material, i), load(after->material, i));
        const __m256i empty = _mm256_cmpeq_epi8(is, _mm256_setzero_si256());
        const __m256i same =
            _mm256_and_si256(_mm256_cmpeq_epi8(was, is), _mm256_or_si256(kept, empty));
        changed += ks_popcount(~(uint32_t)_mm256_movemask_epi8(same));
        const __m256i had = volume(was), has = volume(is);
        const __m256i common = _mm256_and_si256(_mm256_min_epu8(had, has), kept);
        lost[i] = _mm256_sub_epi8(had, common);
        gained[i] = _mm256_sub_epi8(has, common);
    }
    if (!changed) return;
    tally->samples += (uint64_t)changed;
    add_up(lost, before->material, -1, tally->change);
    add_up(gained, after->material, 1, tally->change);
}

void ks_solid_bits_avx2(const uint8_t *values, uint64_t bits[KS_BRICK]) {
    for (int32_t y = 0; y < KS_BRICK; y++)
        bits[y] = (uint32_t)_mm256_movemask_epi8(load(values, 2 * y)) |
                  (uint64_t)(uint32_t)_mm256_movemask_epi8(load(values, 2 * y + 1)) << 32;
}
