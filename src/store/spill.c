// spill.c: finds the pages of a tree that are in memory alone, and swaps them for stubs.
#include "store/spill.h"

#include "store/branch.h"

#define BATCH 16
#define SHARE 16 // One channel's edited pages may take this part of the cap.
#define LEAST_DUE                                                                                  \
    (256 << 10) // Or an edit would write and read the page it works on for each block.

typedef struct spilling {
    karst_snapshot *draft;
    ks_channel channel;
    const ks_tree *batch[BATCH];
    size_t count;
    size_t wanted, found; // In bytes.
    karst_result result;
    karst_error error;
} spilling;

static void write_batch(spilling *s) {
    karst_context *context = s->draft->context;
    ks_spill *spill = ks_pager_spill(context);
    ks_tree *stubs[BATCH];
    const size_t count = s->count;
    s->count = 0;
    if (!count || s->result != KARST_OK) return;
    s->result = spill->write(spill, s->channel, s->batch, count, stubs, &s->error);
    const bool written = s->result == KARST_OK;
    for (size_t i = 0; written && i < count; i++)
        if (!ks_tree_replace(context, ks_channel_owner(s->channel), &s->draft->trees[s->channel],
                             stubs[i]))
            s->result = KS_NO_MEMORY(&s->error);
}

// The branch of `tree` that lies where `branch` does, as far as it is in memory.
static const ks_tree *counterpart(const ks_tree *tree, const ks_tree *branch) {
    while (tree && !is_stub(tree) && tree->shift > branch->shift && covers(tree, branch->base))
        tree = child_at(tree, bit_of(tree, branch->base));
    return tree;
}

// With `settled`, only the pages that it has too: those that the last edit left alone.
static void gather(spilling *s, const ks_tree *branch, const ks_tree *settled) {
    if (is_stub(branch) || s->found >= s->wanted || s->result != KARST_OK) return;
    if (!ks_tree_fits_page(branch)) {
        for (int32_t i = 0; i < ks_popcount(branch->mask); i++)
            gather(s, branch->children[i], settled);
        return;
    }
    if (settled && counterpart(settled, branch) != branch) return;
    if (ks_pager_holds(s->draft->context, s->channel, ks_tree_bounds(branch))) return;
    s->found += ks_tree_bytes_apart(branch, NULL);
    s->batch[s->count++] = branch;
    if (s->count == BATCH) write_batch(s);
}

static void spill_pages(spilling *s, const ks_tree *settled) {
    ks_tree *tree = ks_tree_retain(s->draft->trees[s->channel]);
    if (tree) gather(s, tree, settled);
    write_batch(s);
    ks_tree_release(s->draft->context, tree);
}

static size_t allowance(const karst_snapshot *draft) {
    return ks_pager_cap(draft->context) / SHARE;
}

bool ks_spill_if_due(karst_snapshot *draft, ks_channel channel) {
    const size_t unspilled = draft->unspilled[channel];
    if (!draft->capped || unspilled <= LEAST_DUE || unspilled <= allowance(draft)) return true;
    spilling s = {.draft = draft, .channel = channel, .wanted = SIZE_MAX};
    spill_pages(&s, NULL);
    draft->unspilled[channel] = 0;
    if (s.result != KARST_OK) ks_read_failed(draft->context, &s.error);
    return s.result == KARST_OK;
}

bool ks_spill_owned(karst_snapshot *draft, karst_owner owner) {
    if (!draft->capped) return true;
    const size_t due = 2 * allowance(draft);
    for (int32_t i = 0; i < KS_CHANNEL_COUNT; i++)
        if (draft->unspilled[i] > due && ks_channel_owner((ks_channel)i) == owner &&
            !ks_spill_if_due(draft, (ks_channel)i))
            return false;
    return true;
}

void ks_spill_after_edit(const karst_snapshot *before, karst_snapshot *draft) {
    if (!draft->capped) return;
    const size_t allowed = allowance(draft);
    for (int32_t channel = 0; channel < KS_CHANNEL_COUNT; channel++) {
        size_t *unspilled = &draft->unspilled[channel];
        if (*unspilled <= allowed) continue;
        const ks_scope scope = ks_scope_open(draft->context);
        spilling s = {
            .draft = draft, .channel = (ks_channel)channel, .wanted = *unspilled - allowed};

        // The ground that was just edited will likely be edited again, so it goes last.
        if (before->trees[channel]) spill_pages(&s, before->trees[channel]);
        if (s.found < s.wanted && s.wanted - s.found > allowed) spill_pages(&s, NULL);
        *unspilled = s.found < s.wanted || s.found > *unspilled || s.result != KARST_OK
                         ? 0
                         : *unspilled - s.found;
        ks_scope_forgive(&scope);
        if (s.result != KARST_OK && s.result != KARST_ERR_MEMORY)
            karst_context_note(draft->context, "edits stay in memory, past its cap: %s",
                               s.error.message);
    }
}
