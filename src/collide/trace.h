// trace.h: one ray against one collider.
// Floats only rule things out, with room for their rounding. What is left is decided in doubles
// from world coordinates, so triangles that share an edge agree about it even across nodes.
#ifndef KS_TRACE_H
#define KS_TRACE_H

#include "collide/collider.h"

// Lengths are in units, 256 to a cell.
typedef struct ks_trace {
    double from[3], direction[3]; // The direction has unit length.
    double inverse[3];            // Huge but finite where the direction is 0.
    int32_t axes[3];              // The ray runs mostly along the last.
    double shear[2];              // How far it moves along the first two for a step on the last.
    int32_t octant;               // A bit for each axis along which it falls.
    double limit;                 // Shrinks to the nearest hit.

    // The hit so far.
    bool found, behind;
    double distance;
    double point[3]; // Within its node.
    ks_leaf_quad quad;
    int32_t half;   // Which of the quad's triangles.
    int32_t low[3]; // Of the box of the quad's leaf.
} ks_trace;

// Lets `trace` meet the collider of the node with the ks_node_id() `node`, whose space it enters
// at the distance `entry`.
typedef void ks_trace_node_fn(ks_trace *trace, const ks_collider *collider, uint64_t node,
                              double entry);
ks_trace_node_fn ks_trace_node_plain, ks_trace_node_avx2, ks_trace_node_neon;

#endif
