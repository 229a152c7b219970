// pager.c: keeps the pages that were used lately, by the second-chance method.
// Pages are spread over a few lists, each with its own lock. No lock is held while a file is read,
// so no thread waits for another's read: two that want the same page both read it.
#include <karst/paging.h>
#include <string.h>

#include "store/branch.h"

#define LISTS 16
#define MOST_HELD_SKIPS 64 // In one round of evicting, so that a held world costs no long search.

typedef struct list {
    ks_mutex mutex;
    ks_page *oldest, *newest;
    uint8_t apart[64];
} list;

typedef struct pager {
    ks_attachment attachment;
    _Atomic(ks_spill *) spill;
    atomic_size_t cap, bytes, hand;
    _Atomic(uint64_t) last_id, reads;
    ks_mutex held_mutex; // Taken after a list's, never before.
    ks_page_region *held;
    list lists[LISTS];
} pager;

static pager *pager_of(karst_context *context) {
    return (pager *)atomic_load_explicit(&context->slots[KS_SLOT_PAGER], memory_order_acquire);
}

static list *list_of(const ks_page *page) {
    return &pager_of(page->context)->lists[page->id % LISTS];
}

static void destroy(karst_context *context, ks_attachment *attachment) {
    pager *p = (pager *)attachment;
    ks_spill *spill = atomic_load(&p->spill);
    if (spill) spill->attachment.destroy(context, &spill->attachment);
    for (int32_t i = 0; i < LISTS; i++) ks_mutex_destroy(&p->lists[i].mutex);
    ks_mutex_destroy(&p->held_mutex);
    ks_free(context, p);
}

static ks_attachment *create(karst_context *context) {
    pager *p = ks_alloc_zero(context, KARST_OWNER_OTHER, 1, sizeof *p);
    if (!p) return NULL;
    p->attachment.destroy = destroy;
    ks_mutex_init(&p->held_mutex);
    for (int32_t i = 0; i < LISTS; i++) ks_mutex_init(&p->lists[i].mutex);
    return &p->attachment;
}

bool ks_summary_may_meet(const ks_summary *summary, ks_span keys) {
    keys = ks_span_meet(keys, summary->keys);
    if (ks_span_empty(keys)) return false;
    const int64_t count = (int64_t)keys.max.y - keys.min.y + 1;
    if (count >= 64) return true;
    const uint64_t run = ((uint64_t)1 << count) - 1;
    const int32_t first = keys.min.y & 63;
    return (summary->layers & (run << first | (first ? run >> (64 - first) : 0))) != 0;
}

// Held regions.

int32_t ks_page_region_spans(const ks_page_region *region, ks_channel channel,
                             const ks_span **spans) {
    switch (ks_channel_paging(channel)) {
    case KS_PAGED_TILES: *spans = &region->tiles; return 1;
    case KS_PAGED_SQUARES: *spans = &region->squares; return 1;
    case KS_PAGED_BOUNDS: *spans = region->bounds; return KS_BOUNDS_LEVELS;
    case KS_PAGED_COARSE: *spans = region->coarse; return KS_COARSE_LEVELS;
    case KS_PAGED_BRICKS:
        *spans = &region->bricks[channel > KS_BRICKS ? channel - KS_BRICKS : 0];
        return 1;
    default: *spans = NULL; return 0;
    }
}

bool ks_pager_holds(karst_context *context, ks_channel channel, ks_span keys) {
    pager *p = pager_of(context);
    bool held = false;
    ks_mutex_lock(&p->held_mutex);
    for (const ks_page_region *region = p->held; region && !held; region = region->next) {
        const ks_span *spans;
        const int32_t count = ks_page_region_spans(region, channel, &spans);
        for (int32_t i = 0; i < count; i++) held |= !ks_span_empty(ks_span_meet(spans[i], keys));
    }
    ks_mutex_unlock(&p->held_mutex);
    return held;
}

