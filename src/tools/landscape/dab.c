// dab.c: cuts a dab into patches, and runs its tool's kernel on each.
#include "tools/landscape/dab.h"

#include <string.h>

#define BAND_TILES 256 // Between two reports of progress.
#define NEAR_TILES 32  // The branches over more would not stay in the cache.

static void copy_prepared(const ks_dab_patch *patch, karst_rect part) {
    const karst_rect all = patch->dab->rect;
    memset(patch->values, 0, (size_t)patch->count * sizeof *patch->values);
    for (int32_t z = part.z; z < part.z + part.height; z++)
        memcpy(patch->values + (z - patch->rect.z) * patch->rect.width + (part.x - patch->rect.x),
               patch->dab->prepared + (ptrdiff_t)(z - all.z) * all.width + (part.x - all.x),
               (size_t)part.width * sizeof *patch->values);
}

// A round brush leaves the corners of its square alone: this is the part of `part` that it meets.
static karst_rect within_circle(const ks_dab *dab, karst_rect part) {
    const karst_stroke_def *def = dab->def;
    if (dab->tool->gesture != KARST_GESTURE_BRUSH ||
        (def->brush != KARST_BRUSH_CIRCLE && def->brush != KARST_BRUSH_PATTERN))
        return part;
    const ks_layout *layout = dab->layout;
    const ks_spot at = dab->at;

    // Find how near the part comes to the centre along each axis.
    const int32_t columns = ks_max(part.x - at.column - 1, at.column - (part.x + part.width));
    const int32_t rows = ks_max(part.z - at.row - 1, at.row - (part.z + part.height));
    const double east = ks_max(columns, 0) * layout->spacing_x;
    const double south = ks_max(rows, 0) * layout->spacing_z,
                 square = def->radius_m * def->radius_m;
    if (east * east + south * south > square) return (karst_rect){0, 0, 0, 0};

    // The circle is widest in the nearest row, and highest in the nearest column.
    const int32_t across = ks_ceil(ks_fmin(sqrt(square - south * south) / layout->spacing_x, 4e8));
    const int32_t down = ks_ceil(ks_fmin(sqrt(square - east * east) / layout->spacing_z, 4e8));
    return ks_rect_meet(part, (karst_rect){at.column - across - 1, at.row - down - 1,
                                           2 * across + 3, 2 * down + 3});
}

// A tile that no recent dab touched is far from the cache; it can arrive while weights are made.
static void prefetch_heights(const karst_snapshot *snapshot, ks_key tile) {
    const ks_block *block = ks_get(snapshot, KS_HEIGHTS, tile);
    const size_t size = block ? block->size : 0;
    for (size_t i = 0; i < size; i += 64) KS_PREFETCH((const char *)block + i);
}

static bool work_patch(const void *user, const karst_snapshot *snapshot, ks_key tile,
                       ks_writes *writes) {
    const ks_dab *dab = user;
    const karst_rect part = within_circle(dab, ks_rect_meet(ks_tile_rect(tile), dab->rect));
    if (ks_rect_empty(part)) return true;
    // The kernels take eight vertices at once.
    const int32_t left = part.x & ~7, width = ((part.x + part.width + 7) & ~7) - left;
    _Alignas(32) float values[KS_TILE_AREA];
    const ks_dab_patch patch = {.dab = dab,
                                .snapshot = snapshot,
                                .tile = tile,
                                .rect = {left, part.z, width, part.height},
                                .count = width * part.height,
                                .values = values,
                                .writes = writes};
    if (dab->tool->kernel == ks_lift_kernel && ks_dab_can_press(&patch, ks_dab_lift(dab)))
        return ks_dab_press(&patch, ks_dab_lift(dab));
    if (dab->tool->target == KS_TARGET_HEIGHTS) prefetch_heights(snapshot, tile);
    if (dab->prepared)
        copy_prepared(&patch, part);
    else
        ks_dab_weigh(dab, snapshot, patch.rect, values);
    return dab->tool->kernel(&patch);
}

// Lists the tiles of `rect` that the dab's footprint meets, row by row.
static bool list_tiles(const ks_dab *dab, karst_rect rect, ks_tile_set *tiles) {
    for (int32_t z = rect.z & -KS_TILE; z < rect.z + rect.height; z += KS_TILE) {
        const karst_rect rows = ks_rect_meet(rect, (karst_rect){rect.x, z, rect.width, KS_TILE});
        const karst_rect part = ks_footprint_narrow(&dab->footprint, dab->layout, rows);
        if (ks_rect_empty(part)) continue;
        const ks_span span = ks_tiles_of(part, 0, 0);
        for (ks_key tile = span.min; tile.x <= span.max.x; tile.x++)
            if (!KS_PUSH(tiles->context, tiles->list, tile) ||
                (dab->fractions && !ks_dab_add_fractions(dab, tile)))
                return false;
    }
    return true;
}

