// records.c: reads, writes and checks the water's settings, ledger and sources.
#include "water/records.h"

#include <stdlib.h>
#include <string.h>

#include "water/sea.h"

#define FAR_M 1e9
#define SLACK 1e-7 // In columns: a centre that lies on a box's side is inside it.

static const ks_water_settings default_settings = {0.0, false, false, KARST_RIM_CLOSED, 2};

static const char *const rims[] = {"closed", "open", NULL};
static const char *const source_kinds[] = {"spring", "drain", NULL};

static const karst_param water_params[] = {
    {"sea_level", KARST_PARAM_NUMBER, offsetof(karst_water_def, sea_level_m), -1e6, 1e6, "m",
     "Where the sea stands.", NULL},
    KARST_TRAITS(.when = "sea", .flags = KARST_TRAIT_SELECTS),
    {"sea", KARST_PARAM_BOOL, offsetof(karst_water_def, sea), 0, 1, "", "Whether there is a sea.",
     NULL},
    {"sea_inland", KARST_PARAM_BOOL, offsetof(karst_water_def, sea_inland), 0, 1, "",
     "Hollows of the landscape below the level are sea even if the sea cannot reach them.", NULL},
    KARST_TRAITS(.when = "sea"),
    {"rim", KARST_PARAM_CHOICE, offsetof(karst_water_def, rim), 0, 1, "",
     "Whether water runs off the landscape's edge.", rims},
    {"column_cells", KARST_PARAM_INTEGER, offsetof(karst_water_def, column_cells), 2, 4, "cells",
     "The width of a column of water.", NULL},
    KARST_TRAITS(.values = {2, 4}, .flags = KARST_TRAIT_ADVANCED),
};

static const karst_param basin_params[] = {
    {"at", KARST_PARAM_POINT, offsetof(karst_basin_def, at), -FAR_M, FAR_M, "m",
     "A point in the air of the basin.", NULL},
    KARST_TRAITS(.flags = KARST_TRAIT_PLACE),
    {"level", KARST_PARAM_NUMBER, offsetof(karst_basin_def, level_m), -FAR_M, FAR_M, "m",
     "Where the water is to stand.", NULL},
    {"max_volume", KARST_PARAM_NUMBER, offsetof(karst_basin_def, max_volume_m3), 0.0, HUGE_VAL,
     "m^3", "It is refused if it would take more.", NULL},
    {"dry_run", KARST_PARAM_BOOL, offsetof(karst_basin_def, dry_run), 0, 1, "",
     "Only says what it would take.", NULL},
};

static const karst_param source_params[] = {
    {"at", KARST_PARAM_POINT, offsetof(karst_source_def, at), -FAR_M, FAR_M, "m",
     "Where it gives or takes water.", NULL},
    KARST_TRAITS(.flags = KARST_TRAIT_PLACE),
    {"rate", KARST_PARAM_NUMBER, offsetof(karst_source_def, rate_m3_s), 0.0, 1000.0, "m^3/s",
     "How much it gives or takes.", NULL},
    KARST_TRAITS(.useful_min = 0.1, .useful_max = 100),
    {"level", KARST_PARAM_NUMBER, offsetof(karst_source_def, level_m), -HUGE_VAL, HUGE_VAL, "m",
     "It stops once the water has reached this level.", NULL},
    {"kind", KARST_PARAM_CHOICE, offsetof(karst_source_def, kind), 0, 1, "",
     "Whether it gives or takes.", source_kinds},
    KARST_TRAITS(.flags = KARST_TRAIT_NO_KEY | KARST_TRAIT_NO_FORM),
};

karst_params karst_water_params(void) {
    return (karst_params){water_params, KS_COUNT(water_params)};
}

karst_params karst_basin_params(void) {
    return (karst_params){basin_params, KS_COUNT(basin_params)};
}

karst_params karst_source_params(void) {
    return (karst_params){source_params, KS_COUNT(source_params)};
}

karst_result ks_water_def_check(const karst_water_def *def, karst_error *error) {
    return karst_params_check(karst_water_params(), def, error);
}

karst_result ks_source_check(const karst_source_def *def, karst_error *error) {
    return karst_params_check(karst_source_params(), def, error);
}

karst_water_def ks_water_def_of(const ks_water_settings *settings) {
    return (karst_water_def){
        sizeof(karst_water_def), settings->sea_level,      settings->sea,
        settings->sea_inland,    (karst_rim)settings->rim, settings->column_cells};
}

