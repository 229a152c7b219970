// sample.c: finds the air on each vertical line of samples, and from that a tile's spans and pipes.
// A pipe is the air common to two columns and to every line between them. Without those lines,
// thin walls would leak.
#include "water/sample.h"

#include <stdlib.h>
#include <string.h>

#include "field/field.h"
#include "water/sea.h"

#define SLAB (KS_BRICK + 2) // A brick's height, and the sample beyond it each way.

// Floors and ceilings in turn, upward, in marks. An odd count means that it is in the air.
typedef struct line {
    int32_t count, marks[2 * KS_MAX_AIRS];
} line;

struct ks_sampler {
    KS_VEC(int32_t) slabs;
    karst_context *context;
    int32_t cells, width; // Of a column, and of the window, which reaches one column out.
    ks_columns columns;
    uint8_t values[SLAB * KS_WINDOW_AREA];
    ks_water_tile tile;
    ks_air airs[KS_WATER_COLUMNS * KS_MAX_AIRS];
    ks_pipe pipes[2 * KS_WATER_COLUMNS * KS_MAX_PIPES];
    line lines[];
};

void ks_sampler_free(karst_context *context, ks_sampler *sampler) {
    if (sampler) ks_free(context, sampler->slabs.items);
    ks_free(context, sampler);
}

static void cross(line *l, int32_t mark) {
    if (l->count & 1 && mark <= l->marks[l->count - 1]) { // Too thin to measure.
        l->count--;
        return;
    }
    if (l->count == 2 * KS_MAX_AIRS) {
        l->count -= 2;
        memmove(l->marks, l->marks + 2, (size_t)l->count * sizeof *l->marks);
    }
    l->marks[l->count++] = mark;
}

static void cross_slices(ks_sampler *s, const uint8_t *below, const uint8_t *above, int32_t y,
                         double cell) {
    const int32_t area = s->width * s->width;
    uint8_t any = 0;
    for (int32_t i = 0; i < area; i++) any |= below[i] ^ above[i];
    for (int32_t i = 0; any >= KS_SOLID && i < area; i++) {
        if ((below[i] ^ above[i]) < KS_SOLID) continue;
        const double along = (double)(below[i] - KS_SOLID) / (below[i] - above[i]);
        cross(&s->lines[i],
              ks_clamp(ks_round((y + along) * cell * KS_MARKS_PER_M), 1 - KS_SKY, KS_SKY - 1));
    }
}

static bool note_slab(void *user, ks_key key, const ks_block *block) {
    (void)block;
    ks_sampler *s = user;
    return (s->slabs.count && s->slabs.items[s->slabs.count - 1] == key.y) ||
           KS_PUSH(s->context, s->slabs, key.y);
}

static int by_height(const void *a, const void *b) {
    const int32_t p = *(const int32_t *)a, q = *(const int32_t *)b;
    return (p > q) - (p < q);
}

// Lists the layers of bricks in which a line can pass from ground to air.
static bool list_slabs(ks_sampler *s, const ks_field *field, ks_span window) {
    int32_t lowest = INT32_MAX, highest = INT32_MIN;
    for (int32_t i = 0; i < s->width * s->width; i++) {
        lowest = ks_min(lowest, s->columns.height[i]);
        highest = ks_max(highest, s->columns.height[i]);
    }
    s->slabs.count = 0;
    for (int32_t y = lowest >> 8 >> KS_BRICK_SHIFT; y <= highest >> 8 >> KS_BRICK_SHIFT; y++)
        if (!KS_PUSH(s->context, s->slabs, y)) return false;
    if (!ks_tree_visit(field->snapshot->trees[KS_BRICKS], ks_span_shift(window, KS_BRICK_SHIFT),
                       note_slab, s))
        return false;
    if (s->slabs.count) qsort(s->slabs.items, s->slabs.count, sizeof *s->slabs.items, by_height);
    return true;
}

