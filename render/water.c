// water.c: uploads and draws water surfaces.
#include "state.h"

typedef struct water_vertex {
    float position[4]; // And depth.
    float normal[4];
} water_vertex;

static karst_result interleave(const karst_water_mesh *water, water_vertex *vertices,
                               karst_box *bounds, karst_error *error) {
    for (size_t i = 0; i < water->vertex_count; i++) {
        const karst_point at = kr_point_of(water->positions + 3 * i);
        const karst_point normal =
            water->normals ? kr_point_of(water->normals + 3 * i) : kr_point(0, 1, 0);
        const karst_point world = kr_along(water->origin, at, 1.0);
        if (!kr_is_place(world) || !kr_is_place(normal) || !isfinite(water->depths[i]))
            return KR_FAIL(error, KARST_ERR_ARGUMENT, "water vertex %zu is not finite", i);
        kr_set4(vertices[i].position, at, water->depths[i]);
        kr_set4(vertices[i].normal, normal, 0.0);
        *bounds = kr_bounds_join(*bounds, kr_bounds_around(world, 0.0));
    }
    return KARST_OK;
}

karst_result karst_renderer_upload_water(karst_renderer *renderer, uint64_t id,
                                         const karst_water_mesh *water, karst_error *error) {
    if (!water) return KR_FAIL(error, KARST_ERR_ARGUMENT, "water may not be NULL");
    KR_TRY(kr_indices_check(water->indices, 4, water->index_count, water->vertex_count, error));
    kr_gl_forget_errors();
    kr_item item = {
        .id = id, .kind = KR_ITEM_WATER, .origin = water->origin, .bounds = kr_no_bounds()};
    if (water->index_count == 0) return kr_item_store(renderer, &item, error);
    if (!water->positions || !water->depths)
        return KR_FAIL(error, KARST_ERR_ARGUMENT, "water needs positions and depths");

    const size_t stride = sizeof(water_vertex),
                 index_bytes = water->index_count * sizeof *water->indices;
    water_vertex *vertices = karst_context_allocate(renderer->context, water->vertex_count, stride);
    if (!vertices) return KR_NO_MEMORY(error);
    const karst_result result = interleave(water, vertices, &item.bounds, error);
    if (result == KARST_OK) {
        renderer->palette.has_water = true;
        item.index_count = water->index_count;
        item.bytes = water->vertex_count * stride + index_bytes;
        glGenVertexArrays(1, &item.layout);
        glBindVertexArray(item.layout);
        item.vertices = kr_gl_buffer(GL_ARRAY_BUFFER, vertices, water->vertex_count * stride);
        item.indices = kr_gl_buffer(GL_ELEMENT_ARRAY_BUFFER, water->indices, index_bytes);
        kr_gl_attribute(0, 4, GL_FLOAT, false, stride, 0, 0);
        kr_gl_attribute(1, 3, GL_FLOAT, false, stride, offsetof(water_vertex, normal), 0);
    }
    karst_context_free(renderer->context, vertices);
    return result == KARST_OK ? kr_item_store(renderer, &item, error) : result;
}

static karst_result draw_surfaces(kr_frame *frame, const kr_pass *pass, kr_program_name name) {
    const kr_program *program = NULL;
    for (size_t i = 0; i < frame->renderer->item_count; i++) {
        const kr_item *item = frame->renderer->items[i];
        if (!kr_pass_takes(pass, item, KR_ITEM_WATER)) continue;
        if (!program) {
            KR_TRY(kr_program_use(frame, name, &program));
            if (name == KR_PROGRAM_WATER_DEPTH) glClear(GL_DEPTH_BUFFER_BIT);
        }
        glBindVertexArray(item->layout);
        kr_item_place(frame, item, program);
        glDrawElements(GL_TRIANGLES, (GLsizei)item->index_count, GL_UNSIGNED_INT, NULL);
        if (name == KR_PROGRAM_WATER) *pass->triangles += item->index_count / 3;
    }
    return KARST_OK;
}

karst_result kr_water_draw(kr_frame *frame, const kr_pass *pass) {
    glEnable(GL_DEPTH_TEST);
    KR_TRY(draw_surfaces(frame, pass, KR_PROGRAM_WATER_DEPTH));
    KR_TRY(draw_surfaces(frame, pass, KR_PROGRAM_WATER));
    glDisable(GL_DEPTH_TEST);
    return KARST_OK;
}
