// api_save.c: the public calls that save.
#include <stdio.h>

#include "base/target.h"
#include "land/coarse.h"
#include "world/world.h"

static karst_result plan_save(const karst_snapshot *snapshot, const karst_save_def *def,
                              ks_write_def *write, karst_error *error) {
    karst_save_def full = karst_save_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    if (full.in_place && full.base)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "a change file cannot be saved in place");
    *write = (ks_write_def){.modules = ks_world_modules,
                            .snapshot = snapshot,
                            .base = full.base,
                            .ground_only = full.ground_only != 0,
                            .in_place = full.in_place != 0,
                            .salvage = full.salvage != 0,
                            .threaded = true,
                            .complete = ks_coarse_complete,
                            .progress = full.progress,
                            .stamp = full.stamp,
                            .may_replace = ks_save_may_replace};
    return KARST_OK;
}

karst_result karst_snapshot_save(const karst_snapshot *snapshot, const char *path,
                                 const karst_save_def *def, karst_error *error) {
    ks_write_def write;
    KS_TRY(plan_save(snapshot, def, &write, error));
    karst_snapshot_retain(snapshot); // A progress callback may edit the world that lent it.
    uint64_t stamp;
    const karst_result result = ks_write_file(&write, path, &stamp, error);
    karst_snapshot_release(snapshot);
    return result;
}

// Ask again which file it is: one that had been removed could not be known by its other names.
static void remember_save(karst_world *world, const char *path, bool saved, uint64_t stamp) {
    ks_origin *origin = &world->origin;
    if (ks_origin_is(world->context, origin, path)) {
        if (saved) origin->stamp = stamp;
        if (saved || stamp) origin->unsure_stamp = stamp;
    } else if (saved && (!origin->path || origin->only_saved)) {
        // Without the memory for its name, the world has no file rather than an older one.
        ks_free(world->context, origin->path);
        *origin = (ks_origin){.loaded_stamp = origin->loaded_stamp, .only_saved = true};
        (void)ks_origin_set(world->context, origin, path, stamp);
    }
}

karst_result karst_world_save(karst_world *world, const char *path, const karst_save_def *def,
                              bool force, karst_error *error) {
    ks_write_def write;
    KS_TRY(plan_save(world->now, def, &write, error));
    const ks_origin *origin = &world->origin;
    const bool over_origin =
        (!origin->only_saved || write.in_place) && ks_origin_is(world->context, origin, path);
    if (over_origin && write.base) return ks_refuse_to_replace_base(path, error);
    write.loaded_stamp = origin->loaded_stamp;
    if (force) {
        write.stamp = 0;
    } else if (over_origin && !write.stamp) {
        write.stamp = origin->stamp;
        write.unsure_stamp = origin->unsure_stamp;
    }
    karst_snapshot_retain(write.snapshot);
    uint64_t stamp;
    const karst_result result = ks_write_file(&write, path, &stamp, error);
    karst_snapshot_release(write.snapshot);
    if (!write.base) remember_save(world, path, result == KARST_OK, stamp);
    return result;
}

karst_result karst_world_save_in_place(karst_world *world, const karst_save_def *def,
                                       karst_error *error) {
    karst_save_def full = karst_save_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    if (!world->origin.path)
        return KS_FAIL(error, KARST_ERR_STATE,
                       "the world has no file yet: save it under a name first");
    char path[KS_PATH_BYTES];
    snprintf(path, sizeof path, "%s", world->origin.path);
    full.in_place = true;
    return karst_world_save(world, path, &full, false, error);
}

karst_result karst_world_copy(const karst_world *world, karst_world **copy, karst_error *error) {
    KS_TRY(karst_world_from_snapshot(world->now, copy, error));
    const ks_origin *origin = &world->origin;
    (*copy)->origin = *origin;
    (*copy)->origin.path = NULL;
    if (!origin->path ||
        ks_origin_set(world->context, &(*copy)->origin, origin->path, origin->stamp))
        return KARST_OK;
    karst_world_destroy(*copy);
    *copy = NULL;
    return KS_NO_MEMORY(error);
}

karst_result karst_snapshot_save_memory(const karst_snapshot *snapshot, const karst_save_def *def,
                                        void **data, size_t *bytes, karst_error *error) {
    *data = NULL;
    *bytes = 0;
    ks_write_def write;
    KS_TRY(plan_save(snapshot, def, &write, error));
    karst_snapshot_retain(snapshot);
    const karst_result result = ks_write_memory(&write, data, bytes, error);
    karst_snapshot_release(snapshot);
    return result;
}

karst_result karst_save_start(const karst_snapshot *snapshot, const char *path,
                              const karst_save_def *def, karst_save **save, karst_error *error) {
    *save = NULL;
    ks_write_def write;
    KS_TRY(plan_save(snapshot, def, &write, error));
    return ks_write_in_background(&write, path, save, error);
}
