// stale.c: marks the places that read something which differs between two snapshots.
// Snapshots share what did not change, so this costs what the edit cost, and undo the same.
#include "land/tint.h"
#include "view/state.h"

#define MAX_BOXES 16

// A few boxes that hold many.
typedef struct box_list {
    karst_box items[MAX_BOXES];
    size_t count;
} box_list;

static double footprint(karst_box box) {
    return (box.max.x - box.min.x) + (box.max.z - box.min.z);
}

static void add_box(box_list *list, karst_box box) {
    size_t nearest = 0;
    double least = HUGE_VAL;
    for (size_t i = 0; i < list->count; i++) {
        const double gap = footprint(ks_box_join(list->items[i], box)) - footprint(list->items[i]) -
                           footprint(box);
        if (gap < least) nearest = i, least = gap;
    }
    if (least > 0.0 && list->count < MAX_BOXES)
        list->items[list->count++] = box;
    else
        list->items[nearest] = ks_box_join(list->items[nearest], box);
}

typedef struct search {
    karst_view *view;
    const ks_layout *layout;
    ks_plane plane;
    int32_t level;
    ks_span last[2];        // The nodes that were marked last, of this level and of the one below.
    box_list tiles, bricks; // Where the landscape changed, and volume edits.
} search;

// The nodes of this level, or of the one below, that read some of the samples.
static ks_span readers_of(ks_span samples, int32_t below) {
    const karst_node origin = {0, 0, 0, 0};
    return below ? ks_nodes_reading(samples, ks_node_parent_samples(origin), 4)
                 : ks_nodes_reading(samples, ks_node_samples(origin), 5);
}

static bool needs_no_mark(const search *s, ks_span samples, int32_t below) {
    if (below ? !s->level : s->level > KARST_MAX_LEVEL) return true;
    const ks_span nodes = readers_of(samples, below);
    return ks_span_holds(s->last[below], nodes.min) && ks_span_holds(s->last[below], nodes.max);
}

// A mark's box counts from the first sample that its node reads.
ks_span ks_mark_samples(uint64_t id, uint64_t mark) {
    const ks_key first = ks_node_samples(ks_node_of_id(id)).min;
    int32_t at[6];
    for (int32_t i = 0; i < 6; i++) at[i] = (uint8_t)(mark >> 8 * (i + 1));
    return (ks_span){{first.x + at[0], first.y + at[1], first.z + at[2]},
                     {first.x + at[3], first.y + at[4], first.z + at[5]}};
}

static bool mark_box(karst_view *view, karst_node node, ks_span samples) {
    ks_map_entry *mark = ks_map_add(view->context, &view->marks, ks_node_id(node));
    if (!mark) return false;
    const ks_span all = ks_node_samples(node);
    ks_span box = ks_span_meet(samples, all);
    if (mark->number & KS_STALE_BOX)
        box = ks_span_join(box, ks_mark_samples(mark->key, mark->number));
    const int32_t at[6] = {box.min.x - all.min.x, box.min.y - all.min.y, box.min.z - all.min.z,
                           box.max.x - all.min.x, box.max.y - all.min.y, box.max.z - all.min.z};
    mark->number = (mark->number & KS_STALE_ANY) | KS_STALE_BOX;
    for (int32_t i = 0; i < 6; i++) mark->number |= (uint64_t)at[i] << 8 * (i + 1);
    return true;
}

// Level 0, where players dig, notes which samples changed. Others are built anew.
static bool mark_nodes(search *s, ks_span samples, int32_t below) {
    if (needs_no_mark(s, samples, below)) return true;
    const ks_span nodes = readers_of(samples, below);
    if (s->level) s->last[below] = nodes;
    for (int32_t y = nodes.min.y; y <= nodes.max.y; y++) {
        for (int32_t z = nodes.min.z; z <= nodes.max.z; z++) {
            for (int32_t x = nodes.min.x; x <= nodes.max.x; x++) {
                const karst_node node = {x, y, z, s->level - below};
                const uint64_t id = ks_node_id(node);
                if (!ks_view_entry(s->view, id) && !ks_view_staged(s->view, id)) continue;
                if (!(s->level ? ks_view_mark(s->view, id, below ? KS_STALE_PARENT : KS_STALE_OWN)
                               : mark_box(s->view, node, samples)))
                    return false;
            }
        }
    }
    return true;
}

