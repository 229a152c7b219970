// shape.c: turns shapes into brushes, and finds the bricks that they reach.
#include "tools/volume/shape.h"

#include <string.h>

#include "land/layout.h"

#define FAR_M 1e9
#define SLACK 0.05 // In cells: more than the kernels' floats can be off.
#define FIELD(name, type, member, min, max, unit, help, choices)                                   \
    { name, KARST_PARAM_##type, offsetof(karst_shape, member), min, max, unit, help, choices }

static const char *const kinds[] = {"ball", "capsule", "box", "cylinder", NULL};

static const karst_param fields[] = {
    FIELD("shape", CHOICE, kind, 0, 0, "", "The kind of shape.", kinds),
    FIELD("at", POINT, at, -FAR_M, FAR_M, "m", "The centre, or the first end.", NULL),
    KARST_TRAITS(.flags = KARST_TRAIT_PLACE),
    FIELD("radius", NUMBER, radius_m, 0, FAR_M, "m", "The radius; it rounds a box's edges.", NULL),
    KARST_TRAITS(.useful_min = 0.25, .useful_max = 100),
    FIELD("to", POINT, to, -FAR_M, FAR_M, "m", "The second end of a capsule or cylinder.", NULL),
    KARST_TRAITS(.when = "shape", .is = "capsule cylinder",
                 .flags = KARST_TRAIT_PLACE | KARST_TRAIT_SELECTS),
    FIELD("size", POINT, size_m, 0, FAR_M, "m", "The sides of a box.", NULL),
    KARST_TRAITS(.when = "shape", .is = "box", .flags = KARST_TRAIT_SELECTS),
    FIELD("turn", POINT, turn_deg, -1e6, 1e6, "degrees", "How a box is turned about each axis.",
          NULL),
    KARST_TRAITS(.when = "shape", .is = "box"),
};

karst_params karst_shape_params(void) {
    return (karst_params){fields, KS_COUNT(fields)};
}

static karst_result check_fields(const karst_shape *shape, karst_error *error) {
    // Fields that its kind does not use may hold anything.
    karst_shape used = *shape;
    const karst_point zero = {0.0, 0.0, 0.0};
    if (used.kind != KARST_SHAPE_BOX) used.size_m = used.turn_deg = zero;
    if (used.kind == KARST_SHAPE_BOX || used.kind == KARST_SHAPE_BALL) used.to = zero;
    KS_TRY(karst_params_check(karst_shape_params(), &used, error));

    bool unknown = shape->flags != 0;
    for (size_t i = 0; i < KS_COUNT(shape->reserved); i++) unknown |= shape->reserved[i] != 0.0;
    if (unknown)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "a shape's flags and reserved fields must be 0");
    if (shape->kind == KARST_SHAPE_BOX) {
        if (shape->size_m.x > 0.0 && shape->size_m.y > 0.0 && shape->size_m.z > 0.0)
            return KARST_OK;
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "size must be above 0 on every side of a box");
    }
    if (shape->radius_m <= 0.0)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "radius is 0, but must be above 0");
    return KARST_OK;
}

static double snap(double cells) {
    return floor(cells * 256.0 + 0.5) / 256.0;
}

static karst_point snapped(karst_point metres, double cell) {
    return (karst_point){snap(metres.x / cell), snap(metres.y / cell), snap(metres.z / cell)};
}

static void turn(double degrees, double *a, double *b) {
    const double radians = degrees * (KS_PI / 180.0), c = ks_cos(radians), s = ks_sin(radians);
    const double turned = *a * c - *b * s;
    *b = *a * s + *b * c;
    *a = turned;
}

void ks_turned_axes(karst_point turn_deg, karst_point axes[3]) {
    for (int32_t a = 0; a < 3; a++) {
        karst_point *p = &axes[a];
        *p = (karst_point){a == 0, a == 1, a == 2};
        if (turn_deg.z != 0.0) turn(turn_deg.z, &p->x, &p->y);
        if (turn_deg.x != 0.0) turn(turn_deg.x, &p->y, &p->z);
        if (turn_deg.y != 0.0) turn(turn_deg.y, &p->z, &p->x);
    }
}

static void stretch(ks_shape *brush, karst_point to) {
    const karst_point along = ks_sub(to, brush->centre);
    const double length = ks_length(along);
    if (length == 0.0) return;
    brush->centre = ks_add(brush->centre, ks_scale(along, 0.5));
    brush->half[2] = 0.5 * length;
    brush->axes[2] = ks_scale(along, 1.0 / length);
    const karst_point aside = fabs(brush->axes[2].y) < 0.9 ? brush->axes[1] : brush->axes[0];
    const karst_point across = ks_cross(aside, brush->axes[2]);
    brush->axes[0] = ks_scale(across, 1.0 / ks_length(across));
    brush->axes[1] = ks_cross(brush->axes[2], brush->axes[0]);
}

