// ground.c: uploads and draws the ground's meshes, which are kept as packed vertices.
#include <string.h>

#include "state.h"

static int8_t pack_component(double value) {
    return (int8_t)lround(kr_within(value, -1.0, 1.0) * 127.0);
}

static karst_result pack(const karst_mesh *mesh, karst_packed_vertex *packed, karst_error *error) {
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            const double units = mesh->positions[3 * i + axis] / mesh->unit_m + 512.5;
            if (!(units >= 0.0 && units < 65536.0))
                return KR_FAIL(error, KARST_ERR_ARGUMENT, "vertex %zu lies too far from its node",
                               i);
            packed[i].position[axis] = (uint16_t)units;
        }
        karst_point n = kr_point_of(mesh->normals + 3 * i);
        n = kr_times(n, 1.0 / fmax(fabs(n.x) + fabs(n.y) + fabs(n.z), 1e-9));
        packed[i].normal[0] = pack_component(n.y < 0.0 ? copysign(1.0 - fabs(n.z), n.x) : n.x);
        packed[i].normal[1] = pack_component(n.y < 0.0 ? copysign(1.0 - fabs(n.x), n.z) : n.z);
        memcpy(packed[i].weights, mesh->weights + 4 * i, 4);
    }
    return KARST_OK;
}

static karst_result check_mesh(const karst_mesh *mesh, karst_error *error) {
    if (!mesh) return KR_FAIL(error, KARST_ERR_ARGUMENT, "mesh may not be NULL");
    KR_TRY(kr_indices_check(mesh->indices, mesh->index_bytes, mesh->index_count, mesh->vertex_count,
                            error));
    if (mesh->index_count == 0) return KARST_OK;
    if (!mesh->packed && !(mesh->positions && mesh->normals && mesh->weights))
        return KR_FAIL(error, KARST_ERR_ARGUMENT, "mesh has neither plain nor packed vertices");
    if (!(mesh->unit_m > 0.0) || !kr_is_place(mesh->origin) || !kr_is_place(mesh->bounds.min) ||
        !kr_is_place(mesh->bounds.max))
        return KR_FAIL(error, KARST_ERR_ARGUMENT, "mesh needs a finite origin, bounds and unit_m");
    if (!mesh->parts || !mesh->part_count)
        return KR_FAIL(error, KARST_ERR_ARGUMENT, "mesh has no parts");
    for (uint32_t i = 0; i < mesh->part_count; i++)
        if ((uint64_t)mesh->parts[i].first_index + mesh->parts[i].index_count > mesh->index_count)
            return KR_FAIL(error, KARST_ERR_ARGUMENT, "part %u runs past the indices", (unsigned)i);
    return KARST_OK;
}

static karst_result fill_item(karst_renderer *renderer, kr_item *item, const karst_mesh *mesh,
                              const karst_packed_vertex *packed, karst_error *error) {
    item->parts = karst_context_allocate(renderer->context, mesh->part_count, sizeof *item->parts);
    if (!item->parts) return KR_NO_MEMORY(error);
    memcpy(item->parts, mesh->parts, mesh->part_count * sizeof *item->parts);
    for (size_t i = 0; i < 4 * (size_t)mesh->part_count; i++)
        renderer->palette.used[mesh->parts[i / 4].materials[i % 4]] = true;
    item->run_count = mesh->part_count;
    item->origin = mesh->origin;
    item->bounds = mesh->bounds;
    item->unit_m = mesh->unit_m;
    item->level = mesh->node.level;
    item->index_count = mesh->index_count;
    item->index_bytes = mesh->index_bytes;

    const size_t stride = sizeof *packed,
                 index_bytes = (size_t)mesh->index_count * mesh->index_bytes;
    item->bytes = mesh->vertex_count * stride + index_bytes;
    glGenVertexArrays(1, &item->layout);
    glBindVertexArray(item->layout);
    item->vertices = kr_gl_buffer(GL_ARRAY_BUFFER, packed, mesh->vertex_count * stride);
    item->indices = kr_gl_buffer(GL_ELEMENT_ARRAY_BUFFER, mesh->indices, index_bytes);
    kr_gl_attribute(0, 3, GL_UNSIGNED_SHORT, false, stride, 0, 0);
    kr_gl_attribute(1, 2, GL_BYTE, false, stride, offsetof(karst_packed_vertex, normal), 0);
    kr_gl_attribute(2, 4, GL_UNSIGNED_BYTE, true, stride, offsetof(karst_packed_vertex, weights),
                    0);
    return KARST_OK;
}

karst_result karst_renderer_upload_ground(karst_renderer *renderer, uint64_t id,
                                          const karst_mesh *mesh, karst_error *error) {
    KR_TRY(check_mesh(mesh, error));
    kr_gl_forget_errors();
    kr_item item = {.id = id, .kind = KR_ITEM_GROUND, .bounds = kr_no_bounds()};
    if (mesh->index_count && mesh->packed) {
        KR_TRY(fill_item(renderer, &item, mesh, mesh->packed, error));
    } else if (mesh->index_count) {
        karst_packed_vertex *packed =
            karst_context_allocate(renderer->context, mesh->vertex_count, sizeof *packed);
        karst_result result = packed ? pack(mesh, packed, error) : KR_NO_MEMORY(error);
        if (result == KARST_OK) result = fill_item(renderer, &item, mesh, packed, error);
        karst_context_free(renderer->context, packed);
        KR_TRY(result);
    }
    return kr_item_store(renderer, &item, error);
}

