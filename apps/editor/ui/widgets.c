#include "widgets.h"

static GtkWidget *styled(GtkWidget *widget, const char *style) {
    if (style) gtk_widget_add_css_class(widget, style);
    return widget;
}

GtkWidget *ui_row(int spacing, const char *style) {
    return styled(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, spacing), style);
}

GtkWidget *ui_column(int spacing, const char *style) {
    return styled(gtk_box_new(GTK_ORIENTATION_VERTICAL, spacing), style);
}

GtkWidget *ui_add(GtkWidget *box, GtkWidget *child) {
    gtk_box_append(GTK_BOX(box), child);
    return child;
}

GtkWidget *ui_wide(GtkWidget *widget) {
    gtk_widget_set_hexpand(widget, true);
    return widget;
}

void ui_empty(GtkWidget *box) {
    for (GtkWidget *child; (child = gtk_widget_get_first_child(box));)
        gtk_box_remove(GTK_BOX(box), child);
}

GtkWidget *ui_scroller(GtkWidget *child) {
    GtkWidget *scroller = gtk_scrolled_window_new();
    gtk_scrolled_window_set_policy(GTK_SCROLLED_WINDOW(scroller), GTK_POLICY_NEVER,
                                   GTK_POLICY_AUTOMATIC);
    gtk_scrolled_window_set_child(GTK_SCROLLED_WINDOW(scroller), child);
    gtk_viewport_set_scroll_to_focus(GTK_VIEWPORT(gtk_widget_get_parent(child)), true);
    gtk_widget_set_vexpand(scroller, true);
    return scroller;
}

GtkWidget *ui_label(const char *text, const char *style) {
    GtkWidget *label = gtk_label_new(text);
    gtk_label_set_xalign(GTK_LABEL(label), 0.0F);
    return styled(label, style);
}

GtkWidget *ui_paragraph(const char *text, const char *style) {
    GtkWidget *label = ui_label(text, style);
    gtk_label_set_wrap(GTK_LABEL(label), true);
    gtk_label_set_wrap_mode(GTK_LABEL(label), PANGO_WRAP_WORD_CHAR);
    gtk_label_set_max_width_chars(GTK_LABEL(label), 20);
    return label;
}

void ui_set_text(GtkWidget *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (strcmp(text, gtk_label_get_text(GTK_LABEL(label))) != 0)
        gtk_label_set_text(GTK_LABEL(label), text);
}

void ui_name(GtkWidget *widget, const char *name) {
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
    // These two pass the focus to a button inside them.
    if (GTK_IS_DROP_DOWN(widget) || GTK_IS_MENU_BUTTON(widget) || GTK_IS_COLOR_BUTTON(widget))
        ui_name(gtk_widget_get_first_child(widget), name);
}

void ui_explain(GtkWidget *widget, const char *name, const char *help) {
    gtk_widget_set_tooltip_text(widget, help && *help ? help : name);
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   help ? help : "", -1);
    ui_name(widget, name);
}

static void draw_swatch(GtkDrawingArea *area, cairo_t *cr, int width, int height,
                        void *user G_GNUC_UNUSED) {
    const int rgb = ui_number(area);
    cairo_arc(cr, width / 2.0, height / 2.0, MIN(width, height) / 2.0 - 0.5, 0.0, 2.0 * G_PI);
    cairo_set_source_rgb(cr, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0);
    cairo_fill_preserve(cr);
    cairo_set_source_rgba(cr, 1.0, 1.0, 1.0, 0.25);
    cairo_set_line_width(cr, 1.0);
    cairo_stroke(cr);
}

GtkWidget *ui_swatch(const uint8_t color[4]) {
    GtkWidget *area =
        g_object_new(GTK_TYPE_DRAWING_AREA, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION,
                     "content-width", 16, "content-height", 16, NULL);
    ui_set_number(area, color[0] << 16 | color[1] << 8 | color[2]);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(area), draw_swatch, NULL, NULL);
    return area;
}

GtkWidget *ui_dress(GtkWidget *button, const char *icon, const char *label, GtkOrientation way) {
    const bool tall = way == GTK_ORIENTATION_VERTICAL;
    GtkWidget *box = gtk_box_new(way, tall ? 3 : 6);
    gtk_widget_set_halign(box, GTK_ALIGN_CENTER);
    gtk_widget_set_valign(box, GTK_ALIGN_CENTER);
    ui_add(box, ui_icon(icon, tall ? 24 : 18));
    if (label) ui_add(box, gtk_label_new(label));
    gtk_button_set_child(GTK_BUTTON(button), box);
    gtk_widget_set_focus_on_click(button, false);
    return styled(button, "flat");
}

GtkWidget *ui_icon_button(const char *icon, const char *name, const char *help, editor_fn *act,
                          editor *ed) {
    GtkWidget *button = ui_dress(gtk_button_new(), icon, NULL, GTK_ORIENTATION_HORIZONTAL);
    ui_explain(button, name, help);
    if (act) g_signal_connect_swapped(button, "clicked", G_CALLBACK(act), ed);
    return styled(button, "icon");
}

// Without a compositor, the space beside an arrow is black.
static void drop_arrow(GtkMenuButton *button) {
    GtkPopover *popover = gtk_menu_button_get_popover(button);
    if (popover) gtk_popover_set_has_arrow(popover, false);
}

GtkWidget *ui_menu_button(const char *icon, const char *name) {
    GtkWidget *button = gtk_menu_button_new();
    g_signal_connect(button, "notify::popover", G_CALLBACK(drop_arrow), NULL);
    gtk_menu_button_set_child(GTK_MENU_BUTTON(button), ui_icon(icon, 18));
    gtk_menu_button_set_has_frame(GTK_MENU_BUTTON(button), false);
    gtk_widget_add_css_class(gtk_widget_get_first_child(button), "icon");
    ui_explain(button, name, NULL);
    return button;
}

void ui_set_number(void *object, int number) {
    g_object_set_data_full(object, "number", g_memdup2(&number, sizeof number), g_free);
}

int ui_number(void *object) {
    return *(const int *)g_object_get_data(object, "number");
}

void ui_mark_chosen(GtkWidget *box, int number) {
    for (GtkWidget *one = gtk_widget_get_first_child(box); one;
         one = gtk_widget_get_next_sibling(one)) {
        GtkWidget *button = GTK_IS_BOX(one) ? gtk_widget_get_first_child(one) : one;
        if (button && GTK_IS_TOGGLE_BUTTON(button))
            gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(button), ui_number(button) == number);
    }
}

void ui_end_typing(GtkWidget *text, editor *ed) {
    if (ed->sheets || gtk_widget_get_ancestor(text, GTK_TYPE_POPOVER))
        gtk_widget_child_focus(GTK_WIDGET(ed->shell->window), GTK_DIR_TAB_FORWARD);
    else
        gtk_widget_grab_focus(ed->shell->canvas);
}
