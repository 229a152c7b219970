// glance.c: halves a ray's way through a node, and meshes the pieces that come near the ground.
#include "collide/glance.h"

#define PIECE_UNITS (16.0 * KS_UNITS) // A shorter piece costs more to survey than to mesh.

static ks_span cells_along(const ks_trace *trace, ks_stretch stretch) {
    int32_t low[3], high[3];
    for (int32_t i = 0; i < 3; i++) {
        const double a = trace->from[i] + trace->direction[i] * stretch.first,
                     b = trace->from[i] + trace->direction[i] * stretch.last;
        low[i] = ks_floor(ks_fmin(a, b) / KS_UNITS);
        high[i] = ks_floor(ks_fmax(a, b) / KS_UNITS);
    }
    return (ks_span){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

// A triangle comes from samples within two cells of it, and the filter reads one more.
bool ks_trace_may_meet(const ks_field *field, const ks_trace *trace, ks_stretch stretch) {
    ks_span samples = ks_span_grow(cells_along(trace, stretch), 2);
    samples.max = (ks_key){samples.max.x + 1, samples.max.y + 1, samples.max.z + 1};
    return ks_field_survey(field, 0, samples) != 0;
}

// Only hits within the piece count. Beyond it, the box may lack a nearer triangle, or one that
// ties.
static void trace_piece(bool simd, ks_trace *trace, const ks_collider *collider, karst_node node,
                        ks_stretch piece) {
    ks_trace trial = *trace;
    if (piece.last < trace->limit) trial.limit = piece.last, trial.found = false;
    KS_KERNEL_WITH_NEON(simd, ks_trace_node)(&trial, collider, ks_node_id(node), piece.first);
    if (trial.found && (!trace->found || trial.limit < trace->limit)) *trace = trial;
}

// A quad's four vertices lie in cells that touch, so it is within one cell of wherever it is met.
static bool meet_piece(const ks_field *field, ks_trace *trace, karst_node node, ks_stretch piece) {
    karst_context *context = field->snapshot->context;
    const ks_span near = ks_span_grow(cells_along(trace, piece), 1);
    const ks_key first = {node.x * KS_NODE, node.y * KS_NODE, node.z * KS_NODE};
    const ks_span cells = {{near.min.x - first.x, near.min.y - first.y, near.min.z - first.z},
                           {near.max.x - first.x, near.max.y - first.y, near.max.z - first.z}};
    const ks_surface *surface = NULL;
    const ks_collider *collider = NULL;
    ks_scratch *scratch = ks_scratch_take(context);
    const bool built = scratch && ks_surface_build_box(field, node, cells, scratch, &surface) &&
                       ks_collider_build(context, surface, scratch, &collider);
    ks_scratch_give(context, scratch);
    if (collider) trace_piece(context->simd, trace, collider, node, piece);
    ks_collider_release(context, collider);
    ks_surface_release(context, surface);
    return built;
}

static bool bisect(const ks_field *field, ks_trace *trace, karst_node node, ks_stretch stretch) {
    if (stretch.first > trace->limit || !ks_trace_may_meet(field, trace, stretch)) return true;
    if (stretch.last - stretch.first <= PIECE_UNITS) return meet_piece(field, trace, node, stretch);
    const double middle = 0.5 * (stretch.first + stretch.last);
    return bisect(field, trace, node, (ks_stretch){stretch.first, middle}) &&
           bisect(field, trace, node, (ks_stretch){middle, stretch.last});
}

// The part of a ray, up to its limit, that lies in a node's cells, or within a unit of them.
static ks_stretch stretch_within(const ks_trace *trace, karst_node node) {
    const int32_t index[3] = {node.x, node.y, node.z};
    ks_stretch within = {0.0, trace->limit};
    for (int32_t i = 0; i < 3; i++) {
        const double corner = (double)index[i] * KS_NODE_UNITS - KS_POSITION_BIAS - trace->from[i];
        const double a = (corner + (KS_POSITION_BIAS - KS_UNITS - 1)) * trace->inverse[i],
                     b = (corner + (KS_POSITION_BIAS + KS_NODE_UNITS + 1)) * trace->inverse[i];
        within.first = ks_fmax(within.first, ks_fmin(a, b));
        within.last = ks_fmin(within.last, ks_fmax(a, b));
    }
    return within;
}

bool ks_glance(const karst_snapshot *snapshot, ks_trace *trace, karst_node node) {
    const ks_field field = ks_field_of(snapshot);
    const ks_stretch within = stretch_within(trace, node);
    return within.first > within.last || bisect(&field, trace, node, within);
}