void ks_pager_hold(karst_context *context, ks_page_region *region) {
    pager *p = pager_of(context);
    ks_mutex_lock(&p->held_mutex);
    region->next = p->held;
    p->held = region;
    ks_mutex_unlock(&p->held_mutex);
}

void ks_pager_release(karst_context *context, ks_page_region *region) {
    pager *p = pager_of(context);
    ks_mutex_lock(&p->held_mutex);
    ks_page_region **link = &p->held;
    while (*link != region) link = &(*link)->next;
    *link = region->next;
    ks_mutex_unlock(&p->held_mutex);
}

// The lists. These three need the list's lock.

static void link_newest(list *l, ks_page *page) {
    page->older = l->newest;
    page->newer = NULL;
    *(l->newest ? &l->newest->newer : &l->oldest) = page;
    l->newest = page;
}

static void unlink_page(list *l, const ks_page *page) {
    *(page->older ? &page->older->newer : &l->oldest) = page->newer;
    *(page->newer ? &page->newer->older : &l->newest) = page->older;
}

// Gives the pager's reference to the branch, or NULL if it was not in memory.
static ks_tree *take_out(list *l, ks_page *page) {
    ks_tree *branch = atomic_exchange_explicit(&page->loaded, NULL, memory_order_relaxed);
    if (!branch) return NULL;
    unlink_page(l, page);
    atomic_fetch_sub(&pager_of(page->context)->bytes, ks_summary_weight(&page->summary));
    return branch;
}

// The rest of the cap is for pages that have been edited.
static bool is_over_cap(const pager *p) {
    const size_t cap = atomic_load(&p->cap);
    return atomic_load(&p->bytes) > cap - cap / 4;
}

static void evict(karst_context *context) {
    pager *p = pager_of(context);
    for (int32_t skips = 0, empty = 0;
         is_over_cap(p) && skips < MOST_HELD_SKIPS && empty < 4 * LISTS;) {
        list *l = &p->lists[atomic_fetch_add(&p->hand, 1) % LISTS];
        ks_tree *gone = NULL;
        ks_mutex_lock(&l->mutex);
        ks_page *page = l->oldest;
        empty = page ? 0 : empty + 1;
        const bool held =
            page && !page->used && ks_pager_holds(context, page->channel, page->summary.keys);
        if (page && (page->used || held)) {
            skips += held;
            page->used = false;
            unlink_page(l, page);
            link_newest(l, page);
        } else if (page) {
            gone = take_out(l, page);
        }
        ks_mutex_unlock(&l->mutex);
        ks_tree_release(context, gone);
    }
}

static void release_pin(karst_context *context, const void *branch) {
    ks_tree_release(context, branch);
}

bool ks_pager_start(karst_context *context, size_t cap_bytes, ks_spill *spill) {
    pager *p = ks_scopes_enable(context, release_pin)
                   ? (pager *)ks_context_attachment(context, KS_SLOT_PAGER, create)
                   : NULL;
    ks_spill *none = NULL;
    if (!p || !atomic_compare_exchange_strong(&p->spill, &none, spill))
        spill->attachment.destroy(context, &spill->attachment);
    if (!p) return false;
    atomic_store(&p->cap, cap_bytes);
    evict(context);
    return true;
}

ks_spill *ks_pager_spill(karst_context *context) {
    return atomic_load(&pager_of(context)->spill);
}

size_t ks_pager_cap(karst_context *context) {
    const pager *p = pager_of(context);
    return p ? atomic_load(&p->cap) : 0;
}

void karst_context_get_paging_stats(karst_context *context, karst_paging_stats *stats) {
    const pager *p = pager_of(context);
    karst_paging_stats full = {.size = sizeof full};
    if (p) {
        full.cap_bytes = atomic_load(&p->cap);
        full.page_bytes = atomic_load(&p->bytes);
        full.pages_read = atomic_load(&p->reads);
    }
    ks_struct_write(stats, &full, sizeof full);
}

