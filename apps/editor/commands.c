#include "commands.h"

#include "dialogs/dialogs.h"
#include "document.h"
#include "input.h"
#include "panels/panels.h"
#include "play.h"
#include "recovery.h"
#include "ui/sheet.h"
#include "window.h"

enum { EDITING = 1 << 0, PLAYING = 1 << 1 };

static void undo(editor *ed) {
    karst_error error;
    g_autofree char *name = g_strdup(karst_world_undo_name(ed->world, 0));
    if (name && editor_check(ed, "Undo failed", karst_world_undo(ed->world, &error), &error))
        viewport_toast(ed, "Undid “%s”.", name);
}

static void redo(editor *ed) {
    karst_error error;
    g_autofree char *name = g_strdup(karst_world_redo_name(ed->world, 0));
    if (name && editor_check(ed, "Redo failed", karst_world_redo(ed->world, &error), &error))
        viewport_toast(ed, "Redid “%s”.", name);
}

static void undo_ground(editor *ed) {
    karst_error error;
    g_autofree char *name = g_strdup(karst_world_undo_name(ed->world, 0));
    if (name && editor_check(ed, "Undo failed", karst_world_undo_ground(ed->world, &error), &error))
        viewport_toast(ed, "Undid “%s”, and left the water as it is.", name);
}

static void frame_place(editor *ed) {
    const pick *pointer = input_hover(ed);
    if (pointer && pointer->on_ground)
        viewport_frame(ed, box_around(pointer->at, 12.0));
    else if (ed->edit.placed)
        viewport_frame(ed, box_around(ed->edit.at, 12.0));
}

static void quit_now(editor *ed, void *data G_GNUC_UNUSED) {
    recovery_forget(ed);
    g_application_quit(G_APPLICATION(ed->application));
}

static void quit_when_saved(editor *ed, void *data G_GNUC_UNUSED) {
    document_guard(ed, quit_now, NULL, NULL);
}

void commands_quit(editor *ed) {
    if (document_after_save(ed, quit_when_saved)) return;
    if (ed->sheets) sheet_escape(ed);
    input_let_go(ed);       // Which may start a task.
    if (ed->sheets) return; // A task is at work, or still winding down.
    play_leave(ed, true);
    document_guard(ed, quit_now, NULL, NULL);
}

static const struct command {
    const char *name;
    editor_fn *run;
    unsigned when;
    guint key;
    const char *accelerators[3];
} commands[] = {
    {"new", new_dialog_open, EDITING, 0, {"<Control>n"}},
    {"open", document_choose, EDITING, 0, {"<Control>o"}},
    {"import", import_dialog_choose, EDITING, 0, {"<Control>i"}},
    {"save", document_save, EDITING, 0, {"<Control>s"}},
    {"save-as", document_save_as, EDITING, 0, {"<Control><Shift>s"}},
    {"export", export_dialog_open, EDITING, 0, {"<Control>e"}},
    {"quit", commands_quit, EDITING | PLAYING, 0, {"<Control>q"}},
    {"undo", undo, EDITING, 0, {"<Control>z"}},
    {"redo", redo, EDITING, 0, {"<Control><Shift>z", "<Control>y"}},
    {"undo-ground", undo_ground, EDITING, 0, {"<Control><Alt>z"}},
    {"shortcuts", shortcuts_dialog_open, EDITING | PLAYING, 0, {"F1", "<Control>question"}},
    {"play", play_toggle, EDITING | PLAYING, GDK_KEY_p, {NULL}},
    {"quick-save", play_quick_save, PLAYING, 0, {"F5"}},
    {"quick-load", play_quick_load, PLAYING, 0, {"F9"}},
    {"frame", viewport_frame_all, EDITING, GDK_KEY_f, {NULL}},
    {"frame-place", frame_place, EDITING, GDK_KEY_g, {NULL}},
    {"section", view_bar_toggle_section, EDITING, GDK_KEY_c, {NULL}},
    {"inspector", window_toggle_inspector, EDITING, GDK_KEY_i, {NULL}},
    {"next-stage", inspector_step, EDITING, GDK_KEY_n, {NULL}},
};

static void activate(GSimpleAction *action, GVariant *parameter G_GNUC_UNUSED, editor *ed) {
    gtk_widget_grab_focus(viewport_canvas(ed)); // What was being typed takes effect first.
    for (size_t i = 0; i < G_N_ELEMENTS(commands) && !ed->sheets; i++)
        if (g_str_equal(commands[i].name, g_action_get_name(G_ACTION(action)))) commands[i].run(ed);
}

static void open_recent(editor *ed, GVariant *path) {
    document_open(ed, (const char *[]){g_variant_get_bytestring(path), NULL});
}

void commands_install(editor *ed) {
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new(commands[i].name, NULL);
        g_autofree char *detailed = g_strconcat("app.", commands[i].name, NULL);
        g_signal_connect(action, "activate", G_CALLBACK(activate), ed);
        g_action_map_add_action(G_ACTION_MAP(ed->application), G_ACTION(action));
        gtk_application_set_accels_for_action(ed->application, detailed, commands[i].accelerators);
    }
    g_autoptr(GSimpleAction) recent = g_simple_action_new("recent", G_VARIANT_TYPE_BYTESTRING);
    g_signal_connect_swapped(recent, "activate", G_CALLBACK(open_recent), ed);
    g_action_map_add_action(G_ACTION_MAP(ed->application), G_ACTION(recent));
}

static void enable(editor *ed, const char *name, bool enabled) {
    g_simple_action_set_enabled(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(ed->application), name)), enabled);
}

void commands_refresh(editor *ed) {
    const unsigned now = ed->sheets || ed->gesture ? 0 : ed->play ? PLAYING : EDITING;
    for (const struct command *one = commands; one < commands + G_N_ELEMENTS(commands); one++)
        enable(ed, one->name,
               (one->when & now) && (one->run != undo || karst_world_undo_count(ed->world)) &&
                   (one->run != redo || karst_world_redo_count(ed->world)));
    enable(ed, "recent", now == EDITING);
}

bool commands_key(editor *ed, guint key) {
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!key || commands[i].key != gdk_keyval_to_lower(key)) continue;
        g_action_group_activate_action(G_ACTION_GROUP(ed->application), commands[i].name, NULL);
        return true;
    }
    return false;
}
