// rows.c: the band of a map that is in memory is a part of its values, and nothing is copied.
#include "read/rows.h"

#define VALUES_A_REPORT (1 << 18)

karst_result kf_rows_begin(kf_rows *rows, const kf_source *source, const char *format,
                           int64_t width, int64_t height, kf_storage storage, karst_heightmap **map,
                           karst_error *error) {
    KF_TRY(kf_check_size_within(source->name, width, height, kf_rows_limit(source), error));
    KF_TRY(kf_map_adopt(source->context, source->name, format, (int32_t)width, (int32_t)height,
                        storage, NULL, map, error));
    *rows = (kf_rows){.source = source, .map = *map, .band = **map, .wanted = (double)height};
    rows->band.info.height = 0;

    // Colours become heights of up to eight bytes.
    const size_t bytes = kf_storage_bytes(storage);
    if (kf_must_stream(source, (double)(width * height) * (storage == KF_RGB ? 8 : (double)bytes)))
        return kf_map_store(*map, source->def->scratch_path, error);
    (*map)->values = karst_context_allocate(source->context, (size_t)height, (size_t)width * bytes);
    return (*map)->values ? KARST_OK : KF_NO_MEMORY(error);
}

static karst_result put_band(kf_rows *rows, karst_error *error) {
    if (!rows->map->stored) return KARST_OK;
    return kf_map_put_piece(rows->map, &rows->band, 0, rows->z, error);
}

static karst_result report(kf_rows *rows, int32_t count, karst_error *error) {
    const double before = rows->taken, share = (double)rows->map->info.width / VALUES_A_REPORT;
    rows->taken += count;
    if (rows->source->quiet || floor(before * share) == floor(rows->taken * share)) return KARST_OK;
    return kf_progress(rows->source->def->progress, "Reading", fmin(before / rows->wanted, 1),
                       error);
}

karst_result kf_rows_take(kf_rows *rows, int32_t z, int32_t count, karst_error *error) {
    const karst_heightmap *map = rows->map;
    const int32_t width = map->info.width;
    KF_TRY(put_band(rows, error));
    count = kf_min(count, map->info.height - z);
    rows->z = z;
    rows->band.info.height = count;
    KF_TRY(report(rows, count, error));
    if (!map->stored) {
        rows->band.values =
            (uint8_t *)map->values + kf_area(width, z) * kf_storage_bytes(map->storage);
        return KARST_OK;
    }
    if (count <= rows->room && !rows->revisits) return KARST_OK;
    karst_context_free(map->context, rows->band.values);
    rows->room = count;
    return kf_map_piece(map, (karst_rect){0, z, width, count}, &rows->band, error);
}

karst_result kf_rows_end(kf_rows *rows, karst_result result, karst_error *error) {
    if (!rows->map || !rows->map->stored) return result;
    if (result == KARST_OK) result = put_band(rows, error);
    karst_context_free(rows->map->context, rows->band.values);
    return result;
}
