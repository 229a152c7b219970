// tiff.c: reads the first image of a TIFF file. Its strips or tiles, here both called blocks, are
// decoded on the context's threads, each of which opens the bytes for itself.
#include <float.h>
#include <string.h>

#include "read/geotiff.h"

typedef struct lane {
    const kf_source *source;
    uint64_t position;
    TIFF *tiff;
    uint8_t *block;
    kf_tiff_fault fault;
    size_t failed_block; // The lowest that failed, counted from 1.
    bool starved;
} lane;

typedef struct image {
    uint32_t width, height, block_width, block_height, across, down;
    uint16_t depth, channels, sample_format, compression;
    bool tiled, planes;
    int32_t channel;
    size_t row_bytes;           // Of a block.
    const uint16_t *palette[3]; // Or NULL.
    bool has_nodata;
    double nodata;
    karst_heightmap *map;
    lane *lanes;
} image;

static tmsize_t read_bytes(thandle_t handle, void *data, tmsize_t wanted) {
    lane *self = handle;
    const uint64_t left =
        self->position < self->source->size ? self->source->size - self->position : 0;
    const size_t bytes = (size_t)((uint64_t)wanted < left ? (uint64_t)wanted : left);
    if (bytes) memcpy(data, self->source->bytes + self->position, bytes);
    self->position += bytes;
    return (tmsize_t)bytes;
}

static toff_t size_of(thandle_t handle) {
    return ((const lane *)handle)->source->size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    return kf_tiff_seek(&((lane *)handle)->position, size_of(handle), offset, whence);
}

