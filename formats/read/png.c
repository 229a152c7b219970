// png.c: reads PNG. Gamma and transparency are never applied.
// Plain grey files, the usual heightmaps, are inflated in one call and unfiltered in place, which
// is much faster than libspng's row-by-row zlib. libspng reads every other kind, and those that
// are too large for that, and names what is wrong.
#include <libdeflate.h>
#include <spng.h>
#include <stdlib.h>
#include <string.h>

#include "read/rows.h"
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

typedef struct decoder {
    kf_source *source;
    spng_ctx *png;
    struct spng_ihdr header;
    uint64_t offset;
    karst_error unread; // Why the file could not be read, if so.
} decoder;

static int read_bytes(spng_ctx *png, void *user, void *data, size_t bytes) {
    (void)png;
    decoder *d = user;
    if (bytes > d->source->size - d->offset) return SPNG_IO_EOF;
    if (kf_source_read(d->source, d->offset, data, bytes, &d->unread) != KARST_OK)
        return SPNG_IO_ERROR;
    d->offset += bytes;
    return 0;
}

static karst_result refuse(const decoder *d, int failure, karst_error *error) {
    const kf_source *source = d->source;
    if (d->unread.code != KARST_OK) return KF_FAIL(error, d->unread.code, "%s", d->unread.message);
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

// Where a line's pixels go in their row, and which of their samples is kept.
typedef struct scatter {
    size_t first, step; // Adam7 gives each row in up to four passes.
    size_t samples;     // Of a pixel.
    uint32_t depth;
    int32_t channel;
} scatter;

static void keep_samples(const uint8_t *line, scatter s, karst_heightmap *row) {
    for (size_t x = s.first, i = 0; x < (size_t)row->info.width; x += s.step, i += s.samples) {
        if (s.channel == KF_ALL_COLOURS)
            ((uint32_t *)row->values)[x] =
                (uint32_t)line[i] << 16 | (uint32_t)line[i + 1] << 8 | line[i + 2];
        else
            ((uint16_t *)row->values)[x] =
                (uint16_t)sample_at(line, i + (size_t)s.channel, s.depth);
    }
}

static karst_result read_lines(const decoder *d, scatter s, uint8_t *line, size_t line_bytes,
                               kf_rows *rows, karst_error *error) {
    static const uint8_t firsts[7] = {0, 4, 0, 2, 0, 1, 0}, steps[7] = {8, 8, 4, 4, 2, 2, 1};
    for (int failure = 0; failure != SPNG_EOI;) {
        struct spng_row_info at;
        failure = spng_get_row_info(d->png, &at);
        if (failure) return refuse(d, failure, error);
        failure = spng_decode_scanline(d->png, line, line_bytes);
        if (failure && failure != SPNG_EOI) return refuse(d, failure, error);
        if (d->header.interlace_method) s.first = firsts[at.pass], s.step = steps[at.pass];
        KF_TRY(kf_rows_take(rows, (int32_t)at.row_num, 1, error));
        keep_samples(line, s, &rows->band);
    }
    return KARST_OK;
}

static karst_result read_any(const decoder *d, int32_t channels, int32_t channel,
                             karst_heightmap **map, karst_error *error) {
    const struct spng_ihdr *header = &d->header;
    const bool palette = header->color_type == SPNG_COLOR_TYPE_INDEXED;
    const int failure =
        spng_decode_image(d->png, NULL, 0, palette ? SPNG_FMT_RGBA8 : SPNG_FMT_PNG,
                          SPNG_DECODE_PROGRESSIVE | (palette ? SPNG_DECODE_TRNS : 0));
    if (failure) return refuse(d, failure, error);
    const size_t line_bytes = 8 * (size_t)header->width;
    uint8_t *line = karst_context_allocate(d->source->context, line_bytes, 1);
    if (!line) return KF_NO_MEMORY(error);
    kf_rows rows = {0};
    karst_result result = kf_rows_begin(&rows, d->source, "PNG", header->width, header->height,
                                        channel == KF_ALL_COLOURS ? KF_RGB : KF_U16, map, error);
    rows.revisits = header->interlace_method;
    if (rows.revisits) rows.wanted *= 15.0 / 8;
    const scatter s = {0, 1, palette ? 4 : (size_t)channels, palette ? 8 : header->bit_depth,
                       channel};
    if (result == KARST_OK) result = read_lines(d, s, line, line_bytes, &rows, error);
    karst_context_free(d->source->context, line);
    return kf_rows_end(&rows, result, error);
}

static karst_result read_image(decoder *d, karst_heightmap **map, karst_error *error) {
    kf_source *source = d->source;
    int failure = spng_set_png_stream(d->png, read_bytes, d);
    if (!failure) failure = spng_set_chunk_limits(d->png, (size_t)64 << 20, (size_t)128 << 20);
    if (!failure) failure = spng_get_ihdr(d->png, &d->header);
    if (failure) return refuse(d, failure, error);
    const struct spng_ihdr header = d->header;
    KF_TRY(kf_check_size_within(source->name, header.width, header.height, kf_rows_limit(source),
                                error));

    const bool palette = header.color_type == SPNG_COLOR_TYPE_INDEXED;
    int32_t channels =
        palette ? 1 : (header.color_type & 2 ? 3 : 1) + (header.color_type & 4 ? 1 : 0);
    const double bytes = (double)header.width * header.height * channels * header.bit_depth / 8;
    KF_TRY(kf_check_claim(source, bytes, DEFLATE_RATIO, error));
    struct spng_trns transparency;
    if (palette) channels = spng_get_trns(d->png, &transparency) == 0 ? 4 : 3;
    if (d->unread.code != KARST_OK) return refuse(d, SPNG_IO_ERROR, error);
    const int32_t depth = palette ? 8 : header.bit_depth;
    int32_t channel;
    KF_TRY(kf_pick_channel(source, channels, depth, &channel, error));

    // The quick way holds the values, the file and a copy of its data.
    if (channels == 1 && depth == 16 && !header.interlace_method &&
        !kf_must_stream(source, fmax(bytes, 2 * (double)source->size))) {
        KF_TRY(kf_source_load(source, error));
        KF_TRY(read_grey16(source, (int32_t)header.width, (int32_t)header.height, map, error));
    }
    if (!*map) KF_TRY(read_any(d, channels, channel, map, error));
    (*map)->info.depth = depth;
    (*map)->info.channels = channels;
    (*map)->info.full_scale = (1 << depth) - 1;
    return KARST_OK;
}

karst_result kf_read_png(kf_source *source, karst_heightmap **map, karst_error *error) {
    decoder d = {.source = source, .png = spng_ctx_new(0)};
    if (!d.png) return KF_NO_MEMORY(error);
    const karst_result result = read_image(&d, map, error);
    spng_ctx_free(d.png);
    return result;
}
