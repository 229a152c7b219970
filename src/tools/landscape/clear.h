// clear.h: forgets the volume edits that a change to the landscape would leave stranded.
#ifndef KS_LANDSCAPE_CLEAR_H
#define KS_LANDSCAPE_CLEAR_H

#include "land/plane.h"

// Resets the volume edits from `depth_m` under the lower to as far over the higher of the two
// surfaces, wherever they differ.
karst_result ks_clear_near_surface(const karst_snapshot *before, karst_snapshot *draft,
                                   double depth_m, karst_error *error);

// Resets the volume edits over some quads that were just deleted, at every height.
karst_result ks_clear_deleted(karst_snapshot *draft, karst_rect quads, karst_error *error);

#endif
