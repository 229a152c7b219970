// bind_landscape.h: lists of one whole number for each vertex or quad of a rectangle.
#ifndef CLI_BIND_LANDSCAPE_H
#define CLI_BIND_LANDSCAPE_H

#include "lua/script.h"

// The rectangle at `index`, or for nil all of the landscape. It is no larger than the landscape.
karst_rect landscape_to_rect(lua_State *lua, const karst_snapshot *snapshot, int index, bool quads);

// In scratch memory. `bytes` is 1 or 2.
void *landscape_to_values(lua_State *lua, int index, const char *name, karst_rect rect,
                          size_t bytes);

#endif
