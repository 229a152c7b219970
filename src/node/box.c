// box.c: meshes a box of a node's cells from a window that is just large enough.
// A vertex and its materials depend only on the samples around its cell, so they come out as they
// would from the whole window. Quads follow from the vertices' flags alone.
#include <string.h>

#include "node/scratch.h"

static const ks_span all_cells = {{-1, -1, -1}, {KS_NODE - 1, KS_NODE - 1, KS_NODE - 1}};

static ks_key first_sample(karst_node node) {
    return (ks_key){node.x * KS_NODE, node.y * KS_NODE, node.z * KS_NODE};
}

static ks_span moved_by(ks_span span, ks_key by) {
    return (ks_span){{span.min.x + by.x, span.min.y + by.y, span.min.z + by.z},
                     {span.max.x + by.x, span.max.y + by.y, span.max.z + by.z}};
}

static ks_key opposite(ks_key key) {
    return (ks_key){-key.x, -key.y, -key.z};
}

// As ks_cell_fields() has them.
static uint64_t fields_of(ks_key cell) {
    return (uint64_t)(cell.x + 2) | (uint64_t)(cell.y + 2) << 16 | (uint64_t)(cell.z + 2) << 32;
}

// Lists the crossed cells of a box, in the order of their indices.
static uint32_t find_cells(ks_mesher *mesher, const ks_lattice *lattice, ks_span box) {
    const int32_t first = ks_max(lattice->live.first - 3, box.min.y),
                  last = ks_min(lattice->live.last - 4, box.max.y);
    if (first > last) return 0;
    const int32_t start = (first + 3) * lattice->area;
    KS_KERNEL_WITH_AVX512(mesher->simd, ks_signs)
    (lattice->values + start, (last - first + 2) * lattice->area, mesher->signs + start / 8);
    const uint64_t wanted = (((uint64_t)2 << (box.max.x - box.min.x)) - 1) << (box.min.x + 4);
    uint32_t count = 0;
    for (int32_t y = first; y <= last; y++) {
        for (int32_t z = box.min.z; z <= box.max.z; z++) {
            const int32_t row = ks_lattice_index(lattice, -4, y, z);
            uint64_t any = 0, all = UINT64_MAX;
            for (int32_t corner = 0; corner < 8; corner += 2) {
                uint64_t signs;
                memcpy(&signs, mesher->signs + (row + ks_corner_offset(lattice, corner)) / 8, 8);
                any |= signs;
                all &= signs;
            }
            for (uint64_t left = (any | any >> 1) & ~(all & all >> 1) & wanted; left;
                 left &= left - 1)
                mesher->cells[count++] = (uint16_t)(row + ks_lowest_bit(left));
        }
    }
    return count;
}

