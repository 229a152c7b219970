// bits.h: streams of bits, lowest first, and the Rice codes that tiles and bricks are saved in.
#ifndef KS_BITS_H
#define KS_BITS_H

#include <string.h>

#include "base/maths.h"

#define KS_RICE_ESCAPE 16 // This many zeros are followed by the value in 16 bits.
#define KS_RICE_BYTES 4   // The most that one code takes.

// Writes eight bytes at a time, so its buffer needs that many to spare.
typedef struct ks_bit_writer {
    uint8_t *at;
    uint64_t bits;
    uint32_t count;
} ks_bit_writer;

// Gives zeros past the end.
typedef struct ks_bit_reader {
    const uint8_t *data;
    size_t size, position;
} ks_bit_reader;

// `value` fits in `count` bits, which are at most 32.
static inline void ks_put_bits(ks_bit_writer *out, uint32_t value, uint32_t count) {
    out->bits |= (uint64_t)value << out->count;
    out->count += count;
    memcpy(out->at, &out->bits, sizeof out->bits);
    out->at += out->count >> 3;
    out->bits >>= out->count & ~7U;
    out->count &= 7;
}

static inline size_t ks_bits_written(const ks_bit_writer *out, const uint8_t *start) {
    return (size_t)(out->at - start) + (out->count > 0);
}

static inline uint64_t ks_peek_bits(const ks_bit_reader *in) {
    const size_t byte = in->position >> 3;
    uint64_t bits = 0;
    if (byte + sizeof bits <= in->size)
        memcpy(&bits, in->data + byte, sizeof bits);
    else
        for (size_t i = byte; i < in->size; i++) bits |= (uint64_t)in->data[i] << 8 * (i - byte);
    return bits >> (in->position & 7);
}

static inline uint32_t ks_get_bits(ks_bit_reader *in, uint32_t count) {
    const uint64_t bits = ks_peek_bits(in);
    in->position += count;
    return (uint32_t)(bits & (((uint64_t)1 << count) - 1));
}

// Whether exactly the stream's bytes were read.
static inline bool ks_bits_ended(const ks_bit_reader *in) {
    return (in->position + 7) >> 3 == in->size;
}

// `value` is below 65536 and `k` below 16.
static inline void ks_put_rice(ks_bit_writer *out, uint32_t value, uint32_t k) {
    const uint32_t zeros = value >> k;
    if (zeros < KS_RICE_ESCAPE)
        ks_put_bits(out, ((value & ((1U << k) - 1)) << 1 | 1) << zeros, zeros + 1 + k);
    else
        ks_put_bits(out, value << KS_RICE_ESCAPE, KS_RICE_ESCAPE + 16);
}

static inline uint32_t ks_get_rice(ks_bit_reader *in, uint32_t k) {
    const uint64_t bits = ks_peek_bits(in);
    const uint32_t zeros = (uint32_t)ks_lowest_bit(bits | 1U << KS_RICE_ESCAPE);
    if (zeros == KS_RICE_ESCAPE) {
        in->position += KS_RICE_ESCAPE + 16;
        return (uint32_t)(bits >> KS_RICE_ESCAPE) & 0xffff;
    }
    in->position += zeros + 1 + k;
    return (zeros << k | ((uint32_t)(bits >> (zeros + 1)) & ((1U << k) - 1))) & 0xffff;
}

// The place of the highest bit, or 0 for 0: the `k` that suits values near `typical`.
static inline uint32_t ks_log2(uint32_t typical) {
#if defined(__GNUC__)
    return 31U - (uint32_t)__builtin_clz(typical | 1);
#else
    uint32_t k = 0;
    while (typical >>= 1) k++;
    return k;
#endif
}

// 0, -1, 1, -2... as 0, 1, 2, 3..., and back.
static inline uint32_t ks_fold(int32_t value) {
    return (uint32_t)value << 1 ^ (uint32_t)(value >> 31);
}
static inline int32_t ks_unfold(uint32_t folded) {
    return (int32_t)(folded >> 1 ^ (0U - (folded & 1)));
}

#endif
