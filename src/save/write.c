// write.c: walks the trees, and encodes a few packs at a time so that memory stays small.
// Where packs end depends only on the blocks, so the bytes do not depend on the threads.
#include "save/write.h"

#include <string.h>

#include "save/pack.h"

#define TASK "Saving"

typedef struct writer {
    const ks_write_def *def;
    karst_context *context;
    karst_output *output; // Or NULL to write to `memory`.
    ks_bytes memory;
    uint64_t offset;
    KS_VEC(ks_pack) index;
    ks_batch batch;
    const ks_stored *stored; // The channel that is being walked.
    size_t open_bytes;       // Of the blocks in the parcel that is being filled.
    uint64_t work, work_done;
    karst_result result;
    karst_error *error;
} writer;

static karst_result append(writer *w, const void *data, size_t bytes) {
    w->offset += bytes;
    if (w->output) return karst_output_write(w->output, data, bytes, w->error);
    if (!KS_RESERVE(w->context, w->memory, w->memory.count + bytes)) return KS_NO_MEMORY(w->error);
    if (bytes) memcpy(w->memory.items + w->memory.count, data, bytes);
    w->memory.count += bytes;
    return KARST_OK;
}

static karst_result append_pack(writer *w, ks_pack pack, const void *bytes) {
    if (w->index.count == KS_MAX_PACKS)
        return KS_FAIL(w->error, KARST_ERR_LIMIT, "the world is too large for one file");
    pack.offset = w->offset;
    if (!KS_PUSH(w->context, w->index, pack)) return KS_NO_MEMORY(w->error);
    return append(w, bytes, pack.stored_bytes);
}

static karst_result flush(writer *w) {
    ks_batch_encode(&w->batch);
    for (size_t i = 0; i < w->batch.count; i++) {
        ks_parcel *parcel = &w->batch.parcels[i];
        if (parcel->result != KARST_OK) return KS_NO_MEMORY(w->error);
        KS_TRY(append_pack(w, parcel->pack, parcel->bytes.items));
        w->work_done += parcel->pack.block_bytes;
        parcel->items.count = 0;
    }
    w->batch.count = 0;
    const double done = (double)w->work_done / (double)(w->work + 1);
    return ks_progress_report(w->def->progress, TASK, done, w->error);
}

static karst_result close_parcel(writer *w) {
    ks_parcel *parcel = &w->batch.parcels[w->batch.count];
    if (!parcel->items.count) return KARST_OK;
    parcel->stored = w->stored;
    w->open_bytes = 0;
    return ++w->batch.count == w->batch.capacity ? flush(w) : KARST_OK;
}

static karst_result add_item(writer *w, ks_item item) {
    const size_t size = item.block ? item.block->size : 0;
    // A file that could not be opened again must never replace one that can.
    if (size > w->stored->max_size)
        return KS_FAIL(w->error, KARST_ERR_LIMIT, "a block of %s is too large to save: %zu bytes",
                       w->stored->name, size);
    if (w->open_bytes + size > KS_PACK_TARGET ||
        w->batch.parcels[w->batch.count].items.count == KS_PACK_BLOCKS)
        KS_TRY(close_parcel(w));
    w->open_bytes += size;
    ks_parcel *parcel = &w->batch.parcels[w->batch.count];
    return KS_PUSH(w->context, parcel->items, item) ? KARST_OK : KS_NO_MEMORY(w->error);
}

static bool add_difference(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before;
    writer *w = user;
    w->result = add_item(w, (ks_item){key, after});
    return w->result == KARST_OK;
}

static bool count_difference(void *user, ks_key key, const ks_block *before,
                             const ks_block *after) {
    (void)key, (void)before;
    ((writer *)user)->work += after ? after->size : 0;
    return true;
}

// A world file gives unknown packs back as they came, for the karst that knows them.
static bool add_unknown(void *user, ks_key key, const ks_block *block) {
    (void)key;
    writer *w = user;
    ks_pack pack;
    memcpy(&pack, ks_block_data(block), sizeof pack);
    w->result = append_pack(w, pack, (const uint8_t *)ks_block_data(block) + sizeof pack);
    return w->result == KARST_OK;
}

static karst_result walk(writer *w, ks_differ_fn *differ) {
    const karst_snapshot *snapshot = w->def->snapshot, *base = w->def->base;
    for (ks_modules module = w->def->modules; *module; module++) {
        for (size_t i = 0; i < (*module)->stored_count; i++) {
            w->stored = &(*module)->stored[i];
            const ks_channel channel = w->stored->channel;
            if (channel == KS_UNKNOWN && !base) continue;
            if (!ks_tree_diff(base ? base->trees[channel] : NULL, snapshot->trees[channel], differ,
                              w))
                return w->result;
            KS_TRY(close_parcel(w));
        }
    }
    return KARST_OK;
}

static karst_result write_all(writer *w) {
    const karst_snapshot *snapshot = w->def->snapshot, *base = w->def->base;
    if (!ks_batch_init(&w->batch, w->context, w->def->threaded)) return KS_NO_MEMORY(w->error);
    // Hashing first lets the walks skip equal branches of worlds that were opened apart.
    ks_file_header header = {.format = KARST_FILE_FORMAT,
                             .kind = base ? KARST_FILE_CHANGES : KARST_FILE_WORLD,
                             .hash = karst_snapshot_hash(snapshot),
                             .base_hash = base ? karst_snapshot_hash(base) : 0};
    KS_TRY(append(w, &header, sizeof header));
    if (w->def->progress.report) KS_TRY(walk(w, count_difference));
    KS_TRY(walk(w, add_difference));
    KS_TRY(flush(w));
    if (!base && !ks_tree_visit(snapshot->trees[KS_UNKNOWN], ks_span_all(), add_unknown, w))
        return w->result;

    const size_t index_bytes = w->index.count * sizeof(ks_pack);
    memcpy(header.magic, KS_MAGIC, sizeof header.magic);
    header.index_offset = w->offset;
    header.pack_count = w->index.count;
    header.index_checksum = ks_checksum(w->index.items, index_bytes);
    header.checksum = ks_checksum(&header, offsetof(ks_file_header, checksum));
    KS_TRY(append(w, w->index.items, index_bytes));
    KS_TRY(ks_progress_report(w->def->progress, TASK, 1.0, w->error));
    if (w->output) return karst_output_patch(w->output, 0, &header, sizeof header, w->error);
    memcpy(w->memory.items, &header, sizeof header);
    return KARST_OK;
}

static karst_result run(writer *w) {
    const karst_result result = write_all(w);
    ks_batch_free(&w->batch);
    ks_free(w->context, w->index.items);
    return result;
}

karst_result ks_write_file(const ks_write_def *def, const char *path, karst_error *error) {
    writer w = {.def = def, .context = def->snapshot->context, .error = error};
    KS_TRY(karst_output_begin(w.context, path, &w.output, error));
    const karst_result result = run(&w);
    if (result == KARST_OK) return karst_output_commit(w.output, error);
    karst_output_abandon(w.output);
    return result;
}

karst_result ks_write_memory(const ks_write_def *def, void **data, size_t *bytes,
                             karst_error *error) {
    writer w = {.def = def, .context = def->snapshot->context, .error = error};
    const karst_result result = run(&w);
    if (result == KARST_OK) {
        *data = w.memory.items;
        *bytes = w.memory.count;
    } else {
        ks_free(w.context, w.memory.items);
    }
    return result;
}
