// stroke.h: turns pointer positions and times into dabs on a draft.
#ifndef KS_STROKE_H
#define KS_STROKE_H

#include "tools/landscape/dab.h"

// How far a stroke has come. Copy it to go back after a draft was dropped.
typedef struct ks_path {
    bool started, owes_first; // An alpha that follows waits for a direction before its first dab.
    karst_pointer last;
    ks_first_point first;
    double to_next_m;             // Along the path.
    double heading_x, heading_z;  // Of unit length.
    double still_since_s, rested; // The dabs made since then.
    double hardest;               // The highest pressure so far.
    karst_rect covered;           // By the last dab.
    uint64_t dabs, clamped;
} ks_path;

typedef struct ks_stroke {
    karst_stroke_def def; // With its own image, and its source retained.
    const ks_tool *tool;
    const karst_snapshot *start;
    ks_fractions fractions;
    bool single; // Set it if there will be only one dab.
    ks_path path;
    ks_dab_count dab_count;
} ks_stroke;

// Close it whether or not this succeeds.
karst_result ks_stroke_open(ks_stroke *stroke, const karst_snapshot *snapshot,
                            const karst_stroke_def *def, karst_error *error);
void ks_stroke_close(ks_stroke *stroke);

// These two enclose each call of a host's. `path` is where it will move to, and may be empty.
void ks_stroke_expect(ks_stroke *stroke, const karst_pointer *path, size_t count);
karst_result ks_stroke_report_end(const ks_stroke *stroke, karst_error *error);

karst_result ks_stroke_move(ks_stroke *stroke, karst_snapshot *draft, karst_pointer pointer,
                            karst_error *error);
karst_result ks_stroke_tick(ks_stroke *stroke, karst_snapshot *draft, double time_s,
                            karst_error *error);
karst_result ks_stroke_finish(ks_stroke *stroke, karst_snapshot *draft, karst_error *error);

// Heights if `material` is 0, else that material's weights.
karst_result ks_stroke_write(ks_stroke *stroke, karst_snapshot *draft, karst_rect rect,
                             int32_t material, const void *values, karst_error *error);

#endif
