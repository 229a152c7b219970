// publish.c: hands a group's meshes to the host, switches, and releases the old ones.
// Planning has reserved all the room for this, so a switch cannot fail halfway.
#include "view/state.h"
#include "water/surface.h"

#define NEXT_GENERATION ((uint64_t)1 << 32) // A mesh id has its slot below, and counts reuse above.
#define SLOW_FRAMES 2
#define MIN_BATCH 4
#define FIRST_BATCH 64
#define MAX_BATCH 256
#define LARGE_GROUP 4096 // After a group of more places, its lists are freed and not kept.

void ks_view_free_mesh(karst_view *view, karst_mesh_use use, const void *mesh) {
    if (use == KARST_USE_WATER)
        ks_water_patch_free(view->context, mesh);
    else
        ks_buffer_give(&view->buffers, mesh);
}

static ks_handle *handle_of(const karst_view *view, karst_mesh_id id) {
    return &view->handles.items[karst_mesh_slot(id)];
}

static void free_arrays(karst_view *view, karst_mesh_id id) {
    ks_handle *handle = handle_of(view, id);
    ks_view_free_mesh(view, handle->use, handle->mesh);
    handle->mesh = NULL;
}

// Counts the time that the host took over the last event.
static void close_event(karst_view *view, uint64_t now) {
    if (!view->event_open) return;
    view->ns[view->event.kind == KARST_EVENT_SWITCH ? KARST_TIMER_SWITCH : KARST_TIMER_HAND_OVER] +=
        now - view->event_ns;
    view->frame_ns += now - view->event_ns;
    view->event_open = false;
}

void ks_view_start_frame(karst_view *view) {
    for (size_t i = 0; view->arrays_due && i < view->shown_ids.count; i++)
        free_arrays(view, view->shown_ids.items[i]);
    view->group.slow_frames += view->held_up || ks_view_stage(view) == KARST_STAGE_BUILDING;
    view->arrays_due = view->held_up = view->switched = false;
    ks_ids *releases = &view->releases;
    for (size_t i = 0; i < view->released; i++) {
        free_arrays(view, releases->items[i]);
        view->free_slots.items[view->free_slots.count++] = karst_mesh_slot(releases->items[i]);
    }
    for (size_t i = view->released; i < releases->count; i++)
        releases->items[i - view->released] = releases->items[i];
    releases->count -= view->released;
    view->released = 0;
    view->event_open = false;
    view->frame_ns = 0;
    view->frame_count = 0;
}

static void queue_release(karst_view *view, karst_mesh_id id) {
    handle_of(view, id)->unready = handle_of(view, id)->awaited = false;
    view->releases.items[view->releases.count++] = id;
}

void ks_view_drop_staged(karst_view *view, ks_entry *staged) {
    if (staged->meshes[KS_DRAWN]) queue_release(view, staged->meshes[KS_DRAWN]);
    ks_surface_release(view->context, staged->surface);
    *staged = (ks_entry){.id = staged->id};
}

void ks_view_await(karst_view *view, karst_mesh_id staged) {
    if (!staged) return;
    handle_of(view, staged)->awaited = handle_of(view, staged)->unready;
    view->group.unready[KS_DRAWN] += handle_of(view, staged)->awaited;
}

static void end_group(karst_view *view) {
    ks_group *group = &view->group;
    for (size_t i = 0; i < group->job_count; i++) {
        const ks_group_item *item = &group->items.items[i];
        for (int32_t timer = 0; timer < KS_TIMER_COUNT; timer++) view->ns[timer] += item->ns[timer];
        view->stats.nodes_built += item->build && item->progress == KS_DONE;
    }
    if (group->items.capacity > LARGE_GROUP) {
        ks_free(view->context, group->items.items);
        group->items.items = NULL;
        group->items.capacity = 0;
    }
    group->items.count = group->job_count = 0;
    karst_snapshot_release(group->snapshot);
    group->snapshot = NULL;
}

void ks_view_drop_group(karst_view *view) {
    if (!view->group.snapshot) return;
    ks_job_queue_close(view->queue);
    for (size_t i = 0; i < view->group.items.count; i++) {
        const ks_group_item *item = &view->group.items.items[i];
        ks_surface_release(view->context, item->next.surface);
        for (int32_t slot = 0; slot < KS_SLOTS; slot++) {
            ks_view_free_mesh(view, ks_use_of(item->next.id, slot), item->made[slot]);
            if (item->renew[slot] && item->next.meshes[slot])
                queue_release(view, item->next.meshes[slot]);
        }
    }
    end_group(view);
}

