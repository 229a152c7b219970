// baseline.c: a dab as anyone would first write it. Built with vectorisation off.
#include "bench.h"

void baseline_dab(float *heights, int32_t width, float x, float z, float radius, float amount) {
    for (int32_t row = (int32_t)(z - radius); row <= (int32_t)(z + radius); row++) {
        for (int32_t column = (int32_t)(x - radius); column <= (int32_t)(x + radius); column++) {
            const float dx = (float)column - x, dz = (float)row - z,
                        distance = sqrtf(dx * dx + dz * dz);
            if (distance >= radius) continue;
            const float t = distance > radius / 2 ? 2 * distance / radius - 1 : 0;
            heights[row * width + column] += amount * (1 - t * t * (3 - 2 * t));
        }
    }
}
