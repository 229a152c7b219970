// batch.c: see batch.h.
#include "mesh/batch.h"

#include <meshoptimizer.h>
#include <string.h>

#define UNUSED UINT32_MAX

uint64_t kf_hash_position(const double position[3]) {
    uint64_t bits[3], hash = 0;
    memcpy(bits, position, sizeof bits);
    for (int axis = 0; axis < 3; axis++) {
        hash = (hash ^ bits[axis] ^ bits[axis] >> 32) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 29;
    }
    return hash;
}

static bool same_position(const kf_vertex *a, const kf_vertex *b) {
    return a->position[0] == b->position[0] && a->position[1] == b->position[1] &&
           a->position[2] == b->position[2];
}

static bool same_vertex(const kf_vertex *a, const kf_vertex *b) {
    return same_position(a, b) && a->normal[0] == b->normal[0] && a->normal[1] == b->normal[1] &&
           a->normal[2] == b->normal[2] && memcmp(a->color, b->color, sizeof a->color) == 0;
}

static uint32_t *find_slot(const kf_batch *batch, const kf_vertex *vertex) {
    for (size_t i = (size_t)kf_hash_position(vertex->position);; i++) {
        uint32_t *slot = &batch->table[i & (batch->table_size - 1)];
        if (!*slot || same_vertex(&batch->vertices[*slot - 1], vertex)) return slot;
    }
}

static karst_result make_room(kf_batch *batch, size_t vertices, size_t indices,
                              karst_error *error) {
    vertices += batch->vertex_count;
    if (!kf_reserve(batch->context, (void **)&batch->vertices, &batch->vertex_room, vertices,
                    sizeof(kf_vertex)) ||
        !kf_reserve(batch->context, (void **)&batch->indices, &batch->index_room,
                    batch->index_count + indices, sizeof(uint32_t)))
        return KF_NO_MEMORY(error);
    if (2 * vertices < batch->table_size) return KARST_OK;
    size_t size = 1024;
    while (size <= 2 * vertices) size *= 2;
    uint32_t *table = karst_context_allocate(batch->context, size, sizeof *table);
    if (!table) return KF_NO_MEMORY(error);
    memset(table, 0, size * sizeof *table);
    karst_context_free(batch->context, batch->table);
    batch->table = table;
    batch->table_size = size;
    for (uint32_t i = 0; i < batch->vertex_count; i++)
        *find_slot(batch, &batch->vertices[i]) = i + 1;
    return KARST_OK;
}

static karst_result clear_remap(kf_batch *batch, size_t count, karst_error *error) {
    if (!kf_reserve(batch->context, (void **)&batch->remap, &batch->remap_room, count + 1,
                    sizeof(uint32_t)))
        return KF_NO_MEMORY(error);
    memset(batch->remap, 0xff, count * sizeof(uint32_t));
    return KARST_OK;
}

static uint32_t add_vertex(kf_batch *batch, const kf_vertex *vertex) {
    uint32_t *slot = find_slot(batch, vertex);
    if (!*slot) {
        batch->vertices[batch->vertex_count++] = *vertex;
        *slot = (uint32_t)batch->vertex_count;
    }
    return *slot - 1;
}

static void add_corners(kf_batch *batch, const uint32_t corners[3]) {
    const kf_vertex *a = &batch->vertices[corners[0]], *b = &batch->vertices[corners[1]],
                    *c = &batch->vertices[corners[2]];
    if (same_position(a, b) || same_position(b, c) || same_position(c, a)) return;
    memcpy(batch->indices + batch->index_count, corners, 3 * sizeof *corners);
    batch->index_count += 3;
}

kf_vertex kf_mesh_vertex(const karst_mesh *mesh, uint32_t index) {
    const karst_point at = karst_mesh_position(mesh, index);
    kf_vertex vertex = {
        {at.x + 0.0, at.y + 0.0, at.z + 0.0}, {0}, {0}}; // Adding zero turns -0 into 0.
    memcpy(vertex.normal, mesh->normals + 3 * (size_t)index, sizeof vertex.normal);
    memcpy(vertex.color, mesh->colors + 4 * (size_t)index, sizeof vertex.color);
    return vertex;
}

