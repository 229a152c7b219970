// edit.c: carries out the calls that add or remove water, and those that change sources.
#include "water/edit.h"

#include "base/scope.h"
#include "water/basin.h"
#include "water/pour.h"
#include "water/river.h"

#define MAX_UNITS 0x1p55

static karst_result check_on_land(const ks_water_grid *grid, karst_point at, karst_error *error) {
    ks_key column;
    if (!ks_point_finite(at)) return KS_FAIL(error, KARST_ERR_ARGUMENT, "at is not finite");
    if (ks_column_at(grid, at, &column)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "at (%g, %g, %g) lies beyond the landscape's rim",
                   at.x, at.y, at.z);
}

static karst_result locate(ks_water *water, karst_point at, ks_place *place, karst_error *error) {
    KS_TRY(check_on_land(&water->grid, at, error));
    *place = ks_water_locate(water, at, true);
    if (place->live) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "at (%g, %g, %g) lies in the ground", at.x, at.y,
                   at.z);
}

static int64_t units_of(const ks_water *water, double volume_m3) {
    return (int64_t)ks_fmin(volume_m3 / water->grid.unit_m3 + 0.5, MAX_UNITS);
}

static karst_result finish(ks_water *water, karst_result result, int64_t moved, double *moved_m3,
                           karst_error *error) {
    *moved_m3 = (double)moved * water->grid.unit_m3;
    if (result == KARST_OK) ks_water_review_all(water);
    if (result == KARST_OK && moved) ks_rivers_meet_lakes(water);
    return ks_water_finish(water, result, error);
}

karst_result ks_water_edit_pour(karst_snapshot *draft, const ks_water_edit *edit, double *moved_m3,
                                karst_error *error) {
    ks_water water = ks_water_begin(draft);
    ks_place place;
    const karst_result result = locate(&water, edit->at, &place, error);
    const int64_t amount = units_of(&water, edit->volume_m3);
    const int64_t moved =
        result == KARST_OK ? amount - ks_water_pour(&water, &place, 1, amount) : 0;
    ks_water_book(&water, KS_POURED, moved);
    return finish(&water, result, moved, moved_m3, error);
}

karst_result ks_water_edit_pump(karst_snapshot *draft, const ks_water_edit *edit, double *moved_m3,
                                karst_error *error) {
    ks_water water = ks_water_begin(draft);
    ks_place place;
    const karst_result result = locate(&water, edit->at, &place, error);
    const int64_t moved = result == KARST_OK && edit->volume_m3 > 0.0
                              ? ks_water_pump(&water, place, units_of(&water, edit->volume_m3))
                              : 0;
    ks_water_book(&water, KS_REMOVED, moved);
    return finish(&water, result, moved, moved_m3, error);
}

karst_result ks_water_edit_clear(karst_snapshot *draft, const ks_water_edit *edit, double *moved_m3,
                                 karst_error *error) {
    ks_water water = ks_water_begin(draft);
    return finish(&water, KARST_OK, ks_water_clear(&water, edit->box), moved_m3, error);
}

// Basins.

static karst_result explain(const ks_water_grid *grid, const ks_water_edit *edit, ks_basin basin,
                            karst_error *error) {
    const double x = basin.column.x * grid->column_m, z = basin.column.z * grid->column_m;
    switch (basin.fault) {
    case KS_BASIN_HOLDS: return KARST_OK;
    case KS_BASIN_SPILLS:
        return KS_FAIL(
            error, KARST_ERR_STATE,
            "the basin does not hold a level of %g m: it spills over a lip %.2f m high at "
            "x = %g, z = %g, and runs down to the map's rim",
            edit->level_m, ks_units_m(basin.height), x, z);
    case KS_BASIN_TOO_MUCH:
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "a level of %g m takes more than the `max_volume` of %g m^3", edit->level_m,
                       edit->volume_m3);
    case KS_BASIN_TOO_WIDE:
        return KS_FAIL(error, KARST_ERR_LIMIT,
                       "a level of %g m makes too large a lake: use the sea for it", edit->level_m);
    default:
        return KS_FAIL(
            error, KARST_ERR_STATE,
            "the basin does not hold a level of %g m: it leaks %s at x = %g, z = %g", edit->level_m,
            basin.fault == KS_BASIN_LEAKS_TO_SEA ? "into the sea" : "out of the world", x, z);
    }
}

