// stored.c: the rows lie one after another, with every bit flipped: a void has all bits set, so
// what was never written is void, and takes no room on the disk.
#include "read/stored.h"

#include <string.h>

#define PIECE_SHARE 16 // Of the cap, at eight bytes a value.

static void flip_bits(uint8_t *bytes, size_t count) {
    size_t i = 0;
    for (uint64_t word; i + sizeof word <= count; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        word = ~word;
        memcpy(bytes + i, &word, sizeof word);
    }
    for (; i < count; i++) bytes[i] = (uint8_t)~bytes[i];
}

static uint64_t offset_of(const karst_heightmap *map, int32_t x, int32_t z) {
    return ((uint64_t)z * (uint64_t)map->info.width + (uint64_t)x) * kf_storage_bytes(map->storage);
}

karst_result kf_map_store(karst_heightmap *map, const char *scratch_path, karst_error *error) {
    KF_TRY(karst_scratch_open(map->context, scratch_path, &map->stored, error));
    return karst_scratch_write(map->stored, offset_of(map, 0, map->info.height), "", 1, error);
}

karst_result kf_map_make_room(karst_heightmap *map, const karst_read_def *def, karst_error *error) {
    const karst_heightmap_info *info = &map->info;
    const size_t bytes = kf_storage_bytes(map->storage);
    if (kf_is_too_many(def->memory_bytes, (double)info->width * info->height, bytes))
        return kf_map_store(map, def->scratch_path, error);
    const size_t area = kf_area(info->width, info->height);
    map->values = karst_context_allocate(map->context, area, bytes);
    if (!map->values) return KF_NO_MEMORY(error);
    memset(map->values, 0xff, area * bytes);
    return KARST_OK;
}

karst_result kf_map_piece(const karst_heightmap *map, karst_rect rect, karst_heightmap *piece,
                          karst_error *error) {
    *piece = *map;
    piece->stored = NULL;
    piece->info.width = rect.width;
    piece->info.height = rect.height;
    const size_t row_bytes = (size_t)rect.width * kf_storage_bytes(map->storage);
    uint8_t *values = karst_context_allocate(map->context, (size_t)rect.height, row_bytes);
    piece->values = values;
    if (!values) return KF_NO_MEMORY(error);
    for (int32_t row = 0; row < rect.height; row++, values += row_bytes) {
        const uint64_t offset = offset_of(map, rect.x, rect.z + row);
        if (!map->stored) {
            memcpy(values, (const uint8_t *)map->values + offset, row_bytes);
            continue;
        }
        KF_TRY(karst_scratch_read(map->stored, offset, values, row_bytes, error));
        flip_bits(values, row_bytes);
    }
    return KARST_OK;
}

karst_result kf_map_put_piece(const karst_heightmap *map, karst_heightmap *piece, int32_t x,
                              int32_t z, karst_error *error) {
    const size_t row_bytes = (size_t)piece->info.width * kf_storage_bytes(map->storage);
    uint8_t *values = piece->values;
    for (int32_t row = 0; row < piece->info.height; row++, values += row_bytes) {
        const uint64_t offset = offset_of(map, x, z + row);
        if (!map->stored) {
            memcpy((uint8_t *)map->values + offset, values, row_bytes);
            continue;
        }
        flip_bits(values, row_bytes);
        KF_TRY(karst_scratch_write(map->stored, offset, values, row_bytes, error));
    }
    return KARST_OK;
}

int32_t kf_rows_a_piece(uint64_t memory_bytes, int32_t width) {
    const uint64_t bands =
        memory_bytes / PIECE_SHARE / sizeof(double) / (uint64_t)width / KF_BAND_ROWS;
    return KF_BAND_ROWS * (int32_t)(bands < 1 ? 1 : bands > 4096 ? 4096 : bands);
}
