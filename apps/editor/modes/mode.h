// mode.h: what a mode offers. A mode turns picks into calls of the library, and describes its
// panel. It never sees an event.
#ifndef EDITOR_MODE_H
#define EDITOR_MODE_H

#include "base/guides.h"
#include "workspace/form_table.h"
#include "workspace/prompt.h"
#include "workspace/sight.h"

typedef struct tool_info {
    const char *label; // On its button.
    const char *icon;
    const char *title;   // Of its panel, and the name of its undo step.
    const char *help;    // A sentence or two.
    const char *inverse; // What it does with Shift, or NULL.
    bool anywhere;       // It also acts beyond the rim, and over holes.
} tool_info;

// One press of the button, until its release. It is one undo step, and Esc takes it back.
typedef struct gesture {
    const karst_snapshot *ground; // What is picked: the world before the press.
    pick first, last;             // Where it began, and the latest place that was found.
    double moved_s;               // When the pointer last moved.
    bool ends_only;               // A press sets it if the way between the two does not matter.
    GArray *trace;                // Of picks, for a slow tool. Otherwise NULL.
} gesture;

typedef karst_result gesture_fn(editor *ed, gesture *drag, karst_error *error);

// Only `describe` and `panel` are needed. All act for the tool `ed->tools[ed->mode]`.
typedef struct mode {
    const char *title, *icon;
    size_t state_size;                              // Of `ed->states[]`, which starts as zeros.
    bool (*describe)(int tool, tool_info *info);    // False past the last tool.
    void (*adopt)(editor *ed);                      // Suits the state to a world that was opened.
    void (*panel)(editor *ed, form *rows);          // Adds the tool's rows.
    bool (*sync)(editor *ed);                       // Rereads the world. True asks for a new panel.
    gesture_fn *press, *move, *tick, *release;      // `tick` runs on, whether or not it moves.
    void (*cancel)(editor *ed);                     // In place of `release`, and after a failure.
    void (*click)(editor *ed, const gesture *drag); // After the undo step: may start long work.
    // A tool whose dabs would hold up the window gets none of the calls above. Its drag is only
    // traced, and given to `replay` to start long work with.
    bool (*slow)(editor *ed);
    void (*replay)(editor *ed, const pick *path, size_t count);
    bool (*in_the_air)(const editor *ed); // The tool also acts against the sky, as a handle does.
    // `pointer` is NULL where the tool would not act, and `drag` is NULL between drags.
    void (*draw)(editor *ed, const pick *pointer, const gesture *drag, guides *drawn);
    void (*resize)(editor *ed, double factor); // For [ and ].
    editor_fn *finish;                         // For Enter and Esc.
    editor_fn *remove;                         // For Delete and Backspace.
} mode;

extern const mode manage_mode, sculpt_mode, paint_mode, volume_mode, water_mode, foliage_mode,
    splines_mode, rules_mode, modifiers_mode, paths_mode;

// For modes whose tools are a plain table.
bool mode_describe_row(const tool_info *rows, size_t count, int tool, tool_info *info);

void mode_rebuild_panel(editor *ed, void *data); // For rows that decide which others there are.
void mode_sync_panel(editor *ed, void *data);    // For rows that `sync` or other panels look at.

// A row that chooses among the world's kinds of plant.
void mode_kind_row(form *rows, int32_t *kind);
void mode_other_kind_row(form *rows, const char *label, int32_t *kind); // It may be none.

void mode_ask_for_model(editor *ed, const char *title, chosen_fn *chosen);

// Whether a drag has gone further than a click may slip.
bool mode_dragged(const gesture *drag);

// Draws the way that a slow tool has been dragged. `drag` may be NULL, or of a quick one.
void mode_draw_trace(const gesture *drag, guides *drawn);

// Scales a size, keeping it a round number within its limits.
void mode_scale(double *size, double factor, double least, double most);

// The ground that these components would cover if they were whole.
karst_box mode_components_box(const editor *ed, karst_rect components);

#endif
