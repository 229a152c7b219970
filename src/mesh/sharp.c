// sharp.c: gives built ground exact boxes, and puts walls exactly where they stand.
// Only vertices move, so the surface stays closed.
#include "mesh/mesher.h"

static void place(ks_vertex *vertex, int32_t axis, int32_t units) {
    vertex->position[axis] = (uint16_t)((vertex->position[axis] & ~(KS_UNITS - 1)) | units);
}

static bool touches_built(const ks_lattice *lattice, int32_t cell) {
    uint8_t both = 0;
    for (int32_t c = 0; c < 8; c++) {
        const int32_t at = cell + ks_corner_offset(lattice, c);
        both |= lattice->values[at] & lattice->materials[at];
    }
    return both >= 128;
}

// A cell that a wall runs through: which corners are in front of it, and their values.
typedef struct walled_cell {
    uint8_t values[8];
    bool open[8];
} walled_cell;

// False if there is no wall in the cell, or if a fill stands behind it.
static bool read_walled(const ks_lattice *lattice, int32_t cell, walled_cell *out) {
    uint8_t walls[8], nearest = 255, furthest = 0;
    for (int32_t c = 0; c < 8; c++) {
        walls[c] = lattice->walls[cell + ks_corner_offset(lattice, c)];
        nearest = ks_min8(nearest, walls[c]);
        furthest = ks_max8(furthest, walls[c]);
    }
    if (nearest == furthest) return false;
    for (int32_t c = 0; c < 8; c++) {
        out->values[c] = lattice->values[cell + ks_corner_offset(lattice, c)];
        out->open[c] = walls[c] == nearest;
        if (!out->open[c] && out->values[c] >= KS_GROUND) return false;
    }
    return true;
}

// The vertex goes to the mean of the crossings in front of the wall, and from there onto it.
static void meet_wall(const ks_lattice *lattice, int32_t cell, const walled_cell *corners,
                      bool built, ks_vertex *vertex) {
    int32_t sums[3] = {0, 0, 0}, count = 0;
    bool walled[3] = {false, false, false};
    for (int32_t axis = 0; axis < 3; axis++) {
        for (int32_t a = 0; a < 8; a++) {
            const int32_t b = a | ks_corner_bit(axis), from = corners->values[a],
                          to = corners->values[b];
            if ((from >= KS_GROUND) == (to >= KS_GROUND)) continue;
            if (!corners->open[a] || !corners->open[b]) {
                walled[axis] = true;
                continue;
            }
            count++;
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
    ks_lattice open = *lattice;
    open.values = lattice->unwalled;
    const uint16_t index = (uint16_t)cell;
    ks_vertex unwalled;
    ks_vertices_plain(&open, &index, 1, &unwalled);
    for (int32_t axis = 0; axis < 3; axis++) vertex->normal[axis] = unwalled.normal[axis];
}

void ks_vertex_sharpen(const ks_lattice *lattice, int32_t cell, ks_vertex *vertex) {
    if (vertex->flags & KS_NO_CROSSING) return;
    const bool built = lattice->materials && touches_built(lattice, cell);
    walled_cell corners;
    if (lattice->walls && read_walled(lattice, cell, &corners))
        meet_wall(lattice, cell, &corners, built, vertex);
    else if (built)
        for (int32_t axis = 0; axis < 3; axis++) place(vertex, axis, KS_UNITS / 2);
}

uint8_t ks_quad_style(const ks_lattice *solid, int32_t solid_index, const ks_lattice *air,
                      int32_t air_index, bool faces_down) {
    if (air->walls && air->walls[air_index] > (solid->walls ? solid->walls[solid_index] : 0))
        return faces_down ? KS_STYLE_FLOOR : KS_STYLE_RIM;
    return solid->materials && solid->materials[solid_index] >= KS_BUILT
               ? solid->materials[solid_index]
               : KS_STYLE_SMOOTH;
}
