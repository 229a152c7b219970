// How meshes reach the host: budgets, slow hosts, shuffled jobs and failures.
#include <karst/mover.h>

#include "view/host.h"

#include "base/maths.h"
#include "store/block.h"

static host *slow_host(int32_t slowest) {
    karst_view_def def = host_small_def();
    def.wait_for_ready = true;
    host *h = host_create(HOST_OWN_JOBS, def);
    h->slowest = slowest;
    h->jobs_a_frame = 3;
    return h;
}

// The host checks after every frame that what it draws is closed.
TEST(digging_where_eight_nodes_meet_lets_no_light_in) {
    host *h = slow_host(3);
    karst_world *world = host_hills(h);
    const karst_point corner = {8.0, -16.0, 8.0};
    test_dig(world, corner, 1.0);
    host_look_from(h, corner);
    host_settle(h, world);
    uint64_t seed = 1;
    int32_t switches = 0;
    for (int32_t frame = 0; frame < 60; frame++) {
        karst_point at = corner;
        at.x += test_uniform(&seed, -1, 1), at.y += test_uniform(&seed, -1, 1),
            at.z += test_uniform(&seed, -1, 1);
        test_dig(world, at, 0.7 + frame * 0.02);
        assert_ok(host_frame(h, world));
        switches += h->switches;
    }
    assert_true(switches > 5);
    karst_world_destroy(world);
    host_destroy(h);
}

TEST(a_thousand_fast_edits_leave_no_stale_patch_and_never_starve_the_picture) {
    host *h = slow_host(2);
    karst_world *world = host_hills(h);
    host_look_from(h, (karst_point){0.0, 2.0, 0.0});
    host_settle(h, world);
    uint64_t seed = 3;
    for (int32_t i = 0; i < 1000; i++) {
        test_random_edit(world, (karst_box){{-14, 0, -6}, {6, 0, 6}}, 0.8, &seed);
        if (i % 5) continue;
        assert_ok(host_frame(h, world));
        assert_true(karst_snapshot_version(karst_world_snapshot(world)) - h->shown_version < 300);
    }
    host_settle(h, world);
    assert_true(karst_view_snapshot(h->view) == karst_world_snapshot(world));
    host_check_fresh(h);
    karst_world_destroy(world);
    host_destroy(h);
}

// The height of the first shown collision triangle straight below a point, which must face up.
static double ground_below(const host *h, karst_point from) {
    double best = -HUGE_VAL, facing = 0.0;
    for (uint32_t i = 0; i < h->slot_end; i++) {
        const karst_mesh *mesh = h->meshes[i].mesh;
        if (!h->meshes[i].shown || h->meshes[i].use != KARST_USE_COLLIDE) continue;
        if (from.x < mesh->bounds.min.x || from.x > mesh->bounds.max.x ||
            from.z < mesh->bounds.min.z || from.z > mesh->bounds.max.z)
            continue;
        for (uint32_t t = 0; t < mesh->index_count; t += 3) {
            karst_point p[3];
            for (uint32_t c = 0; c < 3; c++)
                p[c] = ks_sub(karst_mesh_position(mesh, karst_mesh_index(mesh, t + c)), from);
            const double a = ks_cross(p[1], p[2]).y, b = ks_cross(p[2], p[0]).y,
                         c = ks_cross(p[0], p[1]).y;
            if (a + b + c == 0.0 || !((a >= 0 && b >= 0 && c >= 0) || (a <= 0 && b <= 0 && c <= 0)))
                continue;
            const double y = (a * p[0].y + b * p[1].y + c * p[2].y) / (a + b + c);
            if (y <= 0.0 && y > best) best = y, facing = a + b + c;
        }
    }
    assert_true(facing > 0.0);
    return from.y + best;
}

