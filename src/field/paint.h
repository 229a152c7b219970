// paint.h: the landscape's paint at the points of a grid, as blends of up to four materials.
#ifndef KS_PAINT_H
#define KS_PAINT_H

#include "field/field.h"
#include "land/grid.h"

// A material and its weight as one number that is larger for a heavier weight, then for a lower
// id. It is signed, since the oldest x86-64 has no unsigned 16-bit minimum.
typedef int16_t ks_share;

#define KS_NO_SHARE ((ks_share)(INT16_MIN + 255)) // Material 0, of no weight.

static inline ks_share ks_share_of(int32_t id, int32_t weight) {
    return (ks_share)(weight ? weight * 256 + KS_NO_SHARE - id : KS_NO_SHARE);
}
static inline uint8_t ks_share_id(ks_share share) {
    return (uint8_t)~share;
}
static inline uint8_t ks_share_weight(ks_share share) {
    return (uint8_t)((share >> 8) + 128);
}

// Each point's shares, heaviest first. Rows are KS_WINDOW apart. Weights sum to about 255, or
// less where more than four layers meet and the faintest are left out.
typedef struct ks_paint {
    int32_t used; // The places after these are not written. At least 1.
    ks_share shares[4][KS_WINDOW_AREA];
} ks_paint;

// The grid has at most KS_WINDOW points a side.
void ks_paint_fill(const ks_field *field, const ks_grid *grid, ks_paint *paint);

#endif
