// pnm.c: reads PGM and PPM, as text (P2, P3) or as bytes (P5, P6).
#include "read/rows.h"
#include "read/text.h"

#define HEAD_BYTES 65536 // Of a binary file that is too large to load, enough for its header.

typedef struct cursor {
    const char *name, *at, *end;
    size_t line;
} cursor;

static void skip_blanks(cursor *c) {
    for (bool comment = false; c->at < c->end; c->at++) {
        const char here = *c->at;
        if (here == '\n' || here == '\r') {
            comment = false;
            c->line += here == '\n' || c->at + 1 == c->end || c->at[1] != '\n';
        } else if (here == '#') {
            comment = true;
        } else if (!comment && (uint8_t)here > ' ') {
            break;
        }
    }
}

static karst_result take_number(cursor *c, int64_t most, int64_t *value, karst_error *error) {
    skip_blanks(c);
    if (c->at == c->end)
        return KF_FAIL(error, KARST_ERR_DAMAGED, "%s is cut short: it ends at line %zu", c->name,
                       c->line);
    kf_span word = {c->at, c->at};
    bool whole = true;
    for (*value = 0; word.end < c->end && (uint8_t)*word.end > ' ' && *word.end != '#';
         word.end++) {
        whole = whole && kf_is_digit(*word.end) && *value <= most;
        if (whole) *value = *value * 10 + (*word.end - '0');
    }
    c->at = word.end;
    if (whole && *value <= most) return KARST_OK;
    return KF_FAIL(error, KARST_ERR_DAMAGED,
                   "%s, line %zu: \"%.*s\" is not a whole number from 0 to %lld", c->name, c->line,
                   KF_QUOTE(word), (long long)most);
}

// `bytes` is the width of a binary sample, or 0 for text.
static karst_result take_sample(cursor *c, int32_t bytes, int64_t most, int64_t *value,
                                karst_error *error) {
    if (!bytes) return take_number(c, most, value, error);
    *value = (uint8_t)*c->at++;
    if (bytes == 2) *value = *value << 8 | (uint8_t)*c->at++;
    if (*value <= most) return KARST_OK;
    return KF_FAIL(error, KARST_ERR_DAMAGED, "%s holds the value %lld, above its maximum of %lld",
                   c->name, (long long)*value, (long long)most);
}

typedef struct pixels {
    int32_t channels, channel;
    int32_t bytes; // Of a binary sample, or 0 for text.
    int64_t most;
} pixels;

static karst_result take_row(cursor *c, pixels p, karst_heightmap *row, karst_error *error) {
    for (size_t x = 0; x < (size_t)row->info.width; x++) {
        int64_t pixel[3] = {0, 0, 0};
        for (int32_t k = 0; k < p.channels; k++)
            KF_TRY(take_sample(c, p.bytes, p.most, &pixel[k], error));
        if (p.channel == KF_ALL_COLOURS)
            ((uint32_t *)row->values)[x] = (uint32_t)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
        else
            ((uint16_t *)row->values)[x] = (uint16_t)pixel[p.channel];
    }
    return KARST_OK;
}

// Binary rows are read from `offset` on. Text goes on from the cursor.
static karst_result take_rows(cursor *c, pixels p, uint64_t offset, kf_rows *rows,
                              karst_error *error) {
    const karst_heightmap *map = rows->map;
    const size_t row_bytes = kf_area(map->info.width, p.channels * p.bytes);
    char *line = karst_context_allocate(map->context, row_bytes + 1, 1);
    karst_result result = line ? KARST_OK : KF_NO_MEMORY(error);
    for (int32_t z = 0; result == KARST_OK && z < map->info.height; z++, offset += row_bytes) {
        cursor binary = {c->name, line, line + row_bytes, 0};
        result = kf_rows_take(rows, z, 1, error);
        if (result == KARST_OK && p.bytes)
            result = kf_source_read(rows->source, offset, line, row_bytes, error);
        if (result == KARST_OK) result = take_row(p.bytes ? &binary : c, p, &rows->band, error);
    }
    karst_context_free(map->context, line);
    return result;
}

// `text` has the header, and all of a file that is not binary.
static karst_result read_image(const kf_source *source, kf_span text, karst_heightmap **map,
                               karst_error *error) {
    cursor c = {source->name, text.begin + 2, text.end, 1};
    const char kind = text.begin[1];
    int64_t width, height;
    pixels p = {.channels = kind == '3' || kind == '6' ? 3 : 1};
    KF_TRY(take_number(&c, INT32_MAX, &width, error));
    KF_TRY(take_number(&c, INT32_MAX, &height, error));
    KF_TRY(take_number(&c, UINT16_MAX, &p.most, error));
    KF_TRY(kf_check_size_within(source->name, width, height, kf_rows_limit(source), error));
    if (!p.most)
        return KF_FAIL(error, KARST_ERR_DAMAGED, "%s, line %zu: the maximum value is 0", c.name,
                       c.line);

    // One blank ends the header of a binary file, or CRLF if the length shows that.
    const int32_t depth = p.most > 255 ? 16 : 8;
    p.bytes = kind >= '5' ? depth / 8 : 0;
    const uint64_t needed = (uint64_t)(width * height * p.channels * (p.bytes ? p.bytes : 2));
    uint64_t start = (uint64_t)(c.at - text.begin);
    if (p.bytes && source->size - start == needed + 2 && c.end - c.at >= 2 && c.at[0] == '\r' &&
        c.at[1] == '\n')
        start++;
    if (p.bytes && start < source->size) start++;
    KF_TRY(kf_check_claim(source, (double)(start + needed), 1, error));
    KF_TRY(kf_pick_channel(source, p.channels, depth, &p.channel, error));

    kf_rows rows = {0};
    karst_result result =
        kf_rows_begin(&rows, source, p.channels == 3 ? "PPM" : "PGM", width, height,
                      p.channel == KF_ALL_COLOURS ? KF_RGB : KF_U16, map, error);
    if (result == KARST_OK) result = take_rows(&c, p, start, &rows, error);
    KF_TRY(kf_rows_end(&rows, result, error));
    (*map)->info.depth = depth;
    (*map)->info.channels = p.channels;
    (*map)->info.full_scale = (double)p.most;
    if (!p.bytes) skip_blanks(&c);
    if (p.bytes || c.at == c.end || *c.at == 'P') return KARST_OK;
    return KF_FAIL(error, KARST_ERR_DAMAGED,
                   "%s, line %zu: there are more values than its %lld x %lld", c.name, c.line,
                   (long long)width, (long long)height);
}

karst_result kf_read_pnm(kf_source *source, karst_heightmap **map, karst_error *error) {
    if (source->size > HEAD_BYTES && kf_must_stream(source, (double)source->size)) {
        char *head = karst_context_allocate(source->context, HEAD_BYTES, 1);
        if (!head) return KF_NO_MEMORY(error);
        karst_result result = kf_source_read(source, 0, head, HEAD_BYTES, error);
        const bool binary = result == KARST_OK && head[1] >= '5';
        if (binary) result = read_image(source, (kf_span){head, head + HEAD_BYTES}, map, error);
        karst_context_free(source->context, head);
        if (binary || result != KARST_OK) return result;
    }
    KF_TRY(kf_source_load(source, error));
    const char *text = (const char *)source->bytes;
    return read_image(source, (kf_span){text, text + source->size}, map, error);
}