TEST(a_capsule_never_sinks_through_the_shown_ground) {
    static const int32_t delays[] = {1, 7, 30};
    for (int32_t i = 0; i < 3; i++) {
        host *h = slow_host(delays[i]);
        karst_world *world = host_hills(h);
        karst_mover mover = karst_mover_at((karst_point){
            4.0, karst_snapshot_height(karst_world_snapshot(world), 4.0, 4.0) + 0.3, 4.0});
        const double start = mover.feet.y;
        double falling = 0.0;
        for (int32_t frame = 0; frame < 150; frame++) {
            const karst_anchor anchor = {mover.feet, 3.0};
            assert_ok(karst_view_set_anchors(h->view, &anchor, 1, &test_error));
            if (!frame) host_settle(h, world);
            if (frame % 7 == 0) test_dig(world, mover.feet, 0.9); // 0.12 s at 60 frames a second.
            assert_ok(host_frame(h, world));
            falling = mover.grounded ? 0.1 : falling + 9.81 / 60.0;
            assert_ok(karst_snapshot_move(karst_view_snapshot(h->view), NULL, &mover,
                                          (karst_point){0.0, -falling / 60.0, 0.0}, &test_error));
            assert_true(mover.feet.y >=
                        ground_below(h, ks_add(mover.feet, (karst_point){0.0, 0.9, 0.0})) - 0.001);
        }
        assert_true(mover.feet.y < start - 1.0);
        karst_world_destroy(world);
        host_destroy(h);
    }
}

static bool has_collision_at(const host *h, karst_point at) {
    for (uint32_t i = 0; i < h->slot_end; i++)
        if (h->meshes[i].shown && h->meshes[i].use == KARST_USE_COLLIDE &&
            ks_boxes_touch(ks_box_grow(h->meshes[i].mesh->bounds, 0.3), (karst_box){at, at}))
            return true;
    return false;
}

TEST(level_changes_do_not_hold_up_digs_or_collision_on_a_slow_host) {
    karst_view_def def = karst_view_def_default();
    def.hand_over_count = 2;
    host *h = host_create(1, def);
    karst_world_def map = test_flat_def();
    map.context = h->context;
    map.width = 257, map.height = 129;
    karst_world *world = test_hills(map, 6.0, 3);
    uint64_t dug = 0;
    for (int32_t frame = 0, waited = 0; frame < 600; frame++) {
        karst_anchor player = {{20.0 + frame / 3.0, 0.0, 60.0},
                               12.0}; // 20 m/s at 60 frames a second.
        player.at.y = karst_snapshot_height(karst_world_snapshot(world), player.at.x, player.at.z);
        host_look_from(h, player.at);
        assert_ok(karst_view_set_anchors(h->view, &player, 1, &test_error));
        if (!frame) host_settle(h, world);
        if (h->shown_version >= dug && frame % 30 == 0) {
            test_dig(world, ks_add(player.at, (karst_point){0.0, 0.0, 3.0}), 0.75);
            dug = karst_snapshot_version(karst_world_snapshot(world));
        }
        assert_ok(host_frame(h, world));
        waited = h->shown_version < dug ? waited + 1 : 0;
        assert_in_range(waited, 0, 45);
        assert_true(has_collision_at(h, player.at));
    }
    karst_world_destroy(world);
    host_destroy(h);
}

TEST(arrays_that_are_not_kept_go_after_their_switch) {
    size_t bytes[2];
    for (int32_t keep = 0; keep < 2; keep++) {
        karst_view_def def = host_small_def();
        def.keep_arrays = keep;
        def.idle_buffers = 0;
        host *h = host_create(1, def);
        karst_world *world = host_hills(h);
        host_look_from(h, (karst_point){0.0, 2.0, 0.0});
        assert_ok(host_frame(h, world));
        assert_true(h->switches && test_mesh_leak(h->meshes[0].mesh) == h->meshes[0].leak);
        host_settle(h, world);
        assert_ok(host_frame(h, world));
        bytes[keep] = karst_world_memory(world, KARST_OWNER_MESHES);
        karst_world_destroy(world);
        host_destroy(h);
    }
    assert_true(bytes[0] < bytes[1] * 2 / 3);
}

static int32_t most_prepared_in_a_frame(karst_view_def def, uint64_t prepare_ns) {
    host *h = host_create(1, def);
    h->prepare_ns = prepare_ns;
    karst_world *world = host_hills(h);
    host_look_from(h, (karst_point){0.0, 2.0, 0.0});
    int32_t most = 0, total = 0;
    do {
        assert_ok(host_frame(h, world));
        most = ks_max(most, h->prepared);
        total += h->prepared;
    } while (host_stats(h).stage != KARST_STAGE_SHOWN);
    assert_true(karst_view_time(h->view, KARST_TIMER_HAND_OVER) == total * prepare_ns);
    karst_world_destroy(world);
    host_destroy(h);
    return most;
}

