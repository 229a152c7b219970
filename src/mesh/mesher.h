// mesher.h: surface nets over one node's window, and the seams toward coarser neighbours.
// A node owns the edges that start at its points 0 to 31, so it uses the cells -1 to 31.
#ifndef KS_MESHER_H
#define KS_MESHER_H

#include "mesh/kernels.h"

#define KS_MAX_VERTICES 65535 // 33^3 cells and 17^3 parents fit; manifold sheets may not.
#define KS_MAX_QUADS (3 * 32 * 32 * 32 + 6 * 16 * 16)

// Working memory. Nothing is allocated while meshing.
typedef struct ks_mesher {
    ks_simd simd;
    uint32_t shell_count;
    ks_finding finding;
    uint8_t signs[KS_LATTICE_MAX / 8 + 64];
    uint16_t vertex_at[KS_LATTICE_MAX];                        // By cell.
    uint32_t parent_at[24 * 21 * 21], first_parent;            // By cell; the entry of vertex 0.
    uint16_t cells[KS_MAX_VERTICES + 16];                      // By vertex.
    uint16_t shell[33 * 33 * 33 + 16], last[3 * 32 * 32 + 16]; // See ks_lists.
    uint16_t shell_parents[33 * 33 * 33 - 30 * 30 * 30]; // The parent cell of each in `shell`.
    uint32_t edges[KS_MAX_QUADS + 16];                   // By quad.
    ks_vertex vertices[KS_MAX_VERTICES + 16];
    ks_quad quads[KS_MAX_QUADS];
    uint8_t styles[KS_MAX_QUADS];
} ks_mesher;

void ks_mesher_init(ks_mesher *mesher, ks_simd simd);

// Gives a net in the mesher's memory, with no bridges. Then come seams or sheets, if wanted,
// and last ks_net_finish.
ks_net ks_net_build(ks_mesher *mesher, const ks_lattice *own);

// Gives a net like that its quads, in the room that it has for them. Its vertices are in the order
// of their cells, and have no walls or built ground.
void ks_net_join(ks_mesher *mesher, ks_net *net);

// Adds the second positions and the bridges. `parent` covers the same space at the next level.
void ks_net_add_seams(ks_mesher *mesher, const ks_lattice *own, const ks_lattice *parent,
                      ks_net *net);

// Gives each sheet of surface in a cell its own vertex, which makes the surface manifold.
// `own` must be true up to 33. False if the vertices no longer fit.
bool ks_net_split_sheets(ks_mesher *mesher, const ks_lattice *own, ks_net *net);

void ks_net_finish(const ks_mesher *mesher, ks_net *net);

// A vertex's cell, counted from -2, as x, y and z in fields of 16 bits.
static inline uint64_t ks_cell_fields(const ks_vertex *vertex) {
    uint64_t word;
    memcpy(&word, vertex, sizeof word);
    return word >> 8 & 0x00ff00ff00ffU;
}

// The sum of three such fields, each times its step in a lattice, by one product.
static inline uint16_t ks_fields_index(uint64_t fields, int32_t stride, int32_t area) {
    return (uint16_t)(fields * ((uint64_t)1 << 32 | (uint64_t)area << 16 | (uint64_t)stride) >> 32);
}

// A cell's index in a node's lattice. Vertices are in this order.
static inline uint16_t ks_cell_index(uint64_t fields) {
    const int32_t stride = KS_LATTICE_STRIDE(KS_NODE), area = stride * KS_LATTICE_ROWS(KS_NODE);
    return (uint16_t)(ks_fields_index(fields, stride, area) + area + stride + 2);
}

// The steps that the above share.

// Computes the vertices of `cells`, which needs room for 8 more, with built ground and walls.
void ks_mesher_vertices(const ks_mesher *mesher, const ks_lattice *lattice, uint16_t *cells,
                        uint32_t count, ks_vertex *out);

// Moves each vertex to its cell's centre if it touches built ground, and onto any wall in its cell.
void ks_vertices_sharpen(const ks_lattice *lattice, const uint16_t *cells, uint32_t count,
                         ks_vertex *vertices);

// The style of the quad between a solid sample and an air one, which may be of different levels.
static inline uint8_t ks_quad_style(const ks_lattice *solid, int32_t solid_index,
                                    const ks_lattice *air, int32_t air_index, bool faces_down) {
    const bool walled =
        air->walls && air->walls[air_index] > (solid->walls ? solid->walls[solid_index] : 0);
    const uint8_t material = solid->materials ? solid->materials[solid_index] : 0;
    return walled                 ? (uint8_t)(KS_STYLE_RIM + faces_down)
           : material >= KS_BUILT ? material
                                  : KS_STYLE_SMOOTH;
}

// Steps back from an edge's cell to the other three cells around it, counter-clockwise seen from
// the air.
static inline void ks_steps_around(const ks_lattice *lattice, int32_t axis, bool starts_solid,
                                   int32_t steps[3]) {
    steps[starts_solid ? 0 : 2] = ks_lattice_step(lattice, (axis + 1) % 3);
    steps[starts_solid ? 2 : 0] = ks_lattice_step(lattice, (axis + 2) % 3);
    steps[1] = steps[0] + steps[2];
}

#endif
