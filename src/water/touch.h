// touch.h: finds the tiles near water whose ground an edit has changed.
#ifndef KS_WATER_TOUCH_H
#define KS_WATER_TOUCH_H

#include "water/work.h"

// Start from the first two fields.
typedef struct ks_touched {
    ks_water_grid grid; // Of the draft.
    bool everything;    // The layout or the settings have changed.
    ks_map considered;
    ks_keys tiles;
} ks_touched;

// Both are false when out of memory.
bool ks_touched_find(ks_touched *touched, const karst_snapshot *before);
bool ks_touched_add(ks_touched *touched, ks_key tile); // Whether or not there is water.

void ks_touched_free(ks_touched *touched);

// The footprint that a block of heights or holes shapes.
karst_box ks_water_land_tile_box(const ks_water_grid *grid, ks_key key);

#endif
