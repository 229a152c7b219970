// patterns.h: what the built-in materials are painted from. Patterns hold no colour, so that any
// material can wear any.
#ifndef KA_PATTERNS_H
#define KA_PATTERNS_H

#include "material/noise.h"

typedef struct ka_dot {
    float brightness; // Around 1.
    float second;     // The share of the material's second colour.
    float height;     // In the pattern's own scale.
} ka_dot;

typedef struct ka_canvas {
    ka_dot *dots;
    int32_t side;
} ka_canvas;

typedef struct ka_pattern {
    const char *words; // A material whose name holds one of these gets this pattern.
    void (*paint)(const ka_points *at, ka_dot *dots);
    void (*strew)(const ka_canvas *canvas); // Lays blades or stones on top. May be NULL.
    float shade[3];          // What its own shadows and dirt take from the material's colour.
    float second[3], grey;   // The second colour: the first times `second`, plus `grey`.
    float slope;             // The mean of its normals.
    float roughness, polish; // Of its hollows, and how much less on its tops.
    float patches[3], mottle, crags, beds; // As in karst_surface.
} ka_pattern;

const ka_pattern *ka_pattern_for(const char *name);

// One texel of the macro pattern, each from -1 to 1 but for the height.
typedef struct ka_macro_dot {
    float patch, mottle, bed, cloud, tone, height;
} ka_macro_dot;

void ka_macro_paint(const ka_points *at, ka_macro_dot *dots);

#endif
