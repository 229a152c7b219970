// scenery.c: ground that is out of view only casts shadows, so it is meshed coarsely. That leaves
// the budget of triangles to what is seen. The meshes do not meet exactly, where no one can see.
#include "scenery.h"

#include <karst/landscape.h>
#include <karst/paging.h>
#include <stdlib.h>
#include <string.h>

#include "state.h"
#include "water_panes.h"
#include "water_trim.h"

#define COARSE_DETAIL 1.0
#define NODE_TRIANGLES 3600.0 // Over one node's square of rolling ground.

typedef struct scenery {
    karst_renderer *renderer;
    const karst_snapshot *snapshot;
    karst_world_info world;
    karst_extract_def extract;
    kr_pass view;
    karst_box water_box;
    uint64_t last_id;
    karst_node *unseen; // The nodes that were taken while still coarse.
    size_t unseen_count, unseen_capacity;
    size_t sorted_count; // Those of earlier rounds.
} scenery;

typedef struct tally {
    double seen, all, most;
    karst_error *error;
} tally;

// A wide node's height is the overview's: asking the landscape would read a page for each node.
static karst_result height_amid(const scenery *job, double x, double z, double width,
                                double *height, karst_error *error) {
    const double step_m = width / KARST_NODE_CELLS;
    if (step_m < 4.0 * job->world.spacing_x_m) {
        *height = karst_snapshot_height(job->snapshot, x + width / 2, z + width / 2);
        return karst_context_check_reads(karst_snapshot_context(job->snapshot), error);
    }
    const int32_t level = (int32_t)fmin(round(log2(step_m / job->world.cell_m)), KARST_MAX_LEVEL);
    const double apart_m = ldexp(job->world.cell_m, level);
    const karst_rect sample = {(int32_t)floor((x + width / 2) / apart_m),
                               (int32_t)floor((z + width / 2) / apart_m), 1, 1};
    float found = 0.0F;
    KR_TRY(karst_snapshot_read_overview(job->snapshot, level, sample, 0, &found, error));
    *height = found;
    return KARST_OK;
}

static karst_result count_nodes(const scenery *job, double x, double z, double width, tally *nodes);

// The four nodes of this width that start at x, z.
static karst_result count_four(const scenery *job, double x, double z, double width, tally *nodes) {
    for (int i = 0; i < 4; i++)
        KR_TRY(count_nodes(job, x + (i & 1 ? width : 0), z + (i & 2 ? width : 0), width, nodes));
    return KARST_OK;
}

// Follows the choice of levels on the map alone, which is near enough and quick.
static karst_result count_nodes(const scenery *job, double x, double z, double width,
                                tally *nodes) {
    const karst_box land = job->world.bounds, clip = job->extract.clip;
    if (nodes->all > nodes->most || x > fmin(land.max.x, clip.max.x) ||
        x + width < fmax(land.min.x, clip.min.x) || z > fmin(land.max.z, clip.max.z) ||
        z + width < fmax(land.min.z, clip.min.z))
        return KARST_OK;
    double y = 0.0;
    KR_TRY(height_amid(job, x, z, width, &y, nodes->error));
    y = fmin(y, clip.max.y);
    const karst_box box = {{x, fmax(y - width, land.min.y - 1.0), z},
                           {x + width, fmin(y + width, land.max.y), z + width}};
    if (width > 1.5 * KARST_NODE_CELLS * job->world.cell_m &&
        kr_bounds_distance(box, job->extract.eye) < job->extract.detail * width)
        return count_four(job, x, z, width / 2, nodes);
    nodes->all++;
    nodes->seen += kr_pass_sees(&job->view, box);
    return KARST_OK;
}

// Cells of a few pixels, or as near to that as the budget allows.
static karst_result choose_detail(scenery *job, const karst_picture_def *def, double fov_deg,
                                  karst_error *error) {
    static const double triangles_a_pixel[] = {0.8, 1.8, 3.6}, pixels_a_cell[] = {8.0, 4.0, 1.7};
    const double pixel = 2.0 * tan(fov_deg * KR_TURN / 720.0) / def->height;
    const double budget =
        kr_within(triangles_a_pixel[def->quality] * def->width * def->height, 2e5, 8e6) /
        NODE_TRIANGLES;
    const karst_box land = job->world.bounds;
    double width = KARST_NODE_CELLS * job->world.cell_m;
    while (width < fmax(land.max.x - land.min.x, land.max.z - land.min.z)) width *= 2.0;
    const double x = floor(land.min.x / width) * width, z = floor(land.min.z / width) * width;
    double *detail = &job->extract.detail;
    *detail = kr_within(1.0 / (KARST_NODE_CELLS * pixel * pixels_a_cell[def->quality]),
                        COARSE_DETAIL, 32.0);
    while (*detail > COARSE_DETAIL) {
        tally nodes = {.most = 8.0 * budget, .error = error};
        KR_TRY(count_four(job, x, z, width, &nodes));
        if (nodes.seen <= budget && nodes.all <= nodes.most) break;
        *detail = fmax(*detail * 0.88, COARSE_DETAIL);
    }
    return KARST_OK;
}

static int compare_nodes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(karst_node));
}

static karst_result show(scenery *job, const karst_mesh *mesh, karst_error *error) {
    KR_TRY(karst_renderer_upload_ground(job->renderer, ++job->last_id, mesh, error));
    karst_renderer_show(job->renderer, job->last_id, true);
    return KARST_OK;
}

static int32_t halve(int32_t index) {
    return (index - (index < 0)) / 2;
}

