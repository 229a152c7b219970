// read.c: finds a file's format, from its contents and only then from its name.
#include <string.h>

#include "gdal/formats.h"
#include "read/rows.h"
#include "read/text.h"
#include "read/units.h"

#define HEAD_BYTES 1024
#define WIDEST_PIECE 8192

typedef struct signature {
    const char *bytes;
    size_t offset, length;
    kf_reader *read;
    const char *refusal; // What the file is, where it cannot be read.
} signature;

static kf_reader read_png, read_zip;

#define AT(offset, bytes) bytes, offset, sizeof(bytes) - 1
static const signature signatures[] = {
    {AT(0, "\x89PNG"), read_png, NULL},
    {AT(0, "v/1\x01"), kf_read_exr, NULL},
    {AT(0, "PK\x03\x04"), read_zip, NULL},
    {AT(0, "GIF8"), NULL, "a GIF image; save the heights as 16-bit PNG"},
    {AT(0, "\x1f\x8b\x08"), NULL, "compressed with gzip; unpack it first"},
    {AT(0, "LASF"), NULL, "a point cloud; turn it into a grid first"},
    {AT(1, "HDF\r\n"), NULL, "an HDF or netCDF file; turn it into a GeoTIFF first"},
    {AT(0, "CDF\x01"), NULL, "a netCDF file; turn it into a GeoTIFF first"},
    {AT(0, "version https://git-lfs"), NULL, "a Git LFS pointer; fetch the real file"},
};

// In an archive, those before .png are preferred to the rest, which may be previews and notes.
static const char *const extensions[] = {".tif", ".tiff", ".hgt",  ".asc", ".bil", ".bsq", ".bip",
                                         ".flt", ".dem",  ".img",  ".dt0", ".dt1", ".dt2", ".grd",
                                         ".bt",  ".ter",  ".xyz",  ".exr", ".raw", ".r8",  ".r16",
                                         ".r32", ".f32",  ".png",  ".pgm", ".ppm", ".jpg", ".jpeg",
                                         ".bmp", ".tga",  ".webp", ".csv", ".txt", ".zip"};

const char *karst_heightmap_extension(int32_t index) {
    return index >= 0 && (size_t)index < KF_COUNT(extensions) ? extensions[index] : NULL;
}

static int32_t rank_member(const char *name) {
    int32_t rank = 2;
    for (size_t i = 0; i + 1 < KF_COUNT(extensions) && kf_base_name(name)[0] != '.'; i++) {
        if (strcmp(extensions[i], ".png") == 0) rank = 1;
        if (kf_has_extension(name, extensions[i])) return rank;
    }
    return 0;
}

static bool is_pnm(const uint8_t *head, size_t length) {
    return length > 6 && head[0] == 'P' && head[1] && strchr("2356", head[1]) && head[2] &&
           strchr(" \t\r\n#", head[2]);
}

// With `strict`, only text that has lines and numbers counts, as 8-bit heights can be all letters.
static bool is_text(const uint8_t *head, size_t length, bool strict) {
    const bool wide = length >= 2 && ((head[0] == 0xff && head[1] == 0xfe) ||
                                      (head[0] == 0xfe && head[1] == 0xff));
    size_t digits = 0, lines = 0, gaps = 0;
    for (size_t i = 0; i < length; i++) {
        const uint8_t c = head[i];
        if (c < ' ' && !(c >= '\t' && c <= '\r') && c != 0x1a && !wide) return false;
        digits += kf_is_digit(c);
        lines += c == '\n' || c == '\r';
        gaps += c == ' ' || c == ',' || c == ';' || c == '\t';
    }
    return !strict || (lines >= 2 && gaps >= 4 && digits >= length / 12);
}

static bool is_hgt(const kf_source *source) {
    int32_t latitude, longitude;
    const bool srtm_size = source->size == 2 * 1201 * 1201 || source->size == 2 * 3601 * 3601;
    return kf_has_extension(source->name, ".hgt") ||
           (srtm_size && kf_hgt_position(source->name, &latitude, &longitude));
}

// A PNG file that has been given a place is GDAL's.
static karst_result read_png(kf_source *source, karst_heightmap **map, karst_error *error) {
    const kf_gdal_format *format;
    KF_TRY(kf_gdal_format_of_png(source, &format, error));
    return format ? kf_gdal_read(source, format, map, error) : kf_read_png(source, map, error);
}

