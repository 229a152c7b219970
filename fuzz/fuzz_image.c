// fuzz_image.c: TIFF and PNG. Checksums would keep a fuzzer from karst's own PNG decoder, so other
// input is taken as filtered rows and wrapped in a sound file, which libspng must read the same.
#include <libdeflate.h>
#include <spng.h>

#include "heightmap.h"

#define MAX_ROW_BYTES 4096

static uint8_t *put32(uint8_t *at, size_t value) {
    for (int shift = 24; shift >= 0; shift -= 8) *at++ = (uint8_t)(value >> shift);
    return at;
}

static uint8_t *put_chunk(uint8_t *at, const char *type, const uint8_t *data, size_t bytes) {
    at = put32(at, bytes);
    memcpy(at, type, 4);
    memcpy(at + 4, data, bytes);
    return put32(at + 4 + bytes, libdeflate_crc32(0, at, 4 + bytes));
}

static size_t wrap_rows(const uint8_t *rows, size_t width, size_t height, uint8_t *file) {
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    const size_t bytes = (2 * width + 1) * height;
    uint8_t header[13] = {[8] = 16};
    put32(put32(header, width), height);
    uint8_t stored[MAX_ROW_BYTES + 16] = {
        0x78, 1, 1, (uint8_t)bytes, (uint8_t)(bytes >> 8), (uint8_t)~bytes, (uint8_t)(~bytes >> 8)};
    memcpy(stored + 7, rows, bytes);
    for (size_t row = 0; row < height; row++) stored[7 + row * (2 * width + 1)] %= 5;
    put32(stored + 7 + bytes, libdeflate_adler32(1, stored + 7, bytes));
    memcpy(file, signature, sizeof signature);
    uint8_t *at = put_chunk(file + sizeof signature, "IHDR", header, sizeof header);
    return (size_t)(put_chunk(put_chunk(at, "IDAT", stored, bytes + 11), "IEND", header, 0) - file);
}

static void compare_decoders(const uint8_t *rows, size_t width, size_t height) {
    uint8_t file[MAX_ROW_BYTES + 128];
    uint16_t wanted[MAX_ROW_BYTES / 2];
    const size_t size = wrap_rows(rows, width, height, file);
    spng_ctx *png = spng_ctx_new(0);
    fuzz_require(png && !spng_set_png_buffer(png, file, size) &&
                 !spng_decode_image(png, wanted, sizeof wanted, SPNG_FMT_PNG, 0));
    spng_ctx_free(png);
    const karst_read_def def = fuzz_read_def();
    karst_heightmap *map = fuzz_decode(file, size, "a.png", &def);
    fuzz_require(map);
    for (size_t i = 0; i < width * height; i++)
        fuzz_require(karst_heightmap_value(map, (int32_t)(i % width), (int32_t)(i / width)) ==
                     wanted[i]);
    karst_heightmap_destroy(map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 4) return 0;
    if (data[0] == 'I' || data[0] == 'M' || data[0] == 0x89) {
        karst_read_def def = fuzz_read_def();
        def.channel = size % 8 < 5 ? (karst_channel)(size % 8) : KARST_CHANNEL_AUTO;
        karst_heightmap_destroy(fuzz_decode(data, size, "a.image", &def));
        return 0;
    }
    const size_t width = data[0] % 40u + 1,
                 height = (size - 1 < MAX_ROW_BYTES ? size - 1 : MAX_ROW_BYTES) / (2 * width + 1);
    if (height) compare_decoders(data + 1, width, height);
    return 0;
}
