#include "base/system.h"
#include "ground.h"

enum { RAYS = 600, SNAPSHOTS = 3, THREADS = 4 };

static karst_ray rays[RAYS];
static karst_hit wanted[SNAPSHOTS][RAYS];
static const karst_snapshot *snapshots[SNAPSHOTS];
static atomic_int wrong, started;

static void check(int snapshot, int ray, const karst_hit *hit) {
    const karst_hit *want = &wanted[snapshot][ray];
    wrong += hit->distance_m != want->distance_m || hit->material != want->material;
}

static void query(void *user) {
    (void)user;
    const int first = started++;
    for (int i = first; i < RAYS; i += THREADS) {
        const int snapshot = (first + i / 50) % SNAPSHOTS;
        karst_hit hit;
        wrong += karst_snapshot_raycast(snapshots[snapshot], &rays[i], &hit, NULL) != KARST_OK;
        check(snapshot, i, &hit);
    }
}

TEST(threads_query_old_snapshots_while_the_world_is_edited_and_the_cache_churns) {
    karst_context *context = test_context(NULL, 3);
    karst_world *world = rough_world(context, 1);
    const karst_box area = {{-6, -4, -6}, {6, 4, 6}};
    uint64_t seed = 1;
    for (int i = 0; i < RAYS; i++) {
        rays[i].from = random_point(&seed, area);
        rays[i].direction = random_direction(&seed);
        rays[i].max_m = 5.0;
    }
    for (int s = 0; s < SNAPSHOTS; s++) {
        test_random_edit(world, area, 3.0, &seed);
        snapshots[s] = karst_snapshot_retain(SNAP(world));
        for (int i = 0; i < RAYS; i++)
            wanted[s][i] = cast(snapshots[s], rays[i].from, rays[i].direction, 5.0);
    }
    assert_ok(karst_context_limit_colliders(context, 0, &test_error));
    assert_ok(karst_context_limit_colliders(context, 500000, &test_error));
    ks_thread threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        threads[i] = (ks_thread){.run = query};
        assert_true(ks_thread_start(&threads[i]));
    }
    static karst_hit hits[RAYS];
    for (int s = 0; s < SNAPSHOTS; s++) {
        test_random_edit(world, area, 1.0, &seed);
        assert_ok(karst_snapshot_raycast_many(snapshots[s], rays, RAYS, hits, &test_error));
        for (int i = 0; i < RAYS; i++) check(s, i, &hits[i]);
        assert_ok(karst_context_limit_colliders(context, 400000 + 200000 * s, &test_error));
    }
    for (int i = 0; i < THREADS; i++) ks_thread_join(&threads[i]);
    assert_int_equal(wrong, 0);
    for (int s = 0; s < SNAPSHOTS; s++) karst_snapshot_release(snapshots[s]);
    karst_world_destroy(world);
    karst_context_release(context);
}

TEST_MAIN(T(threads_query_old_snapshots_while_the_world_is_edited_and_the_cache_churns))
