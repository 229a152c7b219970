// write_pages.c: writes a tree as its pages, each directory after its children. A page that is
// still in a file is copied as it is, and one that the old file has is only named,
// unless it is known to be damaged there and the world has a sound copy.
#include <string.h>

#include "save/damage.h"
#include "save/page_file.h"
#include "save/writer.h"

// A branch of the tree, with the old file's entries for that part of space.
typedef struct level {
    const ks_tree *children[64];
    ks_page_entry entries[64], old[64];
    uint32_t old_count;
    ks_page_entry same; // The old entry for the branch itself, or zeros.
    bool suspect;       // Whether a page of that part has failed to be read.
} level;

static karst_result place_directory(ks_writer *w, const ks_stored *stored,
                                    const ks_page_entry *entries, uint32_t count, ks_pack *pack) {
    const uint32_t bytes = count * (uint32_t)sizeof *entries;
    *pack = (ks_pack){.tag = stored->tag,
                      .flags = KS_PACK_DIRECTORY,
                      .block_count = count,
                      .payload_bytes = bytes,
                      .stored_bytes = bytes,
                      .keys = ks_span_none(),
                      .checksum = ks_checksum(entries, bytes)};
    for (uint32_t i = 0; i < count; i++)
        pack->keys = ks_span_join(pack->keys, entries[i].pack.keys);
    return ks_writer_place(w, pack, entries);
}

// The entry that lies over a span or under it, or NULL.
static const ks_page_entry *old_at(const level *l, ks_span keys) {
    for (uint32_t i = 0; i < l->old_count; i++)
        if (ks_span_lies_below(keys, l->old[i].pack.keys) ||
            ks_span_lies_below(l->old[i].pack.keys, keys))
            return &l->old[i];
    return NULL;
}

static bool is_same(const ks_page_entry *old, const ks_summary *sum) {
    const ks_summary had = ks_entry_summary(old);
    return ks_summary_equal(&had, sum);
}

// Goes down the old file's directories, to the entry that is the same as a branch or to those
// that lie under it. What lies under a damaged one is lacking.
static karst_result find_old(const ks_writer *w, const ks_stored *stored, const ks_summary *sum,
                             const ks_page_entry *old, level *l) {
    l->same = (ks_page_entry){.hash = 0};
    l->old_count = 0;
    l->suspect = old && ks_damage_near(w->context, stored->channel, sum->keys);
    while (old) {
        const ks_page_entry above = *old;
        l->old[0] = above;
        l->old_count = 1;
        if (is_same(&above, sum)) l->same = above;
        if ((l->same.blocks && !l->suspect) || !ks_is_directory(&above.pack) ||
            !ks_span_lies_below(sum->keys, above.pack.keys))
            break;
        karst_error cause;
        const karst_result result =
            ks_directory_read(ks_archive_pages(w->old), &above, stored, l->old, &cause);
        l->old_count = result == KARST_OK ? above.pack.block_count : 0;
        if (result == KARST_ERR_DAMAGED || (result == KARST_ERR_IO && l->suspect)) break;
        if (result != KARST_OK) return karst_error_set(w->error, result, "%s", cause.message);
        old = ks_spans_share_branch(sum->keys, above.pack.keys) ? NULL : old_at(l, sum->keys);
    }
    return KARST_OK;
}

static bool go_on(void *user, ks_key key, const ks_block *block) {
    (void)user, (void)key, (void)block;
    return true;
}

// Whether writing a branch might mend the old file's copy: that is not known to be sound, and the
// world's can be read.
static karst_result find_if_mends(ks_writer *w, const ks_tree *branch, level *l, bool *mends) {
    const ks_pack *old = &l->same.pack;
    *mends = false;
    if (!ks_is_directory(old)) {
        KS_TRY(ks_writer_flush(w));
        ks_bytes *bytes = &ks_writer_job(w)->bytes;
        if (!KS_RESERVE(w->context, *bytes, old->stored_bytes)) return KS_NO_MEMORY(w->error);
        if (ks_archive_read(w->old, old->offset, bytes->items, old->stored_bytes, NULL) ==
                KARST_OK &&
            ks_checksum(bytes->items, old->stored_bytes) == old->checksum)
            return KARST_OK;
    }
    const ks_scope scope = ks_scope_open(w->context);
    if (ks_is_directory(old))
        ks_tree_children(branch, l->children);
    else
        ks_tree_scan(branch, ks_span_all(), go_on, NULL);
    *mends = !ks_scope_failed(&scope);
    ks_scope_forgive(&scope);
    return KARST_OK;
}

