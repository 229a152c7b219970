#include "form.h"

#include "viewport.h"
#include "widgets.h"

#define UNLIMITED 1e9 // From here on a number reads "no limit".

enum { COLUMN_NAME, COLUMN_SLIDER, COLUMN_VALUE, COLUMN_UNIT, COLUMNS };

typedef struct field field;

struct field {
    form *form;
    void (*show)(field *self);
    form_fn *changed;
    void *value;
    GtkWidget *control, *slider;
    karst_param param;
    double low, high; // Of the slider, which is logarithmic if `low` is above zero.
    int32_t *ids;     // Of the choices, or NULL for their places.
    guint id_count;
    size_t bytes;
    void (*write)(editor *ed, GtkWidget *label);
};

struct form {
    editor *editor;
    void *data;
    GtkGrid *grid;
    GPtrArray *fields;
    int row;
    form_fn *changed;
    bool sliders, showing;
};

static void free_field(void *data) {
    g_free(((field *)data)->ids);
    g_free(data);
}

static void free_form(void *data) {
    g_ptr_array_unref(((form *)data)->fields);
    g_free(data);
}

form *form_new(editor *ed, GtkWidget *box, void *data) {
    form *self = g_new(form, 1);
    *self = (form){.editor = ed,
                   .data = data,
                   .grid = GTK_GRID(ui_add(box, gtk_grid_new())),
                   .fields = g_ptr_array_new_with_free_func(free_field),
                   .sliders = true};
    gtk_grid_set_row_spacing(self->grid, 5);
    gtk_grid_set_column_spacing(self->grid, 5);
    gtk_widget_add_css_class(GTK_WIDGET(self->grid), "form");
    g_object_set_data_full(G_OBJECT(self->grid), "form", self, free_form);
    return self;
}

void form_on_change(form *self, form_fn *changed, bool sliders) {
    self->changed = changed;
    self->sliders = sliders;
}

static void show_field(field *self) {
    const bool before = self->form->showing;
    self->form->showing = true;
    if (self->show) self->show(self);
    self->form->showing = before;
}

void form_sync(form *self) {
    for (guint i = 0; i < self->fields->len; i++) show_field(self->fields->pdata[i]);
}

static field *add_field(form *self, void *value, void (*show)(field *), GtkWidget *control) {
    field *added = g_new(field, 1);
    *added = (field){
        .form = self, .show = show, .changed = self->changed, .value = value, .control = control};
    g_ptr_array_add(self->fields, added);
    return added;
}

static void announce(field *self) {
    show_field(self);
    if (self->changed) self->changed(self->form->editor, self->form->data);
}

// Turns a script's spelling into words: min_slope becomes "Min slope".
static char *words_of(const char *name) {
    return g_strdelimit(ui_sentence(name), "_", ' ');
}

static const char *unit_of(const char *unit) {
    static const char *const spellings[][2] = {{"deg", "°"},    {"degrees", "°"},  {"m^3", "m³"},
                                               {"/m^2", "/m²"}, {"m^3/s", "m³/s"}, {"samples", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_str_equal(unit, spellings[i][0])) return spellings[i][1];
    return unit;
}

static void add_name(form *self, const char *name, const char *help) {
    GtkWidget *label = ui_label(name, "field-name");
    gtk_widget_set_tooltip_text(label, help && *help ? help : NULL);
    gtk_grid_attach(self->grid, label, COLUMN_NAME, self->row, 1, 1);
}

static void add_row(form *self, const char *name, const char *help, GtkWidget *control) {
    g_autofree char *words = words_of(name);
    add_name(self, words, help);
    ui_explain(control, words, help);
    gtk_grid_attach(self->grid, ui_wide(control), COLUMN_SLIDER, self->row++, COLUMNS - 1, 1);
}

static GtkWidget *add_across(form *self, GtkWidget *widget) {
    gtk_grid_attach(self->grid, widget, 0, self->row++, COLUMNS, 1);
    return widget;
}

// Numbers.

static double number_of(const field *self) {
    if (self->param.type == KARST_PARAM_INTEGER) return *(const int32_t *)self->value;
    if (self->param.type == KARST_PARAM_SEED) return (double)*(const uint64_t *)self->value;
    return *(const double *)self->value;
}

static void set_number(field *self, double number) {
    if (self->form->showing) return;
    if (fabs(number) >= UNLIMITED) number = copysign(HUGE_VAL, number);
    number = within(number, self->param.min, self->param.max);
    if (number == number_of(self)) return;
    if (self->param.type == KARST_PARAM_INTEGER)
        *(int32_t *)self->value = (int32_t)lround(number);
    else if (self->param.type == KARST_PARAM_SEED)
        *(uint64_t *)self->value = (uint64_t)number;
    else
        *(double *)self->value = number;
    announce(self);
}

static void show_number(field *self) {
    GtkSpinButton *spin = GTK_SPIN_BUTTON(self->control);
    const double number = within(number_of(self), -UNLIMITED, UNLIMITED);
    // Setting it anew would wipe out what is being typed.
    if (gtk_spin_button_get_value(spin) != number) gtk_spin_button_set_value(spin, number);
    if (!self->slider) return;
    const double held = within(number, self->low, self->high);
    gtk_range_set_value(GTK_RANGE(self->slider),
                        self->low > 0.0 ? log(held / self->low) / log(self->high / self->low)
                                        : (held - self->low) / (self->high - self->low));
}

static void spell(double number, char text[G_ASCII_DTOSTR_BUF_SIZE]) {
    if (fabs(number) >= UNLIMITED)
        g_strlcpy(text, "no limit", G_ASCII_DTOSTR_BUF_SIZE);
    else
        g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, fabs(number) < 1e6 ? "%.6g" : "%.0f",
                        number);
}

