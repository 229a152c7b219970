// portrait.c: draws a model on the CPU, from one side and without perspective or light. Leaves
// hide each other many times over, so it first finds the nearest triangle at each pixel, and then
// colours each pixel once.
#include "draft.h"

// What a pixel shows.
typedef struct sighting {
    const karst_model_material *material; // NULL if it is empty.
    const uint32_t *corners;
    float depth, second, third; // The weights of those two corners.
    bool is_back;
} sighting;

typedef struct painter {
    const karst_model *model;
    karst_point right, up, toward, middle; // The axes are scaled to pixels, or to depth.
    int32_t side;
    sighting *pixels;
} painter;

static karst_point seen(const painter *view, uint32_t vertex) {
    const karst_point at =
        ka_minus(ka_point_of(view->model->positions + 3 * (size_t)vertex), view->middle);
    return ka_point(0.5 * view->side + ka_dot(at, view->right),
                    0.5 * view->side - ka_dot(at, view->up), 0.5 + ka_dot(at, view->toward));
}

// The index along an image that repeats.
static size_t wrapped(float share, int32_t count) {
    const float far = 1e6F, place = (share > -far && share < far ? share : 0.0F) * (float)count;
    if (place >= 0.0F && place < (float)count) return (size_t)(int32_t)place;
    return (size_t)(((int64_t)floorf(place) % count + count) % count);
}

static const uint8_t *texel(const karst_model *model, const sighting *at) {
    static const uint8_t white[4] = {255, 255, 255, 255};
    if (at->material->color_image < 0) return white;
    const karst_model_image *image = &model->images[at->material->color_image];
    const float *a = model->uvs + 2 * (size_t)at->corners[0],
                *b = model->uvs + 2 * (size_t)at->corners[1],
                *c = model->uvs + 2 * (size_t)at->corners[2];
    const float u = a[0] + at->second * (b[0] - a[0]) + at->third * (c[0] - a[0]);
    const float v = a[1] + at->second * (b[1] - a[1]) + at->third * (c[1] - a[1]);
    return image->rgba +
           4 * (wrapped(v, image->height) * (size_t)image->width + wrapped(u, image->width));
}

static uint8_t byte_of(float share) {
    return (uint8_t)(int32_t)(share > 0.0F ? share < 1.0F ? 255.0F * share + 0.5F : 255.0F : 0.0F);
}

static void shade(const karst_model *model, const sighting *at, uint8_t color[4],
                  uint8_t normal[4]) {
    const float weights[3] = {1.0F - at->second - at->third, at->second, at->third};
    float facing[3] = {0}, tint[3] = {0};
    for (size_t i = 0; i < 3; i++) {
        for (size_t k = 0; k < 3; k++) {
            facing[k] += weights[i] * model->normals[3 * (size_t)at->corners[i] + k];
            tint[k] += weights[i] * (float)model->colors[4 * (size_t)at->corners[i] + k];
        }
    }
    const float scale =
        (at->is_back && !at->material->leafy ? -0.5F : 0.5F) /
        sqrtf(facing[0] * facing[0] + facing[1] * facing[1] + facing[2] * facing[2] + 1e-20F);
    const uint8_t *found = texel(model, at);
    for (size_t k = 0; k < 3; k++) {
        // With a gamma of 2 for the factors, which is near enough to sRGB's.
        const float factor = fabsf(tint[k]) * at->material->color[k] * (1.0F / 255.0F);
        color[k] = byte_of((float)found[k] * (1.0F / 255.0F) * sqrtf(factor));
        normal[k] = byte_of(0.5F + scale * facing[k]);
    }
    color[3] = 255;
    normal[3] = byte_of(at->depth);
}

// Where a row crosses the line from one point to a lower one.
static double crossing(karst_point upper, karst_point lower, double y) {
    return upper.x + (lower.x - upper.x) * (y - upper.y) / (lower.y - upper.y);
}

// The first pixel whose middle is at or after a place, within the picture.
static int32_t pixel_from(double place, int32_t side) {
    return side - (int32_t)ka_clamp(side + 0.5 - place, 0.0, side);
}

static void order_down(karst_point *upper, karst_point *lower) {
    if (upper->y <= lower->y) return;
    const karst_point first = *lower;
    *lower = *upper;
    *upper = first;
}

