// module.c: tells the world and the saver about the foliage.
#include "foliage/module.h"

#include <string.h>

#include "foliage/clearings.h"
#include "foliage/follow.h"
#include "foliage/plants.h"
#include "land/codecs.h"

#define PLANT_BYTES sizeof(ks_plant)

bool ks_plant_is_sound(const ks_plant *plant) {
    const double x = plant->normal[0], z = plant->normal[1];
    return ks_plant_within(ks_plant_space(), plant->ground) &&
           plant->scale >= (float)KS_MIN_PLANT_SCALE && plant->scale <= (float)KS_MAX_PLANT_SCALE &&
           fabsf(plant->offset_m) <= (float)KS_MAX_PLANT_OFFSET_M &&
           x * x + z * z <= 32769.0 * 32769.0;
}

static bool plant_valid(const karst_snapshot *snapshot, ks_key tile, const ks_plant *plant) {
    return ks_plant_is_sound(plant) && ks_key_equal(ks_plant_tile_at(plant->ground), tile) &&
           ks_key_equal(ks_plant_tile_of(plant->id), tile) && ks_kind_of(snapshot, plant->kind);
}

static bool plants_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    const ks_plant *plants = ks_block_data(block);
    const size_t count = ks_plant_count(block);
    if (!count || count > KARST_MAX_TILE_PLANTS || block->size % PLANT_BYTES) return false;
    for (size_t i = 0; i < count; i++)
        if (!plant_valid(snapshot, key, &plants[i]) || (i && plants[i].id <= plants[i - 1].id))
            return false;
    return true;
}

static bool homes_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    const ks_home *homes = ks_block_data(block);
    const size_t count = ks_home_count(block);
    if (!count || block->size % sizeof *homes) return false;
    const ks_scope scope = ks_scope_open(snapshot->context);
    const ks_block *shown = snapshot->records_only ? NULL : ks_get(snapshot, KS_PLANTS, key);
    size_t all = ks_plant_count(shown);
    for (size_t i = 0; i < count; i++) all += !ks_plant_find(shown, homes[i].plant.id);
    ks_scope_close(&scope);
    for (size_t i = 0; i < count; i++) {
        const ks_plant *plant = &homes[i].plant;
        if (!plant_valid(snapshot, key, plant) || !isfinite(homes[i].land_y) ||
            (i && plant->id <= homes[i - 1].plant.id))
            return false;
    }
    return all <= KARST_MAX_TILE_PLANTS;
}

// Nothing of a home or a clearing shows.
static karst_box no_extent(const karst_snapshot *snapshot, ks_key key, const ks_block *before,
                           const ks_block *after) {
    (void)snapshot, (void)key, (void)before, (void)after;
    return ks_box_none();
}

// Widens `box` by the plants of `block` that `other` does not have as they are.
static karst_box join_apart(karst_box box, const ks_block *block, const ks_block *other) {
    const ks_plant *plants = ks_block_data(block), *others = ks_block_data(other);
    const size_t other_count = ks_plant_count(other);
    for (size_t i = 0, k = 0; i < ks_plant_count(block); i++) {
        while (k < other_count && others[k].id < plants[i].id) k++;
        if (k < other_count &&
            memcmp((const uint8_t *)&others[k], (const uint8_t *)&plants[i], PLANT_BYTES) == 0)
            continue;
        karst_point at = plants[i].ground;
        box = ks_box_join(box, (karst_box){at, at});
        at.y += plants[i].offset_m;
        box = ks_box_join(box, (karst_box){at, at});
    }
    return box;
}

static karst_box plants_extent(const karst_snapshot *snapshot, ks_key key, const ks_block *before,
                               const ks_block *after) {
    (void)snapshot, (void)key;
    return join_apart(join_apart(ks_box_none(), before, after), after, before);
}

static size_t encode(const uint8_t *block, size_t size, uint8_t *out) {
    ks_transpose(block, size, PLANT_BYTES, false, out);
    return size;
}

static bool decode(const uint8_t *in, size_t in_size, uint8_t *block, size_t size) {
    if (in_size != size || size % PLANT_BYTES) return false;
    ks_transpose(in, size, PLANT_BYTES, true, block);
    return true;
}

static const ks_codec codec = {0, encode, decode};

static const ks_stored stored[] = {
    {KS_PLANT_KINDS, KS_TAG('K', 'I', 'N', 'D'), "kinds of plant", KARST_CHANGE_PLANTS,
     sizeof(ks_kind), ks_kind_valid, NULL, NULL},
    {KS_PLANTS, KS_TAG('P', 'L', 'N', 'T'), "plants", KARST_CHANGE_PLANTS,
     PLANT_BYTES *KARST_MAX_TILE_PLANTS, plants_valid, plants_extent, &codec},
    {KS_PLANT_HOMES, KS_TAG('H', 'O', 'M', 'E'), "plants set aside", KARST_CHANGE_OTHER,
     sizeof(ks_home) * KARST_MAX_TILE_PLANTS, homes_valid, no_extent, NULL},
    {KS_PLANT_CLEARINGS, KS_TAG('C', 'L', 'R', 'G'), "clearings", KARST_CHANGE_OTHER,
     KS_CLEARING_BYTES, ks_clearing_valid, no_extent, NULL},
};

const ks_module ks_foliage_module = {stored, KS_COUNT(stored), ks_kinds_start,
                                     NULL,   ks_plants_follow, NULL};
