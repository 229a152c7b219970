// snapshot.h: one state of a world: a tree for each channel of data.
// A draft is a snapshot that its maker has not shared yet, and only a draft may be written.
#ifndef KS_SNAPSHOT_H
#define KS_SNAPSHOT_H

#include <karst/world.h>

#include "store/tree.h"

// Levels of bricks: every level that is meshed, and the parent of the coarsest.
#define KS_BRICK_LEVELS 18

// Files and hashes name a channel by its tag (see module.h), so this order may change.
// A single record has the key 0, 0, 0. Tiles have the key (tile x, layer, tile z).
typedef enum ks_channel {
    KS_LAYOUT,
    KS_MATERIALS,
    KS_STRATA,
    KS_HEIGHTS,
    KS_WEIGHTS,
    KS_HOLES,
    KS_HEIGHT_BOUNDS,
    KS_COMPONENTS,
    KS_MASK,
    KS_LAYERS,
    KS_LAYER_HEIGHTS,
    KS_LAYER_WEIGHTS,
    KS_SPLINES,
    KS_SPLINE_TILES,
    KS_WATER_SETTINGS,
    KS_WATER,
    KS_PLANT_KINDS,
    KS_PLANTS,
    KS_GAME_DATA,
    KS_UNKNOWN, // Optional blocks of a newer karst, kept for the next save.
    KS_BRICKS,  // Level 0. Level L is KS_BRICKS + L.
    KS_CHANNEL_COUNT = KS_BRICKS + KS_BRICK_LEVELS
} ks_channel;

struct karst_snapshot {
    atomic_int refs;
    karst_context *context;
    uint64_t id; // No other snapshot of this context has had it. A draft keeps it as it changes.
    uint64_t version;            // Set when a world takes it.
    uint64_t edit_ns, derive_ns; // What its world had spent on all changes by then.
    ks_tree *trees[KS_CHANNEL_COUNT];
};

// Both return a draft with one reference, or NULL when out of memory.
karst_snapshot *ks_draft_empty(karst_context *context);
karst_snapshot *ks_draft_of(const karst_snapshot *base);

karst_owner ks_channel_owner(ks_channel channel);

static inline const ks_block *ks_get(const karst_snapshot *snapshot, ks_channel channel,
                                     ks_key key) {
    return ks_tree_get(snapshot->trees[channel], key);
}

// As ks_tree_put: takes the reference, erases for NULL, and is false when out of memory.
// A block equal to the one that is there is dropped, so that the old one stays shared.
bool ks_put(karst_snapshot *draft, ks_channel channel, ks_key key, const ks_block *block);
bool ks_put_bytes(karst_snapshot *draft, ks_channel channel, ks_key key, const void *data,
                  size_t size);

// Replaces a whole channel with `tree`, which is retained.
void ks_put_tree(karst_snapshot *draft, ks_channel channel, const ks_tree *tree);

#endif
