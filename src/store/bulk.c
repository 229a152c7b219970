// bulk.c: see bulk.h.
#include "store/bulk.h"

#define STEPS_A_REPORT 256

static void add_pages(const ks_tree *branch, ks_span keys, ks_summary *sum) {
    const ks_span bounds = ks_tree_bounds(branch);
    if (ks_span_empty(ks_span_meet(bounds, keys))) return;
    if ((ks_span_holds(keys, bounds.min) && ks_span_holds(keys, bounds.max)) ||
        ks_tree_fits_page(branch)) {
        const ks_summary part = ks_tree_summary(branch);
        ks_summary_add(sum, &part);
        return;
    }
    const ks_tree *children[64];
    const int32_t count = ks_tree_children(branch, children);
    for (int32_t i = 0; i < count; i++) add_pages(children[i], keys, sum);
}

ks_summary ks_pages_summary(const ks_tree *tree, ks_span keys) {
    ks_summary sum = {.keys = ks_span_none()};
    if (tree) add_pages(tree, keys, &sum);
    return sum;
}

bool ks_bulk_step(karst_snapshot *draft, karst_owner owner, uint64_t step, uint64_t steps) {
    const char *task = owner == KARST_OWNER_PLANTS ? "Rewriting plants" : "Rewriting volume edits";
    return ks_spill_owned(draft, owner) &&
           ((step + 1) % STEPS_A_REPORT ||
            ks_draft_goes_on(draft, task, (double)step / (double)(steps > step ? steps : step)));
}

typedef struct bulk {
    karst_snapshot *draft;
    karst_owner owner;
    ks_tree *tree;
    ks_span keys;
    ks_visit_fn *visit;
    void *user;
    uint64_t step, steps;
} bulk;

static bool visit_and_step(void *user, ks_key key, const ks_block *block) {
    bulk *s = user;
    const ks_scope scope = ks_scope_open(s->draft->context);
    const bool goes_on = s->visit(s->user, key, block);
    if (!ks_scope_close(&scope) || !goes_on) return false;

    // Only an edit that is long and watched is worth measuring.
    if (s->step + 1 == STEPS_A_REPORT && s->draft->watch)
        s->steps = ks_pages_summary(s->tree, s->keys).blocks;
    return ks_bulk_step(s->draft, s->owner, s->step++, s->steps);
}

bool ks_bulk_visit(karst_snapshot *draft, ks_channel channel, ks_span keys, ks_visit_fn *visit,
                   void *user) {
    bulk s = {.draft = draft,
              .owner = ks_channel_owner(channel),
              .tree = ks_tree_retain(draft->trees[channel]),
              .keys = keys,
              .visit = visit,
              .user = user};
    const bool done = ks_tree_scan(s.tree, keys, visit_and_step, &s);
    ks_tree_release(draft->context, s.tree);
    return done;
}
