// new.c: a world from a preset. The preview is the same preset, made coarsely on another thread.
#include <karst/foliage.h>
#include <karst/generate.h>
#include <karst/landscape.h>
#include <karst/paging.h>
#include <karst/rules.h>

#include "dialogs.h"
#include "document/files.h"
#include "ui/form_view.h"
#include "ui/sheet.h"
#include "ui/widgets.h"
#include "workspace/form_table.h"
#include "workspace/sight.h"
#include "workspace/task.h"

typedef struct recipe {
    karst_preset preset;
    karst_world_def def;
    uint64_t seed;
    karst_world *world; // Once it is made.
} recipe;

// Counted, since a preview may outlast the sheet.
typedef struct dialog {
    recipe recipe;
    form *rows;
    GtkWidget *picture, *caption; // NULL once the sheet has closed.
    bool sketching, stale;
} dialog;

typedef struct sketch {
    recipe recipe;
    karst_error error;
    uint16_t *heights;
} sketch;

static recipe suggest(editor *ed, karst_preset preset, uint64_t seed) {
    recipe made = {preset, karst_world_def_default(), seed, NULL};
    made.def.context = ed->context;
    made.def.memory_bytes = ed->memory_bytes;
    karst_preset_suggest(preset, &made.def);
    return made;
}

// As karst_world_create_preset(), but with progress, and with its paint as rules.
static karst_result build(void *data, karst_progress progress, karst_error *error) {
    recipe *job = data;
    karst_generate_def def = karst_generate_def_default();
    def.progress = progress;
    karst_recipe *features = NULL;
    TRY(karst_world_create(&job->def, &job->world, error));
    karst_world_set_progress(job->world, progress);
    TRY(karst_recipe_create(job->def.context, job->seed, &features, error));
    karst_result result =
        karst_recipe_add_preset(features, job->preset, karst_world_snapshot(job->world), error);
    if (result == KARST_OK) result = karst_world_generate(job->world, features, &def, error);
    if (result == KARST_OK) result = karst_world_paint_default_rules(job->world, error);
    karst_world_set_progress(job->world, (karst_progress){0});
    karst_recipe_destroy(features);
    karst_world_clear_history(job->world);
    return result;
}

static void built(editor *ed, void *data, karst_result result, const karst_error *error) {
    recipe *job = data;
    if (prompt_check(ed, "The world could not be made", result, error))
        files_adopt(ed, job->world,
                    &(origin){.name = job->preset == KARST_PRESET_CAVES ? "Cave hill" : "Untitled"},
                    true);
    else
        karst_world_destroy(job->world);
    g_free(job);
}

static void create(editor *ed, void *wanted) {
    task_run(ed, "Making the world", build, built, g_memdup2(wanted, sizeof(recipe)));
}

// Pines stand behind the hill and beside it, and leave the view of its mouth free.
static karst_result build_planted(void *data, karst_progress progress, karst_error *error) {
    const recipe *job = data;
    TRY(build(data, progress, error));
    karst_scatter_def pines = karst_scatter_def_default(KARST_PINE);
    pines.count = 60;
    pines.seed = 1;
    pines.region.max.z = 0.55 * job->def.height * job->def.spacing_z_m;
    karst_scatter_def bushes = karst_scatter_def_default(KARST_BUSH);
    bushes.count = 120;
    TRY(karst_world_scatter(job->world, &pines, NULL, error));
    TRY(karst_world_scatter(job->world, &bushes, NULL, error));
    karst_world_clear_history(job->world);
    return KARST_OK;
}

static void show_hill(editor *ed, void *data, karst_result result, const karst_error *error) {
    built(ed, data, result, error);
    if (result == KARST_OK) sight_welcome(ed, 0.46);
}

void new_dialog_cave_hill(editor *ed) {
    const recipe wanted = suggest(ed, KARST_PRESET_CAVES, 0);
    task_run(ed, "Making the world", build_planted, show_hill, g_memdup2(&wanted, sizeof wanted));
}

// The preview.