static gboolean write_spin(GtkSpinButton *spin) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    spell(gtk_spin_button_get_value(spin), text);
    if (!g_str_equal(text, gtk_editable_get_text(GTK_EDITABLE(spin))))
        gtk_editable_set_text(GTK_EDITABLE(spin), text);
    return true;
}

// Takes a point or a comma. Text that is no number, or that was not touched, keeps the value.
static int read_spin(GtkSpinButton *spin, double *number, const field *self) {
    char shown[G_ASCII_DTOSTR_BUF_SIZE], *end = NULL;
    *number = gtk_spin_button_get_value(spin);
    spell(*number, shown);
    g_autofree char *text = g_strdup(gtk_editable_get_text(GTK_EDITABLE(spin)));
    if (g_str_equal(g_strstrip(text), shown)) return true;
    const double typed = g_ascii_strtod(g_strdelimit(text, ",", '.'), &end);
    if (end != text && !isnan(typed))
        *number = within(typed, -UNLIMITED, UNLIMITED);
    else if (!*text && self->high >= UNLIMITED)
        *number = UNLIMITED;
    else if (!*text && self->low <= -UNLIMITED)
        *number = -UNLIMITED;
    return true;
}

static void spun(GtkSpinButton *spin, field *self) {
    set_number(self, gtk_spin_button_get_value(spin));
}

static void slid(GtkRange *slider, field *self) {
    const double share = gtk_range_get_value(slider), span = self->high - self->low;
    const double steps = span > 20.0 ? 1.0 : 100.0;
    set_number(self, self->low > 0.0 ? tidy(self->low * pow(self->high / self->low, share))
                                     : round((self->low + share * span) * steps) / steps);
}

// Enter gives the keys back to the viewport, or in a sheet to the next control.
static void entered(GtkWidget *text, editor *ed) {
    if (ed->sheets || gtk_widget_get_ancestor(text, GTK_TYPE_POPOVER))
        gtk_widget_child_focus(GTK_WIDGET(ed->window), GTK_DIR_TAB_FORWARD);
    else
        gtk_widget_grab_focus(viewport_canvas(ed));
}

// The wheel scrolls the panel, and never a control that happens to pass under the pointer.
static void ignore_wheel(GtkWidget *widget) {
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(widget);
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) one = g_list_model_get_item(controllers, i);
        if (GTK_IS_EVENT_CONTROLLER_SCROLL(one))
            gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(one), GTK_PHASE_NONE);
    }
}

