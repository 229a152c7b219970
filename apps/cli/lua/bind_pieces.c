// bind_pieces.c: ground that is cut loose and put back, and the reports that list it.
#include "lua/bind_pieces.h"

void script_set_materials(lua_State *lua, const double volumes[256], double sign) {
    lua_newtable(lua);
    for (int32_t id = 1; id < 256; id++) {
        if (volumes[id] == 0.0) continue;
        script_push_material(lua, id);
        if (lua_isnil(lua, -1)) {
            lua_pop(lua, 1);
            lua_pushinteger(lua, id);
        }
        lua_pushnumber(lua, sign * volumes[id]);
        lua_rawset(lua, -3);
    }
    lua_setfield(lua, -2, "materials");
}

static void set_numbers(lua_State *lua, const char *key, const double *numbers, size_t count) {
    script_push_numbers(lua, numbers, count);
    lua_setfield(lua, -2, key);
}

// Sets `key` to lists of `vertices` and `triangles`, as a modifier takes them.
static void set_shape(lua_State *lua, const char *key, const karst_mesh *mesh) {
    lua_createtable(lua, 0, 2);
    lua_createtable(lua, (int)mesh->vertex_count, 0);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float *at = mesh->positions + 3 * i;
        script_push_point(lua, (karst_point){at[0], at[1], at[2]});
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_setfield(lua, -2, "vertices");
    lua_createtable(lua, (int)(mesh->index_count / 3), 0);
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        lua_createtable(lua, 3, 0);
        for (uint32_t k = 0; k < 3; k++) {
            lua_pushinteger(lua, (lua_Integer)karst_mesh_index(mesh, 3 * t + k) + 1);
            lua_rawseti(lua, -2, (lua_Integer)k + 1);
        }
        lua_rawseti(lua, -2, (lua_Integer)t + 1);
    }
    lua_setfield(lua, -2, "triangles");
    lua_setfield(lua, -2, key);
}

