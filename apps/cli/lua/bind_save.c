// bind_save.c: world files, change files, and a game's own data.
#include <karst/data.h>
#include <karst/save.h>
#include <stdlib.h>

#include "lua/list.h"
#include "words.h"

static int open_world(lua_State *lua) {
    const char *path = script_to_text(lua, 1, "path");
    script_options options = script_begin(lua, 2);
    const int memory = script_field(&options, "memory");
    karst_open_def def = karst_open_def_default();
    def.memory_bytes = memory ? script_to_bytes(lua, memory, "memory") : *script_memory(lua);
    script_end(&options);
    if (def.memory_bytes) *script_memory(lua) = def.memory_bytes;
    def.context = script_context(lua);
    def.progress = script_progress(lua);
    SCRIPT_TRY(lua, karst_world_open(path, &def, script_push_world(lua), &error));
    return 1;
}

static int check(lua_State *lua) {
    karst_open_def def = karst_open_def_default();
    def.context = script_context(lua);
    def.progress = script_progress(lua);
    def.memory_bytes = *script_memory(lua);
    SCRIPT_TRY(lua, karst_file_check(script_to_text(lua, 1, "path"), &def, &error));
    return 0;
}

static int save_against(lua_State *lua, const karst_snapshot *base, int options_index) {
    karst_world *world = script_self(lua);
    const char *path = script_to_text(lua, 2, "path");
    karst_save_def def = karst_save_def_default();
    def.base = base;
    def.progress = script_progress(lua);
    script_options options = script_begin(lua, options_index);
    script_get_bool(&options, "ground_only", &def.ground_only);
    karst_bool force = false;
    if (!base) script_get_bool(&options, "force", &force);
    if (!base) script_get_bool(&options, "salvage", &def.salvage);
    script_end(&options);
    SCRIPT_TRY(lua, karst_world_save(world, path, &def, force != 0, &error));
    if (base) return 0;

    // From now on its art is looked for where it will be when the file is opened.
    size_t length = strlen(path);
    while (length && path[length - 1] != '/' && path[length - 1] != LUA_DIRSEP[0]) length--;
    SCRIPT_TRY(lua, karst_world_set_folder(world, lua_pushlstring(lua, path, length), &error));
    return 0;
}

static int save(lua_State *lua) {
    return save_against(lua, NULL, 3);
}

static int save_in_place(lua_State *lua) {
    karst_world *world = script_self(lua);
    const script_options none = script_begin(lua, 2);
    script_end(&none);
    karst_save_def def = karst_save_def_default();
    def.progress = script_progress(lua);
    SCRIPT_TRY(lua, karst_world_save_in_place(world, &def, &error));
    return 0;
}

static int save_changes(lua_State *lua) {
    script_self(lua);
    return save_against(lua, karst_world_snapshot(script_to_world(lua, 3, "base")), 4);
}

static int load_kind(lua_State *lua, karst_file_kind kind) {
    karst_world *world = script_self(lua);
    const char *path = script_to_text(lua, 2, "path");
    karst_load_def def = karst_load_def_default();
    def.kind = kind;
    def.progress = script_progress(lua);
    script_options options = script_begin(lua, 3);
    script_get_bool(&options, "ground_only", &def.ground_only);
    const int base = kind == KARST_FILE_CHANGES ? script_field(&options, "base") : 0;
    if (base) def.base = karst_world_snapshot(script_to_world(lua, base, "base"));
    script_end(&options);
    SCRIPT_TRY(lua, karst_world_load(world, path, &def, &error));
    return 0;
}

static int load(lua_State *lua) {
    return load_kind(lua, KARST_FILE_WORLD);
}

static int load_changes(lua_State *lua) {
    return load_kind(lua, KARST_FILE_CHANGES);
}

static int set_data(lua_State *lua) {
    karst_world *world = script_self(lua);
    const char *name = script_to_text(lua, 2, "name");
    if (lua_isnil(lua, 3)) {
        SCRIPT_TRY(lua, karst_world_remove_data(world, name, &error));
        return 0;
    }
    if (lua_type(lua, 3) != LUA_TSTRING)
        script_fail(lua, "data must be a string, or nil to remove it");
    size_t bytes;
    const char *data = lua_tolstring(lua, 3, &bytes);
    SCRIPT_TRY(lua, karst_world_set_data(world, name, data, bytes, &error));
    return 0;
}

static int get_data(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    size_t bytes;
    const char *data = karst_snapshot_data(snapshot, script_to_text(lua, 2, "name"), &bytes);
    if (data)
        lua_pushlstring(lua, data, bytes);
    else
        lua_pushnil(lua);
    return 1;
}

static void take_name(void *list, const char *name, const void *data, size_t bytes) {
    (void)data, (void)bytes;
    script_list_add(list, (const void *)&name);
}

static void release_snapshot(void *held) {
    karst_snapshot_release(held);
}

static int data_names(lua_State *lua) {
    void **held = script_guard(lua, release_snapshot);
    const karst_snapshot *snapshot = karst_snapshot_retain(script_snapshot(lua));
    *held = (void *)snapshot;
    script_list list = script_list_begin(lua, sizeof(const char *));
    karst_snapshot_list_data(snapshot, take_name, &list);
    const char **names = script_list_end(lua, &list);
    if (names) qsort((void *)names, list.count, sizeof *names, words_compare);
    lua_newtable(lua);
    for (size_t i = 0; names && i < list.count; i++) {
        lua_pushstring(lua, names[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

void bind_save(lua_State *lua) {
    static const luaL_Reg functions[] = {{"open", open_world}, {"check", check}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"save", save},
                                       {"save_in_place", save_in_place},
                                       {"load", load},
                                       {"save_changes", save_changes},
                                       {"load_changes", load_changes},
                                       {"set_data", set_data},
                                       {"data", get_data},
                                       {"data_names", data_names},
                                       {NULL, NULL}};
    script_add_functions(lua, functions);
    script_add_methods(lua, methods);
}
