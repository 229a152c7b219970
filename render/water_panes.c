// water_panes.c: made from the water's columns, since a flooded passage has no surface to cut.
// Panes stand just inside the box and overlap the ground, whose cut face hides their edges.
#include "water_panes.h"

#include "failure.h"
#include "space.h"
#include <karst/paging.h>

#define QUADS 512 // In one mesh.
#define INSET_M 0.01
#define SQUARE 1e-6       // A plane this near to upright or level counts as that.
#define MOST_ALONG 8192.0 // Samples on a side, and across the top.
#define MOST_ACROSS 1024.0

typedef struct glazing {
    const karst_snapshot *snapshot;
    karst_water_mesh_fn *take;
    void *user;
    karst_box box;
    double column_m;
    karst_water_mesh mesh;
    float positions[12 * QUADS], normals[12 * QUADS], depths[4 * QUADS];
    uint32_t indices[6 * QUADS];
} glazing;

typedef struct column {
    size_t count;
    karst_water_layer layers[KARST_MAX_WATER_LAYERS];
} column;

static karst_result flush(glazing *job, karst_error *error) {
    if (job->mesh.index_count) KR_TRY(job->take(job->user, &job->mesh, error));
    job->mesh.vertex_count = job->mesh.index_count = 0;
    return KARST_OK;
}

// The corners are two pairs, in the same order.
static karst_result add_quad(glazing *job, const karst_point corners[4], karst_point normal,
                             double depth_m, karst_error *error) {
    karst_water_mesh *mesh = &job->mesh;
    if (mesh->vertex_count == 4 * QUADS) KR_TRY(flush(job, error));
    if (!mesh->vertex_count) {
        mesh->origin = kr_bounds_nearest(job->box, corners[0]);
        mesh->bounds = kr_no_bounds();
    }
    static const uint32_t order[] = {0, 1, 2, 1, 3, 2};
    for (size_t i = 0; i < 6; i++)
        job->indices[mesh->index_count++] = mesh->vertex_count + order[i];
    for (size_t i = 0; i < 4; i++) {
        const karst_point inside = kr_bounds_nearest(job->box, corners[i]),
                          at = kr_minus(inside, mesh->origin);
        const double place[] = {at.x, at.y, at.z}, facing[] = {normal.x, normal.y, normal.z};
        const size_t to = mesh->vertex_count++;
        for (size_t axis = 0; axis < 3; axis++) {
            job->positions[3 * to + axis] = (float)place[axis];
            job->normals[3 * to + axis] = (float)facing[axis];
        }
        job->depths[to] = (float)depth_m;
        mesh->bounds = kr_bounds_join(mesh->bounds, kr_bounds_around(inside, 0.0));
    }
    return KARST_OK;
}

static void read_column(const glazing *job, karst_point at, column *found) {
    at = kr_bounds_nearest(job->box, at);
    found->count = karst_snapshot_water_layers(job->snapshot, at.x, at.z, found->layers);
}

// Where a layer's pane ends towards its neighbour: half way, or at the centre of solid ground.
typedef struct pane_edge {
    double reach, bottom_m, top_m;
} pane_edge;

static pane_edge edge_toward(const karst_water_layer *layer, const column *next, double step_m) {
    const double overlap_m = 0.4 * fmin(step_m, 1.0);
    pane_edge edge = {1.0, layer->bottom_m, layer->top_m};
    for (const karst_water_layer *other = next->layers; other < next->layers + next->count;
         other++) {
        if (other->bottom_m > layer->top_m + overlap_m ||
            other->top_m < layer->bottom_m - overlap_m)
            continue;
        edge.reach = 0.5;
        if (fabs(other->bottom_m - layer->bottom_m) < 2.0 * step_m)
            edge.bottom_m = (layer->bottom_m + other->bottom_m) / 2.0;
        if (fabs(other->top_m - layer->top_m) < 1.5 * step_m)
            edge.top_m = (layer->top_m + other->top_m) / 2.0;
    }
    edge.bottom_m -= overlap_m;
    if (layer->flooded) edge.top_m += overlap_m;
    return edge;
}

