// cache.h: the colliders of one context, built on demand and kept within a cap.
// A collider is filed under a hash of the blocks that its node reads, so it serves every snapshot
// that has those blocks, and no snapshot is kept alive. Drafts must not be queried.
#ifndef KS_CACHE_H
#define KS_CACHE_H

#include "collide/collider.h"

// One thread's access to the cache for the length of a query. It holds a lock from getting a
// collider until it lets go. Meanwhile the thread must not read a block, which may wait for a file,
// nor use another reader or call into the host.
typedef struct ks_reader {
    const karst_snapshot *snapshot;
    struct ks_cache *cache;
    struct ks_stripe *stripe; // The lock that it holds, or NULL.
    const ks_collider *built; // Its own reference to what it built last.
    uint64_t family;
    double unit_m;
    ks_scope scope;
    bool failed; // Memory ran out or a read failed, so what the query found means nothing.
} ks_reader;

karst_result ks_reader_open(ks_reader *reader, const karst_snapshot *snapshot, karst_error *error);
karst_result ks_reader_close(ks_reader *reader, karst_error *error); // Fails if `failed`.

// A level-0 node's collider, valid until the next call. NULL if it has none, or on failure.
const ks_collider *ks_reader_get(ks_reader *reader, ks_key node);

// The same, but a node with no volume edits is built only when it is asked for a second time. The
// first time, this sets `*unbuilt`, and the caller meshes the little that it needs.
// The node is named by its ks_node_id(), and `unbuilt` may be NULL.
const ks_collider *ks_reader_get_if_used(ks_reader *reader, uint64_t id, bool *unbuilt);

void ks_reader_let_go(ks_reader *reader); // Of the last collider and the lock, if it holds them.

// Builds the collider of a level-0 surface and caches it, so that queries need not mesh the node.
// `surface` is of `snapshot`, with or without seams, and NULL for a node with no quads. Any thread.
// If the node has the same surface in `alike`, which may be NULL, a collider of that serves again.
// False when out of memory.
bool ks_collider_offer(const karst_snapshot *snapshot, karst_node node, const ks_surface *surface,
                       const karst_snapshot *alike, ks_scratch *scratch);

// How many colliders the context's cache has built, those offered included.
uint64_t ks_colliders_built(karst_context *context);

#endif