karst_result kf_batch_add_mesh(kf_batch *batch, const karst_mesh *mesh, karst_error *error) {
    KF_TRY(make_room(batch, mesh->vertex_count, mesh->index_count, error));
    KF_TRY(clear_remap(batch, mesh->vertex_count, error));
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        uint32_t corners[3];
        for (uint32_t k = 0; k < 3; k++) {
            const uint32_t index = karst_mesh_index(mesh, i + k);
            if (batch->remap[index] == UNUSED) {
                const kf_vertex vertex = kf_mesh_vertex(mesh, index);
                batch->remap[index] = add_vertex(batch, &vertex);
            }
            corners[k] = batch->remap[index];
        }
        add_corners(batch, corners);
    }
    return KARST_OK;
}

karst_result kf_batch_add_triangle(kf_batch *batch, const kf_vertex *a, const kf_vertex *b,
                                   const kf_vertex *c, karst_error *error) {
    KF_TRY(make_room(batch, 3, 3, error));
    uint32_t corners[3];
    corners[0] = add_vertex(batch, a);
    corners[1] = add_vertex(batch, b);
    corners[2] = add_vertex(batch, c);
    add_corners(batch, corners);
    return KARST_OK;
}

static void drop_unused_vertices(kf_batch *batch) {
    for (size_t i = 0; i < batch->index_count; i++) batch->remap[batch->indices[i]] = 0;
    uint32_t kept = 0;
    for (size_t i = 0; i < batch->vertex_count; i++) {
        if (batch->remap[i] == UNUSED) continue;
        batch->vertices[kept] = batch->vertices[i];
        batch->remap[i] = kept++;
    }
    for (size_t i = 0; i < batch->index_count; i++)
        batch->indices[i] = batch->remap[batch->indices[i]];
    batch->vertex_count = kept;
}

karst_result kf_batch_simplify(kf_batch *batch, double error_m, karst_error *error) {
    const size_t count = batch->vertex_count, stride = 3 * sizeof(float);
    KF_TRY(clear_remap(batch, count, error));
    float *positions = karst_context_allocate(batch->context, count, stride);
    if (!positions) return KF_NO_MEMORY(error);
    for (size_t i = 0; i < 3 * count; i++)
        positions[i] =
            (float)(batch->vertices[i / 3].position[i % 3] - batch->vertices[0].position[i % 3]);
    // meshoptimizer's error is a mean over the faces that a vertex stands for, and the worst place
    // lies a few times further out.
    const double share = error_m / 4 / meshopt_simplifyScale(positions, count, stride);
    batch->index_count =
        meshopt_simplify(batch->indices, batch->indices, batch->index_count, positions, count,
                         stride, 0, (float)fmin(share, 1), meshopt_SimplifyLockBorder, NULL);
    karst_context_free(batch->context, positions);
    drop_unused_vertices(batch);
    return KARST_OK;
}

void kf_transform_position(double position[3], karst_up_axis up, karst_unit unit) {
    const double scale = unit == KARST_UNIT_CENTIMETRES   ? 100
                         : unit == KARST_UNIT_MILLIMETRES ? 1000
                                                          : 1;
    const double y = position[1] * scale, z = position[2] * scale;
    position[0] *= scale;
    position[1] = up == KARST_UP_Z ? 0 - z : y;
    position[2] = up == KARST_UP_Z ? y : z;
}

void kf_batch_transform(kf_batch *batch, karst_up_axis up, karst_unit unit) {
    for (size_t i = 0; i < batch->vertex_count; i++) {
        kf_vertex *vertex = &batch->vertices[i];
        kf_transform_position(vertex->position, up, unit);
        if (up != KARST_UP_Z) continue;
        const float y = vertex->normal[1];
        vertex->normal[1] = 0 - vertex->normal[2];
        vertex->normal[2] = y;
    }
}

void kf_batch_clear(kf_batch *batch) {
    batch->vertex_count = batch->index_count = 0;
    if (batch->table) memset(batch->table, 0, batch->table_size * sizeof *batch->table);
}

void kf_batch_release(kf_batch *batch) {
    karst_context_free(batch->context, batch->vertices);
    karst_context_free(batch->context, batch->indices);
    karst_context_free(batch->context, batch->table);
    karst_context_free(batch->context, batch->remap);
    *batch = (kf_batch){.context = batch->context};
}
