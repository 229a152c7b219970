#include "form_view.h"

#include "number_box.h"
#include "widgets.h"

enum { COLUMN_NAME, COLUMN_SLIDER, COLUMN_VALUE, COLUMN_UNIT, COLUMNS };

typedef struct form_view {
    form *form;
    GtkGrid *grid;
    int line;     // Of the grid, for the row that is being added.
    bool showing; // The controls are being set, and not by the user.
} form_view;

static form_view *view_of(const form_row *row) {
    return row->form->viewer.user;
}

GtkWidget *form_view_control(const form_row *row) {
    return row->view;
}

// Placing controls.

static GtkWidget *attach(form_view *self, GtkWidget *widget, int column, int columns) {
    gtk_grid_attach(self->grid, widget, column, self->line, columns, 1);
    return widget;
}

static void attach_name(form_view *self, const form_row *row) {
    GtkWidget *label = attach(self, ui_label(row->label, "field-name"), COLUMN_NAME, 1);
    gtk_widget_set_tooltip_text(label, row->help && *row->help ? row->help : NULL);
}

static GtkWidget *attach_named(form_view *self, const form_row *row, GtkWidget *control) {
    attach_name(self, row);
    ui_explain(control, row->label, row->help);
    return attach(self, ui_wide(control), COLUMN_SLIDER, COLUMNS - 1);
}

// Numbers.

static const char *unit_of(const char *unit) {
    static const char *const spellings[][2] = {{"deg", "°"},    {"degrees", "°"},  {"m^3", "m³"},
                                               {"/m^2", "/m²"}, {"m^3/s", "m³/s"}, {"samples", ""},
                                               {"vertices", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_str_equal(unit, spellings[i][0])) return spellings[i][1];
    return unit;
}

// Ends a row of numbers.
static void attach_unit(form_view *self, const form_row *row) {
    // An empty widget gives the spare width to the sliders' column.
    gtk_widget_set_can_target(attach(self, ui_wide(ui_row(0, NULL)), COLUMN_SLIDER, 1), false);
    const char *unit = unit_of(row->option.param.unit);
    if (*unit) attach(self, ui_label(unit, "unit"), COLUMN_UNIT, 1);
}

static GtkWidget *add_single(form_view *self, form_row *row) {
    attach_name(self, row);
    GtkWidget *box = number_box_new(row, 0, row->label);
    GtkWidget *slider = row->slides ? number_box_make_slider(box) : NULL;
    if (slider) {
        attach(self, ui_wide(slider), COLUMN_SLIDER, 1);
        attach(self, box, COLUMN_VALUE, 1);
    } else {
        attach(self, box, COLUMN_SLIDER, 2);
    }
    gtk_widget_set_hexpand(box, false);
    attach_unit(self, row);
    return box;
}

static GtkWidget *add_several(form_view *self, form_row *row) {
    attach_name(self, row);
    GtkWidget *boxes = attach(self, gtk_grid_new(), COLUMN_SLIDER, 2);
    gtk_grid_set_row_spacing(GTK_GRID(boxes), 3);
    gtk_grid_set_column_spacing(GTK_GRID(boxes), 3);
    const int parts = form_row_parts(row), across = parts > 3 ? 2 : parts; // Four are too wide.
    for (int part = 0; part < parts; part++) {
        g_autofree char *name = g_strdup_printf("%s %s", row->label, form_row_part_name(row, part));
        gtk_grid_attach(GTK_GRID(boxes), ui_wide(number_box_new(row, part, name)), part % across,
                        part / across, 1, 1);
    }
    attach_unit(self, row);
    return boxes;
}

static GtkWidget *add_number(form_view *self, form_row *row) {
    return form_row_parts(row) == 1 ? add_single(self, row) : add_several(self, row);
}

static void show_number(const form_row *row) {
    if (form_row_parts(row) == 1) {
        number_box_show(row->view);
        return;
    }
    for (GtkWidget *box = gtk_widget_get_first_child(row->view); box;
         box = gtk_widget_get_next_sibling(box))
        number_box_show(box);
}

// Flags.

static void ticked(form_row *row) {
    if (!view_of(row)->showing) form_row_set_flag(row, gtk_check_button_get_active(row->view));
}

static GtkWidget *add_flag(form_view *self, form_row *row) {
    GtkWidget *check = attach(self, gtk_check_button_new_with_label(row->label), 0, COLUMNS);
    ui_explain(check, row->label, row->help);
    gtk_widget_set_focus_on_click(check, false);
    g_signal_connect_swapped(check, "toggled", G_CALLBACK(ticked), row);
    return check;
}

static void show_flag(const form_row *row) {
    gtk_check_button_set_active(row->view, *(const karst_bool *)row->value);
}

// Choices.

static void chosen(form_row *row) {
    if (!view_of(row)->showing) form_row_choose(row, gtk_drop_down_get_selected(row->view));
}

static GtkWidget *add_choice(form_view *self, form_row *row) {
    GtkWidget *list = gtk_drop_down_new_from_strings((const char *const *)row->choices);
    g_signal_connect_swapped(list, "notify::selected", G_CALLBACK(chosen), row);
    return attach_named(self, row, list);
}

static void show_choice(const form_row *row) {
    for (guint place = 0; row->choices[place]; place++)
        if (row->ids[place] == *(const int32_t *)row->value)
            gtk_drop_down_set_selected(row->view, place);
}

// Text.

static void text_left(form_row *row) {
    form_row_set_text(row, gtk_editable_get_text(row->view));
}

static GtkWidget *add_text(form_view *self, form_row *row) {
    GtkWidget *entry = attach_named(self, row, gtk_entry_new());
    gtk_editable_set_width_chars(GTK_EDITABLE(entry), 6);
    gtk_editable_set_max_width_chars(GTK_EDITABLE(entry), 6);
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(text_left), row);
    gtk_widget_add_controller(entry, focus);
    g_signal_connect(entry, "activate", G_CALLBACK(ui_end_typing), row->form->editor);
    return entry;
}

