// roads.h: keeps the ground, the tunnels and what roads cover true to the splines.
#ifndef KS_ROADS_H
#define KS_ROADS_H

#include "land/spline_survey.h"
#include "store/module.h"

// Draws what has changed, after the record of one spline was added, replaced or removed.
karst_result ks_roads_redraw(const karst_snapshot *before, karst_snapshot *draft, int32_t id,
                             karst_error *error);

// After a modifier was applied: the tunnels that it alone called for become hand edits too.
karst_result ks_roads_keep_tunnels(const karst_snapshot *before, karst_snapshot *draft,
                                   karst_error *error);

// It stores nothing, and lets tunnels follow the ground.
extern const ks_module ks_roads_module;

// Holds a modifier that adds ground. Empty for any other.
karst_box ks_hill_box(const karst_snapshot *snapshot, int32_t id);

// Bores the pieces of a finished survey that run into such modifiers.
void ks_survey_bore_hills(const karst_snapshot *snapshot, karst_box window, ks_survey *survey);

// The height of a tunnel's crown over its floor.
double ks_tunnel_height_m(const ks_spline *spline, double half);

// Holds all the samples that a bored piece changes.
karst_box ks_tunnel_box(const ks_survey *survey, const ks_line *line, const ks_station *piece);

// Draws a line's tunnels anew within a box.
karst_result ks_tunnels_draw(karst_snapshot *draft, const ks_survey *survey, const ks_line *line,
                             karst_box box, karst_error *error);

// A new road, whose whole line is surveyed, claims the hand edits in its way and hides them.
karst_result ks_claims_make(karst_snapshot *draft, const ks_survey *survey, const ks_line *line,
                            karst_error *error);

// After the middle of a road has changed within `stretch`, it hides those of its claims that it
// still runs over.
karst_result ks_claims_follow(const karst_snapshot *before, karst_snapshot *draft, int32_t id,
                              karst_box stretch, karst_error *error);

#endif
