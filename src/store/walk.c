// walk.c: goes through the blocks of a tree, or through those in which two trees differ. What a
// stub's summary can answer is answered without reading its page.
#include "store/branch.h"

// Which of a branch's four slots on one axis meet [min, max], as four bits.
static uint32_t slots_within(uint32_t base, uint32_t shift, uint32_t min, uint32_t max) {
    if (max < base) return 0;
    const uint32_t first = min > base ? (min - base) >> shift : 0, last = (max - base) >> shift;
    return first > 3 ? 0 : (15U << first) & (last > 3 ? 15U : (2U << last) - 1);
}

// The children that meet a span.
static inline uint64_t mask_within(const ks_tree *branch, path min, path max) {
    const uint64_t x = slots_within(branch->base.x, branch->shift, min.x, max.x);
    const uint64_t y = slots_within(branch->base.y, branch->shift, min.y, max.y);
    const uint64_t z = slots_within(branch->base.z, branch->shift, min.z, max.z);
    const uint64_t rows = (z & 1) | (z & 2) << 3 | (z & 4) << 6 | (z & 8) << 9;
    const uint64_t layers = (y & 1) | (y & 2) << 15 | (y & 4) << 30 | (y & 8) << 45;
    return branch->mask & (x * rows * layers);
}

static void prefetch_bytes(const void *first, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 64) KS_PREFETCH((const char *)first + at);
}

typedef struct walk {
    ks_span keys;
    path min, max;
    ks_visit_fn *visit;
    void *user;
    bool lets_go; // Of each page when it has been walked.
    // Sees each stub first, if not NULL. True if its page need not be read; it may set `stopped`.
    bool (*skim)(struct walk *w, const ks_page *page);
    bool stopped;
} walk;

static bool visit_within(const ks_tree *branch, walk *w);

static bool visit_stub(const ks_tree *stub, walk *w) {
    const ks_page *page = page_of(stub);
    if (!ks_summary_may_meet(&page->summary, w->keys)) return true;
    if (w->skim && w->skim(w, page)) return !w->stopped;
    const ks_scope scope = w->lets_go ? ks_scope_open(page->context) : (ks_scope){0};
    const ks_tree *branch = ks_stub_open(stub);
    const bool goes_on = !branch || visit_within(branch, w);
    ks_scope_close(&scope);
    return goes_on;
}

static bool visit_within(const ks_tree *branch, walk *w) {
    if (is_stub(branch)) return visit_stub(branch, w);
    // The children are listed first, so that they are all on their way while the first is used.
    const void *children[64];
    const uint64_t wanted = mask_within(branch, w->min, w->max);
    int32_t count = 0, rank = 0, previous = -2;
    for (uint64_t left = wanted; left; left &= left - 1) {
        const int32_t slot = ks_lowest_bit(left);
        rank = slot == previous + 1 ? rank + 1 : rank_of(branch, (uint64_t)1 << slot);
        previous = slot;
        children[count++] = branch->children[rank];
        prefetch_bytes(branch->children[rank], branch->shift ? branch_bytes(32) : 1);
    }
    uint64_t left = wanted;
    for (int32_t i = 0; i < count; i++, left &= left - 1)
        if (!(branch->shift
                  ? visit_within(children[i], w)
                  : w->visit(w->user, child_key(branch, ks_lowest_bit(left)), children[i])))
            return false;
    return true;
}

static inline bool run(const ks_tree *tree, walk w) {
    if (!tree || ks_span_empty(w.keys)) return true;
    w.min = path_of(w.keys.min);
    w.max = path_of(w.keys.max);
    return visit_within(tree, &w);
}

bool ks_tree_visit(const ks_tree *tree, ks_span keys, ks_visit_fn *visit, void *user) {
    return run(tree, (walk){.keys = keys, .visit = visit, .user = user});
}

bool ks_tree_scan(const ks_tree *tree, ks_span keys, ks_visit_fn *visit, void *user) {
    return run(tree, (walk){.keys = keys, .visit = visit, .user = user, .lets_go = true});
}

