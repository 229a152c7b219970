// read_materials.c: turns Assimp's materials into karst's, and finds their images.
#include <assimp/GltfMaterial.h>
#include <assimp/material.h>
#include <karst/image.h>
#include <stdio.h>
#include <stdlib.h>

#include "read.h"

#define CUTOFF 0.5F // For what a file would blend.

// Images.

static const char *file_name_of(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\') name--;
    return name;
}

// An image inside the file is named by "*" and its number, or by the file that it came from.
static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *name) {
    if (name[0] == '*') {
        const unsigned long index = strtoul(name + 1, NULL, 10);
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    }
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (strcmp(file_name_of(scene->mTextures[i]->mFilename.data), file_name_of(name)) == 0)
            return scene->mTextures[i];
    return NULL;
}

// OBJ and FBX files often keep a path from their author's machine, so an image is also looked for
// beside the model, and in a folder "textures" there. `error` is about the first place.
static karst_result read_beside(const ka_reading *work, const char *name, karst_image **image,
                                karst_error *error) {
    char folder[KA_PATH_BYTES], places[4][sizeof(struct aiString) + 16];
    snprintf(folder, sizeof folder, "%.*s", (int)(file_name_of(work->path) - work->path),
             work->path);
    snprintf(places[0], sizeof places[0], "%s", name);
    for (char *c = places[0]; *c; c++)
        if (*c == '\\') *c = '/';
    memcpy(places[1], places[0], sizeof places[0]);
    ka_path_unescape(places[1]);
    snprintf(places[2], sizeof places[2], "%s", file_name_of(name));
    snprintf(places[3], sizeof places[3], "textures/%s", file_name_of(name));

    karst_result first = KARST_OK;
    for (size_t i = 0; i < KA_COUNT(places); i++) {
        char path[KA_PATH_BYTES];
        karst_error *cause = i ? NULL : error;
        const karst_result result =
            ka_path_join(path, folder, places[i])
                ? karst_image_read(work->draft->context, path, image, cause)
                : KA_FAIL(cause, KARST_ERR_LIMIT, "the path to %s is too long", name);
        if (result == KARST_OK || result == KARST_ERR_MEMORY) return result;
        if (i == 0) first = result;
    }
    return first;
}

// NULL, with a note, if it cannot be read.
static karst_image *read_image(const ka_reading *work, const char *name) {
    karst_context *context = work->draft->context;
    const struct aiTexture *embedded = find_embedded(work->scene, name);
    karst_image *image = NULL;
    karst_error cause;
    const karst_result result =
        embedded && embedded->mHeight == 0 // It is a whole file.
            ? karst_image_decode(context, embedded->pcData, embedded->mWidth, "an image in it",
                                 &image, &cause)
            : read_beside(work, name, &image, &cause);
    if (result == KARST_ERR_MEMORY)
        work->draft->failed = true;
    else if (result != KARST_OK)
        karst_context_note(context, "%s lacks an image: %s", work->path, cause.message);
    return result == KARST_OK ? image : NULL;
}

static double share_under(int32_t width, int32_t height, const uint8_t *rgba, size_t channel) {
    const size_t pixels = (size_t)width * (size_t)height;
    size_t count = 0;
    for (size_t i = 0; i < pixels; i++) count += rgba[4 * i + channel] < 128;
    return (double)count / (double)pixels;
}

// A grey image of heights has as much red as blue, while most normals point out, which is blue.
static bool looks_like_normals(const karst_image *image) {
    const size_t pixels = (size_t)image->width * (size_t)image->height;
    size_t count = 0;
    for (size_t i = 0; i < pixels; i++) count += image->rgba[4 * i + 2] > image->rgba[4 * i] + 16;
    return 2 * count > pixels;
}

// A mask holds the opacity in its alpha, or else as grey.
static void apply_mask(const karst_image *mask, int32_t width, int32_t height, uint8_t *rgba) {
    const size_t channel = share_under(mask->width, mask->height, mask->rgba, 3) > 0.0 ? 3 : 0;
    for (size_t y = 0; y < (size_t)height; y++) {
        const uint8_t *row =
            mask->rgba + 4 * (y * (size_t)mask->height / (size_t)height) * (size_t)mask->width;
        for (size_t x = 0; x < (size_t)width; x++)
            rgba[4 * (y * (size_t)width + x) + 3] =
                row[4 * (x * (size_t)mask->width / (size_t)width) + channel];
    }
}

static int32_t add_image(const ka_reading *work, ka_image_use use) {
    karst_image *color = use.color ? read_image(work, use.color) : NULL;
    karst_image *mask = use.opacity ? read_image(work, use.opacity) : NULL;
    const karst_image *size = color ? color : mask;
    uint8_t *rgba = NULL;
    if (size && (!use.is_normal_map || looks_like_normals(size)))
        rgba = ka_draft_image(work->draft, size->width, size->height);
    if (rgba) {
        const size_t bytes = 4 * (size_t)size->width * (size_t)size->height;
        if (color)
            memcpy(rgba, color->rgba, bytes);
        else
            memset(rgba, 255, bytes);
        if (mask) apply_mask(mask, size->width, size->height, rgba);
    }
    karst_image_destroy(color);
    karst_image_destroy(mask);
    return rgba ? (int32_t)work->draft->model.image_count - 1 : -1;
}

