// sectors.c: the ids and places of sectors, and the blocks in which two states differ.
#include "sync/sectors.h"

#include "field/brick.h"
#include "foliage/plants.h"
#include "land/plane.h"
#include "merge/policy.h"
#include "water/records.h"
#include "world/world.h"

#define PLACE_BITS 20
#define MOST_PLACE ((1 << (PLACE_BITS - 1)) - 1)
#define DISTRICT_SHIFT 4

ks_shared ks_shared_retain(ks_shared state) {
    return (ks_shared){karst_snapshot_retain(state.ground), ks_tree_retain(state.levels)};
}

void ks_shared_release(ks_shared *state) {
    if (state->ground) ks_tree_release(state->ground->context, state->levels);
    karst_snapshot_release(state->ground);
    *state = (ks_shared){0};
}

const ks_block *ks_shared_get(ks_shared state, ks_channel channel, ks_key key) {
    return ks_tree_get(channel == KS_LEVELS ? state.levels : state.ground->trees[channel], key);
}

// A game's own data stays on the server, since it may be secret.
static ks_sector_kind kind_of(ks_channel channel) {
    if (ks_channel_role(channel) != KS_ROLE_CONTENT || channel == KS_LAYOUT) return KS_SECTOR_NONE;
    switch (ks_policy_of(channel)->keys) {
    case KS_KEYS_TABLE: return KS_SECTOR_TABLES;
    case KS_KEYS_TILES: return KS_SECTOR_LAND;
    case KS_KEYS_BRICKS: return KS_SECTOR_BRICKS;
    case KS_KEYS_PLANTS: return KS_SECTOR_PLANTS;
    default: return KS_SECTOR_NONE;
    }
}

void ks_catalogue_init(ks_catalogue *catalogue) {
    *catalogue = (ks_catalogue){.signature = KARST_VERSION_NUMBER};
    for (size_t i = 0; i < KS_SHARED_CHANNELS; i++) catalogue->kinds[i] = KS_SECTOR_NONE;
    catalogue->kinds[KS_LEVELS] = KS_SECTOR_WATER;
    ks_stored_cursor cursor = {ks_world_modules, 0};
    for (const ks_stored *stored; (stored = ks_stored_next(&cursor));) {
        const uint32_t traits[] = {stored->channel, stored->tag, stored->max_size};
        catalogue->signature = ks_hash_bytes(traits, sizeof traits, catalogue->signature);
        catalogue->kinds[stored->channel] = kind_of(stored->channel);
        if (catalogue->kinds[stored->channel] == KS_SECTOR_NONE) continue;
        catalogue->list[catalogue->count++] = catalogue->by_channel[stored->channel] = stored;
    }
}

// Ids.

uint64_t ks_sector_id(ks_sector_kind kind, ks_key place) {
    return KS_MAP_NOT_ZERO | (uint64_t)kind << 3 * PLACE_BITS |
           ks_map_field(place.x, 2 * PLACE_BITS, PLACE_BITS) |
           ks_map_field(place.y, PLACE_BITS, PLACE_BITS) | ks_map_field(place.z, 0, PLACE_BITS);
}

ks_sector_kind ks_sector_kind_of(uint64_t id) {
    return (ks_sector_kind)(id >> 3 * PLACE_BITS & 7);
}

static ks_key place_of(uint64_t id) {
    return (ks_key){ks_map_field_of(id, 2 * PLACE_BITS, PLACE_BITS),
                    ks_map_field_of(id, PLACE_BITS, PLACE_BITS),
                    ks_map_field_of(id, 0, PLACE_BITS)};
}

// A sector spans 2^shift keys along x and z.
static int32_t shift_of(ks_sector_kind kind) {
    return kind == KS_SECTOR_BRICKS || kind == KS_SECTOR_WATER ? 3 : 0;
}

uint64_t ks_sector_of(const ks_catalogue *catalogue, ks_channel channel, ks_key key) {
    // The water's settings lie among its levels, at another y.
    const ks_sector_kind kind = catalogue->kinds[channel];
    if (kind == KS_SECTOR_TABLES || (kind == KS_SECTOR_WATER && key.y))
        return ks_sector_id(KS_SECTOR_TABLES, (ks_key){0, 0, 0});
    const int32_t shift = shift_of(kind);
    return ks_sector_id(
        kind,
        (ks_key){key.x >> shift, kind == KS_SECTOR_BRICKS ? key.y >> shift : 0, key.z >> shift});
}

uint64_t ks_district_of(uint64_t sector) {
    const ks_key at = place_of(sector);
    return ks_sector_id(ks_sector_kind_of(sector),
                        ks_span_shift((ks_span){at, at}, DISTRICT_SHIFT).min);
}

