// codec.c: neighbouring values are much alike, which shows once their bytes are gathered by place.
#include "water/codec.h"

#include "land/codecs.h"

#define STRIDE 4          // A value of a sheet's arrays.
#define FORMAT1_STRIDE 80 // Two spans, or five pipes.

static size_t encode(const uint8_t *block, size_t size, uint8_t *out) {
    ks_transpose(block, size, STRIDE, false, out);
    return size;
}

static bool decode(const uint8_t *in, size_t in_size, uint8_t *block, size_t size) {
    if (in_size == size) ks_transpose(in, size, STRIDE, true, block);
    return in_size == size;
}

static size_t encode_format1(const uint8_t *block, size_t size, uint8_t *out) {
    ks_transpose(block, size, FORMAT1_STRIDE, false, out);
    return size;
}

static bool decode_format1(const uint8_t *in, size_t in_size, uint8_t *block, size_t size) {
    if (in_size == size) ks_transpose(in, size, FORMAT1_STRIDE, true, block);
    return in_size == size;
}

const ks_codec ks_water_tile_codec = {0, encode, decode};
const ks_codec ks_format1_tile_codec = {0, encode_format1, decode_format1};
