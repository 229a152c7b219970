// file_set.c: outputs that replace their targets together. They are ordinary outputs of a second
// context, whose hooks pass everything on but hold the renames back.
#include <errno.h>
#include <karst/files.h>
#include <string.h>

#include "base/context.h"
#include "base/target.h"

typedef struct move {
    char *from;
    const char *to; // In the same allocation.
} move;

struct karst_file_set {
    karst_context *context, *holding;
    KS_VEC(move) moves;
    bool starved;
};

static const karst_files *files_of(void *set) {
    return &((karst_file_set *)set)->context->files;
}

static int pass_create(void *set, const char *path, void **file) {
    return files_of(set)->create(files_of(set)->user, path, file);
}

static int pass_write(void *set, void *file, uint64_t offset, const void *data, size_t bytes) {
    return files_of(set)->write(files_of(set)->user, file, offset, data, bytes);
}

static int pass_sync(void *set, void *file) {
    return files_of(set)->sync(files_of(set)->user, file);
}

static int pass_close(void *set, void *file) {
    return files_of(set)->close(files_of(set)->user, file);
}

static int pass_remove(void *set, const char *path) {
    return files_of(set)->remove(files_of(set)->user, path);
}

static int hold_rename(void *user, const char *from, const char *to) {
    karst_file_set *set = user;
    const karst_files *files = files_of(set);
    // A folder in the way is the one failure of a rename that can be foreseen.
    void *file;
    uint64_t bytes;
    const int failure = files->open(files->user, to, &file, &bytes);
    if (failure == EISDIR) return failure;
    if (!failure) files->close(files->user, file);

    const size_t from_bytes = strlen(from) + 1, to_bytes = strlen(to) + 1;
    char *paths = ks_alloc(set->context, KARST_OWNER_OTHER, 1, from_bytes + to_bytes);
    if (!paths || !KS_PUSH(set->context, set->moves, (move){paths, paths + from_bytes})) {
        ks_free(set->context, paths);
        // A hook cannot say this, so the set's next call does.
        set->starved = true;
        return files->remove(files->user, from);
    }
    memcpy(paths, from, from_bytes);
    memcpy(paths + from_bytes, to, to_bytes);
    return 0;
}

static int hold_sync_folder(void *set, const char *path) {
    (void)set, (void)path;
    return 0;
}

karst_result karst_file_set_begin(karst_context *context, karst_file_set **set,
                                  karst_error *error) {
    *set = NULL;
    karst_file_set *made = ks_alloc_zero(context, KARST_OWNER_OTHER, 1, sizeof *made);
    if (!made) return KS_NO_MEMORY(error);
    karst_files files = karst_files_default(); // Outputs never open or read.
    files.user = made;
    files.create = pass_create;
    files.write = pass_write;
    files.sync = pass_sync;
    files.close = pass_close;
    files.remove = pass_remove;
    files.rename = hold_rename;
    files.sync_folder = hold_sync_folder;
    karst_context_def def = karst_context_def_default();
    def.allocator = context->allocator;
    def.files = &files;
    def.threads = 1;
    const karst_result result = karst_context_create(&def, &made->holding, error);
    if (result != KARST_OK) {
        ks_free(context, made);
        return result;
    }
    made->context = karst_context_retain(context);
    *set = made;
    return KARST_OK;
}

karst_result karst_file_set_add(karst_file_set *set, const char *path, karst_output **output,
                                karst_error *error) {
    *output = NULL;
    if (set->starved) return KS_NO_MEMORY(error);
    // The output sees only the holding hooks, so it would not look for the real target itself.
    char room[KS_PATH_BYTES];
    if (path && files_of(set)->rename == karst_files_system()->rename &&
        ks_system_target(&path, room))
        return KS_FAIL(error, KARST_ERR_IO, "cannot write %s: permission denied", path);
    return karst_output_begin(set->holding, path, output, error);
}

static size_t folder_length(const char *path) {
    size_t length = strlen(path);
    while (length && path[length - 1] != '/' && path[length - 1] != '\\') length--;
    return length;
}

static bool share_folder(const char *a, const char *b) {
    return folder_length(a) == folder_length(b) && memcmp(a, b, folder_length(a)) == 0;
}

karst_result karst_file_set_commit(karst_file_set *set, karst_error *error) {
    const karst_files *files = files_of(set);
    const size_t total = set->moves.count;
    karst_result result = set->starved ? KS_NO_MEMORY(error) : KARST_OK;
    while (result == KARST_OK && set->moves.count) {
        const size_t last = set->moves.count - 1;
        const move m = set->moves.items[last];
        int failure = files->rename(files->user, m.from, m.to);
        const bool moved = !failure;
        set->moves.count -= moved;
        if (moved && (!last || !share_folder(m.to, set->moves.items[last - 1].to)))
            failure = files->sync_folder(files->user, m.to);
        if (failure)
            result = KS_FAIL(error, KARST_ERR_IO,
                             "cannot replace %s: system error %d; %zu of %zu files are new", m.to,
                             failure, total - set->moves.count, total);
        if (moved) ks_free(set->context, m.from);
    }
    karst_file_set_abandon(set);
    return result;
}

void karst_file_set_abandon(karst_file_set *set) {
    if (!set) return;
    karst_context *context = set->context;
    for (size_t i = set->moves.count; i-- > 0;) {
        pass_remove(set, set->moves.items[i].from);
        ks_free(context, set->moves.items[i].from);
    }
    karst_context_release(set->holding);
    ks_free(context, set->moves.items);
    ks_free(context, set);
    karst_context_release(context);
}
