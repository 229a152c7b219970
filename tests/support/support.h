// support.h: what every test program shares: cmocka, a heap that can fail, folders and worlds.
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <karst/world.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __GNUC__
#define TEST_UNUSED __attribute__((unused))
#else
#define TEST_UNUSED
#endif

#define TEST(name) static void name(void **state TEST_UNUSED)
#define TEST_MAIN(...)                                                                             \
    int main(int argc, char **argv) {                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        if (argc > 1) cmocka_set_test_filter(argv[1]);                                             \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }
#define T(name) cmocka_unit_test(name)

// Pass &test_error to a call inside assert_ok or assert_fails.
extern _Thread_local karst_error test_error;

#define assert_ok(call) test_check_result(call, KARST_OK, "", __FILE__, __LINE__)
#define assert_fails(call, code, words) test_check_result(call, code, words, __FILE__, __LINE__)
#define assert_near(got, want, tolerance) test_check_near(got, want, tolerance, __FILE__, __LINE__)

void test_check_result(karst_result got, karst_result want, const char *words, const char *file,
                       int line);
void test_check_near(double got, double want, double tolerance, const char *file, int line);

// Start from all zeros.
typedef struct test_heap {
    atomic_llong live_bytes, peak_bytes, allocations, refusals;
    atomic_llong refuse_from; // The first allocation that fails, counted from 1. 0 is never.
} test_heap;

karst_allocator test_allocator(test_heap *heap);
void test_heap_fail_after(test_heap *heap, long long allowed); // And keeps failing.
void test_heap_recover(test_heap *heap);

// `heap` may be NULL. Release the context when done.
karst_context *test_context(test_heap *heap, int32_t threads);

// 65 vertices a side, 1 m apart, with ground at exactly y = 0 and a floor at -64 m. One thread.
karst_world *test_flat_world(test_heap *heap);
karst_world_def test_flat_def(void);

uint64_t test_hash(const karst_world *world);

// Runs `edit` on a fresh `make` world with each allocation failing in turn. Every failure must be
// KARST_ERR_MEMORY, change nothing and leak nothing, and the edit must in the end change the world.
void test_starve(karst_world *(*make)(test_heap *heap), karst_result (*edit)(karst_world *world));

// A path in a folder that is removed when the program ends. The last eight results stay valid.
const char *test_path(const char *name);

// A path in $KARST_TEST_DATA. Skips the test, with a message, if the file is absent.
const char *test_data_path(const char *name);

// From a seeded stream.
double test_uniform(uint64_t *seed, double low, double high);
int32_t test_integer(uint64_t *seed, int32_t low, int32_t high); // Both included.

#endif
