// The generator gives the same ground everywhere, until its version changes.
#include "sampler.h"
#include "store/snapshot.h"

// If this fails after a change of any formula, raise the version so that no cache serves old
// ground, and put the new pair here.
#define PINNED_VERSION 1
#define PINNED_HASH 0x157cdfc4ae6bb881U

static uint64_t hash_with(int32_t threads, bool plain_kernels, uint64_t seed) {
    karst_context_def context = karst_context_def_default();
    context.threads = threads;
    context.plain_kernels = plain_kernels;
    karst_world_def def = test_flat_def();
    assert_ok(karst_context_create(&context, &def.context, &test_error));
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    karst_context_release(def.context);
    karst_recipe *recipe = sampler_recipe(world, seed);
    assert_ok(karst_world_generate(world, recipe, NULL, &test_error));
    ks_tree *const *trees = karst_world_snapshot(world)->trees;
    const uint64_t hash = ks_tree_hash(trees[KS_HEIGHTS]) ^ ks_tree_hash(trees[KS_WEIGHTS]) ^
                          ks_tree_hash(trees[KS_BRICKS]);
    karst_recipe_destroy(recipe);
    karst_world_destroy(world);
    return hash;
}

TEST(only_the_seed_and_the_version_change_the_ground) {
    assert_int_equal(KARST_GENERATOR_VERSION, PINNED_VERSION);
    assert_int_equal(hash_with(1, false, 7), PINNED_HASH);
    assert_int_equal(hash_with(4, true, 7), PINNED_HASH);
    assert_int_not_equal(hash_with(4, false, 8), PINNED_HASH);
}

TEST_MAIN(T(only_the_seed_and_the_version_change_the_ground))
