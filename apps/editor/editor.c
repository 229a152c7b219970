// editor.c: the loop. A step runs only when something asked for it, or the last had work left.
#include "editor.h"

#include <karst/manage.h>
#include <karst/water.h>

#include "commands.h"
#include "gesture.h"
#include "input.h"
#include "panels/panels.h"
#include "play.h"
#include "recovery.h"
#include "scene.h"
#include "ui/sheet.h"
#include "viewport.h"
#include "window.h"

#define STEP_MS 6
#define LONGEST_STEP_S 0.25 // Time beyond this is dropped, so that a stall does not become a leap.
#define WATER_BUDGET_S 0.012
#define PANEL_INTERVAL_S 0.25 // While only water changes.

typedef struct loop {
    guint timer;
    bool stepping, again;
    double stepped_s, water_owed_s, refreshed_s;
    unsigned stale;
    uint32_t changed;           // Kinds of change since the last step.
    const karst_snapshot *seen; // The world at the end of the last step.
    bool edit_open;             // Further changes belong to the same edit.
    bool water_moves, water_unlisted;
    GMutex notes_lock;
    GString *notes;
} loop;

static void take_note(void *user, const char *message) {
    loop *self = user;
    g_mutex_lock(&self->notes_lock);
    if (self->notes->len < 2000 && !strstr(self->notes->str, message + (*message != 0)))
        g_string_append_printf(self->notes, "%s%c%s.", self->notes->len ? "\n" : "",
                               g_ascii_toupper(*message), message + (*message != 0));
    g_mutex_unlock(&self->notes_lock);
}

char *editor_take_notes(editor *ed) {
    loop *self = ed->loop;
    g_mutex_lock(&self->notes_lock);
    char *notes = self->notes->len ? g_utf8_make_valid(self->notes->str, -1) : NULL;
    g_string_truncate(self->notes, 0);
    g_mutex_unlock(&self->notes_lock);
    return notes;
}

static void hear_change(void *user, const karst_change *change) {
    editor *ed = user;
    ed->loop->changed |= (uint32_t)change->kind;
    editor_wake(ed);
}

karst_rect editor_selection(const editor *ed) {
    const karst_snapshot *snapshot = editor_snapshot(ed);
    const karst_rect grid = karst_snapshot_components(snapshot);
    karst_component one = {.size = sizeof one};
    int32_t west = INT32_MAX, north = INT32_MAX, east = INT32_MIN, south = INT32_MIN;
    for (int32_t i = 0; i < grid.width * grid.height; i++) {
        karst_snapshot_component(snapshot, grid.x + i % grid.width, grid.z + i / grid.width, &one);
        if (!one.selected) continue;
        west = MIN(west, one.vertices.x);
        north = MIN(north, one.vertices.z);
        east = MAX(east, one.vertices.x + one.vertices.width);
        south = MAX(south, one.vertices.z + one.vertices.height);
    }
    return west < east ? (karst_rect){west, north, east - west, south - north} : (karst_rect){0};
}

void editor_edited_at(editor *ed, karst_point at) {
    ed->edit.placed = true;
    ed->edit.at = at;
}

static void note_edit(editor *ed) {
    loop *self = ed->loop;
    if (editor_snapshot(ed) != self->seen) {
        if (!self->edit_open) {
            snapshot_hold(&ed->edit.before, self->seen);
            ed->edit.number++;
        }
        snapshot_hold(&ed->edit.after, editor_snapshot(ed));
        self->edit_open = self->water_moves = true;
        self->stale |= STALE_VALUES | STALE_TITLE;
        recovery_note_change(ed);
        input_repick(ed);
    }
    self->edit_open = self->edit_open && ed->gesture;
}

// Water runs in real time where it can, and slower where that would take the editor's time.
static bool flow_water(editor *ed, double elapsed_s) {
    loop *self = ed->loop;
    if (!ed->water_flows || !self->water_moves || ed->gesture || ed->sheets || inspector_holds(ed))
        return false;
    const double step_s = 1.0 / KARST_WATER_STEPS_PER_SECOND, stop = editor_now() + WATER_BUDGET_S;
    self->water_owed_s = fmin(self->water_owed_s + elapsed_s, LONGEST_STEP_S);
    while (self->water_moves && self->water_owed_s >= step_s && editor_now() < stop) {
        const uint64_t version = karst_snapshot_version(editor_snapshot(ed));
        karst_error error;
        if (!editor_check(ed, "The water has been stopped",
                          karst_world_tick_water(ed->world, 1, &error), &error))
            ed->water_flows = false;
        self->water_owed_s -= step_s;
        self->water_moves = karst_snapshot_version(editor_snapshot(ed)) != version;
        self->water_unlisted |= self->water_moves;
    }
    return self->water_moves;
}