static bool work_rect(karst_snapshot *draft, const ks_dab *dab, karst_rect rect, ks_tile_job *job,
                      const void *user, uint64_t *clamped) {
    ks_tile_set tiles = {.context = draft->context};
    const bool ok = list_tiles(dab, rect, &tiles) && ks_work_set(draft, &tiles, job, user, clamped);
    ks_tile_set_free(&tiles);
    return ok;
}

karst_result ks_dab_report(const ks_dab *dab, double share, karst_error *error) {
    // The count of dabs is a forecast, and only the call's end may say 1.
    const double done = ks_fmin((dab->dab_count.done + share) / dab->dab_count.expected, 0.999);
    return ks_progress_report(dab->def->progress, dab->tool->title, done, error);
}

typedef struct band {
    const ks_dab *dab;
    const karst_snapshot *before;
} band;

static bool work_band_patch(const void *user, const karst_snapshot *snapshot, ks_key tile,
                            ks_writes *writes) {
    (void)snapshot;
    const band *b = user;
    return work_patch(b->dab, b->before, tile, writes);
}

// Every band reads the ground as the first found it, so the result is that of a single pass.
static karst_result work_in_bands(karst_snapshot *draft, const ks_dab *dab, uint64_t *clamped,
                                  karst_error *error) {
    const band b = {dab, ks_draft_of(draft)};
    if (!b.before) return KS_NO_MEMORY(error);
    const karst_rect all = dab->rect;
    const int32_t rows = KS_TILE * (1 + BAND_TILES / (all.width / KS_TILE + 1));
    const double first = dab->prepared ? KS_PREPARED_SHARE : 0.0;
    karst_result result = KARST_OK;
    for (int32_t z = all.z & -KS_TILE; z < all.z + all.height && result == KARST_OK; z += rows) {
        const karst_rect part = ks_rect_meet(all, (karst_rect){all.x, z, all.width, rows});
        result = ks_dab_report(dab, first + (1.0 - first) * (part.z - all.z) / all.height, error);
        if (result == KARST_OK && !work_rect(draft, dab, part, work_band_patch, &b, clamped))
            result = KS_NO_MEMORY(error);
    }
    karst_snapshot_release(b.before);
    return result;
}

// The branches and the heads of blocks that a small dab will read, copy and count references in.
static void prefetch_trees(const karst_snapshot *draft, karst_rect rect) {
    if (ks_rect_area(rect) > (size_t)NEAR_TILES * KS_TILE_AREA) return;
    ks_tree *const trees[] = {draft->trees[KS_HEIGHTS], draft->trees[KS_HEIGHT_BOUNDS]};
    const ks_span spans[] = {ks_tiles_of(rect, 0, 0), ks_tiles_of(rect, 0, 0)};
    ks_trees_prefetch(trees, spans, 2, sizeof(ks_block));
}

static karst_result work_patches(karst_snapshot *draft, const ks_dab *dab, uint64_t *clamped,
                                 karst_error *error) {
    if (ks_rect_empty(dab->rect)) return KARST_OK;
    if (dab->tool->target == KS_TARGET_HEIGHTS) prefetch_trees(draft, dab->rect);
    if (dab->def->progress.report && ks_rect_area(dab->rect) > (size_t)BAND_TILES * KS_TILE_AREA)
        return work_in_bands(draft, dab, clamped, error);
    return work_rect(draft, dab, dab->rect, work_patch, dab, clamped) ? KARST_OK
                                                                      : KS_NO_MEMORY(error);
}

karst_result ks_dab_apply(karst_snapshot *draft, ks_dab *dab, uint64_t *clamped,
                          karst_error *error) {
    if (ks_rect_empty(dab->rect) || !dab->tool->kernel) return KARST_OK;
    karst_result result = dab->tool->prepare ? dab->tool->prepare(dab, draft, error) : KARST_OK;
    if (result == KARST_OK) result = work_patches(draft, dab, clamped, error);
    ks_free(draft->context, dab->prepared);
    dab->prepared = NULL;
    return result;
}
