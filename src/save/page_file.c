// page_file.c: a page is checked as it is read, as all blocks are when a world is opened whole.
#include "save/page_file.h"

#include <string.h>

#include "save/damage.h"

_Static_assert(offsetof(ks_page_entry, hash) == sizeof((ks_page){0}.place),
               "the rest is its summary");

ks_tree *ks_page_stub(ks_page_file *file, ks_channel channel, const ks_page_entry *entry) {
    ks_page page = {.summary = ks_entry_summary(entry),
                    .source = &file->source,
                    .channel = channel,
                    .is_directory = ks_is_directory(&entry->pack)};
    memcpy(page.place, entry, sizeof page.place);
    return ks_tree_stub(file->context, &page);
}

ks_page_entry ks_entry_of_page(const ks_page *page) {
    const ks_summary *s = &page->summary;
    ks_page_entry entry = {
        .hash = s->hash, .layers = s->layers, .blocks = s->blocks, .bytes = s->bytes};
    memcpy(&entry, page->place, sizeof page->place);
    return entry;
}

// Notes a failure for later saves, and ends its message with where in the world it is.
static karst_result place_failure(const ks_page *page, karst_result result, karst_error *error) {
    if (result == KARST_OK || result == KARST_ERR_MEMORY) return result;
    ks_damage_note(page);
    if (!error) return result;
    const ks_page_file *file = (const ks_page_file *)page->source;
    const ks_span keys = page->summary.keys;
    const karst_box box =
        file->records ? file->place(file->records, page->channel, keys) : ks_box_none();
    const char *contents = ks_stored_of(file->modules, page->channel)->name;
    const karst_error cause = *error;
    if (!ks_box_empty(box))
        return karst_error_set(error, result, "%s; that is the %s from x %g, z %g to x %g, z %g",
                               cause.message, contents, box.min.x, box.min.z, box.max.x, box.max.z);
    if (result == KARST_ERR_DAMAGED) return result;
    return karst_error_set(error, result, "%s; that is the %s with keys %d,%d,%d to %d,%d,%d",
                           cause.message, contents, keys.min.x, keys.min.y, keys.min.z, keys.max.x,
                           keys.max.y, keys.max.z);
}

static karst_result damaged(const ks_page *page, const char *fault, karst_error *error) {
    const ks_page_file *file = (const ks_page_file *)page->source;
    const ks_page_entry entry = ks_entry_of_page(page);
    return ks_pack_damaged(file->bytes.name, &entry.pack,
                           ks_stored_of(file->modules, page->channel)->name, fault, error);
}

static karst_result read_stored(const ks_page *page, ks_pack_job *job, karst_error *error) {
    const ks_page_file *file = (const ks_page_file *)page->source;
    job->pack = ks_entry_of_page(page).pack;
    job->stored = ks_stored_of(file->modules, page->channel);
    if (!KS_RESERVE(file->context, job->bytes, job->pack.stored_bytes)) return KS_NO_MEMORY(error);
    return file->bytes.read(file->bytes.file, job->pack.offset, job->bytes.items,
                            job->pack.stored_bytes, error);
}

karst_result ks_page_fetch(const ks_page *page, ks_pack_job *job, karst_error *error) {
    karst_result result = read_stored(page, job, error);
    if (result == KARST_OK &&
        ks_checksum(job->bytes.items, job->pack.stored_bytes) != job->pack.checksum)
        result = damaged(page, "its checksum is wrong", error);
    return place_failure(page, result, error);
}

static karst_result build_page(const ks_page *page, ks_batch *batch, ks_tree **branch,
                               karst_error *error) {
    const ks_page_file *file = (const ks_page_file *)page->source;
    ks_pack_job *job = batch->jobs;
    KS_TRY(read_stored(page, job, error));
    batch->count = 1;
    ks_batch_decode(batch);
    if (job->result == KARST_ERR_MEMORY) return KS_NO_MEMORY(error);
    if (job->result != KARST_OK)
        return damaged(page, job->fault ? job->fault : "a block is too large", error);
    for (size_t i = 0; i < job->items.count; i++) {
        const ks_keyed_block item = job->items.items[i];
        if (!item.block || (file->records && job->stored->valid &&
                            !job->stored->valid(file->records, item.key, item.block)))
            return damaged(page, "a block holds impossible values", error);
        job->items.items[i].block = NULL;
        if (!ks_tree_put(file->context, ks_channel_owner(page->channel), branch, item.key,
                         item.block))
            return KS_NO_MEMORY(error);
    }
    return KARST_OK;
}

