// exr_check.c: tinyexr asserts, and so would end the program, on headers that contradict themselves
// and on blocks that do not lie where they claim. Those are refused here before it sees them.
#include "read/exr_check.h"

#include <string.h>

#define TILED_FLAG 2        // In the second byte of the version.
#define MAX_ATTRIBUTES 1024 // tinyexr reads no further.

typedef struct view {
    const uint8_t *at, *end;
} view;

static uint32_t little32(const uint8_t *at) {
    return (uint32_t)at[3] << 24 | (uint32_t)at[2] << 16 | (uint32_t)at[1] << 8 | at[0];
}

// NULL if it has no end.
static const char *take_name(view *v) {
    const uint8_t *name = v->at, *zero = memchr(name, 0, (size_t)(v->end - name));
    if (!zero) return NULL;
    v->at = zero + 1;
    return (const char *)name;
}

static bool channels_are_sound(view list) {
    for (const char *name; (name = take_name(&list)) != NULL; list.at += 16) {
        if (!name[0]) return true;
        if (list.end - list.at < 16 || little32(list.at) > 2 || little32(list.at + 8) != 1 ||
            little32(list.at + 12) != 1)
            break;
    }
    return false;
}

static bool attribute_is_sound(const char *name, view value, bool tiled) {
    const size_t bytes = (size_t)(value.end - value.at);
    const char *type = tiled ? "tiledimage" : "scanlineimage";
    if (strcmp(name, "type") == 0)
        return bytes == strlen(type) && memcmp(value.at, type, bytes) == 0;
    if (strcmp(name, "tiles") == 0)
        return !tiled ||
               (bytes == 9 && value.at[3] < 128 && value.at[7] < 128 && (value.at[8] & 3) < 3);
    if (strcmp(name, "channels") == 0) return channels_are_sound(value);
    return bytes > 0 || (strcmp(name, "compression") != 0 && strcmp(name, "lineOrder") != 0);
}

// tinyexr also asserts if it gives up after a tiled type and before the tiles.
static bool may_stop_tinyexr(const char *name, view value) {
    if (value.at == value.end) return true;
    if (strcmp(name, "compression") == 0) return value.at[0] > TINYEXR_COMPRESSIONTYPE_PIZ;
    return strcmp(name, "channels") == 0 && !value.at[0];
}

bool kf_exr_header_is_sound(const uint8_t *file, size_t bytes) {
    if (bytes < 8) return false;
    const bool tiled = file[5] & TILED_FLAG;
    bool has_tiles = false, has_type = false;
    int32_t count = 0;
    view rest = {file + 8, file + bytes};
    for (const char *name; (name = take_name(&rest)) != NULL;) {
        if (!name[0]) return has_tiles || !tiled;
        if (!take_name(&rest) || rest.end - rest.at < 4 ||
            little32(rest.at) > (size_t)(rest.end - rest.at) - 4)
            break;
        const view value = {rest.at + 4, rest.at + 4 + little32(rest.at)};
        if (++count >= MAX_ATTRIBUTES || !attribute_is_sound(name, value, tiled)) break;
        if (tiled && has_type && !has_tiles && may_stop_tinyexr(name, value)) break;
        has_type |= strcmp(name, "type") == 0;
        has_tiles |= strcmp(name, "tiles") == 0;
        rest.at = value.end;
    }
    return false;
}

// Only the finest level of a tiled file is checked, as only that is read.
bool kf_exr_blocks_are_sound(const uint8_t *file, size_t bytes, const EXRHeader *header) {
    const EXRBox2i window = header->data_window;
    const int64_t rows = header->tiled ? header->tile_size_y
                         : header->compression_type == TINYEXR_COMPRESSIONTYPE_ZIP ? 16
                         : header->compression_type == TINYEXR_COMPRESSIONTYPE_PIZ ? 32
                                                                                   : 1;
    const int64_t across =
        header->tiled ? ((int64_t)window.max_x - window.min_x) / header->tile_size_x + 1 : 1;
    const int64_t count = across * (((int64_t)window.max_y - window.min_y) / rows + 1);
    const size_t table = (size_t)header->header_len + 8, head_bytes = header->tiled ? 20 : 8;
    if (table > bytes || (uint64_t)count > (bytes - table) / 8) return false;
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *entry = file + table + 8 * i;
        const uint64_t offset = (uint64_t)little32(entry + 4) << 32 | little32(entry);
        if (offset < table || offset > bytes - head_bytes) return false;
        const uint8_t *block = file + offset;
        const uint32_t length = little32(block + head_bytes - 4);
        if (length == 0 || length > bytes - head_bytes - offset) return false;
        const bool in_place =
            header->tiled ? little32(block) == i % across && little32(block + 4) == i / across &&
                                !little32(block + 8) && !little32(block + 12)
                          : little32(block) == (uint32_t)(window.min_y + i * rows);
        if (!in_place) return false;
    }
    return true;
}
