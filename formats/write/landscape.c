// landscape.c: exports a landscape's heights, weights, holes and erosion maps as images.
#include <karst/landscape.h>
#include <karst/materials.h>
#include <string.h>

#include "write/engine_grid.h"
#include "write/image.h"

typedef struct layers {
    const karst_snapshot *snapshot;
    karst_world_info info;
    const int32_t *materials;
    size_t count;
} layers;

// `margin` is 1 for an image of quads.
static karst_result begin_image(const layers *from, const char *path, const karst_image_def *def,
                                int32_t margin, karst_image_def *full, kf_image *image,
                                karst_error *error) {
    *full = karst_image_def_default();
    KF_TRY(karst_def_read(full, sizeof *full, def, error));
    KF_TRY(karst_params_check(karst_image_params(), full, error));
    const karst_world_info *info = &from->info;
    const karst_rect whole = {info->vertices.x, info->vertices.z, info->vertices.width - margin,
                              info->vertices.height - margin};
    KF_TRY(kf_settle_rect(&full->rect, whole, error));
    *image = (kf_image){.context = karst_snapshot_context(from->snapshot),
                        .path = path,
                        .rect = full->rect,
                        .channels = 1,
                        .depth = 8,
                        .flip_x = full->flip_x,
                        .flip_z = full->flip_z,
                        .spacing_x_m = info->spacing_x_m,
                        .spacing_z_m = info->spacing_z_m,
                        .west_m = info->origin_x_m + full->rect.x * info->spacing_x_m,
                        .north_m = info->origin_z_m + full->rect.z * info->spacing_z_m,
                        .place = {.size = sizeof image->place},
                        .zero_x_m = info->origin_x_m + margin * info->spacing_x_m / 2,
                        .zero_z_m = info->origin_z_m + margin * info->spacing_z_m / 2,
                        .user = from,
                        .progress = full->progress};
    karst_snapshot_place(from->snapshot, &image->place);
    return KARST_OK;
}

static karst_result read_heights(const kf_image *image, karst_rect rect, void *values,
                                 karst_error *error) {
    const layers *from = image->user;
    KF_TRY(karst_snapshot_read_heights(from->snapshot, rect, values, error));
    if (image->depth == 32)
        kf_widen_heights(values, kf_area(rect.width, rect.height),
                         image->in_metres ? from->info.low_m : 0,
                         image->in_metres ? from->info.high_m : 1);
    return KARST_OK;
}

// Numbers are given only for an engine that takes files of this size.
static void note_scales(const kf_image *image, int32_t tile, const karst_world_info *info) {
    const karst_context *context = image->context;
    const karst_rect all = image->rect;
    const int32_t width = tile ? kf_min(tile, all.width) : all.width,
                  height = tile ? kf_min(tile, all.height) : all.height;
    const bool even = (all.width - 1) % kf_max(1, width - 1) == 0 &&
                      (all.height - 1) % kf_max(1, height - 1) == 0;
    const kf_engine_grid unreal = kf_unreal_grid(width - 1, height - 1),
                         unity = kf_unity_grid(width - 1, height - 1);
    const bool for_unreal = even && unreal.width == width - 1 && unreal.height == height - 1,
               for_unity = even && unity.width == width - 1 && unity.height == height - 1;
    if (for_unreal)
        karst_context_note(context, "Unreal: scale X %.9g, Y %.9g, Z %.9g; location Z %.9g cm",
                           100 * info->spacing_x_m, 100 * info->spacing_z_m,
                           kf_unreal_scale_z(info), kf_unreal_location_z(info));
    if (for_unity)
        karst_context_note(context,
                           "Unity: terrain size X %.9g, Y %.9g, Z %.9g; position Y %.9g; 16 bits, "
                           "byte order Windows%s",
                           (width - 1) * info->spacing_x_m, kf_unity_size_y(info),
                           (height - 1) * info->spacing_z_m, info->low_m,
                           image->flip_z ? "" : ", Flip Vertically");
    if (!for_unreal && !for_unity)
        karst_context_note(context, "neither Unreal nor Unity takes this size; an export for an "
                                    "engine pads the map to one that it does");
}

