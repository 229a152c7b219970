// cache.c: an open-addressed table of colliders behind a striped lock.
// A reader locks one stripe and a writer all of them, so that queries on different threads share
// no written cache line and count no references.
#include "collide/cache.h"

#include <karst/query.h>
#include <string.h>

#include "land/plane.h"

#define STRIPES 32
#define VERSIONS 6 // Of one node: enough for the newest, the shown, and some undo steps.
#define SAMPLED 16 // Eviction takes the oldest of this many.
#define MIN_SLOTS 16
#define ASKED 1024              // Nodes that are remembered as asked for once.
#define NODE_BRICKS (6 * 6 * 6) // That its samples lie in.
#define DEFAULT_LIMIT ((size_t)256 << 20)
#define OVERHEAD 16 // Of an allocation, as the context counts it.
#define BARE 1      // The signature of a node that the survey rules out.

typedef struct slot {
    uint64_t key;                // 0 if free. The versions of a node share one.
    _Atomic(uint64_t) stamps[2]; // The ids of the last snapshots that it was found to suit.
    const ks_collider *collider;
    _Atomic(uint64_t) used; // The cache's clock when it was last wanted.
    uint64_t signature;
} slot;

typedef struct ks_stripe {
    ks_mutex mutex;
    atomic_bool busy; // Only a hint.
    uint8_t apart[64];
} ks_stripe;

typedef struct ks_cache {
    ks_attachment attachment;
    slot *slots;
    size_t count, capacity, hand;
    size_t bytes, limit; // `bytes` is of the colliders alone.
    uint64_t clock, built;
    atomic_bool writing;
    ks_mutex gate; // Held by the writer. Readers queue at it, so that they cannot starve it.
    ks_stripe stripes[STRIPES];
    _Atomic(uint32_t) asked[ASKED]; // Parts of their keys' hashes. Only a hint, so under no lock.
} ks_cache;

static void destroy(karst_context *context, ks_attachment *attachment) {
    ks_cache *cache = (ks_cache *)attachment;
    for (size_t i = 0; i < cache->capacity; i++)
        if (cache->slots[i].key) ks_collider_release(context, cache->slots[i].collider);
    for (int32_t i = 0; i < STRIPES; i++) ks_mutex_destroy(&cache->stripes[i].mutex);
    ks_mutex_destroy(&cache->gate);
    ks_free(context, cache->slots);
    ks_free(context, cache);
}

static ks_attachment *create(karst_context *context) {
    ks_cache *cache = ks_alloc_zero(context, KARST_OWNER_OTHER, 1, sizeof *cache);
    if (!cache) return NULL;
    cache->attachment.destroy = destroy;
    cache->limit = DEFAULT_LIMIT;
    ks_mutex_init(&cache->gate);
    for (int32_t i = 0; i < STRIPES; i++) ks_mutex_init(&cache->stripes[i].mutex);
    return &cache->attachment;
}

static ks_cache *cache_of(karst_context *context) {
    return (ks_cache *)ks_context_attachment(context, KS_SLOT_COLLIDERS, create);
}

#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static void lock_stripe(ks_reader *reader) {
    ks_cache *cache = reader->cache;
    if (LOAD(cache->writing)) {
        ks_mutex_lock(&cache->gate);
        ks_mutex_unlock(&cache->gate);
    }
    // Readers live on their threads' stacks, so the address tells threads apart.
    size_t i = (size_t)((((uint64_t)(uintptr_t)reader >> 16) * 0x9e3779b97f4a7c15U) >> 59);
    for (int32_t tries = 0; tries < STRIPES && LOAD(cache->stripes[i].busy); tries++)
        i = (i + 1) % STRIPES;
    reader->stripe = &cache->stripes[i];
    ks_mutex_lock(&reader->stripe->mutex);
    STORE(reader->stripe->busy, true);
}

static inline void start_reading(ks_reader *reader) {
    if (!reader->stripe) lock_stripe(reader);
}

void ks_reader_let_go(ks_reader *reader) {
    if (!reader->stripe) return;
    STORE(reader->stripe->busy, false);
    ks_mutex_unlock(&reader->stripe->mutex);
    reader->stripe = NULL;
}

