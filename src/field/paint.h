// paint.h: the landscape's paint at the points of a grid, as blends of up to four materials.
#ifndef KS_PAINT_H
#define KS_PAINT_H

#include "field/field.h"
#include "land/grid.h"

// Places whose weight is 0 mean nothing. Weights sum to about 255.
typedef struct ks_paint {
    int32_t used; // How many of the four places any point has.
    uint8_t ids[4][KS_WINDOW_AREA], weights[4][KS_WINDOW_AREA];
} ks_paint;

// The grid has at most KS_WINDOW points a side. Where more than four layers meet, the faintest go.
void ks_paint_fill(const ks_field *field, const ks_grid *grid, ks_paint *paint);

#endif
