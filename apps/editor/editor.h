// editor.h: the state that the parts of the editor share, and the loop that moves them on.
//
// Input (input.c) goes to the camera or to a mode (modes/), which calls the library. Nothing
// updates the screen by itself: it asks for a step, in which the scene and the panels catch up with
// the world. When all is up to date no step is asked for, and the program sleeps.
#ifndef EDITOR_EDITOR_H
#define EDITOR_EDITOR_H

#include <gtk/gtk.h>
#include <karst/renderer.h>
#include <karst/volume.h>

#include "camera.h"

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const karst_result tried = (call);                                                         \
        if (tried != KARST_OK) return tried;                                                       \
    } while (0)

typedef enum mode_id {
    MODE_MANAGE,
    MODE_SCULPT,
    MODE_PAINT,
    MODE_VOLUME,
    MODE_WATER,
    MODE_FOLIAGE,
    MODE_SPLINES,
    MODE_COUNT
} mode_id;

// How the world is shown. None of it is stored in the world.
typedef struct look {
    karst_quality quality;
    int32_t coarseness; // From 0 to 2: how often the picture's resolution is halved.
    karst_bool wireframe, levels, components, selection;
    double sun_from_deg, sun_height_deg, haze, lamp;
    bool cut; // All on the side that `cut_normal` points to is taken away.
    karst_point cut_at, cut_normal;
} look;

// The newest edit, for the inspector. A drag counts as one.
typedef struct last_edit {
    const karst_snapshot *before, *after;
    uint64_t number; // Counts edits.
    bool placed;     // Whether `at` is known.
    karst_point at;
} last_edit;

enum {                     // What is out of date.
    STALE_TOOL = 1 << 0,   // The tool panel must be built anew.
    STALE_VALUES = 1 << 1, // The panels' numbers and lists.
    STALE_TITLE = 1 << 2
};

typedef struct editor {
    GtkApplication *application;
    GtkWindow *window;
    karst_context *context;
    karst_world *world; // Never NULL once the window is open.

    camera camera;
    look look;
    mode_id mode;
    int tools[MODE_COUNT];    // The chosen tool of each mode.
    void *states[MODE_COUNT]; // Each mode's own.
    int32_t material;         // That tools paint and fill with.
    karst_bool water_flows;
    last_edit edit;

    // Each of these belongs to the file of its name.
    struct loop *loop;
    struct chrome *chrome;
    struct document *document;
    struct recovery *recovery;
    struct settings *settings;
    struct scene *scene;
    struct viewport *viewport;
    struct view_bar *view_bar;
    struct input *input;
    struct gesture *gesture; // NULL unless a tool is being dragged.
    struct play *play;       // NULL unless playing.
    struct task *task;       // NULL unless long work runs.
    struct tool_panel *tool_panel;
    struct world_panel *world_panel;
    struct inspector *inspector;
    GtkOverlay *sheet_host;
    GList *sheets; // The topmost first.
} editor;

typedef void editor_fn(editor *ed);

karst_result editor_init(editor *ed, int threads, karst_error *error);

// Takes over `world` in place of the one that was open.
void editor_adopt(editor *ed, karst_world *world);

void editor_wake(editor *ed);
void editor_refresh(editor *ed, unsigned stale);

void editor_edited_at(editor *ed, karst_point at); // Notes where a tool acted.

// The vertices around the selected components. No width if there are none.
karst_rect editor_selection(const editor *ed);

// The library's notes since the last call, one a line, or NULL. Free it.
char *editor_take_notes(editor *ed);

// Shows a failure in a dialog. Returns whether there was none.
bool editor_check(editor *ed, const char *title, karst_result result, const karst_error *error);

static inline const karst_snapshot *editor_snapshot(const editor *ed) {
    return karst_world_snapshot(ed->world);
}

static inline karst_world_info editor_info(const editor *ed) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(editor_snapshot(ed), &info);
    return info;
}

static inline double editor_now(void) {
    return (double)g_get_monotonic_time() * 1e-6;
}

// Makes `*held` a reference to `snapshot`, which may be NULL.
static inline void snapshot_hold(const karst_snapshot **held, const karst_snapshot *snapshot) {
    if (snapshot) karst_snapshot_retain(snapshot);
    karst_snapshot_release(*held);
    *held = snapshot;
}

#endif
