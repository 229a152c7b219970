// trace.c: a ray against a collider, one box or triangle at a time.
#include "collide/trace_walk.h"

static inline float least(float a, float b) {
    return a < b ? a : b;
}
static inline float most(float a, float b) {
    return a > b ? a : b;
}

static inline uint32_t test_boxes(const local_ray *ray, int32_t octant, const ks_branch *branch,
                                  float entries[8]) {
    float exits[8];
    for (int32_t slot = 0; slot < 8; slot++) entries[slot] = 0.0F, exits[slot] = ray->limit;
    for (int32_t i = 0; i < 3; i++) {
        const uint8_t *first = branch->rows[ray->rows[i]], *last = branch->rows[ray->rows[i + 3]];
        for (int32_t slot = 0; slot < 8; slot++) {
            entries[slot] =
                most(entries[slot], ((float)first[slot] - ray->offsets[i]) * ray->scales[i]);
            exits[slot] =
                least(exits[slot], ((float)last[slot] - ray->offsets[i + 3]) * ray->scales[i + 3]);
        }
    }
    uint32_t met = 0;
    for (int32_t slot = 0; slot < 8; slot++)
        met |= (uint32_t)(entries[slot] <= exits[slot]) << (slot ^ octant);
    return met;
}

static inline uint32_t test_quads(const local_ray *ray, const int32_t axes[3],
                                  const ks_leaf_quad *quads, const int32_t low[3],
                                  const float across[2]) {
    uint32_t may = 0;
    for (int32_t quad = 0; quad < 4; quad++) {
        float x[4], y[4];
        for (int32_t i = 0; i < 4; i++) {
            float at[3];
            for (int32_t k = 0; k < 3; k++)
                at[k] =
                    (float)(ks_corner_position(quads[quad].corners[i], axes[k], low[k]) - low[k]);
            x[i] = (at[0] - across[0]) - ray->shear[0] * at[2];
            y[i] = (at[1] - across[1]) - ray->shear[1] * at[2];
        }
        for (int32_t b = 1, c = 2; c < 4; b++, c++) {
            const float u = x[b] * y[c] - y[b] * x[c], v = x[c] * y[0] - y[c] * x[0],
                        w = x[0] * y[b] - y[0] * x[b];
            may |= (uint32_t)(least(least(u, v), w) >= -EDGE_SLACK ||
                              most(most(u, v), w) <= EDGE_SLACK)
                   << (2 * quad + b - 1);
        }
    }
    return may;
}

static KS_ALWAYS_INLINE void fetch(const void *first, int32_t lines) {
    (void)first, (void)lines;
}

void ks_trace_node_plain(ks_trace *trace, const ks_collider *collider, uint64_t node,
                         double entry) {
    walk_collider(trace, collider, node, entry);
}