static void start_writing(ks_cache *cache) {
    ks_mutex_lock(&cache->gate);
    STORE(cache->writing, true);
    for (int32_t i = 0; i < STRIPES; i++) ks_mutex_lock(&cache->stripes[i].mutex);
}

static void stop_writing(ks_cache *cache) {
    for (int32_t i = 0; i < STRIPES; i++) ks_mutex_unlock(&cache->stripes[i].mutex);
    STORE(cache->writing, false);
    ks_mutex_unlock(&cache->gate);
}

// What a node is made from.

static bool sign_block(void *user, ks_key key, const ks_block *block) {
    uint64_t *sum = user;
    *sum += ks_mix64(ks_block_hash(block) + ks_map_key(key));
    return true;
}

static uint64_t sign_channel(const karst_snapshot *snapshot, uint64_t seed, ks_channel channel,
                             ks_span keys) {
    uint64_t sum = 0;
    ks_tree_scan(snapshot->trees[channel], keys, sign_block, &sum);
    return ks_mix64(seed) + sum;
}

// The blocks of a node's bricks, and their keys.
typedef struct brick_list {
    const ks_block *blocks[NODE_BRICKS];
    uint64_t keys[NODE_BRICKS];
    size_t count;
} brick_list;

static bool list_brick(void *user, ks_key key, const ks_block *block) {
    brick_list *list = user;
    list->blocks[list->count] = block;
    list->keys[list->count++] = ks_map_key(key);
    return true;
}

// Most are far from the cache. Listed first, they all arrive together.
static uint64_t sign_bricks(const karst_snapshot *snapshot, ks_span samples) {
    brick_list list;
    list.count = 0;
    const ks_scope scope = ks_scope_open(snapshot->context);
    ks_tree_visit(snapshot->trees[KS_BRICKS], ks_span_shift(samples, KS_BRICK_SHIFT), list_brick,
                  &list);
    uint64_t sum = 0;
    for (size_t i = 0; i < list.count; i++)
        sum += ks_mix64(ks_block_hash(list.blocks[i]) + list.keys[i]);
    ks_scope_close(&scope);
    return sum;
}

// A node that is known to have quads needs no survey.
static uint64_t signature_of(const karst_snapshot *snapshot, karst_node node, bool has_quads) {
    const ks_field field = ks_field_of(snapshot);
    const ks_span samples = ks_node_samples(node);
    if (!has_quads && !ks_field_survey(&field, 0, samples)) return BARE;
    // Slopes read one column beyond the samples.
    const ks_layout *layout = ks_layout_of(snapshot);
    const karst_box box = ks_samples_box(ks_span_grow(samples, 1), layout->cell);
    const karst_rect vertices = ks_rect_grow(ks_box_rect(layout, box), 2);
    uint64_t hash = ks_node_id(node);
    hash = ks_mix64(hash) + ks_tree_hash(snapshot->trees[KS_LAYOUT]);
    hash = ks_mix64(hash) + ks_tree_hash(snapshot->trees[KS_MATERIALS]);
    hash = ks_mix64(hash) + ks_tree_hash(snapshot->trees[KS_STRATA]);
    if (snapshot->trees[KS_ORES]) hash = ks_mix64(hash) + ks_tree_hash(snapshot->trees[KS_ORES]);
    hash = sign_channel(snapshot, hash, KS_HEIGHTS, ks_tiles_of(vertices, 0, 0));
    hash = sign_channel(snapshot, hash, KS_HOLES, ks_tiles_of(vertices, 0, 0));
    hash = sign_channel(snapshot, hash, KS_WEIGHTS, ks_tiles_of(vertices, 0, 255));
    return (ks_mix64(hash) + sign_bricks(snapshot, samples)) | 2;
}

// Worlds that were made apart get different keys, so that they do not crowd each other's versions.
static uint64_t family_of(const karst_snapshot *snapshot) {
    return ks_mix64((uintptr_t)snapshot->trees[KS_LAYOUT]) >> 2 | KS_MAP_NOT_ZERO;
}