// Whether an earlier round has taken this node, or one that holds it.
static bool is_taken(const scenery *job, karst_node node) {
    for (; job->sorted_count && node.level <= KARST_MAX_LEVEL;
         node = (karst_node){halve(node.x), halve(node.y), halve(node.z), node.level + 1})
        if (bsearch(&node, job->unseen, job->sorted_count, sizeof node, compare_nodes)) return true;
    return false;
}

static karst_result take_unseen(void *user, const karst_mesh *mesh, karst_error *error) {
    scenery *job = user;
    // Finer meshes may lie anywhere in the node, and a little beyond.
    const double half = 0.5 * KARST_NODE_CELLS * 256.0 * mesh->unit_m;
    karst_box box = kr_bounds_around(kr_along(mesh->origin, kr_point(1, 1, 1), half), 1.25 * half);
    box.max.y = fmax(box.max.y, job->view.base_m);
    if (kr_pass_sees(&job->view, box) || is_taken(job, mesh->node)) return KARST_OK;
    if (job->unseen_count == job->unseen_capacity) {
        karst_context *context = karst_snapshot_context(job->snapshot);
        karst_node *nodes =
            karst_context_allocate(context, 2 * job->unseen_capacity + 256, sizeof *nodes);
        if (!nodes) return KR_NO_MEMORY(error);
        if (job->unseen) memcpy(nodes, job->unseen, job->unseen_count * sizeof *nodes);
        karst_context_free(context, job->unseen);
        job->unseen = nodes;
        job->unseen_capacity = 2 * job->unseen_capacity + 256;
    }
    job->unseen[job->unseen_count++] = mesh->node;
    return show(job, mesh, error);
}

static karst_result take_rest(void *user, const karst_mesh *mesh, karst_error *error) {
    return is_taken(user, mesh->node) ? KARST_OK : show(user, mesh, error);
}

static karst_result load_unseen(scenery *job, double detail, karst_error *error) {
    job->extract.detail = detail;
    KR_TRY(karst_snapshot_extract(job->snapshot, &job->extract, take_unseen, job, error));
    if (job->unseen) qsort(job->unseen, job->unseen_count, sizeof *job->unseen, compare_nodes);
    job->sorted_count = job->unseen_count;
    return KARST_OK;
}

// In rounds of growing detail. The coarsest nodes are so wide that most of them reach into view, so
// a middle round takes what lies beside it.
static karst_result load_ground(scenery *job, const karst_picture_def *def, double fov_deg,
                                karst_error *error) {
    KR_TRY(choose_detail(job, def, fov_deg, error));
    const double detail = job->extract.detail;
    KR_TRY(load_unseen(job, COARSE_DETAIL, error));
    if (detail > 4.0 * COARSE_DETAIL) KR_TRY(load_unseen(job, sqrt(COARSE_DETAIL * detail), error));
    job->extract.detail = detail;
    job->extract.progress = def->progress;
    return karst_snapshot_extract(job->snapshot, &job->extract, take_rest, job, error);
}

static karst_result show_water(void *user, const karst_water_mesh *mesh, karst_error *error) {
    scenery *job = user;
    KR_TRY(karst_renderer_upload_water_with(job->renderer, ++job->last_id, mesh, mesh->velocities,
                                            error));
    karst_renderer_show(job->renderer, job->last_id, true);
    return KARST_OK;
}

static karst_result take_water(void *user, const karst_water_mesh *mesh, karst_error *error) {
    scenery *job = user;
    karst_water_mesh trimmed;
    karst_context *context = karst_snapshot_context(job->snapshot);
    void *memory = kr_water_trim(context, mesh, job->water_box, &trimmed);
    if (!memory) return KR_NO_MEMORY(error);
    const karst_result result = show_water(job, &trimmed, error);
    karst_context_free(context, memory);
    return result;
}

// Water ends with the block, the sea too.
static karst_result load_water(scenery *job, karst_error *error) {
    karst_box land = job->world.bounds;
    land.min.y = -HUGE_VAL, land.max.y = HUGE_VAL;
    job->water_box = (karst_box){kr_bounds_nearest(job->extract.clip, land.min),
                                 kr_bounds_nearest(job->extract.clip, land.max)};
    karst_box surfaces = job->water_box;
    surfaces.max.y = HUGE_VAL;
    KR_TRY(karst_snapshot_extract_water(job->snapshot, surfaces, take_water, job, error));
    return kr_water_panes(job->snapshot, job->water_box, show_water, job, error);
}

karst_result kr_scenery_load(karst_renderer *renderer, const karst_snapshot *snapshot,
                             const karst_picture_def *def, const kr_framing *framing,
                             karst_error *error) {
    KR_TRY(karst_renderer_set_world(renderer, snapshot, def->texture_folder, error));
    KR_TRY(karst_renderer_set_landscape(renderer, snapshot, error));
    scenery job = {.renderer = renderer,
                   .snapshot = snapshot,
                   .world = renderer->world,
                   .extract = karst_extract_def_default(),
                   .view = {.base_m = framing->base_m}};
    const kr_sight sight = kr_sight_of(&framing->camera, def->width, def->height);
    kr_sight_sides(&sight, 1.05, job.view.sides);
    job.extract.levels = KARST_LEVELS_EYE;
    job.extract.eye = sight.eye;
    job.extract.clip = framing->clip;
    job.extract.solid = true;
    job.extract.arrays = KARST_ARRAYS_PACKED;
    const karst_result result = load_ground(&job, def, framing->camera.field_of_view_deg, error);
    karst_context_free(karst_snapshot_context(snapshot), job.unseen);
    KR_TRY(result);
    KR_TRY(load_water(&job, error));
    KR_TRY(karst_renderer_set_cover(renderer, snapshot, framing->clip, error));
    return karst_renderer_set_plants(renderer, snapshot, framing->clip, HUGE_VAL, error);
}
