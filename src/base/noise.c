// noise.c: gradient noise whose lattice is hashed, so it needs no table and never repeats.
#include "base/noise.h"

#include "base/maths.h"

static uint64_t corner_hash(uint64_t seed, int32_t x, int32_t y, int32_t z) {
    return ks_mix64(seed + (uint32_t)x * 0x9e3779b97f4a7c15U + (uint32_t)y * 0xc2b2ae3d27d4eb4fU +
                    (uint32_t)z * 0x165667b19e3779f9U);
}

// One component of a corner's gradient, in [-1, 1].
static double component(uint64_t hash, int32_t axis) {
    return (double)((hash >> (16 * axis)) & 0xffff) * (2.0 / 65535.0) - 1.0;
}

static double fade(double t) {
    return t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
}
static double lerp(double a, double b, double t) {
    return a + (b - a) * t;
}

double ks_noise2(uint64_t seed, double x, double z) {
    const int32_t ix = ks_floor(x), iz = ks_floor(z);
    const double fx = x - ix, fz = z - iz;
    double dots[4];
    for (int32_t c = 0; c < 4; c++) {
        const int32_t dx = c & 1, dz = c >> 1;
        const uint64_t hash = corner_hash(seed, ix + dx, 0, iz + dz);
        dots[c] = component(hash, 0) * (fx - dx) + component(hash, 2) * (fz - dz);
    }
    const double u = fade(fx);
    return 1.4 * lerp(lerp(dots[0], dots[1], u), lerp(dots[2], dots[3], u), fade(fz));
}

double ks_noise3(uint64_t seed, double x, double y, double z) {
    const int32_t ix = ks_floor(x), iy = ks_floor(y), iz = ks_floor(z);
    const double fx = x - ix, fy = y - iy, fz = z - iz;
    double dots[8];
    for (int32_t c = 0; c < 8; c++) {
        const int32_t dx = c & 1, dz = (c >> 1) & 1, dy = c >> 2;
        const uint64_t hash = corner_hash(seed, ix + dx, iy + dy, iz + dz);
        dots[c] = component(hash, 0) * (fx - dx) + component(hash, 1) * (fy - dy) +
                  component(hash, 2) * (fz - dz);
    }
    const double u = fade(fx), w = fade(fz);
    const double below = lerp(lerp(dots[0], dots[1], u), lerp(dots[2], dots[3], u), w);
    const double above = lerp(lerp(dots[4], dots[5], u), lerp(dots[6], dots[7], u), w);
    return 1.3 * lerp(below, above, fade(fy));
}

// Each octave is turned by a 3-4-5 angle and moved, so that their lattices do not line up.
static void next_octave(double *x, double *z) {
    const double turned = 1.6 * *x - 1.2 * *z + 0.37;
    *z = 1.2 * *x + 1.6 * *z + 0.61;
    *x = turned;
}

double ks_fractal2(uint64_t seed, double x, double z, int32_t octaves, double gain) {
    double sum = 0.0, total = 0.0, height = 1.0;
    for (int32_t i = 0; i < octaves; i++) {
        sum += height * ks_noise2(ks_random(&seed), x, z);
        total += height;
        height *= gain;
        next_octave(&x, &z);
    }
    return total > 0.0 ? sum / total : 0.0;
}

double ks_fractal3(uint64_t seed, double x, double y, double z, int32_t octaves, double gain) {
    double sum = 0.0, total = 0.0, height = 1.0;
    for (int32_t i = 0; i < octaves; i++) {
        sum += height * ks_noise3(ks_random(&seed), x, y, z);
        total += height;
        height *= gain;
        next_octave(&x, &z);
        y = 2.0 * y + 0.23;
    }
    return total > 0.0 ? sum / total : 0.0;
}