static void note_engines(const kf_image *image, int32_t tile, const karst_world_info *info) {
    const karst_context *context = image->context;
    if (image->in_metres) {
        karst_context_note(context, "heights are floats in metres, %.6g by %.6g m apart",
                           info->spacing_x_m, info->spacing_z_m);
    } else {
        karst_context_note(context, "%d x %d values; 0 is %.10g m and %s is %.10g m",
                           (int)image->rect.width, (int)image->rect.height, info->low_m,
                           image->depth == 16 ? "65535" : "1", info->high_m);
        note_scales(image, tile, info);
    }
    if (info->has_volume_edits)
        karst_context_note(context, "volume edits were left out, as a heightmap cannot hold them; "
                                    "export a mesh to keep them");
}

karst_result karst_snapshot_export_heights(const karst_snapshot *snapshot, const char *path,
                                           const karst_image_def *def, karst_error *error) {
    kf_image_writer *write;
    KF_TRY(kf_height_writer_for(path, &write, error));
    const layers from = {snapshot, kf_world_info(snapshot), NULL, 0};
    karst_image_def full;
    kf_image image;
    KF_TRY(begin_image(&from, path, def, 0, &full, &image, error));
    image.in_metres = (write == kf_write_tiff || write == kf_write_exr) && !full.normalized;
    image.depth = image.in_metres || write == kf_write_exr ? 32 : 16;
    image.low_m = from.info.low_m;
    image.step_m = image.depth == 16 ? (from.info.high_m - from.info.low_m) / UINT16_MAX : 0;
    image.read = read_heights;
    KF_TRY(kf_write_tiles(image, write, full.tile, 1, error));
    note_engines(&image, full.tile, &from.info);
    return KARST_OK;
}

static karst_result read_weights(const kf_image *image, karst_rect rect, void *values,
                                 karst_error *error) {
    const layers *from = image->user;
    if (image->channels == 1)
        return karst_snapshot_read_weights(from->snapshot, rect, from->materials[0], values, error);
    const size_t area = kf_area(rect.width, rect.height);
    uint8_t *plane = karst_context_allocate(image->context, area, 1);
    if (!plane) return KF_NO_MEMORY(error);
    memset(values, 0, 4 * area);
    // A channel with no material is black, but alpha is then opaque, or viewers would show nothing.
    for (size_t i = 0; i < area; i++) ((uint8_t *)values)[4 * i + 3] = UINT8_MAX;
    karst_result result = KARST_OK;
    for (size_t c = 0; result == KARST_OK && c < from->count; c++) {
        if (!from->materials[c]) continue;
        result =
            karst_snapshot_read_weights(from->snapshot, rect, from->materials[c], plane, error);
        for (size_t i = 0; result == KARST_OK && i < area; i++)
            ((uint8_t *)values)[4 * i + c] = plane[i];
    }
    karst_context_free(image->context, plane);
    return result;
}

karst_result karst_snapshot_export_weights(const karst_snapshot *snapshot, const char *path,
                                           const int32_t *materials, size_t count,
                                           const karst_image_def *def, karst_error *error) {
    kf_image_writer *write;
    KF_TRY(kf_byte_writer_for(path, &write, error));
    const size_t most = write == kf_write_raw ? 1 : 4;
    if (count < 1 || count > most)
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "%s holds %s, not %zu", path,
                       most == 1 ? "one material" : "from 1 to 4 materials", count);
    for (size_t i = 0; i < count; i++) {
        karst_material material = karst_material_default();
        if ((materials[i] || count == 1) &&
            !karst_snapshot_material(snapshot, materials[i], &material))
            return KF_FAIL(error, KARST_ERR_ARGUMENT, "the world has no material %d",
                           (int)materials[i]);
    }
    const layers from = {snapshot, kf_world_info(snapshot), materials, count};
    karst_image_def full;
    kf_image image;
    KF_TRY(begin_image(&from, path, def, 0, &full, &image, error));
    image.channels = count == 1 ? 1 : 4;
    image.read = read_weights;
    return kf_write_tiles(image, write, full.tile, 1, error);
}

