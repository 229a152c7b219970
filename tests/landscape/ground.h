// ground.h: small landscapes with known heights. One step is 1/1024 m, and 32768 is y = 0.
#ifndef TEST_GROUND_H
#define TEST_GROUND_H

#include <karst/layers.h>
#include <karst/manage.h>
#include <karst/splines.h>
#include <karst/volume.h>

#include "support/support.h"

#define SIDE 127 // Two components of 63 quads each way, over four tiles.
#define AREA (SIDE * SIDE)
#define STEP (1.0 / 1024.0)
#define ALL ((karst_rect){0, 0, SIDE, SIDE})
#define NOW(world) karst_world_snapshot(world)
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared.
#define EACH_VERTEX(x, z)                                                                          \
    for (int z = 0; z < SIDE; z++)                                                                 \
        for (int x = 0; x < SIDE; x++)
// NOLINTEND(bugprone-macro-parentheses)

typedef double shape_fn(double x, double z);

double hills(double x, double z);
double incline(double x, double z); // Rises 0.125 along x and falls 0.0625 along z.

karst_world *ground_in(karst_context *context, shape_fn *shape); // NULL is flat. Takes the context.
karst_world *ground(shape_fn *shape);
void set_shape(karst_world *world, shape_fn *shape);

// Takes the first vertex of a landscape of SIDE vertices as 0, 0.
typedef struct heights {
    uint16_t at[SIDE][SIDE];
} heights;

heights heights_of(const karst_world *world);
void assert_heights(const karst_world *world, const heights *want);

double height_at(const karst_world *world, int x, int z); // Of a vertex, in metres.
int weight_at(const karst_world *world, int material, int x, int z);
int hole_at(const karst_world *world, int x, int z);
void assert_weights_sum(const karst_world *world);

karst_stroke_def hard_brush(karst_tool tool, double radius_m);
karst_stroke_def whole_map(karst_tool tool);
karst_stroke_report dab(karst_world *world, karst_stroke_def def, double x, double z);
void drag(karst_world *world, karst_stroke_def def, double x0, double z0, double x1, double z1);
void dab_inverted(karst_world *world, karst_stroke_def def, double x, double z);
void raise_disc(karst_world *world, double x, double z, double radius_m, double amount_m);
void paint_disc(karst_world *world, int material, double x, double z, double radius_m,
                double strength);

int32_t add_layer(karst_world *world);
void set_layer(karst_world *world, int32_t id, double strength, bool hidden, bool locked);

// Adds or replaces a material, or removes it if `name` is NULL.
void put_material(karst_world *world, int32_t id, const char *name, bool blended);

// Every block must pass the checks that a file's blocks meet.
void assert_storable(const karst_world *world);

#endif