void script_push_piece(lua_State *lua, const karst_piece *piece) {
    lua_newtable(lua);
    script_set_number(lua, "volume", piece->volume_m3);
    script_set_materials(lua, piece->material_m3, 1.0);
    script_set_point(lua, "center", piece->center);
    set_numbers(lua, "inertia", piece->inertia, 9);
    script_set_point(lua, "moments", piece->moments);
    set_numbers(lua, "axes", piece->axes, 4);
    set_shape(lua, "mesh", piece->mesh);
    const karst_mesh hull = {.vertex_count = (uint32_t)piece->hull_point_count,
                             .index_count = 3 * (uint32_t)piece->hull_triangle_count,
                             .index_bytes = sizeof *piece->hull_triangles,
                             .indices = piece->hull_triangles,
                             .positions = piece->hull_points};
    set_shape(lua, "hull", &hull);

    lua_newtable(lua);
    for (size_t i = 0; i < piece->plant_count; i++) {
        script_push_plant(lua, script_snapshot(lua), &piece->plants[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_setfield(lua, -2, "plants");
    lua_pushlstring(lua, piece->data, piece->bytes);
    lua_setfield(lua, -2, "data");
}

void script_push_pieces(lua_State *lua, const karst_piece *const *pieces, size_t count) {
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        script_push_piece(lua, pieces[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

int script_push_report(lua_State *lua, const karst_edit_report *report, double sign) {
    lua_newtable(lua);
    script_set_number(lua, "volume", sign * report->change_m3 + 0.0);
    script_set_integer(lua, "samples", (int64_t)report->samples);
    script_set_integer(lua, "bricks", (int64_t)report->bricks);
    script_set_materials(lua, report->material_change_m3, sign);
    script_push_pieces(lua, report->pieces, report->piece_count);
    lua_setfield(lua, -2, "pieces");
    return 1;
}

double script_get_detach(script_options *options) {
    karst_detach_def def = {.detach_m3 = 0.0};
    script_get_params(options, (karst_params){karst_detach_params().items, 1}, &def);
    return def.detach_m3;
}

static int detach(lua_State *lua) {
    karst_world *world = script_self(lua);
    karst_detach_def def = karst_detach_def_default();
    script_options options = script_begin(lua, 2);
    script_get_params(&options, karst_detach_params(), &def);
    const int since = script_field(&options, "since");
    if (since) def.since = karst_world_snapshot(script_to_world(lua, since, "since"));
    def.region = script_get_region(&options);
    script_end(&options);
    karst_edit_report report = {.size = sizeof report};
    SCRIPT_TRY(lua, karst_world_detach(world, &def, &report, &error));
    return script_push_report(lua, &report, -1.0);
}

static int auto_detach(lua_State *lua) {
    karst_world *world = script_self(lua);
    const bool any = lua_type(lua, 2) == LUA_TNUMBER && lua_tonumber(lua, 2) == HUGE_VAL;
    const double detach_m3 = any ? HUGE_VAL : script_to_number(lua, 2, "detach");
    SCRIPT_TRY(lua, karst_world_auto_detach(world, detach_m3, &error));
    return 0;
}

const char *script_to_piece_data(lua_State *lua, int index, size_t *bytes) {
    if (lua_istable(lua, index)) {
        lua_getfield(lua, index, "data");
        lua_replace(lua, index);
    }
    if (lua_type(lua, index) != LUA_TSTRING) script_fail(lua, "give a piece, or its data");
    return lua_tolstring(lua, index, bytes);
}

static int place_piece(lua_State *lua) {
    karst_world *world = script_self(lua);
    size_t bytes;
    const char *data = script_to_piece_data(lua, 2, &bytes);
    karst_place_piece_def def = karst_place_piece_def_default((karst_point){0.0, 0.0, 0.0});
    script_options options = script_begin(lua, 3);
    script_require(&options, "at");
    script_get_params(&options, karst_place_piece_params(), &def);
    const int rotation = script_field(&options, "rotation");
    if (rotation) script_to_numbers(lua, rotation, "rotation", "{x, y, z, w}", def.rotation, 4);
    script_end(&options);
    karst_edit_report report = {.size = sizeof report};
    SCRIPT_TRY(lua, karst_world_place_piece(world, data, bytes, &def, &report, &error));
    script_push_report(lua, &report, 1.0);
    script_set_number(lua, "left", report.left);
    return 1;
}

static int add_to_list(lua_State *lua) {
    script_push_piece(lua, lua_touserdata(lua, 3));
    lua_rawseti(lua, 2, (lua_Integer)lua_rawlen(lua, 2) + 1);
    return 0;
}

// The list is on top of the stack. Lua's errors must not jump out of a callback.
static karst_result collect(void *user, const karst_piece *piece, karst_error *error) {
    lua_State *lua = user;
    lua_pushcfunction(lua, add_to_list);
    lua_pushvalue(lua, 1);
    lua_pushvalue(lua, -3);
    lua_pushlightuserdata(lua, (void *)piece);
    return lua_pcall(lua, 3, 0, 0) == LUA_OK
               ? KARST_OK
               : karst_error_set(error, KARST_ERR_MEMORY, "out of memory");
}

static int read_pieces(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    size_t bytes;
    const char *data = script_to_piece_data(lua, 2, &bytes);
    lua_newtable(lua);
    SCRIPT_TRY(lua, karst_snapshot_read_pieces(snapshot, data, bytes, collect, lua, &error));
    return 1;
}

static int take_pieces(lua_State *lua) {
    karst_world *world = script_self(lua);
    lua_newtable(lua);
    SCRIPT_TRY(lua, karst_world_take_pieces(world, collect, lua, &error));
    return 1;
}

void bind_pieces(lua_State *lua) {
    static const luaL_Reg methods[] = {{"detach", detach},           {"auto_detach", auto_detach},
                                       {"take_pieces", take_pieces}, {"place_piece", place_piece},
                                       {"read_pieces", read_pieces}, {NULL, NULL}};
    script_add_methods(lua, methods);
}
