// tiles.c: joins a set of tiles. They are joined as stored, before anything is decoded or scaled,
// so one range serves the whole set.
#include <stdlib.h>
#include <string.h>

#include "read/map.h"

typedef struct tile {
    const char *path;
    int32_t x, y;
    karst_heightmap *map;
    int32_t misfits; // Borders that differ from the neighbour's.
} tile;

typedef struct tile_set {
    const karst_read_def *def;
    tile *tiles; // Row by row.
    size_t count;
    int32_t across, down;
} tile_set;

static const char *take_coordinate(const char *at, char letter, int32_t *value) {
    if (kf_lower(*at++) != letter) return NULL;
    const bool negative = *at == '-';
    at += negative;
    if (!kf_is_digit(*at)) return NULL;
    for (*value = 0; kf_is_digit(*at); at++) *value = kf_min(*value * 10 + (*at - '0'), 1000000);
    if (negative) *value = -*value;
    return at;
}

// The last x0_y0 in the name counts. SRTM tiles are placed by their own names.
static bool find_place(tile *t) {
    bool found = false;
    for (const char *at = kf_base_name(t->path); *at; at++) {
        int32_t x, y;
        const char *rest = take_coordinate(at, 'x', &x);
        if (!rest || !take_coordinate(rest + (*rest == '_' || *rest == '-'), 'y', &y)) continue;
        t->x = x;
        t->y = y;
        found = true;
    }
    if (found || !kf_hgt_position(t->path, &t->y, &t->x)) return found;
    t->y = -t->y;
    return true;
}

static int compare_places(const void *first, const void *second) {
    const tile *a = first, *b = second;
    return a->y != b->y ? (a->y > b->y) - (a->y < b->y) : (a->x > b->x) - (a->x < b->x);
}

static karst_result arrange(tile_set *set, karst_error *error) {
    tile *tiles = set->tiles;
    int32_t west = INT32_MAX, east = INT32_MIN;
    for (size_t i = 0; i < set->count; i++) {
        if (!tiles[i].path || !find_place(&tiles[i]))
            return KF_FAIL(error, KARST_ERR_ARGUMENT,
                           "%s is not named like a tile, such as name_x0_y0.png",
                           tiles[i].path ? tiles[i].path : "a file");
        west = kf_min(west, tiles[i].x);
        east = kf_max(east, tiles[i].x);
    }
    qsort(tiles, set->count, sizeof *tiles, compare_places);
    for (size_t i = 1; i < set->count; i++)
        if (compare_places(&tiles[i - 1], &tiles[i]) == 0)
            return KF_FAIL(error, KARST_ERR_ARGUMENT, "%s and %s are both for the same place",
                           tiles[i - 1].path, tiles[i].path);
    set->across = east - west + 1;
    set->down = tiles[set->count - 1].y - tiles[0].y + 1;
    for (int64_t i = 0; i < (int64_t)set->across * set->down; i++) {
        const int32_t x = west + (int32_t)(i % set->across),
                      y = tiles[0].y + (int32_t)(i / set->across);
        if ((size_t)i < set->count && tiles[i].x == x && tiles[i].y == y) continue;
        if (kf_has_extension(tiles[0].path, ".hgt"))
            return KF_FAIL(error, KARST_ERR_ARGUMENT,
                           "tile %c%02d%c%03d is missing from the set of %s", y > 0 ? 'S' : 'N',
                           abs(y), x < 0 ? 'W' : 'E', abs(x), tiles[0].path);
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "tile x%d_y%d is missing from the set of %s",
                       (int)x, (int)y, tiles[0].path);
    }
    return KARST_OK;
}

static karst_result read_all(const tile_set *set, karst_error *error) {
    const karst_read_def *def = set->def;
    const tile *evident = NULL;
    for (size_t i = 0; i < set->count; i++) {
        tile *t = &set->tiles[i];
        KF_TRY(kf_progress(def->progress, "Reading", (double)i / (double)set->count, error));
        KF_TRY(kf_read_unfinished(def->context, t->path, def, i > 0, &t->map, error));
        if (!evident && t->map->order_evident) evident = t;
    }
    // A flat RAW tile shows no byte order of its own, so it follows one that does.
    for (size_t i = 0; evident && i < set->count; i++) {
        tile *t = &set->tiles[i];
        if (t->map->order_evident || t->map->big_endian == evident->map->big_endian) continue;
        karst_read_def again = *def;
        again.byte_order =
            evident->map->big_endian ? KARST_BYTE_ORDER_BIG : KARST_BYTE_ORDER_LITTLE;
        karst_heightmap_destroy(t->map);
        t->map = NULL;
        KF_TRY(kf_read_unfinished(def->context, t->path, &again, i > 0, &t->map, error));
    }
    return KARST_OK;
}

