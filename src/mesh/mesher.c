// mesher.c: finds the cells that the surface crosses, and joins their vertices into quads.
// Signs are one flat stream of bits, so a neighbour in any direction is a fixed shift away, and
// lists are filled without branches, since no predictor could guess a surface.
#include "mesh/mesher.h"

#include <string.h>

#define STRIDE KS_LATTICE_STRIDE(KS_NODE)
#define FIRST_CELL_ROW 2 // Cell -1, in rows or slices.

void ks_mesher_init(ks_mesher *mesher, ks_simd simd) {
    mesher->simd = simd;
    memset(&mesher->finding, 0, sizeof mesher->finding);
    memset(mesher->signs, 0, sizeof mesher->signs);
    mesher->first_parent = UINT32_MAX; // The first seams clear `parent_at`.
    for (uint32_t byte = 0; byte < 256; byte++)
        for (uint32_t left = byte, n = 0; left; left &= left - 1)
            mesher->finding.set_bits.of[byte][n++] = (uint16_t)ks_lowest_bit(left);
    for (int32_t bit = 0; bit < (KS_NODE + 1) * STRIDE; bit++)
        if (bit % STRIDE >= 3 && bit % STRIDE < KS_NODE + 4)
            mesher->finding.own_cells[bit / 64] |= (uint64_t)1 << (bit % 64);
}

static uint32_t find_cells(ks_mesher *mesher, const ks_lattice *own) {
    const int32_t first = ks_max(own->live.first, FIRST_CELL_ROW),
                  last = ks_min(own->live.last, FIRST_CELL_ROW + KS_NODE + 1);
    if (first >= last) return 0;
    const int32_t slice_bytes = own->area / 8;
    KS_KERNEL_WITH_AVX512(mesher->simd, ks_signs)
    (own->values + first * own->area, (last - first + 1) * own->area,
     mesher->signs + first * slice_bytes);
    uint16_t *out = mesher->cells;
    for (int32_t y = first; y < last; y++) {
        const int32_t start = y * own->area + FIRST_CELL_ROW * STRIDE;
        out = KS_KERNEL_WITH_AVX512(mesher->simd, ks_cells)(mesher->signs + start / 8, slice_bytes,
                                                            &mesher->finding, (uint32_t)start, out);
    }
    return (uint32_t)(out - mesher->cells);
}

void ks_mesher_vertices(const ks_mesher *mesher, const ks_lattice *lattice, uint16_t *cells,
                        uint32_t count, ks_vertex *out) {
    for (uint32_t i = count; i % 8; i++) cells[i] = cells[0];
    KS_KERNEL_WITH_AVX512(mesher->simd, ks_vertices)(lattice, cells, count, out);
    ks_vertices_sharpen(lattice, cells, count, out);
}

// Scattered writes miss the cache, so a few at a time are hidden behind the arithmetic.
static void place_vertices(ks_mesher *mesher, const ks_lattice *own, uint32_t count) {
    uint16_t *cells = mesher->cells;
    for (uint32_t i = count; i % 8; i++) cells[i] = cells[0];
    for (uint32_t first = 0; first < count; first += 32) {
        const uint32_t end = count - first < 32 ? count : first + 32;
        for (uint32_t i = first; i < end; i++) mesher->vertex_at[cells[i]] = (uint16_t)i;
        KS_KERNEL_WITH_AVX512(mesher->simd, ks_vertices)
        (own, cells + first, end - first, mesher->vertices + first);
    }
    ks_vertices_sharpen(own, cells, count, mesher->vertices);
}