// From the centre to the surface along one of the brush's own axes.
static double half_side(const ks_shape *brush, int32_t axis) {
    return brush->half[axis] + (brush->flat_ends && axis == 2 ? 0.0 : brush->radius);
}

// The same along the world's axes.
static karst_point half_box(const ks_shape *brush) {
    karst_point reach = {brush->radius, brush->radius, brush->radius};
    for (int32_t a = 0; a < 3; a++) {
        const karst_point part = ks_scale(brush->axes[a], brush->half[a]);
        reach = ks_add(reach, (karst_point){fabs(part.x), fabs(part.y), fabs(part.z)});
    }
    return reach;
}

static karst_result check_limits(const ks_shape *brush, bool box, double cell, karst_error *error) {
    const double thickness = box ? ks_shape_deepest(brush) : brush->radius;
    if (thickness > KARST_MAX_SHAPE_RADIUS_CELLS)
        return KS_FAIL(error, KARST_ERR_LIMIT, "%s is %g m, past the limit of %g m",
                       box ? "half of the box's least size" : "radius", thickness * cell,
                       KARST_MAX_SHAPE_RADIUS_CELLS * cell);
    double bricks = box ? 1.0 : KS_PI / 4.0;
    for (int32_t a = 0; a < 3; a++) {
        const double side = 2.0 * half_side(brush, a);
        if (side > KARST_MAX_SHAPE_LENGTH_CELLS)
            return KS_FAIL(error, KARST_ERR_LIMIT, "the shape is %g m long, past the limit of %g m",
                           side * cell, KARST_MAX_SHAPE_LENGTH_CELLS * cell);
        bricks *= (side + KS_SHAPE_MARGIN_CELLS) / KS_BRICK;
    }
    if (bricks > KARST_MAX_SHAPE_BRICKS)
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "the shape covers some %.0f bricks, past the limit of %d: use it in parts",
                       bricks, KARST_MAX_SHAPE_BRICKS);
    const karst_point reach = half_box(brush), c = brush->centre;
    if (ks_fmax(fabs(c.x) + reach.x, fabs(c.z) + reach.z) > KARST_MAX_CELLS ||
        fabs(c.y) + reach.y > KARST_MAX_CELLS_UP)
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "the shape lies past the limit of %g km across or %g km up from the origin",
                       KARST_MAX_CELLS * cell / 1000.0, KARST_MAX_CELLS_UP * cell / 1000.0);
    return KARST_OK;
}

karst_result ks_shape_of(const karst_snapshot *snapshot, const karst_shape *shape, ks_shape *brush,
                         karst_error *error) {
    KS_TRY(check_fields(shape, error));
    const double cell = ks_layout_of(snapshot)->cell;
    const bool box = shape->kind == KARST_SHAPE_BOX;
    *brush = (ks_shape){.centre = snapped(shape->at, cell),
                        .radius = shape->radius_m / cell,
                        .flat_ends = shape->kind == KARST_SHAPE_CYLINDER,
                        .simd = snapshot->context->simd};
    ks_turned_axes(box ? shape->turn_deg : (karst_point){0.0, 0.0, 0.0}, brush->axes);
    if (box) {
        const karst_point half = ks_scale(shape->size_m, 0.5 / cell);
        brush->radius = ks_fmin(ks_fmin(brush->radius, half.x), ks_fmin(half.y, half.z));
        for (int32_t a = 0; a < 3; a++) brush->half[a] = ks_axis(half, a) - brush->radius;
    } else if (shape->kind != KARST_SHAPE_BALL) {
        stretch(brush, snapped(shape->to, cell));
    }
    if (brush->flat_ends && brush->half[2] == 0.0)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "to must differ from at in a cylinder");
    return check_limits(brush, box, cell, error);
}

double ks_shape_deepest(const ks_shape *brush) {
    return ks_fmin(half_side(brush, 0), ks_fmin(half_side(brush, 1), half_side(brush, 2)));
}

double ks_shape_depth(const ks_shape *brush, karst_point point) {
    const karst_point from = ks_sub(point, brush->centre);
    double beyond[3], radius = brush->radius;
    for (int32_t a = 0; a < 3; a++) beyond[a] = fabs(ks_dot(from, brush->axes[a])) - brush->half[a];
    if (brush->flat_ends) {
        beyond[0] = sqrt(beyond[0] * beyond[0] + beyond[1] * beyond[1]) - radius;
        beyond[1] = -HUGE_VAL;
        radius = 0.0;
    }
    const karst_point out = {ks_fmax(beyond[0], 0.0), ks_fmax(beyond[1], 0.0),
                             ks_fmax(beyond[2], 0.0)};
    const double within = ks_fmin(ks_fmax(beyond[0], ks_fmax(beyond[1], beyond[2])), 0.0);
    return radius - ks_length(out) - within - brush->shrink / 64.0;
}

