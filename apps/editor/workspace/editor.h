// editor.h: the state that all parts of the editor share.
//
// Nothing updates the screen by itself. It marks what is stale and asks for a step, in which the
// picture and the panels catch up with the world. When all is up to date, the program sleeps.
#ifndef EDITOR_EDITOR_H
#define EDITOR_EDITOR_H

#include <gio/gio.h>
#include <karst/renderer.h>
#include <karst/volume.h>

#include "base/camera.h"
#include "base/common.h"
#include "front.h"

typedef enum mode_id {
    MODE_MANAGE,
    MODE_SCULPT,
    MODE_PAINT,
    MODE_VOLUME,
    MODE_WATER,
    MODE_FOLIAGE,
    MODE_SPLINES,
    MODE_RULES,
    MODE_MODIFIERS,
    MODE_PATHS,
    MODE_COUNT
} mode_id;

// How the world is shown. None of it is stored in the world.
typedef struct look {
    karst_quality quality;
    int32_t coarseness; // From 0 to 2: how often the picture's resolution is halved.
    karst_bool wireframe, levels, components, selection, navigation;
    karst_sky sky; // The world's, until the user tries another.
    double lamp;
    bool cut; // All on the side that `cut_normal` points to is taken away.
    karst_point cut_at, cut_normal;
} look;

// The direction to the sun.
static inline karst_point look_sun(const look *style) {
    return karst_sun_direction(style->sky.sun_from_deg, style->sky.sun_height_deg);
}

// The newest edit, for the inspector. A drag counts as one.
typedef struct last_edit {
    const karst_snapshot *before, *after;
    uint64_t number; // Counts edits.
    bool placed;     // Whether `at` is known.
    karst_point at;
    karst_shape tunnel; // The last that was bored; its radius is zero if there is none.
} last_edit;

enum {                     // What is out of date.
    STALE_TOOL = 1 << 0,   // The tool panel must be built anew.
    STALE_VALUES = 1 << 1, // The panels' numbers and lists.
    STALE_TITLE = 1 << 2,  // And the rest of the window's frame.
    STALE_RECENT = 1 << 3  // The list of recent files.
};

struct editor {
    const front *front;
    karst_context *context;
    uint64_t memory_bytes; // The cap on its worlds.
    karst_world *world;    // Never NULL once the window is open.

    camera camera;
    look look;
    mode_id mode;
    int tools[MODE_COUNT];    // The chosen tool of each mode.
    void *states[MODE_COUNT]; // Each mode's own.
    int32_t material;         // That tools paint and fill with.
    karst_bool water_flows;
    last_edit edit;
    unsigned stale;
    uint32_t changed; // The kinds of change that the picture has yet to show.
    double welcome;   // See sight_welcome(); 0 once the world has been framed.
    GList *sheets;    // The open dialogs, the topmost first. Only the front looks inside them.

    // Each of these belongs to the file of its name, and no layer below that sees inside it.
    struct notes *notes;
    struct hand *hand;
    struct navigation *navigation;
    struct step *step;
    struct loop *loop;
    struct shell *shell;
    struct window *window;
    struct document *document;
    struct files *files;
    struct autosave *autosave;
    struct merging *merging; // NULL until there has been one.
    struct settings *settings;
    struct scene *scene;
    struct viewport *viewport;
    struct view_bar *view_bar;
    struct input *input;
    struct gesture *gesture; // NULL unless a tool is being dragged.
    struct play *play;       // NULL unless playing.
    struct falls *falls;     // NULL until a player has cut something loose.
    struct task *task;       // NULL unless long work runs.
    struct tool_panel *tool_panel;
    struct world_panel *world_panel;
    struct inspector *inspector;
    struct hud *hud;
    struct conflict_list *conflict_list;
    struct last_export *last_export; // The export dialog's. NULL until there has been one.
};

typedef void editor_fn(editor *ed);

karst_result editor_init(editor *ed, const front *shown_by, int threads, karst_error *error);

// Takes over `world` in place of the one that was open.
void editor_adopt(editor *ed, karst_world *world);

void editor_wake(editor *ed);                    // Asks for a step.
void editor_refresh(editor *ed, unsigned stale); // Marks what that step must bring up to date.
void editor_redraw(editor *ed); // Asks for a frame, for something that the user did.

// Not during a gesture: gesture_choose_tool() ends that first.
void editor_choose_tool(editor *ed, mode_id id, int tool);

void editor_edited_at(editor *ed, karst_point at); // Notes where a tool acted.

// The vertices around the selected components. No width if there are none.
karst_rect editor_selection(const editor *ed);

// The library's notes since the last call, one a line, or NULL. Free it.
char *editor_take_notes(editor *ed);

static inline const karst_snapshot *editor_snapshot(const editor *ed) {
    return karst_world_snapshot(ed->world);
}

static inline karst_world_info editor_info(const editor *ed) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(editor_snapshot(ed), &info);
    return info;
}

#endif
