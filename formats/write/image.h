// image.h: writes an image row by row, so that memory does not grow with its height.
#ifndef KF_IMAGE_H
#define KF_IMAGE_H

#include <karst/heightmap.h>

#include "common.h"

typedef struct kf_image kf_image;

// Fills `values` with the rows of `rect`, in the machine's byte order.
typedef karst_result kf_rows_fn(const kf_image *image, karst_rect rect, void *values,
                                karst_error *error);

struct kf_image {
    karst_context *context;
    const char *path;
    karst_file_set *set; // Or NULL if the file stands alone.
    karst_rect rect;
    int32_t channels; // 1 or 4, or for PNG also 3.
    int32_t depth;    // 8, 16, or 32 for floats.
    bool flip_x, flip_z;
    // Whether the values are metres, and if so, how far apart they are and where the first lies.
    bool in_metres;
    double spacing_x_m, spacing_z_m, west_m, north_m;
    karst_place place;         // The world's. Its `crs` is NULL if it has none.
    double zero_x_m, zero_z_m; // Where the value 0, 0 of the landscape lies in the world.
    double low_m, step_m;      // Of 16-bit heights. The step is 0 for other values.
    kf_rows_fn *read;
    const void *user;
    karst_progress progress;
    double done_before, share; // This file's part of the progress.
    uint64_t *bytes;           // Unless NULL, the sizes of its files are added to this.
    uint8_t *band;             // Rows that were read ahead.
};

static inline size_t kf_image_row_bytes(const kf_image *image) {
    return (size_t)image->rect.width * (size_t)(image->channels * image->depth / 8);
}

// Rows must be taken in order. The writer may change a row.
karst_result kf_image_row(const kf_image *image, int32_t z, uint8_t **row, karst_error *error);

typedef karst_result kf_image_writer(const kf_image *image, karst_output *output,
                                     karst_error *error);
kf_image_writer kf_write_png, kf_write_raw, kf_write_tiff, kf_write_exr;

// Turns 16-bit heights into floats from `low` to `high`, in place.
void kf_widen_heights(void *values, size_t count, double low, double high);

// The writer for a path's extension: of 16 bits or floats, and of 8 bits.
karst_result kf_height_writer_for(const char *path, kf_image_writer **write, karst_error *error);
karst_result kf_byte_writer_for(const char *path, kf_image_writer **write, karst_error *error);

// Writes the image, or its tiles if `tile` is above zero. Neighbours share `overlap` values.
karst_result kf_write_tiles(kf_image image, kf_image_writer *write, int32_t tile, int32_t overlap,
                            karst_error *error);

#endif
