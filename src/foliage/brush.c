// brush.c: the parameters and the shape of the brush for plants.
#include "foliage/brush.h"

#define BRUSH(kind, name, field, min, max, unit, help)                                             \
    { name, KARST_PARAM_##kind, offsetof(karst_plant_brush, field), min, max, unit, help, NULL }

static const karst_param brush_params[] = {
    BRUSH(NUMBER, "radius", radius_m, 0.01, 10000.0, "m", "Includes the falloff."),
    KARST_TRAITS(.useful_min = 0.25, .useful_max = 500),
    BRUSH(NUMBER, "falloff", falloff, 0.0, 1.0, "", "The share of the radius that thins out."),
    BRUSH(NUMBER, "density", density, 0.0, KS_MAX_PLANT_DENSITY, "/m^2",
          "Places tried in a square metre."),
    KARST_TRAITS(.only_for = "paint", .useful_min = 0.001, .useful_max = 2),
    BRUSH(NUMBER, "strength", strength, 0.0, 1.0, "", "The share of the plants that are erased."),
    KARST_TRAITS(.only_for = "erase"),
    BRUSH(SEED, "seed", seed, 0, 0, "", "Chooses the places."),
    BRUSH(BOOL, "ball", ball, 0, 1, "", "Acts within a ball rather than a circle on the map."),
};

karst_params karst_plant_brush_params(void) {
    return (karst_params){brush_params, KS_COUNT(brush_params)};
}

double ks_plant_brush_weight(const karst_plant_brush *brush, karst_point at) {
    karst_point line = ks_sub(brush->to, brush->at), from = ks_sub(at, brush->at);
    if (!brush->ball) line.y = from.y = 0.0;
    const double length = ks_dot(line, line);
    const double along = length > 0.0 ? ks_fclamp(ks_dot(from, line) / length, 0.0, 1.0) : 0.0;
    const double within = 1.0 - ks_length(ks_sub(from, ks_scale(line, along))) / brush->radius_m;
    return within <= 0.0 ? 0.0 : within >= brush->falloff ? 1.0 : within / brush->falloff;
}

karst_box ks_plant_brush_box(const karst_plant_brush *brush) {
    karst_box box =
        ks_box_join((karst_box){brush->at, brush->at}, (karst_box){brush->to, brush->to});
    if (!brush->ball) box.min.y = -HUGE_VAL, box.max.y = HUGE_VAL;
    return ks_box_grow(box, brush->radius_m);
}

karst_result ks_plant_brush_check(const karst_plant_brush *brush, karst_error *error) {
    KS_TRY(ks_plant_check_place("at", brush->at, error));
    KS_TRY(ks_plant_check_place("to", brush->to, error));
    for (size_t i = 0; i < KS_BRUSH_KINDS; i++)
        if (!(brush->shares[i] >= 0.0 && brush->shares[i] <= 1e9))
            return KS_FAIL(error, KARST_ERR_ARGUMENT, "a share is %g, but must be from 0 to 1e9",
                           brush->shares[i]);
    return karst_params_check(karst_plant_brush_params(), brush, error);
}

karst_result ks_plant_check_box(const char *name, karst_box box, karst_error *error) {
    if (!ks_box_empty(box)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT,
                   "%s must be made of numbers, with min no greater than max", name);
}
