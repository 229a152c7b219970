// pour.h: adds and removes water at once, leaving it at rest. Amounts are in units.
#ifndef KS_WATER_POUR_H
#define KS_WATER_POUR_H

#include "water/work.h"

// Lays water into the space that connects to some spans, lowest first. Returns what found no
// room. What runs into the sea or the void is booked; the caller books its arrival.
int64_t ks_water_pour(ks_water *water, const ks_place *seeds, size_t count, int64_t amount);

// These three book and return what they moved. Filling stops at a leak, and says where it is.
int64_t ks_water_fill(ks_water *water, ks_place start, int64_t level, ks_place *leak);
int64_t ks_water_pump(ks_water *water, ks_place start, int64_t amount);
int64_t ks_water_clear(ks_water *water, karst_box box);

#endif
