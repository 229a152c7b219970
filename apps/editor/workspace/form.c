#include "form.h"

#include "base/text.h"

static void free_row(void *data) {
    form_row *row = data;
    g_free(row->label);
    g_free(row->help);
    g_strfreev(row->choices);
    g_free(row->ids);
    g_free(row);
}

form *form_new(editor *ed, void *data) {
    form *self = g_new(form, 1);
    *self = (form){.editor = ed,
                   .data = data,
                   .rows = g_ptr_array_new_with_free_func(free_row),
                   .sliders = true};
    return self;
}

void form_free(form *self) {
    g_ptr_array_unref(self->rows);
    g_free(self);
}

void form_on_change(form *self, form_fn *changed, bool sliders) {
    self->changed = changed;
    self->sliders = sliders;
}

// Adding rows.

// Takes over the memory that `row` points to.
static form_row *append(form *self, form_row row) {
    form_row *added = g_memdup2(&row, sizeof row);
    added->form = self;
    g_ptr_array_add(self->rows, added);
    if (self->viewer.add) self->viewer.add(self->viewer.user, added);
    return added;
}

static void add_field(form *self, const char *name, const char *help, form_row row) {
    row.label = text_words(name);
    row.help = g_strdup(help);
    row.changed = self->changed;
    row.slides = self->sliders;
    append(self, row);
}

static void add_own_number(form *self, karst_param param, karst_traits traits, void *value) {
    add_field(self, param.name, param.help,
              (form_row){.kind = ROW_NUMBER,
                         .value = value,
                         .option = {.param = param, .traits = traits}});
}

void form_slider(form *self, const char *name, double *value, double min, double max,
                 double useful_min, double useful_max, const char *unit, const char *help) {
    add_own_number(self, (karst_param){name, KARST_PARAM_NUMBER, 0, min, max, unit, help, NULL},
                   (karst_traits){.useful_min = useful_min, .useful_max = useful_max}, value);
}

void form_number(form *self, const char *name, double *value, double min, double max,
                 const char *unit, const char *help) {
    form_slider(self, name, value, min, max, 0.0, 0.0, unit, help);
}

void form_integer(form *self, const char *name, int32_t *value, double min, double max,
                  const char *unit, const char *help) {
    add_own_number(self, (karst_param){name, KARST_PARAM_INTEGER, 0, min, max, unit, help, NULL},
                   (karst_traits){0}, value);
}

void form_seed(form *self, uint64_t *value, const char *help) {
    add_own_number(
        self, (karst_param){"seed", KARST_PARAM_SEED, 0, 0, FORM_UNLIMITED - 1, "", help, NULL},
        (karst_traits){0}, value);
}

void form_flag(form *self, const char *name, karst_bool *value, const char *help) {
    add_field(self, name, help, (form_row){.kind = ROW_FLAG, .value = value});
}

void form_ids(form *self, const char *name, int32_t *value, const char *const *choices,
              const int32_t *ids, const char *help) {
    char **labels = g_strdupv((char **)choices);
    add_field(self, name, help,
              (form_row){.kind = ROW_CHOICE,
                         .value = value,
                         .choices = labels,
                         .ids = g_memdup2(ids, g_strv_length(labels) * sizeof *ids)});
}

// These three make `row` a list to choose from.

static void list_words(form_row *row, const char *const *choices) {
    row->kind = ROW_CHOICE;
    row->choices = g_strdupv((char **)choices);
    row->ids = g_new(int32_t, g_strv_length(row->choices));
    const bool are_units = g_strcmp0(choices[0], "m") == 0; // Those keep their spelling.
    for (int32_t i = 0; choices[i]; i++) {
        row->ids[i] = i;
        if (are_units) continue;
        g_free(row->choices[i]);
        row->choices[i] = text_words(choices[i]);
    }
}

