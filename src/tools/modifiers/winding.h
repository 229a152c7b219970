// winding.h: tells which samples lie inside a closed mesh, by the nonzero winding rule.
#ifndef KS_MODIFIERS_WINDING_H
#define KS_MODIFIERS_WINDING_H

#include "base/context.h"
#include "base/maths.h"

// Vertices lie on a lattice of this many steps a cell, from 0 up to 2^18 cells.
#define KS_WINDING_STEPS 256

// Start from zeros, add every triangle, and finish.
typedef struct ks_winding {
    KS_VEC(uint64_t) crossings; // Where a column of samples meets a triangle, by z, x and y.
    uint8_t *inside;            // For the samples from each crossing up to the next.
} ks_winding;

// Both are false when out of memory.
bool ks_winding_add(karst_context *context, ks_winding *winding, const ks_key corners[3]);
bool ks_winding_finish(karst_context *context, ks_winding *winding);

// Bit i is set if the sample i above `first` is inside. `count` is at most 32.
uint32_t ks_winding_column(const ks_winding *winding, ks_key first, int32_t count);

int64_t ks_winding_count(const ks_winding *winding); // Of all the samples that are inside.

void ks_winding_free(karst_context *context, ks_winding *winding);

#endif
