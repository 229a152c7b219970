// bits_neon.c: the signs of four rows a step, and a flood with a slice in two vectors.
#include <arm_neon.h>

#include "mesh/signs_neon.h"
#include "pieces/bits.h"

void ks_bits_keep_solid_neon(ks_bits *bits, const uint8_t *values, int32_t stride, int32_t area) {
    for (int32_t y = 0; y < KS_CHUNK; y++, values += area)
        for (int32_t i = 0; i < KS_SLICE_WORDS; i++)
            bits->words[y * KS_SLICE_WORDS + i] &=
                ks_signs_of_runs(values + 4 * i * stride, stride);
}

// Eight rows of 16 samples in each half.
typedef struct slice {
    uint16x8_t north, south;
} slice;

static inline slice load(const uint16_t *rows) {
    return (slice){vld1q_u16(rows), vld1q_u16(rows + 8)};
}

static inline void store(uint16_t *rows, slice s) {
    vst1q_u16(rows, s.north);
    vst1q_u16(rows + 8, s.south);
}

static inline slice either(slice a, slice b) {
    return (slice){vorrq_u16(a.north, b.north), vorrq_u16(a.south, b.south)};
}

static inline slice both(slice a, slice b) {
    return (slice){vandq_u16(a.north, b.north), vandq_u16(a.south, b.south)};
}

static inline slice without(slice a, slice b) {
    return (slice){vbicq_u16(a.north, b.north), vbicq_u16(a.south, b.south)};
}

static inline bool is_empty(slice s) {
    const uint64x2_t words = vreinterpretq_u64_u16(vorrq_u16(s.north, s.south));
    return !(vgetq_lane_u64(words, 0) | vgetq_lane_u64(words, 1));
}

// Eight rows with the neighbours of their bits along x, and along z as far as the rows around them.
static inline uint16x8_t spread_half(uint16x8_t before, uint16x8_t rows, uint16x8_t after) {
    const uint16x8_t along_x = vorrq_u16(vshlq_n_u16(rows, 1), vshrq_n_u16(rows, 1)),
                     along_z = vorrq_u16(vextq_u16(before, rows, 7), vextq_u16(rows, after, 1));
    return vorrq_u16(rows, vorrq_u16(along_x, along_z));
}

static inline slice spread(slice s) {
    const uint16x8_t none = vdupq_n_u16(0);
    return (slice){spread_half(none, s.north, s.south), spread_half(s.north, s.south, none)};
}

// Sweeps up and down in turn, with two steps across each slice and no branch within a sweep.
void ks_bits_flood_neon(ks_bits *open, ks_bits *found) {
    const slice none = {vdupq_n_u16(0), vdupq_n_u16(0)};
    slice beside = none;
    for (int32_t i = 0; i < KS_CHUNK_WORDS; i++) found->words[i] &= open->words[i];
    for (int32_t y = 0, step = 1;; step = -step, y += step) {
        slice taken = none, left = none;
        for (; y >= 0 && y < KS_CHUNK; y += step) {
            const slice was = load(open->rows[y]), had = load(found->rows[y]);
            const slice ground = either(was, had);
            beside = both(either(beside, had), ground);
            beside = both(spread(both(spread(beside), ground)), ground);
            store(found->rows[y], beside);
            store(open->rows[y], without(was, beside));
            taken = either(taken, both(was, beside));
            left = either(left, without(was, beside));
        }
        if (is_empty(taken) || is_empty(left)) return;
    }
}
