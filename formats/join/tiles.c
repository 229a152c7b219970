// tiles.c: joins a set of tiles. They are joined before anything is decoded or put on a range, so
// one range serves the whole set. Those that GDAL reads are first only described, and then read one
// at a time, as far as the window needs them. So are all the tiles of a set that is too large for
// memory, which goes to a scratch file.
#include "join/tiles.h"

#include <string.h>

#include "read/stored.h"
#include "read/units.h"

#define WIDEST_RIM 65

// A cliff between tiles with a place.
#define LONG_BORDER 16 // Values.
#define CLIFF_STEPS 10 // Times the steps beside the border,
#define CLIFF_M 5      // and this much more.

static karst_result read_tile(const karst_read_def *def, kf_tile *t, bool peek, bool quiet,
                              karst_error *error) {
    karst_heightmap_destroy(t->map);
    t->map = NULL;
    const kf_source source = {
        .context = def->context, .def = def, .name = t->path, .quiet = quiet, .peek = peek};
    return kf_read_unfinished(source, &t->map, error);
}

static void drop_tile(kf_tile *t) {
    karst_heightmap_destroy(t->map);
    karst_heightmap_destroy(t->columns);
    karst_heightmap_destroy(t->rows);
    t->map = t->columns = t->rows = NULL;
}

// Copies a map's first and last `rim` columns, or rows.
static karst_result take_rim(const karst_heightmap *map, int32_t rim, bool columns,
                             karst_heightmap **kept, karst_error *error) {
    const karst_heightmap_info *info = &map->info;
    const int32_t width = columns ? kf_min(2 * rim, info->width) : info->width;
    const int32_t height = columns ? info->height : kf_min(2 * rim, info->height);
    karst_heightmap_destroy(*kept);
    *kept = NULL;
    KF_TRY(kf_map_create(map->context, map->name, "", width, height, map->storage, kept, error));
    (*kept)->info.unit_m = info->unit_m;
    (*kept)->declares_voids = map->declares_voids;
    (*kept)->whole_numbers = map->whole_numbers;
    for (int32_t z = 0; z < height; z++) {
        const size_t row = kf_area(info->width, z < rim ? z : z + info->height - height);
        for (int32_t x = 0; x < width; x++)
            kf_map_set(*kept, kf_area(width, z) + (size_t)x,
                       kf_map_at(map, row + (size_t)(x < rim ? x : x + info->width - width)));
    }
    return KARST_OK;
}

static karst_result keep_only_rim(const kf_tile_set *set, kf_tile *t, karst_error *error) {
    if (!set->rim || !t->map->values) return KARST_OK;
    KF_TRY(take_rim(t->map, set->rim, true, &t->columns, error));
    KF_TRY(take_rim(t->map, set->rim, false, &t->rows, error));
    karst_context_free(t->map->context, t->map->values);
    t->map->values = NULL;
    return KARST_OK;
}

// The rims may take a quarter of the cap. Two lines show a shared border, and each more a wider
// one.
static int32_t choose_rim(const kf_tile_set *set, const karst_heightmap *one) {
    const size_t bytes = kf_storage_bytes(one->storage);
    const double count = (double)set->count, width = one->info.width, height = one->info.height;
    if (!kf_is_too_many(set->def->memory_bytes, count * width * height, bytes)) return 0;
    const double line_bytes = count * 2 * (width + height) * (double)bytes;
    return (int32_t)fmax(2, fmin(WIDEST_RIM, (double)set->def->memory_bytes / 4 / line_bytes));
}

// Gives whether the tiles have places of their own. If not, they are left arranged by their names.
static karst_result describe_all(kf_tile_set *set, karst_progress progress, bool *placed,
                                 karst_error *error) {
    // One tile shows a set that goes by names, whose faults then need no more reading.
    size_t first = 0;
    while (first + 1 < set->count && !kf_tile_read_name(&set->tiles[first])) first++;
    KF_TRY(read_tile(set->def, &set->tiles[first], true, false, error));
    const karst_heightmap *one = set->tiles[first].map;
    if (!one->placed) KF_TRY(kf_tiles_arrange(set, error));
    set->rim = choose_rim(set, one);
    bool spread = false;
    size_t named = 0;
    *placed = true;
    for (size_t i = 0; i < set->count; i++) {
        kf_tile *t = &set->tiles[i];
        KF_TRY(kf_progress(progress, "Reading", 0.5 * (double)i / (double)set->count, error));
        if (!t->map) KF_TRY(read_tile(set->def, t, true, true, error));
        KF_TRY(keep_only_rim(set, t, error));
        *placed = *placed && t->map->placed;
        spread = spread || t->map->grid[0] != one->grid[0] || t->map->grid[3] != one->grid[3];
        named += kf_tile_read_name(t);
    }
    // Some programs give every tile the same place.
    *placed = *placed && (spread || named < set->count);
    return *placed ? KARST_OK : kf_tiles_arrange(set, error);
}

