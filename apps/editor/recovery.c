#include "recovery.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <karst/save.h>
#include <sys/file.h>
#include <unistd.h>

#include "document.h"
#include "player.h"
#include "settings.h"
#include "task.h"
#include "ui/sheet.h"
#include "viewport.h"

#define DELAY_S 2.0
#define REST_FACTOR 10.0 // After a save, it rests this many times as long as that took.
#define RETRY_S 30.0
#define POLL_MS 50
#define GROUP "recovery"

typedef struct slot {
    char *note, *world; // Paths.
    int lock;           // The open note, or -1.
} slot;

typedef struct recovery {
    slot slot;
    guint timer; // Until the next save, or the next look at the running one.
    karst_save *save;
    bool again, warned;
    double started_s, rest_s;
} recovery;

static slot slot_named(const char *folder, const char *stem) {
    return (slot){g_strdup_printf("%s/%s.ini", folder, stem),
                  g_strdup_printf("%s/%s.karst", folder, stem), -1};
}

static bool lock_slot(slot *self, int flags) {
    if (self->lock >= 0) return true;
    self->lock = open(self->note, O_RDWR | O_CLOEXEC | flags, 0600);
    if (self->lock >= 0 && flock(self->lock, LOCK_EX | LOCK_NB) == 0) return true;
    if (self->lock >= 0) close(self->lock);
    self->lock = -1;
    return false;
}

static void unlock_slot(slot *self) {
    if (self->lock >= 0) close(self->lock);
    self->lock = -1;
}

// With what a save that was cut short left beside the world.
static void empty_slot(slot *self) {
    g_autofree char *folder = g_path_get_dirname(self->world),
                    *world = g_path_get_basename(self->world);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (strstr(name, world)) g_unlink(path);
    }
    g_unlink(self->note);
    unlock_slot(self);
}

static void free_slot(slot *self) {
    unlock_slot(self);
    g_clear_pointer(&self->note, g_free);
    g_clear_pointer(&self->world, g_free);
}

void recovery_start(editor *ed) {
    g_autofree char *folder = settings_own_folder(g_get_user_state_dir(), "recovery");
    g_autofree char *stem = g_uuid_string_random();
    ed->recovery = g_new0(recovery, 1);
    ed->recovery->slot = slot_named(folder, stem);
}

// Saving.

static karst_result write_note(editor *ed, karst_error *error) {
    slot *own = &ed->recovery->slot;
    if (own->lock >= 0) return KARST_OK;
    g_autoptr(GKeyFile) note = g_key_file_new();
    g_autofree char *uri =
        document_path(ed) ? g_filename_to_uri(document_path(ed), NULL, NULL) : NULL;
    g_key_file_set_string(note, GROUP, "name", document_name(ed));
    if (uri) g_key_file_set_string(note, GROUP, "file", uri);
    if (document_stamp(ed)) g_key_file_set_string(note, GROUP, "stamp", document_stamp(ed));
    gsize bytes = 0;
    g_autofree char *text = g_key_file_to_data(note, &bytes, NULL);
    if (lock_slot(own, O_CREAT) && write(own->lock, text, bytes) == (ssize_t)bytes &&
        fsync(own->lock) == 0)
        return KARST_OK;
    const int cause = errno;
    unlock_slot(own);
    return karst_error_set(error, KARST_ERR_IO, "%s: %s", own->note, g_strerror(cause));
}

// A full disk would otherwise bring a dialog every few seconds.
static void report(editor *ed, karst_result result, const karst_error *error) {
    recovery *self = ed->recovery;
    if (!self->warned) editor_check(ed, "Autosave failed, so save your work soon", result, error);
    self->warned = result != KARST_OK;
    if (result == KARST_OK) return;
    self->rest_s = RETRY_S; // Room may be made on the disk while no edit follows.
    recovery_note_change(ed);
}

static gboolean watch_save(void *user) {
    editor *ed = user;
    recovery *self = ed->recovery;
    if (!karst_save_poll(self->save, NULL)) return G_SOURCE_CONTINUE;
    karst_error error;
    const karst_result result = karst_save_finish(g_steal_pointer(&self->save), &error);
    self->rest_s = REST_FACTOR * (editor_now() - self->started_s);
    self->timer = 0;
    report(ed, result, &error);
    if (self->again) recovery_note_change(ed);
    return G_SOURCE_REMOVE;
}

// Such a world lacks the user's edits, so it must not replace their only copy on disk.
static bool is_on_hold(const editor *ed) {
    return ed->play && ed->play->other_map;
}

static gboolean begin_save(void *user) {
    editor *ed = user;
    recovery *self = ed->recovery;
    self->timer = 0;
    self->again = false;
    if (is_on_hold(ed)) {
        recovery_note_change(ed);
        return G_SOURCE_REMOVE;
    }
    if (!document_unsaved(ed)) {
        recovery_forget(ed);
        return G_SOURCE_REMOVE;
    }
    karst_error error;
    self->started_s = editor_now();
    karst_result result = write_note(ed, &error);
    if (result == KARST_OK)
        result = karst_save_start(editor_snapshot(ed), self->slot.world, NULL, &self->save, &error);
    if (result == KARST_OK)
        self->timer = g_timeout_add(POLL_MS, watch_save, ed);
    else
        report(ed, result, &error);
    return G_SOURCE_REMOVE;
}

