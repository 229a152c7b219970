// level_codec.h: the rounded levels of one tile of water, in a few bytes.
#ifndef KS_LEVEL_CODEC_H
#define KS_LEVEL_CODEC_H

#include "water/levels.h"

#define KS_LEVEL_STEP (3 << 14)           // Units: 3/64 m.
#define KS_LEVEL_FILM (KS_LEVEL_STEP / 2) // Shallower water is left out.
#define KS_LEVEL_BYTES (KS_MAX_AIRS * (16 + KS_WATER_COLUMNS * 9))

// Returns the bytes written.
size_t ks_levels_pack(const ks_water_levels *levels, uint8_t out[KS_LEVEL_BYTES]);

// The bytes are untrusted. It gives no floors.
bool ks_levels_unpack(const uint8_t *in, size_t size, ks_water_levels *levels);

// Turns packed levels into their change from the `old` ones, or such a change back. Returns the
// bytes written, or 0 if either is missing or damaged.
size_t ks_levels_recode(const ks_block *old, const uint8_t *in, size_t size, bool to_change,
                        uint8_t out[KS_LEVEL_BYTES]);

#endif
