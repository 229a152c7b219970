// assemble.c: resolves a surface, numbers the vertices of each part, and writes their arrays.
#include "node/assemble.h"

#include <string.h>

#include "node/parts.h"

// Where a vertex of the mesh comes from. Flat faces get vertices of their own.
typedef struct source {
    uint16_t vertex;
    uint8_t
        facing; // 0 for the vertex's own normal, else 1 + 2 * axis, and 1 more if it points back.
    uint8_t built; // The material of a built face, else 0.
} source;

typedef struct work {
    const ks_surface *surface;
    ks_quad *quads;
    uint8_t *styles;
    ks_part *parts;
    karst_mesh_part *listed;
    uint32_t *order, *vertex_ends; // The latter by listed part.
    uint32_t *numbers; // By the surface's vertex: its latest number in the mesh, plus 1.
    uint32_t *indices;
    source *sources;
    uint32_t quad_count, part_count, vertex_count, index_count;
} work;

static void *carve(uint8_t **memory, size_t bytes) {
    void *start = *memory;
    *memory += (bytes + 7) & ~(size_t)7;
    return start;
}

static void drop_shell(work *w) {
    uint32_t kept = 0;
    for (uint32_t q = 0; q < w->quad_count; q++) {
        w->quads[kept] = w->quads[q];
        w->styles[kept] = w->styles[q];
        kept += w->styles[q] != KS_STYLE_RIM && w->styles[q] != KS_STYLE_FLOOR;
    }
    w->quad_count = kept;
}

static bool all_smooth(const work *w) {
    uint8_t styles = KS_STYLE_SMOOTH;
    for (uint32_t q = 0; q < w->quad_count; q++) styles |= w->styles[q];
    return styles == KS_STYLE_SMOOTH;
}

// The axis that a quad faces most.
static uint8_t facing_of(const ks_vertex *vertices, ks_quad quad) {
    int32_t a[3], b[3], best = 0, largest = -1;
    for (int32_t axis = 0; axis < 3; axis++) {
        a[axis] =
            vertices[quad.corners[2]].position[axis] - vertices[quad.corners[0]].position[axis];
        b[axis] =
            vertices[quad.corners[3]].position[axis] - vertices[quad.corners[1]].position[axis];
    }
    for (int32_t axis = 0; axis < 3; axis++) {
        const int32_t u = (axis + 1) % 3, v = (axis + 2) % 3, area = a[u] * b[v] - a[v] * b[u];
        if (ks_max(area, -area) <= largest) continue;
        largest = ks_max(area, -area);
        best = 1 + 2 * axis + (area < 0);
    }
    return (uint8_t)best;
}

static void number_part(work *w, const ks_part *part) {
    const uint32_t first_vertex = w->vertex_count, first_index = w->index_count;
    uint32_t vertex_count = first_vertex, *index = w->indices + first_index;
    for (uint32_t i = part->first_quad; i < part->first_quad + part->quad_count; i++) {
        const ks_quad quad = w->quads[w->order[i]];
        const uint16_t *c = quad.corners;
        const bool first = c[0] != c[1] && c[1] != c[2] && c[0] != c[2],
                   second = c[0] != c[2] && c[2] != c[3] && c[0] != c[3];
        if (!first && !second) continue;
        const uint8_t style = w->styles ? w->styles[w->order[i]] : KS_STYLE_SMOOTH;
        uint32_t n[4];
        if (style == KS_STYLE_SMOOTH) {
            for (int32_t k = 0; k < 4; k++) {
                const uint32_t known = w->numbers[c[k]];
                const bool fresh = known <= first_vertex;
                w->sources[vertex_count] = (source){c[k], 0, 0};
                vertex_count += fresh;
                w->numbers[c[k]] = fresh ? vertex_count : known;
                n[k] = w->numbers[c[k]] - 1;
            }
        } else {
            const uint8_t facing = facing_of(w->surface->net.vertices, quad);
            for (int32_t k = 0; k < 4; k++) {
                w->sources[vertex_count] = (source){c[k], facing, ks_is_built(style) ? style : 0};
                n[k] = vertex_count;
                vertex_count += k == 1 ? first : k == 3 ? second : true;
            }
        }
        if (first) *index++ = n[0], *index++ = n[1], *index++ = n[2];
        if (second) *index++ = n[0], *index++ = n[2], *index++ = n[3];
    }
    w->vertex_count = vertex_count;
    w->index_count = (uint32_t)(index - w->indices);
    if (w->index_count == first_index) return;
    w->listed[w->part_count] =
        (karst_mesh_part){first_index, w->index_count - first_index, {0}, part->kind};
    memcpy(w->listed[w->part_count].materials, part->materials, sizeof part->materials);
    w->vertex_ends[w->part_count++] = vertex_count;
}

