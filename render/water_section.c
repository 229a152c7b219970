// water_section.c: joins the panes of a live section into one mesh, so that they take one id.
#include <string.h>

#include "state.h"
#include "water_panes.h"

// With no arrays, it only counts.
typedef struct joined {
    karst_water_mesh mesh;
    float *positions, *normals, *depths;
    uint32_t *indices;
} joined;

static karst_result append(void *user, const karst_water_mesh *part, karst_error *error) {
    (void)error;
    joined *all = user;
    const uint32_t first = all->mesh.vertex_count;
    if (!first) all->mesh.origin = part->origin;
    if (all->positions) {
        const karst_point by = kr_minus(part->origin, all->mesh.origin);
        const double shift[] = {by.x, by.y, by.z};
        for (size_t i = 0; i < 3 * (size_t)part->vertex_count; i++)
            all->positions[3 * first + i] = (float)(part->positions[i] + shift[i % 3]);
        memcpy(all->normals + 3 * first, part->normals, 3 * sizeof(float) * part->vertex_count);
        memcpy(all->depths + first, part->depths, sizeof(float) * part->vertex_count);
        for (uint32_t i = 0; i < part->index_count; i++)
            all->indices[all->mesh.index_count + i] = first + part->indices[i];
    }
    all->mesh.vertex_count += part->vertex_count;
    all->mesh.index_count += part->index_count;
    return KARST_OK;
}

karst_result karst_renderer_upload_water_section(karst_renderer *renderer, uint64_t id,
                                                 const karst_snapshot *snapshot, karst_point at,
                                                 karst_point normal, karst_error *error) {
    if (!snapshot) return KR_FAIL(error, KARST_ERR_ARGUMENT, "snapshot may not be NULL");
    if (!kr_is_place(at) || !kr_is_place(normal) || !(kr_norm(normal) > 0.0))
        return KR_FAIL(error, KARST_ERR_ARGUMENT,
                       "a section needs a finite point, and a normal that is not zero");
    normal = kr_along(kr_point(0, 0, 0), normal, 1.0 / kr_norm(normal));
    joined all = {0};
    KR_TRY(kr_water_pane_at(snapshot, at, normal, append, &all, error));
    const size_t vertices = all.mesh.vertex_count, indices = all.mesh.index_count;
    if (!indices) return karst_renderer_upload_water(renderer, id, &all.mesh, error);

    all = (joined){.positions =
                       karst_context_allocate(renderer->context, vertices, 7 * sizeof(float)),
                   .indices = karst_context_allocate(renderer->context, indices, sizeof(uint32_t))};
    karst_result result = KARST_OK;
    if (all.positions && all.indices) {
        all.mesh.positions = all.positions;
        all.mesh.normals = all.normals = all.positions + 3 * vertices;
        all.mesh.depths = all.depths = all.positions + 6 * vertices;
        all.mesh.indices = all.indices;
        result = kr_water_pane_at(snapshot, at, normal, append, &all, error);
    } else {
        result = KR_NO_MEMORY(error);
    }
    if (result == KARST_OK) result = karst_renderer_upload_water(renderer, id, &all.mesh, error);
    karst_context_free(renderer->context, all.positions);
    karst_context_free(renderer->context, all.indices);
    return result;
}
