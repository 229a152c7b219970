// chain.h: boring tunnels into a draft, for tools outside this folder.
#ifndef KS_VOLUME_CHAIN_H
#define KS_VOLUME_CHAIN_H

#include "tools/volume/edit.h"

// Bores a tunnel through `count` points, at least one, with a radius at each that changes evenly
// between them. Ground that cannot be dug stays. A tunnel past the limits of a shape is refused
// before any of it is dug, but it may be of any length. `tally` starts empty.
karst_result ks_dig_chain(karst_snapshot *draft, const karst_point *points, const double *radii_m,
                          size_t count, ks_tally *tally, karst_error *error);

#endif
