// trace_walk.h: the walk down a collider, which all twins of ks_trace_node are made from.
// The file that includes it defines the three functions that it declares.
#ifndef KS_TRACE_WALK_H
#define KS_TRACE_WALK_H

#include "collide/trace.h"

#define BRANCH_LINES 6 // Fetched ahead: a branch mostly has four to six children.
#define BUNDLE_LINES 12
#define BOX_STEP ((float)(1 << KS_BOX_SHIFT))
#define BOX_SLACK 0.5F   // In units. Rounding is below 0.01.
#define EDGE_SLACK 64.0F // In square units: that rounding times the longest edge, and more.
#define BEHIND_BIAS 1e-6 // Where a front and a back meet on an edge, the front is hit.

// The ray within one node. It crosses the plane in rows[i] at (byte - offsets[i]) * scales[i] from
// its entry; the first three rows are the near planes.
typedef struct local_ray {
    int32_t rows[6];
    float offsets[6], scales[6];
    float from[3], shear[2]; // In the order of the trace's axes.
    float limit;
    double entry, corner[3]; // The corner is where position 0 lies in the world.
} local_ray;

// Bit i says that the ray meets child i ^ octant, at entries[i ^ octant]. Rising bits run from
// near to far.
static inline uint32_t test_boxes(const local_ray *ray, int32_t octant, const ks_branch *branch,
                                  float entries[8]);

// Bit i says that the ray's line may meet half i & 1 of quad i / 2, of four. `low` is the leaf's
// corner and `across` is where the line meets the plane through it, both by the trace's axes.
static inline uint32_t test_quads(const local_ray *ray, const int32_t axes[3],
                                  const ks_leaf_quad *quads, const int32_t low[3],
                                  const float across[2]);

// A hint that some cache lines will be read.
static KS_ALWAYS_INLINE void fetch(const void *first, int32_t lines);

static inline void enter_node(const ks_trace *trace, uint64_t node, double entry, local_ray *ray) {
    const karst_node place = ks_node_of_id(node);
    const int32_t index[3] = {place.x, place.y, place.z};
    float from[3];
    for (int32_t axis = 0; axis < 3; axis++) {
        ray->corner[axis] = (double)index[axis] * KS_NODE_UNITS - KS_POSITION_BIAS;
        from[axis] =
            (float)(trace->from[axis] - ray->corner[axis] + trace->direction[axis] * entry);

        // A ray that falls comes first to the rows that count down from 256.
        const int32_t falls = (trace->octant >> axis) & 1;
        const float start =
            from[axis] * ((float)(1 - 2 * falls) * (1.0F / BOX_STEP)) + (float)(256 * falls);
        ray->rows[axis] = axis + 3 * falls;
        ray->offsets[axis] = start + BOX_SLACK / BOX_STEP;
        ray->scales[axis] = fabsf((float)trace->inverse[axis]) * BOX_STEP;
        ray->rows[axis + 3] = axis + 3 - 3 * falls;
        ray->offsets[axis + 3] = (256.0F + BOX_SLACK / BOX_STEP) - start;
        ray->scales[axis + 3] = -ray->scales[axis];
    }
    for (int32_t i = 0; i < 3; i++) ray->from[i] = from[trace->axes[i]];
    for (int32_t i = 0; i < 2; i++) ray->shear[i] = (float)trace->shear[i];
    ray->entry = entry;
    ray->limit = (float)(trace->limit - entry);
}