static karst_result load_page(const ks_page *page, ks_tree **branch, karst_error *error) {
    ks_batch batch;
    const karst_result result = ks_batch_init(&batch, page->context, false)
                                    ? build_page(page, &batch, branch, error)
                                    : KS_NO_MEMORY(error);
    ks_batch_free(&batch);
    return result;
}

static karst_result load_directory(const ks_page *page, ks_tree **branch, karst_error *error) {
    ks_page_file *file = (ks_page_file *)page->source;
    const ks_page_entry parent = ks_entry_of_page(page);
    ks_page_entry entries[64];
    KS_TRY(ks_directory_read(file->bytes, &parent, ks_stored_of(file->modules, page->channel),
                             entries, error));
    ks_tree *children[64];
    int32_t count = 0;
    while (count < (int32_t)parent.pack.block_count &&
           (children[count] = ks_page_stub(file, page->channel, &entries[count])))
        count++;
    const karst_result result = count < (int32_t)parent.pack.block_count
                                    ? KARST_ERR_MEMORY
                                    : ks_tree_join(file->context, ks_channel_owner(page->channel),
                                                   parent.pack.keys, children, count, branch);
    while (count) ks_tree_release(file->context, children[--count]);
    if (result == KARST_ERR_DAMAGED) return damaged(page, "its entries are out of order", error);
    return result == KARST_OK ? KARST_OK : KS_NO_MEMORY(error);
}

karst_result ks_page_load(ks_page_source *source, const ks_page *page, ks_tree **branch,
                          karst_error *error) {
    (void)source;
    *branch = NULL;
    karst_result result =
        page->is_directory ? load_directory(page, branch, error) : load_page(page, branch, error);
    if (result == KARST_OK) {
        const ks_summary found = ks_tree_summary(*branch);
        if (ks_summary_equal(&found, &page->summary)) return KARST_OK;
        result = damaged(page, "it does not hold what its entry says", error);
    }
    ks_tree_release(page->context, *branch);
    *branch = NULL;
    return place_failure(page, result, error);
}

// A world's own file.

typedef struct world_file {
    ks_page_file file;
    atomic_size_t refs;
    karst_input *input;
    ks_mutex mutex; // A host's handle may serve only one thread at a time.
    char name[];
} world_file;

static karst_result read_world(const void *user, uint64_t offset, void *data, size_t bytes,
                               karst_error *error) {
    world_file *w = (world_file *)user;
    const bool locks = w->file.context->files.read != karst_files_system()->read;
    if (locks) ks_mutex_lock(&w->mutex);
    const karst_result result = karst_input_read(w->input, offset, data, bytes, error);
    if (locks) ks_mutex_unlock(&w->mutex);
    return result;
}

static void keep_world(ks_page_source *source) {
    atomic_fetch_add(&((world_file *)source)->refs, 1);
}

static void let_go_of_world(ks_page_source *source, const ks_page *page) {
    (void)page;
    world_file *w = (world_file *)source;
    if (atomic_fetch_sub(&w->refs, 1) != 1) return;
    karst_snapshot_release(w->file.records);
    karst_input_close(w->input);
    ks_mutex_destroy(&w->mutex);
    ks_free(w->file.context, w);
}

karst_result ks_page_file_attach(ks_archive *archive, ks_place_fn *place, karst_snapshot *draft,
                                 karst_error *error) {
    const size_t length = strlen(archive->name) + 1;
    world_file *w = ks_alloc_zero(archive->context, KARST_OWNER_OTHER, 1, sizeof *w + length);
    if (!w) return KS_NO_MEMORY(error);
    memcpy(w->name, archive->name, length);
    ks_page_bytes bytes = ks_archive_pages(archive);
    bytes.read = read_world;
    bytes.file = w;
    bytes.name = w->name;
    karst_snapshot *records = ks_draft_of(draft);
    if (records) records->records_only = true;
    w->file = (ks_page_file){{ks_page_load, keep_world, let_go_of_world},
                             archive->context,
                             archive->modules,
                             bytes,
                             records,
                             place};
    atomic_init(&w->refs, 1);
    ks_mutex_init(&w->mutex);
    w->input = archive->input;
    archive->input = NULL;

    karst_result result = records ? KARST_OK : KS_NO_MEMORY(error);
    for (int32_t i = 0; result == KARST_OK && i < KS_CHANNEL_COUNT; i++) {
        if (!archive->trees[i].blocks) continue;
        if (draft->trees[i])
            result =
                KS_ARCHIVE_DAMAGED(archive, error, "it has a kind of block both in pages and not");
        else if (!(draft->trees[i] = ks_page_stub(&w->file, (ks_channel)i, &archive->trees[i])))
            result = KS_NO_MEMORY(error);
    }
    let_go_of_world(&w->file.source, NULL);
    return result;
}