static bool holds_span(ks_span outer, ks_span inner) {
    return ks_span_holds(outer, inner.min) && ks_span_holds(outer, inner.max);
}

static bool stop(void *user, ks_key key, const ks_block *block) {
    (void)user, (void)key, (void)block;
    return false;
}

// Whether the walk takes all of a page's x and z, and its summary tells its layers apart. Only
// pages that may meet the walk are skimmed, so it then has a key in the walk.
static bool is_summed_up(const walk *w, const ks_page *page) {
    ks_span keys = page->summary.keys;
    if ((int64_t)keys.max.y - keys.min.y >= 64) return holds_span(w->keys, keys);
    keys.min.y = keys.max.y = w->keys.min.y;
    return holds_span(w->keys, keys);
}

static bool stop_at_page(walk *w, const ks_page *page) {
    w->stopped = is_summed_up(w, page);
    return w->stopped;
}

bool ks_tree_any(const ks_tree *tree, ks_span keys) {
    return !run(tree, (walk){.keys = keys, .visit = stop, .lets_go = true, .skim = stop_at_page});
}

static bool mark_layer(void *found, ks_key key, const ks_block *block) {
    (void)block;
    ((uint64_t *)found)[key.y >> 6] |= (uint64_t)1 << (key.y & 63);
    return true;
}

static bool mark_layers_of_page(walk *w, const ks_page *page) {
    const ks_span keys = page->summary.keys;
    if ((int64_t)keys.max.y - keys.min.y >= 64 || !is_summed_up(w, page)) return false;
    for (int32_t y = ks_max(keys.min.y, w->keys.min.y); y <= ks_min(keys.max.y, w->keys.max.y); y++)
        if (page->summary.layers >> (y & 63) & 1) mark_layer(w->user, (ks_key){0, y, 0}, NULL);
    return true;
}

void ks_tree_layers(const ks_tree *tree, ks_span keys, uint64_t *found) {
    run(tree, (walk){.keys = keys,
                     .visit = mark_layer,
                     .user = found,
                     .lets_go = true,
                     .skim = mark_layers_of_page});
}

static bool touch(void *user, ks_key key, const ks_block *block) {
    (void)user, (void)key, (void)block;
    return true;
}

static bool fetch_page(walk *w, const ks_page *page) {
    if (ks_page_refresh(page)) return !page->is_directory;
    w->stopped = atomic_fetch_sub((atomic_int *)w->user, 1) <= 0;
    return w->stopped;
}

bool ks_tree_fetch(const ks_tree *tree, ks_span keys, atomic_int *reads) {
    return run(
        tree,
        (walk){.keys = keys, .visit = touch, .user = reads, .lets_go = true, .skim = fetch_page});
}

#define MOST_WARMED 96 // Branches.

void ks_trees_prefetch(ks_tree *const *trees, const ks_span *spans, int32_t count,
                       size_t block_bytes) {
    struct {
        const ks_tree *branch;
        const ks_span *span;
    } queue[MOST_WARMED];
    int32_t end = 0;
    for (int32_t i = 0; i < count && end < MOST_WARMED; i++)
        if (trees[i]) queue[end].branch = trees[i], queue[end++].span = &spans[i];

    // Breadth first, so that a branch is on its way while those of the other trees are read.
    for (int32_t i = 0; i < end; i++) {
        const ks_tree *branch = queue[i].branch;
        const ks_span *span = queue[i].span;
        // A stub has no children, so no page is read.
        const uint64_t wanted = mask_within(branch, path_of(span->min), path_of(span->max));
        for (uint64_t left = wanted; left; left &= left - 1) {
            const void *child = child_at(branch, left & (0 - left));
            prefetch_bytes(child, branch->shift ? branch_bytes(32) : block_bytes);
            if (branch->shift && end < MOST_WARMED)
                queue[end].branch = child, queue[end++].span = span;
        }
    }

    // Copying a branch counts a reference in each child. The wider branches are warm already.
    for (int32_t i = 0; i < end; i++) {
        const ks_tree *branch = queue[i].branch;
        const int32_t children = branch->shift <= 2 ? ks_popcount(branch->mask) : 0;
        for (int32_t k = 0; k < children; k++) KS_PREFETCH(branch->children[k]);
    }
}

