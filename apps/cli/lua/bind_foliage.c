// bind_foliage.c: kinds of plant, scattering, brushes, and lists of plants.
#include <karst/cover.h>
#include <string.h>

#include "lua/list.h"

#define KIND_MATERIALS (sizeof((karst_plant_kind *)0)->materials / sizeof(int32_t))

static int32_t to_kind(lua_State *lua, int index) {
    const char *name = script_to_text(lua, index, "kind");
    const int32_t id = karst_snapshot_find_plant_kind(script_snapshot(lua), name);
    if (!id) script_fail(lua, "kind is '%s', but the world has no such kind of plant", name);
    return id;
}

// 0 if it is absent.
static int32_t get_kind(script_options *options) {
    const int field = script_field(options, "kind");
    return field ? to_kind(options->lua, field) : 0;
}

static int push_count(lua_State *lua, size_t count) {
    lua_pushinteger(lua, (lua_Integer)count);
    return 1;
}

// Kinds.

static void read_kind(lua_State *lua, int index, karst_plant_kind *kind) {
    script_options options = script_begin(lua, index);
    if (!kind->name[0]) script_require(&options, "name");
    const int list = script_field(&options, "materials");
    if (list && (!lua_istable(lua, list) || lua_rawlen(lua, list) > KIND_MATERIALS))
        script_fail(lua, "materials must be a list of at most %zu names", KIND_MATERIALS);
    if (list || script_field(&options, "material"))
        memset(kind->materials, 0, sizeof kind->materials);
    for (size_t i = 0; list && i < lua_rawlen(lua, list); i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, list, (lua_Integer)i + 1);
        kind->materials[i] = script_to_material(lua, -1, "an item of materials");
    }
    script_get_params(&options, karst_plant_kind_params(), kind);
    script_end(&options);
}

static int add_plant_kind(lua_State *lua) {
    karst_world *world = script_self(lua);
    karst_plant_kind kind = karst_plant_kind_default();
    read_kind(lua, 2, &kind);
    SCRIPT_TRY(lua, karst_world_add_plant_kind(world, &kind, NULL, &error));
    return 0;
}

static int set_plant_kind(lua_State *lua) {
    const int32_t id = to_kind(lua, 2);
    karst_plant_kind kind = karst_plant_kind_default();
    karst_snapshot_plant_kind(script_snapshot(lua), id, &kind);
    read_kind(lua, 3, &kind);
    SCRIPT_TRY(lua, karst_world_set_plant_kind(script_self(lua), id, &kind, &error));
    return 0;
}

static int remove_plant_kind(lua_State *lua) {
    SCRIPT_TRY(lua, karst_world_remove_plant_kind(script_self(lua), to_kind(lua, 2), &error));
    return 0;
}

static int plant_kinds(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    lua_newtable(lua);
    for (int32_t id = 1, count = 0; id <= 255; id++) {
        karst_plant_kind kind = karst_plant_kind_default();
        if (!karst_snapshot_plant_kind(snapshot, id, &kind)) continue;
        const karst_plant_kind whole = kind;
        kind.materials[0] = 0; // The list below takes the place of `material`.
        script_push_params(lua, karst_plant_kind_params(), &kind);
        lua_newtable(lua);
        for (size_t i = 0; i < KIND_MATERIALS && whole.materials[i]; i++) {
            script_push_material(lua, whole.materials[i]);
            lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
        }
        lua_setfield(lua, -2, "materials");
        lua_rawseti(lua, -2, ++count);
    }
    return 1;
}

// Placing and removing.

static int scatter(lua_State *lua) {
    karst_world *world = script_self(lua);
    script_options options = script_begin(lua, 2);
    script_require(&options, "kind");
    karst_scatter_def def = karst_scatter_def_default(get_kind(&options));
    def.region = script_get_region(&options);
    def.progress = script_progress(lua);
    script_get_params(&options, karst_scatter_params(), &def);
    script_end(&options);
    const bool counted = script_field(&options, "count") != 0;
    if (counted == (script_field(&options, "density") != 0))
        script_fail(lua, "give either count or density");
    if (counted) def.density = 0.0;
    size_t count = 0;
    SCRIPT_TRY(lua, karst_world_scatter(world, &def, &count, &error));
    return push_count(lua, count);
}

