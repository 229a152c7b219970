// format1.h: the water of files from karst 1.0.
//
// Its blocks are read as they are, into channels of their own, and today's water is made from their
// levels. They stay, unhashed, until that water changes: change files of format 1 name their base
// by the hash of those very blocks.
#ifndef KS_WATER_FORMAT1_H
#define KS_WATER_FORMAT1_H

#include "store/module.h"

#define KS_FORMAT1_RECORD_MAX_BYTES (12 << 19)
#define KS_FORMAT1_TILE_MAX_BYTES (400 + 64 * 32 * (40 + 2 * 16))

bool ks_format1_record_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block);
bool ks_format1_tile_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block);

// Converts blocks that have just been read, and drops those whose water has moved on.
karst_result ks_format1_water_derive(karst_snapshot *draft, karst_error *error);

// Gives a draft with no such blocks those that 1.0 would have had, if it has only settings, a sea
// and sources. `*possible` is false if it has other water. False when out of memory.
bool ks_format1_water_restate(karst_snapshot *draft, bool *possible);

#endif