// If the place's other mesh is like this one and still has its arrays, both get those.
static bool share_arrays(karst_view *view, ks_group_item *item, int32_t slot) {
    const karst_mesh_id other = item->next.meshes[!slot];
    if (!other || item->next.hashes[KS_DRAWN] != item->next.hashes[KS_COLLIDED] ||
        !handle_of(view, other)->mesh)
        return false;
    void *shared = ks_buffer_share(handle_of(view, other)->mesh);
    ks_buffer_give(&view->buffers, item->made[slot]);
    item->made[slot] = shared;
    return true;
}

static void hand_over(karst_view *view, ks_group_item *item, int32_t slot) {
    const bool shared = share_arrays(view, item, slot);
    if (!view->free_slots.count) {
        view->free_slots.items[view->free_slots.count++] = (uint32_t)view->handles.count;
        view->handles.items[view->handles.count] = (ks_handle){.id = view->handles.count};
        view->handles.count++;
    }
    ks_handle *handle = &view->handles.items[view->free_slots.items[--view->free_slots.count]];
    *handle = (ks_handle){.id = handle->id + NEXT_GENERATION,
                          .mesh = item->made[slot],
                          .use = ks_use_of(item->next.id, slot),
                          .unready = view->def.wait_for_ready != 0,
                          .awaited = view->def.wait_for_ready && !item->staged};
    item->made[slot] = NULL;
    item->next.meshes[slot] = handle->id;
    view->group.unready[slot] += handle->awaited;
    view->event = (karst_event){.kind = KARST_EVENT_PREPARE, .use = handle->use, .id = handle->id};
    if (handle->use == KARST_USE_WATER) {
        view->event.water = handle->mesh;
        handle->triangles = view->event.water->index_count / 3;
    } else {
        view->event.mesh = handle->mesh;
        handle->triangles = view->event.mesh->index_count / 3;
        if (!shared) view->group.mesh_bytes += ks_mesh_bytes(view->event.mesh);
    }
    view->frame_count++;
}

// Collision comes first, since cooking takes a host longest.
static bool next_prepare(karst_view *view) {
    ks_group *group = &view->group;
    const size_t built = ks_job_queue_built(view->queue);
    const bool spent =
        view->frame_count && ((double)view->frame_ns >= view->def.hand_over_ms * 1e6 ||
                              view->frame_count == view->def.hand_over_count);
    for (int32_t slot = KS_SLOTS - 1; slot >= 0; slot--) {
        if (slot == KS_COLLIDED && view->hold == KARST_STAGE_MESHES_BUILT) continue;
        size_t *next = &group->handed[slot];
        while (*next < built && !group->items.items[*next].made[slot]) ++*next;
        view->held_up |= *next < built && spent;
        if (*next == built || spent) continue;
        hand_over(view, &group->items.items[(*next)++], slot);
        return true;
    }
    return false;
}

static bool is_ready(const karst_view *view, int32_t slot) {
    return view->group.handed[slot] == view->group.job_count && !view->group.unready[slot];
}

karst_stage ks_view_stage(const karst_view *view) {
    if (!view->group.snapshot) {
        const ks_water_queue *water = &view->water;
        const bool due = view->newest != view->shown || view->levels_due || view->anchors_due ||
                         view->marks.count || view->moves.count || water->patches.count ||
                         (water->snapshot && water->snapshot != view->newest);
        return due ? KARST_STAGE_DATA_CHANGED : KARST_STAGE_SHOWN;
    }
    if (ks_job_queue_built(view->queue) < view->group.job_count) return KARST_STAGE_BUILDING;
    const bool ready = is_ready(view, KS_DRAWN) && is_ready(view, KS_COLLIDED) &&
                       view->hold != KARST_STAGE_MESHES_BUILT;
    return ready ? KARST_STAGE_COLLISION_READY : KARST_STAGE_MESHES_BUILT;
}

static void swap_meshes(karst_view *view, karst_mesh_id old, karst_mesh_id next) {
    if (old) {
        view->hidden_ids.items[view->hidden_ids.count++] = old;
        view->stats.meshes--;
        view->stats.triangles -= handle_of(view, old)->triangles;
        queue_release(view, old);
    }
    if (next) {
        view->shown_ids.items[view->shown_ids.count++] = next;
        view->stats.meshes++;
        view->stats.triangles += handle_of(view, next)->triangles;
    }
}

