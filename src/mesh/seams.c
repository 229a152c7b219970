// seams.c: what a node needs to meet a coarser neighbour, built without knowing of any.
// A vertex near a face also gets the vertex of its parent cell, where the neighbour has one too.
// Bridges are the quads of the parent's edges that cross a face, between its sign and our own.
#include <string.h>

#include "mesh/mesher.h"

#define HALF (KS_NODE / 2)

typedef struct seams {
    ks_mesher *mesher;
    const ks_lattice *own, *parent;
    ks_net *net;
} seams;

// Entries of `parent_at` count on from node to node, so those of earlier ones need no clearing.
static inline uint16_t parent_vertex(const seams *s, int32_t cell) {
    ks_mesher *mesher = s->mesher;
    if (mesher->parent_at[cell] < mesher->first_parent) {
        mesher->cells[s->net->vertex_count] = (uint16_t)cell;
        mesher->parent_at[cell] = mesher->first_parent + s->net->vertex_count++;
    }
    return (uint16_t)(mesher->parent_at[cell] - mesher->first_parent);
}

// As parent_vertex() for each, but in passes, none of which waits for what it has itself written.
static void link_shell(const seams *s) {
    ks_mesher *mesher = s->mesher;
    ks_vertex *vertices = s->net->vertices;
    const uint32_t first = mesher->first_parent, shell_count = mesher->shell_count;
    const int32_t area = s->parent->area, origin = ks_lattice_index(s->parent, -1, -1, -1);
    uint16_t *parents = mesher->shell_parents;

    // Find each vertex's parent cell. Going backwards leaves each cell with its first child.
    for (uint32_t i = shell_count; i-- > 0;) {
        const uint64_t halved = ks_cell_fields(&vertices[mesher->shell[i]]) >> 1 & 0x007f007f007fU;
        parents[i] = (uint16_t)(origin + ks_fields_index(halved, KS_LATTICE_STRIDE(HALF), area));
        mesher->parent_at[parents[i]] = i;
    }

    // List each parent cell once: at its first child.
    uint32_t count = s->net->own_count;
    for (uint32_t i = 0; i < shell_count; i++) {
        mesher->cells[count] = parents[i];
        count += mesher->parent_at[parents[i]] == i;
    }

    // Number the listed cells, and give each child its parent's number.
    for (uint32_t i = s->net->own_count; i < count; i++)
        mesher->parent_at[mesher->cells[i]] = first + i;
    for (uint32_t i = 0; i < shell_count; i++)
        vertices[mesher->shell[i]].second = (uint16_t)(mesher->parent_at[parents[i]] - first);
    s->net->vertex_count = count;
}

static void add_bridge(const seams *s, int32_t axis, bool plus, int32_t own_index, int32_t cell,
                       uint32_t quad) {
    const int32_t parent_index = plus ? cell + ks_lattice_step(s->parent, axis) : cell;
    const bool own_solid = s->own->values[own_index] >= KS_GROUND, starts_solid = own_solid == plus;
    int32_t back[4] = {0, 0, 0, 0};
    ks_steps_around(s->parent, axis, starts_solid, back + 1);
    for (int32_t i = 0; i < 4; i++)
        s->net->quads[quad].corners[i] = parent_vertex(s, cell - back[i]);
    if (!s->net->styles) return;
    const bool faces_down = axis == 1 && !starts_solid;
    s->net->styles[quad] =
        own_solid ? ks_quad_style(s->own, own_index, s->parent, parent_index, faces_down)
                  : ks_quad_style(s->parent, parent_index, s->own, own_index, faces_down);
}

static inline uint32_t signs_of(const uint8_t *eight) {
    uint64_t bytes;
    memcpy(&bytes, eight, sizeof bytes);
    return ks_high_bits(bytes);
}

// Of every second value in a row of 32. The product gathers four sign bits at the top of a word.
static inline uint32_t even_signs(const uint8_t *row) {
    uint32_t signs = 0;
    for (int32_t i = 0; i < 4; i++) {
        uint64_t bytes;
        memcpy(&bytes, row + 8 * i, sizeof bytes);
        signs |= (uint32_t)((bytes & 0x0080008000800080U) * 0x0020004000800100U >> 60) << 4 * i;
    }
    return signs;
}

static inline bool is_live(const ks_lattice *lattice, int32_t y) {
    return y + 3 >= lattice->live.first && y + 3 <= lattice->live.last;
}

static KS_ALWAYS_INLINE void bridge_face(const seams *s, int32_t axis, bool plus) {
    const int32_t run = KS_RUN_BRIDGES + 2 * axis + plus;
    const int32_t outer = axis == 1 ? 2 : 1;
    const int32_t own_inner = axis ? 2 : 2 * KS_LATTICE_STRIDE(KS_NODE),
                  parent_inner = axis ? 1 : KS_LATTICE_STRIDE(HALF);
    const int32_t across = ks_lattice_step(s->parent, axis);
    int32_t own_row = ks_lattice_index(s->own, 0, 0, 0) +
                      (plus ? KS_NODE - 1 : 0) * ks_lattice_step(s->own, axis);
    int32_t cell_row = ks_lattice_index(s->parent, 0, 0, 0) + (plus ? HALF - 1 : -1) * across;
    uint32_t quad = s->net->run_ends[run - 1];
    for (int32_t j = 0; j < HALF; j++) {
        const uint8_t *own = s->own->values + own_row,
                      *parent = s->parent->values + cell_row + (plus ? across : 0);
        uint32_t differing = 0;
        // Rows of upright faces lie in slices, which have one sign unless they are live.
        if (axis != 1 && !is_live(s->own, 2 * j) && !is_live(s->parent, j))
            differing = (*own ^ *parent) & 128 ? 0xffff : 0;
        else if (axis)
            differing = even_signs(own) ^ signs_of(parent) ^ signs_of(parent + 8) << 8;
        else
            for (int32_t i = 0; i < HALF; i++)
                differing |=
                    (uint32_t)((own[i * own_inner] ^ parent[i * parent_inner]) & 128) << i >> 7;
        for (; differing; differing &= differing - 1) {
            const int32_t i = ks_lowest_bit(differing);
            add_bridge(s, axis, plus, own_row + i * own_inner, cell_row + i * parent_inner, quad++);
        }
        own_row += 2 * ks_lattice_step(s->own, outer);
        cell_row += ks_lattice_step(s->parent, outer);
    }
    s->net->run_ends[run] = quad;
}

