// Which tiles there are, which are built again, and what a game with its own Detour gets.
#include "game.h"
#include "ways.h"

static const karst_point west = {6, 0, 16}, east = {26, 0, 16}, middle = {16, 0, 16};

static karst_nav_stats stats_of(const karst_nav *nav) {
    karst_nav_stats stats = {.size = sizeof stats};
    karst_nav_get_stats(nav, &stats);
    return stats;
}

TEST(a_dig_rebuilds_only_the_tiles_around_it) {
    karst_world *world = yard(NULL, 1);
    karst_nav *nav = nav_around(world, NULL, middle, 40);
    assert_int_equal(stats_of(nav).tiles, 25);
    const uint64_t before = stats_of(nav).tiles_built;
    test_dig(world, P(12, 0, 12), 0.75);
    assert_ok(
        karst_nav_update(nav, SNAP(world), &test_error)); // With no workers it is done at once.
    assert_int_equal(stats_of(nav).tiles_due, 0);
    assert_int_equal(stats_of(nav).tiles_built, before + 1);
    catch_up(nav, world);
    assert_int_equal(stats_of(nav).tiles_built, before + 1);
    karst_nav_destroy(nav);
    karst_world_destroy(world);
}

TEST(an_anchor_that_fits_max_tiles_may_move_anywhere) {
    karst_world *world = test_flat_world(NULL);
    karst_nav_def def = karst_nav_def_default();
    def.max_tiles = 16;
    karst_nav *nav = nav_around(world, &def, middle, 10);
    for (int step = 0; step < 8; step++) {
        const karst_anchor anchor = {P(16 + 4 * step, 0, 16 + 4 * step), 10};
        assert_ok(karst_nav_set_anchors(nav, &anchor, 1, &test_error));
        catch_up(nav, world);
        assert_int_equal(way_on(nav, anchor.at, P(anchor.at.x + 9, 0, anchor.at.z)).count, 2);
    }
    assert_ok(karst_nav_set_anchors(nav, &(karst_anchor){middle, 30}, 1, &test_error));
    assert_fails(karst_nav_wait(nav, &test_error), KARST_ERR_LIMIT, "max_tiles");
    karst_nav_destroy(nav);
    karst_world_destroy(world);
}

TEST(a_mesh_that_follows_edits_is_always_like_a_fresh_one) {
    for (uint64_t number = 0, seed = 7; number < 2; number++) {
        karst_world_def small = test_flat_def();
        small.width = small.height = 16;
        karst_world *world = test_hills(small, 2.0, number);
        karst_nav_def def = karst_nav_def_default();
        def.radius_m = number ? 0.5 : 0.35;
        def.costs = &(karst_nav_cost){.cost = 2, .material = KARST_SOIL};
        def.cost_count = 1;
        karst_nav *nav = nav_around(world, &def, P(8, 0, 8), 9);
        for (int i = 0; i < 30; i++) {
            test_random_edit(world, (karst_box){{0, 0, 0}, {15, 0, 15}}, 1.6, &seed);
            catch_up(nav, world);
            karst_nav *fresh = nav_around(world, &def, P(8, 0, 8), 9);
            assert_int_equal(mesh_hash(nav), mesh_hash(fresh));
            karst_nav_destroy(fresh);
        }
        karst_nav_destroy(nav);
        karst_world_destroy(world);
    }
}

TEST(a_game_finds_the_same_ways_with_its_own_detour) {
    karst_world *world = walled_yard(NULL, 1);
    karst_nav *nav = nav_around(world, NULL, middle, 40);
    game *own = game_create(nav, karst_nav_def_default().max_tiles);
    assert_int_equal(game_take_tiles(own, nav), 20); // The yard's 16, and the wall's ends.
    assert_int_equal(game_take_tiles(own, nav), 0);
    assert_near(game_path_m(own, west, east), -1, 0);
    assert_near(game_path_m(own, P(7.85, 0, 7.85), P(7.9, 0, 7.9)), hypot(0.05, 0.05), 1e-4);

    bore(world, P(13, 1.2, 20), P(19, 1.2, 20), 1.25);
    catch_up(nav, world);
    assert_int_equal(game_take_tiles(own, nav), 2);
    assert_near(game_path_m(own, west, east), 2 * hypot(8, 3.6) + 4, 0.5);

    assert_ok(karst_nav_set_anchors(nav, NULL, 0, &test_error));
    catch_up(nav, world);
    assert_int_equal(game_take_tiles(own, nav), 20);
    assert_int_equal(game_tile_count(own), 0);
    assert_int_equal(stats_of(nav).bytes, 0);
    game_destroy(own);
    karst_nav_destroy(nav);
    karst_world_destroy(world);
}

TEST(a_failed_allocation_is_made_good_by_the_next_call) {
    test_heap heap = {0};
    karst_world *world = yard(&heap, 1);
    test_dig(world, P(4, 0, 4), 1.5);
    const karst_anchor anchor = {P(3, 0, 3), 0};
    const karst_nav_path_def path = karst_nav_path_def_default(P(1, 0, 1), P(7, 0, 7));
    karst_nav *nav = nav_around(world, NULL, anchor.at, anchor.radius_m);
    const uint64_t wanted = mesh_hash(nav);
    karst_nav_destroy(nav);

    karst_result result = KARST_ERR_MEMORY;
    int allowed = 0;
    for (; result != KARST_OK; allowed++) {
        karst_point *points = NULL;
        size_t count = 0;
        test_heap_fail_after(&heap, allowed);
        result = karst_nav_create(SNAP(world), NULL, &nav, NULL);
        if (result == KARST_OK) result = karst_nav_set_anchors(nav, &anchor, 1, NULL);
        if (result == KARST_OK) result = karst_nav_wait(nav, NULL);
        if (result == KARST_OK) result = karst_nav_find_path(nav, &path, &points, &count, NULL);
        test_heap_recover(&heap);
        assert_true(result == KARST_OK ? count > 2 : result == KARST_ERR_MEMORY && !points);
        karst_nav_path_free(points);
        if (!nav) continue;
        assert_ok(karst_nav_set_anchors(nav, &anchor, 1, &test_error));
        catch_up(nav, world);
        assert_int_equal(mesh_hash(nav), wanted);
        karst_nav_destroy(nav);
    }
    assert_true(allowed > 5);
    karst_world_destroy(world);
    assert_int_equal(heap.live_bytes, 0);
}

TEST_MAIN(T(a_dig_rebuilds_only_the_tiles_around_it),
          T(an_anchor_that_fits_max_tiles_may_move_anywhere),
          T(a_mesh_that_follows_edits_is_always_like_a_fresh_one),
          T(a_game_finds_the_same_ways_with_its_own_detour),
          T(a_failed_allocation_is_made_good_by_the_next_call))
