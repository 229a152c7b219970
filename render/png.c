#include "png.h"

#include <spng.h>
#include <string.h>

#include "failure.h"

#define MAX_TEXTURE_SIDE 8192

typedef struct stream {
    karst_input *input;
    karst_output *output;
    uint64_t offset;
    karst_result result;
    karst_error *error;
} stream;

static int transfer(spng_ctx *codec, void *user, void *data, size_t bytes) {
    (void)codec;
    stream *file = user;
    file->result = file->input
                       ? karst_input_read(file->input, file->offset, data, bytes, file->error)
                       : karst_output_write(file->output, data, bytes, file->error);
    file->offset += bytes;
    return file->result == KARST_OK ? 0 : SPNG_IO_ERROR;
}

// Each texel is the mean of the pixels under it.
static void stretch(const uint8_t *pixels, size_t width, size_t height, size_t side,
                    uint8_t *texels) {
    for (size_t i = 0; i < side * side; i++) {
        const size_t column = i % side, row = side - 1 - i / side;
        const size_t x0 = column * width / side, y0 = row * height / side;
        uint32_t sums[4] = {0}, count = 0;
        for (size_t y = y0; y == y0 || y < (row + 1) * height / side; y++)
            for (size_t x = x0; x == x0 || x < (column + 1) * width / side; x++, count++)
                for (size_t k = 0; k < 4; k++) sums[k] += pixels[4 * (y * width + x) + k];
        for (size_t k = 0; k < 4; k++) texels[4 * i + k] = (uint8_t)(sums[k] / (count ? count : 1));
    }
}

karst_result kr_png_read_square(karst_context *context, const char *path, size_t side,
                                uint8_t *texels, karst_error *error) {
    stream file = {.error = error};
    KR_TRY(karst_input_open(context, path, &file.input, error));
    spng_ctx *codec = spng_ctx_new(0);
    struct spng_ihdr header = {0};
    uint8_t *pixels = NULL;
    size_t bytes = 0;
    int code = codec ? spng_set_png_stream(codec, transfer, &file) : SPNG_EMEM;
    if (!code) code = spng_set_image_limits(codec, MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE);
    if (!code) code = spng_set_chunk_limits(codec, 1U << 24, 1U << 26);
    if (!code) code = spng_get_ihdr(codec, &header);
    if (!code) code = spng_decoded_image_size(codec, SPNG_FMT_RGBA8, &bytes);
    if (!code) {
        pixels = karst_context_allocate(context, bytes, 1);
        code = pixels ? spng_decode_image(codec, pixels, bytes, SPNG_FMT_RGBA8, 0) : SPNG_EMEM;
        if (!code) stretch(pixels, header.width, header.height, side, texels);
    }
    karst_context_free(context, pixels);
    spng_ctx_free(codec);
    karst_input_close(file.input);
    if (!code || file.result != KARST_OK) return file.result;
    if (code == SPNG_EMEM) return KR_NO_MEMORY(error);
    return KR_FAIL(error, KARST_ERR_DAMAGED, "%s is not a PNG of up to %d pixels a side (%s)", path,
                   MAX_TEXTURE_SIDE, spng_strerror(code));
}

karst_result kr_png_write(karst_context *context, karst_output *output, const uint8_t *rgba,
                          int32_t width, int32_t height, karst_error *error) {
    stream file = {.output = output, .error = error};
    struct spng_ihdr header = {.width = (uint32_t)width,
                               .height = (uint32_t)height,
                               .bit_depth = 8,
                               .color_type = SPNG_COLOR_TYPE_TRUECOLOR};
    uint8_t *row = karst_context_allocate(context, header.width, 3);
    spng_ctx *codec = spng_ctx_new(SPNG_CTX_ENCODER);
    int code = codec && row ? spng_set_png_stream(codec, transfer, &file) : SPNG_EMEM;
    if (!code) code = spng_set_ihdr(codec, &header);
    if (!code) code = spng_set_srgb(codec, 0);
    if (!code)
        code = spng_encode_image(codec, NULL, 0, SPNG_FMT_PNG,
                                 SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE);
    for (size_t y = 0; row && !code && y < header.height; y++) {
        for (size_t x = 0; x < header.width; x++)
            memcpy(row + 3 * x, rgba + 4 * (y * header.width + x), 3);
        code = spng_encode_row(codec, row, 3 * (size_t)header.width);
    }
    spng_ctx_free(codec);
    karst_context_free(context, row);
    if (code == SPNG_EOI || file.result != KARST_OK) return file.result;
    if (code == SPNG_EMEM) return KR_NO_MEMORY(error);
    return KR_FAIL(error, KARST_ERR_IO, "cannot encode the picture: %s", spng_strerror(code));
}
