// paint.c: the tools that change one material's weights. The other materials make room.
#include "land/rule.h"
#include "tools/landscape/dab.h"

// Adds `whole` steps times the strength and the brush's weight; with `noisy`, times noise too.
static bool add_paint(const ks_dab_patch *patch, float whole, bool noisy) {
    const ks_dab *dab = patch->dab;
    if (dab->invert) whole = -whole;
    const float gain = (float)((double)whole * dab->def->strength);
    if (!dab->index && !noisy) return ks_dab_change(patch, gain);

    uint16_t first[KS_TILE_AREA], now[KS_TILE_AREA];
    ks_dab_read_start(patch, first);
    ks_dab_read(patch, patch->rect, now);
    const ks_plane hand = ks_paint_tile_stored(dab->layout, KS_BY_HAND, dab->def->material);
    const bool over_rules = dab->tool->target == KS_TARGET_PAINT && !dab->layer->id &&
                            patch->snapshot->trees[KS_HAND_PAINT];
    uint8_t hand_first[KS_TILE_AREA], hand_now[KS_TILE_AREA];
    if (over_rules) {
        ks_plane_read(dab->start, &hand, patch->rect, hand_first);
        ks_plane_read(patch->snapshot, &hand, patch->rect, hand_now);
    }
    for (int32_t z = 0, i = 0; z < patch->rect.height; z++) {
        for (int32_t x = 0; x < patch->rect.width; x++, i++) {
            float weight = patch->values[i];
            if (noisy && weight > 0.0F)
                weight *= ks_directed(dab->def->direction,
                                      ks_dab_noise(dab, patch->rect.x + x, patch->rect.z + z));
            // Where the base is full, the stroke goes on in the hand paint, which covers rules.
            const bool full = over_rules && now[i] == 255 && weight * gain > 0.0F;
            const int32_t moved = full ? hand_now[i] - hand_first[i] : now[i] - first[i];
            patch->values[i] = ks_keep_soft(dab, weight, weight * gain, moved, whole);
        }
    }
    return ks_dab_change(patch, 1.0F);
}

// Serves for the selection mask too.
bool ks_paint_kernel(const ks_dab_patch *patch) {
    return add_paint(patch, 255.0F, false);
}

bool ks_paint_erase_kernel(const ks_dab_patch *patch) {
    return add_paint(patch, -255.0F, false);
}

bool ks_paint_noise_kernel(const ks_dab_patch *patch) {
    return add_paint(patch, 255.0F, true);
}

// A rule only adds paint, up to `wanted`. Inverted it only takes paint, down to 255 less that.
static float way_to_rule(const ks_dab *dab, double wanted, int32_t weight) {
    return (float)(dab->invert ? ks_fmin(0.0, 255.0 - wanted - weight)
                               : ks_fmax(0.0, wanted - weight));
}

bool ks_paint_rule_kernel(const ks_dab_patch *patch) {
    const ks_dab *dab = patch->dab;
    const karst_stroke_def *def = dab->def;
    const ks_layout *layout = dab->layout;
    const ks_band slopes =
        ks_slope_band((ks_band){def->min_slope_deg - def->slope_blend_deg, def->min_slope_deg,
                                def->max_slope_deg, def->max_slope_deg + def->slope_blend_deg});
    const ks_band levels = {def->min_height_m - def->height_blend_m, def->min_height_m,
                            def->max_height_m, def->max_height_m + def->height_blend_m};
    const ks_plane plane = ks_heights_plane(layout);
    const karst_rect rect = patch->rect, all = layout->vertices;
    const int32_t stride = rect.width + 2;
    uint16_t heights[(KS_TILE + 2) * (KS_TILE + 2)], weights[KS_TILE_AREA], first[KS_TILE_AREA];
    ks_plane_read(patch->snapshot, &plane, ks_rect_grow(rect, 1), heights);
    ks_dab_read(patch, rect, weights);
    ks_dab_read_start(patch, first);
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
                                  ks_band_share(slopes, sqrt(square) / (1.0 + sqrt(1.0 + square))) *
                                  ks_band_share(levels, ks_height_m(layout, *h));
            patch->values[i] = ks_keep_soft(
                dab, patch->values[i], patch->values[i] * way_to_rule(dab, wanted, weights[i]),
                weights[i] - first[i], way_to_rule(dab, wanted, first[i]));
        }
    }
    return ks_dab_change(patch, 1.0F);
}
