// merging.c: a conflict is settled by merging anew with one more exception. What that changes in
// the result is then itself merged into the world, so that edits made since are kept.
#include "merging.h"

#include <karst/paging.h>
#include <karst/save.h>

#include "assets.h"
#include "workspace/prompt.h"
#include "workspace/task.h"

// The merge under one choice of sides.
typedef struct outcome {
    const karst_snapshot *result;
    GArray *conflicts;
    const char *step; // The name of its step, or NULL if it changed nothing,
    size_t depth;     // and how many steps could be undone then.
} outcome;

typedef struct merging {
    const karst_snapshot *base, *ours, *theirs;
    uint64_t stamp;
    GPtrArray *outcomes; // Oldest first.
    bool dismissed;
} merging;

typedef struct merge_job {
    merging *merge;
    char *base_path, *their_path, *home, *folder; // For a new merge.
    GArray *exceptions;
    const karst_snapshot *now, *previous; // The world, and the result that it stems from or NULL.
    outcome *made;
    karst_world *world;
    answer_fn *clean;
} merge_job;

static void clear_conflict(void *item) {
    g_free(((conflict *)item)->what);
}

static void free_outcome(void *item) {
    outcome *self = item;
    karst_snapshot_release(self->result);
    g_array_unref(self->conflicts);
    g_free(self);
}

static void free_merging(merging *self) {
    karst_snapshot_release(self->base);
    karst_snapshot_release(self->ours);
    karst_snapshot_release(self->theirs);
    g_ptr_array_unref(self->outcomes);
    g_free(self);
}

void merging_forget(editor *ed) {
    g_clear_pointer(&ed->merging, free_merging);
}

// The newest outcome whose step has not been undone, or NULL.
static const outcome *current(const editor *ed) {
    const size_t depth = karst_world_undo_count(ed->world);
    for (guint i = ed->merging ? ed->merging->outcomes->len : 0; i; i--) {
        const outcome *one = ed->merging->outcomes->pdata[i - 1];
        if (one->depth > depth) continue;
        const char *step = karst_world_undo_name(ed->world, depth - one->depth);
        if (!one->step || g_strcmp0(step, one->step) == 0) return one;
    }
    return NULL;
}

// The work.

// Its paths of textures and models are made to start where the open world's do.
static karst_result read_version(const merge_job *job, const char *path, karst_progress progress,
                                 const karst_snapshot **version, karst_error *error) {
    karst_open_def def = karst_open_def_default();
    def.context = karst_snapshot_context(job->now);
    def.progress = progress;
    karst_paging_stats paging = {.size = sizeof paging};
    karst_context_get_paging_stats(def.context, &paging);
    def.memory_bytes = paging.cap_bytes;
    karst_world *world = NULL;
    TRY(karst_world_open(path, &def, &world, error));
    const karst_result result =
        assets_move(karst_world_snapshot(world), job->folder, job->home, version, error);
    karst_world_destroy(world);
    return result;
}

static void list_conflict(void *user, const karst_conflict *found) {
    const conflict item = {
        {found->min, found->max}, g_utf8_make_valid(found->what, -1), found->side, found->placed};
    g_array_append_val((GArray *)user, item);
}

static karst_result merge_in_background(void *data, karst_progress progress, karst_error *error) {
    merge_job *job = data;
    merging *merge = job->merge;
    if (job->base_path) TRY(read_version(job, job->base_path, progress, &merge->base, error));
    if (job->their_path) TRY(read_version(job, job->their_path, progress, &merge->theirs, error));

    karst_merge_def def = karst_merge_def_default();
    def.exceptions = (const int32_t *)(void *)job->exceptions->data;
    def.exception_count = job->exceptions->len;
    TRY(karst_world_from_snapshot(merge->ours, &job->world, error));
    TRY(karst_world_merge(job->world, merge->base, merge->theirs, &def, list_conflict,
                          job->made->conflicts, NULL, error));
    snapshot_hold(&job->made->result, karst_world_snapshot(job->world));
    if (!job->previous) return KARST_OK;

    def = karst_merge_def_default();
    def.prefer = KARST_SIDE_THEIRS;
    def.force = true; // Both outcomes are known to come from one base.
    g_clear_pointer(&job->world, karst_world_destroy);
    TRY(karst_world_from_snapshot(job->now, &job->world, error));
    return karst_world_merge(job->world, job->previous, job->made->result, &def, NULL, NULL, NULL,
                             error);
}

static void keep_outcome(editor *ed, merge_job *job, const char *step) {
    const outcome *from = job->previous ? current(ed) : NULL;
    const bool edits = karst_snapshot_hash(karst_world_snapshot(job->world)) !=
                       karst_snapshot_hash(editor_snapshot(ed));
    karst_error error;
    if (!prompt_check(ed, "The merge was not applied", task_commit(ed, step, job->world, &error),
                      &error))
        return;
    if (!job->previous) {
        merging_forget(ed);
        ed->merging = job->merge;
    }

    // Outcomes that had been undone cannot be redone now.
    GPtrArray *outcomes = job->merge->outcomes;
    guint place = 0;
    if (g_ptr_array_find(outcomes, from, &place)) g_ptr_array_set_size(outcomes, (gint)place + 1);
    job->made->step = edits ? step : NULL;
    job->made->depth = karst_world_undo_count(ed->world);
    g_ptr_array_add(outcomes, g_steal_pointer(&job->made));
}

