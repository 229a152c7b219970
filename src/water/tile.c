// tile.c: reads tiles of water, and checks those that come from a file.
#include "water/tile.h"

#include <string.h>

#define LEAST_SHARE (KS_WHOLE / 4)

_Static_assert(sizeof(ks_water_tile) == 56 && sizeof(ks_sheet) == 4224 &&
                   sizeof(ks_odd_pipe) == 16 && sizeof(ks_water_cover) == 16,
               "a stored tile has no padding");

int64_t ks_air_volume_between(const ks_air *air, int64_t low, int64_t high) {
    if (!air->volume) return 0;
    const int64_t top = ks_air_top(air);
    const int64_t under_high = high >= top ? air->volume : ks_air_room(air, high),
                  under_low = low >= top && low > air->floor ? air->volume : ks_air_room(air, low);
    return ks_max64(under_high - under_low, 0);
}

void ks_air_set(ks_water_tile *tile, int32_t air, int64_t volume, int64_t level) {
    ks_sheet *sheet = ks_sheet_of(tile, air);
    const int32_t i = air & 63;
    sheet->volume[i] = (double)volume;
    sheet->pool[i] = 0;
    sheet->part[i] = 0;
    sheet->last_head[i] = 0.0F;
    const ks_air now = ks_air_of(tile, air);
    const int64_t above = ks_air_full(&now) ? level - now.ceiling : 0;
    sheet->pressure[i] = (int32_t)ks_clamp64(above / KS_STIFFNESS, 0, KS_MAX_PRESSURE);
    sheet->shown_depth[i] = ks_units_marks(ks_air_top(&now) - now.floor + KS_UNITS_PER_MARK / 2);
    sheet->shown_velocity[0][i] = sheet->shown_velocity[1][i] = 0;
}

void ks_air_copy_water(const ks_water_tile *old, int32_t from, ks_water_tile *tile, int32_t to) {
    const ks_sheet *was = ks_sheet_of(old, from);
    ks_sheet *is = ks_sheet_of(tile, to);
    const int32_t i = from & 63;
    is->part[i] = was->part[i];
    is->pool[i] = was->pool[i];
    is->shown_depth[i] = was->shown_depth[i];
    is->shown_velocity[0][i] = was->shown_velocity[0][i];
    is->shown_velocity[1][i] = was->shown_velocity[1][i];
    is->volume[i] = was->volume[i];
    is->pressure[i] = was->pressure[i];
    is->last_head[i] = was->last_head[i];
}

int32_t ks_air_holding(const ks_water_tile *tile, int32_t column, int64_t y, int64_t reach) {
    for (int32_t rank = tile->sheets; rank-- > 0;) {
        const ks_sheet *sheet = ks_sheets_of(tile) + rank;
        if (sheet->kind[column] == KS_AIR_NONE || ks_marks_units(sheet->ceiling[column]) < y)
            continue;
        return ks_marks_units(sheet->floor[column]) <= y + reach ? rank * 64 + column : -1;
    }
    return -1;
}

int32_t ks_air_openings(const ks_water_tile *tile, int32_t air, int32_t side,
                        const ks_water_tile *other, ks_opening openings[KS_MAX_PIPES]) {
    const int32_t here = air & 63, there = ks_column_beside(here, side), axis = side & 1;
    const bool own = side < KS_WEST;
    const ks_water_tile *holder = own ? tile : other;
    int32_t count = 0;

    // Where a pipe ends may lie in another tile, so that is checked here and not with the file.
    const int32_t level_with = air - here + there;
    if (ks_air_exists(other, level_with)) {
        const ks_sheet *sheet = ks_sheet_of(holder, air);
        const int32_t i = own ? here : there, flow = sheet->flow[axis][i];
        if (sheet->sill[axis][i] < KS_SKY)
            openings[count++] = (ks_opening){level_with, sheet->sill[axis][i],
                                             sheet->lintel[axis][i], own ? flow : -flow};
    }

    const ks_odd_pipe *odd = ks_odd_pipes_of(holder);
    for (int32_t i = 0; i < holder->odd_count && count < KS_MAX_PIPES; i++) {
        const ks_odd_pipe *pipe = odd + i;
        if (own ? pipe->from != air : (pipe->from & 63) != there || pipe->to != air >> 6) continue;
        const int32_t end = own ? pipe->to * 64 + there : pipe->from;
        if (pipe->side == axis && ks_air_exists(other, end))
            openings[count++] =
                (ks_opening){end, pipe->sill, pipe->lintel, own ? pipe->flow : -pipe->flow};
    }
    return count;
}

bool ks_sheet_is_wet(const ks_sheet *sheet) {
    for (int32_t i = 0; i < KS_WATER_COLUMNS; i++)
        if (sheet->volume[i] >= KS_LEAST_TO_FLOW || sheet->pool[i] ||
            sheet->kind[i] == KS_AIR_SEA || sheet->flow[0][i] || sheet->flow[1][i])
            return true;
    return false;
}

void ks_water_tile_refresh(ks_water_tile *tile) {
    tile->wet = tile->open = tile->pooled = 0;
    for (int32_t rank = 0; rank < tile->sheets; rank++) {
        const ks_sheet *sheet = ks_sheets_of(tile) + rank;
        uint32_t open = 0, pools = 0;
        for (int32_t i = 0; i < KS_WATER_COLUMNS; i++) {
            open |= !(sheet->kind[i] | sheet->pool[i]);
            pools |= sheet->pool[i];
        }
        tile->wet |= (uint32_t)ks_sheet_is_wet(sheet) << rank;
        tile->open |= open << rank;
        tile->pooled |= (uint32_t)(pools != 0) << rank;
    }
}

