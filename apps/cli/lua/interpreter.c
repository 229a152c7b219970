// interpreter.c: the Lua state, the `karst` table, world handles, and errors that leak nothing.
#include "lua/interpreter.h"

#include <karst/paging.h>
#include <lualib.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lua/script.h"

#define WORLD_TYPE "karst.world"
#define GUARD_TYPE "karst.guard"
#define METHODS "karst.methods"
#define FUNCTIONS "karst.functions"

// Lua cannot see a world's memory, so each new one counts as this much garbage.
#define WORLD_KILOBYTES 4096

typedef struct object {
    void *held;
    void (*release)(void *held);
} object;

static const script_def **def_of(lua_State *lua) {
    return lua_getextraspace(lua);
}

karst_context *script_context(lua_State *lua) {
    return (*def_of(lua))->context;
}

karst_progress script_progress(lua_State *lua) {
    return (*def_of(lua))->progress;
}

uint64_t *script_memory(lua_State *lua) {
    return (*def_of(lua))->memory_bytes;
}

_Noreturn void script_fail(lua_State *lua, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const int call = lua_upvalueindex(1);
    const char *name = lua_type(lua, call) == LUA_TSTRING ? lua_tostring(lua, call) : NULL;
    for (;;) luaL_error(lua, "%s%s%s", name ? name : "", name ? ": " : "", message);
}

// No call gives a script what it made of ground that could not be read.
static int call_and_check(lua_State *lua) {
    const int results = lua_tocfunction(lua, lua_upvalueindex(2))(lua);
    SCRIPT_TRY(lua, karst_context_check_reads(script_context(lua), &error));
    return results;
}

// Each call keeps its own name as an upvalue, since Lua does not know it under pcall.
// They go into the table on top of the stack, which is popped.
static void add_calls(lua_State *lua, const luaL_Reg *calls) {
    for (; calls->name; calls++) {
        if (lua_getfield(lua, -1, calls->name) != LUA_TNIL)
            script_fail(lua, "two bindings define %s", calls->name);
        lua_pop(lua, 1);
        lua_pushstring(lua, calls->name);
        lua_pushcfunction(lua, calls->func);
        lua_pushcclosure(lua, call_and_check, 2);
        lua_setfield(lua, -2, calls->name);
    }
    lua_pop(lua, 1);
}

void script_add_methods(lua_State *lua, const luaL_Reg *methods) {
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, METHODS);
    add_calls(lua, methods);
}

void script_add_functions(lua_State *lua, const luaL_Reg *functions) {
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, FUNCTIONS);
    add_calls(lua, functions);
}

static karst_world *world_at(lua_State *lua, int index) {
    karst_world **handle = luaL_testudata(lua, index, WORLD_TYPE);
    return handle ? *handle : NULL;
}

karst_world *script_to_world(lua_State *lua, int index, const char *name) {
    karst_world *world = world_at(lua, index);
    if (!world) script_fail(lua, "%s must be a world, not %s", name, luaL_typename(lua, index));
    return world;
}

karst_world *script_self(lua_State *lua) {
    karst_world *world = world_at(lua, 1);
    if (!world) script_fail(lua, "call this on a world, with a colon");
    karst_world_set_progress(world, script_progress(lua));
    return world;
}

const karst_snapshot *script_snapshot(lua_State *lua) {
    return karst_world_snapshot(script_self(lua));
}

karst_world **script_push_world(lua_State *lua) {
    lua_gc(lua, LUA_GCSTEP, WORLD_KILOBYTES);
    karst_world **handle = lua_newuserdatauv(lua, sizeof *handle, 0);
    *handle = NULL;
    luaL_setmetatable(lua, WORLD_TYPE);
    return handle;
}

static int collect_world(lua_State *lua) {
    karst_world **handle = luaL_checkudata(lua, 1, WORLD_TYPE);
    karst_world_destroy(*handle);
    *handle = NULL;
    return 0;
}

void *script_scratch(lua_State *lua, size_t count, size_t item_bytes) {
    if (item_bytes && count > SIZE_MAX / 2 / item_bytes) script_fail(lua, "out of memory");
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    return memset(lua_newuserdatauv(lua, count * item_bytes, 0), 0, count * item_bytes);
}

static int release_object(lua_State *lua) {
    object *ending = luaL_checkudata(lua, 1, lua_tostring(lua, lua_upvalueindex(1)));
    if (ending->held) ending->release(ending->held);
    ending->held = NULL;
    return 0;
}

