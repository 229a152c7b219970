// plan.c: turns the marks into a group, and reserves all that its switch will need.
#include <stdlib.h>

#include "view/state.h"

#define UNEDITED 1e15 // Added to the rank of what is only changing its level.

// What a place is to become, and why it is stale.
typedef struct goal {
    bool leaf, anchored;
    ks_neighbours neighbours;
    uint64_t mark;
    float error_m;
} goal;

static uint32_t survey(const karst_view *view, const ks_field *field, const ks_entry *entry) {
    const karst_node node = ks_node_of_id(entry->id);
    const uint32_t found = entry->seams ? ks_leaf_survey(field, node)
                                        : ks_field_survey(field, node.level, ks_node_samples(node));
    // Level 0 may come to be collided with, and needs its walls for that.
    return node.level ? ks_without_hidden(field, node, view->hidden, found) : found;
}

// Takes the surface and the mesh of a staged entry that suits the item.
static bool adopt(const ks_entry *staged, ks_group_item *item) {
    ks_entry *next = &item->next;
    if (!staged || !next->leaf || !item->renew[KS_DRAWN] || staged->neighbours != next->neighbours)
        return false;
    const bool differs = staged->hashes[KS_DRAWN] != next->hashes[KS_DRAWN];
    if (differs && staged->hashes[KS_DRAWN] && !staged->meshes[KS_DRAWN])
        return false; // It was like the mesh then shown, which an edit has replaced since.
    next->surface = staged->surface;
    next->seams = staged->seams;
    item->adopts = item->renew[KS_DRAWN] = differs;
    next->hashes[KS_DRAWN] = staged->hashes[KS_DRAWN];
    return true;
}

static ks_group_item plan_node(const karst_view *view, const ks_field *field, const ks_entry *old,
                               goal to, const ks_entry *staged) {
    const karst_node node = ks_node_of_id(old->id);
    ks_group_item item = {.next = *old};
    ks_entry *next = &item.next;
    next->leaf = to.leaf;
    next->anchored = to.anchored;
    next->error_m = to.error_m;
    item.collided_alike = next->error_m == old->error_m;
    next->neighbours = to.neighbours;
    if (to.mark) next->seams = false;

    // Most nodes never lie beside a coarser one, so seams are built only when they first do.
    const bool beside_coarser = ks_any_coarser(next->neighbours),
               is_new = !old->leaf && !old->anchored;
    const bool changed = is_new || to.mark & (KS_STALE_OWN | KS_STALE_BOX),
               wanted = next->leaf || next->anchored;
    const bool rebuilt = wanted && (changed || (beside_coarser && !next->seams));

    // Which meshes that replaces, and whether the surface behind them must be built anew.
    item.renew[KS_DRAWN] =
        next->leaf != old->leaf || (next->leaf && (rebuilt || next->neighbours != old->neighbours));
    item.renew[KS_COLLIDED] =
        next->anchored != old->anchored || (next->anchored && (changed || !item.collided_alike));
    const bool adopted = adopt(staged, &item);
    if (rebuilt && !adopted) {
        next->seams = beside_coarser;
        const bool patched = old->surface && !beside_coarser && !(to.mark & KS_STALE_OWN);
        if (patched)
            item.changed = ks_mark_samples(old->id, to.mark);
        else
            next->surface = NULL;
        item.build = patched || survey(view, field, next);
    }
    if (!wanted) next->surface = NULL;

    // Whether it takes a job, and how soon: edits and anchors first, then by distance.
    const bool any = item.build || next->surface;
    item.make[KS_DRAWN] = any && item.renew[KS_DRAWN] && next->leaf && !adopted;
    item.make[KS_COLLIDED] = any && item.renew[KS_COLLIDED] && next->anchored;
    item.progress = item.make[KS_DRAWN] || item.make[KS_COLLIDED] ? KS_WAITING : KS_DONE;
    item.optional = !to.mark && !item.renew[KS_COLLIDED];

    // A mesh that only changes for its neighbours' sake may well come out the same.
    item.kept[KS_DRAWN] = old->meshes[KS_DRAWN];
    item.kept[KS_COLLIDED] = old->meshes[KS_COLLIDED];
    item.drawn_alike = old->leaf && old->neighbours == next->neighbours;
    if (item.progress == KS_DONE) return item;
    const double distance_m =
        ks_view_distance(view, field, node) * KS_NODE * ks_cell_m(field->layout, node.level);
    item.rank =
        (to.mark ? 0.0 : UNEDITED) + (next->anchored ? 0.0 : ks_fmin(distance_m, UNEDITED / 2.0));
    return item;
}

// With `moves` the place takes its part in the wanted cut, and else keeps the one that it has.
static goal goal_of(const karst_view *view, const ks_entry *old, bool moves) {
    const karst_node node = ks_node_of_id(old->id);
    const ks_map_entry *mark = ks_map_find(&view->marks, old->id);
    goal to = {old->leaf, ks_map_find(&view->anchored, old->id) != NULL, old->neighbours,
               mark ? mark->number : 0, ks_view_anchored_error(view, old->id)};
    if (!moves || !ks_map_find(&view->moves, old->id)) return to;
    to.leaf = ks_view_is_leaf(view, node);
    to.neighbours = to.leaf ? ks_cut_neighbours(&view->cut, node) : 0;
    return to;
}

