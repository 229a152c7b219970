// water_job.h: steps of the water that run on a worker while the world goes on.
#ifndef KS_WATER_JOB_H
#define KS_WATER_JOB_H

#include <karst/world.h>

typedef struct ks_water_job ks_water_job;

// Waits for the world's job if it is running, and drops it and its steps.
void ks_water_job_drop(karst_world *world);

// Tells the job, if there is one, how the world has come from `before` to its present state: by an
// edit of the water, or for NULL by one of the ground that the water has followed. The first kind
// needs room, which is false when out of memory.
struct ks_water_edit;
bool ks_water_job_reserve(karst_world *world);
void ks_water_job_note(karst_world *world, const karst_snapshot *before,
                       const struct ks_water_edit *edit);

// The world's state, retained, if there is a job and `draft` is an edit of the second kind.
const karst_snapshot *ks_water_job_watch(const karst_world *world, const karst_snapshot *draft);

#endif
