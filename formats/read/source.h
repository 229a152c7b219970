// source.h: one file to read, on disk, in memory or in an archive, and the files beside it.
#ifndef KF_SOURCE_H
#define KF_SOURCE_H

#include <karst/heightmap.h>

#include "common.h"

typedef struct kf_source kf_source;

// Reads the member `name` of an archive into `member`. Leaves that alone if there is none.
typedef karst_result kf_unpack_fn(const kf_source *archive, const char *name, kf_source *member,
                                  karst_error *error);

struct kf_source {
    karst_context *context;
    const karst_read_def *def;
    const char *name;   // NULL for a sidecar that is absent.
    karst_input *input; // NULL unless it is on disk.
    uint64_t size;
    const uint8_t *bytes; // All of it, after kf_source_load().
    uint8_t *owned;
    char *owned_name;
    const kf_source *archive; // That holds it, whose name and a slash start its own.
    kf_unpack_fn *unpack;     // Of an archive.
    uint32_t serial;          // Tells archives apart in GDAL's cache of their contents.
    bool quiet;               // Leave out notes: a set of tiles needs them only once.
    bool peek;                // Of a file that has a place, the values may be left out.
    bool may_store;           // Too many values may go to a scratch file, or from GDAL be left out.
};

#define KF_NOTE(source, ...)                                                                       \
    ((source)->quiet ? (void)0 : karst_context_note((source)->context, __VA_ARGS__))

// Refuses a file that is too long to be loaded.
karst_result kf_check_length(const char *name, uint64_t bytes, karst_error *error);

karst_result kf_source_load(kf_source *source, karst_error *error);
karst_result kf_source_read(const kf_source *source, uint64_t offset, void *data, size_t bytes,
                            karst_error *error);
void kf_source_close(kf_source *source);

// Opens the file that has `ending` in place of the source's extension, or after it with `append`.
// Close `side` also after a failure.
karst_result kf_source_beside(const kf_source *source, const char *ending, bool append,
                              kf_source *side, karst_error *error);

#endif