void script_add_type(lua_State *lua, const char *type, const luaL_Reg *methods) {
    static const luaL_Reg lifetime[] = {
        {"__close", release_object}, {"__gc", release_object}, {NULL, NULL}};
    luaL_newmetatable(lua, type);
    lua_pushstring(lua, type);
    luaL_setfuncs(lua, lifetime, 1);
    luaL_getsubtable(lua, -1, "__index");
    add_calls(lua, methods);
    lua_pop(lua, 1);
}

void **script_push_object(lua_State *lua, const char *type, void (*release)(void *held)) {
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    object *made = lua_newuserdatauv(lua, sizeof *made, 1);
    *made = (object){NULL, release};
    luaL_setmetatable(lua, type);
    return &made->held;
}

void *script_test_object(lua_State *lua, int index, const char *type) {
    const object *found = luaL_testudata(lua, index, type);
    return found ? found->held : NULL;
}

void *script_object(lua_State *lua, const char *type) {
    void *held = script_test_object(lua, 1, type);
    if (!held) script_fail(lua, "call this on an open %s, with a colon", type);
    return held;
}

// A coroutine that fails closes nothing, so a guard also lets go when it is collected.
void **script_guard(lua_State *lua, void (*release)(void *held)) {
    void **held = script_push_object(lua, GUARD_TYPE, release);
    lua_toclose(lua, -1);
    return held;
}

static void open_karst(lua_State *lua) {
    script_add_type(lua, GUARD_TYPE, (const luaL_Reg[]){{NULL, NULL}});
    luaL_newmetatable(lua, WORLD_TYPE);
    lua_pushcfunction(lua, collect_world);
    lua_setfield(lua, -2, "__gc");
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, METHODS);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 1);

    luaL_getsubtable(lua, LUA_REGISTRYINDEX, FUNCTIONS);
    script_set_text(lua, "version", karst_version());
    lua_setglobal(lua, "karst");
#define SCRIPT_BINDING(name) name(lua);
#include "bindings.inc"
#undef SCRIPT_BINDING
}

// Lets `require` find the modules beside the script, wherever it is run from.
static void search_beside(lua_State *lua, const char *path) {
    size_t folder = strlen(path);
    while (folder > 0 && path[folder - 1] != '/' && path[folder - 1] != LUA_DIRSEP[0]) folder--;
    lua_getglobal(lua, "package");
    lua_pushlstring(lua, path, folder);
    lua_pushliteral(lua, "?.lua;");
    lua_getfield(lua, -3, "path");
    lua_concat(lua, 3);
    lua_setfield(lua, -2, "path");
    lua_pop(lua, 1);
}

static int run_protected(lua_State *lua) {
    const script_def *def = *def_of(lua);
    luaL_openlibs(lua);
    open_karst(lua);
    if (def->path) search_beside(lua, def->path);

    // Text only: Lua does not check compiled chunks, and a damaged one could crash it.
    const int status = def->path ? luaL_loadfilex(lua, def->path, "t")
                                 : luaL_loadbufferx(lua, def->code, strlen(def->code), "=-e", "t");
    if (status != LUA_OK) return lua_error(lua);

    const int count = (int)def->argument_count;
    luaL_checkstack(lua, count + 2, "too many arguments");
    lua_createtable(lua, count, 1);
    lua_pushstring(lua, def->path ? def->path : "-e");
    lua_rawseti(lua, -2, 0);
    for (int i = 0; i < count; i++) {
        lua_pushstring(lua, def->arguments[i]);
        lua_rawseti(lua, -2, i + 1);
    }
    lua_setglobal(lua, "arg");
    for (int i = 0; i < count; i++) lua_pushstring(lua, def->arguments[i]);
    lua_call(lua, count, 0);
    return 0;
}

static int error_as_text(lua_State *lua) {
    luaL_tolstring(lua, 1, NULL);
    return 1;
}

karst_result script_run(const script_def *def, karst_error *error) {
    lua_State *lua = luaL_newstate();
    if (!lua) return karst_error_set(error, KARST_ERR_MEMORY, "out of memory");
    *def_of(lua) = def;
    lua_pushcfunction(lua, error_as_text);
    lua_pushcfunction(lua, run_protected);
    karst_result result = KARST_OK;
    if (lua_pcall(lua, 0, 0, 1) != LUA_OK)
        result = karst_error_set(error, KARST_ERR_STATE, "%s", lua_tostring(lua, -1));
    lua_close(lua);
    return result;
}
