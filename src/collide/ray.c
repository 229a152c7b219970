// ray.c: takes a ray through the nodes near its start, and past empty space beyond them.
#include "collide/ray.h"

#include "collide/glance.h"

#define NEAR_UNITS (3.0 * KS_NODE_UNITS) // So far, looking nodes up is cheaper than surveying.
#define BATCH 256                        // Rays in one job.
#define RUN 16                           // Rays that share a reader.
#define MAX_GLANCED 8                    // A ray is never near more nodes at once.

// A ray on its way.
typedef struct cast {
    ks_reader *reader;
    ks_trace trace;
    ks_trace_node_fn *trace_node;
    bool far;                      // It is long, so it may well be the only ray to pass a node.
    uint64_t glanced[MAX_GLANCED]; // The ids of the last nodes that it met unbuilt.
    size_t glance_count;
} cast;

// A walk may come to a node again, and must not count as a second use of it.
static const ks_collider *get_or_glance(cast *ray, uint64_t id) {
    for (size_t i = 0; i < ray->glance_count && i < MAX_GLANCED; i++)
        if (ray->glanced[i] == id) return NULL;
    bool unbuilt = false;
    const ks_collider *collider = ks_reader_get_if_used(ray->reader, id, &unbuilt);
    if (!unbuilt) return collider;
    ray->glanced[ray->glance_count++ % MAX_GLANCED] = id;
    ray->reader->failed = !ks_glance(ray->reader->snapshot, &ray->trace, ks_node_of_id(id));
    return NULL;
}

// A *place* is a node's id with the sign bits of its coordinates flipped. No field then borrows
// from the next, so a step to a neighbour is one addition.
static inline uint64_t flip_signs(uint64_t id) {
    return id ^ ks_node_id((karst_node){1 << 18, 1 << 18, 1 << 18, -1});
}

static KS_ALWAYS_INLINE void visit(cast *ray, uint64_t place, double entry) {
    const uint64_t id = flip_signs(place);
    const ks_collider *collider =
        ray->far ? get_or_glance(ray, id) : ks_reader_get_if_used(ray->reader, id, NULL);
    if (collider) ray->trace_node(&ray->trace, collider, id, entry);
}

// A walk counts its way in whole ticks, whose minimum takes no branch. No triangle comes within a
// unit of a slab's faces, so neither that rounding nor the limit on a pace can lose one.
#define TICKS 4096.0        // In a unit.
#define SLOWEST_PACE 0x1p30 // In units of the way, for one along an axis.

// A node's triangles reach one cell into its lower neighbours, so along each axis the ray is in
// one slab of nodes or in two: the `lead`, and until it `leaves` the one behind it.
typedef struct slabs {
    uint64_t lead, steps[3]; // A place, and what takes it one node on.
    int64_t leaves[3];
    int64_t enters[3];     // The slab after the lead. Its low two bits are the axis.
    int64_t cell_ticks[3]; // To cross one cell.
} slabs;

// For a coordinate that has been clipped to the space that can hold ground.
static inline int32_t slab_at(double units) {
    const double nodes = units * (1.0 / KS_NODE_UNITS);
    const int32_t whole = (int32_t)nodes;
    return whole - (nodes < whole);
}

static inline void start_slabs(const ks_trace *trace, double first, slabs *in) {
    static const karst_node ones[3] = {{1, 0, 0, -1}, {0, 1, 0, -1}, {0, 0, 1, -1}};
    static const double reaches[2] = {KS_UNITS, 0.0};
    int32_t lead[3];
    for (int32_t i = 0; i < 3; i++) {
        const int32_t falls = (trace->octant >> i) & 1;
        const double at = trace->from[i] + trace->direction[i] * first + reaches[falls];
        const double pace = TICKS * ks_fmin(fabs(trace->inverse[i]), SLOWEST_PACE);
        lead[i] = slab_at(at);
        const double within = fabs(at - (double)(lead[i] + falls) * KS_NODE_UNITS);
        const int64_t entered = (int64_t)(-within * pace);
        in->steps[i] = (uint64_t)(1 - 2 * falls) * ks_node_id(ones[i]);
        in->cell_ticks[i] = (int64_t)(KS_UNITS * pace);
        in->leaves[i] = entered + in->cell_ticks[i];
        in->enters[i] = ((entered + KS_NODE * in->cell_ticks[i]) & ~(int64_t)3) + i;
    }
    in->lead = flip_signs(ks_node_id((karst_node){lead[0], lead[1], lead[2], 0}));
}