static bool open_lane(lane *self) {
    TIFFOpenOptions *options = kf_tiff_options(&self->fault);
    if (!options) return false;
    TIFFOpenOptionsSetMaxSingleMemAlloc(options,
                                        (tmsize_t)(self->source->size + ((uint64_t)64 << 20)));
    self->position = 0;
    self->tiff = TIFFClientOpenExt("", "rm", self, read_bytes, read_bytes, seek, kf_tiff_close,
                                   size_of, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    uint16_t compression = 0;
    if (self->tiff && TIFFGetField(self->tiff, TIFFTAG_COMPRESSION, &compression) &&
        compression == COMPRESSION_JPEG)
        TIFFSetField(self->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    return self->tiff != NULL;
}

static karst_result refuse(const lane *self, karst_error *error) {
    const char *why = self->fault.message;
    while (*why == ':' || *why == ' ') why++; // libtiff puts the empty name in front.
    return KF_FAIL(error, KARST_ERR_DAMAGED, "%s is a TIFF file that is cut short or damaged%s%s",
                   self->source->name, *why ? ": " : "", why);
}

static double from_half(uint16_t bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double size = exponent == 31 ? NAN
                        : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                       : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

// libtiff gives whole bytes in the machine's order, and packs other depths from the top bit down.
static double sample_at(const image *im, const uint8_t *row, size_t i) {
    union {
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        int64_t i64;
        float f32;
        double f64;
    } v;
    const bool real = im->sample_format == SAMPLEFORMAT_IEEEFP,
               with_sign = im->sample_format == SAMPLEFORMAT_INT;
    uint32_t bits = 0;
    switch (im->depth) {
    case 8: bits = row[i]; break;
    case 16:
        memcpy(&v, row + 2 * i, 2);
        if (real) return from_half(v.u16);
        bits = v.u16;
        break;
    case 32:
        memcpy(&v, row + 4 * i, 4);
        if (real) return v.f32;
        bits = v.u32;
        break;
    case 64:
        memcpy(&v, row + 8 * i, 8);
        return real ? v.f64 : with_sign ? (double)v.i64 : (double)v.u64;
    default:
        for (size_t bit = i * im->depth; bit < (i + 1) * im->depth; bit++)
            bits = bits << 1 | ((uint32_t)row[bit / 8] >> (7 - bit % 8) & 1);
    }
    const int64_t sign = with_sign ? (int64_t)1 << (im->depth - 1) : 0;
    return (double)((bits ^ sign) - sign);
}

static uint32_t colour_at(const image *im, const uint8_t *row, size_t x, size_t channel) {
    if (im->palette[0]) return (uint32_t)im->palette[channel][(size_t)sample_at(im, row, x)] >> 8;
    return row[im->planes ? x : x * im->channels + channel];
}

static void keep_row(const image *im, const uint8_t *row, size_t plane, size_t first,
                     size_t count) {
    karst_heightmap *map = im->map;
    if (map->storage == KF_RGB) {
        uint32_t *out = (uint32_t *)map->values + first;
        if (plane == 0) memset(out, 0, count * sizeof *out);
        for (size_t c = plane; c < (im->planes ? plane + 1 : 3); c++)
            for (size_t x = 0; x < count; x++) out[x] |= colour_at(im, row, x, c) << (16 - 8 * c);
        return;
    }
    const size_t stride = im->planes ? 1 : im->channels,
                 offset = im->planes ? 0 : (size_t)im->channel;
    for (size_t x = 0; x < count; x++) {
        double value = im->palette[0] ? colour_at(im, row, x, offset)
                                      : sample_at(im, row, x * stride + offset);
        if (im->has_nodata && value == im->nodata) value = NAN;
        if (map->storage == KF_U16)
            ((uint16_t *)map->values)[first + x] = (uint16_t)value;
        else if (map->storage == KF_F32)
            ((float *)map->values)[first + x] = (float)value;
        else
            ((double *)map->values)[first + x] = value;
    }
}

// GDAL leaves out blocks that hold only voids, or only zeros if it knows no voids.
static void keep_absent_row(const image *im, size_t first, size_t count) {
    karst_heightmap *map = im->map;
    const size_t bytes = kf_storage_bytes(map->storage);
    const bool voids = im->has_nodata && map->storage != KF_RGB;
    memset((uint8_t *)map->values + first * bytes, voids ? 0xff : 0,
           count * bytes); // All ones is a NaN.
}

static bool decode_block(const image *im, lane *self, size_t index, size_t plane) {
    const uint32_t x = (uint32_t)(index % im->across) * im->block_width,
                   z = (uint32_t)(index / im->across) * im->block_height;
    const size_t columns = im->width - x < im->block_width ? im->width - x : im->block_width;
    const size_t rows = im->height - z < im->block_height ? im->height - z : im->block_height;
    const uint32_t number = (uint32_t)(index + plane * im->across * im->down);
    const tmsize_t bytes = (tmsize_t)(im->row_bytes * (im->tiled ? im->block_height : rows));
    int fault = 0;
    const bool absent = TIFFGetStrileByteCountWithErr(self->tiff, number, &fault) == 0 && !fault &&
                        TIFFGetStrileOffset(self->tiff, number) == 0;
    if (!absent && (im->tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
                       self->tiff, number, self->block, bytes) != bytes)
        return false;
    for (size_t row = 0; row < rows; row++) {
        const size_t first = (z + row) * im->width + x;
        if (absent)
            keep_absent_row(im, first, columns);
        else
            keep_row(im, self->block + row * im->row_bytes,
                     im->planes && im->channel < 0 ? plane : 0, first, columns);
    }
    return true;
}

static void read_block(void *user, size_t index, int32_t lane_index) {
    const image *im = user;
    lane *self = &im->lanes[lane_index];
    if (self->starved || self->failed_block) return;
    if (!self->block)
        self->block =
            karst_context_allocate(self->source->context, im->block_height, im->row_bytes);
    self->starved = !self->block || (!self->tiff && !open_lane(self));
    if (self->starved) return;
    self->fault.message[0] = 0;
    const size_t first = im->planes && im->channel >= 0 ? (size_t)im->channel : 0;
    const size_t end = im->planes && im->channel < 0 ? 3 : first + 1;
    for (size_t plane = first; plane < end && !self->failed_block; plane++)
        if (!decode_block(im, self, index, plane)) self->failed_block = index + 1;
}

// The most that a byte of the file can stand for. The newer codecs have no such bound, so theirs is
// above what any real ground reaches.
static double packing_of(uint16_t compression) {
    switch (compression) {
    case COMPRESSION_NONE: return 1;
    case COMPRESSION_PACKBITS: return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE: return 1032;
    default: return 4096;
    }
}

static karst_result read_samples_format(const kf_source *source, TIFF *tiff, image *im,
                                        karst_error *error) {
    uint16_t planar = 0, photometric = 0;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &im->depth);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &im->channels);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &im->sample_format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &im->compression);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &planar);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    im->planes = planar == PLANARCONFIG_SEPARATE && im->channels > 1;
    if (im->sample_format == SAMPLEFORMAT_VOID) im->sample_format = SAMPLEFORMAT_UINT;
    const bool wide = im->depth == 16 || im->depth == 32 || im->depth == 64;
    const bool integer =
        im->sample_format == SAMPLEFORMAT_UINT || im->sample_format == SAMPLEFORMAT_INT;
    if (!(integer ? wide || (im->depth >= 1 && im->depth < 16)
                  : wide && im->sample_format == SAMPLEFORMAT_IEEEFP) ||
        !im->channels || (photometric == PHOTOMETRIC_YCBCR && im->compression != COMPRESSION_JPEG))
        return KF_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s has a kind of TIFF sample that holds no heights (%d bits, format %d)",
                       source->name, im->depth, im->sample_format);
    if (!TIFFIsCODECConfigured(im->compression))
        return KF_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s uses TIFF compression %d, which this system's libtiff lacks",
                       source->name, im->compression);
    if (photometric == PHOTOMETRIC_PALETTE && im->channels == 1 && im->depth <= 8 &&
        im->sample_format == SAMPLEFORMAT_UINT)
        TIFFGetField(tiff, TIFFTAG_COLORMAP, &im->palette[0], &im->palette[1], &im->palette[2]);
    const bool bytes = im->palette[0] || (im->depth == 8 && im->sample_format == SAMPLEFORMAT_UINT);
    return kf_pick_channel(source, im->palette[0] ? 3 : im->channels, bytes ? 8 : 0, &im->channel,
                           error);
}

