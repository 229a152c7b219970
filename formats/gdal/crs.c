// crs.c: coordinate systems: their units, their planet, and their scale on the ground.
#include <stdio.h>
#include <string.h>

#include "gdal/library.h"
#include "read/text.h"
#include "read/units.h"

#define DEGREE 0.017453292519943295

// Grids for surveying, such as UTM, are this true to the ground and keep their round cells.
#define TRUE_ENOUGH 0.005

double kf_gdal_unit_named(const char *name) {
    static const struct {
        const char *names;
        double metres;
    } units[] = {
        {"m|metre|meter|metres|meters", 1},
        {"km|kilometre|kilometer|kilometres|kilometers", 1000},
        {"dm|decimetre|decimeter|decimetres|decimeters", 0.1},
        {"cm|centimetre|centimeter|centimetres|centimeters", 0.01},
        {"mm|millimetre|millimeter|millimetres|millimeters", 0.001},
        {"ft|foot|feet|international foot|international feet|foot_intl", KF_FOOT_M},
        {"sft|ftus|us-ft|us ft|foot_us|us survey foot|us survey feet|us_survey_foot|survey foot|"
         "survey feet",
         KF_US_FOOT_M},
        {"in|inch|inches", 0.0254},
        {"yd|yard|yards", 0.9144},
        {"fath|fathom|fathoms", 1.8288}};
    for (size_t i = 0; i < KF_COUNT(units); i++)
        if (kf_is_one_of(kf_trim(kf_span_of(name)), units[i].names)) return units[i].metres;
    return 0;
}

// Only WKT is taken, never a name that GDAL would look up as a file or a URL. NULL if it is none.
static kf_srs parse_wkt(const char *wkt) {
    if (kf_gdal_crs_has_path(wkt, strchr(wkt, 0))) return NULL;
    kf_srs srs = kf_gdal.OSRNewSpatialReference(NULL);
    char *rest;
    memcpy((void *)&rest, (const void *)&wkt, sizeof rest); // GDAL only moves it along.
    kf_gdal.OSRSetAxisMappingStrategy(srs, OAMS_TRADITIONAL_GIS_ORDER);
    if (kf_gdal.OSRImportFromWkt(srs, &rest) == OGRERR_NONE) return srs;
    kf_gdal.OSRDestroySpatialReference(srs);
    return NULL;
}

karst_result kf_gdal_take_crs(kf_srs srs, karst_heightmap *map, karst_error *error) {
    // A world's heights are metres upwards, so it keeps a vertical system only if that says so.
    kf_srs kept = kf_gdal.OSRClone(srs);
    if (kf_gdal.OSRIsCompound(srs)) {
        OGRAxisOrientation way = OAO_Up;
        kf_gdal.OSRGetAxis(srs, NULL, 2, &way);
        double unit_m = map->stated_unit_m;
        const double own_m = kf_gdal.OSRGetTargetLinearUnits(srs, "VERT_CS", NULL);
        if (unit_m == 0) unit_m = own_m;
        map->stated_unit_m = way == OAO_Down ? -unit_m : unit_m;
        if (own_m != 1 || way == OAO_Down) kf_gdal.OSRDemoteTo2D(kept, NULL);
    }

    kf_crs crs = {.degrees = kf_gdal.OSRIsGeographic(srs),
                  .projected = kf_gdal.OSRIsProjected(srs)};
    crs.unit = crs.degrees
                   ? kf_gdal.OSRGetAngularUnits(srs, NULL) / DEGREE
                   : kf_gdal.OSRGetTargetLinearUnits(srs, crs.projected ? "PROJCS" : NULL, NULL);
    if (fabs(crs.unit - 1) < 1e-9) crs.unit = 1;
    if (crs.degrees || crs.projected) {
        crs.radius_m = kf_gdal.OSRGetSemiMajor(srs, NULL);
        const double squash = kf_gdal.OSRGetSemiMinor(srs, NULL) / crs.radius_m;
        crs.e2 = 1 - squash * squash;
    }
    if (crs.degrees || crs.projected || crs.unit != 1)
        kf_gdal.OSRExportToWktEx(kept, &crs.wkt, (const char *const[]){"FORMAT=WKT2_2019", NULL});
    kf_gdal.OSRDestroySpatialReference(kept);
    const bool sound = crs.unit > 0 && isfinite(crs.unit + crs.radius_m + map->stated_unit_m) &&
                       crs.e2 >= 0 && crs.e2 < 1 &&
                       (!crs.wkt || strlen(crs.wkt) <= KARST_MAX_CRS_BYTES);
    const karst_result result = sound
                                    ? kf_map_set_crs(map, crs, error)
                                    : KF_FAIL(error, KARST_ERR_DAMAGED,
                                              "the coordinate system of %s is damaged", map->name);
    kf_gdal.VSIFree(crs.wkt);
    return result;
}