static void read_slices(ks_sampler *s, const ks_field *field, ks_span window, int32_t first,
                        int32_t last) {
    window.min.y = first;
    window.max.y = last;
    ks_base_fill(field, &s->columns, first, last - first + 1, s->values);
    ks_bricks_apply(field->snapshot, 0, window, s->values, NULL);
}

static bool scan_lines(ks_sampler *s, const ks_water_grid *grid, ks_key tile) {
    const ks_field field = ks_field_of(grid->snapshot);
    const ks_key first = {(tile.x * KS_WATER_EDGE - 1) * s->cells, INT32_MIN,
                          (tile.z * KS_WATER_EDGE - 1) * s->cells};
    const ks_span window = {first, {first.x + s->width - 1, INT32_MAX, first.z + s->width - 1}};
    ks_columns_fill(&field, 0, window, &s->columns);
    if (!list_slabs(s, &field, window)) return false;

    const int32_t area = s->width * s->width;
    int32_t reached = s->columns.floor;
    read_slices(s, &field, window, reached, reached);
    for (int32_t i = 0; i < area; i++) {
        s->lines[i].count = s->values[i] < KS_SOLID;
        s->lines[i].marks[0] = -KS_SKY;
    }
    for (size_t i = 0; i < s->slabs.count; i++) {
        const int32_t base = s->slabs.items[i] * KS_BRICK, last = base + KS_BRICK;
        if (last <= reached) continue;
        const int32_t from = ks_max(reached, base - 1);
        read_slices(s, &field, window, from, last);
        for (int32_t j = 0; j < last - from; j++)
            cross_slices(s, s->values + j * area, s->values + (j + 1) * area, from + j,
                         grid->layout->cell);
        reached = last;
    }
    for (int32_t i = 0; i < area; i++)
        if (s->lines[i].count & 1) cross(&s->lines[i], KS_SKY);
    return true;
}

// Columns count from -1 to 8.
static int32_t centre_of(const ks_sampler *s, int32_t x, int32_t z) {
    return ((z + 1) * s->width + x + 1) * s->cells;
}

// Beyond the rim there is a wall, a void, or a sea that ends at its level if the rim is closed.
static void replace_outside(ks_sampler *s, const ks_water_grid *grid, ks_key tile) {
    const bool open = grid->settings.rim == KARST_RIM_OPEN;
    const int32_t top = open ? KS_SKY : (int32_t)(grid->sea_level / KS_UNITS_PER_MARK);
    for (int32_t z = -1; z <= KS_WATER_EDGE; z++)
        for (int32_t x = -1; x <= KS_WATER_EDGE; x++)
            if (!ks_column_on_land(grid, tile.x * KS_WATER_EDGE + x, tile.z * KS_WATER_EDGE + z))
                s->lines[centre_of(s, x, z)] =
                    (line){open || grid->settings.sea ? 2 : 0, {-KS_SKY, top}};
}

static void add_airs(ks_sampler *s, const ks_water_grid *grid, ks_key tile, int32_t column) {
    const int32_t centre = centre_of(s, column & 7, column >> 3);
    const int32_t x = tile.x * KS_WATER_EDGE + (column & 7),
                  z = tile.z * KS_WATER_EDGE + (column >> 3);
    const bool outside = !ks_column_on_land(grid, x, z);
    const bool sea =
        grid->settings.sea &&
        (outside || ks_sea_covers(grid, x * grid->column_m, z * grid->column_m,
                                  s->columns.height[centre] * grid->layout->cell / 256.0));
    s->tile.sea_columns |= (uint64_t)sea << column;
    const line *l = &s->lines[centre];
    ks_air *air = s->airs + s->tile.first_air[column];
    for (int32_t i = 0; i < l->count; i += 2, air++) {
        *air =
            (ks_air){.floor = l->marks[i], .ceiling = l->marks[i + 1], .column = (uint16_t)column};
        if (sea && i == l->count - 2 && ks_marks_units(air->floor) < grid->sea_level)
            air->kind = KS_AIR_SEA;
        else if (air->floor == -KS_SKY)
            air->kind = KS_AIR_VOID;
        ks_air_calm(air, grid->sea_level);
    }
    s->tile.first_air[column + 1] = (uint16_t)(air - s->airs);
}

