// api_save.c: the public calls that save, open, load and check.
#include <karst/data.h>
#include <string.h>

#include "save/read.h"
#include "save/write.h"
#include "world/game_data.h"
#include "world/world.h"

// Fills `write`, whose snapshot the caller must release.
static karst_result plan_save(const karst_snapshot *snapshot, const karst_save_def *def,
                              ks_write_def *write, karst_error *error) {
    karst_save_def full = karst_save_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    *write = (ks_write_def){ks_world_modules, NULL, full.base, true, full.progress};
    if (!full.ground_only) {
        write->snapshot = karst_snapshot_retain(snapshot);
        return KARST_OK;
    }
    if (full.base && full.base->context != snapshot->context)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "to save the ground alone, the base must share the world's context");
    karst_snapshot *dry = ks_draft_of(snapshot);
    if (!dry) return KS_NO_MEMORY(error);
    ks_take_owned(dry, full.base, KARST_OWNER_WATER);
    write->snapshot = dry;
    return KARST_OK;
}

karst_result karst_snapshot_save(const karst_snapshot *snapshot, const char *path,
                                 const karst_save_def *def, karst_error *error) {
    ks_write_def write;
    KS_TRY(plan_save(snapshot, def, &write, error));
    const karst_result result = ks_write_file(&write, path, error);
    karst_snapshot_release(write.snapshot);
    return result;
}

karst_result karst_snapshot_save_memory(const karst_snapshot *snapshot, const karst_save_def *def,
                                        void **data, size_t *bytes, karst_error *error) {
    *data = NULL;
    *bytes = 0;
    ks_write_def write;
    KS_TRY(plan_save(snapshot, def, &write, error));
    const karst_result result = ks_write_memory(&write, data, bytes, error);
    karst_snapshot_release(write.snapshot);
    return result;
}

karst_result karst_save_start(const karst_snapshot *snapshot, const char *path,
                              const karst_save_def *def, karst_save **save, karst_error *error) {
    *save = NULL;
    ks_write_def write;
    KS_TRY(plan_save(snapshot, def, &write, error));
    const karst_result result = ks_write_in_background(&write, path, save, error);
    karst_snapshot_release(write.snapshot);
    return result;
}

static ks_source file_at(const char *path) {
    return (ks_source){.path = path};
}

static ks_source memory_at(const void *data, size_t bytes) {
    return (ks_source){.data = data, .bytes = bytes, .in_memory = true};
}

static karst_result check_kind(const ks_archive *archive, karst_file_kind kind,
                               karst_error *error) {
    if (kind == KARST_FILE_ANY || archive->header.kind == (uint32_t)kind) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s is %s", archive->name,
                   kind == KARST_FILE_WORLD
                       ? "a change file, not a world: open its base and load the changes into that"
                       : "a world, not a change file");
}

static karst_result read_source(karst_context *context, ks_source source, karst_file_kind kind,
                                ks_read_def read, karst_snapshot **draft, karst_error *error) {
    ks_archive archive;
    karst_result result = ks_archive_open(context, ks_world_modules, source, &archive, error);
    if (result == KARST_OK) result = check_kind(&archive, kind, error);
    if (archive.header.kind == KARST_FILE_WORLD) read.base = NULL;
    if (result == KARST_OK) result = ks_read(&archive, &read, draft, error);
    ks_archive_close(&archive);
    return result;
}

// One reference to `given`, or to a new default context if that is NULL.
static karst_result hold_context(karst_context *given, karst_context **context,
                                 karst_error *error) {
    if (!given) return karst_context_create(NULL, context, error);
    *context = karst_context_retain(given);
    return KARST_OK;
}

// When checking, a change file gives no world.
static karst_result open_source(ks_source source, const karst_open_def *def, bool checking,
                                karst_world **world, karst_error *error) {
    *world = NULL;
    karst_open_def full = karst_open_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    karst_context *context;
    KS_TRY(hold_context(full.context, &context, error));
    const ks_read_def read = {NULL, full.max_bytes, checking, full.progress};
    karst_snapshot *draft = NULL;
    const karst_result result = read_source(
        context, source, checking ? KARST_FILE_ANY : KARST_FILE_WORLD, read, &draft, error);
    karst_context_release(context);
    if (!draft) return result;
    KS_TRY(ks_world_adopt(draft, world, error));
    if (!full.history) karst_world_limit_history(*world, 0);
    return KARST_OK;
}

karst_result karst_world_open(const char *path, const karst_open_def *def, karst_world **world,
                              karst_error *error) {
    return open_source(file_at(path), def, false, world, error);
}

karst_result karst_world_open_memory(const void *data, size_t bytes, const karst_open_def *def,
                                     karst_world **world, karst_error *error) {
    return open_source(memory_at(data, bytes), def, false, world, error);
}