static void list_edges(ks_mesher *mesher, ks_net *net) {
    const ks_lists ends = KS_KERNEL_WITH_AVX512(mesher->simd, ks_list)(
        net->vertices, mesher->cells, 0, net->own_count, &mesher->finding.set_bits,
        (ks_lists){mesher->edges, mesher->shell, mesher->last});
    uint32_t *edge = ends.edges;
    mesher->shell_count = (uint32_t)(ends.shell - mesher->shell);
    net->run_ends[KS_RUN_INNER] = (uint32_t)(edge - mesher->edges);
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (const uint16_t *i = mesher->last; i < ends.last; i++) {
            *edge = ks_edge_of(mesher->cells[*i], net->vertices[*i].flags, axis);
            edge += (net->vertices[*i].flags & (KS_CROSSES_LAST << axis)) != 0;
        }
        net->run_ends[KS_RUN_LAST + axis] = (uint32_t)(edge - mesher->edges);
    }
    for (int32_t run = KS_RUN_BRIDGES; run < KS_RUN_COUNT; run++)
        net->run_ends[run] = net->run_ends[run - 1];
}

static void join_quads(ks_mesher *mesher, const ks_lattice *own, ks_net *net) {
    // An edge's low three bits are its kind: its axis, plus 4 if it starts in the ground. That says
    // how far from its own cell the quad's other three lie, in the order that faces the air.
    ptrdiff_t back[3][8];
    for (int32_t kind = 0; kind < 8; kind++) {
        int32_t steps[3];
        ks_steps_around(own, kind & 3, kind >= 4, steps);
        for (int32_t i = 0; i < 3; i++) back[i][kind] = -steps[i];
    }
    const uint32_t count = net->run_ends[KS_RUN_COUNT - 1];
    ks_quad *quads = net->quads;
    for (uint32_t q = 0; q < count; q++) {
        const uint16_t *at = mesher->vertex_at + (mesher->edges[q] >> 3);
        const uint32_t kind = mesher->edges[q] & 7;
        const uint64_t corners = *at | (uint64_t)at[back[0][kind]] << 16 |
                                 (uint64_t)at[back[1][kind]] << 32 |
                                 (uint64_t)at[back[2][kind]] << 48;
        memcpy(&quads[q], &corners, sizeof corners);
    }

    // Styles depend on the edge's two ends. `to_solid` steps from its start to the one in the
    // ground. For the opposite kind, kind ^ 4, it steps to the one in the air.
    if (!own->walls && !own->materials) return;
    net->styles = mesher->styles;
    const ks_lattice local = *own; // Writing styles cannot change this one.
    const int32_t to_solid[8] = {1, own->area, STRIDE, 0, 0, 0, 0, 0};
    for (uint32_t q = 0; q < count; q++) {
        const int32_t start = (int32_t)(mesher->edges[q] >> 3),
                      kind = (int32_t)(mesher->edges[q] & 7);
        mesher->styles[q] = ks_quad_style(&local, start + to_solid[kind], &local,
                                          start + to_solid[kind ^ 4], kind == 1);
    }
}

ks_net ks_net_build(ks_mesher *mesher, const ks_lattice *own) {
    KS_ASSERT(own->edge == KS_NODE);
    ks_net net = {.vertices = mesher->vertices, .quads = mesher->quads};
    net.vertex_count = net.own_count = find_cells(mesher, own);
    place_vertices(mesher, own, net.own_count);
    list_edges(mesher, &net);
    join_quads(mesher, own, &net);
    return net;
}

void ks_net_join(ks_mesher *mesher, ks_net *net) {
    const ks_lattice shape = ks_lattice_of(KS_NODE, KS_LATTICE_ROWS(KS_NODE));
    const ks_vertex *vertices = net->vertices;
    const uint32_t count = net->own_count;

    // The writes are scattered, so their lines are sent for first.
    for (uint32_t i = 0; i < count; i++) {
        const uint16_t cell = ks_cell_index(ks_cell_fields(&vertices[i]));
        mesher->cells[i] = cell;
        KS_PREFETCH(&mesher->vertex_at[cell]);
    }
    list_edges(mesher, net);
    for (uint32_t i = 0; i < count; i++) mesher->vertex_at[mesher->cells[i]] = (uint16_t)i;
    join_quads(mesher, &shape, net);
}

void ks_net_finish(const ks_mesher *mesher, ks_net *net) {
    KS_KERNEL_WITH_NEON(mesher->simd, ks_diagonals)
    (net->vertices, net->quads, net->run_ends[KS_RUN_COUNT - 1]);
}
