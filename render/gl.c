// gl.c: small steps in OpenGL that every part takes.
#include <string.h>

#include "state.h"

#define BATCH_TRIANGLES 50000
#define WAIT_NS 10000000000U

const void *kr_gl_offset(size_t bytes) {
    return (const void *)bytes; // NOLINT(performance-no-int-to-ptr): how OpenGL takes offsets.
}

void kr_gl_forget_errors(void) {
    for (int i = 0; i < 16 && glGetError() != GL_NO_ERROR; i++) continue;
}

karst_result kr_gl_check(const char *task, karst_error *error) {
    const GLenum code = glGetError();
    if (code == GL_NO_ERROR) return KARST_OK;
    if (code == GL_OUT_OF_MEMORY)
        return KR_FAIL(error, KARST_ERR_MEMORY, "out of graphics memory while %s", task);
    return KR_FAIL(error, KARST_ERR_UNSUPPORTED, "OpenGL gave error 0x%04x while %s", code, task);
}

GLuint kr_gl_buffer(GLenum target, const void *data, size_t bytes) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)bytes, data, GL_STATIC_DRAW);
    return buffer;
}

void kr_gl_attribute(GLuint index, GLint count, GLenum type, bool normalized, size_t stride,
                     size_t offset, GLuint divisor) {
    glEnableVertexAttribArray(index);
    glVertexAttribPointer(index, count, type, normalized, (GLsizei)stride, KR_OFFSET(offset));
    glVertexAttribDivisor(index, divisor);
}

void kr_gl_bind(kr_unit unit, GLenum target, GLuint texture) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(target, texture);
    glBindSampler(unit, 0);
}

GLuint kr_gl_texture(kr_unit unit, GLenum target, GLint filter) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    kr_gl_bind(unit, target, texture);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

void kr_gl_plain_transfers(void) {
    const GLenum zeros[] = {GL_PACK_ROW_LENGTH,     GL_PACK_SKIP_ROWS,    GL_PACK_SKIP_PIXELS,
                            GL_UNPACK_ROW_LENGTH,   GL_UNPACK_SKIP_ROWS,  GL_UNPACK_SKIP_PIXELS,
                            GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_IMAGES};
    for (size_t i = 0; i < KR_COUNT(zeros); i++) glPixelStorei(zeros[i], 0);
    glPixelStorei(GL_PACK_ALIGNMENT, 4);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

// A software rasteriser keeps some hundred bytes for each triangle that it has yet to fill, and
// lets them pile up without limit. So one batch is set up while the one before is filled, and no
// more.
void kr_gl_pace(const kr_frame *frame, const kr_pass *pass, uint64_t triangles) {
    kr_backlog *backlog = &frame->renderer->backlog;
    *pass->triangles += triangles;
    backlog->triangles += triangles;
    if (!frame->renderer->is_software || backlog->triangles < BATCH_TRIANGLES) return;
    if (backlog->fence) glClientWaitSync(backlog->fence, 0, WAIT_NS);
    glDeleteSync(backlog->fence);
    *backlog = (kr_backlog){glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), 0};
    glFlush();
}

void kr_target_free(kr_target *target) {
    glDeleteFramebuffers(1, &target->framebuffer);
    glDeleteTextures(KR_COUNT(target->textures), target->textures);
    memset(target, 0, sizeof *target);
}

static karst_result make_target(kr_target *target, const GLenum *formats, size_t count,
                                karst_error *error) {
    glGenFramebuffers(1, &target->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    GLenum colors[KR_COUNT(target->textures)] = {0};
    GLsizei color_count = 0;
    for (size_t i = 0; i < count; i++) {
        const bool has_stencil = formats[i] == GL_DEPTH32F_STENCIL8;
        const bool is_depth = has_stencil || formats[i] == GL_DEPTH_COMPONENT32F;
        const GLenum type = has_stencil                 ? GL_FLOAT_32_UNSIGNED_INT_24_8_REV
                            : is_depth                  ? GL_FLOAT
                            : formats[i] == GL_RGB10_A2 ? GL_UNSIGNED_INT_2_10_10_10_REV
                                                        : GL_UNSIGNED_BYTE;
        const GLenum slot = has_stencil ? GL_DEPTH_STENCIL_ATTACHMENT
                            : is_depth  ? GL_DEPTH_ATTACHMENT
                                        : GL_COLOR_ATTACHMENT0 + (GLenum)i;
        target->textures[i] =
            kr_gl_texture(KR_UNITS, GL_TEXTURE_2D, is_depth ? GL_NEAREST : GL_LINEAR);
        glTexImage2D(GL_TEXTURE_2D, 0, (GLint)formats[i], target->width, target->height, 0,
                     has_stencil ? GL_DEPTH_STENCIL
                     : is_depth  ? GL_DEPTH_COMPONENT
                                 : GL_RGBA,
                     type, NULL);
        glFramebufferTexture2D(GL_FRAMEBUFFER, slot, GL_TEXTURE_2D, target->textures[i], 0);
        if (!is_depth) colors[color_count++] = slot;
    }
    glDrawBuffers(color_count, colors);
    KR_TRY(kr_gl_check("making a framebuffer", error));
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) return KARST_OK;
    return KR_FAIL(error, KARST_ERR_UNSUPPORTED, "OpenGL cannot draw to a %d by %d framebuffer",
                   (int)target->width, (int)target->height);
}

karst_result kr_target_use(kr_target *target, int32_t width, int32_t height, const GLenum *formats,
                           size_t count, karst_error *error) {
    if (target->width != width || target->height != height || target->count != count ||
        target->last_format != formats[count - 1]) {
        kr_target_free(target);
        target->width = width;
        target->height = height;
        target->count = count;
        target->last_format = formats[count - 1];
        const karst_result result = make_target(target, formats, count, error);
        if (result != KARST_OK) {
            kr_target_free(target);
            return result;
        }
    }
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, width, height);
    return KARST_OK;
}
