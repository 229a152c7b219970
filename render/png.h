// png.h: reads textures and writes pictures, through the context's memory and files.
#ifndef KR_PNG_H
#define KR_PNG_H

#include <karst/files.h>

// Any PNG, stretched to `side` by `side` texels of RGBA with its bottom row first.
karst_result kr_png_read_square(karst_context *context, const char *path, size_t side,
                                uint8_t *texels, karst_error *error);

// As RGB, marked as sRGB.
karst_result kr_png_write(karst_context *context, karst_output *output, const uint8_t *rgba,
                          int32_t width, int32_t height, karst_error *error);

#endif
