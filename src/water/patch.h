// patch.h: the three kinds of patch, and the mesh that each is built into.
// All are made of the squares between the centres of four columns. A square belongs to the tile
// of its north-west corner. The sea's patches have the tiles that are not stored, a pool's have the
// tiles in which it is at rest (see lake.h), and those of columns have the rest.
#ifndef KS_WATER_PATCH_H
#define KS_WATER_PATCH_H

#include "water/work.h"

#define KS_PATCH_SHIFT 2 // A patch of columns is 4 x 4 tiles.
#define KS_THINNEST 4096 // Less water than 4 mm is not drawn.
#define KS_DEEP_M 16.0   // Beyond this depth, water looks the same.

typedef struct ks_water_vertex {
    float position[3], normal[3], depth, velocity[3];
} ks_water_vertex;

typedef struct ks_water_patch {
    ks_water water; // Holds any failure.
    karst_point origin;
    KS_VEC(ks_water_vertex) vertices;
    KS_VEC(uint32_t) indices;
    ks_map shared; // For a builder to find its vertices again.
} ks_water_patch;

// Adds a vertex over a column's centre, or over the nearest point of the landscape.
uint32_t ks_water_patch_vertex(ks_water_patch *patch, int32_t x, int32_t z, double y_m,
                               double depth_m, karst_point normal);
void ks_water_patch_triangle(ks_water_patch *patch, uint32_t a, uint32_t b, uint32_t c);

// Hangs a vertical sheet from the edge that runs from `a` to `b`, down to a height under each.
void ks_water_patch_curtain(ks_water_patch *patch, uint32_t a, uint32_t b, double a_m, double b_m);

// Gives NULL for no triangles, and frees the rest of the patch. False if anything has failed.
bool ks_water_patch_finish(ks_water_patch *patch, karst_water_mesh **mesh);

// Counter-clockwise seen from above, from a square's north-west corner.
static inline int32_t ks_corner_x(int32_t corner) {
    return (corner & 3) >> 1;
}
static inline int32_t ks_corner_z(int32_t corner) {
    return ((corner + 1) & 3) >> 1;
}

// The tiles of a patch that is 2^shift tiles a side.
static inline ks_span ks_water_patch_tiles(ks_key key, int32_t shift) {
    const int32_t side = 1 << shift;
    return (ks_span){{key.x * side, 0, key.z * side},
                     {key.x * side + side - 1, 0, key.z * side + side - 1}};
}

void ks_water_patch_square(ks_water_patch *patch, const uint32_t corners[4]);

void ks_water_patch_add_columns(ks_water_patch *patch, ks_span tiles);

// Draws what it can of a pool in a tile's top sheet as level squares, unless its rectangles have
// the tile. Returns the mask of the small squares that those stand for.
uint64_t ks_water_patch_add_level_squares(ks_water_patch *patch, ks_live *live);

int32_t ks_sea_patch_shift(const ks_water_grid *grid);
void ks_water_patch_add_sea(ks_water_patch *patch, ks_span tiles);

#endif
