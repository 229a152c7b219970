// crumbs.h: clears the few samples that a dig leaves attached to nothing.
#ifndef KS_VOLUME_CRUMBS_H
#define KS_VOLUME_CRUMBS_H

#include "tools/volume/edit.h"

#define KS_MAX_CRUMB 64 // Samples.

void ks_pieces_find(const karst_context *context, ks_key key, const uint8_t *values,
                    int32_t crumb_samples, ks_pieces *pieces);

// Clears the crumbs that reach into the brush's ramp, but none that holds a locked sample.
karst_result ks_crumbs_clear(karst_snapshot *draft, ks_crumbs *crumbs, const ks_shape *brush,
                             bool force, ks_tally *tally, karst_error *error);

#endif
