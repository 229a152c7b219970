// arrays.h: writes a surface's vertices in the forms that a host takes.
#ifndef KS_ARRAYS_H
#define KS_ARRAYS_H

#include "node/node.h"

// Where a vertex of the mesh comes from. Flat faces get vertices of their own.
typedef struct ks_vertex_origin {
    uint16_t vertex;
    // 0 for the vertex's own normal, else 1 + 2 * axis, and 1 more if it points back.
    uint8_t facing;
    uint8_t built; // The material of a built face, else 0.
} ks_vertex_origin;

typedef struct ks_arrays {
    const ks_surface *surface;
    const ks_vertex_origin *origins;
    float *positions, *normals; // These four are all NULL, or none is.
    uint8_t *colors, *weights;
    karst_packed_vertex *packed; // May be NULL.
    float unit;
    uint16_t low[3], high[3]; // Of the positions so far.
    // The part in hand.
    uint8_t ids[4], rgba[4][4];
    uint8_t shifts[256]; // Of each id's weight within a word. 32 for one that the part lacks.
} ks_arrays;

void ks_arrays_choose(ks_arrays *arrays, const karst_snapshot *snapshot,
                      const uint8_t materials[4]);

// The mesh's vertices from `first` up to `end`, which are all of the chosen part.
void ks_write_vertices_plain(ks_arrays *arrays, uint32_t first, uint32_t end);
void ks_write_vertices_avx2(ks_arrays *arrays, uint32_t first, uint32_t end);
void ks_write_vertices_neon(ks_arrays *arrays, uint32_t first, uint32_t end);

// Both are ks_hash_bytes().
uint64_t ks_hash_array_plain(const void *array, size_t bytes, uint64_t seed);
uint64_t ks_hash_array_avx2(const void *array, size_t bytes, uint64_t seed);

#endif
