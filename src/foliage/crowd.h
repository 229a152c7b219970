// crowd.h: a hash grid of the plants around a scatter, for keeping new ones apart.
#ifndef KS_CROWD_H
#define KS_CROWD_H

#include "base/map.h"
#include "foliage/plants.h"

#define KS_CLOSEST_PLANTS_M 0.001 // Even with no spacing, the same place is not planted twice.

typedef struct ks_neighbour {
    karst_point at;
    double spacing_m;
    size_t next; // One more than the place of the next in its square, or 0.
} ks_neighbour;

typedef struct ks_crowd {
    const karst_snapshot *snapshot;
    karst_box box;
    uint64_t below_id;
    double spacing_m, square_m;
    ks_map squares;
    KS_VEC(ks_neighbour) plants;
} ks_crowd;

// Gathers the plants that could crowd new ones of `kind` in `box`, of those whose local id is
// below `below_id`. Free it also on failure. This and adding are false when out of memory.
bool ks_crowd_start(ks_crowd *crowd, const karst_snapshot *snapshot, const ks_kind *kind,
                    karst_box box, uint64_t below_id);
bool ks_crowd_add(ks_crowd *crowd, karst_point at, const ks_kind *kind);
bool ks_crowd_has_room(const ks_crowd *crowd, karst_point at);
void ks_crowd_free(ks_crowd *crowd);

#endif
