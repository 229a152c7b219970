// bind_landscape.c: the landscape's heights, paint, normals, holes and mask, as plain numbers.
#include "lua/bind_landscape.h"

#include <karst/erosion.h>
#include <karst/landscape.h>
#include <karst/layers.h>
#include <karst/manage.h>
#include <karst/materials.h>
#include <math.h>

#include "op_export.h"

static karst_world_info info_of(const karst_snapshot *snapshot) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(snapshot, &info);
    return info;
}

static size_t area_of(karst_rect rect) {
    return (size_t)rect.width * (size_t)rect.height;
}

karst_rect landscape_to_rect(lua_State *lua, const karst_snapshot *snapshot, int index,
                             bool quads) {
    karst_rect all = info_of(snapshot).vertices;
    all.width -= quads;
    all.height -= quads;
    const karst_rect rect = lua_isnoneornil(lua, index) ? all : script_to_rect(lua, index, "rect");
    if (rect.width < 0 || rect.height < 0 || rect.width > all.width || rect.height > all.height)
        script_fail(lua, "rect does not fit the landscape's %d by %d %s", (int)all.width,
                    (int)all.height, quads ? "quads" : "vertices");
    return rect;
}

void *landscape_to_values(lua_State *lua, int index, const char *name, karst_rect rect,
                          size_t bytes) {
    return script_to_wholes(lua, index, name, area_of(rect), bytes);
}

static int32_t nearest(double vertices, int32_t first, int32_t count) {
    return (int32_t)fmin(fmax(floor(vertices + 0.5), first), first + count - 1);
}

static int weights(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const double x = script_to_number(lua, 2, "x"), z = script_to_number(lua, 3, "z");
    const karst_world_info info = info_of(snapshot);
    const karst_rect all = info.vertices;
    const karst_rect at = {nearest((x - info.origin_x_m) / info.spacing_x_m, all.x, all.width),
                           nearest((z - info.origin_z_m) / info.spacing_z_m, all.z, all.height), 1,
                           1};
    lua_newtable(lua);
    for (int32_t id = 1; id < KARST_FIRST_BUILT; id++) {
        karst_material material = karst_material_default();
        if (!karst_snapshot_material(snapshot, id, &material)) continue;
        uint8_t weight = 0;
        SCRIPT_TRY(lua, karst_snapshot_read_weights(snapshot, at, id, &weight, &error));
        if (weight) script_set_integer(lua, material.name, weight);
    }
    return 1;
}

static int read_paint(lua_State *lua, karst_result (*read)(const karst_snapshot *, karst_rect,
                                                           int32_t, uint8_t *, karst_error *)) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const karst_rect rect = landscape_to_rect(lua, snapshot, 2, false);
    const int32_t material = script_to_material(lua, 3, "material");
    uint8_t *values = script_scratch(lua, area_of(rect), 1);
    SCRIPT_TRY(lua, read(snapshot, rect, material, values, &error));
    script_push_wholes(lua, values, area_of(rect), 1);
    return 1;
}

static int read_weights(lua_State *lua) {
    return read_paint(lua, karst_snapshot_read_weights);
}

static int read_base_weights(lua_State *lua) {
    return read_paint(lua, karst_snapshot_read_base_weights);
}

// In the order of their ids, since the order of a table's keys would change the rounding.
static int write_weights(lua_State *lua) {
    const karst_rect rect = landscape_to_rect(lua, script_snapshot(lua), 2, false);
    if (!lua_istable(lua, 3)) script_fail(lua, "weights must be a table such as {rock = list}");
    bool named[256] = {false};
    for (lua_pushnil(lua); lua_next(lua, 3); lua_pop(lua, 1))
        named[script_to_material(lua, lua_absindex(lua, -2), "each key of weights")] = true;
    int32_t materials[256];
    const uint8_t *values[256];
    size_t count = 0;
    for (int32_t id = 1; id < 256; id++) {
        if (!named[id]) continue;
        luaL_checkstack(lua, 8, NULL);
        script_push_material(lua, id);
        lua_rawget(lua, 3);
        materials[count] = id;
        values[count++] = landscape_to_values(lua, -1, "weights", rect, 1);
    }
    SCRIPT_TRY(lua,
               karst_world_write_weights(script_self(lua), rect, materials, values, count, &error));
    return 0;
}

static int paint_default(lua_State *lua) {
    SCRIPT_TRY(lua, karst_world_paint_default(script_self(lua), &error));
    return 0;
}

