// pnm.c: reads PGM and PPM, as text (P2, P3) or as bytes (P5, P6).
#include "read/text.h"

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

karst_result kf_read_pnm(kf_source *source, karst_heightmap **map, karst_error *error) {
    KF_TRY(kf_source_load(source, error));
    const char *text = (const char *)source->bytes;
    cursor c = {source->name, text + 2, text + source->size, 1};
    int64_t width, height, most;
    KF_TRY(take_number(&c, INT32_MAX, &width, error));
    KF_TRY(take_number(&c, INT32_MAX, &height, error));
    KF_TRY(take_number(&c, UINT16_MAX, &most, error));
    KF_TRY(kf_check_size(source->name, width, height, error));
    if (!most)
        return KF_FAIL(error, KARST_ERR_DAMAGED, "%s, line %zu: the maximum value is 0", c.name,
                       c.line);

    const int32_t channels = text[1] == '3' || text[1] == '6' ? 3 : 1, depth = most > 255 ? 16 : 8;
    const int32_t bytes = text[1] >= '5' ? depth / 8 : 0;
    const int64_t needed = width * height * channels * (bytes ? bytes : 2);
    if (bytes && c.end - c.at == needed + 2 && c.at[0] == '\r' && c.at[1] == '\n') c.at++;
    if (bytes && c.at < c.end) c.at++;
    KF_TRY(kf_check_claim(source, (double)(c.at - text + needed), 1, error));
    int32_t channel;
    KF_TRY(kf_pick_channel(source, channels, depth, &channel, error));
    KF_TRY(kf_map_create(source->context, source->name, channels == 3 ? "PPM" : "PGM", width,
                         height, channel == KF_ALL_COLOURS ? KF_RGB : KF_U16, map, error));
    karst_heightmap *made = *map;
    made->info.depth = depth;
    made->info.channels = channels;
    made->info.full_scale = (double)most;
    for (size_t i = 0; i < (size_t)(width * height); i++) {
        int64_t pixel[3] = {0, 0, 0};
        for (int32_t k = 0; k < channels; k++)
            KF_TRY(take_sample(&c, bytes, most, &pixel[k], error));
        if (channel == KF_ALL_COLOURS)
            ((uint32_t *)made->values)[i] = (uint32_t)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
        else
            ((uint16_t *)made->values)[i] = (uint16_t)pixel[channel];
    }
    if (!bytes) skip_blanks(&c);
    if (bytes || c.at == c.end || *c.at == 'P') return KARST_OK;
    return KF_FAIL(error, KARST_ERR_DAMAGED,
                   "%s, line %zu: there are more values than its %lld x %lld", c.name, c.line,
                   (long long)width, (long long)height);
}
