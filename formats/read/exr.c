// exr.c: reads OpenEXR through tinyexr: scan lines or tiles; half, float or integer channels.
#include <string.h>

#include "exr_attributes.h"
#include "read/exr_check.h"
#include "read/text.h"

static karst_result refuse(const kf_source *source, int failure, const char *message,
                           karst_error *error) {
    const bool unsupported = failure == TINYEXR_ERROR_UNSUPPORTED_FORMAT ||
                             failure == TINYEXR_ERROR_UNSUPPORTED_FEATURE ||
                             (message && strstr(message, "ompression"));
    const karst_result code = unsupported ? KARST_ERR_UNSUPPORTED : KARST_ERR_DAMAGED;
    if (unsupported)
        karst_error_set(
            error, code,
            "%s is a kind of EXR that cannot be read; save it with ZIP, PIZ, RLE or no compression",
            source->name);
    else
        karst_error_set(error, code, "%s is an EXR file that is cut short or damaged",
                        source->name);
    if (message) FreeEXRErrorMessage(message);
    return code;
}

static int find_channel(const EXRHeader *header, const char *names) {
    for (int i = 0; i < header->num_channels; i++) {
        const char *name = header->channels[i].name, *dot = strrchr(name, '.');
        if (kf_is_one_of(kf_span_of(dot ? dot + 1 : name), names)) return i;
    }
    return -1;
}

static int choose_channel(const EXRHeader *header, karst_channel wanted) {
    static const char *const names[] = {"r|red", "r|red", "g|green", "b|blue", "a|alpha"};
    int found = find_channel(header, names[wanted]);
    if (found >= 0 || wanted == KARST_CHANNEL_ALPHA) return found;
    found = find_channel(header, "y|v|z|height");
    if (found >= 0) return found;
    return header->num_channels > 1 && find_channel(header, "a|alpha") == 0;
}

static void keep_rows(karst_heightmap *map, const void *block, int64_t x, int64_t z, int64_t stride,
                      int64_t rows) {
    const int64_t width = map->info.width, columns = width - x < stride ? width - x : stride;
    for (int64_t row = 0; row < rows && z + row < map->info.height && x >= 0 && z >= 0; row++) {
        const int64_t to = (z + row) * width + x;
        for (int64_t i = 0; i < columns; i++) {
            if (map->storage == KF_F64)
                ((double *)map->values)[to + i] = ((const uint32_t *)block)[row * stride + i];
            else
                ((float *)map->values)[to + i] = ((const float *)block)[row * stride + i];
        }
    }
}

static void read_attributes(const EXRHeader *header, karst_heightmap *map) {
    for (int i = 0; i < header->num_custom_attributes; i++) {
        const EXRAttribute *attribute = &header->custom_attributes[i];
        double spacing[2];
        if (strcmp(attribute->name, KF_EXR_SPACING) != 0 || attribute->size != (int)sizeof spacing)
            continue;
        for (int axis = 0; axis < 2; axis++) {
            uint64_t bits = 0;
            for (int k = 7; k >= 0; k--) bits = bits << 8 | attribute->value[8 * axis + k];
            memcpy(&spacing[axis], &bits, sizeof bits);
        }
        if (!(spacing[0] > 0 && spacing[1] > 0 && isfinite(spacing[0] + spacing[1]))) continue;
        map->info.cell_x = spacing[0];
        map->info.cell_y = spacing[1];
        map->info.cell_unit = "m";
        map->maybe_unit_range = false;
    }
}

static karst_result check_claims(const kf_source *source, const EXRHeader *header, int64_t width,
                                 int64_t height, karst_error *error) {
    KF_TRY(kf_check_size(source->name, width, height, error));
    double pixel_bytes = 0;
    for (int i = 0; i < header->num_channels; i++)
        pixel_bytes += header->pixel_types[i] == TINYEXR_PIXELTYPE_HALF ? 2 : 4;
    if (header->num_channels < 1 ||
        (header->tiled && (header->tile_size_x < 1 || header->tile_size_y < 1)))
        return refuse(source, TINYEXR_ERROR_INVALID_HEADER, NULL, error);
    double pixels = (double)(width * height);
    if (header->tiled) pixels = fmax(pixels, (double)header->tile_size_x * header->tile_size_y);
    KF_TRY(kf_check_claim(source, 8.0 * header->chunk_count, 1, error));
    return kf_check_claim(
        source, pixels * pixel_bytes,
        header->compression_type == TINYEXR_COMPRESSIONTYPE_NONE && !header->tiled ? 1 : 2048,
        error);
}

