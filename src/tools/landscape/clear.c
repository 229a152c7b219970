// clear.c: forgets volume edits near a surface that moved, so that raising ground over a crater
// seals no bubble and lowering it leaves no arch afloat.
#include "field/brick.h"
#include "land/bounds.h"
#include "land/surface.h"
#include "tools/landscape/stroke.h"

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

static bool clear_brick(void *user, ks_key key, const ks_block *block) {
    const clearing *c = user;
    const ks_span samples = ks_brick_samples((ks_span){key, key});
    const double cell = c->layout->cell;
    if (is_far(c, ks_samples_box(samples, cell))) return true;
    ks_brick_planes planes;
    ks_brick_unpack(block, &planes);
    for (int32_t column = 0; column < KS_BRICK * KS_BRICK; column++) {
        const int32_t x = column % KS_BRICK, z = column / KS_BRICK;
        const double east = (samples.min.x + x) * cell, south = (samples.min.z + z) * cell;
        const double was = ks_surface_height(c->before, east, south);
        const double is = ks_surface_height(c->draft, east, south);
        if (fabs(is - was) < 0.5 * ks_step_m(c->layout)) continue;
        const int32_t first = ks_ceil((ks_fmin(was, is) - c->depth_m) / cell) - samples.min.y;
        const int32_t last = ks_floor((ks_fmax(was, is) + c->depth_m) / cell) - samples.min.y;
        for (int32_t y = ks_max(first, 0); y <= ks_min(last, KS_BRICK - 1); y++) {
            const int32_t at = ks_brick_index(x, y, z);
            planes.plane[KS_LO][at] = planes.plane[KS_MATERIAL][at] = 0;
            planes.plane[KS_HI][at] = 255;
        }
    }
    const ks_block *cleared;
    return ks_brick_pack(c->draft->context, &planes, &cleared) &&
           ks_put(c->draft, KS_BRICKS, key, cleared);
}

static bool clear_tile(void *user, ks_key tile, const ks_block *before, const ks_block *after) {
    const clearing *c = user;
    const ks_plane plane = ks_heights_plane(c->layout);
    const karst_box box =
        ks_rect_box(c->layout, ks_rect_grow(ks_tile_difference(&plane, tile, before, after), 2));
    const double brick = KS_BRICK * c->layout->cell;
    const ks_span keys = {{ks_floor(box.min.x / brick), INT32_MIN, ks_floor(box.min.z / brick)},
                          {ks_floor(box.max.x / brick), INT32_MAX, ks_floor(box.max.z / brick)}};
    return ks_tree_visit(c->bricks, keys, clear_brick, user);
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
