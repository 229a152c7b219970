// levels.c: rounds a server's water, and gives a replica's world the same.
#include "sync/levels.h"

#include <stdlib.h>

#include "field/brick.h"
#include "sync/level_codec.h"
#include "water/module.h"

#define DEAD_BAND 51380 // Units: 4.9 cm.
#define KEPT_BAND 29360 // When a tile is sent, levels that are within 2.8 cm stay as they were,
#define KEPT_DRY 41943  // and water of less than 4 cm is left out.

bool ks_levels_valid(const karst_snapshot *map, ks_key key, const ks_block *block) {
    if (!key.y) {
        ks_water_levels levels;
        return abs(key.x) <= KS_WATER_FAR_TILE && abs(key.z) <= KS_WATER_FAR_TILE &&
               ks_levels_unpack(ks_block_data(block), block->size, &levels);
    }
    const ks_water_settings *settings = ks_block_data(block);
    if (!ks_key_equal(key, KS_SETTINGS_KEY) || block->size != sizeof *settings) return false;
    const karst_water_def def = ks_water_def_of(settings);
    return ks_water_def_check(&def, NULL) == KARST_OK && (uint32_t)settings->sea <= 1 &&
           (uint32_t)settings->sea_inland <= 1 &&
           settings->column_cells == ks_water_grid_of(map).settings.column_cells;
}

static void read_levels(const karst_snapshot *map, const ks_tree *tree, ks_key tile,
                        ks_water_levels *levels) {
    const ks_block *block = ks_tree_get(tree, tile);
    if (block)
        ks_levels_unpack(ks_block_data(block), block->size, levels);
    else
        ks_water_levels_read(map, tile, levels);
}

static bool add_tile(void *user, ks_key tile) {
    return ks_tile_set_add_rect(user, ks_tile_rect(tile));
}

static bool holds(const ks_tile_set *set, ks_key tile) {
    return ks_map_find(&set->seen, ks_map_key_xz(tile.x, tile.z)) != NULL;
}

// Gauging.

typedef struct workspace {
    ks_water_levels real, sent;
    uint8_t bytes[KS_LEVEL_BYTES], map_bytes[KS_LEVEL_BYTES];
} workspace;

// Both lists rise. A span that is all but dry need not have been sent.
static bool column_is_off(const ks_water_levels *real, const ks_water_levels *sent,
                          int32_t column) {
    int32_t next = sent->first[column];
    for (int32_t i = real->first[column]; i < real->first[column + 1]; i++) {
        if (next < sent->first[column + 1] && llabs(sent->tops[next] - real->tops[i]) <= DEAD_BAND)
            next++;
        else if (real->tops[i] - real->floors[i] > DEAD_BAND)
            return true;
    }
    return next < sent->first[column + 1];
}

// What is near enough stays as it was sent, and the thinnest water is left out, to save bits.
static void keep_near_levels(ks_water_levels *real, const ks_water_levels *sent, int32_t column) {
    for (int32_t i = real->first[column]; i < real->first[column + 1]; i++) {
        if (real->heads[i] > real->tops[i]) continue;
        int64_t top = real->tops[i];
        for (int32_t j = sent->first[column]; j < sent->first[column + 1]; j++)
            if (llabs(sent->tops[j] - real->tops[i]) <= KEPT_BAND &&
                sent->tops[j] - real->floors[i] >= KS_LEVEL_FILM)
                top = sent->tops[j];
        real->heads[i] = real->tops[i] =
            real->tops[i] - real->floors[i] < KEPT_DRY ? real->floors[i] : top;
    }
}

// Stores bytes, or nothing if they are the map's.
static bool put_bytes(karst_context *context, ks_tree **tree, ks_key key, const void *bytes,
                      size_t size, bool as_map) {
    const ks_block *old = ks_tree_get(*tree, key);
    if (as_map) return ks_tree_put(context, KARST_OWNER_WATER, tree, key, NULL);
    if (old && old->size == size && memcmp(ks_block_data(old), bytes, size) == 0) return true;
    const ks_block *block = ks_block_from(context, KARST_OWNER_WATER, bytes, size);
    return block && ks_tree_put(context, KARST_OWNER_WATER, tree, key, block);
}

