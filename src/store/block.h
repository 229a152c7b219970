// block.h: a counted run of bytes that never changes once it is shared.
// The bytes are what is hashed and saved, so they hold no pointers and no loose padding.
#ifndef KS_BLOCK_H
#define KS_BLOCK_H

#include "base/context.h"

typedef struct ks_block {
    atomic_int refs;
    uint32_t size;
    _Atomic(uint64_t) hash; // 0 until it is asked for.
} ks_block;

// Both give one reference, or NULL when out of memory. A new block's bytes are not cleared.
ks_block *ks_block_new(karst_context *context, karst_owner owner, size_t size);
ks_block *ks_block_from(karst_context *context, karst_owner owner, const void *data, size_t size);

const ks_block *ks_block_retain(const ks_block *block);               // Accepts NULL.
void ks_block_release(karst_context *context, const ks_block *block); // Accepts NULL.

uint64_t ks_block_hash(const ks_block *block);
bool ks_block_equal(const ks_block *a, const ks_block *b); // Either may be NULL.

// NULL for no block.
static inline const void *ks_block_data(const ks_block *block) {
    return block ? block + 1 : NULL;
}

// Only for a block that nothing else refers to.
static inline void *ks_block_bytes(ks_block *block) {
    return block + 1;
}

// XXH3, 64 bits.
uint64_t ks_hash_bytes(const void *data, size_t size, uint64_t seed);

#endif