TEST(handing_over_keeps_to_its_budget_and_count) {
    karst_view_def def = host_small_def();
    assert_true(most_prepared_in_a_frame(def, 0) > 4);
    assert_int_equal(most_prepared_in_a_frame(def, 100000), 4); // The fourth passes 0.35 ms.
    assert_int_equal(most_prepared_in_a_frame(def, 9000000), 1);
    def.hand_over_count = 2;
    assert_int_equal(most_prepared_in_a_frame(def, 0), 2);
}

TEST(jobs_are_bounded_and_unwanted_ones_are_cancelled) {
    karst_view_def def = karst_view_def_default();
    def.level_changes = 64;
    def.max_jobs = 6;
    def.cull = false; // Walls that come into sight are never cancelled.
    host *h = host_create(HOST_OWN_JOBS, def);
    karst_world *world = host_hills(h);
    host_look_from(h, (karst_point){9000.0, 0.0, 0.0});
    host_settle(h, world);
    const uint64_t coarse = host_shown_hash(h, KARST_USE_DRAW, NULL),
                   built = host_stats(h).nodes_built;
    h->jobs_a_frame = 0;
    host_look_from(h, (karst_point){0.0, 0.0, 0.0});
    for (int32_t i = 0; i < 3; i++) assert_ok(host_frame(h, world));
    assert_int_equal(host_stats(h).stage, KARST_STAGE_BUILDING);
    assert_int_equal(host_stats(h).jobs_in_flight, 6);
    assert_int_equal(h->most_jobs, 6);
    host_look_from(h, (karst_point){9000.0, 0.0, 0.0});
    assert_ok(host_frame(h, world));
    h->jobs_a_frame = HOST_JOBS;
    host_settle(h, world);
    assert_int_equal(host_stats(h).groups_cancelled, 1);
    assert_int_equal(host_stats(h).nodes_built, built);
    assert_true(host_shown_hash(h, KARST_USE_DRAW, NULL) == coarse);

    // The view may go while the host still holds its jobs.
    h->jobs_a_frame = 0;
    host_look_from(h, (karst_point){0.0, 0.0, 0.0});
    assert_ok(host_frame(h, world));
    assert_true(h->job_count > 0);
    karst_world_destroy(world);
    host_destroy(h);
}

TEST(edited_ground_is_handed_over_first_then_the_nearest) {
    karst_view_def def = host_small_def();
    def.level_changes = 256;
    host *h = host_create(1, def);
    karst_world *world = host_hills(h);
    host_look_from(h, (karst_point){-20.0, 0.0, -18.0});
    host_settle(h, world);
    const karst_point eye = {20.0, 0.0, 18.0}, dig = {-20.0, -4.0, -20.0};
    const karst_point both[] = {{-20.0, 0.0, -18.0}, eye};
    test_dig(world, dig, 0.5);
    assert_ok(karst_view_set_viewers(h->view, both, 2, &test_error));
    assert_ok(karst_view_update(h->view, karst_world_snapshot(world), &test_error));
    double last = -1.0;
    int32_t edited = 0, others = 0;
    for (const karst_event *event;
         (event = karst_view_next_event(h->view)) && event->kind == KARST_EVENT_PREPARE;) {
        const double width = event->mesh->unit_m * 256 * 32;
        const karst_point low = event->mesh->origin,
                          high = ks_add(low, (karst_point){width, width, width});
        if (!others &&
            ks_boxes_touch(ks_box_grow((karst_box){low, high}, 2.0), (karst_box){dig, dig})) {
            edited++;
            continue;
        }
        double distance = HUGE_VAL;
        for (int32_t i = 0; i < 2; i++) {
            const karst_point at = both[i], nearest = {ks_fclamp(at.x, low.x, high.x),
                                                       ks_fclamp(at.y, low.y, high.y),
                                                       ks_fclamp(at.z, low.z, high.z)};
            distance = fmin(distance, ks_length(ks_sub(at, nearest)));
        }
        assert_true(distance >= last - 1e-9);
        last = distance;
        others++;
    }
    assert_in_range(edited, 1, 8);
    assert_in_range(others, 3, 99);
    karst_world_destroy(world);
    host_destroy(h);
}

