// recovery.h: autosave, and offering its result after a crash.
//
// Each editor has a slot in the user's state folder: a world file, and a note of which document it
// stands for. It holds a lock on that note while it lives, so a slot with no lock was left by an
// editor that did not end well. The document's own file is never touched.
#ifndef EDITOR_RECOVERY_H
#define EDITOR_RECOVERY_H

#include "editor.h"

void recovery_start(editor *ed);
// Offers the newest slot that was left behind. `otherwise` runs unless it is recovered.
void recovery_offer(editor *ed, editor_fn *otherwise);

void recovery_note_change(editor *ed); // An autosave follows within seconds.
void recovery_forget(editor *ed);      // The work is saved, or has been given up.
void recovery_save_now(editor *ed);    // Before an end that the user did not choose, or a hold.

#endif
