// codecs.c: lays bricks out for compression.
#include "field/brick.h"

#include <string.h>

static size_t encode(const uint8_t *block, size_t size, uint8_t *out) {
    memcpy(out, block, size);
    return size;
}

static bool decode(const uint8_t *in, size_t in_size, uint8_t *block, size_t size) {
    if (in_size == size) memcpy(block, in, size);
    return in_size == size;
}

const ks_codec ks_brick_codec = {0, encode, decode};
