// bind_world.c: new worlds, what they are, and their history.
#include <karst/landscape.h>
#include <karst/save.h>

#include "lua/flags.h"
#include "op_new.h"

static int make(lua_State *lua) {
    new_request request = new_request_default();
    request.def.memory_bytes = *script_memory(lua);
    script_read_flags(lua, 1, new_options, &request);
    SCRIPT_TRY(lua, new_world(script_context(lua), &request, script_progress(lua),
                              script_push_world(lua), &error));
    return 1;
}

static int copy(lua_State *lua) {
    const karst_world *world = script_self(lua);
    SCRIPT_TRY(lua, karst_world_copy(world, script_push_world(lua), &error));
    return 1;
}

static int revert(lua_State *lua) {
    karst_world *world = script_self(lua);
    const karst_snapshot *other = karst_world_snapshot(script_to_world(lua, 2, "other"));
    SCRIPT_TRY(lua, karst_world_revert(world, other, &error));
    return 0;
}

static int hash(lua_State *lua) {
    lua_pushstring(lua, words_of_hash(karst_snapshot_hash(script_snapshot(lua))).text);
    return 1;
}

static int hash_in(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    uint64_t found = 0;
    SCRIPT_TRY(lua, karst_snapshot_hash_in(snapshot, script_to_box(lua, 2, "box"), &found, &error));
    lua_pushstring(lua, words_of_hash(found).text);
    return 1;
}

static void set_pair(lua_State *lua, const char *key, double first, double second) {
    script_push_numbers(lua, (const double[]){first, second}, 2);
    lua_setfield(lua, -2, key);
}

static int info(lua_State *lua) {
    karst_world_info about = {.size = sizeof about};
    karst_snapshot_info(script_snapshot(lua), &about);
    lua_newtable(lua);
    script_set_integer(lua, "width", about.vertices.width);
    script_set_integer(lua, "height", about.vertices.height);
    script_push_rect(lua, about.vertices);
    lua_setfield(lua, -2, "vertices");
    set_pair(lua, "spacing", about.spacing_x_m, about.spacing_z_m);
    set_pair(lua, "origin", about.origin_x_m, about.origin_z_m);
    set_pair(lua, "range", about.low_m, about.high_m);
    script_set_number(lua, "floor", about.floor_m);
    script_set_number(lua, "cell", about.cell_m);
    script_set_integer(lua, "section_quads", about.section_quads);
    script_set_integer(lua, "sections", about.sections);
    script_set_bool(lua, "filter", about.filter);
    script_set_integer(lua, "version", (int64_t)karst_snapshot_version(script_snapshot(lua)));
    script_push_box(lua, about.bounds);
    lua_setfield(lua, -2, "bounds");
    if (about.has_volume_edits) {
        script_push_box(lua, about.edits);
        lua_setfield(lua, -2, "edits");
    }
    return 1;
}

static int height(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const double x = script_to_number(lua, 2, "x"), z = script_to_number(lua, 3, "z");
    lua_pushnumber(lua, karst_snapshot_height(snapshot, x, z));
    return 1;
}

static bool wants_ground_only(lua_State *lua) {
    karst_bool ground_only = false;
    script_options options = script_begin(lua, 2);
    script_get_bool(&options, "ground_only", &ground_only);
    script_end(&options);
    return ground_only;
}

static int undo(lua_State *lua) {
    karst_world *world = script_self(lua);
    const bool ground = wants_ground_only(lua), possible = karst_world_undo_count(world) > 0;
    if (possible)
        SCRIPT_TRY(lua, (ground ? karst_world_undo_ground : karst_world_undo)(world, &error));
    lua_pushboolean(lua, possible);
    return 1;
}

static int redo(lua_State *lua) {
    karst_world *world = script_self(lua);
    const bool ground = wants_ground_only(lua), possible = karst_world_redo_count(world) > 0;
    if (possible)
        SCRIPT_TRY(lua, (ground ? karst_world_redo_ground : karst_world_redo)(world, &error));
    lua_pushboolean(lua, possible);
    return 1;
}

static void set_names(lua_State *lua, const char *key,
                      const char *(*name_of)(const karst_world *world, size_t steps_away)) {
    const karst_world *world = script_self(lua);
    lua_newtable(lua);
    for (size_t i = 0; name_of(world, i); i++) {
        lua_pushstring(lua, name_of(world, i));
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_setfield(lua, -2, key);
}

static int history(lua_State *lua) {
    const size_t bytes = karst_world_memory(script_self(lua), KARST_OWNER_HISTORY);
    lua_newtable(lua);
    set_names(lua, "undo", karst_world_undo_name);
    set_names(lua, "redo", karst_world_redo_name);
    script_set_integer(lua, "bytes", (int64_t)bytes);
    return 1;
}

static int group(lua_State *lua) {
    karst_world *world = script_self(lua);
    const char *name = script_to_text(lua, 2, "name");
    if (!lua_isfunction(lua, 3)) script_fail(lua, "give a name and a function that edits");
    lua_settop(lua, 3);
    lua_pushvalue(lua, 1);
    SCRIPT_TRY(lua, karst_world_begin_group(world, name, &error));
    if (lua_pcall(lua, 1, LUA_MULTRET, 0) != LUA_OK) {
        karst_world_cancel_group(world);
        return lua_error(lua);
    }
    karst_world_end_group(world);
    return lua_gettop(lua) - 2;
}

static int limit_history(lua_State *lua) {
    karst_world *world = script_self(lua);
    karst_world_limit_history(world, script_to_bytes(lua, 2, "bytes"));
    return 0;
}

static int clear_history(lua_State *lua) {
    karst_world_clear_history(script_self(lua));
    return 0;
}

void bind_world(lua_State *lua) {
    static const luaL_Reg functions[] = {{"new", make}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"copy", copy},
                                       {"revert", revert},
                                       {"hash", hash},
                                       {"hash_in", hash_in},
                                       {"info", info},
                                       {"height", height},
                                       {"undo", undo},
                                       {"redo", redo},
                                       {"history", history},
                                       {"group", group},
                                       {"limit_history", limit_history},
                                       {"clear_history", clear_history},
                                       {NULL, NULL}};
    script_add_functions(lua, functions);
    script_add_methods(lua, methods);
}
