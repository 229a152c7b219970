// map.c: makes heightmaps, and finishes them once they are read.
#include "read/map.h"

#include <string.h>

#include "read/stored.h"
#include "read/units.h"

karst_result kf_check_size(const char *name, int64_t width, int64_t height, karst_error *error) {
    return kf_check_size_within(name, width, height, KF_MAX_WHOLE_SIDE, error);
}

karst_result kf_check_size_within(const char *name, int64_t width, int64_t height, int32_t limit,
                                  karst_error *error) {
    if (width < 1 || height < 1)
        return KF_FAIL(error, KARST_ERR_DAMAGED, "%s claims a size of %lld x %lld", name,
                       (long long)width, (long long)height);
    if (width > limit || height > limit)
        return KF_FAIL(error, KARST_ERR_LIMIT, "%s is %lld x %lld, past the limit of %d a side",
                       name, (long long)width, (long long)height, (int)limit);
    return KARST_OK;
}

karst_result kf_check_claim(const kf_source *source, double claimed_bytes, double ratio,
                            karst_error *error) {
    if (claimed_bytes <= ratio * (double)source->size) return KARST_OK;
    return KF_FAIL(error, KARST_ERR_DAMAGED,
                   "%s is cut short or damaged: its %llu bytes cannot hold the size that it claims",
                   source->name, (unsigned long long)source->size);
}

karst_result kf_map_adopt(karst_context *context, const char *name, const char *format,
                          int32_t width, int32_t height, kf_storage storage, void *values,
                          karst_heightmap **map, karst_error *error) {
    const size_t length = strlen(name) + 1;
    karst_heightmap *made = karst_context_allocate(context, 1, sizeof *made + length);
    if (!made) {
        karst_context_free(context, values);
        return KF_NO_MEMORY(error);
    }
    *made = (karst_heightmap){.context = karst_context_retain(context),
                              .info = {.size = sizeof made->info,
                                       .format = format,
                                       .cell_unit = "none",
                                       .width = width,
                                       .height = height,
                                       .depth = 8 * (int32_t)kf_storage_bytes(storage),
                                       .channels = 1,
                                       .cell_x = 1,
                                       .cell_y = 1,
                                       .looks_like = KARST_ENCODING_PLAIN,
                                       .tiles = 1,
                                       .unit_m = 1},
                              .storage = storage,
                              .values = values,
                              .grid = {0, 1, 0, 0, 0, -1},
                              .whole_numbers = storage == KF_U16};
    made->name = memcpy(made + 1, name, length);
    *map = made;
    return KARST_OK;
}

karst_result kf_map_create(karst_context *context, const char *name, const char *format,
                           int64_t width, int64_t height, kf_storage storage, karst_heightmap **map,
                           karst_error *error) {
    KF_TRY(kf_check_size(name, width, height, error));
    void *values =
        karst_context_allocate(context, (size_t)(width * height), kf_storage_bytes(storage));
    if (!values) return KF_NO_MEMORY(error);
    return kf_map_adopt(context, name, format, (int32_t)width, (int32_t)height, storage, values,
                        map, error);
}

void karst_heightmap_destroy(karst_heightmap *map) {
    if (!map) return;
    karst_context *context = map->context;
    karst_context_free(context, map->values);
    karst_scratch_close(map->stored);
    karst_context_free(context, map->scratch_path);
    karst_context_free(context, map->crs.wkt);
    karst_context_free(context, map);
    karst_context_release(context);
}

void karst_heightmap_get_info(const karst_heightmap *map, karst_heightmap_info *info) {
    kf_struct_write(info, &map->info, sizeof map->info);
}

double karst_heightmap_value(const karst_heightmap *map, int32_t column, int32_t row) {
    if (column < 0 || row < 0 || column >= map->info.width || row >= map->info.height) return NAN;
    double value = NAN;
    if (map->stored) {
        karst_heightmap one;
        if (kf_map_piece(map, (karst_rect){column, row, 1, 1}, &one, NULL) == KARST_OK)
            value = kf_map_at(&one, 0);
        karst_context_free(map->context, one.values);
    } else {
        value = kf_map_at(map, kf_area(map->info.width, row) + (size_t)column);
    }
    return isfinite(value) ? value : NAN;
}

bool karst_heightmap_place(const karst_heightmap *map, karst_place *place) {
    if (!map->placed) return false;
    karst_place full = {.size = sizeof full, .crs = map->crs.wkt ? map->crs.wkt : ""};
    memcpy(full.transform, map->grid, sizeof full.transform);
    kf_struct_write(place, &full, sizeof full);
    return true;
}

void kf_map_set_cells(karst_heightmap *map, double cell_x, double cell_y, bool placed, double west,
                      double south) {
    const double grid[6] = {west, cell_x, 0, south + cell_y * (map->info.height - 1), 0, -cell_y};
    memcpy(map->grid, grid, sizeof grid);
    map->has_cells = true;
    map->placed = placed;
}

void kf_map_see_all(karst_heightmap *map, const karst_heightmap *from) {
    if (!map->maybe_unit_range && map->scale_if_asked == 0) return;
    kf_map_see(map, from->lowest_seen);
    kf_map_see(map, from->highest_seen);
    for (size_t i = 0; i < kf_area(from->info.width, from->info.height); i++)
        kf_map_see(map, kf_map_at(from, i));
}