// A flat RAW tile shows no byte order of its own, so it follows one that does.
static karst_result read_all(const kf_tile_set *set, karst_error *error) {
    size_t evident = 0;
    while (evident < set->count && !set->tiles[evident].map->order_evident) evident++;
    const bool big_endian = evident < set->count && set->tiles[evident].map->big_endian;
    for (size_t i = 0; i < set->count; i++) {
        kf_tile *t = &set->tiles[i];
        if (evident < set->count && !t->map->order_evident && t->map->big_endian != big_endian)
            t->byte_order = big_endian ? KARST_BYTE_ORDER_BIG : KARST_BYTE_ORDER_LITTLE;
        else if (t->map->values || t->rows)
            continue;
        karst_read_def again = *set->def;
        again.byte_order = t->byte_order;
        KF_TRY(read_tile(&again, t, false, true, error));
        KF_TRY(keep_only_rim(set, t, error));
    }
    return KARST_OK;
}

// Makes a map with no values that spans the tiles, and counts their places from its corner. Tiles
// that differ in their units are joined in metres.
static karst_result describe_whole(const kf_tile_set *set, bool placed, karst_heightmap **map,
                                   karst_error *error) {
    const karst_heightmap *first = set->tiles[0].map;
    KF_TRY(kf_map_adopt(first->context, first->name, "", 0, 0, KF_F32, NULL, map, error));
    karst_heightmap *made = *map;
    const char *name = made->name;
    *made = *first;
    made->name = name;
    made->values = made->crs.wkt = NULL;
    made->placed = placed;
    made->info.tiles = (int32_t)set->count;
    if (placed && made->storage == KF_U16) made->storage = KF_F32; // For the gaps.
    const kf_crs *crs = &first->crs;
    int32_t west = INT32_MAX, north = INT32_MAX, east = INT32_MIN, south = INT32_MIN;
    for (const kf_tile *t = set->tiles; t < set->tiles + set->count; t++) {
        const karst_heightmap_info *info = &t->map->info;
        west = kf_min(west, t->column);
        north = kf_min(north, t->row);
        east = kf_max(east, t->column + info->width);
        south = kf_max(south, t->row + info->height);
        if (!crs->wkt && t->map->crs.unit != 0) crs = &t->map->crs;
        if (t->map->storage == KF_F64) made->storage = KF_F64;
        if (t->map->scale_if_asked != made->scale_if_asked) made->scale_if_asked = 0;
        made->whole_numbers = made->whole_numbers && t->map->whole_numbers;
        made->declares_voids = made->declares_voids || t->map->declares_voids;
        if (made->storage == KF_RGB ||
            (info->unit_m == first->info.unit_m && info->base_m == first->info.base_m))
            continue;
        made->info.unit_m = 1;
        made->info.base_m = 0;
        made->whole_numbers = false;
    }
    for (size_t i = 0; i < set->count; i++) {
        set->tiles[i].column -= west;
        set->tiles[i].row -= north;
    }
    made->info.width = east - west;
    made->info.height = south - north;
    for (double *g = made->grid; g < made->grid + 6; g += 3)
        g[0] -= g[1] * set->tiles[0].column + g[2] * set->tiles[0].row;
    return kf_map_set_crs(made, *crs, error);
}

// Copies `part` of a tile to `x`, `z`. Its voids leave what is there. Gives false if the two differ
// by a cliff where they overlap.
static bool paste(karst_heightmap *whole, const karst_heightmap *tile, karst_rect part, int32_t x,
                  int32_t z) {
    const bool convert =
        tile->info.unit_m != whole->info.unit_m || tile->info.base_m != whole->info.base_m;
    const size_t bytes = kf_storage_bytes(whole->storage);
    double apart = 0, allowed = 0;
    for (int32_t row = 0; row < part.height; row++) {
        const size_t from = kf_area(tile->info.width, part.z + row) + (size_t)part.x,
                     to = kf_area(whole->info.width, z + row) + (size_t)x;
        if (!whole->placed) {
            memcpy((uint8_t *)whole->values + to * bytes,
                   (const uint8_t *)tile->values + from * bytes, (size_t)part.width * bytes);
            continue;
        }
        double last = NAN;
        for (size_t i = 0; i < (size_t)part.width; i++) {
            double value = kf_map_at(tile, from + i);
            if (kf_is_void(tile, value)) continue;
            if (convert) value = value * tile->info.unit_m + tile->info.base_m;
            const double there = kf_map_at(whole, to + i);
            if (!isnan(there)) {
                const double next =
                    i + 1 < (size_t)part.width ? kf_map_at(tile, from + i + 1) : NAN;
                const double step = !isnan(last)             ? value - last
                                    : kf_is_void(tile, next) ? 0
                                                             : next - kf_map_at(tile, from + i);
                apart += fabs(value - there);
                allowed += 1 / fabs(whole->info.unit_m) + 3 * fabs(step);
            }
            kf_map_set(whole, to + i, last = value);
        }
    }
    return apart <= allowed;
}

