// codec.c: neighbouring values are much alike, which shows once their bytes are gathered by place.
#include "water/codec.h"

#define STRIDE 4          // A value of a sheet's arrays.
#define FORMAT1_STRIDE 80 // Two spans, or five pipes.

static void transpose(const uint8_t *in, size_t size, size_t stride, uint8_t *out, bool back) {
    size_t next = 0;
    for (size_t lane = 0; lane < stride; lane++)
        for (size_t at = lane; at < size; at += stride, next++)
            out[back ? at : next] = in[back ? next : at];
}

static size_t encode(const uint8_t *block, size_t size, uint8_t *out) {
    transpose(block, size, STRIDE, out, false);
    return size;
}

static bool decode(const uint8_t *in, size_t in_size, uint8_t *block, size_t size) {
    if (in_size == size) transpose(in, size, STRIDE, block, true);
    return in_size == size;
}

static size_t encode_format1(const uint8_t *block, size_t size, uint8_t *out) {
    transpose(block, size, FORMAT1_STRIDE, out, false);
    return size;
}

static bool decode_format1(const uint8_t *in, size_t in_size, uint8_t *block, size_t size) {
    if (in_size == size) transpose(in, size, FORMAT1_STRIDE, block, true);
    return in_size == size;
}

const ks_codec ks_water_tile_codec = {0, encode, decode};
const ks_codec ks_format1_tile_codec = {0, encode_format1, decode_format1};
