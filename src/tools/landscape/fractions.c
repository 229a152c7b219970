// fractions.c: holds a stroke's fractions of a step, and stores those that last.
// A stored tile has an int16 for each vertex, in 32768ths of a step.
#include "tools/landscape/fractions.h"

#include "land/materials.h"
#include "land/stack.h"
#include "tools/landscape/kernels.h"

#define PARTS 32768.0F

typedef struct fraction_tile {
    ks_key key;
    float values[KS_TILE_AREA];
} fraction_tile;

static ks_plane plane_of(const karst_snapshot *snapshot, ks_key key) {
    return (ks_plane){KS_FRACTIONS, key.y, sizeof(int16_t), 0, ks_layout_of(snapshot)->vertices};
}

bool ks_fractions_add(ks_fractions *fractions, const karst_snapshot *start, ks_key key) {
    ks_map_entry *entry = ks_map_add(start->context, &fractions->tiles, ks_map_key(key));
    if (!entry) return false;
    if (entry->pointer) return true;
    fraction_tile *tile = ks_alloc_zero(start->context, KARST_OWNER_SCRATCH, 1, sizeof *tile);
    if (!tile) return false;
    entry->pointer = tile;
    tile->key = key;

    const ks_block *block = fractions->lasting ? ks_get(start, KS_FRACTIONS, key) : NULL;
    if (!block) return true;
    const ks_plane plane = plane_of(start, key);
    int16_t stored[KS_TILE_AREA];
    ks_tile_unpack(&plane, block, stored);
    for (int32_t i = 0; i < KS_TILE_AREA; i++) tile->values[i] = (float)stored[i] / PARTS;
    return true;
}

float *ks_fractions_find(const ks_fractions *fractions, ks_key key) {
    const ks_map_entry *entry = ks_map_find(&fractions->tiles, ks_map_key(key));
    return entry && entry->pointer ? ((fraction_tile *)entry->pointer)->values : NULL;
}

void ks_fractions_free(karst_context *context, ks_fractions *fractions) {
    for (size_t i = 0; i < fractions->tiles.capacity; i++)
        if (fractions->tiles.entries[i].key) ks_free(context, fractions->tiles.entries[i].pointer);
    ks_map_free(context, &fractions->tiles);
    fractions->tiles = (ks_map){0};
}

static bool store_tile(const fraction_tile *tile, karst_snapshot *draft) {
    // Halves round to even, so that a click and its opposite leave nothing.
    int16_t stored[KS_TILE_AREA];
    for (int32_t i = 0; i < KS_TILE_AREA; i++)
        stored[i] = (int16_t)ks_take_steps(tile->values[i] * PARTS, NULL);
    const ks_plane plane = plane_of(draft, tile->key);
    const ks_block *block;
    return ks_tile_pack(draft->context, &plane, tile->key, stored, &block) &&
           ks_put(draft, KS_FRACTIONS, tile->key, block);
}

bool ks_fractions_store(const ks_fractions *fractions, karst_snapshot *draft) {
    for (size_t i = 0; i < fractions->tiles.capacity; i++) {
        const ks_map_entry *entry = &fractions->tiles.entries[i];
        if (entry->key && entry->pointer && !store_tile(entry->pointer, draft)) return false;
    }
    return true;
}

bool ks_fractions_clear_layer(karst_snapshot *draft, int32_t layer_id) {
    const int32_t first = 256 * layer_id;
    return ks_erase_keys(draft, KS_FRACTIONS, ks_all_tiles(first, first + KS_FRACTIONS_OF_MIXING));
}

static bool is_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    if (!ks_layout_of(snapshot) || key.y < 0 || key.y >= 256 * KARST_MAX_LAYERS) return false;
    const ks_plane plane = plane_of(snapshot, key);
    return ks_tile_valid(&plane, key, block);
}

static karst_box extent_of(const karst_snapshot *snapshot, ks_key key, const ks_block *before,
                           const ks_block *after) {
    const ks_plane plane = plane_of(snapshot, key);
    return ks_rect_box(ks_layout_of(snapshot), ks_tile_difference(&plane, key, before, after));
}

static bool erase_if_orphaned(void *user, ks_key key, const ks_block *block) {
    (void)block;
    karst_snapshot *draft = user;
    const int32_t kind = key.y & 255;
    const bool of_material = kind != KS_FRACTIONS_OF_HEIGHTS && kind < KS_FRACTIONS_OF_MIXING;
    const bool orphaned = ks_stack_position(ks_stack_of(draft), key.y >> 8) < 0 ||
                          (of_material && !ks_material_of(draft, kind));
    return !orphaned || ks_put(draft, KS_FRACTIONS, key, NULL);
}

// Fractions go with what they belong to: the grid, a layer, a material or the mask.
static karst_result follow(const karst_snapshot *before, karst_snapshot *draft,
                           karst_error *error) {
    if (before->trees[KS_LAYOUT] != draft->trees[KS_LAYOUT]) ks_put_tree(draft, KS_FRACTIONS, NULL);
    if (!draft->trees[KS_FRACTIONS]) return KARST_OK;
    bool ok = true;
    if (before->trees[KS_LAYERS] != draft->trees[KS_LAYERS] ||
        before->trees[KS_MATERIALS] != draft->trees[KS_MATERIALS]) {
        ks_tree *all = ks_tree_retain(draft->trees[KS_FRACTIONS]);
        ok = ks_tree_scan(all, ks_span_all(), erase_if_orphaned, draft);
        ks_tree_release(draft->context, all);
    }
    if (ok && before->trees[KS_MASK] && !draft->trees[KS_MASK])
        ok = ks_erase_keys(draft, KS_FRACTIONS,
                           ks_all_tiles(KS_FRACTIONS_OF_MASK, KS_FRACTIONS_OF_MASK));
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}

static const ks_stored stored[] = {
    {KS_FRACTIONS, KS_TAG('F', 'R', 'A', 'C'), "fractions of a step", KARST_CHANGE_OTHER,
     KS_TILE_AREA * sizeof(int16_t), is_valid, extent_of, NULL},
};

const ks_module ks_fractions_module = {
    .stored = stored, .stored_count = KS_COUNT(stored), .follow = follow};