// ArcInfo wrote a key and a value on each line, among them the unit of the heights.
static kf_srs parse_arc_info(const char *text, karst_heightmap *map) {
    char **lines = kf_gdal.CSLTokenizeString2(text, "\r\n", 0);
    kf_srs srs = kf_gdal.OSRNewSpatialReference(NULL);
    if (!lines || !lines[0] || kf_gdal.OSRImportFromESRI(srs, lines) != OGRERR_NONE) {
        kf_gdal.OSRDestroySpatialReference(srs);
        srs = NULL;
    }
    for (char **line = lines; srs && *line; line++)
        if (map->stated_unit_m == 0 && strlen(*line) > 6 &&
            kf_is_one_of((kf_span){*line, *line + 6}, "zunits"))
            map->stated_unit_m = kf_gdal_unit_named(*line + 6);
    kf_gdal.CSLDestroy(lines);
    return srs;
}

karst_result kf_gdal_read_prj(kf_source *prj, karst_heightmap *map, karst_error *error) {
    if (prj->size > KARST_MAX_CRS_BYTES)
        return KF_FAIL(error, KARST_ERR_LIMIT, "%s is too long for a coordinate system", prj->name);
    kf_span text;
    KF_TRY(kf_source_text(prj, &text, error));
    const char *start = kf_trim(text).begin;
    if (kf_gdal_crs_has_path(start, text.end))
        return KF_FAIL(error, KARST_ERR_UNSUPPORTED, KF_POINTS_OUTSIDE, prj->name);
    kf_gdal_call call;
    KF_TRY(kf_gdal_begin(&call, NULL, prj->name, "a coordinate system", error));
    kf_srs srs = strchr(start, '[') ? parse_wkt(start) : parse_arc_info(start, map);
    const karst_result result =
        srs ? kf_gdal_take_crs(srs, map, error)
            : KF_FAIL(error, KARST_ERR_DAMAGED, "%s %s; mend it, or give `cell_unit`", prj->name,
                      strchr(start, '[') || !strstr(start, "://")
                          ? "holds no coordinate system"
                          : "points at a URL, but only local files are read");
    kf_gdal.OSRDestroySpatialReference(srs);
    return kf_gdal_end(&call, result, error);
}

