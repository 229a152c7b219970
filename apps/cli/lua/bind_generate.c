// bind_generate.c: recipes for the generator.
#include <karst/generate.h>

#include "lua/list.h"
#include "op_new.h"

#define MAX_KINDS 32

static void release_recipe(void *recipe) {
    karst_recipe_destroy(recipe);
}

static karst_recipe *new_recipe(lua_State *lua, uint64_t seed) {
    void **guard = script_guard(lua, release_recipe);
    karst_recipe *recipe;
    SCRIPT_TRY(lua, karst_recipe_create(script_context(lua), seed, &recipe, &error));
    *guard = recipe;
    return recipe;
}

static karst_feature_info info_of(karst_feature_kind kind) {
    karst_feature_info info = {.size = sizeof info};
    karst_feature_describe(kind, &info);
    return info;
}

static void add_feature(lua_State *lua, int index, karst_recipe *recipe) {
    const char *names[MAX_KINDS + 1] = {NULL};
    for (int32_t i = 0; i < MAX_KINDS; i++) names[i] = info_of((karst_feature_kind)i).name;
    int32_t kind = 0;
    script_options options = script_begin(lua, index);
    if (!script_get_choice(&options, "kind", names, &kind))
        script_fail(lua, "kind is missing from a feature");
    karst_feature feature = karst_feature_default((karst_feature_kind)kind);
    const karst_params params = info_of(feature.kind).params;
    script_get_params(&options, params, &feature);
    if (isfinite(feature.radius_m)) script_require(&options, "at");
    if (kind == KARST_FEATURE_ORE) script_require(&options, "material");
    if (karst_params_find(params, "to", &(karst_option){.size = sizeof(karst_option)}))
        script_require(&options, "to");
    script_end(&options);
    SCRIPT_TRY(lua, karst_recipe_add(recipe, &feature, &error));
}

static void add_features(lua_State *lua, int list, karst_recipe *recipe) {
    if (!lua_istable(lua, list)) script_fail(lua, "features must be a list of tables");
    lua_Integer count = 0;
    for (lua_pushnil(lua); lua_next(lua, list); lua_pop(lua, 1)) count++;
    for (lua_Integer i = 1; i <= count; i++, lua_pop(lua, 1)) {
        if (lua_rawgeti(lua, list, i) != LUA_TTABLE)
            script_fail(lua, "features must be a list of tables");
        add_feature(lua, lua_gettop(lua), recipe);
    }
}

static int generate(lua_State *lua) {
    karst_world *world = script_self(lua);
    karst_generate_def def = karst_generate_def_default();
    def.progress = script_progress(lua);
    uint64_t seed = 1;
    int32_t preset = KARST_PRESET_FLAT;
    script_options options = script_begin(lua, 2);
    script_get_seed(&options, "seed", &seed);
    script_get_text(&options, "cache", &def.cache_folder);
    if (!script_get_choice(&options, "preset", preset_names, &preset))
        script_require(&options, "features");
    const int features = script_field(&options, "features");
    script_end(&options);
    karst_recipe *recipe = new_recipe(lua, seed);
    SCRIPT_TRY(lua, karst_recipe_add_preset(recipe, (karst_preset)preset,
                                            karst_world_snapshot(world), &error));
    if (features) add_features(lua, features, recipe);
    SCRIPT_TRY(lua, karst_world_generate(world, recipe, &def, &error));
    return 0;
}

static void push_feature(lua_State *lua, const karst_feature *feature) {
    const karst_feature_info info = info_of(feature->kind);
    script_push_params(lua, info.params, feature);
    script_set_text(lua, "kind", info.name);
}

static int preset_features(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const int32_t preset = script_to_choice(lua, 2, "preset", preset_names);
    karst_recipe *recipe = new_recipe(lua, 0);
    SCRIPT_TRY(lua, karst_recipe_add_preset(recipe, (karst_preset)preset, snapshot, &error));
    lua_newtable(lua);
    karst_feature feature = {.size = sizeof feature};
    for (size_t i = 0; karst_recipe_feature(recipe, i, &feature); i++) {
        push_feature(lua, &feature);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static void take_ore(void *list, const karst_feature *ore) {
    script_list_add(list, ore);
}

static int ores(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    script_list list = script_list_begin(lua, sizeof(karst_feature));
    karst_snapshot_ores(snapshot, take_ore, &list);
    const karst_feature *found = script_list_end(lua, &list);
    lua_newtable(lua);
    for (size_t i = 0; i < list.count; i++) {
        push_feature(lua, &found[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int remove_ore(lua_State *lua) {
    karst_world *world = script_self(lua);
    const int32_t material = script_to_material(lua, 2, "material");
    SCRIPT_TRY(lua, karst_world_remove_ore(world, material, &error));
    return 0;
}

void bind_generate(lua_State *lua) {
    static const luaL_Reg methods[] = {{"generate", generate},
                                       {"preset_features", preset_features},
                                       {"ores", ores},
                                       {"remove_ore", remove_ore},
                                       {NULL, NULL}};
    script_add_methods(lua, methods);
}
