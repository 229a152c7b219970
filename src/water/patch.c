// patch.c: gathers a patch's vertices and triangles, and packs them into one allocation.
#include "water/patch.h"

#include <string.h>

#include "water/kernel.h"

uint32_t ks_water_patch_vertex(ks_water_patch *patch, int32_t x, int32_t z, double y_m,
                               double depth_m, karst_point normal) {
    const ks_water_grid *grid = &patch->water.grid;
    if (!patch->vertices.count) patch->origin.y = floor(y_m);
    const karst_point at =
        ks_sub((karst_point){ks_fclamp(x * grid->column_m, grid->land.min.x, grid->land.max.x), y_m,
                             ks_fclamp(z * grid->column_m, grid->land.min.z, grid->land.max.z)},
               patch->origin);
    const ks_water_vertex vertex = {{(float)at.x, (float)at.y, (float)at.z},
                                    {(float)normal.x, (float)normal.y, (float)normal.z},
                                    (float)ks_fmax(depth_m, 0.0),
                                    {0.0F, 0.0F, 0.0F}};
    const uint32_t index = (uint32_t)patch->vertices.count;
    (void)KS_WATER_PUSH(&patch->water, patch->vertices, vertex);
    return index;
}

static void add_indices(ks_water_patch *patch, uint32_t a, uint32_t b, uint32_t c) {
    ks_water *water = &patch->water;
    if (!ks_water_need(water, KS_RESERVE(water->context, patch->indices, patch->indices.count + 3)))
        return;
    memcpy(patch->indices.items + patch->indices.count, (uint32_t[]){a, b, c}, 3 * sizeof a);
    patch->indices.count += 3;
}

void ks_water_patch_triangle(ks_water_patch *patch, uint32_t a, uint32_t b, uint32_t c) {
    if (patch->water.result != KARST_OK) return;
    const float *p = patch->vertices.items[a].position, *q = patch->vertices.items[b].position,
                *r = patch->vertices.items[c].position;
    // What lay beyond the rim has no area left.
    if ((q[2] - p[2]) * (r[0] - p[0]) > (q[0] - p[0]) * (r[2] - p[2])) add_indices(patch, a, b, c);
}

void ks_water_patch_square(ks_water_patch *patch, const uint32_t corners[4]) {
    ks_water_patch_triangle(patch, corners[0], corners[1], corners[3]);
    ks_water_patch_triangle(patch, corners[1], corners[2], corners[3]);
}

void ks_water_patch_curtain(ks_water_patch *patch, uint32_t a, uint32_t b, double a_m, double b_m) {
    if (patch->water.result != KARST_OK) return;
    const ks_water_vertex ends[2] = {patch->vertices.items[a], patch->vertices.items[b]};
    const float east = ends[1].position[0] - ends[0].position[0],
                south = ends[1].position[2] - ends[0].position[2],
                length = sqrtf(east * east + south * south);
    if (length == 0.0F) return;
    const uint32_t first = (uint32_t)patch->vertices.count;
    for (int32_t i = 0; i < 4; i++) {
        ks_water_vertex vertex = ends[i & 1];
        if (i & 2) vertex.position[1] = (float)((i & 1 ? b_m : a_m) - patch->origin.y);
        // It leaves the brink at its own speed, and gains what the drop gives it.
        const float *v = vertex.velocity, drop = ends[i & 1].position[1] - vertex.position[1];
        const float gained = drop > 0.0F ? 2.0F * (float)KS_GRAVITY * drop : 0.0F;
        vertex.velocity[1] = -sqrtf(v[0] * v[0] + v[2] * v[2] + gained);
        memcpy(vertex.normal, (float[]){-south / length, 0.0F, east / length},
               sizeof vertex.normal);
        if (!KS_WATER_PUSH(&patch->water, patch->vertices, vertex)) return;
    }
    add_indices(patch, first, first + 2, first + 3);
    add_indices(patch, first, first + 3, first + 1);
}

static karst_water_mesh *pack(const ks_water_patch *patch) {
    const size_t count = patch->vertices.count,
                 index_bytes = patch->indices.count * sizeof(uint32_t);
    karst_water_mesh *mesh = ks_alloc(patch->water.context, KARST_OWNER_MESHES, 1,
                                      sizeof *mesh + count * sizeof(ks_water_vertex) + index_bytes);
    if (!mesh) return NULL;
    float *positions = (float *)(mesh + 1), *normals = positions + 3 * count,
          *velocities = normals + 3 * count, *depths = velocities + 3 * count;
    float low[3] = {HUGE_VALF, HUGE_VALF, HUGE_VALF},
          high[3] = {-HUGE_VALF, -HUGE_VALF, -HUGE_VALF};
    for (size_t i = 0; i < count; i++) {
        const ks_water_vertex *vertex = patch->vertices.items + i;
        memcpy(positions + 3 * i, vertex->position, sizeof vertex->position);
        memcpy(normals + 3 * i, vertex->normal, sizeof vertex->normal);
        memcpy(velocities + 3 * i, vertex->velocity, sizeof vertex->velocity);
        depths[i] = vertex->depth;
        for (int32_t axis = 0; axis < 3; axis++) {
            const float at = vertex->position[axis];
            low[axis] = at < low[axis] ? at : low[axis];
            high[axis] = at > high[axis] ? at : high[axis];
        }
    }
    const karst_box bounds = {ks_add(patch->origin, (karst_point){low[0], low[1], low[2]}),
                              ks_add(patch->origin, (karst_point){high[0], high[1], high[2]})};
    *mesh = (karst_water_mesh){
        patch->origin,   bounds,
        (uint32_t)count, (uint32_t)patch->indices.count,
        positions,       normals,
        depths,          memcpy(depths + count, patch->indices.items, index_bytes),
        velocities};
    return mesh;
}

bool ks_water_patch_finish(ks_water_patch *patch, karst_water_mesh **mesh) {
    karst_context *context = patch->water.context;
    bool done = patch->water.result == KARST_OK;
    *mesh = NULL;
    if (done && patch->indices.count) {
        *mesh = pack(patch);
        done = *mesh != NULL;
    }
    ks_free(context, patch->vertices.items);
    ks_free(context, patch->indices.items);
    ks_map_free(context, &patch->shared);
    ks_water_close(&patch->water);
    return done;
}
