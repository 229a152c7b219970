// api_region.c: the public calls that ask about a box of a world, and read nothing of the rest.
#include <karst/paging.h>

#include "field/brick.h"
#include "field/region.h"
#include "land/bounds.h"
#include "store/bulk.h"
#include "world/world.h"

static karst_result check_box(karst_box box, karst_error *error) {
    if (!ks_box_empty(box)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT,
                   "box must be made of numbers, with min no greater than max");
}

typedef struct summing {
    const karst_snapshot *snapshot;
    const ks_stored *stored;
    karst_box box;
    uint64_t sum;
} summing;

static bool add_block(void *user, ks_key key, const ks_block *block) {
    summing *s = user;
    const ks_stored *stored = s->stored;
    if (ks_channel_paging(stored->channel) || !stored->extent ||
        ks_boxes_touch(s->box, stored->extent(s->snapshot, key, NULL, block)))
        s->sum += ks_hash_bytes(&key, sizeof key, ks_block_hash(block) + stored->tag);
    return true;
}

karst_result karst_snapshot_hash_in(const karst_snapshot *snapshot, karst_box box, uint64_t *hash,
                                    karst_error *error) {
    *hash = 0;
    KS_TRY(check_box(box, error));
    const ks_page_region region = ks_page_region_of(ks_layout_of(snapshot), box, 0.0);
    summing s = {snapshot, NULL, box, 0};
    ks_stored_cursor cursor = {ks_world_modules, 0};
    while ((s.stored = ks_stored_next(&cursor))) {
        // Layers, splines, rules and the like show only through what they have made.
        if (s.stored->kind == KARST_CHANGE_OTHER) continue;
        const ks_span *spans;
        const bool paged = ks_page_region_spans(&region, s.stored->channel, &spans) > 0;
        ks_tree_scan(snapshot->trees[s.stored->channel], paged ? *spans : ks_span_all(), add_block,
                     &s);
    }
    KS_TRY(ks_reads_check(snapshot->context, KARST_OK, error));
    *hash = s.sum;
    return KARST_OK;
}

// Those whose samples may show in a box.
static ks_span bricks_near(const ks_layout *layout, karst_box box) {
    box = ks_box_grow(box, (KS_MESH_REACH + 1) * layout->cell);
    const double per_brick = 1.0 / (KS_BRICK * layout->cell);
    const karst_point min = ks_scale(box.min, per_brick), max = ks_scale(box.max, per_brick);
    return (ks_span){{ks_floor(min.x), ks_floor(min.y), ks_floor(min.z)},
                     {ks_floor(max.x), ks_floor(max.y), ks_floor(max.z)}};
}

typedef struct listing {
    const karst_snapshot *snapshot;
    const ks_stored *stored;
    karst_change_fn *listener;
    void *user;
} listing;

static bool list_edit(void *user, ks_key key, const ks_block *block) {
    const listing *l = user;
    l->listener(l->user, &(karst_change){l->stored->extent(l->snapshot, key, NULL, block),
                                         l->snapshot->version, KARST_CHANGE_VOLUME});
    return true;
}

karst_result karst_snapshot_edits_in(const karst_snapshot *snapshot, karst_box box,
                                     karst_change_fn *listener, void *user, karst_error *error) {
    KS_TRY(check_box(box, error));
    if (!listener) return KS_FAIL(error, KARST_ERR_ARGUMENT, "listener is NULL");
    const ks_span keys = bricks_near(ks_layout_of(snapshot), box);
    listing l = {snapshot, NULL, listener, user};
    ks_stored_cursor cursor = {ks_world_modules, 0};
    while ((l.stored = ks_stored_next(&cursor)))
        if (l.stored->kind == KARST_CHANGE_VOLUME)
            ks_tree_scan(snapshot->trees[l.stored->channel], keys, list_edit, &l);
    return ks_reads_check(snapshot->context, KARST_OK, error);
}

karst_result karst_snapshot_lowest_in(const karst_snapshot *snapshot, karst_box box,
                                      double *lowest_m, karst_error *error) {
    *lowest_m = NAN;
    KS_TRY(check_box(box, error));
    const ks_layout *layout = ks_layout_of(snapshot);
    box.min.y = -HUGE_VAL, box.max.y = HUGE_VAL;
    const ks_span edits =
        ks_pages_summary(snapshot->trees[KS_BRICKS], bricks_near(layout, box)).keys;
    const double edits_m =
        ks_span_empty(edits) ? HUGE_VAL : (edits.min.y * KS_BRICK - 1) * layout->cell;
    const double land_m =
        ks_height_m(layout, ks_bounds_of(snapshot, layout, ks_box_rect(layout, box)).low);
    KS_TRY(ks_reads_check(snapshot->context, KARST_OK, error));
    *lowest_m = ks_fmin(land_m, edits_m);
    return KARST_OK;
}
