#include "commands.h"

#include <karst/save.h>

#include "control/play.h"
#include "dialogs/dialogs.h"
#include "document/autosave.h"
#include "document/files.h"
#include "document/merging.h"
#include "modes/foliage.h"
#include "panels/panels.h"
#include "picture/viewport.h"
#include "ui/sheet.h"
#include "window.h"
#include "workspace/sight.h"

enum { EDITING = 1 << 0, PLAYING = 1 << 1 };

static void undo(editor *ed) {
    karst_error error;
    g_autofree char *name = g_strdup(karst_world_undo_name(ed->world, 0));
    if (name && prompt_check(ed, "Undo failed", karst_world_undo(ed->world, &error), &error))
        prompt_toast(ed, "Undid “%s”.", name);
}

static void redo(editor *ed) {
    karst_error error;
    g_autofree char *name = g_strdup(karst_world_redo_name(ed->world, 0));
    if (name && prompt_check(ed, "Redo failed", karst_world_redo(ed->world, &error), &error))
        prompt_toast(ed, "Redid “%s”.", name);
}

static void undo_ground(editor *ed) {
    karst_error error;
    g_autofree char *name = g_strdup(karst_world_undo_name(ed->world, 0));
    if (name && prompt_check(ed, "Undo failed", karst_world_undo_ground(ed->world, &error), &error))
        prompt_toast(ed, "Undid “%s”, and left the water as it is.", name);
}

void commands_open(editor *ed, const char *const *paths) {
    if (g_str_has_suffix(paths[0], ".karst") || karst_file_is_save(ed->context, paths[0]))
        files_open(ed, paths[0]);
    else
        import_dialog_open(ed, paths);
}

static void file_chosen(editor *ed, const char *const *paths, void *data G_GNUC_UNUSED) {
    commands_open(ed, paths);
}

static void choose_file(editor *ed) {
    g_autofree char *extensions = g_strconcat("karst ", prompt_heightmap_extensions(), NULL);
    prompt_choose_file(ed,
                       &(file_request){"Open a world or a heightmap", NULL, "Worlds and heightmaps",
                                       extensions, true, file_chosen, NULL, FILES_WORLDS});
}

static void frame_place(editor *ed) {
    const pick *pointer = hand_hover(ed);
    if (pointer && pointer->on_ground)
        sight_frame(ed, box_around(pointer->at, 12.0));
    else if (ed->edit.placed)
        sight_frame(ed, box_around(ed->edit.at, 12.0));
}

static void reload_art(editor *ed) {
    foliage_forget_models(ed);
    viewport_renew(ed);
    editor_refresh(ed, STALE_VALUES);
}

static void quit_now(editor *ed, void *data G_GNUC_UNUSED) {
    autosave_forget(ed);
    g_application_quit(G_APPLICATION(ed->shell->application));
}

static void quit_when_saved(editor *ed, void *data G_GNUC_UNUSED) {
    files_guard(ed, quit_now, NULL, NULL);
}

static void quit(editor *ed) {
    if (files_after_save(ed, quit_when_saved)) return;
    if (ed->sheets) sheet_escape(ed);
    ed->front->let_go(ed);  // Which may start a task.
    if (ed->sheets) return; // A task is at work, or still winding down.
    play_leave(ed, true);
    files_guard(ed, quit_now, NULL, NULL);
}

static const struct command {
    const char *name;
    editor_fn *run;
    unsigned when;
    guint key;
    const char *accelerators[3];
} commands[] = {
    {"new", new_dialog_open, EDITING, 0, {"<Control>n"}},
    {"open", choose_file, EDITING, 0, {"<Control>o"}},
    {"import", import_dialog_choose, EDITING, 0, {"<Control>i"}},
    {"merge", merging_choose_files, EDITING, 0, {NULL}},
    {"save", files_save, EDITING, 0, {"<Control>s"}},
    {"save-as", files_save_as, EDITING, 0, {"<Control><Shift>s"}},
    {"export", export_dialog_open, EDITING, 0, {"<Control>e"}},
    {"reload-art", reload_art, EDITING, 0, {"<Control>r"}},
    {"quit", quit, EDITING | PLAYING, 0, {"<Control>q"}},
    {"undo", undo, EDITING, 0, {"<Control>z"}},
    {"redo", redo, EDITING, 0, {"<Control><Shift>z", "<Control>y"}},
    {"undo-ground", undo_ground, EDITING, 0, {"<Control><Alt>z"}},
    {"shortcuts", shortcuts_dialog_open, EDITING | PLAYING, 0, {"F1", "<Control>question"}},
    {"play", play_toggle, EDITING | PLAYING, GDK_KEY_p, {NULL}},
    {"quick-save", play_quick_save, PLAYING, 0, {"F5"}},
    {"quick-load", play_quick_load, PLAYING, 0, {"F9"}},
    {"frame", sight_frame_all, EDITING, GDK_KEY_f, {NULL}},
    {"frame-place", frame_place, EDITING, GDK_KEY_g, {NULL}},
    {"section", view_bar_toggle_section, EDITING, GDK_KEY_c, {NULL}},
    {"inspector", window_toggle_inspector, EDITING, GDK_KEY_i, {NULL}},
    {"next-stage", inspector_step, EDITING, GDK_KEY_n, {NULL}},
};

