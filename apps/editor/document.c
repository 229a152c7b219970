#include "document.h"

#include <karst/save.h>

#include "dialogs/dialogs.h"
#include "recovery.h"
#include "settings.h"
#include "task.h"
#include "ui/sheet.h"
#include "viewport.h"
#include "window.h"

// What waits for a save.
typedef struct sequel {
    sheet_fn *next;
    void *data;
    GDestroyNotify release;
} sequel;

typedef struct document {
    char *name, *path;
    char *proposed; // A path that waits for leave to be replaced.
    char *stamp;
    bool has_saved, saving;
    uint64_t saved_hash, first_hash;
    sequel sequel;
} document;

static void set_sequel(editor *ed, sequel next) {
    const sequel old = ed->document->sequel;
    ed->document->sequel = next;
    if (old.release) old.release(old.data);
}

static void run_sequel(editor *ed, void *data G_GNUC_UNUSED) {
    const sequel due = ed->document->sequel;
    ed->document->sequel = (sequel){0};
    if (due.next) due.next(ed, due.data);
    if (due.release) due.release(due.data);
}

// NULL if there is no such file.
static char *stamp_of(const char *path) {
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, G_FILE_ATTRIBUTE_ETAG_VALUE "," G_FILE_ATTRIBUTE_STANDARD_SIZE,
                          G_FILE_QUERY_INFO_NONE, NULL, NULL);
    if (!info) return NULL;
    return g_strdup_printf("%s %" G_GOFFSET_FORMAT, g_file_info_get_etag(info),
                           g_file_info_get_size(info));
}

const char *document_stamp(const editor *ed) {
    return ed->document->stamp;
}

void document_set_stamp(editor *ed, const char *stamp) {
    g_free(ed->document->stamp);
    ed->document->stamp = g_strdup(stamp);
}

static void set_file(editor *ed, const char *name, const char *path) {
    document *self = ed->document;
    char *old_name = self->name, *old_path = self->path;
    self->name = g_strdup(name);
    self->path = g_strdup(path);
    g_free(old_name);
    g_free(old_path);
    if (self->path) {
        settings_add_recent(ed, self->path);
        settings_set_folder_of(ed, self->path);
    }
    window_list_recent(ed);
    editor_refresh(ed, STALE_TITLE);
}

void document_adopt(editor *ed, karst_world *world, const char *name, const char *path,
                    bool saved) {
    if (!ed->document) ed->document = g_new0(document, 1);
    document *self = ed->document;
    self->has_saved = saved;
    self->saved_hash = self->first_hash = karst_snapshot_hash(karst_world_snapshot(world));
    set_file(ed, name, path);
    document_set_stamp(ed, NULL);
    recovery_forget(ed);
    editor_adopt(ed, world);
    recovery_note_change(ed);
}

const char *document_name(const editor *ed) {
    return ed->document->name;
}

const char *document_path(const editor *ed) {
    return ed->document->path;
}

char *document_folder(const editor *ed) {
    return ed->document->path ? g_path_get_dirname(ed->document->path) : NULL;
}

char *document_key(const editor *ed) {
    const document *self = ed->document;
    return self->path ? g_compute_checksum_for_string(G_CHECKSUM_SHA1, self->path, -1)
                      : g_strdup_printf("%016" G_GINT64_MODIFIER "x", (guint64)self->first_hash);
}

bool document_unsaved(const editor *ed) {
    return !ed->document->has_saved ||
           karst_snapshot_hash(editor_snapshot(ed)) != ed->document->saved_hash;
}

char *document_stem(const char *path) {
    char *name = g_filename_display_basename(path), *dot = strrchr(name, '.');
    if (dot && dot != name) *dot = 0;
    return name;
}

// Saving and opening.

typedef struct transfer {
    char *path, *stamp;
    const karst_snapshot *snapshot;
    karst_context *context;
    karst_world *world;
} transfer;

static void free_transfer(transfer *job) {
    karst_snapshot_release(job->snapshot);
    g_free(job->path);
    g_free(job->stamp);
    g_free(job);
}

static karst_result write_world(void *data, karst_progress progress, karst_error *error) {
    transfer *job = data;
    karst_save_def def = karst_save_def_default();
    def.progress = progress;
    TRY(karst_snapshot_save(job->snapshot, job->path, &def, error));
    job->stamp = stamp_of(job->path);
    return KARST_OK;
}

static void written(editor *ed, void *data, karst_result result, const karst_error *error) {
    transfer *job = data;
    ed->document->saving = false;
    if (editor_check(ed, "The world was not saved", result, error)) {
        g_autofree char *name = document_stem(job->path);
        g_autofree char *file = g_filename_display_basename(job->path);
        ed->document->has_saved = true;
        ed->document->saved_hash = karst_snapshot_hash(job->snapshot);
        set_file(ed, name, job->path);
        document_set_stamp(ed, job->stamp);
        recovery_forget(ed);
        recovery_note_change(ed);
        viewport_toast(ed, "Saved %s.", file);
        run_sequel(ed, NULL);
    }
    free_transfer(job);
}

