// net.h: the vertices and quads that the meshing kernels give for one node.
#ifndef KS_NET_H
#define KS_NET_H

#include <stdint.h>

#define KS_NODE 32           // Cells along a node's side.
#define KS_UNITS 256         // Of position, in a cell.
#define KS_POSITION_BIAS 512 // The position of the node's lowest corner.

typedef struct ks_vertex {
    uint16_t position[3]; // x, y, z.
    uint16_t flags;       // See kernels.h.
    int16_t normal[3];    // Of length 32767, pointing into the air.
    uint16_t second;      // The vertex that replaces it beside a coarser node, if it has a zone.
} ks_vertex;

// Counter-clockwise seen from the air. Its triangles are 0 1 2 and 0 2 3.
typedef struct ks_quad {
    uint16_t corners[4];
} ks_quad;

// Quads come in runs, which resolving takes or leaves whole. Among nodes of one level, the
// surface is the first KS_RUN_BRIDGES runs.
enum {
    KS_RUN_INNER,
    KS_RUN_LAST,                      // Plus an axis: the edges from 31 to 32 along it.
    KS_RUN_BRIDGES = KS_RUN_LAST + 3, // Plus twice an axis, plus 1 for its + face.
    KS_RUN_COUNT = KS_RUN_BRIDGES + 6
};

// A quad's style. From 128 up it is the built material whose flat face the quad is.
enum { KS_STYLE_SMOOTH, KS_STYLE_RIM, KS_STYLE_FLOOR };

typedef struct ks_net {
    ks_vertex *vertices; // The node's own, then those of parent cells.
    ks_quad *quads;
    uint8_t *styles; // One a quad, or NULL if all are smooth.
    uint32_t own_count, vertex_count;
    uint32_t run_ends[KS_RUN_COUNT];
} ks_net;

// A vertex's materials, heaviest first. Weights sum to 255; unused places are all zero.
typedef struct ks_mix {
    uint8_t ids[4], weights[4];
} ks_mix;

#endif
