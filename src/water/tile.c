// tile.c: reads tiles of water, and checks those that come from a file.
#include "water/tile.h"

#include <string.h>

_Static_assert(sizeof(ks_water_tile) == 400 && sizeof(ks_air) == 40 && sizeof(ks_pipe) == 16,
               "a stored tile has no padding");

int32_t ks_air_holding(const ks_water_tile *tile, int32_t column, int64_t y, int64_t reach) {
    const ks_air *airs = ks_airs_of(tile);
    for (int32_t i = tile->first_air[column]; i < tile->first_air[column + 1]; i++)
        if (ks_marks_units(airs[i].ceiling) >= y)
            return ks_marks_units(airs[i].floor) <= y + reach ? i : -1;
    return -1;
}

int64_t ks_air_volume_between(const ks_air *air, int64_t low, int64_t high) {
    if (!air->volume) return 0;
    const int64_t bottom = ks_marks_units(air->floor), top = ks_air_top(air, 0);
    const int64_t between = ks_max64(0, ks_min64(top, high) - ks_max64(bottom, low));
    return between + (low < top && top <= high ? air->volume - (top - bottom) : 0);
}

int64_t ks_water_tile_volume(const ks_water_tile *tile) {
    int64_t volume = 0;
    for (int32_t i = 0; i < ks_air_count(tile); i++) volume += ks_airs_of(tile)[i].volume;
    return volume;
}

bool ks_water_tiles_alike(const ks_water_tile *a, const ks_water_tile *b) {
    if (memcmp(a, b, sizeof *a) != 0) return false;
    for (int32_t i = 0; i < ks_air_count(a); i++) {
        const ks_air *p = ks_airs_of(a) + i, *q = ks_airs_of(b) + i;
        if (p->floor != q->floor || p->ceiling != q->ceiling || p->kind != q->kind ||
            p->pipes != q->pipes)
            return false;
    }
    for (int32_t i = 0; i < ks_pipe_count(a); i++) {
        const ks_pipe *p = ks_pipes_of(a) + i, *q = ks_pipes_of(b) + i;
        if (p->sill != q->sill || p->lintel != q->lintel || p->from != q->from || p->to != q->to)
            return false;
    }
    return true;
}

static bool starts_valid(const uint16_t *first, int32_t count, int32_t most) {
    for (int32_t i = 0; i < count; i++)
        if (first[i + 1] < first[i] || first[i + 1] - first[i] > most) return false;
    return first[0] == 0;
}

static bool within(int64_t value, int64_t limit) {
    return value >= -limit && value <= limit;
}

static bool air_valid(const ks_air *air, int32_t column, int32_t above) {
    return air->column == column && air->floor >= above && air->floor < air->ceiling &&
           air->ceiling <= KS_SKY && air->kind <= KS_AIR_VOID && air->pipes <= 4 * KS_MAX_PIPES &&
           air->volume >= 0 && air->volume <= (air->kind ? 0 : KS_MAX_VOLUME) &&
           air->pressure >= 0 && air->pressure <= (air->kind ? 0 : KS_MAX_PRESSURE) &&
           within(air->last_head, KS_MAX_HEAD) && within(air->noticed_head, KS_MAX_HEAD);
}

// Where a pipe ends may lie in another tile, so that is checked at each use.
static bool pipe_valid(const ks_water_tile *tile, const ks_pipe *pipe, int32_t column,
                       int32_t side) {
    if (pipe->from < tile->first_air[column] || pipe->from >= tile->first_air[column + 1])
        return false;
    const ks_air *from = ks_airs_of(tile) + pipe->from;
    return pipe->side == side && pipe->to < KS_MAX_AIRS && pipe->sill >= from->floor &&
           pipe->sill < pipe->lintel && pipe->lintel <= from->ceiling &&
           within(pipe->flow, KS_MAX_FLOW);
}

bool ks_water_tile_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    (void)snapshot;
    if (key.y || !within(key.x, KS_WATER_FAR_TILE) || !within(key.z, KS_WATER_FAR_TILE) ||
        block->size < sizeof(ks_water_tile))
        return false;
    const ks_water_tile *tile = ks_block_data(block);
    if (tile->coast > 1 || !starts_valid(tile->first_air, KS_WATER_COLUMNS, KS_MAX_AIRS) ||
        !starts_valid(tile->first_pipe, 2 * KS_WATER_COLUMNS, KS_MAX_PIPES) ||
        block->size != sizeof *tile + (size_t)ks_air_count(tile) * sizeof(ks_air) +
                           (size_t)ks_pipe_count(tile) * sizeof(ks_pipe))
        return false;
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++) {
        int32_t above = -KS_SKY;
        for (int32_t i = tile->first_air[column]; i < tile->first_air[column + 1]; i++) {
            if (!air_valid(ks_airs_of(tile) + i, column, above)) return false;
            above = ks_airs_of(tile)[i].ceiling;
        }
    }
    for (int32_t run = 0; run < 2 * KS_WATER_COLUMNS; run++)
        for (int32_t i = tile->first_pipe[run]; i < tile->first_pipe[run + 1]; i++)
            if (!pipe_valid(tile, ks_pipes_of(tile) + i, run >> 1, run & 1)) return false;
    return true;
}
