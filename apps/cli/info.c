// info.c: gathers a file's facts as a JSON object, and prints that as JSON or as lines for people.
#include "info.h"

#include <jansson.h>
#include <karst/landscape.h>
#include <karst/paging.h>
#include <karst/save.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "op_import.h"
#include "terminal.h"

typedef struct info_request {
    karst_bool json;
    option_list probes;
    karst_read_def read;
} info_request;

static const option items[] = {
    {"json", OPTION_SWITCH, offsetof(info_request, json), .help = "print one JSON object"},
    {"probe", OPTION_LIST, offsetof(info_request, probes), "COL,ROW",
     .help = "also print the value there, counted from 0; repeatable"},
};

static const option_table info_options[] = {
    {OPTION_ITEMS(items)}, {karst_read_params, .offset = offsetof(info_request, read)}, {0}};

static karst_result parse_probe(const char *text, int32_t at[2], karst_error *error) {
    static const option probe = {"probe",          OPTION_WHOLES,    0,          "COL,ROW",
                                 .min = INT32_MIN, .max = INT32_MAX, .count = 2, .separator = ','};
    return option_parse(&probe, "--probe", text, at, error);
}

static json_t *number_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static karst_result add_probes(json_t *facts, const option_list *probes, karst_rect extent,
                               double (*value_at)(const void *source, int32_t column, int32_t row),
                               const void *source, karst_error *error) {
    json_object_set_new(facts, "probes", json_array());
    for (size_t i = 0; i < probes->count; i++) {
        int32_t at[2];
        if (parse_probe(probes->items[i], at, error) != KARST_OK) return KARST_ERR_ARGUMENT;
        if (at[0] < extent.x || at[1] < extent.z || at[0] >= extent.x + extent.width ||
            at[1] >= extent.z + extent.height)
            return karst_error_set(error, KARST_ERR_ARGUMENT,
                                   "--probe %s lies outside the map of %d by %d", probes->items[i],
                                   (int)extent.width, (int)extent.height);
        json_array_append_new(json_object_get(facts, "probes"),
                              number_or_null(value_at(source, at[0], at[1])));
    }
    return KARST_OK;
}

// The name that starts a coordinate system's WKT, or "none".
static json_t *name_of_crs(const char *wkt) {
    const char *name = strchr(wkt, '"');
    json_t *text = name ? json_stringn(name + 1, strcspn(name + 1, "\"\r\n\x1b")) : NULL;
    return text ? text : json_string("none");
}

// `corners` are the first and last value's x and z, as the place's transform takes them.
static void add_place(json_t *facts, const karst_place *place, const double corners[4], bool all) {
    static const char *const keys[] = {"north_west", "south_east"};
    const double *t = place->transform;
    json_object_set_new(facts, "crs", name_of_crs(place->crs));
    for (size_t i = 0; i < COUNT(keys); i++) {
        const double x = corners[2 * i], z = corners[2 * i + 1];
        json_object_set_new(
            facts, keys[i],
            json_pack("[ff]", t[0] + t[1] * x + t[2] * z, t[3] + t[4] * x + t[5] * z));
    }
    if (!all) return;
    json_object_set_new(facts, "transform",
                        json_pack("[ffffff]", t[0], t[1], t[2], t[3], t[4], t[5]));
    json_object_set_new(facts, "wkt", json_string(place->crs));
}

static double heightmap_value(const void *map, int32_t column, int32_t row) {
    return karst_heightmap_value(map, column, row);
}

static karst_result describe_heightmap(const invocation *call, const info_request *request,
                                       json_t **facts, karst_error *error) {
    karst_heightmap *map;
    karst_result result =
        read_heightmap(call->operands, call->operand_count, &request->read, &map, error);
    if (result != KARST_OK) return result;
    karst_heightmap_info info = {.size = sizeof info};
    karst_heightmap_get_info(map, &info);
    *facts =
        json_pack("{ss ss si si si si so so so sI sI so so ss s[oo]}", "kind", "heightmap",
                  "format", info.format, "width", info.width, "height", info.height, "depth",
                  info.depth, "channels", info.channels, "min", number_or_null(info.min), "max",
                  number_or_null(info.max), "mean", number_or_null(info.mean), "nodata_count",
                  (json_int_t)info.nodata_count, "undeclared_voids",
                  (json_int_t)info.undeclared_voids, "cell_x", number_or_null(info.cell_x),
                  "cell_y", number_or_null(info.cell_y), "cell_unit", info.cell_unit, "spacing",
                  number_or_null(info.spacing_x_m), number_or_null(info.spacing_z_m));
    if (info.full_scale == 0 && (info.unit_m != 1 || info.base_m != 0))
        json_object_update_new(*facts,
                               json_pack("{sf sf}", "scale", info.unit_m, "offset", info.base_m));
    karst_place place = {.size = sizeof place};
    if (karst_heightmap_place(map, &place))
        add_place(*facts, &place, (const double[]){0, 0, info.width - 1, info.height - 1},
                  request->json);
    result = add_probes(*facts, &request->probes, (karst_rect){0, 0, info.width, info.height},
                        heightmap_value, map, error);
    karst_heightmap_destroy(map);
    return result;
}

static double world_height(const void *snapshot, int32_t column, int32_t row) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(snapshot, &info);
    return karst_snapshot_height(snapshot, info.origin_x_m + column * info.spacing_x_m,
                                 info.origin_z_m + row * info.spacing_z_m);
}

