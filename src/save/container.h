// container.h: the layout of a file, which docs/file-format.md specifies.
// A header, two slots for a root, packs, and the index of the packs that the root points to.
#ifndef KS_CONTAINER_H
#define KS_CONTAINER_H

#include <karst/save.h>

#include "store/module.h"
#include "store/pager.h"

#define KS_MAGIC "\x89KARST\r\n"
#define KS_MAGIC_BYTES 8

// A pack holds blocks of one tag that are neighbours in tree order, compressed together. The
// writer closes it at KS_PAGE_BYTES; only one block, or a leaf's page, may pass KS_PACK_LIMIT.
#define KS_PACK_LIMIT (1U << 20)
#define KS_MAX_PACKS (1U << 22)
#define KS_MAX_UNKNOWN_BYTES (1U << 29)
#define KS_LISTING_BYTES 25 // The most that one block takes of its pack's list: five varints.

// The slots lie this far from the header and from each other. A world that is large enough to be
// worth saving in place has each in a disk page of its own, so that a torn write harms only one.
#define KS_SLOT_SPACING_SMALL 64U
#define KS_SLOT_SPACING_LARGE 4096U

// By the weight of its blocks: from the first size a world file has pages, and from the second it
// also has the derived channels, so that opening it need not read them all. So has one with very
// many blocks, such as a wide plain: it weighs little, but takes as long to read.
#define KS_LARGE_WORLD_BYTES (1U << 20)
#define KS_DERIVED_WORLD_BYTES (8U << 20)
#define KS_DERIVED_WORLD_BLOCKS (1U << 14)

#define KS_MAX_RECORD_BYTES 65536U // However a later karst lengthens one.

enum { KS_FILE_GROUND_ONLY = 1 };

// What never changes in a file.
typedef struct ks_file_header {
    char magic[KS_MAGIC_BYTES];
    uint32_t format;
    uint32_t kind; // karst_file_kind.
    uint32_t flags, slot_spacing;
    uint64_t base_hash, base_ground_hash;
    uint64_t reserved[2];
    uint64_t checksum; // Of the bytes before it.
} ks_file_header;

enum { KS_ROOT_IN_PLACE = 1, KS_ROOT_DERIVED = 2 };

// One saved state. Format 1 has no slots: its header has the last four fields and `hash` at these
// same offsets.
typedef struct ks_file_root {
    uint64_t generation, flags;
    uint64_t hash, ground_hash;
    uint64_t index_offset, pack_count;
    uint64_t index_checksum;
    uint64_t checksum; // Of the bytes before it.
} ks_file_root;

enum { KS_PACK_OPTIONAL = 1, KS_PACK_DIRECTORY = 2 };
enum { KS_CODING_NONE, KS_CODING_OWN }; // Whether blocks went through their tag's ks_codec.
enum { KS_COMPRESSION_NONE, KS_COMPRESSION_ZSTD };

// An entry of the index.
typedef struct ks_pack {
    uint32_t tag;
    uint8_t flags, coding, compression, reserved;
    uint32_t block_count;
    uint32_t block_bytes;   // The sum of its blocks' sizes.
    uint32_t payload_bytes; // Before compression.
    uint32_t stored_bytes;
    ks_span keys;
    uint64_t offset;
    uint64_t checksum; // Of the stored bytes.
} ks_pack;

// One branch of a channel's tree: a page, or a directory. A directory's bytes are an entry for each
// child, and its `block_count` counts those. The index names a directory of the root alone.
typedef struct ks_page_entry {
    ks_pack pack;
    uint64_t stored_bytes;                // Of the pack and all below it.
    uint64_t hash, layers, blocks, bytes; // With the pack's keys, a ks_summary.
} ks_page_entry;

static inline ks_summary ks_entry_summary(const ks_page_entry *entry) {
    return (ks_summary){entry->pack.keys, entry->hash, entry->layers, entry->blocks, entry->bytes};
}

static inline bool ks_is_directory(const ks_pack *pack) {
    return pack->flags == KS_PACK_DIRECTORY;
}

_Static_assert(sizeof(ks_page_entry) == 104, "it is written as it is");
_Static_assert(sizeof(ks_file_header) == 64 && sizeof(ks_file_root) == 64 && sizeof(ks_pack) == 64,
               "these are written as they are");

// One block of a pack. In a change file, no block means that the key is erased.
typedef struct ks_keyed_block {
    ks_key key;
    const ks_block *block;
} ks_keyed_block;

typedef KS_VEC(uint8_t) ks_bytes;

static inline uint64_t ks_checksum(const void *data, size_t bytes) {
    return ks_hash_bytes(data, bytes, 0);
}

// Tells a saved state from any other, however often its root has been written. Never 0.
static inline uint64_t ks_file_stamp(const ks_file_header *header, const ks_file_root *root) {
    const size_t bytes = offsetof(ks_file_root, checksum) - offsetof(ks_file_root, hash);
    return ks_hash_bytes((const uint8_t *)root + offsetof(ks_file_root, hash), bytes,
                         header->checksum) |
           1;
}

static inline uint64_t ks_root_end(const ks_file_root *root) {
    return root->index_offset + root->pack_count * sizeof(ks_pack);
}

static inline void ks_root_seal(ks_file_root *root) {
    root->checksum = ks_checksum(root, offsetof(ks_file_root, checksum));
}

static inline uint64_t ks_packs_start(const ks_file_header *header) {
    return header->format == 1 ? sizeof *header : 3 * (uint64_t)header->slot_spacing;
}

// The most that a file may claim for one block of a channel.
static inline uint32_t ks_largest_block(const ks_stored *stored) {
    return ks_channel_record_bytes(stored->channel) ? KS_MAX_RECORD_BYTES : stored->max_size;
}

// The channel with this tag, or NULL. These find derived ones too.
const ks_stored *ks_stored_of(ks_modules modules, ks_channel channel);
const ks_stored *ks_stored_with_tag(ks_modules modules, uint32_t tag);

// KS_UNKNOWN keeps the optional packs of a newer karst: key (i, 0, 0) holds the i-th one's ks_pack,
// with an offset of 0, and then its stored bytes.
bool ks_unknown_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block);

#endif