TEST(an_edit_can_be_stepped_through_its_stages) {
    host *h = host_create(1, host_small_def());
    karst_world *world = host_hills(h);
    const karst_anchor player = {{4.0, 0.0, 4.0}, 4.0};
    host_look_from(h, player.at);
    assert_ok(karst_view_set_anchors(h->view, &player, 1, &test_error));
    host_settle(h, world);
    const uint64_t old = h->shown_version, collided = host_shown_hash(h, KARST_USE_COLLIDE, NULL);
    const uint64_t built = host_stats(h).nodes_built;
    test_dig(world, (karst_point){4.0, -3.0, 4.0}, 2.0);
    static const karst_stage stages[] = {KARST_STAGE_DATA_CHANGED, KARST_STAGE_MESHES_BUILT,
                                         KARST_STAGE_COLLISION_READY, KARST_STAGE_SHOWN};
    for (int32_t i = 0; i < 4; i++) {
        karst_view_hold(h->view, stages[i]);
        h->clock_ns += 1000;
        for (int32_t frame = 0; frame < 3; frame++) assert_ok(host_frame(h, world));
        const karst_view_stats stats = host_stats(h);
        assert_int_equal(stats.stage, stages[i]);
        assert_int_equal(stats.data_version, old + 1);
        assert_int_equal(stats.nodes_built > built, i >= 1);
        assert_int_equal(stats.collision_version, old + (i >= 2));
        assert_int_equal(stats.shown_version, old + (i == 3));
        assert_int_equal(host_shown_hash(h, KARST_USE_COLLIDE, NULL) != collided, i == 3);
    }
    assert_int_equal(host_stats(h).group_delay_ns, 3000);
    assert_true(host_stats(h).group_mesh_bytes > 0 &&
                karst_world_memory(world, KARST_OWNER_MESHES) > host_stats(h).group_mesh_bytes);
    assert_true(karst_world_memory(world, KARST_OWNER_COLLIDERS) > 0 &&
                karst_world_memory(world, KARST_OWNER_SCRATCH) >= host_stats(h).scratch_bytes);
    karst_world_destroy(world);
    host_destroy(h);
}

static uint64_t ticking_clock(void *user) {
    return ++*(uint64_t *)user;
}

TEST(every_stage_is_timed) {
    uint64_t ticks = 0;
    karst_context_def def = karst_context_def_default();
    def.clock = (karst_clock){ticking_clock, &ticks};
    def.threads = 1;
    karst_world_def map = test_flat_def();
    assert_ok(karst_context_create(&def, &map.context, &test_error));
    karst_world *world;
    karst_view *view;
    assert_ok(karst_world_create(&map, &world, &test_error));
    assert_ok(karst_view_create(map.context, NULL, &view, &test_error));
    const karst_anchor anchor = {{9.0, 0.0, 9.0}, 1.0};
    assert_ok(karst_view_set_anchors(view, &anchor, 1, &test_error));
    for (int32_t frame = 0; frame < 2; frame++) {
        assert_ok(karst_view_update(view, karst_world_snapshot(world), &test_error));
        while (karst_view_next_event(view)) {
        }
        test_dig(world, anchor.at, 1.0 + frame);
    }
    uint64_t total = 0;
    for (karst_timer timer = KARST_TIMER_EDIT; timer <= KARST_TIMER_SWITCH; timer++) {
        assert_true(karst_view_time(view, timer) > 0);
        total += karst_view_time(view, timer);
    }
    assert_true(total < ticks); // Nothing is counted twice.
    karst_view_destroy(view);
    karst_world_destroy(world);
    karst_context_release(map.context);
}

static karst_result sum_water(void *user, const karst_water_mesh *mesh, karst_error *error) {
    (void)error;
    *(uint64_t *)user += ks_hash_bytes(mesh->positions, mesh->vertex_count * 12, 0);
    return KARST_OK;
}

