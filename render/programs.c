// programs.c: builds each shader program when a frame first needs it.
#include <stdio.h>
#include <string.h>

#include "state.h"

// The build makes these from shaders/*.glsl. Each holds both stages.
extern const char kr_glsl_common[], kr_glsl_screen[], kr_glsl_scene[], kr_glsl_ground[],
    kr_glsl_plants[], kr_glsl_probe[], kr_glsl_openness[], kr_glsl_materials[], kr_glsl_overlays[],
    kr_glsl_shade[], kr_glsl_water[], kr_glsl_marks[], kr_glsl_present[], kr_glsl_cut_face[],
    kr_glsl_light[], kr_glsl_landscape[], kr_glsl_kinds[];

#define PIECES 7
#define ON(word) "#define " #word "\n"
#define SHADE                                                                                      \
    kr_glsl_screen, kr_glsl_scene, kr_glsl_light, kr_glsl_landscape, kr_glsl_materials,            \
        kr_glsl_overlays, kr_glsl_shade

typedef struct recipe {
    const char *switches;
    bool by_quality;
    uint32_t features; // Those that it heeds.
    const char *pieces[PIECES];
} recipe;

static const recipe recipes[KR_PROGRAMS] = {
    [KR_PROGRAM_GROUND] = {"", false, .pieces = {kr_glsl_ground}},
    [KR_PROGRAM_GROUND_SECTION] = {ON(SECTION), false,
                                   .pieces = {kr_glsl_cut_face, kr_glsl_ground}},
    [KR_PROGRAM_GROUND_CASTER] = {ON(CASTER), false, .pieces = {kr_glsl_ground}},
    [KR_PROGRAM_GROUND_CASTER_SECTION] = {ON(CASTER) ON(SECTION), false,
                                          .pieces = {kr_glsl_ground}},
    [KR_PROGRAM_GROUND_BEYOND] = {ON(BEYOND), false, .pieces = {kr_glsl_ground}},
    [KR_PROGRAM_WIRE] = {ON(WIRE), false, .pieces = {kr_glsl_scene, kr_glsl_ground}},
    [KR_PROGRAM_PLANTS] = {"", false, .pieces = {kr_glsl_plants}},
    [KR_PROGRAM_PLANTS_BUMPY] = {ON(BUMPY), false, .pieces = {kr_glsl_plants}},
    [KR_PROGRAM_PLANTS_FULL] = {ON(BUMPY) ON(FULL), false, .pieces = {kr_glsl_plants}},
    [KR_PROGRAM_PLANTS_CARDS] = {ON(CARDS), false, .pieces = {kr_glsl_plants}},
    [KR_PROGRAM_PLANTS_CASTER] = {ON(CASTER), false, .pieces = {kr_glsl_plants}},
    [KR_PROGRAM_SPRITES] = {ON(SPRITE), true, .pieces = {kr_glsl_plants}},
    [KR_PROGRAM_SPRITES_CASTER] = {ON(SPRITE) ON(CASTER), true, .pieces = {kr_glsl_plants}},
    [KR_PROGRAM_SPECKS] = {ON(SPRITE) ON(SPECK), false, .pieces = {kr_glsl_plants}},
    [KR_PROGRAM_SPECKS_CASTER] = {ON(SPRITE) ON(SPECK) ON(CASTER), false,
                                  .pieces = {kr_glsl_plants}},
    [KR_PROGRAM_PROBE] = {"", false, .pieces = {kr_glsl_screen, kr_glsl_scene, kr_glsl_probe}},
    [KR_PROGRAM_OPENNESS] = {"", true, .pieces = {kr_glsl_screen, kr_glsl_scene, kr_glsl_openness}},
    [KR_PROGRAM_OPENNESS_SMOOTH] = {ON(SMOOTH), true,
                                    .pieces = {kr_glsl_screen, kr_glsl_scene, kr_glsl_openness}},
    [KR_PROGRAM_KINDS] = {"", false, .pieces = {kr_glsl_screen, kr_glsl_scene, kr_glsl_kinds}},
    [KR_PROGRAM_SHADE_GROUND] = {"", true, KR_FEATURE_SETS | KR_FEATURE_TINT, .pieces = {SHADE}},
    [KR_PROGRAM_SHADE_GROUND_OVERLAYS] = {ON(OVERLAYS), true, KR_FEATURE_SETS | KR_FEATURE_TINT,
                                          .pieces = {SHADE}},
    [KR_PROGRAM_SHADE_PLANTS] = {ON(PLANTS), true, KR_FEATURE_TINT, .pieces = {SHADE}},
    [KR_PROGRAM_SHADE_PLANTS_OVERLAYS] = {ON(PLANTS) ON(OVERLAYS), true, KR_FEATURE_TINT,
                                          .pieces = {SHADE}},
    [KR_PROGRAM_SHADE_SKY] = {ON(SKY), true, .pieces = {SHADE}},
    [KR_PROGRAM_SHADE_SKY_OVERLAYS] = {ON(SKY) ON(OVERLAYS), true, .pieces = {SHADE}},
    [KR_PROGRAM_MURK] = {ON(MURK), true,
                         .pieces = {kr_glsl_screen, kr_glsl_scene, kr_glsl_light, kr_glsl_water}},
    [KR_PROGRAM_WATER] = {"", true, .pieces = {kr_glsl_scene, kr_glsl_light, kr_glsl_water}},
    [KR_PROGRAM_MARKS] = {"", false, .pieces = {kr_glsl_scene, kr_glsl_marks}},
    [KR_PROGRAM_PRESENT] = {"", false, .pieces = {kr_glsl_screen, kr_glsl_present}},
    [KR_PROGRAM_PRESENT_SHRINK] = {ON(SHRINK), false, .pieces = {kr_glsl_screen, kr_glsl_present}},
};

