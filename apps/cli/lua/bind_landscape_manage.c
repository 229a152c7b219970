// bind_landscape_manage.c: components, and the landscape's size, range and origin.
#include <karst/manage.h>

#include "lua/script.h"

// {x, z} for one component, or a rectangle of them.
static karst_rect to_components(lua_State *lua, int index) {
    if (!lua_istable(lua, index) || lua_rawlen(lua, index) != 2)
        return script_to_rect(lua, index, "components");
    lua_rawgeti(lua, index, 1);
    const int32_t x = script_to_integer(lua, lua_gettop(lua), "a component's x");
    lua_rawgeti(lua, index, 2);
    return (karst_rect){x, script_to_integer(lua, lua_gettop(lua), "a component's z"), 1, 1};
}

static int components(lua_State *lua) {
    script_push_rect(lua, karst_snapshot_components(script_snapshot(lua)));
    return 1;
}

static int component(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const int32_t x = script_to_integer(lua, 2, "x"), z = script_to_integer(lua, 3, "z");
    karst_component about = {.size = sizeof about};
    if (!karst_snapshot_component(snapshot, x, z, &about)) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    script_set_bool(lua, "selected", about.selected);
    script_set_bool(lua, "deleted", about.deleted);
    script_push_rect(lua, about.vertices);
    lua_setfield(lua, -2, "vertices");
    return 1;
}

static int component_at(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const double x = script_to_number(lua, 2, "x"), z = script_to_number(lua, 3, "z");
    const karst_rect found = karst_snapshot_component_at(snapshot, x, z);
    lua_pushinteger(lua, found.x);
    lua_pushinteger(lua, found.z);
    return 2;
}

static int select_components(lua_State *lua) {
    karst_world *world = script_self(lua);
    const bool selected = lua_isnoneornil(lua, 3) || script_to_bool(lua, 3, "selected");
    SCRIPT_TRY(lua, karst_world_select_components(world, to_components(lua, 2), selected, &error));
    return 0;
}

static int selection(lua_State *lua) {
    script_push_rect(lua, karst_snapshot_selection(script_snapshot(lua)));
    return 1;
}

static int clear_selection(lua_State *lua) {
    SCRIPT_TRY(lua, karst_world_clear_selection(script_self(lua), &error));
    return 0;
}

static int confine(lua_State *lua) {
    karst_world *world = script_self(lua);
    const bool confined = lua_isnoneornil(lua, 2) || script_to_bool(lua, 2, "confined");
    SCRIPT_TRY(lua, karst_world_confine(world, confined, &error));
    return 0;
}

static int is_confined(lua_State *lua) {
    lua_pushboolean(lua, karst_snapshot_is_confined(script_snapshot(lua)));
    return 1;
}

static int add_components(lua_State *lua) {
    karst_world *world = script_self(lua);
    SCRIPT_TRY(lua, karst_world_add_components(world, to_components(lua, 2), &error));
    return 0;
}

static int delete_components(lua_State *lua) {
    karst_world *world = script_self(lua);
    SCRIPT_TRY(lua, karst_world_delete_components(world, to_components(lua, 2), &error));
    return 0;
}

static int set_component_size(lua_State *lua) {
    karst_world *world = script_self(lua);
    const int32_t quads = script_to_integer(lua, 2, "section_quads");
    const int32_t sections = lua_isnoneornil(lua, 3) ? 1 : script_to_integer(lua, 3, "sections");
    SCRIPT_TRY(lua, karst_world_set_component_size(world, quads, sections, &error));
    return 0;
}

static int resample(lua_State *lua) {
    karst_world *world = script_self(lua);
    const int32_t width = script_to_integer(lua, 2, "width");
    const int32_t height = lua_isnoneornil(lua, 3) ? width : script_to_integer(lua, 3, "height");
    SCRIPT_TRY(lua, karst_world_resample(world, width, height, &error));
    return 0;
}

static int set_range(lua_State *lua) {
    karst_world *world = script_self(lua);
    const double low = script_to_number(lua, 2, "low"), high = script_to_number(lua, 3, "high");
    uint64_t clamped = 0;
    SCRIPT_TRY(lua, karst_world_set_range(world, low, high, &clamped, &error));
    lua_pushinteger(lua, (lua_Integer)clamped);
    return 1;
}

static int set_origin(lua_State *lua) {
    karst_world *world = script_self(lua);
    const double x = script_to_number(lua, 2, "x"), z = script_to_number(lua, 3, "z");
    SCRIPT_TRY(lua, karst_world_set_origin(world, x, z, &error));
    return 0;
}

void bind_landscape_manage(lua_State *lua) {
    static const luaL_Reg methods[] = {{"components", components},
                                       {"component", component},
                                       {"component_at", component_at},
                                       {"select_components", select_components},
                                       {"selection", selection},
                                       {"clear_selection", clear_selection},
                                       {"confine", confine},
                                       {"is_confined", is_confined},
                                       {"add_components", add_components},
                                       {"delete_components", delete_components},
                                       {"set_component_size", set_component_size},
                                       {"resample", resample},
                                       {"set_range", set_range},
                                       {"set_origin", set_origin},
                                       {NULL, NULL}};
    script_add_methods(lua, methods);
}