// Visits the nodes that lie behind the lead, but not along the axis that it has just `stepped` on.
static void visit_behind(cast *ray, const slabs *in, int32_t stepped, int64_t now, double entry) {
    uint32_t doubled = 0;
    for (int32_t i = 0; i < 3; i++)
        doubled |= (uint32_t)(i != stepped && now <= in->leaves[i]) << i;
    for (uint32_t behind = doubled; behind; behind = (behind - 1) & doubled) {
        uint64_t place = in->lead;
        for (int32_t i = 0; i < 3; i++) place -= in->steps[i] * ((behind >> i) & 1);
        visit(ray, place, entry);
    }
}

static inline int64_t earlier(int64_t a, int64_t b) {
    return a < b ? a : b;
}
static inline int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// Amanatides and Woo's walk. No predictor could guess which way a ray goes on, so this is written
// to need few branches.
static void walk(cast *ray, double first, double last) {
    slabs in;
    start_slabs(&ray->trace, first, &in);
    int64_t now = 0, doubled_until = later(later(in.leaves[0], in.leaves[1]), in.leaves[2]);
    int32_t axis = -1;
    for (double at = first; at <= ks_fmin(last, ray->trace.limit);) {
        if (now <= doubled_until) visit_behind(ray, &in, axis, now, at);
        visit(ray, in.lead, at);

        if (axis >= 0) doubled_until = later(doubled_until, in.leaves[axis]);
        now = earlier(earlier(in.enters[0], in.enters[1]), in.enters[2]);
        axis = (int32_t)(now & 3);
        in.lead += in.steps[axis];
        in.leaves[axis] = now + in.cell_ticks[axis];
        in.enters[axis] = now + KS_NODE * in.cell_ticks[axis];
        at = first + (double)now * (1.0 / TICKS);
    }
}

static void bisect(cast *ray, const ks_field *field, double first, double last) {
    if (first > ray->trace.limit || ray->reader->failed ||
        !ks_trace_may_meet(field, &ray->trace, (ks_stretch){first, last}))
        return;
    if (last - first <= KS_NODE_UNITS) {
        walk(ray, first, last);
        ks_reader_let_go(ray->reader);
        return;
    }
    const double middle = 0.5 * (first + last);
    bisect(ray, field, first, middle);
    bisect(ray, field, middle, last);
}

static void aim(ks_trace *trace, karst_point from, karst_point direction, double limit) {
    trace->octant = 0;
    for (int32_t i = 0; i < 3; i++) {
        const double along = ks_axis(direction, i);
        trace->from[i] = ks_axis(from, i);
        trace->direction[i] = along;
        trace->inverse[i] = 1.0 / (fabs(along) < 1e-24 ? 1e-24 : along);
        trace->octant |= (along <= -1e-24) << i;
    }
    const double x = fabs(direction.x), y = fabs(direction.y);
    const int32_t along = ks_max(y > x, 2 * (fabs(direction.z) > ks_fmax(x, y)));
    static const int32_t order[5] = {1, 2, 0, 1, 2};
    for (int32_t i = 0; i < 3; i++) trace->axes[i] = order[along + i];
    for (int32_t i = 0; i < 2; i++)
        trace->shear[i] = trace->direction[trace->axes[i]] * trace->inverse[along];
    trace->limit = limit;
    trace->found = false;
}

