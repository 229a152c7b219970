// stored.h: a heightmap whose values are too many for memory, and so lie in a scratch file.
// Work on it goes by *pieces*: maps in memory that hold a rectangle of it.
#ifndef KF_STORED_H
#define KF_STORED_H

#include "read/map.h"

// Whether so many values are to be stored, under a definition's cap.
static inline bool kf_is_too_many(uint64_t memory_bytes, double values, size_t value_bytes) {
    return memory_bytes && values * (double)value_bytes > (double)memory_bytes / 2;
}

// Gives a map with no values its scratch file, in which all is void.
karst_result kf_map_store(karst_heightmap *map, const char *scratch_path, karst_error *error);

// The same if its values are too many for the definition's cap; otherwise they are in memory.
karst_result kf_map_make_room(karst_heightmap *map, const karst_read_def *def, karst_error *error);

// Works for any map with values. Free the piece's `values` with karst_context_free(), also after a
// failure; all else in it is the map's.
karst_result kf_map_piece(const karst_heightmap *map, karst_rect rect, karst_heightmap *piece,
                          karst_error *error);

// Writes a piece, whose first value goes to `x`, `z`, and spoils its values.
karst_result kf_map_put_piece(const karst_heightmap *map, karst_heightmap *piece, int32_t x,
                              int32_t z, karst_error *error);

// How many whole rows make a piece of a good size: a multiple of KF_BAND_ROWS.
int32_t kf_rows_a_piece(uint64_t memory_bytes, int32_t width);

#endif
