// bind_volume.h: the shape of a volume tool, as a script gives it.
#ifndef CLI_BIND_VOLUME_H
#define CLI_BIND_VOLUME_H

#include <karst/volume.h>

#include "lua/script.h"

// Without a `shape` key, `size` makes a box and `to` a capsule.
karst_shape script_get_shape(script_options *options);

void script_push_shape(lua_State *lua, const karst_shape *shape); // Only the keys of its kind.

#endif
