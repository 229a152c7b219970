// pack.c: a payload is the blocks' coded bytes, then a list of their keys and sizes, then where
// that list starts. The list stands apart so that it does not dilute the blocks' statistics.
#include "save/pack.h"

#include <string.h>

#define JOBS_A_LANE 2

bool ks_batch_init(ks_batch *batch, karst_context *context, bool threaded) {
    const int32_t lanes = threaded ? context->threads : 1;
    const size_t capacity = lanes > 1 ? (size_t)lanes * JOBS_A_LANE : 1;
    *batch = (ks_batch){.context = context, .capacity = capacity, .lanes = lanes};
    batch->jobs = ks_alloc_zero(context, KARST_OWNER_SCRATCH, capacity, sizeof(ks_pack_job));
    batch->packers = ks_alloc_zero(context, KARST_OWNER_SCRATCH, (size_t)lanes, sizeof(ks_packer));
    return batch->jobs && batch->packers;
}

void ks_batch_free(ks_batch *batch) {
    karst_context *context = batch->context;
    for (size_t i = 0; batch->jobs && i < batch->capacity; i++) {
        ks_pack_job_drop_blocks(context, &batch->jobs[i]);
        ks_free(context, batch->jobs[i].items.items);
        ks_free(context, batch->jobs[i].bytes.items);
    }
    for (int32_t i = 0; batch->packers && i < batch->lanes; i++) {
        ks_compressor_free(&batch->packers[i].compressor);
        ks_free(context, batch->packers[i].payload.items);
        ks_free(context, batch->packers[i].listing.items);
    }
    ks_free(context, batch->jobs);
    ks_free(context, batch->packers);
}

static void run_batch(ks_batch *batch, void (*run)(void *batch, size_t index, int32_t lane)) {
    if (batch->lanes > 1)
        karst_context_for_each(batch->context, batch->count, run, batch);
    else
        for (size_t i = 0; i < batch->count; i++) run(batch, i, 0);
}

static uint8_t *put_varint(uint8_t *out, uint32_t value) {
    for (; value >= 0x80; value >>= 7) *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

// Keys wrap around, so any step between two of them fits.
static uint8_t *put_step(uint8_t *out, int32_t from, int32_t to) {
    const uint32_t step = (uint32_t)to - (uint32_t)from;
    return put_varint(out, step << 1 ^ (0U - (step >> 31)));
}

static size_t encode_block(const ks_codec *codec, const ks_block *block, uint8_t *out) {
    if (codec) return codec->encode(ks_block_data(block), block->size, out);
    memcpy(out, ks_block_data(block), block->size);
    return block->size;
}

static bool make_payload(karst_context *context, ks_packer *packer, ks_pack_job *job) {
    const ks_codec *codec = job->stored->codec;
    const size_t count = job->items.count;
    ks_pack *pack = &job->pack;
    *pack = (ks_pack){.tag = job->stored->tag,
                      .coding = codec ? KS_CODING_OWN : KS_CODING_NONE,
                      .block_count = (uint32_t)count,
                      .keys = ks_span_none()};
    for (size_t i = 0; i < count; i++) {
        const ks_keyed_block *item = &job->items.items[i];
        pack->block_bytes += item->block ? item->block->size : 0;
        pack->keys = ks_span_join(pack->keys, (ks_span){item->key, item->key});
    }
    const size_t room = pack->block_bytes + count * (KS_LISTING_BYTES + (codec ? codec->slack : 0));
    if (!KS_RESERVE(context, packer->payload, room + sizeof(uint32_t)) ||
        !KS_RESERVE(context, packer->listing, count * KS_LISTING_BYTES))
        return false;

    uint8_t *payload = packer->payload.items, *list = packer->listing.items;
    uint32_t used = 0;
    ks_key last = pack->keys.min;
    for (size_t i = 0; i < count; i++) {
        const ks_keyed_block *item = &job->items.items[i];
        list = put_step(list, last.x, item->key.x);
        list = put_step(list, last.y, item->key.y);
        list = put_step(list, last.z, item->key.z);
        last = item->key;
        list = put_varint(list, item->block ? item->block->size + 1 : 0);
        if (!item->block) continue;
        const uint32_t coded = (uint32_t)encode_block(codec, item->block, payload + used);
        if (codec) list = put_varint(list, coded);
        used += coded;
    }
    const size_t listed = (size_t)(list - packer->listing.items);
    memcpy(payload + used, packer->listing.items, listed);
    memcpy(payload + used + listed, &used, sizeof used);
    pack->payload_bytes = (uint32_t)(used + listed + sizeof used);
    return true;
}

static void encode(void *user, size_t index, int32_t lane) {
    const ks_batch *batch = user;
    karst_context *context = batch->context;
    ks_packer *packer = &batch->packers[lane];
    ks_pack_job *job = &batch->jobs[index];
    ks_pack *pack = &job->pack;
    job->result = KARST_ERR_MEMORY;
    if (!make_payload(context, packer, job) ||
        !KS_RESERVE(context, job->bytes, ks_compress_bound(pack->payload_bytes)))
        return;
    pack->stored_bytes = (uint32_t)ks_compress(context, &packer->compressor, packer->payload.items,
                                               pack->payload_bytes, job->bytes.items);
    if (!pack->stored_bytes) return;
    if (pack->stored_bytes < pack->payload_bytes) {
        pack->compression = KS_COMPRESSION_ZSTD;
    } else {
        pack->stored_bytes = pack->payload_bytes;
        memcpy(job->bytes.items, packer->payload.items, pack->stored_bytes);
    }
    pack->checksum = ks_checksum(job->bytes.items, pack->stored_bytes);
    job->result = KARST_OK;
}

void ks_batch_encode(ks_batch *batch) {
    run_batch(batch, encode);
}

typedef struct cursor {
    const uint8_t *at, *end;
    bool failed;
} cursor;

static uint32_t get_varint(cursor *in) {
    uint64_t value = 0;
    for (int32_t shift = 0; shift < 35 && in->at < in->end; shift += 7) {
        const uint8_t byte = *in->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80 && value <= UINT32_MAX) return (uint32_t)value;
    }
    in->failed = true;
    return 0;
}