// What a text grid cannot say, GDAL's programs put beside it. Mere statistics do not load GDAL.
static karst_result read_text(kf_source *source, karst_heightmap **map, karst_error *error) {
    KF_TRY(kf_read_text(source, map, error));
    kf_source aux;
    kf_span xml = kf_span_of("");
    karst_result result = kf_source_beside(source, ".aux.xml", true, &aux, error);
    if (result == KARST_OK && aux.name) result = kf_source_text(&aux, &xml, error);
    if (result == KARST_OK && (strstr(xml.begin, "<SRS") || strstr(xml.begin, "<Scale") ||
                               strstr(xml.begin, "<Offset") || strstr(xml.begin, "<UnitType")))
        result = kf_gdal_read_aux(&aux, kf_trim(xml).begin, *map, error);
    kf_source_close(&aux);
    return result;
}

static karst_result read_format(kf_source *source, karst_heightmap **map, karst_error *error) {
    if (source->size == 0) return KF_FAIL(error, KARST_ERR_DAMAGED, "%s is empty", source->name);
    uint8_t head[HEAD_BYTES + 1] = {0};
    const size_t length = source->size < HEAD_BYTES ? (size_t)source->size : HEAD_BYTES;
    KF_TRY(kf_source_read(source, 0, head, length, error));
    const karst_read_def *def = source->def;
    const bool laid_out = def->width || def->height || def->depth;
    const bool said_raw = laid_out || kf_raw_extension_depth(source->name) >= 0;
    const bool hgt = is_hgt(source), text = is_text(head, length, said_raw || hgt);

    const signature *known = signatures;
    while (known < signatures + KF_COUNT(signatures) &&
           memcmp(head + known->offset, known->bytes, known->length) != 0)
        known++;
    const bool has_signature = known < signatures + KF_COUNT(signatures);
    if (has_signature && known->refusal && !said_raw)
        return KF_FAIL(error, KARST_ERR_UNSUPPORTED, "%s is %s", source->name, known->refusal);
    kf_reader *read = has_signature ? known->read : is_pnm(head, length) ? kf_read_pnm : NULL;

    const kf_gdal_format *format = read ? NULL : kf_gdal_format_of(source->name, head, said_raw);
    if (!read && !format && !laid_out && !hgt)
        KF_TRY(kf_gdal_format_by_header(source, text, &format, error));
    if (format) return kf_gdal_read(source, format, map, error);

    // What is read piece by piece has no limit of length.
    if (!kf_must_stream(source, (double)source->size))
        KF_TRY(kf_check_length(source->name, source->size, error));
    if (!read) read = text ? read_text : hgt ? kf_read_hgt : kf_read_raw;
    return read(source, map, error);
}

static karst_result read_and_close(kf_source *source, karst_heightmap **map, karst_error *error) {
    karst_result result = read_format(source, map, error);
    if (result == KARST_OK && !source->unpack) result = kf_settle_units(source, *map, error);
    kf_source_close(source);
    return result;
}

static karst_result read_zip(kf_source *source, karst_heightmap **map, karst_error *error) {
    if (source->archive)
        return KF_FAIL(error, KARST_ERR_UNSUPPORTED, "%s is an archive in an archive; unpack it",
                       source->name);
    kf_source member;
    KF_TRY(kf_gdal_open_zip(source, rank_member, &member, error));
    return read_and_close(&member, map, error);
}

karst_result kf_read_unfinished(kf_source source, karst_heightmap **map, karst_error *error) {
    if (source.name && (strstr(source.name, "://") || strncmp(source.name, "/vsi", 4) == 0) &&
        karst_input_open(source.context, source.name, &source.input, NULL) != KARST_OK)
        return KF_FAIL(error, KARST_ERR_IO,
                       "cannot open %s: only local files are read, and never a URL", source.name);
    if (!source.input) KF_TRY(karst_input_open(source.context, source.name, &source.input, error));
    source.size = karst_input_size(source.input);
    return read_and_close(&source, map, error);
}

karst_result kf_read_def_open(karst_read_def *full, const karst_read_def *def, karst_error *error) {
    *full = karst_read_def_default();
    KF_TRY(karst_def_read(full, sizeof *full, def, error));
    KF_TRY(karst_params_check(karst_read_params(), full, error));
    if (full->window.width && full->bounds[0] < full->bounds[2])
        return KF_FAIL(error, KARST_ERR_ARGUMENT, "`window` and `bounds` do not go together");
    if (full->band && !full->band[0]) full->band = NULL;
    if (!full->context) return karst_context_create(NULL, &full->context, error);
    karst_context_retain(full->context);
    return KARST_OK;
}

