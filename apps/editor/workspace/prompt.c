#include "prompt.h"

#include <karst/heightmap.h>

#include "base/text.h"

void prompt_ask(editor *ed, const question *asked) {
    ed->front->ask(ed, asked);
}

void prompt_toast(editor *ed, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ed->front->toast(ed, text);
}

void prompt_tell(editor *ed, const char *title, const char *text) {
    const answer close = {"Close", ANSWER_DEFAULT | ANSWER_ESCAPE, NULL};
    prompt_ask(ed, &(question){.title = title, .text = text, .answers = {close}});
}

void prompt_error(editor *ed, const char *title, const char *message) {
    g_autofree char *sentence = text_sentence(message);
    g_autofree char *text = g_strconcat(sentence, ".", NULL);
    prompt_tell(ed, title, text);
}

bool prompt_check(editor *ed, const char *title, karst_result result, const karst_error *error) {
    if (result != KARST_OK && result != KARST_ERR_CANCELLED)
        prompt_error(ed, title, error->message);
    return result == KARST_OK;
}

void prompt_confirm_replace(editor *ed, const char *path, answer_fn *write, void *data) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        write(ed, data);
        return;
    }
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *title = g_strdup_printf("Replace “%s”?", name);
    prompt_ask(ed, &(question){.title = title,
                               .text = "A file of that name exists.",
                               .data = data,
                               .answers = {{"Cancel", ANSWER_ESCAPE, NULL},
                                           {"Replace", ANSWER_DANGER, write}}});
}

const char *prompt_heightmap_extensions(void) {
    g_autoptr(GString) list = g_string_new("");
    for (int32_t i = 0; karst_heightmap_extension(i); i++) // Each without its dot.
        g_string_append_printf(list, "%s%s", i ? " " : "", karst_heightmap_extension(i) + 1);
    return g_intern_string(list->str);
}

void prompt_choose_file(editor *ed, const file_request *request) {
    ed->front->choose_file(ed, request);
}

void prompt_file_chosen(editor *ed, const file_request *request, const char *const *paths) {
    g_autofree char *parent = g_path_get_dirname(paths[0]);
    settings_set_folder(ed, request->kind, request->extensions ? parent : paths[0]);
    request->chosen(ed, paths, request->data);
}
