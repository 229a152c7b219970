// script.h: what a binding needs to add calls to Lua.
//
// Each bind_NAME.c in this folder defines `void bind_NAME(lua_State *lua)`, which the build finds:
//
//     static int dig(lua_State *lua) {
//         karst_world *world = script_self(lua);
//         karst_dig_def def = ...;
//         script_options options = script_begin(lua, 2);
//         script_require(&options, "at");
//         script_get_point(&options, "at", &def.shape.at);
//         script_end(&options);
//         SCRIPT_TRY(lua, karst_world_dig(world, &def, NULL, &error));
//         return 0;
//     }
//
//     void bind_volume(lua_State *lua) {
//         static const luaL_Reg methods[] = {{"dig", dig}, {NULL, NULL}};
//         script_add_methods(lua, methods);
//     }
//
// Any function here may raise a Lua error, which jumps out of the C function. So hold memory only
// through script_scratch() or script_guard(), and never call these from a callback of karst.
#ifndef CLI_SCRIPT_H
#define CLI_SCRIPT_H

#include <karst/params.h>
#include <karst/world.h>
#include <lauxlib.h>
#include <lua.h>

#define SCRIPT_BINDING(name) void name(lua_State *lua);
#include "bindings.inc"
#undef SCRIPT_BINDING

// Both lists end with {NULL, NULL}. A name that is taken is an error.
void script_add_methods(lua_State *lua, const luaL_Reg *methods);     // w:name()
void script_add_functions(lua_State *lua, const luaL_Reg *functions); // karst.name()

karst_context *script_context(lua_State *lua); // Borrowed. All worlds of a script share it.
karst_progress script_progress(lua_State *lua);
uint64_t *script_memory(lua_State *lua); // The cap that all its worlds share.

// Worlds.

karst_world *script_self(lua_State *lua);              // The world before the colon.
const karst_snapshot *script_snapshot(lua_State *lua); // Its snapshot, until the next edit.
karst_world *script_to_world(lua_State *lua, int index, const char *name);
// Pushes a world with nothing in it. Create one into the result, and Lua owns it.
karst_world **script_push_world(lua_State *lua);

// Other objects, such as a server. Lua releases one when it is collected or closed.

void script_add_type(lua_State *lua, const char *type, const luaL_Reg *methods);
// Pushes an object with nothing in it. What you store in the result goes to `release`.
void **script_push_object(lua_State *lua, const char *type, void (*release)(void *held));
void *script_test_object(lua_State *lua, int index, const char *type); // Or NULL.
void *script_object(lua_State *lua, const char *type);                 // The one before the colon.

// Errors. A message starts with the script's line and the name of the call.

_Noreturn void script_fail(lua_State *lua, const char *format, ...) KARST_PRINTF(2, 3);

// Raises the failure of `call`, which passes `&error` as its last argument.
#define SCRIPT_TRY(lua, call)                                                                      \
    do {                                                                                           \
        karst_error error = {KARST_OK, ""};                                                        \
        if ((call) != KARST_OK) script_fail(lua, "%s", error.message);                             \
    } while (0)

// Both push one value, which must stay on the stack until the call returns.
void *script_scratch(lua_State *lua, size_t count, size_t item_bytes); // Cleared memory.
// What you store in the result, unless NULL, goes to `release` when the call returns or fails.
void **script_guard(lua_State *lua, void (*release)(void *held));

// Values on the stack. `name` is what an error calls the value. Numbers are finite.

typedef struct script_map_point {
    double x, z;
} script_map_point;

