// scenes.h: rough ground and quick edits for tests that do not care how they came about.
#ifndef TEST_SCENES_H
#define TEST_SCENES_H

#include <karst/landscape.h>
#include <karst/volume.h>

#include "support/support.h"

// Noisy hills within `relief_m` of y = 0, with the default paint and no undo step.
karst_world *test_hills(karst_world_def def, double relief_m, uint64_t seed);

void test_dig(karst_world *world, karst_point at, double radius_m);
void test_fill(karst_world *world, karst_point at, double radius_m, int32_t material);

// A dig or a fill, as a ball or a capsule, near the surface within a box's footprint.
void test_random_edit(karst_world *world, karst_box area, double max_radius_m, uint64_t *seed);

#endif