static void list_values(form_row *row) {
    const karst_traits *traits = &row->option.traits;
    const size_t most = G_N_ELEMENTS(traits->values);
    row->kind = ROW_CHOICE;
    row->choices = g_new0(char *, most + 2);
    row->ids = g_new0(int32_t, most + 1);
    size_t count = 0;
    if (traits->unset) row->choices[count++] = g_strdup("Auto");
    for (size_t i = 0; i < most && traits->values[i]; i++) {
        row->ids[count] = traits->values[i];
        row->choices[count++] =
            g_strchomp(g_strdup_printf("%d %s", traits->values[i], row->option.param.unit));
    }
}

// A material that the world no longer has gives way to the first.
static void list_materials(const editor *ed, form_row *row, const char *none, int32_t least,
                           int32_t most) {
    row->kind = ROW_CHOICE;
    row->choices = g_new0(char *, 257);
    row->ids = g_new0(int32_t, 256);
    int32_t *value = row->value;
    karst_material material = {.size = sizeof material};
    size_t count = 0;
    bool listed = false;
    for (int32_t id = least; id <= MIN(most, 255); id++) {
        if (id && !karst_snapshot_material(editor_snapshot(ed), id, &material)) continue;
        listed |= id == *value;
        row->ids[count] = id;
        row->choices[count++] = g_strdup(id ? material.name : none);
    }
    if (!listed && count) *value = row->ids[0];
}

void form_choice(form *self, const char *name, void *value, const char *const *choices,
                 const char *help) {
    form_row row = {.value = value};
    list_words(&row, choices);
    add_field(self, name, help, row);
}

void form_material(form *self, const char *name, int32_t *value, const char *none,
                   const char *help) {
    form_row row = {.value = value};
    list_materials(self->editor, &row, none, none ? 0 : 1, 255);
    add_field(self, name, help, row);
}

// The unit stands beside the number, so texture_m in metres needs only "texture size".
static char *label_of(const karst_param *param) {
    if (!g_str_has_suffix(param->name, "_m")) return g_strdup(param->name);
    return g_strdup_printf("%.*s size", (int)strlen(param->name) - 2, param->name);
}

void form_option(form *self, const karst_option *option, karst_params params, void *def,
                 void *value) {
    const karst_param *param = &option->param;
    form_row row = {
        .kind = ROW_NUMBER, .value = value, .option = *option, .params = params, .def = def};
    switch (param->type) {
    case KARST_PARAM_BOOL: row.kind = ROW_FLAG; break;
    case KARST_PARAM_CHOICE: list_words(&row, param->choices); break;
    case KARST_PARAM_MATERIAL:
        list_materials(self->editor, &row, g_str_equal(param->name, "only") ? "any" : "none",
                       (int32_t)param->min, (int32_t)param->max);
        break;
    case KARST_PARAM_TEXT:
    case KARST_PARAM_CHARS: row.kind = ROW_TEXT; break;
    case KARST_PARAM_COLOR: row.kind = ROW_COLOUR; break;
    case KARST_PARAM_SEED:
        row.option.param.min = 0;
        row.option.param.max = FORM_UNLIMITED - 1;
        break;
    default:
        if (!form_row_parts(&row)) return;
        if (option->traits.values[0]) list_values(&row);
    }
    g_autofree char *label = label_of(param);
    g_autofree char *help =
        option->traits.unset
            ? g_strdup_printf("%s Left empty: %s.", param->help, option->traits.unset)
            : g_strdup(param->help);
    add_field(self, label, help, row);
}

// Rows with no field.

void form_heading(form *self, const char *title) {
    append(self, (form_row){.kind = ROW_HEADING, .label = g_strdup(title)});
}

void form_note(form *self, const char *text) {
    append(self, (form_row){.kind = ROW_NOTE, .label = g_strdup(text)});
}

void form_readout(form *self, readout_fn *write) {
    append(self, (form_row){.kind = ROW_NOTE, .label = g_strdup(""), .readout = write});
}

void form_add_picture(form *self, const char *label, form_picture *picture) {
    append(self, (form_row){.kind = ROW_PICTURE, .label = g_strdup(label), .value = picture});
}

form_row *form_button(form *self, const char *label, const char *help, form_fn *act) {
    return append(self, (form_row){.kind = ROW_BUTTON,
                                   .label = g_strdup(label),
                                   .help = g_strdup(help),
                                   .changed = act});
}
