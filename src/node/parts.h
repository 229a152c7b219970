// parts.h: sorts quads into parts of at most four materials, so that vertices need no ids.
#ifndef KS_PARTS_H
#define KS_PARTS_H

#include "node/node.h"

typedef struct ks_part {
    uint8_t materials[4];
    karst_part_kind kind;
    uint32_t first_quad, quad_count; // In the sorted order.
} ks_part;

// `styles` may be NULL. Fills `parts`, and `order` with the quads' numbers part by part: surface,
// then rim, then floor. Each array, `spare` too, has room for `count`. Returns the parts' number.
// Parts are not listed in that order; their `first_quad` gives it. One part with no styles
// needs no order, and gets none.
uint32_t ks_parts_sort(bool simd, const ks_surface *surface, const ks_quad *quads,
                       const uint8_t *styles, uint32_t count, ks_part *parts, uint32_t *order,
                       uint32_t *spare);

// The first mix from `first` on that has a material which the palette lacks, or else `end`.
uint32_t ks_skip_known_plain(const ks_mix *mixes, uint32_t first, uint32_t end,
                             const uint8_t palette[4]);
uint32_t ks_skip_known_avx2(const ks_mix *mixes, uint32_t first, uint32_t end,
                            const uint8_t palette[4]);
uint32_t ks_skip_known_neon(const ks_mix *mixes, uint32_t first, uint32_t end,
                            const uint8_t palette[4]);

#endif
