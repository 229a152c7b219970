// steady.h: judges which of the awake water is in steady flow.
#ifndef KS_WATER_STEADY_H
#define KS_WATER_STEADY_H

#include "water/stream.h"

// Ends a window, and makes streams of what has been steady in it. The passages are its last step's.
void ks_water_judge_flows(ks_water *water, const ks_passages *passages);

#endif
