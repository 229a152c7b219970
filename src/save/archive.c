// archive.c: each length is held against the file's real size before anything is allocated for it.
#include "save/archive.h"

#include <string.h>

#define BLOCK_OVERHEAD 64 // A block's header, its allocation's, and its share of the tree.

#define DAMAGED(archive, error, what)                                                              \
    KS_FAIL(error, KARST_ERR_DAMAGED, "%s is damaged: %s", (archive)->name, what)

typedef unsigned long long ull;

typedef struct tag_text {
    char text[8];
} tag_text;

static tag_text text_of(uint32_t tag) {
    tag_text letters = {""};
    for (int32_t i = 0; i < 4; i++, tag >>= 8)
        letters.text[i] = (char)((tag & 0xff) >= ' ' && (tag & 0xff) <= '~' ? tag & 0xff : '?');
    return letters;
}

// The bytes must lie inside the archive.
static karst_result read_at(const ks_archive *archive, uint64_t offset, void *data, size_t bytes,
                            karst_error *error) {
    if (archive->input) return karst_input_read(archive->input, offset, data, bytes, error);
    if (bytes) memcpy(data, archive->data + offset, bytes);
    return KARST_OK;
}

static karst_result read_header(ks_archive *archive, karst_error *error) {
    ks_file_header *header = &archive->header;
    const char *name = archive->name;
    const ull size = archive->size;
    if (size == 0) return DAMAGED(archive, error, "it is empty");
    KS_TRY(
        read_at(archive, 0, header, size < sizeof *header ? (size_t)size : sizeof *header, error));
    if (memcmp(header->magic, KS_MAGIC, size < KS_MAGIC_BYTES ? (size_t)size : KS_MAGIC_BYTES) != 0)
        return KS_FAIL(error, KARST_ERR_DAMAGED,
                       "%s is not a karst world, or its first bytes are damaged", name);
    if (size < sizeof *header) return DAMAGED(archive, error, "it is cut short inside its header");

    const bool newer = header->format > KARST_FILE_FORMAT;
    if (header->checksum != ks_checksum(header, offsetof(ks_file_header, checksum))) {
        if (!newer) return DAMAGED(archive, error, "its header's checksum is wrong");
        return KS_FAIL(error, KARST_ERR_DAMAGED,
                       "%s is damaged: its header's checksum is wrong, and it names format %lu, "
                       "which is newer than this karst's %d",
                       name, (unsigned long)header->format, KARST_FILE_FORMAT);
    }
    if (newer)
        return KS_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s has format %lu and needs a newer karst: " KARST_VERSION
                       " reads up to format %d",
                       name, (unsigned long)header->format, KARST_FILE_FORMAT);
    if (header->kind > KARST_FILE_CHANGES)
        return KS_FAIL(error, KARST_ERR_UNSUPPORTED, "%s is of kind %lu and needs a newer karst",
                       name, (unsigned long)header->kind);
    if (header->format == 0 || header->kind == KARST_FILE_ANY ||
        header->pack_count > KS_MAX_PACKS || header->index_offset < sizeof *header ||
        header->index_offset > UINT64_MAX / 2)
        return DAMAGED(archive, error, "its header holds impossible numbers");

    const ull stated = header->index_offset + header->pack_count * sizeof(ks_pack);
    if (size < stated)
        return KS_FAIL(error, KARST_ERR_DAMAGED,
                       "%s is damaged: it is cut short, with %llu of its %llu bytes", name, size,
                       stated);
    if (size > stated)
        return KS_FAIL(error, KARST_ERR_DAMAGED, "%s is damaged: %llu bytes follow its end", name,
                       size - stated);
    return KARST_OK;
}