static karst_result read_image(const kf_source *source, EXRHeader *header, karst_heightmap **map,
                               karst_error *error) {
    const int64_t width = (int64_t)header->data_window.max_x - header->data_window.min_x + 1;
    const int64_t height = (int64_t)header->data_window.max_y - header->data_window.min_y + 1;
    KF_TRY(check_claims(source, header, width, height, error));
    if (!kf_exr_blocks_are_sound(source->bytes, (size_t)source->size, header))
        return refuse(source, TINYEXR_ERROR_INVALID_DATA, NULL, error);
    const int channel = choose_channel(header, source->def->channel);
    if (channel < 0)
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "%s has no alpha channel", source->name);
    const int type = header->pixel_types[channel];
    if (type == TINYEXR_PIXELTYPE_HALF)
        header->requested_pixel_types[channel] = TINYEXR_PIXELTYPE_FLOAT;
    KF_TRY(kf_map_create(source->context, source->name, "EXR", width, height,
                         type == TINYEXR_PIXELTYPE_UINT ? KF_F64 : KF_F32, map, error));
    karst_heightmap *made = *map;
    made->info.depth = type == TINYEXR_PIXELTYPE_HALF ? 16 : 32;
    made->info.channels = kf_min(header->num_channels, 4);
    made->maybe_unit_range = true;
    read_attributes(header, made);

    // Each block says where it belongs, but tinyexr turns the image over if they are stored
    // upwards.
    header->line_order = 0;
    header->tile_level_mode = TINYEXR_TILE_ONE_LEVEL;
    header->chunk_count = 0;
    EXRImage image;
    InitEXRImage(&image);
    image.num_channels = header->num_channels; // Or a failed load leaks its planes.
    const char *message = NULL;
    const int failure =
        LoadEXRImageFromMemory(&image, header, source->bytes, (size_t)source->size, &message);
    if (failure) return refuse(source, failure, message, error);
    memset(made->values, 0xff, (size_t)(width * height) * kf_storage_bytes(made->storage)); // NaN.
    if (image.images) keep_rows(made, image.images[channel], 0, 0, width, height);
    for (int i = 0; image.tiles && i < image.num_tiles; i++) {
        const EXRTile *tile = &image.tiles[i];
        keep_rows(made, tile->images[channel], (int64_t)tile->offset_x * header->tile_size_x,
                  (int64_t)tile->offset_y * header->tile_size_y, header->tile_size_x, tile->height);
    }
    FreeEXRImage(&image);
    return KARST_OK;
}

karst_result kf_read_exr(kf_source *source, karst_heightmap **map, karst_error *error) {
    KF_TRY(kf_source_load(source, error));
    EXRVersion version;
    int failure = ParseEXRVersionFromMemory(&version, source->bytes, (size_t)source->size);
    if (failure) return refuse(source, failure, NULL, error);
    if (version.multipart || version.non_image)
        return KF_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s is a multi-part or deep EXR file; save the heights as a plain one",
                       source->name);
    if (!kf_exr_header_is_sound(source->bytes, (size_t)source->size))
        return refuse(source, TINYEXR_ERROR_INVALID_HEADER, NULL, error);
    EXRHeader header;
    InitEXRHeader(&header);
    const char *message = NULL;
    failure =
        ParseEXRHeaderFromMemory(&header, &version, source->bytes, (size_t)source->size, &message);
    const karst_result result =
        failure ? refuse(source, failure, message, error) : read_image(source, &header, map, error);
    FreeEXRHeader(&header);
    return result;
}
