// list.h: gathers what karst gives to a callback, from which Lua may not be called.
#ifndef CLI_LUA_LIST_H
#define CLI_LUA_LIST_H

#include "lua/script.h"

typedef struct script_list {
    void **items; // Guarded.
    size_t item_bytes, count, capacity;
    bool starved;
} script_list;

// Pushes one value, which must stay on the stack until the call returns.
script_list script_list_begin(lua_State *lua, size_t item_bytes);
// Copies an item to the end. Raises nothing, so callbacks may use it. False if there is no room.
bool script_list_add(script_list *list, const void *item);
// The items, after karst has returned. Raises an error if any was lost.
void *script_list_end(lua_State *lua, const script_list *list);

#endif
