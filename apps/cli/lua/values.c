// values.c: karst's values from Lua and back. Every refusal names the value and its right form.
#include <karst/materials.h>
#include <math.h>
#include <string.h>

#include "lua/script.h"
#include "words.h"

static _Noreturn void wrong_type(lua_State *lua, int index, const char *name, const char *form) {
    if (lua_isnoneornil(lua, index)) script_fail(lua, "%s is missing: give %s", name, form);
    if (lua_type(lua, index) == LUA_TNUMBER)
        script_fail(lua, "%s must be %s, not %g", name, form, lua_tonumber(lua, index));
    script_fail(lua, "%s must be %s, not a %s", name, form, luaL_typename(lua, index));
}

double script_to_number(lua_State *lua, int index, const char *name) {
    if (lua_type(lua, index) != LUA_TNUMBER) wrong_type(lua, index, name, "a number");
    const double value = lua_tonumber(lua, index);
    if (!isfinite(value)) wrong_type(lua, index, name, "a finite number");
    return value;
}

static lua_Integer to_whole(lua_State *lua, int index, const char *name) {
    int whole = 0;
    const lua_Integer value = lua_tointegerx(lua, index, &whole);
    if (lua_type(lua, index) != LUA_TNUMBER || !whole)
        wrong_type(lua, index, name, "a whole number");
    return value;
}

int32_t script_to_integer(lua_State *lua, int index, const char *name) {
    const lua_Integer value = to_whole(lua, index, name);
    if (value < INT32_MIN || value > INT32_MAX)
        script_fail(lua, "%s is %lld, which is out of range", name, (long long)value);
    return (int32_t)value;
}

size_t script_to_bytes(lua_State *lua, int index, const char *name) {
    const double bytes = script_to_number(lua, index, name);
    if (bytes < 0) script_fail(lua, "%s is %g, but must be 0 or more", name, bytes);
    return bytes < (double)SIZE_MAX ? (size_t)bytes : SIZE_MAX;
}

uint64_t script_to_seed(lua_State *lua, int index, const char *name) {
    return (uint64_t)to_whole(lua, index, name);
}

bool script_to_bool(lua_State *lua, int index, const char *name) {
    if (!lua_isboolean(lua, index)) wrong_type(lua, index, name, "true or false");
    return lua_toboolean(lua, index);
}

const char *script_to_text(lua_State *lua, int index, const char *name) {
    if (lua_type(lua, index) != LUA_TSTRING) wrong_type(lua, index, name, "a string");
    size_t length;
    const char *text = lua_tolstring(lua, index, &length);
    if (strlen(text) != length) script_fail(lua, "%s holds a zero byte", name);
    return text;
}

int32_t script_to_choice(lua_State *lua, int index, const char *name, const char *const *choices) {
    const char *text = script_to_text(lua, index, name);
    const int32_t choice = words_find(choices, text);
    if (choice < 0)
        script_fail(lua, "%s is '%s', but must be one of %s", name, text,
                    words_join(choices, ", ").text);
    return choice;
}

int32_t script_to_material(lua_State *lua, int index, const char *name) {
    const char *text = script_to_text(lua, index, name);
    const int32_t id = karst_snapshot_find_material(script_snapshot(lua), text);
    if (!id) script_fail(lua, "%s is '%s', but the world has no such material", name, text);
    return id;
}

static size_t count_keys(lua_State *lua, int table) {
    size_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) count++;
    return count;
}

static void read_numbers(lua_State *lua, int index, const char *name, const char *form,
                         double *numbers, size_t count, bool finite) {
    index = lua_absindex(lua, index);
    if (!lua_istable(lua, index)) wrong_type(lua, index, name, form);
    if (count_keys(lua, index) != count) script_fail(lua, "%s must be %s", name, form);
    for (size_t i = 0; i < count; i++) {
        if (lua_rawgeti(lua, index, (lua_Integer)i + 1) != LUA_TNUMBER)
            script_fail(lua, "%s must be %s, a list of %zu numbers", name, form, count);
        numbers[i] = lua_tonumber(lua, -1);
        lua_pop(lua, 1);
        if (isnan(numbers[i]) || (finite && isinf(numbers[i])))
            script_fail(lua, "%s holds %g, which is not a finite number", name, numbers[i]);
    }
}

void script_to_numbers(lua_State *lua, int index, const char *name, const char *form,
                       double *numbers, size_t count) {
    read_numbers(lua, index, name, form, numbers, count, true);
}

static karst_point read_point(lua_State *lua, int index, const char *name, bool finite) {
    double v[3];
    read_numbers(lua, index, name, "{x, y, z}", v, 3, finite);
    return (karst_point){v[0], v[1], v[2]};
}

void *script_to_wholes(lua_State *lua, int index, const char *name, size_t count, size_t bytes) {
    const lua_Integer most = bytes == 1 ? UINT8_MAX : UINT16_MAX;
    index = lua_absindex(lua, index);
    if (!lua_istable(lua, index) || lua_rawlen(lua, index) != count)
        script_fail(lua, "%s must be a list of %zu numbers", name, count);
    void *values = script_scratch(lua, count, bytes);
    for (size_t i = 0; i < count; i++, lua_pop(lua, 1)) {
        int whole = 0;
        const bool number = lua_rawgeti(lua, index, (lua_Integer)i + 1) == LUA_TNUMBER;
        const lua_Integer value = lua_tointegerx(lua, -1, &whole);
        if (!number || !whole || value < 0 || value > most)
            script_fail(lua, "%s[%zu] must be a whole number from 0 to %d", name, i + 1, (int)most);
        if (bytes == 1)
            ((uint8_t *)values)[i] = (uint8_t)value;
        else
            ((uint16_t *)values)[i] = (uint16_t)value;
    }
    return values;
}

