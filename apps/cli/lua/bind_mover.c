// bind_mover.c: the character mover, its obstacles, and places to stand.
#include <karst/mover.h>

#include "lua/script.h"

static karst_obstacle to_obstacle(lua_State *lua, int index) {
    static const char *const kinds[] = {"capsule", "box", "triangle", NULL};
    karst_obstacle obstacle = {0};
    int32_t kind = 0;
    script_options options = script_begin(lua, index);
    script_require(&options, "kind");
    script_get_choice(&options, "kind", kinds, &kind);
    obstacle.kind = (karst_obstacle_kind)kind;
    script_get_integer(&options, "id", &obstacle.id);
    script_require(&options, "at");
    script_get_point(&options, "at", &obstacle.at);
    obstacle.to = obstacle.at;
    if (kind == KARST_OBSTACLE_BOX) {
        script_require(&options, "size");
        script_get_point(&options, "size", &obstacle.size_m);
        const int rotation = script_field(&options, "rotation");
        if (rotation)
            script_to_numbers(lua, rotation, "rotation", "{x, y, z, w}", obstacle.rotation, 4);
    } else if (kind == KARST_OBSTACLE_CAPSULE) {
        script_get_point(&options, "to", &obstacle.to);
        script_require(&options, "radius");
        script_get_number(&options, "radius", &obstacle.radius_m);
    } else {
        script_require(&options, "to");
        script_get_point(&options, "to", &obstacle.to);
        script_require(&options, "third");
        script_get_point(&options, "third", &obstacle.third);
    }
    script_end(&options);
    return obstacle;
}

static karst_mover_def get_def(script_options *options) {
    lua_State *lua = options->lua;
    karst_mover_def def = karst_mover_def_default();
    script_get_params(options, karst_mover_params(), &def);
    const int list = script_field(options, "obstacles");
    if (!list) return def;
    if (!lua_istable(lua, list)) script_fail(lua, "obstacles must be a list of tables");
    for (lua_pushnil(lua); lua_next(lua, list); lua_pop(lua, 1)) def.obstacle_count++;
    karst_obstacle *obstacles = script_scratch(lua, def.obstacle_count, sizeof *obstacles);
    const int top = lua_gettop(lua);
    for (size_t i = 0; i < def.obstacle_count; i++, lua_settop(lua, top)) {
        if (lua_rawgeti(lua, list, (lua_Integer)i + 1) != LUA_TTABLE)
            script_fail(lua, "obstacles must be a list of tables");
        obstacles[i] = to_obstacle(lua, top + 1);
    }
    def.obstacles = obstacles;
    return def;
}

static void set_ground(lua_State *lua, karst_point normal, int32_t material) {
    script_set_point(lua, "normal", normal);
    script_push_material(lua, material);
    lua_setfield(lua, -2, "material");
}

static int move(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    karst_point motion = {0.0, 0.0, 0.0};
    karst_mover mover = karst_mover_at(motion);
    script_options options = script_begin(lua, 2);
    script_require(&options, "feet");
    script_get_point(&options, "feet", &mover.feet);
    script_require(&options, "by");
    script_get_point(&options, "by", &motion);
    script_get_bool(&options, "grounded", &mover.grounded);
    script_get_bool(&options, "climbing", &mover.climbing);
    const karst_mover_def def = get_def(&options);
    script_end(&options);
    SCRIPT_TRY(lua, karst_snapshot_move(snapshot, &def, &mover, motion, &error));
    lua_newtable(lua);
    script_set_point(lua, "feet", mover.feet);
    script_set_bool(lua, "grounded", mover.grounded);
    script_set_bool(lua, "hit_wall", mover.hit_wall);
    script_set_bool(lua, "hit_roof", mover.hit_roof);
    script_set_bool(lua, "squeezed", mover.squeezed);
    script_set_bool(lua, "buried", mover.buried);
    script_set_bool(lua, "climbing", mover.climbing);
    script_set_integer(lua, "ground_obstacle", mover.ground_obstacle);
    script_set_integer(lua, "hit_obstacle", mover.hit_obstacle);
    if (mover.grounded) set_ground(lua, mover.ground_normal, mover.ground_material);
    return 1;
}

static int find_stand(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    karst_point at = {0.0, 0.0, 0.0};
    double max_m = 16.0;
    script_options options = script_begin(lua, 2);
    script_require(&options, "at");
    script_get_point(&options, "at", &at);
    script_get_number(&options, "max", &max_m);
    const karst_mover_def def = get_def(&options);
    script_end(&options);
    karst_stand stand = {.size = sizeof stand};
    SCRIPT_TRY(lua, karst_snapshot_find_stand(snapshot, &def, at, max_m, &stand, &error));
    if (!stand.found) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    script_set_point(lua, "feet", stand.feet);
    script_set_number(lua, "distance", stand.distance_m);
    set_ground(lua, stand.normal, stand.material);
    return 1;
}

void bind_mover(lua_State *lua) {
    static const luaL_Reg methods[] = {{"move", move}, {"find_stand", find_stand}, {NULL, NULL}};
    script_add_methods(lua, methods);
}