static void merged(editor *ed, void *data, karst_result result, const karst_error *error) {
    merge_job *job = data;
    const guint count = job->made->conflicts->len;
    if (prompt_check(ed, "The worlds could not be merged", result, error))
        keep_outcome(ed, job, job->previous ? "Settle a conflict" : "Merge");
    const bool fresh = !job->made && !job->previous;
    if (fresh && count)
        prompt_toast(ed,
                     "Merged, with %u conflict%s. Your work was kept there. It is not saved yet.",
                     count, count == 1 ? "" : "s");
    if (fresh && !count) prompt_toast(ed, "Merged, with no conflicts.");
    editor_refresh(ed, STALE_VALUES | STALE_TITLE);
    editor_redraw(ed);

    answer_fn *next = fresh && !count ? job->clean : NULL;
    if (job->made) free_outcome(job->made);
    if (job->merge != ed->merging) free_merging(job->merge);
    karst_world_destroy(job->world);
    karst_snapshot_release(job->now);
    g_array_unref(job->exceptions);
    g_free(job->base_path);
    g_free(job->their_path);
    g_free(job->home);
    g_free(job->folder);
    g_free(job);
    if (next) next(ed, NULL);
}

static merge_job *new_job(const editor *ed, merging *merge) {
    merge_job *job = g_new0(merge_job, 1);
    job->merge = merge;
    job->now = karst_snapshot_retain(editor_snapshot(ed));
    job->exceptions = g_array_new(false, false, sizeof(int32_t));
    job->made = g_new0(outcome, 1);
    job->made->conflicts = g_array_new(false, false, sizeof(conflict));
    g_array_set_clear_func(job->made->conflicts, clear_conflict);
    return job;
}

// Starting.

// Other versions of a world name their files as its own file does, wherever they lie.
static merge_job *new_merge(const editor *ed, const char *their_path) {
    merging *merge = g_new0(merging, 1);
    merge->ours = karst_snapshot_retain(editor_snapshot(ed));
    merge->outcomes = g_ptr_array_new_with_free_func(free_outcome);
    merge_job *job = new_job(ed, merge);
    job->their_path = g_strdup(their_path);
    job->home = g_strdup(document_origin(ed)->home);
    job->folder = document_folder(ed);
    return job;
}

// The stamp is read first, so that if the file changes yet again, saving asks again.
void merging_take_saved(editor *ed, answer_fn *clean) {
    merge_job *job = new_merge(ed, document_origin(ed)->path);
    karst_file_info info = {.size = sizeof info};
    if (karst_file_inspect(ed->context, job->their_path, &info, NULL, NULL, NULL) == KARST_OK)
        job->merge->stamp = info.stamp;
    job->merge->base = karst_snapshot_retain(document_base(ed));
    job->clean = clean;
    task_run(ed, "Merging", merge_in_background, merged, job);
}

static void base_chosen(editor *ed, const char *const *paths, void *their_path) {
    merge_job *job = new_merge(ed, their_path);
    job->base_path = g_strdup(paths[0]);
    task_run(ed, "Merging", merge_in_background, merged, job);
}

static void theirs_chosen(editor *ed, const char *const *paths, void *data G_GNUC_UNUSED) {
    // It must outlive the second chooser, which does not say if it is cancelled.
    char *their_path = (char *)g_intern_string(paths[0]);
    prompt_choose_file(ed, &(file_request){"Choose the version that you both started from", NULL,
                                           "Worlds", "karst", false, base_chosen, their_path,
                                           FILES_WORLDS});
}

void merging_choose_files(editor *ed) {
    prompt_choose_file(ed, &(file_request){"Choose their version", NULL, "Worlds", "karst", false,
                                           theirs_chosen, NULL, FILES_WORLDS});
}

uint64_t merging_stamp(const editor *ed) {
    return current(ed) ? ed->merging->stamp : 0;
}

void merging_note_saved(editor *ed) {
    if (ed->merging) ed->merging->stamp = 0;
}

// Conflicts.

const conflict *merging_conflicts(const editor *ed, size_t *count) {
    const outcome *shown = current(ed);
    *count = shown && !ed->merging->dismissed ? shown->conflicts->len : 0;
    return *count ? (const conflict *)(void *)shown->conflicts->data : NULL;
}

void merging_settle(editor *ed, size_t index, karst_side side) {
    size_t count;
    const conflict *list = merging_conflicts(ed, &count);
    if (ed->task || ed->gesture || index >= count || list[index].side == side) return;
    merge_job *job = new_job(ed, ed->merging);
    job->previous = current(ed)->result;
    for (int32_t i = 0; (size_t)i < count; i++)
        if (((size_t)i == index ? side : list[i].side) == KARST_SIDE_THEIRS)
            g_array_append_val(job->exceptions, i);
    task_run(ed, "Merging", merge_in_background, merged, job);
}

void merging_dismiss(editor *ed) {
    if (ed->merging) ed->merging->dismissed = true;
    editor_refresh(ed, STALE_TITLE);
    editor_redraw(ed);
}

void merging_draw(const editor *ed, guides *drawn) {
    size_t count;
    const conflict *list = merging_conflicts(ed, &count);
    for (size_t i = 0; i < count; i++)
        if (list[i].placed)
            guide_box(drawn, list[i].box, list[i].side == KARST_SIDE_OURS ? INK_REMOVE : INK_WATER);
}