karst_result kf_read_end(const karst_read_def *full, karst_heightmap *made, karst_result result,
                         karst_heightmap **map, karst_error *error) {
    if (result == KARST_OK) result = kf_map_finish(made, full, error);
    if (result == KARST_OK) result = kf_progress(full->progress, "Reading", 1, error);
    if (result == KARST_OK)
        *map = made;
    else
        karst_heightmap_destroy(made);
    karst_context_release(full->context);
    return result;
}

// Reads a rectangle of a file again, into a stored map that starts at `origin` of the file.
static karst_result store_window(kf_source source, karst_rect window, karst_rect origin,
                                 karst_heightmap *map, karst_error *error) {
    karst_read_def def = *source.def;
    def.window = window;
    memset(def.bounds, 0, sizeof def.bounds);
    source.def = &def;
    karst_heightmap *read = NULL, piece = {0};
    karst_result result = kf_read_unfinished(source, &read, error);
    if (result == KARST_OK &&
        (!read->windowed || (read->storage == KF_RGB) != (map->storage == KF_RGB)))
        result = KF_FAIL(error, KARST_ERR_IO, "%s changed while it was read", source.name);
    window.x -= origin.x;
    window.z -= origin.z;
    if (result == KARST_OK) result = kf_map_piece(map, window, &piece, error);
    for (size_t i = 0; result == KARST_OK && i < kf_area(window.width, window.height); i++)
        kf_map_set(&piece, i, kf_map_at(read, i));
    if (result == KARST_OK) result = kf_map_put_piece(map, &piece, window.x, window.z, error);
    karst_context_free(map->context, piece.values);
    karst_heightmap_destroy(read);
    return result;
}

// For a file that was only described, since its values are too many.
static karst_result read_in_pieces(const karst_read_def *def, const char *name,
                                   karst_heightmap **map, karst_error *error) {
    const kf_source source = {.context = def->context, .def = def, .name = name, .quiet = true};
    karst_rect w;
    KF_TRY(kf_take_window(def, *map, &w, error));
    if (!kf_is_too_many(def->memory_bytes, (double)w.width * w.height, sizeof(float))) {
        karst_heightmap_destroy(*map);
        *map = NULL;
        return kf_read_unfinished(source, map, error);
    }
    if ((*map)->storage == KF_U16) (*map)->storage = KF_F32; // Any piece may have voids.
    KF_TRY(kf_map_store(*map, def->scratch_path, error));
    const int32_t rows = kf_rows_a_piece(def->memory_bytes, kf_min(w.width, WIDEST_PIECE));
    for (int32_t z = 0; z < w.height; z += rows) {
        KF_TRY(kf_progress(def->progress, "Reading", (double)z / w.height, error));
        for (int32_t x = 0; x < w.width; x += WIDEST_PIECE) {
            const karst_rect window = {w.x + x, w.z + z, kf_min(WIDEST_PIECE, w.width - x),
                                       kf_min(rows, w.height - z)};
            KF_TRY(store_window(source, window, w, *map, error));
        }
    }
    return KARST_OK;
}

// Reads the file at `name`, unless its `data` is given.
static karst_result read_whole(const char *name, const void *data, size_t bytes,
                               const karst_read_def *def, karst_heightmap **map,
                               karst_error *error) {
    *map = NULL;
    karst_read_def full;
    KF_TRY(kf_read_def_open(&full, def, error));
    kf_source source = {.context = full.context,
                        .def = &full,
                        .name = name,
                        .size = bytes,
                        .bytes = data,
                        .may_store = !data};
    karst_heightmap *made = NULL;
    karst_result result = kf_progress(full.progress, "Reading", 0, error);
    if (result == KARST_OK)
        result =
            data ? read_and_close(&source, &made, error) : kf_read_unfinished(source, &made, error);
    if (result == KARST_OK && !made->values && !made->stored)
        result = read_in_pieces(&full, name, &made, error);
    return kf_read_end(&full, made, result, map, error);
}

karst_result karst_heightmap_read(const char *path, const karst_read_def *def,
                                  karst_heightmap **map, karst_error *error) {
    return read_whole(path, NULL, 0, def, map, error);
}

karst_result karst_heightmap_read_memory(const void *data, size_t bytes, const char *name,
                                         const karst_read_def *def, karst_heightmap **map,
                                         karst_error *error) {
    return read_whole(name ? name : "the heightmap", data ? data : "", data ? bytes : 0, def, map,
                      error);
}
