// reshape.h: gives a landscape another layout, and carries its layers, mask and splines over.
#ifndef KS_RESHAPE_H
#define KS_RESHAPE_H

#include "land/plane.h"

// New vertices repeat the nearest old one, and new quads count as deleted.
karst_result ks_reshape_extent(karst_snapshot *draft, karst_rect vertices, karst_error *error);

// These three are as the public calls in manage.h.
karst_result ks_reshape_resample(karst_snapshot *draft, int32_t width, int32_t height,
                                 karst_error *error);
karst_result ks_reshape_range(karst_snapshot *draft, double low, double high, uint64_t *clamped,
                              karst_error *error);
karst_result ks_reshape_origin(karst_snapshot *draft, double x, double z, karst_error *error);

#endif
