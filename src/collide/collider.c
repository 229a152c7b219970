// collider.c: builds a collider with one counting sort.
#include "collide/collider.h"

#include <string.h>

#define LINE 64

_Static_assert(sizeof(ks_branch) == LINE && sizeof(ks_collider) == 2 * (size_t)LINE, "cache lines");
_Static_assert(sizeof(ks_sorting) + (33 * 33 * 33 + 8) * sizeof(ks_corner) +
                       sizeof(uint16_t) * 3 * 32 * 32 * 32 <=
                   KS_SCRATCH_ROOM,
               "any node can be sorted");

static ks_box8 join(ks_box8 a, ks_box8 b) {
    for (int32_t i = 0; i < 8; i++) a.bytes[i] = ks_min8(a.bytes[i], b.bytes[i]);
    return a;
}

void ks_make_corners_plain(const ks_surface *surface, ks_corner *corners) {
    for (uint32_t i = 0; i < surface->net.own_count; i++) {
        const uint16_t *position = surface->net.vertices[i].position;
        ks_corner corner = {.material = surface->mixes[i].ids[0], .leaf = ks_leaf_key(position)};
        for (int32_t axis = 0; axis < 3; axis++) {
            corner.box.bytes[axis] = (uint8_t)(position[axis] >> KS_BOX_SHIFT);
            corner.box.bytes[axis + 3] = (uint8_t)(255 - (position[axis] >> KS_BOX_SHIFT));
            corner.packed |= (position[axis] & 1023U) << (10 * axis);
        }
        corners[i] = corner;
    }
}

// A quad belongs to its highest cell, which is the start of the edge that it crosses. Vertices are
// in the order of their cells, and that one is the quad's first or last.
static void count_quads(const ks_quad *quads, uint32_t count, ks_sorting *sorting) {
    const ks_corner *corners = sorting->corners;
    uint16_t *keys = sorting->keys;
    memset(sorting->counts, 0, sizeof sorting->counts);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = corners[ks_max(quads[i].corners[0], quads[i].corners[3])].leaf;

    // Neighbours in the list share leaves, and would wait for each other, so four parts take turns.
    const uint32_t part = count / 4;
    for (uint32_t i = 0; i < part; i++)
        for (uint32_t k = 0; k < 4; k++) sorting->counts[keys[k * part + i]]++;
    for (uint32_t i = 4 * part; i < count; i++) sorting->counts[keys[i]]++;
}

ks_box8 ks_join_boxes_plain(const ks_box8 *boxes, ks_branch *branch) {
    ks_box8 all = boxes[0];
    for (int32_t slot = 0; slot < 8; slot++) {
        for (int32_t row = 0; row < 6; row++) branch->rows[row][slot] = boxes[slot].bytes[row];
        all = join(all, boxes[slot]);
    }
    return all;
}

void ks_place_quads_plain(const ks_net *net, uint32_t count, ks_sorting *sorting, uint8_t *root) {
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t key = sorting->keys[i];
        uint8_t *bundle = root + sorting->firsts[key >> 3];
        ks_leaf_quad *quad = (ks_leaf_quad *)bundle + sorting->counts[key]++;
        ks_box8 *box = ks_leaf_box(bundle, key);
        for (int32_t k = 0; k < 4; k++) {
            const ks_corner *corner = &sorting->corners[net->quads[i].corners[k]];
            quad->corners[k] = corner->packed;
            quad->materials[k] = (uint8_t)corner->material;
            *box = join(*box, corner->box);
        }
        if (net->styles) ks_leaf_quad_style(quad, net->styles[i]);
    }
}

static uint64_t eight_at(const uint8_t *bytes, size_t group) {
    uint64_t word;
    memcpy(&word, bytes + 8 * group, sizeof word);
    return word;
}

#define ALL_BYTES 0x0101010101010101U // A product with this sums a word's bytes in turn.
#define LOWEST (KS_TREE_DEPTH - 1)

