// A stream takes every item that was made, in order, and never runs further ahead than its room.
#include "support/support.h"

#include "base/stream.h"

#define COUNT 3000
#define ROOM 8

typedef struct ledger {
    size_t ring[ROOM], stop_at;
    atomic_size_t made, taken, too_early;
} ledger;

static void make(void *user, size_t index) {
    ledger *l = user;
    l->too_early += index >= l->taken + ROOM;
    l->ring[index % ROOM] = index * index;
    l->made++;
}

static bool take(void *user, size_t index) {
    ledger *l = user;
    assert_int_equal(index, l->taken);
    assert_int_equal(l->ring[index % ROOM], index * index);
    return l->taken++ < l->stop_at;
}

static void check(karst_context *context, size_t stop_at) {
    ledger l = {.stop_at = stop_at};
    ks_stream_run(context, &(ks_stream){COUNT, ROOM, make, take, &l});
    assert_int_equal(l.too_early, 0);
    assert_int_equal(l.made, l.taken);
    if (stop_at < COUNT)
        assert_in_range(l.taken, stop_at + 1, stop_at + ROOM);
    else
        assert_int_equal(l.taken, COUNT);
}

TEST(on_the_pool) {
    for (int32_t threads = 1; threads <= 5; threads += 2) {
        test_heap heap = {0};
        karst_context *context = test_context(&heap, threads);
        check(context, COUNT), check(context, 0), check(context, 1000);
        karst_context_release(context);
        assert_int_equal(heap.live_bytes, 0);
    }
}

typedef struct backlog {
    void (*run)(void *job);
    void *jobs[8];
    size_t count;
} backlog;

static void put_off(void *user, void (*run)(void *job), void *job) {
    backlog *b = user;
    assert_in_range(b->count, 0, 7);
    b->run = run;
    b->jobs[b->count++] = job;
}

static void run_at_once(void *user, void (*run)(void *job), void *job) {
    (void)user;
    run(job);
}

TEST(with_jobs_that_run_at_once_or_after_the_end) {
    for (int32_t late = 0; late < 2; late++) {
        test_heap heap = {0};
        backlog b = {0};
        karst_context_def def = karst_context_def_default();
        def.allocator = test_allocator(&heap);
        def.jobs = (karst_jobs){late ? put_off : run_at_once, &b};
        def.threads = 4;
        karst_context *context;
        assert_ok(karst_context_create(&def, &context, &test_error));
        check(context, COUNT), check(context, 10);
        karst_context_release(context);
        assert_int_equal(b.count, late ? 6 : 0);
        while (b.count) b.run(b.jobs[--b.count]);
        assert_int_equal(heap.live_bytes, 0);
    }
}

TEST_MAIN(T(on_the_pool), T(with_jobs_that_run_at_once_or_after_the_end))
