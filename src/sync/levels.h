// levels.h: water as replicas get it: a tree of each tile's rounded levels, where they are not the
// map's. The water's settings lie in it too, at KS_SETTINGS_KEY, if they are not the map's.
#ifndef KS_SYNC_LEVELS_H
#define KS_SYNC_LEVELS_H

#include "land/tile_work.h"
#include "sync/sectors.h"
#include "water/levels.h"

#define KS_SETTINGS_KEY ((ks_key){0, 1, 0})

bool ks_levels_valid(const karst_snapshot *map, ks_key key, const ks_block *block);

// Keeps a tree of levels near the water of a world. Start from {.context, .map}.
typedef struct ks_gauging {
    karst_context *context;
    const karst_snapshot *map;   // Borrowed.
    const karst_snapshot *last;  // The world when it was last gauged, or NULL for the map.
    ks_tile_set moving, slowing; // The tiles that have changed since the last rest, and before it.
} ks_gauging;

// A tile that moves is rounded anew once a level is nearly 5 cm off. With `exact`, all are. False
// when out of memory; the tree may then be partly new.
bool ks_levels_gauge(ks_gauging *gauging, const karst_snapshot *now, bool exact, ks_tree **levels);

// Likewise rounds anew the tiles that have stopped moving since this was last called.
bool ks_levels_rest(ks_gauging *gauging, ks_tree **levels);
void ks_gauging_free(ks_gauging *gauging);

// One block of the tree on the wire, or none. `old` is NULL, or the one that the reader has.
// Reading gives a reference, and is false when out of memory.
void ks_levels_write_block(ks_writer *out, const ks_block *block, const ks_block *old);
bool ks_levels_read_block(ks_reader *in, karst_context *context, const ks_block *old,
                          const ks_block **block);

// Gives a draft, whose ground is derived, water with the levels of `levels`. It starts from the
// water of `shown`, and costs what differs from that.
karst_result ks_levels_show(const karst_snapshot *map, ks_shared shown, const ks_tree *levels,
                            karst_snapshot *draft, karst_error *error);

#endif
