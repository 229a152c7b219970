// surface.h: the water's surface as patches, each a pure function of a snapshot.
#ifndef KS_WATER_SURFACE_H
#define KS_WATER_SURFACE_H

#include <karst/water.h>

#include "store/snapshot.h"

// A key's y says what its x and z count: the columns' patches, or the sea's wider ones. From
// KS_PATCH_LAKE up it holds the high bits of a pool's id, x the low ones, and z a square of it.
// The y fits in 7 bits, and the others in 28, each with its sign.
enum { KS_PATCH_COLUMNS, KS_PATCH_SEA, KS_PATCH_LAKE };

typedef bool ks_water_patch_fn(void *user, ks_key patch); // False stops the walk.

// Reports, once each and in a fixed order, the patches whose mesh may differ between two
// snapshots. `before` may be NULL, for all that may have one. It costs what differs. False when
// `report` stopped it or memory ran out.
bool ks_water_patches_changed(const karst_snapshot *before, const karst_snapshot *after,
                              ks_water_patch_fn *report, void *user);

// Any thread. Gives NULL for a dry patch. False when out of memory.
bool ks_water_patch_build(const karst_snapshot *snapshot, ks_key patch, karst_water_mesh **mesh);

void ks_water_patch_free(karst_context *context, const karst_water_mesh *mesh); // Accepts NULL.

#endif
