// codecs.h: how tiles are laid out for compression.
#ifndef KS_LAND_CODECS_H
#define KS_LAND_CODECS_H

#include "store/module.h"

extern const ks_codec ks_height_tile_codec; // Tiles of 16-bit values.
extern const ks_codec ks_byte_tile_codec;

#endif
