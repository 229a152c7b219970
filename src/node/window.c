// window.c: turns the field around a node into the lattice that the mesher takes.
// Walls go in after the filter, which would otherwise round the ground off beside them.
#include <string.h>

#include "field/ore.h"
#include "node/scratch.h"

void ks_window_add_ore(const ks_field *field, ks_window *window) {
    if (!ks_has_ore(field->snapshot)) return;
    const ks_span samples = window->samples;
    if (!window->overlay.edited && !ks_has_walls(&window->columns, samples.min.y, samples.max.y))
        return;
    if (!window->overlay.materials)
        memset(window->materials, 0, (size_t)window->lattice.area * (size_t)window->lattice.rows);
    window->overlay.materials = true;
    ks_ore_lay(field, &window->columns, samples, window->materials);
}

static void read_samples(const ks_field *field, int32_t level, ks_key first,
                         const ks_lattice *shape, uint8_t *materials, ks_window *window) {
    const int32_t edge = shape->edge, rows = shape->rows, depth = shape->area / shape->stride;
    window->raw = window->room + KS_WINDOW_AREA;
    window->lattice = *shape;
    window->samples = (ks_span){{first.x - 4, first.y - 3, first.z - 3},
                                {first.x + edge + 3, first.y + rows - 4, first.z + depth - 4}};
    ks_columns_fill(field, level, window->samples, &window->columns);
    const ks_slice_range ramp =
        ks_ramp_fill(field, &window->columns, window->samples.min.y, rows, window->raw);
    window->overlay =
        ks_bricks_apply(field->snapshot, level, window->samples, window->raw, materials);
    ks_slice_range varied = window->overlay.slices;
    if (ramp.first < ramp.end)
        varied = (ks_slice_range){ks_min(varied.first, ramp.first), ks_max(varied.end, ramp.end)};
    window->lattice.live = (ks_slices){varied.first, varied.end - 1};
}

void ks_window_read_box(const ks_field *field, int32_t level, ks_key first, const ks_lattice *shape,
                        ks_window *window) {
    read_samples(field, level, first, shape, window->materials, window);
}

void ks_window_read_values(const ks_field *field, ks_key first, const ks_lattice *shape,
                           ks_window *window) {
    read_samples(field, 0, first, shape, NULL, window);
    if (window->overlay.built) read_samples(field, 0, first, shape, window->materials, window);
}

void ks_window_read(const ks_field *field, int32_t level, ks_key first, int32_t edge, int32_t rows,
                    ks_window *window) {
    const ks_lattice shape = ks_lattice_of(edge, rows);
    read_samples(field, level, first, &shape, window->materials, window);
    // The result may depend only on the samples whose change makes the node stale.
    const ks_span cube = {first, {first.x + edge - 1, first.y + edge - 1, first.z + edge - 1}};
    if (window->overlay.edited && !window->overlay.whole)
        window->overlay.edited = ks_samples_edited(field->snapshot, level, ks_span_grow(cube, 2));
}

static void add_walls(const ks_field *field, ks_window *window) {
    ks_lattice *lattice = &window->lattice;
    const ks_columns *columns = &window->columns;
    const int32_t area = lattice->area;
    // Behind a wall there is only what was filled in.
    const bool filled = window->overlay.raised;
    if (filled) {
        memset(window->walled, 0, (size_t)area * (size_t)lattice->rows);
        ks_bricks_apply(field->snapshot, columns->level, window->samples, window->walled, NULL);
    }
    for (int32_t y = 0; y < lattice->rows; y++) {
        const uint8_t slice = ks_slice_wall(columns, window->samples.min.y + y);
        const uint8_t *restrict open = lattice->values + y * area;
        uint8_t *restrict walls = window->walls + y * area;
        uint8_t *restrict values = window->walled + y * area;
        for (int32_t i = 0; i < area; i++) {
            const uint8_t wall = ks_max8(slice, columns->wall[i]);
            const uint8_t inside = wall == KS_INSIDE ? 255 : 0,
                          outside = wall == KS_OUTSIDE ? 255 : 0;
            walls[i] = wall;
            values[i] = (uint8_t)((open[i] & inside) | (filled ? values[i] & outside : 0));
        }
    }
    const int32_t firsts[3] = {window->samples.min.x, window->samples.min.y - 1,
                               window->samples.min.z - 1};
    for (int32_t axis = 0; axis < 3; axis++)
        ks_wall_places(field, columns->level, axis, firsts[axis], lattice->stride,
                       lattice->places[axis]);
    lattice->unwalled = lattice->values;
    lattice->values = window->walled;
    lattice->walls = window->walls;
}

void ks_window_prepare(const ks_field *field, ks_window *window) {
    ks_lattice *lattice = &window->lattice;
    const ks_simd simd = field->snapshot->context->simd;
    const bool walled =
        ks_has_walls(&window->columns, window->samples.min.y, window->samples.max.y);
    const ks_slices all = {1, lattice->rows - 2};
    lattice->materials = window->overlay.built ? window->materials : NULL;
    lattice->values = window->raw;
    // Walls make crossings anywhere, so edited samples beside them must all be filtered.
    lattice->live =
        walled && window->overlay.edited ? all : ks_lattice_live(lattice, window->raw, simd);
    const bool filters = field->layout->filter && lattice->live.first <= lattice->live.last;
    if (filters && !walled && !lattice->materials) {
        lattice->values = ks_lattice_filter_in_place(lattice, window->raw, simd);
    } else if (filters) {
        ks_lattice_filter(lattice, window->raw, lattice->materials, simd, window->filtered);
        lattice->values = window->filtered;
    }
    if (walled) {
        add_walls(field, window);
        lattice->live = all;
    }
}
