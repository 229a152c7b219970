// bind_look.c: the tint, the sky, and the folder of the world's art.
#include <karst/sky.h>
#include <karst/tint.h>

#include "lua/bind_landscape.h"

static size_t tint_bytes(karst_rect rect) {
    return 3 * (size_t)rect.width * (size_t)rect.height;
}

static int read_tint(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const karst_rect rect = landscape_to_rect(lua, snapshot, 2, false);
    uint8_t *tint = script_scratch(lua, tint_bytes(rect), 1);
    SCRIPT_TRY(lua, karst_snapshot_read_tint(snapshot, rect, tint, &error));
    script_push_wholes(lua, tint, tint_bytes(rect), 1);
    return 1;
}

static int write_tint(lua_State *lua) {
    const karst_rect rect = landscape_to_rect(lua, script_snapshot(lua), 2, false);
    const uint8_t *tint = script_to_wholes(lua, 3, "tint", tint_bytes(rect), 1);
    SCRIPT_TRY(lua, karst_world_write_tint(script_self(lua), rect, tint, &error));
    return 0;
}

static int clear_tint(lua_State *lua) {
    SCRIPT_TRY(lua, karst_world_clear_tint(script_self(lua), &error));
    return 0;
}

static int has_tint(lua_State *lua) {
    lua_pushboolean(lua, karst_snapshot_has_tint(script_snapshot(lua)));
    return 1;
}

static int tint_at(lua_State *lua) {
    float rgb[3];
    karst_snapshot_tint_at(script_snapshot(lua), script_to_point(lua, 2, "point"), rgb);
    script_push_numbers(lua, (const double[]){rgb[0], rgb[1], rgb[2]}, 3);
    return 1;
}

static int get_sky(lua_State *lua) {
    karst_sky sky = karst_sky_default();
    karst_snapshot_sky(script_snapshot(lua), &sky);
    script_push_params(lua, karst_sky_params(), &sky);
    return 1;
}

static int set_sky(lua_State *lua) {
    karst_sky sky = karst_sky_default();
    karst_snapshot_sky(script_snapshot(lua), &sky);
    script_options options = script_begin(lua, 2);
    script_get_params(&options, karst_sky_params(), &sky);
    script_end(&options);
    SCRIPT_TRY(lua, karst_world_set_sky(script_self(lua), &sky, &error));
    return 0;
}

static int get_folder(lua_State *lua) {
    lua_pushstring(lua, karst_snapshot_folder(script_snapshot(lua)));
    return 1;
}

static int set_folder(lua_State *lua) {
    karst_world *world = script_self(lua);
    const char *folder = script_to_text(lua, 2, "folder");
    SCRIPT_TRY(lua, karst_world_set_folder(world, folder, &error));
    return 0;
}

void bind_look(lua_State *lua) {
    static const luaL_Reg methods[] = {{"read_tint", read_tint},   {"write_tint", write_tint},
                                       {"clear_tint", clear_tint}, {"has_tint", has_tint},
                                       {"tint_at", tint_at},       {"sky", get_sky},
                                       {"set_sky", set_sky},       {"folder", get_folder},
                                       {"set_folder", set_folder}, {NULL, NULL}};
    script_add_methods(lua, methods);
}