// The table.

// Fibonacci hashing in three dimensions. A key's x, z and y lie 19 bits apart, so they meet the
// factor's three parts, which are the steps of Roberts's R3 sequence. Nodes that lie together then
// spread evenly, and hardly ever collide.
#define SPREAD ((uint64_t)429482 << 45 | (uint64_t)351820 << 26 | 36889775)

static size_t home_of(const ks_cache *cache, uint64_t key) {
    return (size_t)((key * SPREAD >> 32) * cache->capacity >> 32);
}

#define EACH_NEAR(cache, wanted, i)                                                                \
    for (size_t i = home_of(cache, wanted); (cache)->capacity && (cache)->slots[i].key;            \
         (i) = ((i) + 1) & ((cache)->capacity - 1))

static const ks_collider *use(ks_reader *reader, slot *found) {
    const ks_cache *cache = reader->cache;
    if (LOAD(found->used) != cache->clock) STORE(found->used, cache->clock);
    return found->collider;
}

static slot *find_signed(const ks_cache *cache, uint64_t key, uint64_t signature, uint64_t stamp) {
    EACH_NEAR(cache, key, i) {
        slot *found = &cache->slots[i];
        if (found->key != key || found->signature != signature) continue;
        STORE(found->stamps[1], LOAD(found->stamps[0]));
        STORE(found->stamps[0], stamp);
        return found;
    }
    return NULL;
}

static slot *free_slot(const ks_cache *cache, uint64_t key) {
    size_t i = home_of(cache, key);
    while (cache->slots[i].key) i = (i + 1) & (cache->capacity - 1);
    return &cache->slots[i];
}

static bool resize(karst_context *context, ks_cache *cache, size_t capacity) {
    slot *old = cache->slots, *slots = NULL;
    const size_t old_capacity = cache->capacity;
    if (capacity) slots = ks_alloc_zero(context, KARST_OWNER_COLLIDERS, capacity, sizeof *slots);
    if (capacity && !slots) return false;
    cache->slots = slots;
    cache->capacity = capacity;
    for (size_t i = 0; capacity && i < old_capacity; i++)
        if (old[i].key) memcpy(free_slot(cache, old[i].key), &old[i], sizeof *old);
    ks_free(context, old);
    return true;
}

static size_t bytes_of(const ks_collider *collider) {
    return collider ? collider->bytes + OVERHEAD : 0;
}

// Later slots move back into the gap, so no search has to step over a removed one.
static void evict(karst_context *context, ks_cache *cache, size_t gap) {
    const size_t mask = cache->capacity - 1;
    cache->bytes -= bytes_of(cache->slots[gap].collider);
    ks_collider_release(context, cache->slots[gap].collider);
    for (size_t i = (gap + 1) & mask; cache->slots[i].key; i = (i + 1) & mask) {
        if (((i - home_of(cache, cache->slots[i].key)) & mask) < ((i - gap) & mask)) continue;
        memcpy(&cache->slots[gap], &cache->slots[i], sizeof(slot));
        gap = i;
    }
    cache->slots[gap].key = 0;
    cache->count--;
}

static size_t older(const ks_cache *cache, size_t a, size_t b) {
    return a != SIZE_MAX && LOAD(cache->slots[a].used) <= LOAD(cache->slots[b].used) ? a : b;
}

static void trim(karst_context *context, ks_cache *cache) {
    while (cache->count &&
           cache->bytes + cache->capacity * sizeof(slot) + OVERHEAD > cache->limit) {
        size_t oldest = SIZE_MAX;
        for (int32_t seen = 0; seen < SAMPLED;) {
            cache->hand = (cache->hand + 1) & (cache->capacity - 1);
            if (cache->slots[cache->hand].key) oldest = older(cache, oldest, cache->hand), seen++;
        }
        evict(context, cache, oldest);
        // If it cannot shrink, evicting goes on.
        if (cache->count * 8 < cache->capacity && cache->capacity > MIN_SLOTS)
            (void)resize(context, cache, cache->capacity / 2);
    }
    if (!cache->count) (void)resize(context, cache, 0);
}

