// pool.h: the built-in worker threads, and starting a job on them or on the host's.
#ifndef KS_POOL_H
#define KS_POOL_H

#include <karst/context.h>

#include "base/system.h"

// Embedded in whatever the job works on, so that starting it cannot fail.
typedef struct ks_job {
    void (*run)(struct ks_job *job); // May free the job.
    struct ks_job *next;
    karst_context *context;
} ks_job;

typedef struct ks_pool {
    ks_mutex mutex;
    ks_signal wake;
    ks_job *first, *last;
    int32_t limit, started, idle, waiting;
    bool stopping;
    ks_thread threads[KARST_MAX_THREADS];
} ks_pool;

void ks_pool_init(ks_pool *pool, int32_t workers);
void ks_pool_destroy(ks_pool *pool); // Runs what is still queued.

// Whether jobs can run anywhere but in the call that starts them.
bool ks_has_workers(const karst_context *context);

// Runs `job` exactly once; at once if there are no workers. The context outlives the job.
// A job on the pool must never drop the context's last reference, since it cannot join itself:
// have the thread that started it hold the snapshots that it reads.
void ks_job_start(karst_context *context, ks_job *job);

#endif