void recovery_note_change(editor *ed) {
    recovery *self = ed->recovery;
    self->again = true;
    if (!self->timer)
        self->timer =
            g_timeout_add((guint)(1000.0 * within(self->rest_s, DELAY_S, 60.0)), begin_save, ed);
}

static void stop_saving(recovery *self) {
    g_clear_handle_id(&self->timer, g_source_remove);
    if (self->save) karst_save_cancel(self->save);
    karst_save_finish(g_steal_pointer(&self->save), NULL);
}

void recovery_forget(editor *ed) {
    stop_saving(ed->recovery);
    empty_slot(&ed->recovery->slot);
}

void recovery_save_now(editor *ed) {
    if (is_on_hold(ed)) return;
    stop_saving(ed->recovery);
    karst_error error;
    if (!document_unsaved(ed))
        recovery_forget(ed);
    else if (write_note(ed, &error) != KARST_OK ||
             karst_snapshot_save(editor_snapshot(ed), ed->recovery->slot.world, NULL, &error) !=
                 KARST_OK)
        g_printerr("karst-editor: unsaved work could not be kept: %s\n", error.message);
}

// Recovering.

typedef struct offer {
    slot slot;
    char *name, *path, *stamp;
    karst_context *context;
    karst_world *world;
    editor_fn *otherwise;
} offer;

static void close_offer(editor *ed, void *data) {
    offer *self = data;
    editor_fn *otherwise = self->otherwise;
    free_slot(&self->slot);
    g_free(self->name);
    g_free(self->path);
    g_free(self->stamp);
    g_free(self);
    if (otherwise) otherwise(ed);
}

static void discard(editor *ed, void *data) {
    empty_slot(&((offer *)data)->slot);
    close_offer(ed, data);
}

static karst_result read_slot(void *data, karst_progress progress, karst_error *error) {
    offer *self = data;
    karst_open_def def = karst_open_def_default();
    def.context = self->context;
    def.progress = progress;
    return karst_world_open(self->slot.world, &def, &self->world, error);
}

static void recovered(editor *ed, void *data, karst_result result, const karst_error *error) {
    offer *self = data;
    if (editor_check(ed, "The work could not be recovered", result, error)) {
        document_adopt(ed, self->world, self->name, self->path, false);
        document_set_stamp(ed, self->stamp);
        // The slot becomes this editor's, so the work is on disk at every moment.
        const slot unused = ed->recovery->slot;
        ed->recovery->slot = self->slot;
        self->slot = unused;
        self->otherwise = NULL;
        viewport_toast(ed, "Recovered. Save it to keep it.");
    }
    close_offer(ed, self);
}

static void recover(editor *ed, void *data) {
    task_run(ed, "Recovering", read_slot, recovered, data);
}

// Returns when it was written, or 0 if there is none.
static time_t find_abandoned(slot *newest) {
    g_autofree char *folder = settings_own_folder(g_get_user_state_dir(), "recovery");
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    time_t written = 0;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *stem = g_strndup(name, strcspn(name, "."));
        if (!g_str_has_suffix(name, ".ini") || !g_uuid_string_is_valid(stem)) continue;
        slot one = slot_named(folder, stem);
        GStatBuf status;
        if (lock_slot(&one, 0)) {
            if (g_stat(one.world, &status) != 0) {
                empty_slot(&one);
            } else if (status.st_mtime > written) {
                written = status.st_mtime;
                const slot older = *newest;
                *newest = one;
                one = older;
            }
        }
        free_slot(&one);
    }
    return written;
}

void recovery_offer(editor *ed, editor_fn *otherwise) {
    offer *self = g_new(offer, 1);
    *self = (offer){.slot.lock = -1, .context = ed->context, .otherwise = otherwise};
    const time_t written = find_abandoned(&self->slot);
    if (!written) {
        close_offer(ed, self);
        return;
    }
    g_autoptr(GKeyFile) note = g_key_file_new();
    g_key_file_load_from_file(note, self->slot.note, G_KEY_FILE_NONE, NULL);
    g_autofree char *uri = g_key_file_get_string(note, GROUP, "file", NULL);
    self->path = uri ? g_filename_from_uri(uri, NULL, NULL) : NULL;
    self->name = g_key_file_get_string(note, GROUP, "name", NULL);
    self->stamp = g_key_file_get_string(note, GROUP, "stamp", NULL);
    if (!self->name) self->name = g_strdup("Untitled");

    g_autoptr(GDateTime) when = g_date_time_new_from_unix_local(written);
    g_autofree char *time_text = g_date_time_format(when, "%Y-%m-%d at %H:%M");
    g_autofree char *text =
        g_strdup_printf("The editor ended before “%s” was saved. A copy from %s has been kept.",
                        self->name, time_text);
    sheet *prompt = sheet_open(ed, "Recover unsaved work?", text, self, NULL);
    sheet_button(prompt, "Discard", SHEET_DANGER, discard);
    sheet_button(prompt, "Ask next time", SHEET_ESCAPE, close_offer);
    sheet_button(prompt, "Recover", SHEET_DEFAULT, recover);
}
