// river.h: the water of splines that have a flow.
//
// Such a spline has a row of springs across its higher end and a row of drains across its lower.
// Between them it is given the depth and speed at which its bed carries the flow, and sleeps as a
// stream. Once something wakes it, it is water like any other.
#ifndef KS_WATER_RIVER_H
#define KS_WATER_RIVER_H

#include "water/work.h"

// Whether any spline differs that has a flow in either.
bool ks_rivers_differ(const karst_snapshot *before, const karst_snapshot *after);

// Takes out the water of the rivers that `after` has changed. `lifted` is a draft of the world
// before that.
karst_result ks_rivers_lift(karst_snapshot *lifted, const karst_snapshot *after,
                            karst_error *error);

// Gives the changed rivers their springs, drains and water.
karst_result ks_rivers_lay(const karst_snapshot *before, karst_snapshot *draft, karst_error *error);

// After water has been laid down: a river that now ends in a pool holds that at its level.
void ks_rivers_meet_lakes(ks_water *water);

#endif
