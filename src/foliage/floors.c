// floors.c: finds floors along a vertical line, reading samples only where there are bricks.
#include "foliage/floors.h"

#include "land/surface.h"

#define SIDE 4  // Samples across a window: the cell's own, and one more for slopes.
#define UNDER 1 // Samples read below a brick.
#define OVER 3  // And above it.
#define SLICES (UNDER + KS_BRICK + OVER)
#define SURFACE 127.5    // Values are rounded down, so the ramp crosses 128 half a step lower.
#define SAME_CELLS 0.08  // A crossing as near as this to the landscape's surface is that surface.
#define ROAD_REACH_M 1.0 // How far under the landscape a road still keeps plants off.

ks_floor_at ks_landscape_floor(const ks_field *field, double x, double z) {
    const ks_layout *layout = field->layout;
    const double step = 0.25 * ks_fmin(layout->spacing_x, layout->spacing_z);
    const ks_grid grid = {x / step - 1.0, z / step - 1.0, step, 3, 3};
    ks_taps across, down;
    float h[9];
    ks_grid_taps(layout, &grid, &across, &down);
    ks_surface_sample(field->snapshot, layout, &grid, &across, &down, h);
    // At the rim the outer points lie on it, and so closer together.
    const double east =
                     across.quad[2] - across.quad[0] + (double)(across.along[2] - across.along[0]),
                 south = down.quad[2] - down.quad[0] + (double)(down.along[2] - down.along[0]);
    const karst_point normal = {
        (h[3] - h[5]) * ks_step_m(layout) / ks_fmax(east * layout->spacing_x, step), 1.0,
        (h[1] - h[7]) * ks_step_m(layout) / ks_fmax(south * layout->spacing_z, step)};
    return (ks_floor_at){ks_height_m(layout, h[4]), ks_scale(normal, 1.0 / ks_length(normal)), true,
                         0};
}

static bool landscape_is_there(const ks_field *field, double x, double z) {
    const karst_box point = {{x, 0.0, z}, {x, 0.0, z}};
    if (!ks_boxes_touch(ks_rect_box(field->layout, field->layout->vertices), point)) return false;
    if (!field->snapshot->trees[KS_HOLES]) return true;
    const ks_plane holes = ks_holes_plane(field->layout);
    karst_rect quad = ks_box_rect(field->layout, point);
    quad.width = quad.height = 1;
    uint8_t hole;
    ks_plane_read(field->snapshot, &holes, quad, &hole);
    return !hole;
}

typedef struct column {
    const ks_field *field;
    ks_key first;       // The window's lowest x and z.
    double east, south; // Where the line lies in its cell, from 0 to 1.
    double low, high;
    ks_floor_at land;
    bool has_land;
    ks_floor_at *floors;
    int32_t count;
} column;

static void add_floor(column *line, ks_floor_at floor) {
    if (!(floor.y >= line->low && floor.y <= line->high)) return;
    int32_t place = 0;
    while (place < line->count && line->floors[place].y > floor.y) place++;
    if (place == KS_MAX_FLOORS || (place < line->count && line->floors[place].y == floor.y)) return;
    line->count = ks_min(line->count + 1, KS_MAX_FLOORS);
    for (int32_t i = line->count - 1; i > place; i--) line->floors[i] = line->floors[i - 1];
    line->floors[place] = floor;
}

// `at` is the north-west sample of a cell's slice.
static double blend(const column *line, const uint8_t *at) {
    const double north = at[0] + (at[1] - at[0]) * line->east,
                 south = at[SIDE] + (at[SIDE + 1] - at[SIDE]) * line->east;
    return north + (south - north) * line->south;
}

static karst_point fall_at(const column *line, const uint8_t *at) {
    return (karst_point){blend(line, at - 1) - blend(line, at + 1),
                         blend(line, at - SIDE * SIDE) - blend(line, at + SIDE * SIDE),
                         blend(line, at - SIDE) - blend(line, at + SIDE)};
}