// Woop, Benthin and Wald's test: shear the ray onto an axis and take three 2D edge functions.
static inline void meet_triangle(ks_trace *trace, local_ray *ray, const ks_leaf_quad *quad,
                                 int32_t half, const int32_t low[3]) {
    const int32_t *axes = trace->axes;
    double x[3], y[3], z[3];
    for (int32_t i = 0; i < 3; i++) {
        const uint32_t corner = quad->corners[i ? i + half : 0];
        double at[3];
        for (int32_t k = 0; k < 3; k++)
            at[k] = (ray->corner[axes[k]] + ks_corner_position(corner, axes[k], low[k])) -
                    trace->from[axes[k]];
        x[i] = at[0] - trace->shear[0] * at[2];
        y[i] = at[1] - trace->shear[1] * at[2];
        z[i] = at[2];
    }
    const double u = x[1] * y[2] - y[1] * x[2], v = x[2] * y[0] - y[2] * x[0],
                 w = x[0] * y[1] - y[0] * x[1], area = u + v + w;
    if (ks_fmin(ks_fmin(u, v), w) * ks_fmax(ks_fmax(u, v), w) < 0.0 || area == 0.0) return;
    const double inverse = trace->inverse[axes[2]];
    const double distance = (z[0] + (v * (z[1] - z[0]) + w * (z[2] - z[0])) / area) * inverse;
    const bool behind = area * inverse > 0.0;
    const double rank = distance + (behind ? BEHIND_BIAS : 0.0);
    if (distance < 0.0 || (trace->found ? rank >= trace->limit : distance > trace->limit)) return;

    trace->found = true;
    trace->behind = behind;
    trace->distance = distance;
    trace->limit = rank;
    trace->half = half;
    trace->quad = *quad;
    for (int32_t k = 0; k < 3; k++) {
        trace->low[axes[k]] = low[k];
        trace->point[k] = trace->from[k] - ray->corner[k] + trace->direction[k] * distance;
    }
    ray->limit = (float)(rank - ray->entry);
}

static inline void meet_leaf(ks_trace *trace, local_ray *ray, const ks_collider *collider,
                             const ks_branch *branch, int32_t slot) {
    int32_t low[3];
    for (int32_t i = 0; i < 3; i++) low[i] = branch->rows[trace->axes[i]][slot] << KS_BOX_SHIFT;
    const float along = (float)low[2] - ray->from[2];
    const float across[2] = {ray->from[0] - (float)low[0] + ray->shear[0] * along,
                             ray->from[1] - (float)low[1] + ray->shear[1] * along};
    const ks_leaf_quad *quads = ks_child(collider, branch, KS_TREE_DEPTH - 1, slot);
    int32_t left = branch->starts[slot + 1] - branch->starts[slot];
    do {
        uint32_t may =
            test_quads(ray, trace->axes, quads, low, across) & ((1U << (2 * ks_min(left, 4))) - 1);
        for (; may; may &= may - 1) {
            const int32_t i = ks_lowest_bit(may);
            meet_triangle(trace, ray, quads + (i >> 1), i & 1, low);
        }
        quads += ks_min(left, 4);
    } while ((left -= 4) > 0);
}

// Runs the statement that follows for each child that the ray meets before its limit.
#define EACH_CHILD(ray, branch, depth, slot)                                                       \
    for (uint32_t left##depth = test_boxes(ray, trace->octant, branch, entries[depth]);            \
         left##depth; left##depth &= left##depth - 1)                                              \
        if ((slot) = ks_lowest_bit(left##depth) ^ trace->octant,                                   \
            entries[depth][slot] <= (ray)->limit)

static void meet_bundle(ks_trace *trace, local_ray *ray, const ks_collider *collider,
                        const ks_branch *bundle) {
    float entries[KS_TREE_DEPTH][8];
    int32_t slot;
    EACH_CHILD(ray, bundle, 3, slot) {
        meet_leaf(trace, ray, collider, bundle, slot);
    }
}

// One loop a depth, rather than a stack, gives the branch predictor a history for each. A bundle
// is met only once the next has been found, so that it has had time to arrive.
static inline void walk_collider(ks_trace *trace, const ks_collider *collider, uint64_t node,
                                 double entry) {
    fetch(&collider->root, BRANCH_LINES);
    local_ray ray;
    enter_node(trace, node, entry, &ray);
    float entries[KS_TREE_DEPTH][8], waiting_entry = 0.0F;
    const ks_branch *waiting = NULL;
    int32_t slot;
    EACH_CHILD(&ray, &collider->root, 0, slot) {
        const ks_branch *half = ks_child(collider, &collider->root, 0, slot);
        fetch(ks_child(collider, half, 1, 0), BRANCH_LINES);
        EACH_CHILD(&ray, half, 1, slot) {
            const ks_branch *quarter = ks_child(collider, half, 1, slot);
            EACH_CHILD(&ray, quarter, 2, slot) {
                const ks_branch *bundle = ks_child(collider, quarter, 2, slot);
                fetch(bundle, BUNDLE_LINES);
                if (waiting && waiting_entry <= ray.limit)
                    meet_bundle(trace, &ray, collider, waiting);
                waiting = bundle, waiting_entry = entries[2][slot];
            }
        }
    }
    if (waiting && waiting_entry <= ray.limit) meet_bundle(trace, &ray, collider, waiting);
}

#endif
