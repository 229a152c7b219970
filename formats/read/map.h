// map.h: a decoded heightmap, and what the readers of its formats share.
#ifndef KF_MAP_H
#define KF_MAP_H

#include <karst/heightmap.h>

#include "common.h"

typedef enum kf_storage {
    KF_U16, // Has no voids.
    KF_F32, // NaN and the infinities are voids, here and in KF_F64.
    KF_F64,
    KF_RGB // 0xRRGGBB in 32 bits. Only until the map is finished.
} kf_storage;

struct karst_heightmap {
    karst_context *context;
    karst_heightmap_info info;
    kf_storage storage;
    void *values;
    double lowest, highest; // Without voids of either kind. `lowest` > `highest` if all is void.
    double unit_m, base_m;  // Without a full scale, a number v is v * unit_m + base_m metres.
    double scale_if_asked;  // The full scale that a typed range gives to unsigned geographic data.
    double latitude;        // Of the middle, for cells in degrees.
    bool maybe_unit_range;  // Floats with no unit: 0 to 1, or else metres. The values decide.
    bool whole_numbers;     // Stored as integers.
    bool big_endian, order_evident; // How a RAW file was read, and whether its contents said so.
    char name[];
};

// One file, on disk or in memory.
typedef struct kf_source {
    karst_context *context;
    const karst_read_def *def;
    const char *name;
    karst_input *input; // NULL in memory.
    uint64_t size;
    const uint8_t *bytes; // All of it, after kf_source_load().
    uint8_t *owned;
    bool quiet; // Leave out notes: a set of tiles needs them only once.
} kf_source;

#define KF_NOTE(source, ...)                                                                       \
    ((source)->quiet ? (void)0 : karst_context_note((source)->context, __VA_ARGS__))

karst_result kf_source_load(kf_source *source, karst_error *error);

// Checks a claimed size against the limits, before anything is allocated for it.
karst_result kf_check_size(const char *name, int64_t width, int64_t height, karst_error *error);

// Refuses a file whose header claims more bytes than `ratio` times its own length.
karst_result kf_check_claim(const kf_source *source, double claimed_bytes, double ratio,
                            karst_error *error);

// The values are not cleared.
karst_result kf_map_create(karst_context *context, const char *name, const char *format,
                           int64_t width, int64_t height, kf_storage storage, karst_heightmap **map,
                           karst_error *error);
// Takes over `values`, also when it fails.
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
    default: return ((const uint32_t *)map->values)[i];
    }
}

// The numbers that programs write for "no data" without saying so.
static inline bool kf_is_undeclared_void(double value) {
    return (value <= -9999 &&
            (value == -9999 || value == -32768 || value == -32767 || value == -99999)) ||
           fabs(value) > 1e30;
}

// Sets the cells of a format that states no unit, from the box that its points span.
void kf_map_guess_cells(karst_heightmap *map, double cell_x, double cell_y, double west,
                        double south);

// Decodes colours, gathers statistics and settles units. A reader's map is unfinished until then.
karst_result kf_map_finish(karst_heightmap *map, const karst_read_def *def, karst_error *error);
karst_result kf_map_decode_colours(karst_heightmap *map, karst_encoding encoding,
                                   karst_error *error);

// Which of an image's samples to keep: an index, or KF_ALL_COLOURS to store KF_RGB.
#define KF_ALL_COLOURS (-1)
karst_result kf_pick_channel(const kf_source *source, int32_t channels, int32_t depth,
                             int32_t *channel, karst_error *error);

// Each reader gives an unfinished map. The caller destroys `*map` after a failure.
typedef karst_result kf_reader(kf_source *source, karst_heightmap **map, karst_error *error);
kf_reader kf_read_png, kf_read_tiff, kf_read_exr, kf_read_pnm, kf_read_text, kf_read_raw,
    kf_read_hgt;

karst_result kf_read_unfinished(karst_context *context, const char *path, const karst_read_def *def,
                                bool quiet, karst_heightmap **map, karst_error *error);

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
