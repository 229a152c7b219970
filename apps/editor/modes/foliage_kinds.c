// foliage_kinds.c: the Foliage mode's panel of kinds, with a preview of each one's model.
#include <karst/cover.h>

#include "base/text.h"
#include "document/assets.h"
#include "foliage.h"
#include "workspace/task.h"

#define NEW_SPACING_M 3.0 // As for the built-in trees.

const plant_model *foliage_model(const editor *ed, int32_t id, karst_plant_kind *kind) {
    *kind = karst_plant_kind_default();
    if (!karst_snapshot_plant_kind(editor_snapshot(ed), id, kind)) return NULL;
    plant_model **model = &foliage_state(ed)->models[id];
    if (!plant_model_serves(*model, kind)) {
        g_free(*model);
        *model = plant_model_read(ed->context, kind, document_origin(ed)->home);
    }
    return *model;
}

void foliage_forget_models(editor *ed) {
    foliage *self = foliage_state(ed);
    for (size_t i = 0; i < G_N_ELEMENTS(self->models); i++)
        g_clear_pointer(&self->models[i], g_free);
}

static double height_of(const plant_model *model) {
    return model->bounds.max.y - model->bounds.min.y;
}

static bool wants_scale(const plant_model *model, const karst_plant_kind *kind) {
    return model && model->is_file && model->suggested_scale != 1.0 && kind->model_scale == 0.0;
}

static const char *unit_name(const plant_model *model) {
    return model->suggested_scale > 0.005 ? "centimetres" : "millimetres";
}

// One for each material that the kind grows on, and one to add another.
static size_t material_rows(const karst_plant_kind *kind) {
    size_t count = 1;
    while (count < G_N_ELEMENTS(kind->materials) && kind->materials[count - 1]) count++;
    return count;
}

static bool has_built_in_cover(const editor *ed) {
    karst_plant_kind kind = karst_plant_kind_default();
    for (int32_t id = KARST_COVER_GRASS; id < KARST_COVER_IDS; id++)
        if (karst_snapshot_cover_kind(editor_snapshot(ed), id, &kind)) return true;
    return false;
}

guint foliage_kinds_sync(editor *ed) {
    foliage *self = foliage_state(ed);
    karst_plant_kind kind;
    const plant_model *model = foliage_model(ed, self->kind, &kind);
    if (!model) return 0;
    const double scale = plant_model_scale(model, &kind);
    plant_model_draw(model, scale, &self->preview);
    self->height_m = round(1000.0 * scale * height_of(model)) / 1000.0;
    return 8U * (guint)material_rows(&kind) + 4U * model->is_file + 2U * wants_scale(model, &kind) +
           has_built_in_cover(ed);
}

// Changing kinds.

static void rules_changed(editor *ed, void *data G_GNUC_UNUSED) {
    const foliage *self = foliage_state(ed);
    karst_plant_kind kind = self->rules;
    assets_from_user(ed, kind.model);
    karst_error error;
    prompt_check(ed, "The kind was not changed",
                 karst_world_set_plant_kind(ed->world, self->kind, &kind, &error), &error);
}

// Calls the kind `wish`, with a number after it if that is taken.
static void name_kind(const editor *ed, karst_plant_kind *kind, const char *wish) {
    g_autofree char *stem = g_utf8_substring(wish, 0, MIN(g_utf8_strlen(wish, -1), 48));
    while (strlen(stem) + 5 > sizeof kind->name) *g_utf8_prev_char(stem + strlen(stem)) = 0;
    memset(kind->name, 0, sizeof kind->name);
    g_strlcpy(kind->name, stem, sizeof kind->name);
    for (int number = 2; karst_snapshot_find_plant_kind(editor_snapshot(ed), kind->name); number++)
        g_snprintf(kind->name, sizeof kind->name, "%s %d", stem, number);
}

static void copy_kind(editor *ed, void *data G_GNUC_UNUSED) {
    foliage *self = foliage_state(ed);
    karst_plant_kind kind = self->rules;
    assets_from_user(ed, kind.model);
    name_kind(ed, &kind, *kind.name ? self->rules.name : "plant");
    karst_error error;
    prompt_check(ed, "No kind was added",
                 karst_world_add_plant_kind(ed->world, &kind, &self->kind, &error), &error);
}

