// overflow.c: pages are written as a world file has them, so that saving only copies them. The room
// of a page whose stub is gone is used again for one of about its size.
#include "save/overflow.h"

#include <errno.h>
#include <string.h>

#include "base/files.h"
#include "base/scratch_file.h"
#include "base/target.h"
#include "save/damage.h"
#include "save/page_file.h"

#define SIZES 224 // Eight to each doubling, from 64 bytes on.

typedef struct scratch scratch;

typedef struct scratch_file {
    ks_page_file file;
    scratch *owner;
} scratch_file;

// Lives as long as its context, and so holds no reference to it.
struct scratch {
    ks_damage_log damage;
    scratch_file pages;
    ks_mutex mutex;       // Guards all below.
    karst_scratch *bytes; // Stays while there are users.
    size_t users;         // Stubs, and writes that are under way.
    uint64_t end;
    KS_VEC(uint64_t) vacant[SIZES];
    char beside[KS_PATH_BYTES];
};

static uint64_t room_of(int32_t size) {
    return (uint64_t)(8 + size % 8) << (3 + size / 8);
}

static int32_t size_for(uint32_t bytes) {
    int32_t size = 0;
    while (room_of(size) < bytes) size++;
    return size;
}

// The disk gets its space back once no page is left.
static void leave(scratch *s) {
    if (--s->users) return;
    ks_scratch_file_close(s->bytes);
    s->bytes = NULL;
    s->end = 0;
    for (int32_t i = 0; i < SIZES; i++) s->vacant[i].count = 0;
}

static void keep(ks_page_source *source) {
    scratch *s = ((scratch_file *)source)->owner;
    ks_mutex_lock(&s->mutex);
    s->users++;
    ks_mutex_unlock(&s->mutex);
}

static void let_go(ks_page_source *source, const ks_page *page) {
    scratch *s = ((scratch_file *)source)->owner;
    ks_mutex_lock(&s->mutex);
    if (page) {
        // Without the memory to note it, the room is only lost.
        const ks_pack pack = ks_entry_of_page(page).pack;
        const int32_t size = size_for(pack.stored_bytes);
        (void)KS_PUSH(page->context, s->vacant[size], pack.offset);
    }
    leave(s);
    ks_mutex_unlock(&s->mutex);
}

static karst_result read_bytes(const void *user, uint64_t offset, void *data, size_t bytes,
                               karst_error *error) {
    return karst_scratch_read(((const scratch *)user)->bytes, offset, data, bytes, error);
}

static karst_result take_room(scratch *s, ks_pack *pack, karst_error *error) {
    const int32_t size = size_for(pack->stored_bytes);
    ks_mutex_lock(&s->mutex);
    const karst_result result =
        s->bytes ? KARST_OK
                 : ks_scratch_file_open(s->pages.file.context, s->beside, &s->bytes, error);
    if (s->vacant[size].count) {
        pack->offset = s->vacant[size].items[--s->vacant[size].count];
    } else {
        pack->offset = s->end;
        s->end += room_of(size);
    }
    ks_mutex_unlock(&s->mutex);
    return result;
}

static karst_result store(scratch *s, ks_pack_job *job, const ks_tree *branch, ks_tree **stub,
                          karst_error *error) {
    if (job->result != KARST_OK) return KS_NO_MEMORY(error);
    KS_TRY(take_room(s, &job->pack, error));
    KS_TRY(karst_scratch_write(s->bytes, job->pack.offset, job->bytes.items, job->pack.stored_bytes,
                               error));
    const ks_summary sum = ks_tree_summary(branch);
    const ks_page_entry entry = {
        job->pack, job->pack.stored_bytes, sum.hash, sum.layers, sum.blocks, sum.bytes};
    *stub = ks_page_stub(&s->pages.file, job->stored->channel, &entry);
    return *stub ? KARST_OK : KS_NO_MEMORY(error);
}

static karst_result write_batches(scratch *s, ks_batch *batch, const ks_stored *stored,
                                  const ks_tree *const *branches, size_t count, ks_tree **stubs,
                                  karst_error *error) {
    for (size_t first = 0; first < count; first += batch->count) {
        batch->count = count - first < batch->capacity ? count - first : batch->capacity;
        for (size_t i = 0; i < batch->count; i++) {
            const ks_summary sum = ks_tree_summary(branches[first + i]);
            ks_pack_job_drop_blocks(batch->context, &batch->jobs[i]);
            KS_TRY(ks_pack_job_fill(batch->context, &batch->jobs[i], stored, branches[first + i],
                                    &sum, error));
        }
        ks_batch_encode(batch);
        for (size_t i = 0; i < batch->count; i++)
            KS_TRY(store(s, &batch->jobs[i], branches[first + i], &stubs[first + i], error));
    }
    return KARST_OK;
}

static karst_result write_pages(ks_spill *spill, ks_channel channel, const ks_tree *const *branches,
                                size_t count, ks_tree **stubs, karst_error *error) {
    scratch *s = (scratch *)spill;
    ks_page_file *file = &s->pages.file;
    for (size_t i = 0; i < count; i++) stubs[i] = NULL;
    keep(&file->source);
    ks_batch batch;
    const karst_result result = ks_batch_init(&batch, file->context, count > 1)
                                    ? write_batches(s, &batch, ks_stored_of(file->modules, channel),
                                                    branches, count, stubs, error)
                                    : KS_NO_MEMORY(error);
    ks_batch_free(&batch);
    for (size_t i = 0; result != KARST_OK && i < count; i++)
        ks_tree_release(file->context, stubs[i]);
    let_go(&file->source, NULL);
    return result;
}

static void destroy(karst_context *context, ks_attachment *attachment) {
    scratch *s = (scratch *)attachment;
    for (int32_t i = 0; i < SIZES; i++) ks_free(context, s->vacant[i].items);
    ks_mutex_destroy(&s->mutex);
    ks_mutex_destroy(&s->damage.mutex);
    ks_free(context, s);
}

karst_result ks_cap_context(karst_context *context, ks_modules modules, uint64_t cap_bytes,
                            const char *path, karst_error *error) {
    if (path && strlen(path) >= KS_PATH_BYTES)
        return ks_file_failure(error, "make a scratch file beside", path, ENAMETOOLONG);
    scratch *s = ks_alloc_zero(context, KARST_OWNER_OTHER, 1, sizeof *s);
    if (!s) return KS_NO_MEMORY(error);
    s->damage.spill = (ks_spill){{destroy}, write_pages};
    ks_mutex_init(&s->damage.mutex);
    for (int32_t i = 0; i < KS_CHANNEL_COUNT; i++) s->damage.keys[i] = ks_span_none();
    s->pages.owner = s;
    s->pages.file = (ks_page_file){.source = {ks_page_load, keep, let_go},
                                   .context = context,
                                   .modules = modules,
                                   .bytes = {read_bytes, s, "the scratch file", 0, UINT64_MAX}};
    ks_mutex_init(&s->mutex);
    if (path) memcpy(s->beside, path, strlen(path));
    const size_t cap = cap_bytes < SIZE_MAX ? (size_t)cap_bytes : SIZE_MAX;
    return ks_pager_start(context, cap, &s->damage.spill) ? KARST_OK : KS_NO_MEMORY(error);
}
