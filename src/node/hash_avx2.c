// hash_avx2.c: xxHash's own code, built for AVX2, which an installed library seldom is.
// It needs no NEON twin: every AArch64 build of xxHash uses NEON.
#ifndef XXH_INLINE_ALL
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#include "node/arrays.h"

uint64_t ks_hash_array_avx2(const void *array, size_t bytes, uint64_t seed) {
    return XXH3_64bits_withSeed(array, bytes, seed);
}
