// bulk.h: work on any number of a tree's blocks, in little memory.
#ifndef KS_BULK_H
#define KS_BULK_H

#include "store/pager.h"
#include "store/spill.h"

// Sums up the pages whose keys meet a span, and so also some blocks around it. It reads none of
// them, and gives the same whether or not the tree is in a file. The hash is left out.
ks_summary ks_pages_summary(const ks_tree *tree, ks_span keys);

// Between two steps of a long edit of the bricks or of the plants: spills what is due, and every so
// many steps reports its progress. False as ks_draft_goes_on is.
bool ks_bulk_step(karst_snapshot *draft, karst_owner owner, uint64_t step, uint64_t steps);

// Visits a channel's blocks as they are now, with such a step after each, while `visit` writes to
// the draft.
bool ks_bulk_visit(karst_snapshot *draft, ks_channel channel, ks_span keys, ks_visit_fn *visit,
                   void *user);

#endif
