#include "support/support.h"

#include <ftw.h>
#include <unistd.h>

#include "base/maths.h"

_Thread_local karst_error test_error;

void test_check_result(karst_result got, karst_result want, const char *words, const char *file,
                       int line) {
    if (got == want && (want == KARST_OK || strstr(test_error.message, words))) return;
    print_error("got %s (%s), want %s (%s)\n", karst_result_name(got),
                got == KARST_OK ? "" : test_error.message, karst_result_name(want), words);
    _fail(file, line);
}

void test_check_near(double got, double want, double tolerance, const char *file, int line) {
    if (fabs(got - want) <= tolerance) return;
    print_error("got %.9g, want %.9g within %g\n", got, want, tolerance);
    _fail(file, line);
}

static void *heap_allocate(void *user, size_t bytes) {
    test_heap *heap = user;
    const long long number = ++heap->allocations;
    if (heap->refuse_from && number >= heap->refuse_from) {
        heap->refusals++;
        return NULL;
    }
    const long long live = atomic_fetch_add(&heap->live_bytes, (long long)bytes) + (long long)bytes;
    if (live > heap->peak_bytes) heap->peak_bytes = live;
    return malloc(bytes);
}

static void heap_release(void *user, void *memory, size_t bytes) {
    test_heap *heap = user;
    heap->live_bytes -= (long long)bytes;
    free(memory);
}

karst_allocator test_allocator(test_heap *heap) {
    return (karst_allocator){heap_allocate, heap_release, heap};
}

void test_heap_fail_after(test_heap *heap, long long allowed) {
    heap->refusals = 0;
    heap->refuse_from = heap->allocations + allowed + 1;
}

void test_heap_recover(test_heap *heap) {
    heap->refuse_from = 0;
}

karst_context *test_context(test_heap *heap, int32_t threads) {
    karst_context_def def = karst_context_def_default();
    def.threads = threads;
    if (heap) def.allocator = test_allocator(heap);
    karst_context *context;
    assert_ok(karst_context_create(&def, &context, &test_error));
    return context;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static char folder[512];

static void remove_folder(void) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *join(const char *first, const char *second) {
    static char paths[8][1024];
    static unsigned next;
    char *path = paths[next++ % 8];
    snprintf(path, sizeof paths[0], "%s/%s", first, second);
    return path;
}

const char *test_path(const char *name) {
    if (!folder[0]) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/karst-test-XXXXXX", parent ? parent : "/tmp");
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    return join(folder, name);
}

const char *test_data_path(const char *name) {
    const char *data = getenv("KARST_TEST_DATA");
    const char *path = join(data ? data : "", name);
    if (!data || access(path, R_OK) != 0) {
        print_message("skipped: set KARST_TEST_DATA to a folder that holds %s\n", name);
        skip();
    }
    return path;
}

double test_uniform(uint64_t *seed, double low, double high) {
    return low + (high - low) * ks_random_unit(seed);
}

int32_t test_integer(uint64_t *seed, int32_t low, int32_t high) {
    return low + (int32_t)(ks_random(seed) % (uint64_t)(high - low + 1));
}
