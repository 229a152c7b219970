// directory.c: each child is narrower than its parent and their sums are the parent's, so a walk
// ends, and costs no more than the root claims.
#include "save/directory.h"

#include <string.h>

#include "save/compress.h"

#define MOST_BLOCKS ((uint64_t)1 << 40) // So that no sum can overflow.
#define MOST_BYTES ((uint64_t)1 << 50)
#define FURTHEST_KEY (1 << 24)

typedef unsigned long long ull;

static bool sizes_fit(const ks_pack *pack, const ks_stored *stored, bool is_page) {
    const uint64_t count = pack->block_count, slack = stored->codec ? stored->codec->slack : 0;
    if (count == 0 || count > KS_PAGE_BLOCKS || ks_span_empty(pack->keys)) return false;
    if (pack->block_bytes > count * ks_largest_block(stored)) return false;
    if (is_page && ks_span_is_leaf(pack->keys)) {
        if (count > 64) return false;
    } else if (is_page ? pack->block_bytes > KS_PAGE_BYTES
                       : count > 1 && pack->block_bytes > KS_PACK_LIMIT) {
        return false;
    }
    const uint64_t least = sizeof(uint32_t) + 4 * count + (pack->coding ? 0 : pack->block_bytes);
    const uint64_t most = sizeof(uint32_t) + count * (KS_LISTING_BYTES + slack) + pack->block_bytes;
    if (pack->payload_bytes < least || pack->payload_bytes > most) return false;
    if (pack->compression == KS_COMPRESSION_NONE) return pack->stored_bytes == pack->payload_bytes;
    return pack->stored_bytes <= ks_compress_bound(pack->payload_bytes) &&
           pack->payload_bytes <= ks_decompress_bound(pack->stored_bytes);
}

karst_result ks_pack_check(const char *name, const ks_pack *pack, const ks_stored *stored,
                           bool is_page, karst_error *error) {
    if (pack->flags > KS_PACK_OPTIONAL || pack->reserved ||
        pack->compression > KS_COMPRESSION_ZSTD ||
        pack->coding > (stored->codec ? KS_CODING_OWN : KS_CODING_NONE))
        return KS_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s needs a newer karst: " KARST_VERSION
                       " does not know how its %s are packed",
                       name, stored->name);
    if (!KS_HAVE_ZSTD && pack->compression == KS_COMPRESSION_ZSTD)
        return KS_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s has %s that are compressed with zstd, which this build of karst lacks",
                       name, stored->name);
    if (!sizes_fit(pack, stored, is_page))
        return KS_FAIL(error, KARST_ERR_DAMAGED,
                       "%s is damaged: its index claims %s that its bytes cannot hold", name,
                       stored->name);
    return KARST_OK;
}

karst_result ks_pack_damaged(const char *name, const ks_pack *pack, const char *contents,
                             const char *fault, karst_error *error) {
    return KS_FAIL(
        error, KARST_ERR_DAMAGED,
        "%s is damaged in a %s of %s (keys %d,%d,%d to %d,%d,%d; bytes %llu to %llu): %s", name,
        ks_is_directory(pack) ? "directory" : "pack", contents, pack->keys.min.x, pack->keys.min.y,
        pack->keys.min.z, pack->keys.max.x, pack->keys.max.y, pack->keys.max.z, (ull)pack->offset,
        (ull)(pack->offset + pack->stored_bytes - 1), fault);
}

static bool is_directory_shaped(const ks_pack *pack) {
    return pack->block_count >= 1 && pack->block_count <= 64 && !pack->block_bytes &&
           !pack->coding && !pack->compression && !pack->reserved &&
           pack->payload_bytes == pack->stored_bytes &&
           pack->stored_bytes == pack->block_count * sizeof(ks_page_entry);
}

// A tree's bounds are used before any block of it has been checked. A y is a place only for bricks.
static bool is_within_reach(ks_span keys, ks_channel channel) {
    const int32_t up = ks_channel_paging(channel) == KS_PAGED_BRICKS ? FURTHEST_KEY : INT32_MAX;
    const ks_span reach = {{-FURTHEST_KEY, -up - 1, -FURTHEST_KEY},
                           {FURTHEST_KEY, up, FURTHEST_KEY}};
    return ks_span_holds(reach, keys.min) && ks_span_holds(reach, keys.max);
}

static bool is_possible(ks_page_bytes bytes, const ks_page_entry *entry, const ks_stored *stored) {
    const ks_pack *pack = &entry->pack;
    if (pack->tag != stored->tag || ks_span_empty(pack->keys) ||
        !is_within_reach(pack->keys, stored->channel) || !entry->hash || !entry->layers ||
        !entry->blocks || entry->blocks > MOST_BLOCKS || entry->bytes > MOST_BYTES ||
        entry->stored_bytes > bytes.end || pack->offset < bytes.start || pack->offset > bytes.end ||
        pack->stored_bytes > bytes.end - pack->offset)
        return false;
    if (!ks_is_directory(pack))
        return entry->blocks == pack->block_count && entry->bytes == pack->block_bytes &&
               entry->stored_bytes == pack->stored_bytes;
    return is_directory_shaped(pack) && pack->block_count >= 2 && !ks_span_is_leaf(pack->keys) &&
           (entry->blocks > KS_PAGE_BLOCKS || entry->bytes > KS_PAGE_BYTES);
}

static karst_result read_entries(ks_page_bytes bytes, const ks_pack *pack, const ks_stored *stored,
                                 ks_page_entry *entries, karst_error *error) {
    KS_TRY(bytes.read(bytes.file, pack->offset, entries, pack->stored_bytes, error));
    if (ks_checksum(entries, pack->stored_bytes) != pack->checksum)
        return ks_pack_damaged(bytes.name, pack, stored->name, "its checksum is wrong", error);
    for (uint32_t i = 0; i < pack->block_count; i++) {
        if (!is_possible(bytes, &entries[i], stored))
            return ks_pack_damaged(bytes.name, pack, stored->name, "an entry is impossible", error);
        if (!ks_is_directory(&entries[i].pack))
            KS_TRY(ks_pack_check(bytes.name, &entries[i].pack, stored, true, error));
    }
    return KARST_OK;
}

karst_result ks_directory_read_root(ks_page_bytes bytes, const ks_pack *pack,
                                    const ks_stored *stored, ks_page_entry *root,
                                    karst_error *error) {
    if (!is_directory_shaped(pack) || pack->block_count != 1)
        return ks_pack_damaged(bytes.name, pack, stored->name, "its sizes are impossible", error);
    return read_entries(bytes, pack, stored, root, error);
}

karst_result ks_directory_read(ks_page_bytes bytes, const ks_page_entry *parent,
                               const ks_stored *stored, ks_page_entry children[64],
                               karst_error *error) {
    const ks_pack *pack = &parent->pack;
    KS_TRY(read_entries(bytes, pack, stored, children, error));
    ks_summary sum = {.keys = ks_span_none(), .hash = parent->hash};
    uint64_t stored_bytes = pack->stored_bytes;
    bool narrower = true;
    for (uint32_t i = 0; i < pack->block_count; i++) {
        const ks_summary part = ks_entry_summary(&children[i]);
        ks_summary_add(&sum, &part);
        stored_bytes += children[i].stored_bytes;
        narrower &= !ks_spans_share_branch(part.keys, pack->keys);
    }
    const ks_summary stated = ks_entry_summary(parent);
    if (narrower && stored_bytes == parent->stored_bytes && ks_summary_equal(&sum, &stated))
        return KARST_OK;
    return ks_pack_damaged(bytes.name, pack, stored->name, "its entries do not add up", error);
}
