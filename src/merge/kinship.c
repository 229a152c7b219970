// kinship.c: refuses a side that is another map, and no edit of the base.
// A file does not say where it came from, since equal worlds give equal bytes. So any likeness
// counts as descent: a part of the heights, the lie of the slopes, or one thing made by hand.
#include <karst/erosion.h>
#include <karst/landscape.h>
#include <karst/layers.h>

#include "land/plane.h"
#include "merge/merge.h"

#define PROBES 32       // Along each side of the base.
#define SAME_SHARE 0.12 // Of them may be all that has kept its height.

// How well two maps' first and second differences must correlate. Roughening or smoothing a whole
// map leaves over 0.9 and 0.6, and hills of two seeds have up to 0.65 and 0.25.
static const double least_correlation[2] = {0.7, 0.3};

// Blocks.

static bool count_down(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)key, (void)before, (void)after;
    return --*(int64_t *)user >= 0;
}

// The usual case, which costs only what has changed.
static bool keeps_most_tiles(const karst_snapshot *base, const karst_snapshot *side) {
    const ks_span tiles = ks_tiles_of(ks_layout_of(base)->vertices, 0, 0);
    int64_t may_differ =
        ((int64_t)(tiles.max.x - tiles.min.x + 1) * (tiles.max.z - tiles.min.z + 1) - 1) / 2;
    return !ks_channel_differs(base, side, KS_LAYOUT) &&
           ks_tree_diff(base->trees[KS_HEIGHTS], side->trees[KS_HEIGHTS], count_down, &may_differ);
}

// New worlds have equal materials, kinds and rules, so those prove nothing.
static const ks_channel handiwork[] = {KS_SPLINES, KS_MODIFIERS, KS_BRICKS};

static bool is_lost(void *tree, ks_key key, const ks_block *block) {
    return !ks_block_equal(block, ks_tree_get(tree, key));
}

static bool keeps_handiwork(const karst_snapshot *base, const karst_snapshot *side) {
    for (size_t i = 0; i < KS_COUNT(handiwork); i++)
        if (!ks_tree_scan(base->trees[handiwork[i]], ks_span_all(), is_lost,
                          side->trees[handiwork[i]]))
            return true;
    return false;
}

static bool has_handiwork(const karst_snapshot *snapshot) {
    for (size_t i = 0; i < KS_COUNT(handiwork); i++)
        if (snapshot->trees[handiwork[i]]) return true;
    return false;
}

// Heights.

// One way in which a side may have kept the base's heights.
typedef struct trial {
    bool under_layers;
    bool uneroded; // With what erosion has moved put back, as its maps tell.
    bool moved;    // The landscape has moved with its origin.
} trial;

typedef struct probes {
    int32_t across, down;
    double heights_m[2][PROBES][PROBES]; // Of the base and of the side, row by row.
    double step_m;                       // By which equal heights may differ.
} probes;

// NaN off the map.
static karst_result height_at(const karst_snapshot *snapshot, trial t, double x, double z,
                              double *height_m, karst_error *error) {
    const ks_layout *layout = ks_layout_of(snapshot);
    const karst_rect map = layout->vertices;
    const double i = round((x - layout->origin_x) / layout->spacing_x),
                 j = round((z - layout->origin_z) / layout->spacing_z);
    *height_m = NAN;
    if (i < map.x || j < map.z || i >= map.x + map.width || j >= map.z + map.height)
        return KARST_OK;
    const karst_rect vertex = {(int32_t)i, (int32_t)j, 1, 1};
    uint16_t steps;
    KS_TRY(t.under_layers ? karst_snapshot_read_base_heights(snapshot, vertex, &steps, error)
                          : karst_snapshot_read_heights(snapshot, vertex, &steps, error));
    float wear_m = 0.0F, deposit_m = 0.0F;
    if (t.uneroded) {
        KS_TRY(karst_snapshot_read_erosion(snapshot, KARST_EROSION_WEAR, vertex, &wear_m, error));
        KS_TRY(karst_snapshot_read_erosion(snapshot, KARST_EROSION_DEPOSIT, vertex, &deposit_m,
                                           error));
    }
    *height_m = ks_height_m(layout, steps) + wear_m - deposit_m;
    return KARST_OK;
}