static field *add_spin(form *self, const karst_param *param, const char *name, void *value) {
    const bool fine = param->type == KARST_PARAM_NUMBER && param->max - param->min <= 10.0;
    GtkWidget *spin = gtk_spin_button_new_with_range(
        fmax(param->min, -UNLIMITED), fmin(param->max, UNLIMITED), fine ? 0.05 : 1.0);
    field *added = add_field(self, value, show_number, spin);
    added->param = *param;
    // An emptied field means no limit: downwards for a least value, else upwards.
    added->low = param->min;
    added->high = g_str_has_prefix(param->name, "min") ? 0.0 : param->max;
    gtk_spin_button_set_numeric(GTK_SPIN_BUTTON(spin), false);
    gtk_editable_set_width_chars(GTK_EDITABLE(spin), 6);
    gtk_editable_set_max_width_chars(GTK_EDITABLE(spin), 6);
    gtk_editable_set_alignment(GTK_EDITABLE(spin), 1.0F);
    for (GtkWidget *part = gtk_widget_get_first_child(spin); part;
         part = gtk_widget_get_next_sibling(part))
        if (GTK_IS_BUTTON(part)) gtk_widget_set_visible(part, false);
    ignore_wheel(spin);
    ui_explain(spin, name, param->help);
    g_signal_connect(spin, "output", G_CALLBACK(write_spin), NULL);
    g_signal_connect(spin, "input", G_CALLBACK(read_spin), added);
    g_signal_connect(spin, "value-changed", G_CALLBACK(spun), added);
    g_signal_connect_after(gtk_editable_get_delegate(GTK_EDITABLE(spin)), "activate",
                           G_CALLBACK(entered), self->editor);
    show_field(added);
    write_spin(GTK_SPIN_BUTTON(spin));
    return added;
}

// The library's limits are far wider than what is useful to slide over.
static bool slider_range(const karst_param *param, double *low, double *high) {
    static const struct {
        const char *name;
        double low, high;
    } useful[] = {{"radius", 0.25, 500}, {"amount", 0.01, 200}, {"density", 0.001, 2},
                  {"spacing", 0.05, 4},  {"size", 1, 500},      {"terrace", 0.5, 100},
                  {"length", 1, 300},    {"width", 0.5, 100},   {"iterations", 1, 200},
                  {"scale", 0.1, 10},    {"rain", 0.1, 16},     {"pattern_size", 1, 500},
                  {"rate", 0.1, 100},    {"depth", 0.1, 100},   {"volume", 1, 100000},
                  {"block", 0.25, 16},   {"margin", 0.5, 100},  {"roughness", 0, 20},
                  {"edge", 0.5, 200}};
    *low = param->min;
    *high = param->max;
    // A scale in metres is the size of something, and not a factor.
    const char *name = g_str_equal(param->name, "scale") && *param->unit ? "size" : param->name;
    for (size_t i = 0; i < G_N_ELEMENTS(useful); i++) {
        if (!g_str_equal(name, useful[i].name) || isinf(param->max)) continue;
        *low = fmax(*low, useful[i].low);
        *high = fmin(*high, useful[i].high);
        return *low < *high;
    }
    return *high - *low <= 720.0;
}

static void end_with_unit(form *self, const karst_param *param) {
    const char *unit = unit_of(param->unit);
    if (*unit) gtk_grid_attach(self->grid, ui_label(unit, "unit"), COLUMN_UNIT, self->row, 1, 1);
    self->row++;
}

static void add_number(form *self, const karst_param *param, void *value) {
    g_autofree char *name = words_of(param->name);
    add_name(self, name, param->help);
    field *added = add_spin(self, param, name, value);
    double low = 0.0, high = 0.0;
    if (self->sliders && slider_range(param, &low, &high)) {
        added->low = low;
        added->high = high;
        added->slider = gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, 0.0, 1.0, 0.02);
        gtk_range_set_round_digits(GTK_RANGE(added->slider), -1);
        gtk_widget_set_focusable(added->slider, false); // The keyboard has the number beside it.
        ignore_wheel(added->slider);
        ui_explain(added->slider, name, param->help);
        show_field(added);
        g_signal_connect(added->slider, "value-changed", G_CALLBACK(slid), added);
        gtk_grid_attach(self->grid, ui_wide(added->slider), COLUMN_SLIDER, self->row, 1, 1);
        gtk_grid_attach(self->grid, added->control, COLUMN_VALUE, self->row, 1, 1);
    } else {
        gtk_grid_attach(self->grid, ui_wide(added->control), COLUMN_SLIDER, self->row, 2, 1);
    }
    gtk_widget_set_hexpand(added->control, false);
    GtkWidget *gap = ui_wide(ui_row(0, NULL)); // Gives the spare width to the sliders' column.
    gtk_widget_set_can_target(gap, false);
    gtk_grid_attach(self->grid, gap, COLUMN_SLIDER, self->row, 1, 1);
    end_with_unit(self, param);
}

