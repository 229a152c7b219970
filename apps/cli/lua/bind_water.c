// bind_water.c: pouring, flowing, springs, drains, the sea, and what can be asked of water.
#include <karst/water.h>

#include "lua/script.h"

typedef karst_result water_change(karst_world *world, karst_point at, double amount,
                                  double *moved_m3, karst_error *error);

// The amount is required unless there is a `fallback`.
static int change_at(lua_State *lua, water_change *change, const char *key,
                     const double *fallback) {
    karst_world *world = script_self(lua);
    karst_point at = {0.0, 0.0, 0.0};
    double amount = fallback ? *fallback : 0.0, moved_m3 = 0.0;
    script_options options = script_begin(lua, 2);
    script_require(&options, "at");
    if (!fallback) script_require(&options, key);
    script_get_point(&options, "at", &at);
    script_get_number(&options, key, &amount);
    script_end(&options);
    SCRIPT_TRY(lua, change(world, at, amount, &moved_m3, &error));
    lua_pushnumber(lua, moved_m3);
    return 1;
}

static int pour(lua_State *lua) {
    return change_at(lua, karst_world_pour, "volume", NULL);
}

static int fill_basin(lua_State *lua) {
    karst_world *world = script_self(lua);
    karst_basin_def def = karst_basin_def_default((karst_point){0.0, 0.0, 0.0}, 0.0);
    script_options options = script_begin(lua, 2);
    script_require(&options, "at");
    script_require(&options, "level");
    script_get_params(&options, karst_basin_params(), &def);
    script_end(&options);
    double poured_m3 = 0.0;
    SCRIPT_TRY(lua, karst_world_fill_basin_with(world, &def, &poured_m3, &error));
    lua_pushnumber(lua, poured_m3);
    return 1;
}

static int remove_water(lua_State *lua) {
    const double all = HUGE_VAL;
    return change_at(lua, karst_world_remove_water, "volume", &all);
}

static karst_box optional_box(lua_State *lua) {
    return lua_isnoneornil(lua, 2) ? karst_box_all() : script_to_box(lua, 2, "box");
}

static int clear_water(lua_State *lua) {
    karst_world *world = script_self(lua);
    double removed_m3 = 0.0;
    SCRIPT_TRY(lua, karst_world_clear_water(world, optional_box(lua), &removed_m3, &error));
    lua_pushnumber(lua, removed_m3);
    return 1;
}

static int reset_water(lua_State *lua) {
    SCRIPT_TRY(lua, karst_world_reset_water(script_self(lua), &error));
    return 0;
}

static int flow(lua_State *lua) {
    karst_world *world = script_self(lua);
    const karst_progress progress = script_progress(lua);
    SCRIPT_TRY(lua,
               karst_world_flow(world, script_to_number(lua, 2, "seconds"), &progress, &error));
    return 0;
}

static int tick_water(lua_State *lua) {
    karst_world *world = script_self(lua);
    const int32_t steps = lua_isnoneornil(lua, 2) ? 1 : script_to_integer(lua, 2, "steps");
    SCRIPT_TRY(lua, karst_world_tick_water(world, steps, &error));
    return 0;
}

static int start_water(lua_State *lua) {
    karst_world *world = script_self(lua);
    const int32_t steps = lua_isnoneornil(lua, 2) ? 1 : script_to_integer(lua, 2, "steps");
    SCRIPT_TRY(lua, karst_world_start_water(world, steps, &error));
    return 0;
}

static int finish_water(lua_State *lua) {
    SCRIPT_TRY(lua, karst_world_finish_water(script_self(lua), &error));
    return 0;
}

static int poll_water(lua_State *lua) {
    lua_pushboolean(lua, karst_world_poll_water(script_self(lua)));
    return 1;
}

static karst_water_def settings_of(lua_State *lua) {
    karst_water_def def = karst_water_def_default();
    karst_snapshot_water_settings(script_snapshot(lua), &def);
    return def;
}

static int set_water_settings(lua_State *lua) {
    karst_world *world = script_self(lua);
    karst_water_def def = settings_of(lua);
    script_options options = script_begin(lua, 2);
    script_get_params(&options, karst_water_params(), &def);
    script_end(&options);
    SCRIPT_TRY(lua, karst_world_set_water_settings(world, &def, &error));
    return 0;
}

static int water_settings(lua_State *lua) {
    const karst_water_def def = settings_of(lua);
    script_push_params(lua, karst_water_params(), &def);
    return 1;
}

static void get_source(script_options *options, karst_source_def *def) {
    script_get_params(options, karst_source_params(), def);
    script_end(options);
}

static int add_source(lua_State *lua, karst_source_def def) {
    karst_world *world = script_self(lua);
    script_options options = script_begin(lua, 2);
    script_require(&options, "at");
    script_require(&options, "rate");
    get_source(&options, &def);
    int32_t id = 0;
    SCRIPT_TRY(lua, karst_world_add_source(world, &def, &id, &error));
    lua_pushinteger(lua, id);
    return 1;
}

static int add_spring(lua_State *lua) {
    return add_source(lua, karst_spring((karst_point){0.0, 0.0, 0.0}, 0.0));
}

static int add_drain(lua_State *lua) {
    return add_source(lua, karst_drain((karst_point){0.0, 0.0, 0.0}, 0.0));
}

static int set_source(lua_State *lua) {
    karst_world *world = script_self(lua);
    const int32_t id = script_to_integer(lua, 2, "id");
    karst_source_def def = karst_spring((karst_point){0.0, 0.0, 0.0}, 0.0);
    karst_snapshot_source(script_snapshot(lua), id, &def);
    script_options options = script_begin(lua, 3);
    get_source(&options, &def);
    SCRIPT_TRY(lua, karst_world_set_source(world, id, &def, &error));
    return 0;
}

