// query.c: reads the water of a snapshot, without allocating.
#include "field/field.h"
#include "land/surface.h"
#include "water/sea.h"

void karst_snapshot_water_settings(const karst_snapshot *snapshot, karst_water_def *def) {
    const ks_water_grid grid = ks_water_grid_of(snapshot);
    const karst_water_def full = ks_water_def_of(&grid.settings);
    ks_struct_write(def, &full, sizeof full);
}

static bool take_first(void *user, ks_key key, const ks_block *block) {
    (void)block;
    *(ks_key *)user = key;
    return false;
}

int32_t karst_snapshot_next_source(const karst_snapshot *snapshot, int32_t id) {
    ks_key key = {0, 0, 0};
    ks_tree_visit(snapshot->trees[KS_WATER_SETTINGS],
                  ks_source_keys(ks_clamp(id, 0, KS_MAX_SOURCE) + 1), take_first, &key);
    return key.x;
}

bool karst_snapshot_source(const karst_snapshot *snapshot, int32_t id, karst_source_def *def) {
    if (id < 1 || id > KS_MAX_SOURCE) return false;
    const ks_block *block = ks_get(snapshot, KS_WATER_SETTINGS, (ks_key){id, KS_RECORD_SOURCE, 0});
    if (!block) return false;
    const karst_source_def full = ks_source_def_of(ks_block_data(block));
    ks_struct_write(def, &full, sizeof full);
    return true;
}

// The mean of the flows through a span's two sides along one axis, in units a step.
static double flow_along(const karst_snapshot *snapshot, ks_key key, const ks_water_tile *tile,
                         int32_t air, int32_t side) {
    const int32_t column = ks_airs_of(tile)[air].column;
    int64_t sum = 0;
    const uint16_t *first = &tile->first_pipe[2 * column + side];
    for (int32_t i = first[0]; i < first[1]; i++)
        if (ks_pipes_of(tile)[i].from == air) sum += ks_pipes_of(tile)[i].flow;
    const ks_water_tile *behind = ks_column_on_edge(column, side ^ 2)
                                      ? ks_water_tile_at(snapshot, ks_key_beside(key, side ^ 2))
                                      : tile;
    if (behind) {
        first = &behind->first_pipe[2 * ks_column_beside(column, side ^ 2) + side];
        for (int32_t i = first[0]; i < first[1]; i++)
            if (ks_pipe_end(tile, column, ks_pipes_of(behind) + i) == air)
                sum += ks_pipes_of(behind)[i].flow;
    }
    return (double)sum / 2.0;
}

static bool is_solid(const karst_snapshot *snapshot, karst_point point) {
    const ks_field field = ks_field_of(snapshot);
    return ks_field_is_solid(&field, point);
}

// Where no tile is stored, no volume edit is near the sea's bed.
static bool open_sea_under(const ks_water_grid *grid, karst_point point, karst_water_sample *sample,
                           double *top_m) {
    if (!grid->settings.sea) return false;
    const double bed = ks_surface_height(grid->snapshot, point.x, point.z);
    if (point.y < bed || !ks_sea_covers(grid, point.x, point.z, bed)) return false;
    *top_m = sample->level_m = ks_units_m(grid->sea_level);
    sample->depth_m = *top_m - bed;
    sample->sea = true;
    return true;
}

static bool water_under(const karst_snapshot *snapshot, karst_point point,
                        karst_water_sample *sample, double *top_m) {
    if (!snapshot->trees[KS_WATER_SETTINGS]) return false;
    const ks_water_grid grid = ks_water_grid_of(snapshot);
    ks_key column;
    if (!ks_column_at(&grid, point, &column)) return false;
    const ks_key key = ks_tile_of_column(column.x, column.z);
    const ks_water_tile *tile = ks_water_tile_at(snapshot, key);
    if (!tile) return open_sea_under(&grid, point, sample, top_m);

    // On a slope, the ground at the point may lie below the floor at the column's centre.
    const int64_t y = ks_m_units(point.y);
    const int32_t index =
        ks_air_holding(tile, ks_column_index(column.x, column.z), y, ks_m_units(grid.column_m));
    if (index < 0) return false;
    const ks_air *air = ks_airs_of(tile) + index;
    const int64_t bottom = ks_marks_units(air->floor), top = ks_air_top(air, grid.sea_level);
    if (top - bottom < KS_FILM || (y < bottom && is_solid(snapshot, point))) return false;
    const double to_speed = grid.column_m * KARST_WATER_STEPS_PER_SECOND / (double)(top - bottom);
    *top_m = ks_units_m(top);
    sample->level_m = ks_units_m(ks_air_head(air, grid.sea_level));
    sample->depth_m = *top_m - ks_fmax(ks_units_m(bottom), grid.layout->floor);
    sample->velocity.x = flow_along(snapshot, key, tile, index, KS_EAST) * to_speed;
    sample->velocity.z = flow_along(snapshot, key, tile, index, KS_SOUTH) * to_speed;
    sample->sea = air->kind == KS_AIR_SEA;
    return true;
}

