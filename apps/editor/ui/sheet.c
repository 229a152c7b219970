#include "sheet.h"

#include "commands.h"
#include "input.h"
#include "settings.h"
#include "widgets.h"

struct sheet {
    editor *editor;
    GtkWidget *scrim, *body, *buttons, *first;
    void *data;
    GDestroyNotify release;
    struct answer *escape;
};

typedef struct answer {
    sheet *sheet;
    unsigned flags;
    sheet_fn *act;
} answer;

// Only the topmost sheet, or with none the window's content, takes input.
static void restack(editor *ed) {
    gtk_widget_set_sensitive(gtk_overlay_get_child(ed->sheet_host), !ed->sheets);
    for (const GList *link = ed->sheets; link; link = link->next)
        gtk_widget_set_sensitive(((sheet *)link->data)->scrim, !link->prev);
    GtkWidget *focus = ed->sheets ? ((sheet *)ed->sheets->data)->first : viewport_canvas(ed);
    if (focus) gtk_widget_grab_focus(focus);
    commands_refresh(ed);
    editor_refresh(ed, STALE_VALUES);
}

sheet *sheet_open(editor *ed, const char *title, const char *text, void *data,
                  GDestroyNotify release) {
    input_let_go(ed);
    sheet *self = g_new0(sheet, 1);
    GtkWidget *card =
        g_object_new(GTK_TYPE_BOX, "accessible-role", GTK_ACCESSIBLE_ROLE_DIALOG, "orientation",
                     GTK_ORIENTATION_VERTICAL, "spacing", 14, "hexpand", true, "halign",
                     GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER, NULL);
    // It scrolls, since the window may be lower than the card.
    *self = (sheet){.editor = ed, .scrim = ui_scroller(card), .data = data, .release = release};
    gtk_scrolled_window_set_overlay_scrolling(GTK_SCROLLED_WINDOW(self->scrim), false);
    gtk_widget_add_css_class(self->scrim, "scrim");
    gtk_widget_add_css_class(card, "sheet");
    ui_name(card, title);
    ui_add(card, ui_paragraph(title, "sheet-title"));
    if (text) ui_add(card, ui_paragraph(text, NULL));
    self->body = ui_add(card, ui_column(10, NULL));
    self->buttons = ui_add(card, ui_row(8, "sheet-buttons"));
    gtk_widget_set_halign(self->buttons, GTK_ALIGN_END);
    gtk_overlay_add_overlay(ed->sheet_host, self->scrim);
    ed->sheets = g_list_prepend(ed->sheets, self);
    restack(ed);
    return self;
}

GtkWidget *sheet_body(const sheet *self) {
    return self->body;
}

static void close_and_act(sheet *self, sheet_fn *act) {
    editor *ed = self->editor;
    ed->sheets = g_list_remove(ed->sheets, self);
    gtk_window_set_focus(ed->window, NULL); // Ends any typing while the fields still exist.
    gtk_overlay_remove_overlay(ed->sheet_host, self->scrim);
    restack(ed);
    if (act) act(ed, self->data);
    if (self->release) self->release(self->data);
    g_free(self);
}

void sheet_close(sheet *self) {
    close_and_act(self, NULL);
}

static void give_answer(const answer *given) {
    if (given->flags & SHEET_STAY)
        given->act(given->sheet->editor, given->sheet->data);
    else
        close_and_act(given->sheet, given->act);
}

GtkWidget *sheet_button(sheet *self, const char *label, unsigned flags, sheet_fn *act) {
    GtkWidget *button = ui_add(self->buttons, gtk_button_new_with_label(label));
    answer *given = g_new(answer, 1);
    *given = (answer){self, flags, act};
    g_object_set_data_full(G_OBJECT(button), "answer", given, g_free);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(give_answer), given);
    if (flags & SHEET_ESCAPE) self->escape = given;
    if (flags & SHEET_DANGER) gtk_widget_add_css_class(button, "danger");
    if (flags & SHEET_DEFAULT) gtk_widget_add_css_class(button, "primary");
    if ((flags & SHEET_DEFAULT) || !self->first) gtk_widget_grab_focus(self->first = button);
    return button;
}

bool sheet_escape(editor *ed) {
    const sheet *top = ed->sheets->data;
    GtkWidget *focus = gtk_window_get_focus(ed->window);
    if (!top->escape || (focus && gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER))) return false;
    give_answer(top->escape);
    return true;
}

void sheet_error(editor *ed, const char *title, const char *message) {
    g_autofree char *sentence = ui_sentence(message);
    g_autofree char *text = g_strconcat(sentence, ".", NULL);
    sheet_button(sheet_open(ed, title, text, NULL, NULL), "Close", SHEET_DEFAULT | SHEET_ESCAPE,
                 NULL);
}

// Files.

void sheet_confirm_replace(editor *ed, const char *path, sheet_fn *write, void *data) {
    g_autofree char *name = g_filename_display_basename(path);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        write(ed, data);
        return;
    }
    g_autofree char *title = g_strdup_printf("Replace “%s”?", name);
    sheet *prompt = sheet_open(ed, title, "A file of that name exists.", data, NULL);
    sheet_button(prompt, "Cancel", SHEET_ESCAPE, NULL);
    sheet_button(prompt, "Replace", SHEET_DANGER, write);
}

typedef struct chooser {
    editor *editor;
    file_request request;
} chooser;

static void take_choice(GtkNativeDialog *dialog, int response, chooser *self) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (response == GTK_RESPONSE_ACCEPT) {
        g_autoptr(GListModel) files = gtk_file_chooser_get_files(GTK_FILE_CHOOSER(dialog));
        for (guint i = 0; i < g_list_model_get_n_items(files); i++) {
            g_autoptr(GFile) file = g_list_model_get_item(files, i);
            char *path = g_file_get_path(file);
            if (path) g_ptr_array_add(paths, path);
        }
        if (!paths->len)
            sheet_error(self->editor, "That file cannot be used", "it is not on this computer");
    }
    g_object_unref(dialog);
    if (paths->len) {
        settings_set_folder_of(self->editor, paths->pdata[0]);
        g_ptr_array_add(paths, NULL);
        self->request.chosen(self->editor, (const char *const *)paths->pdata, self->request.data);
    }
    g_free(self);
}

static void add_filter(GtkFileChooser *dialog, const char *name, const char *extensions) {
    g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
    g_auto(GStrv) each = g_strsplit(extensions, " ", 0);
    gtk_file_filter_set_name(filter, name);
    for (char **extension = each; *extension; extension++)
        gtk_file_filter_add_suffix(filter, *extension);
    if (!*each) gtk_file_filter_add_pattern(filter, "*");
    gtk_file_chooser_add_filter(dialog, filter);
}

void sheet_choose_file(editor *ed, const file_request *request) {
    input_let_go(ed);
    GtkFileChooserNative *native = gtk_file_chooser_native_new(
        request->title, ed->window,
        request->save_name ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
        NULL);
    GtkFileChooser *dialog = GTK_FILE_CHOOSER(native);
    g_autoptr(GFile) folder = settings_folder(ed);
    gtk_file_chooser_set_current_folder(dialog, folder, NULL);
    if (request->save_name) gtk_file_chooser_set_current_name(dialog, request->save_name);
    gtk_file_chooser_set_select_multiple(dialog, request->several);
    add_filter(dialog, request->filter_name, request->extensions);
    add_filter(dialog, "All files", "");
    chooser *self = g_new(chooser, 1);
    *self = (chooser){ed, *request};
    g_signal_connect(native, "response", G_CALLBACK(take_choice), self);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(native), true);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(native));
}