static karst_result read_holes(const kf_image *image, karst_rect rect, void *values,
                               karst_error *error) {
    uint8_t *holes = values;
    KF_TRY(karst_snapshot_read_holes(((const layers *)image->user)->snapshot, rect, holes, error));
    for (size_t i = 0; i < kf_area(rect.width, rect.height); i++)
        holes[i] = holes[i] ? UINT8_MAX : 0;
    return KARST_OK;
}

karst_result karst_snapshot_export_holes(const karst_snapshot *snapshot, const char *path,
                                         const karst_image_def *def, karst_error *error) {
    kf_image_writer *write;
    KF_TRY(kf_byte_writer_for(path, &write, error));
    const layers from = {snapshot, kf_world_info(snapshot), NULL, 0};
    karst_image_def full;
    kf_image image;
    KF_TRY(begin_image(&from, path, def, 1, &full, &image, error));
    image.read = read_holes;
    return kf_write_tiles(image, write, full.tile, 0, error);
}

typedef struct erosion_layer {
    const karst_snapshot *snapshot;
    karst_erosion_map map;
    float full; // The value that the image's 1, or 65535, stands for.
} erosion_layer;

// Tiles must share one scale, so this looks at the whole of what is exported.
static karst_result find_greatest(const kf_image *image, erosion_layer *from, karst_error *error) {
    const karst_rect all = image->rect;
    float *row = karst_context_allocate(image->context, (size_t)all.width, sizeof *row);
    if (!row) return KF_NO_MEMORY(error);
    karst_result result = KARST_OK;
    float greatest = 0.0F;
    for (int32_t z = all.z; result == KARST_OK && z < all.z + all.height; z++) {
        const karst_rect line = {all.x, z, all.width, 1};
        result = karst_snapshot_read_erosion(from->snapshot, from->map, line, row, error);
        for (int32_t x = 0; result == KARST_OK && x < all.width; x++)
            greatest = row[x] > greatest ? row[x] : greatest;
    }
    karst_context_free(image->context, row);
    if (greatest > 0.0F) from->full = greatest;
    return result;
}

static karst_result read_erosion(const kf_image *image, karst_rect rect, void *values,
                                 karst_error *error) {
    const erosion_layer *from = image->user;
    const size_t area = kf_area(rect.width, rect.height);
    float *map = karst_context_allocate(image->context, area, sizeof *map);
    if (!map) return KF_NO_MEMORY(error);
    const karst_result result =
        karst_snapshot_read_erosion(from->snapshot, from->map, rect, map, error);
    for (size_t i = 0; result == KARST_OK && i < area; i++) {
        if (image->depth == 16)
            ((uint16_t *)values)[i] = (uint16_t)(map[i] / from->full * UINT16_MAX + 0.5F);
        else
            ((float *)values)[i] = map[i] / from->full;
    }
    karst_context_free(image->context, map);
    return result;
}

karst_result karst_snapshot_export_erosion(const karst_snapshot *snapshot, const char *path,
                                           karst_erosion_map map, const karst_image_def *def,
                                           karst_error *error) {
    kf_image_writer *write;
    KF_TRY(kf_height_writer_for(path, &write, error));
    const layers world = {snapshot, kf_world_info(snapshot), NULL, 0};
    karst_image_def full;
    kf_image image;
    KF_TRY(begin_image(&world, path, def, 0, &full, &image, error));
    const bool as_it_is = (write == kf_write_tiff || write == kf_write_exr) && !full.normalized;
    const bool scaled = !as_it_is && map != KARST_EROSION_FLOW;
    erosion_layer from = {snapshot, map, 1.0F};
    if (scaled) KF_TRY(find_greatest(&image, &from, error));
    image.depth = as_it_is || write == kf_write_exr ? 32 : 16;
    image.read = read_erosion;
    image.user = &from;
    KF_TRY(kf_write_tiles(image, write, full.tile, 1, error));
    if (scaled) karst_context_note(image.context, "black is 0 m and white is %.6g m", from.full);
    return KARST_OK;
}
