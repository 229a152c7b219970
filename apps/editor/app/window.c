#include "window.h"

#include "control/play.h"
#include "document/document.h"
#include "modes/registry.h"
#include "panels/panels.h"
#include "picture/scene.h"
#include "picture/viewport.h"
#include "ui/widgets.h"
#include "workspace/settings.h"

typedef struct window {
    GtkWidget *title, *undo, *redo, *play;
    GtkWidget *left, *right, *tabs[2], *pages[2];
    GtkWidget *hint, *place, *activity;
    GMenu *recent;
    int page; // Of the right side: the world's lists, or the inspector.
    bool playing;
} window;

static void load_style(void) {
    static const char text[] = {
#include "style.inc"
    };
    g_object_set(gtk_settings_get_default(), "gtk-theme-name", "Default",
                 "gtk-application-prefer-dark-theme", true, "gtk-enable-animations", false, NULL);
    g_autoptr(GtkCssProvider) style = gtk_css_provider_new();
    gtk_css_provider_load_from_data(style, text, sizeof text);
    gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(style),
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}

// The header.

static void add_section(GMenu *menu, const char *const *items) {
    g_autoptr(GMenu) section = g_menu_new();
    for (; *items; items += 2) g_menu_append(section, items[0], items[1]);
    g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
}

void window_list_recent(editor *ed) {
    GMenu *menu = ed->window->recent;
    g_menu_remove_all(menu);
    g_auto(GStrv) paths = settings_recent(ed);
    for (char **path = paths; *path; path++) {
        g_autofree char *name = g_filename_display_basename(*path);
        g_autoptr(GString) label = g_string_new(name);
        g_string_replace(label, "_", "__", 0); // One would mark a mnemonic.
        g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
        g_menu_item_set_action_and_target_value(item, "app.recent",
                                                g_variant_new_bytestring(*path));
        g_menu_append_item(menu, item);
    }
}

static GtkWidget *create_menu(editor *ed) {
    g_autoptr(GMenu) menu = g_menu_new();
    add_section(menu, (const char *[]){"New…", "app.new", "Open…", "app.open", "Import heightmap…",
                                       "app.import", "Merge another version…", "app.merge", NULL});
    ed->window->recent = g_menu_new();
    g_menu_append_section(menu, "Recent", G_MENU_MODEL(ed->window->recent));
    add_section(menu, (const char *[]){"Save", "app.save", "Save as…", "app.save-as", "Export…",
                                       "app.export", NULL});
    add_section(menu, (const char *[]){"Reload textures and models", "app.reload-art", "Shortcuts",
                                       "app.shortcuts", "Quit", "app.quit", NULL});
    GtkWidget *button = ui_menu_button("menu", "Menu");
    gtk_menu_button_set_menu_model(GTK_MENU_BUTTON(button), G_MENU_MODEL(menu));
    gtk_menu_button_set_primary(GTK_MENU_BUTTON(button), true);
    return button;
}

static GtkWidget *add_command(GtkHeaderBar *bar, const char *icon, const char *name,
                              const char *help, const char *action) {
    GtkWidget *button = ui_icon_button(icon, name, help, NULL, NULL);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
    gtk_header_bar_pack_start(bar, button);
    return button;
}

static void dress_play_button(const window *self) {
    ui_dress(self->play, self->playing ? "stop" : "play", self->playing ? "Stop" : "Play",
             GTK_ORIENTATION_HORIZONTAL);
    ui_explain(self->play, self->playing ? "Stop" : "Play",
               self->playing ? "Back to editing (P)" : "Walk the world. P starts at the pointer.");
}