static karst_result read_blocks_format(const lane *first, image *im, karst_error *error) {
    TIFF *tiff = first->tiff;
    im->tiled = TIFFIsTiled(tiff);
    im->block_width = im->width;
    if (im->tiled) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &im->block_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &im->block_height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &im->block_height);
        if (im->block_height > im->height) im->block_height = im->height;
    }
    if (!im->block_width || !im->block_height || im->block_width > 65536 ||
        im->block_height > 65536)
        return refuse(first, error);
    im->across = (im->width - 1) / im->block_width + 1;
    im->down = (im->height - 1) / im->block_height + 1;
    im->row_bytes =
        (size_t)(((uint64_t)im->block_width * (im->planes ? 1u : im->channels) * im->depth + 7) /
                 8);
    if (im->row_bytes != (im->tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff)))
        return refuse(first, error);

    // Absent blocks take no room beyond their place in the index.
    const uint32_t blocks = im->tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    KF_TRY(kf_check_claim(first->source, blocks, 1, error));
    double present = 0;
    for (uint32_t i = 0; i < blocks; i++) present += TIFFGetStrileByteCount(tiff, i) != 0;
    const double block_bytes = (double)im->row_bytes * im->block_height;
    const double rows = im->tiled ? (double)im->down * im->block_height : im->height;
    const double bytes = (double)im->row_bytes * rows * im->across;
    KF_TRY(kf_check_claim(first->source, fmin(bytes, present * block_bytes),
                          packing_of(im->compression), error));
    return bytes <= 4 << 20 ? KARST_OK : kf_check_claim(first->source, bytes, 4096, error);
}

