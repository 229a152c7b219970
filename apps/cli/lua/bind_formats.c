// bind_formats.c: importing, exporting and pictures, with the options of their commands.
#include "lua/flags.h"
#include "op_export.h"
#include "op_import.h"
#include "op_render.h"

// One path, or a list of tiles.
static const char **to_paths(lua_State *lua, int index, size_t *count) {
    const bool list = lua_istable(lua, index);
    *count = list ? (size_t)lua_rawlen(lua, index) : 1;
    if (*count == 0) script_fail(lua, "the list of paths is empty");
    const char **paths = script_scratch(lua, *count, sizeof *paths);
    for (size_t i = 0; i < *count; i++, lua_pop(lua, 1)) {
        if (list)
            lua_rawgeti(lua, index, (lua_Integer)i + 1);
        else
            lua_pushvalue(lua, index);
        paths[i] = script_to_text(lua, -1, "path");
    }
    return paths;
}

static import_request read_import(lua_State *lua, int index, const option_table *tables) {
    lua_settop(lua, index);
    import_request request = import_request_default(script_context(lua), script_progress(lua));
    request.read.memory_bytes = *script_memory(lua);
    script_read_flags(lua, index, tables, &request);
    return request;
}

static int import(lua_State *lua) {
    const import_request request = read_import(lua, 2, import_options);
    size_t count;
    const char **paths = to_paths(lua, 1, &count);
    SCRIPT_TRY(lua, import_world(paths, count, &request, script_push_world(lua), &error));
    return 1;
}

static int import_into(lua_State *lua, karst_rect rect, int options) {
    karst_world *world = script_self(lua);
    const import_request request = read_import(lua, options, import_heights_options);
    size_t count;
    const char **paths = to_paths(lua, 2, &count);
    SCRIPT_TRY(lua, import_heights(world, paths, count, rect, &request, &error));
    return 0;
}

static int replace_heights(lua_State *lua) {
    return import_into(lua, karst_rect_whole(), 3);
}

static int replace_region(lua_State *lua) {
    script_self(lua);
    const karst_rect rect = script_to_rect(lua, 3, "rect");
    if (rect.width < 1 || rect.height < 1) script_fail(lua, "rect holds no vertex");
    return import_into(lua, rect, 4);
}

static int replace_paint(lua_State *lua) {
    karst_world *world = script_self(lua);
    const import_request request = read_import(lua, 2, import_paint_options);
    if (!request.splat && !request.weights.count) script_fail(lua, "give weights or splat");
    SCRIPT_TRY(lua, import_paint(world, &request, &error));
    return 0;
}

static int export(lua_State *lua) {
    script_self(lua);
    const char *path = script_to_text(lua, 2, "path");
    export_request request = export_request_default(script_progress(lua));
    script_read_flags(lua, 3, export_options, &request);
    karst_export_report report;
    SCRIPT_TRY(lua, export_world(script_snapshot(lua), path, &request, &report, &error));
    if (!export_reports(path, &request)) return 0;
    lua_newtable(lua);
    script_set_integer(lua, "files", (int64_t)report.files);
    script_set_integer(lua, "bytes", (int64_t)report.bytes);
    script_set_integer(lua, "triangles", (int64_t)report.triangles);
    script_set_integer(lua, "vertices", (int64_t)report.vertices);
    return 1;
}

static int render(lua_State *lua) {
    script_self(lua);
    const char *path = script_to_text(lua, 2, "path");
    render_request request = render_request_default(script_progress(lua));
    script_read_flags(lua, 3, render_options, &request);
    SCRIPT_TRY(lua, render_world(script_snapshot(lua), path, &request, &error));
    return 0;
}

void bind_formats(lua_State *lua) {
    static const luaL_Reg functions[] = {{"import", import}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"import_heights", replace_heights},
                                       {"import_region", replace_region},
                                       {"import_paint", replace_paint},
                                       {"export", export},
                                       {"render", render},
                                       {NULL, NULL}};
    script_add_functions(lua, functions);
    script_add_methods(lua, methods);
}
