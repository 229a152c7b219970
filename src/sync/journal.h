// journal.h: the server's record of which blocks differ from the map, and since when.
// It keeps no old blocks but the last levels of water, and is the same for all players: of each it
// need only be known which version of each sector they have.
#ifndef KS_JOURNAL_H
#define KS_JOURNAL_H

#include "sync/sectors.h"

typedef struct ks_entry {
    uint64_t version;
    uint64_t digest; // Of the sector at that version.
    ks_channel channel;
    ks_key key;
} ks_entry;

typedef KS_VEC(ks_entry) ks_entries;

typedef struct ks_sector {
    uint64_t id;
    uint64_t version; // Of its latest change, or 0 if it has had none.
    uint64_t earlier; // That of the change before.
    uint64_t digest;
    karst_box box;
    ks_entries log;   // By rising version.
    size_t compacted; // How long the log was when it last lost its repeats.
    uint32_t piece;   // For a piece, its place among the server's.
} ks_sector;

// A sector that the latest step changed.
typedef struct ks_touch {
    uint32_t index;
    uint64_t old_version;
} ks_touch;

#define KS_TABLES_INDEX 0

typedef struct ks_journal {
    karst_context *context;
    ks_catalogue catalogue;
    const karst_snapshot *map;
    ks_shared state;
    ks_tree *earlier_levels; // Before their latest change,
    uint64_t levels_version; // which had this version.
    uint64_t version, total; // The sum of all digests.
    KS_VEC(ks_sector) sectors;
    ks_map places; // From an id to one more than its index.
    KS_VEC(ks_touch) touched;
    ks_block_changes changes;
} ks_journal;

// Those that return bool are false when out of memory. Free it also after a failure.
bool ks_journal_init(ks_journal *journal, karst_context *context, const karst_snapshot *map);
void ks_journal_free(ks_journal *journal);

ks_sector *ks_journal_find(const ks_journal *journal, uint64_t id); // Or NULL.
ks_sector *ks_journal_add(ks_journal *journal, uint64_t id);        // Finds it, or adds it.

// Makes `state` the present one, in one step, and lists the sectors that this has touched. After a
// failure the next step makes up for it.
bool ks_journal_step(ks_journal *journal, ks_shared state);

// Lists, each once, the blocks of a sector that have changed since a version.
bool ks_journal_since(const ks_journal *journal, const ks_sector *sector, uint64_t version,
                      ks_entries *entries);

// Finds the latest version at which a sector is known to have had a digest.
bool ks_sector_recall(const ks_sector *sector, uint64_t digest, uint64_t *version);

#endif
