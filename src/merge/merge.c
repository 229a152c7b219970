// merge.c: runs the stages of a merge, lists its conflicts, and gives the world the result.
#include "merge/merge.h"

#include <stdio.h>

#include "land/focus.h"
#include "store/spill.h"
#include "world/world.h"

int32_t ks_merge_conflict(ks_merge *m, ks_channel channel, ks_key key, karst_box box,
                          ks_words what) {
    const uint64_t identity = ks_hash_bytes(&key, sizeof key, channel) | KS_MAP_NOT_ZERO;
    const int32_t side = ks_map_find(m->exceptions, identity) ? !m->prefer : m->prefer;
    ks_map_entry *entry = ks_map_add(m->context, &m->reported, identity);
    if (!entry || (!entry->number++ &&
                   !KS_PUSH(m->context, m->conflicts, (ks_conflict){identity, box, what, side})))
        m->starved = true;
    return side;
}

typedef struct walk {
    ks_merge *m;
    ks_channel channel;
    ks_merge_key_fn *visit;
    void *user;
} walk;

static bool visit_change(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    const walk *w = user;
    return w->visit(w->m, w->channel, key, w->user);
}

bool ks_merge_each_change(ks_merge *m, int32_t side, ks_channel channel, ks_merge_key_fn *visit,
                          void *user) {
    walk w = {m, channel, visit, user};
    ks_tree *changed = ks_tree_retain(m->version[side]->trees[channel]);
    const bool ok = ks_tree_diff(m->version[KS_BASE]->trees[channel], changed, visit_change, &w);
    ks_tree_release(m->context, changed);
    return ok;
}

void ks_merge_numbered_name(const char name[64], int32_t number, char numbered[64]) {
    // Leave room for the number, and cut no character in two.
    int32_t length = ks_min((int32_t)strlen(name), 50);
    while (length && ((uint8_t)name[length] & 0xc0) == 0x80) length--;
    char text[64] = "";
    (void)snprintf(text, sizeof text, "%.*s %d", (int)length, name, (int)number);
    memcpy(numbered, text, sizeof text);
}

// Importing.

typedef struct importing {
    karst_snapshot *draft;
    const ks_stored *stored;
    bool foreign; // Its blocks belong to another context.
} importing;

static bool import_block(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before;
    const importing *into = user;
    const ks_channel channel = into->stored->channel;
    if (!ks_spill_if_due(into->draft, channel)) return false;
    if (!after || !into->foreign) return ks_put(into->draft, channel, key, ks_block_retain(after));
    const size_t size = ks_channel_record_bytes(channel) ? into->stored->max_size : after->size;
    return ks_put_bytes(into->draft, channel, key, ks_block_data(after), size);
}

karst_result ks_merge_import(const karst_snapshot *like, const karst_snapshot *snapshot,
                             karst_snapshot **draft, karst_error *error) {
    *draft = ks_draft_of(like);
    if (!*draft) return KS_NO_MEMORY(error);
    (*draft)->heeds_selection = (*draft)->heeds_mask = false;
    ks_take_role(*draft, NULL, KS_ROLE_FOCUS);
    importing into = {*draft, NULL, snapshot->context != like->context};
    ks_stored_cursor cursor = {ks_world_modules, 0};
    while ((into.stored = ks_stored_next(&cursor))) {
        const ks_channel channel = into.stored->channel;
        if (ks_channel_role(channel) != KS_ROLE_FOCUS &&
            !ks_tree_diff(like->trees[channel], snapshot->trees[channel], import_block, &into))
            return ks_reads_check(snapshot->context, KS_NO_MEMORY(error), error);
    }
    return ks_world_derive(like, *draft, error);
}

// The stages.

static karst_result keep_originals(ks_merge *m, karst_error *error) {
    for (int32_t v = 0; v < KS_VERSIONS; v++)
        if (!(m->original[v] = ks_draft_of(m->version[v]))) return KS_NO_MEMORY(error);
    return KARST_OK;
}

static karst_result start_from(ks_merge *m, int32_t side, karst_error *error) {
    m->out = ks_draft_of(m->version[side]);
    return m->out ? KARST_OK : KS_NO_MEMORY(error);
}

static karst_result start_from_ours(ks_merge *m, karst_error *error) {
    return start_from(m, KS_OURS, error);
}

// Followers tell a setting from hand work by whether trees are shared, so equal ones must be.
static karst_result finish_ground(ks_merge *m, karst_error *error) {
    for (int32_t i = 0; i <= KS_BRICKS; i++)
        for (int32_t side = KS_THEIRS; side >= KS_OURS; side--)
            if (!ks_channel_differs(m->out, m->original[side], (ks_channel)i))
                ks_put_tree(m->out, (ks_channel)i, m->original[side]->trees[i]);
    return ks_world_derive(m->original[KS_OURS], m->out, error);
}

// Each side keeps within the limits, but their sum may not.
static karst_result check_limits(ks_merge *m, karst_error *error) {
    const char *fault = ks_snapshot_fault(m->original[KS_OURS], m->out);
    if (!fault) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_LIMIT,
                   "the %s of both sides together are past a world's limits", fault);
}

