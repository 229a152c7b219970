// base.h: replaces parts of the base heightmap and its paint, within the selected components.
#ifndef KS_BASE_WRITE_H
#define KS_BASE_WRITE_H

#include "land/plane.h"

// As the public calls of the same names in landscape.h. Rectangles and arrays have been checked,
// but for those of weights.
karst_result ks_base_write_heights(karst_snapshot *draft, karst_rect rect, const uint16_t *heights,
                                   karst_error *error);
karst_result ks_base_write_weights(karst_snapshot *draft, karst_rect rect, const int32_t *materials,
                                   const uint8_t *const *weights, size_t count, karst_error *error);
karst_result ks_base_paint_default(karst_snapshot *draft, karst_error *error);
karst_result ks_base_write_holes(karst_snapshot *draft, karst_rect quads, const uint8_t *holes,
                                 karst_error *error);

void ks_base_read_heights(const karst_snapshot *snapshot, karst_rect rect, uint16_t *heights);

// Makes KS_HEIGHTS and KS_WEIGHTS the base, and drops the copies of it and the splines' tiles, so
// that every plane can be reshaped by itself. Both are false when out of memory.
bool ks_stack_take_apart(karst_snapshot *draft);
bool ks_stack_put_together(karst_snapshot *draft, uint64_t *clamped);

// Within the selected components, as the writes above.
karst_result ks_mask_write(karst_snapshot *draft, karst_rect rect, const uint8_t *mask,
                           karst_error *error);

#endif