static GtkWidget *create_header(editor *ed) {
    window *self = ed->window;
    GtkHeaderBar *bar = GTK_HEADER_BAR(gtk_header_bar_new());
    gtk_header_bar_pack_start(bar, create_menu(ed));
    add_command(bar, "open", "Open", "Open a world or a heightmap (Ctrl+O)", "app.open");
    add_command(bar, "save", "Save the world", "Save (Ctrl+S)", "app.save");
    gtk_header_bar_pack_start(bar, gtk_separator_new(GTK_ORIENTATION_VERTICAL));
    self->undo = add_command(bar, "undo", "Undo", NULL, "app.undo");
    self->redo = add_command(bar, "redo", "Redo", NULL, "app.redo");
    self->title = ui_label("", "title");
    gtk_label_set_ellipsize(GTK_LABEL(self->title), PANGO_ELLIPSIZE_MIDDLE);
    gtk_header_bar_set_title_widget(bar, self->title);
    self->play = gtk_button_new();
    gtk_widget_add_css_class(self->play, "primary");
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->play), "app.play");
    dress_play_button(self);
    gtk_header_bar_pack_end(bar, self->play);
    return GTK_WIDGET(bar);
}

// The right side.

static void tab_clicked(GtkButton *button, editor *ed) {
    ed->window->page = ui_number(button);
    editor_refresh(ed, STALE_TITLE);
}

void window_toggle_inspector(editor *ed) {
    ed->window->page = !ed->window->page;
    editor_refresh(ed, STALE_TITLE);
}

static GtkWidget *create_right_side(editor *ed) {
    static const char *const tabs[][2] = {{"World", "Materials, edit layers and history"},
                                          {"Inspector", "Follow an edit to the screen (I)"}};
    window *self = ed->window;
    GtkWidget *side = ui_column(0, "right"), *row = ui_add(side, ui_row(4, "tabs"));
    gtk_box_set_homogeneous(GTK_BOX(row), true);
    for (int i = 0; i < 2; i++) {
        self->tabs[i] = ui_add(row, gtk_toggle_button_new_with_label(tabs[i][0]));
        gtk_widget_add_css_class(self->tabs[i], "flat");
        gtk_widget_set_focus_on_click(self->tabs[i], false);
        ui_explain(self->tabs[i], tabs[i][0], tabs[i][1]);
        ui_set_number(self->tabs[i], i);
        g_signal_connect(self->tabs[i], "clicked", G_CALLBACK(tab_clicked), ed);
        self->pages[i] = ui_add(side, i ? inspector_create(ed) : world_panel_create(ed));
        gtk_widget_set_visible(self->pages[i], i == 0);
    }
    gtk_widget_set_size_request(side, 262, -1);
    gtk_widget_set_hexpand(side, false);
    return side;
}

// Keeping it current.

static void name_step(GtkWidget *button, const char *verb, const char *step, const char *keys) {
    g_autofree char *help = step ? g_strdup_printf("%s “%s” (%s)", verb, step, keys) : NULL;
    g_autofree char *shown = g_strdup(gtk_widget_get_tooltip_text(button));
    if (g_strcmp0(help ? help : verb, shown) != 0) ui_explain(button, verb, help);
}

static void show_hint(editor *ed) {
    // The sentence loses its capital and its full stop.
    const char *inverse = modes_tool(ed).inverse;
    g_autofree char *shift =
        inverse ? g_strdup_printf("Shift: %c%.*s   ·   ", g_ascii_tolower(*inverse),
                                  (int)strlen(inverse) - 2, inverse + 1)
                : g_strdup("");
    if (ed->play)
        ui_set_text(ed->window->hint,
                    "WASD: walk   ·   Space: jump   ·   Right drag: look   ·   "
                    "Click: use the tool   ·   F5, F9: save, load   ·   Esc: leave");
    else
        ui_set_text(ed->window->hint,
                    "%s%sMiddle or Alt drag: orbit   ·   Right drag + WASD: fly   ·   F1: all keys",
                    shift, mode_of(ed->mode)->resize ? "[ ]: size   ·   " : "");
}

