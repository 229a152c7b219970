// scratch.c: keeps idle scratch memory for the next job. There is never more of it than jobs have
// run at once.
#include "node/scratch.h"

typedef struct shelf {
    ks_attachment attachment;
    ks_mutex mutex;
    ks_scratch *idle;
} shelf;

static void destroy_shelf(karst_context *context, ks_attachment *attachment) {
    shelf *self = (shelf *)attachment;
    for (ks_scratch *next; self->idle; self->idle = next) {
        next = self->idle->next;
        ks_free(context, self->idle);
    }
    ks_mutex_destroy(&self->mutex);
    ks_free(context, self);
}

static ks_attachment *create_shelf(karst_context *context) {
    shelf *self = ks_alloc_zero(context, KARST_OWNER_SCRATCH, 1, sizeof *self);
    if (!self) return NULL;
    self->attachment.destroy = destroy_shelf;
    ks_mutex_init(&self->mutex);
    return &self->attachment;
}

// Tells threads apart, well enough for a hint, by where their stacks lie.
static uintptr_t thread_mark(const void *local) {
    return (uintptr_t)local >> 20;
}

ks_scratch *ks_scratch_take(karst_context *context) {
    shelf *self = (shelf *)ks_context_attachment(context, KS_SLOT_SCRATCH, create_shelf);
    if (!self) return NULL;
    ks_mutex_lock(&self->mutex);
    // The one that this thread had last is still in its core's cache.
    ks_scratch **link = &self->idle;
    while (*link && (*link)->thread != thread_mark(&self)) link = &(*link)->next;
    if (!*link) link = &self->idle;
    ks_scratch *scratch = *link;
    if (scratch) *link = scratch->next;
    ks_mutex_unlock(&self->mutex);
    if (scratch) return scratch;
    scratch = ks_alloc(context, KARST_OWNER_SCRATCH, 1, sizeof *scratch);
    if (scratch) ks_mesher_init(&scratch->mesher, context->simd);
    return scratch;
}

void ks_scratch_give(karst_context *context, ks_scratch *scratch) {
    if (!scratch) return;
    shelf *self = (shelf *)atomic_load(&context->slots[KS_SLOT_SCRATCH]);
    ks_mutex_lock(&self->mutex);
    scratch->thread = thread_mark(&self);
    scratch->next = self->idle;
    self->idle = scratch;
    ks_mutex_unlock(&self->mutex);
}

size_t ks_scratch_bytes(void) {
    return sizeof(ks_scratch);
}

void *ks_scratch_room(ks_scratch *scratch) {
    return scratch->room;
}
