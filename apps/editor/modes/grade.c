#include "grade.h"

#include <karst/layers.h>

#define SOUNDINGS 32
#define STEEP 0.15
#define LEAST_FALL 0.01 // Of a river. On less, its flow would stand higher than its banks.

static double run_between(karst_point from, karst_point to) {
    return hypot(to.x - from.x, to.z - from.z);
}

static double grade_between(karst_point from, karst_point to) {
    const double run = run_between(from, to);
    return run > 1e-6 ? (to.y - from.y) / run : 0.0;
}

static bool is_river(const karst_spline_def *def) {
    return def->depth_m > 0.0 || def->flow_m3_s > 0.0;
}

static bool starts_higher(const karst_spline_point *points, size_t count) {
    return points[0].at.y >= points[count - 1].at.y;
}

static bool is_amiss(const karst_spline_def *def, size_t piece) {
    const double grade = grade_between(grade_place(def, piece), grade_place(def, piece + 1));
    if (!is_river(def)) return fabs(grade) > STEEP;
    return (starts_higher(def->points, def->count) ? grade : -grade) > 1e-4;
}

char *grade_describe(const karst_spline_def *def, size_t stretch) {
    const size_t first = stretch * GRADE_PIECES;
    double steepest = 0.0, run = 0.0;
    bool climbs = false;
    for (size_t i = 0; i < grade_pieces(def); i++) {
        const karst_point from = grade_place(def, i), to = grade_place(def, i + 1);
        steepest = fmax(steepest, fabs(grade_between(from, to)));
        if (i / GRADE_PIECES == stretch) run += run_between(from, to);
        climbs |= is_river(def) && is_amiss(def, i);
    }
    const double rise = grade_place(def, first + GRADE_PIECES).y - grade_place(def, first).y;
    return g_strdup_printf("Grade %.1f%% on this stretch, and %.1f%% at the steepest.%s",
                           run > 1e-6 ? 100.0 * rise / run : 0.0, 100.0 * steepest,
                           climbs ? " It runs uphill where it is red." : "");
}

static void draw_piece(guides *drawn, karst_point from, karst_point to, ink colour) {
    guide_line(drawn, lifted(from, 0.3), lifted(to, 0.3), colour);
}

void grade_draw(guides *drawn, const karst_spline_def *def, ink colour) {
    for (size_t i = 0; i < grade_pieces(def); i++)
        draw_piece(drawn, grade_place(def, i), grade_place(def, i + 1),
                   is_amiss(def, i) ? INK_REMOVE : colour);
}

void grade_draw_next(guides *drawn, const karst_spline_def *def, karst_point from, karst_point to) {
    const bool steep = !is_river(def) && fabs(grade_between(from, to)) > STEEP;
    draw_piece(drawn, from, to, steep ? INK_REMOVE : INK_PLAIN);
}

bool grade_find_dip(const karst_snapshot *snapshot, karst_point from, karst_point to,
                    double slack_m, karst_point *dip) {
    double deepest = slack_m;
    for (int i = 1; i < SOUNDINGS; i++) {
        const karst_point at = between(from, to, (double)i / SOUNDINGS);
        const double ground = karst_snapshot_height_under_splines(snapshot, at.x, at.z);
        if (at.y - ground <= deepest) continue;
        deepest = at.y - ground;
        *dip = point(at.x, ground, at.z);
    }
    return deepest > slack_m;
}

void grade_downhill(karst_spline_point *points, size_t count) {
    const bool forward = starts_higher(points, count);
    for (size_t i = 1; i < count; i++) {
        const karst_point above = points[forward ? i - 1 : count - i].at;
        karst_point *below = &points[forward ? i : count - 1 - i].at;
        below->y = fmin(below->y, above.y - LEAST_FALL * run_between(above, *below));
    }
}
