// sample.c: a texel's four bytes are spread over the 16-bit lanes of one integer, and filtered at
// once.
#include "material/sample.h"

#define LANES 0x00FF00FF00FF00FFU
#define HALVES 0x0080008000800080U

ka_mip ka_mip_for(const karst_surface *surface, float octave) {
    const int32_t last = surface->level_count - 1;
    const float lod = octave < 0.0F ? octave + (float)last : (float)last;
    const uint32_t steps = lod > 0.0F ? (uint32_t)(int32_t)(256.0F * lod) : 0;
    const uint32_t power = (uint32_t)last - steps / 256;

    // The levels before it are a geometric series.
    const size_t texels = (((size_t)4 << 2 * last) - ((size_t)4 << 2 * power)) / 3;
    return (ka_mip){4 * texels, power, steps % 256};
}

static inline uint64_t spread(const uint8_t *texel) {
    uint32_t bytes;
    memcpy(&bytes, texel, sizeof bytes);
    return (bytes | (uint64_t)bytes << 24) & LANES;
}

static inline uint64_t blend(uint64_t a, uint64_t b, uint32_t share) {
    return (a * (256 - share) + b * share + HALVES) >> 8 & LANES;
}

static inline uint64_t bilinear(const uint8_t *level, uint32_t power, ka_uv at) {
    // In 256ths of a texel, from the first one's middle.
    const uint32_t x = (at.u >> (16 - power)) - 128, y = (at.v >> (16 - power)) - 128;
    const uint32_t last = (1U << power) - 1;
    const size_t west = 4 * (size_t)(x >> 8 & last), east = 4 * (size_t)(((x >> 8) + 1) & last);
    const uint8_t *north = level + ((size_t)(y >> 8 & last) << (power + 2)),
                  *south = level + ((size_t)(((y >> 8) + 1) & last) << (power + 2));
    return blend(blend(spread(north + west), spread(north + east), x & 255),
                 blend(spread(south + west), spread(south + east), x & 255), y & 255);
}

void ka_sample(const uint8_t *image, ka_mip mip, ka_uv at, float values[4]) {
    const uint8_t *level = image + mip.offset;
    uint64_t lanes = bilinear(level, mip.power, at);
    if (mip.coarser)
        lanes = blend(lanes, bilinear(level + ((size_t)4 << 2 * mip.power), mip.power - 1, at),
                      mip.coarser);
    const uint32_t packed = (uint32_t)(lanes | lanes >> 24);
    uint8_t bytes[4];
    memcpy(bytes, &packed, sizeof bytes);
    for (size_t k = 0; k < 4; k++) values[k] = (float)bytes[k] * (1.0F / 255.0F);
}