// Cuts the ray to the space that can hold ground, and returns how far its start moved.
static double clip(ks_trace *trace) {
    const double edge = (double)KS_FAR_NODES * KS_NODE_UNITS;
    const double *from = trace->from;
    if (fabs(from[0]) + fabs(from[1]) + fabs(from[2]) + 2.0 * trace->limit < edge) return 0.0;
    double first = 0.0, last = trace->limit;
    for (int32_t i = 0; i < 3; i++) {
        const double a = (-edge - trace->from[i]) * trace->inverse[i],
                     b = (edge - trace->from[i]) * trace->inverse[i];
        first = ks_fmax(first, ks_fmin(a, b));
        last = ks_fmin(last, ks_fmax(a, b));
    }
    trace->limit = last - first;
    for (int32_t i = 0; i < 3; i++) trace->from[i] += trace->direction[i] * first;
    return first;
}

// Within the node of the hit.
static inline karst_point corner_of(const ks_trace *trace, int32_t i) {
    const uint32_t corner = trace->quad.corners[i];
    return (karst_point){ks_corner_position(corner, 0, trace->low[0]),
                         ks_corner_position(corner, 1, trace->low[1]),
                         ks_corner_position(corner, 2, trace->low[2])};
}

static void describe(const ks_trace *trace, double unit_m, double skipped, karst_hit *hit) {
    const karst_point direction = {trace->direction[0], trace->direction[1], trace->direction[2]};
    const karst_point from = {trace->from[0], trace->from[1], trace->from[2]};
    const karst_point point = {trace->point[0], trace->point[1], trace->point[2]};
    const karst_point corners[3] = {corner_of(trace, 0), corner_of(trace, 1 + trace->half),
                                    corner_of(trace, 2 + trace->half)};
    karst_point normal = ks_cross(ks_sub(corners[1], corners[0]), ks_sub(corners[2], corners[0]));
    // Rounding can give a triangle with no area a sliver for a ray to hit.
    if (ks_dot(normal, normal) == 0.0) normal = ks_scale(direction, trace->behind ? 1.0 : -1.0);

    // The material is that of the nearest corner, or the first of several.
    double squares[3];
    for (int32_t i = 0; i < 3; i++)
        squares[i] = ks_dot(ks_sub(corners[i], point), ks_sub(corners[i], point));
    const double least = ks_fmin(ks_fmin(squares[0], squares[1]), squares[2]);
    const int32_t nearest = -(squares[0] > least) & (1 + trace->half + (squares[1] > least));
    *hit = (karst_hit){ks_scale(ks_add(from, ks_scale(direction, trace->distance)), unit_m),
                       ks_scale(normal, 1.0 / ks_length(normal)),
                       (skipped + trace->distance) * unit_m,
                       true,
                       trace->behind,
                       trace->quad.materials[nearest],
                       ks_leaf_quad_part(&trace->quad)};
}

void ks_ray_cast(ks_reader *reader, karst_point from, karst_point direction, double max_m,
                 karst_hit *hit) {
    const double to_units = 1.0 / reader->unit_m;
    cast ray;
    ks_trace *trace = &ray.trace;
    aim(trace, ks_scale(from, to_units), direction, max_m * to_units);
    const double skipped = clip(trace);
    ray.reader = reader;
    ray.trace_node = KS_KERNEL_WITH_NEON(reader->snapshot->context->simd, ks_trace_node);
    ray.far = trace->limit > NEAR_UNITS;
    ray.glance_count = 0;
    if (trace->limit >= 0.0) walk(&ray, 0.0, NEAR_UNITS);
    ks_reader_let_go(reader);
    if (trace->limit > NEAR_UNITS) {
        const ks_field field = ks_field_of(reader->snapshot);
        double first = NEAR_UNITS;
        while (first < trace->limit) {
            bisect(&ray, &field, first, ks_fmin(4.0 * first, trace->limit));
            first *= 4.0;
        }
    }
    if (trace->found && !reader->failed)
        describe(trace, reader->unit_m, skipped, hit);
    else
        *hit = (karst_hit){0};
}

// Ground is mostly near and below. The slant keeps the ray off the lattice and its walls.
bool ks_point_inside(ks_reader *reader, karst_point point) {
    karst_hit hit;
    ks_ray_cast(reader, point, (karst_point){0.0123, -0.999899, 0.00712}, HUGE_VAL, &hit);
    return hit.inside != 0;
}