// Two trees seen through the slots of one branch, `top`, which is the wider of them. The
// narrower one counts as the only child of a branch like it.
typedef struct pairing {
    const ks_tree *top, *sides[2];
    uint64_t masks[2];
} pairing;

// False if neither lies inside the other.
static bool pair_up(const ks_tree *a, const ks_tree *b, pairing *pair) {
    *pair = (pairing){!b || (a && a->shift >= b->shift) ? a : b, {a, b}, {0, 0}};
    for (int32_t i = 0; i < 2; i++) {
        const ks_tree *side = pair->sides[i];
        if (!side) continue;
        if (!covers(pair->top, side->base)) return false;
        pair->masks[i] =
            side->shift == pair->top->shift ? side->mask : bit_of(pair->top, side->base);
    }
    return true;
}

static const void *paired_child(const pairing *pair, int32_t side, uint64_t bit) {
    const ks_tree *tree = pair->sides[side];
    if (!tree || !(pair->masks[side] & bit)) return NULL;
    return tree->shift == pair->top->shift ? child_at(tree, bit) : tree;
}

// The slots in which the sides may differ. An edit's copy of a full branch differs in one or two.
static uint64_t slots_apart(const pairing *pair) {
    const ks_tree *a = pair->sides[0], *b = pair->sides[1];
    const uint64_t either = pair->masks[0] | pair->masks[1];
    if (!a || !b || a->shift != b->shift || a->mask != b->mask) return either;
    uint64_t apart = 0;
    int32_t i = 0;
    for (uint64_t left = either; left; left &= left - 1, i++)
        if (a->children[i] != b->children[i]) apart |= left & (0 - left);
    return apart;
}

static bool known_equal(const ks_tree *a, const ks_tree *b) {
    if (a == b) return true;
    const uint64_t hash = ks_tree_known_hash(a);
    return hash && hash == ks_tree_known_hash(b);
}

// Whether a stub has to be read before it can be paired: a narrower one is still one child.
static bool is_in_the_way(const ks_tree *tree, const ks_tree *other) {
    return tree && is_stub(tree) && (!other || other->shift <= tree->shift);
}

static bool diff_stub(const ks_tree *before, const ks_tree *after, bool first, ks_differ_fn *differ,
                      void *user) {
    const ks_tree *stub = first ? before : after;
    const ks_scope scope = ks_scope_open(page_of(stub)->context);
    const ks_tree *branch = ks_stub_open(stub);
    const bool goes_on =
        branch && ks_tree_diff(first ? branch : before, first ? after : branch, differ, user);
    ks_scope_close(&scope);
    return goes_on;
}

bool ks_tree_diff(const ks_tree *before, const ks_tree *after, ks_differ_fn *differ, void *user) {
    if (known_equal(before, after)) return true;
    if (is_in_the_way(before, after)) return diff_stub(before, after, true, differ, user);
    if (is_in_the_way(after, before)) return diff_stub(before, after, false, differ, user);
    pairing pair;
    if (!pair_up(before, after, &pair))
        return ks_tree_diff(before, NULL, differ, user) && ks_tree_diff(NULL, after, differ, user);
    for (uint64_t left = slots_apart(&pair); left; left &= left - 1) {
        const int32_t slot = ks_lowest_bit(left);
        const void *a = paired_child(&pair, 0, (uint64_t)1 << slot);
        const void *b = paired_child(&pair, 1, (uint64_t)1 << slot);
        if (a == b) continue;
        if (!(pair.top->shift
                  ? ks_tree_diff(a, b, differ, user)
                  : ks_block_equal(a, b) || differ(user, child_key(pair.top, slot), a, b)))
            return false;
    }
    return true;
}