static void draw_parts(const kr_frame *frame, const kr_item *item, const kr_program *program,
                       const kr_pass *pass) {
    // The floor casts no shadow on anything, and faces away from an eye above it.
    const bool needs_floor =
        !pass->map && (frame->has_section || frame->sight.eye.y < item->bounds.max.y ||
                       frame->sight.eye.y < pass->base_m);
    for (uint32_t i = 0; i < item->run_count; i++) {
        const karst_mesh_part *part = &item->parts[i];
        if (part->kind == KARST_PART_FLOOR && !needs_floor) continue;
        if (!pass->map) {
            float ids[4];
            for (size_t k = 0; k < 4; k++) ids[k] = (float)part->materials[k] / 255.0F;
            glUniform4fv(program->materials, 1, ids);
            glUniform2f(program->part, part->kind == KARST_PART_SURFACE ? 0.0F : 1.0F / 3.0F,
                        (float)item->level / 255.0F);
        }
        glDrawElements(GL_TRIANGLES, (GLsizei)part->index_count,
                       item->index_bytes == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                       KR_OFFSET((size_t)part->first_index * item->index_bytes));
        kr_gl_pace(frame, pass, part->index_count / 3);
    }
}

karst_result kr_ground_draw(kr_frame *frame, const kr_pass *pass) {
    const kr_program_name names[2][2] = {
        {KR_PROGRAM_GROUND, KR_PROGRAM_GROUND_SECTION},
        {KR_PROGRAM_GROUND_CASTER, KR_PROGRAM_GROUND_CASTER_SECTION}};
    const kr_program *program = NULL;
    KR_TRY(kr_program_use(frame, names[pass->map != NULL][frame->has_section], &program));
    if (pass->map) glUniformMatrix4fv(program->map, 1, GL_FALSE, pass->map);
    // A section shows the ground's inside, and lets the sun in by it.
    if (!frame->has_section && !pass->map) glEnable(GL_CULL_FACE);
    for (size_t i = 0; i < frame->renderer->item_count; i++) {
        const kr_item *item = frame->renderer->items[i];
        if (!kr_pass_takes(pass, item, KR_ITEM_GROUND)) continue;
        glBindVertexArray(item->layout);
        kr_item_place(frame, item, program);
        draw_parts(frame, item, program, pass);
    }
    glDisable(GL_CULL_FACE);
    return KARST_OK;
}

// OpenGL ES cannot draw triangles as lines, so the wireframe has indices of its own.
static karst_result make_edges(const kr_frame *frame, kr_item *item) {
    karst_context *context = frame->renderer->context;
    uint32_t *edges = karst_context_allocate(context, item->index_count, 2 * sizeof *edges);
    if (!edges) return KR_NO_MEMORY(frame->error);
    const karst_mesh mesh = {.index_bytes = item->index_bytes,
                             .indices =
                                 glMapBufferRange(GL_ELEMENT_ARRAY_BUFFER, 0,
                                                  (GLsizeiptr)item->index_count * item->index_bytes,
                                                  GL_MAP_READ_BIT)};
    if (mesh.indices) {
        item->edge_count = 0;
        for (uint32_t i = 0; i < item->index_count; i++) {
            // The neighbouring triangle has the same edge the other way round.
            const uint32_t from = karst_mesh_index(&mesh, i);
            const uint32_t to = karst_mesh_index(&mesh, i % 3 == 2 ? i - 2 : i + 1);
            edges[item->edge_count] = from;
            edges[item->edge_count + 1] = to;
            item->edge_count += from < to ? 2 : 0;
        }
        glUnmapBuffer(GL_ELEMENT_ARRAY_BUFFER);
        item->edges =
            kr_gl_buffer(GL_ELEMENT_ARRAY_BUFFER, edges, item->edge_count * sizeof *edges);
    }
    karst_context_free(context, edges);
    return item->edges ? KARST_OK : KR_NO_MEMORY(frame->error);
}

karst_result kr_wireframe_draw(kr_frame *frame, const kr_pass *pass) {
    const kr_program *program = NULL;
    KR_TRY(kr_program_use(frame, KR_PROGRAM_WIRE, &program));
    for (size_t i = 0; i < frame->renderer->item_count; i++) {
        kr_item *item = frame->renderer->items[i];
        if (!kr_pass_takes(pass, item, KR_ITEM_GROUND)) continue;
        glBindVertexArray(item->layout);
        if (!item->edges) KR_TRY(make_edges(frame, item));
        kr_item_place(frame, item, program);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, item->edges);
        glDrawElements(GL_LINES, (GLsizei)item->edge_count, GL_UNSIGNED_INT, NULL);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, item->indices);
    }
    return KARST_OK;
}
