// water_job.c: works steps out ahead, on the snapshot that the world had when they were started.
// They count only when they are finished. If the world has meanwhile changed anything that they
// read, they are done again then, so the result never depends on the workers.
#include "world/water_job.h"

#include "base/scope.h"
#include "water/step.h"
#include "water/touch.h"
#include "world/world.h"

#define MOST_STEPS (86400 * KARST_WATER_STEPS_PER_SECOND)

typedef enum job_stage { WAITING, RUNNING, DONE } job_stage;

// The world and the worker each hold it, since a host may start a job long after it was needed.
struct ks_water_job {
    ks_job job;
    karst_context *context;
    ks_mutex mutex; // Guards `stage` and `holders`.
    ks_signal done;
    job_stage stage;
    int32_t holders, steps;
    const karst_snapshot *start;
    const karst_snapshot *spent; // Of the job before. Freeing its tiles is left to the worker.
    karst_snapshot *draft;
    ks_map read;
    karst_result result;
};

// Takes the mutex held, and releases it.
static void let_go(ks_water_job *job) {
    const bool last = --job->holders == 0;
    ks_mutex_unlock(&job->mutex);
    if (!last) return;
    ks_signal_destroy(&job->done);
    ks_mutex_destroy(&job->mutex);
    ks_free(job->context, job);
}

static void run_job(ks_job *base) {
    ks_water_job *job = (ks_water_job *)base;
    ks_mutex_lock(&job->mutex);
    if (job->stage == WAITING) {
        job->stage = RUNNING;
        ks_mutex_unlock(&job->mutex);
        karst_snapshot_release(job->spent);
        job->spent = NULL;
        const ks_scope scope = ks_scope_open(job->context);
        job->result = ks_water_run(job->draft, job->steps, (karst_progress){0}, &job->read, NULL);
        job->result = ks_scope_end(&scope, job->result, NULL);
        ks_mutex_lock(&job->mutex);
        job->stage = DONE;
        ks_signal_wake_all(&job->done);
    }
    let_go(job);
}

// A job that has not begun never will, and keeps a result that is not KARST_OK.
static void stop(ks_water_job *job) {
    ks_mutex_lock(&job->mutex);
    while (job->stage == RUNNING) ks_signal_wait(&job->done, &job->mutex);
    job->stage = DONE;
    ks_mutex_unlock(&job->mutex);
}

void ks_water_job_drop(karst_world *world) {
    karst_snapshot_release(world->spent_water);
    world->spent_water = NULL;
    ks_water_job *job = world->water_job;
    if (!job) return;
    world->water_job = NULL;
    stop(job);
    karst_snapshot_release(job->start);
    karst_snapshot_release(job->spent);
    karst_snapshot_release(job->draft);
    ks_map_free(job->context, &job->read);
    ks_mutex_lock(&job->mutex);
    let_go(job);
}

karst_result karst_world_start_water(karst_world *world, int32_t steps, karst_error *error) {
    if (steps < 0 || steps > MOST_STEPS)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "steps is %d, but must be from 0 to %d",
                       (int)steps, MOST_STEPS);
    KS_TRY(karst_world_finish_water(world, error));
    if (!steps) return KARST_OK;
    ks_water_job *job = ks_alloc_zero(world->context, KARST_OWNER_SCRATCH, 1, sizeof *job);
    karst_snapshot *draft = job ? ks_draft_of(world->now) : NULL;
    if (!draft) {
        ks_free(world->context, job);
        return KS_NO_MEMORY(error);
    }

    // With nothing awake, a step is less work than handing it over.
    const bool hands_over = ks_has_workers(world->context) &&
                            ks_get(draft, KS_WATER_SETTINGS, ks_record_key(KS_RECORD_AWAKE));
    *job = (ks_water_job){.job = {.run = run_job},
                          .context = world->context,
                          .stage = hands_over ? WAITING : DONE,
                          .holders = 1 + hands_over,
                          .steps = steps,
                          .start = karst_snapshot_retain(world->now),
                          .spent = world->spent_water,
                          .draft = draft,
                          .result = KARST_ERR_STATE};
    ks_mutex_init(&job->mutex);
    ks_signal_init(&job->done);
    world->spent_water = NULL;
    world->water_job = job;
    if (hands_over) ks_job_start(world->context, &job->job);
    return KARST_OK;
}

bool karst_world_poll_water(const karst_world *world) {
    ks_water_job *job = world->water_job;
    if (!job) return true;
    ks_mutex_lock(&job->mutex);
    const bool ready = job->stage == DONE;
    ks_mutex_unlock(&job->mutex);
    return ready;
}

static bool still_holds(const ks_water_job *job, const karst_snapshot *now) {
    for (int32_t i = 0; i < KS_BRICKS; i++)
        if (ks_channel_is_water((ks_channel)i) && job->start->trees[i] != now->trees[i])
            return false;
    return job->start == now || !ks_ground_differs_at(job->start, now, &job->read);
}

karst_result karst_world_finish_water(karst_world *world, karst_error *error) {
    KS_TRY(ks_world_check_idle(world, error));
    ks_water_job *job = world->water_job;
    if (!job) return KARST_OK;
    stop(job);
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    karst_result result = KARST_OK;
    if (job->result == KARST_OK && still_holds(job, world->now))
        ks_take_owned(draft, job->draft, KARST_OWNER_WATER);
    else
        result = ks_water_run(draft, job->steps, (karst_progress){0}, NULL, error);
    KS_TRY(ks_world_commit(world, draft, result, KS_COMMIT_TICK, "Flow", error));

    const karst_snapshot *spent = job->start;
    job->start = NULL;
    ks_water_job_drop(world);
    world->spent_water = spent;
    return KARST_OK;
}
