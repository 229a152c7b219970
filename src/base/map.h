// map.h: a hash table from 64-bit keys to a number or pointer. All zeros is an empty table.
#ifndef KS_MAP_H
#define KS_MAP_H

#include "base/context.h"

typedef struct ks_map_entry {
    uint64_t key; // 0 marks a free entry, so no key may be 0.
    union {
        uint64_t number;
        void *pointer;
    };
} ks_map_entry;

// Walk it by looking at every entry below `capacity` whose key is not 0.
typedef struct ks_map {
    ks_map_entry *entries;
    size_t count, capacity;
} ks_map;

// Entries move when the table changes.
ks_map_entry *ks_map_find(const ks_map *map, uint64_t key);

// Finds the entry or adds it with a value of zero. NULL when out of memory.
ks_map_entry *ks_map_add(karst_context *context, ks_map *map, uint64_t key);

// After this succeeds, adding cannot fail until the table holds `count` entries.
bool ks_map_reserve(karst_context *context, ks_map *map, size_t count);

void ks_map_remove(ks_map *map, uint64_t key);
void ks_map_clear(ks_map *map);
void ks_map_free(karst_context *context, ks_map *map);

#endif
