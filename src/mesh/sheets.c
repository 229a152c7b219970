// sheets.c: makes a net manifold, by giving each sheet of surface in a cell its own vertex.
// On each face of a cell the crossings are paired; a checkerboard face pairs them so as to cut
// off its air corners. Chains of pairs are the sheets. Where the sheets of two cells both cross
// their shared face twice, four quads would meet in one edge, so that face is paired the other way.
#include <string.h>

#include "mesh/mesher.h"

// An edge of a cell is numbered by its axis and the corner at which it starts.
#define EDGES 24

typedef struct sheets {
    int8_t of[EDGES]; // Counted from 0, or -1 if the edge is not crossed.
    int32_t count;
    uint32_t twice; // The faces, 2 * axis + side, that one sheet crosses twice.
} sheets;

static int32_t edge_between(int32_t a, int32_t b) {
    return ((a ^ b) == 1 ? 0 : (a ^ b) == 4 ? 8 : 16) + (a & b);
}

static int32_t root_of(const int8_t *links, int32_t edge) {
    while (links[edge] != edge) edge = (uint8_t)links[edge];
    return edge;
}

static void join(int8_t *links, int32_t a, int32_t b) {
    links[root_of(links, a)] = (int8_t)root_of(links, b);
}

static sheets sheets_of(uint32_t solid, uint32_t flipped_faces) {
    int8_t links[EDGES];
    int32_t across[6][2]; // For a checkerboard face, an edge of each pair.
    uint32_t crossed = 0, checkered = 0;
    for (int32_t e = 0; e < EDGES; e++) links[e] = (int8_t)e;
    for (int32_t face = 0; face < 6; face++) {
        const int32_t base = face % 2 * ks_corner_bit(face / 2),
                      u = ks_corner_bit((face / 2 + 1) % 3), v = ks_corner_bit((face / 2 + 2) % 3);
        const int32_t ring[5] = {base, base + u, base + u + v, base + v, base};
        int32_t edges[4], count = 0;
        for (int32_t i = 0; i < 4; i++)
            if ((solid >> ring[i] ^ solid >> ring[i + 1]) & 1)
                edges[count++] = edge_between(ring[i], ring[i + 1]);
        for (int32_t i = 0; i < count; i++) crossed |= 1U << edges[i];
        if (count == 2) join(links, edges[0], edges[1]);
        if (count < 4) continue;
        const bool cut_second = ((solid >> ring[1] ^ flipped_faces >> face) & 1) == 0;
        join(links, edges[0], edges[cut_second ? 1 : 3]);
        join(links, edges[2], edges[cut_second ? 3 : 1]);
        checkered |= 1U << face;
        across[face][0] = edges[0];
        across[face][1] = edges[2];
    }
    sheets out = {.count = 0};
    memset(out.of, -1, sizeof out.of);
    for (int32_t e = 0; e < EDGES; e++)
        if (crossed >> e & 1 && links[e] == e) out.of[e] = (int8_t)out.count++;
    for (int32_t e = 0; e < EDGES; e++) out.of[e] = out.of[root_of(links, e)];
    for (int32_t face = 0; face < 6; face++)
        if (checkered >> face & 1 && out.of[across[face][0]] == out.of[across[face][1]])
            out.twice |= 1U << face;
    return out;
}

static uint32_t solid_corners(const ks_lattice *lattice, int32_t cell) {
    uint32_t solid = 0;
    for (int32_t c = 0; c < 8; c++)
        solid |= (uint32_t)(lattice->values[cell + ks_corner_offset(lattice, c)] >= KS_GROUND) << c;
    return solid;
}

typedef struct cases {
    sheets plain[256];
} cases;

static sheets cell_sheets(const cases *table, const ks_lattice *lattice, int32_t cell) {
    const uint32_t solid = solid_corners(lattice, cell);
    uint32_t flipped = 0;
    for (uint32_t left = table->plain[solid].twice; left; left &= left - 1) {
        const int32_t face = ks_lowest_bit(left), step = ks_lattice_step(lattice, face / 2);
        if (table->plain[solid_corners(lattice, face % 2 ? cell + step : cell - step)].twice >>
                (face ^ 1) &
            1)
            flipped |= 1U << face;
    }
    return flipped ? sheets_of(solid, flipped) : table->plain[solid];
}

