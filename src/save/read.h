// read.h: makes a draft of an archive's blocks, and lets it out only if all of them are sound.
#ifndef KS_READ_H
#define KS_READ_H

#include "save/archive.h"

typedef struct ks_read_def {
    // What a change file applies to. Without it, one is only decoded, and gives no draft.
    const karst_snapshot *base;
    uint64_t max_bytes;
    bool thorough; // Go on past damaged packs to note each, and verify a world file's hash.
    karst_progress progress;
} ks_read_def;

// The draft's derived channels are empty, or those of the base.
karst_result ks_read(const ks_archive *archive, const ks_read_def *def, karst_snapshot **draft,
                     karst_error *error);

#endif
