// job_queue.c: builds a group's items on whatever threads there are.
// A job starts with an item of its own and then takes the most urgent that are left, so a group
// finishes without waiting for updates. Jobs that the host starts late find the queue still there.
#include "collide/cache.h"
#include "node/simplify.h"
#include "view/state.h"
#include "water/surface.h"

typedef struct runner {
    ks_job job;
    ks_job_queue *queue;
    uint64_t serial; // Of the group that `item` is in.
    size_t item;
    bool busy;
} runner;

struct ks_job_queue {
    karst_context *context;
    ks_mutex mutex; // Guards all below, and each item's progress.
    ks_signal finished;
    karst_view *view; // NULL once it is destroyed.
    bool open;
    uint64_t serial;
    size_t next, built; // No item before `next` waits; all before `built` are done.
    int32_t running, failed, in_flight, limit;
    karst_error failure; // Of the last item that failed.
    runner runners[];
};

// Keeps the mesh that the host has, if the new one is like it. Takes `mesh`, which may be NULL.
static void offer(karst_view *view, ks_group_item *item, int32_t slot, karst_mesh *mesh,
                  uint64_t hash) {
    item->make[slot] = false;
    if (hash == item->next.hashes[slot]) {
        item->renew[slot] = false;
        item->next.meshes[slot] = item->kept[slot];
        ks_buffer_give(&view->buffers, mesh);
        return;
    }
    item->made[slot] = mesh;
    item->next.hashes[slot] = hash;
}

static bool assemble(karst_view *view, ks_group_item *item, int32_t slot, ks_scratch *scratch) {
    if (!item->make[slot]) return true;
    if (item->same &&
        (slot == KS_DRAWN ? item->drawn_alike : item->kept[slot] && item->collided_alike)) {
        offer(view, item, slot, NULL, item->next.hashes[slot]);
        return true;
    }
    // Collision has plain arrays, and any others that let it share those that are drawn.
    const ks_surface *surface = item->next.surface;
    const bool is_exact = item->next.error_m == 0.0F;
    const ks_assembly collided = {.arrays = is_exact && view->def.arrays & KARST_ARRAYS_PLAIN
                                                ? view->def.arrays
                                                : KARST_ARRAYS_PLAIN,
                                  .solid = true};
    const ks_assembly how = slot == KS_DRAWN ? ks_view_assembly(view, &item->next) : collided;
    karst_mesh *mesh = NULL;
    const ks_scope scope = ks_scope_open(view->context); // It reads the tint.
    const bool made = !surface || ks_mesh_assemble(view->group.snapshot, surface, how, scratch,
                                                   &view->buffers, &mesh);
    if (!ks_scope_close(&scope) || !made) {
        if (made) ks_buffer_give(&view->buffers, mesh);
        return false;
    }
    if (mesh && slot == KS_COLLIDED && !is_exact &&
        !ks_mesh_simplify(view->context, mesh, item->next.error_m)) {
        ks_buffer_give(&view->buffers, mesh);
        return false;
    }
    const uint64_t hash = ks_mesh_hash(view->context, mesh);
    if (item->make[KS_COLLIDED] && is_exact && slot == KS_DRAWN && !how.neighbours &&
        how.arrays == collided.arrays && !(surface && surface->net.styles))
        offer(view, item, KS_COLLIDED, ks_buffer_share(mesh), hash);
    offer(view, item, slot, mesh, hash);
    return true;
}

static bool build_surface(const karst_view *view, ks_group_item *item, ks_scratch *scratch) {
    const ks_field field = ks_field_of(view->group.snapshot);
    const ks_surface *old = item->next.surface, *made;
    ks_build_times times = {0, 0, 0};
    const ks_scope scope = ks_scope_open(view->context);
    item->built = old ? ks_surface_patch(&field, old, item->changed, scratch, &made, &times)
                      : ks_surface_build(&field, ks_node_of_id(item->next.id),
                                         item->next.seams ? KS_BUILD_SEAMS : KS_BUILD_PLAIN,
                                         scratch, &made, &times);
    item->ns[KARST_TIMER_WINDOW] += times.window;
    item->ns[KARST_TIMER_FILTER] += times.filter;
    item->ns[KARST_TIMER_MESH] += times.mesh;
    if (!ks_scope_close(&scope) && item->built) {
        ks_surface_release(view->context, made);
        item->built = false;
    }
    if (!item->built) return false;
    item->same = old && made == old;
    item->next.surface = made;
    ks_surface_release(view->context, old);
    return true;
}

