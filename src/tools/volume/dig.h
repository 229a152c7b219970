// dig.h: boring tunnels into a draft, for tools outside this folder.
#ifndef KS_VOLUME_DIG_H
#define KS_VOLUME_DIG_H

#include "store/snapshot.h"

// Bores a tunnel through `count` points, at least one, with a radius at each. Between two points
// the radius changes in steps too fine to see. Ground that cannot be dug stays.
karst_result ks_dig_chain(karst_snapshot *draft, const karst_point *points, const double *radii_m,
                          size_t count, karst_error *error);

#endif
