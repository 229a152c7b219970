// shapes.h: the triangles of the built-in plants.
#ifndef KR_SHAPES_H
#define KR_SHAPES_H

#include <karst/renderer.h>

#define KR_SHAPES (KARST_LOOK_BOULDER + 1)
#define KR_SHAPE_LEVELS 2 // Full, then plain. Beyond these a plant is one point.
#define KR_SHAPE_VERTICES 16384

typedef struct kr_shape_vertex {
    float position[4]; // Then how many needles along a twig it lies.
    float normal[4];   // Then how far out along the needles, from 0 to 1.
    float color[4];    // The square root of the colour, and how open to the sky it is.
} kr_shape_vertex;

typedef struct kr_shape_run {
    int32_t first, count;
} kr_shape_run;

// A shape as it is seen from afar, at scale 1.
typedef struct kr_shape_form {
    float radius_m, height_m;
    float taper;    // 0 is round and 1 a cone.
    float color[3]; // As a vertex has it.
    float variety;  // How much plants differ in hue.
} kr_shape_form;

extern const kr_shape_form kr_shape_forms[KR_SHAPES];

// Three vertices a triangle. Returns how many, at most KR_SHAPE_VERTICES.
int32_t kr_shapes_build(kr_shape_vertex *vertices, kr_shape_run runs[KR_SHAPES][KR_SHAPE_LEVELS]);

#endif
