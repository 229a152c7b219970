// chain.c: bores a tunnel through a list of points. Each link is a cone with round ends.
#include "tools/volume/chain.h"

#include "land/layout.h"
#include "tools/volume/crumbs.h"

// In cells. `bounds` is the capsule of the larger radius, which is all of it if the two are equal.
typedef struct chain_link {
    ks_shape bounds;
    karst_point start, ahead; // `ahead` is of unit length.
    double length, radius, widening;
} chain_link;

static karst_result link_of(const karst_snapshot *snapshot, const karst_point *points,
                            const double *radii_m, size_t from, size_t to, chain_link *link,
                            karst_error *error) {
    const karst_shape capsule =
        karst_capsule(points[from], points[to], ks_fmax(radii_m[from], radii_m[to]));
    KS_TRY(ks_shape_of(snapshot, &capsule, &link->bounds, error));
    const double cell = ks_layout_of(snapshot)->cell;
    link->ahead = link->bounds.axes[2];
    link->length = 2.0 * link->bounds.half[2];
    link->start = ks_sub(link->bounds.centre, ks_scale(link->ahead, link->bounds.half[2]));
    link->radius = radii_m[from] / cell;
    link->widening = (radii_m[to] - radii_m[from]) / cell;
    return KARST_OK;
}

// The link is all the balls along its axis. This is the depth in the one that holds `point`
// deepest.
static double depth_in(const chain_link *link, karst_point point) {
    const karst_point from = ks_sub(point, link->start);
    const double along = ks_dot(from, link->ahead);
    const double aside = ks_length(ks_sub(from, ks_scale(link->ahead, along)));
    double t = link->widening > 0.0 ? 1.0 : 0.0; // If one end's ball holds all the others.
    const double square = link->length * link->length - link->widening * link->widening;
    if (square > 0.0)
        t = ks_fclamp((along + aside * link->widening / sqrt(square)) / link->length, 0.0, 1.0);
    const double past = along - t * link->length;
    return link->radius + t * link->widening - sqrt(past * past + aside * aside);
}

static ks_cover cover(void *user, ks_span bricks) {
    const chain_link *link = user;
    const ks_cover by_bounds = ks_shape_cover(&link->bounds, bricks);
    if (by_bounds == KS_MISSES || link->widening == 0.0) return by_bounds;
    karst_point middle, reach;
    ks_bricks_reach(bricks, &middle, &reach);
    const double depth = depth_in(link, middle), slack = ks_length(reach) + KS_RAMP_CELLS;
    if (depth < -slack) return KS_MISSES;
    return depth > slack ? KS_ENGULFS : KS_CROSSES;
}

static bool apply(void *user, ks_brick_edit *site) {
    const chain_link *link = user;
    uint8_t ramp[KS_BRICK_SAMPLES];
    if (link->widening == 0.0 || site->cover == KS_ENGULFS) {
        ks_shape_ramp(&link->bounds, site->key, site->cover, ramp);
    } else {
        const ks_key first = ks_brick_samples((ks_span){site->key, site->key}).min;
        for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
            const ks_key at = {first.x + (i & 7), first.y + (i >> 6), first.z + (i >> 3 & 7)};
            ramp[i] = ks_encode(depth_in(link, (karst_point){at.x, at.y, at.z}));
        }
    }
    ks_brick_edit_dig(site, ramp);
    return true;
}

static karst_result dig_link(karst_snapshot *draft, chain_link *link, ks_tally *tally,
                             karst_error *error) {
    const karst_dig_def usual = karst_dig_def_default(karst_ball(link->start, 1.0));
    ks_crumbs crumbs = {.samples = usual.crumb_samples,
                        .undug = ks_tree_retain(draft->trees[KS_BRICKS])};
    const ks_brick_tool tool = {.bricks = ks_shape_bricks(&link->bounds),
                                .cover = cover,
                                .apply = apply,
                                .user = link,
                                .lock_from = KS_LOCK_ALL,
                                .crumbs = &crumbs};
    karst_result result = ks_edit_run(draft, &tool, tally, error);
    if (result == KARST_OK)
        result = ks_crumbs_clear(draft, &crumbs, &link->bounds, false, tally, error);
    ks_free(draft->context, crumbs.bricks.items);
    ks_tree_release(draft->context, crumbs.undug);
    return result;
}

// Checks every link, and counts the whole as one long capsule is counted.
static karst_result check_chain(const karst_snapshot *snapshot, const karst_point *points,
                                const double *radii_m, size_t count, karst_error *error) {
    double bricks = 0.0, widest = 0.0;
    for (size_t i = count > 1; i < count; i++) {
        chain_link link;
        KS_TRY(link_of(snapshot, points, radii_m, i - (count > 1), i, &link, error));
        const double side = (2.0 * link.bounds.radius + KS_SHAPE_MARGIN_CELLS) / KS_BRICK;
        bricks += KS_PI / 4.0 * side * side * link.length / KS_BRICK;
        widest = ks_fmax(widest, side);
    }
    bricks += KS_PI / 4.0 * widest * widest * widest; // The two ends.
    if (bricks <= KARST_MAX_SHAPE_BRICKS) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_LIMIT,
                   "the tunnel covers some %.0f bricks, past the limit of %d: bore it in parts",
                   bricks, KARST_MAX_SHAPE_BRICKS);
}

karst_result ks_dig_chain(karst_snapshot *draft, const karst_point *points, const double *radii_m,
                          size_t count, ks_tally *tally, karst_error *error) {
    KS_TRY(check_chain(draft, points, radii_m, count, error));
    const ks_edit_mark before = ks_edit_mark_keep(draft);
    karst_result result = KARST_OK;
    for (size_t i = count > 1; i < count && result == KARST_OK; i++) {
        chain_link link;
        result = link_of(draft, points, radii_m, i - (count > 1), i, &link, error);
        if (result == KARST_OK) result = dig_link(draft, &link, tally, error);
    }
    ks_edit_drop_if_idle(draft, before, tally);
    ks_edit_mark_release(draft->context, before);
    return result;
}
