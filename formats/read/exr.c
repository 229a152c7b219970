// exr.c: reads one channel of an OpenEXR file through OpenEXRCore: scan lines or tiles, in any
// part.
#define IMATH_HALF_NO_LOOKUP_TABLE // So that its header is all that is needed of Imath.
#include <half.h>
#include <openexr.h>
#include <stdio.h>
#include <string.h>

#include "bytes.h"
#include "exr_attributes.h"
#include "read/exr_dwa.h"
#include "read/rows.h"
#include "read/text.h"

typedef struct image {
    const kf_source *source;
    exr_context_t file;
    int part, channel;
    const exr_attr_chlist_t *channels; // Of the part.
    kf_rows rows;
    karst_error fault; // Of reading the file or storing its rows, which OpenEXR cannot pass on.
} image;

static bool read_exactly(void *user, uint64_t offset, void *data, size_t bytes) {
    image *im = user;
    return im->fault.code == KARST_OK && offset <= im->source->size &&
           bytes <= im->source->size - offset &&
           kf_source_read(im->source, offset, data, bytes, &im->fault) == KARST_OK;
}

// NULL after a failure.
static void *take_rows(void *user, int32_t z, int32_t count) {
    image *im = user;
    return kf_rows_take(&im->rows, z, count, &im->fault) == KARST_OK ? im->rows.band.values : NULL;
}

static int64_t read_bytes(exr_const_context_t file, void *user, void *data, uint64_t bytes,
                          uint64_t offset, exr_stream_error_func_ptr_t complain) {
    (void)file, (void)complain;
    const kf_source *source = ((const image *)user)->source;
    if (offset >= source->size) return 0;
    if (bytes > source->size - offset) bytes = source->size - offset;
    return read_exactly(user, offset, data, (size_t)bytes) ? (int64_t)bytes : -1;
}

static int64_t size_of(exr_const_context_t file, void *user) {
    (void)file;
    return (int64_t)((const image *)user)->source->size;
}

static void keep_silent(exr_const_context_t file, exr_result_t code, const char *message) {
    (void)file, (void)code, (void)message;
}

static karst_result refuse(const kf_source *source, exr_result_t code, karst_error *error) {
    if (code == EXR_ERR_FEATURE_NOT_IMPLEMENTED)
        return KF_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s is a kind of EXR that cannot be read, such as a deep image; save it as "
                       "a plain one with ZIP compression",
                       source->name);
    return KF_FAIL(error, KARST_ERR_DAMAGED, "%s is an EXR file that is cut short or damaged",
                   source->name);
}

// How likely a channel is the one that is wanted, or 0. Its layer is what precedes the last dot, or
// else the name of its part. The height comes first, then the plain image, then any other layer.
static int32_t rank_channel(const karst_read_def *def, const char *part, const char *name) {
    static const char *const colours[] = {"r|red", "r|red", "g|green", "b|blue", "a|alpha"};
    static const char heights[] = "height|heights|heightmap|elevation|displacement";
    if (def->band) return strcmp(name, def->band) == 0 ? 2 : strcmp(part, def->band) == 0;
    const char *dot = strrchr(name, '.');
    const kf_span own = kf_span_of(dot ? dot + 1 : name);
    kf_span layer = dot ? (kf_span){name, dot} : kf_span_of(part);
    for (const char *at = layer.begin; at < layer.end; at++)
        if (*at == '.') layer.begin = at + 1;
    const bool height = kf_is_one_of(own, heights);
    const int32_t kind = kf_is_one_of(own, colours[def->channel]) ? 4
                         : def->channel == KARST_CHANNEL_ALPHA    ? 0
                         : height || kf_is_one_of(own, "y")       ? 3
                         : kf_is_one_of(own, "v|z")               ? 2
                                                                  : !kf_is_one_of(own, "a|alpha");
    if (kind && !def->channel && (height || kf_is_one_of(layer, heights))) return 16 + kind;
    if (kind > 1 && (kf_is_empty(layer) || kf_is_one_of(layer, "rgba|rgb|combined")))
        return 8 + kind;
    return kind > 0;
}

