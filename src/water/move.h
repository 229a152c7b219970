// move.h: moves the water of all awake tiles by one step. What wakes, sleeps or joins a pool is
// left to step.c.
#ifndef KS_WATER_MOVE_H
#define KS_WATER_MOVE_H

#include "water/kernel.h"
#include "water/stream.h"

#define KS_BUSY_FLOW 8 // Units a step. Less keeps no tile awake.

// An odd pipe between two active sheets.
typedef struct ks_crossing {
    ks_odd_pipe *pipe;
    ks_live *live;
    ks_gauge *from, *to;
    int32_t here, there; // Columns.
    float wanted;
} ks_crossing;

// Kept from one step to the next.
typedef struct ks_water_mover {
    ks_water *water;
    const ks_sheet_kernels *kernels;
    ks_step_constants constants;
    KS_VEC(ks_gauge) gauges;
    KS_VEC(ks_live *) owners; // Of each gauge.
    KS_VEC(ks_crossing) crossings;
    KS_VEC(ks_live_pool *) traded;
    ks_keys thaws; // Where a pool, which is the y, has run too fast to count as still.
    ks_passages passages;
    bool last_of_window; // Passages are noted, and every sheet is shown anew.
} ks_water_mover;

ks_water_mover ks_water_mover_for(ks_water *water);
void ks_water_mover_free(ks_water_mover *mover);

// Sets `busy` in the tiles in which anything moved.
void ks_water_move(ks_water_mover *mover);

// Keeps it for the judging of the window, if this step is the last of that.
static inline void ks_water_note_passage(ks_water_mover *mover, ks_passage passage) {
    if (mover->last_of_window) (void)KS_WATER_PUSH(mover->water, mover->passages, passage);
}

#endif
