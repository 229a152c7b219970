// Pieces that fall with no physics engine.
#include <karst/rubble.h>

#include "falls.h"

#define FRAME_S 0.02

static karst_rubble *rubble_for(const karst_world *world, double friction) {
    karst_rubble_def def = karst_rubble_def_default();
    def.friction = friction;
    karst_rubble *rubble;
    assert_ok(karst_rubble_create(karst_snapshot_context(NOW(world)), &def, &rubble, &test_error));
    return rubble;
}

// Adds all that is loose, and returns its volume.
static double drop_all(karst_rubble *rubble, karst_world *world) {
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_detach(world, NULL, &report, &test_error));
    for (size_t i = 0; i < report.piece_count; i++)
        assert_ok(karst_rubble_add(rubble, NOW(world), report.pieces[i]->data,
                                   report.pieces[i]->bytes, NULL, &test_error));
    return -report.change_m3;
}

// Runs frames until all has landed, and returns the last pose of the first piece.
static karst_rubble_pose run(karst_rubble *rubble, karst_world *world, double most_s) {
    karst_rubble_pose pose = {.size = sizeof pose};
    for (int frame = 0; karst_rubble_count(rubble); frame++) {
        assert_true(frame * FRAME_S < most_s);
        karst_rubble_get_pose(rubble, 1, &pose);
        assert_ok(karst_rubble_update(rubble, world, NULL, FRAME_S, &test_error));
    }
    karst_rubble_destroy(rubble);
    return pose;
}

static double up_of(const karst_rubble_pose *pose) {
    return 1.0 - 2.0 * (pow(pose->rotation[0], 2) + pow(pose->rotation[2], 2));
}

TEST(a_piece_falls_freely_and_is_never_shown_twice_or_not_at_all) {
    karst_world *world = test_flat_world(NULL);
    fill(world, slab(P(32, 11, 32), P(3, 2, 3)), KARST_ROCK);
    dense before = dense_around(world, P(32, 5, 32), 32),
          after = dense_around(world, P(32, 5, 32), 32);
    const karst_snapshot *hanging = karst_snapshot_retain(NOW(world));
    karst_rubble *rubble = rubble_for(world, 0.7);
    drop_all(rubble, world);
    const karst_snapshot *bare = karst_snapshot_retain(NOW(world));

    karst_rubble_pose pose = {.size = sizeof pose};
    assert_ok(karst_rubble_update(rubble, world, hanging, 1.0, &test_error));
    assert_true(karst_rubble_get_pose(rubble, 1, &pose) && !pose.visible);
    assert_near(pose.at.y, 11.0, 0.01);
    assert_ok(karst_rubble_update(rubble, world, bare, 1.0, &test_error));
    assert_true(karst_rubble_get_pose(rubble, 1, &pose) && pose.visible && !pose.landed);
    assert_near(pose.at.y, 11.0 - 9.81 / 2.0, 0.1);
    assert_ok(karst_rubble_update(rubble, world, bare, 2.0, &test_error));
    assert_true(karst_rubble_get_pose(rubble, 1, &pose) && pose.landed);
    assert_near(pose.at.y, 1.0, 0.1);
    assert_near(pose.at.x, 32.0, 0.1);
    assert_ok(karst_rubble_update(rubble, world, NOW(world), 0.0, &test_error));
    assert_false(karst_rubble_get_pose(rubble, 1, &pose));

    // It has all come back, and is joined to the ground.
    dense_reread(&after, world);
    check_accounts(&before, &after, &(karst_edit_report){.size = 0});
    assert_true(solid(world, P(32, 1.8, 32)) && drop_all(rubble, world) == 0.0);
    assert_fails(karst_rubble_update(rubble, world, NULL, NAN, &test_error), KARST_ERR_ARGUMENT,
                 "seconds");
    karst_snapshot_release(hanging), karst_snapshot_release(bare);
    free(before.samples), free(after.samples);
    karst_rubble_destroy(rubble);
    karst_world_destroy(world);
}

// A post 1 m wide and 6 m tall tips over once it leans by atan(1 / 6), or 9.5 degrees.
TEST(a_post_topples_only_past_its_tipping_point) {
    for (int lean = 5; lean <= 15; lean += 10) {
        karst_world *world = test_flat_world(NULL);
        fill(world, karst_turned_box(P(32, 3.45, 32), P(1, 6, 1), P(0, 0, lean)), KARST_ROCK);
        karst_rubble *rubble = rubble_for(world, 0.7);
        assert_true(drop_all(rubble, world) > 6.0);
        const karst_rubble_pose pose = run(rubble, world, 9.0);
        assert_near(pose.at.y, lean == 5 ? 3.0 : 0.5, 0.1);
        assert_true(lean == 5 ? up_of(&pose) > 0.99 : pose.at.x < 29.5);
        karst_world_destroy(world);
    }
}

TEST(a_slab_slides_only_down_slopes_steeper_than_its_friction) {
    for (int slippery = 0; slippery < 2; slippery++) {
        karst_world *world = test_flat_world(NULL);
        fill(world, karst_turned_box(P(32, 0, 32), P(20, 4, 8), P(0, 0, 20)), KARST_ROCK);
        fill(world, karst_turned_box(P(35, 4.2, 32), P(2, 1, 2), P(0, 0, 20)), KARST_ROCK);
        karst_rubble *rubble = rubble_for(world, tan((slippery ? 12 : 28) * PI / 180));
        assert_true(drop_all(rubble, world) > 3.9);
        const karst_rubble_pose pose = run(rubble, world, 12.0);
        assert_true(slippery ? pose.at.x < 27.0 : pose.at.x > 34.0);
        karst_world_destroy(world);
    }
}