ks_span ks_shape_samples(const ks_shape *brush) {
    const double more = KS_RAMP_CELLS - brush->shrink / 64.0;
    const karst_point reach = ks_add(half_box(brush), (karst_point){more, more, more});
    const karst_point low = ks_sub(brush->centre, reach), high = ks_add(brush->centre, reach);
    // The ramp is still 0 at its very end.
    return (ks_span){{ks_floor(low.x) + 1, ks_floor(low.y) + 1, ks_floor(low.z) + 1},
                     {ks_ceil(high.x) - 1, ks_ceil(high.y) - 1, ks_ceil(high.z) - 1}};
}

ks_span ks_shape_bricks(const ks_shape *brush) {
    return ks_span_shift(ks_shape_samples(brush), KS_BRICK_SHIFT);
}

void ks_bricks_reach(ks_span bricks, karst_point *middle, karst_point *reach) {
    const karst_box box = ks_samples_box(ks_brick_samples(bricks), 1.0);
    *middle = ks_scale(ks_add(box.min, box.max), 0.5);
    *reach = ks_sub(box.max, *middle);
}

// The bricks lie in a box along the brush's own axes, whose nearest and farthest points are known.
ks_cover ks_shape_cover(const ks_shape *brush, ks_span bricks) {
    karst_point middle, reach, nearest = brush->centre, farthest = brush->centre;
    ks_bricks_reach(bricks, &middle, &reach);
    const karst_point from = ks_sub(middle, brush->centre);
    for (int32_t a = 0; a < 3; a++) {
        const karst_point axis = brush->axes[a];
        const double place = fabs(ks_dot(from, axis));
        const double spread =
            ks_dot(reach, (karst_point){fabs(axis.x), fabs(axis.y), fabs(axis.z)});
        nearest = ks_add(nearest, ks_scale(axis, ks_fmax(place - spread, 0.0)));
        farthest = ks_add(farthest, ks_scale(axis, place + spread));
    }
    if (ks_shape_depth(brush, nearest) < -KS_RAMP_CELLS - SLACK) return KS_MISSES;
    return ks_shape_depth(brush, farthest) > KS_RAMP_CELLS + SLACK ? KS_ENGULFS : KS_CROSSES;
}

void ks_shape_depths(const ks_shape *brush, ks_key brick, int16_t *depths) {
    const karst_point first = {brick.x * KS_BRICK, brick.y * KS_BRICK, brick.z * KS_BRICK};
    const karst_point centre = ks_sub(brush->centre, first);
    ks_shape_frame frame = {.radius = (float)brush->radius, .flat_ends = brush->flat_ends};
    for (int32_t a = 0; a < 3; a++) {
        const double middle = ks_dot(centre, brush->axes[a]);
        frame.low[a] = (float)(middle - brush->half[a]);
        frame.high[a] = (float)(middle + brush->half[a]);
        for (int32_t i = 0; i < 3; i++) frame.step[a][i] = (float)ks_axis(brush->axes[a], i);
    }
    KS_KERNEL_WITH_NEON(brush->simd, ks_depths)(&frame, depths);
}

void ks_shape_encode(const ks_shape *brush, const int16_t *restrict depths,
                     uint8_t *restrict ramp) {
    // Staying in 16 bits makes the loop twice as wide.
    const int16_t low = (int16_t)(brush->shrink - 128), high = (int16_t)(brush->shrink + 127);
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const int16_t raised = depths[i] > low ? depths[i] : low;
        ramp[i] = (uint8_t)((raised < high ? raised : high) - low);
    }
}

void ks_shape_ramp(const ks_shape *brush, ks_key brick, ks_cover cover, uint8_t *ramp) {
    if (cover >= KS_ENGULFS) {
        memset(ramp, 255, KS_BRICK_SAMPLES);
        return;
    }
    int16_t depths[KS_BRICK_SAMPLES];
    ks_shape_depths(brush, brick, depths);
    ks_shape_encode(brush, depths, ramp);
}

ks_span ks_samples_around(karst_box box, double cell) {
    const karst_point low = ks_scale(box.min, 1.0 / cell), high = ks_scale(box.max, 1.0 / cell);
    const ks_span samples = {{ks_floor(low.x), ks_floor(low.y), ks_floor(low.z)},
                             {ks_ceil(high.x), ks_ceil(high.y), ks_ceil(high.z)}};
    return ks_span_meet(samples, ks_editable_samples());
}