static karst_result add_side(glazing *job, karst_point corner, karst_point along, double length_m,
                             karst_error *error) {
    const double start_m = kr_inner(corner, along);
    const double step_m = job->column_m * fmax(1.0, ceil(length_m / job->column_m / MOST_ALONG));
    const karst_point first = kr_along(corner, along, floor(start_m / step_m) * step_m - start_m);
    column columns[3];
    read_column(job, first, &columns[0]);
    columns[2] = columns[0];
    for (int32_t i = 0; i <= (int32_t)(length_m / step_m) + 2; i++) {
        const karst_point centre = kr_along(first, along, i * step_m);
        const column *here = &columns[i % 3];
        read_column(job, kr_along(centre, along, step_m), &columns[(i + 1) % 3]);
        for (const karst_water_layer *layer = here->layers; layer < here->layers + here->count;
             layer++) {
            karst_point corners[4];
            for (int32_t end = 0; end < 2; end++) {
                const pane_edge edge = edge_toward(layer, &columns[(i + 2 - end) % 3], step_m);
                corners[end] = corners[end + 2] =
                    kr_along(centre, along, (end ? step_m : -step_m) * edge.reach);
                corners[end].y = edge.top_m;
                corners[end + 2].y = edge.bottom_m;
            }
            KR_TRY(add_quad(job, corners, kr_point(along.z, 0.0, -along.x),
                            layer->top_m - layer->bottom_m, error));
        }
    }
    return KARST_OK;
}

// The layer that the top of the box cuts, or NULL.
static const karst_water_layer *cut_layer(const column *here, double y, bool only_flooded) {
    for (const karst_water_layer *layer = here->layers; layer < here->layers + here->count; layer++)
        if ((layer->flooded || !only_flooded) && y >= layer->bottom_m && y <= layer->top_m)
            return layer;
    return NULL;
}

static karst_result add_top(glazing *job, karst_box within, bool only_flooded, karst_error *error) {
    const double y = job->box.max.y;
    if (y < within.min.y || y > within.max.y) return KARST_OK;
    const karst_point low = kr_bounds_nearest(job->box, within.min),
                      size = kr_minus(kr_bounds_nearest(job->box, within.max), low);
    const double step_m =
        job->column_m * fmax(1.0, ceil(fmax(size.x, size.z) / job->column_m / MOST_ACROSS));
    const double reach_m = 0.9 * step_m, first_x = floor(low.x / step_m) * step_m;
    const int32_t count = (int32_t)(size.x / step_m) + 2;
    column here;
    for (int32_t row = 0; row <= (int32_t)(size.z / step_m) + 1; row++) {
        // Each run of wet columns is one quad.
        const double z = (floor(low.z / step_m) + row) * step_m;
        double depth_m = 0.0;
        for (int32_t i = 0, run = 0; i <= count; i++) {
            read_column(job, kr_point(first_x + i * step_m, y, z), &here);
            const karst_water_layer *layer = i < count ? cut_layer(&here, y, only_flooded) : NULL;
            if (layer) depth_m = fmax(run++ ? depth_m : 0.0, y - layer->bottom_m);
            if (layer || !run) continue;
            const double west = first_x + (i - run) * step_m - reach_m,
                         east = first_x + (i - 1) * step_m + reach_m;
            const karst_point corners[] = {{west, y, z - reach_m},
                                           {west, y, z + reach_m},
                                           {east, y, z - reach_m},
                                           {east, y, z + reach_m}};
            KR_TRY(add_quad(job, corners, kr_point(0, 1, 0), depth_m, error));
            run = 0;
        }
    }
    return KARST_OK;
}