static void show_text(const form_row *row) {
    const bool typing = gtk_widget_get_focus_child(row->view) != NULL;
    if (!typing && !g_str_equal(gtk_editable_get_text(row->view), form_row_text(row)))
        gtk_editable_set_text(row->view, form_row_text(row));
}

// Colours.

static uint8_t byte_of(float share) {
    return (uint8_t)lroundf(share * 255.0F);
}

static void colour_set(form_row *row) {
    GdkRGBA colour;
    gtk_color_chooser_get_rgba(row->view, &colour);
    form_row_set_colour(
        row, (const uint8_t[]){byte_of(colour.red), byte_of(colour.green), byte_of(colour.blue)});
}

static GtkWidget *add_colour(form_view *self, form_row *row) {
    GtkWidget *button = attach_named(self, row, gtk_color_button_new());
    g_signal_connect_swapped(button, "color-set", G_CALLBACK(colour_set), row);
    return button;
}

static void show_colour(const form_row *row) {
    const uint8_t *rgb = row->value;
    const GdkRGBA colour = {rgb[0] / 255.0F, rgb[1] / 255.0F, rgb[2] / 255.0F, 1.0F};
    gtk_color_chooser_set_rgba(row->view, &colour);
}

// Rows with no field.

static GtkWidget *add_heading(form_view *self, form_row *row) {
    return attach(self, ui_label(row->label, "heading"), 0, COLUMNS);
}

static GtkWidget *add_note(form_view *self, form_row *row) {
    return attach(self, ui_wide(ui_paragraph(row->label, "note")), 0, COLUMNS);
}

static void show_note(const form_row *row) {
    if (!row->readout) return;
    g_autofree char *text = row->readout(row->form->editor);
    ui_set_text(row->view, "%s", text);
}

static GtkWidget *add_button(form_view *self, form_row *row) {
    GtkWidget *button = attach(self, ui_wide(gtk_button_new_with_label(row->label)), 0, COLUMNS);
    ui_explain(button, row->label, row->help);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(form_row_press), row);
    return button;
}

static GtkWidget *add_picture(form_view *self, form_row *row) {
    GtkWidget *picture = attach(self, gtk_picture_new(), 0, COLUMNS);
    gtk_widget_set_size_request(picture, -1, FORM_PICTURE_HEIGHT);
    gtk_widget_add_css_class(picture, "list");
    ui_name(picture, row->label);
    return picture;
}

static void show_picture(const form_row *row) {
    g_autoptr(GBytes) bytes = g_bytes_new(row->value, sizeof(form_picture));
    g_autoptr(GdkTexture) texture =
        gdk_memory_texture_new(FORM_PICTURE_WIDTH, FORM_PICTURE_HEIGHT, GDK_MEMORY_R8G8B8A8, bytes,
                               4 * (size_t)FORM_PICTURE_WIDTH);
    gtk_picture_set_paintable(row->view, GDK_PAINTABLE(texture));
}

// The view.

static const struct {
    GtkWidget *(*add)(form_view *self, form_row *row); // Returns the control.
    void (*show)(const form_row *row);
} kinds[] = {[ROW_NUMBER] = {add_number, show_number},   [ROW_FLAG] = {add_flag, show_flag},
             [ROW_CHOICE] = {add_choice, show_choice},   [ROW_TEXT] = {add_text, show_text},
             [ROW_COLOUR] = {add_colour, show_colour},   [ROW_HEADING] = {add_heading, NULL},
             [ROW_NOTE] = {add_note, show_note},         [ROW_BUTTON] = {add_button, NULL},
             [ROW_PICTURE] = {add_picture, show_picture}};

// Hides or shows all that stands on a row's line.
static void reveal(const form_row *row, bool shown) {
    GtkGrid *grid = view_of(row)->grid;
    int line = 0, its_line = 0;
    gtk_grid_query_child(grid, row->view, NULL, &line, NULL, NULL);
    for (GtkWidget *one = gtk_widget_get_first_child(GTK_WIDGET(grid)); one;
         one = gtk_widget_get_next_sibling(one)) {
        gtk_grid_query_child(grid, one, NULL, &its_line, NULL, NULL);
        if (its_line == line) gtk_widget_set_visible(one, shown);
    }
}

static void show_row(form_row *row) {
    const bool shown = form_row_is_shown(row);
    if (shown != (bool)gtk_widget_get_visible(row->view)) reveal(row, shown);
    view_of(row)->showing = true;
    if (kinds[row->kind].show) kinds[row->kind].show(row);
    view_of(row)->showing = false;
}

static void add_row(void *user, form_row *row) {
    form_view *self = user;
    row->view = kinds[row->kind].add(self, row);
    self->line++;
    show_row(row);
}

static void free_view(void *data) {
    form_free(((form_view *)data)->form);
    g_free(data);
}

form *form_view_new(editor *ed, GtkWidget *box, void *data) {
    form_view *self = g_new(form_view, 1);
    *self = (form_view){.form = form_new(ed, data), .grid = GTK_GRID(ui_add(box, gtk_grid_new()))};
    self->form->viewer = (form_viewer){add_row, show_row, self};
    gtk_grid_set_row_spacing(self->grid, 5);
    gtk_grid_set_column_spacing(self->grid, 5);
    gtk_widget_add_css_class(GTK_WIDGET(self->grid), "form");
    g_object_set_data_full(G_OBJECT(self->grid), "form", self, free_view);
    return self->form;
}