karst_source_def ks_source_def_of(const ks_water_source *source) {
    return (karst_source_def){
        sizeof(karst_source_def),        source->at, source->rate, source->level,
        (karst_source_kind)source->kind, 0};
}

static const void *record_of(const karst_snapshot *snapshot, int32_t record) {
    return ks_block_data(ks_get(snapshot, KS_WATER_SETTINGS, ks_record_key(record)));
}

ks_water_grid ks_water_grid_of(const karst_snapshot *snapshot) {
    const ks_water_settings *stored = record_of(snapshot, KS_RECORD_SETTINGS);
    const ks_layout *layout = ks_layout_of(snapshot);
    ks_water_grid grid = {.snapshot = snapshot, .settings = stored ? *stored : default_settings};
    grid.layout = layout;
    grid.column_m = layout->cell * grid.settings.column_cells;
    grid.unit_m3 = grid.column_m * grid.column_m / KS_UNITS_PER_M;
    grid.sea_level = ks_marks_units(ks_round(grid.settings.sea_level * KS_MARKS_PER_M));
    grid.land = ks_rect_box(grid.layout, grid.layout->vertices);
    grid.columns = ks_columns_in(&grid, grid.land);
    return grid;
}

ks_span ks_columns_in(const ks_water_grid *grid, karst_box box) {
    const double size = grid->column_m;
    return (ks_span){{ks_ceil(box.min.x / size - SLACK), 0, ks_ceil(box.min.z / size - SLACK)},
                     {ks_floor(box.max.x / size + SLACK), 0, ks_floor(box.max.z / size + SLACK)}};
}

bool ks_column_at(const ks_water_grid *grid, karst_point point, ks_key *column) {
    const ks_span all = grid->columns;
    if (!ks_boxes_touch(grid->land, (karst_box){point, point}) || ks_span_empty(all)) return false;
    *column = (ks_key){ks_clamp(ks_round(point.x / grid->column_m), all.min.x, all.max.x), 0,
                       ks_clamp(ks_round(point.z / grid->column_m), all.min.z, all.max.z)};
    return true;
}

karst_box ks_water_tiles_box(const ks_water_grid *grid, ks_span tiles) {
    const double size = grid->column_m, tile = size * KS_WATER_EDGE;
    return (karst_box){{tiles.min.x * tile - size, -HUGE_VAL, tiles.min.z * tile - size},
                       {(tiles.max.x + 1) * tile, HUGE_VAL, (tiles.max.z + 1) * tile}};
}

ks_span ks_water_tiles_reading(const ks_water_grid *grid, karst_box box) {
    const double size = grid->column_m, tile = size * KS_WATER_EDGE;
    return (ks_span){
        {ks_ceil(box.min.x / tile - SLACK) - 1, 0, ks_ceil(box.min.z / tile - SLACK) - 1},
        {ks_floor((box.max.x + size) / tile + SLACK), 0,
         ks_floor((box.max.z + size) / tile + SLACK)}};
}

const ks_awake *ks_water_awake_list(const karst_snapshot *snapshot, size_t *count) {
    const ks_block *block = ks_get(snapshot, KS_WATER_SETTINGS, ks_record_key(KS_RECORD_AWAKE));
    *count = block ? block->size / sizeof(ks_awake) : 0;
    return ks_block_data(block);
}

static int by_row(const void *a, const void *b) {
    const ks_awake *p = a, *q = b;
    return ks_row_order(p->x, p->z, q->x, q->z);
}

bool ks_water_is_awake(const karst_snapshot *snapshot, ks_key tile) {
    size_t count;
    const ks_awake *list = ks_water_awake_list(snapshot, &count);
    const ks_awake wanted = {.x = tile.x, .z = tile.z};
    return count && bsearch(&wanted, list, count, sizeof *list, by_row);
}

uint64_t ks_water_hash(const karst_snapshot *snapshot) {
    return ks_mix64(ks_tree_hash(snapshot->trees[KS_WATER])) +
           ks_tree_hash(snapshot->trees[KS_WATER_SETTINGS]);
}

ks_water_books ks_water_books_of(const karst_snapshot *snapshot) {
    const ks_water_books *stored = record_of(snapshot, KS_RECORD_BOOKS);
    return stored ? *stored : (ks_water_books){0};
}

uint64_t ks_water_books_balance(const ks_water_books *books) {
    uint64_t held = 0;
    for (int32_t i = 0; i < KS_ACCOUNTS; i++)
        held += i < KS_REMOVED ? books->accounts[i] : 0 - books->accounts[i];
    return held;
}

