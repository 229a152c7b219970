// patterns.h: the built-in textures. They hold no colour, so that any material can wear any.
#ifndef KR_PATTERNS_H
#define KR_PATTERNS_H

#include <karst/context.h>

#define KR_PATTERN_SIDE 512

typedef enum kr_pattern {
    KR_PATTERN_COARSE, // Shared by all ground. Its two values are mottling and crags.
    KR_PATTERN_BEDS,
    KR_PATTERN_RIPPLES,
    KR_PATTERN_PLAIN,
    KR_PATTERN_GRASS,
    KR_PATTERN_SOIL,
    KR_PATTERN_ROCK,
    KR_PATTERN_SAND,
    KR_PATTERN_SNOW,
    KR_PATTERN_BEDROCK,
    KR_PATTERN_BRICK,
    KR_PATTERNS
} kr_pattern;

// Four bytes a texel, which repeat at the edges: brightness, with a mean of 128; the share of the
// material's second colour; and the slope along each side, around 128. False without memory.
bool kr_pattern_paint(karst_context *context, kr_pattern pattern, uint8_t *texels);

// From 0 to 1, the same for the same numbers.
static inline float kr_chance(uint32_t a, uint32_t b, uint32_t c) {
    uint32_t hash = a * 0x9E3779B1U + b * 0x85EBCA77U + c * 0xC2B2AE3DU;
    hash = (hash ^ (hash >> 15)) * 0x2C1B3C6DU;
    hash = (hash ^ (hash >> 13)) * 0x297A2D39U;
    return (float)(hash >> 8) / 16777216.0F;
}

#endif
