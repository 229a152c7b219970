#include "user.h"

#include "workspace/settings.h"

#define WIDTH 1000
#define HEIGHT 1000

struct meter {
    editor *editor;
};

static struct {
    editor *editor;
    GPtrArray *ended; // The program never frees an editor, so neither do the tests.
    GQueue questions;
    file_request request;
    char toast[2048];
    form *panel;
} user;

// The front.

static void do_nothing(editor *ed G_GNUC_UNUSED) {}

static void measure(const editor *ed G_GNUC_UNUSED, int *width, int *height) {
    *width = WIDTH;
    *height = HEIGHT;
}

static bool shows_newest(const editor *ed G_GNUC_UNUSED) {
    return true;
}

static void toast(editor *ed G_GNUC_UNUSED, const char *text) {
    g_strlcpy(user.toast, text, sizeof user.toast);
}

static void ask(editor *ed, const question *asked) {
    gesture_release(ed);
    question *copy = g_memdup2(asked, sizeof *asked);
    copy->title = g_intern_string(asked->title);
    copy->text = g_intern_string(asked->text);
    g_queue_push_head(&user.questions, copy);
    ed->sheets = g_list_prepend(ed->sheets, copy);
}

static void choose_file(editor *ed G_GNUC_UNUSED, const file_request *request) {
    user.request = *request;
}

static meter *open_meter(editor *ed, const char *title G_GNUC_UNUSED,
                         answer_fn *cancel G_GNUC_UNUSED, void *data G_GNUC_UNUSED) {
    meter *shown = g_memdup2(&(meter){ed}, sizeof *shown);
    ed->sheets = g_list_prepend(ed->sheets, shown);
    return shown;
}

static void set_meter(meter *shown G_GNUC_UNUSED, const char *stage G_GNUC_UNUSED,
                      double share G_GNUC_UNUSED) {}

static void close_meter(meter *shown) {
    shown->editor->sheets = g_list_remove(shown->editor->sheets, shown);
    g_free(shown);
}

static const front no_window = {
    .wake = do_nothing,
    .adopted = step_restart,
    .update_commands = do_nothing,
    .let_go = gesture_release,
    .redraw = do_nothing,
    .measure = measure,
    .shows_newest = shows_newest,
    .toast = toast,
    .ask = ask,
    .choose_file = choose_file,
    .open_meter = open_meter,
    .set_meter = set_meter,
    .close_meter = close_meter,
};

// Starting and waiting.

karst_world *user_flat(karst_context *context) {
    karst_world_def def = test_flat_def();
    def.context = context;
    karst_world *world = NULL;
    assert_ok(karst_world_create(&def, &world, &test_error));
    return world;
}

static void end_editor(editor *ed) {
    while (g_source_remove_by_user_data(ed)) continue;
    slot unused = slot_new();
    autosave_take_slot(ed, &unused); // Which unlocks its own, and leaves the files.
    g_ptr_array_add(user.ended, ed);
    g_queue_clear_full(&user.questions, g_free);
}

editor *user_start(karst_world *(*make)(karst_context *context)) {
    if (user.editor) {
        end_editor(user.editor);
    } else {
        user.ended = g_ptr_array_new();
        g_setenv("HOME", test_path("."), true);
        g_setenv("XDG_CONFIG_HOME", test_path("config"), true);
        g_setenv("XDG_STATE_HOME", test_path("state"), true);
        g_setenv("XDG_DATA_HOME", test_path("data"), true);
        g_setenv("GIO_USE_VFS", "local", true);
    }
    editor *ed = user.editor = g_new0(editor, 1);
    user.toast[0] = 0;
    assert_ok(editor_init(ed, &no_window, 1, &test_error));
    settings_load(ed, -1);
    files_start(ed);
    files_adopt(ed, make(ed->context), &(origin){.name = "Untitled"}, true);
    user_wait(ed);
    return ed;
}

// As the tool panel does.
static void refresh_panel(editor *ed) {
    const mode *chosen = mode_of(ed->mode);
    const bool outdated = chosen->sync && chosen->sync(ed);
    if (outdated || (ed->stale & STALE_TOOL)) {
        g_clear_pointer(&user.panel, form_free);
        user.panel = form_new(ed, NULL);
        chosen->panel(ed, user.panel);
    }
    ed->stale = 0;
}

void user_wait(editor *ed) {
    while (ed->task) g_main_context_iteration(NULL, true);
    step_world(ed, 0.0, false);
    if (!ed->gesture) refresh_panel(ed);
    step_show_notes(ed);
    if (ed->welcome == 0.0) return;
    ed->welcome = 0.0;
    ed->camera.yaw = 0.0;
    ed->camera.pitch = -85.0 * RADIANS;
    sight_frame_all(ed);
}

static bool has_autosave(void) {
    g_autofree char *folder = settings_own_folder(g_get_user_state_dir(), "recovery");
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, ".karst")) return true;
    return false;
}