static bool sizes_fit(const ks_pack *pack, const ks_stored *stored) {
    const uint64_t count = pack->block_count, slack = stored->codec ? stored->codec->slack : 0;
    if (count == 0 || count > KS_PACK_BLOCKS || ks_span_empty(pack->keys)) return false;
    if (pack->block_bytes > count * stored->max_size) return false;
    if (count > 1 && pack->block_bytes > KS_PACK_LIMIT) return false;
    const uint64_t least = sizeof(uint32_t) + 4 * count + (pack->coding ? 0 : pack->block_bytes);
    const uint64_t most = sizeof(uint32_t) + count * (KS_LISTING_BYTES + slack) + pack->block_bytes;
    if (pack->payload_bytes < least || pack->payload_bytes > most) return false;
    if (pack->compression == KS_COMPRESSION_NONE) return pack->stored_bytes == pack->payload_bytes;
    return pack->stored_bytes <= ks_compress_bound(pack->payload_bytes) &&
           pack->payload_bytes <= ks_decompress_bound(pack->stored_bytes);
}

static karst_result check_entry(ks_archive *archive, const ks_pack *pack, karst_error *error) {
    const ks_stored *stored = ks_stored_with_tag(archive->modules, pack->tag);
    const bool optional = pack->flags & KS_PACK_OPTIONAL;
    archive->has_optional |= optional;
    archive->unpacked_bytes +=
        stored ? pack->block_bytes + (uint64_t)pack->block_count * BLOCK_OVERHEAD
               : pack->stored_bytes + sizeof *pack + BLOCK_OVERHEAD;
    if (!stored && optional) {
        if (pack->stored_bytes + sizeof *pack <= KS_MAX_UNKNOWN_BYTES) return KARST_OK;
        return KS_FAIL(error, KARST_ERR_LIMIT, "%s has a pack of '%s' that is too large to keep",
                       archive->name, text_of(pack->tag).text);
    }
    if (!stored)
        return KS_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s needs a newer karst: " KARST_VERSION " does not know its '%s' blocks",
                       archive->name, text_of(pack->tag).text);
    if (pack->flags > KS_PACK_OPTIONAL || pack->reserved ||
        pack->compression > KS_COMPRESSION_ZSTD ||
        pack->coding > (stored->codec ? KS_CODING_OWN : KS_CODING_NONE))
        return KS_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s needs a newer karst: " KARST_VERSION
                       " does not know how its %s are packed",
                       archive->name, stored->name);
    if (!KS_HAVE_ZSTD && pack->compression == KS_COMPRESSION_ZSTD)
        return KS_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s has %s that are compressed with zstd, which this build of karst lacks",
                       archive->name, stored->name);
    if (!sizes_fit(pack, stored))
        return KS_FAIL(error, KARST_ERR_DAMAGED,
                       "%s is damaged: its index claims %s that its bytes cannot hold",
                       archive->name, stored->name);
    return KARST_OK;
}

static karst_result read_index(ks_archive *archive, karst_error *error) {
    const ks_file_header *header = &archive->header;
    const size_t count = (size_t)header->pack_count, bytes = count * sizeof(ks_pack);
    archive->packs = ks_alloc(archive->context, KARST_OWNER_SCRATCH, count + 1, sizeof(ks_pack));
    if (!archive->packs) return KS_NO_MEMORY(error);
    KS_TRY(read_at(archive, header->index_offset, archive->packs, bytes, error));
    if (ks_checksum(archive->packs, bytes) != header->index_checksum)
        return DAMAGED(archive, error, "its index's checksum is wrong");
    uint64_t offset = sizeof *header;
    size_t in_place = 0;
    while (in_place < count && archive->packs[in_place].offset == offset)
        offset += archive->packs[in_place++].stored_bytes;
    if (in_place < count || offset != header->index_offset)
        return DAMAGED(archive, error, "its index does not fit its length");
    for (size_t i = 0; i < count; i++) KS_TRY(check_entry(archive, &archive->packs[i], error));
    return KARST_OK;
}

