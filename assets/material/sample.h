// sample.h: reads a surface's images as a GPU does: trilinear, with 8 bits for each weight.
#ifndef KA_SAMPLE_H
#define KA_SAMPLE_H

#include "material/maps.h"

// Places count this many steps to one copy of an image, and wrap around after 256 copies.
#define KA_COPY 16777216.0

typedef struct ka_uv {
    uint32_t u, v;
} ka_uv;

// A mip level, and the share of the next one in 256ths.
typedef struct ka_mip {
    size_t offset;
    uint32_t power, coarser; // Its side is 2 to that power.
} ka_mip;

// For a footprint whose share of the image's width is 2 to the power `octave`.
ka_mip ka_mip_for(const karst_surface *surface, float octave);

// Gives four values from 0 to 1.
void ka_sample(const uint8_t *image, ka_mip mip, ka_uv at, float values[4]);

#endif
