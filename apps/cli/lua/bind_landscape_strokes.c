// bind_landscape_strokes.c: sculpting and painting. Their options come from the table of tools.
#include <karst/heightmap.h>
#include <karst/materials.h>
#include <karst/stroke.h>
#include <math.h>

#include "lua/bind_landscape.h"
#include "lua/bind_pieces.h"
#include "lua/list.h"

#define STROKE "karst.stroke"
#define MAX_TOOLS 64

// What the function of a live stroke is given. It is dead once that function returns.
typedef struct live_stroke {
    karst_stroke *stroke;
    karst_world *world;
} live_stroke;

static karst_tool read_tool(script_options *options, karst_tool first) {
    const bool paints = first == KARST_TOOL_PAINT;
    const char *names[MAX_TOOLS + 1] = {NULL};
    karst_tool tools[MAX_TOOLS] = {first};
    karst_tool_info info = {.size = sizeof info};
    int32_t count = 0, chosen = 0;
    for (int32_t i = 0; i < MAX_TOOLS && karst_tool_describe((karst_tool)i, &info); i++) {
        if ((info.group == KARST_TOOLS_PAINT) != paints) continue;
        tools[count] = (karst_tool)i;
        names[count++] = info.name;
    }
    script_get_choice(options, "tool", names, &chosen);
    return tools[chosen];
}

static void drop_heightmap(void *map) {
    karst_heightmap_destroy(map);
}

static karst_stencil load_image(lua_State *lua, const char *path) {
    karst_read_def def = karst_read_def_default();
    def.context = script_context(lua);
    void **held = script_guard(lua, drop_heightmap);
    karst_heightmap *map = NULL;
    SCRIPT_TRY(lua, karst_heightmap_read(path, &def, &map, &error));
    *held = map;
    karst_heightmap_info info = {.size = sizeof info};
    karst_heightmap_get_info(map, &info);
    uint16_t *values =
        script_scratch(lua, (size_t)info.width * (size_t)info.height, sizeof *values);
    SCRIPT_TRY(lua, karst_heightmap_resample(map, info.width, info.height, false, values, &error));
    return (karst_stencil){values, info.width, info.height};
}

// A file's path, or rows of numbers from 0 to 1.
static karst_stencil to_image(lua_State *lua, int index) {
    if (!lua_istable(lua, index)) return load_image(lua, script_to_text(lua, index, "image"));
    const size_t height = (size_t)lua_rawlen(lua, index);
    const size_t width = lua_rawgeti(lua, index, 1) == LUA_TTABLE ? (size_t)lua_rawlen(lua, -1) : 0;
    if (!width || width > INT16_MAX || height > INT16_MAX)
        script_fail(lua, "image must be a path, or a list of rows of numbers");
    uint16_t *values = script_scratch(lua, width * height, sizeof *values);
    double *row = script_scratch(lua, width, sizeof *row);
    for (size_t z = 0; z < height; z++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, index, (lua_Integer)z + 1);
        script_to_numbers(lua, lua_gettop(lua), "each row of image", "as long as the first", row,
                          width);
        for (size_t x = 0; x < width; x++) {
            if (row[x] < 0.0 || row[x] > 1.0)
                script_fail(lua, "image holds %g, but its numbers must be from 0 to 1", row[x]);
            values[z * width + x] = (uint16_t)lround(row[x] * 65535.0);
        }
    }
    return (karst_stencil){values, (int32_t)width, (int32_t)height};
}

static void read_source(script_options *options, karst_stroke_def *def) {
    lua_State *lua = options->lua;
    const int source = script_field(options, "source");
    if (source) def->source = karst_world_snapshot(script_to_world(lua, source, "source"));
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(source ? def->source : script_snapshot(lua), &info);
    def->source_rect = info.vertices;
    script_get_rect(options, "source_rect", &def->source_rect);
}

static karst_stroke_def read_def(script_options *options, karst_tool first) {
    karst_stroke_def def = karst_stroke_def_default(read_tool(options, first));
    karst_tool_info info = {.size = sizeof info};
    karst_tool_describe(def.tool, &info);
    def.progress = script_progress(options->lua);
    if (info.gesture == KARST_GESTURE_BRUSH) {
        script_get_params(options, (karst_params){karst_brush_params(def.brush).items, 1}, &def);
        const karst_params brush = karst_brush_params(def.brush);
        script_get_params(options, (karst_params){brush.items + 1, brush.count - 1}, &def);
    }
    script_get_params(options, info.params, &def);
    if (info.group == KARST_TOOLS_PAINT && def.tool != KARST_TOOL_PAINT_TINT)
        script_require(options, "material");
    if (info.needs_image || def.brush == KARST_BRUSH_ALPHA || def.brush == KARST_BRUSH_PATTERN) {
        script_require(options, "image");
        const int image = script_field(options, "image");
        if (image) def.image = to_image(options->lua, image);
    }
    if (def.tool == KARST_TOOL_PASTE) read_source(options, &def);
    return def;
}