static kf_storage storage_of(const image *im) {
    if (im->channel == KF_ALL_COLOURS) return KF_RGB;
    if (im->depth <= 16)
        return im->sample_format == SAMPLEFORMAT_UINT && !im->has_nodata ? KF_U16 : KF_F32;
    return im->depth == 32 && im->sample_format == SAMPLEFORMAT_IEEEFP ? KF_F32 : KF_F64;
}

static void describe(const kf_source *source, TIFF *tiff, const image *im) {
    karst_heightmap *map = im->map;
    map->info.depth = im->palette[0] ? 8 : im->depth;
    map->info.channels = im->palette[0] ? 3 : kf_min(im->channels, 4);
    map->whole_numbers = im->sample_format != SAMPLEFORMAT_IEEEFP;
    const double full_scale = im->sample_format == SAMPLEFORMAT_UINT && im->depth <= 32
                                  ? ldexp(1, map->info.depth) - 1
                                  : 0;
    if (kf_geotiff_place(source, tiff, map)) {
        if (map->unit_m == 1 && map->base_m == 0) map->scale_if_asked = full_scale;
        return;
    }
    map->info.full_scale = full_scale;
    map->maybe_unit_range = !map->whole_numbers;
    uint16_t turn = ORIENTATION_TOPLEFT;
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &turn);
    kf_flip(map->values, map->info.width, map->info.height, kf_storage_bytes(map->storage),
            turn == ORIENTATION_TOPRIGHT || turn == ORIENTATION_BOTRIGHT,
            turn == ORIENTATION_BOTLEFT || turn == ORIENTATION_BOTRIGHT);
}

static karst_result read_image(const kf_source *source, lane *lanes, size_t lane_count,
                               karst_heightmap **map, karst_error *error) {
    if (!open_lane(lanes)) return refuse(lanes, error);
    TIFF *tiff = lanes->tiff;
    image im = {.lanes = lanes};
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &im.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &im.height);
    KF_TRY(kf_check_size(source->name, im.width, im.height, error));
    KF_TRY(read_samples_format(source, tiff, &im, error));
    KF_TRY(read_blocks_format(lanes, &im, error));
    im.has_nodata = kf_geotiff_nodata(tiff, &im.nodata);
    // The tag is text, often with too few digits for the float that it means.
    if (im.depth == 32 && im.sample_format == SAMPLEFORMAT_IEEEFP && !isnan(im.nodata))
        im.nodata =
            fabs(im.nodata) > 0.99999 * FLT_MAX ? copysign(FLT_MAX, im.nodata) : (float)im.nodata;

    KF_TRY(kf_map_create(source->context, source->name, "TIFF", im.width, im.height,
                         storage_of(&im), map, error));
    im.map = *map;
    karst_context_for_each(source->context, (size_t)im.across * im.down, read_block, &im);
    const lane *failed = NULL;
    for (size_t i = 0; i < lane_count; i++) {
        if (lanes[i].starved) return KF_NO_MEMORY(error);
        if (lanes[i].failed_block && (!failed || lanes[i].failed_block < failed->failed_block))
            failed = &lanes[i];
    }
    if (failed) return refuse(failed, error);
    describe(source, tiff, &im);
    return KARST_OK;
}

karst_result kf_read_tiff(kf_source *source, karst_heightmap **map, karst_error *error) {
    KF_TRY(kf_source_load(source, error));
    const size_t count = (size_t)karst_context_threads(source->context);
    lane lanes[KARST_MAX_THREADS] = {{.source = source}};
    for (size_t i = 1; i < count; i++) lanes[i].source = source;
    const karst_result result = read_image(source, lanes, count, map, error);
    for (size_t i = 0; i < count; i++) {
        if (lanes[i].tiff) TIFFClose(lanes[i].tiff);
        karst_context_free(source->context, lanes[i].block);
    }
    return result;
}
