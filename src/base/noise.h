// noise.h: seeded Perlin noise, the same on every machine. Values lie within about [-1, 1].
#ifndef KS_NOISE_H
#define KS_NOISE_H

#include <stdint.h>

// One feature a unit. Coordinates must be within +-2^30.
double ks_noise2(uint64_t seed, double x, double z);
double ks_noise3(uint64_t seed, double x, double y, double z);

// Octaves of twice the frequency and `gain` times the height, scaled back into [-1, 1].
double ks_fractal2(uint64_t seed, double x, double z, int32_t octaves, double gain);
double ks_fractal3(uint64_t seed, double x, double y, double z, int32_t octaves, double gain);

#endif
