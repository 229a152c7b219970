// codec.h: how the water's tiles are rearranged in files, so that they compress better.
#ifndef KS_WATER_CODEC_H
#define KS_WATER_CODEC_H

#include "store/module.h"

extern const ks_codec ks_water_tile_codec, ks_format1_tile_codec;

#endif
