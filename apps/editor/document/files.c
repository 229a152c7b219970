#include "files.h"

#include <karst/save.h>

#include "assets.h"
#include "autosave.h"
#include "base/text.h"
#include "merging.h"
#include "workspace/prompt.h"
#include "workspace/task.h"

#define NO_FILES_STAMP UINT64_MAX    // Stands in for one that is not known, so that saving asks.
#define LARGE_FILE_BYTES (64U << 20) // A smaller one is soon written anew, with no waste in it.

// What waits for a save.
typedef struct sequel {
    answer_fn *next;
    void *data;
    GDestroyNotify release;
} sequel;

typedef struct files {
    char *proposed; // A path that waits for leave to be replaced.
    bool saving;
    sequel sequel;
} files;

void files_start(editor *ed) {
    ed->files = g_new0(files, 1);
    autosave_start(ed);
}

static void set_sequel(editor *ed, sequel next) {
    const sequel old = ed->files->sequel;
    ed->files->sequel = next;
    if (old.release) old.release(old.data);
}

static void run_sequel(editor *ed, void *data G_GNUC_UNUSED) {
    const sequel due = ed->files->sequel;
    ed->files->sequel = (sequel){0};
    if (due.next) due.next(ed, due.data);
    if (due.release) due.release(due.data);
}

// 0 if the file cannot be read.
static uint64_t stamp_of(karst_context *context, const char *path) {
    karst_file_info info = {.size = sizeof info};
    return karst_file_inspect(context, path, &info, NULL, NULL, NULL) == KARST_OK ? info.stamp : 0;
}

static void keep_view(editor *ed) {
    const char *path = document_origin(ed)->path;
    if (path && ed->welcome == 0.0) settings_keep_view(ed, path);
}

void files_adopt(editor *ed, karst_world *world, const origin *from, bool saved) {
    document_begin(ed, karst_world_snapshot(world), from, saved);
    autosave_forget(ed);
    merging_forget(ed);
    editor_adopt(ed, world);
    if (from->path && settings_recall_view(ed, from->path)) ed->welcome = 0.0;
    autosave_note_change(ed);
}

// Saving and opening.

typedef struct transfer {
    char *path, *home;
    uint64_t stamp, memory_bytes;
    const karst_snapshot *snapshot;
    karst_context *context;
    karst_world *world;
    karst_error unread; // Why a save lacks a part of the world, if it does.
} transfer;

static void free_transfer(transfer *job) {
    karst_snapshot_release(job->snapshot);
    g_free(job->path);
    g_free(job->home);
    g_free(job);
}

static karst_result write_world(void *data, karst_progress progress, karst_error *error) {
    transfer *job = data;
    karst_save_def def = karst_save_def_default();
    def.progress = progress;
    def.stamp = job->stamp;
    karst_file_info old = {.size = sizeof old};
    def.in_place =
        job->stamp &&
        karst_file_inspect(job->context, job->path, &old, NULL, NULL, NULL) == KARST_OK &&
        old.bytes > LARGE_FILE_BYTES;
    g_autofree char *folder = g_path_get_dirname(job->path);
    const karst_snapshot *moved = NULL;
    TRY(assets_move(job->snapshot, job->home, folder, &moved, error));
    karst_result result = karst_snapshot_save(moved, job->path, &def, error);

    // What cannot be read cannot be copied. The work can still be added to its own file, or go to a
    // new one, but a damaged copy must not replace one that may be sound.
    const bool may_be_unread = result == KARST_ERR_DAMAGED || result == KARST_ERR_IO;
    if (may_be_unread && job->stamp && !def.in_place) {
        def.in_place = true;
        result = karst_snapshot_save(moved, job->path, &def, error);
    } else if (may_be_unread && !g_file_test(job->path, G_FILE_TEST_EXISTS)) {
        job->unread = *error;
        def.salvage = true;
        result = karst_snapshot_save(moved, job->path, &def, error);
    }
    karst_snapshot_release(moved);
    if (result == KARST_OK) job->stamp = stamp_of(job->context, job->path);
    return result;
}

static void ask_about_changed_file(editor *ed);

static void tell_of_damage(editor *ed, const karst_error *unread) {
    g_autofree char *text = g_strdup_printf(
        "Your work is saved, but the new file lacks what could not be read: %s.\n\nKeep the old "
        "file. A sound copy of it can mend the new one: see “Large worlds” in the manual.",
        unread->message);
    prompt_tell(ed, "Saved, with a damaged part", text);
}

static void written(editor *ed, void *data, karst_result result, const karst_error *error) {
    transfer *job = data;
    ed->files->saving = false;
    if (result == KARST_ERR_STATE && job->stamp) {
        ask_about_changed_file(ed);
    } else if (result == KARST_ERR_DAMAGED) {
        g_autofree char *text = g_strdup_printf(
            "%s.\n\nTo keep your work, save it under a name that no file has.", error->message);
        prompt_error(ed, "The world was not saved", text);
    } else if (prompt_check(ed, "The world was not saved", result, error)) {
        g_autofree char *name = text_stem(job->path);
        g_autofree char *file = g_filename_display_basename(job->path);
        document_saved(
            ed, job->snapshot,
            &(origin){.name = name, .path = job->path, .stamp = job->stamp, .home = job->home});
        keep_view(ed);
        merging_note_saved(ed);
        autosave_forget(ed);
        autosave_note_change(ed);
        prompt_toast(ed, "Saved %s.", file);
        if (job->unread.code == KARST_OK)
            run_sequel(ed, NULL);
        else
            tell_of_damage(ed, &job->unread);
    }
    free_transfer(job);
}

