// spill.h: keeps the edited pages of a draft within the cap, by writing them to a scratch file.
// Spilling a channel changes no state, but ends all that was borrowed from that channel of the
// draft.
#ifndef KS_SPILL_H
#define KS_SPILL_H

#include "store/snapshot.h"

// Long edits call this between their steps. It does nothing unless the draft is capped and much of
// the channel has been written. False after a failure, which is recorded as a read's is.
bool ks_spill_if_due(karst_snapshot *draft, ks_channel channel);

// The same for the channels of the bricks, or of the plants. It waits for more than a commit leaves
// behind, so a small edit may call it too.
bool ks_spill_owned(karst_snapshot *draft, karst_owner owner);

// The same for all channels, at the end of an edit of `before`. It writes little more than the edit
// did, so that a game sees no long pause, and a failure only leaves the pages in memory.
void ks_spill_after_edit(const karst_snapshot *before, karst_snapshot *draft);

#endif
