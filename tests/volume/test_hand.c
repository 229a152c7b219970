// What a player sees of the tools: aiming, and the meshes of blocks.
#include <karst/aim.h>

#include "scene.h"

TEST(aiming_sinks_the_centre_and_stops_at_its_reach) {
    karst_world *world = test_flat_world(NULL);
    karst_aim aim = {.size = sizeof aim};
    karst_aim_def def = karst_aim_def_default(P(10, 6, 10), P(4, -3, 0));
    def.radius_m = 2.0;
    assert_ok(karst_aim_update(&aim, NOW(world), &def, true, 0.0, &test_error));
    assert_true(aim.fire && aim.shape.radius_m == 2.0);
    assert_near(aim.shape.at.x, 18.0, 0.01);
    assert_near(aim.shape.at.y, -0.6, 0.01);
    def.from.y = 10.7; // 17.8 m along the ray.
    assert_ok(karst_aim_update(&aim, NOW(world), &def, true, 1.0, &test_error));
    assert_true(aim.fire);
    def.from.y = 10.9;
    assert_ok(karst_aim_update(&aim, NOW(world), &def, true, 1.0, &test_error));
    assert_true(!aim.fire && !aim.hit.found);
    assert_fails(karst_aim_update(&aim, NOW(world), &def, true, NAN, &test_error),
                 KARST_ERR_ARGUMENT, "elapsed");
    karst_world_destroy(world);
}

static int uses(karst_aim *aim, const karst_world *world, bool held, int frames, double frame_s) {
    const karst_aim_def def = karst_aim_def_default(P(10, 2, 10), P(0, -1, 0));
    int count = 0;
    for (int i = 0; i < frames; i++) {
        assert_ok(karst_aim_update(aim, NOW(world), &def, held, frame_s, &test_error));
        count += aim->fire;
    }
    return count;
}

TEST(a_held_tool_repeats_at_one_rate_whatever_the_frames) {
    karst_world *world = test_flat_world(NULL);
    karst_aim aim = {.size = sizeof aim};
    const int rates[] = {20, 30, 60, 144};
    for (int i = 0; i < 4; i++) {
        assert_int_equal(uses(&aim, world, false, 1, 0.001), 0);
        assert_int_equal(uses(&aim, world, true, 6 * rates[i] + 1, 1.0 / rates[i]), 51);
    }
    assert_int_equal(uses(&aim, world, true, 1, 5.0), 1);
    assert_int_equal(uses(&aim, world, true, 11, 0.01), 0); // No burst after a slow frame.
    assert_int_equal(uses(&aim, world, true, 1, 0.01), 1);
    karst_world_destroy(world);
}

typedef struct measure {
    karst_box box;
    double area;
    int strays; // Corners that are not on the box's surface.
} measure;

static karst_result add_triangles(void *user, const karst_triangle *triangles, size_t count,
                                  karst_error *error TEST_UNUSED) {
    measure *m = user;
    for (size_t i = 0; i < count; i++) {
        const karst_point *c = triangles[i].corners;
        for (int k = 0; k < 3; k++) {
            const double x = fmax(m->box.min.x - c[k].x, c[k].x - m->box.max.x),
                         y = fmax(m->box.min.y - c[k].y, c[k].y - m->box.max.y),
                         z = fmax(m->box.min.z - c[k].z, c[k].z - m->box.max.z);
            m->strays += fmax(x, fmax(y, z)) != 0.0;
        }
        const karst_point u = P(c[1].x - c[0].x, c[1].y - c[0].y, c[1].z - c[0].z),
                          v = P(c[2].x - c[0].x, c[2].y - c[0].y, c[2].z - c[0].z);
        m->area +=
            0.5 * hypot(hypot(u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z), u.x * v.y - u.y * v.x);
    }
    return KARST_OK;
}

TEST(a_built_box_meshes_to_its_exact_size) {
    karst_world *world = test_flat_world(NULL);
    karst_blocks_def def = karst_blocks_def_default(P(6.5, 7, 15), P(9.25, 8.5, 15.25));
    def.block_m = 0.5;
    measure m = {.area = 0.0};
    assert_ok(karst_snapshot_blocks_box(NOW(world), &def, &m.box, &test_error));
    use(world, KARST_VOLUME_PLACE_BLOCKS, &def); // 3 x 2 x 0.5 m, across four nodes.
    const karst_box around = {{2, 4, 10}, {14, 12, 20}};
    assert_ok(karst_snapshot_triangles(NOW(world), around, add_triangles, &m, &test_error));
    assert_int_equal(m.strays, 0);
    assert_near(m.area, 2 * (3 * 2 + 3 * 0.5 + 2 * 0.5), 1e-9);
    karst_world_destroy(world);
}

TEST_MAIN(T(aiming_sinks_the_centre_and_stops_at_its_reach),
          T(a_held_tool_repeats_at_one_rate_whatever_the_frames),
          T(a_built_box_meshes_to_its_exact_size))
