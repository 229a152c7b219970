// png.c: reads PNG. Gamma and transparency are never applied.
// Plain grey files, the usual heightmaps, are inflated in one call and unfiltered in place, which
// is much faster than libspng's row-by-row zlib. libspng reads every other kind, and names what is
// wrong.
#include <libdeflate.h>
#include <spng.h>
#include <stdlib.h>
#include <string.h>

#include "read/map.h"
#include "read/unfilter.h"

#define DEFLATE_RATIO 1032 // The most that deflate can pack.

static uint32_t big32(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

// Joins the IDAT chunks. Gives 0 if the file is damaged.
static size_t gather_data(const kf_source *source, uint8_t *data) {
    size_t length = 0;
    for (size_t at = 8; source->size - at >= 12;) {
        const uint8_t *chunk = source->bytes + at;
        const size_t bytes = big32(chunk);
        if (bytes > source->size - at - 12) break;
        if (memcmp(chunk + 4, "IEND", 4) == 0) return length;
        if (memcmp(chunk + 4, "IDAT", 4) == 0) {
            if (libdeflate_crc32(0, chunk + 4, bytes + 4) != big32(chunk + 8 + bytes)) break;
            memcpy(data + length, chunk + 8, bytes);
            length += bytes;
        }
        at += bytes + 12;
    }
    return 0;
}

// Leaves `*map` NULL if the file is damaged.
static karst_result read_grey16(const kf_source *source, int32_t width, int32_t height,
                                karst_heightmap **map, karst_error *error) {
    const size_t bytes = kf_area(2 * width + 1, height);
    uint8_t *data = karst_context_allocate(source->context, (size_t)source->size, 1);
    uint8_t *rows = karst_context_allocate(source->context, bytes, 1);
    uint8_t *scratch = karst_context_allocate(source->context, kf_unfilter_scratch_bytes(width), 1);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    karst_result result = data && rows && scratch && inflater ? KARST_OK : KF_NO_MEMORY(error);
    if (result == KARST_OK) {
        const size_t length = gather_data(source, data);
        if (length &&
            libdeflate_zlib_decompress(inflater, data, length, rows, bytes, NULL) ==
                LIBDEFLATE_SUCCESS &&
            kf_unfilter_grey16(rows, width, height, scratch)) {
            result = kf_map_adopt(source->context, source->name, "PNG", width, height, KF_U16, rows,
                                  map, error);
            rows = NULL;
        }
    }
    libdeflate_free_decompressor(inflater);
    karst_context_free(source->context, scratch);
    karst_context_free(source->context, rows);
    karst_context_free(source->context, data);
    return result;
}

static karst_result refuse(const kf_source *source, int failure, karst_error *error) {
    if (failure == SPNG_EMEM) return KF_NO_MEMORY(error);
    if (failure == SPNG_IO_EOF)
        return KF_FAIL(error, KARST_ERR_DAMAGED, "%s is a PNG file that is cut short",
                       source->name);
    return KF_FAIL(error, KARST_ERR_DAMAGED, "%s is a damaged PNG file: %s", source->name,
                   spng_strerror(failure));
}

// Samples as libspng gives them: 16 bits in the machine's order, and narrow ones packed.
static uint32_t sample_at(const uint8_t *row, size_t i, uint32_t depth) {
    if (depth == 8) return row[i];
    if (depth < 8)
        return (uint32_t)row[i * depth / 8] >> (8 - depth - i * depth % 8) & ((1u << depth) - 1);
    uint16_t wide;
    memcpy(&wide, row + 2 * i, sizeof wide);
    return wide;
}

static void keep_samples(const uint8_t *image, size_t row_bytes, size_t stride, uint32_t depth,
                         int32_t channel, karst_heightmap *map) {
    const size_t width = (size_t)map->info.width;
    for (size_t z = 0; z < (size_t)map->info.height; z++) {
        const uint8_t *row = image + z * row_bytes;
        for (size_t x = 0; x < width; x++) {
            const size_t i = x * stride;
            if (channel == KF_ALL_COLOURS)
                ((uint32_t *)map->values)[z * width + x] =
                    (uint32_t)row[i] << 16 | (uint32_t)row[i + 1] << 8 | row[i + 2];
            else
                ((uint16_t *)map->values)[z * width + x] =
                    (uint16_t)sample_at(row, i + (size_t)channel, depth);
        }
    }
}

static karst_result read_any(const kf_source *source, spng_ctx *png, const struct spng_ihdr *header,
                             int32_t channels, int32_t channel, karst_heightmap **map,
                             karst_error *error) {
    const bool palette = header->color_type == SPNG_COLOR_TYPE_INDEXED;
    const int format = palette ? SPNG_FMT_RGBA8 : SPNG_FMT_PNG;
    size_t bytes;
    int failure = spng_decoded_image_size(png, format, &bytes);
    if (failure) return refuse(source, failure, error);
    KF_TRY(kf_map_create(source->context, source->name, "PNG", header->width, header->height,
                         channel == KF_ALL_COLOURS ? KF_RGB : KF_U16, map, error));
    uint8_t *image = karst_context_allocate(source->context, bytes, 1);
    if (!image) return KF_NO_MEMORY(error);
    if (header->bit_depth < 8) memset(image, 0, bytes); // Interlaced passes are ORed into it.
    failure = spng_decode_image(png, image, bytes, format, palette ? SPNG_DECODE_TRNS : 0);
    if (!failure)
        keep_samples(image, bytes / header->height, palette ? 4 : (size_t)channels,
                     palette ? 8 : header->bit_depth, channel, *map);
    karst_context_free(source->context, image);
    return failure ? refuse(source, failure, error) : KARST_OK;
}

static karst_result read_image(const kf_source *source, spng_ctx *png, karst_heightmap **map,
                               karst_error *error) {
    struct spng_ihdr header;
    int failure = spng_set_png_buffer(png, source->bytes, (size_t)source->size);
    if (!failure) failure = spng_set_chunk_limits(png, (size_t)64 << 20, (size_t)128 << 20);
    if (!failure) failure = spng_get_ihdr(png, &header);
    if (failure) return refuse(source, failure, error);
    KF_TRY(kf_check_size(source->name, header.width, header.height, error));

    const bool palette = header.color_type == SPNG_COLOR_TYPE_INDEXED;
    int32_t channels =
        palette ? 1 : (header.color_type & 2 ? 3 : 1) + (header.color_type & 4 ? 1 : 0);
    const double bits = (double)header.width * header.height * channels * header.bit_depth;
    KF_TRY(kf_check_claim(source, bits / 8, DEFLATE_RATIO, error));
    struct spng_trns transparency;
    if (palette) channels = spng_get_trns(png, &transparency) == 0 ? 4 : 3;
    const int32_t depth = palette ? 8 : header.bit_depth;
    int32_t channel;
    KF_TRY(kf_pick_channel(source, channels, depth, &channel, error));

    if (channels == 1 && depth == 16 && !header.interlace_method)
        KF_TRY(read_grey16(source, (int32_t)header.width, (int32_t)header.height, map, error));
    if (!*map) KF_TRY(read_any(source, png, &header, channels, channel, map, error));
    (*map)->info.depth = depth;
    (*map)->info.channels = channels;
    (*map)->info.full_scale = (1 << depth) - 1;
    return KARST_OK;
}

karst_result kf_read_png(kf_source *source, karst_heightmap **map, karst_error *error) {
    KF_TRY(kf_source_load(source, error));
    spng_ctx *png = spng_ctx_new(0);
    if (!png) return KF_NO_MEMORY(error);
    const karst_result result = read_image(source, png, map, error);
    spng_ctx_free(png);
    return result;
}