// Keeps the air of `common` that `other` has too.
static void intersect(line *common, const line *other) {
    line both;
    both.count = 0;
    for (int32_t a = 0, b = 0; a < common->count && b < other->count;) {
        const int32_t low = ks_max(common->marks[a], other->marks[b]),
                      high = ks_min(common->marks[a + 1], other->marks[b + 1]);
        if (low < high) cross(&both, low), cross(&both, high);
        if (common->marks[a + 1] == high)
            a += 2;
        else
            b += 2;
    }
    memcpy(common, &both, sizeof both.count + (size_t)both.count * sizeof *both.marks);
}

static int32_t air_around(const line *l, int32_t mark) {
    int32_t air = 0;
    while (l->marks[2 * air + 1] <= mark) air++;
    return air;
}

// Pipes to the west and north are only counted: the neighbour holds them.
static void add_pipes(ks_sampler *s, int32_t column, int32_t side) {
    const line *here = &s->lines[centre_of(s, column & 7, column >> 3)];
    const int32_t stride = ks_side_z(side) * s->width + ks_side_x(side);
    line common = *here;
    for (int32_t i = 1; i <= s->cells; i++) intersect(&common, here + i * stride);
    const bool own = side < KS_WEST;
    uint16_t *first = &s->tile.first_pipe[2 * column + (side & 1)];
    if (own) first[1] = first[0];
    for (int32_t i = 0; i < common.count; i += 2) {
        const int32_t sill = common.marks[i];
        const int32_t from = s->tile.first_air[column] + air_around(here, sill);
        s->airs[from].pipes++;
        if (own)
            s->pipes[first[1]++] = (ks_pipe){sill,
                                             common.marks[i + 1],
                                             0,
                                             (uint16_t)from,
                                             (uint8_t)air_around(here + s->cells * stride, sill),
                                             (uint8_t)side};
    }
}

static ks_sampler *new_sampler(karst_context *context, int32_t cells) {
    const int32_t width = (KS_WATER_EDGE + 1) * cells + 1;
    ks_sampler *s = ks_alloc(context, KARST_OWNER_SCRATCH, 1,
                             sizeof *s + (size_t)(width * width) * sizeof(line));
    if (!s) return NULL;
    memset(&s->slabs, 0, sizeof s->slabs);
    s->context = context;
    s->cells = cells;
    s->width = width;
    return s;
}

ks_block *ks_water_sample(const ks_water_grid *grid, ks_sampler **sampler, ks_key tile) {
    karst_context *context = grid->snapshot->context;
    if (!*sampler) *sampler = new_sampler(context, grid->settings.column_cells);
    ks_sampler *s = *sampler;
    if (!s || !scan_lines(s, grid, tile)) return NULL;
    replace_outside(s, grid, tile);
    s->tile = (ks_water_tile){.coast = ks_sea_meets_edits(grid, tile)};
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++) {
        add_airs(s, grid, tile, column);
        for (int32_t side = 0; side < KS_SIDES; side++) add_pipes(s, column, side);
    }
    const size_t air_bytes = (size_t)ks_air_count(&s->tile) * sizeof(ks_air),
                 pipe_bytes = (size_t)ks_pipe_count(&s->tile) * sizeof(ks_pipe);
    ks_block *block =
        ks_block_new(context, KARST_OWNER_WATER, sizeof s->tile + air_bytes + pipe_bytes);
    if (!block) return NULL;
    uint8_t *bytes = ks_block_bytes(block);
    memcpy(bytes, &s->tile, sizeof s->tile);
    memcpy(bytes + sizeof s->tile, s->airs, air_bytes);
    memcpy(bytes + sizeof s->tile + air_bytes, s->pipes, pipe_bytes);
    return block;
}
