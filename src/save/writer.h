// writer.h: a save that is under way: where its bytes go, and the packs that wait to be encoded.
#ifndef KS_WRITER_H
#define KS_WRITER_H

#include "save/archive.h"
#include "save/write.h"

typedef struct ks_writer {
    const ks_write_def *def;
    const karst_snapshot
        *snapshot; // The definition's, with the derived channels if they are wanted.
    karst_context *context;
    karst_result (*put)(struct ks_writer *w, const void *data, size_t bytes); // At `offset`.
    void *sink;
    uint64_t offset;
    const ks_archive *old; // When saving in place, the file whose packs may be named again.
    bool large, derived;   // Whether it gets pages, and the derived channels.
    bool salvages;         // Whether a page that cannot be read is written as a damaged one.
    KS_VEC(ks_pack) index;
    ks_batch batch;
    ks_page_entry **entries;  // For each job: where its pack is noted, or NULL for the index.
    uint64_t work, work_done; // In bytes of blocks.
    karst_result result;
    karst_error *error;
} ks_writer;

// Hashes the state, and decides `large` and `derived`. End it also after a failure.
karst_result ks_writer_begin(ks_writer *w, const ks_write_def *def, ks_file_root *root,
                             karst_error *error);
void ks_writer_end(ks_writer *w);

// Forgets what a failed attempt had written and queued.
void ks_writer_rewind(ks_writer *w);

karst_result ks_writer_append(ks_writer *w, const void *data, size_t bytes);

// Writes all packs and then the index, and notes that in `root`.
karst_result ks_writer_write(ks_writer *w, ks_file_root *root);

// Between writer.c and write_pages.c.

// The job that is being filled, which ks_writer_queue() then hands over.
static inline ks_pack_job *ks_writer_job(const ks_writer *w) {
    return &w->batch.jobs[w->batch.count];
}
karst_result ks_writer_queue(ks_writer *w, ks_page_entry *entry);
karst_result ks_writer_flush(ks_writer *w);

// Appends a pack's bytes, and gives it their offset.
karst_result ks_writer_place(ks_writer *w, ks_pack *pack, const void *bytes);

// Writes one channel as pages and directories, and gives the index's entry for it.
karst_result ks_write_pages(ks_writer *w, const ks_stored *stored, ks_pack *pack);

#endif
