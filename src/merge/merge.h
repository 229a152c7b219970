// merge.h: a three-way merge in progress, and its stages.
//
// Only sources are merged: records, the base and each layer, hand edits, plants placed by hand. The
// rest is then combined from those, as after an edit. Every stage walks only what differs.
#ifndef KS_MERGE_H
#define KS_MERGE_H

#include <karst/merge.h>

#include "base/map.h"
#include "land/tile_work.h"
#include "merge/words.h"

enum { KS_OURS = KARST_SIDE_OURS, KS_THEIRS = KARST_SIDE_THEIRS, KS_BASE, KS_VERSIONS };

typedef struct ks_conflict {
    uint64_t identity; // The same in each merge of the same worlds, however others are settled.
    karst_box box;     // Empty if it has no place.
    ks_words what;
    int32_t side;
} ks_conflict;

// A material or a kind of plant that one side removed. It stays until all else is merged.
typedef struct ks_removal {
    ks_channel channel;
    int32_t id, by;
    bool settled; // It has won a conflict already.
} ks_removal;

typedef struct ks_merge {
    karst_context *context;
    int32_t prefer;
    bool force;
    const ks_map *exceptions; // The identities of conflicts that go to the other side.
    // Drafts that share their memory. Stages edit the sides until they agree on their records.
    karst_snapshot *version[KS_VERSIONS];
    const karst_snapshot *original[KS_VERSIONS]; // As they were before that.
    karst_snapshot *out;
    KS_VEC(ks_removal) removals;
    KS_VEC(ks_conflict) conflicts;
    ks_map reported;
    bool starved; // A conflict could not be listed.
} ks_merge;

// Lists a conflict, unless it is known, and gives the side that wins it. `key` tells it from the
// others of its channel.
int32_t ks_merge_conflict(ks_merge *m, ks_channel channel, ks_key key, karst_box box,
                          ks_words what);

// The side whose block to take, or KS_BASE if both have changed it, and not alike.
static inline int32_t ks_merge_choose(const ks_block *const blocks[KS_VERSIONS]) {
    if (ks_block_equal(blocks[KS_THEIRS], blocks[KS_BASE]) ||
        ks_block_equal(blocks[KS_THEIRS], blocks[KS_OURS]))
        return KS_OURS;
    return ks_block_equal(blocks[KS_OURS], blocks[KS_BASE]) ? KS_THEIRS : KS_BASE;
}

static inline void ks_merge_get(const ks_merge *m, ks_channel channel, ks_key key,
                                const ks_block *blocks[KS_VERSIONS]) {
    for (int32_t v = 0; v < KS_VERSIONS; v++) blocks[v] = ks_get(m->version[v], channel, key);
}

// Gives `visit` each key that a side has changed. It may write to any draft.
typedef bool ks_merge_key_fn(ks_merge *m, ks_channel channel, ks_key key, void *user);
bool ks_merge_each_change(ks_merge *m, int32_t side, ks_channel channel, ks_merge_key_fn *visit,
                          void *user);

// A draft with the content of `snapshot`, of any context, that shares all it can with `like`.
karst_result ks_merge_import(const karst_snapshot *like, const karst_snapshot *snapshot,
                             karst_snapshot **draft, karst_error *error);

// Merges definitions of `size` bytes by the fields of a table, with all the rest as one more field,
// into defs[KS_OURS]. True if both sides changed a field, and not alike; it is then `winner`'s.
#define KS_MAX_DEF_BYTES 4096
bool ks_merge_fields(karst_params params, size_t size, void *const defs[KS_VERSIONS],
                     int32_t winner);

// A name like `name`, with a number after it.
void ks_merge_numbered_name(const char name[64], int32_t number, char numbered[64]);

// The stages, in their order. The second may leave one side's whole world in `out`, and end it all.
typedef karst_result ks_merge_stage(ks_merge *m, karst_error *error);
ks_merge_stage ks_merge_check_kinship, ks_merge_layouts, ks_merge_renumber;
ks_merge_stage ks_merge_tables, ks_merge_layers, ks_merge_drawn; // On the sides.
ks_merge_stage ks_merge_blocks, ks_merge_sheets, ks_merge_bricks, ks_merge_roads, ks_merge_water,
    ks_merge_plants, ks_merge_removals;

// Parts of ks_merge_sheets. Both are false when out of memory.
bool ks_merge_spline_tiles(ks_merge *m);
bool ks_merge_changed_tiles(const ks_merge *m, int32_t side, const ks_channel *channels,
                            size_t count, ks_tile_set *tiles);

#endif
