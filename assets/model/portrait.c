// portrait.c: draws a model on the CPU, from one side and without perspective or light.
#include "draft.h"

typedef struct painter {
    const karst_model *model;
    karst_point right, up, toward, middle; // The axes are scaled to pixels, or to depth.
    int32_t side;
    float *depths;
    uint8_t *colors, *normals;
} painter;

static karst_point seen(const painter *view, uint32_t vertex) {
    const karst_point at =
        ka_minus(ka_point_of(view->model->positions + 3 * (size_t)vertex), view->middle);
    return ka_point(0.5 * view->side + ka_dot(at, view->right),
                    0.5 * view->side - ka_dot(at, view->up), 0.5 + ka_dot(at, view->toward));
}

static const uint8_t *texel(const karst_model_image *image, double u, double v) {
    const double x = ka_clamp((u - floor(u)) * image->width, 0, image->width - 1),
                 y = ka_clamp((v - floor(v)) * image->height, 0, image->height - 1);
    return image->rgba + 4 * ((size_t)y * (size_t)image->width + (size_t)x);
}

static uint8_t byte_of(double share) {
    return (uint8_t)(255.0 * ka_clamp(share, 0.0, 1.0) + 0.5);
}

// One pixel of a triangle, from its corners' weights. False where it is cut out.
static bool shade(const painter *view, const karst_model_material *material,
                  const uint32_t *corners, const double weights[3], bool is_back, size_t pixel) {
    const karst_model *model = view->model;
    double u = 0.0, v = 0.0, tint[4] = {0};
    for (size_t i = 0; i < 3; i++) {
        u += weights[i] * model->uvs[2 * (size_t)corners[i]];
        v += weights[i] * model->uvs[2 * (size_t)corners[i] + 1];
    }
    static const uint8_t white[4] = {255, 255, 255, 255};
    const uint8_t *found =
        material->color_image < 0 ? white : texel(&model->images[material->color_image], u, v);
    if (found[3] * material->color[3] < 255.0F * material->alpha_cutoff) return false;

    karst_point normal = {0, 0, 0};
    for (size_t i = 0; i < 3; i++) {
        normal = ka_along(normal, ka_point_of(model->normals + 3 * (size_t)corners[i]), weights[i]);
        for (size_t k = 0; k < 3; k++)
            tint[k] += weights[i] * model->colors[4 * (size_t)corners[i] + k] / 255.0;
    }
    normal = ka_times(ka_unit(normal), is_back && !material->leafy ? -0.5 : 0.5);
    const double parts[3] = {normal.x, normal.y, normal.z};
    for (size_t k = 0; k < 3; k++) {
        // With a gamma of 2 for the factors, which is near enough to sRGB's.
        view->colors[4 * pixel + k] =
            byte_of(found[k] / 255.0 * sqrt(fmax(tint[k] * material->color[k], 0.0)));
        view->normals[4 * pixel + k] = byte_of(0.5 + parts[k]);
    }
    view->colors[4 * pixel + 3] = 255;
    return true;
}

// Twice the signed area of a triangle whose last corner is x, y.
static double edge(karst_point a, karst_point b, double x, double y) {
    return (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
}

static void draw_triangle(const painter *view, const karst_model_material *material,
                          const uint32_t *corners) {
    const karst_point a = seen(view, corners[0]), b = seen(view, corners[1]),
                      c = seen(view, corners[2]);
    const double area = edge(a, b, c.x, c.y), last = view->side - 1;
    const bool is_back = area > 0.0; // Rows run downwards.
    if (area == 0.0 || (is_back && !material->two_sided)) return;
    const int32_t x0 = (int32_t)ka_clamp(fmin(a.x, fmin(b.x, c.x)), 0, last),
                  x1 = (int32_t)ka_clamp(fmax(a.x, fmax(b.x, c.x)), 0, last),
                  y0 = (int32_t)ka_clamp(fmin(a.y, fmin(b.y, c.y)), 0, last),
                  y1 = (int32_t)ka_clamp(fmax(a.y, fmax(b.y, c.y)), 0, last);
    const double scale = 1.0 / area;
    for (int32_t y = y0; y <= y1; y++)
        for (int32_t x = x0; x <= x1; x++) {
            const double weights[3] = {edge(b, c, x + 0.5, y + 0.5) * scale,
                                       edge(c, a, x + 0.5, y + 0.5) * scale,
                                       edge(a, b, x + 0.5, y + 0.5) * scale};
            if (weights[0] < 0.0 || weights[1] < 0.0 || weights[2] < 0.0) continue;
            const size_t pixel = (size_t)y * (size_t)view->side + (size_t)x;
            const double depth = weights[0] * a.z + weights[1] * b.z + weights[2] * c.z;
            if (depth <= view->depths[pixel] ||
                !shade(view, material, corners, weights, is_back, pixel))
                continue;
            view->depths[pixel] = (float)depth;
            view->normals[4 * pixel + 3] = byte_of(depth);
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
    float *depths = karst_context_allocate(context, pixels, sizeof *depths);
    if (!depths) return KA_NO_MEMORY(error);
    for (size_t i = 0; i < pixels; i++) depths[i] = -1.0F;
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
                          depths,
                          colors,
                          normals};

    // The coarsest level that strays by less than half a pixel.
    const karst_model_level *level = model->levels + model->level_count - 1;
    while (level > model->levels && level->error_m > fmin(radius, half_height) / side) level--;
    for (uint32_t i = 0; i < level->part_count; i++) {
        const karst_model_part *part = &model->parts[level->first_part + i];
        for (uint32_t k = 0; k < part->index_count; k += 3)
            draw_triangle(&view, &model->materials[part->material],
                          model->indices + part->first_index + k);
    }
    karst_context_free(context, depths);
    return KARST_OK;
}
