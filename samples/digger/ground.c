#include "ground.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DETAIL_SIZE 128
#define REPEAT_M 64.0 // A whole number of the detail texture's tiles.

static const char *const vertex_shader =
    "#version 330 core\n"
    "layout(location = 0) in vec3 position;\n"
    "layout(location = 1) in vec3 normal;\n"
    "layout(location = 2) in vec4 color;\n"
    "uniform mat4 view_projection;\n"
    "uniform vec3 origin;\n" // Relative to the eye.
    "uniform vec4 turn;\n"   // A quaternion, for a piece that falls.
    "out vec3 from_eye, facing, tint;\n"
    "vec3 turned(vec3 p) { return p + 2.0 * cross(turn.xyz, cross(turn.xyz, p) + turn.w * p); }\n"
    "void main() {\n"
    "    from_eye = origin + turned(position);\n"
    "    facing = turned(normal);\n"
    "    tint = pow(color.rgb, vec3(2.2));\n"
    "    gl_Position = view_projection * vec4(from_eye, 1.0);\n"
    "}\n";

// Caves have no texture coordinates, so the detail is projected along all three axes and blended
// by how squarely the ground faces each.
static const char *const fragment_shader =
    "#version 330 core\n"
    "uniform sampler2D detail;\n"
    "uniform vec3 eye;\n"
    "uniform float daylight;\n"
    "in vec3 from_eye, facing, tint;\n"
    "out vec4 pixel;\n"
    "float triplanar(vec3 p, vec3 n) {\n"
    "    vec3 w = pow(abs(n), vec3(4.0));\n"
    "    vec3 seen = vec3(texture(detail, p.zy).r, texture(detail, p.xz).r, texture(detail, "
    "p.xy).r);\n"
    "    return dot(seen, w) / (w.x + w.y + w.z);\n"
    "}\n"
    "void main() {\n"
    "    vec3 n = normalize(facing), p = eye + from_eye;\n"
    "    float grain = 0.1 + triplanar(p / 4.0, n) + 0.8 * triplanar(p / 32.0, n);\n"
    "    float away = length(from_eye);\n"
    "    float sun = 0.35 + 0.15 * n.y + 1.1 * max(dot(n, vec3(0.5, 0.75, 0.43)), 0.0);\n"
    "    float lamp = 1.3 * max(dot(n, -from_eye / away), 0.15) / (1.0 + away * away / 60.0);\n"
    "    vec3 lit = tint * grain * mix(lamp, sun, daylight);\n"
    "    lit = mix(vec3(0.36, 0.53, 0.80) * daylight, lit, exp(-away / 700.0));\n"
    "    pixel = vec4(pow(lit, vec3(1.0 / 2.2)), 1.0);\n"
    "}\n";

static void attach(GLuint program, GLenum kind, const char *source) {
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

// Plain noise stands in for your own textures.
static GLuint make_detail(void) {
    static uint8_t texels[DETAIL_SIZE * DETAIL_SIZE];
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof texels; i++) {
        state = state * 1664525U + 1013904223U;
        texels[i] = (uint8_t)(80 + (state >> 24) * 3 / 8);
    }
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, DETAIL_SIZE, DETAIL_SIZE, 0, GL_RED, GL_UNSIGNED_BYTE,
                 texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    return texture;
}

bool ground_start(ground *g) {
    *g = (ground){.program = glCreateProgram(), .detail = make_detail()};
    g->pieces = calloc(KARST_MAX_SHARED_PIECES + 1, sizeof *g->pieces);
    attach(g->program, GL_VERTEX_SHADER, vertex_shader);
    attach(g->program, GL_FRAGMENT_SHADER, fragment_shader);
    glLinkProgram(g->program);
    GLint linked;
    char log[512];
    glGetProgramiv(g->program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(g->program, sizeof log, NULL, log);
    if (!linked) fprintf(stderr, "the ground's shader failed: %s\n", log);
    return linked && g->pieces;
}

static void upload_attribute(GLuint buffer, GLuint location, GLint size, GLenum type,
                             const void *data, size_t bytes) {
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)bytes, data, GL_STATIC_DRAW);
    glVertexAttribPointer(location, size, type, type != GL_FLOAT, 0, NULL);
    glEnableVertexAttribArray(location);
}

