// cutout.c: mipmaps for images with cut-out parts. Plain ones would let leaves fade away with
// distance, so each level's alpha is scaled to cover what the image covers (Castano's method).
#include "flora.h"

#define MOST_LEVELS 14

static size_t pixels_of(const kr_cutout *image) {
    return (size_t)image->width * (size_t)image->height;
}

// Colours are averaged as light, and count as much as they show.
static void halve(const kr_cutout *from, const kr_cutout *to) {
    for (int32_t y = 0; y < to->height; y++)
        for (int32_t x = 0; x < to->width; x++) {
            uint32_t colors[3] = {0}, normals[4] = {0}, alpha = 0, weights = 0;
            for (int32_t i = 0; i < 4; i++) {
                const size_t at =
                    4 * ((size_t)(2 * y + (from->height > 1 ? i / 2 : 0)) * (size_t)from->width +
                         (size_t)(2 * x + (from->width > 1 ? i % 2 : 0)));
                const uint8_t *color = from->colors + at;
                const uint32_t weight = from->cutoff > 0.0F ? 16U * color[3] + 1 : 1;
                for (size_t k = 0; k < 3; k++)
                    colors[k] += weight * color[k] * (from->is_data ? 1U : color[k]);
                for (size_t k = 0; from->normals && k < 4; k++)
                    normals[k] += weight * from->normals[at + k];
                alpha += color[3];
                weights += weight;
            }
            const size_t at = 4 * ((size_t)y * (size_t)to->width + (size_t)x);
            for (size_t k = 0; k < 3; k++) {
                const float mean = (float)colors[k] / (float)weights;
                to->colors[at + k] = (uint8_t)((from->is_data ? mean : sqrtf(mean)) + 0.5F);
            }
            for (size_t k = 0; to->normals && k < 4; k++)
                to->normals[at + k] = (uint8_t)((normals[k] + weights / 2) / weights);
            to->colors[at + 3] = (uint8_t)((alpha + 3) / 4);
        }
}

// Clear pixels take the coarser level's colour, so that filtering gives edges no fringe.
static void fill_clear(const kr_cutout *image, const kr_cutout *coarser) {
    for (int32_t y = 0; y < image->height; y++)
        for (int32_t x = 0; x < image->width; x++) {
            const size_t at = 4 * ((size_t)y * (size_t)image->width + (size_t)x);
            if (image->colors[at + 3]) continue;
            const size_t from =
                4 * ((size_t)(y * coarser->height / image->height) * (size_t)coarser->width +
                     (size_t)(x * coarser->width / image->width));
            memcpy(image->colors + at, coarser->colors + from, 3);
            if (image->normals) memcpy(image->normals + at, coarser->normals + from, 4);
        }
}

static double coverage_of(const kr_cutout *image) {
    size_t count = 0;
    for (size_t i = 0; i < pixels_of(image); i++)
        count += image->colors[4 * i + 3] >= 255.0F * image->cutoff;
    return (double)count / (double)pixels_of(image);
}

static void keep_coverage(const kr_cutout *image, double coverage) {
    size_t counts[256] = {0}, covered = 0;
    for (size_t i = 0; i < pixels_of(image); i++) counts[image->colors[4 * i + 3]]++;
    size_t least = 256;
    while (least > 1 && (double)covered < coverage * (double)pixels_of(image))
        covered += counts[--least];

    // What has at least that alpha is to pass the cutoff, with room for filtering on both sides.
    const double edge = (double)least - 0.5, cutoff = 255.0 * image->cutoff;
    for (size_t i = 0; i < pixels_of(image); i++) {
        uint8_t *alpha = &image->colors[4 * i + 3];
        *alpha = (uint8_t)ceil(fmin(*alpha * cutoff / edge, 255.0));
    }
}

static GLuint upload(const karst_renderer *renderer, const kr_cutout *levels, int32_t count,
                     bool normals) {
    const GLuint texture =
        kr_gl_texture(normals ? KR_UNIT_PLANT_NORMALS : KR_UNIT_PLANT, GL_TEXTURE_2D, GL_LINEAR);
    int32_t first = 0;
    while (levels[first].width > renderer->max_side || levels[first].height > renderer->max_side)
        first++;
    const int32_t last = levels->last_level < count ? levels->last_level : count - 1;
    for (int32_t i = first; i <= last; i++)
        glTexImage2D(GL_TEXTURE_2D, i - first, GL_RGBA8, levels[i].width, levels[i].height, 0,
                     GL_RGBA, GL_UNSIGNED_BYTE, normals ? levels[i].normals : levels[i].colors);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, last - first);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
                    renderer->is_software ? GL_LINEAR_MIPMAP_NEAREST : GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_REPEAT);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_REPEAT);
    return texture;
}

karst_result kr_cutout_upload(karst_renderer *renderer, kr_cutout image, GLuint *textures,
                              karst_error *error) {
    // Even a single row of pixels has fewer in all its coarser levels than in itself.
    uint8_t *room =
        karst_context_allocate(renderer->context, pixels_of(&image), image.normals ? 8 : 4);
    if (!room) return KR_NO_MEMORY(error);
    kr_cutout levels[MOST_LEVELS] = {image};
    int32_t count = 1;
    for (uint8_t *next = room; count < MOST_LEVELS && pixels_of(&levels[count - 1]) > 1; count++) {
        kr_cutout *level = &levels[count];
        *level = levels[count - 1];
        level->width = level->width > 1 ? level->width / 2 : 1;
        level->height = level->height > 1 ? level->height / 2 : 1;
        level->colors = next;
        next += 4 * pixels_of(level);
        if (image.normals) level->normals = next, next += 4 * pixels_of(level);
        halve(level - 1, level);
    }
    if (image.cutoff > 0.0F) {
        const double coverage = coverage_of(&image);
        for (int32_t i = count - 1; i > 0; i--) {
            fill_clear(&levels[i - 1], &levels[i]);
            keep_coverage(&levels[i], coverage);
        }
    }
    textures[0] = upload(renderer, levels, count, false);
    if (image.normals) textures[1] = upload(renderer, levels, count, true);
    karst_context_free(renderer->context, room);
    return KARST_OK;
}