// One part's materials: the shift of each id's weight within a word, and the colours.
typedef struct palette {
    uint8_t shifts[256]; // 32 for an id that the part lacks.
    uint64_t colors[4];  // Four 16-bit channels.
} palette;

static palette palette_of(const karst_snapshot *snapshot, const uint8_t materials[4]) {
    static const uint8_t missing[4] = {128, 128, 128, 255};
    palette out = {{0}, {0}};
    memset(out.shifts, 32, sizeof out.shifts);
    for (int32_t k = 0; k < 4 && materials[k]; k++) {
        const ks_material *material = ks_material_of(snapshot, materials[k]);
        out.shifts[materials[k]] = (uint8_t)(8 * k);
        for (int32_t c = 0; c < 4; c++)
            out.colors[k] |= (uint64_t)(material ? material->color : missing)[c] << (16 * c);
    }
    return out;
}

// Four bytes in the part's order. What the part had no room for goes to the heaviest material.
static inline uint32_t weights_of(const palette *part, const ks_mix *mix) {
    uint64_t weights = 0;
    for (int32_t k = 0; k < 4; k++)
        weights += (uint64_t)mix->weights[k] << part->shifts[mix->ids[k]];
    return (uint32_t)(weights + ((weights >> 32) << part->shifts[mix->ids[0]]));
}

static inline uint32_t color_of(const palette *part, uint32_t weights) {
    uint64_t sum = 0x0080008000800080U;
    for (int32_t k = 0; k < 4; k++) sum += part->colors[k] * (weights >> (8 * k) & 255);
    sum = (sum + (sum >> 8 & 0x00ff00ff00ff00ffU)) >> 8 & 0x00ff00ff00ff00ffU; // Over 255, rounded.
    sum = (sum | sum >> 8) & 0x0000ffff0000ffffU;
    return (uint32_t)(sum | sum >> 16);
}

static void pack_normal(const float n[3], int8_t out[2]) {
    const float scale = 127.0F / (fabsf(n[0]) + fabsf(n[1]) + fabsf(n[2]));
    const float x = n[0] * scale, z = n[2] * scale;
    const float folded_x = copysignf(127.0F - fabsf(z), x),
                folded_z = copysignf(127.0F - fabsf(x), z);
    out[0] = (int8_t)((int32_t)((n[1] < 0.0F ? folded_x : x) + 128.5F) - 128);
    out[1] = (int8_t)((int32_t)((n[1] < 0.0F ? folded_z : z) + 128.5F) - 128);
}

