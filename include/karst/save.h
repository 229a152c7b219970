/// World files and change files. docs/file-format.md has the format.
///
/// A save is written beside its target, flushed and then renamed, so whatever fails, the old or
/// the new file is there whole. Every `def` may be NULL for the defaults.
#ifndef KARST_SAVE_H
#define KARST_SAVE_H

#include <string.h>

#include "files.h"
#include "world.h"

#define KARST_FILE_FORMAT 2 ///< The format that is written, and the newest that is read.

typedef enum karst_file_kind {
    KARST_FILE_ANY,
    KARST_FILE_WORLD,
    KARST_FILE_CHANGES ///< Only what differs from a base, which it names by its hash.
} karst_file_kind;

// Saving. Those that take a snapshot only read it, so they may be called from any thread.

typedef struct karst_save_def {
    size_t size;
    /// Write a change file against this, at a cost that follows the changes. Retain the world's
    /// snapshot when you open it, and pass that. NULL writes a world file. Replacing the base's own
    /// file fails with KARST_ERR_STATE.
    const karst_snapshot *base;
    /// Leave the water out. Such a change file applies to equal ground, whatever its water.
    karst_bool ground_only;
    int32_t reserved; ///< Zero.
    karst_progress progress;
    /// Unless 0, fail with KARST_ERR_STATE rather than replace a file that has another stamp (see
    /// karst_file_info), since someone else has changed it.
    uint64_t stamp;
    /// Add to the world file at the path only what it lacks, and then switch it to the new state.
    /// As safe as an ordinary save, which it becomes for a small or absent file, or once half of
    /// the file is waste. Fails with KARST_ERR_STATE while someone else is saving it in place.
    karst_bool in_place;
    /// Go on past each part of a paged world that cannot be read, with a note. The new file is then
    /// damaged in those same places, and whole elsewhere. For keeping work when a disk has failed.
    karst_bool salvage;
} karst_save_def;

static inline karst_save_def karst_save_def_default(void) {
    karst_save_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    return def;
}

/// Unless `in_place`, equal state gives equal bytes, whatever the history or the number of threads.
KARST_API karst_result karst_snapshot_save(const karst_snapshot *snapshot, const char *path,
                                           const karst_save_def *def, karst_error *error);

/// Saves the world as it is now, on the thread that edits it. Unless `force`, it fails with
/// KARST_ERR_STATE if `path` is the file that the world was opened from, and someone else has
/// changed that since this world last read or wrote it.
KARST_API karst_result karst_world_save(karst_world *world, const char *path,
                                        const karst_save_def *def, bool force, karst_error *error);

/// As karst_world_save() with `in_place`, to the file that the world was opened from, or else to
/// the one that it was last saved to.
KARST_API karst_result karst_world_save_in_place(karst_world *world, const karst_save_def *def,
                                                 karst_error *error);

/// As karst_world_from_snapshot() on the world as it is now, but the copy also knows which file the
/// world was opened from.
KARST_API karst_result karst_world_copy(const karst_world *world, karst_world **copy,
                                        karst_error *error);

/// Gives a file's bytes in memory. Free them with karst_context_free() on the snapshot's context.
KARST_API karst_result karst_snapshot_save_memory(const karst_snapshot *snapshot,
                                                  const karst_save_def *def, void **data,
                                                  size_t *bytes, karst_error *error);

/// A save that runs in the background.
typedef struct karst_save karst_save;

/// Starts a save and returns, so that edits can go on; a context of one thread and no job hook
/// saves before returning. The snapshots are retained and the path is copied. `def->progress` is
/// not used. Finish one save before you start the next to the same path.
KARST_API karst_result karst_save_start(const karst_snapshot *snapshot, const char *path,
                                        const karst_save_def *def, karst_save **save,
                                        karst_error *error);

/// True once karst_save_finish() would not wait. `done`, unless NULL, gets a share from 0 to 1.
KARST_API bool karst_save_poll(const karst_save *save, double *done);

/// Asks it to stop and leave the old file. It may be too late: karst_save_finish() tells.
KARST_API void karst_save_cancel(karst_save *save);

/// Waits for the save, frees it and gives its result. Call it once for each save. Accepts NULL.
KARST_API karst_result karst_save_finish(karst_save *save, karst_error *error);

// Opening and loading. A damaged file fails with KARST_ERR_DAMAGED, and one from a newer karst
// with KARST_ERR_UNSUPPORTED.

