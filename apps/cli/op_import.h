// op_import.h: reads heightmaps, for `karst import` and `karst info` and their calls in Lua.
#ifndef CLI_OP_IMPORT_H
#define CLI_OP_IMPORT_H

#include <karst/heightmap.h>

#include "option_set.h"

typedef struct import_request {
    karst_read_def read;
    karst_import_def def;
    option_list weights, materials;
    const char *splat;
} import_request;

extern const option_table import_options[];
extern const option_table import_heights_options[]; // Those that apply to a world that exists.
extern const option_table import_paint_options[];

import_request import_request_default(karst_context *context, karst_progress progress);

karst_result read_heightmap(const char *const *paths, size_t count, const karst_read_def *def,
                            karst_heightmap **map, karst_error *error);

// Refuses options that make no sense together.
karst_result import_check(const import_request *request, karst_error *error);

karst_result import_world(const char *const *paths, size_t count, const import_request *request,
                          karst_world **world, karst_error *error);

// Each is one undo step.
karst_result import_heights(karst_world *world, const char *const *paths, size_t count,
                            karst_rect rect, const import_request *request, karst_error *error);
karst_result import_paint(karst_world *world, const import_request *request, karst_error *error);

#endif
