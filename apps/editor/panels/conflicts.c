// conflicts.c: the list of a merge's conflicts, over the viewport. It exists only while there are
// any.
#include "document/merging.h"
#include "panels.h"
#include "picture/viewport.h"
#include "ui/widgets.h"
#include "workspace/sight.h"

#define MOST_ROWS 500

typedef struct conflict_list {
    GtkWidget *box, *title, *rows;
    GPtrArray *sides; // Two buttons a row.
    char *listed;     // What the rows say.
} conflict_list;

static void place_clicked(GtkButton *button, editor *ed) {
    size_t count;
    const conflict *list = merging_conflicts(ed, &count);
    const size_t index = (size_t)ui_number(button);
    if (index >= count) return;
    const karst_point margin = {6.0, 6.0, 6.0};
    sight_frame(ed, (karst_box){minus(list[index].box.min, margin),
                                along(list[index].box.max, margin, 1.0)});
}

static void side_clicked(GtkButton *button, editor *ed) {
    merging_settle(ed, (size_t)ui_number(button) / 2, (karst_side)(ui_number(button) % 2));
    editor_refresh(ed, STALE_TITLE);
}

static void create(editor *ed) {
    conflict_list *self = ed->conflict_list = g_new0(conflict_list, 1);
    self->box = ui_column(6, "hud");
    GtkWidget *top = ui_add(self->box, ui_row(8, NULL));
    self->title = ui_add(top, ui_wide(ui_label("", NULL)));
    GtkWidget *done = ui_add(top, gtk_button_new_with_label("Done"));
    ui_explain(done, "Done", "Keep these choices, and close the list.");
    g_signal_connect_swapped(done, "clicked", G_CALLBACK(merging_dismiss), ed);

    self->rows = ui_column(2, "list");
    GtkScrolledWindow *scroller = GTK_SCROLLED_WINDOW(ui_add(self->box, ui_scroller(self->rows)));
    gtk_scrolled_window_set_propagate_natural_height(scroller, true);
    gtk_scrolled_window_set_max_content_height(scroller, 220);
    gtk_widget_set_size_request(self->box, 320, -1);
    self->sides = g_ptr_array_new();
    // Under the view's buttons, and clear of the messages and the section's bar at the bottom.
    viewport_float(ed, self->box, GTK_ALIGN_START, GTK_ALIGN_START);
    gtk_widget_set_margin_top(self->box, 42);
}

static void add_row(editor *ed, const conflict *item, int index) {
    static const char *const sides[] = {"Mine", "Theirs"};
    conflict_list *self = ed->conflict_list;
    GtkWidget *row = ui_add(self->rows, ui_row(2, NULL));
    g_autofree char *text = g_strdup_printf("%d  %s", index + 1, item->what);
    GtkWidget *place = ui_add(row, ui_wide(gtk_button_new())), *label = ui_label(text, NULL);
    gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_END);
    gtk_button_set_child(GTK_BUTTON(place), label);
    gtk_widget_add_css_class(place, "flat");
    ui_explain(place, text, "Look at it.");
    ui_set_number(place, index);
    g_signal_connect(place, "clicked", G_CALLBACK(place_clicked), ed);
    for (int side = 0; side < 2; side++) {
        g_autofree char *name = g_strdup_printf("%s in conflict %d", sides[side], index + 1);
        GtkWidget *button = ui_add(row, gtk_toggle_button_new_with_label(sides[side]));
        gtk_widget_add_css_class(button, "flat");
        gtk_widget_set_focus_on_click(button, false);
        ui_name(button, name);
        ui_set_number(button, 2 * index + side);
        g_signal_connect(button, "clicked", G_CALLBACK(side_clicked), ed);
        g_ptr_array_add(self->sides, button);
    }
}

// Rows are made anew only if they say something else, so that the list keeps its place.
static void show(editor *ed, const conflict *list, size_t count) {
    conflict_list *self = ed->conflict_list;
    const size_t rows = MIN(count, MOST_ROWS);
    ui_set_text(self->title, "%zu conflict%s%s", count, count == 1 ? "" : "s",
                rows < count ? ", of which the first are listed" : "");
    g_autoptr(GString) listed = g_string_new("");
    for (size_t i = 0; i < rows; i++) g_string_append_printf(listed, "%s\n", list[i].what);
    if (g_strcmp0(listed->str, self->listed) != 0) {
        g_free(self->listed);
        self->listed = g_strdup(listed->str);
        ui_empty(self->rows);
        g_ptr_array_set_size(self->sides, 0);
        for (size_t i = 0; i < rows; i++) add_row(ed, &list[i], (int)i);
    }
    for (guint i = 0; i < self->sides->len; i++)
        gtk_toggle_button_set_active(self->sides->pdata[i], list[i / 2].side == i % 2);
}

void conflict_list_refresh(editor *ed) {
    size_t count;
    const conflict *list = merging_conflicts(ed, &count);
    conflict_list *self = ed->conflict_list;
    if (count && !ed->play) {
        if (!self) create(ed);
        show(ed, list, count);
    } else if (self) {
        gtk_overlay_remove_overlay(GTK_OVERLAY(gtk_widget_get_parent(self->box)), self->box);
        g_ptr_array_unref(self->sides);
        g_free(self->listed);
        g_clear_pointer(&ed->conflict_list, g_free);
    }
}
