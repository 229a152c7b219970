#include "chooser.h"

#include "shell.h"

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
            prompt_error(self->editor, "That file cannot be used", "it is not on this computer");
    }
    g_object_unref(dialog);
    if (paths->len) {
        g_ptr_array_add(paths, NULL);
        prompt_file_chosen(self->editor, &self->request, (const char *const *)paths->pdata);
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

void chooser_open(editor *ed, const file_request *request) {
    ed->front->let_go(ed);
    GtkFileChooserNative *native =
        gtk_file_chooser_native_new(request->title, ed->shell->window,
                                    !request->extensions ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                    : request->save_name ? GTK_FILE_CHOOSER_ACTION_SAVE
                                                         : GTK_FILE_CHOOSER_ACTION_OPEN,
                                    NULL, NULL);
    GtkFileChooser *dialog = GTK_FILE_CHOOSER(native);
    g_autoptr(GFile) folder = g_file_new_for_path(settings_folder(ed, request->kind));
    gtk_file_chooser_set_current_folder(dialog, folder, NULL);
    if (request->save_name) gtk_file_chooser_set_current_name(dialog, request->save_name);
    gtk_file_chooser_set_select_multiple(dialog, request->several);
    if (request->extensions) {
        add_filter(dialog, request->filter_name, request->extensions);
        add_filter(dialog, "All files", "");
    }
    chooser *self = g_new(chooser, 1);
    *self = (chooser){ed, *request};
    g_signal_connect(native, "response", G_CALLBACK(take_choice), self);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(native), true);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(native));
}