// {x, z}, perhaps with pressure=, time= and invert=.
static karst_pointer to_pointer(lua_State *lua, int index, karst_bool invert) {
    if (!lua_istable(lua, index) || lua_rawlen(lua, index) != 2)
        script_fail(lua, "each point of path must be {x, z}");
    const int top = lua_gettop(lua);
    lua_rawgeti(lua, index, 1);
    lua_rawgeti(lua, index, 2);
    karst_pointer pointer = karst_pointer_at(script_to_number(lua, top + 1, "x in path"),
                                             script_to_number(lua, top + 2, "z in path"));
    pointer.invert = invert;
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, index);) {
        const lua_Integer place = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        if (place == 1 || place == 2) lua_pushnil(lua), lua_replace(lua, -2);
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
        lua_rawset(lua, top + 3);
    }
    script_options named = script_begin(lua, top + 3);
    script_get_number(&named, "pressure", &pointer.pressure);
    script_get_number(&named, "time", &pointer.time_s);
    script_get_bool(&named, "invert", &pointer.invert);
    script_end(&named);
    lua_settop(lua, top);
    return pointer;
}

static int push_report(lua_State *lua, const karst_stroke_report *report) {
    lua_newtable(lua);
    script_set_integer(lua, "dabs", (int64_t)report->dabs);
    script_set_integer(lua, "clamped", (int64_t)report->clamped);
    script_push_pieces(lua, report->pieces, report->piece_count);
    lua_setfield(lua, -2, "pieces");
    return 1;
}

// A ramp with one typed height takes the ground's at its other end.
static void complete_ramp(script_options *options, const karst_pointer *start,
                          const karst_pointer *end, karst_stroke_def *def) {
    const bool has_start = script_field(options, "height") != 0;
    const bool has_end = script_field(options, "end_height") != 0;
    if (has_start == has_end) return;
    const karst_snapshot *snapshot = script_snapshot(options->lua);
    if (has_start)
        def->end_height_m = karst_snapshot_height(snapshot, end->x, end->z);
    else
        def->height_m = karst_snapshot_height(snapshot, start->x, start->z);
}

static int run_path(lua_State *lua, script_options *options, karst_stroke_def *def) {
    karst_bool invert = false;
    script_get_bool(options, "invert", &invert);
    if (def->brush != KARST_BRUSH_ALL) script_require(options, "path");
    const int list = script_field(options, "path");
    script_end(options);
    const size_t count = !list ? 1 : lua_istable(lua, list) ? (size_t)lua_rawlen(lua, list) : 0;
    if (!count) script_fail(lua, "path must be a list of one or more {x, z}");
    karst_pointer *path = script_scratch(lua, count, sizeof *path);
    path[0] = (karst_pointer){.pressure = 1.0, .invert = invert};
    for (size_t i = 0; list && i < count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, list, (lua_Integer)i + 1);
        path[i] = to_pointer(lua, lua_gettop(lua), invert);
    }
    if (def->tool == KARST_TOOL_RAMP) complete_ramp(options, path, path + count - 1, def);
    karst_stroke_report report = {.size = sizeof report};
    SCRIPT_TRY(lua, karst_world_stroke(script_self(lua), def, path, count, &report, &error));
    return push_report(lua, &report);
}

static int run_function(lua_State *lua, const karst_stroke_def *def) {
    live_stroke *live = lua_newuserdatauv(lua, sizeof *live, 0);
    *live = (live_stroke){NULL, script_self(lua)};
    luaL_setmetatable(lua, STROKE);
    lua_pushvalue(lua, 3);
    lua_pushvalue(lua, -2);
    SCRIPT_TRY(lua, karst_stroke_begin(live->world, def, &live->stroke, &error));
    const bool raised = lua_pcall(lua, 1, 1, 0) != LUA_OK;
    karst_stroke *stroke = live->stroke;
    live->stroke = NULL;
    if (raised || (lua_isboolean(lua, -1) && !lua_toboolean(lua, -1))) {
        karst_stroke_cancel(stroke);
        return raised ? lua_error(lua) : 0;
    }
    karst_stroke_report report = {.size = sizeof report};
    karst_error error;
    if (karst_stroke_end(stroke, &report, &error) == KARST_OK) return push_report(lua, &report);
    karst_stroke_cancel(stroke);
    script_fail(lua, "%s", error.message);
}

static int stroke_with(lua_State *lua, karst_tool first) {
    script_self(lua);
    lua_settop(lua, 3);
    script_options options = script_begin(lua, 2);
    karst_stroke_def def = read_def(&options, first);
    if (lua_isnil(lua, 3)) return run_path(lua, &options, &def);
    if (def.tool == KARST_TOOL_RAMP &&
        !script_field(&options, "height") != !script_field(&options, "end_height"))
        script_fail(lua, "a live ramp needs both height and end_height, or neither");
    script_end(&options);
    if (!lua_isfunction(lua, 3)) script_fail(lua, "only a function may follow the options");
    return run_function(lua, &def);
}