static int32_t get_step(cursor *in, int32_t from) {
    const uint32_t folded = get_varint(in);
    return (int32_t)((uint32_t)from + (folded >> 1 ^ (0U - (folded & 1))));
}

static karst_result damaged(ks_pack_job *job, const char *fault) {
    job->fault = fault;
    return KARST_ERR_DAMAGED;
}

// A record gets the room of its whole struct, with zeros for the fields that the file leaves out.
static ks_block *new_block(karst_context *context, const ks_stored *stored, uint32_t size) {
    const uint32_t room = ks_channel_record_bytes(stored->channel) ? stored->max_size : size;
    ks_block *block = ks_block_new(context, ks_channel_owner(stored->channel), room);
    if (!block) return NULL;
    memset((uint8_t *)ks_block_bytes(block) + size, 0, room - size);
    block->size = size;
    return block;
}

static bool has_its_length(const ks_stored *stored, const ks_block *block) {
    const uint32_t least = ks_channel_record_bytes(stored->channel);
    if (!least || block->size == least) return true;
    return block->size > least && ((const uint8_t *)ks_block_data(block))[block->size - 1];
}

// `made` gets one reference, also after a failure.
static karst_result decode_block(karst_context *context, ks_pack_job *job, const uint8_t *in,
                                 uint32_t coded, uint32_t size, const ks_block **made) {
    ks_block *block = new_block(context, job->stored, size);
    if (!block) return KARST_ERR_MEMORY;
    *made = block;
    if (job->pack.coding != KS_CODING_OWN)
        memcpy(ks_block_bytes(block), in, size);
    else if (!job->stored->codec->decode(in, coded, ks_block_bytes(block), size))
        return damaged(job, "a block cannot be decoded");
    if (!has_its_length(job->stored, block)) return damaged(job, "a record has a wrong length");
    ks_block_hash(block); // While its bytes are in the cache, and on many threads.
    return KARST_OK;
}

