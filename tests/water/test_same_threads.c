// Neither the water nor its meshes depend on the threads or the kernels.
#include "scenes.h"
#include "store/block.h"

static karst_result hash_mesh(void *user, const karst_water_mesh *mesh, karst_error *error) {
    (void)error;
    uint64_t *hash = user;
    *hash = ks_hash_bytes(mesh->positions, mesh->vertex_count * 3 * sizeof(float), *hash);
    *hash = ks_hash_bytes(mesh->indices, mesh->index_count * sizeof(uint32_t), *hash);
    return KARST_OK;
}

static uint64_t run_with(int32_t threads, bool plain) {
    karst_context_def hooks = karst_context_def_default();
    hooks.threads = threads;
    hooks.plain_kernels = plain;
    karst_world_def def = test_flat_def();
    assert_ok(karst_context_create(&hooks, &def.context, &test_error));
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    karst_context_release(def.context);
    uint64_t seed = 11;
    for (int i = 0; i < 60; i++) random_change(world, &seed);

    // Steps on the workers, with edits beside them that they may or may not have read.
    for (int i = 0; i < 20; i++) {
        assert_ok(karst_world_start_water(world, 3, &test_error));
        if (i % 2) random_change(world, &seed);
        if (i % 4 == 0) dig(world, karst_ball(P(55, -0.1 * i, 55), 1));
        while (i % 3 && !karst_world_poll_water(world)) {
        }
    }
    uint64_t hash = test_hash(world);
    assert_ok(karst_snapshot_extract_water(karst_world_snapshot(world), karst_box_all(), hash_mesh,
                                           &hash, &test_error));
    assert_true(hash != test_hash(world));
    karst_world_destroy(world);
    return hash;
}

TEST(any_thread_count_gives_the_same_water) {
    const uint64_t one = run_with(1, false);
    assert_true(run_with(2, true) == one);
    assert_true(run_with(5, false) == one);
}

TEST_MAIN(T(any_thread_count_gives_the_same_water))