// A retry goes on from the step that failed.
static bool build_node(karst_view *view, ks_group_item *item, ks_scratch *scratch) {
    if (item->build && !item->built && !build_surface(view, item, scratch)) return false;
    item->collides |= item->make[KS_COLLIDED];
    const uint64_t start = ks_now_ns(view->context);
    if (!assemble(view, item, KS_DRAWN, scratch) || !assemble(view, item, KS_COLLIDED, scratch))
        return false;
    const uint64_t resolved = ks_now_ns(view->context);
    item->ns[KARST_TIMER_RESOLVE] += resolved - start;
    if (!item->collides) return true;
    const bool ok = ks_collider_offer(view->group.snapshot, ks_node_of_id(item->next.id),
                                      item->next.surface, item->same ? view->shown : NULL, scratch);
    item->ns[KARST_TIMER_COLLIDER] += ks_now_ns(view->context) - resolved;
    return ok;
}

static bool build_patch(karst_view *view, ks_group_item *item) {
    const uint64_t start = ks_now_ns(view->context);
    karst_water_mesh *mesh = NULL;
    const ks_scope scope = ks_scope_open(view->context);
    bool ok =
        ks_water_patch_build(view->water.snapshot, ks_water_patch_of_id(item->next.id), &mesh);
    if (!ks_scope_close(&scope) && ok) {
        ks_view_free_mesh(view, KARST_USE_WATER, mesh);
        ok = false;
    }
    item->made[KS_DRAWN] = ok ? mesh : NULL;
    item->next.leaf = item->made[KS_DRAWN] != NULL;
    item->ns[KARST_TIMER_MESH] += ks_now_ns(view->context) - start;
    return ok;
}

// The functions from here to ks_job_queue_create need the mutex held.

static ks_group_item *item_at(const ks_job_queue *queue, size_t index) {
    return &queue->view->group.items.items[index];
}

static bool next_waiting(ks_job_queue *queue, size_t *index) {
    if (!queue->open) return false;
    const size_t count = queue->view->group.job_count;
    while (queue->next < count && item_at(queue, queue->next)->progress != KS_WAITING)
        queue->next++;
    *index = queue->next;
    return queue->next < count;
}

static void run_item(ks_job_queue *queue, size_t index) {
    karst_view *view = queue->view;
    ks_group_item *item = item_at(queue, index);
    const bool water = (item->next.id & KS_WATER_PLACE) != 0;
    item->progress = KS_RUNNING;
    queue->running++;
    ks_mutex_unlock(&queue->mutex);
    const ks_scope scope = ks_scope_open(queue->context);
    ks_scratch *scratch = water ? NULL : ks_scratch_take(queue->context);
    const bool ok = water ? build_patch(view, item) : scratch && build_node(view, item, scratch);
    ks_scratch_give(queue->context, scratch);
    karst_error failure;
    ks_scope_end(&scope, ok ? KARST_OK : KS_NO_MEMORY(&failure), &failure);
    ks_mutex_lock(&queue->mutex);
    if (!ok) queue->failure = failure;
    item->progress = ok ? KS_DONE : KS_FAILED;
    queue->failed += !ok;
    if (--queue->running == 0) ks_signal_wake_all(&queue->finished);
}

// Releases the mutex.
static void leave(ks_job_queue *queue) {
    const bool last = !queue->view && !queue->in_flight;
    ks_mutex_unlock(&queue->mutex);
    if (!last) return;
    ks_signal_destroy(&queue->finished);
    ks_mutex_destroy(&queue->mutex);
    ks_free(queue->context, queue);
}

static void run_job(ks_job *job) {
    runner *self = (runner *)job;
    ks_job_queue *queue = self->queue;
    ks_mutex_lock(&queue->mutex);
    if (queue->open && self->serial == queue->serial &&
        item_at(queue, self->item)->progress == KS_RESERVED)
        run_item(queue, self->item);
    for (size_t index; next_waiting(queue, &index);) run_item(queue, index);
    self->busy = false;
    queue->in_flight--;
    leave(queue);
}

