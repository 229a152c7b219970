// marks.c: what a host draws over the world: lines, dots and the selection.
#include <string.h>

#include "state.h"

#define BATCH 256

typedef struct mark_instance {
    float from[4], to[4];
    uint8_t color[4];
} mark_instance;

// Cuts a line down to what is near the view, in doubles, so that its pixels fit a float.
static bool trim(const kr_sight *sight, karst_point *from, karst_point *to) {
    kr_half_space sides[5];
    kr_sight_sides(sight, 1.5, sides);
    sides[4] = (kr_half_space){sight->forward, kr_inner(sight->forward, sight->eye) + KR_NEAR_M};
    for (size_t i = 0; i < KR_COUNT(sides); i++) {
        const double a = kr_inner(sides[i].normal, *from) - sides[i].least;
        const double b = kr_inner(sides[i].normal, *to) - sides[i].least;
        if (a < 0.0 && b < 0.0) return false;
        if (a < 0.0 || b < 0.0)
            *(a < 0.0 ? from : to) = kr_along(*from, kr_minus(*to, *from), a / (a - b));
    }
    return true;
}

static void bind_layout(karst_renderer *renderer) {
    const bool is_new = !renderer->mark_layout;
    if (is_new) glGenVertexArrays(1, &renderer->mark_layout);
    glBindVertexArray(renderer->mark_layout);
    if (is_new) {
        const size_t stride = sizeof(mark_instance);
        renderer->marks = kr_gl_buffer(GL_ARRAY_BUFFER, NULL, 0);
        kr_gl_attribute(0, 4, GL_FLOAT, false, stride, 0, 1);
        kr_gl_attribute(1, 4, GL_FLOAT, false, stride, offsetof(mark_instance, to), 1);
        kr_gl_attribute(2, 4, GL_UNSIGNED_BYTE, true, stride, offsetof(mark_instance, color), 1);
    }
    glBindBuffer(GL_ARRAY_BUFFER, renderer->marks);
}

karst_result kr_marks_draw(kr_frame *frame) {
    if (frame->def.mark_count == 0) return KARST_OK;
    const kr_program *program = NULL;
    KR_TRY(kr_program_use(frame, KR_PROGRAM_MARKS, &program));
    bind_layout(frame->renderer);
    mark_instance batch[BATCH];
    size_t count = 0;
    for (size_t i = 0; i < frame->def.mark_count; i++) {
        karst_mark mark = frame->def.marks[i];
        if (kr_is_place(mark.from) && kr_is_place(mark.to) &&
            trim(&frame->sight, &mark.from, &mark.to)) {
            kr_set4(batch[count].from, kr_minus(mark.from, frame->sight.eye),
                    kr_within(mark.width_px, 0, 256));
            kr_set4(batch[count].to, kr_minus(mark.to, frame->sight.eye),
                    kr_within(mark.hidden_alpha, 0, 1));
            memcpy(batch[count++].color, mark.color, sizeof mark.color);
        }
        if (count == BATCH || (count && i + 1 == frame->def.mark_count)) {
            glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *batch), batch,
                         GL_STREAM_DRAW);
            glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)count);
            count = 0;
        }
    }
    return KARST_OK;
}

karst_result karst_renderer_set_selection(karst_renderer *renderer, const uint8_t *mask,
                                          int32_t width, int32_t height, karst_box area,
                                          karst_error *error) {
    GLuint texture = 0;
    if (mask) {
        const karst_point size = kr_bounds_size(area);
        if (width < 2 || height < 2 || width > renderer->max_side || height > renderer->max_side)
            return KR_FAIL(error, KARST_ERR_ARGUMENT,
                           "the selection is %d by %d, but each side must be from 2 to %d",
                           (int)width, (int)height, (int)renderer->max_side);
        if (!(size.x > 0.0 && size.z > 0.0 && isfinite(size.x + size.z)))
            return KR_FAIL(error, KARST_ERR_ARGUMENT,
                           "the selection's area is empty or not finite");
        kr_gl_forget_errors();
        kr_gl_plain_transfers();
        texture = kr_gl_texture(KR_UNIT_SELECTION, GL_TEXTURE_2D, GL_LINEAR);
        glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, width, height, 0, GL_RED, GL_UNSIGNED_BYTE, mask);
        glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
        const karst_result result = kr_gl_check("uploading the selection", error);
        if (result != KARST_OK) {
            glDeleteTextures(1, &texture);
            return result;
        }
        double *map = renderer->selection_map;
        map[0] = (width - 1.0) / (width * size.x);
        map[1] = (height - 1.0) / (height * size.z);
        map[2] = 0.5 / width - area.min.x * map[0];
        map[3] = 0.5 / height - area.min.z * map[1];
    }
    glDeleteTextures(1, &renderer->selection);
    renderer->selection = texture;
    return KARST_OK;
}
