// plants.c: adds plants to tiles, and removes them.
#include "foliage/plants.h"

#include <stdlib.h>
#include <string.h>

#include "store/bulk.h"

_Static_assert(sizeof(ks_plant) == 48 && sizeof(ks_home) == 56, "a plant has no padding");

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

// Gives new plants, which are sorted, rising ids that no plant or home of their tile has.
static void step_past_taken(const ks_block *block, const ks_block *homes, ks_plant *added,
                            size_t count) {
    const ks_home *home = ks_block_data(homes);
    size_t next_home = 0;
    for (size_t i = 0; i < count; i++) {
        if (i && added[i].id <= added[i - 1].id) added[i].id = added[i - 1].id + 1;
        for (;; added[i].id++) {
            while (next_home < ks_home_count(homes) && home[next_home].plant.id < added[i].id)
                next_home++;
            const bool has_home =
                next_home < ks_home_count(homes) && home[next_home].plant.id == added[i].id;
            if (!has_home && !ks_plant_find(block, added[i].id)) break;
        }
    }
}

static karst_result merge(karst_snapshot *draft, ks_plant *added, size_t count,
                          karst_error *error) {
    const ks_key tile = ks_plant_tile_of(added[0].id);
    const ks_block *block = ks_get(draft, KS_PLANTS, tile);
    const ks_block *homes = ks_get(draft, KS_PLANT_HOMES, tile);
    const ks_plant *old = ks_block_data(block);
    const size_t old_count = ks_plant_count(block);
    // Those that are set aside must have room to come back.
    if (old_count + ks_home_count(homes) + count > KARST_MAX_TILE_PLANTS)
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "the %g m square at %g, %g would hold more than %d plants",
                       KARST_PLANT_TILE_M, tile.x * KARST_PLANT_TILE_M, tile.z * KARST_PLANT_TILE_M,
                       KARST_MAX_TILE_PLANTS);
    step_past_taken(block, homes, added, count);

    ks_block *merged =
        ks_block_new(draft->context, KARST_OWNER_PLANTS, (old_count + count) * sizeof *old);
    if (!merged) return KS_NO_MEMORY(error);
    ks_plant *out = ks_block_bytes(merged);
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        while (next < old_count && old[next].id < added[i].id) *out++ = old[next++];
        *out++ = added[i];
    }
    while (next < old_count) *out++ = old[next++];
    return ks_put(draft, KS_PLANTS, tile, merged) ? KARST_OK : KS_NO_MEMORY(error);
}

karst_result ks_plant_check_place(const char *name, karst_point at, karst_error *error) {
    if (ks_plant_within(ks_plant_space(), at)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s is (%g, %g, %g), but must be within %g m", name,
                   at.x, at.y, at.z, KARST_MAX_PLANT_M);
}

karst_result ks_plant_put(karst_snapshot *draft, ks_plant plant, karst_error *error) {
    return merge(draft, &plant, 1, error);
}

karst_result ks_plants_add(karst_snapshot *draft, ks_plant *plants, size_t count,
                           karst_error *error) {
    if (!count) return KARST_OK;
    for (size_t i = 0; i < count; i++) plants[i].id = wanted_id(&plants[i]);
    qsort(plants, count, sizeof *plants, by_id);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const uint64_t tile = plants[first].id >> KS_ID_LOCAL_BITS;
        while (end < count && plants[end].id >> KS_ID_LOCAL_BITS == tile) end++;
        const ks_scope scope = ks_scope_open(draft->context);
        const karst_result result = merge(draft, plants + first, end - first, error);
        ks_scope_close(&scope);
        KS_TRY(result);
        if (!ks_spill_owned(draft, KARST_OWNER_PLANTS)) return KS_NO_MEMORY(error);
    }
    return KARST_OK;
}

bool ks_plant_tile_put(karst_snapshot *draft, ks_channel channel, ks_key tile, const void *items,
                       size_t bytes) {
    // Most tiles that an edit looks at stay as they are, and those are not copied.
    const ks_block *old = ks_get(draft, channel, tile);
    if (old && bytes && old->size == bytes && memcmp(ks_block_data(old), items, bytes) == 0)
        return true;
    return bytes ? ks_put_bytes(draft, channel, tile, items, bytes)
                 : ks_put(draft, channel, tile, NULL);
}

typedef struct removal {
    karst_snapshot *draft;
    const ks_tree *plants; // As they were.
    ks_plant_test_fn *doomed;
    void *user;
    size_t removed;
    KS_VEC(ks_plant) kept;
    KS_VEC(ks_home) kept_homes;
} removal;

static bool remove_plants(void *user, ks_key key, const ks_block *block) {
    removal *work = user;
    const ks_plant *plants = ks_block_data(block);
    const size_t count = ks_plant_count(block);
    work->kept.count = 0;
    if (!KS_RESERVE(work->draft->context, work->kept, count)) return false;
    for (size_t i = 0; i < count; i++)
        if (!work->doomed(work->user, &plants[i])) work->kept.items[work->kept.count++] = plants[i];
    work->removed += count - work->kept.count;
    return ks_plant_tile_put(work->draft, KS_PLANTS, key, work->kept.items,
                             work->kept.count * sizeof *plants);
}

// A plant that shows is judged where it stands, and one that is set aside at its home.
static bool remove_homes(void *user, ks_key key, const ks_block *block) {
    removal *work = user;
    const ks_home *homes = ks_block_data(block);
    work->kept_homes.count = 0;
    if (!KS_RESERVE(work->draft->context, work->kept_homes, ks_home_count(block))) return false;
    for (size_t i = 0; i < ks_home_count(block); i++) {
        const ks_plant *shown = ks_plant_find(ks_tree_get(work->plants, key), homes[i].plant.id);
        if (!work->doomed(work->user, shown ? shown : &homes[i].plant))
            work->kept_homes.items[work->kept_homes.count++] = homes[i];
    }
    return ks_plant_tile_put(work->draft, KS_PLANT_HOMES, key, work->kept_homes.items,
                             work->kept_homes.count * sizeof *homes);
}

bool ks_plants_remove(karst_snapshot *draft, ks_span tiles, ks_plant_test_fn *doomed, void *user,
                      size_t *removed) {
    ks_tree *plants = ks_tree_retain(draft->trees[KS_PLANTS]);
    removal work = {.draft = draft, .plants = plants, .doomed = doomed, .user = user};
    const bool done = ks_bulk_visit(draft, KS_PLANTS, tiles, remove_plants, &work) &&
                      ks_bulk_visit(draft, KS_PLANT_HOMES, tiles, remove_homes, &work);
    ks_tree_release(draft->context, plants);
    ks_free(draft->context, work.kept.items);
    ks_free(draft->context, work.kept_homes.items);
    *removed += work.removed;
    return done;
}