// Makes room before a node's other versions, since the newest is asked for most.
static slot *open_slot(const ks_cache *cache, uint64_t key) {
    slot *last = free_slot(cache, key);
    EACH_NEAR(cache, key, i) {
        if (cache->slots[i].key != key) continue;
        memcpy(last, &cache->slots[i], sizeof *last);
        return &cache->slots[i];
    }
    return last;
}

static bool add(karst_context *context, ks_cache *cache, uint64_t key, uint64_t signature,
                uint64_t stamp, const ks_collider *collider) {
    cache->built += collider != NULL;
    if (find_signed(cache, key, signature, stamp)) return true; // Another thread was first.
    size_t versions = 0, oldest = SIZE_MAX;
    EACH_NEAR(cache, key, i) {
        if (cache->slots[i].key == key) oldest = older(cache, oldest, i), versions++;
    }
    if (versions >= VERSIONS) evict(context, cache, oldest);
    if ((cache->count + 1) * 2 > cache->capacity &&
        !resize(context, cache, cache->capacity ? cache->capacity * 2 : MIN_SLOTS))
        return false;
    slot *made = open_slot(cache, key);
    made->key = key;
    made->signature = signature;
    made->collider = ks_collider_retain(collider);
    STORE(made->stamps[0], stamp);
    STORE(made->stamps[1], stamp);
    STORE(made->used, ++cache->clock);
    cache->count++;
    cache->bytes += bytes_of(collider);
    trim(context, cache);
    return true;
}

static bool file(const karst_snapshot *snapshot, ks_cache *cache, uint64_t key, uint64_t signature,
                 const ks_collider *collider) {
    start_writing(cache);
    const bool added = add(snapshot->context, cache, key, signature, snapshot->id, collider);
    stop_writing(cache);
    return added;
}

// Reading.

static bool build(const karst_snapshot *snapshot, karst_node node, const ks_collider **collider) {
    karst_context *context = snapshot->context;
    const ks_field field = ks_field_of(snapshot);
    const ks_surface *surface = NULL;
    ks_scratch *scratch = ks_scratch_take(context);
    const bool built = scratch &&
                       ks_surface_build(&field, node, KS_BUILD_PLAIN, scratch, &surface, NULL) &&
                       ks_collider_build(context, surface, scratch, collider);
    ks_scratch_give(context, scratch);
    ks_surface_release(context, surface);
    return built;
}

static const ks_collider *get_unstamped(ks_reader *reader, karst_node node, uint64_t key) {
    const karst_snapshot *snapshot = reader->snapshot;
    const uint64_t signature = signature_of(snapshot, node, false);
    reader->failed = ks_scope_failed(&reader->scope);
    if (reader->failed) return NULL;
    start_reading(reader);
    slot *found = find_signed(reader->cache, key, signature, snapshot->id);
    if (found) return use(reader, found);

    ks_reader_let_go(reader);
    ks_collider_release(snapshot->context, reader->built);
    reader->built = NULL;
    reader->failed = (signature != BARE && !build(snapshot, node, &reader->built)) ||
                     ks_scope_failed(&reader->scope) ||
                     !file(snapshot, reader->cache, key, signature, reader->built);
    return reader->built;
}

// Whether it was asked for lately. From now on it has been.
static bool was_asked(ks_cache *cache, uint64_t key) {
    const uint64_t hash = ks_mix64(key);
    const uint32_t tag = (uint32_t)(hash >> 32) | 1;
    if (LOAD(cache->asked[hash % ASKED]) == tag) return true;
    STORE(cache->asked[hash % ASKED], tag);
    return false;
}

// For a node that no slot is known to suit. `known` says that some other version of it is there.
static const ks_collider *get_or_defer(ks_reader *reader, uint64_t id, bool known, bool *unbuilt) {
    const karst_node node = ks_node_of_id(id);
    const uint64_t key = id + reader->family;
    ks_reader_let_go(reader);
    if (reader->failed) return NULL;
    if (!unbuilt || known || was_asked(reader->cache, key) ||
        ks_tree_any(reader->snapshot->trees[KS_BRICKS],
                    ks_span_shift(ks_node_samples(node), KS_BRICK_SHIFT)))
        return get_unstamped(reader, node, key);
    *unbuilt = true;
    return NULL;
}