// Depth 0 is the root, and each depth has eight times the places.
typedef struct outline {
    uint8_t steps[KS_TREE_DEPTH][KS_LEAVES / 8]; // That each branch takes of its parent, or 0.
    uint16_t places[KS_TREE_DEPTH][KS_LEAVES / 8 + 1], counts[KS_TREE_DEPTH]; // Of those present.
    uint32_t starts[KS_TREE_DEPTH + 1]; // Of each depth in bytes, then the end.
} outline;

// Lists the groups of eight bytes that are not all zero.
static uint16_t list_present(const uint8_t *bytes, size_t groups, uint16_t *places) {
    size_t count = 0;
    for (size_t i = 0; i < groups; i++)
        places[count] = (uint16_t)i, count += eight_at(bytes, i) != 0;
    return (uint16_t)count;
}

// A bundle has at most 192 quads, and so 31 steps: the sums of eight fit in a byte.
static void find_branches(const ks_sorting *sorting, outline *tree) {
    uint32_t bytes[KS_TREE_DEPTH] = {0};
    memset(tree->steps, 0, sizeof tree->steps);
    for (int32_t depth = LOWEST; depth >= 0; depth--) {
        const uint8_t *below = depth == LOWEST ? sorting->counts : tree->steps[depth + 1];
        tree->counts[depth] = list_present(below, (size_t)1 << (3 * depth), tree->places[depth]);
        for (size_t k = 0; k < tree->counts[depth]; k++) {
            const size_t i = tree->places[depth][k];
            const size_t size =
                LINE + ((eight_at(below, i) * ALL_BYTES) >> 56) * sizeof(ks_leaf_quad);
            const uint32_t steps =
                depth == LOWEST ? (uint32_t)((size + KS_BUNDLE_BYTES - 1) / KS_BUNDLE_BYTES) : 1;
            tree->steps[depth][i] = (uint8_t)steps;
            bytes[depth] += steps * (depth == LOWEST ? KS_BUNDLE_BYTES : LINE);
        }
    }
    tree->starts[0] = 0;
    for (int32_t depth = 0; depth < KS_TREE_DEPTH; depth++)
        tree->starts[depth + 1] = tree->starts[depth] + bytes[depth];
}

// Gives each bundle its place and empty boxes, and turns its leaves' counts into their starts.
static void open_bundles(const outline *tree, ks_sorting *sorting, uint8_t *root) {
    uint32_t at = tree->starts[LOWEST];
    for (size_t k = 0; k < tree->counts[LOWEST]; k++) {
        const size_t i = tree->places[LOWEST][k];
        const uint32_t end = at + tree->steps[LOWEST][i] * (uint32_t)KS_BUNDLE_BYTES;
        const uint64_t starts = eight_at(sorting->counts, i) * ALL_BYTES << 8;
        memset(root + end - KS_BUNDLE_BYTES, 0, KS_BUNDLE_BYTES); // Its padding.
        memset(root + at, 255, LINE);
        memcpy(sorting->counts + 8 * i, &starts, sizeof starts);
        sorting->firsts[i] = at + LINE;
        at = end;
    }
}

// Gives the box that holds the branch's children.
static ks_box8 write_branch(bool simd, const ks_box8 *boxes, uint32_t first, uint64_t ends,
                            ks_branch *branch) {
    const ks_box8 all = KS_KERNEL_WITH_NEON(simd, ks_join_boxes)(boxes, branch);
    branch->first = first;
    memset(branch->starts, 0, sizeof branch->starts);
    memcpy(branch->starts + 1, &ends, sizeof ends);
    return all;
}

