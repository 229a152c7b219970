// touch.c: goes from the differences between two snapshots to the water's tiles.
#include "water/touch.h"

#include "field/brick.h"
#include "land/plane.h"
#include "water/sea.h"

#define MOST_COAST                                                                                 \
    1024 // Tiles that are looked at where one tile of heights has risen from the sea.

enum { PASSED_OVER = 1, TOUCHED };

static bool may_have_water(const ks_water_grid *grid, ks_key key) {
    const ks_block *block = ks_get(grid->snapshot, KS_WATER, key);
    const ks_water_tile *tile = ks_water_tile_in(block);
    return block && (!tile || tile->sea_columns || tile->wet);
}

// The awake tiles around water are dry too, but an edit beside those need not be followed.
static bool concerns_water(const ks_water_grid *grid, ks_key key) {
    for (int32_t side = 0; side < KS_SIDES; side++)
        if (may_have_water(grid, ks_key_beside(key, side))) return true;
    return ks_get(grid->snapshot, KS_WATER, key) ||
           ks_get(grid->snapshot, KS_WATER_SETTINGS, (ks_key){key.x, KS_RECORD_ASIDE, key.z}) ||
           ks_sea_meets_edits(grid, key);
}

static bool note(ks_touched *f, ks_key key, bool always) {
    karst_context *context = f->grid.snapshot->context;
    ks_map_entry *entry = ks_map_add(context, &f->considered, ks_map_key(key));
    if (!entry || entry->number == TOUCHED || (entry->number && !always)) return entry != NULL;
    entry->number = always || concerns_water(&f->grid, key) ? TOUCHED : PASSED_OVER;
    return entry->number != TOUCHED || KS_PUSH(context, f->tiles, key);
}

bool ks_touched_add(ks_touched *touched, ks_key tile) {
    return note(touched, tile, true);
}

static bool note_each(ks_touched *f, ks_span tiles, bool always) {
    for (ks_key key = {0, 0, tiles.min.z}; key.z <= tiles.max.z; key.z++)
        for (key.x = tiles.min.x; key.x <= tiles.max.x; key.x++)
            if (!note(f, key, always)) return false;
    return true;
}

static ks_span aside_keys(ks_span tiles) {
    tiles.min.y = tiles.max.y = KS_RECORD_ASIDE;
    return tiles;
}

static bool is_near_water(const ks_touched *f, ks_span tiles) {
    ks_tree *const *trees = f->grid.snapshot->trees;
    return ks_tree_any(trees[KS_WATER], ks_span_grow(tiles, 1)) ||
           ks_tree_any(trees[KS_WATER_SETTINGS], aside_keys(tiles));
}

static ks_span tiles_reading(const ks_water_grid *grid, ks_span samples) {
    return ks_water_tiles_reading(grid, ks_samples_box(samples, grid->layout->cell));
}

static bool consider_brick(void *user, ks_key key, const ks_block *block) {
    (void)block;
    ks_touched *f = user;
    return note_each(f, tiles_reading(&f->grid, ks_brick_samples((ks_span){key, key})), false);
}

static bool brick_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    ks_touched *f = user;
    if (f->grid.settings.sea) return consider_brick(f, key, after); // A coast goes by whole bricks.
    const ks_span tiles = tiles_reading(&f->grid, ks_brick_samples((ks_span){key, key}));
    if (!is_near_water(f, tiles)) return true;

    // A tile with no brick is stored in another way, so a brick that comes or goes counts whole.
    const ks_span samples = ks_brick_difference(key, before, after);
    if (!before || !after) return note_each(f, tiles, false);
    return ks_span_empty(samples) || note_each(f, tiles_reading(&f->grid, samples), false);
}

typedef struct region {
    ks_touched *f;
    ks_span tiles;
} region;

static bool consider_around(void *user, ks_key key, const ks_block *block) {
    (void)block;
    const region *r = user;
    key.y = 0;
    return note_each(r->f, ks_span_meet(r->tiles, ks_span_grow((ks_span){key, key}, 1)), false);
}

