#include "support/support.h"

karst_world_def test_flat_def(void) {
    karst_world_def def = karst_world_def_default();
    def.width = def.height = 65;
    def.low_m = -32.0;
    def.high_m = 32.0 - 1.0 / 1024.0;
    return def;
}

karst_world *test_flat_world(test_heap *heap) {
    karst_world_def def = test_flat_def();
    def.context = test_context(heap, 1);
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    karst_context_release(def.context);
    return world;
}

uint64_t test_hash(const karst_world *world) {
    return karst_snapshot_hash(karst_world_snapshot(world));
}

void test_starve(karst_world *(*make)(test_heap *heap), karst_result (*edit)(karst_world *world)) {
    test_heap heap = {0};
    karst_world *world = make(&heap);
    const uint64_t before = test_hash(world);
    const size_t steps = karst_world_undo_count(world);
    long long allowed = 0;
    for (;; allowed++) {
        test_heap_fail_after(&heap, allowed);
        const karst_result result = edit(world);
        test_heap_recover(&heap);
        if (result == KARST_OK) break;
        assert_int_equal(result, KARST_ERR_MEMORY);
        assert_true(heap.refusals > 0);
        assert_true(test_hash(world) == before);
        assert_int_equal(karst_world_undo_count(world), steps);
    }
    assert_true(allowed > 0);
    const uint64_t after = test_hash(world);
    assert_true(after != before);
    karst_world_destroy(world);
    assert_int_equal(heap.live_bytes, 0);

    // The failures, and any refusal that the edit got by without, must have left no trace.
    world = make(&heap);
    assert_int_equal(edit(world), KARST_OK);
    assert_true(test_hash(world) == after);
    karst_world_destroy(world);
}
