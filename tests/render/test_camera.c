#include "render/space.h"
#include "support/support.h"

TEST(looking_north_has_east_on_the_right) {
    const karst_camera camera = {{0, 0, 0}, {0, 0, -1}, 90.0};
    double x = 0.0, y = 0.0;
    assert_true(karst_camera_project(&camera, 200, 100, kr_point(5, 5, -10), &x, &y));
    assert_near(x, 125.0, 1e-9);
    assert_near(y, 25.0, 1e-9);
    assert_false(karst_camera_project(&camera, 200, 100, kr_point(0, 0, 1), &x, &y));
    const karst_point ray = karst_camera_ray(&camera, 200, 100, 150.0, 50.0);
    assert_near(ray.x, sqrt(0.5), 1e-12);
    assert_near(ray.z, -sqrt(0.5), 1e-12);
}

TEST(looking_straight_down_has_north_at_the_top) {
    const karst_camera camera = {{0, 10, 0}, {0, 0, 0}, 90.0};
    double x = 0.0, y = 0.0;
    assert_true(karst_camera_project(&camera, 100, 100, kr_point(2, 0, -4), &x, &y));
    assert_near(x, 60.0, 1e-9);
    assert_near(y, 30.0, 1e-9);
}

TEST(a_framed_box_is_whole_and_fills_the_view) {
    uint64_t seed = 3;
    for (int round = 0; round < 200; round++) {
        const karst_point eye = {test_uniform(&seed, -1, 1), test_uniform(&seed, -1, 1),
                                 test_uniform(&seed, -1, 1)};
        const karst_point low = {test_uniform(&seed, -1e5, 1e5), 0.0,
                                 test_uniform(&seed, -1e5, 1e5)};
        const karst_point size = {test_uniform(&seed, 9, 900), test_uniform(&seed, 0, 90),
                                  test_uniform(&seed, 9, 900)};
        const int32_t width = test_integer(&seed, 100, 900), height = test_integer(&seed, 100, 900);
        karst_camera camera = {eye, {0, 0, 0}, test_uniform(&seed, 20, 90)};
        karst_camera_frame(&camera, width, height, (karst_box){low, kr_along(low, size, 1.0)});
        assert_near(kr_inner(kr_direction(kr_minus(camera.eye, camera.target)), kr_direction(eye)),
                    1.0, 1e-9);
        double furthest = 0.0;
        for (int i = 0; i < 8; i++) {
            const karst_point corner = {low.x + (i & 1 ? size.x : 0), low.y + (i & 2 ? size.y : 0),
                                        low.z + (i & 4 ? size.z : 0)};
            double x = 0.0, y = 0.0;
            assert_true(karst_camera_project(&camera, width, height, corner, &x, &y));
            furthest =
                fmax(furthest, fmax(fabs(2.0 * x / width - 1.0), fabs(2.0 * y / height - 1.0)));
        }
        assert_near(furthest, 0.95, 0.049);
    }
}

TEST_MAIN(T(looking_north_has_east_on_the_right), T(looking_straight_down_has_north_at_the_top),
          T(a_framed_box_is_whole_and_fills_the_view))
