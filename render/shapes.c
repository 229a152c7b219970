// shapes.c: builds a pine, a bush and a boulder. Foliage takes its normals from the whole crown,
// not from each leaf, which is what makes a few triangles look soft.
#include "shapes.h"

#include "patterns.h"
#include "space.h"

const kr_shape_form kr_shape_forms[KR_SHAPES] = {
    {2.2F, 10.0F, 1.0F, {0.215F, 0.335F, 0.195F}, 0.3F},
    {1.0F, 1.5F, 0.0F, {0.29F, 0.41F, 0.19F}, 0.4F},
    {0.9F, 1.0F, 0.0F, {0.5F, 0.485F, 0.455F}, 0.05F}};

typedef struct builder {
    kr_shape_vertex *vertices;
    int32_t count;
    uint32_t draws;
    karst_point color;
} builder;

static double chance(builder *build, double low, double high) {
    return low + (high - low) * kr_chance(build->draws++, 7, 11);
}

static void put(builder *build, karst_point at, karst_point normal, double openness) {
    if (build->count == KR_SHAPE_VERTICES) return;
    normal = kr_direction(normal);
    build->vertices[build->count++] =
        (kr_shape_vertex){{(float)at.x, (float)at.y, (float)at.z, 0.0F},
                          {(float)normal.x, (float)normal.y, (float)normal.z, 0.0F},
                          {(float)build->color.x, (float)build->color.y, (float)build->color.z,
                           (float)kr_within(openness, 0, 1)}};
}

static karst_point around(double turns, double radius, double y) {
    return kr_point(radius * cos(KR_TURN * turns), y, radius * sin(KR_TURN * turns));
}

// Every other corner of its rim is drawn in by the share `notch`.
static void cone(builder *build, int sides, double radius, double low, double high, double notch) {
    const double start = chance(build, 0, 1), lift = build->color.y > build->color.x ? 0.8 : 0.1;
    for (int i = 0; i < sides; i++) {
        put(build, kr_point(0, high, 0), around(start + (i + 0.5) / sides, 1, lift),
            0.25 + 0.06 * high);
        for (int k = i; k < i + 2; k++) {
            const double in = k & 1 ? notch : 0.0, turns = start + (double)k / sides;
            put(build, around(turns, radius * (1.0 - in), low + in * radius * 0.6),
                around(turns, 1, lift), 0.9 - 1.5 * in);
        }
    }
}

// A drooping spray: a row of needled twigs on each side of a spine.
static void bough(builder *build, double turns, double y, double length) {
    const karst_point side = around(turns + 0.25, 1, 0), out = around(turns, 1, 0.8);
    const double droop = chance(build, 0.3, 0.55);
    const int twigs = length > 1.2 ? 4 : 3;
    for (int i = 0; i < twigs; i++) {
        const double from = (i + 0.1) / (twigs + 0.6), to = (i + 1.6) / (twigs + 0.6);
        const karst_point root =
            around(turns, from * length, y - droop * length * from * (1.5 - 0.6 * from));
        const karst_point tip =
            around(turns, to * length, y - droop * length * to * (1.5 - 0.6 * to));
        for (int sign = -1; sign <= 1; sign += 2) {
            const double spread =
                (0.12 + 0.3 * length * (1.0 - 0.8 * from)) * chance(build, 0.7, 1.1);
            karst_point wing =
                kr_along(kr_along(root, kr_minus(tip, root), 0.75), side, sign * spread);
            wing.y -= spread * chance(build, 0.4, 0.9);
            const karst_point normal = kr_along(out, side, 0.4 * sign);
            put(build, root, normal, 0.1 + 0.7 * from);
            put(build, tip, normal, 0.25 + 0.75 * to);
            put(build, wing, normal, 0.45 + 0.6 * to);
            kr_shape_vertex *twig = build->vertices + build->count - 3;
            twig[1].position[3] = 9.0F;
            twig[2].position[3] = 3.0F;
            twig[2].normal[3] = 1.0F;
        }
    }
}

static void pine(builder *build, bool full) {
    const kr_shape_form *form = &kr_shape_forms[KARST_LOOK_PINE];
    const karst_point green = kr_point_of(form->color);
    build->color = kr_point(0.34, 0.285, 0.225);
    cone(build, full ? 7 : 3, 0.27, -0.8, 9.0, 0.0);
    build->color = green;
    if (!full) {
        for (int i = 0; i < 4; i++)
            cone(build, i < 2 ? 10 : 6, 2.3 - 0.48 * i, 1.1 + 2.0 * i, 5.5 + 1.5 * i, 0.3);
        return;
    }
    cone(build, 6, 0.22, 9.1, 10.0, 0.4);
    for (int i = 0; i < 72; i++) {
        const double up = pow(i / 72.0, 0.9);
        build->color = kr_times(green, chance(build, 0.9, 1.2));
        bough(build, i * 0.382, 2.2 + 7.2 * up,
              (0.35 + 2.1 * (1.0 - up)) * chance(build, 0.8, 1.1));
    }
}