static karst_result choose_channel(image *im, karst_error *error) {
    const karst_read_def *def = im->source->def;
    char list[240] = "";
    int parts = 0, best = -1, rivals = 0, total = 0;
    kf_span best_layer = kf_span_of("");
    exr_get_count(im->file, &parts);
    for (int part = 0; part < parts; part++) {
        const exr_attr_chlist_t *channels = NULL;
        const char *part_name = NULL;
        if (exr_get_channels(im->file, part, &channels) != EXR_ERR_SUCCESS) continue;
        if (parts == 1 || exr_get_name(im->file, part, &part_name) != EXR_ERR_SUCCESS)
            part_name = "";
        for (int i = 0; i < channels->num_channels; i++, total++) {
            const char *name = channels->entries[i].name.str, *dot = strrchr(name, '.');
            snprintf(strchr(list, 0), sizeof list - strlen(list), "%s%.*s%s%.*s", total ? ", " : "",
                     KF_QUOTE(kf_span_of(part_name)), *part_name ? ": " : "",
                     KF_QUOTE(kf_span_of(name)));
            // Of the colours of one layer, red stands for all.
            const kf_span layer = {name, dot ? dot : name};
            const bool kin = part == im->part && dot &&
                             layer.end - name == best_layer.end - best_layer.begin &&
                             memcmp(name, best_layer.begin, (size_t)(layer.end - name)) == 0 &&
                             kf_is_one_of(kf_span_of(dot + 1), "r|g|b");
            const int32_t rank = rank_channel(def, part_name, name);
            if (rank < best) continue;
            rivals = rank > best ? 0 : rivals + !(kin || (def->band && part == im->part));
            im->part = part;
            im->channel = i;
            im->channels = channels;
            best = rank;
            best_layer = layer;
        }
    }
    if (!total) return refuse(im->source, EXR_ERR_FILE_BAD_HEADER, error);
    if ((best > 0 && !rivals) || (total == 1 && !def->band && def->channel != KARST_CHANNEL_ALPHA))
        return KARST_OK;
    if (!def->band && def->channel == KARST_CHANNEL_ALPHA && best == 0)
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "%s has no alpha channel", im->source->name);
    return KF_FAIL(
        error, KARST_ERR_ARGUMENT, "%s has %s; name one with `band`: %s", im->source->name,
        best > 0 || !def->band ? "several channels that may hold the heights" : "no such channel",
        list);
}

// Unpacks the channel from a block, whose rows hold one channel after another, little-endian.
static exr_result_t keep_block(const image *im, const exr_decode_pipeline_t *block, int32_t x,
                               karst_heightmap *map) {
    const int32_t width = block->chunk.width, height = block->chunk.height;
    size_t before = 0, all = 0;
    for (int i = 0; i < im->channels->num_channels; i++) {
        if (i == im->channel) before = all;
        all += (size_t)width * (im->channels->entries[i].pixel_type == EXR_PIXEL_HALF ? 2 : 4);
    }
    if (x + width > map->info.width || height > map->info.height ||
        all * (size_t)height != block->chunk.unpacked_size || !block->unpacked_buffer ||
        (block->chunk.compression == EXR_COMPRESSION_NONE &&
         block->chunk.packed_size != block->chunk.unpacked_size))
        return EXR_ERR_CORRUPT_CHUNK;
    const exr_pixel_type_t type = im->channels->entries[im->channel].pixel_type;
    for (int32_t row = 0; row < height; row++) {
        const uint8_t *from = (const uint8_t *)block->unpacked_buffer + all * (size_t)row + before;
        const size_t to = kf_area(map->info.width, row) + (size_t)x;
        for (size_t i = 0; i < (size_t)width; i++)
            kf_map_set(map, to + i,
                       type == EXR_PIXEL_HALF    ? imath_half_to_float(kf_u16_at(from, i, false))
                       : type == EXR_PIXEL_FLOAT ? kf_f32_at(from, i, false)
                                                 : (double)kf_u32_at(from, i, false));
    }
    return EXR_ERR_SUCCESS;
}

// Reads the blocks of the finest level.
static exr_result_t read_blocks(image *im, bool tiled, int32_t top) {
    const karst_heightmap *map = im->rows.map;
    int32_t width = map->info.width, height = 0;
    exr_result_t code = tiled ? exr_get_tile_sizes(im->file, im->part, 0, 0, &width, &height)
                              : exr_get_scanlines_per_chunk(im->file, im->part, &height);
    if (width < 1 || height < 1) return EXR_ERR_FILE_BAD_HEADER;
    for (int32_t z = 0; !code && z < map->info.height; z += height) {
        if (!take_rows(im, z, height)) return EXR_ERR_READ_IO;
        for (int32_t x = 0; !code && x < map->info.width; x += width) {
            exr_chunk_info_t chunk;
            exr_decode_pipeline_t block = EXR_DECODE_PIPELINE_INITIALIZER;
            code = tiled ? exr_read_tile_chunk_info(im->file, im->part, x / width, z / height, 0, 0,
                                                    &chunk)
                         : exr_read_scanline_chunk_info(im->file, im->part, top + z, &chunk);
            if (!code) code = exr_decoding_initialize(im->file, im->part, &chunk, &block);
            if (!code) code = exr_decoding_choose_default_routines(im->file, im->part, &block);
            block.unpack_and_convert_fn = NULL;
            // A block that packing would not shrink is stored as it is, which 3.1 forgets for B44.
            if (!code && chunk.packed_size == chunk.unpacked_size) block.decompress_fn = NULL;
            if (!code) code = exr_decoding_run(im->file, im->part, &block);
            if (!code) code = keep_block(im, &block, x, &im->rows.band);
            exr_decoding_destroy(im->file, &block);
        }
    }
    return code;
}

