// samples.h: writing boxes of 16-bit samples, from a caller's array or a clip.
#ifndef KS_VOLUME_SAMPLES_H
#define KS_VOLUME_SAMPLES_H

#include <karst/samples.h>

#include "tools/volume/edit.h"

karst_result ks_samples_write(karst_snapshot *draft, karst_sample_box box, const uint16_t *samples,
                              ks_tally *tally, karst_error *error);

// `def` has passed its table.
karst_result ks_samples_paste(karst_snapshot *draft, const karst_volume_clip *clip,
                              const karst_paste_volume_def *def, ks_tally *tally,
                              karst_error *error);

#endif