static void remove_kind(editor *ed, void *data G_GNUC_UNUSED) {
    karst_error error;
    prompt_check(ed, "The kind was not removed",
                 karst_world_remove_plant_kind(ed->world, foliage_state(ed)->kind, &error), &error);
}

static karst_result adopt_cover(editor *ed, karst_error *error) {
    for (int32_t id = KARST_COVER_IDS - 1; id >= KARST_COVER_GRASS; id--) {
        karst_plant_kind kind = karst_plant_kind_default();
        if (karst_snapshot_cover_kind(editor_snapshot(ed), id, &kind))
            TRY(karst_world_add_plant_kind(ed->world, &kind, &foliage_state(ed)->kind, error));
    }
    return KARST_OK;
}

static void cover_pressed(editor *ed, void *data G_GNUC_UNUSED) {
    karst_error error;
    karst_result result = karst_world_begin_group(ed->world, "Add the kinds of cover", &error);
    if (result == KARST_OK) {
        result = adopt_cover(ed, &error);
        (result == KARST_OK ? karst_world_end_group : karst_world_cancel_group)(ed->world);
    }
    prompt_check(ed, "No kind was added", result, &error);
}

// The model.

// Sets the scale alone, since the panel's copy of the kind may lag behind the world's.
static void set_scale(editor *ed, double scale) {
    const int32_t id = foliage_state(ed)->kind;
    karst_plant_kind kind = karst_plant_kind_default();
    karst_snapshot_plant_kind(editor_snapshot(ed), id, &kind);
    kind.model_scale = scale;
    karst_error error;
    prompt_check(ed, "The kind was not changed",
                 karst_world_set_plant_kind(ed->world, id, &kind, &error), &error);
    editor_refresh(ed, STALE_VALUES);
}

static void take_suggestion(editor *ed, void *data G_GNUC_UNUSED) {
    karst_plant_kind kind;
    const plant_model *model = foliage_model(ed, foliage_state(ed)->kind, &kind);
    if (model) set_scale(ed, model->suggested_scale);
}

static void height_changed(editor *ed, void *data G_GNUC_UNUSED) {
    karst_plant_kind kind;
    const plant_model *model = foliage_model(ed, foliage_state(ed)->kind, &kind);
    if (model && height_of(model) > 0.0)
        set_scale(ed, foliage_state(ed)->height_m / height_of(model));
}

typedef struct reading {
    karst_context *context;
    karst_plant_kind kind;
    char *home;
    bool adds; // The kind is a new one.
    plant_model *read;
} reading;

static karst_result read_model(void *data, karst_progress progress G_GNUC_UNUSED,
                               karst_error *error) {
    reading *job = data;
    job->read = plant_model_read(job->context, &job->kind, job->home);
    if (!job->read) return karst_error_set(error, KARST_ERR_MEMORY, "out of memory");
    if (job->read->is_file) return KARST_OK;
    return karst_error_set(error, KARST_ERR_DAMAGED, "%s", job->read->problem);
}

static void offer_scale(editor *ed, const plant_model *model) {
    g_autofree char *title = g_strdup_printf("Is this model in %s?", unit_name(model));
    g_autofree char *text = g_strdup_printf(
        "As it is, it would be %.0f m tall. In %s it is %.3g m tall.", height_of(model),
        unit_name(model), height_of(model) * model->suggested_scale);
    prompt_ask(ed, &(question){.title = title,
                               .text = text,
                               .answers = {{"Keep its size", ANSWER_ESCAPE, NULL},
                                           {"Scale it", ANSWER_DEFAULT, take_suggestion}}});
}

static void model_is_read(editor *ed, void *data, karst_result result, const karst_error *error) {
    g_autofree reading *job = data;
    g_autofree plant_model *model = job->read;
    g_free(job->home);
    foliage *self = foliage_state(ed);
    if (!prompt_check(ed, "The model was not read", result, error)) return;
    karst_error refusal;
    result = job->adds ? karst_world_add_plant_kind(ed->world, &job->kind, &self->kind, &refusal)
                       : karst_world_set_plant_kind(ed->world, self->kind, &job->kind, &refusal);
    if (!prompt_check(ed, "The model was not used", result, &refusal)) return;
    if (wants_scale(model, &job->kind)) offer_scale(ed, model);
    g_free(self->models[self->kind]);
    self->models[self->kind] = g_steal_pointer(&model);
    editor_refresh(ed, STALE_VALUES);
}

