// map.h: a decoded heightmap, and what the readers of its formats share.
#ifndef KF_MAP_H
#define KF_MAP_H

#include "read/source.h"

// In all but KF_U16, a value with every bit set is a void.
typedef enum kf_storage {
    KF_U16, // Has no voids.
    KF_F32, // NaN and the infinities are voids, here and in KF_F64.
    KF_F64,
    KF_RGB // 0xRRGGBB in 32 bits. Only until the map is finished.
} kf_storage;

// A coordinate system, and what import needs to know of it.
typedef struct kf_crs {
    char *wkt;   // Owned by its map. NULL for plain metres.
    double unit; // Of a coordinate, in metres or in degrees. 0 until it is known.
    bool degrees, projected;
    bool guessed;        // The file did not state it.
    double radius_m, e2; // The planet's semi-major axis and squared eccentricity.
} kf_crs;

struct karst_heightmap {
    karst_context *context;
    karst_heightmap_info info;
    void *values;           // NULL after a peek, or if they are in `stored`.
    karst_scratch *stored;  // See stored.h.
    uint64_t memory_bytes;  // The cap that it was read with, or 0.
    char *scratch_path;     // Or NULL.
    double lowest, highest; // Without voids of either kind. `lowest` > `highest` if all is void.
    double lowest_seen, highest_seen; // Of 0 and the values looked at outside a window.
    // A value lies at X = grid[0] + grid[1] column + grid[2] row, and likewise Y from grid[3].
    double grid[6];
    kf_crs crs;
    double stated_unit_m;  // Of the heights, if the file names one. Negative for depths.
    double scale_if_asked; // The full scale that a typed range gives to unsigned geographic data.
    kf_storage storage;
    bool has_cells;        // The steps of `grid` are the file's.
    bool placed;           // So is its start.
    bool cells_in_doubt;   // They may be metres or degrees.
    bool declares_voids;   // The file has its own way to mark them.
    bool windowed;         // The reader has taken the part that was asked for.
    bool maybe_unit_range; // Floats with no unit: 0 to 1, or else metres. The values decide.
    bool has_fractions;    // Some value is no whole number.
    bool whole_numbers;    // Stored as integers.
    bool big_endian, order_evident; // How a RAW file was read, and whether its contents said so.
    const char *name;               // Lies behind the struct that kf_map_adopt() made.
};

#define KF_MAX_WHOLE_SIDE 32769 // Of a map that is held in memory.

// Checks a claimed size against the limits, before anything is allocated for it.
karst_result kf_check_size(const char *name, int64_t width, int64_t height, karst_error *error);
karst_result kf_check_size_within(const char *name, int64_t width, int64_t height, int32_t limit,
                                  karst_error *error);

// Refuses a file whose header claims more bytes than `ratio` times its own length.
karst_result kf_check_claim(const kf_source *source, double claimed_bytes, double ratio,
                            karst_error *error);

// The values are not cleared.
karst_result kf_map_create(karst_context *context, const char *name, const char *format,
                           int64_t width, int64_t height, kf_storage storage, karst_heightmap **map,
                           karst_error *error);
// Takes over `values`, which may be NULL, also when it fails.
karst_result kf_map_adopt(karst_context *context, const char *name, const char *format,
                          int32_t width, int32_t height, kf_storage storage, void *values,
                          karst_heightmap **map, karst_error *error);

static inline size_t kf_storage_bytes(kf_storage storage) {
    return storage == KF_U16 ? 2 : storage == KF_F64 ? 8 : 4;
}

static inline double kf_map_at(const karst_heightmap *map, size_t i) {
    switch (map->storage) {
    case KF_U16: return ((const uint16_t *)map->values)[i];
    case KF_F32: return ((const float *)map->values)[i];
    case KF_F64: return ((const double *)map->values)[i];
    default:
        return ((const int32_t *)map->values)[i] < 0 ? (double)NAN
                                                     : ((const int32_t *)map->values)[i];
    }
}