// Whether the `length` values from `x`, `z` and their neighbours at `dx`, `dz` make a cliff. Real
// cliffs cross a border, so only a long one counts, with far larger steps than those beside it.
static bool is_cliff(const karst_heightmap *whole, int32_t x, int32_t z, int32_t dx, int32_t dz,
                     int32_t length) {
    double across = 0, beside = 0, count = 0;
    for (int32_t i = 0; i < length; i++) {
        double v[4];
        for (int32_t k = 0; k < 4; k++)
            v[k] = karst_heightmap_value(whole, x + (dx ? (k - 1) * dx : i),
                                         z + (dz ? (k - 1) * dz : i));
        if (isnan(v[0] + v[1] + v[2] + v[3])) continue;
        across += fabs(v[2] - v[1]);
        beside += fmax(fabs(v[1] - v[0]), fabs(v[3] - v[2]));
        count++;
    }
    return count >= LONG_BORDER &&
           across > CLIFF_STEPS * beside + count * CLIFF_M / fabs(whole->info.unit_m);
}

// Of the tile that was pasted at `r`, with the tiles that were there before.
static bool borders_make_cliff(const karst_heightmap *whole, karst_rect r) {
    return whole->placed && whole->storage != KF_RGB && whole->info.full_scale == 0 &&
           (is_cliff(whole, r.x, r.z, -1, 0, r.height) ||
            is_cliff(whole, r.x + r.width - 1, r.z, 1, 0, r.height) ||
            is_cliff(whole, r.x, r.z, 0, -1, r.width) ||
            is_cliff(whole, r.x, r.z + r.height - 1, 0, 1, r.width));
}

static karst_result fit_in(karst_heightmap *whole, const kf_tile *t, karst_rect part, int32_t x,
                           int32_t z, bool checks_borders, karst_error *error) {
    if (!paste(whole, t->map, part, x, z))
        return KF_FAIL(error, KARST_ERR_DAMAGED,
                       "tile %s does not fit its set: where it overlaps the others, their "
                       "heights differ by a cliff; has it another unit or datum?",
                       t->path);
    if (checks_borders && borders_make_cliff(whole, (karst_rect){x, z, part.width, part.height}))
        return KF_FAIL(error, KARST_ERR_DAMAGED,
                       "tile %s does not fit its set: its border makes a cliff; has it another "
                       "unit or datum? `overlap` 0 joins tiles as they are",
                       t->path);
    return KARST_OK;
}

// The same for a stored map, through a piece that also has the two lines past each border.
static karst_result fit_in_stored(const karst_heightmap *whole, const kf_tile *t, karst_rect part,
                                  int32_t x, int32_t z, bool checks_borders, karst_error *error) {
    karst_rect around = {kf_max(x - 2, 0), kf_max(z - 2, 0), 0, 0};
    around.width = kf_min(x + part.width + 2, whole->info.width) - around.x;
    around.height = kf_min(z + part.height + 2, whole->info.height) - around.z;
    karst_heightmap piece;
    karst_result result = kf_map_piece(whole, around, &piece, error);
    if (result == KARST_OK)
        result = fit_in(&piece, t, part, x - around.x, z - around.z, checks_borders, error);
    if (result == KARST_OK) result = kf_map_put_piece(whole, &piece, around.x, around.z, error);
    karst_context_free(whole->context, piece.values);
    return result;
}

// Reads a tile again whose values were not kept. `part` is moved if they come without the rest.
static karst_result read_part(const kf_tile_set *set, kf_tile *t, const karst_heightmap *whole,
                              karst_rect *part, karst_error *error) {
    const int32_t width = t->map->info.width, height = t->map->info.height;
    karst_read_def some = *set->def;
    some.window = *part;
    some.byte_order = t->byte_order;
    KF_TRY(read_tile(&some, t, false, true, error));
    const karst_heightmap *map = t->map;
    if (map->windowed) part->x = part->z = 0;
    const bool same_size =
        map->windowed || (map->info.width == width && map->info.height == height);
    const bool same_storage = whole->placed ? (map->storage == KF_RGB) == (whole->storage == KF_RGB)
                                            : map->storage == whole->storage;
    if (map->values && same_size && same_storage) return KARST_OK;
    return KF_FAIL(error, KARST_ERR_IO, "%s changed while it was read", t->path);
}