static void upload(ground_mesh *m, const karst_mesh *mesh) {
    const size_t vertices = mesh->vertex_count;
    *m = (ground_mesh){.index_count = (GLsizei)mesh->index_count,
                       .index_type = mesh->index_bytes == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                       .origin = mesh->origin,
                       .rotation = {0, 0, 0, 1}};
    glGenVertexArrays(1, &m->array);
    glBindVertexArray(m->array);
    glGenBuffers(4, m->buffers);
    upload_attribute(m->buffers[0], 0, 3, GL_FLOAT, mesh->positions, vertices * 3 * sizeof(float));
    upload_attribute(m->buffers[1], 1, 3, GL_FLOAT, mesh->normals, vertices * 3 * sizeof(float));
    upload_attribute(m->buffers[2], 2, 4, GL_UNSIGNED_BYTE, mesh->colors, vertices * 4);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, m->buffers[3]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)mesh->index_count * mesh->index_bytes,
                 mesh->indices, GL_STATIC_DRAW);
}

static void release(ground_mesh *m) {
    glDeleteVertexArrays(1, &m->array);
    glDeleteBuffers(4, m->buffers);
    memset(m, 0, sizeof *m);
}

static bool make_room(ground *g, uint32_t slot) {
    if (slot < g->room) return true;
    const uint32_t room = 2 * slot + 64;
    ground_mesh *meshes = realloc(g->meshes, room * sizeof *meshes);
    if (!meshes) {
        fprintf(stderr, "out of memory\n");
        return false;
    }
    memset(meshes + g->room, 0, (room - g->room) * sizeof *meshes);
    g->meshes = meshes;
    g->room = room;
    return true;
}

bool ground_take_events(ground *g, karst_view *view) {
    for (const karst_event *event; (event = karst_view_next_event(view));) {
        const uint32_t slot = karst_mesh_slot(event->id);
        if (!make_room(g, slot)) return false;
        if (event->kind == KARST_EVENT_PREPARE && event->use == KARST_USE_DRAW)
            upload(&g->meshes[slot], event->mesh);
        if (event->kind == KARST_EVENT_RELEASE) release(&g->meshes[slot]);
        if (event->kind != KARST_EVENT_SWITCH) continue;
        for (size_t i = 0; i < event->hidden_count; i++)
            g->meshes[karst_mesh_slot(event->hidden[i])].shown = false;
        for (size_t i = 0; i < event->shown_count; i++)
            g->meshes[karst_mesh_slot(event->shown[i])].shown = true;
    }
    return true;
}

void ground_take_piece(ground *g, const karst_piece_event *event) {
    ground_mesh *m = &g->pieces[event->id];
    if (event->kind != KARST_PIECE_MOVED) release(m);
    if (event->kind == KARST_PIECE_ADDED) upload(m, event->piece->mesh);
    m->shown = event->kind != KARST_PIECE_REMOVED;
    m->origin = event->at;
    for (int i = 0; i < 4; i++) m->rotation[i] = (float)event->rotation[i];
}

static void draw_meshes(GLuint program, const ground_mesh *meshes, size_t count, karst_point eye) {
    const GLint origin = glGetUniformLocation(program, "origin"),
                turn = glGetUniformLocation(program, "turn");
    for (const ground_mesh *m = meshes; meshes && m < meshes + count; m++) {
        if (!m->shown || !m->array) continue;
        glUniform3f(origin, (float)(m->origin.x - eye.x), (float)(m->origin.y - eye.y),
                    (float)(m->origin.z - eye.z));
        glUniform4fv(turn, 1, m->rotation);
        glBindVertexArray(m->array);
        glDrawElements(GL_TRIANGLES, m->index_count, m->index_type, NULL);
    }
}

void ground_draw(const ground *g, karst_point eye, mat4 view_projection, bool underground) {
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE); // Triangles are counter-clockwise seen from the air, as OpenGL expects.
    glUseProgram(g->program);
    glBindTexture(GL_TEXTURE_2D, g->detail);
    glUniformMatrix4fv(glGetUniformLocation(g->program, "view_projection"), 1, GL_FALSE,
                       view_projection[0]);
    glUniform3f(glGetUniformLocation(g->program, "eye"), (float)fmod(eye.x, REPEAT_M),
                (float)fmod(eye.y, REPEAT_M), (float)fmod(eye.z, REPEAT_M));
    glUniform1f(glGetUniformLocation(g->program, "daylight"), underground ? 0.1F : 1.0F);
    draw_meshes(g->program, g->meshes, g->room, eye);
    draw_meshes(g->program, g->pieces, KARST_MAX_SHARED_PIECES + 1, eye);
}

void ground_stop(ground *g) {
    for (uint32_t i = 0; i < g->room; i++) release(&g->meshes[i]);
    for (int i = 0; g->pieces && i <= KARST_MAX_SHARED_PIECES; i++) release(&g->pieces[i]);
    free(g->meshes);
    free(g->pieces);
    glDeleteTextures(1, &g->detail);
    glDeleteProgram(g->program);
}