static karst_result describe_world(const invocation *call, const info_request *request,
                                   json_t *facts, karst_error *error) {
    const karst_open_def def = command_opening(call);
    karst_world *world;
    karst_result result = karst_world_open(call->operands[0], &def, &world, error);
    if (result != KARST_OK) return result;
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(snapshot, &info);
    json_object_update_new(facts,
                           json_pack("{si si s[ff] s[ff] s[ff] sf sf sf sb ss}", "width",
                                     info.vertices.width, "height", info.vertices.height, "spacing",
                                     info.spacing_x_m, info.spacing_z_m, "origin", info.origin_x_m,
                                     info.origin_z_m, "range", info.low_m, info.high_m, "min",
                                     info.bounds.min.y, "max", info.bounds.max.y, "cell",
                                     info.cell_m, "volume_edits", info.has_volume_edits, "hash",
                                     words_of_hash(karst_snapshot_hash(snapshot)).text));
    karst_place place = {.size = sizeof place};
    if (karst_snapshot_place(snapshot, &place))
        add_place(facts, &place,
                  (const double[]){info.bounds.min.x, info.bounds.min.z, info.bounds.max.x,
                                   info.bounds.max.z},
                  request->json);
    result = add_probes(facts, &request->probes, info.vertices, world_height, snapshot, error);
    if (result == KARST_OK) result = karst_context_check_reads(call->context, error);
    karst_world_destroy(world);
    return result;
}

static void add_content(void *contents, const karst_file_content *content) {
    json_array_append_new(contents, json_pack("{ss ss sI sI sI}", "tag", content->tag, "name",
                                              content->name ? content->name : "unknown", "blocks",
                                              (json_int_t)content->blocks, "bytes",
                                              (json_int_t)content->stored_bytes, "unpacked_bytes",
                                              (json_int_t)content->unpacked_bytes));
}

static karst_result describe_save(const invocation *call, const info_request *request,
                                  json_t **facts, karst_error *error) {
    karst_file_info file = {.size = sizeof file};
    json_t *contents = json_array();
    karst_result result =
        karst_file_inspect(call->context, call->operands[0], &file, add_content, contents, error);
    const bool world = file.kind == KARST_FILE_WORLD;
    *facts = json_pack("{ss si}", "kind", world ? "world" : "changes", "format", file.format);
    if (result == KARST_OK && world) result = describe_world(call, request, *facts, error);
    if (result == KARST_OK && !world)
        json_object_update_new(*facts,
                               json_pack("{ss ss}", "base_hash", words_of_hash(file.base_hash).text,
                                         "hash", words_of_hash(file.hash).text));
    json_object_update_new(
        *facts, json_pack("{sI so}", "bytes", (json_int_t)file.bytes, "contents", contents));
    return result;
}

// With as few digits as give every number back, so that a typed 320.574 stays that.
static bool print_json(const json_t *facts) {
    for (size_t digits = 15; digits <= 17; digits++) {
        char *text = json_dumps(facts, JSON_REAL_PRECISION(digits));
        json_t *again = text ? json_loads(text, 0, NULL) : NULL;
        const bool exact = json_equal(facts, again);
        if (exact) puts(text);
        json_decref(again);
        free(text);
        if (exact) return true;
    }
    return false;
}

static long long count_in(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static void print_value(const json_t *value) {
    if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            if (i)
                fputs(json_is_object(json_array_get(value, i)) ? "\n                  " : ", ",
                      stdout);
            print_value(json_array_get(value, i));
        }
    } else if (json_is_object(value)) {
        printf("%s: %lld bytes for %lld block%s", json_string_value(json_object_get(value, "name")),
               count_in(value, "bytes"), count_in(value, "blocks"),
               count_in(value, "blocks") == 1 ? "" : "s");
    } else if (json_is_number(value)) {
        printf("%.10g", json_number_value(value));
    } else if (json_is_string(value)) {
        fputs(json_string_value(value), stdout);
    } else {
        fputs(json_is_null(value) ? "void" : json_is_true(value) ? "yes" : "no", stdout);
    }
}

static void print_lines(json_t *facts) {
    const char *key;
    json_t *value;
    json_object_foreach(facts, key, value) {
        if (json_is_array(value) && json_array_size(value) == 0) continue;
        printf("%-18s", key);
        print_value(value);
        putchar('\n');
    }
}

karst_result run_info(invocation *call, karst_error *error) {
    info_request request = {.read = karst_read_def_default()};
    if (!command_parse(call, info_options, &request)) return KARST_OK;
    request.read.context = call->context;
    request.read.progress = call->progress;
    request.read.memory_bytes = call->memory_bytes;
    int32_t at[2];
    for (size_t i = 0; i < request.probes.count; i++)
        if (parse_probe(request.probes.items[i], at, error) != KARST_OK)
            return command_misused(call, error->message);

    // A world whose first bytes are damaged must not pass for a RAW file.
    const char *path = call->operands[0];
    const bool save = karst_file_is_save(call->context, path) || words_end_with(path, ".karst") ||
                      words_end_with(path, ".karst-changes");
    if (save && call->operand_count > 1) return command_misused(call, "name one world at a time");
    json_t *facts = NULL;
    karst_result result =
        (save ? describe_save : describe_heightmap)(call, &request, &facts, error);
    terminal_clear();
    if (result == KARST_OK && (!facts || (request.json && !print_json(facts))))
        result = karst_error_set(error, KARST_ERR_MEMORY, "out of memory");
    if (result == KARST_OK && !request.json) print_lines(facts);
    json_decref(facts);
    return result;
}
