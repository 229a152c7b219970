// water.c: see water.h. A surface is a grid along x and z, so it is cut by moving its vertices.
#include "mesh/water.h"

#include <karst/water.h>
#include <string.h>

#define SLACK_M (1.0 / 1024) // A tile's sides lie a hair off the grid.

typedef struct gathering {
    kf_mesh_file *file;
    kf_batch_fn *write;
    kf_batch batch;
} gathering;

static kf_vertex vertex_of(const karst_water_mesh *mesh, size_t index, karst_box region) {
    const float *at = mesh->positions + 3 * index;
    kf_vertex vertex = {
        .position = {fmin(fmax(mesh->origin.x + at[0], region.min.x), region.max.x) + 0.0,
                     mesh->origin.y + at[1] + 0.0, // Adding zero turns -0 into 0.
                     fmin(fmax(mesh->origin.z + at[2], region.min.z), region.max.z) + 0.0}};
    memcpy(vertex.normal, mesh->normals + 3 * index, sizeof vertex.normal);
    float color[4];
    karst_water_color(mesh->depths[index], color);
    for (size_t i = 0; i < 3; i++) vertex.color[i] = kf_to_srgb(color[i]);
    vertex.color[3] = (uint8_t)(255 * color[3] + 0.5F);
    return vertex;
}

static bool on_side(const kf_vertex corners[3], size_t axis, double side) {
    return corners[0].position[axis] == side && corners[1].position[axis] == side &&
           corners[2].position[axis] == side;
}

// Cuts a triangle to a tile along one axis, since a lake's may cross many. False if none of it is
// there. One that lies in a side goes to the tile that holds its middle.
static bool cut_to_tile(kf_vertex corners[3], size_t axis, double min, double max) {
    const double a = corners[0].position[axis], b = corners[1].position[axis],
                 c = corners[2].position[axis], middle = (a + b + c) / 3;
    for (size_t i = 0; i < 3; i++) {
        double *at = &corners[i].position[axis];
        if (*at < min - SLACK_M) *at = SLACK_M * round(min / SLACK_M) + 0.0;
        if (*at > max + SLACK_M) *at = SLACK_M * round(max / SLACK_M) + 0.0;
    }
    return (middle >= min && middle < max) ||
           (fmin(a, fmin(b, c)) < max - SLACK_M && fmax(a, fmax(b, c)) > min + SLACK_M);
}

static bool is_in_region(karst_box region, const kf_vertex corners[3]) {
    const double y = (corners[0].position[1] + corners[1].position[1] + corners[2].position[1]) / 3;
    const bool flattened = on_side(corners, 0, region.min.x) || on_side(corners, 0, region.max.x) ||
                           on_side(corners, 2, region.min.z) || on_side(corners, 2, region.max.z);
    return !flattened && y >= region.min.y && y <= region.max.y;
}

static karst_result flush(gathering *g, karst_error *error) {
    if (g->batch.index_count) {
        kf_batch_transform(&g->batch, g->file->def->up, g->file->def->unit);
        KF_TRY(g->write(g->file, &g->batch, error));
    }
    kf_batch_clear(&g->batch);
    return KARST_OK;
}

static karst_result take(void *user, const karst_water_mesh *mesh, karst_error *error) {
    gathering *g = user;
    const karst_box tile = g->file->select;
    for (const uint32_t *index = mesh->indices; index < mesh->indices + mesh->index_count;
         index += 3) {
        kf_vertex corners[3];
        for (size_t i = 0; i < 3; i++) corners[i] = vertex_of(mesh, index[i], g->file->def->region);
        if (!is_in_region(g->file->def->region, corners) ||
            !cut_to_tile(corners, 0, tile.min.x, tile.max.x) ||
            !cut_to_tile(corners, 2, tile.min.z, tile.max.z))
            continue;
        if (g->batch.vertex_count + 3 > KF_BATCH_VERTICES) KF_TRY(flush(g, error));
        KF_TRY(kf_batch_add_triangle(&g->batch, corners, corners + 1, corners + 2, error));
    }
    return KARST_OK;
}

karst_result kf_water_batches(kf_mesh_file *file, kf_batch_fn *write, karst_error *error) {
    gathering g = {file, write, {.context = file->context}};
    karst_box box = file->def->region;
    box.min.x = fmax(box.min.x, file->select.min.x);
    box.min.z = fmax(box.min.z, file->select.min.z);
    box.max.x = fmin(box.max.x, file->select.max.x);
    box.max.z = fmin(box.max.z, file->select.max.z);
    karst_result result = karst_snapshot_extract_water(file->snapshot, box, take, &g, error);
    if (result == KARST_OK) result = flush(&g, error);
    kf_batch_release(&g.batch);
    return result;
}
