// palette.c: from a world's materials to the table and the layers that the shaders read.
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "png.h"
#include "state.h"

#define SIDE KR_PATTERN_SIDE
#define MAX_IMAGES 64

typedef struct finish {
    const char *words; // A material whose name holds one of these gets this finish.
    kr_pattern pattern;
    float tint[3], grey; // The second colour: the first times `tint`, plus `grey`.
    float patches;       // How much it shows from afar.
    float traits[4];     // As in kr_material_rows.
} finish;

static const finish finishes[] = {
    {"bedrock basalt",
     KR_PATTERN_BEDROCK,
     {1.3F, 1.3F, 1.3F},
     0.04F,
     0.0F,
     {0.4F, 0.3F, 0.7F, 0.5F}},
    {"brick", KR_PATTERN_BRICK, {0.2F, 0.2F, 0.2F}, 0.27F, 0.0F, {0.0F, 0.0F, 0.45F, 0.4F}},
    {"rock stone cliff granite marble slate",
     KR_PATTERN_ROCK,
     {0.74F, 0.67F, 0.56F},
     0.0F,
     2.2F,
     {1.3F, 0.9F, 1.0F, 0.3F}},
    {"grass moss meadow turf",
     KR_PATTERN_GRASS,
     {1.4F, 0.9F, 0.7F},
     0.012F,
     1.2F,
     {0.14F, 0.0F, 0.55F, 0.75F}},
    {"soil dirt mud earth clay gravel",
     KR_PATTERN_SOIL,
     {0.7F, 0.7F, 0.7F},
     0.07F,
     0.7F,
     {0.45F, 0.4F, 0.7F, 0.8F}},
    {"sand dune beach",
     KR_PATTERN_SAND,
     {0.9F, 0.82F, 0.7F},
     0.0F,
     1.2F,
     {0.07F, 0.2F, 0.4F, 0.2F}},
    {"snow", KR_PATTERN_SNOW, {0.88F, 0.93F, 1.0F}, 0.0F, 0.6F, {0.14F, 0.0F, 0.3F, 0.0F}},
    {"", KR_PATTERN_PLAIN, {0.8F, 0.76F, 0.7F}, 0.01F, 1.0F, {0.2F, 0.1F, 0.35F, 0.4F}},
};

static const finish *finish_for(const karst_material *material) {
    char name[sizeof material->name] = "";
    for (size_t i = 0; i + 1 < sizeof name; i++)
        name[i] = (char)tolower((unsigned char)material->name[i]);
    const finish *found = finishes;
    for (; *found->words; found++)
        for (const char *words = found->words; *words; words += strspn(words, " ")) {
            char word[16] = "";
            memcpy(word, words, strcspn(words, " "));
            if (strstr(name, word)) return found;
            words += strlen(word);
        }
    return found;
}