const ks_collider *ks_reader_get_if_used(ks_reader *reader, uint64_t id, bool *unbuilt) {
    const uint64_t key = id + reader->family, stamp = reader->snapshot->id;
    const ks_cache *cache = reader->cache;
    bool known = false;
    start_reading(reader);
    EACH_NEAR(cache, key, i) {
        slot *found = &cache->slots[i];
        if (found->key != key) continue;
        if (LOAD(found->stamps[0]) == stamp || LOAD(found->stamps[1]) == stamp)
            return use(reader, found);
        known = true;
    }
    return get_or_defer(reader, id, known, unbuilt);
}

const ks_collider *ks_reader_get(ks_reader *reader, ks_key node) {
    return ks_reader_get_if_used(reader, ks_node_id((karst_node){node.x, node.y, node.z, 0}), NULL);
}

karst_result ks_reader_open(ks_reader *reader, const karst_snapshot *snapshot, karst_error *error) {
    *reader = (ks_reader){.snapshot = snapshot,
                          .cache = cache_of(snapshot->context),
                          .family = family_of(snapshot),
                          .unit_m = ks_layout_of(snapshot)->cell / KS_UNITS};
    if (!reader->cache) return KS_NO_MEMORY(error);
    reader->scope = ks_scope_open(snapshot->context);
    return KARST_OK;
}

karst_result ks_reader_close(ks_reader *reader, karst_error *error) {
    ks_reader_let_go(reader);
    ks_collider_release(reader->snapshot->context, reader->built);
    return ks_scope_end(&reader->scope, reader->failed ? KS_NO_MEMORY(error) : KARST_OK, error);
}

bool ks_collider_offer(const karst_snapshot *snapshot, karst_node node, const ks_surface *surface,
                       const karst_snapshot *alike, ks_scratch *scratch) {
    KS_ASSERT(node.level == 0);
    ks_reader reader;
    if (ks_reader_open(&reader, snapshot, NULL) != KARST_OK) return false;
    const bool has_quads = surface && surface->net.run_ends[KS_RUN_BRIDGES - 1];
    const uint64_t key = ks_node_id(node) + reader.family,
                   signature = signature_of(snapshot, node, has_quads),
                   old_signature = alike ? signature_of(alike, node, has_quads) : 0;
    if (!ks_scope_close(&reader.scope)) return false;
    start_reading(&reader);
    const bool known = find_signed(reader.cache, key, signature, snapshot->id) != NULL;
    const slot *old =
        alike && !known ? find_signed(reader.cache, key, old_signature, alike->id) : NULL;
    const ks_collider *collider = old ? ks_collider_retain(old->collider) : NULL;
    ks_reader_let_go(&reader);
    if (known) return true;
    const bool filed =
        (collider || ks_collider_build(snapshot->context, surface, scratch, &collider)) &&
        file(snapshot, reader.cache, key, signature, collider);
    ks_collider_release(snapshot->context, collider);
    return filed;
}

uint64_t ks_colliders_built(karst_context *context) {
    ks_cache *cache = (ks_cache *)atomic_load(&context->slots[KS_SLOT_COLLIDERS]);
    if (!cache) return 0;
    ks_mutex_lock(&cache->gate);
    const uint64_t built = cache->built;
    ks_mutex_unlock(&cache->gate);
    return built;
}

karst_result karst_context_limit_colliders(karst_context *context, size_t bytes,
                                           karst_error *error) {
    ks_cache *cache = cache_of(context);
    if (!cache) return KS_NO_MEMORY(error);
    start_writing(cache);
    cache->limit = bytes;
    for (size_t i = 0; i < ASKED; i++) STORE(cache->asked[i], 0);
    trim(context, cache);
    stop_writing(cache);
    return KARST_OK;
}
