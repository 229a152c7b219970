/// PNG and JPEG images, read through the context's memory and files. Part of karst-assets.
#ifndef KARST_IMAGE_H
#define KARST_IMAGE_H

#include <karst/context.h>

#define KARST_MAX_IMAGE_SIDE 8192

/// It never changes, and any thread may read it. karst owns it, and may add fields.
typedef struct karst_image {
    int32_t width, height;
    const uint8_t *rgba; ///< Top row first, 8 bits a channel. Colour is not multiplied by alpha.
} karst_image;

/// The file's bytes, and not its name, say which kind it is. Fails with KARST_ERR_DAMAGED if it is
/// neither, or is cut short, and with KARST_ERR_LIMIT beyond KARST_MAX_IMAGE_SIDE.
KARST_API karst_result karst_image_read(karst_context *context, const char *path,
                                        karst_image **image, karst_error *error);

/// The same from memory. Messages call the image `name`.
KARST_API karst_result karst_image_decode(karst_context *context, const void *data, size_t bytes,
                                          const char *name, karst_image **image,
                                          karst_error *error);

KARST_API void karst_image_destroy(karst_image *image); ///< Accepts NULL.

#endif
