// glance.h: lets a ray meet a node that has no collider, by meshing only the cells along its way.
// The triangles are those that the whole node would have, so the hit is the same to the bit.
#ifndef KS_GLANCE_H
#define KS_GLANCE_H

#include "collide/trace.h"

// Distances along a ray. Empty if `first` > `last`.
typedef struct ks_stretch {
    double first, last;
} ks_stretch;

// False if the survey rules out any triangle on this stretch of the ray.
bool ks_trace_may_meet(const ks_field *field, const ks_trace *trace, ks_stretch stretch);

// For a node with no volume edits. False when out of memory.
bool ks_glance(const karst_snapshot *snapshot, ks_trace *trace, karst_node node);

#endif
