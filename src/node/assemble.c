// assemble.c: resolves a surface and numbers the vertices of each part, which makes it a mesh.
#include "node/assemble.h"

#include <string.h>

#include "land/tint.h"
#include "node/arrays.h"
#include "node/parts.h"

#define PLAIN_BYTES (6 * sizeof(float) + 8) // Of a vertex.
#define RUN 16

typedef struct work {
    const ks_surface *surface;
    ks_quad *quads;
    uint8_t *styles;
    ks_part *parts;
    karst_mesh_part *listed;
    uint32_t *order, *vertex_ends; // The latter by listed part.
    uint32_t *numbers; // By the surface's vertex: its latest number in the mesh, plus 1.
    uint32_t *indices;
    // In a mesh of one smooth part, each vertex's number. Its indices are not in the above.
    const uint16_t *whole_numbers;
    ks_vertex_origin *origins;
    uint32_t quad_count, part_count, vertex_count, index_count;
} work;

static void *take_bytes(uint8_t **memory, size_t bytes) {
    void *start = *memory;
    *memory += (bytes + 7) & ~(size_t)7;
    return start;
}

static void drop_rim_and_floor(work *w) {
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

static inline bool has_area(uint16_t a, uint16_t b, uint16_t c) {
    return a != b && b != c && a != c;
}

static void list_part(work *w, const ks_part *part, uint32_t first_index) {
    if (w->index_count == first_index) return;
    w->listed[w->part_count] =
        (karst_mesh_part){first_index, w->index_count - first_index, {0}, part->kind};
    memcpy(w->listed[w->part_count].materials, part->materials, sizeof part->materials);
    w->vertex_ends[w->part_count++] = w->vertex_count;
}

static void number_part(work *w, const ks_part *part) {
    const uint32_t first_vertex = w->vertex_count, first_index = w->index_count;
    uint32_t vertex_count = first_vertex, *index = w->indices + first_index;
    for (uint32_t i = part->first_quad; i < part->first_quad + part->quad_count; i++) {
        const ks_quad quad = w->quads[w->order[i]];
        const uint16_t *c = quad.corners;
        const bool first = has_area(c[0], c[1], c[2]), second = has_area(c[0], c[2], c[3]);
        if (!first && !second) continue;
        const uint8_t style = w->styles ? w->styles[w->order[i]] : KS_STYLE_SMOOTH;
        uint32_t n[4];
        if (style == KS_STYLE_SMOOTH) {
            for (int32_t k = 0; k < 4; k++) {
                const uint32_t known = w->numbers[c[k]];
                const bool fresh = known <= first_vertex;
                w->origins[vertex_count] = (ks_vertex_origin){c[k], 0, 0};
                vertex_count += fresh;
                w->numbers[c[k]] = fresh ? vertex_count : known;
                n[k] = w->numbers[c[k]] - 1;
            }
        } else {
            const uint8_t facing = facing_of(w->surface->net.vertices, quad);
            for (int32_t k = 0; k < 4; k++) {
                w->origins[vertex_count] =
                    (ks_vertex_origin){c[k], facing, ks_is_built(style) ? style : 0};
                n[k] = vertex_count;
                // Corners 1 and 3 each belong to one triangle, and are dropped with it.
                vertex_count += k == 1 ? first : k == 3 ? second : true;
            }
        }
        if (first) *index++ = n[0], *index++ = n[1], *index++ = n[2];
        if (second) *index++ = n[0], *index++ = n[2], *index++ = n[3];
    }
    w->vertex_count = vertex_count;
    w->index_count = (uint32_t)(index - w->indices);
    list_part(w, part, first_index);
}

// Second positions and fans can make two corners one. A quad that is left with one triangle gets
// it as corners 0 1 2, and repeats the last; one with none goes. Gives the number of triangles.
static uint32_t drop_collapsed(work *w) {
    ks_quad *quads = w->quads;
    uint32_t kept = 0, triangles = 0;
    for (uint32_t q = 0; q < w->quad_count; q++) {
        const ks_quad quad = quads[q];
        const uint16_t *c = quad.corners;
        const bool first = has_area(c[0], c[1], c[2]), second = has_area(c[0], c[2], c[3]);
        quads[kept] = first && second ? quad
                      : first         ? (ks_quad){{c[0], c[1], c[2], c[2]}}
                                      : (ks_quad){{c[0], c[2], c[3], c[3]}};
        kept += first || second;
        triangles += (uint32_t)(first + second);
    }
    w->quad_count = kept;
    return triangles;
}

// Most meshes are one smooth part. Their vertices keep their order, which needs no branches, and
// their indices fit 16 bits.
static void number_whole(work *w, uint32_t vertices, bool moved) {
    w->index_count = 3 * (moved ? drop_collapsed(w) : 2 * w->quad_count);
    const ks_quad *restrict quads = w->quads;
    uint16_t *restrict numbers = (uint16_t *)w->numbers;
    uint8_t *restrict used = (uint8_t *)(numbers + vertices);
    ks_vertex_origin *restrict origins = w->origins;
    for (uint32_t q = 0, count = w->quad_count; q < count; q++)
        for (int32_t c = 0; c < 4; c++) used[quads[q].corners[c]] = 1;

    // Only a few at the node's faces are unused, so most go sixteen at a time.
    uint32_t count = 0;
    for (uint32_t first = 0; first < vertices; first += RUN) {
        uint64_t marks[RUN / 8] = {0};
        if (first + RUN <= vertices) memcpy(marks, used + first, RUN);
        if ((marks[0] & marks[1]) == 0x0101010101010101U) {
            for (uint32_t i = 0; i < RUN; i++) {
                const uint32_t vertex = first + i;
                memcpy(origins + count + i, &vertex,
                       sizeof vertex); // All targets are little-endian.
                (numbers + first)[i] = (uint16_t)(count + i);
            }
            count += RUN;
            continue;
        }
        for (uint32_t v = first; v < first + RUN && v < vertices; count += used[v++]) {
            memcpy(origins + count, &v, sizeof v);
            numbers[v] = (uint16_t)count;
        }
    }
    w->whole_numbers = numbers;
    w->vertex_count = count;
    list_part(w, w->parts, 0);
}

// A last quad of one triangle writes three indices too many, over the vertices that come next.
static void write_whole_indices(const work *w, uint16_t *restrict indices) {
    const uint16_t *numbers = w->whole_numbers;
    for (const ks_quad *quad = w->quads, *end = quad + w->quad_count; quad < end; quad++) {
        const uint16_t *c = quad->corners;
        const uint64_t a = numbers[c[0]], b = numbers[c[1]], far = numbers[c[2]], d = numbers[c[3]];
        const uint64_t four = a | b << 16 | far << 32 | a << 48;
        const uint32_t two = (uint32_t)(far | d << 16);
        memcpy(indices, &four, sizeof four);
        memcpy(indices + 4, &two, sizeof two);
        indices += far == d ? 3 : 6;
    }
}

static void write_vertices(const karst_snapshot *snapshot, const work *w, karst_mesh *mesh) {
    ks_arrays to = {.surface = w->surface,
                    .origins = w->origins,
                    .positions = (float *)mesh->positions,
                    .normals = (float *)mesh->normals,
                    .colors = (uint8_t *)mesh->colors,
                    .weights = (uint8_t *)mesh->weights,
                    .packed = (karst_packed_vertex *)mesh->packed,
                    .unit = (float)mesh->unit_m,
                    .low = {UINT16_MAX, UINT16_MAX, UINT16_MAX}};
    for (uint32_t p = 0; p < w->part_count; p++) {
        ks_arrays_choose(&to, snapshot, w->listed[p].materials);
        KS_KERNEL_WITH_NEON(snapshot->context->simd, ks_write_vertices)
        (&to, p ? w->vertex_ends[p - 1] : 0, w->vertex_ends[p]);
    }
    mesh->bounds = (karst_box){ks_node_point(mesh->node, mesh->unit_m, to.low),
                               ks_node_point(mesh->node, mesh->unit_m, to.high)};
}

static size_t bytes_for(const karst_mesh *counts, bool plain, bool packed) {
    const size_t vertex = (plain ? PLAIN_BYTES : 0) + (packed ? sizeof(karst_packed_vertex) : 0),
                 rounding = 64;
    return sizeof *counts + counts->part_count * sizeof(karst_mesh_part) +
           (size_t)counts->index_count * counts->index_bytes + counts->vertex_count * vertex +
           rounding;
}

size_t ks_mesh_bytes(const karst_mesh *mesh) {
    return bytes_for(mesh, mesh->positions != NULL, mesh->packed != NULL);
}

uint64_t ks_mesh_hash(const karst_context *context, const karst_mesh *mesh) {
    if (!mesh) return 0;
    const size_t vertices = mesh->vertex_count;
    const struct {
        const void *data;
        size_t bytes;
    } arrays[] = {{&mesh->unit_m, sizeof mesh->unit_m},
                  {mesh->parts, mesh->part_count * sizeof *mesh->parts},
                  {mesh->indices, (size_t)mesh->index_count * mesh->index_bytes},
                  {mesh->packed, vertices * sizeof *mesh->packed},
                  {mesh->positions, vertices * 3 * sizeof(float)},
                  {mesh->normals, vertices * 3 * sizeof(float)},
                  {mesh->colors, vertices * 4},
                  {mesh->weights, vertices * 4}};
    uint64_t hash = 0;
    for (size_t i = 0; i < KS_COUNT(arrays); i++)
        if (arrays[i].data)
            hash = KS_KERNEL(context->simd, ks_hash_array)(arrays[i].data, arrays[i].bytes, hash);
    return hash | 1;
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
    karst_mesh *mesh = take_bytes(&memory, sizeof head);
    const size_t vertices = w->vertex_count, part_bytes = w->part_count * sizeof(karst_mesh_part);
    head.parts = memcpy(take_bytes(&memory, part_bytes), w->listed, part_bytes);
    void *indices = take_bytes(&memory, (size_t)w->index_count * head.index_bytes);
    if (w->whole_numbers)
        write_whole_indices(w, indices);
    else if (head.index_bytes == 4)
        memcpy(indices, w->indices, (size_t)w->index_count * head.index_bytes);
    else
        for (uint32_t i = 0; i < w->index_count; i++)
            ((uint16_t *)indices)[i] = (uint16_t)w->indices[i];
    head.indices = indices;
    if (plain) {
        head.positions = take_bytes(&memory, vertices * PLAIN_BYTES);
        head.normals = head.positions + 3 * vertices;
        head.colors = (const uint8_t *)(head.normals + 3 * vertices);
        head.weights = head.colors + 4 * vertices;
    }
    if (packed) head.packed = take_bytes(&memory, vertices * sizeof(karst_packed_vertex));
    write_vertices(snapshot, w, &head);
    if (plain && snapshot->trees[KS_TINT]) ks_tint_mesh(snapshot, &head, (uint8_t *)head.colors);
    *mesh = head;
    return mesh;
}

bool ks_mesh_assemble(const karst_snapshot *snapshot, const ks_surface *surface, ks_assembly how,
                      ks_scratch *scratch, ks_buffers *buffers, karst_mesh **mesh) {
    *mesh = NULL;
    const size_t quads = surface->net.run_ends[KS_RUN_COUNT - 1],
                 vertices = surface->net.vertex_count;
    const size_t per_quad = sizeof(ks_quad) + 1 + sizeof(ks_part) + sizeof(karst_mesh_part) +
                            8 * sizeof(uint32_t) + 4 * sizeof(ks_vertex_origin);
    const size_t bytes = quads * per_quad + vertices * sizeof(uint32_t) + 128;
    uint8_t *const start =
        bytes <= KS_SCRATCH_ROOM ? ks_scratch_room(scratch) : ks_buffer_take(buffers, bytes);
    if (!start) return false;
    uint8_t *memory = start;
    work w = {.surface = surface};
    w.quads = take_bytes(&memory, quads * sizeof(ks_quad));
    w.styles = surface->net.styles ? take_bytes(&memory, quads) : NULL;
    w.parts = take_bytes(&memory, quads * sizeof(ks_part));
    w.listed = take_bytes(&memory, quads * sizeof(karst_mesh_part));
    w.order = take_bytes(&memory, quads * sizeof(uint32_t));
    w.vertex_ends = take_bytes(&memory, quads * sizeof(uint32_t));
    w.indices = take_bytes(&memory, quads * 6 * sizeof(uint32_t));
    w.origins = take_bytes(&memory, (quads * 4 + 1) * sizeof(ks_vertex_origin));
    w.numbers = memset(memory, 0, vertices * sizeof(uint32_t));

    w.quad_count = ks_net_resolve(&surface->net, how.neighbours, w.quads, w.styles);
    if (w.styles && !how.solid) drop_rim_and_floor(&w);
    if (w.styles && how.hidden)
        w.quad_count = ks_drop_hidden(ks_layout_of(snapshot), surface, how.hidden, w.quads,
                                      w.styles, w.quad_count);
    // Seams that are not used must leave no trace, so that the mesh is the same without them.
    ks_surface used = {.node = surface->node, .net = surface->net, .mixes = surface->mixes};
    if (!ks_any_coarser(how.neighbours)) used.net.vertex_count = used.net.own_count;
    if (w.styles && all_smooth(&w)) w.styles = NULL;
    const bool fanned = how.fan && !w.styles && ks_fan_level_sheet(surface, w.quads, w.quad_count);
    const uint32_t part_count =
        w.quad_count ? ks_parts_sort(snapshot->context->simd, &used, w.quads, w.styles,
                                     w.quad_count, w.parts, w.order, w.indices)
                     : 0;
    if (part_count == 1 && !w.styles)
        number_whole(&w, used.net.vertex_count, fanned || ks_any_coarser(how.neighbours));
    else
        for (int32_t kind = KARST_PART_SURFACE; kind <= KARST_PART_FLOOR; kind++)
            for (uint32_t i = 0; i < part_count; i++)
                if (w.parts[i].kind == (karst_part_kind)kind) number_part(&w, &w.parts[i]);
    if (w.index_count) *mesh = write_mesh(snapshot, &w, how.arrays, buffers);
    if (bytes > KS_SCRATCH_ROOM) ks_buffer_give(buffers, start);
    return *mesh || !w.index_count;
}

karst_point karst_mesh_position(const karst_mesh *mesh, uint32_t vertex) {
    if (mesh->packed) return ks_node_point(mesh->node, mesh->unit_m, mesh->packed[vertex].position);
    const float *plain = mesh->positions + 3 * (size_t)vertex;
    if (mesh->node.level == KARST_NO_LEVEL)
        return ks_add(mesh->origin, (karst_point){plain[0], plain[1], plain[2]});
    uint16_t position[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        position[axis] = (uint16_t)(plain[axis] / mesh->unit_m + (KS_POSITION_BIAS + 0.5));
    return ks_node_point(mesh->node, mesh->unit_m, position);
}
