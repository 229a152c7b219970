// bits.c: floods and dilates a cube of bits, four rows to a word.
#include "pieces/bits.h"

#include <string.h>

#include "mesh/lattice.h"

#define FIRST_X 0x0001000100010001U
#define LAST_X 0x8000800080008000U

int32_t ks_bits_count(const ks_bits *bits) {
    int32_t count = 0;
    for (int32_t i = 0; i < KS_CHUNK_WORDS; i++) count += ks_popcount(bits->words[i]);
    return count;
}

ks_span ks_bits_bounds(const ks_bits *bits) {
    ks_span span = ks_span_none();
    for (int32_t y = 0; y < KS_CHUNK; y++) {
        for (int32_t z = 0; z < KS_CHUNK; z++) {
            const uint32_t row = bits->rows[y][z];
            if (!row) continue;
            int32_t last = KS_CHUNK - 1;
            while (!(row >> last)) last--;
            span = ks_span_join(span, (ks_span){{ks_lowest_bit(row), y, z}, {last, y, z}});
        }
    }
    return span;
}

void ks_bits_keep_solid_plain(ks_bits *bits, const uint8_t *values, int32_t stride, int32_t area) {
    for (int32_t y = 0; y < KS_CHUNK; y++) {
        for (int32_t z = 0; z < KS_CHUNK; z++) {
            uint64_t halves[2];
            memcpy(halves, values + y * area + z * stride, sizeof halves);
            bits->rows[y][z] &= (uint16_t)(ks_high_bits(halves[0]) | ks_high_bits(halves[1]) << 8);
        }
    }
}

// One word of a slice, with the neighbours of its bits along x and z.
static inline uint64_t spread(const uint64_t *slice, int32_t i) {
    const uint64_t word = slice[i];
    return word | (word << 1 & ~FIRST_X) | (word >> 1 & ~LAST_X) | word << 16 | word >> 16 |
           (i > 0 ? slice[i - 1] >> 48 : 0) | (i < KS_SLICE_WORDS - 1 ? slice[i + 1] << 48 : 0);
}

// Floods one slice from its own bits and those of `beside`. Returns whether it took any.
static bool flood_slice(uint64_t *open, uint64_t *found, const uint64_t *beside) {
    bool grew = false;
    for (;;) {
        uint64_t taken = 0, left = 0;
        for (int32_t i = 0; i < KS_SLICE_WORDS; i++) {
            const uint64_t more = (spread(found, i) | beside[i]) & open[i];
            found[i] |= more;
            open[i] ^= more;
            taken |= more;
            left |= open[i];
        }
        grew |= taken != 0;
        if (!taken || !left) return grew;
    }
}

// Sweeps up and down in turn. Ground that stands on what is found takes a single sweep.
void ks_bits_flood_plain(ks_bits *open, ks_bits *found) {
    for (int32_t i = 0; i < KS_CHUNK_WORDS; i++) found->words[i] &= open->words[i];
    for (int32_t sweep = 0;; sweep++) {
        const int32_t step = sweep & 1 ? -KS_SLICE_WORDS : KS_SLICE_WORDS;
        int32_t at = step > 0 ? 0 : KS_CHUNK_WORDS - KS_SLICE_WORDS;
        bool grew = false;
        for (int32_t last = at; at >= 0 && at < KS_CHUNK_WORDS; last = at, at += step)
            grew |= flood_slice(open->words + at, found->words + at, found->words + last);
        if (!grew || !ks_bits_any(open)) return;
    }
}

void ks_bits_dilate(ks_bits *bits) {
    const ks_bits old = *bits;
    for (int32_t i = 0; i < KS_CHUNK_WORDS; i++) {
        const uint64_t below = i >= KS_SLICE_WORDS ? old.words[i - KS_SLICE_WORDS] : 0;
        const uint64_t above =
            i < KS_CHUNK_WORDS - KS_SLICE_WORDS ? old.words[i + KS_SLICE_WORDS] : 0;
        bits->words[i] =
            spread(old.words + (i - i % KS_SLICE_WORDS), i % KS_SLICE_WORDS) | below | above;
    }
}

void ks_bits_across(const ks_bits *bits, int32_t side, ks_bits *next) {
    const int32_t axis = side / 2, shift = side & 1 ? 1 - KS_CHUNK : KS_CHUNK - 1;
    memset(next, 0, sizeof *next);
    ks_bits_add(next, bits,
                (ks_key){axis == 0 ? shift : 0, axis == 1 ? shift : 0, axis == 2 ? shift : 0});
}

void ks_bits_add(ks_bits *bits, const ks_bits *other, ks_key offset) {
    const int32_t left = ks_max(offset.x, 0), right = ks_max(-offset.x, 0);
    for (int32_t y = ks_max(offset.y, 0); y < KS_CHUNK + ks_min(offset.y, 0); y++)
        for (int32_t z = ks_max(offset.z, 0); z < KS_CHUNK + ks_min(offset.z, 0); z++)
            bits->rows[y][z] |=
                (uint16_t)((uint32_t)other->rows[y - offset.y][z - offset.z] << left >> right);
}