karst_point script_to_point(lua_State *lua, int index, const char *name) {
    return read_point(lua, index, name, true);
}

script_map_point script_to_map_point(lua_State *lua, int index, const char *name) {
    double v[2];
    script_to_numbers(lua, index, name, "{x, z}", v, 2);
    return (script_map_point){v[0], v[1]};
}

karst_box script_to_box(lua_State *lua, int index, const char *name) {
    if (!lua_istable(lua, index)) wrong_type(lua, index, name, "{min=, max=}");
    script_options sides = script_begin(lua, index);
    script_require(&sides, "min");
    script_require(&sides, "max");
    script_end(&sides);
    const karst_point min = read_point(lua, script_field(&sides, "min"), "min", false);
    const karst_point max = read_point(lua, script_field(&sides, "max"), "max", false);
    lua_pop(lua, 2);
    if (min.x > max.x || min.y > max.y || min.z > max.z)
        script_fail(lua, "%s has its min above its max", name);
    return (karst_box){min, max};
}

karst_rect script_to_rect(lua_State *lua, int index, const char *name) {
    static const char *const keys[] = {"x", "z", "width", "height"};
    static const char form[] = "{x=, z=, width=, height=}";
    index = lua_absindex(lua, index);
    if (!lua_istable(lua, index)) wrong_type(lua, index, name, form);
    int32_t v[4] = {0};
    if (lua_rawlen(lua, index) > 0) {
        if (count_keys(lua, index) != 4) script_fail(lua, "%s must be %s", name, form);
        for (int i = 0; i < 4; i++) {
            lua_rawgeti(lua, index, i + 1);
            v[i] = script_to_integer(lua, -1, keys[i]);
            lua_pop(lua, 1);
        }
    } else {
        script_options sides = script_begin(lua, index);
        for (int i = 0; i < 4; i++) {
            script_require(&sides, keys[i]);
            script_get_integer(&sides, keys[i], &v[i]);
        }
        script_end(&sides);
    }
    if (v[2] < 0 || v[3] < 0) script_fail(lua, "%s has a negative width or height", name);
    return (karst_rect){v[0], v[1], v[2], v[3]};
}

static size_t count_points(lua_State *lua, int list, const char *name) {
    if (!lua_istable(lua, list)) wrong_type(lua, list, name, "a list of points");
    const size_t count = (size_t)lua_rawlen(lua, list);
    if (count == 0 || count != count_keys(lua, list))
        script_fail(lua, "%s must be a list of one or more points", name);
    return count;
}

// Pushes one item of a list and then its name for errors.
static const char *push_item(lua_State *lua, int list, const char *name, size_t i) {
    lua_rawgeti(lua, list, (lua_Integer)i + 1);
    return lua_pushfstring(lua, "%s[%I]", name, (lua_Integer)i + 1);
}

script_map_point *script_to_map_points(lua_State *lua, int index, const char *name, size_t *count) {
    index = lua_absindex(lua, index);
    *count = count_points(lua, index, name);
    script_map_point *points = script_scratch(lua, *count, sizeof *points);
    for (size_t i = 0; i < *count; i++, lua_pop(lua, 2))
        points[i] = script_to_map_point(lua, -2, push_item(lua, index, name, i));
    return points;
}

void script_push_numbers(lua_State *lua, const double *numbers, size_t count) {
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(lua, numbers[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

void script_push_wholes(lua_State *lua, const void *values, size_t count, size_t bytes) {
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushinteger(lua,
                        bytes == 1 ? ((const uint8_t *)values)[i] : ((const uint16_t *)values)[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

void script_push_point(lua_State *lua, karst_point point) {
    script_push_numbers(lua, (const double[]){point.x, point.y, point.z}, 3);
}

void script_push_box(lua_State *lua, karst_box box) {
    lua_createtable(lua, 0, 2);
    script_set_point(lua, "min", box.min);
    script_set_point(lua, "max", box.max);
}

void script_push_rect(lua_State *lua, karst_rect rect) {
    lua_createtable(lua, 0, 4);
    script_set_integer(lua, "x", rect.x);
    script_set_integer(lua, "z", rect.z);
    script_set_integer(lua, "width", rect.width);
    script_set_integer(lua, "height", rect.height);
}

void script_push_material(lua_State *lua, int32_t id) {
    karst_material material = karst_material_default();
    const bool found = karst_snapshot_material(script_snapshot(lua), id, &material);
    lua_pushstring(lua, found ? material.name : NULL);
}

void script_set_number(lua_State *lua, const char *key, double value) {
    lua_pushnumber(lua, value);
    lua_setfield(lua, -2, key);
}

void script_set_integer(lua_State *lua, const char *key, int64_t value) {
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, key);
}

void script_set_bool(lua_State *lua, const char *key, bool value) {
    lua_pushboolean(lua, value);
    lua_setfield(lua, -2, key);
}

void script_set_text(lua_State *lua, const char *key, const char *value) {
    lua_pushstring(lua, value);
    lua_setfield(lua, -2, key);
}

void script_set_point(lua_State *lua, const char *key, karst_point value) {
    script_push_point(lua, value);
    lua_setfield(lua, -2, key);
}
