// bind_place.c: where the world lies on a map.
#include <karst/place.h>

#include "lua/script.h"

static int get_place(lua_State *lua) {
    karst_place place = {.size = sizeof place};
    if (!karst_snapshot_place(script_snapshot(lua), &place)) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    script_set_text(lua, "crs", place.crs);
    script_push_numbers(lua, place.transform, 6);
    lua_setfield(lua, -2, "transform");
    return 1;
}

static int set_place(lua_State *lua) {
    karst_world *world = script_self(lua);
    karst_place place = {.size = sizeof place};
    script_options options = script_begin(lua, 2);
    script_require(&options, "transform");
    script_get_text(&options, "crs", &place.crs);
    const int transform = script_field(&options, "transform");
    if (transform)
        script_to_numbers(lua, transform, "transform", "six numbers", place.transform, 6);
    script_end(&options);
    SCRIPT_TRY(lua, karst_world_set_place(world, &place, &error));
    return 0;
}

static int clear_place(lua_State *lua) {
    SCRIPT_TRY(lua, karst_world_set_place(script_self(lua), NULL, &error));
    return 0;
}

void bind_place(lua_State *lua) {
    static const luaL_Reg methods[] = {
        {"place", get_place}, {"set_place", set_place}, {"clear_place", clear_place}, {NULL, NULL}};
    script_add_methods(lua, methods);
}