// Lists the vertices of a parent cell's children. All but those of cells -2 are the node's own.
static int32_t find_children(const seams *s, const uint16_t place[3], ks_vertex outer[8],
                             const ks_vertex *children[8]) {
    const int32_t x = 2 * (place[0] >> 8) - 4, y = 2 * (place[1] >> 8) - 4,
                  z = 2 * (place[2] >> 8) - 4;
    const int32_t first = ks_lattice_index(s->own, x, y, z);
    const uint32_t beyond = (x < 0 ? 0x55U : 0U) | (y < 0 ? 0x0fU : 0U) | (z < 0 ? 0x33U : 0U);
    uint16_t cells[16];
    int32_t count = 0;
    uint32_t missing = 0;
    for (int32_t c = 0; c < 8; c++) {
        const int32_t cell = first + ks_corner_offset(s->own, c);
        const uint64_t signs = ks_cell_bytes(s->own, s->own->values, cell) & KS_HIGH_BITS;
        if (!signs || signs == KS_HIGH_BITS) continue;
        cells[missing] = (uint16_t)cell;
        children[count++] =
            beyond >> c & 1 ? &outer[missing++] : &s->net->vertices[s->mesher->vertex_at[cell]];
    }
    if (missing) ks_mesher_vertices(s->mesher, s->own, cells, missing, outer);
    return count;
}

// For a parent cell that its own level's surface misses. Every node that uses it reads all eight
// children, so they agree. With no crossing in those either, it stays at its centre.
static void average_children(const seams *s, ks_vertex *vertex) {
    ks_vertex outer[8];
    const ks_vertex *children[8];
    const int32_t count = find_children(s, vertex->position, outer, children);
    int32_t places[3] = {0, 0, 0}, normal[3] = {0, 0, 0};
    uint16_t on_wall = count ? KS_ON_WALL : 0;
    for (int32_t c = 0; c < count; c++) {
        on_wall &= children[c]->flags;
        for (int32_t axis = 0; axis < 3; axis++) {
            places[axis] += children[c]->position[axis] % (2 * KS_UNITS);
            normal[axis] += children[c]->normal[axis];
        }
    }
    if (!normal[0] && !normal[2] && !normal[1]) normal[1] = 1;
    const double scale = 32767.0 / ks_length((karst_point){normal[0], normal[1], normal[2]});
    for (int32_t axis = 0; axis < 3; axis++) {
        if (count)
            vertex->position[axis] =
                (uint16_t)((vertex->position[axis] & ~(KS_UNITS - 1)) |
                           ks_clamp((places[axis] + count) / (2 * count), 1, 255));
        vertex->normal[axis] = (int16_t)(normal[axis] * scale);
    }
    vertex->flags |= on_wall;
}

void ks_net_add_seams(ks_mesher *mesher, const ks_lattice *own, const ks_lattice *parent,
                      ks_net *net) {
    const seams s = {mesher, own, parent, net};
    if (!net->styles && (parent->walls || parent->materials))
        net->styles = memset(mesher->styles, KS_STYLE_SMOOTH, net->run_ends[KS_RUN_BRIDGES - 1]);
    if (mesher->first_parent > UINT32_MAX - 2 * (KS_MAX_VERTICES + 1)) {
        memset(mesher->parent_at, 0, sizeof mesher->parent_at);
        mesher->first_parent = 0;
    }
    mesher->first_parent += KS_MAX_VERTICES + 1;

    // List the parent cells that second positions and bridges need. The x faces have a loop of
    // their own, so that the compiler knows their strides.
    link_shell(&s);
    for (int32_t side = 0; side < 2; side++) bridge_face(&s, 0, side);
    for (int32_t face = 2; face < 6; face++) bridge_face(&s, face < 4 ? 1 : 2, face % 2);

    // Place those cells' vertices, and turn their positions into this level's units.
    ks_vertex *vertices = net->vertices + net->own_count;
    const uint32_t count = net->vertex_count - net->own_count;
    ks_mesher_vertices(mesher, parent, mesher->cells + net->own_count, count, vertices);
    for (uint32_t i = 0; i < count; i++) {
        if (vertices[i].flags & KS_NO_CROSSING) average_children(&s, &vertices[i]);
        uint64_t word; // The position, and above it the flags.
        memcpy(&word, &vertices[i], sizeof word);
        word = (2 * (word & 0xffffffffffffU) - KS_POSITION_BIAS * (uint64_t)0x000100010001U) |
               (word & (uint64_t)KS_ON_WALL << 48);
        memcpy(&vertices[i], &word, sizeof word);
    }
}
