// resolve.h: fits a net to the levels of its neighbours. A copy, not a remesh.
#ifndef KS_RESOLVE_H
#define KS_RESOLVE_H

#include <stdbool.h>

#include "mesh/net.h"

// Bit ks_neighbour_bit() is set for each of the 26 neighbours that is coarser, and bit
// KS_FINER_BIT + axis if the one beyond that + face is finer. Fewer neighbours would leak.
typedef uint32_t ks_neighbours;

#define KS_FINER_BIT 27

static inline bool ks_any_coarser(ks_neighbours neighbours) {
    return (neighbours & ((1U << KS_FINER_BIT) - 1)) != 0;
}

static inline int32_t ks_neighbour_bit(int32_t x, int32_t y, int32_t z) {
    return (y + 1) * 9 + (z + 1) * 3 + x + 1;
}

// Writes the quads that are shown, and their styles if the net has any; both arrays need room for
// all of the net's. Some corners may now be equal, and triangles with two such are to be dropped.
uint32_t ks_net_resolve(const ks_net *net, ks_neighbours neighbours, ks_quad *quads,
                        uint8_t *styles);

#endif