size_t ks_tree_bytes_apart(const ks_tree *tree, const ks_tree *other) {
    if (!tree || tree == other || is_stub(tree)) return 0;
    if (other && is_stub(other) && other->shift >= tree->shift) other = NULL;
    pairing pair;
    if (!pair_up(tree, other, &pair)) return ks_tree_bytes_apart(tree, NULL);
    size_t bytes = pair.top == tree ? branch_bytes(tree->capacity) : 0;
    for (uint64_t left = pair.masks[0] & slots_apart(&pair); left; left &= left - 1) {
        const uint64_t bit = left & (0 - left);
        const void *a = paired_child(&pair, 0, bit), *b = paired_child(&pair, 1, bit);
        if (!a || a == b) continue;
        bytes += pair.top->shift ? ks_tree_bytes_apart(a, b)
                                 : sizeof(ks_block) + ((const ks_block *)a)->size;
    }
    return bytes;
}

static void widen(const ks_tree *branch, ks_span *bounds) {
    if (is_stub(branch)) {
        *bounds = ks_span_join(*bounds, page_of(branch)->summary.keys);
        return;
    }
    const ks_span reach = {child_key(branch, 0), child_key(branch, 63)};
    const int32_t extra = (int32_t)((1U << branch->shift) - 1);
    const ks_key last = {reach.max.x + extra, reach.max.y + extra, reach.max.z + extra};
    if (ks_span_holds(*bounds, reach.min) && ks_span_holds(*bounds, last)) return;
    int32_t i = 0;
    for (uint64_t left = branch->mask; left; left &= left - 1, i++) {
        const ks_key key = child_key(branch, ks_lowest_bit(left));
        if (branch->shift)
            widen(branch->children[i], bounds);
        else
            *bounds = ks_span_join(*bounds, (ks_span){key, key});
    }
}

ks_span ks_tree_bounds(const ks_tree *tree) {
    ks_span bounds = ks_span_none();
    if (tree) widen(tree, &bounds);
    return bounds;
}

// Adds all but the hash. Stops early, with false, once the sum is more than `most` in blocks or
// bytes.
static bool add_up(const ks_tree *branch, ks_summary *sum, const ks_summary *most) {
    if (is_stub(branch)) ks_summary_add(sum, &page_of(branch)->summary);
    int32_t i = 0;
    for (uint64_t left = branch->mask; left; left &= left - 1, i++) {
        if (branch->shift) {
            if (!add_up(branch->children[i], sum, most)) return false;
            continue;
        }
        const ks_key key = child_key(branch, ks_lowest_bit(left));
        const ks_block *block = branch->children[i];
        ks_summary_add(sum,
                       &(ks_summary){{key, key}, 0, (uint64_t)1 << (key.y & 63), 1, block->size});
    }
    return sum->blocks <= most->blocks && sum->bytes <= most->bytes;
}

static ks_summary sum_of(const ks_tree *tree, uint64_t hash) {
    ks_summary sum = {.keys = ks_span_none(), .hash = hash};
    if (tree) add_up(tree, &sum, &(ks_summary){.blocks = UINT64_MAX, .bytes = UINT64_MAX});
    return sum;
}

ks_summary ks_tree_summary(const ks_tree *tree) {
    return sum_of(tree, ks_tree_hash(tree));
}

uint64_t ks_tree_block_bytes(const ks_tree *tree) {
    return sum_of(tree, 0).bytes;
}

bool ks_tree_fits_page(const ks_tree *tree) {
    ks_summary sum = {.keys = ks_span_none()};
    return !tree->shift ||
           add_up(tree, &sum, &(ks_summary){.blocks = KS_PAGE_BLOCKS, .bytes = KS_PAGE_BYTES});
}

size_t ks_tree_bytes_paged_at(const ks_tree *tree, ks_key key) {
    const path at = path_of(key);
    while (tree && covers(tree, at)) {
        if (is_stub(tree) && !page_of(tree)->is_directory)
            return ks_summary_weight(&page_of(tree)->summary);
        tree = opened(tree);
        tree = tree && tree->shift ? child_at(tree, bit_of(tree, at)) : NULL;
    }
    return 0;
}
