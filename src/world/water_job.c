// water_job.c: works steps out ahead, on the snapshot that the world had when they were started.
// They count only when they are finished. The edits that were made meanwhile are then done again
// on their result, so no step is ever repeated, and nothing depends on the workers.
#include "world/water_job.h"

#include "base/scope.h"
#include "water/edit.h"
#include "water/follow.h"
#include "water/step.h"
#include "water/stream.h"
#include "world/world.h"

#define MOST_STEPS (86400 * KARST_WATER_STEPS_PER_SECOND)
#define MOST_EDITS 4096 // Of the water. Each holds a snapshot, so more drop the steps.

typedef struct late_edit {
    const karst_snapshot *ground; // On which it was made.
    ks_water_edit edit;
} late_edit;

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
    karst_result result;
    // Only the world's thread uses these.
    KS_VEC(late_edit) edits;
    const karst_snapshot *known; // The last state to whose water those and the ground lead.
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
        job->result = ks_water_run(job->draft, job->steps, (karst_progress){0}, NULL);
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

static void forget_edits(ks_water_job *job) {
    while (job->edits.count) karst_snapshot_release(job->edits.items[--job->edits.count].ground);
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
    karst_snapshot_release(job->known);
    forget_edits(job);
    ks_free(job->context, job->edits.items);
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

// Edits meanwhile.

static bool same_water(const karst_snapshot *a, const karst_snapshot *b) {
    return b && a->trees[KS_WATER] == b->trees[KS_WATER] &&
           a->trees[KS_WATER_SETTINGS] == b->trees[KS_WATER_SETTINGS];
}

const karst_snapshot *ks_water_job_watch(const karst_world *world, const karst_snapshot *draft) {
    return world->water_job && same_water(draft, world->now) ? karst_snapshot_retain(world->now)
                                                             : NULL;
}

bool ks_water_job_reserve(karst_world *world) {
    ks_water_job *job = world->water_job;
    return !job || KS_RESERVE(job->context, job->edits, job->edits.count + 1);
}

void ks_water_job_note(karst_world *world, const karst_snapshot *before,
                       const ks_water_edit *edit) {
    ks_water_job *job = world->water_job;
    if (!job) return;
    if (same_water(before, job->start))
        forget_edits(job); // They have been undone, or did nothing.
    else if (!same_water(before, job->known) || job->edits.count == MOST_EDITS)
        return;
    if (edit)
        job->edits.items[job->edits.count++] = (late_edit){karst_snapshot_retain(before), *edit};
    karst_snapshot_release(job->known);
    job->known = karst_snapshot_retain(world->now);
}

// Replaces `*state` with `ground`, in which its water has followed the change.
static karst_result move_onto(karst_snapshot **state, const karst_snapshot *ground,
                              karst_error *error) {
    karst_snapshot *next = ks_draft_of(ground);
    if (!next) return KS_NO_MEMORY(error);
    ks_take_owned(next, *state, KARST_OWNER_WATER);
    const karst_result result = ks_water_follow(*state, next, error);
    karst_snapshot_release(*state);
    *state = next;
    return result;
}

// One that the water no longer allows, such as a basin that would now take too much, is left out.
static karst_result repeat(karst_snapshot *state, const ks_water_edit *edit, karst_error *error) {
    karst_snapshot *trial = ks_draft_of(state);
    double moved_m3;
    const karst_result result =
        trial ? edit->apply(trial, edit, &moved_m3, NULL) : KARST_ERR_MEMORY;
    if (result == KARST_OK) ks_take_owned(state, trial, KARST_OWNER_WATER);
    karst_snapshot_release(trial);
    return result == KARST_ERR_MEMORY ? KS_NO_MEMORY(error) : KARST_OK;
}

// Gives a draft of the world the water that the steps, and then the edits, make.
static karst_result catch_up(const ks_water_job *job, karst_snapshot *draft, karst_error *error) {
    const size_t count = same_water(draft, job->start) ? 0 : job->edits.count;
    karst_snapshot *state = ks_draft_of(job->draft);
    karst_result result = state ? KARST_OK : KS_NO_MEMORY(error);
    for (size_t i = 0; i < count && result == KARST_OK; i++) {
        result = move_onto(&state, job->edits.items[i].ground, error);
        if (result == KARST_OK) result = repeat(state, &job->edits.items[i].edit, error);
    }
    if (result == KARST_OK) result = move_onto(&state, draft, error);
    if (result == KARST_OK) ks_take_owned(draft, state, KARST_OWNER_WATER);
    karst_snapshot_release(state);
    return result;
}

// Steps in which all slept have only moved the ledger on.
static karst_result count_streams(const ks_water_job *job, karst_snapshot *draft,
                                  karst_error *error) {
    uint64_t was[KS_ACCOUNTS], more[KS_ACCOUNTS];
    ks_water_streams_passed(job->start, was);
    ks_water_streams_passed(job->draft, more);
    for (int32_t i = 0; i < KS_ACCOUNTS; i++) more[i] -= was[i];
    return ks_water_streams_pass(draft, more) ? KARST_OK : KS_NO_MEMORY(error);
}

// For steps that no worker has taken, or that failed there.
static karst_result run_here(ks_water_job *job, karst_error *error) {
    karst_snapshot *draft = ks_draft_of(job->start);
    if (!draft) return KS_NO_MEMORY(error);
    karst_snapshot_release(job->draft);
    job->draft = draft;
    const karst_result result = ks_water_run(draft, job->steps, (karst_progress){0}, error);
    return job->result = ks_draft_verdict(draft, result, error);
}

static karst_result make_count(karst_world *world, ks_water_job *job, karst_error *error) {
    if (job->result != KARST_OK) KS_TRY(run_here(job, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    const karst_result result = same_water(job->draft, job->start)
                                    ? count_streams(job, draft, error)
                                    : catch_up(job, draft, error);
    return ks_world_commit(world, draft, result, KS_COMMIT_TICK, "Flow", error);
}

karst_result karst_world_finish_water(karst_world *world, karst_error *error) {
    KS_TRY(ks_world_check_idle(world, error));
    ks_water_job *job = world->water_job;
    if (!job) return KARST_OK;
    stop(job);

    // Water that has been replaced, as by an undo, is not what the steps were taken on.
    const bool untouched = same_water(world->now, job->start);
    if (untouched || same_water(world->now, job->known)) {
        // Steps that pass a limit always will, so they give way to an edit that may have mended it.
        const karst_result result = make_count(world, job, error);
        if (result != KARST_OK && (untouched || result != KARST_ERR_LIMIT)) return result;
    }

    const karst_snapshot *spent = job->start;
    job->start = NULL;
    ks_water_job_drop(world);
    world->spent_water = spent;
    return KARST_OK;
}
