// scene.h: worlds and dense copies of their samples, for the tests of the volume tools.
#ifndef TEST_VOLUME_SCENE_H
#define TEST_VOLUME_SCENE_H

#include <karst/samples.h>
#include <karst/volume.h>

#include "support/support.h"

#define CELL 0.25
#define UNIT (CELL * CELL * CELL / 128.0)
#define PI 3.14159265358979323846
#define P(x, y, z) ((karst_point){x, y, z})
#define NOW(world) karst_world_snapshot(world)

typedef struct dense {
    karst_sample_box box;
    size_t count;
    uint16_t *samples;
} dense;

// All samples within `cells` of a point. Free `samples`.
dense dense_around(const karst_world *world, karst_point middle, int32_t cells);
void dense_reread(dense *copy, const karst_world *world);
karst_point dense_place(const dense *copy, size_t index);
void dense_totals(const dense *copy, double totals_m3[256]);

// Rolling, painted ground around the origin, so that coordinates have both signs.
karst_world *rolling_world(int32_t threads, bool plain_kernels);

karst_point random_point(uint64_t *seed, karst_point middle, double reach_m);
karst_shape random_shape(uint64_t *seed, karst_point middle, double reach_m, double size_m);

// Uses any of the tools with random settings, no further than `reach_m + 3 * size_m` out.
karst_edit_report random_edit(karst_world *world, uint64_t *seed, double reach_m, double size_m);

karst_edit_report use(karst_world *world, karst_volume_tool tool, const void *def);
karst_edit_report dig(karst_world *world, karst_shape shape);
karst_edit_report fill(karst_world *world, karst_shape shape, int32_t material);
uint16_t sample_at(const karst_world *world, karst_point point);
bool solid(const karst_world *world, karst_point point);

#endif