static int remove_source(lua_State *lua) {
    karst_world *world = script_self(lua);
    SCRIPT_TRY(lua, karst_world_remove_source(world, script_to_integer(lua, 2, "id"), &error));
    return 0;
}

static int sources(lua_State *lua) {
    karst_source_def def = karst_spring((karst_point){0.0, 0.0, 0.0}, 0.0);
    script_self(lua);
    lua_newtable(lua);
    lua_Integer count = 0;
    for (int32_t id = 0; (id = karst_snapshot_next_source(script_snapshot(lua), id)) != 0;) {
        karst_snapshot_source(script_snapshot(lua), id, &def);
        script_push_params(lua, karst_source_params(), &def);
        script_set_integer(lua, "id", id);
        lua_rawseti(lua, -2, ++count);
    }
    return 1;
}

static int water_volume(lua_State *lua) {
    script_self(lua);
    const karst_box within = optional_box(lua);
    lua_pushnumber(lua, karst_snapshot_water_volume(script_snapshot(lua), within));
    return 1;
}

typedef bool water_query(const karst_snapshot *snapshot, karst_point point,
                         karst_water_sample *sample);

// Pushes nil where there is no water.
static bool sample_with(lua_State *lua, water_query *query, karst_water_sample *sample) {
    script_self(lua);
    const karst_point point = script_to_point(lua, 2, "point");
    *sample = (karst_water_sample){.size = sizeof *sample};
    if (query(script_snapshot(lua), point, sample)) return true;
    lua_pushnil(lua);
    return false;
}

static int water_level(lua_State *lua) {
    karst_water_sample sample;
    if (sample_with(lua, karst_snapshot_water_at, &sample)) lua_pushnumber(lua, sample.level_m);
    return 1;
}

static int water_depth(lua_State *lua) {
    karst_water_sample sample;
    if (sample_with(lua, karst_snapshot_water_at, &sample)) lua_pushnumber(lua, sample.depth_m);
    return 1;
}

static int water_velocity(lua_State *lua) {
    karst_water_sample sample;
    if (sample_with(lua, karst_snapshot_water_at, &sample)) script_push_point(lua, sample.velocity);
    return 1;
}

static int water_under(lua_State *lua) {
    karst_water_sample sample;
    if (!sample_with(lua, karst_snapshot_water_under, &sample)) return 1;
    lua_newtable(lua);
    script_set_number(lua, "level", sample.level_m);
    script_set_number(lua, "depth", sample.depth_m);
    script_set_point(lua, "velocity", sample.velocity);
    script_set_bool(lua, "sea", sample.sea);
    return 1;
}

static int water_layers(lua_State *lua) {
    script_self(lua);
    const double x = script_to_number(lua, 2, "x"), z = script_to_number(lua, 3, "z");
    karst_water_layer layers[KARST_MAX_WATER_LAYERS];
    const size_t count = karst_snapshot_water_layers(script_snapshot(lua), x, z, layers);
    lua_newtable(lua);
    for (size_t i = 0; i < count; i++) {
        lua_newtable(lua);
        script_set_number(lua, "bottom", layers[i].bottom_m);
        script_set_number(lua, "top", layers[i].top_m);
        script_set_bool(lua, "flooded", layers[i].flooded);
        script_set_bool(lua, "sea", layers[i].sea);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int water_ledger(lua_State *lua) {
    karst_water_ledger ledger = {.size = sizeof ledger};
    karst_snapshot_water_ledger(script_snapshot(lua), &ledger);
    lua_newtable(lua);
    script_set_number(lua, "unit", ledger.unit_m3);
    script_set_number(lua, "held", ledger.held_m3);
    script_set_number(lua, "poured", ledger.poured_m3);
    script_set_number(lua, "springs", ledger.springs_m3);
    script_set_number(lua, "from_sea", ledger.from_sea_m3);
    script_set_number(lua, "removed", ledger.removed_m3);
    script_set_number(lua, "drains", ledger.drains_m3);
    script_set_number(lua, "to_sea", ledger.to_sea_m3);
    script_set_number(lua, "escaped", ledger.escaped_m3);
    script_set_number(lua, "displaced", ledger.displaced_m3);
    script_set_integer(lua, "awake_columns", (int64_t)ledger.awake_columns);
    return 1;
}

void bind_water(lua_State *lua) {
    static const luaL_Reg methods[] = {{"pour", pour},
                                       {"fill_basin", fill_basin},
                                       {"remove_water", remove_water},
                                       {"clear_water", clear_water},
                                       {"reset_water", reset_water},
                                       {"flow", flow},
                                       {"tick_water", tick_water},
                                       {"start_water", start_water},
                                       {"finish_water", finish_water},
                                       {"poll_water", poll_water},
                                       {"set_water_settings", set_water_settings},
                                       {"water_settings", water_settings},
                                       {"add_spring", add_spring},
                                       {"add_drain", add_drain},
                                       {"set_source", set_source},
                                       {"remove_source", remove_source},
                                       {"sources", sources},
                                       {"water_volume", water_volume},
                                       {"water_level", water_level},
                                       {"water_depth", water_depth},
                                       {"water_velocity", water_velocity},
                                       {"water_under", water_under},
                                       {"water_layers", water_layers},
                                       {"water_ledger", water_ledger},
                                       {NULL, NULL}};
    script_add_methods(lua, methods);
}