static int sculpt(lua_State *lua) {
    return stroke_with(lua, KARST_TOOL_RAISE);
}

static int paint(lua_State *lua) {
    return stroke_with(lua, KARST_TOOL_PAINT);
}

static live_stroke *self(lua_State *lua) {
    live_stroke *live = luaL_checkudata(lua, 1, STROKE);
    if (!live->stroke) script_fail(lua, "the stroke has ended");
    return live;
}

static int move(lua_State *lua) {
    karst_stroke *stroke = self(lua)->stroke;
    SCRIPT_TRY(lua, karst_stroke_move(stroke, to_pointer(lua, 2, false), &error));
    return 0;
}

static int tick(lua_State *lua) {
    karst_stroke *stroke = self(lua)->stroke;
    SCRIPT_TRY(lua, karst_stroke_tick(stroke, script_to_number(lua, 2, "time"), &error));
    return 0;
}

static void take_dirty(void *list, const karst_dirty *dirty) {
    script_list_add(list, dirty);
}

static int flush(lua_State *lua) {
    const live_stroke *live = self(lua);
    script_list list = script_list_begin(lua, sizeof(karst_dirty));
    SCRIPT_TRY(lua, karst_stroke_flush(live->stroke, take_dirty, &list, &error));
    const karst_dirty *found = script_list_end(lua, &list);
    lua_newtable(lua);
    for (size_t i = 0; i < list.count; i++) {
        const karst_dirty *dirty = &found[i];
        lua_newtable(lua);
        script_set_integer(lua, "x", dirty->component_x);
        script_set_integer(lua, "z", dirty->component_z);
        script_set_integer(lua, "revision", (int64_t)dirty->revision);
        script_set_bool(lua, "heights", dirty->kinds & KARST_CHANGE_HEIGHTS);
        script_set_bool(lua, "weights", dirty->kinds & KARST_CHANGE_WEIGHTS);
        script_set_bool(lua, "tint", dirty->kinds & KARST_CHANGE_TINT);
        script_push_rect(lua, dirty->rect);
        lua_setfield(lua, -2, "rect");
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int write_heights(lua_State *lua) {
    const live_stroke *live = self(lua);
    const karst_rect rect = landscape_to_rect(lua, karst_world_snapshot(live->world), 2, false);
    const uint16_t *heights = landscape_to_values(lua, 3, "heights", rect, sizeof *heights);
    SCRIPT_TRY(lua, karst_stroke_write_heights(live->stroke, rect, heights, &error));
    return 0;
}

static int write_weights(lua_State *lua) {
    const live_stroke *live = self(lua);
    const karst_snapshot *snapshot = karst_world_snapshot(live->world);
    const karst_rect rect = landscape_to_rect(lua, snapshot, 2, false);
    const char *name = script_to_text(lua, 3, "material");
    const int32_t material = karst_snapshot_find_material(snapshot, name);
    if (!material) script_fail(lua, "the world has no material named %s", name);
    const uint8_t *weights = landscape_to_values(lua, 4, "weights", rect, 1);
    SCRIPT_TRY(lua, karst_stroke_write_weights(live->stroke, rect, material, weights, &error));
    return 0;
}

static void push_param_names(lua_State *lua, karst_params params) {
    lua_newtable(lua);
    for (karst_option each = {.size = sizeof each}; karst_params_next(params, &each);) {
        lua_pushstring(lua, each.param.name);
        lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
    }
}

static int landscape_tools(lua_State *lua) {
    static const char *const gestures[] = {"brush", "line", "place"};
    karst_tool_info info = {.size = sizeof info};
    lua_newtable(lua);
    for (int32_t i = 0; karst_tool_describe((karst_tool)i, &info); i++) {
        lua_newtable(lua);
        script_set_text(lua, "name", info.name);
        script_set_text(lua, "call", info.group == KARST_TOOLS_PAINT ? "paint" : "sculpt");
        script_set_text(lua, "title", info.title);
        script_set_text(lua, "help", info.help);
        script_set_text(lua, "gesture", gestures[info.gesture]);
        push_param_names(lua, info.params);
        lua_setfield(lua, -2, "options");
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

void bind_landscape_strokes(lua_State *lua) {
    static const luaL_Reg functions[] = {{"landscape_tools", landscape_tools}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"sculpt", sculpt}, {"paint", paint}, {NULL, NULL}};
    static const luaL_Reg of_strokes[] = {{"move", move},
                                          {"tick", tick},
                                          {"flush", flush},
                                          {"write_heights", write_heights},
                                          {"write_weights", write_weights},
                                          {NULL, NULL}};
    luaL_newmetatable(lua, STROKE);
    lua_newtable(lua);
    luaL_setfuncs(lua, of_strokes, 0);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 1);
    script_add_functions(lua, functions);
    script_add_methods(lua, methods);
}
