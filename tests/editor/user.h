// user.h: runs the editor with no window. It is the editor's front, and does what a user would.
//
// The camera looks steeply down on the world, so that every place of the map can be pointed at.
#ifndef EDITOR_USER_H
#define EDITOR_USER_H

#include <karst/foliage.h>
#include <karst/landscape.h>
#include <karst/layers.h>
#include <karst/manage.h>
#include <karst/query.h>
#include <karst/save.h>
#include <karst/splines.h>
#include <karst/water.h>

#include "control/gesture.h"
#include "control/step.h"
#include "document/autosave.h"
#include "document/files.h"
#include "modes/registry.h"
#include "support/support.h"

// Ends the editor before it, as a kill would, and starts another with a world that has no file.
editor *user_start(karst_world *(*make)(karst_context *context));
karst_world *user_flat(karst_context *context); // As test_flat_world().

void user_wait(editor *ed); // Until tasks have ended, and then for one step.
void user_wait_for_autosave(editor *ed);

// Dialogs.
const char *user_question(void); // The title of the topmost, or "".
const char *user_question_text(void);
void user_answer(editor *ed, const char *label);
void user_choose_file(editor *ed, const char *path);
const char *user_chooser_folder(const editor *ed); // Where the open one has started.
const char *user_toast(void);                      // The latest, or "".
void user_open(editor *ed, const char *path);
void user_save_as(editor *ed, const char *path);

// The tool panel.
void user_choose(editor *ed, mode_id id, const char *label);
form_row *user_row(editor *ed, const char *label); // NULL unless it is shown.
bool user_reads(editor *ed, const char *words);    // In one of the notes that change.
void user_set(editor *ed, const char *label, double number);
void user_set_part(editor *ed, const char *label, int part, double number);
void user_write(editor *ed, const char *label, const char *text);
void user_pick(editor *ed, const char *label, const char *choice);
void user_push(editor *ed, const char *label);

// The pointer, over the landscape at x, z.
pick user_over(editor *ed, double x, double z);
void user_click(editor *ed, pick pointer);
void user_drag(editor *ed, double x0, double z0, double x1, double z1);

static inline double user_height(const editor *ed, double x, double z) {
    return karst_snapshot_height(editor_snapshot(ed), x, z);
}

static inline bool user_solid(const editor *ed, double x, double y, double z) {
    return karst_snapshot_is_solid(editor_snapshot(ed), point(x, y, z));
}

#define assert_has(text, words)                                                                    \
    if (!strstr(text, words)) fail_msg("\"%s\" lacks \"%s\"", text, words)

#endif