static void write_vertices(const karst_snapshot *snapshot, const work *w, karst_mesh *mesh) {
    static const int16_t facings[7][3] = {{0},           {32767, 0, 0},  {-32767, 0, 0},
                                          {0, 32767, 0}, {0, -32767, 0}, {0, 0, 32767},
                                          {0, 0, -32767}};
    float *positions = (float *)mesh->positions, *normals = (float *)mesh->normals;
    uint8_t *colors = (uint8_t *)mesh->colors, *all_weights = (uint8_t *)mesh->weights;
    karst_packed_vertex *packed = (karst_packed_vertex *)mesh->packed;
    const float unit = (float)mesh->unit_m;
    uint16_t low[3] = {UINT16_MAX, UINT16_MAX, UINT16_MAX}, high[3] = {0, 0, 0};
    for (uint32_t p = 0, i = 0; p < w->part_count; p++) {
        const palette part = palette_of(snapshot, w->listed[p].materials);
        for (; i < w->vertex_ends[p]; i++) {
            const source from = w->sources[i];
            const ks_vertex *vertex = &w->surface->net.vertices[from.vertex];
            const int16_t *fixed = from.facing ? facings[from.facing] : vertex->normal;
            const uint32_t weights = from.built
                                         ? 255U << (part.shifts[from.built] & 31)
                                         : weights_of(&part, &w->surface->mixes[from.vertex]);
            float normal[3];
            for (int32_t axis = 0; axis < 3; axis++) {
                normal[axis] = (float)fixed[axis] * (1.0F / 32767.0F);
                low[axis] = vertex->position[axis] < low[axis] ? vertex->position[axis] : low[axis];
                high[axis] =
                    vertex->position[axis] > high[axis] ? vertex->position[axis] : high[axis];
            }
            if (positions) {
                const uint32_t color = color_of(&part, weights);
                for (uint32_t axis = 0; axis < 3; axis++)
                    positions[3 * i + axis] =
                        (float)(vertex->position[axis] - KS_POSITION_BIAS) * unit;
                memcpy(normals + 3 * i, normal, sizeof normal);
                memcpy(colors + 4 * i, &color, sizeof color);
                memcpy(all_weights + 4 * i, &weights, sizeof weights);
            }
            if (packed) {
                memcpy(packed[i].position, vertex->position, sizeof packed[i].position);
                pack_normal(normal, packed[i].normal);
                memcpy(packed[i].weights, &weights, sizeof weights);
            }
        }
    }
    mesh->bounds = (karst_box){ks_node_point(mesh->node, mesh->unit_m, low),
                               ks_node_point(mesh->node, mesh->unit_m, high)};
}

static size_t bytes_for(const karst_mesh *counts, bool plain, bool packed) {
    const size_t vertex = (plain ? 6 * sizeof(float) + 8 : 0) +
                          (packed ? sizeof(karst_packed_vertex) : 0),
                 rounding = 64;
    return sizeof *counts + counts->part_count * sizeof(karst_mesh_part) +
           (size_t)counts->index_count * counts->index_bytes + counts->vertex_count * vertex +
           rounding;
}

size_t ks_mesh_bytes(const karst_mesh *mesh) {
    return bytes_for(mesh, mesh->positions != NULL, mesh->packed != NULL);
}

static karst_mesh *write_mesh(const karst_snapshot *snapshot, const work *w, uint32_t arrays,
                              ks_buffers *buffers) {
    const karst_node node = w->surface->node;
    const uint16_t corner[3] = {KS_POSITION_BIAS, KS_POSITION_BIAS, KS_POSITION_BIAS};
    karst_mesh head = {.node = node,
                       .unit_m = ks_cell_m(ks_layout_of(snapshot), node.level) / KS_UNITS,
                       .vertex_count = w->vertex_count,
                       .index_count = w->index_count,
                       .part_count = w->part_count,
                       .index_bytes = w->vertex_count <= UINT16_MAX ? 2 : 4};
    head.origin = ks_node_point(node, head.unit_m, corner);
    const bool plain = (arrays & KARST_ARRAYS_PLAIN) != 0,
               packed = (arrays & KARST_ARRAYS_PACKED) != 0;
    uint8_t *memory = ks_buffer_take(buffers, bytes_for(&head, plain, packed));
    if (!memory) return NULL;
    karst_mesh *mesh = carve(&memory, sizeof head);
    const size_t vertices = w->vertex_count, part_bytes = w->part_count * sizeof(karst_mesh_part);
    head.parts = memcpy(carve(&memory, part_bytes), w->listed, part_bytes);
    void *indices = carve(&memory, (size_t)w->index_count * head.index_bytes);
    if (head.index_bytes == 4)
        memcpy(indices, w->indices, (size_t)w->index_count * 4);
    else
        for (uint32_t i = 0; i < w->index_count; i++)
            ((uint16_t *)indices)[i] = (uint16_t)w->indices[i];
    head.indices = indices;
    if (plain) {
        head.positions = carve(&memory, vertices * 3 * sizeof(float));
        head.normals = carve(&memory, vertices * 3 * sizeof(float));
        head.colors = carve(&memory, vertices * 4);
        head.weights = carve(&memory, vertices * 4);
    }
    if (packed) head.packed = carve(&memory, vertices * sizeof(karst_packed_vertex));
    write_vertices(snapshot, w, &head);
    *mesh = head;
    return mesh;
}

