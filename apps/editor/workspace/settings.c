#include "settings.h"

#define GROUP "editor"
#define VIEWS "views"
#define VIEW_NUMBERS 6 // The eye, yaw, pitch and focus.
#define RECENT_FILES 10

typedef struct settings {
    GKeyFile *file;
    char *path, *folders[FILE_KINDS];
    int quality;
} settings;

char *settings_own_folder(const char *base, const char *name) {
    char *folder = g_build_filename(base, "karst", name, NULL);
    g_mkdir_with_parents(folder, 0700); // A failure shows when something is written there.
    return folder;
}

// Another editor may have written them since.
static void reread(const settings *self) {
    g_key_file_load_from_file(self->file, self->path, G_KEY_FILE_NONE, NULL);
}

void settings_load(editor *ed, int quality) {
    g_autofree char *folder = settings_own_folder(g_get_user_config_dir(), NULL);
    ed->settings = g_new(settings, 1);
    *ed->settings = (settings){g_key_file_new(),
                               g_build_filename(folder, "editor.ini", NULL),
                               {g_get_current_dir()},
                               quality};
    reread(ed->settings);
    const int coarseness = g_key_file_get_integer(ed->settings->file, GROUP, "coarseness", NULL);
    ed->look.coarseness = CLAMP(coarseness, 0, 2);
}

karst_quality settings_quality(const editor *ed, karst_quality otherwise) {
    const settings *self = ed->settings;
    if (self->quality >= 0) return (karst_quality)self->quality;
    if (!g_key_file_has_key(self->file, GROUP, "quality", NULL)) return otherwise;
    const int stored = g_key_file_get_integer(self->file, GROUP, "quality", NULL);
    return (karst_quality)CLAMP(stored, KARST_QUALITY_LOW, KARST_QUALITY_HIGH);
}

void settings_keep_quality(editor *ed) {
    reread(ed->settings);
    g_key_file_set_integer(ed->settings->file, GROUP, "quality", (int)ed->look.quality);
    g_key_file_set_integer(ed->settings->file, GROUP, "coarseness", ed->look.coarseness);
    g_key_file_save_to_file(ed->settings->file, ed->settings->path, NULL);
}

// They are stored as URIs, because a path need not be UTF-8.
char **settings_recent(const editor *ed) {
    g_auto(GStrv) uris =
        g_key_file_get_string_list(ed->settings->file, GROUP, "recent", NULL, NULL);
    GPtrArray *paths = g_ptr_array_new();
    for (char **uri = uris; uri && *uri; uri++) {
        char *path = g_filename_from_uri(*uri, NULL, NULL);
        if (path) g_ptr_array_add(paths, path);
    }
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(paths, false);
}

static char *view_key(const char *path) {
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, path ? path : "", -1);
}

static void forget_view(GKeyFile *file, const char *uri) {
    g_autofree char *path = g_filename_from_uri(uri, NULL, NULL), *key = view_key(path);
    g_key_file_remove_key(file, VIEWS, key, NULL);
}

void settings_add_recent(editor *ed, const char *path) {
    g_autofree char *latest = g_filename_to_uri(path, NULL, NULL);
    if (!latest) return;
    reread(ed->settings);
    g_auto(GStrv) old = g_key_file_get_string_list(ed->settings->file, GROUP, "recent", NULL, NULL);
    const char *uris[RECENT_FILES] = {latest};
    size_t count = 1;
    for (char **uri = old; uri && *uri; uri++) {
        if (g_str_equal(*uri, latest)) continue;
        if (count < RECENT_FILES)
            uris[count++] = *uri;
        else
            forget_view(ed->settings->file, *uri);
    }
    g_key_file_set_string_list(ed->settings->file, GROUP, "recent", uris, count);
    g_key_file_save_to_file(ed->settings->file, ed->settings->path, NULL);
}

void settings_keep_view(editor *ed, const char *path) {
    const camera *view = &ed->camera;
    double numbers[VIEW_NUMBERS] = {view->eye.x, view->eye.y, view->eye.z,
                                    view->yaw,   view->pitch, view->focus_m};
    g_autofree char *key = view_key(path);
    reread(ed->settings);
    g_key_file_set_double_list(ed->settings->file, VIEWS, key, numbers, VIEW_NUMBERS);
    g_key_file_save_to_file(ed->settings->file, ed->settings->path, NULL);
}

bool settings_recall_view(editor *ed, const char *path) {
    g_autofree char *key = view_key(path);
    gsize count = 0;
    g_autofree double *kept =
        g_key_file_get_double_list(ed->settings->file, VIEWS, key, &count, NULL);
    if (count != VIEW_NUMBERS) return false;
    for (gsize i = 0; i < count; i++)
        if (!(fabs(kept[i]) < 1e8)) return false;
    ed->camera.eye = point(kept[0], kept[1], kept[2]);
    ed->camera.yaw = ed->camera.pitch = 0.0;
    camera_turn(&ed->camera, kept[3], kept[4]);
    ed->camera.focus_m = fmax(kept[5], 1.0);
    return true;
}

const char *settings_folder(const editor *ed, file_kind kind) {
    char *const *folders = ed->settings->folders;
    return folders[kind] ? folders[kind] : folders[FILES_WORLDS];
}

void settings_set_folder(editor *ed, file_kind kind, const char *folder) {
    g_free(ed->settings->folders[kind]);
    ed->settings->folders[kind] = g_strdup(folder);
}
