// bind_query.c: rays, sweeps, overlaps, closest points and triangles.
#include <karst/query.h>

#include "lua/list.h"

static const char *const part_names[] = {"surface", "rim", "floor", "plant"};

static void set_material(lua_State *lua, int32_t material) {
    script_push_material(lua, material);
    lua_setfield(lua, -2, "material");
}

// Pushes nil for no hit. `length` names its distance.
static int push_hit(lua_State *lua, const karst_hit *hit, const char *length) {
    if (!hit->found) {
        lua_pushnil(lua);
        return 1;
    }
    lua_createtable(lua, 0, 6);
    script_set_point(lua, "at", hit->at);
    script_set_point(lua, "normal", hit->normal);
    script_set_number(lua, length, hit->distance_m);
    script_set_bool(lua, "inside", hit->inside);
    script_set_text(lua, "part", part_names[hit->part]);
    set_material(lua, hit->material);
    return 1;
}

static double get_max(script_options *options) {
    static const karst_param max = {"max", KARST_PARAM_NUMBER, 0, 0.0, HUGE_VAL, "m", "", NULL};
    double value = HUGE_VAL;
    script_get_params(options, (karst_params){&max, 1}, &value);
    return value;
}

static karst_point need_point(script_options *options, const char *key) {
    karst_point point = {0.0, 0.0, 0.0};
    script_require(options, key);
    script_get_point(options, key, &point);
    return point;
}

static karst_ray to_ray(lua_State *lua, int index) {
    script_options options = script_begin(lua, index);
    karst_ray ray = {.from = need_point(&options, "from")};
    ray.direction = need_point(&options, "dir");
    ray.max_m = get_max(&options);
    script_end(&options);
    return ray;
}

static karst_body get_body(script_options *options) {
    karst_body body = karst_body_sphere(need_point(options, "at"), 0.0);
    script_get_point(options, "to", &body.b);
    script_require(options, "radius");
    script_get_number(options, "radius", &body.radius_m);
    return body;
}

static int raycast(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const karst_ray ray = to_ray(lua, 2);
    karst_hit hit;
    SCRIPT_TRY(lua, karst_snapshot_raycast(snapshot, &ray, &hit, &error));
    return push_hit(lua, &hit, "distance");
}

static int raycast_with_plants(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const karst_ray ray = to_ray(lua, 2);
    karst_hit hit;
    uint64_t plant;
    SCRIPT_TRY(lua, karst_snapshot_raycast_with_plants(snapshot, &ray, &hit, &plant, &error));
    lua_createtable(lua, 0, 2);
    push_hit(lua, &hit, "distance");
    lua_setfield(lua, -2, "hit");
    script_set_integer(lua, "plant", (int64_t)plant);
    return 1;
}

