// Random pairs of histories, of every kind of edit, merge to a sound world.
#include <karst/merge.h>

#include "history/moves.h"
#include "merge/policy.h"
#include "world/world.h"

#define E (&test_error)

static karst_world *copy_of(const karst_world *world) {
    karst_world *copy;
    assert_ok(karst_world_from_snapshot(NOW(world), &copy, E));
    return copy;
}

static void wander(karst_world *world, uint64_t *seed, int steps) {
    for (int i = 0; i < steps; i++) {
        const int move = test_integer(seed, 0, move_count() - 1);
        const karst_result result =
            make_move(world, move, (uint64_t)test_integer(seed, 0, 1 << 30));
        if (getenv("VERBOSE")) printf("  %s%s\n", move_name(move), result ? " (refused)" : "");
    }
}

static karst_world *merged(const karst_world *ours, const karst_world *base,
                           const karst_world *theirs, karst_side prefer, size_t *conflicts) {
    karst_world *world = copy_of(ours);
    karst_merge_def def = karst_merge_def_default();
    def.prefer = prefer;
    assert_ok(karst_world_merge(world, NOW(base), NOW(theirs), &def, NULL, NULL, conflicts, E));
    return world;
}

static void assert_gives(const karst_world *ours, const karst_world *base,
                         const karst_world *theirs, const karst_world *expected) {
    size_t conflicts;
    karst_world *world = merged(ours, base, theirs, KARST_SIDE_OURS, &conflicts);
    assert_true(test_hash(world) == test_hash(expected) && !conflicts);
    karst_world_destroy(world);
}

static void count_difference(void *user, const karst_difference *difference) {
    assert_true(difference->what[0] && difference->min.x <= difference->max.x);
    ++*(int *)user;
}

static void check_pair(const karst_world *base, const karst_world *ours, const karst_world *theirs,
                       karst_side prefer) {
    karst_world *world = merged(ours, base, theirs, prefer, NULL);
    assert_sound(world);
    karst_world *again = reopened(world);

    // It is one step, and the same from worlds that share no memory.
    karst_world *read = reopened(theirs), *twin = merged(ours, base, read, prefer, NULL);
    assert_true(test_hash(twin) == test_hash(world));
    if (karst_world_undo_count(world)) assert_ok(karst_world_undo(world, E));
    assert_true(test_hash(world) == test_hash(ours));

    int differences = 0;
    assert_ok(karst_snapshot_diff(NOW(again), NOW(ours), count_difference, &differences, E));
    assert_true((differences != 0) == (test_hash(again) != test_hash(ours)));
    karst_world *const all[] = {world, again, read, twin};
    for (size_t i = 0; i < KS_COUNT(all); i++) karst_world_destroy(all[i]);
}

// FIRST_SEED and SEEDS in the environment run more.
TEST(any_two_histories_merge_to_a_world_that_reopens) {
    const char *first_seed = getenv("FIRST_SEED"), *seeds = getenv("SEEDS");
    const uint64_t first = first_seed ? strtoull(first_seed, NULL, 10) : 1;
    const uint64_t count = seeds ? strtoull(seeds, NULL, 10) : 12;
    for (uint64_t number = first; number < first + count; number++) {
        print_message("seed %d\n", (int)number);
        uint64_t seed = number;
        karst_world *base = hilly_world();
        wander(base, &seed, 12);
        karst_world *ours = copy_of(base), *theirs = copy_of(base);
        wander(ours, &seed, 8);
        wander(theirs, &seed, 8);

        assert_gives(ours, base, base, ours);
        assert_gives(base, base, theirs, theirs);
        assert_gives(ours, base, ours, ours);
        check_pair(base, ours, theirs, (karst_side)(number % 2));
        karst_world_destroy(base);
        karst_world_destroy(ours);
        karst_world_destroy(theirs);
    }
}

TEST(every_stored_channel_has_a_rule) {
    ks_stored_cursor cursor = {ks_world_modules, 0};
    for (const ks_stored *stored; (stored = ks_stored_next(&cursor));) {
        const ks_policy *policy = ks_policy_of(stored->channel);
        if (policy->rule == KS_MERGE_MISSING)
            fail_msg("give \"%s\" a row in src/merge/policy.c", stored->name);

        // Whatever is hashed must have a place, or replicas would not be sent it.
        if (ks_channel_role(stored->channel) == KS_ROLE_CONTENT && stored->channel != KS_UNKNOWN &&
            policy->keys == KS_KEYS_PRIVATE)
            fail_msg("say what the keys of \"%s\" stand for in src/merge/policy.c", stored->name);
    }
}

// Each side has a material, a layer, a road, plants, water and a dig, and they clash twice.
static karst_world *starving_side(const karst_world *base, double x) {
    karst_world *world = copy_of(base);
    karst_material material = karst_material_default();
    snprintf(material.name, sizeof material.name, "ore %d", (int)x);
    karst_fill_def fill = karst_fill_def_default(karst_ball((karst_point){x, 0, 4}, 0.5));
    assert_ok(karst_world_add_material(world, &material, false, &fill.material, E));
    assert_ok(karst_world_fill(world, &fill, NULL, E));
    assert_ok(karst_world_add_layer(world, NULL, NULL, E));
    const karst_spline_point points[] = {{{x, 0.2, 10}, 1, 1}, {{x, 0.2, 14}, 1, 1}};
    karst_spline_def road = karst_spline_def_default();
    road.points = points, road.count = 2;
    assert_ok(karst_world_add_spline(world, &road, NULL, E));
    const karst_plant_def plant = karst_plant_def_default(1, (karst_point){x, 0, 20});
    assert_ok(karst_world_add_plant(world, &plant, NULL, E));
    assert_ok(karst_world_pour(world, (karst_point){2, 0, 26}, x / 100, NULL, E));
    assert_ok(karst_world_set_data(world, "x", &x, sizeof x, E));
    return world;
}

TEST(a_merge_without_memory_changes_nothing) {
    test_heap heap = {0};
    karst_world *base = test_flat_world(&heap);
    const karst_dig_def pit = karst_dig_def_default(karst_ball((karst_point){2, 0, 26}, 0.75));
    assert_ok(karst_world_dig(base, &pit, NULL, E));
    karst_world *ours = starving_side(base, 4), *theirs = starving_side(base, 5);
    const uint64_t before = test_hash(ours);
    size_t conflicts = 0;
    long long allowed = 0;
    for (karst_result result = KARST_ERR_MEMORY; result != KARST_OK; allowed++) {
        assert_true(result == KARST_ERR_MEMORY && test_hash(ours) == before);
        test_heap_fail_after(&heap, allowed);
        result = karst_world_merge(ours, NOW(base), NOW(theirs), NULL, NULL, NULL, &conflicts, E);
        test_heap_recover(&heap);
    }
    assert_true(allowed > 100 && conflicts >= 2 && test_hash(ours) != before);
    karst_world_destroy(base);
    karst_world_destroy(ours);
    karst_world_destroy(theirs);
    assert_true(heap.live_bytes == 0);
}

TEST_MAIN(T(any_two_histories_merge_to_a_world_that_reopens), T(every_stored_channel_has_a_rule),
          T(a_merge_without_memory_changes_nothing))
