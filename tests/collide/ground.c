#include "ground.h"

karst_world *rough_world(karst_context *context, uint64_t seed) {
    karst_world_def def = test_flat_def();
    def.context = context;
    def.width = def.height = 25;
    def.origin_x_m = def.origin_z_m = -12.0;
    def.low_m = -8.0;
    def.high_m = 8.0;
    karst_world *world = test_hills(def, 6.0, seed);
    for (int i = 0; i < 24; i++)
        test_random_edit(world, (karst_box){{-9, 0, -9}, {9, 0, 9}}, 2.0, &seed);
    return world;
}

void build_box(karst_world *world, karst_point min, karst_point max) {
    karst_fill_def def = karst_fill_def_default(
        karst_turned_box(ks_scale(ks_add(min, max), 0.5), ks_sub(max, min), P(0, 0, 0)));
    def.material = KARST_BRICK;
    assert_ok(karst_world_fill(world, &def, NULL, &test_error));
}

test_soup drawn_triangles(const karst_snapshot *snapshot) {
    // Around a viewer with this much detail, everything is at level 0.
    karst_extract_def def = karst_extract_def_default();
    def.levels = KARST_LEVELS_EYE;
    def.detail = 16.0;
    def.solid = true;
    return test_extract(snapshot, &def);
}

static karst_box box_of(const karst_point *t) {
    return ks_box_join(ks_box_join((karst_box){t[0], t[0]}, (karst_box){t[1], t[1]}),
                       (karst_box){t[2], t[2]});
}

test_soup soup_near(const test_soup *all, karst_box box) {
    test_soup some = {0};
    for (size_t i = 0; i < all->count; i++) {
        const karst_point *t = all->triangles[i];
        if (fabs(t[0].x - ks_fclamp(t[0].x, box.min.x, box.max.x)) < 1.0 &&
            fabs(t[0].y - ks_fclamp(t[0].y, box.min.y, box.max.y)) < 1.0 &&
            ks_boxes_touch(box, box_of(t)))
            test_soup_add_triangle(&some, t[0], t[1], t[2]);
    }
    return some;
}

karst_point random_point(uint64_t *seed, karst_box box) {
    const double x = test_uniform(seed, box.min.x, box.max.x);
    const double y = test_uniform(seed, box.min.y, box.max.y);
    return P(x, y, test_uniform(seed, box.min.z, box.max.z));
}

karst_point random_direction(uint64_t *seed) {
    for (;;) {
        const karst_point p = random_point(seed, (karst_box){{-1, -1, -1}, {1, 1, 1}});
        if (ks_length(p) > 0.1 && ks_length(p) < 1.0) return ks_scale(p, 1.0 / ks_length(p));
    }
}

karst_hit cast(const karst_snapshot *snapshot, karst_point from, karst_point direction,
               double max_m) {
    karst_hit hit;
    assert_ok(
        karst_snapshot_raycast(snapshot, &(karst_ray){from, direction, max_m}, &hit, &test_error));
    return hit;
}

// Moller and Trumbore's test.
static double ray_triangle(const karst_point *t, karst_point from, karst_point direction) {
    const karst_point e1 = ks_sub(t[1], t[0]), e2 = ks_sub(t[2], t[0]), s = ks_sub(from, t[0]);
    const karst_point p = ks_cross(direction, e2);
    const double det = ks_dot(e1, p);
    if (det == 0.0) return HUGE_VAL;
    const double u = ks_dot(s, p) / det;
    if (u < 0.0 || u > 1.0) return HUGE_VAL;
    const karst_point q = ks_cross(s, e1);
    const double v = ks_dot(direction, q) / det, distance = ks_dot(e2, q) / det;
    return v >= 0.0 && u + v <= 1.0 && distance >= 0.0 ? distance : HUGE_VAL;
}

double slow_ray(const test_soup *soup, karst_point from, karst_point direction) {
    double best = HUGE_VAL;
    for (size_t i = 0; i < soup->count; i++)
        best = ks_fmin(best, ray_triangle(soup->triangles[i], from, direction));
    return best;
}

bool slow_inside(const test_soup *closed, karst_point point) {
    bool inside = false;
    for (size_t i = 0; i < closed->count; i++)
        inside ^= ray_triangle(closed->triangles[i], point, P(0.31, 0.9, -0.17)) < HUGE_VAL;
    return inside;
}

static double to_segment(karst_point p, karst_point a, karst_point b) {
    const karst_point line = ks_sub(b, a), from = ks_sub(p, a);
    const double t = ks_fclamp(ks_dot(from, line) / ks_dot(line, line), 0.0, 1.0);
    return ks_length(ks_sub(from, ks_scale(line, t)));
}

static double to_triangle(karst_point p, const karst_point *t) {
    const karst_point e1 = ks_sub(t[1], t[0]), e2 = ks_sub(t[2], t[0]), s = ks_sub(p, t[0]);
    const double a = ks_dot(e1, e1), b = ks_dot(e1, e2), c = ks_dot(e2, e2), det = a * c - b * b;
    const double u = (c * ks_dot(s, e1) - b * ks_dot(s, e2)) / det,
                 v = (a * ks_dot(s, e2) - b * ks_dot(s, e1)) / det;
    if (u >= 0.0 && v >= 0.0 && u + v <= 1.0)
        return ks_length(ks_sub(s, ks_add(ks_scale(e1, u), ks_scale(e2, v))));
    return ks_fmin(ks_fmin(to_segment(p, t[0], t[1]), to_segment(p, t[1], t[2])),
                   to_segment(p, t[2], t[0]));
}

// Along a segment the distance to a triangle is convex, so thirds find its least.
double slow_distance(const test_soup *soup, karst_point a, karst_point b) {
    const karst_point line = ks_sub(b, a);
    double best = HUGE_VAL;
    for (size_t i = 0; i < soup->count; i++)
        best = ks_fmin(best, to_segment(soup->triangles[i][0], a, b));
    for (size_t i = 0; i < soup->count; i++) {
        const karst_point *t = soup->triangles[i];
        const double reach = ks_fmax(ks_length(ks_sub(t[1], t[0])), ks_length(ks_sub(t[2], t[0])));
        if (to_segment(t[0], a, b) - reach > best) continue;
        double low = 0.0, high = ks_length(line) > 0.0;
        while (high - low > 1e-8) {
            const double first = low + 0.49 * (high - low), second = low + 0.51 * (high - low);
            if (to_triangle(ks_add(a, ks_scale(line, first)), t) <
                to_triangle(ks_add(a, ks_scale(line, second)), t))
                high = second;
            else
                low = first;
        }
        best = ks_fmin(best, to_triangle(ks_add(a, ks_scale(line, low)), t));
    }
    return best;
}
