// paint.c: blends the weight layers at a grid's points. Unblended layers lie over the others.
// Rows are always done at full width, in 16 bits, which compilers turn into a few vector steps.
#include "field/paint.h"

#include "land/weights.h"

typedef struct sampler {
    const ks_field *field;
    int32_t width, height;
    ks_taps across, down;
    uint16_t east[KS_WINDOW]; // In 256ths of a quad.
} sampler;

static inline uint16_t in_256ths(float share) {
    return (uint16_t)(((int32_t)(share * 512.0F) + 1) / 2);
}

static inline uint16_t blend(uint16_t a, uint16_t b, uint16_t share) {
    return (uint16_t)((uint16_t)(a * (256 - share) + b * share + 128) >> 8);
}

// False if the layer is zero around every point.
static bool sample_layer(const sampler *s, int32_t id, uint16_t *restrict out) {
    const ks_plane plane = ks_weights_plane(s->field->layout, id);
    const int32_t stride = s->across.vertex_count;
    uint16_t patch[4 * KS_WINDOW_AREA], any = 0;
    ks_plane_gather(s->field->snapshot, &plane, s->across.vertices, stride, s->down.vertices,
                    s->down.vertex_count, patch);
    for (int32_t i = 0; i < stride * s->down.vertex_count; i++) any |= patch[i];
    if (!any) return false;
    uint16_t rows[2][KS_WINDOW], west[KS_WINDOW] = {0}, east[KS_WINDOW] = {0};
    for (int32_t j = 0, blended = 0; j < s->height; j++, out += KS_WINDOW) {
        for (; blended <= s->down.after[j]; blended++) {
            const uint16_t *from = patch + blended * stride;
            for (int32_t i = 0; i < s->width; i++)
                west[i] = from[s->across.before[i]], east[i] = from[s->across.after[i]];
            for (int32_t i = 0; i < KS_WINDOW; i++)
                rows[blended & 1][i] = blend(west[i], east[i], s->east[i]);
        }
        const uint16_t *north = rows[s->down.before[j] & 1], *south = rows[s->down.after[j] & 1];
        const uint16_t share = in_256ths(s->down.along[j]);
        for (int32_t i = 0; i < KS_WINDOW; i++) out[i] = blend(north[i], south[i], share);
    }
    return true;
}

// The new layer sinks past the heavier ones, and the faintest falls off the end.
static void add_layer(ks_paint *paint, int32_t area, uint8_t id, const uint16_t *weights) {
    ks_share spare[KS_WINDOW_AREA];
    ks_share *restrict sinking = paint->used < 4 ? paint->shares[paint->used] : spare;
    for (int32_t i = 0; i < area; i++) sinking[i] = ks_share_of(id, weights[i]);
    for (int32_t k = 0; k < paint->used; k++) {
        ks_share *restrict held = paint->shares[k];
        for (int32_t i = 0; i < area; i++) {
            const ks_share a = held[i], b = sinking[i];
            held[i] = a > b ? a : b;
            sinking[i] = a < b ? a : b;
        }
    }
    paint->used += paint->used < 4;
}

static void cover(ks_paint *paint, int32_t area, const uint16_t *weights) {
    for (int32_t k = 0; k < paint->used; k++) {
        ks_share *shares = paint->shares[k];
        for (int32_t i = 0; i < area; i++)
            shares[i] = ks_share_of(ks_share_id(shares[i]),
                                    (ks_share_weight(shares[i]) * (255 - weights[i]) + 127) / 255);
    }
}

static void fill_with(ks_paint *paint, int32_t area, uint8_t id) {
    for (int32_t i = 0; i < area; i++) paint->shares[0][i] = ks_share_of(id, 255);
    paint->used = 1;
}

void ks_paint_fill(const ks_field *field, const ks_grid *grid, ks_paint *paint) {
    KS_ASSERT(grid->width <= KS_WINDOW && grid->height <= KS_WINDOW);
    const int32_t area = KS_WINDOW * grid->height;
    sampler s;
    s.field = field, s.width = grid->width, s.height = grid->height;
    ks_grid_taps(field->layout, grid, &s.across, &s.down);
    for (int32_t i = 0; i < KS_WINDOW; i++)
        s.east[i] = i < s.width ? in_256ths(s.across.along[i]) : 0;
    const int32_t x = s.across.vertices[0], z = s.down.vertices[0];
    const karst_rect rect = {x, z, s.across.vertices[s.across.vertex_count - 1] - x + 1,
                             s.down.vertices[s.down.vertex_count - 1] - z + 1};
    uint8_t ids[255];
    uint16_t weights[KS_WINDOW_AREA];
    const int32_t count = ks_weights_present(field->snapshot, rect, ids);
    paint->used = 0;
    for (int32_t blended = 1; blended >= 0; blended--) {
        for (int32_t i = 0; i < count; i++) {
            const ks_material *material = ks_material_of(field->snapshot, ids[i]);
            if (!material || (material->blended != 0) != blended) continue;
            if (blended &&
                count == 1) { // Blended layers sum to 255, so a lone one needs no reading.
                fill_with(paint, area, ids[i]);
            } else if (sample_layer(&s, ids[i], weights)) {
                if (!blended) cover(paint, area, weights);
                add_layer(paint, area, ids[i], weights);
            }
        }
        if (!paint->used) fill_with(paint, area, field->strata->materials[0]);
    }
}

void ks_paint_dominant(const ks_field *field, const ks_columns *columns, uint8_t *materials) {
    const ks_grid grid = {columns->x, columns->z, ks_cell_m(field->layout, columns->level),
                          columns->width, columns->depth};
    ks_paint paint;
    ks_paint_fill(field, &grid, &paint);
    for (int32_t z = 0; z < grid.height; z++) {
        for (int32_t x = 0; x < grid.width; x++) {
            const uint8_t id = ks_share_id(paint.shares[0][z * KS_WINDOW + x]);
            materials[z * grid.width + x] = id ? id : field->strata->materials[0];
        }
    }
}
