// bits.h: a cube of 16^3 samples at one bit each, and floods through it.
#ifndef KS_PIECES_BITS_H
#define KS_PIECES_BITS_H

#include "base/maths.h"

#define KS_CHUNK_SHIFT 4
#define KS_CHUNK 16
#define KS_CHUNK_WORDS 64
#define KS_SLICE_WORDS 4

typedef union ks_bits {
    uint16_t rows[KS_CHUNK][KS_CHUNK]; // By y and z. Bit x.
    uint64_t words[KS_CHUNK_WORDS];
} ks_bits;

// Twice an axis, plus 1 for its + side.
enum { KS_WEST, KS_EAST, KS_DOWN, KS_UP, KS_NORTH, KS_SOUTH };

static inline bool ks_bits_any(const ks_bits *bits) {
    uint64_t any = 0;
    for (int32_t i = 0; i < KS_CHUNK_WORDS; i++) any |= bits->words[i];
    return any != 0;
}

static inline bool ks_bits_meet(const ks_bits *a, const ks_bits *b) {
    uint64_t any = 0;
    for (int32_t i = 0; i < KS_CHUNK_WORDS; i++) any |= a->words[i] & b->words[i];
    return any != 0;
}

int32_t ks_bits_count(const ks_bits *bits);
ks_span ks_bits_bounds(const ks_bits *bits);

// Keeps the bits whose values are ground. Rows of `values` are `stride` apart, and slices `area`.
void ks_bits_keep_solid_plain(ks_bits *bits, const uint8_t *values, int32_t stride, int32_t area);
void ks_bits_keep_solid_avx2(ks_bits *bits, const uint8_t *values, int32_t stride, int32_t area);
void ks_bits_keep_solid_neon(ks_bits *bits, const uint8_t *values, int32_t stride, int32_t area);

// Takes from `open` all that is joined to `found` face to face, and makes `found` just that.
void ks_bits_flood_plain(ks_bits *open, ks_bits *found);
void ks_bits_flood_avx2(ks_bits *open, ks_bits *found);
void ks_bits_flood_neon(ks_bits *open, ks_bits *found);

// Adds the six neighbours of each bit.
void ks_bits_dilate(ks_bits *bits);

// The bits that lie on one side of the cube, moved to the near side of the next cube.
void ks_bits_across(const ks_bits *bits, int32_t side, ks_bits *next);

// Adds the bits of a cube whose first sample lies at `offset` in this one.
void ks_bits_add(ks_bits *bits, const ks_bits *other, ks_key offset);

#endif
