// dig.h: digging and filling in a draft.
#ifndef KS_VOLUME_DIG_H
#define KS_VOLUME_DIG_H

#include "tools/volume/edit.h"

// What a tool did. Start from all zeros.
typedef struct ks_outcome {
    ks_tally tally;
    double left; // Of its budget.
} ks_outcome;

// The definitions have passed their tables; the shapes and materials are checked here.
karst_result ks_dig(karst_snapshot *draft, const karst_dig_def *def, ks_outcome *outcome,
                    karst_error *error);
karst_result ks_fill(karst_snapshot *draft, const karst_fill_def *def, ks_outcome *outcome,
                     karst_error *error);

// Bores a tunnel through `count` points, at least one, with a radius at each. Between two points
// the radius changes in steps too fine to see. Ground that cannot be dug stays.
karst_result ks_dig_chain(karst_snapshot *draft, const karst_point *points, const double *radii_m,
                          size_t count, karst_error *error);

#endif