static karst_result fill(ks_water *water, const ks_water_edit *edit, int64_t *moved,
                         karst_error *error) {
    ks_place place;
    KS_TRY(locate(water, edit->at, &place, error));
    const ks_basin basin =
        ks_water_fill(water, place, ks_m_units(edit->level_m), units_of(water, edit->volume_m3));
    ks_water_book(water, KS_POURED, *moved = basin.amount);
    return explain(&water->grid, edit, basin, error);
}

karst_result ks_water_edit_fill(karst_snapshot *draft, const ks_water_edit *edit, double *moved_m3,
                                karst_error *error) {
    ks_water water = ks_water_begin(draft);
    int64_t moved = 0;
    const karst_result result = fill(&water, edit, &moved, error);
    return finish(&water, result, moved, moved_m3, error);
}

karst_result ks_water_edit_try_fill(const karst_snapshot *snapshot, const ks_water_edit *edit,
                                    double *moved_m3, karst_error *error) {
    ks_water water = ks_water_open(snapshot);
    int64_t moved = 0;
    karst_result result = fill(&water, edit, &moved, error);
    if (water.result != KARST_OK) result = KS_NO_MEMORY(error);
    result = ks_reads_check(snapshot->context, result, error);
    if (result == KARST_OK) *moved_m3 = (double)moved * water.grid.unit_m3;
    ks_water_close(&water);
    return result;
}

// Sources.

// A stream that a source lies in counts on it as it was.
static karst_result wake_stream_at(karst_snapshot *draft, const ks_water_source *source,
                                   karst_error *error) {
    if (!source) return KARST_OK;
    ks_water water = ks_water_begin(draft);
    const ks_place place = ks_water_locate(&water, source->at, false);
    if (place.live && (place.live->tile->stream || place.live->timers.rounds))
        ks_water_disturb(&water, place.live);
    return ks_water_finish(&water, KARST_OK, error);
}

static karst_result replace_source(karst_snapshot *draft, int32_t id, const ks_water_source *source,
                                   karst_error *error) {
    const ks_key key = ks_id_key(KS_RECORD_SOURCE, id);
    const ks_block *old = ks_get(draft, KS_WATER_SETTINGS, key);
    if (old && source && memcmp(ks_block_data(old), source, old->size) == 0) return KARST_OK;
    KS_TRY(wake_stream_at(draft, ks_block_data(old), error));
    KS_TRY(wake_stream_at(draft, source, error));
    const bool stored = source ? ks_put_bytes(draft, KS_WATER_SETTINGS, key, source, sizeof *source)
                               : ks_put(draft, KS_WATER_SETTINGS, key, NULL);
    return stored ? KARST_OK : KS_NO_MEMORY(error);
}

karst_result ks_water_edit_put_source(karst_snapshot *draft, const ks_water_edit *edit,
                                      double *moved_m3, karst_error *error) {
    *moved_m3 = 0.0;
    const ks_water_grid grid = ks_water_grid_of(draft);
    KS_TRY(check_on_land(&grid, edit->source.at, error));
    ks_water_books books = ks_water_books_of(draft);
    books.last_source = ks_max(books.last_source, edit->id);
    if (!ks_water_books_put(draft, &books)) return KS_NO_MEMORY(error);
    return replace_source(draft, edit->id, &edit->source, error);
}

karst_result ks_water_edit_remove_source(karst_snapshot *draft, const ks_water_edit *edit,
                                         double *moved_m3, karst_error *error) {
    *moved_m3 = 0.0;
    return replace_source(draft, edit->id, NULL, error);
}