ks_span ks_sector_keys(uint64_t id) {
    const ks_sector_kind kind = ks_sector_kind_of(id);
    if (kind == KS_SECTOR_TABLES) return ks_span_all();
    const int32_t side = 1 << shift_of(kind);
    const ks_key at = place_of(id), first = {at.x * side, at.y * side, at.z * side};
    ks_span keys = {first, {first.x + side - 1, first.y + side - 1, first.z + side - 1}};
    if (kind == KS_SECTOR_BRICKS) return keys;
    keys.min.y = kind == KS_SECTOR_WATER ? 0 : INT32_MIN;
    keys.max.y = kind == KS_SECTOR_WATER ? 0 : INT32_MAX;
    return keys;
}

karst_box ks_sector_box(const karst_snapshot *map, uint64_t id) {
    const ks_layout *layout = ks_layout_of(map);
    const ks_span keys = ks_sector_keys(id);
    const ks_water_grid grid = ks_water_grid_of(map);
    const double reach_m = KS_MESH_REACH * layout->cell;
    karst_box box = karst_box_all();
    switch (ks_sector_kind_of(id)) {
    case KS_SECTOR_LAND: return ks_rect_box(layout, ks_rect_grow(ks_tile_rect(keys.min), 2));
    case KS_SECTOR_BRICKS:
        return ks_box_grow(ks_samples_box(ks_brick_samples(keys), layout->cell), reach_m);
    case KS_SECTOR_WATER: return ks_water_tiles_box(&grid, keys);
    case KS_SECTOR_PLANTS:
        box.min.x = keys.min.x * (double)KARST_PLANT_TILE_M;
        box.min.z = keys.min.z * (double)KARST_PLANT_TILE_M;
        box.max.x = box.min.x + KARST_PLANT_TILE_M;
        box.max.z = box.min.z + KARST_PLANT_TILE_M;
        return box;
    default: return box;
    }
}

void ks_write_sector_id(ks_writer *out, uint64_t id) {
    const ks_key at = place_of(id);
    ks_write_whole(out, ks_zigzag(at.y) << 3 | ks_sector_kind_of(id));
    ks_write_signed(out, at.x);
    ks_write_signed(out, at.z);
}

uint64_t ks_read_sector_id(ks_reader *in) {
    const uint64_t first = ks_read_whole(in, ((uint64_t)1 << (PLACE_BITS + 3)) - 1);
    const ks_sector_kind kind = (ks_sector_kind)(first & 7);
    ks_key at = {0, (int32_t)ks_unzigzag(first >> 3), 0};
    at.x = (int32_t)ks_read_signed(in, MOST_PLACE);
    at.z = (int32_t)ks_read_signed(in, MOST_PLACE);
    in->damaged |= kind >= KS_SECTOR_PIECE || (at.y && kind != KS_SECTOR_BRICKS) ||
                   (kind == KS_SECTOR_TABLES && (at.x || at.z));
    return in->damaged ? ks_sector_id(KS_SECTOR_TABLES, (ks_key){0, 0, 0}) : ks_sector_id(kind, at);
}

// Differences.

typedef struct listing {
    karst_context *context;
    const ks_catalogue *catalogue;
    ks_channel channel;
    ks_block_changes *changes;
} listing;

static uint64_t share_of(ks_channel channel, ks_key key, const ks_block *block) {
    const int32_t place[] = {(int32_t)channel, key.x, key.y, key.z};
    return block ? ks_hash_bytes(place, sizeof place, ks_block_hash(block)) : 0;
}

static bool list_change(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    const listing *l = user;
    const uint64_t gain = share_of(l->channel, key, after) - share_of(l->channel, key, before);
    return KS_PUSH(
        l->context, *l->changes,
        (ks_block_change){ks_sector_of(l->catalogue, l->channel, key), gain, l->channel, key});
}

bool ks_shared_diff(const ks_catalogue *catalogue, ks_shared before, ks_shared after,
                    ks_block_changes *changes) {
    listing l = {after.ground->context, catalogue, KS_LEVELS, changes};
    changes->count = 0;
    bool ok = ks_tree_diff(before.levels, after.levels, list_change, &l);
    for (size_t i = 0; ok && i < catalogue->count; i++) {
        l.channel = catalogue->list[i]->channel;
        const ks_tree *was = before.ground->trees[l.channel], *is = after.ground->trees[l.channel];
        ok = was == is || ks_tree_diff(was, is, list_change, &l);
    }
    return ok;
}

karst_result ks_check_fits_map(const karst_snapshot *world, const karst_snapshot *map,
                               karst_error *error) {
    if (ks_channel_differs(world, map, KS_LAYOUT))
        return KS_FAIL(error, KARST_ERR_STATE,
                       "the world's size, origin or range is not that of the map that is shared");
    if (world->trees[KS_WATER_SETTINGS] != map->trees[KS_WATER_SETTINGS] &&
        ks_water_grid_of(world).column_m != ks_water_grid_of(map).column_m)
        return KS_FAIL(error, KARST_ERR_STATE,
                       "the world's `column_cells` is not that of the map that is shared");
    return KARST_OK;
}
