// list.c: an array that doubles, and that a guard frees.
#include "lua/list.h"

#include <stdlib.h>
#include <string.h>

script_list script_list_begin(lua_State *lua, size_t item_bytes) {
    return (script_list){.items = script_guard(lua, free), .item_bytes = item_bytes};
}

bool script_list_add(script_list *list, const void *item) {
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 16;
        void *grown = realloc(*list->items, capacity * list->item_bytes);
        list->starved |= !grown;
        if (!grown) return false;
        *list->items = grown;
        list->capacity = capacity;
    }
    memcpy((char *)*list->items + list->count++ * list->item_bytes, item, list->item_bytes);
    return true;
}

void *script_list_end(lua_State *lua, const script_list *list) {
    if (list->starved) script_fail(lua, "out of memory");
    return *list->items;
}