static bool gauge_tile(const ks_gauging *g, const karst_snapshot *now, ks_key tile, bool exact,
                       workspace *work, ks_tree **levels) {
    ks_water_levels_read(now, tile, &work->real);
    if (!exact) read_levels(g->map, *levels, tile, &work->sent);
    bool off = exact;
    for (int32_t column = 0; !off && column < KS_WATER_COLUMNS; column++)
        off = column_is_off(&work->real, &work->sent, column);
    if (!off) return true;
    for (int32_t column = 0; !exact && column < KS_WATER_COLUMNS; column++)
        keep_near_levels(&work->real, &work->sent, column);

    const size_t size = ks_levels_pack(&work->real, work->bytes);
    ks_water_levels_read(g->map, tile, &work->sent);
    const bool as_map = ks_levels_pack(&work->sent, work->map_bytes) == size &&
                        memcmp(work->bytes, work->map_bytes, size) == 0;
    return put_bytes(g->context, levels, tile, work->bytes, size, as_map);
}

// Passes over those in `but`, which may be NULL.
static bool gauge_tiles(const ks_gauging *g, const karst_snapshot *now, const ks_tile_set *tiles,
                        const ks_tile_set *but, bool exact, ks_tree **levels) {
    if (!tiles->list.count) return true;
    workspace *work = ks_alloc(g->context, KARST_OWNER_SCRATCH, 1, sizeof *work);
    bool ok = work != NULL;
    for (size_t i = 0; ok && i < tiles->list.count; i++)
        ok = (but && holds(but, tiles->list.items[i])) ||
             gauge_tile(g, now, tiles->list.items[i], exact, work, levels);
    ks_free(g->context, work);
    return ok;
}

bool ks_levels_gauge(ks_gauging *g, const karst_snapshot *now, bool exact, ks_tree **levels) {
    const ks_water_settings settings = ks_water_grid_of(now).settings;
    const ks_key key = ks_record_key(KS_RECORD_SETTINGS);
    const bool as_map =
        ks_block_equal(ks_get(now, KS_WATER_SETTINGS, key), ks_get(g->map, KS_WATER_SETTINGS, key));
    ks_tile_set changed = {.context = g->context};
    bool ok = put_bytes(g->context, levels, KS_SETTINGS_KEY, &settings, sizeof settings, as_map) &&
              ks_water_levels_changes(g->last ? g->last : g->map, now, add_tile, &changed) &&
              gauge_tiles(g, now, &changed, NULL, exact, levels);
    g->moving.context = g->context;
    for (size_t i = 0; ok && !exact && i < changed.list.count; i++)
        ok = add_tile(&g->moving, changed.list.items[i]);
    ks_tile_set_free(&changed);
    if (!ok) return false;
    karst_snapshot_release(g->last);
    g->last = karst_snapshot_retain(now);
    return true;
}

bool ks_levels_rest(ks_gauging *g, ks_tree **levels) {
    if (!gauge_tiles(g, g->last, &g->slowing, &g->moving, true, levels)) return false;
    g->slowing.context = g->context;
    ks_tile_set_free(&g->slowing);
    g->slowing = g->moving;
    g->moving = (ks_tile_set){.context = g->context};
    return true;
}

void ks_gauging_free(ks_gauging *gauging) {
    gauging->moving.context = gauging->slowing.context = gauging->context;
    ks_tile_set_free(&gauging->moving);
    ks_tile_set_free(&gauging->slowing);
    karst_snapshot_release(gauging->last);
}

// On the wire, a block is twice its length, plus 1 if it is a change, and then its bytes.

void ks_levels_write_block(ks_writer *out, const ks_block *block, const ks_block *old) {
    if (!block) {
        ks_write_whole(out, 0);
        return;
    }
    uint8_t change[KS_LEVEL_BYTES];
    const size_t size = ks_levels_recode(old, ks_block_data(block), block->size, true, change);
    const bool is_change = size && size < block->size;
    ks_write_whole(out, is_change ? 2 * size + 1 : 2 * (size_t)block->size);
    ks_write_bytes(out, is_change ? change : ks_block_data(block), is_change ? size : block->size);
}

