// bind_merge.c: three-way merges, and differences in words.
#include <karst/merge.h>
#include <stdio.h>

#include "lua/list.h"

static const char *const sides[] = {"ours", "theirs", NULL};

// A conflict or a difference.
typedef struct place {
    karst_box box;
    char what[400];
    const char *side; // Or NULL.
    bool placed;
} place;

static void add_place(script_list *list, place item, const char *what) {
    snprintf(item.what, sizeof item.what, "%s", what);
    script_list_add(list, &item);
}

static void add_conflict(void *user, const karst_conflict *found) {
    add_place(user, (place){{found->min, found->max}, "", sides[found->side], found->placed},
              found->what);
}

static void add_difference(void *user, const karst_difference *found) {
    add_place(user, (place){{found->min, found->max}, "", NULL, found->placed}, found->what);
}

static void push_places(lua_State *lua, const script_list *list) {
    const place *places = script_list_end(lua, list);
    lua_newtable(lua);
    for (size_t i = 0; i < list->count; i++) {
        const place *item = &places[i];
        script_push_box(lua, item->box);
        script_set_text(lua, "what", item->what);
        script_set_bool(lua, "placed", item->placed);
        if (item->side) script_set_text(lua, "side", item->side);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

// Scripts count conflicts from 1, as they do any list.
static void read_exceptions(lua_State *lua, int index, karst_merge_def *def) {
    if (!lua_istable(lua, index)) script_fail(lua, "exceptions must be a list of numbers");
    def->exception_count = (size_t)lua_rawlen(lua, index);
    int32_t *numbers = script_scratch(lua, def->exception_count, sizeof *numbers);
    for (size_t i = 0; i < def->exception_count; i++) {
        lua_rawgeti(lua, index, (lua_Integer)i + 1);
        const int32_t number = script_to_integer(lua, lua_gettop(lua), "each of exceptions");
        numbers[i] = number > 0 ? number - 1 : -1;
        lua_pop(lua, 1);
    }
    def->exceptions = numbers;
}

static int merge(lua_State *lua) {
    karst_world *world = script_self(lua);
    const karst_world *base = script_to_world(lua, 2, "base");
    const karst_world *theirs = script_to_world(lua, 3, "theirs");
    karst_merge_def def = karst_merge_def_default();
    script_options options = script_begin(lua, 4);
    int32_t prefer = KARST_SIDE_OURS;
    script_get_choice(&options, "prefer", sides, &prefer);
    def.prefer = (karst_side)prefer;
    script_get_bool(&options, "force", &def.force);
    const int exceptions = script_field(&options, "exceptions");
    if (exceptions) read_exceptions(lua, exceptions, &def);
    script_end(&options);

    script_list list = script_list_begin(lua, sizeof(place));
    SCRIPT_TRY(lua,
               karst_world_merge(world, karst_world_snapshot(base), karst_world_snapshot(theirs),
                                 &def, add_conflict, &list, NULL, &error));
    lua_newtable(lua);
    push_places(lua, &list);
    lua_setfield(lua, -2, "conflicts");
    return 1;
}

static int diff(lua_State *lua) {
    const karst_world *world = script_self(lua), *before = script_to_world(lua, 2, "before");
    script_list list = script_list_begin(lua, sizeof(place));
    SCRIPT_TRY(lua, karst_snapshot_diff(karst_world_snapshot(before), karst_world_snapshot(world),
                                        add_difference, &list, &error));
    push_places(lua, &list);
    return 1;
}

void bind_merge(lua_State *lua) {
    static const luaL_Reg methods[] = {{"merge", merge}, {"diff", diff}, {NULL, NULL}};
    script_add_methods(lua, methods);
}