static void add_point(form *self, const karst_param *param, karst_point *value) {
    g_autofree char *name = words_of(param->name);
    double *const parts[] = {&value->x, &value->y, &value->z};
    GtkWidget *row = ui_row(3, NULL);
    add_name(self, name, param->help);
    for (int i = 0; i < 3; i++) {
        g_autofree char *part = g_strdup_printf("%s %c", name, 'X' + i);
        GtkWidget *spin = ui_add(row, ui_wide(add_spin(self, param, part, parts[i])->control));
        gtk_editable_set_width_chars(GTK_EDITABLE(spin), 3);
        gtk_editable_set_max_width_chars(GTK_EDITABLE(spin), 3);
    }
    gtk_grid_attach(self->grid, row, COLUMN_SLIDER, self->row, 2, 1);
    end_with_unit(self, param);
}

void form_number(form *self, const char *name, double *value, double min, double max,
                 const char *unit, const char *help) {
    add_number(self, &(karst_param){name, KARST_PARAM_NUMBER, 0, min, max, unit, help, NULL},
               value);
}

void form_integer(form *self, const char *name, int32_t *value, double min, double max,
                  const char *unit, const char *help) {
    add_number(self, &(karst_param){name, KARST_PARAM_INTEGER, 0, min, max, unit, help, NULL},
               value);
}

void form_seed(form *self, uint64_t *value, const char *help) {
    add_number(self, &(karst_param){"seed", KARST_PARAM_SEED, 0, 0, UNLIMITED - 1, "", help, NULL},
               value);
}

// Flags.

static void show_flag(field *self) {
    gtk_check_button_set_active(GTK_CHECK_BUTTON(self->control), *(karst_bool *)self->value);
}

static void ticked(GtkCheckButton *check, field *self) {
    if (self->form->showing) return;
    *(karst_bool *)self->value = gtk_check_button_get_active(check);
    announce(self);
}

void form_flag(form *self, const char *name, karst_bool *value, const char *help) {
    g_autofree char *words = words_of(name);
    GtkWidget *check = add_across(self, gtk_check_button_new_with_label(words));
    field *added = add_field(self, value, show_flag, check);
    ui_explain(check, words, help);
    gtk_widget_set_focus_on_click(check, false);
    show_field(added);
    g_signal_connect(check, "toggled", G_CALLBACK(ticked), added);
}

// Choices.

static void show_choice(field *self) {
    const int32_t value = *(int32_t *)self->value;
    guint place = self->ids ? 0 : (guint)value;
    while (self->ids && place < self->id_count && self->ids[place] != value) place++;
    if (place < self->id_count) gtk_drop_down_set_selected(GTK_DROP_DOWN(self->control), place);
}

static void chosen(field *self) {
    const guint place = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->control));
    if (self->form->showing || place >= self->id_count) return;
    *(int32_t *)self->value = self->ids ? self->ids[place] : (int32_t)place;
    announce(self);
}

void form_ids(form *self, const char *name, int32_t *value, const char *const *choices,
              const int32_t *ids, const char *help) {
    GtkStringList *list = gtk_string_list_new(NULL);
    guint count = 0;
    for (; choices[count]; count++) {
        // The names of the user's own things, and units, keep their spelling.
        const bool as_given = ids || g_str_equal(choices[0], "m");
        gtk_string_list_take(list, as_given ? g_strdup(choices[count]) : words_of(choices[count]));
    }
    field *added = add_field(self, value, show_choice, gtk_drop_down_new(G_LIST_MODEL(list), NULL));
    added->ids = g_memdup2(ids, count * sizeof *ids);
    added->id_count = count;
    add_row(self, name, help, added->control);
    show_field(added);
    g_signal_connect_swapped(added->control, "notify::selected", G_CALLBACK(chosen), added);
}

void form_choice(form *self, const char *name, void *value, const char *const *choices,
                 const char *help) {
    form_ids(self, name, value, choices, NULL, help);
}

void form_material(form *self, const char *name, int32_t *value, int32_t least, const char *help) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    int32_t ids[256] = {0};
    karst_material material = {.size = sizeof material};
    bool listed = false;
    for (int32_t id = least; id < 256; id++) {
        if (id && !karst_snapshot_material(editor_snapshot(self->editor), id, &material)) continue;
        listed |= id == *value;
        ids[names->len] = id;
        g_ptr_array_add(names, g_strdup(id ? material.name : "none"));
    }
    if (!listed && names->len) *value = ids[0];
    g_ptr_array_add(names, NULL);
    form_ids(self, name, value, (const char *const *)names->pdata, ids, help);
}

// Text and colour.

