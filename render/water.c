// water.c: uploads and draws water surfaces.
#include <string.h>

#include "state.h"

typedef struct water_vertex {
    float position[4]; // And depth.
    float normal[4], velocity[4];
} water_vertex;

static karst_result interleave(const karst_water_mesh *water, water_vertex *vertices,
                               karst_box *bounds, karst_error *error) {
    for (size_t i = 0; i < water->vertex_count; i++) {
        const karst_point at = kr_point_of(water->positions + 3 * i);
        const karst_point normal =
            water->normals ? kr_point_of(water->normals + 3 * i) : kr_point(0, 1, 0);
        const karst_point velocity =
            water->velocities ? kr_point_of(water->velocities + 3 * i) : kr_point(0, 0, 0);
        const karst_point world = kr_along(water->origin, at, 1.0);
        if (!kr_is_place(world) || !kr_is_place(normal) || !kr_is_place(velocity) ||
            !isfinite(water->depths[i]))
            return KR_FAIL(error, KARST_ERR_ARGUMENT, "water vertex %zu is not finite", i);
        kr_set4(vertices[i].position, at, water->depths[i]);
        kr_set4(vertices[i].normal, normal, 0.0);
        kr_set4(vertices[i].velocity, velocity, 0.0);
        *bounds = kr_bounds_join(*bounds, kr_bounds_around(world, 0.0));
    }
    return KARST_OK;
}

karst_result kr_water_fill(karst_renderer *renderer, const karst_water_mesh *water, kr_item *item,
                           karst_error *error) {
    item->kind = KR_ITEM_WATER;
    item->origin = water->origin;
    item->bounds = kr_no_bounds();
    if (water->index_count == 0) return KARST_OK;
    if (!water->positions || !water->depths)
        return KR_FAIL(error, KARST_ERR_ARGUMENT, "water needs positions and depths");

    const size_t stride = sizeof(water_vertex),
                 index_bytes = water->index_count * sizeof *water->indices;
    water_vertex *vertices = karst_context_allocate(renderer->context, water->vertex_count, stride);
    if (!vertices) return KR_NO_MEMORY(error);
    const karst_result result = interleave(water, vertices, &item->bounds, error);
    if (result == KARST_OK) {
        renderer->palette.has_water = true;
        item->index_count = water->index_count;
        item->bytes = water->vertex_count * stride + index_bytes;
        glGenVertexArrays(1, &item->layout);
        glBindVertexArray(item->layout);
        item->vertices = kr_gl_buffer(GL_ARRAY_BUFFER, vertices, water->vertex_count * stride);
        item->indices = kr_gl_buffer(GL_ELEMENT_ARRAY_BUFFER, water->indices, index_bytes);
        kr_gl_attribute(0, 4, GL_FLOAT, false, stride, 0, 0);
        kr_gl_attribute(1, 3, GL_FLOAT, false, stride, offsetof(water_vertex, normal), 0);
        kr_gl_attribute(2, 3, GL_FLOAT, false, stride, offsetof(water_vertex, velocity), 0);
    }
    karst_context_free(renderer->context, vertices);
    return result;
}

karst_result karst_renderer_upload_water_with(karst_renderer *renderer, uint64_t id,
                                              const karst_water_mesh *water,
                                              const float *velocities, karst_error *error) {
    if (!water) return KR_FAIL(error, KARST_ERR_ARGUMENT, "water may not be NULL");
    KR_TRY(kr_indices_check(water->indices, 4, water->index_count, water->vertex_count, error));

    // A mesh has no `size`, and one of the host's own may end before its velocities.
    karst_water_mesh whole = {.velocities = velocities};
    memcpy(&whole, water, offsetof(karst_water_mesh, velocities));
    kr_gl_forget_errors();
    kr_item item = {.id = id};
    KR_TRY(kr_water_fill(renderer, &whole, &item, error));
    return kr_item_store(renderer, &item, error);
}

karst_result karst_renderer_upload_water(karst_renderer *renderer, uint64_t id,
                                         const karst_water_mesh *water, karst_error *error) {
    return karst_renderer_upload_water_with(renderer, id, water, NULL, error);
}

// Water shows and mirrors the picture so far, which it cannot read while it draws into it.
static karst_result copy_picture(kr_frame *frame) {
    karst_renderer *renderer = frame->renderer;
    const GLenum format = GL_RGBA8;
    KR_TRY(kr_target_use(&renderer->behind_water, frame->width, frame->height, &format, 1,
                         frame->error));
    glBindFramebuffer(GL_READ_FRAMEBUFFER, renderer->picture.framebuffer);
    glBlitFramebuffer(0, 0, frame->width, frame->height, 0, 0, frame->width, frame->height,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->picture.framebuffer);
    kr_gl_bind(KR_UNIT_PICTURE, GL_TEXTURE_2D, renderer->behind_water.textures[0]);
    return KARST_OK;
}

karst_result kr_water_draw(kr_frame *frame, const kr_pass *pass) {
    const karst_renderer *renderer = frame->renderer;
    const bool is_submerged = frame->uniforms.horizon[3] > 0.0F;
    if (is_submerged) {
        KR_TRY(copy_picture(frame));
        KR_TRY(kr_program_cover(frame, KR_PROGRAM_MURK));
    }
    const kr_program *program = NULL;
    for (size_t i = 0; i < renderer->item_count + frame->is_open; i++) {
        const kr_item *item =
            i < renderer->item_count ? renderer->items[i] : &renderer->horizon.sea;
        if (!kr_pass_takes(pass, item, KR_ITEM_WATER)) continue;
        if (!program) {
            if (!is_submerged) KR_TRY(copy_picture(frame));
            KR_TRY(kr_program_use(frame, KR_PROGRAM_WATER, &program));
            glClear(GL_DEPTH_BUFFER_BIT);
            glEnable(GL_DEPTH_TEST);
        }
        glBindVertexArray(item->layout);
        kr_item_place(frame, item, program);
        glDrawElements(GL_TRIANGLES, (GLsizei)item->index_count, GL_UNSIGNED_INT, NULL);
        kr_gl_pace(frame, pass, item->index_count / 3);
    }
    glDisable(GL_DEPTH_TEST);
    return KARST_OK;
}
