// cut.c: keeps a cut balanced. A node may be split only if all 26 of its neighbours exist, which
// is to say that the eight coarser nodes around it are split.
#include "view/cut.h"

static void count_need(ks_cut *cut, karst_node node, uint64_t change) {
    ks_map_entry *parent = ks_map_find(&cut->split, ks_node_id(ks_node_parent(node)));
    if (parent) parent->number ^= (uint64_t)256 << ks_child_number(node);
    for (int32_t i = 0; i < 8 && node.level < KARST_MAX_LEVEL; i++) {
        const karst_node elder = ks_node_elder(node, i);
        if (ks_node_in_space(elder)) ks_map_find(&cut->split, ks_node_id(elder))->number += change;
    }
}

bool ks_cut_split(karst_context *context, ks_cut *cut, karst_node node, ks_nodes *added) {
    if (!ks_node_in_space(node) || ks_cut_is_split(cut, node)) return true;
    for (int32_t i = 0; i < 8 && node.level < KARST_MAX_LEVEL; i++)
        if (!ks_cut_split(context, cut, ks_node_elder(node, i), added)) return false;
    if (added && !KS_RESERVE(context, *added, added->count + 1)) return false;
    if (!ks_map_add(context, &cut->split, ks_node_id(node))) return false;
    count_need(cut, node, 1);
    if (added) added->items[added->count++] = node;
    return true;
}

karst_node ks_cut_first_step(const ks_cut *cut, karst_node node) {
    for (int32_t i = 0; i < 8 && node.level < KARST_MAX_LEVEL; i++) {
        const karst_node elder = ks_node_elder(node, i);
        if (ks_node_in_space(elder) && !ks_cut_is_split(cut, elder))
            return ks_cut_first_step(cut, elder);
    }
    return node;
}

bool ks_split_needs(karst_node node, karst_node coarser) {
    ks_span needed = {{node.x, node.y, node.z}, {node.x, node.y, node.z}};
    for (int32_t level = node.level; level < coarser.level; level++)
        needed = ks_span_shift(ks_span_grow(needed, 1), 1);
    return coarser.level > node.level &&
           ks_span_holds(needed, (ks_key){coarser.x, coarser.y, coarser.z});
}

void ks_cut_join(ks_cut *cut, karst_node node) {
    KS_ASSERT(ks_cut_can_join(ks_map_find(&cut->split, ks_node_id(node))));
    ks_map_remove(&cut->split, ks_node_id(node));
    count_need(cut, node, UINT64_MAX);
}

ks_neighbours ks_cut_neighbours(const ks_cut *cut, karst_node leaf) {
    ks_neighbours found = 0;
    for (int32_t i = 1; i < 8 && leaf.level < KARST_MAX_LEVEL; i++) {
        const karst_node elder = ks_node_elder(leaf, i);
        if (!ks_node_in_space(elder) || ks_cut_is_split(cut, elder)) continue;
        for (int32_t c = 0; c < 8; c++) {
            const karst_node part = ks_node_child(elder, c);
            const int32_t x = part.x - leaf.x, y = part.y - leaf.y, z = part.z - leaf.z;
            if (x * x <= 1 && y * y <= 1 && z * z <= 1) found |= 1U << ks_neighbour_bit(x, y, z);
        }
    }
    for (int32_t axis = 0; axis < 3 && leaf.level > 0; axis++) {
        const karst_node next = {leaf.x + (axis == 0), leaf.y + (axis == 1), leaf.z + (axis == 2),
                                 leaf.level};
        if (ks_cut_is_split(cut, next)) found |= 1U << (KS_FINER_BIT + axis);
    }
    return found;
}
