// resolve.c: chooses the runs of quads to show, and moves vertices to their second positions.
#include "mesh/resolve.h"

#include <string.h>

#include "mesh/kernels.h"

static bool run_is_shown(int32_t run, ks_neighbours neighbours) {
    if (run == KS_RUN_INNER) return true;
    const bool bridge = run >= KS_RUN_BRIDGES;
    const int32_t axis = bridge ? (run - KS_RUN_BRIDGES) / 2 : run - KS_RUN_LAST;
    const int32_t side = bridge && (run - KS_RUN_BRIDGES) % 2 == 0 ? -1 : 1;
    const bool coarser = neighbours >> ks_neighbour_bit(axis == 0 ? side : 0, axis == 1 ? side : 0,
                                                        axis == 2 ? side : 0) &
                         1;
    return bridge ? coarser : !coarser && !(neighbours >> (KS_FINER_BIT + axis) & 1);
}

// One bit for each of the 64 zones: whether a neighbour that its cells touch is coarser.
static uint64_t moving_zones(ks_neighbours neighbours) {
    uint64_t moving = 0;
    for (uint32_t zone = 0; zone < 64; zone++) {
        const uint32_t x = (zone & 1) | 2 | (zone >> 3 & 1) << 2;
        const uint32_t y = (zone >> 1 & 1) | 1 << 9 | (zone >> 4 & 1) << 18;
        const uint32_t z = (zone >> 2 & 1) | 1 << 3 | (zone >> 5 & 1) << 6;
        moving |= (uint64_t)((x * y * z & neighbours) != 0) << zone;
    }
    return moving;
}

uint32_t ks_net_resolve(const ks_net *net, ks_neighbours neighbours, ks_quad *quads,
                        uint8_t *styles) {
    uint32_t count = 0, first = 0;
    for (int32_t run = 0; run < KS_RUN_COUNT; first = net->run_ends[run++]) {
        if (!run_is_shown(run, neighbours)) continue;
        const uint32_t length = net->run_ends[run] - first;
        memcpy(quads + count, net->quads + first, length * sizeof *quads);
        if (net->styles) memcpy(styles + count, net->styles + first, length);
        count += length;
    }
    if (!ks_any_coarser(neighbours)) return count;
    const uint64_t moving = moving_zones(neighbours);
    for (uint32_t q = 0; q < count; q++) {
        for (int32_t c = 0; c < 4; c++) {
            uint16_t *corner = &quads[q].corners[c];
            const ks_vertex *vertex = &net->vertices[*corner];
            *corner =
                moving >> ((vertex->flags & KS_ZONES) / KS_ZONE_LOW) & 1 ? vertex->second : *corner;
        }
    }
    return count;
}
