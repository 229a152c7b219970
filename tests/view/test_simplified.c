// Anchors that ask for fewer triangles, against the finest meshes of the same ground.
#include <karst/query.h>

#include "base/maths.h"
#include "host.h"

#define P(x, y, z) ((karst_point){x, y, z})

static host *server(int32_t threads) {
    karst_view_def def = host_small_def();
    def.draw = false;
    return host_create(threads, def);
}

static test_soup collided_with(host *h, const karst_world *world,
                               const karst_simplified_anchor *anchors, size_t count) {
    assert_ok(karst_view_set_simplified_anchors(h->view, anchors, count, &test_error));
    host_settle(h, world);
    test_soup soup = {0};
    for (uint32_t i = 0; i < h->slot_end; i++)
        if (h->meshes[i].id && h->meshes[i].shown && h->meshes[i].use == KARST_USE_COLLIDE)
            test_soup_add(&soup, h->meshes[i].mesh);
    return soup;
}

TEST(a_flat_node_keeps_only_its_border) {
    host *h = server(1);
    karst_world_def def = test_flat_def();
    def.context = h->context;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    // A polygon of 4 * 32 vertices has 126 triangles. A few more keep them from being slivers.
    const double cases[][2] = {{0, 2048}, {0.01, 126}, {0, 2048}};
    for (int i = 0; i < 3; i++) {
        const karst_simplified_anchor anchor = {P(20, 0, 20), 1, cases[i][0]};
        test_soup soup = collided_with(h, world, &anchor, 1);
        assert_near((double)soup.count, cases[i][1], 10);
        test_soup_free(&soup);
    }
    const karst_simplified_anchor bad = {P(0, 0, 0), 1, -1};
    assert_fails(karst_view_set_simplified_anchors(h->view, &bad, 1, &test_error),
                 KARST_ERR_ARGUMENT, "error");
    karst_world_destroy(world);
    host_destroy(h);
}

static void mix_rock_in(karst_world *world, uint8_t rock) {
    static uint8_t weights[2][32 * 32];
    memset(weights[0], 255 - rock, sizeof weights[0]);
    memset(weights[1], rock, sizeof weights[1]);
    assert_ok(karst_world_write_weights(
        world, (karst_rect){0, 0, 32, 32}, (const int32_t[]){KARST_GRASS, KARST_ROCK},
        (const uint8_t *[]){weights[0], weights[1]}, 2, &test_error));
}

TEST(new_paint_alone_renews_a_simplified_mesh) {
    host *h = server(1);
    karst_world_def def = test_flat_def();
    def.context = h->context;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    const karst_simplified_anchor anchor = {P(20, 0, 20), 1, 0.01};
    assert_ok(karst_view_set_simplified_anchors(h->view, &anchor, 1, &test_error));
    for (uint8_t rock = 50; rock <= 100; rock += 50) {
        mix_rock_in(world, rock);
        host_settle(h, world);
        int32_t shown = 0;
        for (uint32_t i = 0; i < h->slot_end; i++) {
            if (!h->meshes[i].id || !h->meshes[i].shown) continue;
            const karst_mesh *mesh = h->meshes[i].mesh;
            assert_int_equal(mesh->parts[0].materials[1], KARST_ROCK);
            assert_int_equal(mesh->weights[1], rock);
            shown++;
        }
        assert_int_equal(shown, 1);
    }
    karst_world_destroy(world);
    host_destroy(h);
}

// Of a random point on each triangle, from the finest surface.
static double furthest_m(const test_soup *soup, const karst_world *world, karst_point around,
                         double within_m) {
    uint64_t seed = 1;
    double most = 0;
    for (size_t i = 0; i < soup->count; i++) {
        const karst_point *at = soup->triangles[i];
        const double u = sqrt(test_uniform(&seed, 0, 1)), v = test_uniform(&seed, 0, 1);
        const karst_point point = ks_add(
            ks_scale(at[0], 1 - u), ks_add(ks_scale(at[1], u * v), ks_scale(at[2], u - u * v)));
        if (ks_length(ks_sub(point, around)) > within_m) continue;
        karst_hit hit;
        assert_ok(
            karst_snapshot_closest_point(karst_world_snapshot(world), point, 9, &hit, &test_error));
        most = fmax(most, hit.found ? hit.distance_m : 9);
    }
    return most;
}

TEST(dug_hills_stay_closed_and_within_each_anchors_error) {
    host *h = server(2);
    karst_world_def def = test_flat_def();
    def.context = h->context;
    def.width = def.height = 25;
    def.low_m = -8;
    def.high_m = 8;
    karst_world *world = test_hills(def, 3, 2);
    uint64_t seed = 5;
    for (int i = 0; i < 12; i++)
        test_random_edit(world, (karst_box){{2, 0, 2}, {22, 0, 22}}, 2, &seed);
    karst_simplified_anchor anchors[] = {{P(12, -10, 12), 60, 0}, {P(4, 0, 4), 3, 0}};
    test_soup finest = collided_with(h, world, anchors, 1);

    anchors[0].error_m = 0.05;
    for (size_t count = 1; count <= 2; count++) {
        test_soup soup = collided_with(h, world, anchors, count);
        print_message("%zu of %zu triangles\n", soup.count, finest.count);
        assert_true(4 * soup.count < finest.count);
        assert_int_equal(test_soup_leak(&soup), 0);
        assert_near(furthest_m(&soup, world, anchors[0].at, 99), 0.03, 0.02);
        assert_true((furthest_m(&soup, world, anchors[1].at, 3) < 1e-5) == (count == 2));
        test_soup_free(&soup);
        test_dig(world, P(8, 0, 16), 1.0 + (double)count);
    }
    test_soup_free(&finest);
    karst_world_destroy(world);
    host_destroy(h);
}

TEST(a_failed_allocation_only_delays_it) {
    host *h = server(1);
    karst_world *world = host_hills(h);
    const karst_point at = P(4, karst_snapshot_height(karst_world_snapshot(world), 4, 4), 4);
    karst_simplified_anchor anchor = {at, 0, 0.1};
    test_soup wanted = collided_with(h, world, &anchor, 1);
    int failures = 0;
    for (int allowed = 0; allowed < 8; allowed++) {
        assert_ok(karst_view_set_anchors(h->view, &(karst_anchor){at, 0}, 1, &test_error));
        host_settle(h, world);
        assert_ok(karst_view_set_simplified_anchors(h->view, &anchor, 1, &test_error));
        test_heap_fail_after(&h->heap, allowed);
        host_frame(h, world);
        failures += h->heap.refusals > 0;
        test_heap_recover(&h->heap);
        test_soup soup = collided_with(h, world, &anchor, 1);
        assert_int_equal(soup.count, wanted.count);
        test_soup_free(&soup);
    }
    assert_true(failures >= 4);
    test_soup_free(&wanted);
    karst_world_destroy(world);
    host_destroy(h);
}

TEST_MAIN(T(a_flat_node_keeps_only_its_border), T(new_paint_alone_renews_a_simplified_mesh),
          T(dug_hills_stay_closed_and_within_each_anchors_error),
          T(a_failed_allocation_only_delays_it))