// A change that does not fit leaves the old block. The sector's checksum then has it sent whole.
bool ks_levels_read_block(ks_reader *in, karst_context *context, const ks_block *old,
                          const ks_block **block) {
    *block = NULL;
    const uint64_t head = ks_read_whole(in, 2 * KS_LEVEL_BYTES + 1);
    size_t size = (size_t)(head >> 1);
    const uint8_t *bytes = ks_read_span(in, size);
    if (in->damaged || !size) return true;
    uint8_t whole[KS_LEVEL_BYTES];
    if (head & 1) size = ks_levels_recode(old, bytes, size, false, whole);
    *block = size ? ks_block_from(context, KARST_OWNER_WATER, head & 1 ? whole : bytes, size)
                  : ks_block_retain(old);
    return *block || !size;
}

// Showing.

typedef struct showing {
    const karst_snapshot *map;
    const ks_tree *levels;
    ks_water_grid grid;
    ks_tile_set tiles;
} showing;

static bool add_stored(void *user, ks_key key, const ks_block *block) {
    (void)block;
    return key.y || add_tile(user, key);
}

static bool add_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before;
    return add_stored(user, key, after);
}

// Levels may have come before the hollow that holds them.
static bool add_over_brick(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    showing *s = user;
    const karst_box box =
        ks_samples_box(ks_brick_samples((ks_span){key, key}), s->grid.layout->cell);
    const ks_span tiles = ks_water_tiles_reading(&s->grid, box);
    for (ks_key tile = {tiles.min.x, 0, tiles.min.z}; tile.z <= tiles.max.z; tile.z++) {
        for (tile.x = tiles.min.x; tile.x <= tiles.max.x; tile.x++) {
            ks_water_levels levels;
            if (holds(&s->tiles, tile)) continue;
            read_levels(s->map, s->levels, tile, &levels);
            if (levels.first[KS_WATER_COLUMNS] && !add_tile(&s->tiles, tile)) return false;
        }
    }
    return true;
}

static bool add_over_land(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    showing *s = user;
    const karst_box box = ks_rect_box(s->grid.layout, ks_rect_grow(ks_tile_rect(key), 2));
    return ks_tree_visit(s->levels, ks_water_tiles_reading(&s->grid, box), add_stored, &s->tiles);
}

static void fill_tile(void *user, size_t i, ks_water_levels *levels) {
    const showing *s = user;
    read_levels(s->map, s->levels, s->tiles.list.items[i], levels);
}

static karst_result write_tiles(showing *s, ks_shared shown, karst_snapshot *draft,
                                karst_error *error) {
    ks_tree *const *was = shown.ground->trees;
    if (!ks_tree_diff(shown.levels, s->levels, add_changed, &s->tiles) ||
        !ks_water_levels_changes(shown.ground, draft, add_tile, &s->tiles) ||
        !ks_tree_diff(was[KS_BRICKS], draft->trees[KS_BRICKS], add_over_brick, s) ||
        !ks_tree_diff(was[KS_HEIGHTS], draft->trees[KS_HEIGHTS], add_over_land, s) ||
        !ks_tree_diff(was[KS_HOLES], draft->trees[KS_HOLES], add_over_land, s) ||
        !ks_water_still(draft))
        return KS_NO_MEMORY(error);
    if (!s->tiles.list.count) return KARST_OK;
    return ks_water_levels_write(draft, s->tiles.list.items, s->tiles.list.count, fill_tile, s,
                                 false, error);
}

karst_result ks_levels_show(const karst_snapshot *map, ks_shared shown, const ks_tree *levels,
                            karst_snapshot *draft, karst_error *error) {
    ks_take_owned(draft, shown.ground, KARST_OWNER_WATER);
    if (!levels && !shown.levels && !map->trees[KS_WATER] && !map->trees[KS_WATER_SETTINGS])
        return KARST_OK;
    const ks_water_settings *sent = ks_block_data(ks_tree_get(levels, KS_SETTINGS_KEY));
    if (!ks_water_settings_put(draft, sent ? *sent : ks_water_grid_of(map).settings))
        return KS_NO_MEMORY(error);

    // Following gives the water the new hollows. Where it moves any, the levels are put back.
    KS_TRY(ks_water_module.follow(shown.ground, draft, error));
    showing s = {map, levels, ks_water_grid_of(map), {.context = draft->context}};
    const karst_result result = write_tiles(&s, shown, draft, error);
    ks_tile_set_free(&s.tiles);
    KS_TRY(result);
    return ks_water_module.derive ? ks_water_module.derive(shown.ground, draft, error) : KARST_OK;
}
