#include "ways.h"

#define STRIDE_M 0.08
#define FRAME_S 0.02

karst_world *yard(test_heap *heap, int32_t threads) {
    karst_world_def def = test_flat_def();
    def.width = def.height = 33;
    def.context = test_context(heap, threads);
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    karst_context_release(def.context);
    return world;
}

karst_world *walled_yard(test_heap *heap, int32_t threads) {
    karst_world *world = yard(heap, threads);
    fill_box(world, P(14, -1, -1), P(18, 6, 33), KARST_ROCK);
    return world;
}

static karst_shape box_of(karst_point min, karst_point max) {
    return karst_turned_box(ks_scale(ks_add(min, max), 0.5), ks_sub(max, min), P(0, 0, 0));
}

void fill_box(karst_world *world, karst_point min, karst_point max, int32_t material) {
    karst_fill_def def = karst_fill_def_default(box_of(min, max));
    def.material = material;
    assert_ok(karst_world_fill(world, &def, NULL, &test_error));
}

void dig_box(karst_world *world, karst_point min, karst_point max) {
    const karst_dig_def def = karst_dig_def_default(box_of(min, max));
    assert_ok(karst_world_dig(world, &def, NULL, &test_error));
}

void bore(karst_world *world, karst_point from, karst_point to, double radius_m) {
    const karst_dig_def def = karst_dig_def_default(karst_capsule(from, to, radius_m));
    assert_ok(karst_world_dig(world, &def, NULL, &test_error));
}

void catch_up(karst_nav *nav, const karst_world *world) {
    assert_ok(karst_nav_update(nav, SNAP(world), &test_error));
    assert_ok(karst_nav_wait(nav, &test_error));
}

karst_nav *nav_around(const karst_world *world, const karst_nav_def *def, karst_point at,
                      double radius_m) {
    karst_nav *nav;
    assert_ok(karst_nav_create(SNAP(world), def, &nav, &test_error));
    assert_ok(karst_nav_set_anchors(nav, &(karst_anchor){at, radius_m}, 1, &test_error));
    catch_up(nav, world);
    return nav;
}

static way take(karst_point *points, size_t count) {
    way path = {.count = count};
    assert_true(count <= MAX_POINTS && !points == !count);
    for (size_t i = 0; points && i < count; i++) {
        path.points[i] = points[i];
        if (i) path.length_m += ks_length(ks_sub(points[i], points[i - 1]));
    }
    karst_nav_path_free(points);
    return path;
}

way way_on(karst_nav *nav, karst_point from, karst_point to) {
    const karst_nav_path_def def = karst_nav_path_def_default(from, to);
    karst_point *points;
    size_t count;
    assert_ok(karst_nav_find_path(nav, &def, &points, &count, &test_error));
    return take(points, count);
}

way way_once(const karst_world *world, const karst_nav_def *def, karst_point from, karst_point to) {
    const karst_nav_path_def path = karst_nav_path_def_default(from, to);
    karst_point *points;
    size_t count;
    assert_ok(karst_snapshot_find_path(SNAP(world), def, &path, &points, &count, &test_error));
    return take(points, count);
}

static karst_point heading_to(const karst_mover *mover, karst_point goal) {
    return P(goal.x - mover->feet.x, 0, goal.z - mover->feet.z);
}

// It has three times as long as the straight line needs, and a second more.
static bool walk_to(const karst_world *world, const karst_mover_def *def, karst_mover *mover,
                    karst_point goal) {
    double rising = 0.0;
    for (int left = 50 + (int)(3.0 * ks_length(ks_sub(goal, mover->feet)) / STRIDE_M); left;
         left--) {
        const karst_point ahead = heading_to(mover, goal);
        const double distance_m = ks_length(ahead);
        if (distance_m < 0.3 * def->radius_m && mover->grounded && !mover->squeezed)
            return fabs(mover->feet.y - goal.y) < 0.4 * def->height_m;
        karst_point motion = ks_scale(ahead, ks_fmin(1.0, STRIDE_M / (distance_m + 1e-9)));
        rising = (mover->grounded ? 0.0 : rising) - 9.8 * FRAME_S;
        motion.y = rising * FRAME_S;
        assert_ok(karst_snapshot_move(SNAP(world), def, mover, motion, &test_error));
    }
    return false;
}

bool can_walk(const karst_world *world, const karst_nav_def *def, const way *path) {
    const karst_nav_def agent = def ? *def : karst_nav_def_default();
    karst_mover_def body = karst_mover_def_default();
    body.radius_m = agent.radius_m;
    body.height_m = agent.height_m;
    body.max_slope_deg = agent.max_slope_deg;
    body.step_m = agent.step_m;
    body.plants = agent.plants;
    karst_mover mover = karst_mover_at(path->points[0]);
    for (size_t i = 0; i < path->count; i++) {
        const karst_point goal = path->points[i], last = path->points[i ? i - 1 : 0];
        if (walk_to(world, &body, &mover, goal)) continue;
        print_message("stuck at %.2f %.2f %.2f, from %.2f %.2f %.2f to %.2f %.2f %.2f\n",
                      mover.feet.x, mover.feet.y, mover.feet.z, last.x, last.y, last.z, goal.x,
                      goal.y, goal.z);
        return false;
    }
    return path->count > 0;
}

static void stir_triangle(void *user, const karst_nav_triangle *triangle) {
    uint64_t *hash = user;
    for (int i = 0; i < 3; i++) {
        const karst_point at = triangle->corners[i];
        const double mixed = at.x * 4096.0 + at.y * 77777.0 + at.z * 1234567.0 + triangle->cost;
        *hash = ks_mix64(*hash + (uint64_t)(int64_t)mixed);
    }
}

uint64_t mesh_hash(const karst_nav *nav) {
    uint64_t hash = 0;
    karst_nav_triangles(nav, stir_triangle, &hash);
    return hash;
}
