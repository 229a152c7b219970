/// Combining the work of two people on one world, and saying how two worlds differ.
/// docs/merging.md has the rules.
#ifndef KARST_MERGE_H
#define KARST_MERGE_H

#include <string.h>

#include "world.h"

typedef enum karst_side { KARST_SIDE_OURS, KARST_SIDE_THEIRS } karst_side;

/// Something that both sides changed in ways that cannot both hold. karst owns it, and may add
/// fields.
typedef struct karst_conflict {
    karst_point min, max; ///< A box around it. The whole landscape for what has no place.
    const char *what;     ///< Such as "heights" or "spline 3".
    karst_side side;      ///< Whose work the result has there.
    karst_bool placed;    ///< Whether it has a place.
} karst_conflict;

/// `conflict` lasts until this returns.
typedef void karst_conflict_fn(void *user, const karst_conflict *conflict);

typedef struct karst_merge_def {
    size_t size;
    /// Conflicts to settle for the side that is not preferred, by their place in the list, from 0.
    /// The same three worlds and `prefer` always give the same list, though settling one conflict
    /// may add another at its end.
    const int32_t *exceptions;
    size_t exception_count;
    karst_side prefer; ///< Whose work stays in a conflict. Default ours.
    karst_bool force;  ///< Merges also a side in which nothing of the base is left. Default off.
} karst_merge_def;

static inline karst_merge_def karst_merge_def_default(void) {
    karst_merge_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.prefer = KARST_SIDE_OURS;
    return def;
}

/// Gives the world, which is ours, what `theirs` has changed since `base`, as one undo step. Both
/// may belong to any context. Things that theirs added may get other ids. Conflicts are no
/// failure: each is settled and then given to `conflicts`. That and `count` may be NULL.
/// Between snapshots that share their memory, it costs what the two sides changed. Fails with
/// KARST_ERR_ARGUMENT if either side does not come from `base`, unless `force`.
KARST_API karst_result karst_world_merge(karst_world *world, const karst_snapshot *base,
                                         const karst_snapshot *theirs, const karst_merge_def *def,
                                         karst_conflict_fn *conflicts, void *user, size_t *count,
                                         karst_error *error);

/// One thing in which two worlds differ. karst owns it, and may add fields.
typedef struct karst_difference {
    karst_point min, max; ///< A box around it. The whole landscape for what has no place.
    const char *what;     ///< Such as "material \"ore\" added" or "ground dug".
    karst_bool placed;    ///< Whether it has a place.
    int32_t reserved;     ///< Zero.
} karst_difference;

/// `difference` lasts until this returns.
typedef void karst_difference_fn(void *user, const karst_difference *difference);

/// Says what differs from `before` to `after`: each material, spline and the like, and each patch
/// of heights, paint, volume edits, plants and water. Worlds with one hash have no difference.
KARST_API karst_result karst_snapshot_diff(const karst_snapshot *before,
                                           const karst_snapshot *after,
                                           karst_difference_fn *differences, void *user,
                                           karst_error *error);

#endif
