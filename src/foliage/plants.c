// plants.c: adds plants to tiles, and revises those that are there.
#include "foliage/plants.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(ks_plant) == 48, "a plant has no padding");

const ks_plant *ks_plant_find(const ks_block *block, uint64_t id) {
    const ks_plant *plants = ks_block_data(block);
    size_t low = 0, high = ks_plant_count(block);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (plants[middle].id == id) return &plants[middle];
        if (plants[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

// Ties go by the bytes, so that the order does not depend on the system's sort.
static int by_id(const void *a, const void *b) {
    const uint64_t first = ((const ks_plant *)a)->id, second = ((const ks_plant *)b)->id;
    return first != second ? (first < second ? -1 : 1) : memcmp(a, b, sizeof(ks_plant));
}

// The hash leaves the top local bit clear, as room for stepping past ids that are taken.
static uint64_t wanted_id(const ks_plant *plant) {
    const uint64_t hash = ks_hash_bytes(&plant->ground, sizeof plant->ground, plant->kind);
    return ks_first_plant_id(ks_plant_tile_at(plant->ground)) + (hash >> (65 - KS_ID_LOCAL_BITS));
}

static karst_result merge(karst_snapshot *draft, ks_plant *added, size_t count,
                          karst_error *error) {
    const ks_key tile = ks_plant_tile_of(added[0].id);
    const ks_block *block = ks_get(draft, KS_PLANTS, tile);
    const ks_plant *old = ks_block_data(block);
    const size_t old_count = ks_plant_count(block);
    if (old_count + count > KARST_MAX_TILE_PLANTS)
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "the %g m square at %g, %g would hold more than %d plants",
                       KARST_PLANT_TILE_M, tile.x * KARST_PLANT_TILE_M, tile.z * KARST_PLANT_TILE_M,
                       KARST_MAX_TILE_PLANTS);
    ks_block *merged =
        ks_block_new(draft->context, KARST_OWNER_PLANTS, (old_count + count) * sizeof *old);
    if (!merged) return KS_NO_MEMORY(error);
    ks_plant *out = ks_block_bytes(merged);
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        if (i && added[i].id <= added[i - 1].id) added[i].id = added[i - 1].id + 1;
        for (; next < old_count && old[next].id <= added[i].id; next++) {
            added[i].id += old[next].id == added[i].id;
            *out++ = old[next];
        }
        *out++ = added[i];
    }
    while (next < old_count) *out++ = old[next++];
    return ks_put(draft, KS_PLANTS, tile, merged) ? KARST_OK : KS_NO_MEMORY(error);
}

karst_result ks_plants_add(karst_snapshot *draft, ks_plant *plants, size_t count,
                           karst_error *error) {
    if (!count) return KARST_OK;
    for (size_t i = 0; i < count; i++) plants[i].id = wanted_id(&plants[i]);
    qsort(plants, count, sizeof *plants, by_id);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const uint64_t tile = plants[first].id >> KS_ID_LOCAL_BITS;
        while (end < count && plants[end].id >> KS_ID_LOCAL_BITS == tile) end++;
        KS_TRY(merge(draft, plants + first, end - first, error));
    }
    return KARST_OK;
}

typedef struct revision {
    karst_snapshot *draft;
    ks_plant_fn *revise;
    void *user;
    size_t removed;
    KS_VEC(ks_plant) kept;
} revision;

static bool revise_tile(void *user, ks_key key, const ks_block *block) {
    revision *work = user;
    const ks_plant *plants = ks_block_data(block);
    const size_t count = ks_plant_count(block);
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        ks_plant plant = plants[i];
        const bool stays = work->revise(work->user, &plant);
        if (!changed) {
            if (stays && plant.ground.y == plants[i].ground.y &&
                plant.normal[0] == plants[i].normal[0] && plant.normal[1] == plants[i].normal[1])
                continue;
            work->kept.count = 0;
            if (!KS_RESERVE(work->draft->context, work->kept, count)) return false;
            memcpy(work->kept.items, plants, i * sizeof *plants);
            work->kept.count = i;
            changed = true;
        }
        if (stays) work->kept.items[work->kept.count++] = plant;
    }
    if (!changed) return true;
    work->removed += count - work->kept.count;
    return work->kept.count ? ks_put_bytes(work->draft, KS_PLANTS, key, work->kept.items,
                                           work->kept.count * sizeof *plants)
                            : ks_put(work->draft, KS_PLANTS, key, NULL);
}

bool ks_plants_revise(karst_snapshot *draft, ks_span tiles, ks_plant_fn *revise, void *user,
                      size_t *removed) {
    revision work = {.draft = draft, .revise = revise, .user = user};
    bool done;
    if (ks_key_equal(tiles.min, tiles.max)) {
        // Holding the tree would make each tile of a large edit copy its branches anew.
        done = revise_tile(&work, tiles.min, ks_get(draft, KS_PLANTS, tiles.min));
    } else {
        ks_tree *tree = ks_tree_retain(draft->trees[KS_PLANTS]);
        done = ks_tree_visit(tree, tiles, revise_tile, &work);
        ks_tree_release(draft->context, tree);
    }
    ks_free(draft->context, work.kept.items);
    *removed += work.removed;
    return done;
}