bool ks_water_books_blank(const ks_water_books *books) {
    for (int32_t i = 0; i < KS_ACCOUNTS; i++)
        if (books->accounts[i]) return false;
    return true;
}

static bool books_default(const ks_water_books *books) {
    return ks_water_books_blank(books) && !books->clock && !books->last_source && !books->last_id;
}

static bool settings_default(const ks_water_settings *settings) {
    return settings->sea_level == 0.0 && !settings->sea && !settings->sea_inland &&
           settings->rim == default_settings.rim &&
           settings->column_cells == default_settings.column_cells;
}

static bool put_record(karst_snapshot *draft, int32_t record, const void *data, size_t size) {
    return data ? ks_put_bytes(draft, KS_WATER_SETTINGS, ks_record_key(record), data, size)
                : ks_put(draft, KS_WATER_SETTINGS, ks_record_key(record), NULL);
}

bool ks_water_settings_put(karst_snapshot *draft, ks_water_settings settings) {
    settings.sea_level += 0.0; // Turns -0 into 0, which would hash differently.
    return put_record(draft, KS_RECORD_SETTINGS, settings_default(&settings) ? NULL : &settings,
                      sizeof settings);
}

bool ks_water_books_put(karst_snapshot *draft, const ks_water_books *books) {
    return put_record(draft, KS_RECORD_BOOKS, books_default(books) ? NULL : books, sizeof *books);
}

static bool settings_valid(const ks_block *block) {
    if (block->size != sizeof(ks_water_settings)) return false;
    const ks_water_settings *settings = ks_block_data(block);
    const karst_water_def def = ks_water_def_of(settings);
    return ks_water_def_check(&def, NULL) == KARST_OK && !(settings->sea & ~1) &&
           !(settings->sea_inland & ~1) && !settings_default(settings);
}

static bool books_valid(const ks_block *block) {
    if (block->size != sizeof(ks_water_books)) return false;
    const ks_water_books *books = ks_block_data(block);
    return books->clock >= 0 && books->clock < KS_WINDOW_STEPS && books->last_id >= 0 &&
           books->last_id <= KS_MAX_ID && !books->reserved && books->last_source >= 0 &&
           books->last_source <= KS_MAX_SOURCE && !books_default(books);
}

static bool awake_valid(const ks_block *block) {
    const size_t count = block->size / sizeof(ks_awake);
    if (!count || count > KS_MAX_AWAKE || block->size % sizeof(ks_awake)) return false;
    const ks_awake *list = ks_block_data(block);
    const ks_span allowed = {{-KS_WATER_FAR_TILE, 1, -KS_WATER_FAR_TILE},
                             {KS_WATER_FAR_TILE, KS_AWAKE_ROUNDS, KS_WATER_FAR_TILE}};
    for (size_t i = 0; i < count; i++) {
        if (!ks_span_holds(allowed, (ks_key){list[i].x, list[i].rounds, list[i].z})) return false;
        if (i && by_row(list + i - 1, list + i) >= 0) return false;
    }
    return true;
}

static bool sources_valid(const ks_block *block, size_t most) {
    const size_t count = block->size / sizeof(ks_water_source);
    if (!count || count > most || block->size % sizeof(ks_water_source)) return false;
    const ks_water_source *sources = ks_block_data(block);
    for (size_t i = 0; i < count; i++) {
        const karst_source_def def = ks_source_def_of(sources + i);
        if (sources[i].reserved || ks_source_check(&def, NULL) != KARST_OK) return false;
    }
    return true;
}

static bool within(int64_t value, int64_t low, int64_t high) {
    return value >= low && value <= high;
}

static bool is_near(int32_t x, int32_t z, int32_t far) {
    return within(x, -far, far) && within(z, -far, far);
}

static bool pool_valid(const ks_block *block) {
    const ks_water_pool *p = ks_block_data(block);
    const int64_t many = (int64_t)1 << 44, much = (int64_t)1 << 61;
    return block->size == sizeof *p && within(p->volume, 0, KS_MAX_HELD) &&
           within(p->level, -KS_MAX_HEAD, KS_MAX_HEAD) && within(p->area, 0, many) &&
           within(p->spare, -much, much) && within(p->spans, 1, many) &&
           within(p->shown, -KS_MAX_HEAD, KS_MAX_HEAD) && within(p->noted, -much, much) &&
           is_near(p->low, p->high, KS_SKY) && is_near(p->min_x, p->min_z, KS_WATER_FAR_TILE) &&
           is_near(p->max_x, p->max_z, KS_WATER_FAR_TILE);
}

