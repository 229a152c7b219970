// sectors.h: what a server and its replicas share, and how it is cut up and compared.
//
// A *sector* is the blocks that are sent together: all tables, one tile of the landscape in all its
// channels, 8^3 bricks, one tile of plants, or 8 x 8 tiles of water. Its *digest* is the sum of its
// blocks' hashes less the map's, so it is 0 where nothing has changed and costs only what does.
// A *district* is 16^3 sectors of one kind, and its digest is the sum of theirs.
#ifndef KS_SECTORS_H
#define KS_SECTORS_H

#include "base/map.h"
#include "store/module.h"
#include "sync/wire.h"

typedef enum ks_sector_kind {
    KS_SECTOR_TABLES,
    KS_SECTOR_LAND,
    KS_SECTOR_BRICKS,
    KS_SECTOR_PLANTS,
    KS_SECTOR_WATER,
    KS_SECTOR_PIECE, // One loose piece. It has no blocks.
    KS_SECTOR_NONE   // For a channel that is not sent.
} ks_sector_kind;

// Stands for the tree of rounded levels: see levels.h.
#define KS_LEVELS KS_CHANNEL_COUNT
#define KS_SHARED_CHANNELS (KS_LEVELS + 1)

// The state that is shared. Of `ground`, the water is never looked at.
typedef struct ks_shared {
    const karst_snapshot *ground;
    ks_tree *levels;
} ks_shared;

ks_shared ks_shared_retain(ks_shared state);
void ks_shared_release(ks_shared *state); // Accepts all zeros, and leaves that.
const ks_block *ks_shared_get(ks_shared state, ks_channel channel, ks_key key);

// The channels that are sent, in the order in which a file's are checked. KS_LEVELS is not listed.
typedef struct ks_catalogue {
    const ks_stored *list[KS_CHANNEL_COUNT], *by_channel[KS_SHARED_CHANNELS];
    size_t count;
    ks_sector_kind kinds[KS_SHARED_CHANNELS];
    uint64_t signature; // Differs between releases, whose codings and tools may.
} ks_catalogue;

void ks_catalogue_init(ks_catalogue *catalogue);

// Ids are keys for a ks_map.
uint64_t ks_sector_id(ks_sector_kind kind, ks_key place);
ks_sector_kind ks_sector_kind_of(uint64_t id);
uint64_t ks_sector_of(const ks_catalogue *catalogue, ks_channel channel, ks_key key);
uint64_t ks_district_of(uint64_t sector);
ks_span ks_sector_keys(uint64_t id);
karst_box ks_sector_box(const karst_snapshot *map, uint64_t id);

void ks_write_sector_id(ks_writer *out, uint64_t id);
uint64_t ks_read_sector_id(ks_reader *in); // Never a piece's.

// A block that differs between two states.
typedef struct ks_block_change {
    uint64_t sector;
    uint64_t gain; // To the sector's digest.
    ks_channel channel;
    ks_key key;
} ks_block_change;

typedef KS_VEC(ks_block_change) ks_block_changes;

// Replaces the list. False when out of memory.
bool ks_shared_diff(const ks_catalogue *catalogue, ks_shared before, ks_shared after,
                    ks_block_changes *changes);

// Fails unless the keys of `world` name the same places as those of `map`.
karst_result ks_check_fits_map(const karst_snapshot *world, const karst_snapshot *map,
                               karst_error *error);

#endif