static inline void kf_map_set(karst_heightmap *map, size_t i, double value) {
    switch (map->storage) {
    case KF_U16: ((uint16_t *)map->values)[i] = (uint16_t)value; break;
    case KF_F32: ((float *)map->values)[i] = (float)value; break;
    case KF_F64: ((double *)map->values)[i] = value; break;
    default: ((int32_t *)map->values)[i] = isnan(value) ? -1 : (int32_t)value;
    }
}

// The numbers that programs write for "no data" without saying so. A file that marks its voids
// another way means those that can be heights: -9999 m, and any of them in a smaller unit.
static inline bool kf_is_undeclared_void(const karst_heightmap *map, double value) {
    if (value > -9999) return value > 1e30;
    if (map->declares_voids && (value == -9999 || map->info.unit_m != 1)) return value < -1e30;
    return value == -9999 || value == -32768 || value == -32767 || value == -99999 || value < -1e30;
}

static inline bool kf_is_void(const karst_heightmap *map, double value) {
    return !isfinite(value) || kf_is_undeclared_void(map, value);
}

static inline bool kf_wants_part(const karst_read_def *def) {
    return def->window.width || def->bounds[0] < def->bounds[2];
}

// Where values decide the unit, a window must get the unit of its whole file.
static inline void kf_map_see(karst_heightmap *map, double value) {
    if (kf_is_void(map, value)) return;
    map->lowest_seen = fmin(map->lowest_seen, value);
    map->highest_seen = fmax(map->highest_seen, value);
}

// Shows `map` every value of `from`, if values can decide its unit.
void kf_map_see_all(karst_heightmap *map, const karst_heightmap *from);

// Gives a north-up map its cells, and with `placed` the coordinates of its south-west value.
void kf_map_set_cells(karst_heightmap *map, double cell_x, double cell_y, bool placed, double west,
                      double south);

// Decodes colours, gathers statistics and settles units. A reader's map is unfinished until then.
karst_result kf_map_finish(karst_heightmap *map, const karst_read_def *def, karst_error *error);
karst_result kf_map_gather_statistics(karst_heightmap *map, const karst_read_def *def,
                                      karst_error *error);
karst_result kf_map_decode_colours(karst_heightmap *map, karst_encoding encoding,
                                   karst_error *error);

// Which of an image's samples to keep: an index, or KF_ALL_COLOURS to store KF_RGB.
#define KF_ALL_COLOURS (-1)
karst_result kf_pick_channel(const kf_source *source, int32_t channels, int32_t depth,
                             int32_t *channel, karst_error *error);

// Each reader gives an unfinished map. The caller destroys `*map` after a failure.
typedef karst_result kf_reader(kf_source *source, karst_heightmap **map, karst_error *error);
kf_reader kf_read_png, kf_read_exr, kf_read_pnm, kf_read_text, kf_read_raw, kf_read_hgt;

// Reads the file that `source` names. Give that only a context, a definition and its switches.
karst_result kf_read_unfinished(kf_source source, karst_heightmap **map, karst_error *error);

// Copies and checks the caller's definition, and gives `full` a context that the caller releases.
karst_result kf_read_def_open(karst_read_def *full, const karst_read_def *def, karst_error *error);

// Finishes `made` and hands it out, or destroys it after a failure. Releases the context of `full`.
karst_result kf_read_end(const karst_read_def *full, karst_heightmap *made, karst_result result,
                         karst_heightmap **map, karst_error *error);

int32_t kf_raw_extension_depth(const char *name); // 8, 16 or 32; 0 for .raw; -1 for any other.
bool kf_hgt_position(const char *name, int32_t *latitude, int32_t *longitude);

typedef struct kf_sidecar {
    bool exists;
    bool only_layout;             // It holds the size and nothing else.
    int32_t width, height, depth; // 0 where it does not say.
} kf_sidecar;

// Reads the JSON file that Unreal keeps beside a RAW file.
karst_result kf_read_sidecar(karst_context *context, const char *path, kf_sidecar *sidecar,
                             karst_error *error);

#endif