static karst_result take_aux(const kf_source *aux, const CPLXMLNode *tree, karst_heightmap *map,
                             karst_error *error) {
    const char *scale_text = kf_gdal.CPLGetXMLValue(tree, "=PAMDataset.PAMRasterBand.Scale", "1"),
               *offset_text = kf_gdal.CPLGetXMLValue(tree, "=PAMDataset.PAMRasterBand.Offset", "0");
    const double scale = kf_gdal.CPLAtof(scale_text), offset = kf_gdal.CPLAtof(offset_text);
    if (!tree || !isnormal(scale) || !isfinite(offset))
        return KF_FAIL(error, KARST_ERR_DAMAGED, "%s is cut short or damaged", aux->name);
    map->info.unit_m = scale;
    map->info.base_m = offset;
    map->stated_unit_m =
        kf_gdal_unit_named(kf_gdal.CPLGetXMLValue(tree, "=PAMDataset.PAMRasterBand.UnitType", ""));
    const char *wkt = kf_gdal.CPLGetXMLValue(tree, "=PAMDataset.SRS", "");
    if (!*wkt || !map->has_cells || aux->def->cell_unit) return KARST_OK;
    kf_srs srs = parse_wkt(wkt);
    const karst_result result =
        srs ? kf_gdal_take_crs(srs, map, error)
            : KF_FAIL(
                  error, KARST_ERR_DAMAGED,
                  "%s holds no coordinate system that can be read; mend it, or give `cell_unit`",
                  aux->name);
    kf_gdal.OSRDestroySpatialReference(srs);
    return result;
}

karst_result kf_gdal_read_aux(const kf_source *aux, const char *xml, karst_heightmap *map,
                              karst_error *error) {
    kf_gdal_call call;
    KF_TRY(kf_gdal_begin(&call, NULL, aux->name, "this sidecar", error));
    CPLXMLNode *tree = kf_gdal.CPLParseXMLString(xml);
    const karst_result result = take_aux(aux, tree, map, error);
    kf_gdal.CPLDestroyXMLNode(tree);
    return kf_gdal_end(&call, result, error);
}

karst_result kf_gdal_same_crs(const karst_heightmap *a, const karst_heightmap *b, bool *same,
                              karst_error *error) {
    static const char *const loosely[] = {"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES",
                                          "CRITERION=EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS", NULL};
    kf_gdal_call call;
    KF_TRY(kf_gdal_begin(&call, NULL, a->name, "a coordinate system", error));
    kf_srs both[2] = {parse_wkt(a->crs.wkt), parse_wkt(b->crs.wkt)};
    for (int i = 0; i < 2; i++)
        if (both[i]) kf_gdal.OSRDemoteTo2D(both[i], NULL);
    *same = both[0] && both[1] && kf_gdal.OSRIsSameEx(both[0], both[1], loosely);
    for (int i = 0; i < 2; i++) kf_gdal.OSRDestroySpatialReference(both[i]);
    return kf_gdal_end(&call, KARST_OK, error);
}

// Turns the map's coordinates into points in space on its ellipsoid. False if one is off the globe.
static bool unproject(const kf_crs *crs, double x[4], double y[4], double points[4][3]) {
    kf_srs plane = parse_wkt(crs->wkt);
    if (!plane) return false;
    kf_gdal.OSRDemoteTo2D(plane, NULL);
    kf_srs globe = kf_gdal.OSRCloneGeogCS(plane);
    if (globe) kf_gdal.OSRSetAxisMappingStrategy(globe, OAMS_TRADITIONAL_GIS_ORDER);
    OGRCoordinateTransformationH inverse =
        globe ? kf_gdal.OCTNewCoordinateTransformation(plane, globe) : NULL;
    const bool done = inverse && kf_gdal.OCTTransform(inverse, 4, x, y, NULL);
    for (int i = 0; done && i < 4; i++) {
        const double radians = kf_gdal.OSRGetAngularUnits(globe, NULL);
        const double longitude = x[i] * radians, latitude = y[i] * radians;
        const double normal_m = crs->radius_m / sqrt(1 - crs->e2 * sin(latitude) * sin(latitude));
        points[i][0] = normal_m * cos(latitude) * cos(longitude);
        points[i][1] = normal_m * cos(latitude) * sin(longitude);
        points[i][2] = normal_m * (1 - crs->e2) * sin(latitude);
    }
    if (inverse) kf_gdal.OCTDestroyCoordinateTransformation(inverse);
    kf_gdal.OSRDestroySpatialReference(globe);
    kf_gdal.OSRDestroySpatialReference(plane);
    return done;
}