static karst_result fill(kf_tile_set *set, const karst_read_def *def, karst_heightmap *whole,
                         karst_error *error) {
    karst_rect w;
    KF_TRY(kf_take_window(def, whole, &w, error));
    KF_TRY(kf_map_make_room(whole, def, error));
    const uint64_t area = (uint64_t)w.width * (uint64_t)w.height;
    uint64_t covered = 0;
    size_t named = 0;
    for (size_t i = 0; i < set->count; i++) {
        kf_tile *t = &set->tiles[i];
        KF_TRY(kf_progress(def->progress, "Reading", 0.5 + 0.5 * (double)i / (double)set->count,
                           error));
        named += kf_tile_read_name(t);
        const int32_t x = kf_max(t->column, w.x), z = kf_max(t->row, w.z);
        karst_rect part = {x - t->column, z - t->row,
                           kf_min(t->column + t->map->info.width, w.x + w.width) - x,
                           kf_min(t->row + t->map->info.height, w.z + w.height) - z};
        const bool wanted = part.width > 0 && part.height > 0;

        // Where values decide the unit, those outside the window count too.
        const bool decides = t->rows && (whole->maybe_unit_range || whole->scale_if_asked > 0);
        if ((wanted || decides) && !t->map->values) {
            karst_rect all = {0, 0, t->map->info.width, t->map->info.height};
            KF_TRY(read_part(set, t, whole, decides ? &all : &part, error));
        }
        if (t->map->values && kf_wants_part(def)) kf_map_see_all(whole, t->map);
        if (wanted && whole->stored)
            KF_TRY(fit_in_stored(whole, t, part, x - w.x, z - w.z, def->overlap < 0, error));
        else if (wanted)
            KF_TRY(fit_in(whole, t, part, x - w.x, z - w.z, def->overlap < 0, error));
        covered += wanted ? kf_area(part.width, part.height) : 0;
        drop_tile(t);
    }
    // Surveys have ragged outlines, but names that count their tiles show when one was left out.
    if (covered < area && named == set->count) KF_TRY(kf_tiles_arrange(set, error));
    if (whole->placed)
        karst_context_note(whole->context, "joined %zu tiles by their places%s", set->count,
                           covered < area ? "; the ground that none of them covers is void" : "");
    return KARST_OK;
}

static karst_result read_set(kf_tile_set *set, const karst_read_def *def, karst_heightmap **map,
                             karst_error *error) {
    bool placed;
    KF_TRY(describe_all(set, def->progress, &placed, error));
    if (placed) {
        KF_TRY(kf_tiles_locate(set, def, error));
    } else {
        KF_TRY(read_all(set, error));
        KF_TRY(kf_tiles_match_borders(set, error));
    }
    KF_TRY(describe_whole(set, placed, map, error));
    return fill(set, def, *map, error);
}

karst_result karst_heightmap_read_tiles(const char *const *paths, size_t count,
                                        const karst_read_def *def, karst_heightmap **map,
                                        karst_error *error) {
    *map = NULL;
    if (!count) return KF_FAIL(error, KARST_ERR_ARGUMENT, "no file was given");
    if (count == 1) return karst_heightmap_read(paths[0], def, map, error);
    karst_read_def full;
    KF_TRY(kf_read_def_open(&full, def, error));
    karst_read_def each = full;
    each.window = (karst_rect){0};
    each.progress = (karst_progress){0};
    memset(each.bounds, 0, sizeof each.bounds);
    kf_tile_set set = {
        &each, karst_context_allocate(full.context, count, sizeof(kf_tile)), count, 0, 0, 0};
    karst_heightmap *made = NULL;
    karst_result result;
    if (set.tiles) {
        for (size_t i = 0; i < count; i++)
            set.tiles[i] = (kf_tile){.path = paths[i], .byte_order = full.byte_order};
        result = read_set(&set, &full, &made, error);
        for (size_t i = 0; i < count; i++) drop_tile(&set.tiles[i]);
        karst_context_free(full.context, set.tiles);
    } else {
        result = KF_NO_MEMORY(error);
    }
    return kf_read_end(&full, made, result, map, error);
}
