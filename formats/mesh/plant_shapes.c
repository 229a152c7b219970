// plant_shapes.c: stand-ins of a few dozen triangles, as large as the shapes that karst draws.
#include <string.h>

#include "mesh/plants.h"

#define SIDES 7
#define TURN 6.283185307179586

// A band turned about the Y axis, from its lower ring to its upper.
typedef struct band {
    karst_plant_look look;
    uint8_t color[4];
    double radii[2], heights[2];
} band;

#define BARK                                                                                       \
    { 87, 70, 54, 255 }
#define NEEDLES                                                                                    \
    { 55, 88, 50, 255 }
#define LEAVES                                                                                     \
    { 74, 106, 48, 255 }
#define STONE                                                                                      \
    { 128, 124, 116, 255 }

// clang-format off
static const band bands[] = {
    {KARST_LOOK_PINE, BARK, {0.27, 0.2}, {-0.8, 2.0}},
    {KARST_LOOK_PINE, NEEDLES, {0.0, 2.2}, {2.0, 1.5}},
    {KARST_LOOK_PINE, NEEDLES, {2.2, 0.9}, {1.5, 4.4}},
    {KARST_LOOK_PINE, NEEDLES, {0.9, 1.65}, {4.4, 4.2}},
    {KARST_LOOK_PINE, NEEDLES, {1.65, 0.55}, {4.2, 6.9}},
    {KARST_LOOK_PINE, NEEDLES, {0.55, 1.1}, {6.9, 6.7}},
    {KARST_LOOK_PINE, NEEDLES, {1.1, 0.0}, {6.7, 10.0}},
    {KARST_LOOK_BUSH, LEAVES, {0.0, 0.7}, {-0.3, 0.0}},
    {KARST_LOOK_BUSH, LEAVES, {0.7, 1.0}, {0.0, 0.55}},
    {KARST_LOOK_BUSH, LEAVES, {1.0, 0.7}, {0.55, 1.15}},
    {KARST_LOOK_BUSH, LEAVES, {0.7, 0.0}, {1.15, 1.5}},
    {KARST_LOOK_BOULDER, STONE, {0.0, 0.75}, {-0.4, -0.2}},
    {KARST_LOOK_BOULDER, STONE, {0.75, 0.9}, {-0.2, 0.35}},
    {KARST_LOOK_BOULDER, STONE, {0.9, 0.5}, {0.35, 0.85}},
    {KARST_LOOK_BOULDER, STONE, {0.5, 0.0}, {0.85, 1.0}},
};
// clang-format on

// Each side is drawn in or out a little, so that a plant's turn shows.
static kf_vertex corner(const band *of, size_t ring, size_t side) {
    static const double bulge[SIDES] = {1.0, 0.88, 1.04, 0.93, 1.0, 0.85, 0.96};
    const double angle = TURN * (double)(side % SIDES) / SIDES;
    const double radius = of->radii[ring] * bulge[side % SIDES];
    kf_vertex vertex = {
        {radius * cos(angle) + 0.0, of->heights[ring], -radius * sin(angle) + 0.0}, {0}, {0}};
    memcpy(vertex.color, of->color, sizeof vertex.color);
    return vertex;
}

static karst_result add_face(kf_batch *batch, kf_vertex a, kf_vertex b, kf_vertex c,
                             karst_error *error) {
    double normal[3], square = 0.0;
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t u = (axis + 1) % 3, v = (axis + 2) % 3;
        normal[axis] = (b.position[u] - a.position[u]) * (c.position[v] - a.position[v]) -
                       (b.position[v] - a.position[v]) * (c.position[u] - a.position[u]);
        square += normal[axis] * normal[axis];
    }
    if (square == 0.0) return KARST_OK;
    for (size_t axis = 0; axis < 3; axis++)
        a.normal[axis] = b.normal[axis] = c.normal[axis] = (float)(normal[axis] / sqrt(square));
    return kf_batch_add_triangle(batch, &a, &b, &c, error);
}

karst_result kf_plant_shape(kf_batch *batch, karst_plant_look look, karst_error *error) {
    for (const band *b = bands; b < bands + KF_COUNT(bands); b++) {
        for (size_t i = 0; b->look == look && i < SIDES; i++) {
            KF_TRY(
                add_face(batch, corner(b, 0, i), corner(b, 0, i + 1), corner(b, 1, i + 1), error));
            KF_TRY(add_face(batch, corner(b, 0, i), corner(b, 1, i + 1), corner(b, 1, i), error));
        }
    }
    return KARST_OK;
}
