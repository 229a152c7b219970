// noise.c: neighbouring points mostly lie in the same square of a lattice, so each loop keeps that
// square's random numbers until it leaves it.
#include "material/noise.h"

#include <stdlib.h>

static float ease(float share) {
    return share * share * (3.0F - 2.0F * share);
}

static void add_waves(const ka_points *at, uint32_t across, uint32_t down, uint32_t seed,
                      float strength, float *sum) {
    const float wide = (float)across, tall = (float)down;
    const float x0 = wide + 0.37F * (float)seed, y0 = tall + 0.61F * (float)seed;
    int32_t column = -2, row = -2;
    float north_west = 0.0F, north_east = 0.0F, south_west = 0.0F, south_east = 0.0F;
    float west = 0.0F, rise = 0.0F, last_y = -1.0F;
    for (size_t k = 0; k < at->count; k++) {
        const float x = at->u[k] * wide + x0, y = at->v[k] * tall + y0;
        const int32_t i = (int32_t)x;
        if (i != column || y != last_y) {
            // A step to the east keeps two of the four corners.
            const int32_t j = (int32_t)y;
            if (i != column || j != row) {
                const uint32_t left = (uint32_t)i & (across - 1), right = (left + 1) & (across - 1);
                const uint32_t top = (uint32_t)j & (down - 1), bottom = (top + 1) & (down - 1);
                const bool is_next = i == column + 1 && j == row;
                north_west = is_next ? north_east : ka_chance(left, top, seed);
                south_west = is_next ? south_east : ka_chance(left, bottom, seed);
                north_east = ka_chance(right, top, seed);
                south_east = ka_chance(right, bottom, seed);
                column = i, row = j;
            }
            const float t = ease(y - (float)j);
            west = strength * (2.0F * ka_mix(north_west, south_west, t) - 1.0F);
            rise = strength * (2.0F * ka_mix(north_east, south_east, t) - 1.0F) - west;
            last_y = y;
        }
        sum[k] += west + rise * ease(x - (float)i);
    }
}

ka_run ka_waves(const ka_points *at, uint32_t across, uint32_t down, uint32_t seed) {
    ka_run sum = {{0}};
    add_waves(at, across, down, seed, 1.0F, sum.at);
    return sum;
}

// Every other octave runs diagonally, which hides the grid and still wraps.
ka_run ka_clouds(const ka_points *at, uint32_t first, uint32_t octaves, float keep, uint32_t seed) {
    ka_points turned = *at;
    for (size_t k = 0; k < at->count; k++) {
        turned.u[k] = at->u[k] + at->v[k];
        turned.v[k] = at->u[k] - at->v[k] + 1.0F;
    }
    float power = 0.0F;
    for (uint32_t i = 0; i < octaves; i++) power = 1.0F + power * keep * keep;

    ka_run sum = {{0}};
    float strength = 1.0F / sqrtf(power);
    for (uint32_t i = 0; i < octaves; i++) {
        const uint32_t count = (first << i) >> (i & 1);
        add_waves(i & 1 ? &turned : at, count, count, seed + i, strength, sum.at);
        strength *= keep;
    }
    return sum;
}

ka_points ka_warp(const ka_points *at, const ka_run *east, float by_east, const ka_run *south,
                  float by_south) {
    ka_points moved = *at;
    for (size_t k = 0; k < at->count; k++) {
        moved.u[k] += by_east * east->at[k];
        moved.v[k] += by_south * south->at[k];
    }
    return moved;
}

// One of Worley's points, and the plane through it.
typedef struct site {
    float x, y, tone, slope_x, slope_y, lift;
} site;

static site site_of(int32_t i, int32_t j, uint32_t across, uint32_t down, uint32_t seed) {
    const float chance = ka_chance((uint32_t)i & (across - 1), (uint32_t)j & (down - 1), seed);
    const uint32_t own = (uint32_t)(int32_t)(chance * 16777216.0F);
    return (site){(float)i + chance,           (float)j + (float)(own >> 8 & 255) / 256.0F,
                  ka_chance(own, 0, 1),        ka_chance(own, 0, 2) - 0.5F,
                  ka_chance(own, 0, 3) - 0.5F, 0.3F * (ka_chance(own, 0, 4) - 0.5F)};
}

static float plane_of(const site *own, float x, float y) {
    return (own->x - x) * own->slope_x + (own->y - y) * own->slope_y + own->lift;
}

// The sites of three by three squares. A square's place is its column and row modulo 3, so a step
// replaces only three.
typedef struct neighbourhood {
    site sites[9];
    int32_t column, row; // Of the middle one.
} neighbourhood;

static void move_to(neighbourhood *near, int32_t column, int32_t row, uint32_t across,
                    uint32_t down, uint32_t seed) {
    for (int32_t j = row - 1; j <= row + 1; j++)
        for (int32_t i = column - 1; i <= column + 1; i++)
            if (abs(i - near->column) > 1 || abs(j - near->row) > 1)
                near->sites[j % 3 * 3 + i % 3] = site_of(i, j, across, down, seed);
    near->column = column, near->row = row;
}

void ka_cells(const ka_points *at, uint32_t across, uint32_t down, uint32_t seed,
              ka_cell cells[KA_RUN]) {
    neighbourhood near = {.column = -3, .row = -3};
    for (size_t k = 0; k < at->count; k++) {
        const float x = (at->u[k] + 1.0F) * (float)across, y = (at->v[k] + 1.0F) * (float)down;
        if ((int32_t)x != near.column || (int32_t)y != near.row)
            move_to(&near, (int32_t)x, (int32_t)y, across, down, seed);

        // The two nearest, without branches: a key is a squared distance, and then the site's
        // place.
        int32_t nearest = INT32_MAX, next = INT32_MAX;
        for (int32_t i = 0; i < 9; i++) {
            const float dx = near.sites[i].x - x, dy = near.sites[i].y - y;
            const int32_t key = (int32_t)((dx * dx + dy * dy) * 0x1p22F) * 16 + i;
            const int32_t loser = key > nearest ? key : nearest;
            nearest = key < nearest ? key : nearest;
            next = loser < next ? loser : next;
        }
        const site *own = &near.sites[nearest & 15], *other = &near.sites[next & 15];
        cells[k] = (ka_cell){(sqrtf((float)(next >> 4)) - sqrtf((float)(nearest >> 4))) * 0x1p-11F,
                             own->tone, plane_of(own, x, y), plane_of(other, x, y)};
    }
}
