// weights.c: writes paint so that the blended layers keep their sum.
#include "land/weights.h"

#include <string.h>

#include "land/materials.h"
#include "land/paint_tile.h"

#define EXACT_TILES 8

int32_t ks_weights_present(const karst_snapshot *snapshot, karst_rect rect,
                           uint8_t materials[255]) {
    uint64_t found[4] = {0};
    ks_span tiles = ks_tiles_of(rect, 1, 255);
    if (ks_max(tiles.max.x - tiles.min.x, tiles.max.z - tiles.min.z) >= EXACT_TILES) {
        // Whole leaves of the tree are answered without reading their pages.
        tiles.min.x &= ~3, tiles.min.z &= ~3;
        tiles.max.x |= 3, tiles.max.z |= 3;
    }
    ks_tree_layers(snapshot->trees[KS_WEIGHTS], tiles, found);
    int32_t count = 0;
    for (int32_t word = 0; word < 4; word++)
        for (uint64_t left = found[word]; left; left &= left - 1)
            materials[count++] = (uint8_t)(word * 64 + ks_lowest_bit(left));
    return count;
}

// Scales one vertex of `count` layers from their `sum` to `target`. Rounding the running total
// makes the parts add up exactly, and keeps zeros zero.
static void rescale(uint8_t *first, size_t count, uint32_t sum, uint32_t target) {
    if (sum == target) return;
    uint32_t running = 0, given = 0;
    for (size_t i = 0; i < count; i++) {
        running += first[i * KS_TILE_AREA];
        const uint32_t due = (running * target + sum / 2) / sum;
        first[i * KS_TILE_AREA] = (uint8_t)(due - given);
        given = due;
    }
}

// The blended layers of one tile: those that the caller named, then the others that it has.
typedef struct blend {
    uint8_t ids[255];
    const uint8_t *sources[255];
    size_t named, count;
} blend;

static void blend_vertex(const blend *layers, size_t source, uint8_t *first) {
    uint32_t named = 0, others = 0;
    for (size_t i = 0; i < layers->named; i++) named += layers->sources[i][source];
    for (size_t i = layers->named; i < layers->count; i++) others += first[i * KS_TILE_AREA];
    if (!named && !others) return;
    for (size_t i = 0; i < layers->named; i++) first[i * KS_TILE_AREA] = layers->sources[i][source];
    const uint32_t share = others && named < 255 ? named : 255;
    rescale(first, layers->named, named, share);
    if (others)
        rescale(first + layers->named * KS_TILE_AREA, layers->count - layers->named, others,
                255 - share);
}

static bool blend_tile(karst_snapshot *draft, blend *layers, karst_rect rect, karst_rect piece) {
    uint8_t present[255];
    const int32_t present_count = ks_weights_present(draft, piece, present);
    layers->count = layers->named;
    for (int32_t i = 0; i < present_count; i++) {
        const ks_material *material = ks_material_of(draft, present[i]);
        if (material && material->blended && !memchr(layers->ids, present[i], layers->named))
            layers->ids[layers->count++] = present[i];
    }
    uint8_t *values = ks_alloc(draft->context, KARST_OWNER_SCRATCH, layers->count, KS_TILE_AREA);
    if (!values) return false;
    const ks_layout *layout = ks_layout_of(draft);
    for (size_t i = 0; i < layers->count; i++) {
        const ks_plane plane = ks_weights_plane(layout, layers->ids[i]);
        ks_plane_read(draft, &plane, piece, values + i * KS_TILE_AREA);
    }
    for (int32_t z = 0; z < piece.height; z++) {
        const size_t source =
            (size_t)(piece.z + z - rect.z) * (size_t)rect.width + (size_t)(piece.x - rect.x);
        for (int32_t x = 0; x < piece.width; x++)
            blend_vertex(layers, source + (size_t)x, values + z * piece.width + x);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < layers->count; i++) {
        const ks_plane plane = ks_weights_plane(layout, layers->ids[i]);
        ok = ks_plane_write(draft, &plane, piece, values + i * KS_TILE_AREA);
    }
    ks_free(draft->context, values);
    return ok;
}

static karst_result check_layers(const karst_snapshot *snapshot, const int32_t *materials,
                                 const uint8_t *const *weights, size_t count, karst_error *error) {
    bool seen[256] = {false};
    for (size_t i = 0; i < count; i++) {
        KS_TRY(ks_paint_require(snapshot, materials[i], error));
        const char *name = ks_material_of(snapshot, materials[i])->name;
        if (seen[materials[i]])
            return KS_FAIL(error, KARST_ERR_ARGUMENT, "the material %s is named twice", name);
        if (!weights[i])
            return KS_FAIL(error, KARST_ERR_ARGUMENT, "the weights of %s are NULL", name);
        seen[materials[i]] = true;
    }
    return KARST_OK;
}

karst_result ks_weights_write(karst_snapshot *draft, karst_rect rect, const int32_t *materials,
                              const uint8_t *const *weights, size_t count, karst_error *error) {
    const ks_layout *layout = ks_layout_of(draft);
    KS_TRY(ks_rect_check(rect, layout->vertices, error));
    KS_TRY(check_layers(draft, materials, weights, count, error));
    blend layers = {.named = 0};
    for (size_t i = 0; i < count; i++) {
        const ks_plane plane = ks_weights_plane(layout, materials[i]);
        if (ks_material_of(draft, materials[i])->blended) {
            layers.ids[layers.named] = (uint8_t)materials[i];
            layers.sources[layers.named++] = weights[i];
        } else if (!ks_plane_write(draft, &plane, rect, weights[i])) {
            return KS_NO_MEMORY(error);
        }
    }
    if (!layers.named || ks_rect_empty(rect)) return KARST_OK;
    const ks_span tiles = ks_tiles_of(rect, 0, 0);
    for (ks_key tile = tiles.min; tile.z <= tiles.max.z; tile.z++)
        for (tile.x = tiles.min.x; tile.x <= tiles.max.x; tile.x++)
            if (!blend_tile(draft, &layers, rect, ks_rect_meet(ks_tile_rect(tile), rect)))
                return KS_NO_MEMORY(error);
    return KARST_OK;
}