// A region may be kilometres wide, so this starts from the water and the bricks that are in it.
static bool consider_region(ks_touched *f, karst_box box) {
    const karst_snapshot *draft = f->grid.snapshot;
    region r = {f, ks_water_tiles_reading(&f->grid, box)};
    if (!ks_tree_visit(draft->trees[KS_WATER], ks_span_grow(r.tiles, 1), consider_around, &r) ||
        !ks_tree_visit(draft->trees[KS_WATER_SETTINGS], aside_keys(r.tiles), consider_around, &r))
        return false;
    if (!f->grid.settings.sea) return true;
    const karst_box wide = ks_water_tiles_box(&f->grid, r.tiles);
    const double brick = f->grid.layout->cell * KS_BRICK;
    const ks_span bricks = {
        {ks_floor(wide.min.x / brick), INT32_MIN, ks_floor(wide.min.z / brick)},
        {ks_floor(wide.max.x / brick), INT32_MAX, ks_floor(wide.max.z / brick)}};
    return ks_tree_scan(draft->trees[KS_BRICKS], bricks, consider_brick, f);
}

// A height shapes the patches up to two quads away, and the slope one sample beyond those.
static karst_box reach_of(const ks_water_grid *grid, karst_rect vertices) {
    return ks_box_grow(ks_rect_box(grid->layout, ks_rect_grow(vertices, 2)), grid->layout->cell);
}

karst_box ks_water_land_tile_box(const ks_water_grid *grid, ks_key key) {
    return reach_of(grid, ks_tile_rect(key));
}

static bool heights_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    ks_touched *f = user;
    const karst_box whole = ks_water_land_tile_box(&f->grid, key);
    if (!f->grid.settings.sea && !is_near_water(f, ks_water_tiles_reading(&f->grid, whole)))
        return true;
    const ks_plane plane = ks_heights_plane(f->grid.layout);
    return consider_region(f, reach_of(&f->grid, ks_tile_difference(&plane, key, before, after)));
}

// Serves for holes and for the sea's reach.
static bool tile_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    ks_touched *f = user;
    return consider_region(f, ks_water_land_tile_box(&f->grid, key));
}

// Land that has risen from the sea may have cut a bay off, so its tiles are looked at.
static bool consider_new_land(ks_touched *f, ks_key key, const ks_block *before) {
    const karst_rect whole = ks_tile_rect(key);
    karst_box box = ks_box_none();
    for (int32_t z = 0; z < KS_TILE; z++) {
        uint64_t lost = ks_sea_row_in(before, z) & ~ks_sea_row(f->grid.snapshot, key, z);
        for (; lost; lost &= lost - 1) {
            const karst_rect vertex = {whole.x + ks_lowest_bit(lost), whole.z + z, 1, 1};
            box = ks_box_join(box, ks_rect_box(f->grid.layout, ks_rect_grow(vertex, 1)));
        }
    }
    if (ks_box_empty(box)) return true;
    const ks_span tiles = ks_water_tiles_reading(&f->grid, box);
    const double count = (tiles.max.x - tiles.min.x + 1.0) * (tiles.max.z - tiles.min.z + 1.0);
    return count + (double)f->tiles.count > MOST_COAST || note_each(f, tiles, true);
}

static bool record_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    return key.y != KS_RECORD_SEA ||
           (consider_new_land(user, key, before) && tile_changed(user, key, before, after));
}

bool ks_touched_find(ks_touched *f, const karst_snapshot *before) {
    ks_tree *const *old = before->trees, *const *now = f->grid.snapshot->trees;
    if (f->everything) return consider_region(f, karst_box_all());
    return ks_tree_diff(old[KS_WATER_SETTINGS], now[KS_WATER_SETTINGS], record_changed, f) &&
           ks_tree_diff(old[KS_BRICKS], now[KS_BRICKS], brick_changed, f) &&
           ks_tree_diff(old[KS_HEIGHTS], now[KS_HEIGHTS], heights_changed, f) &&
           ks_tree_diff(old[KS_HOLES], now[KS_HOLES], tile_changed, f);
}

void ks_touched_free(ks_touched *touched) {
    ks_map_free(touched->grid.snapshot->context, &touched->considered);
    ks_free(touched->grid.snapshot->context, touched->tiles.items);
}
