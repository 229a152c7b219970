// weights.c: paints a landscape from weight maps and splat maps.
#include <karst/landscape.h>
#include <karst/layers.h>
#include <karst/materials.h>
#include <karst/paging.h>
#include <string.h>

#include "import/grid.h"
#include "read/stored.h"

#define MAX_MATERIALS 255

static double full_weight(const karst_heightmap *map) {
    const double full = map->info.full_scale > 0 ? map->info.full_scale : map->scale_if_asked;
    if (full > 0) return full;
    return map->highest <= 1 ? 1 : map->highest <= UINT8_MAX ? UINT8_MAX : UINT16_MAX;
}

static bool is_blended(const karst_snapshot *snapshot, int32_t id) {
    karst_material material = karst_material_default();
    return karst_snapshot_material(snapshot, id, &material) && material.blended;
}

// What a weight map's dark places show where nothing else is painted, or 0.
static int32_t choose_backing(const karst_snapshot *snapshot, const int32_t *materials,
                              size_t count) {
    static const int32_t backings[] = {KARST_SOIL, KARST_GRASS, KARST_ROCK};
    for (size_t b = 0; b < KF_COUNT(backings); b++) {
        size_t i = 0;
        while (i < count && materials[i] != backings[b]) i++;
        if (i == count && is_blended(snapshot, backings[b])) return backings[b];
    }
    return 0;
}

// Blended paint sums to 255. So where only the named materials are painted, they could not fall to
// the weights that were given, and a backing goes under them first. `scratch` has two bytes a
// vertex.
static karst_result write_backing(karst_world *world, karst_rect rect, const int32_t *materials,
                                  size_t count, uint8_t *scratch, karst_error *error) {
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    const int32_t backing = choose_backing(snapshot, materials, count);
    if (!backing) return KARST_OK;
    const size_t area = kf_area(rect.width, rect.height);
    uint8_t *named = scratch, *plane = scratch + area;
    memset(named, 0, area);
    for (size_t m = 0; m < count; m++) {
        if (!is_blended(snapshot, materials[m])) continue;
        KF_TRY(karst_snapshot_read_base_weights(snapshot, rect, materials[m], plane, error));
        for (size_t i = 0; i < area; i++) named[i] = (uint8_t)(named[i] + plane[i]);
    }
    if (!memchr(named, UINT8_MAX, area)) return KARST_OK;
    KF_TRY(karst_snapshot_read_base_weights(snapshot, rect, backing, plane, error));
    for (size_t i = 0; i < area; i++)
        if (named[i] == UINT8_MAX) plane[i] = UINT8_MAX;
    return karst_world_write_weights(world, rect, &backing, (const uint8_t *[]){plane}, 1, error);
}

typedef struct painting {
    karst_world *world;
    const int32_t *materials;
    size_t count;
    karst_rect rect;
    karst_progress progress;
    kf_converter converters[MAX_MATERIALS];
    uint16_t *scratch; // For one block: two bytes a vertex, and then one for each map.
} painting;

static karst_result paint_block(const painting *p, karst_rect part, karst_error *error) {
    const size_t area = kf_area(part.width, part.height);
    const uint8_t *layers[MAX_MATERIALS];
    for (size_t m = 0; m < p->count; m++) {
        uint8_t *weights = (uint8_t *)(p->scratch + area) + m * area;
        layers[m] = weights;
        KF_TRY(kf_convert(&p->converters[m], part, p->scratch, error));
        for (size_t i = 0; i < area; i++) weights[i] = (uint8_t)((p->scratch[i] + 128) / 257);
        const double along = part.x + part.width * (double)(m + 1) / (double)p->count;
        KF_TRY(kf_progress(p->progress, "Importing weights",
                           (part.z + part.height * along / p->rect.width) / p->rect.height, error));
    }
    const karst_rect rect = {p->rect.x + part.x, p->rect.z + part.z, part.width, part.height};
    KF_TRY(write_backing(p->world, rect, p->materials, p->count, (uint8_t *)p->scratch, error));
    return karst_world_write_weights(p->world, rect, p->materials, layers, p->count, error);
}

