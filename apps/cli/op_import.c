// op_import.c: the options of reading and importing. A pair of numbers fills two neighbouring
// fields of the library's definition.
#include "op_import.h"

#include <karst/save.h>
#include <string.h>

#include "materials.h"

#define READ(field) offsetof(read_request, field)
#define AT(field) offsetof(import_request, field)

static const char *const encodings[] = {"auto", "plain", "terrain-rgb", "terrarium", NULL};
static const char *const depths[] = {"8", "16", "32", NULL};
static const char *const byte_orders[] = {"auto", "little", "big", NULL};
static const char *const channels[] = {"auto", "red", "green", "blue", "alpha", NULL};
static const char *const void_choices[] = {"fill", "hole", NULL};

const option read_items[READ_OPTION_COUNT] = {
    {"encoding", OPTION_CHOICE, READ(def.encoding), .help = "how an image's colours hold heights",
     .choices = encodings},
    {"size", OPTION_WHOLES, READ(def.width), "N|WxH", "values along a RAW file's rows, and rows",
     .min = 1, .max = INT32_MAX, .count = 2, .separator = 'x', .square = true},
    {"depth", OPTION_CHOICE, READ(depth), .help = "bits of a RAW file's values; 32 is float",
     .choices = depths},
    {"byte_order", OPTION_CHOICE, READ(def.byte_order),
     .help = "of a RAW file (default: the smoother reading)", .choices = byte_orders},
    {"channel", OPTION_CHOICE, READ(def.channel), .help = "of an image (default: grey, or red)",
     .choices = channels},
};

static const option world_items[] = {
    {"spacing", OPTION_NUMBERS, AT(def.spacing_x_m), "M|X,Z",
     "metres between vertices (default: the file's, or 1)", .min = 1e-3, .max = 1e6, .count = 2,
     .separator = ',', .square = true},
    {"cell", OPTION_NUMBERS, AT(def.cell_m), "M",
     "metres between the finest samples (default 0.25)", .min = 1.0 / 64, .max = 64},
    {"resample", OPTION_WHOLES, AT(def.width), "N|WxH", "resample to this many vertices", .min = 2,
     .max = KARST_MAX_VERTICES, .count = 2, .separator = 'x', .square = true},
    {"no_paint", OPTION_SWITCH, AT(no_paint), .help = "do not paint by slope and height"},
};

static const option height_items[] = {
    {"range", OPTION_NUMBERS, AT(def.low_m), "LOW:HIGH",
     "metres of the file's lowest and highest possible value", .min = -1e7, .max = 1e7, .count = 2,
     .separator = ':', .rising = true},
    {"voids", OPTION_CHOICE, AT(def.voids), .help = "what missing values become (default fill)",
     .choices = void_choices},
    {"smooth", OPTION_SWITCH, AT(def.smooth), .help = "round off the terraces of coarse values"},
};

static const option flip_items[] = {
    {"flip_x", OPTION_SWITCH, AT(def.flip_x), .help = "swap east and west"},
    {"flip_z", OPTION_SWITCH, AT(def.flip_z), .help = "swap north and south"},
};

static const option paint_items[] = {
    {"weights", OPTION_LIST, AT(weights), "MATERIAL=FILE",
     .help = "paint from a weight map; repeatable", .excludes = "splat"},
    {"splat", OPTION_TEXT, AT(splat), "FILE", .help = "paint from the channels of an RGBA image"},
    {"materials", OPTION_LIST, AT(materials), "R,G,B,A", .help = "the materials of those channels"},
};

#define TABLE(items)                                                                               \
    { items, COUNT(items), 0, 0 }
#define READING                                                                                    \
    { read_items, READ_OPTION_COUNT, AT(read), 0 }

const option_table import_options[] = {
    TABLE(height_items), TABLE(world_items), TABLE(flip_items), TABLE(paint_items), READING, {0}};
const option_table import_heights_options[] = {
    TABLE(height_items), TABLE(flip_items), READING, {0}};
const option_table import_paint_options[] = {TABLE(paint_items), TABLE(flip_items), {0}};

read_request read_request_default(karst_context *context, karst_progress progress) {
    read_request request = {karst_read_def_default(), -1};
    request.def.context = context;
    request.def.progress = progress;
    return request;
}

import_request import_request_default(karst_context *context, karst_progress progress) {
    import_request request = {.read = read_request_default(context, progress),
                              .def = karst_import_def_default()};
    request.def.progress = progress;
    return request;
}

karst_result read_heightmap(const char *const *paths, size_t count, const read_request *request,
                            karst_heightmap **map, karst_error *error) {
    *map = NULL;
    karst_read_def def = request->def;
    if (request->depth >= 0) def.depth = 8 << request->depth;
    // Any bytes might pass for a RAW file.
    if (karst_file_is_save(def.context, paths[0]))
        return karst_error_set(error, KARST_ERR_ARGUMENT, "%s is a karst world, not a heightmap",
                               paths[0]);
    return karst_heightmap_read_tiles(paths, count, &def, map, error);
}

karst_result import_check(const import_request *request, karst_error *error) {
    if (!request->splat != !request->materials.count)
        return karst_error_set(error, KARST_ERR_ARGUMENT, "--splat and --materials go together");
    if (request->weights.count > UINT8_MAX)
        return karst_error_set(error, KARST_ERR_ARGUMENT,
                               "there are more weight maps than materials");
    for (size_t i = 0; i < request->weights.count; i++)
        if (!strchr(request->weights.items[i], '='))
            return karst_error_set(error, KARST_ERR_ARGUMENT,
                                   "--weights is '%s', but must have the form MATERIAL=FILE",
                                   request->weights.items[i]);
    return KARST_OK;
}

static karst_result paint_weights(karst_world *world, const import_request *request,
                                  karst_error *error) {
    karst_heightmap *maps[UINT8_MAX] = {NULL};
    int32_t ids[UINT8_MAX];
    const size_t count = request->weights.count;
    read_request plain = read_request_default(request->read.def.context, request->def.progress);
    plain.def.encoding = KARST_ENCODING_PLAIN;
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
    karst_import_def def = request->def;
    def.paint = !request->no_paint;
    karst_heightmap *map;
    karst_result result = read_heightmap(paths, count, &request->read, &map, error);
    if (result == KARST_OK) result = karst_world_import(map, &def, world, error);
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
