// grade.h: how steep a spline is. A road should not be too steep, and a river should not climb.
#ifndef EDITOR_GRADE_H
#define EDITOR_GRADE_H

#include <karst/splines.h>

#include "base/guides.h"

#define GRADE_PIECES 12 // Of the line between two points.

static inline size_t grade_stretches(const karst_spline_def *def) {
    return def->closed ? def->count : def->count - 1;
}

static inline size_t grade_pieces(const karst_spline_def *def) {
    return grade_stretches(def) * GRADE_PIECES;
}

static inline karst_point grade_place(const karst_spline_def *def, size_t piece) {
    return karst_spline_evaluate(def, (double)piece / GRADE_PIECES).at;
}

char *grade_describe(const karst_spline_def *def, size_t stretch); // Free it.

// In red where it is too steep, or where a river climbs.
void grade_draw(guides *drawn, const karst_spline_def *def, ink colour);
void grade_draw_next(guides *drawn, const karst_spline_def *def, karst_point from, karst_point to);

// Finds where the ground under the splines lies furthest below the straight way between two of its
// places. False if that is nowhere more than `slack_m`.
bool grade_find_dip(const karst_snapshot *snapshot, karst_point from, karst_point to,
                    double slack_m, karst_point *dip);

// Lowers points until the line falls all the way from its higher end.
void grade_downhill(karst_spline_point *points, size_t count);

#endif