static karst_result read_payload(karst_context *context, ks_pack_job *job, const uint8_t *payload) {
    static const char bad_list[] = "its list of blocks does not fit its index entry";
    const ks_pack *pack = &job->pack;
    const uint32_t list_end = pack->payload_bytes - (uint32_t)sizeof(uint32_t);
    uint32_t list_start;
    memcpy(&list_start, payload + list_end, sizeof list_start);
    if (list_start > list_end) return damaged(job, bad_list);
    if (!KS_RESERVE(context, job->items, pack->block_count)) return KARST_ERR_MEMORY;

    cursor list = {payload + list_start, payload + list_end, false};
    uint32_t used = 0, last_coded = 0, unclaimed = pack->block_bytes;
    ks_key key = pack->keys.min;
    for (uint32_t i = 0; i < pack->block_count; i++) {
        key.x = get_step(&list, key.x);
        key.y = get_step(&list, key.y);
        key.z = get_step(&list, key.z);
        const uint32_t marked = get_varint(&list), size = marked ? marked - 1 : 0;
        const uint32_t coded = marked && pack->coding == KS_CODING_OWN ? get_varint(&list) : size;
        if (list.failed || !ks_span_holds(pack->keys, key) || size > unclaimed ||
            size > ks_largest_block(job->stored) || coded > list_start - used)
            return damaged(job, bad_list);
        ks_keyed_block *item = &job->items.items[job->items.count++];
        *item = (ks_keyed_block){key, NULL};
        if (!marked) continue;
        if (size > job->stored->max_size) return KARST_ERR_UNSUPPORTED; // A record that has grown.

        // Empty ground is thousands of equal tiles of one value, which share a block.
        const ks_block *last = i ? item[-1].block : NULL;
        if (last && size <= sizeof(uint32_t) && size == last->size && coded == last_coded &&
            memcmp(payload + used, payload + used - coded, coded) == 0)
            item->block = ks_block_retain(last);
        else
            KS_TRY(decode_block(context, job, payload + used, coded, size, &item->block));
        last_coded = coded;
        used += coded;
        unclaimed -= size;
    }
    if (list.at != list.end || used != list_start || unclaimed) return damaged(job, bad_list);
    return KARST_OK;
}

static karst_result unpack(karst_context *context, ks_packer *packer, ks_pack_job *job) {
    static const char bad_frame[] = "it cannot be decompressed";
    const ks_pack *pack = &job->pack;
    const uint8_t *bytes = job->bytes.items;
    if (ks_checksum(bytes, pack->stored_bytes) != pack->checksum)
        return damaged(job, "its checksum is wrong");
    if (!job->stored) return KARST_OK;
    if (pack->compression == KS_COMPRESSION_NONE) return read_payload(context, job, bytes);
    if (!ks_compressed_holds(bytes, pack->stored_bytes, pack->payload_bytes))
        return damaged(job, bad_frame);
    if (!KS_RESERVE(context, packer->payload, pack->payload_bytes)) return KARST_ERR_MEMORY;
    const karst_result result =
        ks_decompress(context, &packer->compressor, bytes, pack->stored_bytes,
                      packer->payload.items, pack->payload_bytes);
    if (result == KARST_ERR_DAMAGED) return damaged(job, bad_frame);
    return result == KARST_OK ? read_payload(context, job, packer->payload.items) : result;
}

static void decode(void *user, size_t index, int32_t lane) {
    const ks_batch *batch = user;
    ks_pack_job *job = &batch->jobs[index];
    job->result = unpack(batch->context, &batch->packers[lane], job);
}

void ks_batch_decode(ks_batch *batch) {
    run_batch(batch, decode);
}

static bool collect(void *user, ks_key key, const ks_block *block) {
    ks_pack_job *job = user;
    job->items.items[job->items.count++] = (ks_keyed_block){key, ks_block_retain(block)};
    return true;
}

karst_result ks_pack_job_fill(karst_context *context, ks_pack_job *job, const ks_stored *stored,
                              const ks_tree *branch, const ks_summary *summary,
                              karst_error *error) {
    job->stored = stored;
    if (!KS_RESERVE(context, job->items, (size_t)summary->blocks)) return KS_NO_MEMORY(error);
    const ks_scope scope = ks_scope_open(context);
    ks_tree_scan(branch, ks_span_all(), collect, job);
    KS_TRY(ks_scope_end(&scope, KARST_OK, error));
    for (size_t i = 0; i < job->items.count; i++)
        KS_TRY(ks_block_fits_file(stored, job->items.items[i].block, error));
    return KARST_OK;
}

karst_result ks_block_fits_file(const ks_stored *stored, const ks_block *block,
                                karst_error *error) {
    if (!block || block->size <= stored->max_size) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_LIMIT, "a block of %s is too large to save: %zu bytes",
                   stored->name, (size_t)block->size);
}

void ks_pack_job_drop_blocks(karst_context *context, ks_pack_job *job) {
    for (size_t i = 0; i < job->items.count; i++)
        ks_block_release(context, job->items.items[i].block);
    job->items.count = 0;
}
