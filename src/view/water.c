// water.c: lets the water's stale patches into groups as there is room, so that no dig waits for
// them. They are all built from one snapshot, kept hidden, and shown in one switch: a tile passes
// between a lake's patch and that of its columns, so the two must never be of different ages.
#include "view/state.h"
#include "water/surface.h"

#define FIRST_ALLOWANCE 32
#define MOST_ALLOWANCE 256
#define RIDING_SHARE 8 // A group with an edit takes one in this many of the allowance.
#define MOST_PASSES 8  // Groups that go without, before one patch is taken whatever it costs.

static bool patch_changed(void *user, ks_key patch) {
    karst_view *view = user;
    ks_water_queue *queue = &view->water;
    const uint64_t id = ks_water_patch_id(patch);
    if (ks_map_find(&queue->queued, id)) return true;
    if (!KS_RESERVE(view->context, queue->patches, queue->patches.count + 1) ||
        !KS_RESERVE(view->context, queue->waiting, queue->patches.count + 1) ||
        !ks_map_add(view->context, &queue->queued, id))
        return false;
    queue->patches.items[queue->patches.count++] = id;
    return true;
}

static bool queue_all(karst_view *view) {
    for (size_t i = 0; i < view->entries.count; i++) {
        const uint64_t id = view->entries.items[i].id;
        if (id & KS_WATER_PLACE && !patch_changed(view, ks_water_patch_of_id(id))) return false;
    }
    return ks_water_patches_changed(NULL, view->newest, patch_changed, view);
}

bool ks_view_queue_water(karst_view *view) {
    ks_water_queue *queue = &view->water;
    if (!view->def.draw || !view->def.water || queue->waiting.count ||
        (queue->snapshot == view->newest && !view->misread))
        return true;
    const bool listed = view->misread ? queue_all(view)
                                      : ks_water_patches_changed(queue->snapshot, view->newest,
                                                                 patch_changed, view);
    if (!listed) return false;
    karst_snapshot_release(queue->snapshot);
    queue->snapshot = karst_snapshot_retain(view->newest);
    return true;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t allowance_of(const ks_water_queue *queue) {
    return queue->allowance ? queue->allowance : FIRST_ALLOWANCE;
}

size_t ks_view_water_room(const karst_view *view) {
    const ks_water_queue *queue = &view->water;
    const ks_group *group = &view->group;
    const size_t left = queue->patches.count - queue->waiting.count;
    if (!view->shown) return left;
    size_t room = allowance_of(queue) / (view->marks.count ? RIDING_SHARE : 1);

    // With a count for each frame, water gets what the ground leaves of its last one.
    const size_t each_frame = (size_t)view->def.hand_over_count;
    if (each_frame) {
        size_t meshes = 0;
        for (size_t i = 0; i < group->job_count; i++)
            for (int32_t slot = 0; slot < KS_SLOTS; slot++)
                meshes += group->items.items[i].make[slot];
        room =
            least(room, meshes && meshes % each_frame == 0 ? 0 : each_frame - meshes % each_frame);
    }
    return least(!room && queue->passes >= MOST_PASSES ? 1 : room, left);
}

void ks_view_keep_water(karst_view *view) {
    ks_water_queue *queue = &view->water;
    const ks_group *group = &view->group;
    const size_t taken = group->water_count;
    queue->passes = taken || !queue->patches.count ? 0 : queue->passes + 1;
    if (!taken) return;
    for (size_t i = 0; i < group->job_count; i++)
        if (group->items.items[i].next.id & KS_WATER_PLACE)
            queue->waiting.items[queue->waiting.count++] = group->items.items[i].next;

    // The next dig waits for the group in flight, so water alone is kept to one frame's worth.
    if (taken < group->job_count || !view->shown) return;
    if (group->slow_frames)
        queue->allowance = (taken + 1) / 2;
    else if (taken >= allowance_of(queue))
        queue->allowance = least(taken + (taken + 3) / 4, MOST_ALLOWANCE);
}

void ks_view_water_shown(karst_view *view) {
    ks_water_queue *queue = &view->water;
    for (size_t i = 0; i < queue->patches.count; i++)
        ks_map_remove(&queue->queued, queue->patches.items[i]);
    queue->patches.count = queue->waiting.count = 0;
}
