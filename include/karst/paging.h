/// Worlds that are larger than memory. docs/large-worlds.md has the whole story.
///
/// A world is *capped* if it was opened or made with `memory_bytes`. It reads its file as it is
/// used, forgets what is not, and puts edits that do not fit into a scratch file. Results are the
/// same.
#ifndef KARST_PAGING_H
#define KARST_PAGING_H

#include "world.h"

/// The cap that the command line and the editor give a world, unless they are told another.
#define KARST_DEFAULT_MEMORY_BYTES ((uint64_t)384 << 20)

/// Fails, once, if a read of a capped world has failed on this thread and no call has said so yet.
/// Ask after calls that return no karst_result, such as karst_snapshot_plants(), since they leave
/// out what they could not read. Edits, saves, exports and most other calls that can fail ask too.
KARST_API karst_result karst_context_check_reads(karst_context *context, karst_error *error);

/// All zeros in a context that has had no capped world. Set `size` before the call.
typedef struct karst_paging_stats {
    size_t size;
    uint64_t cap_bytes;
    uint64_t page_bytes; ///< Of the pages that are in memory and could be read again.
    uint64_t pages_read; ///< So far, on all threads.
} karst_paging_stats;

KARST_API void karst_context_get_paging_stats(karst_context *context, karst_paging_stats *stats);

/// A part of a world that stays in memory, even past the cap. One thread at a time.
typedef struct karst_hold karst_hold;

/// Starts to read, on a worker, all that queries and edits in `box` need. From then on they never
/// wait for the disk, in this snapshot or those that follow from it, until the world is resized or
/// moved. To move a hold, make the next before you destroy the last.
KARST_API karst_result karst_hold_create(const karst_snapshot *snapshot, karst_box box,
                                         karst_hold **hold, karst_error *error);

/// True once karst_hold_wait() would not wait. At once for a world that is not capped.
KARST_API bool karst_hold_poll(karst_hold *hold);

/// Waits until it has been read, and says whether all of it could be.
KARST_API karst_result karst_hold_wait(karst_hold *hold, karst_error *error);

KARST_API void karst_hold_destroy(karst_hold *hold); ///< Accepts NULL.

/// As karst_snapshot_compare() with no `before`, but only for the volume edits in a box and just
/// around it. It reads no others.
KARST_API karst_result karst_snapshot_edits_in(const karst_snapshot *snapshot, karst_box box,
                                               karst_change_fn *listener, void *user,
                                               karst_error *error);

/// A height that no ground or cave floor lies below, within a box's x and z. It comes from stored
/// bounds, so it costs little for any box, and may be lower than need be.
KARST_API karst_result karst_snapshot_lowest_in(const karst_snapshot *snapshot, karst_box box,
                                                double *lowest_m, karst_error *error);

/// Has the world's edits that rewrite much of it, such as karst_world_resample(), report to
/// `progress`, which can cancel them. All zeros ends that.
KARST_API void karst_world_set_progress(karst_world *world, karst_progress progress);

#endif