// Measures a short step along a row and one along a column, each across the middle of the map.
karst_result kf_gdal_measure_on_ground(karst_heightmap *map, karst_error *error) {
    const double step_m = 200, *g = map->grid;
    double *spacing[2] = {&map->info.spacing_x_m, &map->info.spacing_z_m};
    double x[4], y[4], points[4][3], scales[2] = {1, 1};
    for (int i = 0; i < 4; i++) {
        double at[2] = {(map->info.width - 1) / 2.0, (map->info.height - 1) / 2.0};
        at[i / 2] += (i % 2 - 0.5) * step_m / *spacing[i / 2];
        x[i] = g[0] + g[1] * at[0] + g[2] * at[1];
        y[i] = g[3] + g[4] * at[0] + g[5] * at[1];
    }
    kf_gdal_call call;
    KF_TRY(kf_gdal_begin(&call, NULL, map->name, "a projection", error));
    const bool known = unproject(&map->crs, x, y, points);
    KF_TRY(kf_gdal_end(&call, KARST_OK, error));

    // Rounding hides the last bits of libm and PROJ, since the spacing is stored.
    for (size_t axis = 0; known && axis < 2; axis++) {
        const double *a = points[2 * axis], *b = points[2 * axis + 1];
        const double ground_m = hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
        scales[axis] = floor(ground_m / step_m * 1e5 + 0.5) / 1e5;
    }
    if (!(scales[0] > 0 && scales[1] > 0 && isfinite(scales[0] + scales[1])) ||
        fmax(fabs(scales[0] - 1), fabs(scales[1] - 1)) <= TRUE_ENOUGH)
        return KARST_OK;
    karst_context_note(map->context,
                       "the projection of %s stretches the ground: its cells of %.6g by %.6g m "
                       "cover %.6g by %.6g m at its middle",
                       map->name, *spacing[0], *spacing[1], *spacing[0] * scales[0],
                       *spacing[1] * scales[1]);
    *spacing[0] *= scales[0];
    *spacing[1] *= scales[1];
    return KARST_OK;
}

karst_result kf_gdal_sample_geotiff(karst_context *context, const char *path, const char *crs,
                                    uint8_t **bytes, size_t *size, karst_error *error) {
    kf_gdal_call call;
    karst_error absent;
    *bytes = NULL;
    if (kf_gdal_begin(&call, NULL, path, "its coordinate system", &absent) != KARST_OK) {
        karst_context_note(context, "%s, so it has only its coordinates", absent.message);
        return KARST_OK;
    }
    char name[64], sidecar[80];
    snprintf(name, sizeof name, "/vsimem/karst%p.tif", (void *)&call);
    snprintf(sidecar, sizeof sidecar, "%s.aux.xml", name);
    kf_srs srs = parse_wkt(crs);
    GDALDriverH driver = kf_gdal.GDALGetDriverByName("GTiff");
    GDALDatasetH sample =
        srs && driver ? kf_gdal.GDALCreate(driver, name, 1, 1, 1, GDT_Float32, NULL) : NULL;
    if (sample) {
        kf_gdal.GDALSetSpatialRef(sample, srs);
        kf_gdal.GDALReleaseDataset(sample);
    }
    kf_gdal.OSRDestroySpatialReference(srs);

    // What GeoTIFF's keys cannot say, GDAL puts in a sidecar.
    const bool said = kf_gdal.VSIUnlink(sidecar) != 0 && sample;
    vsi_l_offset length = 0;
    const GByte *made = said ? kf_gdal.VSIGetMemFileBuffer(name, &length, FALSE) : NULL;
    *size = (size_t)length;
    *bytes = made ? karst_context_allocate(context, *size, 1) : NULL;
    if (*bytes) memcpy(*bytes, made, *size);
    kf_gdal.VSIUnlink(name);
    if (!made)
        karst_context_note(context, "%s has its coordinates, but GeoTIFF cannot name their system",
                           path);
    return kf_gdal_end(&call, made && !*bytes ? KF_NO_MEMORY(error) : KARST_OK, error);
}