static karst_result read_image(image *im, karst_heightmap **map, karst_error *error) {
    const kf_source *source = im->source;
    KF_TRY(choose_channel(im, error));
    exr_attr_box2i_t window;
    exr_storage_t storage;
    exr_compression_t compression;
    if (exr_get_data_window(im->file, im->part, &window) ||
        exr_get_storage(im->file, im->part, &storage) ||
        exr_get_compression(im->file, im->part, &compression))
        return refuse(source, EXR_ERR_FILE_BAD_HEADER, error);
    const int64_t width = (int64_t)window.max.x - window.min.x + 1,
                  height = (int64_t)window.max.y - window.min.y + 1;
    KF_TRY(kf_check_size_within(source->name, width, height, kf_rows_limit(source), error));
    bool plain = storage == EXR_STORAGE_SCANLINE || storage == EXR_STORAGE_TILED;
    double bytes = 0;
    for (int i = 0; i < im->channels->num_channels; i++) {
        const exr_attr_chlist_entry_t *one = &im->channels->entries[i];
        bytes += (double)(width * height) * (one->pixel_type == EXR_PIXEL_HALF ? 2 : 4);
        plain = plain && one->x_sampling == 1 && one->y_sampling == 1;
    }
    if (!plain) return refuse(source, EXR_ERR_FEATURE_NOT_IMPLEMENTED, error);
    const bool dwa = compression == EXR_COMPRESSION_DWAA || compression == EXR_COMPRESSION_DWAB;
    KF_TRY(kf_check_claim(source, bytes,
                          compression == EXR_COMPRESSION_NONE ? 1
                          : dwa                               ? 65536
                                                              : 2048,
                          error));

    const exr_attr_chlist_entry_t *channel = &im->channels->entries[im->channel];
    KF_TRY(kf_rows_begin(&im->rows, source, "EXR", width, height,
                         channel->pixel_type == EXR_PIXEL_UINT && !dwa ? KF_F64 : KF_F32, map,
                         error));
    karst_heightmap *made = *map;
    made->info.depth = channel->pixel_type == EXR_PIXEL_HALF ? 16 : 32;
    made->info.channels = kf_min(im->channels->num_channels, 4);
    made->maybe_unit_range = true;
    exr_attr_v2d_t spacing;
    if (exr_attr_get_v2d(im->file, im->part, KF_EXR_SPACING, &spacing) == EXR_ERR_SUCCESS &&
        spacing.x > 0 && spacing.y > 0 && isfinite(spacing.x + spacing.y)) {
        kf_map_set_cells(made, spacing.x, spacing.y, false, 0, 0);
        made->crs.unit = made->stated_unit_m = 1;
        made->declares_voids = true;
    }
#ifdef KF_EXR_DWA_SHIM
    if (dwa)
        return kf_exr_read_dwa(&(kf_exr_dwa_io){read_exactly, take_rows, im, source->size},
                               im->part, channel->name.str, made->info.width, made->info.height)
                   ? KARST_OK
                   : refuse(source, EXR_ERR_CORRUPT_CHUNK, error);
#endif
    const exr_result_t code = read_blocks(im, storage == EXR_STORAGE_TILED, window.min.y);
    return code ? refuse(source, code, error) : KARST_OK;
}

karst_result kf_read_exr(kf_source *source, karst_heightmap **map, karst_error *error) {
    if (!kf_must_stream(source, (double)source->size)) KF_TRY(kf_source_load(source, error));
    image im = {.source = source};
    exr_context_initializer_t hooks = EXR_DEFAULT_CONTEXT_INITIALIZER;
    hooks.user_data = &im;
    hooks.read_fn = read_bytes;
    hooks.size_fn = size_of;
    hooks.error_handler_fn = keep_silent;
    hooks.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    const exr_result_t code = exr_start_read(&im.file, "heightmap", &hooks);
    karst_result result = code ? refuse(source, code, error) : read_image(&im, map, error);
    if (!code) exr_finish(&im.file);
    if (im.fault.code != KARST_OK) result = KF_FAIL(error, im.fault.code, "%s", im.fault.message);
    return kf_rows_end(&im.rows, result, error);
}