static ks_group_item plan_patch(const ks_entry *old) {
    ks_group_item item = {.next = *old,
                          .build = true,
                          .renew = {true, false},
                          .progress = KS_WAITING,
                          .rank = UNEDITED / 2.0};
    item.next.leaf = true;
    return item;
}

static int compare_items(const void *left, const void *right) {
    const ks_group_item *a = left, *b = right;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    return a->next.id < b->next.id ? -1 : 1;
}

// Those that need a job are kept in front.
static void add_item(ks_group *group, const ks_group_item *item) {
    ks_group_item *items = group->items.items;
    const size_t last = group->items.count++;
    const size_t at = item->progress == KS_DONE ? last : group->job_count++;
    if (at != last) items[last] = items[at];
    items[at] = *item;
}

static ks_entry shown_at(const karst_view *view, uint64_t id) {
    const ks_entry *entry = ks_view_entry(view, id);
    return entry ? *entry : (ks_entry){.id = id};
}

static void add_place(karst_view *view, const ks_field *field, uint64_t id) {
    ks_group *group = &view->group;
    const ks_entry old = shown_at(view, id);
    const ks_group_item item = plan_node(view, field, &old, goal_of(view, &old, group->moves),
                                         group->moves ? ks_view_staged(view, id) : NULL);
    const ks_entry *next = &item.next;
    if (item.renew[KS_DRAWN] || item.renew[KS_COLLIDED] || next->seams != old.seams ||
        next->leaf != old.leaf || next->neighbours != old.neighbours)
        add_item(group, &item);
}

// Only what is drawn is staged. A mesh that is like the one shown is noted, and not handed over.
static void add_staged(karst_view *view, const ks_field *field, uint64_t id) {
    ks_entry old = shown_at(view, id);
    goal to = goal_of(view, &old, true);
    old.anchored = to.anchored = false;
    old.meshes[KS_DRAWN] = old.meshes[KS_COLLIDED] = 0;
    ks_group_item item = plan_node(view, field, &old, to, NULL);
    item.staged = item.optional = true;
    item.rank = UNEDITED + (double)view->group.batch_end;
    if (item.progress == KS_WAITING) add_item(&view->group, &item);
}

// Lists what is marked, and with it either all of the moves or the next batch of the backlog.
static bool list_items(karst_view *view, bool moves) {
    ks_group *group = &view->group;
    const ks_field field = ks_field_of(view->planned);
    const size_t left = view->backlog.count - view->backlog_done, batch = moves ? 0
                                                                          : left < view->batch
                                                                              ? left
                                                                              : view->batch;
    group->items.count = group->job_count = 0;
    group->moves = moves;
    if (!KS_RESERVE(view->context, group->items,
                    view->marks.count + (moves ? view->moves.count : batch)))
        return false;
    for (size_t i = 0; i < view->marks.capacity; i++)
        if (view->marks.entries[i].key) add_place(view, &field, view->marks.entries[i].key);
    for (size_t i = 0; moves && view->moves.count && i < view->moves.capacity; i++) {
        const uint64_t id = view->moves.entries[i].key;
        if (id && !ks_map_find(&view->marks, id)) add_place(view, &field, id);
    }
    for (group->batch_end = view->backlog_done; group->batch_end < view->backlog_done + batch;)
        add_staged(view, &field, view->backlog.items[group->batch_end++]);
    if (group->job_count)
        qsort(group->items.items, group->job_count, sizeof(ks_group_item), compare_items);
    return true;
}

// If the listed items are more than the host takes in a few frames, they become the backlog.
static bool fill_backlog(karst_view *view) {
    const ks_group *group = &view->group;
    size_t count = 0;
    for (size_t i = 0; i < group->job_count; i++) count += group->items.items[i].optional;
    if (count <= view->batch) return true;
    if (!KS_RESERVE(view->context, view->backlog, count)) return false;
    for (size_t i = 0; i < group->job_count; i++) {
        const ks_group_item *item = &group->items.items[i];
        if (item->optional) view->backlog.items[view->backlog.count++] = item->next.id;
    }
    return true;
}

static bool list_group(karst_view *view) {
    if (view->moves_due || !view->shown) return list_items(view, true);
    if (view->leaping) return list_items(view, false);
    if (!view->backlog.count) {
        if (!list_items(view, true) || !fill_backlog(view)) return false;
        if (!view->backlog.count) return true;
    }
    return list_items(view, view->backlog.count - view->backlog_done <= view->batch);
}

