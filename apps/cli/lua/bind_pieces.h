// bind_pieces.h: the result of a volume tool, as a script gets it.
#ifndef CLI_BIND_PIECES_H
#define CLI_BIND_PIECES_H

#include <karst/volume.h>

#include "lua/script.h"

// `sign` is -1 for a tool that tells what it removed. Returns 1, for one value pushed.
int script_push_report(lua_State *lua, const karst_edit_report *report, double sign);

// Sets `materials` to the volumes that are not zero, by name.
void script_set_materials(lua_State *lua, const double volumes[256], double sign);

void script_push_piece(lua_State *lua, const karst_piece *piece);
void script_push_pieces(lua_State *lua, const karst_piece *const *pieces, size_t count); // A list.

double script_get_detach(script_options *options); // 0 if the script gave none.

// The bytes of a piece, or of its `data`, which takes its place on the stack.
const char *script_to_piece_data(lua_State *lua, int index, size_t *bytes);

#endif
