#include "png.h"

#include <spng.h>
#include <string.h>

#include "failure.h"

// zlib's Z_RLE. A picture's grain leaves no repeats to search for, so this is five times as quick
// as its default, for a file that is a tenth larger.
#define RUNS_ONLY 3

typedef struct stream {
    karst_output *output;
    karst_result result;
    karst_error *error;
} stream;

static int transfer(spng_ctx *codec, void *user, void *data, size_t bytes) {
    (void)codec;
    stream *file = user;
    file->result = karst_output_write(file->output, data, bytes, file->error);
    return file->result == KARST_OK ? 0 : SPNG_IO_ERROR;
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
    if (!code) code = spng_set_option(codec, SPNG_IMG_COMPRESSION_STRATEGY, RUNS_ONLY);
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
