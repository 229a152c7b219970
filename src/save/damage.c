// damage.c: one span for each channel is enough, since a false alarm only costs a read.
#include "save/damage.h"

void ks_damage_note(const ks_page *page) {
    ks_damage_log *log = (ks_damage_log *)ks_pager_spill(page->context);
    ks_mutex_lock(&log->mutex);
    log->keys[page->channel] = ks_span_join(log->keys[page->channel], page->summary.keys);
    ks_mutex_unlock(&log->mutex);
}

bool ks_damage_near(karst_context *context, ks_channel channel, ks_span keys) {
    if (!ks_pager_cap(context)) return false;
    ks_damage_log *log = (ks_damage_log *)ks_pager_spill(context);
    ks_mutex_lock(&log->mutex);
    const bool near = !ks_span_empty(ks_span_meet(log->keys[channel], keys));
    ks_mutex_unlock(&log->mutex);
    return near;
}