TEST(a_failed_allocation_leaves_the_old_cut_shown) {
    karst_view_def def = host_small_def();
    def.detail = 0.25;
    def.idle_buffers = 0;
    bool starved = true;
    long long allowed = 0;
    for (; starved; allowed++) {
        host *h = host_create(1, def);
        karst_world_def map = test_flat_def();
        map.context = h->context;
        map.width = map.height = 9;
        map.low_m = -2.0, map.high_m = 2.0;
        karst_world *world;
        assert_ok(karst_world_create(&map, &world, &test_error));
        host_look_from(h, (karst_point){90.0, 0.0, 0.0});
        const karst_anchor anchor = {{4.0, -1.0, 4.0}, 0.1};
        assert_ok(karst_view_set_anchors(h->view, &anchor, 1, &test_error));
        // The first update allocates far more often than later ones, so it is only sampled.
        test_heap_fail_after(&h->heap, allowed * 3);
        const bool failed = host_frame(h, world) == KARST_ERR_MEMORY;
        assert_int_equal(failed, karst_view_snapshot(h->view) == NULL);
        test_heap_recover(&h->heap);
        host_settle(h, world);
        const uint64_t old = host_shown_hash(h, KARST_USE_DRAW, NULL);
        test_dig(world, (karst_point){4.0, -1.0, 4.0}, 1.5);
        host_look_from(h, (karst_point){4.0, 0.0, 4.0});

        test_heap_fail_after(&h->heap, allowed);
        const karst_result result = host_frame(h, world);
        starved = h->heap.refusals > 0;
        assert_int_equal(result, starved ? KARST_ERR_MEMORY : KARST_OK);
        assert_int_equal(host_shown_hash(h, KARST_USE_DRAW, NULL) == old, starved);
        test_heap_recover(&h->heap);
        host_settle(h, world);
        host_check_fresh(h);
        karst_world_destroy(world);
        host_destroy(h);
    }
    assert_true(allowed > 10);
}

TEST(water_comes_and_goes_with_its_snapshot) {
    host *h = host_create(1, host_small_def());
    karst_world *world = host_hills(h);
    const karst_point pit = {0.0, -12.0, 0.0};
    test_dig(world, pit, 4.0);
    host_settle(h, world);
    assert_ok(karst_world_pour(world, pit, 60.0, NULL, &test_error));
    host_settle(h, world);
    uint64_t all = 0;
    assert_ok(karst_snapshot_extract_water(karst_world_snapshot(world), karst_box_all(), sum_water,
                                           &all, &test_error));
    assert_true(all && host_shown_hash(h, KARST_USE_WATER, NULL) == all);
    assert_ok(karst_world_undo(world, &test_error));
    host_settle(h, world);
    assert_true(host_shown_hash(h, KARST_USE_WATER, NULL) == 0);
    karst_world_destroy(world);
    host_destroy(h);
}

// The host takes one mesh a frame, and memory fails in each frame in turn while the water waits.
TEST(a_failed_allocation_only_delays_the_water) {
    karst_view_def def = host_small_def();
    def.hand_over_count = 1;
    host *h = host_create(1, def);
    karst_world *world = host_hills(h);
    const karst_point pit = {0.0, -12.0, 0.0};
    test_dig(world, pit, 4.0);
    assert_ok(karst_world_pour(world, pit, 30.0, NULL, &test_error));
    host_settle(h, world);
    int32_t failures = 0;
    for (long long allowed = 0; allowed < 60; allowed++) {
        assert_ok(karst_world_pour(world, pit, 0.5, NULL, &test_error));
        for (long long frame = allowed % 3; frame > 0; frame--) assert_ok(host_frame(h, world));
        if (allowed % 10 == 1)
            test_dig(world, (karst_point){15.0, -8.0 - (double)allowed / 50.0, 9.0}, 0.5);
        test_heap_fail_after(&h->heap, allowed / 3);
        failures += host_frame(h, world) == KARST_ERR_MEMORY;
        test_heap_recover(&h->heap);
        host_settle(h, world);
        uint64_t all = 0;
        assert_ok(karst_snapshot_extract_water(karst_world_snapshot(world), karst_box_all(),
                                               sum_water, &all, &test_error));
        assert_true(all && host_shown_hash(h, KARST_USE_WATER, NULL) == all);
    }
    assert_true(failures > 10);
    karst_world_destroy(world);
    host_destroy(h);
}

TEST_MAIN(T(level_changes_do_not_hold_up_digs_or_collision_on_a_slow_host),
          T(arrays_that_are_not_kept_go_after_their_switch),
          T(digging_where_eight_nodes_meet_lets_no_light_in),
          T(a_thousand_fast_edits_leave_no_stale_patch_and_never_starve_the_picture),
          T(a_capsule_never_sinks_through_the_shown_ground),
          T(handing_over_keeps_to_its_budget_and_count),
          T(jobs_are_bounded_and_unwanted_ones_are_cancelled),
          T(edited_ground_is_handed_over_first_then_the_nearest),
          T(an_edit_can_be_stepped_through_its_stages), T(every_stage_is_timed),
          T(a_failed_allocation_leaves_the_old_cut_shown),
          T(water_comes_and_goes_with_its_snapshot), T(a_failed_allocation_only_delays_the_water))