static void make_sketch(GTask *work, void *source G_GNUC_UNUSED, void *data,
                        GCancellable *cancel G_GNUC_UNUSED) {
    sketch *job = data;
    karst_world_def *def = &job->recipe.def;
    const karst_rect all = {0, 0, def->width, def->height};
    job->heights = g_new(uint16_t, (size_t)all.width * (size_t)all.height);
    const bool made = build(&job->recipe, (karst_progress){0}, &job->error) == KARST_OK &&
                      karst_snapshot_read_heights(karst_world_snapshot(job->recipe.world), all,
                                                  job->heights, &job->error) == KARST_OK;
    karst_world_destroy(job->recipe.world);
    g_task_return_boolean(work, made);
}

static void start_sketch(dialog *self);

static void show_sketch(GObject *source G_GNUC_UNUSED, GAsyncResult *work, void *user) {
    dialog *self = user;
    sketch *job = g_task_get_task_data(G_TASK(work));
    const karst_world_def *def = &job->recipe.def;
    const bool made = g_task_propagate_boolean(G_TASK(work), NULL);
    self->sketching = false;
    if (self->picture && made)
        preview_show(self->picture, job->heights, def->width, def->height, def->spacing_x_m,
                     def->high_m - def->low_m);
    if (self->picture && !made) ui_set_text(self->caption, "No preview: %s.", job->error.message);
    if (self->picture && self->stale) start_sketch(self);
    g_free(job->heights);
    g_rc_box_release(self);
}

static void start_sketch(dialog *self) {
    const karst_world_def *full = &self->recipe.def;
    const double width_m = (full->width - 1) * full->spacing_x_m,
                 depth_m = (full->height - 1) * full->spacing_z_m;
    ui_set_text(self->caption, "%.6g × %.6g m, with heights in steps of %.3g mm.", width_m, depth_m,
                (full->high_m - full->low_m) / 65.535);
    self->stale = self->sketching;
    if (self->sketching) return;
    self->sketching = true;
    sketch *job = g_new0(sketch, 1);
    job->recipe = self->recipe;
    karst_world_def *def = &job->recipe.def;
    preview_fit(width_m, depth_m, &def->width, &def->height);
    def->spacing_x_m = width_m / (def->width - 1);
    def->spacing_z_m = depth_m / (def->height - 1);
    def->cell_m = 2.0;
    g_autoptr(GTask) work = g_task_new(NULL, NULL, show_sketch, g_rc_box_acquire(self));
    g_task_set_task_data(work, job, g_free);
    g_task_run_in_thread(work, make_sketch);
}

// The sheet.

static void changed(editor *ed G_GNUC_UNUSED, void *data) {
    dialog *self = data;
    if (self->picture) start_sketch(self);
}

static void preset_changed(editor *ed, void *data) {
    dialog *self = data;
    self->recipe = suggest(ed, self->recipe.preset, self->recipe.seed);
    form_sync(self->rows);
    changed(ed, data);
}

static void accepted(editor *ed, void *data) {
    files_guard(ed, create, g_memdup2(&((dialog *)data)->recipe, sizeof(recipe)), g_free);
}

static void closed(void *data) {
    ((dialog *)data)->picture = NULL;
    g_rc_box_release(data);
}

void new_dialog_open(editor *ed) {
    dialog *self = g_rc_box_new0(dialog);
    self->recipe = suggest(ed, KARST_PRESET_HILLS, 0);
    sheet *card = sheet_open(ed, "New world", NULL, self, closed);
    GtkWidget *row = ui_add(sheet_body(card), ui_row(22, NULL));
    self->picture = preview_add(row, &self->caption);
    GtkWidget *column = ui_add(row, ui_column(0, NULL));
    gtk_widget_set_size_request(column, 270, -1);
    form *rows = self->rows = form_view_new(ed, column, self);
    form_on_change(rows, preset_changed, false);
    form_choice(rows, "Ground", &self->recipe.preset,
                (const char *[]){"flat", "hills", "a hill with caves", NULL},
                "What to start from.");
    form_on_change(rows, changed, false);
    form_seed(rows, &self->recipe.seed, "Another number gives other ground.");
    const form_table table = {.params = karst_world_params(), .def = &self->recipe.def};
    form_heading(rows, "The map");
    form_add_plain(rows, &table);
    form_add_more(rows, &table);
    sheet_button(card, "Cancel", ANSWER_ESCAPE, NULL);
    sheet_button(card, "Create", ANSWER_DEFAULT, accepted);
    start_sketch(self);
}
