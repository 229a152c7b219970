// bind_rubble.c: pieces that tumble over the ground, and become ground again where they rest.
#include <karst/rubble.h>

#include "lua/bind_pieces.h"

#define RUBBLE "karst.rubble"

static karst_rubble *self(lua_State *lua) {
    return script_object(lua, RUBBLE);
}

static uint64_t piece_id(lua_State *lua) {
    return (uint64_t)script_to_integer(lua, 2, "id");
}

static int add(lua_State *lua) {
    karst_rubble *rubble = self(lua);
    const karst_snapshot *snapshot = karst_world_snapshot(script_to_world(lua, 2, "world"));
    size_t bytes;
    const char *data = script_to_piece_data(lua, 3, &bytes);
    uint64_t id = 0;
    SCRIPT_TRY(lua, karst_rubble_add(rubble, snapshot, data, bytes, &id, &error));
    lua_pushinteger(lua, (lua_Integer)id);
    return 1;
}

static int remove_piece(lua_State *lua) {
    karst_rubble *rubble = self(lua);
    lua_pushboolean(lua, karst_rubble_remove(rubble, piece_id(lua)));
    return 1;
}

static int update(lua_State *lua) {
    karst_rubble *rubble = self(lua);
    karst_world *world = script_to_world(lua, 2, "world");
    const karst_snapshot *shown =
        lua_isnoneornil(lua, 3) ? NULL : karst_world_snapshot(script_to_world(lua, 3, "shown"));
    const double seconds = script_to_number(lua, 4, "seconds");
    SCRIPT_TRY(lua, karst_rubble_update(rubble, world, shown, seconds, &error));
    return 0;
}

static int get_pose(lua_State *lua) {
    const karst_rubble *rubble = self(lua);
    karst_rubble_pose pose = {.size = sizeof pose};
    if (!karst_rubble_get_pose(rubble, piece_id(lua), &pose)) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    script_set_point(lua, "at", pose.at);
    script_push_numbers(lua, pose.rotation, 4);
    lua_setfield(lua, -2, "rotation");
    script_set_bool(lua, "visible", pose.visible);
    script_set_bool(lua, "landed", pose.landed);
    return 1;
}

static int count(lua_State *lua) {
    lua_pushinteger(lua, (lua_Integer)karst_rubble_count(self(lua)));
    return 1;
}

static void destroy(void *rubble) {
    karst_rubble_destroy(rubble);
}

static int make(lua_State *lua) {
    karst_rubble_def def = karst_rubble_def_default();
    script_options options = script_begin(lua, 1);
    script_get_params(&options, karst_rubble_params(), &def);
    script_end(&options);
    void **held = script_push_object(lua, RUBBLE, destroy);
    karst_rubble *rubble;
    SCRIPT_TRY(lua, karst_rubble_create(script_context(lua), &def, &rubble, &error));
    *held = rubble;
    return 1;
}

void bind_rubble(lua_State *lua) {
    static const luaL_Reg functions[] = {{"rubble", make}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"add", add},       {"remove", remove_piece},
                                       {"update", update}, {"pose", get_pose},
                                       {"count", count},   {NULL, NULL}};
    script_add_type(lua, RUBBLE, methods);
    script_add_functions(lua, functions);
}
