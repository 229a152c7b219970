// block.c: counting and hashing blocks.
#include "store/block.h"

#include <string.h>
#include <xxhash.h>

ks_block *ks_block_new(karst_context *context, karst_owner owner, size_t size) {
    if (size > INT32_MAX) return NULL;
    ks_block *block = ks_alloc(context, owner, 1, sizeof(ks_block) + size);
    if (!block) return NULL;
    atomic_init(&block->refs, 1);
    atomic_init(&block->hash, 0);
    block->size = (uint32_t)size;
    return block;
}

ks_block *ks_block_from(karst_context *context, karst_owner owner, const void *data, size_t size) {
    ks_block *block = ks_block_new(context, owner, size);
    if (block && size) memcpy(ks_block_bytes(block), data, size);
    return block;
}

const ks_block *ks_block_retain(const ks_block *block) {
    if (block) atomic_fetch_add_explicit(&((ks_block *)block)->refs, 1, memory_order_relaxed);
    return block;
}

void ks_block_release(karst_context *context, const ks_block *block) {
    if (block && atomic_fetch_sub(&((ks_block *)block)->refs, 1) == 1) ks_free(context, block);
}

uint64_t ks_hash_bytes(const void *data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}

uint64_t ks_block_hash(const ks_block *block) {
    _Atomic(uint64_t) *cached = &((ks_block *)block)->hash;
    uint64_t hash = atomic_load_explicit(cached, memory_order_relaxed);
    if (!hash) {
        hash = ks_hash_bytes(ks_block_data(block), block->size, 0);
        atomic_store_explicit(cached, hash, memory_order_relaxed);
    }
    return hash;
}

bool ks_block_equal(const ks_block *a, const ks_block *b) {
    if (a == b) return true;
    return a && b && a->size == b->size && memcmp(a + 1, b + 1, a->size) == 0;
}
