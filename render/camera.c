// camera.c: between a camera, its pixels and the world.
#include "space.h"

kr_sight kr_sight_of(const karst_camera *camera, int32_t width, int32_t height) {
    kr_sight sight = {.eye = camera->eye};
    sight.forward = kr_direction(kr_minus(camera->target, camera->eye));
    if (kr_norm(sight.forward) == 0.0) sight.forward = kr_point(0, 0, -1);
    sight.right = kr_outer(sight.forward, kr_point(0, 1, 0));
    if (kr_norm(sight.right) < 1e-9) sight.right = kr_point(sight.forward.y < 0.0 ? 1 : -1, 0, 0);
    sight.right = kr_direction(sight.right);
    sight.up = kr_outer(sight.right, sight.forward);
    sight.half_height = tan(camera->field_of_view_deg * KR_TURN / 720.0);
    sight.half_width = sight.half_height * width / height;
    return sight;
}

karst_point kr_sight_ray(const kr_sight *sight, double x, double y) {
    return kr_along(kr_along(sight->forward, sight->right, x * sight->half_width), sight->up,
                    y * sight->half_height);
}

void kr_sight_sides(const kr_sight *sight, double widen, kr_half_space sides[4]) {
    for (int i = 0; i < 4; i++) {
        const karst_point axis = kr_times(i < 2 ? sight->right : sight->up, i & 1 ? 1.0 : -1.0);
        const double half = widen * (i < 2 ? sight->half_width : sight->half_height);
        const karst_point normal = kr_along(axis, sight->forward, half);
        sides[i] = (kr_half_space){normal, kr_inner(normal, sight->eye)};
    }
}

karst_point karst_camera_ray(const karst_camera *camera, int32_t width, int32_t height, double x,
                             double y) {
    const kr_sight sight = kr_sight_of(camera, width, height);
    return kr_direction(kr_sight_ray(&sight, 2.0 * x / width - 1.0, 1.0 - 2.0 * y / height));
}

bool karst_camera_project(const karst_camera *camera, int32_t width, int32_t height,
                          karst_point point, double *x, double *y) {
    const kr_sight sight = kr_sight_of(camera, width, height);
    const karst_point offset = kr_minus(point, sight.eye);
    const double ahead = kr_inner(offset, sight.forward);
    if (!(ahead > 0.0)) return false;
    *x = 0.5 * width * (1.0 + kr_inner(offset, sight.right) / (ahead * sight.half_width));
    *y = 0.5 * height * (1.0 - kr_inner(offset, sight.up) / (ahead * sight.half_height));
    return true;
}

void kr_camera_fit(karst_camera *camera, int32_t width, int32_t height, size_t count,
                   karst_box (*box_at)(const void *user, size_t index), const void *user) {
    const kr_sight sight = kr_sight_of(camera, width, height);
    const double margin = 0.94;
    kr_half_space sides[4];
    kr_sight_sides(&sight, margin, sides);
    // Slide each side up to the boxes. Each opposite pair then meets in a line, and the eye goes
    // on the one that is further back.
    double least[4] = {HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
    karst_box all = kr_no_bounds();
    for (size_t index = 0; index < count; index++) {
        const karst_box box = box_at(user, index);
        all = kr_bounds_join(all, box);
        for (int i = 0; i < 4; i++)
            least[i] = fmin(least[i], -kr_bounds_reach(box, kr_times(sides[i].normal, -1.0)));
    }
    const double middle = kr_inner(kr_bounds_middle(all), sight.forward);
    const double ahead = fmin(fmin((least[0] + least[1]) / (2.0 * margin * sight.half_width),
                                   (least[2] + least[3]) / (2.0 * margin * sight.half_height)),
                              middle - 1.0);
    camera->eye = kr_along(kr_times(sight.forward, ahead), sight.right, (least[1] - least[0]) / 2);
    camera->eye = kr_along(camera->eye, sight.up, (least[3] - least[2]) / 2);
    camera->target = kr_along(camera->eye, sight.forward, middle - ahead);
}

static karst_box only_box(const void *user, size_t index) {
    (void)index;
    return *(const karst_box *)user;
}

void karst_camera_frame(karst_camera *camera, int32_t width, int32_t height, karst_box box) {
    kr_camera_fit(camera, width, height, 1, only_box, &box);
}