static void draw_triangle(const painter *view, const karst_model_material *material,
                          const uint32_t *corners) {
    const karst_point a = seen(view, corners[0]), b = seen(view, corners[1]),
                      c = seen(view, corners[2]);
    const karst_point ab = ka_minus(b, a), ac = ka_minus(c, a);
    const double area = ab.x * ac.y - ab.y * ac.x;
    sighting at = {material, corners, .is_back = area > 0.0}; // Rows run downwards.
    if (!(fabs(area) > 1e-9) || (at.is_back && !material->two_sided)) return;
    karst_point top = a, middle = b, bottom = c;
    order_down(&top, &middle), order_down(&middle, &bottom), order_down(&top, &middle);

    // Row by row, from one edge to the other.
    const double scale = 1.0 / area;
    const float least_alpha = 255.0F * material->alpha_cutoff;
    for (int32_t y = pixel_from(top.y, view->side), end = pixel_from(bottom.y, view->side); y < end;
         y++) {
        const double level = y + 0.5, one = crossing(top, bottom, level);
        const double other =
            level < middle.y ? crossing(top, middle, level) : crossing(middle, bottom, level);
        sighting *row = view->pixels + (size_t)y * (size_t)view->side;
        for (int32_t x = pixel_from(one < other ? one : other, view->side),
                     last = pixel_from(one < other ? other : one, view->side);
             x < last; x++) {
            const double dx = x + 0.5 - a.x, dy = level - a.y;
            const double second = (dx * ac.y - dy * ac.x) * scale,
                         third = (dy * ab.x - dx * ab.y) * scale;
            at.depth = (float)(a.z + second * ab.z + third * ac.z);
            if (row[x].material && at.depth <= row[x].depth) continue;
            at.second = (float)second, at.third = (float)third;
            if (least_alpha == 0.0F ||
                (float)texel(view->model, &at)[3] * material->color[3] >= least_alpha)
                row[x] = at;
        }
    }
}

karst_result karst_model_rasterize(const karst_model *model, double turn_deg, double tilt_deg,
                                   int32_t side, uint8_t *colors, uint8_t *normals,
                                   karst_error *error) {
    if (side < 1 || side > 4096 || !isfinite(turn_deg) || !(fabs(tilt_deg) <= 90.0))
        return KA_FAIL(
            error, KARST_ERR_ARGUMENT,
            "a portrait needs a side from 1 to 4096, a finite turn and a tilt from -90 to 90");
    karst_context *context = ((const ka_draft *)model)->context;
    const size_t pixels = (size_t)side * (size_t)side;
    sighting *nearest = karst_context_allocate(context, pixels, sizeof *nearest);
    if (!nearest) return KA_NO_MEMORY(error);
    memset(nearest, 0, pixels * sizeof *nearest);
    memset(colors, 0, 4 * pixels);
    memset(normals, 0, 4 * pixels);

    const double turn = turn_deg * KA_TURN / 360.0, tilt = tilt_deg * KA_TURN / 360.0;
    const karst_point toward = {ka_sin(turn) * ka_cos(tilt), ka_sin(tilt),
                                ka_cos(turn) * ka_cos(tilt)},
                      right = {ka_cos(turn), 0.0, -ka_sin(turn)};
    const double radius = fmax(model->radius_m, 1e-9),
                 half = fmax(0.5 * (model->bounds.max.y - model->bounds.min.y), 1e-9);
    const double half_height = half * ka_cos(tilt) + radius * fabs(ka_sin(tilt));
    const painter view = {model,
                          ka_times(right, 0.5 * side / radius),
                          ka_times(ka_cross(toward, right), 0.5 * side / half_height),
                          ka_times(toward, 0.5 / sqrt(radius * radius + half * half)),
                          {0.0, model->bounds.min.y + half, 0.0},
                          side,
                          nearest};

    // The coarsest level that strays by less than half a pixel.
    const karst_model_level *level = model->levels + model->level_count - 1;
    while (level > model->levels && level->error_m > fmin(radius, half_height) / side) level--;
    for (uint32_t i = 0; i < level->part_count; i++) {
        const karst_model_part *part = &model->parts[level->first_part + i];
        for (uint32_t k = 0; k < part->index_count; k += 3)
            draw_triangle(&view, &model->materials[part->material],
                          model->indices + part->first_index + k);
    }
    for (size_t i = 0; i < pixels; i++)
        if (nearest[i].material) shade(model, &nearest[i], colors + 4 * i, normals + 4 * i);
    karst_context_free(context, nearest);
    return KARST_OK;
}