typedef karst_result brush_fn(karst_world *world, const karst_plant_brush *brush, size_t *count,
                              karst_error *error);

static karst_result drag(karst_world *world, brush_fn *dab, const char *name,
                         karst_plant_brush brush, const script_map_point *path, size_t points,
                         size_t *count, karst_error *error) {
    karst_result result = karst_world_begin_group(world, name, error);
    if (result != KARST_OK) return result;
    for (size_t i = points > 1; result == KARST_OK && i < points; i++) {
        const script_map_point from = path[i ? i - 1 : 0];
        size_t done = 0;
        brush.at = (karst_point){from.x, 0.0, from.z};
        brush.to = (karst_point){path[i].x, 0.0, path[i].z};
        result = dab(world, &brush, &done, error);
        *count += done;
    }
    (result == KARST_OK ? karst_world_end_group : karst_world_cancel_group)(world);
    return result;
}

// Returns whether any kinds were given.
static bool get_mix(script_options *options, karst_plant_brush *brush) {
    lua_State *lua = options->lua;
    const size_t most = sizeof brush->kinds / sizeof *brush->kinds;
    const int kinds = script_field(options, "kinds"), shares = script_field(options, "shares");
    const size_t count = kinds && lua_istable(lua, kinds) ? (size_t)lua_rawlen(lua, kinds) : 0;
    if (kinds && (!count || count > most))
        script_fail(lua, "kinds must be a list of 1 to %zu names", most);
    if (kinds && brush->kind) script_fail(lua, "give either kind or kinds");
    for (size_t i = 0; i < count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, kinds, (lua_Integer)i + 1);
        brush->kinds[i] = to_kind(lua, lua_gettop(lua));
    }
    if (shares)
        script_to_numbers(lua, shares, "shares", "a number for each of kinds", brush->shares,
                          count);
    for (size_t i = 0; shares && i < count; i++)
        if (brush->shares[i] <= 0.0) script_fail(lua, "each of shares must be above zero");
    return count > 0;
}

static int use_brush(lua_State *lua, brush_fn *dab, const char *name) {
    karst_world *world = script_self(lua);
    script_options options = script_begin(lua, 2);
    karst_plant_brush brush = karst_plant_brush_default(get_kind(&options), (karst_point){0, 0, 0});
    if (!get_mix(&options, &brush) && dab == karst_world_paint_plants)
        script_require(&options, "kind");
    const bool placed = script_get_point(&options, "at", &brush.at);
    brush.to = brush.at;
    const bool dragged = script_get_point(&options, "to", &brush.to);
    const int field = script_field(&options, "path");
    script_get_params(&options, karst_plant_brush_params(), &brush);
    script_end(&options);
    if (field ? placed || dragged : !placed) script_fail(lua, "give either path, or at and to");
    size_t count = 0, points;
    if (field) {
        const script_map_point *path = script_to_map_points(lua, field, "path", &points);
        brush.ball = false;
        SCRIPT_TRY(lua, drag(world, dab, name, brush, path, points, &count, &error));
    } else {
        SCRIPT_TRY(lua, dab(world, &brush, &count, &error));
    }
    return push_count(lua, count);
}

static int paint_plants(lua_State *lua) {
    return use_brush(lua, karst_world_paint_plants, "Paint plants");
}

static int erase_plants(lua_State *lua) {
    return use_brush(lua, karst_world_erase_plants, "Erase plants");
}

static int clear_plants(lua_State *lua) {
    karst_world *world = script_self(lua);
    script_options options = script_begin(lua, 2);
    const int32_t kind = get_kind(&options);
    const karst_box region = script_get_region(&options);
    script_end(&options);
    size_t count = 0;
    SCRIPT_TRY(lua, karst_world_clear_plants(world, kind, region, &count, &error));
    return push_count(lua, count);
}