// Turns vertices of a window that starts at the node's cell `first` into the node's. Only those in
// cells from `owning` up get quads.
static void move_into_node(const ks_lattice *lattice, const uint16_t *cells, uint32_t count,
                           ks_key first, ks_key owning, ks_vertex *vertices) {
    // By axis and by cell from -1: its zone, which flag a crossed edge gets, and whether any does.
    enum { DISOWNED = 1 << 15 };
    uint16_t flags_at[3][KS_NODE + 1];
    const int32_t shifts[3] = {first.x, first.y, first.z},
                  least[3] = {owning.x, owning.y, owning.z};
    for (int32_t axis = 0; axis < 3; axis++) {
        for (int32_t i = 0; i <= KS_NODE; i++) {
            const int32_t cell = shifts[axis] + i - 1;
            const int32_t zone = cell < 0 ? KS_ZONE_LOW : cell >= KS_NODE - 2 ? KS_ZONE_HIGH : 0;
            const int32_t crossing = cell == KS_NODE - 1 ? KS_CROSSES_LAST : KS_CROSSES;
            flags_at[axis][i] =
                (uint16_t)((zone | crossing) << axis | (cell < least[axis] ? DISOWNED : 0));
        }
    }

    // A position and its flags are one word.
    const int32_t stride = lattice->stride, area = lattice->area;
    const uint8_t *values = lattice->values;
    const uint64_t shift = fields_of((ks_key){first.x - 2, first.y - 2, first.z - 2}) * KS_UNITS;
    const uint64_t kept = (uint64_t)KS_STARTS_SOLID << 48 | 0xffffffffffffU;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t word;
        memcpy(&word, &vertices[i], sizeof word);
        const uint8_t *at = values + cells[i];
        const uint32_t crossed = (uint32_t)((*at ^ at[1]) >> 7 | (*at ^ at[area]) >> 7 << 1 |
                                            (*at ^ at[stride]) >> 7 << 2);
        const uint32_t possible =
            (uint32_t)(flags_at[0][(word >> 8 & 255) - 1] | flags_at[1][(word >> 24 & 255) - 1] |
                       flags_at[2][(word >> 40 & 255) - 1]);
        const uint32_t owned = possible & DISOWNED ? 0 : crossed * (KS_CROSSES | KS_CROSSES_LAST);
        word = ((word & kept) + shift) | (uint64_t)(possible & (KS_ZONES | owned)) << 48;
        memcpy(&vertices[i], &word, sizeof word);
    }
}

// Writes the box's vertices to the mesher's and their materials to `box_mixes`, and gives their
// number. -1 if the box is too large to gain by, or has walls or built ground, whose quads need
// styles.
static int32_t mesh_box(const ks_field *field, karst_node node, ks_span cells, ks_key owning,
                        ks_scratch *scratch, ks_stopwatch *watch) {
    const ks_key size = {cells.max.x - cells.min.x + 1, cells.max.y - cells.min.y + 1,
                         cells.max.z - cells.min.z + 1};
    if (size.x * size.y * size.z > KS_MAX_BOX_CELLS) return -1;

    // A window's cells start at -1. Along x it keeps to halves of bricks, which are quick to copy.
    const ks_key first = {(cells.min.x + 1) & ~3, cells.min.y + 1, cells.min.z + 1},
                 origin = first_sample(node);
    ks_lattice shape = ks_lattice_of(ks_max(8, (cells.max.x - first.x + 8) & ~7), size.y + 4);
    shape.area = shape.stride * (size.z + 4);
    ks_window *window = &scratch->own;
    ks_window_read_box(field, node.level,
                       (ks_key){origin.x + first.x, origin.y + first.y, origin.z + first.z}, &shape,
                       window);
    ks_stopwatch_lap(watch, &watch->times->window);
    if (window->overlay.built ||
        ks_has_walls(&window->columns, window->samples.min.y, window->samples.max.y))
        return -1;
    ks_window_add_ore(field, window);
    ks_window_prepare(field, window);
    ks_stopwatch_lap(watch, &watch->times->filter);

    ks_mesher *mesher = &scratch->mesher;
    const uint32_t count = find_cells(mesher, &window->lattice, moved_by(cells, opposite(first)));
    if (!count) return 0;
    ks_vertex *out = mesher->vertices;
    ks_mesher_vertices(mesher, &window->lattice, mesher->cells, count, out);
    ks_mix_vertices(field, window, out, count, 0, &scratch->mixing, scratch->box_mixes);
    move_into_node(&window->lattice, mesher->cells, count, first, owning, out);
    return (int32_t)count;
}

// How many quads a vertex's cell owns.
static inline uint32_t quads_of(const ks_vertex *vertex) {
    return 0x32212110U >> 4 * ((vertex->flags | vertex->flags / KS_CROSSES_LAST) & 7) & 3;
}

static uint32_t count_quads(const ks_vertex *vertices, uint32_t count) {
    uint32_t quads = 0;
    for (uint32_t i = 0; i < count; i++) quads += quads_of(&vertices[i]);
    return quads;
}