static bool find_water(const karst_snapshot *snapshot, karst_point point, bool from_above,
                       karst_water_sample *sample) {
    karst_water_sample full = {.size = sizeof full};
    double top_m;
    if (!water_under(snapshot, point, &full, &top_m) || (!from_above && point.y > top_m))
        return false;
    if (sample) ks_struct_write(sample, &full, sizeof full);
    return true;
}

bool karst_snapshot_water_at(const karst_snapshot *snapshot, karst_point point,
                             karst_water_sample *sample) {
    return find_water(snapshot, point, false, sample);
}

bool karst_snapshot_water_under(const karst_snapshot *snapshot, karst_point point,
                                karst_water_sample *sample) {
    return find_water(snapshot, point, true, sample);
}

_Static_assert(KS_MAX_AIRS <= KARST_MAX_WATER_LAYERS, "every span can be a layer");

size_t karst_snapshot_water_layers(const karst_snapshot *snapshot, double x, double z,
                                   karst_water_layer layers[KARST_MAX_WATER_LAYERS]) {
    if (!snapshot->trees[KS_WATER_SETTINGS]) return 0;
    const ks_water_grid grid = ks_water_grid_of(snapshot);
    const karst_point above = {x, HUGE_VAL, z};
    ks_key column;
    if (!ks_column_at(&grid, above, &column)) return 0;
    const ks_water_tile *tile = ks_water_tile_at(snapshot, ks_tile_of_column(column.x, column.z));
    if (!tile) {
        karst_water_sample sea;
        double top_m;
        if (!open_sea_under(&grid, above, &sea, &top_m)) return 0;
        layers[0] = (karst_water_layer){top_m - sea.depth_m, top_m, false, true};
        return 1;
    }
    size_t count = 0;
    const uint16_t *first = &tile->first_air[ks_column_index(column.x, column.z)];
    for (const ks_air *air = ks_airs_of(tile) + first[0]; air < ks_airs_of(tile) + first[1];
         air++) {
        const int64_t bottom = ks_marks_units(air->floor), top = ks_air_top(air, grid.sea_level);
        if (top - bottom >= KS_FILM)
            layers[count++] = (karst_water_layer){ks_fmax(ks_units_m(bottom), grid.layout->floor),
                                                  ks_units_m(top), !ks_air_has_headroom(air),
                                                  air->kind == KS_AIR_SEA};
    }
    return count;
}

typedef struct measuring {
    ks_span columns;
    int64_t low, high;
    uint64_t volume;
} measuring;

static bool measure_tile(void *user, ks_key key, const ks_block *block) {
    measuring *m = user;
    const ks_water_tile *tile = ks_block_data(block);
    for (int32_t i = 0; i < ks_air_count(tile); i++) {
        const ks_air *air = ks_airs_of(tile) + i;
        const ks_key column = {key.x * KS_WATER_EDGE + (air->column & 7), 0,
                               key.z * KS_WATER_EDGE + (air->column >> 3)};
        if (ks_span_holds(m->columns, column))
            m->volume += (uint64_t)ks_air_volume_between(air, m->low, m->high);
    }
    return true;
}

double karst_snapshot_water_volume(const karst_snapshot *snapshot, karst_box box) {
    if (ks_box_empty(box)) return 0.0;
    const ks_water_grid grid = ks_water_grid_of(snapshot);
    measuring m = {ks_columns_in(&grid, box), ks_m_units(box.min.y), ks_m_units(box.max.y), 0};
    ks_tree_visit(snapshot->trees[KS_WATER], ks_span_shift(m.columns, KS_WATER_SHIFT), measure_tile,
                  &m);
    return (double)m.volume * grid.unit_m3;
}

void karst_snapshot_water_ledger(const karst_snapshot *snapshot, karst_water_ledger *ledger) {
    const ks_water_books books = ks_water_books_of(snapshot);
    const double unit = ks_water_grid_of(snapshot).unit_m3;
    double m3[KS_ACCOUNTS];
    for (int32_t i = 0; i < KS_ACCOUNTS; i++) m3[i] = (double)books.accounts[i] * unit;
    const ks_block *awake = ks_get(snapshot, KS_WATER_SETTINGS, ks_record_key(KS_RECORD_AWAKE));
    const karst_water_ledger full = {
        .size = sizeof full,
        .unit_m3 = unit,
        .held_m3 = (double)ks_water_books_balance(&books) * unit,
        .poured_m3 = m3[KS_POURED],
        .springs_m3 = m3[KS_SPRUNG],
        .from_sea_m3 = m3[KS_FROM_SEA],
        .removed_m3 = m3[KS_REMOVED],
        .drains_m3 = m3[KS_DRAINED],
        .to_sea_m3 = m3[KS_TO_SEA],
        .escaped_m3 = m3[KS_ESCAPED],
        .displaced_m3 = m3[KS_DISPLACED],
        .awake_columns = awake ? awake->size / sizeof(ks_awake) * KS_WATER_COLUMNS : 0};
    ks_struct_write(ledger, &full, sizeof full);
}
