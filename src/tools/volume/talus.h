// talus.h: lets heaps slump to a slope, over floors that may lie above one another.
// This is thermal erosion on a layered height field, in whole numbers. Ground would creep down a
// long slope a cell at a time, so a slide that goes on is continued on coarser grids (multigrid).
#ifndef KS_VOLUME_TALUS_H
#define KS_VOLUME_TALUS_H

#include "base/context.h"
#include "base/maths.h"

#define KS_BED_CELL 128 // Heights are in these parts of a cell. Row y starts at y times this.

// The room between one floor of a column and the roof over it, and the loose ground in it.
typedef struct ks_bed {
    int32_t column;      // z * width + x.
    int32_t first, last; // Its rows.
    int32_t highest;     // The last row that held anything loose.
    int32_t floor, roof;
    int32_t top, start; // `start` is where `top` began.
    int32_t lowest;     // The least that `top` has been. What lies above this has slid here,
    int32_t votes;
    uint8_t laid; // and is mostly of this material.
    bool hollow;  // Its ground had air under it, and has fallen.
    bool stirred, queued;
} ks_bed;

typedef struct ks_talus {
    int32_t width, depth;
    KS_VEC(ks_bed) beds; // Column by column, from the bottom up.
    int32_t *first_beds; // Of each column, and the count after the last.
    uint8_t *materials;  // Of what lay in the beds at the start: x, then z, then y.

    // A coarser grid has no materials or rows. Each of its columns has at most one bed, whose
    // heights are the sums of those of the top beds of 2 x 2 columns of the finer grid.
    const struct ks_talus *finer;
} ks_talus;

// Of a column's beds, the highest, or NULL.
static inline ks_bed *ks_top_bed(const ks_talus *talus, int32_t x, int32_t z) {
    if (x < 0 || x >= talus->width || z < 0 || z >= talus->depth) return NULL;
    const int32_t *first = talus->first_beds + (ptrdiff_t)z * talus->width + x;
    return first[0] < first[1] ? &talus->beds.items[first[1] - 1] : NULL;
}

// Lays ground on a bed.
void ks_bed_receive(ks_bed *bed, uint8_t material, int32_t amount);

// Makes the coarser grid. False when out of memory; free it either way.
bool ks_talus_coarsen(karst_context *context, const ks_talus *talus, ks_talus *coarse);

// Gives each bed of the finer grid its share of what has moved on this one.
void ks_talus_refine(const ks_talus *coarse);

void ks_talus_free(karst_context *context, ks_talus *talus);

// The material of a bed's loose ground at a height.
uint8_t ks_bed_material(const ks_talus *talus, const ks_bed *bed, int32_t height);

// `slope` is rise over run. False when out of memory.
bool ks_talus_slump(karst_context *context, ks_talus *talus, double slope);

#endif