static int raycast_many(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    if (!lua_istable(lua, 2)) script_fail(lua, "rays must be a list of {from=, dir=, max=}");
    const size_t count = (size_t)lua_rawlen(lua, 2);
    karst_ray *rays = script_scratch(lua, count, sizeof *rays);
    karst_hit *hits = script_scratch(lua, count, sizeof *hits);
    for (size_t i = 0; i < count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, 2, (lua_Integer)i + 1);
        rays[i] = to_ray(lua, -1);
    }
    SCRIPT_TRY(lua, karst_snapshot_raycast_many(snapshot, rays, count, hits, &error));
    lua_newtable(lua);
    for (size_t i = 0; i < count; i++) {
        if (hits[i].found)
            push_hit(lua, &hits[i], "distance");
        else
            lua_pushboolean(lua, false);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int sweep(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    script_options options = script_begin(lua, 2);
    const karst_body body = get_body(&options);
    const karst_point direction = need_point(&options, "dir");
    const double max_m = get_max(&options);
    script_end(&options);
    karst_hit hit;
    SCRIPT_TRY(lua, karst_snapshot_sweep(snapshot, &body, direction, max_m, &hit, &error));
    return push_hit(lua, &hit, "distance");
}

static int overlap(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    script_options options = script_begin(lua, 2);
    const karst_body body = get_body(&options);
    script_end(&options);
    karst_hit hit;
    SCRIPT_TRY(lua, karst_snapshot_overlap(snapshot, &body, &hit, &error));
    return push_hit(lua, &hit, "depth");
}

static int closest_point(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    script_options options = script_begin(lua, 2);
    const karst_point at = need_point(&options, "at");
    const double max_m = get_max(&options);
    script_end(&options);
    karst_hit hit;
    SCRIPT_TRY(lua, karst_snapshot_closest_point(snapshot, at, max_m, &hit, &error));
    return push_hit(lua, &hit, "distance");
}

#define MAX_TRIANGLES 2000000

static karst_result take_triangles(void *user, const karst_triangle *found, size_t count,
                                   karst_error *error) {
    script_list *list = user;
    for (size_t i = 0; i < count; i++)
        if (!script_list_add(list, &found[i]))
            return karst_error_set(error, KARST_ERR_MEMORY, "out of memory");
    if (list->count <= MAX_TRIANGLES) return KARST_OK;
    return karst_error_set(error, KARST_ERR_LIMIT, "box holds more than %d triangles",
                           MAX_TRIANGLES);
}

static int triangles(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const karst_box box = script_to_box(lua, 2, "box");
    script_list list = script_list_begin(lua, sizeof(karst_triangle));
    SCRIPT_TRY(lua, karst_snapshot_triangles(snapshot, box, take_triangles, &list, &error));
    const karst_triangle *found = script_list_end(lua, &list);
    lua_createtable(lua, (int)list.count, 0);
    for (size_t i = 0; i < list.count; i++) {
        lua_createtable(lua, 3, 2);
        for (int corner = 0; corner < 3; corner++) {
            script_push_point(lua, found[i].corners[corner]);
            lua_rawseti(lua, -2, corner + 1);
        }
        script_set_text(lua, "part", part_names[found[i].part]);
        set_material(lua, found[i].material);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

typedef struct plant_body {
    uint64_t plant;
    karst_body body;
} plant_body;

static bool take_body(void *list, uint64_t plant, const karst_body *body) {
    return script_list_add(list, &(plant_body){plant, *body});
}

static int plant_bodies(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const karst_box box = script_to_box(lua, 2, "box");
    script_list list = script_list_begin(lua, sizeof(plant_body));
    karst_snapshot_plant_bodies(snapshot, box, take_body, &list);
    const plant_body *found = script_list_end(lua, &list);
    lua_createtable(lua, (int)list.count, 0);
    for (size_t i = 0; i < list.count; i++) {
        lua_createtable(lua, 0, 2);
        script_set_integer(lua, "plant", (int64_t)found[i].plant);
        lua_createtable(lua, 0, 3);
        script_set_point(lua, "at", found[i].body.a);
        script_set_point(lua, "to", found[i].body.b);
        script_set_number(lua, "radius", found[i].body.radius_m);
        lua_setfield(lua, -2, "body");
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int limit_colliders(lua_State *lua) {
    const size_t limit = script_to_bytes(lua, 1, "bytes");
    SCRIPT_TRY(lua, karst_context_limit_colliders(script_context(lua), limit, &error));
    return 0;
}

void bind_query(lua_State *lua) {
    static const luaL_Reg functions[] = {{"limit_colliders", limit_colliders}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"raycast", raycast},
                                       {"raycast_many", raycast_many},
                                       {"raycast_with_plants", raycast_with_plants},
                                       {"sweep", sweep},
                                       {"overlap", overlap},
                                       {"closest_point", closest_point},
                                       {"triangles", triangles},
                                       {"plant_bodies", plant_bodies},
                                       {NULL, NULL}};
    script_add_functions(lua, functions);
    script_add_methods(lua, methods);
}