karst_result ks_check_point(karst_point point, const char *name, karst_error *error) {
    if (fabs(point.x) <= KARST_MAX_QUERY_M && fabs(point.y) <= KARST_MAX_QUERY_M &&
        fabs(point.z) <= KARST_MAX_QUERY_M)
        return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s is (%g, %g, %g), but must be within %g m", name,
                   point.x, point.y, point.z, KARST_MAX_QUERY_M);
}

karst_result ks_check_reach(double max_m, karst_error *error) {
    if (max_m >= 0.0) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "max is %g, but must be 0 m or more", max_m);
}

karst_result ks_check_direction(karst_point *direction, karst_error *error) {
    karst_point d = *direction;
    if (!(ks_dot(d, d) > 1e-200 && ks_dot(d, d) < 1e200)) {
        const double largest = ks_fmax(ks_fmax(fabs(d.x), fabs(d.y)), fabs(d.z));
        if (!ks_point_finite(d) || largest == 0.0)
            return KS_FAIL(error, KARST_ERR_ARGUMENT,
                           "direction is (%g, %g, %g), but must be finite and not zero", d.x, d.y,
                           d.z);
        d = (karst_point){d.x / largest, d.y / largest, d.z / largest};
    }
    *direction = ks_scale(d, 1.0 / ks_length(d));
    return KARST_OK;
}

static karst_result check_ray(karst_ray *ray, karst_error *error) {
    KS_TRY(ks_check_point(ray->from, "from", error));
    KS_TRY(ks_check_reach(ray->max_m, error));
    return ks_check_direction(&ray->direction, error);
}

karst_result karst_snapshot_raycast(const karst_snapshot *snapshot, const karst_ray *ray,
                                    karst_hit *hit, karst_error *error) {
    karst_ray checked = *ray;
    ks_reader reader;
    *hit = (karst_hit){0};
    KS_TRY(check_ray(&checked, error));
    KS_TRY(ks_reader_open(&reader, snapshot, error));
    ks_ray_cast(&reader, checked.from, checked.direction, checked.max_m, hit);
    return ks_reader_close(&reader, error);
}

typedef struct batch {
    const karst_snapshot *snapshot;
    const karst_ray *rays;
    karst_hit *hits;
    size_t count;
    atomic_bool failed;
} batch;

static karst_result cast_run(const batch *work, size_t first) {
    ks_reader reader;
    KS_TRY(ks_reader_open(&reader, work->snapshot, NULL));
    for (size_t i = first; i < first + RUN && i < work->count; i++) {
        karst_ray ray = work->rays[i];
        if (check_ray(&ray, NULL) == KARST_OK)
            ks_ray_cast(&reader, ray.from, ray.direction, ray.max_m, &work->hits[i]);
        else
            reader.failed = true;
    }
    return ks_reader_close(&reader, NULL);
}

static void cast_batch(void *user, size_t index, int32_t lane) {
    (void)lane;
    batch *work = user;
    for (size_t first = index * BATCH; first < (index + 1) * BATCH && first < work->count;
         first += RUN)
        if (atomic_load(&work->failed) || cast_run(work, first) != KARST_OK)
            atomic_store(&work->failed, true);
}

karst_result karst_snapshot_raycast_many(const karst_snapshot *snapshot, const karst_ray *rays,
                                         size_t count, karst_hit *hits, karst_error *error) {
    batch work = {snapshot, rays, hits, count, false};
    karst_context_for_each(snapshot->context, (count + BATCH - 1) / BATCH, cast_batch, &work);
    if (!atomic_load(&work.failed)) return KARST_OK;
    for (size_t i = 0; i < count; i++) hits[i] = (karst_hit){0};
    for (size_t i = 0; i < count; i++) {
        karst_ray ray = rays[i];
        karst_error cause;
        if (check_ray(&ray, &cause) != KARST_OK)
            return KS_FAIL(error, KARST_ERR_ARGUMENT, "ray %llu: %s", (unsigned long long)i,
                           cause.message);
    }
    return ks_reads_check(snapshot->context, KS_NO_MEMORY(error), error);
}