// With a `stamp`, the library refuses to replace any other version of the file.
static void start_saving(editor *ed, const char *path, uint64_t stamp) {
    transfer *job = g_new(transfer, 1);
    *job = (transfer){.path = g_strdup(path),
                      .home = g_strdup(document_origin(ed)->home),
                      .stamp = stamp,
                      .snapshot = karst_snapshot_retain(editor_snapshot(ed)),
                      .context = ed->context};
    ed->files->saving = true;
    task_run(ed, "Saving", write_world, written, job);
}

// Another editor or a script may have written the world's own file since, and recovered work may be
// days old. About any other file the user has been asked already.
static void save_to(editor *ed, const char *path) {
    const origin *from = document_origin(ed);
    const uint64_t known = merging_stamp(ed) ? merging_stamp(ed) : from->stamp;
    const uint64_t expected = known ? known : NO_FILES_STAMP;
    start_saving(ed, path, g_strcmp0(path, from->path) == 0 ? expected : 0);
}

static void replace_confirmed(editor *ed, void *path) {
    save_to(ed, path);
}

static void overwrite(editor *ed, void *data G_GNUC_UNUSED) {
    start_saving(ed, document_origin(ed)->path, 0);
}

static void save_chosen(editor *ed, const char *const *paths, void *data G_GNUC_UNUSED) {
    if (g_str_has_suffix(paths[0], ".karst")) {
        save_to(ed, paths[0]);
        return;
    }
    // The chooser has not asked about the name with its extension.
    files *self = ed->files;
    g_free(self->proposed);
    self->proposed = g_strconcat(paths[0], ".karst", NULL);
    prompt_confirm_replace(ed, self->proposed, replace_confirmed, self->proposed);
}

static void ask_where(editor *ed, void *data G_GNUC_UNUSED) {
    g_autofree char *name = g_strconcat(document_name(ed), ".karst", NULL);
    prompt_choose_file(ed, &(file_request){"Save the world", name, "Worlds", "karst", false,
                                           save_chosen, NULL, FILES_WORLDS});
}

static void save(editor *ed, void *data G_GNUC_UNUSED) {
    if (document_origin(ed)->path)
        save_to(ed, document_origin(ed)->path);
    else
        ask_where(ed, NULL);
}

static void merge_and_save(editor *ed, void *data G_GNUC_UNUSED) {
    merging_take_saved(ed, save);
}

static void ask_about_changed_file(editor *ed) {
    g_autofree char *title = g_strdup_printf("“%s” has changed on disk", document_name(ed));
    question asked = {.title = title,
                      .text = "Replacing it loses what has been saved there from elsewhere.",
                      .answers = {{"Replace", ANSWER_DANGER, overwrite},
                                  {"Cancel", ANSWER_ESCAPE, NULL},
                                  {"Save as", ANSWER_DEFAULT, ask_where}}};
    if (document_base(ed)) {
        asked.text = "Merging keeps your work and what has been saved there from elsewhere. "
                     "Replacing it keeps only yours.";
        asked.answers[2].flags = 0;
        asked.answers[3] = (answer){"Merge", ANSWER_DEFAULT, merge_and_save};
    }
    prompt_ask(ed, &asked);
}

void files_save(editor *ed) {
    set_sequel(ed, (sequel){0});
    save(ed, NULL);
}

void files_save_as(editor *ed) {
    set_sequel(ed, (sequel){0});
    ask_where(ed, NULL);
}

bool files_after_save(editor *ed, answer_fn *next) {
    if (ed->files->saving) set_sequel(ed, (sequel){next, NULL, NULL});
    return ed->files->saving;
}

void files_guard(editor *ed, answer_fn *next, void *data, GDestroyNotify release) {
    set_sequel(ed, (sequel){next, data, release});
    keep_view(ed);
    if (!document_unsaved(ed)) {
        run_sequel(ed, NULL);
        return;
    }
    g_autofree char *title = g_strdup_printf("Save the changes to “%s”?", document_name(ed));
    prompt_ask(ed, &(question){.title = title,
                               .text = "They will be lost if you do not.",
                               .answers = {{"Discard", ANSWER_DANGER, run_sequel},
                                           {"Cancel", ANSWER_ESCAPE, NULL},
                                           {"Save", ANSWER_DEFAULT, save}}});
}

static karst_result read_world(void *data, karst_progress progress, karst_error *error) {
    transfer *job = data;
    karst_open_def def = karst_open_def_default();
    def.context = job->context;
    def.memory_bytes = job->memory_bytes;
    def.progress = progress;
    job->stamp = stamp_of(job->context, job->path);
    return karst_world_open(job->path, &def, &job->world, error);
}

static void opened(editor *ed, void *data, karst_result result, const karst_error *error) {
    transfer *job = data;
    g_autofree char *name = text_stem(job->path);
    if (prompt_check(ed, "The world could not be opened", result, error))
        files_adopt(
            ed, job->world,
            &(origin){.name = name, .path = job->path, .stamp = job->stamp, .home = job->home},
            true);
    free_transfer(job);
}

static void open_world(editor *ed, void *path) {
    transfer *job = g_new0(transfer, 1);
    job->path = g_canonicalize_filename(path, NULL);
    job->home = g_path_get_dirname(job->path);
    job->context = ed->context;
    job->memory_bytes = ed->memory_bytes;
    task_run(ed, "Opening", read_world, opened, job);
}

void files_open(editor *ed, const char *path) {
    files_guard(ed, open_world, g_strdup(path), g_free);
}
