// commands.h: what menus, buttons and shortcuts do. Each is the application's action of its name.
#ifndef EDITOR_COMMANDS_H
#define EDITOR_COMMANDS_H

#include "editor.h"

void commands_install(editor *ed);
void commands_refresh(editor *ed); // Enables those that are possible now.
// Runs the command of a plain key. These are not accelerators, which would take it from typing.
bool commands_key(editor *ed, guint key);
void commands_quit(editor *ed);

#endif
