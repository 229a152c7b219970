// kernel.h: one step of the water in one sheet, as passes over dense arrays.
//
// The method is the local inertial form of the shallow-water equations (Bates, Horritt and
// Fewtrell, 2010), as virtual pipes between spans. Each pass reads only what the one before it
// wrote, and what moves is a whole number of units, so the order of the sheets never matters.
// Heights and flows are in metres here.
#ifndef KS_WATER_KERNEL_H
#define KS_WATER_KERNEL_H

#include <karst/water.h>

#include "water/tile.h"

#define KS_STEP_S (1.0 / KARST_WATER_STEPS_PER_SECOND)
#define KS_GRAVITY 9.81
#define KS_DRAG 0.02    // Of a bed. In a steady river, g slope = KS_DRAG v^2 / depth + KS_LOSS v.
#define KS_LOSS 0.1     // The share of a flow that is lost in a second.
#define KS_TIGHT_M 0.25 // A span with less room than this is treated as stiff.

static inline bool ks_air_is_tight(const ks_air *air) {
    return ks_air_is_free(air) &&
           (air->pressure > 0 || ks_air_level(air) > air->ceiling - ks_m_units(KS_TIGHT_M));
}

enum { KS_END_FIXED = 1, KS_END_TIGHT = 2 };

// What a pipe needs of the span at either end.
typedef struct ks_ends {
    int32_t datum[KS_WATER_COLUMNS]; // Marks. Heads lie near it, so floats are enough for them.
    int32_t mode[KS_WATER_COLUMNS];
    float head[KS_WATER_COLUMNS];
    float ahead[KS_WATER_COLUMNS]; // A quarter step on, which damps the shortest waves.
    float depth[KS_WATER_COLUMNS];
    float limit[KS_WATER_COLUMNS];   // On a pipe's gain. It is what keeps any depth stable.
    float lead[2][KS_WATER_COLUMNS]; // The larger of the last outflows along each axis.
} ks_ends;

typedef struct ks_gauge {
    ks_ends ends;
    float rise[KS_WATER_COLUMNS], have[KS_WATER_COLUMNS]; // Head over the floor, and volume.
    float wanted[2][KS_WATER_COLUMNS];                    // By its pipes, before scaling.
    float scale[KS_WATER_COLUMNS];
    int32_t change[KS_WATER_COLUMNS];
    ks_sheet *sheet;
    const struct ks_gauge *beside[KS_SIDES]; // NULL where the tile's edge is closed.
    bool moved;                              // Visibly, since it was last shown.
    bool has_odd;
    float odd[3][KS_WATER_COLUMNS]; // What odd pipes want: the most along each axis, and the sum.
} ks_gauge;

// Up to 64 pipes.
typedef struct ks_pipe_run {
    const ks_ends *from, *to;
    const int32_t *sill, *lintel, *last_flow;
    const float *from_across, *to_across; // Each end's lead along the other axis.
    float *wanted;
    int32_t count;
} ks_pipe_run;

typedef struct ks_step_constants {
    float gain;     // Of a pipe, for each metre of its depth: g dt^2 / width^2.
    float friction; // The drag coefficient times the width.
    float drop;     // How far under its sill a pipe feels the head beyond it.
    float speed;    // From a flow over a depth to a shown velocity.
    float fastest;  // KS_MAX_FLOW.
} ks_step_constants;

// In the order in which they run. Each must be done for all sheets before the next.
typedef struct ks_sheet_kernels {
    void (*gauge)(ks_gauge *gauge); // Fixed spans are left for the caller to fill in.
    void (*want)(ks_gauge *gauge, const ks_step_constants *constants);
    void (*solve)(const ks_pipe_run *run, const ks_step_constants *constants); // For odd pipes.
    void (*scale)(ks_gauge *gauge, const ks_step_constants *constants);
    int32_t (*flow)(ks_gauge *gauge); // Returns the largest.
    // Moves the water. True if a span is fixed or overfull, and so needs the caller.
    bool (*apply)(ks_gauge *gauge);
    void (*show)(ks_gauge *gauge, const ks_step_constants *constants);
} ks_sheet_kernels;

const ks_sheet_kernels *ks_sheet_kernels_plain(void);
const ks_sheet_kernels *ks_sheet_kernels_avx2(void);

#endif