static karst_result paint_blocks(const painting *p, int32_t side, karst_error *error) {
    KF_TRY(karst_world_begin_group(p->world, "Import weights", error));
    karst_result result = KARST_OK;
    karst_rect part;
    for (int32_t i = 0;
         result == KARST_OK && (part = kf_block_at(p->rect.width, p->rect.height, side, i)).height;
         i++)
        result = paint_block(p, part, error);
    if (result == KARST_OK)
        karst_world_end_group(p->world);
    else
        karst_world_cancel_group(p->world);
    return result;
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
    painting p = {world, materials, count, rect, full.progress, {{0}}, NULL};

    // These fill no voids, and so hold nothing.
    int32_t side = KARST_MAX_VERTICES;
    for (size_t i = 0; i < count; i++) {
        const kf_conversion c = {UINT16_MAX / full_weight(maps[i]),
                                 0,
                                 rect.width,
                                 rect.height,
                                 false,
                                 0,
                                 full.flip_x,
                                 full.flip_z};
        KF_TRY(kf_converter_open(&p.converters[i], context, maps[i], c, full.progress, error));
        side = kf_min(side, p.converters[i].side);
    }
    const karst_rect block = kf_block_at(rect.width, rect.height, side, 0);
    p.scratch = karst_context_allocate(context, kf_area(block.width, block.height),
                                       sizeof *p.scratch + count);
    if (!p.scratch) return KF_NO_MEMORY(error);
    const karst_result result = paint_blocks(&p, side, error);
    karst_context_free(context, p.scratch);
    for (size_t i = 0; result == KARST_OK && i < count; i++)
        if (maps[i]->info.width != rect.width || maps[i]->info.height != rect.height)
            karst_context_note(context, "resampled %s from %d x %d to %d x %d", maps[i]->name,
                               (int)maps[i]->info.width, (int)maps[i]->info.height, (int)rect.width,
                               (int)rect.height);
    return result;
}

// Paint programs save an opaque alpha channel that was never meant as a weight. A weight leaves no
// room for the colours where it is full, so alpha is idle if it is more often opaque over paint
// than it is anything less.
static void count_opaque(const karst_heightmap *pieces, size_t count, uint64_t *over_paint,
                         uint64_t *less) {
    const karst_heightmap *alpha = &pieces[count - 1];
    const double full = full_weight(alpha);
    for (size_t i = 0; i < kf_area(alpha->info.width, alpha->info.height); i++) {
        const double opacity = kf_map_at(alpha, i);
        double paint = 0;
        for (size_t c = 0; c + 1 < count; c++) paint += kf_map_at(&pieces[c], i);
        if (opacity < 0.98 * full)
            ++*less;
        else
            *over_paint += paint > full - opacity + (alpha->lowest < full ? 0.02 * full : 0);
    }
}

static karst_result alpha_is_idle(karst_heightmap *const *maps, size_t count, bool *idle,
                                  karst_error *error) {
    const int32_t width = maps[0]->info.width, height = maps[0]->info.height;
    uint64_t over_paint = 0, less = 0;
    karst_result result = KARST_OK;
    for (int32_t z = 0; result == KARST_OK && z < height; z += KF_BAND_ROWS) {
        const karst_rect rows = {0, z, width, kf_min(KF_BAND_ROWS, height - z)};
        karst_heightmap pieces[4] = {0};
        size_t taken = 0;
        for (; result == KARST_OK && taken < count; taken++)
            result = kf_map_piece(maps[taken], rows, &pieces[taken], error);
        if (result == KARST_OK) count_opaque(pieces, count, &over_paint, &less);
        while (taken) karst_context_free(maps[0]->context, pieces[--taken].values);
    }
    *idle = over_paint > less;
    return result;
}

karst_result karst_world_import_splat(karst_world *world, const char *path,
                                      const int32_t *materials, size_t count, karst_rect rect,
                                      const karst_import_def *def, karst_error *error) {
    if (count > 4)
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "a splat map has at most 4 materials, not %zu",
                       count);
    karst_read_def reading = karst_read_def_default();
    reading.context = karst_snapshot_context(karst_world_snapshot(world));
    karst_paging_stats paging = {.size = sizeof paging};
    karst_context_get_paging_stats(reading.context, &paging);
    reading.memory_bytes = paging.cap_bytes;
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
    bool idle = false;
    if (result == KARST_OK && used > 1 && reading.channel == KARST_CHANNEL_ALPHA)
        result = alpha_is_idle(maps, used, &idle, error);
    if (result == KARST_OK && idle) {
        karst_context_note(
            reading.context,
            "the alpha of %s is opaque over its colours, so it was not taken as a weight", path);
        used--;
    }
    if (result == KARST_OK)
        result = karst_world_import_weights(world, (const karst_heightmap *const *)maps, named,
                                            used, rect, def, error);
    for (size_t i = 0; i < KF_COUNT(maps); i++) karst_heightmap_destroy(maps[i]);
    return result;
}
