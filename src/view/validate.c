// validate.c: checks the rules that a view's structures keep, from scratch and with no allocation.
#include "view/state.h"

static const char *validate_cut(const ks_cut *cut) {
    uint64_t needs_counted = 0, needs_found = 0;
    for (size_t i = 0; i < cut->split.capacity; i++) {
        const ks_map_entry *split = &cut->split.entries[i];
        if (!split->key) continue;
        const karst_node node = ks_node_of_id(split->key);
        if (node.level < 1) return "a node of the finest level is split";
        needs_counted += ks_cut_byte(split, KS_CUT_NEEDS);
        for (int32_t k = 0; k < 8 && node.level < KARST_MAX_LEVEL; k++) {
            const karst_node coarser = ks_coarser_neighbour(node, k);
            if (!ks_node_in_space(coarser)) continue;
            if (!ks_cut_is_split(cut, coarser)) return "the cut is out of balance";
            needs_found++;
        }
        uint32_t children = 0;
        for (int32_t k = 0; k < 8; k++)
            if (ks_cut_is_split(cut, ks_node_child(node, k))) children |= 1U << k;
        if (children != ks_cut_byte(split, KS_CUT_SPLIT_CHILDREN))
            return "a split has the wrong record of its children";
    }
    return needs_counted == needs_found ? NULL : "the splits have miscounted who needs them";
}

static bool is_marked(const karst_view *view, uint64_t id) {
    return ks_map_find(&view->marks, id) || ks_map_find(&view->moves, id);
}

// A place with no mark is shown just as it is wanted.
static const char *validate_node(const karst_view *view, const ks_entry *entry) {
    const karst_node node = ks_node_of_id(entry->id);
    if (entry->surface && ks_node_id(entry->surface->node) != entry->id)
        return "a place has the surface of another node";
    if (ks_any_coarser(entry->neighbours) && !entry->seams)
        return "a node beside a coarser one has no seams";
    if (is_marked(view, entry->id)) return NULL;
    if (entry->leaf != ks_view_is_leaf(view, node)) return "what is drawn differs from the cut";
    if (entry->leaf && entry->neighbours != ks_cut_neighbours(&view->cut, node))
        return "a leaf is resolved for other neighbours than it has";
    if (entry->anchored != (ks_map_find(&view->anchored, entry->id) != NULL))
        return "what collides differs from what the anchors want";
    if (entry->error_m != ks_view_anchored_error(view, entry->id))
        return "what collides has another error than the anchors want";
    return NULL;
}

static const char *validate_entries(const karst_view *view) {
    if (view->entry_at.count != view->entries.count)
        return "the index of places has the wrong size";
    for (size_t i = 0; i < view->entries.count; i++) {
        const ks_entry *entry = &view->entries.items[i];
        if (ks_view_entry(view, entry->id) != entry) return "the index of places misses one";
        if (!entry->leaf && !entry->anchored) return "a place is kept that nothing wants";
        const char *fault = entry->id & KS_WATER_PLACE ? NULL : validate_node(view, entry);
        if (fault) return fault;
    }
    return NULL;
}

static bool is_shown_or_marked(const karst_view *view, uint64_t id) {
    return ks_view_entry(view, id) || is_marked(view, id);
}

static const char *validate_wanted(const karst_view *view) {
    for (size_t i = 0; i < view->cut.split.capacity; i++) {
        const uint64_t id = view->cut.split.entries[i].key;
        for (int32_t k = 0; id && k < 8; k++) {
            const karst_node child = ks_node_child(ks_node_of_id(id), k);
            if (!ks_cut_is_split(&view->cut, child) && !is_shown_or_marked(view, ks_node_id(child)))
                return "a leaf of the cut is missing";
        }
    }
    for (size_t i = 0; i < view->anchored.capacity; i++) {
        const uint64_t id = view->anchored.entries[i].key;
        if (id && !is_shown_or_marked(view, id)) return "an anchored node is missing";
    }
    return NULL;
}

static const char *validate_meshes(const karst_view *view) {
    uint64_t meshes = 0, triangles = 0;
    for (size_t i = 0; i < view->entries.count; i++) {
        const ks_entry *entry = &view->entries.items[i];
        for (int32_t slot = 0; slot < KS_SLOTS; slot++) {
            const karst_mesh_id id = entry->meshes[slot];
            if (!id) continue;
            const uint32_t at = karst_mesh_slot(id);
            if (at >= view->handles.count || view->handles.items[at].id != id)
                return "a place shows a mesh that is gone";
            if (view->handles.items[at].use != ks_use_of(entry->id, slot))
                return "a mesh is shown for another use than it was made for";
            meshes++;
            triangles += view->handles.items[at].triangles;
        }
    }
    if (meshes != view->stats.meshes || triangles != view->stats.triangles)
        return "the statistics differ from what is shown";

    // With no group in flight, each handle is shown, staged, being released or free.
    for (size_t i = 0; i < view->staged.count; i++)
        meshes += view->staged.items[i].meshes[KS_DRAWN] != 0;
    for (size_t i = 0; i < view->water.waiting.count; i++)
        meshes += view->water.waiting.items[i].meshes[KS_DRAWN] != 0;
    if (!view->group.snapshot &&
        meshes + view->releases.count + view->free_slots.count != view->handles.count)
        return "a mesh's handle is lost";
    return NULL;
}

const char *ks_view_validate(const karst_view *view) {
    const char *fault = validate_cut(&view->cut);
    if (!fault) fault = validate_meshes(view);
    // After a failed allocation some changes of the cut may still lack their marks.
    if (view->changed.count) return fault;
    if (!fault) fault = validate_entries(view);
    if (!fault) fault = validate_wanted(view);
    return fault;
}
