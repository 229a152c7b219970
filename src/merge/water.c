// water.c: lets each side's water follow the merged ground, and takes each body from one side.
// Each column gets one side's water, and the ledger books what that adds to ours or takes from it.
#include "land/stack.h"
#include "merge/contest.h"
#include "merge/merge.h"
#include "water/levels.h"
#include "water/module.h"

#define SLIGHT_M 0.002 // A level that has moved less has not changed.

typedef struct flooding {
    ks_merge *m;
    karst_snapshot *followed[KS_VERSIONS];
    ks_water_levels *levels; // Of the tile in hand, by version.
    ks_tile_set changed;     // By theirs, or in a contested body.
    ks_tile_set tiles;       // To be written.
    ks_contest contest;
} flooding;

// Settings and sources.

static ks_water_settings merge_settings(ks_merge *m) {
    karst_water_def defs[KS_VERSIONS];
    for (int32_t v = 0; v < KS_VERSIONS; v++) {
        defs[v] = karst_water_def_default();
        karst_snapshot_water_settings(m->original[v], &defs[v]);
    }
    karst_water_def merged = defs[KS_OURS];
    void *const all[] = {&merged, &defs[KS_THEIRS], &defs[KS_BASE]};
    if (ks_merge_fields(karst_water_params(), sizeof merged, all, KS_OURS)) {
        merged = defs[KS_OURS];
        ks_merge_fields(karst_water_params(), sizeof merged, all,
                        ks_merge_conflict(m, KS_WATER_SETTINGS, ks_record_key(KS_RECORD_SETTINGS),
                                          ks_box_none(), ks_say("water settings")));
    }
    ks_water_settings settings = ks_water_grid_of(m->original[KS_OURS]).settings;
    settings.sea = merged.sea;
    settings.sea_level = merged.sea_level_m;
    settings.sea_inland = merged.sea_inland;
    settings.rim = (int32_t)merged.rim;
    settings.column_cells = merged.column_cells;
    return settings;
}

static bool add_tile(void *user, ks_key tile) {
    return ks_tile_set_add_rect(user, ks_tile_rect(tile));
}

static bool merge_source(ks_merge *m, ks_channel channel, ks_key key, void *user) {
    if (key.y != KS_RECORD_SOURCE) return true;
    const ks_block *blocks[KS_VERSIONS];
    ks_merge_get(m, channel, key, blocks);
    int32_t side = ks_merge_choose(blocks);
    karst_source_def def = {.size = sizeof def};
    if (!karst_snapshot_source(m->version[KS_THEIRS], key.x, &def))
        karst_snapshot_source(m->version[KS_BASE], key.x, &def);
    if (side == KS_BASE)
        side = ks_merge_conflict(m, channel, key, ks_box_grow((karst_box){def.at, def.at}, 0.5),
                                 ks_say("spring or drain %d", (int)key.x));
    if (side == KS_OURS) return true;

    // Writing its tile wakes it.
    const ks_water_grid grid = ks_water_grid_of(m->out);
    ks_key column;
    return ks_put(m->out, channel, key, ks_block_retain(blocks[KS_THEIRS])) &&
           (!ks_column_at(&grid, def.at, &column) ||
            add_tile(user, ks_tile_of_column(column.x, column.z)));
}

static bool merge_sources(flooding *f) {
    ks_merge *m = f->m;
    if (!ks_merge_each_change(m, KS_THEIRS, KS_WATER_SETTINGS, merge_source, &f->tiles))
        return false;
    ks_water_books books = ks_water_books_of(m->out);
    const ks_tree *records = m->out->trees[KS_WATER_SETTINGS];
    books.last_source =
        ks_max(books.last_source, ks_water_books_of(m->version[KS_THEIRS]).last_source);
    while (ks_tree_any(records, ks_source_keys(books.last_source + 1))) books.last_source++;
    return ks_water_books_put(m->out, &books);
}

// Levels.

static void read_tile(const flooding *f, ks_key tile) {
    for (int32_t v = 0; v < KS_VERSIONS; v++)
        ks_water_levels_read(f->followed[v], tile, &f->levels[v]);
}

static bool differ_by(const ks_water_levels *a, const ks_water_levels *b, int32_t column,
                      double least_m) {
    const int32_t count = a->first[column + 1] - a->first[column];
    if (count != b->first[column + 1] - b->first[column]) return true;
    for (int32_t i = 0; i < count; i++)
        if (fabs(ks_units_m(a->tops[a->first[column] + i] - b->tops[b->first[column] + i])) >
            least_m)
            return true;
    return false;
}

static bool columns_differ(const ks_water_levels *a, const ks_water_levels *b, int32_t column) {
    return differ_by(a, b, column, SLIGHT_M);
}