static void save_to(editor *ed, const char *path) {
    transfer *job = g_new0(transfer, 1);
    job->path = g_strdup(path);
    job->snapshot = karst_snapshot_retain(editor_snapshot(ed));
    ed->document->saving = true;
    task_run(ed, "Saving", write_world, written, job);
}

static void replace_confirmed(editor *ed, void *path) {
    save_to(ed, path);
}

static void save_chosen(editor *ed, const char *const *paths, void *data G_GNUC_UNUSED) {
    if (g_str_has_suffix(paths[0], ".karst")) {
        save_to(ed, paths[0]);
        return;
    }
    // The chooser has not asked about the name with its extension.
    document *self = ed->document;
    g_free(self->proposed);
    self->proposed = g_strconcat(paths[0], ".karst", NULL);
    sheet_confirm_replace(ed, self->proposed, replace_confirmed, self->proposed);
}

static void ask_where(editor *ed, void *data G_GNUC_UNUSED) {
    g_autofree char *name = g_strconcat(ed->document->name, ".karst", NULL);
    sheet_choose_file(
        ed, &(file_request){"Save the world", name, "Worlds", "karst", false, save_chosen, NULL});
}

// Another editor or a script may have written the file since, and recovered work may be days old.
static void save(editor *ed, void *data G_GNUC_UNUSED) {
    document *self = ed->document;
    g_autofree char *stamp = self->path ? stamp_of(self->path) : NULL;
    if (!self->path) {
        ask_where(ed, NULL);
    } else if (!stamp || g_strcmp0(stamp, self->stamp) == 0) {
        save_to(ed, self->path);
    } else {
        g_autofree char *title = g_strdup_printf("“%s” has changed on disk", self->name);
        sheet *prompt =
            sheet_open(ed, title, "Replacing it loses what has been saved there from elsewhere.",
                       self->path, NULL);
        sheet_button(prompt, "Replace", SHEET_DANGER, replace_confirmed);
        sheet_button(prompt, "Cancel", SHEET_ESCAPE, NULL);
        sheet_button(prompt, "Save as", SHEET_DEFAULT, ask_where);
    }
}

void document_save(editor *ed) {
    set_sequel(ed, (sequel){0});
    save(ed, NULL);
}

void document_save_as(editor *ed) {
    set_sequel(ed, (sequel){0});
    ask_where(ed, NULL);
}

bool document_after_save(editor *ed, sheet_fn *next) {
    if (ed->document->saving) set_sequel(ed, (sequel){next, NULL, NULL});
    return ed->document->saving;
}

void document_guard(editor *ed, sheet_fn *next, void *data, GDestroyNotify release) {
    set_sequel(ed, (sequel){next, data, release});
    if (!document_unsaved(ed)) {
        run_sequel(ed, NULL);
        return;
    }
    g_autofree char *title = g_strdup_printf("Save the changes to “%s”?", document_name(ed));
    sheet *prompt = sheet_open(ed, title, "They will be lost if you do not.", NULL, NULL);
    sheet_button(prompt, "Discard", SHEET_DANGER, run_sequel);
    sheet_button(prompt, "Cancel", SHEET_ESCAPE, NULL);
    sheet_button(prompt, "Save", SHEET_DEFAULT, save);
}

static karst_result read_world(void *data, karst_progress progress, karst_error *error) {
    transfer *job = data;
    karst_open_def def = karst_open_def_default();
    def.context = job->context;
    def.progress = progress;
    job->stamp = stamp_of(job->path);
    return karst_world_open(job->path, &def, &job->world, error);
}

static void opened(editor *ed, void *data, karst_result result, const karst_error *error) {
    transfer *job = data;
    g_autofree char *name = document_stem(job->path);
    if (editor_check(ed, "The world could not be opened", result, error)) {
        document_adopt(ed, job->world, name, job->path, true);
        document_set_stamp(ed, job->stamp);
    }
    free_transfer(job);
}

static void open_world(editor *ed, void *path) {
    transfer *job = g_new0(transfer, 1);
    job->path = g_canonicalize_filename(path, NULL);
    job->context = ed->context;
    task_run(ed, "Opening", read_world, opened, job);
}

void document_open(editor *ed, const char *const *paths) {
    if (g_str_has_suffix(paths[0], ".karst") || karst_file_is_save(ed->context, paths[0]))
        document_guard(ed, open_world, g_strdup(paths[0]), g_free);
    else
        import_dialog_open(ed, paths);
}

static void open_chosen(editor *ed, const char *const *paths, void *data G_GNUC_UNUSED) {
    document_open(ed, paths);
}

void document_choose(editor *ed) {
    sheet_choose_file(ed,
                      &(file_request){"Open a world or a heightmap", NULL, "Worlds and heightmaps",
                                      "karst " HEIGHTMAP_EXTENSIONS, true, open_chosen, NULL});
}