static void add_quads(ks_mesher *mesher, ks_surface *surface) {
    ks_net_join(mesher, &surface->net);
    ks_net_finish(mesher, &surface->net);
}

bool ks_surface_build_box(const ks_field *field, karst_node node, ks_span cells,
                          ks_scratch *scratch, const ks_surface **surface) {
    ks_stopwatch watch;
    ks_stopwatch_start(&watch, NULL, NULL);
    cells = ks_span_meet(cells, all_cells);
    *surface = NULL;
    if (ks_span_empty(cells)) return true;

    // A quad takes the cells just below its own, so those of the box's lowest faces own none.
    const ks_key owning = {cells.min.x + 1, cells.min.y + 1, cells.min.z + 1};
    const int32_t count = mesh_box(field, node, cells, owning, scratch, &watch);
    if (count < 0) return ks_surface_build(field, node, KS_BUILD_PLAIN, scratch, surface, NULL);
    const uint32_t vertices = (uint32_t)count,
                   quads = count_quads(scratch->mesher.vertices, vertices);
    if (!quads) return true;
    ks_surface *made = ks_surface_new(field->snapshot->context, node, vertices, quads, false);
    if (!made) return false;
    memcpy(made->net.vertices, scratch->mesher.vertices, vertices * sizeof(ks_vertex));
    memcpy(made->mixes, scratch->box_mixes, vertices * sizeof(ks_mix));
    add_quads(&scratch->mesher, made);
    *surface = made;
    return true;
}

static inline uint32_t order_of(const ks_vertex *vertex) {
    return ks_cell_index(ks_cell_fields(vertex));
}

typedef struct vertex_list {
    const ks_vertex *vertices;
    const ks_mix *mixes;
    uint32_t count;
} vertex_list;

// Lists the vertices that lie in a box, and gives their number. They are far from the cache, where
// one pass from the start beats a binary search.
static uint32_t list_within(vertex_list all, ks_span box, uint16_t *numbers) {
    const uint64_t low = fields_of(box.min), high = fields_of(box.max);
    const uint32_t first = ks_cell_index(low), last = ks_cell_index(high);
    uint32_t i = 0, count = 0;
    while (i + 8 < all.count && order_of(&all.vertices[i + 8]) < first) i += 8;
    while (i < all.count && order_of(&all.vertices[i]) <= last) {
        for (const uint32_t end = i + 16 < all.count ? i + 16 : all.count; i < end; i++) {
            // In the box, no field of either difference borrows from its highest bit.
            const uint64_t cell = ks_cell_fields(&all.vertices[i]);
            numbers[count] = (uint16_t)i;
            count += !(((cell - low) | (high - cell)) & 0x800080008000U);
        }
    }
    return count;
}

// A box's old vertices, by their numbers, and the ones that take their place.
typedef struct replacement {
    vertex_list old, fresh;
    const uint16_t *stale;
    uint32_t stale_count;
} replacement;

static bool changes_nothing(const replacement *r) {
    if (r->stale_count != r->fresh.count) return false;
    for (uint32_t i = 0; i < r->stale_count; i++)
        if (memcmp(&r->old.vertices[r->stale[i]], &r->fresh.vertices[i], sizeof(ks_vertex)) != 0 ||
            memcmp(&r->old.mixes[r->stale[i]], &r->fresh.mixes[i], sizeof(ks_mix)) != 0)
            return false;
    return true;
}

static uint32_t append(ks_surface *to, uint32_t count, const vertex_list *from, uint32_t first,
                       uint32_t end) {
    memcpy(to->net.vertices + count, from->vertices + first, (end - first) * sizeof(ks_vertex));
    memcpy(to->mixes + count, from->mixes + first, (end - first) * sizeof(ks_mix));
    return count + end - first;
}