static bool district_valid(ks_key key, const ks_block *block) {
    const size_t count = block->size / sizeof(ks_tile_band);
    const ks_tile_band *bands = ks_block_data(block);
    if (count < 2 || block->size % sizeof(ks_tile_band) || key.y - KS_RECORD_DISTRICT > KS_MAX_ID ||
        !is_near(key.x, key.z, (KS_WATER_FAR_TILE >> KS_DISTRICT_SHIFT) + 1))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!is_near(bands[i].low, bands[i].high, KS_SKY) ||
            bands[i].tile >> 2 * KS_DISTRICT_SHIFT || (i > 1 && bands[i].tile <= bands[i - 1].tile))
            return false;
    return true;
}

static bool stream_valid(const ks_block *block) {
    if (block->size <= sizeof(ks_water_stream) || block->size > KS_MAX_STREAM_BYTES ||
        (block->size - sizeof(ks_water_stream)) % sizeof(ks_stream_tile))
        return false;
    size_t count;
    const ks_stream_tile *tiles = ks_stream_tiles_in(block, &count);
    ks_water_stream sum = {{0}};
    for (const ks_stream_tile *t = tiles; t < tiles + count; t++) {
        if (!is_near(t->x, t->z, KS_WATER_FAR_TILE) || !within(t->account, 0, KS_ACCOUNTS - 1) ||
            !within(t->rate, 0, KS_MAX_VOLUME) || (t->rate && t->account == KS_POURED) ||
            (t > tiles && ks_row_order(t[-1].x, t[-1].z, t->x, t->z) > 0))
            return false;
        sum.rates[t->account] += t->rate;
    }
    return memcmp(&sum, ks_block_data(block), sizeof sum) == 0;
}

static bool aside_valid(ks_key key, const ks_block *block) {
    const size_t count = block->size / sizeof(ks_aside);
    const ks_aside *list = ks_block_data(block);
    for (size_t i = 0; i < count; i++)
        if (!within(list[i].volume, 1, (int64_t)1 << 48) ||
            !within(list[i].bottom, -KS_MAX_HEAD, KS_MAX_HEAD) ||
            !within(list[i].level, -KS_MAX_HEAD, KS_MAX_HEAD))
            return false;
    return count && count <= KS_MAX_ASIDE && block->size % sizeof(ks_aside) == 0 &&
           is_near(key.x, key.z, KS_WATER_FAR_TILE);
}

static bool lake_valid(const ks_block *block) {
    const ks_lake_aside *lake = ks_block_data(block);
    if (block->size != sizeof *lake) return false;
    for (int32_t i = 0; i < KS_LAKE_COLUMNS; i++)
        if (!is_near(lake->columns[i].x, lake->columns[i].z,
                     (KS_WATER_FAR_TILE + 1) * KS_WATER_EDGE))
            return false;
    return within(lake->volume, 0, KS_MAX_HELD) && within(lake->level, -KS_MAX_HEAD, KS_MAX_HEAD) &&
           is_near(lake->min_x, lake->min_z, KS_WATER_FAR_TILE) &&
           is_near(lake->max_x, lake->max_z, KS_WATER_FAR_TILE);
}

bool ks_water_record_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    if (key.y > KS_RECORD_DISTRICT) return district_valid(key, block);
    const bool single = !key.x && !key.z, numbered = !key.z && within(key.x, 1, KS_MAX_ID);
    switch (key.y) {
    case KS_RECORD_SETTINGS: return single && settings_valid(block);
    case KS_RECORD_BOOKS: return single && books_valid(block);
    case KS_RECORD_AWAKE: return single && awake_valid(block);
    case KS_RECORD_SOURCE: return ks_span_holds(ks_source_keys(1), key) && sources_valid(block, 1);
    case KS_RECORD_POOL: return numbered && pool_valid(block);
    case KS_RECORD_RIVER: return numbered && sources_valid(block, KS_MAX_RIVER_SOURCES);
    case KS_RECORD_STREAM: return numbered && stream_valid(block);
    case KS_RECORD_LAKE: return numbered && lake_valid(block);
    case KS_RECORD_SEA: return ks_sea_block_valid(snapshot, key, block);
    case KS_RECORD_ASIDE: return aside_valid(key, block);
    default: return false;
    }
}
