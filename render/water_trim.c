// water_trim.c: a surface is a grid along x and z, so it is cut by moving its vertices.
#include "water_trim.h"

#include "space.h"

#define SLACK_M 0.01

typedef struct trim {
    const karst_water_mesh *mesh;
    karst_box box; // Relative to the mesh.
    float *positions, *normals, *velocities, *depths;
    uint32_t *indices; // NULL while the output is counted.
    uint32_t vertex_count, index_count;
} trim;

// A bit for each side that a vertex is on or beyond: west, east, north, south, then below, above.
static uint32_t sides_of(const trim *job, uint32_t vertex) {
    const karst_point at = kr_point_of(job->mesh->positions + 3 * (size_t)vertex);
    const karst_box box = job->box;
    return (at.x < box.min.x + SLACK_M ? 1U : 0U) | (at.x > box.max.x - SLACK_M ? 2U : 0U) |
           (at.z < box.min.z + SLACK_M ? 4U : 0U) | (at.z > box.max.z - SLACK_M ? 8U : 0U) |
           (at.y < box.min.y ? 16U : 0U) | (at.y > box.max.y ? 32U : 0U);
}

// A copy of a vertex, inside the box.
static void add_vertex(trim *job, uint32_t from, karst_point normal) {
    const size_t to = job->vertex_count++;
    if (!job->indices) return;
    const karst_point at =
        kr_bounds_nearest(job->box, kr_point_of(job->mesh->positions + 3 * (size_t)from));
    const double place[] = {at.x, fmin(at.y, job->box.max.y - SLACK_M), at.z},
                 facing[] = {normal.x, normal.y, normal.z};
    for (size_t i = 0; i < 3; i++) {
        job->positions[3 * to + i] = (float)place[i];
        job->normals[3 * to + i] = (float)facing[i];
        job->velocities[3 * to + i] =
            job->mesh->velocities ? job->mesh->velocities[3 * (size_t)from + i] : 0.0F;
    }
    job->depths[to] = job->mesh->depths[from];
}

static void add_triangle(trim *job, const uint32_t corners[3]) {
    for (size_t i = 0; job->indices && i < 3; i++) job->indices[job->index_count + i] = corners[i];
    job->index_count += 3;
}

static void run(trim *job) {
    const karst_water_mesh *mesh = job->mesh;
    job->vertex_count = job->index_count = 0;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        add_vertex(job, i, kr_point_of(mesh->normals + 3 * (size_t)i));
    for (const uint32_t *corners = mesh->indices; corners < mesh->indices + mesh->index_count;
         corners += 3) {
        const uint32_t sides[] = {sides_of(job, corners[0]), sides_of(job, corners[1]),
                                  sides_of(job, corners[2])};
        if (sides[0] & sides[1] & sides[2]) continue;
        add_triangle(job, corners);
    }
}

void *kr_water_trim(karst_context *context, const karst_water_mesh *mesh, karst_box box,
                    karst_water_mesh *trimmed) {
    trim job = {.mesh = mesh,
                .box = {kr_minus(box.min, mesh->origin), kr_minus(box.max, mesh->origin)}};
    run(&job);
    const size_t count = job.vertex_count;
    job.positions =
        karst_context_allocate(context, 10 * count + job.index_count + 1, sizeof(float));
    if (!job.positions) return NULL;
    job.normals = job.positions + 3 * count;
    job.velocities = job.normals + 3 * count;
    job.depths = job.velocities + 3 * count;
    job.indices = (uint32_t *)(void *)(job.depths + count);
    run(&job);
    *trimmed = (karst_water_mesh){mesh->origin,    mesh->bounds,  job.vertex_count,
                                  job.index_count, job.positions, job.normals,
                                  job.depths,      job.indices,   job.velocities};
    return job.positions;
}