static int read_normals(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const karst_rect rect = landscape_to_rect(lua, snapshot, 2, false);
    float *normals = script_scratch(lua, area_of(rect), 3 * sizeof *normals);
    SCRIPT_TRY(lua, karst_snapshot_read_normals(snapshot, rect, normals, &error));
    lua_createtable(lua, (int)area_of(rect), 0);
    for (size_t i = 0; i < area_of(rect); i++, normals += 3) {
        script_push_point(lua, (karst_point){normals[0], normals[1], normals[2]});
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int push_floats(lua_State *lua, const float *values, size_t count) {
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(lua, values[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int read_overview(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const int32_t level = script_to_integer(lua, 2, "level");
    const karst_rect rect = script_to_rect(lua, 3, "rect");
    const int32_t material = lua_isnoneornil(lua, 4) ? 0 : script_to_material(lua, 4, "material");
    if (area_of(rect) > INT32_MAX) script_fail(lua, "rect holds more values than a list can");
    float *values = script_scratch(lua, area_of(rect), sizeof *values);
    SCRIPT_TRY(lua, karst_snapshot_read_overview(snapshot, level, rect, material, values, &error));
    return push_floats(lua, values, area_of(rect));
}

static int read_erosion(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const karst_erosion_map map =
        (karst_erosion_map)script_to_choice(lua, 2, "map", export_erosion_maps);
    const karst_rect rect = landscape_to_rect(lua, snapshot, 3, false);
    float *values = script_scratch(lua, area_of(rect), sizeof *values);
    SCRIPT_TRY(lua, karst_snapshot_read_erosion(snapshot, map, rect, values, &error));
    return push_floats(lua, values, area_of(rect));
}

static int clear_erosion(lua_State *lua) {
    SCRIPT_TRY(lua, karst_world_clear_erosion(script_self(lua), &error));
    return 0;
}

static int read_halves(lua_State *lua, karst_result (*read)(const karst_snapshot *, karst_rect,
                                                            uint16_t *, karst_error *)) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const karst_rect rect = landscape_to_rect(lua, snapshot, 2, false);
    uint16_t *heights = script_scratch(lua, area_of(rect), sizeof *heights);
    SCRIPT_TRY(lua, read(snapshot, rect, heights, &error));
    script_push_wholes(lua, heights, area_of(rect), sizeof *heights);
    return 1;
}

static int read_heights(lua_State *lua) {
    return read_halves(lua, karst_snapshot_read_heights);
}

static int read_base_heights(lua_State *lua) {
    return read_halves(lua, karst_snapshot_read_base_heights);
}

static int write_heights(lua_State *lua) {
    const karst_rect rect = landscape_to_rect(lua, script_snapshot(lua), 2, false);
    const uint16_t *heights = landscape_to_values(lua, 3, "heights", rect, sizeof *heights);
    SCRIPT_TRY(lua, karst_world_write_heights(script_self(lua), rect, heights, &error));
    return 0;
}

static int read_bytes(lua_State *lua, bool quads,
                      karst_result (*read)(const karst_snapshot *, karst_rect, uint8_t *,
                                           karst_error *)) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const karst_rect rect = landscape_to_rect(lua, snapshot, 2, quads);
    uint8_t *values = script_scratch(lua, area_of(rect), 1);
    SCRIPT_TRY(lua, read(snapshot, rect, values, &error));
    script_push_wholes(lua, values, area_of(rect), 1);
    return 1;
}

static int read_holes(lua_State *lua) {
    return read_bytes(lua, true, karst_snapshot_read_holes);
}

static int read_mask(lua_State *lua) {
    return read_bytes(lua, false, karst_snapshot_read_mask);
}

static int write_holes(lua_State *lua) {
    const karst_rect rect = landscape_to_rect(lua, script_snapshot(lua), 2, true);
    const uint8_t *holes = landscape_to_values(lua, 3, "holes", rect, 1);
    SCRIPT_TRY(lua, karst_world_write_holes(script_self(lua), rect, holes, &error));
    return 0;
}

static int write_mask(lua_State *lua) {
    const karst_rect rect = landscape_to_rect(lua, script_snapshot(lua), 2, false);
    const uint8_t *mask = landscape_to_values(lua, 3, "mask", rect, 1);
    SCRIPT_TRY(lua, karst_world_write_mask(script_self(lua), rect, mask, &error));
    return 0;
}

static int clear_mask(lua_State *lua) {
    SCRIPT_TRY(lua, karst_world_clear_mask(script_self(lua), &error));
    return 0;
}

void bind_landscape(lua_State *lua) {
    static const luaL_Reg methods[] = {{"weights", weights},
                                       {"read_weights", read_weights},
                                       {"write_weights", write_weights},
                                       {"paint_default", paint_default},
                                       {"read_normals", read_normals},
                                       {"read_heights", read_heights},
                                       {"write_heights", write_heights},
                                       {"read_base_heights", read_base_heights},
                                       {"read_base_weights", read_base_weights},
                                       {"read_overview", read_overview},
                                       {"read_holes", read_holes},
                                       {"write_holes", write_holes},
                                       {"read_mask", read_mask},
                                       {"write_mask", write_mask},
                                       {"clear_mask", clear_mask},
                                       {"read_erosion", read_erosion},
                                       {"clear_erosion", clear_erosion},
                                       {NULL, NULL}};
    script_add_methods(lua, methods);
}
