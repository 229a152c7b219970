// garden.h: what the foliage tests share.
#ifndef TEST_GARDEN_H
#define TEST_GARDEN_H

#include <karst/foliage.h>
#include <karst/query.h>

#include "base/maths.h"
#include "support/scenes.h"

#define P(x, y, z) ((karst_point){x, y, z})
#define SNAP(world) karst_world_snapshot(world)

typedef struct plant_list {
    karst_plant *items; // Free it.
    size_t count;
} plant_list;

plant_list all_plants(const karst_snapshot *snapshot);
size_t scatter(karst_world *world, int32_t kind, int32_t count, uint64_t seed);
int32_t add_kind(karst_world *world, const char *name, karst_plant_kind kind);
uint64_t add_plant(karst_world *world, int32_t kind, karst_point at);
karst_plant plant_of(const karst_world *world, uint64_t id);

karst_point ground_of(const karst_plant *plant);
karst_point rotated(const double quaternion[4], karst_point v);
double gap_to_surface(const karst_snapshot *snapshot, const karst_plant *plant); // By the mesh.

#endif
