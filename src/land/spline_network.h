// spline_network.h: the splines that an edit can change. One road bends another only where their
// widths overlap, so the rest need not be surveyed.
#ifndef KS_SPLINE_NETWORK_H
#define KS_SPLINE_NETWORK_H

#include "land/spline.h"

typedef KS_VEC(int32_t) ks_spline_ids; // Rising.

typedef struct ks_network_seeds {
    int32_t id;       // The one spline in which the snapshots differ, or 0.
    karst_box ground; // Where the ground differs, which those that may tunnel feel. May be empty.
} ks_network_seeds;

// Adds the seeds to an empty list, with all the roads that may join them within the window, in
// either snapshot and by any number of junctions. False when out of memory.
bool ks_network_find(const karst_snapshot *before, const karst_snapshot *after,
                     const ks_network_seeds *seeds, karst_box window, ks_spline_ids *ids);

#endif