static karst_result run_stages(ks_merge *m, const karst_snapshot *const worlds[KS_VERSIONS],
                               karst_error *error) {
    KS_TRY(ks_merge_import(worlds[KS_OURS], worlds[KS_OURS], &m->version[KS_OURS], error));
    KS_TRY(ks_merge_import(m->version[KS_OURS], worlds[KS_BASE], &m->version[KS_BASE], error));
    KS_TRY(ks_merge_import(m->version[KS_BASE], worlds[KS_THEIRS], &m->version[KS_THEIRS], error));
    if (!ks_content_differs(m->version[KS_THEIRS], m->version[KS_BASE]) ||
        !ks_content_differs(m->version[KS_THEIRS], m->version[KS_OURS]))
        return start_from(m, KS_OURS, error);
    if (!ks_content_differs(m->version[KS_OURS], m->version[KS_BASE]))
        return start_from(m, KS_THEIRS, error);
    if (!m->force) KS_TRY(ks_merge_check_kinship(m, error));
    KS_TRY(ks_merge_layouts(m, error));
    if (m->out) return KARST_OK;

    ks_merge_stage *const stages[] = {
        ks_merge_renumber, keep_originals,  ks_merge_tables, ks_merge_layers, ks_merge_drawn,
        start_from_ours,   ks_merge_blocks, ks_merge_sheets, ks_merge_bricks, ks_merge_roads,
        finish_ground,     ks_merge_water,  ks_merge_plants, check_limits,    ks_merge_removals};
    for (size_t i = 0; i < KS_COUNT(stages); i++) KS_TRY(stages[i](m, error));
    return KARST_OK;
}

static karst_result run(ks_merge *m, const karst_snapshot *const worlds[KS_VERSIONS],
                        karst_error *error) {
    KS_TRY(run_stages(m, worlds, error));
    return m->starved ? KS_NO_MEMORY(error) : KARST_OK;
}

// Leaves it ready to run again. The conflicts stay, so that they keep their places in the list.
static void release_worlds(ks_merge *m) {
    for (int32_t v = 0; v < KS_VERSIONS; v++) {
        karst_snapshot_release(m->version[v]);
        karst_snapshot_release(m->original[v]);
        m->original[v] = m->version[v] = NULL;
    }
    karst_snapshot_release(m->out);
    m->out = NULL;
    m->removals.count = 0;
}

// A merge shows which conflicts the numbers stand for, and the next settles those the other way.
// That may bring up more, to which the higher numbers refer.
static karst_result run_with_exceptions(ks_merge *m,
                                        const karst_snapshot *const worlds[KS_VERSIONS],
                                        const karst_merge_def *def, ks_map *exceptions,
                                        karst_error *error) {
    for (size_t known = SIZE_MAX; known != exceptions->count;) {
        known = exceptions->count;
        release_worlds(m);
        KS_TRY(run(m, worlds, error));
        for (size_t i = 0; i < def->exception_count; i++) {
            if ((uint32_t)def->exceptions[i] >= m->conflicts.count) continue;
            ks_conflict *conflict = &m->conflicts.items[def->exceptions[i]];
            conflict->side = !m->prefer;
            if (!ks_map_add(m->context, exceptions, conflict->identity)) return KS_NO_MEMORY(error);
        }
    }
    for (size_t i = 0; i < def->exception_count; i++)
        if ((uint32_t)def->exceptions[i] >= m->conflicts.count)
            return KS_FAIL(error, KARST_ERR_ARGUMENT,
                           "an exception names a conflict that is not among the %zu of this merge",
                           m->conflicts.count);
    return KARST_OK;
}

static karst_result take_result(const karst_world *world, const karst_snapshot *merged,
                                karst_snapshot *draft, karst_error *error) {
    for (int32_t i = 0; i < KS_CHANNEL_COUNT; i++)
        if (ks_channel_role((ks_channel)i) != KS_ROLE_FOCUS)
            ks_put_tree(draft, (ks_channel)i, merged->trees[i]);
    const bool ok =
        ks_active_layer_refit(world->now, draft, false) && ks_selection_refit(world->now, draft);
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}

static karst_result check_def(const karst_merge_def *def, karst_error *error) {
    if ((uint32_t)def->prefer > KARST_SIDE_THEIRS)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "`prefer` is %d, which is no side",
                       (int)def->prefer);
    if (def->exception_count && !def->exceptions)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "`exceptions` is NULL");
    return KARST_OK;
}

karst_result karst_world_merge(karst_world *world, const karst_snapshot *base,
                               const karst_snapshot *theirs, const karst_merge_def *def,
                               karst_conflict_fn *conflicts, void *user, size_t *count,
                               karst_error *error) {
    karst_merge_def full = karst_merge_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(check_def(&full, error));
    if (!base || !theirs)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s is NULL", base ? "theirs" : "base");
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));

    ks_map exceptions = {0};
    ks_merge m = {.context = world->context,
                  .prefer = (int32_t)full.prefer,
                  .force = full.force != 0,
                  .exceptions = &exceptions};
    const karst_snapshot *const worlds[KS_VERSIONS] = {world->now, theirs, base};
    karst_result result = run_with_exceptions(&m, worlds, &full, &exceptions, error);
    if (result == KARST_OK) result = take_result(world, m.out, draft, error);
    result = ks_world_commit(world, draft, result, KS_COMMIT_LOAD, "Merge", error);

    for (size_t i = 0; result == KARST_OK && conflicts && i < m.conflicts.count; i++) {
        const ks_conflict *found = &m.conflicts.items[i];
        const karst_box box = ks_box_on_land(m.out, found->box);
        conflicts(user, &(karst_conflict){box.min, box.max, found->what.text,
                                          (karst_side)found->side, !ks_box_empty(found->box)});
    }
    if (result == KARST_OK && count) *count = m.conflicts.count;
    release_worlds(&m);
    ks_free(m.context, m.removals.items);
    ks_free(m.context, m.conflicts.items);
    ks_map_free(m.context, &m.reported);
    ks_map_free(m.context, &exceptions);
    return result;
}
