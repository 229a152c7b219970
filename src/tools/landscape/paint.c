// paint.c: the tools that change one material's weights. The other materials make room.
#include "tools/landscape/dab.h"

static float full_change(const ks_dab *dab) {
    return (float)((dab->invert ? -255.0 : 255.0) * dab->def->strength);
}

// Serves for the selection mask too.
bool ks_paint_kernel(const ks_patch *patch) {
    return ks_patch_change(patch, full_change(patch->dab));
}

bool ks_paint_erase_kernel(const ks_patch *patch) {
    return ks_patch_change(patch, -full_change(patch->dab));
}

bool ks_paint_noise_kernel(const ks_patch *patch) {
    for (int32_t z = 0, i = 0; z < patch->rect.height; z++)
        for (int32_t x = 0; x < patch->rect.width; x++, i++)
            if (patch->values[i] > 0.0F)
                patch->values[i] *=
                    ks_directed(patch->dab->def->direction,
                                ks_dab_noise(patch->dab, patch->rect.x + x, patch->rect.z + z));
    return ks_patch_change(patch, full_change(patch->dab));
}

// Full from `low` to `high`, and fading to nothing at `under` and `over`.
typedef struct band {
    double under, low, high, over;
} band;

static double match(band b, double value) {
    if (value >= b.low && value <= b.high) return 1.0;
    if (value <= b.under || value >= b.over) return 0.0;
    return value < b.low ? ks_smoothstep(b.under, b.low, value)
                         : ks_smoothstep(b.over, b.high, value);
}

// Slopes are compared by the tangent of half their angle, which needs no arc tangent and grows
// almost evenly up to the vertical.
static double half_tangent(double degrees) {
    const double half = ks_fclamp(degrees, -90.0, 170.0) * (KS_PI / 360.0);
    return ks_sin(half) / ks_cos(half);
}

bool ks_paint_rule_kernel(const ks_patch *patch) {
    const ks_dab *dab = patch->dab;
    const karst_stroke_def *def = dab->def;
    const ks_layout *layout = dab->layout;
    const band slopes = {half_tangent(def->min_slope_deg - def->slope_blend_deg),
                         half_tangent(def->min_slope_deg), half_tangent(def->max_slope_deg),
                         half_tangent(def->max_slope_deg + def->slope_blend_deg)};
    const band levels = {def->min_height_m - def->height_blend_m, def->min_height_m,
                         def->max_height_m, def->max_height_m + def->height_blend_m};
    const ks_plane plane = ks_heights_plane(layout);
    const karst_rect rect = patch->rect, all = layout->vertices;
    const int32_t stride = rect.width + 2;
    uint16_t heights[(KS_TILE + 2) * (KS_TILE + 2)], weights[KS_TILE_AREA];
    ks_plane_read(patch->snapshot, &plane, ks_rect_grow(rect, 1), heights);
    ks_patch_read(patch, rect, weights);
    const double step = ks_step_m(layout);
    for (int32_t z = 0, i = 0; z < rect.height; z++) {
        // At the rim a difference spans one quad, not two.
        const int32_t rows = ks_rect_holds(ks_rect_grow(all, -1), all.x + 1, rect.z + z) ? 2 : 1;
        for (int32_t x = 0; x < rect.width; x++, i++) {
            const uint16_t *h = heights + (z + 1) * stride + x + 1;
            const int32_t columns =
                rect.x + x > all.x && rect.x + x < all.x + all.width - 1 ? 2 : 1;
            const double east = (h[1] - h[-1]) * step / (columns * layout->spacing_x);
            const double south = (h[stride] - h[-stride]) * step / (rows * layout->spacing_z);
            const double square = east * east + south * south;
            const double wanted = 255.0 * def->strength *
                                  match(slopes, sqrt(square) / (1.0 + sqrt(1.0 + square))) *
                                  match(levels, ks_height_m(layout, *h));
            patch->values[i] *= (float)(dab->invert ? ks_fmin(0.0, 255.0 - wanted - weights[i])
                                                    : ks_fmax(0.0, wanted - weights[i]));
        }
    }
    return ks_patch_change(patch, 1.0F);
}
