// scenery.h: fills a renderer with all that one picture needs.
#ifndef KR_SCENERY_H
#define KR_SCENERY_H

#include "framing.h"

karst_result kr_scenery_load(karst_renderer *renderer, const karst_snapshot *snapshot,
                             const karst_picture_def *def, const kr_framing *framing,
                             karst_error *error);

#endif