double script_to_number(lua_State *lua, int index, const char *name);
int32_t script_to_integer(lua_State *lua, int index, const char *name);
size_t script_to_bytes(lua_State *lua, int index, const char *name); // A limit on memory.
uint64_t script_to_seed(lua_State *lua, int index, const char *name);
bool script_to_bool(lua_State *lua, int index, const char *name);
const char *script_to_text(lua_State *lua, int index, const char *name); // Holds no zero byte.
// The index of a text in `choices`, which ends with NULL.
int32_t script_to_choice(lua_State *lua, int index, const char *name, const char *const *choices);
// The id of the material with that name in the world before the colon.
int32_t script_to_material(lua_State *lua, int index, const char *name);
// A list of exactly `count` numbers. `form` shows it in errors: "{low, high}".
void script_to_numbers(lua_State *lua, int index, const char *name, const char *form,
                       double *numbers, size_t count);
// A list of exactly `count` whole numbers of 1 or 2 `bytes` each, in scratch memory.
void *script_to_wholes(lua_State *lua, int index, const char *name, size_t count, size_t bytes);
karst_point script_to_point(lua_State *lua, int index, const char *name);          // {x, y, z}
script_map_point script_to_map_point(lua_State *lua, int index, const char *name); // {x, z}
karst_box script_to_box(lua_State *lua, int index, const char *name);              // {min=, max=}
// {x=, z=, width=, height=}, or the same four as a list.
karst_rect script_to_rect(lua_State *lua, int index, const char *name);
// A list of one or more points, in scratch memory.
script_map_point *script_to_map_points(lua_State *lua, int index, const char *name, size_t *count);

void script_push_numbers(lua_State *lua, const double *numbers, size_t count);
void script_push_wholes(lua_State *lua, const void *values, size_t count, size_t bytes);
void script_push_point(lua_State *lua, karst_point point);
void script_push_box(lua_State *lua, karst_box box);
void script_push_rect(lua_State *lua, karst_rect rect);
void script_push_material(lua_State *lua, int32_t id);                         // Its name, or nil.
void script_push_params(lua_State *lua, karst_params params, const void *def); // As a table.

struct karst_plant;
void script_push_plant(lua_State *lua, const karst_snapshot *snapshot,
                       const struct karst_plant *plant);

// These set a field of the table on top of the stack.
void script_set_number(lua_State *lua, const char *key, double value);
void script_set_integer(lua_State *lua, const char *key, int64_t value);
void script_set_bool(lua_State *lua, const char *key, bool value);
void script_set_text(lua_State *lua, const char *key, const char *value);
void script_set_point(lua_State *lua, const char *key, karst_point value);

// A table of options. Ask for every key that the call knows, then end it.

#define SCRIPT_MAX_KEYS 64

typedef struct script_options {
    lua_State *lua;
    int table; // 0 if the script gave none.
    const char *missing;
    size_t known_count;
    const char *known[SCRIPT_MAX_KEYS];
} script_options;

script_options script_begin(lua_State *lua, int index); // nil or nothing counts as {}.
// Refuses any key that was not asked for, by name, and then a required key that is absent.
void script_end(const script_options *options);
void script_require(script_options *options, const char *key);

// Pushes a key's value and returns its index, or returns 0 if it is absent.
int script_field(script_options *options, const char *key);

// Each is false, and leaves `value` alone, if the key is absent.
bool script_get_number(script_options *options, const char *key, double *value);
bool script_get_integer(script_options *options, const char *key, int32_t *value);
bool script_get_seed(script_options *options, const char *key, uint64_t *value);
bool script_get_bool(script_options *options, const char *key, karst_bool *value);
bool script_get_text(script_options *options, const char *key, const char **value);
bool script_get_choice(script_options *options, const char *key, const char *const *choices,
                       int32_t *value);
bool script_get_material(script_options *options, const char *key, int32_t *value);
bool script_get_point(script_options *options, const char *key, karst_point *value);
bool script_get_rect(script_options *options, const char *key, karst_rect *value);

// The key `region`: a box, or {x0, z0, x1, z1} on the map. All space if it is absent.
karst_box script_get_region(script_options *options);

// Reads each parameter that is present into `def`, and checks its range. math.huge is allowed
// where the range holds it. One that selects its condition does so.
void script_get_params(script_options *options, karst_params params, void *def);

#endif