static karst_result add_all(glazing *job, const karst_world_info *world, karst_error *error) {
    const karst_point low = job->box.min, high = job->box.max, size = kr_minus(high, low);
    KR_TRY(add_side(job, kr_point(low.x, 0, low.z), kr_point(1, 0, 0), size.x, error));
    KR_TRY(add_side(job, kr_point(low.x, 0, high.z), kr_point(1, 0, 0), size.x, error));
    KR_TRY(add_side(job, kr_point(low.x, 0, low.z), kr_point(0, 0, 1), size.z, error));
    KR_TRY(add_side(job, kr_point(high.x, 0, low.z), kr_point(0, 0, 1), size.z, error));
    karst_box land = world->bounds;
    land.min.y = -HUGE_VAL, land.max.y = KARST_MAX_CELLS_UP * world->cell_m;
    return add_top(job, land, false, error);
}

// Narrows `span` to where `from` + t * `along` lies between `low` and `high`.
static void clip_span(double span[2], double from, double along, double low, double high) {
    if (fabs(along) < 1e-9) {
        if (from < low || from > high) span[1] = -HUGE_VAL;
        return;
    }
    span[0] = fmax(span[0], fmin((low - from) / along, (high - from) / along));
    span[1] = fmin(span[1], fmax((low - from) / along, (high - from) / along));
}

static karst_result add_plane(glazing *job, const karst_world_info *world, karst_point at,
                              karst_point normal, karst_error *error) {
    at = kr_along(at, normal, -INSET_M);
    if (fabs(normal.y) > 1.0 - SQUARE) {
        job->box.max.y = at.y;
        return world->has_volume_edits ? add_top(job, world->edits, true, error) : KARST_OK;
    }
    const karst_point along = kr_point(-normal.z, 0.0, normal.x);
    double span[2] = {-HUGE_VAL, HUGE_VAL};
    clip_span(span, at.x, along.x, job->box.min.x, job->box.max.x);
    clip_span(span, at.z, along.z, job->box.min.z, job->box.max.z);
    if (fabs(normal.y) > SQUARE || span[0] >= span[1]) return KARST_OK;
    return add_side(job, kr_along(kr_point(at.x, 0.0, at.z), along, span[0]), along,
                    span[1] - span[0], error);
}

// `plane` is a point and a unit normal, or NULL for the sides of the box.
static karst_result glaze(const karst_snapshot *snapshot, karst_box box, const karst_point *plane,
                          karst_water_mesh_fn *take, void *user, karst_error *error) {
    karst_world_info world = {.size = sizeof world};
    karst_water_def water = karst_water_def_default();
    karst_snapshot_info(snapshot, &world);
    karst_snapshot_water_settings(snapshot, &water);
    karst_context *context = karst_snapshot_context(snapshot);
    glazing *job = karst_context_allocate(context, 1, sizeof *job);
    if (!job) return KR_NO_MEMORY(error);
    const karst_point all = {1.0, 1.0, 1.0};
    *job = (glazing){.snapshot = snapshot,
                     .take = take,
                     .user = user,
                     .box = {kr_along(box.min, all, INSET_M), kr_along(box.max, all, -INSET_M)},
                     .column_m = world.cell_m * water.column_cells,
                     .mesh = {.positions = job->positions,
                              .normals = job->normals,
                              .depths = job->depths,
                              .indices = job->indices}};
    karst_result result =
        plane ? add_plane(job, &world, plane[0], plane[1], error) : add_all(job, &world, error);
    if (result == KARST_OK) result = flush(job, error);
    if (result == KARST_OK) result = karst_context_check_reads(context, error);
    karst_context_free(context, job);
    return result;
}

karst_result kr_water_panes(const karst_snapshot *snapshot, karst_box box,
                            karst_water_mesh_fn *take, void *user, karst_error *error) {
    return glaze(snapshot, box, NULL, take, user, error);
}

karst_result kr_water_pane_at(const karst_snapshot *snapshot, karst_point at, karst_point normal,
                              karst_water_mesh_fn *take, void *user, karst_error *error) {
    karst_world_info world = {.size = sizeof world};
    karst_snapshot_info(snapshot, &world);
    world.bounds.min.y = -HUGE_VAL, world.bounds.max.y = HUGE_VAL;
    return glaze(snapshot, world.bounds, (const karst_point[]){at, normal}, take, user, error);
}