// Old and fresh vertices take turns in runs, about one of each for a row of the box.
static void merge(const replacement *r, ks_surface *to) {
    const vertex_list *old = &r->old, *fresh = &r->fresh;
    uint32_t count = 0, i = 0, next = 0, stale = 0;
    while (i < old->count) {
        // The old run ends at a stale vertex, or where a fresh one belongs.
        uint32_t end = stale < r->stale_count ? r->stale[stale] : old->count;
        const uint32_t due = next < fresh->count ? order_of(&fresh->vertices[next]) : UINT32_MAX;
        if (end > i && order_of(&old->vertices[end - 1]) > due)
            for (end = i; order_of(&old->vertices[end]) < due;) end++;
        count = append(to, count, old, i, end);
        for (i = end; stale < r->stale_count && r->stale[stale] == i; stale++) i++;

        // The fresh run ends before the next old vertex that stays.
        const uint32_t limit = i < old->count ? order_of(&old->vertices[i]) : UINT32_MAX;
        for (; next < fresh->count && order_of(&fresh->vertices[next]) < limit; next++, count++)
            to->net.vertices[count] = fresh->vertices[next], to->mixes[count] = fresh->mixes[next];
    }
}

static bool replace(karst_context *context, const ks_surface *old, const replacement *r,
                    ks_mesher *mesher, const ks_surface **surface) {
    uint32_t quads =
        old->net.run_ends[KS_RUN_BRIDGES - 1] + count_quads(r->fresh.vertices, r->fresh.count);
    for (uint32_t i = 0; i < r->stale_count; i++) quads -= quads_of(&r->old.vertices[r->stale[i]]);
    *surface = NULL;
    if (!quads) return true;
    ks_surface *made = ks_surface_new(context, old->node,
                                      r->old.count - r->stale_count + r->fresh.count, quads, false);
    if (!made) return false;
    made->patchable = true;
    merge(r, made);
    add_quads(mesher, made);
    KS_ASSERT(made->net.run_ends[KS_RUN_COUNT - 1] == quads);
    *surface = made;
    return true;
}

bool ks_surface_patch(const ks_field *field, const ks_surface *old, ks_span changed,
                      ks_scratch *scratch, const ks_surface **surface, ks_build_times *times) {
    ks_stopwatch watch;
    ks_stopwatch_start(&watch, field->snapshot->context, times);
    const karst_node node = old->node;

    // The filter takes a change one sample further, and a cell reads both of its ends.
    changed = ks_span_meet(moved_by(changed, opposite(first_sample(node))),
                           (ks_span){{-2, -2, -2}, {KS_NODE + 1, KS_NODE + 1, KS_NODE + 1}});
    if (ks_span_empty(changed)) return *surface = ks_surface_retain(old), true;
    ks_span box = ks_span_grow(changed, 1);
    box.min = (ks_key){box.min.x - 1, box.min.y - 1, box.min.z - 1};
    box = ks_span_meet(box, all_cells);

    // A node's first edit, or the undoing of its last, can change materials anywhere in it.
    ks_mesher *mesher = &scratch->mesher;
    const bool stays_edited =
        old->patchable &&
        ks_samples_edited(field->snapshot, node.level, moved_by(changed, first_sample(node)));
    const int32_t count =
        stays_edited ? mesh_box(field, node, box, (ks_key){0, 0, 0}, scratch, &watch) : -1;
    if (count < 0) return ks_surface_build(field, node, KS_BUILD_PLAIN, scratch, surface, times);

    replacement r = {{old->net.vertices, old->mixes, old->net.own_count},
                     {mesher->vertices, scratch->box_mixes, (uint32_t)count},
                     mesher->cells,
                     0};
    r.stale_count = list_within(r.old, box, mesher->cells);
    const bool same = changes_nothing(&r);
    if (same) *surface = ks_surface_retain(old);
    const bool ok = same || replace(field->snapshot->context, old, &r, mesher, surface);
    ks_stopwatch_lap(&watch, &watch.times->mesh);
    return ok;
}