static bool same_kind(const karst_heightmap *a, const karst_heightmap *b) {
    return a->storage == b->storage && a->info.full_scale == b->info.full_scale &&
           a->unit_m == b->unit_m && a->base_m == b->base_m &&
           fabs(a->info.cell_x / b->info.cell_x - 1) < 1e-3 &&
           fabs(a->info.cell_y / b->info.cell_y - 1) < 1e-3;
}

// Only the last column and row of tiles may be smaller than `usual`.
static bool same_size(const tile_set *set, size_t i, const karst_heightmap *usual) {
    const size_t across = (size_t)set->across;
    const karst_heightmap_info *own = &set->tiles[i].map->info;
    const bool last_column = across > 1 && i % across == across - 1,
               last_row = set->down > 1 && i + across >= set->count;
    const int32_t width = last_column
                              ? kf_min(set->tiles[across - 1].map->info.width, usual->info.width)
                              : usual->info.width;
    const int32_t height =
        last_row ? kf_min(set->tiles[set->count - across].map->info.height, usual->info.height)
                 : usual->info.height;
    return own->width == width && own->height == height;
}

static bool only_first_differs(const tile_set *set) {
    const karst_heightmap *usual = set->tiles[1].map;
    for (size_t i = 2; i < set->count; i++) {
        const karst_heightmap *map = set->tiles[i].map;
        if (!same_kind(map, usual) || map->info.width != usual->info.width ||
            map->info.height != usual->info.height)
            return false;
    }
    return set->count > 2;
}

static karst_result check_alike(const tile_set *set, karst_error *error) {
    const karst_heightmap *usual = set->tiles[0].map;
    size_t odd = 1;
    while (odd < set->count && same_kind(set->tiles[odd].map, usual) && same_size(set, odd, usual))
        odd++;
    if (odd == set->count) return KARST_OK;
    if (only_first_differs(set)) {
        usual = set->tiles[1].map;
        odd = 0;
    }
    const karst_heightmap *map = set->tiles[odd].map;
    return KF_FAIL(error, KARST_ERR_DAMAGED,
                   "tile %s does not fit its set: it is %dx%d at %d bits with cells of %.6g, and "
                   "the others are %dx%d at %d bits with cells of %.6g",
                   map->name, (int)map->info.width, (int)map->info.height, (int)map->info.depth,
                   map->info.cell_x, (int)usual->info.width, (int)usual->info.height,
                   (int)usual->info.depth, usual->info.cell_x);
}

typedef enum seam { SEAM_FLAT, SEAM_SHARED, SEAM_APART } seam;

// Compares the step across a border with the steps just inside it. `b` lies east or south of `a`.
static seam judge_seam(const karst_heightmap *a, const karst_heightmap *b, bool south) {
    const size_t wa = (size_t)a->info.width, wb = (size_t)b->info.width;
    const size_t length = south ? wa : (size_t)a->info.height;
    if ((south ? kf_min(a->info.height, b->info.height) : kf_min(a->info.width, b->info.width)) < 2)
        return SEAM_APART;
    double across = 0, inside = 0;
    for (size_t i = 0; i < length; i++) {
        const size_t ia = south ? kf_area(a->info.width, a->info.height - 1) + i : i * wa + wa - 1,
                     ib = south ? i : i * wb;
        const double edge_a = kf_map_at(a, ia), edge_b = kf_map_at(b, ib);
        const double steps = fabs(edge_a - kf_map_at(a, ia - (south ? wa : 1))) +
                             fabs(edge_b - kf_map_at(b, ib + (south ? wb : 1)));
        if (!isfinite(steps)) continue;
        across += fabs(edge_a - edge_b);
        inside += steps / 2;
    }
    return across > inside / 8 ? SEAM_APART : inside > 0 ? SEAM_SHARED : SEAM_FLAT;
}

