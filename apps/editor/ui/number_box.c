#include "number_box.h"

#include "widgets.h"

#define WIDEST_SLIDE 720.0 // Two full turns.

typedef struct number_box {
    form_row *row;
    int part;
    GtkWidget *spin, *slider;
    double low, high; // Of the slider, which is logarithmic if `low` is above zero.
    bool showing;     // The controls are being set, and not by the user.
} number_box;

static number_box *state_of(GtkWidget *box) {
    return g_object_get_data(G_OBJECT(box), "number-box");
}

static void set_number(number_box *self, double number) {
    if (!self->showing) form_row_set_number(self->row, self->part, number);
}

static double slider_share(const number_box *self, double number) {
    const double held = within(number, self->low, self->high);
    if (self->low > 0.0) return log(held / self->low) / log(self->high / self->low);
    return (held - self->low) / (self->high - self->low);
}

void number_box_show(GtkWidget *box) {
    number_box *self = state_of(box);
    GtkSpinButton *spin = GTK_SPIN_BUTTON(self->spin);
    const double number =
        within(form_row_number(self->row, self->part), -FORM_UNLIMITED, FORM_UNLIMITED);
    self->showing = true;
    // Setting it anew would wipe out what is being typed.
    if (gtk_spin_button_get_value(spin) != number) gtk_spin_button_set_value(spin, number);
    if (self->slider) gtk_range_set_value(GTK_RANGE(self->slider), slider_share(self, number));
    self->showing = false;
}

static void spell(const number_box *self, double number, char text[G_ASCII_DTOSTR_BUF_SIZE]) {
    if (number == 0.0 && form_row_is_unset(self->row))
        g_strlcpy(text, "auto", G_ASCII_DTOSTR_BUF_SIZE);
    else if (fabs(number) >= FORM_UNLIMITED)
        g_strlcpy(text, "no limit", G_ASCII_DTOSTR_BUF_SIZE);
    else
        g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, fabs(number) < 1e6 ? "%.6g" : "%.0f",
                        number);
}

static gboolean write_spin(GtkSpinButton *spin, const number_box *self) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    spell(self, gtk_spin_button_get_value(spin), text);
    if (!g_str_equal(text, gtk_editable_get_text(GTK_EDITABLE(spin))))
        gtk_editable_set_text(GTK_EDITABLE(spin), text);
    return true;
}

// Takes a point or a comma. Text that is no number, or that was not touched, keeps the value.
static int read_spin(GtkSpinButton *spin, double *number, const number_box *self) {
    char shown[G_ASCII_DTOSTR_BUF_SIZE], *end = NULL;
    *number = gtk_spin_button_get_value(spin);
    spell(self, *number, shown);
    g_autofree char *text = g_strdup(gtk_editable_get_text(GTK_EDITABLE(spin)));
    if (g_str_equal(g_strstrip(text), shown)) return true;
    const double typed = g_ascii_strtod(g_strdelimit(text, ",", '.'), &end);
    if (end != text && !isnan(typed))
        *number = within(typed, -FORM_UNLIMITED, FORM_UNLIMITED);
    else if (!*text && self->row->option.traits.unset)
        *number = 0.0;
    else if (!*text && self->high >= FORM_UNLIMITED)
        *number = FORM_UNLIMITED;
    else if (!*text && self->low <= -FORM_UNLIMITED)
        *number = -FORM_UNLIMITED;
    return true;
}

static void spun(GtkSpinButton *spin, number_box *self) {
    set_number(self, gtk_spin_button_get_value(spin));
}

static void slid(GtkRange *slider, number_box *self) {
    const double share = gtk_range_get_value(slider), span = self->high - self->low;
    const double steps = span > 20.0 ? 1.0 : 100.0;
    set_number(self, self->low > 0.0 ? tidy(self->low * pow(self->high / self->low, share))
                                     : round((self->low + share * span) * steps) / steps);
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

GtkWidget *number_box_new(form_row *row, int part, const char *name) {
    const karst_param *param = &row->option.param;
    const double least = row->option.traits.unset ? fmin(param->min, 0.0) : param->min;
    const bool fine = param->type == KARST_PARAM_NUMBER && param->max - param->min <= 10.0;
    GtkWidget *spin = gtk_spin_button_new_with_range(
        fmax(least, -FORM_UNLIMITED), fmin(param->max, FORM_UNLIMITED), fine ? 0.05 : 1.0);
    const int chars = form_row_parts(row) > 1 ? 3 : 6;
    number_box *self = g_new(number_box, 1);
    // An emptied field means no limit: downwards for a least value, else upwards.
    const bool is_least =
        g_str_has_prefix(param->name, "min") || (param->type == KARST_PARAM_RANGE && part == 0);
    *self = (number_box){.row = row,
                         .part = part,
                         .spin = spin,
                         .low = param->min,
                         .high = is_least ? 0.0 : param->max};
    g_object_set_data_full(G_OBJECT(spin), "number-box", self, g_free);

    gtk_spin_button_set_numeric(GTK_SPIN_BUTTON(spin), false);
    gtk_editable_set_width_chars(GTK_EDITABLE(spin), chars);
    gtk_editable_set_max_width_chars(GTK_EDITABLE(spin), chars);
    gtk_editable_set_alignment(GTK_EDITABLE(spin), 1.0F);
    for (GtkWidget *child = gtk_widget_get_first_child(spin); child;
         child = gtk_widget_get_next_sibling(child))
        if (GTK_IS_BUTTON(child)) gtk_widget_set_visible(child, false);
    ignore_wheel(spin);
    ui_explain(spin, name, row->help);

    g_signal_connect(spin, "output", G_CALLBACK(write_spin), self);
    g_signal_connect(spin, "input", G_CALLBACK(read_spin), self);
    g_signal_connect(spin, "value-changed", G_CALLBACK(spun), self);
    g_signal_connect_after(gtk_editable_get_delegate(GTK_EDITABLE(spin)), "activate",
                           G_CALLBACK(ui_end_typing), row->form->editor);
    number_box_show(spin);
    write_spin(GTK_SPIN_BUTTON(spin), self);
    return spin;
}

// Limits are often far wider than what is useful to slide over.
static bool slider_range(const karst_option *option, double *low, double *high) {
    const bool named = option->traits.useful_min < option->traits.useful_max;
    *low = named ? option->traits.useful_min : option->param.min;
    *high = named ? option->traits.useful_max : option->param.max;
    return named || *high - *low <= WIDEST_SLIDE;
}

GtkWidget *number_box_make_slider(GtkWidget *box) {
    number_box *self = state_of(box);
    double low = 0.0, high = 0.0;
    if (!slider_range(&self->row->option, &low, &high)) return NULL;
    self->low = low;
    self->high = high;
    self->slider = gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, 0.0, 1.0, 0.02);
    gtk_range_set_round_digits(GTK_RANGE(self->slider), -1);
    gtk_widget_set_focusable(self->slider, false); // The keyboard has the number beside it.
    ignore_wheel(self->slider);
    ui_explain(self->slider, self->row->label, self->row->help);
    number_box_show(box);
    g_signal_connect(self->slider, "value-changed", G_CALLBACK(slid), self);
    return self->slider;
}