karst_result ks_archive_open(karst_context *context, ks_modules modules, ks_source source,
                             ks_archive *archive, karst_error *error) {
    *archive = (ks_archive){.context = context, .modules = modules};
    if (source.in_memory) {
        if (!source.data && source.bytes) return KS_FAIL(error, KARST_ERR_ARGUMENT, "data is NULL");
        archive->name = "the save in memory";
        archive->data = source.data;
        archive->size = source.data ? source.bytes : 0;
    } else {
        KS_TRY(karst_input_open(context, source.path, &archive->input, error));
        archive->name = source.path;
        archive->size = karst_input_size(archive->input);
    }
    KS_TRY(read_header(archive, error));
    return read_index(archive, error);
}

void ks_archive_close(ks_archive *archive) {
    ks_free(archive->context, archive->packs);
    karst_input_close(archive->input);
}

karst_result ks_archive_fetch(const ks_archive *archive, size_t pack, ks_parcel *parcel,
                              karst_error *error) {
    parcel->pack = archive->packs[pack];
    parcel->stored = ks_stored_with_tag(archive->modules, parcel->pack.tag);
    const size_t bytes = parcel->pack.stored_bytes;
    if (!KS_RESERVE(archive->context, parcel->bytes, bytes + 1)) return KS_NO_MEMORY(error);
    return read_at(archive, parcel->pack.offset, parcel->bytes.items, bytes, error);
}

karst_result ks_archive_verdict(const ks_archive *archive, const ks_parcel *parcel,
                                karst_error *error) {
    if (parcel->result == KARST_OK) return KARST_OK;
    if (parcel->result == KARST_ERR_MEMORY) return KS_NO_MEMORY(error);
    const ks_pack *pack = &parcel->pack;
    const tag_text tag = text_of(pack->tag);
    return KS_FAIL(
        error, KARST_ERR_DAMAGED,
        "%s is damaged in a pack of %s (keys %d,%d,%d to %d,%d,%d; bytes %llu to %llu): %s",
        archive->name, parcel->stored ? parcel->stored->name : tag.text, pack->keys.min.x,
        pack->keys.min.y, pack->keys.min.z, pack->keys.max.x, pack->keys.max.y, pack->keys.max.z,
        (ull)pack->offset, (ull)(pack->offset + pack->stored_bytes - 1), parcel->fault);
}

karst_result ks_archive_read_block(const ks_archive *archive, uint32_t tag, ks_key key,
                                   const ks_block **block, karst_error *error) {
    *block = NULL;
    ks_batch batch;
    karst_result result =
        ks_batch_init(&batch, archive->context, false) ? KARST_OK : KS_NO_MEMORY(error);
    batch.count = 1;
    for (size_t i = 0; i < archive->header.pack_count && result == KARST_OK && !*block; i++) {
        if (archive->packs[i].tag != tag || !ks_span_holds(archive->packs[i].keys, key)) continue;
        ks_parcel *parcel = batch.parcels;
        result = ks_archive_fetch(archive, i, parcel, error);
        if (result != KARST_OK) break;
        ks_batch_decode(&batch);
        result = ks_archive_verdict(archive, parcel, error);
        for (size_t k = 0; k < parcel->items.count && result == KARST_OK && !*block; k++)
            if (ks_key_equal(parcel->items.items[k].key, key))
                *block = ks_block_retain(parcel->items.items[k].block);
        ks_parcel_drop_blocks(archive->context, parcel);
    }
    ks_batch_free(&batch);
    return result;
}

void ks_archive_list(const ks_archive *archive, karst_file_content_fn *list, void *user) {
    const ks_pack *pack = archive->packs, *end = pack + archive->header.pack_count;
    while (pack < end) {
        const uint32_t tag = pack->tag;
        const ks_stored *stored = ks_stored_with_tag(archive->modules, tag);
        karst_file_content content = {.name = stored ? stored->name : NULL};
        memcpy(content.tag, text_of(tag).text, sizeof content.tag);
        for (; pack < end && pack->tag == tag; pack++) {
            content.blocks += pack->block_count;
            content.stored_bytes += pack->stored_bytes + sizeof *pack;
            content.unpacked_bytes += pack->block_bytes;
        }
        list(user, &content);
    }
}