// {x, y, z}, or {x, z} for the highest floor.
static void get_place(script_options *options, karst_point *at) {
    lua_State *lua = options->lua;
    const int field = script_field(options, "at");
    if (field && lua_istable(lua, field) && lua_rawlen(lua, field) == 2) {
        const script_map_point place = script_to_map_point(lua, field, "at");
        *at = (karst_point){place.x, KARST_MAX_PLANT_M, place.z};
    } else {
        script_get_point(options, "at", at);
    }
}

static int add_plant(lua_State *lua) {
    karst_world *world = script_self(lua);
    script_options options = script_begin(lua, 2);
    script_require(&options, "kind");
    script_require(&options, "at");
    karst_plant_def def = karst_plant_def_default(get_kind(&options), (karst_point){0, 0, 0});
    get_place(&options, &def.at);
    script_get_number(&options, "scale", &def.scale);
    script_get_number(&options, "turn", &def.turn_deg);
    script_get_number(&options, "offset", &def.offset_m);
    script_end(&options);
    uint64_t id = 0;
    SCRIPT_TRY(lua, karst_world_add_plant(world, &def, &id, &error));
    lua_pushinteger(lua, (lua_Integer)id);
    return 1;
}

static int move_plant(lua_State *lua) {
    karst_world *world = script_self(lua);
    uint64_t id = script_to_seed(lua, 2, "id");
    karst_plant_move move = karst_plant_move_default();
    script_options options = script_begin(lua, 3);
    get_place(&options, &move.at);
    script_get_number(&options, "scale", &move.scale);
    script_get_number(&options, "turn", &move.turn_deg);
    script_get_number(&options, "offset", &move.offset_m);
    script_end(&options);
    SCRIPT_TRY(lua, karst_world_move_plant(world, id, &move, &id, &error));
    lua_pushinteger(lua, (lua_Integer)id);
    return 1;
}

static int remove_plant(lua_State *lua) {
    karst_world *world = script_self(lua);
    SCRIPT_TRY(lua, karst_world_remove_plant(world, script_to_seed(lua, 2, "id"), &error));
    return 0;
}

// Reading.

typedef struct listed {
    karst_plant plant;
    karst_plant_event event;
} listed;

typedef struct plant_search {
    karst_box region;
    bool everywhere;
    int32_t kind; // Or 0 for all.
    size_t count;
    script_list *found; // NULL only counts them.
} plant_search;

static bool take_plant(void *user, const karst_plant *plant) {
    plant_search *search = user;
    if (search->kind && plant->kind != search->kind) return true;
    search->count++;
    return !search->found || script_list_add(search->found, plant);
}

static void take_event(void *list, karst_plant_event event, const karst_plant *plant) {
    script_list_add(list, &(listed){*plant, event});
}

void script_push_plant(lua_State *lua, const karst_snapshot *snapshot, const karst_plant *plant) {
    karst_plant_kind kind = karst_plant_kind_default();
    karst_snapshot_plant_kind(snapshot, plant->kind, &kind);
    lua_createtable(lua, 0, 7);
    script_set_integer(lua, "id", (int64_t)plant->id);
    script_set_text(lua, "kind", kind.name);
    script_set_point(lua, "at", plant->at);
    script_set_number(lua, "scale", plant->scale);
    script_set_number(lua, "turn", plant->turn_deg);
    script_set_number(lua, "offset", plant->offset_m);
    script_push_numbers(lua, plant->rotation, 4);
    lua_setfield(lua, -2, "rotation");
}

static plant_search read_search(lua_State *lua) {
    script_options options = script_begin(lua, 2);
    plant_search search = {.kind = get_kind(&options)};
    search.region = script_get_region(&options);
    search.everywhere = !script_field(&options, "region");
    script_end(&options);
    return search;
}

static int plant_count(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    plant_search search = read_search(lua);

    // A paged world can count all its plants without reading them.
    if (search.everywhere)
        return push_count(lua, karst_snapshot_plant_count(snapshot, search.kind));
    karst_snapshot_plants(snapshot, search.region, take_plant, &search);
    return push_count(lua, search.count);
}