void window_refresh(editor *ed) {
    window *self = ed->window;
    const char *mark = document_unsaved(ed) ? "• " : "";
    g_autofree char *title = g_strdup_printf("%s%s – karst", mark, document_name(ed));
    if (g_strcmp0(title, gtk_window_get_title(ed->shell->window)) != 0)
        gtk_window_set_title(ed->shell->window, title);
    ui_set_text(self->title, "%s%s", mark, document_name(ed));
    name_step(self->undo, "Undo", karst_world_undo_name(ed->world, 0), "Ctrl+Z");
    name_step(self->redo, "Redo", karst_world_redo_name(ed->world, 0), "Ctrl+Shift+Z");
    if (self->playing != (ed->play != NULL)) {
        self->playing = ed->play != NULL;
        dress_play_button(self);
    }
    gtk_widget_set_visible(self->left, !ed->play);
    gtk_widget_set_visible(self->right, !ed->play);
    for (int i = 0; i < 2; i++) {
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->tabs[i]), i == self->page);
        gtk_widget_set_visible(self->pages[i], i == self->page);
    }
    show_hint(ed);
    view_bar_refresh(ed);
    hud_refresh(ed);
    conflict_list_refresh(ed);
}

// Adding zero turns -0 into 0.
static double tenths(double metres) {
    return round(metres * 10.0) / 10.0 + 0.0;
}

void window_show_status(editor *ed) {
    const window *self = ed->window;
    const pick *pointer = hand_hover(ed);
    const karst_point *at = ed->play                    ? play_feet(ed)
                            : pointer && pointer->found ? &pointer->at
                                                        : NULL;
    if (at)
        ui_set_text(self->place, "x %.1f   y %.1f   z %.1f m", tenths(at->x), tenths(at->y),
                    tenths(at->z));
    else
        ui_set_text(self->place, "%s", "");
    ui_set_text(self->activity, "%s",
                scene_held(ed)      ? "Holding"
                : scene_settled(ed) ? "Ready"
                                    : "Building");
}

static GtkWidget *create_status(editor *ed) {
    window *self = ed->window;
    GtkWidget *row = ui_row(16, "status");
    self->hint = ui_add(row, ui_wide(ui_label("", NULL)));
    gtk_label_set_ellipsize(GTK_LABEL(self->hint), PANGO_ELLIPSIZE_END);
    self->place = ui_add(row, ui_label("", "figure"));
    self->activity = ui_add(row, ui_label("", NULL));
    gtk_widget_set_size_request(self->activity, 52, -1);
    return row;
}

static void fit_to_screen(GtkWindow *shown) {
    GdkRectangle screen = {0, 0, 1440, 900};
    g_autoptr(GdkMonitor) monitor =
        g_list_model_get_item(gdk_display_get_monitors(gdk_display_get_default()), 0);
    if (monitor) gdk_monitor_get_geometry(monitor, &screen);
    gtk_window_set_default_size(shown, MIN(screen.width, 1600), MIN(screen.height, 960));
}

void window_create(editor *ed) {
    load_style();
    gtk_window_set_default_icon_name("karst");
    window *self = ed->window = g_new0(window, 1);
    ed->shell->window = GTK_WINDOW(gtk_application_window_new(ed->shell->application));
    gtk_widget_add_css_class(GTK_WIDGET(ed->shell->window), "editor");
    gtk_window_set_titlebar(ed->shell->window, create_header(ed));
    fit_to_screen(ed->shell->window);

    GtkWidget *column = ui_column(0, NULL), *row = ui_add(column, ui_row(0, NULL));
    self->left = ui_add(row, tool_panel_create(ed));
    ui_add(row, viewport_create(ed));
    self->right = ui_add(row, create_right_side(ed));
    ui_add(column, create_status(ed));
    view_bar_create(ed);
    ed->shell->sheet_host = GTK_OVERLAY(gtk_overlay_new());
    gtk_overlay_set_child(ed->shell->sheet_host, column);
    gtk_window_set_child(ed->shell->window, GTK_WIDGET(ed->shell->sheet_host));
    gtk_window_set_focus(ed->shell->window, ed->shell->canvas);
}
