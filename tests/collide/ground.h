// ground.h: scenes for the collision tests, and slow answers that share no code with the library.
#ifndef TEST_GROUND_H
#define TEST_GROUND_H

#include <karst/mover.h>

#include "base/maths.h"
#include "support/scenes.h"
#include "support/soup.h"

#define P(x, y, z) ((karst_point){x, y, z})
#define SNAP(world) karst_world_snapshot(world)

// Hills from -12 to 12 m in x and z, with digs and fills, over a floor at -40 m.
karst_world *rough_world(karst_context *context, uint64_t seed);
void build_box(karst_world *world, karst_point min, karst_point max); // Of brick.

// Every triangle that is drawn at level 0, rim and floor included.
test_soup drawn_triangles(const karst_snapshot *snapshot);
test_soup soup_near(const test_soup *all, karst_box box);

karst_point random_direction(uint64_t *seed);
karst_point random_point(uint64_t *seed, karst_box box);
karst_hit cast(const karst_snapshot *snapshot, karst_point from, karst_point direction,
               double max_m);

double slow_ray(const test_soup *soup, karst_point from, karst_point direction); // Or HUGE_VAL.
double slow_distance(const test_soup *soup, karst_point a, karst_point b);
bool slow_inside(const test_soup *closed, karst_point point);

#endif
