// step.h: moves the water on in time.
#ifndef KS_WATER_STEP_H
#define KS_WATER_STEP_H

#include "water/work.h"

// The result does not depend on how a run is divided into calls.
karst_result ks_water_run(karst_snapshot *draft, int32_t steps, karst_progress progress,
                          karst_error *error);

#endif
