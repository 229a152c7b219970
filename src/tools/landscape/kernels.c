// kernels.c: the plain twins.
#include <string.h>

#include "tools/landscape/kernel_loops.h"

void ks_circle_plain(const ks_circle *circle, float *weights) {
    const ks_circle c = *circle;
    for (int32_t z = c.rect.z; z < c.rect.z + c.rect.height; z++, weights += c.rect.width) {
        const float dz = (float)z * c.spacing_z - c.centre_z;
        for (int32_t i = 0; i < c.rect.width; i++) weights[i] = ks_circle_at(&c, c.rect.x + i, dz);
    }
}

uint32_t ks_move_heights_plain(const float *changes, float gain, int32_t width, int32_t rows,
                               float *fractions, uint16_t *heights) {
    uint32_t clamped = 0;
    for (int32_t z = 0; z < rows; z++) {
        for (int32_t x = 0; x < width; x++) {
            const int32_t at = z * KS_TILE + x;
            const int32_t moved = heights[at] + ks_take_steps(changes[z * width + x] * gain,
                                                              fractions ? fractions + at : NULL);
            heights[at] = (uint16_t)ks_clamp(moved, 0, 65535);
            clamped += heights[at] != moved;
        }
    }
    return clamped;
}

uint32_t ks_press_tile_plain(const ks_press *press, const uint16_t *from, float *fractions,
                             uint16_t *to) {
    memcpy(to, from, KS_TILE_AREA * sizeof *to);
    const karst_rect part = press->within;
    ks_circle row = press->circle;
    row.rect = (karst_rect){row.rect.x + part.x, row.rect.z + part.z, part.width, 1};
    float weights[KS_TILE] = {0};
    uint32_t clamped = 0;
    for (int32_t z = part.z; z < part.z + part.height; z++, row.rect.z++) {
        const int32_t at = z * KS_TILE + part.x;
        ks_circle_plain(&row, weights);
        clamped += ks_move_heights_plain(weights, press->gain, part.width, 1,
                                         fractions ? fractions + at : NULL, to + at);
    }
    return clamped;
}

void ks_smooth_plain(const uint16_t *values, int32_t width, int32_t rows, int32_t reach,
                     int32_t *sums, float *weights) {
    ks_smooth_loops(values, width, rows, reach, sums, weights);
}

void ks_slide_plain(const int32_t *heights, const float *rates, int32_t stride, int32_t count,
                    ks_talus talus, int32_t *next) {
    ks_slide_loops(heights, rates, stride, count, talus, next);
}
