// op_import.c: the options of reading and importing.
#include "op_import.h"

#include <karst/save.h>
#include <string.h>

#include "materials.h"

#define AT(field) offsetof(import_request, field)

static const option paint_items[] = {
    {"weights", OPTION_LIST, AT(weights), "MATERIAL=FILE",
     .help = "paint from a weight map; repeatable", OPTION_EXCLUDES("splat")},
    {"splat", OPTION_TEXT, AT(splat), "FILE", .help = "paint from the channels of an RGBA image"},
    {"materials", OPTION_LIST, AT(materials), "R,G,B,A", .help = "the materials of those channels"},
};

const option_table import_options[] = {{karst_import_params, .offset = AT(def)},
                                       {OPTION_ITEMS(paint_items)},
                                       {karst_read_params, .offset = AT(read)},
                                       {0}};
const option_table import_heights_options[] = {{karst_import_params, "heights", .offset = AT(def)},
                                               {karst_read_params, .offset = AT(read)},
                                               {0}};
const option_table import_paint_options[] = {
    {OPTION_ITEMS(paint_items)}, {karst_import_params, "paint", .offset = AT(def)}, {0}};

import_request import_request_default(karst_context *context, karst_progress progress) {
    import_request request = {.read = karst_read_def_default(), .def = karst_import_def_default()};
    request.read.context = context;
    request.read.progress = request.def.progress = progress;
    return request;
}

karst_result read_heightmap(const char *const *paths, size_t count, const karst_read_def *def,
                            karst_heightmap **map, karst_error *error) {
    *map = NULL;
    // Any bytes might pass for a RAW file.
    if (karst_file_is_save(def->context, paths[0]))
        return karst_error_set(error, KARST_ERR_ARGUMENT, "%s is a karst world, not a heightmap",
                               paths[0]);
    return karst_heightmap_read_tiles(paths, count, def, map, error);
}

karst_result import_check(const import_request *request, karst_error *error) {
    if (!request->splat != !request->materials.count)
        return karst_error_set(error, KARST_ERR_ARGUMENT, "`splat` and `materials` go together");
    if (request->weights.count > UINT8_MAX)
        return karst_error_set(error, KARST_ERR_ARGUMENT,
                               "there are more weight maps than materials");
    for (size_t i = 0; i < request->weights.count; i++)
        if (!strchr(request->weights.items[i], '='))
            return karst_error_set(error, KARST_ERR_ARGUMENT,
                                   "`weights` is '%s', but must have the form MATERIAL=FILE",
                                   request->weights.items[i]);
    return KARST_OK;
}

static karst_result paint_weights(karst_world *world, const import_request *request,
                                  karst_error *error) {
    karst_heightmap *maps[UINT8_MAX] = {NULL};
    int32_t ids[UINT8_MAX];
    const size_t count = request->weights.count;
    karst_read_def plain = karst_read_def_default();
    plain.context = request->read.context;
    plain.progress = request->def.progress;
    plain.encoding = KARST_ENCODING_PLAIN;
    plain.memory_bytes = request->read.memory_bytes;
    plain.scratch_path = request->read.scratch_path;
    karst_result result = KARST_OK;
    for (size_t i = 0; i < count && result == KARST_OK; i++) {
        const char *name = request->weights.items[i], *path = strchr(name, '=') + 1;
        result = material_named(karst_world_snapshot(world), name, (size_t)(path - 1 - name),
                                &ids[i], error);
        if (result == KARST_OK) result = read_heightmap(&path, 1, &plain, &maps[i], error);
    }
    if (result == KARST_OK)
        result = karst_world_import_weights(world, (const karst_heightmap *const *)maps, ids, count,
                                            karst_rect_whole(), &request->def, error);
    for (size_t i = 0; i < count; i++) karst_heightmap_destroy(maps[i]);
    return result;
}

karst_result import_paint(karst_world *world, const import_request *request, karst_error *error) {
    if (import_check(request, error) != KARST_OK) return KARST_ERR_ARGUMENT;
    if (request->weights.count) return paint_weights(world, request, error);
    if (!request->splat) return KARST_OK;
    int32_t ids[SPLAT_CHANNELS];
    size_t count;
    if (materials_of_channels(karst_world_snapshot(world), &request->materials, ids, &count,
                              error) != KARST_OK)
        return KARST_ERR_ARGUMENT;
    return karst_world_import_splat(world, request->splat, ids, count, karst_rect_whole(),
                                    &request->def, error);
}

karst_result import_heights(karst_world *world, const char *const *paths, size_t count,
                            karst_rect rect, const import_request *request, karst_error *error) {
    karst_heightmap *map;
    karst_result result = read_heightmap(paths, count, &request->read, &map, error);
    if (result == KARST_OK)
        result = karst_world_import_heights(world, map, rect, &request->def, error);
    karst_heightmap_destroy(map);
    return result;
}

karst_result import_world(const char *const *paths, size_t count, const import_request *request,
                          karst_world **world, karst_error *error) {
    *world = NULL;
    karst_heightmap *map;
    karst_result result = read_heightmap(paths, count, &request->read, &map, error);
    if (result == KARST_OK) result = karst_world_import(map, &request->def, world, error);
    karst_heightmap_destroy(map);
    if (result == KARST_OK) result = import_paint(*world, request, error);
    if (result == KARST_OK) {
        karst_world_clear_history(*world);
    } else {
        karst_world_destroy(*world);
        *world = NULL;
    }
    return result;
}
