// rows.h: how a reader fills its map a few rows at a time, so that a large one can go straight to
// its scratch file, with progress and a way to cancel.
#ifndef KF_ROWS_H
#define KF_ROWS_H

#include "read/stored.h"

// Whether so many bytes, of a file or of its values, are too many to hold at once.
static inline bool kf_must_stream(const kf_source *source, double bytes) {
    return source->may_store && kf_is_too_many(source->def->memory_bytes, bytes, 1);
}

// The longest side of a map that is read by rows.
static inline int32_t kf_rows_limit(const kf_source *source) {
    return source->may_store && source->def->memory_bytes ? KARST_MAX_VERTICES : KF_MAX_WHOLE_SIDE;
}

// Start from zeros.
typedef struct kf_rows {
    const kf_source *source;
    karst_heightmap *map;
    karst_heightmap band; // The rows in hand, as a map of their own.
    int32_t z, room;      // The first of them, and for a stored map how many the band can hold.
    double taken, wanted; // In rows. A reader that takes some twice may set `wanted`.
    bool revisits;        // Set by a reader that adds to rows that it has had before.
} kf_rows;

// Makes `*map`, which the caller destroys also after a failure.
karst_result kf_rows_begin(kf_rows *rows, const kf_source *source, const char *format,
                           int64_t width, int64_t height, kf_storage storage, karst_heightmap **map,
                           karst_error *error);

// Stores the band, and makes it up to `count` rows from `z` on.
karst_result kf_rows_take(kf_rows *rows, int32_t z, int32_t count, karst_error *error);

// Stores the last band if `result` is success. Call it also after a failure.
karst_result kf_rows_end(kf_rows *rows, karst_result result, karst_error *error);

#endif
