// codecs.h: how tiles are laid out for compression.
#ifndef KS_LAND_CODECS_H
#define KS_LAND_CODECS_H

#include "store/module.h"

extern const ks_codec ks_height_tile_codec; // Tiles of 16-bit values.
extern const ks_codec ks_byte_tile_codec;

// Gathers every `stride`th byte from byte 0, then those from byte 1, and so on; or puts them
// `back`. Neighbouring records are much alike, which then shows.
static inline void ks_transpose(const uint8_t *in, size_t size, size_t stride, bool back,
                                uint8_t *out) {
    size_t next = 0;
    for (size_t lane = 0; lane < stride; lane++)
        for (size_t at = lane; at < size; at += stride, next++)
            out[back ? at : next] = in[back ? next : at];
}

#endif