static const char *const samplers[KR_UNITS] = {
    "u_depth",         "u_normal",        "u_materials",     "u_weights",    "u_openness",
    "u_sun",           "u_roof",          "u_patterns",      "u_table",      "u_selection",
    "u_picture",       "u_charts",        "u_sets",          "u_macro",      "u_landscape",
    "u_heights",       "u_occlusion",     "u_bounce",        "u_sun_depths", "u_plant",
    "u_plant_normals", "u_plant_surface", "u_plant_emission"};

static karst_result refuse(char *log, karst_error *error) {
    log[strcspn(log, "\n")] = '\0';
    return KR_FAIL(error, KARST_ERR_UNSUPPORTED, "OpenGL refused a shader: %s", log);
}

static karst_result attach(const kr_frame *frame, GLuint program, const recipe *from,
                           karst_quality quality, GLenum stage) {
    const uint32_t features = frame->features & from->features;
    char head[640];
    snprintf(
        head, sizeof head,
        "#version %s\n#define %s\n%s%s%s#define QUALITY %d\n#define COARSE %d\n#define PROBES %d\n"
        "#define MACRO %d\n#define CHART %d\n#define STRATA %d\n",
        frame->renderer->is_es ? "300 es\nprecision highp float;\nprecision highp int;\n"
                                 "precision highp sampler2D;\nprecision highp sampler2DArray;\n"
                                 "precision highp sampler2DArrayShadow;"
                               : "330 core",
        stage == GL_VERTEX_SHADER ? "VERTEX" : "FRAGMENT", from->switches,
        features & KR_FEATURE_SETS ? ON(SETS) : "", features & KR_FEATURE_TINT ? ON(TINTED) : "",
        (int)quality, KR_OPENNESS_STEP(quality), KR_PROBES, KR_MACRO_SIDE, KR_CHART_SIDE,
        KARST_MAX_STRATA);
    const char *text[PIECES + 2] = {head, kr_glsl_common};
    GLsizei count = 2;
    for (size_t i = 0; i < PIECES && from->pieces[i]; i++) text[count++] = from->pieces[i];

    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, count, text, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    char log[400] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled ? KARST_OK : refuse(log, frame->error);
}

static karst_result link(const kr_frame *frame, GLuint name, const recipe *from,
                         karst_quality quality) {
    KR_TRY(attach(frame, name, from, quality, GL_VERTEX_SHADER));
    KR_TRY(attach(frame, name, from, quality, GL_FRAGMENT_SHADER));
    glLinkProgram(name);
    GLint linked = 0;
    char log[400] = "";
    glGetProgramiv(name, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(name, sizeof log, NULL, log);
    if (!linked) return refuse(log, frame->error);

    glUseProgram(name);
    const GLuint block = glGetUniformBlockIndex(name, "Frame");
    if (block != GL_INVALID_INDEX) glUniformBlockBinding(name, block, 0);
    for (GLint unit = 0; unit < KR_UNITS; unit++)
        glUniform1i(glGetUniformLocation(name, samplers[unit]), unit);
    return KARST_OK;
}

karst_result kr_program_use(kr_frame *frame, kr_program_name name, const kr_program **program) {
    const recipe *from = &recipes[name];
    const karst_quality quality = from->by_quality ? frame->def.quality : KARST_QUALITY_LOW;
    kr_program *slot = &frame->renderer->programs[quality][name];
    const uint32_t features = frame->features & from->features;
    if (!slot->name || slot->features != features) {
        const GLuint made = glCreateProgram();
        const karst_result result = link(frame, made, from, quality);
        if (result != KARST_OK) {
            glDeleteProgram(made);
            return result;
        }
        glDeleteProgram(slot->name);
        *slot = (kr_program){made,
                             features,
                             glGetUniformLocation(made, "u_place"),
                             glGetUniformLocation(made, "u_map"),
                             glGetUniformLocation(made, "u_ids"),
                             glGetUniformLocation(made, "u_part"),
                             glGetUniformLocation(made, "u_form"),
                             glGetUniformLocation(made, "u_color"),
                             glGetUniformLocation(made, "u_emission")};
    }
    glUseProgram(slot->name);
    *program = slot;
    return KARST_OK;
}

karst_result kr_program_cover(kr_frame *frame, kr_program_name name) {
    const kr_program *program = NULL;
    KR_TRY(kr_program_use(frame, name, &program));
    glUniform4f(program->place, (float)frame->def.width, (float)frame->def.height, 0.0F, 0.0F);
    glBindVertexArray(frame->renderer->no_layout);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    return KARST_OK;
}