static void start_reading(editor *ed, const char *file, karst_plant_kind kind, bool adds) {
    const char *home = document_origin(ed)->home;
    if (!assets_take(ed, file, home, kind.model)) return;
    kind.model_scale = 0.0;
    reading *job = g_new(reading, 1);
    *job = (reading){ed->context, kind, g_strdup(home), adds, NULL};
    task_run(ed, "Reading the model", read_model, model_is_read, job);
}

static void model_chosen(editor *ed, const char *const *paths, void *data G_GNUC_UNUSED) {
    start_reading(ed, paths[0], foliage_state(ed)->rules, false);
}

// Downloads often call every model "scene" or "model", in a folder that has its name.
static void new_model_chosen(editor *ed, const char *const *paths, void *data G_GNUC_UNUSED) {
    g_autofree char *stem = text_stem(paths[0]), *parent = g_path_get_dirname(paths[0]);
    g_autofree char *folder = g_filename_display_basename(parent);
    karst_plant_kind kind = karst_plant_kind_default();
    kind.spacing_m = NEW_SPACING_M;
    name_kind(ed, &kind, g_str_equal(stem, "scene") || g_str_equal(stem, "model") ? folder : stem);
    start_reading(ed, paths[0], kind, true);
}

static void ask_for_model(editor *ed, void *data G_GNUC_UNUSED) {
    mode_ask_for_model(ed, "Choose a model", model_chosen);
}

static void ask_for_new_model(editor *ed, void *data G_GNUC_UNUSED) {
    mode_ask_for_model(ed, "Choose a model for a new kind", new_model_chosen);
}

static char *write_model(const editor *ed) {
    karst_plant_kind kind;
    const plant_model *model = foliage_model(ed, foliage_state(ed)->kind, &kind);
    if (!model) return g_strdup("");
    if (*model->problem) {
        g_autofree char *problem = text_sentence(model->problem);
        return g_strdup_printf("%s. The built-in shape stands in.", problem);
    }
    const karst_point size =
        scaled(minus(model->bounds.max, model->bounds.min), plant_model_scale(model, &kind));
    g_autofree char *triangles = text_count(model->triangles);
    return g_strdup_printf("%.4g m tall and %.4g m wide, with %s triangles and %zu material%s.",
                           round(100.0 * size.y) / 100.0,
                           round(100.0 * fmax(size.x, size.z)) / 100.0, triangles, model->materials,
                           model->materials == 1 ? "" : "s");
}

// The panel.

static void add_preview(editor *ed, form *rows) {
    foliage *self = foliage_state(ed);
    karst_plant_kind kind;
    const plant_model *model = foliage_model(ed, self->kind, &kind);
    if (!model) return;
    form_add_picture(rows, "Preview", &self->preview);
    form_readout(rows, write_model);
    if (wants_scale(model, &kind))
        form_button(rows, "Scale it to metres", "It seems to be in smaller units.",
                    take_suggestion);
    form_button(rows, "Change its model…", "Its plants stay where they are.", ask_for_model);
    if (!model->is_file) return;
    form_on_change(rows, height_changed, false);
    form_number(rows, "Model height", &self->height_m, 0.001, 1e6, "m", "Sets the model's scale.");
}

// The table has only the first of them.
static void add_materials(form *rows) {
    foliage *self = foliage_state(rows->editor);
    for (size_t i = 0; i < material_rows(&self->rules); i++)
        form_material(rows, i ? "Or on" : "Only on", &self->rules.materials[i],
                      i ? "no other" : "any", "A material that it grows on.");
}

void foliage_kinds_panel(editor *ed, form *rows) {
    foliage *self = foliage_state(ed);
    form_button(rows, "Add a kind from a model…", "Your own tree, rock or prop: glTF, OBJ or FBX.",
                ask_for_new_model);
    add_preview(ed, rows);
    form_on_change(rows, rules_changed, false);
    form_add_table(rows, &(form_table){.params = karst_plant_kind_params(),
                                       .def = &self->rules,
                                       .except = {{self->rules.materials, .add = add_materials}}});
    form_button(rows, "Copy this kind", "Adds another with the same model and limits.", copy_kind);
    form_button(rows, "Remove this kind", "With all its plants.", remove_kind);
    if (has_built_in_cover(ed))
        form_button(rows, "Edit the ground cover",
                    "Makes kinds of the grass, flowers and pebbles that grow by themselves. They "
                    "show at medium and high quality.",
                    cover_pressed);
}
