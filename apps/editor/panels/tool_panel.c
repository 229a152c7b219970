#include "control/gesture.h"
#include "modes/registry.h"
#include "panels.h"
#include "ui/form_view.h"
#include "ui/widgets.h"

#define TOOLS_ACROSS 4

typedef struct tool_panel {
    GtkWidget *rail, *tools, *details;
    form *rows;
    mode_id listed; // Whose tools are shown.
} tool_panel;

static void mode_clicked(GtkButton *button, editor *ed) {
    const mode_id id = (mode_id)ui_number(button);
    gtk_widget_grab_focus(
        ed->shell->canvas); // Ends any typing, for the tool that it was meant for.
    gesture_choose_tool(ed, id, ed->tools[id]);
    editor_refresh(ed, STALE_VALUES);
}

static void tool_clicked(GtkButton *button, editor *ed) {
    gtk_widget_grab_focus(ed->shell->canvas);
    gesture_choose_tool(ed, ed->mode, ui_number(button));
    editor_refresh(ed, STALE_VALUES);
}

static void list_tools(editor *ed) {
    GtkGrid *grid = GTK_GRID(ed->tool_panel->tools);
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(grid)));)
        gtk_grid_remove(grid, child);
    tool_info info;
    int tool = 0;
    for (; mode_of(ed->mode)->describe(tool, &info); tool++) {
        GtkWidget *button =
            ui_dress(gtk_toggle_button_new(), info.icon, info.label, GTK_ORIENTATION_VERTICAL);
        g_autofree char *name = g_strdup_printf("%s tool", info.label);
        g_autofree char *help =
            tool < 9 ? g_strdup_printf("%s (Shift+%d)\n%s", info.title, tool + 1, info.help)
                     : g_strdup_printf("%s\n%s", info.title, info.help);
        ui_explain(button, name, help);
        ui_set_number(button, tool);
        g_signal_connect(button, "clicked", G_CALLBACK(tool_clicked), ed);
        gtk_grid_attach(grid, button, tool % TOOLS_ACROSS, tool / TOOLS_ACROSS, 1, 1);
    }
    if (tool < TOOLS_ACROSS)
        gtk_grid_attach(grid, ui_row(0, NULL), tool, 0, TOOLS_ACROSS - tool, 1);
    ed->tool_panel->listed = ed->mode;
}

static void show_details(editor *ed) {
    tool_panel *self = ed->tool_panel;
    GtkWidget *focus = gtk_window_get_focus(ed->shell->window);
    if (focus && gtk_widget_is_ancestor(focus, self->details))
        gtk_widget_grab_focus(ed->shell->canvas);
    ui_empty(self->details);
    const tool_info info = modes_tool(ed);
    ui_add(self->details, ui_label(info.title, "tool-title"));
    gtk_widget_set_margin_bottom(ui_add(self->details, ui_paragraph(info.help, "note")), 6);
    self->rows = form_view_new(ed, self->details, NULL);
    mode_of(ed->mode)->panel(ed, self->rows);
}

void tool_panel_refresh(editor *ed, bool rebuild) {
    tool_panel *self = ed->tool_panel;
    const mode *chosen = mode_of(ed->mode);
    if (chosen->sync && chosen->sync(ed)) rebuild = true;
    if (self->listed != ed->mode) list_tools(ed);
    ui_mark_chosen(self->rail, (int)ed->mode);
    ui_mark_chosen(self->tools, ed->tools[ed->mode]);
    if (rebuild || !self->rows)
        show_details(ed);
    else
        form_sync(self->rows);
}

GtkWidget *tool_panel_create(editor *ed) {
    tool_panel *self = ed->tool_panel = g_new0(tool_panel, 1);
    self->listed = MODE_COUNT;
    GtkWidget *both = ui_row(0, "left");
    self->rail = ui_add(both, ui_column(2, "rail"));
    for (mode_id id = 0; id < MODE_COUNT; id++) {
        const mode *one = mode_of(id);
        GtkWidget *button = ui_add(self->rail, ui_dress(gtk_toggle_button_new(), one->icon,
                                                        one->title, GTK_ORIENTATION_VERTICAL));
        g_autofree char *name = g_strdup_printf("%s mode", one->title);
        g_autofree char *help = g_strdup_printf("%s (%d)", name, ((int)id + 1) % 10);
        ui_explain(button, name, help);
        ui_set_number(button, (int)id);
        g_signal_connect(button, "clicked", G_CALLBACK(mode_clicked), ed);
    }
    GtkWidget *column = ui_column(4, "side");
    self->tools = ui_add(column, gtk_grid_new());
    gtk_widget_add_css_class(self->tools, "tools");
    gtk_grid_set_column_homogeneous(GTK_GRID(self->tools), true);
    gtk_grid_set_row_spacing(GTK_GRID(self->tools), 2);
    gtk_grid_set_column_spacing(GTK_GRID(self->tools), 2);
    self->details = ui_add(column, ui_column(4, NULL));
    gtk_widget_set_size_request(ui_add(both, ui_scroller(column)), 288, -1);
    gtk_widget_set_hexpand(both, false);
    return both;
}
