// The same bytes and reports from any number of threads and either kind of kernel.
#include "scene.h"

TEST(threads_and_kernels_change_no_byte) {
    karst_world *worlds[] = {rolling_world(1, false), rolling_world(4, false),
                             rolling_world(3, true)};
    uint64_t seeds[] = {9, 9, 9};
    for (int step = 0; step < 60; step++) {
        const double size_m = step % 4 ? 1.5 : 7.0;
        const karst_edit_report first = random_edit(worlds[0], &seeds[0], 6.0, size_m);
        for (int i = 1; i < 3; i++) {
            const karst_edit_report report = random_edit(worlds[i], &seeds[i], 6.0, size_m);
            assert_memory_equal(&report, &first, sizeof first);
            assert_true(test_hash(worlds[i]) == test_hash(worlds[0]));
        }
    }
    for (int i = 0; i < 3; i++) karst_world_destroy(worlds[i]);
}

TEST_MAIN(T(threads_and_kernels_change_no_byte))
