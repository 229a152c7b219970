// bind_nav.c: paths, found once or on a navigation mesh that is kept.
#include <karst/nav.h>

#include "lua/script.h"

#define NAV "karst.navigation"

// The list at `list` as scratch memory, whose items `read` fills from tables.
static void *to_list(lua_State *lua, int list, const char *name, size_t item_bytes,
                     void (*read)(script_options *options, void *item), size_t *count) {
    if (!lua_istable(lua, list)) script_fail(lua, "%s must be a list of tables", name);
    *count = 0;
    for (lua_pushnil(lua); lua_next(lua, list); lua_pop(lua, 1)) ++*count;
    char *items = script_scratch(lua, *count, item_bytes);
    const int top = lua_gettop(lua);
    for (size_t i = 0; i < *count; i++, lua_settop(lua, top)) {
        if (lua_rawgeti(lua, list, (lua_Integer)i + 1) != LUA_TTABLE)
            script_fail(lua, "%s must be a list of tables", name);
        script_options options = script_begin(lua, top + 1);
        read(&options, items + i * item_bytes);
        script_end(&options);
    }
    return items;
}

static void read_cost(script_options *options, void *item) {
    static const karst_param cost = {"cost", KARST_PARAM_NUMBER, 0, 1.0, HUGE_VAL, "", "", NULL};
    karst_nav_cost *listed = item;
    script_require(options, "material");
    script_get_material(options, "material", &listed->material);
    script_require(options, "cost");
    script_get_params(options, (karst_params){&cost, 1}, &listed->cost);
}

static void read_anchor(script_options *options, void *item) {
    karst_anchor *anchor = item;
    script_require(options, "at");
    script_get_point(options, "at", &anchor->at);
    script_require(options, "radius");
    script_get_number(options, "radius", &anchor->radius_m);
}

static karst_nav_def get_def(script_options *options) {
    karst_nav_def def = karst_nav_def_default();
    script_get_params(options, karst_nav_params(), &def);
    const int costs = script_field(options, "costs");
    if (costs)
        def.costs =
            to_list(options->lua, costs, "costs", sizeof *def.costs, read_cost, &def.cost_count);
    return def;
}

static karst_nav_path_def get_path(script_options *options) {
    const karst_point origin = {0.0, 0.0, 0.0};
    karst_nav_path_def path = karst_nav_path_def_default(origin, origin);
    script_require(options, "from");
    script_require(options, "to");
    script_get_params(options, karst_nav_path_params(), &path);
    return path;
}

static void free_path(void *points) {
    karst_nav_path_free(points);
}

// `guard` is made before the points are, and frees them when the call returns or fails.
static int push_path(lua_State *lua, void **guard, karst_point *points, size_t count) {
    *guard = points;
    if (!points) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    for (size_t i = 0; i < count; i++) {
        script_push_point(lua, points[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int find_path_once(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    script_options options = script_begin(lua, 2);
    const karst_nav_path_def path = get_path(&options);
    const karst_nav_def def = get_def(&options);
    script_end(&options);
    void **guard = script_guard(lua, free_path);
    karst_point *points = NULL;
    size_t count = 0;
    SCRIPT_TRY(lua, karst_snapshot_find_path(snapshot, &def, &path, &points, &count, &error));
    return push_path(lua, guard, points, count);
}

// The mesh that is kept.

static karst_nav *self_of(lua_State *lua) {
    return script_object(lua, NAV);
}

static void destroy(void *nav) {
    karst_nav_destroy(nav);
}

static int set_anchors(lua_State *lua) {
    karst_nav *nav = self_of(lua);
    size_t count;
    const karst_anchor *anchors = to_list(lua, 2, "anchors", sizeof *anchors, read_anchor, &count);
    SCRIPT_TRY(lua, karst_nav_set_anchors(nav, anchors, count, &error));
    return 0;
}

static int update(lua_State *lua) {
    karst_nav *nav = self_of(lua);
    const karst_snapshot *snapshot = karst_world_snapshot(script_to_world(lua, 2, "world"));
    SCRIPT_TRY(lua, karst_nav_update(nav, snapshot, &error));
    return 0;
}

static int wait_for_tiles(lua_State *lua) {
    SCRIPT_TRY(lua, karst_nav_wait(self_of(lua), &error));
    return 0;
}

static int find_path(lua_State *lua) {
    karst_nav *nav = self_of(lua);
    script_options options = script_begin(lua, 2);
    const karst_nav_path_def path = get_path(&options);
    script_end(&options);
    void **guard = script_guard(lua, free_path);
    karst_point *points = NULL;
    size_t count = 0;
    SCRIPT_TRY(lua, karst_nav_find_path(nav, &path, &points, &count, &error));
    return push_path(lua, guard, points, count);
}

static int nearest(lua_State *lua) {
    const karst_nav *nav = self_of(lua);
    karst_point at = {0.0, 0.0, 0.0};
    double max_m = 16.0;
    script_options options = script_begin(lua, 2);
    script_require(&options, "at");
    script_get_point(&options, "at", &at);
    script_get_number(&options, "max", &max_m);
    script_end(&options);
    if (karst_nav_nearest(nav, at, max_m, &at))
        script_push_point(lua, at);
    else
        lua_pushnil(lua);
    return 1;
}

static int stats(lua_State *lua) {
    karst_nav_stats all = {.size = sizeof all};
    karst_nav_get_stats(self_of(lua), &all);
    lua_newtable(lua);
    script_set_number(lua, "tile", all.tile_m);
    script_set_number(lua, "first", all.first_m);
    script_set_integer(lua, "tiles", (int64_t)all.tiles);
    script_set_integer(lua, "tiles_due", (int64_t)all.tiles_due);
    script_set_integer(lua, "tiles_built", (int64_t)all.tiles_built);
    script_set_integer(lua, "bytes", (int64_t)all.bytes);
    script_set_integer(lua, "max_polygons", all.max_polygons);
    return 1;
}

static int navigation(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    script_options options = script_begin(lua, 2);
    const karst_nav_def def = get_def(&options);
    script_end(&options);
    void **held = script_push_object(lua, NAV, destroy);
    karst_nav *nav;
    SCRIPT_TRY(lua, karst_nav_create(snapshot, &def, &nav, &error));
    *held = nav;
    return 1;
}

void bind_nav(lua_State *lua) {
    static const luaL_Reg mesh_methods[] = {{"set_anchors", set_anchors},
                                            {"update", update},
                                            {"wait", wait_for_tiles},
                                            {"find_path", find_path},
                                            {"nearest", nearest},
                                            {"stats", stats},
                                            {NULL, NULL}};
    static const luaL_Reg methods[] = {
        {"find_path", find_path_once}, {"navigation", navigation}, {NULL, NULL}};
    script_add_type(lua, NAV, mesh_methods);
    script_add_methods(lua, methods);
}