static karst_result find_overlap(const tile_set *set, int32_t *overlap, karst_error *error) {
    size_t seams[3] = {0, 0, 0};
    const size_t across = (size_t)set->across;
    for (size_t i = 0; i < set->count; i++) {
        for (int south = 0; south < 2; south++) {
            const size_t next = i + (south ? across : 1);
            if (next >= set->count || (!south && next % across == 0)) continue;
            const seam kind = judge_seam(set->tiles[i].map, set->tiles[next].map, south);
            seams[kind]++;
            set->tiles[i].misfits += kind == SEAM_APART;
            set->tiles[next].misfits += kind == SEAM_APART;
        }
    }
    // Where all borders are flat, the size decides: tiles that share them are 2^n + 1 or so.
    const bool flat = !seams[SEAM_SHARED] && !seams[SEAM_APART];
    *overlap = flat ? set->tiles[0].map->info.width % 2 : seams[SEAM_SHARED] >= seams[SEAM_APART];
    if (!*overlap || !seams[SEAM_APART]) return KARST_OK;
    const tile *odd = set->tiles;
    for (size_t i = 1; i < set->count; i++)
        if (set->tiles[i].misfits > odd->misfits) odd = &set->tiles[i];
    return KF_FAIL(error, KARST_ERR_DAMAGED,
                   "tile %s does not fit its set: the others share their borders, and its own "
                   "differ; was it saved on another range?",
                   odd->path);
}

static karst_result join(const tile_set *set, int32_t overlap, karst_heightmap **map,
                         karst_error *error) {
    const karst_heightmap *first = set->tiles[0].map, *last = set->tiles[set->count - 1].map;
    const int64_t step_x = first->info.width - overlap, step_z = first->info.height - overlap;
    const int64_t width = step_x * (set->across - 1) + last->info.width,
                  height = step_z * (set->down - 1) + last->info.height;
    KF_TRY(kf_map_create(first->context, first->name, first->info.format, width, height,
                         first->storage, map, error));
    karst_heightmap *made = *map;
    void *values = made->values;
    *made = *first;
    made->values = values;
    made->info.width = (int32_t)width;
    made->info.height = (int32_t)height;
    made->info.tiles = (int32_t)set->count;
    made->latitude = (first->latitude + last->latitude) / 2;
    const size_t bytes = kf_storage_bytes(made->storage);
    for (int64_t i = 0; i < (int64_t)set->count; i++) {
        const karst_heightmap *part = set->tiles[i].map;
        const size_t row_bytes = (size_t)part->info.width * bytes;
        for (int64_t z = 0; z < part->info.height; z++) {
            const int64_t to = (i / set->across * step_z + z) * width + i % set->across * step_x;
            memcpy((uint8_t *)values + (size_t)to * bytes,
                   (const uint8_t *)part->values + (size_t)z * row_bytes, row_bytes);
        }
    }
    karst_context_note(made->context, "joined %d x %d tiles %s shared borders", (int)set->across,
                       (int)set->down, overlap ? "with" : "without");
    return KARST_OK;
}

static karst_result read_set(tile_set *set, karst_heightmap **map, karst_error *error) {
    int32_t overlap;
    KF_TRY(arrange(set, error));
    KF_TRY(read_all(set, error));
    KF_TRY(check_alike(set, error));
    KF_TRY(find_overlap(set, &overlap, error));
    return join(set, overlap, map, error);
}

karst_result karst_heightmap_read_tiles(const char *const *paths, size_t count,
                                        const karst_read_def *def, karst_heightmap **map,
                                        karst_error *error) {
    *map = NULL;
    if (!count) return KF_FAIL(error, KARST_ERR_ARGUMENT, "no file was given");
    if (count == 1) return karst_heightmap_read(paths[0], def, map, error);
    karst_read_def full;
    KF_TRY(kf_read_def_open(&full, def, error));
    tile_set set = {&full, karst_context_allocate(full.context, count, sizeof(tile)), count, 0, 0};
    karst_heightmap *made = NULL;
    karst_result result;
    if (set.tiles) {
        for (size_t i = 0; i < count; i++) set.tiles[i] = (tile){.path = paths[i]};
        result = read_set(&set, &made, error);
        for (size_t i = 0; i < count; i++) karst_heightmap_destroy(set.tiles[i].map);
        karst_context_free(full.context, set.tiles);
    } else {
        result = KF_NO_MEMORY(error);
    }
    return kf_read_end(&full, made, result, map, error);
}
