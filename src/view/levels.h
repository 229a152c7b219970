// levels.h: the rules for which nodes are worth splitting, and which may have triangles.
#ifndef KS_LEVELS_H
#define KS_LEVELS_H

#include "view/cut.h"

#define KS_MAY_SHOW (KS_MAY_SURFACE | KS_MAY_EDITS) // What is left without the rim and floor.
#define KS_MAY_ANY (KS_MAY_SHOW | KS_MAY_RIM | KS_MAY_FLOOR)

// The coarsest level at which the ground is still some cells wide. Coarser nodes that hold any
// are always split.
int32_t ks_coarsest_level(const ks_field *field);

// What a leaf's own and parent windows may hold. A node with no surface can still owe bridges.
uint32_t ks_leaf_survey(const ks_field *field, karst_node node);

// What the nodes of a finer level inside this one may hold.
uint32_t ks_inner_survey(const ks_field *field, karst_node node, int32_t level);

// The distance from a point to a node's cube, in widths of that cube.
double ks_node_distance(const ks_field *field, karst_node node, karst_point eye);

// The rule for viewers, in two halves, since the second is costly and does not depend on them.
// The floor alone never splits a node: it would be 12 to 48% of all triangles.
static inline bool ks_split_is_due(karst_node node, int32_t coarsest, double distance,
                                   double detail) {
    return node.level > coarsest || (node.level > 0 && distance < detail);
}
// Gives the KS_MAY_ flags that make it so.
uint32_t ks_split_reasons(const ks_field *field, karst_node node, int32_t coarsest);

#endif