static void stage_item(karst_view *view, const ks_group_item *item) {
    ks_map_entry *at = ks_map_find(&view->staged_at, item->next.id);
    if (at) {
        ks_view_drop_staged(view, &view->staged.items[at->number]);
    } else {
        at = ks_map_add(view->context, &view->staged_at, item->next.id);
        at->number = view->staged.count++;
    }
    view->staged.items[at->number] = item->next;
}

static void apply_item(karst_view *view, const ks_group_item *item) {
    const uint64_t id = item->next.id;
    ks_entry *entry = ks_view_entry(view, id);
    if (!entry) {
        ks_map_add(view->context, &view->entry_at, id)->number = view->entries.count;
        entry = &view->entries.items[view->entries.count++];
        *entry = (ks_entry){.id = id};
    }
    for (int32_t slot = 0; slot < KS_SLOTS; slot++)
        if (item->renew[slot]) swap_meshes(view, entry->meshes[slot], item->next.meshes[slot]);
    ks_surface_release(view->context, entry->surface);
    *entry = item->next;
    if (entry->leaf || entry->anchored) return;

    // Nothing is left there, so the last entry moves into the gap.
    *entry = view->entries.items[--view->entries.count];
    ks_map_find(&view->entry_at, entry->id)->number = (uint64_t)(entry - view->entries.items);
    ks_map_remove(&view->entry_at, id);
}

static void record_group(karst_view *view, uint64_t now) {
    ks_group *group = &view->group;
    karst_view_stats *stats = &view->stats;
    stats->groups_shown++;
    stats->group_nodes = group->job_count;
    stats->group_mesh_bytes = group->mesh_bytes;
    stats->group_delay_ns = group->edited_ns ? now + 1 - group->edited_ns : 0;
    stats->group_longest_job_ns = stats->group_jobs_ns = group->edited_ns = 0;
    for (size_t i = 0; i < group->job_count; i++) {
        uint64_t ns = 0;
        for (int32_t timer = 0; timer < KS_TIMER_COUNT; timer++)
            ns += group->items.items[i].ns[timer];
        stats->group_jobs_ns += ns;
        if (ns > stats->group_longest_job_ns) stats->group_longest_job_ns = ns;
    }
}

// An engine's cost for a mesh may come later, so a count that it has set is taken at its word.
static size_t largest_batch(const karst_view *view) {
    const int32_t count = ks_min(view->def.hand_over_count, MAX_BATCH);
    return (size_t)(count ? ks_min(MIN_BATCH * count, MAX_BATCH) : MAX_BATCH);
}

size_t ks_view_first_batch(const karst_view *view) {
    return largest_batch(view) < FIRST_BATCH ? largest_batch(view) : FIRST_BATCH;
}

// A dig or an anchor waits for the group in flight, so batches are kept to a few frames.
static void pace_levels(karst_view *view) {
    const ks_group *group = &view->group;
    size_t jobs = 0;
    for (size_t i = 0; i < group->job_count; i++) jobs += group->items.items[i].optional;
    if (jobs && group->slow_frames > SLOW_FRAMES)
        view->batch = group->job_count * SLOW_FRAMES / (size_t)group->slow_frames;
    else if (2 * jobs > view->batch && group->slow_frames < SLOW_FRAMES)
        view->batch *= 2;
    if (view->batch > largest_batch(view)) view->batch = largest_batch(view);
    if (view->batch < MIN_BATCH) view->batch = MIN_BATCH;
}

static void swap_lists(ks_ids *current, ks_ids *spare) {
    const ks_ids old = *current;
    *current = *spare;
    *spare = old;
    current->count = spare->count = 0;
}

static void clear_marks(karst_view *view, ks_map *marks) {
    if (marks->capacity > LARGE_GROUP / 2) ks_map_free(view->context, marks);
    ks_map_clear(marks);
}

// Ends the group's jobs, and puts aside what it made for a later switch.
static void finish_batch(karst_view *view) {
    const ks_group *group = &view->group;
    ks_job_queue_close(view->queue);
    for (size_t i = 0; i < group->job_count; i++)
        if (group->items.items[i].staged) stage_item(view, &group->items.items[i]);
    if (view->backlog.count) view->backlog_done = group->batch_end;
    ks_view_keep_water(view);
    pace_levels(view);
    view->switched = true;
}

static void show_water(karst_view *view) {
    for (size_t i = 0; i < view->water.waiting.count; i++)
        apply_item(view, &(ks_group_item){.next = view->water.waiting.items[i], .renew = {true}});
    ks_view_water_shown(view);
}