static void show_text(field *self) {
    if (gtk_widget_get_focus_child(self->control)) return;
    if (!g_str_equal(gtk_editable_get_text(GTK_EDITABLE(self->control)), self->value))
        gtk_editable_set_text(GTK_EDITABLE(self->control), self->value);
}

static void text_left(field *self) {
    const char *text = gtk_editable_get_text(GTK_EDITABLE(self->control));
    const char *end = NULL;
    g_utf8_validate(text, (gssize)MIN(strlen(text), self->bytes - 1), &end);
    if (g_str_equal(text, self->value)) return;
    memset(self->value, 0, self->bytes);
    memcpy(self->value, text, (size_t)(end - text));
    announce(self);
}

void form_text(form *self, const char *name, char *value, size_t bytes, const char *help) {
    field *added = add_field(self, value, show_text, gtk_entry_new());
    added->bytes = bytes;
    gtk_editable_set_width_chars(GTK_EDITABLE(added->control), 6);
    gtk_editable_set_max_width_chars(GTK_EDITABLE(added->control), 6);
    add_row(self, name, help, added->control);
    show_field(added);
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(text_left), added);
    gtk_widget_add_controller(added->control, focus);
    g_signal_connect(added->control, "activate", G_CALLBACK(entered), self->editor);
}

static void show_colour(field *self) {
    const uint8_t *rgb = self->value;
    const GdkRGBA colour = {rgb[0] / 255.0F, rgb[1] / 255.0F, rgb[2] / 255.0F, 1.0F};
    gtk_color_chooser_set_rgba(GTK_COLOR_CHOOSER(self->control), &colour);
}

static void colour_set(field *self) {
    GdkRGBA colour;
    gtk_color_chooser_get_rgba(GTK_COLOR_CHOOSER(self->control), &colour);
    const float parts[] = {colour.red, colour.green, colour.blue};
    for (int i = 0; i < 3; i++) ((uint8_t *)self->value)[i] = (uint8_t)lroundf(parts[i] * 255.0F);
    announce(self);
}

void form_colour(form *self, const char *name, uint8_t rgb[3], const char *help) {
    field *added = add_field(self, rgb, show_colour, gtk_color_button_new());
    add_row(self, name, help, added->control);
    show_field(added);
    g_signal_connect_swapped(added->control, "color-set", G_CALLBACK(colour_set), added);
}

// Tables.

static void add_param(form *self, const karst_param *param, void *value) {
    switch (param->type) {
    case KARST_PARAM_NUMBER:
    case KARST_PARAM_INTEGER: add_number(self, param, value); break;
    case KARST_PARAM_BOOL: form_flag(self, param->name, value, param->help); break;
    case KARST_PARAM_CHOICE:
        form_choice(self, param->name, value, param->choices, param->help);
        break;
    case KARST_PARAM_SEED: form_seed(self, value, param->help); break;
    case KARST_PARAM_POINT: add_point(self, param, value); break;
    case KARST_PARAM_MATERIAL:
        form_material(self, param->name, value, (int32_t)param->min, param->help);
        break;
    }
}

void form_params(form *self, karst_params params, void *def, const char *skip) {
    g_auto(GStrv) skipped = g_strsplit(skip ? skip : "", " ", 0);
    for (const karst_param *param = params.items; param < params.items + params.count; param++)
        if (!g_strv_contains((const char *const *)skipped, param->name))
            add_param(self, param, (char *)def + param->offset);
}

void form_param(form *self, karst_params params, const char *name, void *value) {
    for (size_t i = 0; i < params.count; i++)
        if (g_str_equal(params.items[i].name, name)) add_param(self, &params.items[i], value);
}

// Rows with no field.

void form_heading(form *self, const char *title) {
    add_across(self, ui_label(title, "heading"));
}

GtkWidget *form_note(form *self, const char *text) {
    return add_across(self, ui_wide(ui_paragraph(text, "note")));
}

static void pressed(const field *self) {
    self->changed(self->form->editor, self->form->data);
}

GtkWidget *form_button(form *self, const char *label, const char *help, form_fn *act) {
    GtkWidget *button = add_across(self, ui_wide(gtk_button_new_with_label(label)));
    field *added = add_field(self, NULL, NULL, button);
    added->changed = act;
    ui_explain(button, label, help);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(pressed), added);
    return button;
}

static void show_readout(field *self) {
    self->write(self->form->editor, self->control);
}

void form_readout(form *self, void (*write)(editor *ed, GtkWidget *label)) {
    field *added = add_field(self, NULL, show_readout, form_note(self, ""));
    added->write = write;
    show_field(added);
}
