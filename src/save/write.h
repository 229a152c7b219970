// write.h: writes a snapshot, or how it differs from another, to a file or to memory.
#ifndef KS_WRITE_H
#define KS_WRITE_H

#include "save/container.h"

typedef struct ks_write_def {
    ks_modules modules;
    const karst_snapshot *snapshot;
    const karst_snapshot *base; // NULL for a world file.
    bool ground_only;           // Leave the water out.
    bool in_place, salvage;
    bool threaded; // Whether to use the context's workers.
    karst_progress progress;
    // Gives a draft the derived channels that a large file holds, and that it may lack.
    karst_result (*complete)(karst_snapshot *draft, karst_error *error);
    uint64_t stamp, unsure_stamp, loaded_stamp; // For `may_replace`.
    // Asked before a file is begun, and again just before it replaces its target.
    karst_result (*may_replace)(const struct ks_write_def *def, const char *path,
                                karst_error *error);
} ks_write_def;

// Without its water, a state's two hashes are the same.
static inline void ks_hash_state(const ks_write_def *def, const karst_snapshot *state,
                                 uint64_t *hash, uint64_t *ground_hash) {
    *ground_hash = ks_ground_hash(def->modules, state);
    *hash = def->ground_only ? *ground_hash : ks_content_hash(def->modules, state);
}

// `stamp` gets that of the new file. After a failure it is 0, unless the file may be the new one.
karst_result ks_write_file(const ks_write_def *def, const char *path, uint64_t *stamp,
                           karst_error *error);
karst_result ks_write_memory(const ks_write_def *def, void **data, size_t *bytes,
                             karst_error *error);

// Retains the snapshots and copies the path.
karst_result ks_write_in_background(const ks_write_def *def, const char *path, karst_save **save,
                                    karst_error *error);

#endif