static bool brick_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    search *s = user;
    const ks_span whole = ks_brick_samples((ks_span){key, key});
    if (!s->level && s->view->def.draw) add_box(&s->bricks, ks_samples_box(whole, s->layout->cell));
    if (needs_no_mark(s, whole, 0) && needs_no_mark(s, whole, 1)) return true;
    const ks_span samples = ks_brick_difference(key, before, after);
    return mark_nodes(s, samples, 0) && mark_nodes(s, samples, 1);
}

static bool tile_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    search *s = user;
    const karst_rect rect = ks_tile_difference(&s->plane, key, before, after);
    const karst_box box =
        ks_rect_box(s->layout, ks_rect_grow(rect, s->plane.channel == KS_HEIGHTS ? 2 : 1));
    add_box(&s->tiles, box);
    return true;
}

// The grid under a window is one column wider, for the slopes.
static bool reads_tiles(const search *s, ks_span samples, int32_t level) {
    karst_box box = ks_samples_box(ks_span_grow(samples, 1), ks_cell_m(s->layout, level));
    for (size_t i = 0; i < s->tiles.count; i++)
        if (ks_boxes_touch(s->tiles.items[i], box)) return true;
    return false;
}

// The places that are shown, and then those that are staged.
static uint64_t place_at(const karst_view *view, size_t i) {
    return i < view->entries.count ? view->entries.items[i].id
                                   : view->staged.items[i - view->entries.count].id;
}

bool ks_view_mark_walls(karst_view *view, uint32_t walls) {
    const ks_layout *layout = ks_layout_of(view->planned);
    // The steps in the floor come with the first side that is seen.
    if (view->hidden == KS_WALL_ALL || (view->hidden ^ walls) == KS_WALL_ALL)
        walls |= KS_WALL_FLOOR;
    for (size_t i = 0; i < view->entries.count + view->staged.count; i++) {
        const uint64_t id = place_at(view, i);
        if (!(id & KS_WATER_PLACE) && ks_walls_near(layout, ks_node_of_id(id)) & walls &&
            !ks_view_mark(view, id, KS_STALE_OWN))
            return false;
    }
    return true;
}

static bool mark_readers_of_tiles(const search *s) {
    karst_view *view = s->view;
    for (size_t i = 0; i < view->entries.count + view->staged.count; i++) {
        const uint64_t id = place_at(view, i);
        if (id & KS_WATER_PLACE) continue;
        const karst_node node = ks_node_of_id(id);
        if (!reads_tiles(s, ks_node_parent_samples(node), node.level + 1))
            continue; // The wider one.
        if (!ks_view_mark(
                view, id,
                KS_STALE_PARENT |
                    (reads_tiles(s, ks_node_samples(node), node.level) ? KS_STALE_OWN : 0U)))
            return false;
    }
    return true;
}

bool ks_view_mark_stale(karst_view *view) {
    const karst_snapshot *before = view->planned, *after = view->newest;
    search s = {.view = view, .layout = ks_layout_of(after)};
    if (!before || view->misread || ks_channel_differs(before, after, KS_LAYOUT) ||
        ks_channel_differs(before, after, KS_MATERIALS) ||
        ks_channel_differs(before, after, KS_STRATA) ||
        ks_channel_differs(before, after, KS_ORES)) {
        add_box(&s.tiles, karst_box_all());
        view->anchors_due = true;
    } else {
        const ks_plane planes[] = {ks_heights_plane(s.layout), ks_weights_plane(s.layout, 0),
                                   ks_holes_plane(s.layout), ks_tint_plane(s.layout, 0)};
        for (size_t i = 0; i < KS_COUNT(planes); i++) {
            // Only the plain arrays have colours.
            if (planes[i].channel == KS_TINT && !(view->def.arrays & KARST_ARRAYS_PLAIN)) continue;
            s.plane = planes[i];
            ks_tree_diff(before->trees[s.plane.channel], after->trees[s.plane.channel],
                         tile_changed, &s);
        }
        // A view that only collides has no coarser levels, and no seams.
        for (const int32_t levels = view->def.draw ? KS_BRICK_LEVELS : 1; s.level < levels;
             s.level++) {
            s.last[0] = s.last[1] = ks_span_none();
            if (!ks_tree_diff(before->trees[KS_BRICKS + s.level], after->trees[KS_BRICKS + s.level],
                              brick_changed, &s))
                return false;
        }
    }
    if (s.tiles.count && !mark_readers_of_tiles(&s)) return false;
    if (s.tiles.count) ks_view_forget_reasons(view, s.tiles.items, s.tiles.count);
    for (size_t i = 0; i < s.bricks.count; i++) ks_view_recheck_reasons(view, s.bricks.items[i]);
    return true;
}
