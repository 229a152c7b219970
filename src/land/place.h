// place.h: the block of KS_PLACE: the transform's six numbers, then the text and a zero byte.
#ifndef KS_PLACE_H
#define KS_PLACE_H

#include <karst/place.h>

#include "store/snapshot.h"

#define KS_PLACE_MAX_BYTES (6 * sizeof(double) + KARST_MAX_CRS_BYTES + 1)

// Checks, then stores. NULL removes the place.
karst_result ks_place_put(karst_snapshot *draft, const karst_place *place, karst_error *error);

// Keeps the ground at its place on the map while it moves by `x` and `z` metres in the world.
karst_result ks_place_shift(karst_snapshot *draft, double x, double z, karst_error *error);

bool ks_place_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block);

#endif
