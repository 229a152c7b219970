#include "autosave.h"

#include <karst/save.h>

#include "workspace/prompt.h"

#define DELAY_S 2.0
#define REST_FACTOR 10.0 // After a save, it rests this many times as long as that took.
#define RETRY_S 30.0
#define POLL_MS 50

typedef struct autosave {
    slot slot;
    guint timer; // Until the next save, or the next look at the running one.
    karst_save *save;
    bool again, warned, held;
    double started_s, rest_s;
} autosave;

void autosave_start(editor *ed) {
    ed->autosave = g_new0(autosave, 1);
    ed->autosave->slot = slot_new();
}

void autosave_take_slot(editor *ed, slot *taken) {
    slot_free(&ed->autosave->slot);
    ed->autosave->slot = *taken;
    *taken = (slot){.lock = -1};
}

void autosave_hold(editor *ed, bool held) {
    ed->autosave->held = held;
}

static karst_result write_note(editor *ed, karst_error *error) {
    return slot_write_note(&ed->autosave->slot, document_origin(ed), error);
}

// After its first copy of a large world, each autosave writes only what has changed. Damage
// to the world's own file must not keep the new work from being copied.
static karst_save_def in_place(void) {
    karst_save_def def = karst_save_def_default();
    def.in_place = def.salvage = true;
    return def;
}

// A full disk would otherwise bring a dialog every few seconds.
static void report(editor *ed, karst_result result, const karst_error *error) {
    autosave *self = ed->autosave;
    if (!self->warned) prompt_check(ed, "Autosave failed, so save your work soon", result, error);
    self->warned = result != KARST_OK;
    if (result == KARST_OK) return;
    self->rest_s = RETRY_S; // Room may be made on the disk while no edit follows.
    autosave_note_change(ed);
}

static gboolean watch_save(void *user) {
    editor *ed = user;
    autosave *self = ed->autosave;
    if (!karst_save_poll(self->save, NULL)) return G_SOURCE_CONTINUE;
    karst_error error;
    const karst_result result = karst_save_finish(g_steal_pointer(&self->save), &error);
    self->rest_s = REST_FACTOR * (clock_now() - self->started_s);
    self->timer = 0;
    report(ed, result, &error);
    if (self->again) autosave_note_change(ed);
    return G_SOURCE_REMOVE;
}

static gboolean begin_save(void *user) {
    editor *ed = user;
    autosave *self = ed->autosave;
    self->timer = 0;
    self->again = false;
    if (ed->autosave->held) {
        autosave_note_change(ed);
        return G_SOURCE_REMOVE;
    }
    if (!document_unsaved(ed)) {
        autosave_forget(ed);
        return G_SOURCE_REMOVE;
    }
    karst_error error;
    self->started_s = clock_now();
    const karst_save_def def = in_place();
    karst_result result = write_note(ed, &error);
    if (result == KARST_OK)
        result = karst_save_start(editor_snapshot(ed), self->slot.world, &def, &self->save, &error);
    if (result == KARST_OK)
        self->timer = g_timeout_add(POLL_MS, watch_save, ed);
    else
        report(ed, result, &error);
    return G_SOURCE_REMOVE;
}

void autosave_note_change(editor *ed) {
    autosave *self = ed->autosave;
    self->again = true;
    if (!self->timer)
        self->timer =
            g_timeout_add((guint)(1000.0 * within(self->rest_s, DELAY_S, 60.0)), begin_save, ed);
}

static void stop_saving(autosave *self) {
    g_clear_handle_id(&self->timer, g_source_remove);
    if (self->save) karst_save_cancel(self->save);
    karst_save_finish(g_steal_pointer(&self->save), NULL);
}

void autosave_forget(editor *ed) {
    stop_saving(ed->autosave);
    slot_empty(&ed->autosave->slot);
}

void autosave_now(editor *ed) {
    if (ed->autosave->held) return;
    stop_saving(ed->autosave);
    karst_error error;
    const karst_save_def def = in_place();
    if (!document_unsaved(ed))
        autosave_forget(ed);
    else if (write_note(ed, &error) != KARST_OK ||
             karst_snapshot_save(editor_snapshot(ed), ed->autosave->slot.world, &def, &error) !=
                 KARST_OK)
        g_printerr("karst-editor: unsaved work could not be kept: %s\n", error.message);
}
