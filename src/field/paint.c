// paint.c: blends the weight layers at a grid's points. Unblended layers lie over the others.
#include "field/paint.h"

#include <string.h>

#include "land/weights.h"

// False if the layer is zero at every point.
static bool sample_layer(const ks_field *field, int32_t id, const ks_grid *grid,
                         const ks_taps *across, const ks_taps *down, uint8_t *restrict out) {
    const int32_t area = grid->width * grid->height;
    const ks_plane plane = ks_weights_plane(field->layout, id);
    float blended[KS_WINDOW_AREA];
    ks_grid_blend(field->snapshot, &plane, grid, across, down, blended);
    uint8_t any = 0;
    for (int32_t i = 0; i < area; i++) {
        out[i] = (uint8_t)(int32_t)(blended[i] + 0.5F);
        any |= out[i];
    }
    return any != 0;
}

static void add_layer(ks_paint *paint, int32_t area, uint8_t id, const uint8_t *weights) {
    if (paint->used < 4) {
        memset(paint->ids[paint->used], id, (size_t)area);
        memcpy(paint->weights[paint->used++], weights, (size_t)area);
        return;
    }
    for (int32_t i = 0; i < area; i++) {
        if (!weights[i]) continue;
        // Of equally faint layers the highest id goes, so that every grid makes the same choice.
        int32_t faintest = 0;
        for (int32_t k = 1; k < 4; k++)
            if (paint->weights[k][i] * 256 - paint->ids[k][i] <
                paint->weights[faintest][i] * 256 - paint->ids[faintest][i])
                faintest = k;
        if (weights[i] <= paint->weights[faintest][i]) continue;
        paint->ids[faintest][i] = id;
        paint->weights[faintest][i] = weights[i];
    }
}

static void cover(ks_paint *paint, int32_t area, const uint8_t *weights) {
    for (int32_t k = 0; k < paint->used; k++)
        for (int32_t i = 0; i < area; i++)
            paint->weights[k][i] =
                (uint8_t)((paint->weights[k][i] * (255 - weights[i]) + 127) / 255);
}

void ks_paint_fill(const ks_field *field, const ks_grid *grid, ks_paint *paint) {
    KS_ASSERT(grid->width <= KS_WINDOW && grid->height <= KS_WINDOW);
    const int32_t area = grid->width * grid->height;
    ks_taps across, down;
    ks_grid_taps(field->layout, grid, &across, &down);
    const karst_rect rect = {across.vertices[0], down.vertices[0],
                             across.vertices[across.vertex_count - 1] - across.vertices[0] + 1,
                             down.vertices[down.vertex_count - 1] - down.vertices[0] + 1};
    uint8_t ids[255], weights[KS_WINDOW_AREA];
    const int32_t count = ks_weights_present(field->snapshot, rect, ids);
    paint->used = 0;
    for (int32_t blended = 1; blended >= 0; blended--) {
        for (int32_t i = 0; i < count; i++) {
            const ks_material *material = ks_material_of(field->snapshot, ids[i]);
            if (!material || (material->blended != 0) != blended) continue;
            // Blended layers sum to 255, so a lone one needs no reading.
            if (blended && count == 1)
                memset(weights, 255, (size_t)area);
            else if (!sample_layer(field, ids[i], grid, &across, &down, weights))
                continue;
            if (!blended) cover(paint, area, weights);
            add_layer(paint, area, ids[i], weights);
        }
    }
}

void ks_paint_dominant(const ks_field *field, const ks_columns *columns, uint8_t *materials) {
    const ks_grid grid = {columns->x, columns->z, ks_cell_m(field->layout, columns->level),
                          columns->width, columns->depth};
    ks_paint paint;
    ks_paint_fill(field, &grid, &paint);
    for (int32_t i = 0; i < grid.width * grid.height; i++) {
        int32_t best = 255 - field->strata->materials[0];
        for (int32_t k = 0; k < paint.used; k++)
            if (paint.weights[k][i])
                best = ks_max(best, paint.weights[k][i] * 256 + 255 - paint.ids[k][i]);
        materials[i] = (uint8_t)(255 - (best & 255));
    }
}