static void refresh_panels(editor *ed, double now) {
    loop *self = ed->loop;
    if (self->water_unlisted &&
        (!self->water_moves || now > self->refreshed_s + PANEL_INTERVAL_S)) {
        self->water_unlisted = false;
        self->stale |= STALE_VALUES | STALE_TITLE;
        recovery_note_change(ed);
    }
    if (!self->stale || ed->gesture) return;
    const unsigned stale = self->stale;
    self->stale = 0;
    self->refreshed_s = now;
    if (stale & (STALE_TOOL | STALE_VALUES)) {
        tool_panel_refresh(ed, stale & STALE_TOOL);
        world_panel_refresh(ed);
    }
    window_refresh(ed);
    commands_refresh(ed);
}

static gboolean step(void *user) {
    editor *ed = user;
    loop *self = ed->loop;
    const double now = editor_now(), elapsed_s = fmin(now - self->stepped_s, LONGEST_STEP_S);
    self->stepped_s = now;
    self->again = false;
    self->stepping = true;

    bool busy = input_step(ed, elapsed_s);
    busy |= gesture_step(ed);
    busy |= play_step(ed, elapsed_s);
    note_edit(ed);
    inspector_before_update(ed);
    busy |= flow_water(ed, elapsed_s);
    snapshot_hold(&self->seen, editor_snapshot(ed));
    if (viewport_make_current(ed)) {
        busy |= scene_update(ed, self->changed);
        self->changed = 0;
    }
    refresh_panels(ed, now);
    busy |= inspector_refresh(ed);
    busy |= viewport_step(ed);
    if (!ed->sheets && !ed->gesture) {
        g_autofree char *notes = editor_take_notes(ed);
        if (notes) viewport_toast(ed, "%s", notes);
    }

    // A new timer each time: a repeating one would keep GTK from drawing when steps are long.
    self->stepping = false;
    self->timer = busy || self->again ? g_timeout_add(STEP_MS, step, ed) : 0;
    return G_SOURCE_REMOVE;
}

void editor_wake(editor *ed) {
    loop *self = ed->loop;
    self->again = true;
    if (self->timer || self->stepping) return;
    self->stepped_s = editor_now();
    self->timer = g_timeout_add(0, step, ed);
}

void editor_refresh(editor *ed, unsigned stale) {
    ed->loop->stale |= stale;
    editor_wake(ed);
}

bool editor_check(editor *ed, const char *title, karst_result result, const karst_error *error) {
    if (result != KARST_OK && result != KARST_ERR_CANCELLED) sheet_error(ed, title, error->message);
    return result == KARST_OK;
}

void editor_adopt(editor *ed, karst_world *world) {
    snapshot_hold(&ed->edit.before, NULL);
    snapshot_hold(&ed->edit.after, NULL);
    karst_world_destroy(ed->world);
    ed->world = world;
    ed->edit = (last_edit){.number = ed->edit.number + 1};
    ed->look.cut = false;
    ed->loop->water_moves = true;
    snapshot_hold(&ed->loop->seen, editor_snapshot(ed));
    karst_error error;
    editor_check(ed, "Changes will not show", karst_world_subscribe(world, hear_change, ed, &error),
                 &error);
    modes_adopt(ed);
    scene_restart(ed);
    viewport_welcome(ed, 1.0);
    editor_refresh(ed, STALE_TOOL | STALE_VALUES | STALE_TITLE);
}

karst_result editor_init(editor *ed, int threads, karst_error *error) {
    ed->loop = g_new0(loop, 1);
    ed->loop->notes = g_string_new("");
    g_mutex_init(&ed->loop->notes_lock);
    ed->look = (look){.quality = KARST_QUALITY_LOW,
                      .selection = true,
                      .sun_from_deg = 245.0,
                      .sun_height_deg = 32.0,
                      .haze = 1.0,
                      .lamp = 1.0};
    ed->camera = (camera){.focus_m = 1.0, .field_of_view_deg = 45.0};
    ed->mode = MODE_SCULPT;
    ed->material = KARST_ROCK;
    ed->water_flows = true;

    karst_context_def def = karst_context_def_default();
    def.threads = threads;
    def.log = (karst_log){take_note, ed->loop};
    return karst_context_create(&def, &ed->context, error);
}