static bool load_flags(void *user, ks_key tile, uint8_t *flags) {
    const flooding *f = user;
    read_tile(f, tile);
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++) {
        for (int32_t side = 0; side < 2; side++)
            if (columns_differ(&f->levels[side], &f->levels[KS_BASE], column))
                flags[column] |= (uint8_t)(1 << side);
        if (flags[column] == (KS_BY_OURS | KS_BY_THEIRS) &&
            columns_differ(&f->levels[KS_OURS], &f->levels[KS_THEIRS], column))
            flags[column] |= KS_CLASH;
    }
    return true;
}

static bool has_poured_or_removed(const ks_merge *m, int32_t side) {
    karst_water_ledger was = {.size = sizeof was}, is = was;
    karst_snapshot_water_ledger(m->original[KS_BASE], &was);
    karst_snapshot_water_ledger(m->original[side], &is);
    return is.poured_m3 != was.poured_m3 || is.removed_m3 != was.removed_m3;
}

// Each version follows the merged ground from its own, so equal water may come out a little
// unequal. This marks, by region, the sides whose water differed from the base's before that.
static void mark_movers(const flooding *f, uint8_t *movers) {
    for (size_t i = 0; i < f->contest.sites.count; i++) {
        const ks_contest_site *site = &f->contest.sites.items[i];
        if (!site->points) continue;
        for (int32_t v = 0; v < KS_VERSIONS; v++)
            ks_water_levels_read(f->m->original[v], site->key, &f->levels[v]);
        for (int32_t column = 0; column < KS_WATER_COLUMNS; column++) {
            const uint32_t region = site->points[column].region;
            for (int32_t side = 0; region && side < 2; side++)
                if (columns_differ(&f->levels[side], &f->levels[KS_BASE], column))
                    movers[region - 1] |= (uint8_t)(1 << side);
        }
    }
}

// Water that has only run by itself on one side is no work of anybody's, so it gives way unasked.
static int32_t settle(const flooding *f, const ks_region *region, uint8_t movers) {
    if (movers != (KS_BY_OURS | KS_BY_THEIRS)) return movers == KS_BY_THEIRS ? KS_THEIRS : KS_OURS;
    const double column_m = ks_water_grid_of(f->m->out).column_m;
    karst_box box = ks_box_grow(ks_samples_box(region->points, column_m), column_m / 2.0);
    box.min.y = karst_box_all().min.y;
    box.max.y = karst_box_all().max.y;
    const double base_m3 = karst_snapshot_water_volume(f->followed[KS_BASE], box);
    const double slight_m3 = SLIGHT_M * (box.max.x - box.min.x) * (box.max.z - box.min.z);
    for (int32_t side = KS_THEIRS; side >= KS_OURS; side--)
        if (!has_poured_or_removed(f->m, side) ||
            fabs(karst_snapshot_water_volume(f->followed[side], box) - base_m3) <= slight_m3)
            return !side;
    return ks_merge_conflict(f->m, KS_WATER, region->seed, box, ks_say("water"));
}

static bool settle_regions(flooding *f) {
    const size_t count = f->contest.regions.count;
    if (!count) return true;
    uint8_t *movers = ks_alloc_zero(f->m->context, KARST_OWNER_SCRATCH, count, 1);
    if (!movers) return false;
    mark_movers(f, movers);
    for (size_t i = 0; i < count; i++)
        f->contest.regions.items[i].winner = settle(f, &f->contest.regions.items[i], movers[i]);
    ks_free(f->m->context, movers);
    return true;
}

// Whose levels a column of the tile in hand gets.
static int32_t side_of(const flooding *f, const ks_contest_point *points, int32_t column) {
    const ks_region *region = ks_region_at(&f->contest, points, column);
    if (region) return region->winner;

    // A slight change counts where ours has made none, or the edges of running water would be lost.
    const ks_water_levels *base = &f->levels[KS_BASE];
    const bool ours_moved = differ_by(&f->levels[KS_OURS], base, column, 0.0);
    return differ_by(&f->levels[KS_THEIRS], base, column, ours_moved ? SLIGHT_M : 0.0) ? KS_THEIRS
                                                                                       : KS_OURS;
}

// Writing a tile wakes it and thaws its pools, so one that stays ours is left alone.
static bool takes_from_theirs(const flooding *f, ks_key tile) {
    const ks_contest_point *points = ks_contest_points(&f->contest, tile);
    read_tile(f, tile);
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++)
        if (side_of(f, points, column) == KS_THEIRS) return true;
    return false;
}

