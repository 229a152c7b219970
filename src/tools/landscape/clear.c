// clear.c: forgets volume edits near a surface that moved, so that raising ground over a crater
// seals no bubble and lowering it leaves no arch afloat; and those of deleted components.
#include "tools/landscape/clear.h"

#include "field/clamps.h"
#include "land/bounds.h"
#include "land/components.h"
#include "land/surface.h"
#include "store/bulk.h"
#include "store/spill.h"

typedef struct clearing {
    const karst_snapshot *before;
    karst_snapshot *draft;
    const ks_layout *layout;
    const ks_tree *bricks; // As they were.
    double depth_m;
} clearing;

static bool is_far(const clearing *c, karst_box box) {
    box = ks_box_grow(box, c->layout->cell);
    const ks_range was = ks_surface_range(c->before, c->layout, box);
    const ks_range is = ks_surface_range(c->draft, c->layout, box);
    return box.max.y < ks_fmin(was.low, is.low) - c->depth_m ||
           box.min.y > ks_fmax(was.high, is.high) + c->depth_m;
}

static void reset_column(ks_brick_planes *planes, int32_t x, int32_t z, int32_t first,
                         int32_t last) {
    for (int32_t y = ks_max(first, 0); y <= ks_min(last, KS_BRICK - 1); y++)
        ks_brick_reset_sample(planes, ks_brick_index(x, y, z));
}

static ks_span bricks_under(const ks_layout *layout, karst_box box) {
    const double brick = KS_BRICK * layout->cell;
    return (ks_span){{ks_floor(box.min.x / brick), INT32_MIN, ks_floor(box.min.z / brick)},
                     {ks_floor(box.max.x / brick), INT32_MAX, ks_floor(box.max.z / brick)}};
}

static bool clear_brick(void *user, ks_key key, const ks_block *block) {
    (void)block;
    const clearing *c = user;
    const ks_span samples = ks_brick_samples((ks_span){key, key});
    const double cell = c->layout->cell;
    if (is_far(c, ks_samples_box(samples, cell))) return true;
    ks_brick_planes planes;
    ks_brick_unpack(ks_hand_brick(c->draft, key), &planes);
    for (int32_t column = 0; column < KS_BRICK * KS_BRICK; column++) {
        const int32_t x = column % KS_BRICK, z = column / KS_BRICK;
        const double east = (samples.min.x + x) * cell, south = (samples.min.z + z) * cell;
        const double was = ks_surface_height(c->before, east, south);
        const double is = ks_surface_height(c->draft, east, south);
        if (fabs(is - was) < 0.5 * ks_step_m(c->layout)) continue;
        const int32_t first = ks_ceil((ks_fmin(was, is) - c->depth_m) / cell) - samples.min.y;
        const int32_t last = ks_floor((ks_fmax(was, is) + c->depth_m) / cell) - samples.min.y;
        reset_column(&planes, x, z, first, last);
    }
    return ks_hand_put(c->draft, key, &planes);
}

static bool clear_tile(void *user, ks_key tile, const ks_block *before, const ks_block *after) {
    const clearing *c = user;
    const ks_plane plane = ks_heights_plane(c->layout);
    const karst_box box =
        ks_rect_box(c->layout, ks_rect_grow(ks_tile_difference(&plane, tile, before, after), 2));
    return ks_tree_scan(c->bricks, bricks_under(c->layout, box), clear_brick, user) &&
           ks_spill_owned(c->draft, KARST_OWNER_BRICKS);
}

karst_result ks_clear_near_surface(const karst_snapshot *before, karst_snapshot *draft,
                                   double depth_m, karst_error *error) {
    if (!draft->trees[KS_BRICKS]) return KARST_OK;
    KS_TRY(ks_bounds_derive(before, draft, error));
    clearing c = {before, draft, ks_layout_of(draft), ks_tree_retain(draft->trees[KS_BRICKS]),
                  depth_m};
    const bool ok =
        ks_tree_diff(before->trees[KS_HEIGHTS], draft->trees[KS_HEIGHTS], clear_tile, &c);
    ks_tree_release(draft->context, c.bricks);
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}

typedef struct deleting {
    karst_snapshot *draft;
    karst_box box;
} deleting;

// Whether the landscape has ground, or a painted hole, within `reach_m` of a place.
static bool is_near_land(const karst_snapshot *snapshot, double x, double z, double reach_m) {
    const ks_layout *layout = ks_layout_of(snapshot);
    const ks_plane plane = ks_holes_plane(layout);
    for (int32_t corner = 0; corner < 4; corner++) {
        const karst_rect quad = ks_quad_at(layout, x + (corner & 1 ? reach_m : -reach_m),
                                           z + (corner & 2 ? reach_m : -reach_m));
        uint8_t hole = KS_HOLE_DELETED;
        if (ks_rect_holds(plane.extent, quad.x, quad.z))
            ks_plane_read(snapshot, &plane, quad, &hole);
        if (!(hole & KS_HOLE_DELETED)) return true;
    }
    return false;
}

// Samples on a wall stay, or a tunnel that ends there would be sealed by a skin.
static bool delete_brick(void *user, ks_key key, const ks_block *block) {
    (void)block;
    const deleting *d = user;
    const double cell = ks_layout_of(d->draft)->cell;
    ks_brick_planes planes;
    ks_brick_unpack(ks_hand_brick(d->draft, key), &planes);
    for (int32_t column = 0; column < KS_BRICK * KS_BRICK; column++) {
        const int32_t x = column % KS_BRICK, z = column / KS_BRICK;
        const karst_point at = {(key.x * KS_BRICK + x) * cell, 0.0, (key.z * KS_BRICK + z) * cell};
        if (ks_boxes_touch(d->box, (karst_box){at, at}) &&
            !is_near_land(d->draft, at.x, at.z, 0.5 * cell))
            reset_column(&planes, x, z, 0, KS_BRICK - 1);
    }
    return ks_hand_put(d->draft, key, &planes);
}

// A fill may overhang the rim, so at the rim what lies beyond goes too.
karst_result ks_clear_deleted(karst_snapshot *draft, karst_rect quads, karst_error *error) {
    const ks_layout *layout = ks_layout_of(draft);
    const karst_rect all = ks_quads_of(layout);
    const double far_m = KARST_MAX_CELLS * layout->cell;
    deleting d = {draft, ks_box_grow(ks_rect_box(layout, ks_corners_of(quads)), layout->cell)};
    if (quads.x == all.x) d.box.min.x = -far_m;
    if (quads.z == all.z) d.box.min.z = -far_m;
    if (quads.x + quads.width == all.x + all.width) d.box.max.x = far_m;
    if (quads.z + quads.height == all.z + all.height) d.box.max.z = far_m;
    const bool ok = ks_bulk_visit(draft, KS_BRICKS, bricks_under(layout, d.box), delete_brick, &d);
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}
