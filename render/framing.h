// framing.h: chooses what a picture shows, and from where.
#ifndef KR_FRAMING_H
#define KR_FRAMING_H

#include "space.h"

typedef struct kr_framing {
    karst_camera camera;
    karst_box clip; // What the cut leaves.
    double base_m;
} kr_framing;

// Fails if the cut leaves nothing.
karst_result kr_framing_choose(const karst_snapshot *snapshot, const karst_picture_def *def,
                               kr_framing *framing, karst_error *error);

#endif
