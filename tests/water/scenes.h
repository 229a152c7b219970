// scenes.h: short ways to dig, pour and ask, and the scenes that the water's tests share.
#ifndef TEST_WATER_SCENES_H
#define TEST_WATER_SCENES_H

#include <karst/landscape.h>
#include <karst/save.h>
#include <karst/volume.h>
#include <karst/water.h>

#include "support/support.h"

#define P(x, y, z) ((karst_point){x, y, z})
#define BOX(x0, y0, z0, x1, y1, z1) ((karst_box){{x0, y0, z0}, {x1, y1, z1}})
#define PI 3.14159265358979323846

karst_shape block(karst_box box);
void dig(karst_world *world, karst_shape shape);
void fill(karst_world *world, karst_shape shape);
double pour(karst_world *world, karst_point at, double volume_m3);
double fill_basin(karst_world *world, karst_point at, double level_m);
void flow(karst_world *world, double seconds);
void set_sea(karst_world *world, double level_m);
void open_rim(karst_world *world);

// Gives every vertex of a world made by test_flat_def() the height that `shape` returns.
void sculpt(karst_world *world, double (*shape)(double x, double z));

double volume(const karst_world *world);
double volume_in(const karst_world *world, karst_box box);
karst_water_sample sample_at(const karst_world *world, karst_point point); // Must be wet.
bool is_wet(const karst_world *world, karst_point point);

// Also checks that it balances, to the unit, with the water that is really there.
karst_water_ledger ledger_of(const karst_world *world);

karst_world *reopened(const karst_world *world, bool ground_only);

// A bowl of 4 m at x = 20, z = 32, filled to y = -0.5, and a sealed dry cave in CAVE.
#define CAVE BOX(27, -14, 25, 43, -6, 39)
karst_world *pond_and_cave(test_heap *heap);
void breach(karst_world *world); // Joins them by a tunnel that passes through (24, -6, 32).

// One seeded edit, change of water or run of steps, near the middle of the map.
void random_change(karst_world *world, uint64_t *seed);

#endif
