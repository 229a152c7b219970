// layouts.c: gives all three versions one layout, by doing to the others what one side has done.
// Where that cannot be done their keys name different places, and only one side can be kept.
#include <karst/manage.h>

#include "merge/merge.h"
#include "tools/landscape/reshape.h"
#include "world/world.h"

static bool same_grid(const ks_layout *a, const ks_layout *b) {
    return a->spacing_x == b->spacing_x && a->spacing_z == b->spacing_z &&
           a->origin_x == b->origin_x && a->origin_z == b->origin_z && a->cell == b->cell;
}

static karst_result fit_grid(karst_world *world, const ks_layout *target, karst_error *error) {
    const ks_layout own = *ks_layout_of(world->now);
    if (own.spacing_x != target->spacing_x || own.spacing_z != target->spacing_z)
        KS_TRY(karst_world_resample(
            world, ks_round((own.vertices.width - 1) * own.spacing_x / target->spacing_x) + 1,
            ks_round((own.vertices.height - 1) * own.spacing_z / target->spacing_z) + 1, error));
    if (!same_grid(ks_layout_of(world->now), target))
        KS_TRY(karst_world_set_origin(world, target->origin_x, target->origin_z, error));
    if (same_grid(ks_layout_of(world->now), target)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_STATE, "the grids differ");
}

static karst_result fit_rest(karst_world *world, const ks_layout *target, karst_error *error) {
    const ks_layout own = *ks_layout_of(world->now);
    if (own.low != target->low || own.high != target->high)
        KS_TRY(karst_world_set_range(world, target->low, target->high, NULL, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    karst_result result = KARST_OK;
    if (memcmp(&own.vertices, &target->vertices, sizeof own.vertices) != 0)
        result = ks_reshape_extent(draft, target->vertices, error);
    if (result == KARST_OK) result = ks_layout_put(draft, target, error);
    return ks_world_finish(world, draft, result, NULL, error);
}

static karst_rect join(karst_rect a, karst_rect b) {
    const int32_t x = ks_min(a.x, b.x), z = ks_min(a.z, b.z);
    return (karst_rect){x, z, ks_max(a.x + a.width, b.x + b.width) - x,
                        ks_max(a.z + a.height, b.z + b.height) - z};
}

// It has room for all of both sides. What one has cut off its rim stays, as deleted components.
static ks_layout merged_layout(const ks_layout *ours, const ks_layout *theirs,
                               const ks_layout *base) {
    ks_layout merged = *ours;
    merged.vertices = join(join(ours->vertices, theirs->vertices), base->vertices);
    merged.floor = ks_fmin(ours->floor, theirs->floor);
    if (theirs->low != base->low || theirs->high != base->high) {
        const bool both = ours->low != base->low || ours->high != base->high;
        merged.low = both ? ks_fmin(ours->low, theirs->low) : theirs->low;
        merged.high = both ? ks_fmax(ours->high, theirs->high) : theirs->high;
    }
    if (ours->section_quads == base->section_quads && ours->sections == base->sections) {
        merged.section_quads = theirs->section_quads;
        merged.sections = theirs->sections;
    }
    return merged;
}

static karst_result fit_all(const ks_merge *m, karst_world *worlds[KS_VERSIONS],
                            karst_error *error) {
    const ks_layout *was[KS_VERSIONS];
    for (int32_t v = 0; v < KS_VERSIONS; v++) was[v] = ks_layout_of(m->version[v]);
    const ks_layout *grid = was[same_grid(was[KS_OURS], was[KS_BASE]) ? KS_THEIRS : KS_OURS];
    if (!same_grid(was[KS_THEIRS], was[KS_BASE]) && !same_grid(was[KS_THEIRS], grid))
        return KS_FAIL(error, KARST_ERR_STATE, "both sides have changed the grid");
    for (int32_t v = 0; v < KS_VERSIONS; v++) {
        KS_TRY(karst_world_from_snapshot(m->version[v], &worlds[v], error));
        karst_world_limit_history(worlds[v], 0);
        KS_TRY(fit_grid(worlds[v], grid, error));
    }
    const ks_layout target =
        merged_layout(ks_layout_of(worlds[KS_OURS]->now), ks_layout_of(worlds[KS_THEIRS]->now),
                      ks_layout_of(worlds[KS_BASE]->now));
    for (int32_t v = 0; v < KS_VERSIONS; v++) KS_TRY(fit_rest(worlds[v], &target, error));
    return KARST_OK;
}

static karst_result take_fitted(ks_merge *m, karst_world *const worlds[KS_VERSIONS],
                                karst_error *error) {
    const karst_snapshot *like = worlds[KS_BASE]->now;
    for (int32_t v = 0; v < KS_VERSIONS; v++) {
        karst_snapshot_release(m->version[v]);
        KS_TRY(ks_merge_import(like, worlds[v]->now, &m->version[v], error));
    }
    return KARST_OK;
}

karst_result ks_merge_layouts(ks_merge *m, karst_error *error) {
    if (!ks_channel_differs(m->version[KS_BASE], m->version[KS_OURS], KS_LAYOUT) &&
        !ks_channel_differs(m->version[KS_BASE], m->version[KS_THEIRS], KS_LAYOUT))
        return KARST_OK;
    karst_world *worlds[KS_VERSIONS] = {NULL};
    karst_error cause;
    karst_result result = fit_all(m, worlds, &cause);
    if (result == KARST_OK) result = take_fitted(m, worlds, &cause);
    for (int32_t v = 0; v < KS_VERSIONS; v++) karst_world_destroy(worlds[v]);
    if (result == KARST_OK) return KARST_OK;

    // A page that cannot be read is no conflict, or one side's work would be dropped for it.
    if (result != KARST_ERR_STATE && result != KARST_ERR_ARGUMENT && result != KARST_ERR_LIMIT)
        return KS_FAIL(error, result, "%s", cause.message);

    const int32_t side = ks_merge_conflict(m, KS_LAYOUT, (ks_key){0, 0, 0}, ks_box_none(),
                                           ks_say("the whole world, since the grids differ"));
    m->out = ks_draft_of(m->version[side]);
    return m->out ? KARST_OK : KS_NO_MEMORY(error);
}