static bool add_water(karst_view *view) {
    ks_group *group = &view->group;
    group->water_count = ks_view_water_room(view);
    if (!group->water_count) return true;
    if (!KS_RESERVE(view->context, group->items, group->items.count + group->water_count))
        return false;
    for (size_t i = 0; i < group->water_count; i++) {
        const ks_entry old =
            shown_at(view, view->water.patches.items[view->water.waiting.count + i]);
        const ks_group_item item = plan_patch(&old);
        add_item(group, &item);
    }
    qsort(group->items.items, group->job_count, sizeof(ks_group_item), compare_items);
    return true;
}

static bool reserve_switch(karst_view *view) {
    karst_context *context = view->context;
    const size_t water = view->water.waiting.count;
    const size_t items = view->group.items.count + water, made = KS_SLOTS * view->group.job_count;
    const size_t handles = view->handles.count + made,
                 batch = view->group.batch_end - view->backlog_done;
    // Each living mesh can be hidden and released at most once.
    return KS_RESERVE(context, view->entries, view->entries.count + items) &&
           ks_map_reserve(context, &view->entry_at, view->entries.count + items) &&
           KS_RESERVE(context, view->staged, view->staged.count + batch) &&
           ks_map_reserve(context, &view->staged_at, view->staged.count + batch) &&
           KS_RESERVE(context, view->handles, handles) &&
           KS_RESERVE(context, view->free_slots, handles) &&
           KS_RESERVE(context, view->releases, handles) &&
           KS_RESERVE(context, view->next_shown, made + view->staged.count + water) &&
           KS_RESERVE(context, view->next_hidden, handles);
}

static bool take_newest(karst_view *view) {
    if (view->planned == view->newest && !view->misread) return true;
    if (!view->planned && view->def.draw && !ks_view_start_cut(view)) return false;
    if (!ks_view_mark_stale(view)) return false;
    view->misread = false;
    karst_snapshot_release(view->planned);
    view->planned = karst_snapshot_retain(view->newest);
    view->group.edited_ns = view->group.edited_ns ? view->group.edited_ns : view->newest_since_ns;
    const ks_field field = ks_field_of(view->planned);
    view->coarsest = ks_coarsest_level(&field);
    return true;
}

static void drop_stale_staged(karst_view *view) {
    for (size_t i = 0; view->staged.count && i < view->marks.capacity; i++) {
        const ks_map_entry mark = view->marks.entries[i];
        ks_entry *staged = mark.key && mark.number ? ks_view_staged(view, mark.key) : NULL;
        if (staged) ks_view_drop_staged(view, staged);
    }
}

// Nothing here can fail. The items take their references, and the meshes that they adopt.
static void open_group(karst_view *view) {
    ks_group *group = &view->group;
    for (int32_t slot = 0; slot < KS_SLOTS; slot++) group->handed[slot] = group->unready[slot] = 0;
    for (size_t i = 0; i < group->items.count; i++) {
        ks_group_item *item = &group->items.items[i];
        ks_surface_retain(item->next.surface);
        for (int32_t slot = 0; slot < KS_SLOTS; slot++) {
            if (!item->renew[slot]) continue;
            item->next.meshes[slot] = 0;
            if (!item->make[slot] && !(item->adopts && slot == KS_DRAWN))
                item->next.hashes[slot] = 0;
        }
        if (!item->adopts) continue;
        ks_entry *staged = ks_view_staged(view, item->next.id);
        item->next.meshes[KS_DRAWN] = staged->meshes[KS_DRAWN];
        staged->meshes[KS_DRAWN] = 0;
        ks_view_await(view, item->next.meshes[KS_DRAWN]);
    }
    if (group->moves) {
        for (size_t i = 0; i < view->staged.count; i++)
            ks_view_drop_staged(view, &view->staged.items[i]);
        view->staged.count = view->backlog.count = view->backlog_done = 0;
        ks_map_clear(&view->staged_at);
    }
    group->snapshot = karst_snapshot_retain(view->planned);
    group->mesh_bytes = 0;
    group->slow_frames = 0;
    ks_job_queue_open(view->queue);
}

bool ks_view_plan(karst_view *view) {
    ks_group *group = &view->group;
    if (group->snapshot || view->hold == KARST_STAGE_DATA_CHANGED) return true;

    // While meshes are staged the cut stands still, but for splits that an edit cannot do without.
    const bool staging = view->backlog.count > 0, edited = view->planned != view->newest;
    if (!ks_view_queue_water(view) || !take_newest(view) || !ks_view_choose_anchored(view) ||
        !ks_view_choose_walls(view))
        return false;
    view->urgent_due |= edited;
    if ((!staging || view->urgent_due) && !ks_view_choose_levels(view, !staging)) return false;
    view->urgent_due = false;
    if (!view->marks.count && !view->water.patches.count && view->planned == view->shown &&
        (!view->moves.count || (view->leaping && !view->moves_due)))
        return true;
    drop_stale_staged(view);
    if (!list_group(view) || !add_water(view) || !reserve_switch(view)) {
        group->items.count = group->job_count = 0;
        return false;
    }
    open_group(view);
    return true;
}
