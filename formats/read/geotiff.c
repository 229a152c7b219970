// geotiff.c: reads GeoTIFF's and GDAL's tags. libtiff keeps tags that it does not know as arrays,
// so no global tag extender is needed, and one that the host has set does no harm.
#include "read/geotiff.h"

#include <string.h>

#include "read/text.h"

enum { KEY_MODEL = 1024, KEY_PROJECTION = 3072, KEY_LINEAR_UNIT = 3076, KEY_VERTICAL_UNIT = 4099 };
enum { MODEL_GEOGRAPHIC = 2, UNIT_FOOT = 9002, UNIT_SURVEY_FOOT = 9003, WEB_MERCATOR = 3857 };

// Gives the number of items: 0 if the tag is absent or has another type.
static size_t get_array(TIFF *tiff, uint32_t tag, TIFFDataType type, void **items) {
    const TIFFField *field = TIFFFindField(tiff, tag, TIFF_ANY);
    *items = NULL;
    if (!field || TIFFFieldDataType(field) != type) return 0;
    if (!TIFFFieldPassCount(field))
        return type == TIFF_ASCII && TIFFGetField(tiff, tag, items) && *items ? strlen(*items) : 0;
    if (TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
        uint32_t count = 0;
        return TIFFGetField(tiff, tag, &count, items) && *items ? count : 0;
    }
    uint16_t count = 0;
    return TIFFGetField(tiff, tag, &count, items) && *items ? count : 0;
}

static kf_span get_text(TIFF *tiff, uint32_t tag) {
    void *text;
    const size_t length = get_array(tiff, tag, TIFF_ASCII, &text);
    if (!length) return kf_span_of("");
    const char *end = memchr(text, 0, length);
    return (kf_span){text, end ? end : (const char *)text + length};
}

static uint16_t get_key(TIFF *tiff, uint16_t key) {
    void *items;
    const size_t count = get_array(tiff, KF_TAG_GEO_KEYS, TIFF_SHORT, &items);
    const uint16_t *keys = items;
    for (size_t i = 4; i + 4 <= count; i += 4)
        if (keys[i] == key && keys[i + 1] == 0) return keys[i + 3];
    return 0;
}

bool kf_geotiff_nodata(TIFF *tiff, double *nodata) {
    return kf_parse_number(kf_trim(get_text(tiff, KF_TAG_NODATA)), &(kf_marks){0}, nodata);
}

// The text of the first item in GDAL's XML whose opening tag ends with `ending`.
static kf_span get_item(TIFF *tiff, const char *ending) {
    const kf_span xml = get_text(tiff, KF_TAG_GDAL_METADATA);
    const size_t length = strlen(ending);
    for (const char *at = xml.begin; (size_t)(xml.end - at) > length; at++) {
        if (memcmp(at, ending, length) != 0) continue;
        const char *end = memchr(at + length, '<', (size_t)(xml.end - at) - length);
        if (end) return kf_trim((kf_span){at + length, end});
    }
    return kf_span_of("");
}

static bool is_feet(uint16_t unit) {
    return unit == UNIT_FOOT || unit == UNIT_SURVEY_FOOT;
}

static void read_vertical_unit(const kf_source *source, TIFF *tiff, karst_heightmap *map) {
    const uint16_t unit = get_key(tiff, KEY_VERTICAL_UNIT);
    const kf_span named = get_item(tiff, "role=\"unittype\">");
    const bool stated = unit || named.begin < named.end;
    const bool feet = stated ? is_feet(unit) || kf_is_one_of(named, "ft|foot|feet|us survey foot")
                             : is_feet(get_key(tiff, KEY_LINEAR_UNIT));
    double number;
    if (kf_parse_number(get_item(tiff, "role=\"scale\">"), &(kf_marks){0}, &number) && number > 0)
        map->unit_m = number;
    if (kf_parse_number(get_item(tiff, "role=\"offset\">"), &(kf_marks){0}, &number))
        map->base_m = number;
    if (map->unit_m != 1 || map->base_m != 0)
        KF_NOTE(source, "%s asks for its numbers to be multiplied by %.9g and moved by %.9g",
                source->name, map->unit_m, map->base_m);
    if (!feet) return;
    map->unit_m *= 0.3048;
    map->base_m *= 0.3048;
    KF_NOTE(source, "the heights of %s are in feet%s, and import turns them into metres",
            source->name, stated ? "" : " if they follow its cells");
}

bool kf_geotiff_place(const kf_source *source, TIFF *tiff, karst_heightmap *map) {
    void *items;
    double east, south, west = 0, top = 0; // The steps of a column and a row, and the first corner.
    if (get_array(tiff, KF_TAG_PIXEL_SCALE, TIFF_DOUBLE, &items) >= 2) {
        east = ((const double *)items)[0];
        south = ((const double *)items)[1];
        if (get_array(tiff, KF_TAG_TIE_POINTS, TIFF_DOUBLE, &items) >= 6) {
            const double *tie = items;
            west = tie[3] - tie[0] * east;
            top = tie[4] + tie[1] * south;
        }
    } else if (get_array(tiff, KF_TAG_TRANSFORM, TIFF_DOUBLE, &items) >= 16) {
        const double *m = items;
        east = copysign(sqrt(m[0] * m[0] + m[4] * m[4]), m[0]);
        south = copysign(sqrt(m[1] * m[1] + m[5] * m[5]), -m[5]);
        west = m[3];
        top = m[7];
    } else {
        return false;
    }
    if (!isnormal(east) || !isnormal(south) || !isfinite(west + top)) return false;

    karst_heightmap_info *info = &map->info;
    kf_flip(map->values, info->width, info->height, kf_storage_bytes(map->storage), east < 0,
            south < 0);
    kf_map_guess_cells(map, fabs(east), fabs(south), fmin(west, west + east * info->width),
                       fmin(top, top - south * info->height));
    const double middle = top - south * info->height / 2;
    map->latitude = middle;
    const uint16_t model = get_key(tiff, KEY_MODEL);
    if (model)
        info->cell_unit = model == MODEL_GEOGRAPHIC                 ? "deg"
                          : is_feet(get_key(tiff, KEY_LINEAR_UNIT)) ? "ft"
                                                                    : "m";
    info->format = "GeoTIFF";
    read_vertical_unit(source, tiff, map);
    if (get_key(tiff, KEY_PROJECTION) == WEB_MERCATOR)
        KF_NOTE(source,
                "%s is in Web Mercator, whose metres are too long: on the ground its cells are "
                "%.4g by %.4g m",
                source->name, info->cell_x / cosh(middle / 6378137),
                info->cell_y / cosh(middle / 6378137));
    return true;
}