static int plants(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    plant_search search = read_search(lua);
    script_list list = script_list_begin(lua, sizeof(karst_plant));
    search.found = &list;
    karst_snapshot_plants(snapshot, search.region, take_plant, &search);
    const karst_plant *found = script_list_end(lua, &list);
    lua_createtable(lua, (int)list.count, 0);
    for (size_t i = 0; i < list.count; i++) {
        script_push_plant(lua, snapshot, &found[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int one_plant(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    karst_plant plant;
    if (karst_snapshot_plant(snapshot, script_to_seed(lua, 2, "id"), &plant))
        script_push_plant(lua, snapshot, &plant);
    else
        lua_pushnil(lua);
    return 1;
}

static int plant_changes(lua_State *lua) {
    static const char *const names[] = {"added", "moved", "removed"};
    const karst_snapshot *after = script_snapshot(lua);
    const karst_snapshot *before = karst_world_snapshot(script_to_world(lua, 2, "before"));
    script_list list = script_list_begin(lua, sizeof(listed));
    karst_snapshot_compare_plants(before, after, NULL, take_event, &list);
    const listed *found = script_list_end(lua, &list);
    lua_newtable(lua);
    for (karst_plant_event event = KARST_PLANT_ADDED; event <= KARST_PLANT_REMOVED; event++) {
        lua_newtable(lua);
        for (size_t i = 0, count = 0; i < list.count; i++) {
            if (found[i].event != event) continue;
            script_push_plant(lua, event == KARST_PLANT_REMOVED ? before : after, &found[i].plant);
            lua_rawseti(lua, -2, (lua_Integer)++count);
        }
        lua_setfield(lua, -2, names[event]);
    }
    return 1;
}

// Ground cover.

static void take_instance(void *list, const karst_plant_instance *instance) {
    script_list_add(list, instance);
}

static int cover(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const int32_t x = script_to_integer(lua, 2, "tile_x"), z = script_to_integer(lua, 3, "tile_z");
    const double share = lua_isnoneornil(lua, 4) ? 1.0 : script_to_number(lua, 4, "share");
    if (share < 0.0 || share > 1.0) script_fail(lua, "share must be from 0 to 1");
    script_list list = script_list_begin(lua, sizeof(karst_plant_instance));
    karst_snapshot_cover(snapshot, x, z, share, take_instance, &list);
    const karst_plant_instance *found = script_list_end(lua, &list);
    lua_createtable(lua, (int)list.count, 0);
    karst_plant_kind kind = karst_plant_kind_default();
    for (size_t i = 0; i < list.count; i++) {
        const karst_plant_instance *each = &found[i];
        const float *at = each->position, *q = each->rotation;
        if (!i || each->kind != each[-1].kind)
            karst_snapshot_cover_kind(snapshot, each->kind, &kind);
        lua_createtable(lua, 0, 5);
        script_set_integer(lua, "id", (int64_t)each->id);
        script_set_text(lua, "kind", kind.name);
        script_set_point(lua, "position", (karst_point){at[0], at[1], at[2]});
        script_set_number(lua, "scale", each->scale);
        script_push_numbers(lua, (const double[]){q[0], q[1], q[2], q[3]}, 4);
        lua_setfield(lua, -2, "rotation");
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

void bind_foliage(lua_State *lua) {
    static const luaL_Reg methods[] = {{"add_plant_kind", add_plant_kind},
                                       {"set_plant_kind", set_plant_kind},
                                       {"remove_plant_kind", remove_plant_kind},
                                       {"plant_kinds", plant_kinds},
                                       {"scatter", scatter},
                                       {"paint_plants", paint_plants},
                                       {"erase_plants", erase_plants},
                                       {"clear_plants", clear_plants},
                                       {"add_plant", add_plant},
                                       {"move_plant", move_plant},
                                       {"remove_plant", remove_plant},
                                       {"plants", plants},
                                       {"plant", one_plant},
                                       {"plant_count", plant_count},
                                       {"plant_changes", plant_changes},
                                       {"cover", cover},
                                       {NULL, NULL}};
    script_add_methods(lua, methods);
}
