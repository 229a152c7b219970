#include "assets.h"

#include <karst/foliage.h>
#include <stdlib.h>

#include "workspace/prompt.h"

// The rest of `path` below `folder`, or NULL if it lies elsewhere.
static const char *below(const char *path, const char *folder) {
    if (strncmp(path, folder, strlen(folder)) != 0) return NULL;
    const char *rest = path + strlen(folder);
    if (g_str_has_suffix(folder, "/")) return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

// With links followed, since ".." leads out of a link's target and not back to the link.
static char *real_folder(const char *folder) {
    char *real = realpath(folder, NULL);
    char *copy = real ? g_strdup(real) : g_canonicalize_filename(folder, NULL);
    free(real);
    return copy;
}

static bool holds_user_home(const char *folder) {
    g_autofree char *home = real_folder(g_get_home_dir());
    return g_str_equal(home, folder) || below(home, folder);
}

char *assets_name(const char *file, const char *folder) {
    if (folder && below(file, folder) && !strstr(file, "/../"))
        return g_strdup(below(file, folder));
    g_autofree char *given = g_path_get_dirname(file), *name = g_path_get_basename(file);
    g_autofree char *parent = real_folder(given), *whole = g_build_filename(parent, name, NULL);
    if (!folder) return g_steal_pointer(&whole);

    // Climb from the world's folder to the first that holds the file.
    g_autofree char *shared = real_folder(folder);
    g_autoptr(GString) way = g_string_new("");
    while (!below(whole, shared)) {
        char *above = g_path_get_dirname(shared);
        g_free(shared);
        shared = above;
        g_string_append(way, "../");
    }
    if (way->len && holds_user_home(shared)) return g_steal_pointer(&whole);
    return g_strconcat(way->str, below(whole, shared), NULL);
}

static bool same_bytes(const char *one, const char *other) {
    g_autoptr(GMappedFile) a = g_mapped_file_new(one, false, NULL);
    g_autoptr(GMappedFile) b = g_mapped_file_new(other, false, NULL);
    if (!a || !b) return false;
    g_autoptr(GBytes) first = g_mapped_file_get_bytes(a), second = g_mapped_file_get_bytes(b);
    return g_bytes_equal(first, second);
}

// The path as it should read in `to`, or NULL if it is to stay.
static char *moved_path(const char *path, const char *from, const char *to) {
    if (!*path || g_strcmp0(from, to) == 0) return NULL;
    if (g_path_is_absolute(path)) return to ? assets_name(path, to) : NULL;
    g_autofree char *here = g_build_filename(from ? from : ".", path, NULL);
    g_autofree char *there = g_build_filename(to ? to : ".", path, NULL);
    // What names no file is the game's own word, such as res://pine.glb. And where the file has
    // been copied to the new folder, that copy is meant.
    if (!g_file_test(here, G_FILE_TEST_IS_REGULAR) || (to && same_bytes(here, there))) return NULL;
    return assets_name(here, to);
}

static bool store(char path[ASSET_PATH_BYTES], const char *name) {
    if (strlen(name) >= ASSET_PATH_BYTES || !g_utf8_validate(name, -1, NULL)) return false;
    memset(path, 0, ASSET_PATH_BYTES);
    g_strlcpy(path, name, ASSET_PATH_BYTES);
    return true;
}

bool assets_take(editor *ed, const char *file, const char *folder, char path[ASSET_PATH_BYTES]) {
    g_autofree char *name = assets_name(file, folder);
    if (store(path, name)) return true;
    prompt_error(ed, "That file cannot be used", "its path must be UTF-8, of at most 255 bytes");
    return false;
}

typedef enum outcome { UNCHANGED, CHANGED, UNFIT } outcome;

static outcome translate(char path[ASSET_PATH_BYTES], const char *from, const char *to) {
    g_autofree char *moved = moved_path(path, from, to);
    if (!moved || g_str_equal(moved, path)) return UNCHANGED;
    return store(path, moved) ? CHANGED : UNFIT;
}

void assets_to_user(const editor *ed, char path[ASSET_PATH_BYTES]) {
    g_autofree char *folder = document_folder(ed);
    translate(path, document_origin(ed)->home, folder);
}

void assets_from_user(const editor *ed, char path[ASSET_PATH_BYTES]) {
    g_autofree char *folder = document_folder(ed);
    translate(path, folder, document_origin(ed)->home);
}

char *assets_map(karst_material *material, int map) {
    char *const paths[ASSET_MAPS] = {material->texture, material->normal_map,
                                     material->roughness_map, material->height_map,
                                     material->occlusion_map};
    return paths[map];
}

// A path that cannot be stored is no reason to refuse to save the world.
static bool translate_for(karst_world *world, char path[ASSET_PATH_BYTES], const char *from,
                          const char *to) {
    const outcome result = translate(path, from, to);
    if (result == UNFIT)
        karst_context_note(karst_snapshot_context(karst_world_snapshot(world)),
                           "the way to %s from the new folder is too long to store, or is not "
                           "UTF-8; copy it there",
                           path);
    return result == CHANGED;
}

static karst_result move_paths(karst_world *world, const char *from, const char *to,
                               karst_error *error) {
    for (int32_t id = 1; id < 256; id++) {
        karst_material material = {.size = sizeof material};
        karst_snapshot_material(karst_world_snapshot(world), id, &material);
        bool changed = false;
        for (int map = 0; map < ASSET_MAPS; map++)
            changed |= translate_for(world, assets_map(&material, map), from, to);
        if (changed) TRY(karst_world_set_material(world, id, &material, error));
        karst_plant_kind kind = {.size = sizeof kind};
        if (karst_snapshot_plant_kind(karst_world_snapshot(world), id, &kind) &&
            translate_for(world, kind.model, from, to))
            TRY(karst_world_set_plant_kind(world, id, &kind, error));
    }
    return karst_world_set_folder(world, to, error);
}

karst_result assets_move(const karst_snapshot *snapshot, const char *from, const char *to,
                         const karst_snapshot **moved, karst_error *error) {
    karst_world *copy = NULL;
    TRY(karst_world_from_snapshot(snapshot, &copy, error));
    const karst_result result = move_paths(copy, from, to, error);
    *moved = result == KARST_OK ? karst_snapshot_retain(karst_world_snapshot(copy)) : NULL;
    karst_world_destroy(copy);
    return result;
}