static void activate(GSimpleAction *action, GVariant *parameter G_GNUC_UNUSED, editor *ed) {
    gtk_widget_grab_focus(ed->shell->canvas); // What was being typed takes effect first.
    for (size_t i = 0; i < G_N_ELEMENTS(commands) && !ed->sheets; i++)
        if (g_str_equal(commands[i].name, g_action_get_name(G_ACTION(action)))) commands[i].run(ed);
}

static void open_recent(editor *ed, GVariant *path) {
    commands_open(ed, (const char *[]){g_variant_get_bytestring(path), NULL});
}

static gboolean close_requested(editor *ed) {
    quit(ed);
    return true;
}

// Several files are a set of tiles.
static gboolean dropped(editor *ed, const GValue *value) {
    if (ed->sheets || ed->play || ed->gesture) return false;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const GSList *link = g_value_get_boxed(value); link; link = link->next) {
        char *path = g_file_get_path(link->data);
        if (path) g_ptr_array_add(paths, path);
    }
    if (!paths->len) {
        prompt_error(ed, "That file cannot be used", "it is not on this computer");
        return false;
    }
    g_ptr_array_add(paths, NULL);
    commands_open(ed, (const char *const *)paths->pdata);
    return true;
}

void commands_attach(editor *ed) {
    GtkDropTarget *drop = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(drop, "drop", G_CALLBACK(dropped), ed);
    gtk_widget_add_controller(gtk_overlay_get_child(ed->shell->sheet_host),
                              GTK_EVENT_CONTROLLER(drop));
    g_signal_connect_swapped(ed->shell->window, "close-request", G_CALLBACK(close_requested), ed);
}

void commands_install(editor *ed) {
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new(commands[i].name, NULL);
        g_autofree char *detailed = g_strconcat("app.", commands[i].name, NULL);
        g_signal_connect(action, "activate", G_CALLBACK(activate), ed);
        g_action_map_add_action(G_ACTION_MAP(ed->shell->application), G_ACTION(action));
        gtk_application_set_accels_for_action(ed->shell->application, detailed,
                                              commands[i].accelerators);
    }
    g_autoptr(GSimpleAction) recent = g_simple_action_new("recent", G_VARIANT_TYPE_BYTESTRING);
    g_signal_connect_swapped(recent, "activate", G_CALLBACK(open_recent), ed);
    g_action_map_add_action(G_ACTION_MAP(ed->shell->application), G_ACTION(recent));
}

static void enable(editor *ed, const char *name, bool enabled) {
    g_simple_action_set_enabled(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(ed->shell->application), name)),
        enabled);
}

void commands_refresh(editor *ed) {
    unsigned now = ed->play ? PLAYING : EDITING;
    if (ed->sheets || ed->gesture) now = 0;
    for (const struct command *one = commands; one < commands + G_N_ELEMENTS(commands); one++)
        enable(ed, one->name,
               (one->when & now) && (one->run != undo || karst_world_undo_count(ed->world)) &&
                   (one->run != redo || karst_world_redo_count(ed->world)));
    enable(ed, "recent", now == EDITING);
}

bool commands_key(editor *ed, guint key) {
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!key || commands[i].key != gdk_keyval_to_lower(key)) continue;
        g_action_group_activate_action(G_ACTION_GROUP(ed->shell->application), commands[i].name,
                                       NULL);
        return true;
    }
    return false;
}