// Moves a copy of the cell's vertex to the mean of one sheet's crossings, facing from their solid
// ends to their air ends.
static void place_sheet(const ks_lattice *lattice, int32_t cell, const sheets *found, int32_t sheet,
                        ks_vertex *vertex) {
    int32_t sums[3] = {0, 0, 0}, facing[3] = {0, 0, 0}, count = 0;
    for (int32_t e = 0; e < EDGES; e++) {
        if (found->of[e] != sheet) continue;
        const int32_t axis = e / 8, at = cell + ks_corner_offset(lattice, e % 8);
        const int32_t from = lattice->values[at],
                      to = lattice->values[at + ks_lattice_step(lattice, axis)];
        count++;
        facing[axis] += from - to;
        sums[axis] += (2 * from - 255) * (KS_UNITS / 2) / (from - to);
        for (int32_t other = 0; other < 3; other++)
            sums[other] += e & ks_corner_bit(other) ? KS_UNITS : 0;
    }
    const double length = ks_length((karst_point){facing[0], facing[1], facing[2]});
    for (int32_t axis = 0; axis < 3 && count; axis++) {
        vertex->position[axis] = (uint16_t)((vertex->position[axis] & ~(KS_UNITS - 1)) |
                                            ks_clamp((sums[axis] + count / 2) / count, 1, 255));
        if (length > 0.0) vertex->normal[axis] = (int16_t)(facing[axis] * 32767.0 / length);
    }
    ks_vertices_sharpen(lattice, &(uint16_t){(uint16_t)cell}, 1, vertex);
}

// Programs that read the mesh join equal positions, so no two sheets may have one.
static void keep_apart(ks_vertex *placed, int32_t count) {
    ks_vertex *last = &placed[count - 1];
    const int32_t inward = last->position[1] % KS_UNITS < KS_UNITS / 2 ? 1 : -1;
    for (int32_t i = 0; i < count - 1; i++) {
        if (memcmp(placed[i].position, last->position, sizeof last->position) != 0) continue;
        last->position[1] = (uint16_t)(last->position[1] + inward);
        i = -1;
    }
}

bool ks_net_split_sheets(ks_mesher *mesher, const ks_lattice *own, ks_net *net) {
    cases table;
    uint64_t known[4] = {0};
    const uint32_t cell_count = net->own_count;
    for (uint32_t i = 0; i < cell_count; i++) {
        const int32_t cell = mesher->cells[i];
        // Only the cases that occur are worked out: a cell's own, and a neighbour's if it matters.
        for (int32_t face = -1; face < 6; face++) {
            const int32_t step =
                face < 0 ? 0 : (face % 2 ? 1 : -1) * ks_lattice_step(own, face / 2);
            const uint32_t solid = solid_corners(own, cell + step);
            if (!(known[solid / 64] >> solid % 64 & 1)) table.plain[solid] = sheets_of(solid, 0);
            known[solid / 64] |= (uint64_t)1 << solid % 64;
            if (face < 0 && !table.plain[solid].twice) break;
        }
        const sheets found = cell_sheets(&table, own, cell);
        if (found.count < 2) continue;
        if (net->vertex_count + (uint32_t)found.count > KS_MAX_VERTICES) return false;
        net->vertices[i].second = (uint16_t)net->vertex_count;
        ks_vertex *placed = net->vertices + net->vertex_count;
        for (int32_t sheet = 0; sheet < found.count; sheet++) {
            placed[sheet] = net->vertices[i];
            place_sheet(own, cell, &found, sheet, &placed[sheet]);
            keep_apart(placed, sheet + 1);
        }
        net->vertex_count += (uint32_t)found.count;
    }
    net->own_count = net->vertex_count;
    for (uint32_t q = 0; net->own_count > cell_count && q < net->run_ends[KS_RUN_COUNT - 1]; q++) {
        const int32_t start = (int32_t)(mesher->edges[q] >> 3),
                      axis = (int32_t)(mesher->edges[q] & 3);
        for (int32_t c = 0; c < 4; c++) {
            uint16_t *vertex = &net->quads[q].corners[c];
            if (!net->vertices[*vertex].second) continue;
            const int32_t cell = mesher->cells[*vertex], apart = start - cell;
            const int32_t corner = apart % own->stride + 2 * (apart % own->area / own->stride) +
                                   4 * (apart / own->area);
            *vertex = (uint16_t)(net->vertices[*vertex].second +
                                 cell_sheets(&table, own, cell).of[8 * axis + corner]);
        }
    }
    return true;
}
