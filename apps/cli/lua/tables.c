// tables.c: reads a table of options, and remembers the keys asked for so as to refuse the rest.
#include "lua/script.h"
#include "words.h"

script_options script_begin(lua_State *lua, int index) {
    script_options options = {.lua = lua};
    if (lua_isnoneornil(lua, index)) return options;
    if (!lua_istable(lua, index))
        script_fail(lua, "options must be a table, not a %s", luaL_typename(lua, index));
    options.table = lua_absindex(lua, index);
    return options;
}

int script_field(script_options *options, const char *key) {
    lua_State *lua = options->lua;
    if (words_find(options->known, key) < 0) {
        // The last place stays NULL, to end the list.
        if (options->known_count + 1 == SCRIPT_MAX_KEYS) script_fail(lua, "too many options");
        options->known[options->known_count++] = key;
    }
    if (!options->table) return 0;
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_pushstring(lua, key);
    if (lua_rawget(lua, options->table) != LUA_TNIL) return lua_gettop(lua);
    lua_pop(lua, 1);
    return 0;
}

// Drops the value that script_field() pushed, if there was one.
static bool was_present(const script_options *options, int field) {
    if (field) lua_pop(options->lua, 1);
    return field != 0;
}

void script_require(script_options *options, const char *key) {
    if (!was_present(options, script_field(options, key)) && !options->missing)
        options->missing = key;
}

void script_end(const script_options *options) {
    lua_State *lua = options->lua;
    if (options->table) {
        for (lua_pushnil(lua); lua_next(lua, options->table); lua_pop(lua, 1)) {
            if (lua_type(lua, -2) == LUA_TSTRING &&
                words_find(options->known, lua_tostring(lua, -2)) >= 0)
                continue;
            script_fail(lua, "unknown key '%s'; the keys are %s", luaL_tolstring(lua, -2, NULL),
                        words_join(options->known, ", ").text);
        }
    }
    if (options->missing) script_fail(lua, "%s is missing", options->missing);
}

bool script_get_number(script_options *options, const char *key, double *value) {
    const int field = script_field(options, key);
    if (field) *value = script_to_number(options->lua, field, key);
    return was_present(options, field);
}

bool script_get_integer(script_options *options, const char *key, int32_t *value) {
    const int field = script_field(options, key);
    if (field) *value = script_to_integer(options->lua, field, key);
    return was_present(options, field);
}

bool script_get_seed(script_options *options, const char *key, uint64_t *value) {
    const int field = script_field(options, key);
    if (field) *value = script_to_seed(options->lua, field, key);
    return was_present(options, field);
}

bool script_get_bool(script_options *options, const char *key, karst_bool *value) {
    const int field = script_field(options, key);
    if (field) *value = script_to_bool(options->lua, field, key);
    return was_present(options, field);
}

bool script_get_text(script_options *options, const char *key, const char **value) {
    const int field = script_field(options, key);
    if (field) *value = script_to_text(options->lua, field, key); // The table keeps it alive.
    return was_present(options, field);
}

bool script_get_choice(script_options *options, const char *key, const char *const *choices,
                       int32_t *value) {
    const int field = script_field(options, key);
    if (field) *value = script_to_choice(options->lua, field, key, choices);
    return was_present(options, field);
}

bool script_get_material(script_options *options, const char *key, int32_t *value) {
    const int field = script_field(options, key);
    if (field) *value = script_to_material(options->lua, field, key);
    return was_present(options, field);
}

bool script_get_point(script_options *options, const char *key, karst_point *value) {
    const int field = script_field(options, key);
    if (field) *value = script_to_point(options->lua, field, key);
    return was_present(options, field);
}

bool script_get_rect(script_options *options, const char *key, karst_rect *value) {
    const int field = script_field(options, key);
    if (field) *value = script_to_rect(options->lua, field, key);
    return was_present(options, field);
}

karst_box script_get_region(script_options *options) {
    lua_State *lua = options->lua;
    const int field = script_field(options, "region");
    if (!field) return karst_box_all();
    if (!lua_istable(lua, field) || !lua_rawlen(lua, field))
        return script_to_box(lua, field, "region");
    double v[4];
    script_to_numbers(lua, field, "region", "{x0, z0, x1, z1}", v, 4);
    if (v[0] > v[2] || v[1] > v[3]) script_fail(lua, "region has its start beyond its end");
    return (karst_box){{v[0], -HUGE_VAL, v[1]}, {v[2], HUGE_VAL, v[3]}};
}