// Finds the floors whose lower sample lies in one layer of bricks.
static void read_layer(column *line, int32_t brick) {
    const int32_t bottom = brick * KS_BRICK - UNDER;
    const ks_span samples = {
        {line->first.x, bottom, line->first.z},
        {line->first.x + SIDE - 1, bottom + SLICES - 1, line->first.z + SIDE - 1}};
    const double cell = line->field->layout->cell;
    uint8_t values[SLICES * SIDE * SIDE], materials[SLICES * SIDE * SIDE];
    ks_field_read(line->field, 0, samples, values, NULL);
    for (int32_t y = UNDER; y < UNDER + KS_BRICK; y++) {
        const uint8_t *at = values + (y * SIDE + 1) * SIDE + 1, *over = at + SIDE * SIDE;
        const double under = blend(line, at), above = blend(line, over);
        if (under < SURFACE || above >= SURFACE || blend(line, over + SIDE * SIDE) >= SURFACE ||
            blend(line, over + 2 * SIDE * SIDE) >= SURFACE)
            continue;
        const double t = (under - SURFACE) / (under - above), height = (bottom + y + t) * cell;
        if (line->has_land &&
            fabs(height - line->land.y) * line->land.normal.y < SAME_CELLS * cell) {
            add_floor(line, line->land);
            continue;
        }
        karst_point normal =
            ks_add(ks_scale(fall_at(line, at), 1.0 - t), ks_scale(fall_at(line, over), t));
        normal.y = ks_fmax(normal.y, 1.0);
        ks_field_read(line->field, 0, samples, values, materials);
        const ptrdiff_t nearest = at - values + (line->east > 0.5) + SIDE * (line->south > 0.5);
        add_floor(line, (ks_floor_at){height, ks_scale(normal, 1.0 / ks_length(normal)), false,
                                      materials[nearest]});
    }
}

static bool widen(void *user, ks_key key, const ks_block *block) {
    (void)block;
    ks_span *found = user;
    *found = ks_span_join(*found, (ks_span){key, key});
    return true;
}

int32_t ks_floors_find(const ks_field *field, double x, double z, double low, double high,
                       ks_floor_at floors[KS_MAX_FLOORS]) {
    const double cell = field->layout->cell;
    const ks_key at = {ks_floor(x / cell), 0, ks_floor(z / cell)};
    column line = {.field = field,
                   .first = {at.x - 1, 0, at.z - 1},
                   .east = x / cell - at.x,
                   .south = z / cell - at.z,
                   .low = low,
                   .high = high,
                   .land = ks_landscape_floor(field, x, z),
                   .has_land = landscape_is_there(field, x, z),
                   .floors = floors};
    const int32_t land_brick = ks_floor(line.land.y / cell) >> KS_BRICK_SHIFT;
    const ks_tree *bricks = field->snapshot->trees[KS_BRICKS];
    ks_span near = ks_span_shift(
        (ks_span){{at.x, ks_floor(low / cell), at.z}, {at.x + 1, ks_floor(high / cell), at.z + 1}},
        KS_BRICK_SHIFT);
    ks_span edited = ks_span_none();
    near.min.y -= 2, near.max.y += 2;
    ks_tree_visit(bricks, near, widen, &edited);
    bool land_read = false;
    if (!ks_span_empty(edited)) {
        // A layer's floors depend on the layer above, and the landscape's may round to the next.
        for (int32_t y = edited.max.y; y >= edited.min.y - 1; y--) {
            near.min.y = y, near.max.y = y + 1;
            if (!ks_tree_any(bricks, near)) continue;
            read_layer(&line, y);
            if (y != land_brick) continue;
            land_read = true;
            read_layer(&line, line.land.y / cell - y * KS_BRICK < KS_BRICK / 2.0 ? y - 1 : y + 1);
        }
    }
    if (line.has_land && !land_read) add_floor(&line, line.land);
    return line.count;
}

karst_rect ks_nearest_vertex(const ks_layout *layout, double x, double z) {
    const karst_rect all = layout->vertices;
    return (karst_rect){ks_clamp(ks_round((x - layout->origin_x) / layout->spacing_x), all.x,
                                 all.x + all.width - 1),
                        ks_clamp(ks_round((z - layout->origin_z) / layout->spacing_z), all.z,
                                 all.z + all.height - 1),
                        1, 1};
}

bool ks_kept_clear(const ks_field *field, double x, double z, const ks_floor_at *floor) {
    if (!field->snapshot->trees[KS_SPLINE_TILES]) return false;
    const ks_plane clear = ks_clearing_plane(field->layout);
    uint8_t value;
    ks_plane_read(field->snapshot, &clear, ks_nearest_vertex(field->layout, x, z), &value);
    if (value < 128) return false;
    return floor->landscape || floor->y > ks_landscape_floor(field, x, z).y - ROAD_REACH_M;
}
