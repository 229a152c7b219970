// damage.h: remembers where a context has met pages that it could not read, so that a save in place
// does not take those of the old file on trust.
#ifndef KS_DAMAGE_H
#define KS_DAMAGE_H

#include "store/pager.h"

// Starts a capped context's spill, which is all that the saver keeps for a context.
typedef struct ks_damage_log {
    ks_spill spill;
    ks_mutex mutex;
    ks_span keys[KS_CHANNEL_COUNT]; // Each holds all such pages of its channel.
} ks_damage_log;

void ks_damage_note(const ks_page *page);

// Whether some keys may include those of such a page. It does not say of which file.
bool ks_damage_near(karst_context *context, ks_channel channel, ks_span keys);

#endif
