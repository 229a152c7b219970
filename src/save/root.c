// root.c: reads the header of either format, and chooses between a file's two roots.
#include "save/root.h"

#include <string.h>

typedef unsigned long long ull;

static karst_result read_header(ks_archive *archive, karst_error *error) {
    ks_file_header *header = &archive->header;
    const char *name = archive->name;
    const ull size = archive->size;
    if (size == 0) return KS_ARCHIVE_DAMAGED(archive, error, "it is empty");
    KS_TRY(ks_archive_read(archive, 0, header,
                           size < sizeof *header ? (size_t)size : sizeof *header, error));
    if (memcmp(header->magic, KS_MAGIC, size < KS_MAGIC_BYTES ? (size_t)size : KS_MAGIC_BYTES) != 0)
        return KS_FAIL(error, KARST_ERR_DAMAGED,
                       "%s is not a karst world, or its first bytes are damaged", name);
    if (size < sizeof *header)
        return KS_ARCHIVE_DAMAGED(archive, error, "it is cut short inside its header");

    const bool newer = header->format > KARST_FILE_FORMAT;
    if (header->checksum != ks_checksum(header, offsetof(ks_file_header, checksum))) {
        if (!newer) return KS_ARCHIVE_DAMAGED(archive, error, "its header's checksum is wrong");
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
    if (header->format == 0 || header->kind == KARST_FILE_ANY)
        return KS_ARCHIVE_DAMAGED(archive, error, "its header holds impossible numbers");
    return KARST_OK;
}

// Format 1 has one root, which is part of its header.
static void split_format1_header(ks_archive *archive) {
    ks_file_header *header = &archive->header;
    ks_file_root *root = &archive->root;
    memcpy(root, header, sizeof *root);
    root->generation = 1;
    root->flags = root->ground_hash = 0;
    header->flags = header->slot_spacing = 0;
    header->base_ground_hash = header->reserved[0] = header->reserved[1] = 0;
}

static bool is_intact(const ks_file_root *root) {
    return root->checksum == ks_checksum(root, offsetof(ks_file_root, checksum));
}

static karst_result read_slots(const ks_archive *archive, ks_file_root slots[2],
                               karst_error *error) {
    const size_t spacing = archive->header.slot_spacing;
    if (archive->header.flags > KS_FILE_GROUND_ONLY || archive->header.reserved[0] ||
        archive->header.reserved[1])
        return KS_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s needs a newer karst: " KARST_VERSION " does not know its header's flags",
                       archive->name);
    if (spacing != KS_SLOT_SPACING_SMALL && spacing != KS_SLOT_SPACING_LARGE)
        return KS_ARCHIVE_DAMAGED(archive, error, "its header holds impossible numbers");
    if (archive->size < 3 * spacing)
        return KS_ARCHIVE_DAMAGED(archive, error, "it is cut short inside its header");

    // No checksum covers what lies between the slots, so it must be zeros.
    uint8_t head[3 * KS_SLOT_SPACING_LARGE];
    KS_TRY(ks_archive_read(archive, 0, head, 3 * spacing, error));
    static const uint8_t zeros[KS_SLOT_SPACING_LARGE];
    for (size_t at = 0; at < 3 * spacing; at += spacing)
        if (memcmp(head + at + sizeof *slots, zeros, spacing - sizeof *slots) != 0)
            return KS_ARCHIVE_DAMAGED(archive, error, "there are stray bytes in its header");
    memcpy(&slots[0], head + spacing, sizeof *slots);
    memcpy(&slots[1], head + 2 * spacing, sizeof *slots);
    return KARST_OK;
}

static karst_result choose_root(ks_archive *archive, karst_error *error) {
    ks_file_root slots[2];
    KS_TRY(read_slots(archive, slots, error));
    const bool first = is_intact(&slots[0]), second = is_intact(&slots[1]);
    const bool take_second = !first || (second && slots[1].generation > slots[0].generation);
    archive->root = slots[take_second];
    archive->slot = take_second;
    archive->has_torn_slot = !(first && second);

    // Only a save in place that was cut off leaves a slot torn. Anywhere else it is damage.
    const bool may_be_torn =
        (first || second) && (archive->root.flags & KS_ROOT_IN_PLACE ||
                              archive->header.slot_spacing == KS_SLOT_SPACING_LARGE);
    if (!(first && second) && !may_be_torn)
        return KS_ARCHIVE_DAMAGED(archive, error, "its root's checksum is wrong");
    if (archive->root.flags > (KS_ROOT_IN_PLACE | KS_ROOT_DERIVED))
        return KS_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "%s needs a newer karst: " KARST_VERSION " does not know its root's flags",
                       archive->name);
    return KARST_OK;
}

static karst_result check_length(const ks_archive *archive, karst_error *error) {
    const ks_file_root *root = &archive->root;
    if (root->pack_count > KS_MAX_PACKS || root->index_offset < ks_packs_start(&archive->header) ||
        root->index_offset > UINT64_MAX / 2)
        return KS_ARCHIVE_DAMAGED(archive, error, "its header holds impossible numbers");
    const ull size = archive->size, stated = ks_root_end(root);
    if (size < stated)
        return KS_FAIL(error, KARST_ERR_DAMAGED,
                       "%s is damaged: it is cut short, with %llu of its %llu bytes", archive->name,
                       size, stated);
    if (size > stated && !(root->flags & KS_ROOT_IN_PLACE))
        return KS_FAIL(error, KARST_ERR_DAMAGED, "%s is damaged: %llu bytes follow its end",
                       archive->name, size - stated);
    return KARST_OK;
}

karst_result ks_root_read(ks_archive *archive, karst_error *error) {
    KS_TRY(read_header(archive, error));
    if (archive->header.format == 1)
        split_format1_header(archive);
    else
        KS_TRY(choose_root(archive, error));
    return check_length(archive, error);
}