TEST(pieces_land_on_one_another_and_an_arch_straddles_a_rock) {
    karst_world *world = test_flat_world(NULL);
    for (int i = 0; i < 3; i++)
        fill(world, slab(P(12, 2 + 2 * i, 12), P(4 - i, 1, 4 - i)), KARST_ROCK);
    fill(world, karst_ball(P(24, 0, 12), 1.5), KARST_SAND);
    fill(world, slab(P(24, 7.5, 12), P(7, 1, 2)), KARST_ROCK);
    for (int side = -3; side <= 3; side += 6)
        fill(world, slab(P(24 + side, 6, 12), P(1, 4, 2)), KARST_ROCK);
    karst_rubble *rubble = rubble_for(world, 0.7);
    drop_all(rubble, world);
    assert_int_equal(karst_rubble_count(rubble), 4);
    assert_ok(karst_rubble_update(rubble, world, NULL, KARST_MAX_FALL_S, &test_error));
    assert_int_equal(karst_rubble_count(rubble), 0);
    assert_true(solid(world, P(12, 2.6, 12)) && !solid(world, P(12, 3.3, 12)));
    assert_true(solid(world, P(24, 3.5, 12)) && !solid(world, P(24, 4.3, 12)) &&
                !solid(world, P(24, 2.2, 12)));
    karst_rubble_destroy(rubble);
    karst_world_destroy(world);
}

TEST(what_falls_off_the_world_or_is_removed_is_gone) {
    karst_world *world = test_flat_world(NULL);
    fill(world, karst_ball(P(-9, 3, 9), 1.0), KARST_ROCK);
    fill(world, karst_ball(P(9, 9, 9), 1.0), KARST_ROCK);
    karst_rubble *rubble = rubble_for(world, 0.7);
    drop_all(rubble, world);
    karst_rubble_pose pose = {.size = sizeof pose};
    const uint64_t bare = test_hash(world),
                   over_land = karst_rubble_get_pose(rubble, 1, &pose) && pose.at.x > 0 ? 1 : 2;
    assert_true(karst_rubble_remove(rubble, over_land) && !karst_rubble_remove(rubble, over_land));
    run(rubble, world, 8.0);
    assert_true(test_hash(world) == bare);
    karst_world_destroy(world);
}

// On rough ground every piece comes to rest by itself, with nearly all its volume.
TEST(random_rocks_come_to_rest_on_rough_ground) {
    uint64_t seed = 9;
    for (int round = 0; round < 3; round++) {
        karst_world *world = rolling_world(1, false);
        for (int i = 0; i < 5; i++)
            fill(world, random_shape(&seed, P(0, 12, 0), 3.0, 1.2), i ? KARST_SNOW : KARST_BRICK);
        dense before = dense_around(world, P(0, 2, 0), 72);
        double was[256], is[256];
        dense_totals(&before, was);
        karst_rubble *rubble = rubble_for(world, 0.7);
        assert_true(drop_all(rubble, world) > 0.0);
        run(rubble, world, 15.0);
        dense_reread(&before, world);
        dense_totals(&before, is);
        assert_near(is[KARST_SNOW], was[KARST_SNOW], 0.01 * was[KARST_SNOW]);
        free(before.samples);
        karst_world_destroy(world);
    }
}

TEST(no_piece_is_lost_to_a_failed_allocation) {
    test_heap heap = {0};
    karst_world *world = test_flat_world(&heap);
    fill(world, karst_ball(P(33, 1, 33), 0.5), KARST_ROCK);
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_detach(world, NULL, &report, &test_error));
    karst_rubble *rubble = NULL;
    int failures = 0;
    for (int stage = 0; stage < 3; stage++) {
        karst_result result = KARST_ERR_MEMORY;
        for (int allowed = 0; result == KARST_ERR_MEMORY; allowed++, failures++) {
            test_heap_fail_after(&heap, allowed);
            result =
                stage == 0
                    ? karst_rubble_create(karst_snapshot_context(NOW(world)), NULL, &rubble, NULL)
                : stage == 1 ? karst_rubble_add(rubble, NOW(world), report.pieces[0]->data,
                                                report.pieces[0]->bytes, NULL, NULL)
                             : karst_rubble_update(rubble, world, NULL, KARST_MAX_FALL_S, NULL);
            test_heap_recover(&heap);
        }
        assert_ok(result);
    }
    assert_true(failures > 15 && solid(world, P(33, 0.5, 33)));
    karst_rubble_destroy(rubble);
    karst_world_destroy(world);
    assert_true(heap.live_bytes == 0);
}

TEST_MAIN(T(a_piece_falls_freely_and_is_never_shown_twice_or_not_at_all),
          T(a_post_topples_only_past_its_tipping_point),
          T(a_slab_slides_only_down_slopes_steeper_than_its_friction),
          T(pieces_land_on_one_another_and_an_arch_straddles_a_rock),
          T(what_falls_off_the_world_or_is_removed_is_gone),
          T(random_rocks_come_to_rest_on_rough_ground), T(no_piece_is_lost_to_a_failed_allocation))