// After a stub has failed to be read: if the save may go on, it keeps the stub's entry over zeros.
// The entry's checksum refuses those, and its hash keeps the world's.
static karst_result write_gap(ks_writer *w, const ks_page *page, const karst_error *cause,
                              ks_page_entry *entry) {
    if (!w->salvages || !page || (cause->code != KARST_ERR_DAMAGED && cause->code != KARST_ERR_IO))
        return karst_error_set(w->error, cause->code, "%s", cause->message);
    karst_context_note(w->context, "left out of the save: %s", cause->message);
    *entry = ks_entry_of_page(page);
    entry->stored_bytes = entry->pack.stored_bytes;
    w->work_done += entry->bytes;
    KS_TRY(ks_writer_flush(w));
    ks_bytes *zeros = &ks_writer_job(w)->bytes;
    if (!KS_RESERVE(w->context, *zeros, entry->pack.stored_bytes)) return KS_NO_MEMORY(w->error);
    memset(zeros->items, 0, entry->pack.stored_bytes);
    return ks_writer_place(w, &entry->pack, zeros->items);
}

static karst_result write_page(ks_writer *w, const ks_stored *stored, const ks_tree *branch,
                               const ks_summary *sum, ks_page_entry *entry) {
    const ks_page *page = ks_tree_page(branch);
    if (!page) {
        KS_TRY(ks_pack_job_fill(w->context, ks_writer_job(w), stored, branch, sum, w->error));
        return ks_writer_queue(w, entry);
    }
    KS_TRY(ks_writer_flush(w));
    ks_pack_job *job = ks_writer_job(w);
    karst_error cause;
    if (ks_page_fetch(page, job, &cause) != KARST_OK) return write_gap(w, page, &cause, entry);
    KS_TRY(ks_writer_place(w, &job->pack, job->bytes.items));
    entry->pack = job->pack;
    entry->stored_bytes = job->pack.stored_bytes;
    w->work_done += sum->bytes;
    return KARST_OK;
}

static karst_result write_branch(ks_writer *w, const ks_stored *stored, const ks_tree *branch,
                                 const ks_page_entry *old, ks_page_entry *entry);

static karst_result write_directory(ks_writer *w, const ks_stored *stored, const ks_tree *branch,
                                    level *l, ks_page_entry *entry) {
    const ks_scope scope = ks_scope_open(w->context);
    const uint32_t count = (uint32_t)ks_tree_children(branch, l->children);
    karst_error cause;
    if (ks_scope_end(&scope, KARST_OK, &cause) != KARST_OK)
        return write_gap(w, ks_tree_page(branch), &cause, entry);
    for (uint32_t i = 0; i < count; i++) {
        const ks_page_entry *old = l->old_count ? old_at(l, ks_tree_bounds(l->children[i])) : NULL;
        KS_TRY(write_branch(w, stored, l->children[i], old, &l->entries[i]));
    }
    KS_TRY(ks_writer_flush(w));
    KS_TRY(place_directory(w, stored, l->entries, count, &entry->pack));
    entry->stored_bytes = entry->pack.stored_bytes;
    for (uint32_t i = 0; i < count; i++) entry->stored_bytes += l->entries[i].stored_bytes;
    return KARST_OK;
}

// A page's entry is whole only after the next flush.
static karst_result write_branch(ks_writer *w, const ks_stored *stored, const ks_tree *branch,
                                 const ks_page_entry *old, ks_page_entry *entry) {
    const ks_summary sum = ks_tree_summary(branch);
    *entry = (ks_page_entry){
        .hash = sum.hash, .layers = sum.layers, .blocks = sum.blocks, .bytes = sum.bytes};
    const bool is_page = ks_tree_fits_page(branch);
    if (is_page && !old) return write_page(w, stored, branch, &sum, entry);

    level *l = ks_alloc(w->context, KARST_OWNER_SCRATCH, 1, sizeof *l);
    if (!l) return KS_NO_MEMORY(w->error);
    bool mends = false;
    karst_result result = find_old(w, stored, &sum, old, l);
    if (result == KARST_OK && l->same.blocks && l->suspect)
        result = find_if_mends(w, branch, l, &mends);
    if (result == KARST_OK && l->same.blocks && !mends) {
        *entry = l->same;
        w->work_done += sum.bytes;
    } else if (result == KARST_OK) {
        // What cannot be mended stays damaged, and must not keep the work from being saved.
        const bool salvaged = w->salvages;
        w->salvages |= mends;
        result = is_page ? write_page(w, stored, branch, &sum, entry)
                         : write_directory(w, stored, branch, l, entry);
        w->salvages = salvaged;
    }
    ks_free(w->context, l);
    return result;
}

karst_result ks_write_pages(ks_writer *w, const ks_stored *stored, ks_pack *pack) {
    const ks_page_entry *old =
        w->old && w->old->trees[stored->channel].blocks ? &w->old->trees[stored->channel] : NULL;
    ks_page_entry root;
    KS_TRY(write_branch(w, stored, w->snapshot->trees[stored->channel], old, &root));
    KS_TRY(ks_writer_flush(w));
    for (size_t i = 0; old && old->pack.offset == root.pack.offset && i < w->old->root.pack_count;
         i++) {
        *pack = w->old->packs[i];
        if (pack->tag == stored->tag && ks_is_directory(pack)) return KARST_OK;
    }
    return place_directory(w, stored, &root, 1, pack);
}