static void switch_group(karst_view *view, uint64_t now) {
    swap_lists(&view->shown_ids, &view->next_shown);
    swap_lists(&view->hidden_ids, &view->next_hidden);
    for (size_t i = 0; i < view->group.items.count; i++) {
        const ks_group_item *item = &view->group.items.items[i];
        if (!item->staged && !(item->next.id & KS_WATER_PLACE)) apply_item(view, item);
    }
    clear_marks(view, &view->marks);
    if (ks_view_water_is_whole(view)) show_water(view);
    if (view->group.moves) {
        clear_marks(view, &view->moves);
        view->splits.count = 0;
        view->moves_due = view->leapt_again = false;
    }
    karst_snapshot_release(view->shown);
    view->shown = karst_snapshot_retain(view->group.snapshot);
    record_group(view, now);
    view->arrays_due = !view->def.keep_arrays;
    end_group(view);
    view->event = (karst_event){.kind = KARST_EVENT_SWITCH,
                                .shown = view->shown_ids.items,
                                .shown_count = view->shown_ids.count,
                                .hidden = view->hidden_ids.items,
                                .hidden_count = view->hidden_ids.count};
#ifdef KS_VALIDATE
    KS_ASSERT(!ks_view_validate(view));
#endif
}

// The next batch, or an edit that came meanwhile, need not wait for the next update. If
// planning fails here, that update tries again and reports it.
static void start_next_group(karst_view *view, uint64_t now) {
    if ((view->newest == view->planned && !view->backlog.count) || !ks_has_workers(view->context))
        return;
    if (ks_view_plan(view)) ks_job_queue_dispatch(view->queue);
    view->ns[KARST_TIMER_SCHEDULING] += ks_now_ns(view->context) - now;
}

static bool next_release(karst_view *view) {
    if (view->released == view->releases.count) return false;
    const karst_mesh_id id = view->releases.items[view->released++];
    view->event =
        (karst_event){.kind = KARST_EVENT_RELEASE, .use = handle_of(view, id)->use, .id = id};
    return true;
}

// Makes the next event, if any is due: releases come first, then new meshes, then the switch.
static bool make_event(karst_view *view, uint64_t now) {
    if (next_release(view)) return true;
    if (!view->group.snapshot || view->switched || view->hold == KARST_STAGE_BUILDING) return false;
    if (next_prepare(view)) return true;
    if (ks_view_stage(view) != KARST_STAGE_COLLISION_READY) return false;
    if (view->hold == KARST_STAGE_COLLISION_READY) return false;
    finish_batch(view);

    // A group that only stages meshes ends without a switch.
    const bool shows = view->group.moves || view->marks.count || ks_view_water_is_whole(view) ||
                       view->group.snapshot != view->shown;
    if (shows)
        switch_group(view, now);
    else
        end_group(view);
    return shows;
}

const karst_event *karst_view_next_event(karst_view *view) {
    const uint64_t now = ks_now_ns(view->context);
    close_event(view, now);
    if (!make_event(view, now)) {
        if (view->switched && !view->group.snapshot) start_next_group(view, now);
        return NULL;
    }
    view->event_ns = now;
    view->event_open = true;
    return &view->event;
}

void karst_view_ready(karst_view *view, karst_mesh_id id) {
    if (karst_mesh_slot(id) >= view->handles.count) return;
    ks_handle *handle = handle_of(view, id);
    if (handle->id != id) return;
    view->group.unready[handle->use == KARST_USE_COLLIDE ? KS_COLLIDED : KS_DRAWN] -=
        handle->awaited;
    handle->unready = handle->awaited = false;
}

void karst_view_get_stats(const karst_view *view, karst_view_stats *stats) {
    karst_view_stats full = view->stats;
    full.data_version = view->newest ? view->newest->version : 0;
    full.shown_version = full.collision_version = view->shown ? view->shown->version : 0;
    full.stage = ks_view_stage(view);
    if (full.stage >= KARST_STAGE_MESHES_BUILT && is_ready(view, KS_COLLIDED) &&
        view->hold != KARST_STAGE_MESHES_BUILT)
        full.collision_version = view->group.snapshot->version;
    for (size_t i = view->group.snapshot ? ks_job_queue_built(view->queue) : 0; i-- > 0;)
        full.nodes_built += view->group.items.items[i].build;
    full.jobs_in_flight = ks_job_queue_in_flight(view->queue);
    full.scratch_bytes = ks_scratch_bytes();
    ks_struct_write(stats, &full, sizeof full);
}