static void fill_tile(void *user, size_t i, ks_water_levels *merged) {
    const flooding *f = user;
    const ks_key tile = f->tiles.list.items[i];
    const ks_contest_point *points = ks_contest_points(&f->contest, tile);
    read_tile(f, tile);
    uint16_t count = 0;
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++) {
        const int32_t side = side_of(f, points, column);
        const ks_water_levels *from = &f->levels[side];
        merged->first[column] = count;
        merged->exact[column] = ks_water_tile_in(ks_get(f->followed[side], KS_WATER, tile));
        for (int32_t j = from->first[column]; j < from->first[column + 1]; j++) {
            merged->heads[count] = from->heads[j];
            merged->tops[count++] = from->tops[j];
        }
    }
    merged->has_heads = true;
    merged->first[KS_WATER_COLUMNS] = count;
}

static bool add_if_changed(void *user, ks_key tile) {
    flooding *f = user;
    uint8_t flags[KS_WATER_COLUMNS] = {0}, any = 0;
    load_flags(f, tile, flags);
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++) any |= flags[column];
    return add_tile(&f->changed, tile) &&
           (!(any & KS_BY_THEIRS) || ks_contest_enter(&f->contest, tile));
}

static bool find_bodies(flooding *f) {
    if (!ks_water_levels_changes(f->followed[KS_BASE], f->followed[KS_THEIRS], add_if_changed, f) ||
        !ks_contest_resolve(&f->contest) || !settle_regions(f))
        return false;
    for (size_t i = 0; i < f->contest.sites.count; i++)
        if (f->contest.sites.items[i].points &&
            !add_tile(&f->changed, f->contest.sites.items[i].key))
            return false;
    for (size_t i = 0; i < f->changed.list.count; i++) {
        const ks_key tile = f->changed.list.items[i];
        if (takes_from_theirs(f, tile) && !add_tile(&f->tiles, tile)) return false;
    }
    return true;
}

// Whether each layer of `before` still shapes the ground as it did. New ones do not count.
static bool keeps_layers(const karst_snapshot *before, const karst_snapshot *after) {
    const ks_stack *was = ks_stack_of(before), *is = ks_stack_of(after);
    for (int32_t i = 0; i < was->count; i++) {
        const int32_t position = ks_stack_position(is, was->layers[i].id);
        if (position < 0 || is->layers[position].hidden != was->layers[i].hidden ||
            is->layers[position].strength != was->layers[i].strength)
            return false;
    }
    return true;
}

static karst_result follow_ground(flooding *f, int32_t version, ks_water_settings settings,
                                  karst_error *error) {
    const karst_snapshot *original = f->m->original[version];
    karst_snapshot *draft = f->followed[version] = ks_draft_of(f->m->out);
    if (!draft) return KS_NO_MEMORY(error);
    ks_take_owned(draft, original, KARST_OWNER_WATER);
    karst_snapshot *before = ks_water_settings_put(draft, settings) ? ks_draft_of(original) : NULL;
    if (!before) return KS_NO_MEMORY(error);

    // Other layers would pass for a setting, which sets lakes aside. But a new layer is hand work.
    if (keeps_layers(before, draft)) ks_put_tree(before, KS_LAYERS, draft->trees[KS_LAYERS]);
    const karst_result result = ks_water_module.follow(before, draft, error);
    karst_snapshot_release(before);
    return result;
}

static karst_result merge_water(flooding *f, karst_error *error) {
    const ks_water_settings settings = merge_settings(f->m);
    for (int32_t v = 0; v < KS_VERSIONS; v++) KS_TRY(follow_ground(f, v, settings, error));
    ks_take_owned(f->m->out, f->followed[KS_OURS], KARST_OWNER_WATER);
    if (!f->levels || !merge_sources(f) || !find_bodies(f)) return KS_NO_MEMORY(error);
    if (!f->tiles.list.count) return KARST_OK;
    return ks_water_levels_write(f->m->out, f->tiles.list.items, f->tiles.list.count, fill_tile, f,
                                 true, error);
}

karst_result ks_merge_water(ks_merge *m, karst_error *error) {
    bool wet = false;
    for (int32_t v = 0; v < KS_VERSIONS; v++)
        wet |= m->original[v]->trees[KS_WATER] || m->original[v]->trees[KS_WATER_SETTINGS];
    if (!wet) return KARST_OK;

    flooding f = {.m = m, .changed = {.context = m->context}, .tiles = {.context = m->context}};
    f.contest = (ks_contest){m->context, KS_WATER_SHIFT, 0, KS_NO_REACH, load_flags, .user = &f};
    f.levels = ks_alloc(m->context, KARST_OWNER_SCRATCH, KS_VERSIONS, sizeof *f.levels);
    const karst_result result = merge_water(&f, error);
    for (int32_t v = 0; v < KS_VERSIONS; v++) karst_snapshot_release(f.followed[v]);
    ks_free(m->context, f.levels);
    ks_tile_set_free(&f.changed);
    ks_tile_set_free(&f.tiles);
    ks_contest_free(&f.contest);
    return result;
}