static karst_result probe(const karst_snapshot *base, const karst_snapshot *side, trial t,
                          probes *p, karst_error *error) {
    const ks_layout *was = ks_layout_of(base), *is = ks_layout_of(side);
    const karst_rect map = was->vertices;
    const double shift_x = t.moved ? is->origin_x - was->origin_x : 0.0,
                 shift_z = t.moved ? is->origin_z - was->origin_z : 0.0;
    p->across = ks_min(PROBES, map.width);
    p->down = ks_min(PROBES, map.height);
    p->step_m = ks_step_m(was) + ks_step_m(is);
    for (int32_t j = 0; j < p->down; j++) {
        for (int32_t i = 0; i < p->across; i++) {
            const int32_t column = map.x + i * (map.width - 1) / (p->across - 1),
                          row = map.z + j * (map.height - 1) / (p->down - 1);
            const double x = was->origin_x + column * was->spacing_x,
                         z = was->origin_z + row * was->spacing_z;
            KS_TRY(height_at(base, t, x, z, &p->heights_m[0][j][i], error));
            KS_TRY(height_at(side, t, x + shift_x, z + shift_z, &p->heights_m[1][j][i], error));
        }
    }
    return KARST_OK;
}

// Any two maps may share a plain or a sea, so level ground counts only where the base has little
// else. Says also whether the base is all level.
static bool keeps_heights(const probes *p, bool *is_level) {
    int32_t all[2] = {0, 0}, same[2] = {0, 0}; // On level ground, and on slopes.
    for (int32_t j = 1; j < p->down; j++) {
        for (int32_t i = 1; i < p->across; i++) {
            const double was = p->heights_m[0][j][i], is = p->heights_m[1][j][i];
            const bool slopes =
                was != p->heights_m[0][j - 1][i] || was != p->heights_m[0][j][i - 1];
            all[slopes] += !isnan(is);
            same[slopes] += fabs(is - was) <= p->step_m;
        }
    }
    *is_level = !all[1];
    return same[1] > SAME_SHARE * all[1] + 1.0 ||
           (all[0] > all[1] && same[0] > SAME_SHARE * all[0]);
}

// Pearson's coefficient of the differences of an order, 1 or 2, along rows and columns.
static double correlation(const probes *p, int32_t order) {
    double count = 0.0, product = 0.0, sums[2] = {0.0, 0.0}, squares[2] = {0.0, 0.0};
    for (int32_t at = 0; at < 2 * p->across * p->down; at++) {
        const int32_t south = at % 2, east = !south, i = at / 2 % p->across, j = at / 2 / p->across;
        if (i < order * east || j < order * south) continue;
        double d[2];
        for (int32_t map = 0; map < 2; map++) {
            const double(*h)[PROBES] = p->heights_m[map];
            d[map] = h[j][i] - h[j - south][i - east];
            if (order == 2) d[map] -= h[j - south][i - east] - h[j - 2 * south][i - 2 * east];
        }
        if (isnan(d[1])) continue;
        count++;
        product += d[0] * d[1];
        for (int32_t map = 0; map < 2; map++) {
            sums[map] += d[map];
            squares[map] += d[map] * d[map];
        }
    }
    const double variances =
        (count * squares[0] - sums[0] * sums[0]) * (count * squares[1] - sums[1] * sums[1]);
    return variances > 0.0 ? (count * product - sums[0] * sums[1]) / sqrt(variances) : 0.0;
}

// The verdict.

static karst_result check_side(const karst_snapshot *base, const karst_snapshot *side,
                               const char *name, karst_error *error) {
    const ks_layout *was = ks_layout_of(base), *is = ks_layout_of(side);
    if (is->cell != was->cell)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "%s is another map than the base: its cells are %g m, and not %g m", name,
                       is->cell, was->cell);
    if (keeps_most_tiles(base, side)) return KARST_OK;

    bool is_blank = !has_handiwork(base);
    for (uint32_t i = 0; i < 8; i++) {
        probes p;
        bool is_level;
        KS_TRY(probe(base, side, (trial){(i & 1) != 0, (i & 2) != 0, (i & 4) != 0}, &p, error));
        if (keeps_heights(&p, &is_level) || correlation(&p, 1) > least_correlation[0] ||
            correlation(&p, 2) > least_correlation[1])
            return KARST_OK;
        is_blank = is_blank && is_level;
    }

    // A blank base has nothing to keep but its layout.
    if (is_blank ? !ks_channel_differs(base, side, KS_LAYOUT) : keeps_handiwork(base, side))
        return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT,
                   "%s is another map than the base: it has none of the base's heights, splines, "
                   "modifiers or volume edits. If it does come from the base, give `force`",
                   name);
}

karst_result ks_merge_check_kinship(ks_merge *m, karst_error *error) {
    KS_TRY(check_side(m->version[KS_BASE], m->version[KS_THEIRS], "theirs", error));
    return check_side(m->version[KS_BASE], m->version[KS_OURS], "ours", error);
}
