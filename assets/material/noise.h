// noise.h: noise over a unit square that repeats. Counts are powers of two, and u and v above -0.5.
#ifndef KA_NOISE_H
#define KA_NOISE_H

#include "material/maps.h"

// From 0 to 1, the same for the same numbers.
static inline float ka_chance(uint32_t a, uint32_t b, uint32_t c) {
    uint32_t hash = a * 0x9E3779B1U + b * 0x85EBCA77U + c * 0xC2B2AE3DU;
    hash = (hash ^ (hash >> 15)) * 0x2C1B3C6DU;
    hash = (hash ^ (hash >> 13)) * 0x297A2D39U;
    return (float)(int32_t)(hash >> 8) / 16777216.0F;
}

#define KA_RUN 64 // Noise is made for this many points at once.

// Quickest if they follow one another along a row.
typedef struct ka_points {
    size_t count;
    float u[KA_RUN], v[KA_RUN];
} ka_points;

// A value for each of them.
typedef struct ka_run {
    float at[KA_RUN];
} ka_run;

// Value noise, from -1 to 1.
ka_run ka_waves(const ka_points *at, uint32_t across, uint32_t down, uint32_t seed);

// Fractal noise, about as strong as one octave. Each octave has `keep` of the strength of the last.
ka_run ka_clouds(const ka_points *at, uint32_t first, uint32_t octaves, float keep, uint32_t seed);

// Moves the points by a multiple of one run in u, and of another in v.
ka_points ka_warp(const ka_points *at, const ka_run *east, float by_east, const ka_run *south,
                  float by_south);

// Worley noise: what lies nearest among scattered points, one in each square of a grid.
typedef struct ka_cell {
    float edge;              // Roughly how far its border is, in squares.
    float tone;              // Its own number from 0 to 1.
    float plane, next_plane; // The height of its own sloping plane, and of its neighbour's.
} ka_cell;

void ka_cells(const ka_points *at, uint32_t across, uint32_t down, uint32_t seed,
              ka_cell cells[KA_RUN]);

#endif
