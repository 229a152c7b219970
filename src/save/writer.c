// writer.c: walks the channels, and encodes a few packs at a time so that memory stays small.
// Where packs end depends only on the blocks, so the bytes do not depend on the threads.
#include "save/writer.h"

#include <string.h>

#define TASK "Saving"

karst_result ks_writer_append(ks_writer *w, const void *data, size_t bytes) {
    KS_TRY(w->put(w, data, bytes));
    w->offset += bytes;
    return KARST_OK;
}

karst_result ks_writer_place(ks_writer *w, ks_pack *pack, const void *bytes) {
    pack->offset = w->offset;
    return ks_writer_append(w, bytes, pack->stored_bytes);
}

// A pack of the old file's index that has the same bytes, or NULL. Most keep their place in it.
static const ks_pack *twin_of(const ks_writer *w, ks_pack pack) {
    const size_t count = w->old ? (size_t)w->old->root.pack_count : 0;
    for (size_t i = 0; i < count; i++) {
        const ks_pack *old = &w->old->packs[(w->index.count + i) % count];
        pack.offset = old->offset;
        if (memcmp(old, &pack, sizeof pack) == 0) return old;
    }
    return NULL;
}

static karst_result list_pack(ks_writer *w, ks_pack pack) {
    if (w->index.count == KS_MAX_PACKS)
        return KS_FAIL(w->error, KARST_ERR_LIMIT, "the world is too large for one file");
    return KS_PUSH(w->context, w->index, pack) ? KARST_OK : KS_NO_MEMORY(w->error);
}

static karst_result add_to_index(ks_writer *w, ks_pack pack, const void *bytes) {
    const ks_pack *twin = twin_of(w, pack);
    if (!twin) KS_TRY(ks_writer_place(w, &pack, bytes));
    return list_pack(w, twin ? *twin : pack);
}

karst_result ks_writer_flush(ks_writer *w) {
    ks_batch_encode(&w->batch);
    for (size_t i = 0; i < w->batch.count; i++) {
        ks_pack_job *job = &w->batch.jobs[i];
        ks_page_entry *entry = w->entries[i];
        if (job->result != KARST_OK) return KS_NO_MEMORY(w->error);
        KS_TRY(entry ? ks_writer_place(w, &job->pack, job->bytes.items)
                     : add_to_index(w, job->pack, job->bytes.items));
        if (entry) {
            entry->pack = job->pack;
            entry->stored_bytes = job->pack.stored_bytes;
        }
        w->work_done += job->pack.block_bytes;
        ks_pack_job_drop_blocks(w->context, job);
    }
    w->batch.count = 0;
    const double done = (double)w->work_done / (double)(w->work + 1);
    return ks_progress_report(w->def->progress, TASK, done, w->error);
}

karst_result ks_writer_queue(ks_writer *w, ks_page_entry *entry) {
    w->entries[w->batch.count] = entry;
    return ++w->batch.count == w->batch.capacity ? ks_writer_flush(w) : KARST_OK;
}

// A channel whose packs the index lists itself.

typedef struct listing {
    ks_writer *w;
    const ks_stored *stored;
    size_t open_bytes; // Of the blocks in the job that is being filled.
} listing;

static karst_result close_job(listing *l) {
    ks_pack_job *job = ks_writer_job(l->w);
    if (!job->items.count) return KARST_OK;
    job->stored = l->stored;
    l->open_bytes = 0;
    return ks_writer_queue(l->w, NULL);
}

static karst_result add_item(listing *l, ks_keyed_block item) {
    ks_writer *w = l->w;
    KS_TRY(ks_block_fits_file(l->stored, item.block, w->error));
    const size_t size = item.block ? item.block->size : 0;
    if (l->open_bytes + size > KS_PAGE_BYTES || ks_writer_job(w)->items.count == KS_PAGE_BLOCKS)
        KS_TRY(close_job(l));
    l->open_bytes += size;
    ks_pack_job *job = ks_writer_job(w);
    if (!KS_PUSH(w->context, job->items, item)) return KS_NO_MEMORY(w->error);
    ks_block_retain(item.block);
    return KARST_OK;
}

static bool add_difference(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before;
    listing *l = user;
    l->w->result = add_item(l, (ks_keyed_block){key, after});
    return l->w->result == KARST_OK;
}

static bool count_difference(void *user, ks_key key, const ks_block *before,
                             const ks_block *after) {
    (void)key, (void)before;
    ((ks_writer *)user)->work += after ? after->size : 0;
    return true;
}

// A change file's base is known only by its hash, so what is not hashed is written whole.
static const ks_tree *base_of(const ks_writer *w, ks_channel channel) {
    const karst_snapshot *base = w->def->base;
    return base && ks_channel_role(channel) == KS_ROLE_CONTENT ? base->trees[channel] : NULL;
}

static karst_result diff(ks_writer *w, ks_channel channel, ks_differ_fn *differ, void *user) {
    const ks_scope scope = ks_scope_open(w->context);
    ks_tree_diff(base_of(w, channel), w->snapshot->trees[channel], differ, user);
    return ks_scope_end(&scope, w->result, w->error);
}

