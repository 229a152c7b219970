// follow.h: keeps plants on the ground as it is edited.
#ifndef KS_FOLLOW_H
#define KS_FOLLOW_H

#include "store/snapshot.h"

// Moves or removes the plants whose ground differs between `before` and the draft.
karst_result ks_plants_follow(const karst_snapshot *before, karst_snapshot *draft,
                              karst_error *error);

#endif