// Copies what some whole rows, from `z` on, have of the window `w` to the map of that window.
static karst_result copy_to_window(const karst_heightmap *rows, int32_t z, karst_rect w,
                                   karst_heightmap *map, karst_error *error) {
    const int32_t first = kf_max(z, w.z), end = kf_min(z + rows->info.height, w.z + w.height);
    if (first >= end) return KARST_OK;
    karst_heightmap part;
    karst_result result =
        kf_map_piece(rows, (karst_rect){w.x, first - z, w.width, end - first}, &part, error);
    if (result == KARST_OK) result = kf_map_put_piece(map, &part, 0, first - w.z, error);
    karst_context_free(map->context, part.values);
    return result;
}

static karst_result copy_window(const karst_heightmap *whole, karst_rect w, karst_heightmap *map,
                                karst_error *error) {
    const int32_t width = whole->info.width, height = whole->info.height;
    const int32_t step = kf_rows_a_piece(map->memory_bytes, width);
    for (int32_t z = 0; z < height; z += step) {
        karst_heightmap rows;
        karst_result result =
            kf_map_piece(whole, (karst_rect){0, z, width, kf_min(step, height - z)}, &rows, error);
        if (result == KARST_OK) kf_map_see_all(map, &rows);
        if (result == KARST_OK) result = copy_to_window(&rows, z, w, map, error);
        karst_context_free(map->context, rows.values);
        KF_TRY(result);
    }
    return KARST_OK;
}

// The window goes to a scratch file of its own, or into memory if it is small.
static karst_result keep_stored_window(karst_heightmap *map, const karst_read_def *def,
                                       karst_error *error) {
    const karst_heightmap whole = *map;
    karst_rect w;
    KF_TRY(kf_take_window(def, map, &w, error));
    if (!kf_wants_part(def)) return KARST_OK;
    map->stored = NULL;
    karst_result result = kf_map_make_room(map, def, error);
    if (result == KARST_OK) result = copy_window(&whole, w, map, error);
    karst_scratch_close(whole.stored);
    return result;
}

// Moves the rows of the window to the front.
static karst_result keep_window(karst_heightmap *map, const karst_read_def *def,
                                karst_error *error) {
    const int32_t width = map->info.width;
    const size_t bytes = kf_storage_bytes(map->storage);
    if (kf_wants_part(def)) kf_map_see_all(map, map);
    karst_rect w;
    KF_TRY(kf_take_window(def, map, &w, error));
    for (int32_t row = 0; (w.width < width || w.z > 0) && row < w.height; row++)
        memmove((uint8_t *)map->values + kf_area(w.width, row) * bytes,
                (uint8_t *)map->values + (kf_area(width, w.z + row) + (size_t)w.x) * bytes,
                (size_t)w.width * bytes);
    return KARST_OK;
}

// Where nothing states the unit of the heights, their values decide.
static void guess_scale(karst_heightmap *map) {
    const double lowest = fmin(map->lowest, map->lowest_seen),
                 highest = fmax(map->highest, map->highest_seen);
    // Terrain tools overshoot 0 to 1 a little.
    const bool share = map->maybe_unit_range && lowest >= -0.25 && highest <= 1.25;
    // No ground on Earth, or on the other planets, is this high.
    const bool earth = map->crs.radius_m == 0 || fabs(map->crs.radius_m - 6.37e6) < 3e4;
    const bool stretched = map->scale_if_asked > 0 && highest > (earth ? 9000 : 30000);
    if (!share && !stretched) return;
    map->info.full_scale = share ? 1 : map->scale_if_asked;
    karst_context_note(map->context,
                       "%s states no unit, and its numbers were taken as shares of the range, from "
                       "0 to %.10g; if they are heights, give `height_unit`",
                       map->name, map->info.full_scale);
}

karst_result kf_map_finish(karst_heightmap *map, const karst_read_def *def, karst_error *error) {
    map->memory_bytes = def->memory_bytes;
    if (def->scratch_path) {
        map->scratch_path = kf_path_with(map->context, def->scratch_path, "", NULL);
        if (!map->scratch_path) return KF_NO_MEMORY(error);
    }
    if (!map->windowed) KF_TRY((map->stored ? keep_stored_window : keep_window)(map, def, error));
    if (map->storage == KF_RGB) {
        KF_TRY(kf_map_decode_colours(map, def->encoding, error));
    } else if (def->encoding > KARST_ENCODING_PLAIN) {
        return KF_FAIL(
            error, KARST_ERR_ARGUMENT,
            "`encoding` needs all three channels of an 8-bit colour image, which %s does not give",
            map->name);
    }
    KF_TRY(kf_map_gather_statistics(map, def, error));
    KF_TRY(kf_measure_cells(map, error));
    guess_scale(map);
    if (map->info.undeclared_voids)
        karst_context_note(map->context,
                           "%s holds %llu values such as %.9g that look like undeclared voids; "
                           "import treats them as voids",
                           map->name, (unsigned long long)map->info.undeclared_voids,
                           kf_is_undeclared_void(map, map->info.min)   ? map->info.min
                           : kf_is_undeclared_void(map, map->info.max) ? map->info.max
                                                                       : -9999);
    return KARST_OK;
}