// From the leaves up, once the quads are placed.
static void write_branches(bool simd, const outline *tree, const ks_sorting *sorting,
                           uint8_t *root) {
    ks_box8 boxes[2][KS_LEAVES / 8]; // Of the branches at even and at odd depths.
    memset(boxes[LOWEST & 1], 255, sizeof boxes[0]);
    for (size_t k = 0; k < tree->counts[LOWEST]; k++) {
        const size_t i = tree->places[LOWEST][k];
        ks_branch *branch = (ks_branch *)(root + sorting->firsts[i]) - 1;
        ks_box8 leaves[8];
        memcpy(leaves, branch, sizeof leaves);
        boxes[LOWEST & 1][i] =
            write_branch(simd, leaves, sorting->firsts[i], eight_at(sorting->counts, i), branch);
    }
    for (int32_t depth = LOWEST - 1; depth >= 0; depth--) {
        ks_branch *branches = (ks_branch *)(root + tree->starts[depth]);
        uint32_t children = tree->starts[depth + 1];
        memset(boxes[depth & 1], 255, sizeof(ks_box8) << (3 * depth));
        for (size_t k = 0; k < tree->counts[depth]; k++) {
            const size_t i = tree->places[depth][k];
            const uint64_t ends = eight_at(tree->steps[depth + 1], i) * ALL_BYTES;
            boxes[depth & 1][i] =
                write_branch(simd, boxes[~depth & 1] + 8 * i, children, ends, &branches[k]);
            children += (uint32_t)((ends >> 56) * ks_step_bytes(depth));
        }
    }
}

// One line is the header, one is lost to alignment, and one ends it: rays read four quads at a
// time.
static ks_collider *allocate(karst_context *context, uint32_t tree_bytes, uint32_t quads) {
    const size_t bytes = tree_bytes + (size_t)3 * LINE;
    uint8_t *memory = ks_alloc(context, KARST_OWNER_COLLIDERS, 1, bytes);
    if (!memory) return NULL;
    // Quads are written all over it, and each would wait for its line.
    for (size_t at = 0; at < bytes; at += LINE) KS_PREFETCH(memory + at);
    ks_collider *collider = (ks_collider *)(memory + ((0 - (uintptr_t)memory) & (LINE - 1)));
    atomic_init(&collider->refs, 1);
    collider->quad_count = quads;
    collider->bytes = bytes;
    collider->memory = memory;
    return collider;
}

bool ks_collider_build(karst_context *context, const ks_surface *surface, ks_scratch *scratch,
                       const ks_collider **collider) {
    *collider = NULL;
    const uint32_t count = surface ? surface->net.run_ends[KS_RUN_BRIDGES - 1] : 0;
    if (!count) return true;
    const size_t corner_bytes = (surface->net.own_count + 8U) * sizeof(ks_corner);
    ks_sorting *sorting = ks_scratch_room(scratch);
    sorting->corners = (ks_corner *)(sorting + 1);
    sorting->keys = (uint16_t *)((uint8_t *)sorting->corners + corner_bytes);
    KS_KERNEL_WITH_NEON(context->simd, ks_make_corners)(surface, sorting->corners);
    count_quads(surface->net.quads, count, sorting);

    outline tree;
    find_branches(sorting, &tree);
    ks_collider *made = allocate(context, tree.starts[KS_TREE_DEPTH], count);
    if (made) {
        uint8_t *root = (uint8_t *)made + offsetof(ks_collider, root);
        open_bundles(&tree, sorting, root);
        KS_KERNEL_WITH_NEON(context->simd, ks_place_quads)(&surface->net, count, sorting, root);
        write_branches(context->simd, &tree, sorting, root);
        memset(root + tree.starts[KS_TREE_DEPTH], 0, LINE);
    }
    *collider = made;
    return made != NULL;
}

const ks_collider *ks_collider_retain(const ks_collider *collider) {
    if (collider)
        atomic_fetch_add_explicit(&((ks_collider *)collider)->refs, 1, memory_order_relaxed);
    return collider;
}

void ks_collider_release(karst_context *context, const ks_collider *collider) {
    if (collider && atomic_fetch_sub(&((ks_collider *)collider)->refs, 1) == 1)
        ks_free(context, collider->memory);
}