#define KARST_DEFAULT_MAX_BYTES ((uint64_t)32 << 30)

typedef struct karst_open_def {
    size_t size;
    karst_context *context; ///< Retained. NULL gives the world a default one of its own.
    /// Refuse, with KARST_ERR_LIMIT and before reading it, a file that unpacks to more than this.
    uint64_t max_bytes;
    karst_bool history; ///< Keep undo steps from now on. Default on.
    int32_t reserved;   ///< Zero.
    karst_progress progress;
    /// A path beside which edits that pass the cap are kept, in a file with no name. NULL is the
    /// world's file. The system's temporary folder serves if that cannot be written.
    const char *scratch_path;
    /// Unless 0, the most of the world's tiles, bricks and plants to keep in memory: see paging.h.
    /// The capped worlds of one context share the cap that was given last.
    uint64_t memory_bytes;
} karst_open_def;

static inline karst_open_def karst_open_def_default(void) {
    karst_open_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.max_bytes = KARST_DEFAULT_MAX_BYTES;
    def.history = true;
    return def;
}

/// Makes a world from a world file. `data` is free on return. So is the file closed, unless the
/// world is capped and too large to be read at once; `max_bytes` then counts only what is.
KARST_API karst_result karst_world_open(const char *path, const karst_open_def *def,
                                        karst_world **world, karst_error *error);
KARST_API karst_result karst_world_open_memory(const void *data, size_t bytes,
                                               const karst_open_def *def, karst_world **world,
                                               karst_error *error);

typedef struct karst_load_def {
    size_t size;
    /// What a change file is applied to; it must share the world's context. NULL is the world as
    /// it is now. If its hash is not the one that the file names, loading fails with
    /// KARST_ERR_STATE.
    const karst_snapshot *base;
    uint64_t max_bytes;   ///< As in karst_open_def.
    karst_file_kind kind; ///< Refuse the other kind of file. Default: take both.
    /// Keep the world's water, which follows the ground as after an edit. Only the ground of a
    /// change file's base must then match.
    karst_bool ground_only;
    karst_progress progress;
} karst_load_def;

static inline karst_load_def karst_load_def_default(void) {
    karst_load_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.max_bytes = KARST_DEFAULT_MAX_BYTES;
    def.kind = KARST_FILE_ANY;
    return def;
}

/// Makes an existing world what a world file or change file holds, as one undo step. Only what
/// differs counts as changed, so views rebuild only that. With a ground-only change file, the
/// base's water follows the new ground. A world whose selection confines edits keeps that
/// selection.
KARST_API karst_result karst_world_load(karst_world *world, const char *path,
                                        const karst_load_def *def, karst_error *error);
KARST_API karst_result karst_world_load_memory(karst_world *world, const void *data, size_t bytes,
                                               const karst_load_def *def, karst_error *error);

// Files, without making a world of them. A NULL `context` is a default one.

/// What a file's header says. Set `size` before the call.
typedef struct karst_file_info {
    size_t size;
    karst_file_kind kind;
    int32_t format;
    uint64_t bytes;
    uint64_t hash;      ///< Of the world that it holds, or that its changes lead to.
    uint64_t base_hash; ///< For a change file.
    uint64_t stamp;     ///< Changes with each save that changes the file. Never 0.
} karst_file_info;

/// All the blocks of one kind in a file. karst owns it, and may add fields.
typedef struct karst_file_content {
    char tag[8];      ///< The four letters of the format.
    const char *name; ///< Such as "heights". Static. NULL if this karst does not know the tag.
    uint64_t blocks;
    uint64_t stored_bytes, unpacked_bytes;
} karst_file_content;

typedef void karst_file_content_fn(void *user, const karst_file_content *content);

/// Whether a file can be read and starts as world files and change files do.
KARST_API bool karst_file_is_save(karst_context *context, const char *path);

/// Reads only the header and the index. `info` and `list` may be NULL.
KARST_API karst_result karst_file_inspect(karst_context *context, const char *path,
                                          karst_file_info *info, karst_file_content_fn *list,
                                          void *user, karst_error *error);

/// Verifies every byte of a file, and that a world file gives a sound world with the hash that it
/// states. The error names the first damaged part; if there are several, each gets a note.
KARST_API karst_result karst_file_check(const char *path, const karst_open_def *def,
                                        karst_error *error);

#endif
