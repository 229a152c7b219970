// assemble.h: turns a node's surface into the arrays that a host draws.
#ifndef KS_ASSEMBLE_H
#define KS_ASSEMBLE_H

#include "base/buffers.h"
#include "mesh/resolve.h"
#include "node/thin.h"

typedef struct ks_assembly {
    ks_neighbours neighbours;
    uint32_t arrays; // KARST_ARRAYS_ flags.
    bool solid;      // Keep the rim and floor,
    uint32_t hidden; // but for these KS_WALL_ flags.
    bool fan;        // Level ground may have larger triangles.
} ks_assembly;

// Gives one buffer of `buffers`, or NULL if no triangle is left. False when out of memory.
// The snapshot supplies the cell size and the colours.
bool ks_mesh_assemble(const karst_snapshot *snapshot, const ks_surface *surface, ks_assembly how,
                      ks_scratch *scratch, ks_buffers *buffers, karst_mesh **mesh);

size_t ks_mesh_bytes(const karst_mesh *mesh);

// Of all that a host can read, but for where it lies. 0 only for NULL.
uint64_t ks_mesh_hash(const karst_context *context, const karst_mesh *mesh);

#endif