karst_result karst_file_check(const char *path, const karst_open_def *def, karst_error *error) {
    karst_world *world;
    const karst_result result = open_source(file_at(path), def, true, &world, error);
    karst_world_destroy(world);
    return result;
}

typedef struct grafting {
    karst_snapshot *draft;
    ks_channel channel;
} grafting;

static bool graft_block(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before;
    const grafting *onto = user;
    return ks_put(onto->draft, onto->channel, key, ks_block_retain(after));
}

// Takes over only the blocks that differ, so that the rest stay shared with history and views.
static karst_result graft(const karst_snapshot *now, const karst_snapshot *loaded,
                          karst_snapshot *draft, karst_error *error) {
    for (ks_modules module = ks_world_modules; *module; module++) {
        for (size_t i = 0; i < (*module)->stored_count; i++) {
            grafting onto = {draft, (*module)->stored[i].channel};
            if (!ks_tree_diff(now->trees[onto.channel], loaded->trees[onto.channel], graft_block,
                              &onto))
                return KS_NO_MEMORY(error);
        }
    }
    return KARST_OK;
}

static karst_result load_source(karst_world *world, ks_source source, const karst_load_def *def,
                                karst_error *error) {
    karst_load_def full = karst_load_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    if ((uint32_t)full.kind > KARST_FILE_CHANGES)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "kind is %d, which is no kind of file",
                       (int)full.kind);
    if (full.base && full.base->context != world->context)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the base belongs to another context than the world");
    karst_snapshot *draft, *loaded = NULL;
    KS_TRY(ks_world_begin(world, &draft, error));
    const ks_read_def read = {full.base ? full.base : world->now, full.max_bytes, false,
                              full.progress};
    karst_result result = read_source(world->context, source, full.kind, read, &loaded, error);
    if (loaded) result = graft(world->now, loaded, draft, error);
    karst_snapshot_release(loaded);
    if (result == KARST_OK && full.ground_only) result = ks_world_keep_water(world, draft, error);
    return ks_world_commit(world, draft, result, KS_COMMIT_LOAD, "Load", error);
}

karst_result karst_world_load(karst_world *world, const char *path, const karst_load_def *def,
                              karst_error *error) {
    return load_source(world, file_at(path), def, error);
}

karst_result karst_world_load_memory(karst_world *world, const void *data, size_t bytes,
                                     const karst_load_def *def, karst_error *error) {
    return load_source(world, memory_at(data, bytes), def, error);
}

bool karst_file_is_save(karst_context *context, const char *path) {
    if (hold_context(context, &context, NULL) != KARST_OK) return false;
    karst_input *input;
    char magic[KS_MAGIC_BYTES];
    const bool read = karst_input_open(context, path, &input, NULL) == KARST_OK &&
                      karst_input_read(input, 0, magic, sizeof magic, NULL) == KARST_OK;
    karst_input_close(input);
    karst_context_release(context);
    return read && memcmp(magic, KS_MAGIC, sizeof magic) == 0;
}

karst_result karst_file_inspect(karst_context *context, const char *path, karst_file_info *info,
                                karst_file_content_fn *list, void *user, karst_error *error) {
    KS_TRY(ks_report_check(info, error));
    KS_TRY(hold_context(context, &context, error));
    ks_archive archive;
    const karst_result result =
        ks_archive_open(context, ks_world_modules, file_at(path), &archive, error);
    if (result == KARST_OK) {
        const ks_file_header *header = &archive.header;
        const karst_file_info full = {sizeof full,
                                      (karst_file_kind)header->kind,
                                      (int32_t)header->format,
                                      archive.size,
                                      header->hash,
                                      header->base_hash};
        ks_struct_write(info, &full, sizeof full);
        if (list) ks_archive_list(&archive, list, user);
    }
    ks_archive_close(&archive);
    karst_context_release(context);
    return result;
}

karst_result karst_file_read_data(karst_context *context, const char *path, const char *name,
                                  karst_data_fn *take, void *user, karst_error *error) {
    ks_key key;
    KS_TRY(ks_data_key(name, &key, error));
    KS_TRY(hold_context(context, &context, error));
    ks_archive archive;
    const ks_block *block = NULL;
    karst_result result =
        ks_archive_open(context, ks_world_modules, file_at(path), &archive, error);
    if (result == KARST_OK)
        result = ks_archive_read_block(&archive, KS_DATA_TAG, key, &block, error);
    ks_archive_close(&archive);
    size_t bytes;
    const void *data = ks_data_in(block, name, &bytes);
    if (data) take(user, name, data, bytes);
    ks_block_release(context, block);
    karst_context_release(context);
    return result;
}
