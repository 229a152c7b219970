// collider.h: one node's quads under a tree of boxes, four levels deep and eight wide.
// No split is searched for: a quad's cell is its place in the tree. Leaves are 2^3 cells.
// Rays mostly wait for memory, so each lowest branch is followed at once by its quads, and the two
// are fetched together. Such a bundle takes a whole number of KS_BUNDLE_BYTES.
#ifndef KS_COLLIDER_H
#define KS_COLLIDER_H

#include "node/node.h"

#define KS_NODE_UNITS (KS_NODE * KS_UNITS)
#define KS_BOX_SHIFT 6 // Boxes count in steps of 64 units.
#define KS_TREE_DEPTH 4
#define KS_LEAVES 4096
#define KS_BUNDLE_BYTES 128

// One cache line. An absent child has 255 in every row, which is an empty box.
typedef struct ks_branch {
    uint8_t rows[6][8]; // Each child's lowest x, y, z, then 256 less its highest.
    uint32_t first;     // Of its children, in bytes from the root.
    uint8_t starts[12]; // Child i is steps starts[i] to starts[i + 1] from there.
} ks_branch;

// A box as a column of ks_branch has it, and two spare bytes. The bytewise minimum joins two.
typedef struct ks_box8 {
    uint8_t bytes[8];
} ks_box8;

// A quad as a leaf holds it. A leaf spans under 1,024 units, so the low ten bits of each coordinate
// place a corner.
typedef struct ks_leaf_quad {
    uint32_t corners[4]; // x, y, z from bit 0 up. The first has its karst_part_kind on top.
    uint8_t materials[4];
} ks_leaf_quad;

// Its root follows it at once, so that a ray need not read it.
typedef struct ks_collider {
    union {
        struct {
            atomic_int refs;
            uint32_t quad_count;
            size_t bytes; // Of the allocation.
            void *memory;
        };
        uint8_t line[64];
    };
    ks_branch root;
} ks_collider;

// Gives one reference, or NULL for a surface that is NULL or has no quads of its own level. False
// when out of memory.
bool ks_collider_build(karst_context *context, const ks_surface *surface, ks_scratch *scratch,
                       const ks_collider **collider);
const ks_collider *ks_collider_retain(const ks_collider *collider);            // Accepts NULL.
void ks_collider_release(karst_context *context, const ks_collider *collider); // Accepts NULL.

// The bytes of one of the steps in which a branch at `depth` counts.
static inline size_t ks_step_bytes(int32_t depth) {
    return depth == KS_TREE_DEPTH - 1   ? sizeof(ks_leaf_quad)
           : depth == KS_TREE_DEPTH - 2 ? KS_BUNDLE_BYTES
                                        : sizeof(ks_branch);
}

static inline const void *ks_child(const ks_collider *collider, const ks_branch *branch,
                                   int32_t depth, int32_t slot) {
    return (const uint8_t *)collider + offsetof(ks_collider, root) + branch->first +
           branch->starts[slot] * ks_step_bytes(depth);
}

// One coordinate of a corner, as ks_vertex has it. `low` is that of its leaf's box.
static inline int32_t ks_corner_position(uint32_t corner, int32_t axis, int32_t low) {
    return low + (int32_t)(((corner >> (10 * axis)) - (uint32_t)low) & 1023);
}

static inline karst_part_kind ks_leaf_quad_part(const ks_leaf_quad *quad) {
    return (karst_part_kind)(quad->corners[0] >> 30);
}

// The rest is shared between the builder and its kernels.

typedef struct ks_corner {
    ks_box8 box;
    uint32_t packed;
    uint16_t material, leaf; // The latter is the Morton key of the leaf that holds its cell.
} ks_corner;

typedef struct ks_sorting {
    uint8_t counts[KS_LEAVES];      // Quads in each leaf. Later, each leaf's next place.
    uint32_t firsts[KS_LEAVES / 8]; // Where each lowest branch's quads start, in bytes.
    ks_corner *corners;             // One a vertex.
    uint16_t *keys;                 // Each quad's leaf.
} ks_sorting;

// Cell -1 owns no quad, so its key means nothing.
static inline uint16_t ks_leaf_key(const uint16_t position[3]) {
    static const uint16_t spread[16] = {585, 0,   1,   8,   9,   64,  65,  72,
                                        73,  512, 513, 520, 521, 576, 577, 584};
    return (uint16_t)(spread[position[0] >> 9 & 15] + 2 * spread[position[1] >> 9 & 15] +
                      4 * spread[position[2] >> 9 & 15]);
}

// While quads are placed, the line of their lowest branch holds its eight leaves' boxes.
static inline ks_box8 *ks_leaf_box(uint8_t *quads, uint32_t key) {
    return (ks_box8 *)(quads - sizeof(ks_branch)) + (key & 7);
}

// Gives a quad the material or part that its style names.
static inline void ks_leaf_quad_style(ks_leaf_quad *quad, uint8_t style) {
    if (style >= KARST_FIRST_BUILT)
        for (int32_t i = 0; i < 4; i++) quad->materials[i] = style;
    else if (style)
        quad->corners[0] |= (uint32_t)(style == KS_STYLE_RIM ? KARST_PART_RIM : KARST_PART_FLOOR)
                            << 30;
}

// One for each of the node's own vertices. There is room for 8 more.
void ks_make_corners_plain(const ks_surface *surface, ks_corner *corners);
void ks_make_corners_avx2(const ks_surface *surface, ks_corner *corners);
void ks_make_corners_neon(const ks_surface *surface, ks_corner *corners);

// Turns eight boxes into a branch's rows, and returns the box that holds them.
ks_box8 ks_join_boxes_plain(const ks_box8 *boxes, ks_branch *branch);
ks_box8 ks_join_boxes_avx2(const ks_box8 *boxes, ks_branch *branch);
ks_box8 ks_join_boxes_neon(const ks_box8 *boxes, ks_branch *branch);

// Writes each quad to its leaf's next place, and adds it to that leaf's box.
void ks_place_quads_plain(const ks_net *net, uint32_t count, ks_sorting *sorting, uint8_t *root);
void ks_place_quads_avx2(const ks_net *net, uint32_t count, ks_sorting *sorting, uint8_t *root);
void ks_place_quads_neon(const ks_net *net, uint32_t count, ks_sorting *sorting, uint8_t *root);

#endif
