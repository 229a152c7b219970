// weights.c: paints a landscape from weight maps and splat maps.
#include <karst/landscape.h>

#include "import/grid.h"

#define MAX_MATERIALS 255

static karst_result convert_weights(karst_context *context, const karst_heightmap *map,
                                    karst_rect rect, const karst_import_def *def, uint16_t *scratch,
                                    uint8_t *weights, karst_error *error) {
    double full = map->info.full_scale > 0 ? map->info.full_scale : map->scale_if_asked;
    if (full == 0)
        full = map->highest <= 1 ? 1 : map->highest <= UINT8_MAX ? UINT8_MAX : UINT16_MAX;
    const kf_conversion c = {UINT16_MAX / full, 0,          rect.width, rect.height, false, 0,
                             def->flip_x,       def->flip_z};
    KF_TRY(kf_convert(context, map, &c, scratch, error));
    for (size_t i = 0; i < kf_area(rect.width, rect.height); i++)
        weights[i] = (uint8_t)((scratch[i] + 128) / 257);
    return KARST_OK;
}

karst_result karst_world_import_weights(karst_world *world, const karst_heightmap *const *maps,
                                        const int32_t *materials, size_t count, karst_rect rect,
                                        const karst_import_def *def, karst_error *error) {
    karst_import_def full;
    KF_TRY(kf_import_def_read(&full, def, error));
    KF_TRY(kf_settle_rect(&rect, kf_world_info(karst_world_snapshot(world)).vertices, error));
    if (count < 1 || count > MAX_MATERIALS)
        return KF_FAIL(error, KARST_ERR_ARGUMENT,
                       "there are %zu weight maps, but there must be from 1 to %d", count,
                       MAX_MATERIALS);
    karst_context *context = karst_snapshot_context(karst_world_snapshot(world));
    const size_t area = kf_area(rect.width, rect.height);
    uint16_t *scratch = karst_context_allocate(context, area, sizeof *scratch + count);
    if (!scratch) return KF_NO_MEMORY(error);
    const uint8_t *layers[MAX_MATERIALS];
    karst_result result = KARST_OK;
    for (size_t i = 0; result == KARST_OK && i < count; i++) {
        uint8_t *weights = (uint8_t *)(scratch + area) + i * area;
        layers[i] = weights;
        result = convert_weights(context, maps[i], rect, &full, scratch, weights, error);
        if (result == KARST_OK)
            result = kf_progress(full.progress, "Importing weights",
                                 (double)(i + 1) / (double)count, error);
    }
    if (result == KARST_OK)
        result = karst_world_write_weights(world, rect, materials, layers, count, error);
    karst_context_free(context, scratch);
    for (size_t i = 0; result == KARST_OK && i < count; i++)
        if (maps[i]->info.width != rect.width || maps[i]->info.height != rect.height)
            karst_context_note(context, "resampled %s from %d x %d to %d x %d", maps[i]->name,
                               (int)maps[i]->info.width, (int)maps[i]->info.height, (int)rect.width,
                               (int)rect.height);
    return result;
}

// Paint programs save an opaque alpha channel that was never meant as a weight.
static bool alpha_is_idle(karst_heightmap *const *maps, size_t count) {
    const karst_heightmap *alpha = maps[count - 1];
    if (alpha->lowest != alpha->info.full_scale) return false;
    for (size_t i = 0; i + 1 < count; i++)
        if (maps[i]->highest > 0) return true;
    return false;
}

karst_result karst_world_import_splat(karst_world *world, const char *path,
                                      const int32_t *materials, size_t count, karst_rect rect,
                                      const karst_import_def *def, karst_error *error) {
    if (count > 4)
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "a splat map has at most 4 materials, not %zu",
                       count);
    karst_read_def reading = karst_read_def_default();
    reading.context = karst_snapshot_context(karst_world_snapshot(world));
    karst_heightmap *maps[4] = {NULL};
    int32_t named[4] = {0};
    size_t used = 0;
    karst_result result = KARST_OK;
    for (size_t i = 0; result == KARST_OK && i < count; i++) {
        if (!materials[i]) continue;
        reading.channel = (karst_channel)(KARST_CHANNEL_RED + i);
        named[used] = materials[i];
        result = karst_heightmap_read(path, &reading, &maps[used], error);
        if (result == KARST_OK && i > 0 && maps[used]->info.channels < 3)
            result = KF_FAIL(error, KARST_ERR_ARGUMENT,
                             "%s is grey, so it holds the weights of one material only", path);
        used++;
    }
    if (result == KARST_OK && used > 1 && reading.channel == KARST_CHANNEL_ALPHA &&
        alpha_is_idle(maps, used)) {
        karst_context_note(reading.context,
                           "the alpha of %s is opaque everywhere, so it was not taken as a weight",
                           path);
        used--;
    }
    if (result == KARST_OK)
        result = karst_world_import_weights(world, (const karst_heightmap *const *)maps, named,
                                            used, rect, def, error);
    for (size_t i = 0; i < KF_COUNT(maps); i++) karst_heightmap_destroy(maps[i]);
    return result;
}