// A world file gives unknown packs back as they came, for the karst that knows them.
static bool add_unknown(void *user, ks_key key, const ks_block *block) {
    (void)key;
    ks_writer *w = user;
    ks_pack pack;
    memcpy(&pack, ks_block_data(block), sizeof pack);
    w->result = add_to_index(w, pack, (const uint8_t *)ks_block_data(block) + sizeof pack);
    return w->result == KARST_OK;
}

static bool is_written(const ks_writer *w, ks_channel channel) {
    if (ks_channel_is_derived(channel)) return w->derived;
    if (channel == KS_UNKNOWN) return w->def->base != NULL;
    return !w->def->ground_only || !ks_channel_is_water(channel);
}

static karst_result write_channel(ks_writer *w, const ks_stored *stored) {
    if (!w->large || !ks_channel_paging(stored->channel)) {
        listing l = {w, stored, 0};
        KS_TRY(diff(w, stored->channel, add_difference, &l));
        return close_job(&l);
    }
    if (!w->snapshot->trees[stored->channel]) return KARST_OK;
    ks_pack pack;
    KS_TRY(ks_writer_flush(w));
    KS_TRY(ks_write_pages(w, stored, &pack));
    return list_pack(w, pack);
}

karst_result ks_writer_write(ks_writer *w, ks_file_root *root) {
    ks_stored_cursor cursor = {w->def->modules, 0};
    for (const ks_stored *stored; (stored = ks_stored_or_derived_next(&cursor));)
        if (is_written(w, stored->channel)) KS_TRY(write_channel(w, stored));
    KS_TRY(ks_writer_flush(w));
    if (!w->def->base &&
        !ks_tree_visit(w->snapshot->trees[KS_UNKNOWN], ks_span_all(), add_unknown, w))
        return w->result;

    const size_t index_bytes = w->index.count * sizeof(ks_pack);
    root->index_offset = w->offset;
    root->pack_count = w->index.count;
    root->index_checksum = ks_checksum(w->index.items, index_bytes);
    KS_TRY(ks_writer_append(w, w->index.items, index_bytes));
    return ks_progress_report(w->def->progress, TASK, 1.0, w->error);
}

// Adds up the work, and gives the number of a world file's blocks and their bytes.
static karst_result measure(ks_writer *w, ks_summary *all) {
    w->work = 0;
    *all = (ks_summary){.keys = ks_span_none()};
    ks_stored_cursor cursor = {w->def->modules, 0};
    for (const ks_stored *stored; (stored = ks_stored_or_derived_next(&cursor));) {
        if (!is_written(w, stored->channel)) continue;
        if (w->def->base) {
            KS_TRY(diff(w, stored->channel, count_difference, w));
            continue;
        }
        const ks_summary sum = ks_tree_summary(w->snapshot->trees[stored->channel]);
        w->work += sum.bytes;
        ks_summary_add(all, &sum);
    }
    return KARST_OK;
}

karst_result ks_writer_begin(ks_writer *w, const ks_write_def *def, ks_file_root *root,
                             karst_error *error) {
    karst_context *context = def->snapshot->context;
    *w = (ks_writer){.def = def,
                     .snapshot = karst_snapshot_retain(def->snapshot),
                     .context = context,
                     .salvages = def->salvage,
                     .error = error};
    if (!ks_batch_init(&w->batch, context, def->threaded)) return KS_NO_MEMORY(error);
    w->entries = ks_alloc(context, KARST_OWNER_SCRATCH, w->batch.capacity, sizeof(ks_page_entry *));
    if (!w->entries) return KS_NO_MEMORY(error);

    // Hashing first lets the walks skip equal branches of worlds that were opened apart.
    *root = (ks_file_root){.generation = 1};
    ks_hash_state(def, def->snapshot, &root->hash, &root->ground_hash);
    if (def->base) ks_content_hash(def->modules, def->base);
    ks_summary all;
    KS_TRY(measure(w, &all));
    const uint64_t weight = all.bytes + all.blocks * KS_BLOCK_OVERHEAD;
    w->large = weight >= KS_LARGE_WORLD_BYTES;
    w->derived = weight >= KS_DERIVED_WORLD_BYTES || all.blocks >= KS_DERIVED_WORLD_BLOCKS;
    if (!w->derived) return KARST_OK;

    root->flags = KS_ROOT_DERIVED;
    karst_snapshot *complete = ks_draft_of(def->snapshot);
    if (!complete) return KS_NO_MEMORY(error);
    karst_snapshot_release(w->snapshot);
    w->snapshot = complete;
    const ks_scope scope = ks_scope_open(context);
    KS_TRY(ks_scope_end(&scope, def->complete(complete, error), error));
    return measure(w, &all);
}

void ks_writer_rewind(ks_writer *w) {
    for (size_t i = 0; i < w->batch.capacity; i++)
        ks_pack_job_drop_blocks(w->context, &w->batch.jobs[i]);
    w->batch.count = w->index.count = 0;
    w->offset = w->work_done = 0;
    w->result = KARST_OK;
}

void ks_writer_end(ks_writer *w) {
    ks_batch_free(&w->batch);
    ks_free(w->context, w->entries);
    ks_free(w->context, w->index.items);
    karst_snapshot_release(w->snapshot);
}