// Stubs.

void ks_page_init(karst_context *context, ks_page *page, const ks_page *from) {
    page->summary = from->summary;
    page->source = from->source;
    page->channel = from->channel;
    page->is_directory = from->is_directory;
    memcpy(page->place, from->place, sizeof page->place);
    page->context = context;
    page->id = atomic_fetch_add(&pager_of(context)->last_id, 1) + 1;
    atomic_init(&page->loaded, NULL);
    page->source->keep(page->source);
}

void ks_stub_free(karst_context *context, const ks_tree *stub) {
    ks_page *page = page_of(stub);
    if (page->is_directory) {
        ks_tree_release(context, atomic_load(&page->loaded));
    } else {
        list *l = list_of(page);
        ks_mutex_lock(&l->mutex);
        ks_tree *branch = take_out(l, page);
        ks_mutex_unlock(&l->mutex);
        ks_tree_release(context, branch);
    }
    page->source->let_go(page->source, page);
    ks_free(context, stub);
}

// Gives one reference to the branch if it is in memory. Otherwise it files `read`, if there is one.
static ks_tree *use(ks_page *page, ks_tree *read) {
    list *l = list_of(page);
    ks_mutex_lock(&l->mutex);
    ks_tree *branch = atomic_load_explicit(&page->loaded, memory_order_relaxed);
    if (!branch && read) {
        branch = ks_tree_retain(read);
        atomic_store_explicit(&page->loaded, branch, memory_order_relaxed);
        atomic_fetch_add(&pager_of(page->context)->bytes, ks_summary_weight(&page->summary));
        link_newest(l, page);
    }
    page->used = true;
    ks_tree_retain(branch);
    ks_mutex_unlock(&l->mutex);
    return branch;
}

bool ks_page_refresh(const ks_page *page) {
    if (page->is_directory) return atomic_load(&page->loaded) != NULL;
    ks_tree *branch = use((ks_page *)page, NULL);
    ks_tree_release(page->context, branch);
    return branch != NULL;
}

static ks_tree *read_branch(const ks_page *page) {
    ks_borrower *borrower = ks_borrower_here(page->context);
    if (!borrower || ks_borrower_refused(borrower)) return NULL;
    atomic_fetch_add(&pager_of(page->context)->reads, 1);
    ks_tree *branch = NULL;
    karst_error error;
    if (page->source->load(page->source, page, &branch, &error) == KARST_OK) return branch;
    ks_read_failed(page->context, &error);
    return NULL;
}

static const ks_tree *open_directory(ks_page *page) {
    ks_tree *first = NULL, *read = read_branch(page);
    if (!read || atomic_compare_exchange_strong(&page->loaded, &first, read)) return read;
    ks_tree_release(page->context, read);
    return first;
}

static const ks_tree *pin_page(ks_page *page, ks_borrower *borrower) {
    karst_context *context = page->context;
    if (ks_borrower_refused(borrower)) return NULL;
    ks_tree *branch = use(page, NULL);
    if (!branch) {
        ks_tree *read = read_branch(page);
        if (!read) return NULL;
        branch = use(page, read);
        ks_tree_release(context, read);
        evict(context);
    }
    if (ks_pin_add(context, borrower, page->id, branch)) return branch;
    ks_tree_release(context, branch);
    karst_error error;
    (void)KS_NO_MEMORY(&error);
    ks_read_failed(context, &error);
    return NULL;
}

const ks_tree *ks_stub_open(const ks_tree *stub) {
    ks_page *page = page_of(stub);
    if (page->is_directory) {
        const ks_tree *branch = atomic_load_explicit(&page->loaded, memory_order_acquire);
        return branch ? branch : open_directory(page);
    }
    ks_borrower *borrower = ks_borrower_here(page->context);
    if (!borrower) return NULL;
    const ks_tree *pinned = ks_pin_find(borrower, page->id);
    return pinned ? pinned : pin_page(page, borrower);
}