bool ks_mesh_assemble(const karst_snapshot *snapshot, const ks_surface *surface, ks_assembly how,
                      ks_buffers *buffers, karst_mesh **mesh) {
    *mesh = NULL;
    const size_t quads = surface->net.run_ends[KS_RUN_COUNT - 1],
                 vertices = surface->net.vertex_count;
    const size_t per_quad = sizeof(ks_quad) + 1 + sizeof(ks_part) + sizeof(karst_mesh_part) +
                            8 * sizeof(uint32_t) + 4 * sizeof(source);
    uint8_t *const start =
        ks_buffer_take(buffers, quads * per_quad + vertices * sizeof(uint32_t) + 128);
    if (!start) return false;
    uint8_t *memory = start;
    work w = {.surface = surface};
    w.quads = carve(&memory, quads * sizeof(ks_quad));
    w.styles = surface->net.styles ? carve(&memory, quads) : NULL;
    w.parts = carve(&memory, quads * sizeof(ks_part));
    w.listed = carve(&memory, quads * sizeof(karst_mesh_part));
    w.order = carve(&memory, quads * sizeof(uint32_t));
    w.vertex_ends = carve(&memory, quads * sizeof(uint32_t));
    w.indices = carve(&memory, quads * 6 * sizeof(uint32_t));
    w.sources = carve(&memory, (quads * 4 + 1) * sizeof(source));
    w.numbers = memset(memory, 0, vertices * sizeof(uint32_t));

    w.quad_count = ks_net_resolve(&surface->net, how.neighbours, w.quads, w.styles);
    if (w.styles && !how.solid) drop_shell(&w);
    // Seams that are not used must leave no trace, so that the mesh is the same without them.
    ks_surface used = {.node = surface->node, .net = surface->net, .mixes = surface->mixes};
    if (!ks_any_coarser(how.neighbours)) used.net.vertex_count = used.net.own_count;
    if (w.styles && all_smooth(&w)) w.styles = NULL;
    const uint32_t part_count = w.quad_count ? ks_parts_sort(&used, w.quads, w.styles, w.quad_count,
                                                             w.parts, w.order, w.indices)
                                             : 0;
    for (int32_t kind = KARST_PART_SURFACE; kind <= KARST_PART_FLOOR; kind++)
        for (uint32_t i = 0; i < part_count; i++)
            if (w.parts[i].kind == (karst_part_kind)kind) number_part(&w, &w.parts[i]);
    if (w.index_count) *mesh = write_mesh(snapshot, &w, how.arrays, buffers);
    ks_buffer_give(buffers, start);
    return *mesh || !w.index_count;
}

karst_point karst_mesh_position(const karst_mesh *mesh, uint32_t vertex) {
    if (mesh->packed) return ks_node_point(mesh->node, mesh->unit_m, mesh->packed[vertex].position);
    uint16_t position[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        position[axis] = (uint16_t)(mesh->positions[3 * vertex + axis] / mesh->unit_m +
                                    (KS_POSITION_BIAS + 0.5));
    return ks_node_point(mesh->node, mesh->unit_m, position);
}
