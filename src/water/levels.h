// levels.h: the water of a tile as bare levels, for merging worlds and for a server's replicas.
#ifndef KS_WATER_LEVELS_H
#define KS_WATER_LEVELS_H

#include "water/records.h"

// By column and upward, the top in units of each span that holds water other than the sea's.
typedef struct ks_water_levels {
    uint16_t first[KS_WATER_COLUMNS + 1];
    int64_t tops[KS_WATER_COLUMNS * KS_MAX_AIRS];
    int64_t floors[KS_WATER_COLUMNS * KS_MAX_AIRS]; // Under each top. Writing does not read them.
    int64_t heads[KS_WATER_COLUMNS * KS_MAX_AIRS];  // Higher than the top in a flooded passage.
    // Writing clears these before it asks for a tile.
    bool has_heads;
    const ks_water_tile
        *exact[KS_WATER_COLUMNS]; // On the same ground: whose own water a column takes.
} ks_water_levels;

void ks_water_levels_read(const karst_snapshot *snapshot, ks_key key, ks_water_levels *levels);

// Reports each tile whose levels may differ by a millimetre, perhaps twice. `before` may be NULL.
// It costs what differs, and is false if `changed` is.
bool ks_water_levels_changes(const karst_snapshot *before, const karst_snapshot *after,
                             bool (*changed)(void *user, ks_key tile), void *user);

// Makes some tiles hold the levels that `fill` gives, which are untrusted, and books the difference
// as poured or removed. A top goes to the highest span whose floor is below it. The draft's ground
// must be derived. Without `wake` the water is left asleep, as a replica's is.
karst_result ks_water_levels_write(karst_snapshot *draft, const ks_key *tiles, size_t count,
                                   void (*fill)(void *user, size_t i, ks_water_levels *levels),
                                   void *user, bool wake, karst_error *error);

// Puts all water to sleep where it stands. False when out of memory.
bool ks_water_still(karst_snapshot *draft);

#endif