static float to_linear(double byte) {
    const double value = byte / 255.0;
    return (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

// False if there is none with this id, and `material` is then a plain grey one.
static bool read_material(const karst_snapshot *snapshot, int32_t id, karst_material *material) {
    *material = karst_material_default();
    if (id && karst_snapshot_material(snapshot, id, material)) return true;
    *material = karst_material_default();
    return false;
}

static void describe(kr_palette *palette, int32_t id, const karst_material *material) {
    const finish *look = finish_for(material);
    const bool has_image = palette->image_layer[id] != 0;
    kr_material_rows *rows = &palette->rows;
    for (size_t i = 0; i < 3; i++) {
        rows->first[id][i] =
            has_image ? palette->image_color[id][i] : to_linear(material->color[i]);
        rows->second[id][i] = rows->first[id][i] * look->tint[i] + look->grey;
    }
    rows->first[id][3] = (float)(has_image ? palette->image_layer[id] : (int32_t)look->pattern);
    rows->second[id][3] = look->patches;
    for (size_t i = 0; i < 4; i++)
        rows->traits[id][i] = look->traits[i] * (has_image ? 0.5F : 1.0F);
    if (has_image) rows->traits[id][2] = 0.0F;
    if (id >= KARST_FIRST_BUILT) rows->traits[id][0] = rows->traits[id][1] = 0.0F;
    palette->size_m[id] = kr_within(material->texture_m, 0.01, 1e6);
}

// Uploads all sizes of one layer, halving `texels` in place. Its mean is left in the first.
static void upload_layer(int32_t layer, uint8_t *texels) {
    for (size_t side = SIDE, level = 0; side > 0; side /= 2, level++) {
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, (GLint)level, 0, 0, layer, (GLsizei)side,
                        (GLsizei)side, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        uint8_t *to = texels;
        for (size_t y = 0; y + 1 < side; y += 2)
            for (size_t i = 0; i < 2 * side; i++) {
                const uint8_t *from = texels + 4 * side * y + 8 * (i / 4) + i % 4;
                *to++ = (uint8_t)((from[0] + from[4] + from[4 * side] + from[4 * side + 4] +
                                   (level & 1 ? 2 : 1)) /
                                  4);
            }
    }
}

static void texture_path(const karst_material *material, const char *folder, char *path,
                         size_t size) {
    const char *name = material->texture;
    const bool is_whole =
        !folder || !*folder || name[0] == '/' || name[0] == '\\' || name[1] == ':';
    snprintf(path, size, "%s%s%s", is_whole ? "" : folder, is_whole ? "" : "/", name);
}

static void load_images(karst_renderer *renderer, const karst_snapshot *snapshot,
                        const char *folder, uint8_t *texels) {
    kr_palette *palette = &renderer->palette;
    int32_t layer = KR_PATTERNS;
    for (int32_t id = 0; id < KR_MATERIAL_IDS; id++) {
        karst_material material;
        palette->image_layer[id] = 0;
        if (!read_material(snapshot, id, &material) || !material.texture[0]) continue;
        char path[4400];
        texture_path(&material, folder, path, sizeof path);
        karst_error error;
        const karst_result result =
            layer < KR_PATTERNS + MAX_IMAGES
                ? kr_png_read_square(renderer->context, path, SIDE, texels, &error)
                : KR_FAIL(&error, KARST_ERR_LIMIT, "only %d textures are drawn", MAX_IMAGES);
        if (result != KARST_OK) {
            karst_context_note(renderer->context, "%s is drawn without its texture: %s",
                               material.name, error.message);
            continue;
        }
        upload_layer(layer, texels);
        palette->image_layer[id] = layer++;
        for (size_t i = 0; i < 3; i++) palette->image_color[id][i] = to_linear(texels[i]);
    }
}

static karst_result make_layers(karst_renderer *renderer, const karst_snapshot *snapshot,
                                const char *folder, int32_t images, karst_error *error) {
    uint8_t *texels = karst_context_allocate(renderer->context, (size_t)SIDE * SIDE, 4);
    if (!texels) return KR_NO_MEMORY(error);
    GLuint layers = kr_gl_texture(KR_UNIT_PATTERNS, GL_TEXTURE_2D_ARRAY, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_S, GL_REPEAT);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_T, GL_REPEAT);
    for (GLint level = 0; SIDE >> level; level++)
        glTexImage3D(GL_TEXTURE_2D_ARRAY, level, GL_RGBA8, SIDE >> level, SIDE >> level,
                     KR_PATTERNS + (images < MAX_IMAGES ? images : MAX_IMAGES), 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, NULL);
    const karst_result result = kr_gl_check("making textures", error);
    if (result == KARST_OK) {
        load_images(renderer, snapshot, folder, texels);
        memset(renderer->palette.painted, 0, sizeof renderer->palette.painted);
        const GLuint old = renderer->palette.layers;
        renderer->palette.layers = layers;
        layers = old;
    }
    glDeleteTextures(1, &layers);
    karst_context_free(renderer->context, texels);
    return result;
}

karst_result kr_palette_set(karst_renderer *renderer, const karst_snapshot *snapshot,
                            const char *folder, karst_error *error) {
    kr_palette *palette = &renderer->palette;
    karst_material material;
    uint64_t key = 1;
    int32_t images = 0;
    for (int32_t id = 0; id < KR_MATERIAL_IDS; id++) {
        if (!read_material(snapshot, id, &material) || !material.texture[0]) continue;
        char path[4400];
        texture_path(&material, folder, path, sizeof path);
        for (const char *c = path; *c; c++)
            key = (key ^ (uint8_t)*c ^ ((uint64_t)id << 8)) * 0x100000001B3ULL;
        images++;
    }
    if (key != palette->images_key) KR_TRY(make_layers(renderer, snapshot, folder, images, error));
    palette->images_key = key;
    for (int32_t id = 0; id < KR_MATERIAL_IDS; id++) {
        read_material(snapshot, id, &material);
        describe(palette, id, &material);
    }
    if (!palette->table) palette->table = kr_gl_texture(KR_UNIT_TABLE, GL_TEXTURE_2D, GL_NEAREST);
    return KARST_OK;
}

static karst_result need_pattern(kr_frame *frame, int32_t layer) {
    bool *painted = frame->renderer->palette.painted;
    if (layer >= KR_PATTERNS || painted[layer]) return KARST_OK;
    karst_context *context = frame->renderer->context;
    uint8_t *texels = karst_context_allocate(context, (size_t)SIDE * SIDE, 4);
    painted[layer] = texels && kr_pattern_paint(context, (kr_pattern)layer, texels);
    if (painted[layer]) upload_layer(layer, texels);
    karst_context_free(context, texels);
    return painted[layer] ? KARST_OK : KR_NO_MEMORY(frame->error);
}

karst_result kr_palette_bind(kr_frame *frame) {
    kr_palette *palette = &frame->renderer->palette;
    kr_gl_bind(KR_UNIT_PATTERNS, GL_TEXTURE_2D_ARRAY, palette->layers);
    KR_TRY(need_pattern(frame, KR_PATTERN_COARSE));
    KR_TRY(need_pattern(frame, KR_PATTERN_BEDS));
    if (palette->has_water) KR_TRY(need_pattern(frame, KR_PATTERN_RIPPLES));
    if (frame->has_section) palette->used[frame->def.section_material] = true;
    for (size_t id = 0; id < KR_MATERIAL_IDS; id++) {
        if (id && palette->used[id])
            KR_TRY(need_pattern(frame, (int32_t)palette->rows.first[id][3]));
        const karst_point at = kr_times(frame->sight.eye, 1.0 / palette->size_m[id]);
        kr_set4(palette->rows.place[id],
                kr_minus(at, kr_point(floor(at.x), floor(at.y), floor(at.z))),
                1.0 / palette->size_m[id]);
    }
    kr_gl_bind(KR_UNIT_TABLE, GL_TEXTURE_2D, palette->table);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, KR_MATERIAL_IDS, 4, 0, GL_RGBA, GL_FLOAT,
                 &palette->rows);
    return KARST_OK;
}