// A point of a ball of radius 1 that planes have chipped.
static karst_point chipped(karst_point direction, uint32_t chips) {
    double radius = 1.0;
    for (uint32_t i = 0; i < chips; i++) {
        const double y = 1.0 - (2.0 * i + 1.0) / chips;
        const karst_point normal =
            around(i * 0.382 + 0.2 * kr_chance(i, 1, 3), sqrt(1.0 - y * y), y);
        const double facing = kr_inner(direction, normal);
        if (facing > 0.0) radius = fmin(radius, (0.6 + 0.28 * kr_chance(i, 2, 3)) / facing);
    }
    return kr_times(direction, radius);
}

static void lump_face(builder *build, const karst_point corners[3], int splits, karst_point size,
                      uint32_t chips) {
    karst_point at[3];
    if (splits > 0) {
        for (int i = 0; i < 3; i++)
            at[i] = kr_direction(kr_along(corners[i], corners[(i + 1) % 3], 1.0));
        lump_face(build, at, splits - 1, size, chips);
        for (int i = 0; i < 3; i++)
            lump_face(build, (karst_point[]){corners[i], at[i], at[(i + 2) % 3]}, splits - 1, size,
                      chips);
        return;
    }
    for (int i = 0; i < 3; i++) {
        const karst_point p = chipped(corners[i], chips);
        at[i] = kr_point(p.x * size.x, (p.y + 0.4) * size.y, p.z * size.z);
    }
    karst_point flat = kr_direction(kr_outer(kr_minus(at[1], at[0]), kr_minus(at[2], at[0])));
    if (kr_inner(flat, corners[0]) < 0.0) flat = kr_times(flat, -1.0);
    for (int i = 0; i < 3; i++)
        put(build, at[i], kr_along(corners[i], flat, chips ? 3.0 : 0.0), 0.7 + 0.5 * corners[i].y);
}

static void lump(builder *build, int splits, karst_point size, uint32_t chips) {
    for (int i = 0; i < 8; i++) {
        const karst_point corners[3] = {
            {i & 1 ? 1 : -1, 0, 0}, {0, i & 2 ? 1 : -1, 0}, {0, 0, i & 4 ? 1 : -1}};
        lump_face(build, corners, splits, size, chips);
    }
}

static void bush(builder *build, bool full) {
    const karst_point green = kr_point_of(kr_shape_forms[KARST_LOOK_BUSH].color);
    build->color = kr_times(green, full ? 0.75 : 0.95);
    lump(build, 1, full ? kr_point(0.55, 0.65, 0.55) : kr_point(1.0, 0.95, 0.9), full ? 0 : 9);
    for (int clump = 0; full && clump < 16; clump++) {
        const double y = 1.0 - (clump + 0.5) / 14.0;
        const karst_point middle =
            around(clump * 0.382, sqrt(1.0 - y * y) * chance(build, 0.55, 0.8),
                   0.22 + y * chance(build, 0.75, 1.05));
        for (int leaf = 0; leaf < 36; leaf++) {
            const double rise = 1.0 - leaf / 24.0;
            const karst_point out = around(leaf * 0.382, sqrt(1.0 - rise * rise), rise);
            const karst_point at = kr_along(middle, out, chance(build, 0.18, 0.32));
            const karst_point a = kr_direction(kr_outer(out, around(chance(build, 0, 1), 1, 0.3)));
            const karst_point b = kr_outer(out, a), normal = kr_along(out, at, 0.9);
            const double openness = 0.35 + 0.35 * at.y + 0.25 * rise;
            build->color = kr_times(green, chance(build, 0.85, 1.25));
            put(build, kr_along(kr_along(at, a, 0.11), out, 0.06), normal, openness + 0.15);
            put(build, kr_along(kr_along(at, a, -0.07), b, 0.075), normal, openness);
            put(build, kr_along(kr_along(at, a, -0.07), b, -0.075), normal, openness);
        }
    }
}

static void boulder(builder *build, bool full) {
    build->color = kr_point_of(kr_shape_forms[KARST_LOOK_BOULDER].color);
    lump(build, full ? 3 : 1, kr_point(1.15, 0.85, 0.9), 15);
}

int32_t kr_shapes_build(kr_shape_vertex *vertices, kr_shape_run runs[KR_SHAPES][KR_SHAPE_LEVELS]) {
    void (*const makers[KR_SHAPES])(builder *, bool) = {pine, bush, boulder};
    builder build = {.vertices = vertices};
    for (size_t shape = 0; shape < KR_SHAPES; shape++)
        for (size_t level = 0; level < KR_SHAPE_LEVELS; level++) {
            const int32_t first = build.count;
            makers[shape](&build, level == 0);
            runs[shape][level] = (kr_shape_run){first, build.count - first};
        }
    return build.count;
}
