// sharp.c: gives built ground exact boxes, and puts walls exactly where they stand.
// Only vertices move, so the surface stays closed.
#include "mesh/mesher.h"

static void place(ks_vertex *vertex, int32_t axis, int32_t units) {
    vertex->position[axis] = (uint16_t)((vertex->position[axis] & ~(KS_UNITS - 1)) | units);
}

static bool touches_built(const ks_lattice *lattice, int32_t cell, uint64_t values) {
    return (values & ks_cell_bytes(lattice, lattice->materials, cell) & KS_HIGH_BITS) != 0;
}

// One bit for each corner that is in front of the cell's walls. Walls are numbered 0, 1 and 2.
static uint32_t open_corners(uint64_t walls) {
    const uint32_t first = ks_high_bits(walls << 7), second = ks_high_bits(walls << 6);
    const uint32_t inside = ~(first | second) & 255;
    return inside ? inside : first ? first : second;
}

static const uint32_t starts[3] = {0x55, 0x0f, 0x33}; // The corners at which edges start.

// For a cell whose only crossings are through walls, as most along a rim are.
static void lie_on_wall(const ks_lattice *lattice, uint32_t solid, ks_vertex *vertex) {
    for (int32_t axis = 0; axis < 3; axis++) {
        const bool walled = (solid ^ solid >> ks_corner_bit(axis)) & starts[axis];
        place(vertex, axis,
              walled ? lattice->places[axis][vertex->position[axis] / KS_UNITS + 2] : KS_UNITS / 2);
    }
    vertex->flags |= KS_ON_WALL;
}

// The vertex goes to the mean of the crossings in front of the wall, and from there onto it.
static void meet_wall(const ks_lattice *lattice, int32_t cell, uint64_t values, uint32_t open,
                      bool built, ks_vertex *vertex) {
    const uint32_t solid = ks_high_bits(values);
    int32_t sums[3] = {0, 0, 0}, count = 0;
    bool walled[3];
    for (int32_t axis = 0; axis < 3; axis++) {
        const int32_t step = ks_corner_bit(axis);
        const uint32_t crossed = (solid ^ solid >> step) & starts[axis],
                       in_front = open & open >> step;
        walled[axis] = (crossed & ~in_front) != 0;
        for (uint32_t left = crossed & in_front; left; left &= left - 1, count++) {
            const int32_t a = ks_lowest_bit(left), from = (uint8_t)(values >> 8 * a),
                          to = (uint8_t)(values >> 8 * (a + step));
            sums[axis] += (2 * from - 255) * (KS_UNITS / 2) / (from - to);
            for (int32_t other = 0; other < 3; other++)
                sums[other] += a & ks_corner_bit(other) ? KS_UNITS : 0;
        }
    }
    for (int32_t axis = 0; axis < 3; axis++) {
        const int32_t on_surface =
            count && !built ? ks_clamp((sums[axis] + count / 2) / count, 1, 255) : KS_UNITS / 2;
        place(vertex, axis,
              walled[axis] ? lattice->places[axis][vertex->position[axis] / KS_UNITS + 2]
                           : on_surface);
    }
    if (!count) {
        vertex->flags |= KS_ON_WALL;
        return;
    }
    // The surface keeps its own normal up to the edge.
    ks_lattice no_walls = *lattice;
    no_walls.values = lattice->unwalled;
    const uint16_t index = (uint16_t)cell;
    ks_vertex unwalled;
    ks_vertices_plain(&no_walls, &index, 1, &unwalled);
    for (int32_t axis = 0; axis < 3; axis++) vertex->normal[axis] = unwalled.normal[axis];
}

static inline void sharpen(const ks_lattice *lattice, int32_t cell, ks_vertex *vertex) {
    const uint64_t walls = lattice->walls ? ks_cell_bytes(lattice, lattice->walls, cell) : 0;
    if ((!walls && !lattice->materials) || vertex->flags & KS_NO_CROSSING) return;
    const uint64_t values = ks_cell_bytes(lattice, lattice->values, cell);
    const bool built = lattice->materials && touches_built(lattice, cell, values);
    const uint32_t open = open_corners(walls);
    // A fill that stands behind the wall keeps its own shape.
    if (ks_high_bits(values) == open)
        lie_on_wall(lattice, open, vertex);
    else if (open != 255 && !(ks_high_bits(values) & ~open))
        meet_wall(lattice, cell, values, open, built, vertex);
    else if (built)
        for (int32_t axis = 0; axis < 3; axis++) place(vertex, axis, KS_UNITS / 2);
}

void ks_vertices_sharpen(const ks_lattice *lattice, const uint16_t *cells, uint32_t count,
                         ks_vertex *vertices) {
    if (!lattice->walls && !lattice->materials) return;
    const ks_lattice local = *lattice; // Writing vertices cannot change this one.
    for (uint32_t i = 0; i < count; i++) sharpen(&local, cells[i], &vertices[i]);
}