int64_t ks_water_tile_volume(const ks_water_tile *tile) {
    double volume = 0.0; // Exact, since all are whole and the sum is below 2^53.
    for (int32_t rank = 0; rank < tile->sheets; rank++)
        for (int32_t i = 0; i < KS_WATER_COLUMNS; i++) volume += ks_sheets_of(tile)[rank].volume[i];
    return (int64_t)volume;
}

static bool alike_in(const ks_water_tile *a, const ks_water_tile *b, size_t first, size_t end) {
    if (memcmp(a, b, offsetof(ks_water_tile, stream)) != 0) return false;
    for (int32_t rank = 0; rank < a->sheets; rank++)
        if (memcmp((const uint8_t *)(ks_sheets_of(a) + rank) + first,
                   (const uint8_t *)(ks_sheets_of(b) + rank) + first, end - first) != 0)
            return false;
    return true;
}

bool ks_water_tiles_alike(const ks_water_tile *a, const ks_water_tile *b) {
    if (!alike_in(a, b, 0, KS_SHEET_GROUND_BYTES)) return false;
    for (int32_t i = 0; i < a->odd_count; i++) {
        const ks_odd_pipe *p = ks_odd_pipes_of(a) + i, *q = ks_odd_pipes_of(b) + i;
        if (p->sill != q->sill || p->lintel != q->lintel || p->from != q->from || p->to != q->to ||
            p->side != q->side)
            return false;
    }
    return true;
}

bool ks_water_tiles_look_alike(const ks_water_tile *a, const ks_water_tile *b) {
    return alike_in(a, b, offsetof(ks_sheet, pool), KS_SHEET_LOOK_BYTES);
}

static bool within(int64_t value, int64_t limit) {
    return value >= -limit && value <= limit;
}

static bool ground_valid(const ks_sheet *s, int32_t i, int32_t under) {
    if (s->kind[i] > KS_AIR_NONE || s->share[i] < LEAST_SHARE || s->floor[i] < -KS_SKY ||
        s->floor[i] > s->shoulder[i] || s->shoulder[i] > s->ceiling[i] || s->ceiling[i] > KS_SKY)
        return false;
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t sill = s->sill[axis][i], lintel = s->lintel[axis][i];
        const bool fits = sill == KS_SKY ? lintel == KS_SKY
                                         : s->kind[i] != KS_AIR_NONE && sill >= s->floor[i] &&
                                               sill < lintel && lintel <= s->ceiling[i];
        if (!fits || !within(s->flow[axis][i], KS_MAX_FLOW)) return false;
    }
    return s->kind[i] == KS_AIR_NONE || (s->floor[i] < s->ceiling[i] && s->ceiling[i] <= under);
}

static bool water_valid(const ks_sheet *s, int32_t i) {
    const bool free = s->kind[i] == KS_AIR_PLAIN && !s->pool[i];
    const double volume = s->volume[i];
    return volume >= 0.0 && volume <= (free ? (double)KS_MAX_VOLUME : 0.0) &&
           volume == floor(volume) && s->pressure[i] >= 0 &&
           s->pressure[i] <= (free ? KS_MAX_PRESSURE : 0) && s->last_head[i] >= 0.0F &&
           s->last_head[i] <= 1e8F && s->shown_depth[i] >= 0 && s->part[i] <= KS_PART_FULL &&
           s->pool[i] <= (s->kind[i] ? 0 : KS_MAX_ID);
}

static bool odd_pipe_valid(const ks_water_tile *tile, const ks_odd_pipe *pipe) {
    if (!ks_air_exists(tile, pipe->from)) return false;
    const ks_sheet *sheet = ks_sheet_of(tile, pipe->from);
    return pipe->side <= KS_SOUTH && pipe->to < KS_MAX_AIRS &&
           pipe->sill >= sheet->floor[pipe->from & 63] && pipe->sill < pipe->lintel &&
           pipe->lintel <= sheet->ceiling[pipe->from & 63] && within(pipe->flow, KS_MAX_FLOW);
}

bool ks_water_tile_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    (void)snapshot;
    if (key.y || !within(key.x, KS_WATER_FAR_TILE) || !within(key.z, KS_WATER_FAR_TILE))
        return false;
    const ks_water_cover *cover = ks_cover_in(block);
    if (cover)
        return cover->pool >= 1 && cover->pool <= KS_MAX_ID && within(cover->highest, KS_SKY) &&
               within(cover->floors, (int64_t)KS_SKY * KS_WATER_COLUMNS);

    const ks_water_tile *tile = ks_block_data(block);
    if (block->size < sizeof *tile || tile->sheets < 1 || tile->sheets > KS_MAX_AIRS ||
        tile->odd_count < 0 || tile->odd_count > KS_MAX_ODD || tile->coast > 1 ||
        !within(tile->highest, KS_SKY) || tile->stream < 0 || tile->stream > KS_MAX_ID ||
        !within(tile->noted, (int64_t)1 << 56) ||
        (uint64_t)(tile->wet | tile->open | tile->pooled) >> tile->sheets ||
        block->size != sizeof *tile + (size_t)tile->sheets * sizeof(ks_sheet) +
                           (size_t)tile->odd_count * sizeof(ks_odd_pipe))
        return false;
    for (int32_t air = 0; air < ks_air_count(tile); air++) {
        const ks_sheet *sheet = ks_sheet_of(tile, air);
        const int32_t i = air & 63;
        if (!ground_valid(sheet, i, air < 64 ? KS_SKY : sheet[-1].floor[i]) ||
            !water_valid(sheet, i))
            return false;
    }
    for (int32_t i = 0; i < tile->odd_count; i++)
        if (!odd_pipe_valid(tile, ks_odd_pipes_of(tile) + i)) return false;
    return true;
}
