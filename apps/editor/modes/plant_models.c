#include "plant_models.h"

#include "base/point.h"

#define PERSON_M 1.8
#define MARGIN_PX 8.0

// From above and to the left.
static void light(const uint8_t *normals, uint8_t *rgba) {
    const karst_point sun = {-0.3, 0.65, 0.7};
    for (size_t i = 0; i < (size_t)PREVIEW_SIDE_PX * PREVIEW_SIDE_PX; i++) {
        const uint8_t *stored = normals + 4 * i;
        const karst_point normal =
            point(stored[0] / 127.5 - 1.0, stored[1] / 127.5 - 1.0, stored[2] / 127.5 - 1.0);
        const double bright = sqrt(0.45 + 0.9 * fmax(dot(normal, sun), 0.0));
        for (size_t k = 0; k < 3; k++)
            rgba[4 * i + k] = (uint8_t)fmin(rgba[4 * i + k] * bright, 255.0);
    }
}

plant_model *plant_model_read(karst_context *context, const karst_plant_kind *kind,
                              const char *folder) {
    g_autofree plant_model *self = g_new0(plant_model, 1);
    g_strlcpy(self->path, kind->model, sizeof self->path);
    self->look = kind->look;
    karst_model *model = NULL;
    if (*kind->model) {
        g_autofree char *path = folder && !g_path_is_absolute(kind->model)
                                    ? g_build_filename(folder, kind->model, NULL)
                                    : g_strdup(kind->model);
        karst_error error;
        self->is_file =
            karst_model_read(context, path, KARST_MODEL_WHOLE, &model, &error) == KARST_OK;
        if (!self->is_file) g_strlcpy(self->problem, error.message, sizeof self->problem);
    }
    if (!model && karst_model_generate(context, kind->look, &model, NULL) != KARST_OK) return NULL;
    self->bounds = model->bounds;
    self->radius = model->radius_m;
    self->suggested_scale = karst_model_suggest_scale(model);
    self->triangles = model->levels[0].triangle_count;
    self->materials = model->material_count;
    g_autofree uint8_t *normals = g_malloc(sizeof self->rgba);
    if (karst_model_rasterize(model, 25.0, 0.0, PREVIEW_SIDE_PX, self->rgba, normals, NULL) ==
        KARST_OK)
        light(normals, self->rgba);
    karst_model_destroy(model);
    return g_steal_pointer(&self);
}

bool plant_model_serves(const plant_model *model, const karst_plant_kind *kind) {
    return model && g_str_equal(model->path, kind->model) &&
           (model->is_file || model->look == kind->look);
}

double plant_model_scale(const plant_model *model, const karst_plant_kind *kind) {
    return model->is_file && kind->model_scale > 0.0 ? kind->model_scale : 1.0;
}

// `x` and `y` are in metres from between the feet.
static bool is_on_person(double x, double y) {
    x = fabs(x);
    return hypot(x, y - 1.68) < 0.12 || (y > 0.82 && y < 1.52 && x < 0.12 + 0.08 * y) ||
           (y > 0.0 && y <= 0.82 && x > 0.02 && x < 0.18);
}

// The colour at a place, in metres from the model's origin. The person stands at `person_x`.
static const uint8_t *colour_at(const plant_model *model, double scale, double person_x, double x,
                                double y) {
    static const uint8_t sky[] = {176, 196, 216}, ground[] = {112, 118, 100},
                         person[] = {48, 52, 62};
    const double across = 0.5 + 0.5 * x / (scale * model->radius),
                 down = (model->bounds.max.y - y / scale) /
                        (model->bounds.max.y - model->bounds.min.y);
    if (across >= 0.0 && across < 1.0 && down >= 0.0 && down < 1.0) {
        const uint8_t *pixel =
            model->rgba + 4 * ((size_t)(down * PREVIEW_SIDE_PX) * PREVIEW_SIDE_PX +
                               (size_t)(across * PREVIEW_SIDE_PX));
        if (pixel[3]) return pixel;
    }
    if (is_on_person(x - person_x, y)) return person;
    return y > 0.0 ? sky : ground;
}

void plant_model_draw(const plant_model *model, double scale, form_picture *picture) {
    // Both fit, side by side.
    const double left = -scale * model->radius, person_x = 0.45 - 1.05 * left,
                 right = person_x + 0.3;
    const double top = fmax(scale * model->bounds.max.y, PERSON_M),
                 bottom = fmin(scale * model->bounds.min.y, 0.0);
    const double pixel_m = fmax((right - left) / (FORM_PICTURE_WIDTH - 2.0 * MARGIN_PX),
                                (top - bottom) / (FORM_PICTURE_HEIGHT - 2.0 * MARGIN_PX));
    const double west = 0.5 * (left + right - FORM_PICTURE_WIDTH * pixel_m),
                 roof = bottom + (FORM_PICTURE_HEIGHT - MARGIN_PX) * pixel_m;

    // Four samples a pixel.
    uint8_t *pixel = picture->rgba;
    for (int row = 0; row < FORM_PICTURE_HEIGHT; row++)
        for (int column = 0; column < FORM_PICTURE_WIDTH; column++, pixel += 4) {
            unsigned sums[3] = {0};
            for (int i = 0; i < 4; i++) {
                const uint8_t *colour =
                    colour_at(model, scale, person_x, west + (column + 0.5 * (i & 1)) * pixel_m,
                              roof - (row + 0.5 * (i >> 1)) * pixel_m);
                for (size_t k = 0; k < 3; k++) sums[k] += colour[k];
            }
            for (size_t k = 0; k < 3; k++) pixel[k] = (uint8_t)(sums[k] / 4);
            pixel[3] = 255;
        }
}
