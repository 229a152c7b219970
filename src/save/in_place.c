// in_place.c: no byte that a root refers to is ever written again, so readers go on, and a cut at
// any point leaves a root whose state is whole. Each step is flushed before the next:
//
//   1. If the root does not yet allow bytes after its index, the other slot gets one that does.
//   2. The new packs and index go after the old index.
//   3. The slot that is not in use gets the new root, which is the moment of saving.
//   4. So does the other, so that later damage to one slot cannot bring the old state back.
#include "save/in_place.h"

#include <errno.h>

#include "base/files.h"

#define LEAST_WASTE (4U << 20) // Less is not worth writing a file anew for.

typedef struct target {
    const karst_files *files;
    const char *path;
    void *file;
    int32_t slot; // The one in use.
} target;

static karst_result verdict(const target *t, int failure, karst_error *error) {
    return failure ? ks_file_failure(error, "write", t->path, failure) : KARST_OK;
}

static karst_result put(ks_writer *w, const void *data, size_t bytes) {
    const target *t = w->sink;
    return verdict(t, t->files->write(t->files->user, t->file, w->offset, data, bytes), w->error);
}

static karst_result flush(const target *t, karst_error *error) {
    return verdict(t, t->files->sync(t->files->user, t->file), error);
}

static karst_result switch_root(target *t, ks_file_root root, karst_error *error) {
    t->slot = 1 - t->slot;
    ks_root_seal(&root);
    const uint64_t offset = (uint64_t)(1 + t->slot) * KS_SLOT_SPACING_LARGE;
    KS_TRY(verdict(t, t->files->write(t->files->user, t->file, offset, &root, sizeof root), error));
    return flush(t, error);
}

// An ordinary save by someone else takes no lock, and would leave ours in a file with no name.
static karst_result check_still_there(const ks_writer *w, const char *path, uint64_t stamp) {
    ks_archive now;
    karst_result result = ks_archive_open(w->context, w->def->modules,
                                          (ks_archive_source){.path = path}, &now, w->error);
    if (result == KARST_OK && ks_file_stamp(&now.header, &now.root) != stamp)
        result = KS_FAIL(w->error, KARST_ERR_STATE,
                         "%s was replaced by someone else while it was being saved", path);
    ks_archive_close(&now);
    return result;
}

static karst_result add_to(ks_writer *w, target *t, ks_file_root *root, uint64_t *stamp) {
    // A root that an earlier, failed save wrote may not be on the disk yet, and is about to be the
    // only one.
    KS_TRY(flush(t, w->error));
    ks_file_root old = w->old->root;
    if (!(old.flags & KS_ROOT_IN_PLACE)) {
        old.flags |= KS_ROOT_IN_PLACE;
        old.generation++;
        KS_TRY(switch_root(t, old, w->error));
    }

    w->put = put;
    w->sink = t;
    w->offset = ks_root_end(&old);
    KS_TRY(ks_writer_write(w, root));
    KS_TRY(flush(t, w->error));

    root->flags |= KS_ROOT_IN_PLACE;
    root->generation = old.generation + 1;
    *stamp = ks_file_stamp(&w->old->header, root);
    KS_TRY(switch_root(t, *root, w->error));
    KS_TRY(switch_root(t, *root, w->error));
    return check_still_there(w, t->path, *stamp);
}

static bool can_add_to(const ks_archive *old) {
    return old->header.kind == KARST_FILE_WORLD &&
           old->header.slot_spacing == KS_SLOT_SPACING_LARGE &&
           old->root.generation <= UINT64_MAX / 2;
}

static bool is_half_waste(const ks_archive *old) {
    const uint64_t live = ks_archive_live_bytes(old), waste = old->size - live;
    return waste >= LEAST_WASTE && waste >= live;
}

static karst_result write_locked(ks_writer *w, target *t, ks_file_root *root,
                                 ks_write_fn *write_anew, bool reclaims, uint64_t *stamp) {
    // Someone may have saved between the first look and the lock.
    KS_TRY(w->def->may_replace(w->def, t->path, w->error));
    ks_archive old;
    karst_error fault;
    karst_result result = ks_archive_open(w->context, w->def->modules,
                                          (ks_archive_source){.path = t->path}, &old, &fault);
    const bool can_add = result == KARST_OK && w->large && can_add_to(&old);
    const bool adds = can_add && !(reclaims && is_half_waste(&old));
    if (adds) {
        w->old = &old;
        t->slot = old.slot;
        result = add_to(w, t, root, stamp);
        w->old = NULL;
    }
    ks_archive_close(&old);
    if (adds) return result;
    if (result == KARST_ERR_MEMORY || result == KARST_ERR_IO)
        return karst_error_set(w->error, result, "%s", fault.message);
    w->salvages &= !can_add; // The file may still have what could not be read just now.
    result = write_anew(w, root, t->path, stamp);
    w->salvages = w->def->salvage;

    // A damaged page, or no room for a second copy, must not keep the work from being saved. With
    // a stamp, the file may have been replaced already.
    if (!can_add || *stamp || (result != KARST_ERR_DAMAGED && result != KARST_ERR_IO))
        return result;
    if (w->error)
        karst_context_note(w->context, "%s keeps its waste: %s", t->path, w->error->message);
    ks_writer_rewind(w);
    return write_locked(w, t, root, write_anew, false, stamp);
}

karst_result ks_write_in_place(ks_writer *w, ks_file_root *root, const char *path,
                               ks_write_fn *write_anew, uint64_t *stamp) {
    target t = {.files = &w->context->files, .path = path};
    const int failure = t.files->update ? t.files->update(t.files->user, path, &t.file) : ENOENT;
    if (failure == EBUSY)
        return KS_FAIL(w->error, KARST_ERR_STATE, "%s is being saved by someone else", path);

    // An ordinary save needs no lock, which some network drives cannot give.
    if (failure == ENOENT || failure == ENOLCK || failure == ENOSYS || failure == ENOTSUP)
        return write_anew(w, root, path, stamp);
    KS_TRY(verdict(&t, failure, w->error));
    const karst_result result = write_locked(w, &t, root, write_anew, true, stamp);
    t.files->close(t.files->user, t.file); // All that was written has been flushed.
    return result;
}