ks_job_queue *ks_job_queue_create(karst_view *view) {
    karst_context *context = view->context;
    // More jobs than the pool has threads would only wait in its queue.
    const int32_t limit = context->jobs.submit ? view->def.max_jobs
                                               : ks_min(view->def.max_jobs, context->threads - 1);
    ks_job_queue *queue = ks_alloc_zero(context, KARST_OWNER_OTHER, 1,
                                        sizeof *queue + (size_t)limit * sizeof(runner));
    if (!queue) return NULL;
    queue->context = context;
    queue->view = view;
    queue->limit = limit;
    ks_mutex_init(&queue->mutex);
    ks_signal_init(&queue->finished);
    return queue;
}

void ks_job_queue_destroy(ks_job_queue *queue) {
    ks_job_queue_close(queue);
    ks_mutex_lock(&queue->mutex);
    queue->view = NULL;
    leave(queue);
}

void ks_job_queue_open(ks_job_queue *queue) {
    ks_mutex_lock(&queue->mutex);
    queue->open = true;
    queue->serial++;
    queue->next = queue->built = 0;
    queue->failed = 0;
    ks_mutex_unlock(&queue->mutex);
}

void ks_job_queue_dispatch(ks_job_queue *queue) {
    for (int32_t i = 0; i < queue->limit; i++) {
        runner *r = &queue->runners[i];
        size_t index;
        ks_mutex_lock(&queue->mutex);
        const bool work = next_waiting(queue, &index), starts = work && !r->busy;
        if (starts) {
            *r = (runner){{.run = run_job}, queue, queue->serial, index, true};
            item_at(queue, index)->progress = KS_RESERVED;
            queue->in_flight++;
        }
        ks_mutex_unlock(&queue->mutex);
        if (starts) ks_job_start(queue->context, &r->job);
        if (!work) return;
    }
}

void ks_job_queue_help(ks_job_queue *queue, double budget_ms) {
    const uint64_t start = ks_now_ns(queue->context);
    ks_mutex_lock(&queue->mutex);
    for (size_t i = queue->built; queue->open && i < queue->view->group.job_count; i++) {
        const ks_progress progress = item_at(queue, i)->progress;
        if (progress != KS_WAITING && progress != KS_RESERVED) continue;
        run_item(queue, i);
        if ((double)(ks_now_ns(queue->context) - start) >= budget_ms * 1e6) break;
    }
    ks_mutex_unlock(&queue->mutex);
}

void ks_job_queue_wait(ks_job_queue *queue) {
    ks_mutex_lock(&queue->mutex);
    while (queue->running) ks_signal_wait(&queue->finished, &queue->mutex);
    ks_mutex_unlock(&queue->mutex);
}

void ks_job_queue_close(ks_job_queue *queue) {
    ks_mutex_lock(&queue->mutex);
    queue->open = false;
    ks_mutex_unlock(&queue->mutex);
    ks_job_queue_wait(queue);
}

karst_result ks_job_queue_retry(ks_job_queue *queue, karst_result result, karst_error *error) {
    ks_mutex_lock(&queue->mutex);
    const bool any = queue->open && queue->failed;
    for (size_t i = 0; any && i < queue->view->group.job_count; i++)
        if (item_at(queue, i)->progress == KS_FAILED) item_at(queue, i)->progress = KS_WAITING;
    if (any) {
        queue->next = 0;
        result = karst_error_set(error, queue->failure.code, "%s", queue->failure.message);
    }
    queue->failed = 0;
    ks_mutex_unlock(&queue->mutex);
    return result;
}

size_t ks_job_queue_built(ks_job_queue *queue) {
    ks_mutex_lock(&queue->mutex);
    while (queue->open && queue->built < queue->view->group.job_count &&
           item_at(queue, queue->built)->progress == KS_DONE)
        queue->built++;
    const size_t built = queue->built;
    ks_mutex_unlock(&queue->mutex);
    return built;
}

int32_t ks_job_queue_in_flight(ks_job_queue *queue) {
    ks_mutex_lock(&queue->mutex);
    const int32_t count = queue->in_flight;
    ks_mutex_unlock(&queue->mutex);
    return count;
}