static bool same_name(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

// Materials that name the same images share them.
static int32_t use_image(ka_reading *work, ka_image_use use) {
    if (same_name(use.color, use.opacity)) use.opacity = NULL;
    if (!use.color && !use.opacity) return -1;
    for (const ka_image_use *old = work->images; old < work->images + work->image_count; old++)
        if (same_name(old->color, use.color) && same_name(old->opacity, use.opacity) &&
            old->is_normal_map == use.is_normal_map)
            return old->image;
    use.image = add_image(work, use);
    work->images[work->image_count++] = use;
    return use.image;
}

// Materials.

// Lasts as long as the scene. NULL if it is absent or empty.
static const char *text_of(const struct aiMaterial *from, const char *key, unsigned type,
                           unsigned index) {
    const struct aiMaterialProperty *property = NULL;
    aiGetMaterialProperty(from, key, type, index, &property);

    // A text is its length in four bytes, its characters and a zero.
    const size_t head = sizeof(uint32_t);
    if (!property || property->mType != aiPTI_String || property->mDataLength <= head + 1)
        return NULL;
    return property->mData + head;
}

static const char *texture_of(const struct aiMaterial *from, enum aiTextureType type) {
    return text_of(from, AI_MATKEY_TEXTURE(type, 0));
}

static float share_of(const struct aiMaterial *from, float otherwise, const char *key,
                      unsigned type, unsigned index) {
    ai_real value = otherwise;
    aiGetMaterialFloatArray(from, key, type, index, &value, NULL);
    return (float)ka_clamp(value, 0.0, 1.0);
}

static int integer_of(const struct aiMaterial *from, const char *key, unsigned type,
                      unsigned index) {
    int value = 0;
    aiGetMaterialIntegerArray(from, key, type, index, &value, NULL);
    return value;
}

// Leaves `color` alone if the material has none under that key.
static void read_color(const struct aiMaterial *from, const char *key, unsigned type,
                       unsigned index, float color[3]) {
    struct aiColor4D found = {color[0], color[1], color[2], 1.0F};
    aiGetMaterialColor(from, key, type, index, &found);
    const float parts[3] = {found.r, found.g, found.b};
    for (size_t i = 0; i < 3; i++) color[i] = (float)ka_clamp(parts[i], 0.0, 1.0);
}

static bool has_holes(const ka_draft *draft, int32_t image) {
    const karst_model_image *found = image < 0 ? NULL : &draft->images[image];
    return found && share_under(found->width, found->height, found->rgba, 3) > 0.0;
}

// glTF says what is cut out, and how rough and metallic a surface is.
static void finish_gltf(ka_reading *work, const struct aiMaterial *from, const char *mode,
                        karst_model_material *material) {
    if (strcmp(mode, "MASK") == 0 && material->color_image >= 0)
        material->alpha_cutoff = share_of(from, CUTOFF, AI_MATKEY_GLTF_ALPHACUTOFF);
    if (strcmp(mode, "BLEND") == 0 && has_holes(work->draft, material->color_image))
        material->alpha_cutoff = CUTOFF;
    material->two_sided = integer_of(from, AI_MATKEY_TWOSIDED) != 0;
    material->roughness = share_of(from, material->roughness, AI_MATKEY_ROUGHNESS_FACTOR);
    material->metal = share_of(from, 0.0F, AI_MATKEY_METALLIC_FACTOR);

    // Assimp has moved this image from one type to the other.
    const char *surface = texture_of(from, aiTextureType_DIFFUSE_ROUGHNESS);
    if (!surface) surface = texture_of(from, aiTextureType_UNKNOWN);
    material->surface_image = use_image(work, (ka_image_use){.color = surface});

    // Wholly rough metal is what glTF gives a file that says nothing, and no artist means it.
    if (material->surface_image < 0 && (surface || material->roughness == 1.0F))
        material->metal = 0.0F;
}

// In OBJ and FBX an image replaces the colour, and nothing says which faces have a back.
static void finish_other(const ka_draft *draft, const struct aiMaterial *from,
                         karst_model_material *material) {
    if (material->color_image >= 0 && texture_of(from, aiTextureType_DIFFUSE))
        for (size_t i = 0; i < 3; i++) material->color[i] = 1.0F;
    if (material->emission_image >= 0)
        for (size_t i = 0; i < 3; i++) material->emission[i] = 1.0F;
    if (has_holes(draft, material->color_image)) material->alpha_cutoff = CUTOFF;
    material->two_sided = true;
}

int32_t ka_material_read(ka_reading *work, const struct aiMaterial *from, unsigned *channel) {
    const char *name = text_of(from, AI_MATKEY_NAME);
    karst_model_material material = ka_material_plain(name ? name : "plain");
    read_color(from, AI_MATKEY_COLOR_DIFFUSE, material.color);

    const enum aiTextureType type =
        texture_of(from, aiTextureType_DIFFUSE) ? aiTextureType_DIFFUSE : aiTextureType_BASE_COLOR;
    material.color_image =
        use_image(work, (ka_image_use){.color = texture_of(from, type),
                                       .opacity = texture_of(from, aiTextureType_OPACITY)});
    *channel = (unsigned)integer_of(from, AI_MATKEY_UVWSRC(type, 0));

    // OBJ's map_Bump, which Assimp takes for heights, is where Blender puts a normal map.
    const char *normals = texture_of(from, aiTextureType_NORMALS);
    if (!normals) normals = texture_of(from, aiTextureType_HEIGHT);
    material.normal_image =
        use_image(work, (ka_image_use){.color = normals, .is_normal_map = true});

    // Without the image that says where it glows, it does not glow all over.
    const char *glow = texture_of(from, aiTextureType_EMISSIVE);
    material.emission_image = use_image(work, (ka_image_use){.color = glow});
    if (!glow || material.emission_image >= 0)
        read_color(from, AI_MATKEY_COLOR_EMISSIVE, material.emission);

    const char *mode = text_of(from, AI_MATKEY_GLTF_ALPHAMODE);
    if (mode)
        finish_gltf(work, from, mode, &material);
    else
        finish_other(work->draft, from, &material);
    return ka_draft_material(work->draft, material);
}