// It is over when the editor has no timer left.
void user_wait_for_autosave(editor *ed) {
    while (g_main_context_find_source_by_user_data(NULL, ed)) g_main_context_iteration(NULL, true);
    assert_true(has_autosave());
}

// Dialogs.

const char *user_question(void) {
    const question *top = g_queue_peek_head(&user.questions);
    return top ? top->title : "";
}

const char *user_question_text(void) {
    const question *top = g_queue_peek_head(&user.questions);
    return top ? top->text : "";
}

void user_answer(editor *ed, const char *label) {
    g_autofree question *top = g_queue_pop_head(&user.questions);
    assert_non_null(top);
    ed->sheets = g_list_remove(ed->sheets, top);
    for (size_t i = 0; i < G_N_ELEMENTS(top->answers); i++) {
        if (g_strcmp0(top->answers[i].label, label) != 0) continue;
        if (top->answers[i].act) top->answers[i].act(ed, top->data);
        user_wait(ed);
        return;
    }
    fail_msg("%s has no answer %s", top->title, label);
}

void user_choose_file(editor *ed, const char *path) {
    const file_request request = user.request;
    user.request = (file_request){0};
    if (request.chosen)
        prompt_file_chosen(ed, &request, (const char *[]){path, NULL});
    else
        fail_msg("no file was asked for");
    user_wait(ed);
}

const char *user_chooser_folder(const editor *ed) {
    return settings_folder(ed, user.request.kind);
}

const char *user_toast(void) {
    return user.toast;
}

void user_open(editor *ed, const char *path) {
    files_open(ed, path);
    user_wait(ed);
    assert_string_equal(user_question(), "");
}

void user_save_as(editor *ed, const char *path) {
    files_save_as(ed);
    user_choose_file(ed, path);
    assert_string_equal(user_question(), "");
}

// The tool panel.

void user_choose(editor *ed, mode_id id, const char *label) {
    tool_info info;
    int tool = 0;
    while (mode_of(id)->describe(tool, &info) && !g_str_equal(info.label, label)) tool++;
    gesture_choose_tool(ed, id, tool);
    assert_string_equal(modes_tool(ed).label, label);
    user_wait(ed);
}

form_row *user_row(editor *ed G_GNUC_UNUSED, const char *label) {
    for (guint i = 0; i < user.panel->rows->len; i++) {
        form_row *row = user.panel->rows->pdata[i];
        if (row->kind != ROW_HEADING && g_str_equal(row->label, label) && form_row_is_shown(row))
            return row;
    }
    return NULL;
}

static form_row *need_row(editor *ed, const char *label, row_kind kind) {
    form_row *row = user_row(ed, label);
    if (!row || row->kind != kind)
        fail_msg("%s has no such row as %s", modes_tool(ed).title, label);
    return row;
}

bool user_reads(editor *ed, const char *words) {
    bool found = false;
    for (guint i = 0; i < user.panel->rows->len; i++) {
        const form_row *row = user.panel->rows->pdata[i];
        g_autofree char *text = row->readout ? row->readout(ed) : NULL;
        found |= text && strstr(text, words);
    }
    return found;
}

void user_set_part(editor *ed, const char *label, int part, double number) {
    form_row_set_number(need_row(ed, label, ROW_NUMBER), part, number);
    user_wait(ed);
}

void user_set(editor *ed, const char *label, double number) {
    user_set_part(ed, label, 0, number);
}

void user_write(editor *ed, const char *label, const char *text) {
    form_row_set_text(need_row(ed, label, ROW_TEXT), text);
    user_wait(ed);
}

void user_pick(editor *ed, const char *label, const char *choice) {
    form_row *row = need_row(ed, label, ROW_CHOICE);
    size_t place = 0;
    while (row->choices[place] && !g_str_equal(row->choices[place], choice)) place++;
    assert_non_null(row->choices[place]);
    form_row_choose(row, place);
    user_wait(ed);
}

void user_push(editor *ed, const char *label) {
    form_row_press(need_row(ed, label, ROW_BUTTON));
    user_wait(ed);
}

// The pointer.

pick user_over(editor *ed, double x, double z) {
    const karst_camera lens = camera_lens(&ed->camera);
    const karst_snapshot *ground = ed->gesture ? ed->gesture->ground : editor_snapshot(ed);
    pick pointer = {.pressure = 1.0};
    assert_true(karst_camera_project(&lens, WIDTH, HEIGHT,
                                     point(x, karst_snapshot_height(ground, x, z), z), &pointer.x,
                                     &pointer.y));
    return pointer;
}

void user_click(editor *ed, pick pointer) {
    gesture_press(ed, pointer);
    gesture_release(ed);
    user_wait(ed);
}

void user_drag(editor *ed, double x0, double z0, double x1, double z1) {
    gesture_press(ed, user_over(ed, x0, z0));
    for (int i = 1; i <= 16; i++)
        gesture_move(ed, user_over(ed, x0 + (x1 - x0) * i / 16, z0 + (z1 - z0) * i / 16));
    gesture_release(ed);
    user_wait(ed);
}
