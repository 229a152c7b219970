// relief.c: applies a recipe's hills, noise, terraces and clearings to the landscape's heights.
#include "base/noise.h"
#include "land/bounds.h"
#include "land/stack.h"
#include "tools/generate/recipe.h"
#include "tools/landscape/base.h"

#define BAND (4 * KS_TILE) // Rows between two reports of progress.
#define HILL_RADII 2.5     // Beyond this a hill has less than four millionths of its height.

static double fractal(const karst_feature *f, uint64_t seed, double x, double z) {
    return ks_fractal2(seed, x / f->scale_m, z / f->scale_m, f->octaves, f->gain);
}

static double roughness(const karst_feature *f, uint64_t seed, double x, double z) {
    return f->roughness_m > 0.0 ? 2.0 * f->roughness_m * fractal(f, seed, x, z) : 0.0;
}

static double reach_of(const karst_feature *f) {
    if (f->kind == KARST_FEATURE_HILL) return HILL_RADII * f->radius_m;
    if (f->kind == KARST_FEATURE_CLEARING) return f->radius_m + f->edge_m + 2.0 * f->roughness_m;
    return f->radius_m;
}

static double ridged(const karst_feature *f, uint64_t seed, double x, double z) {
    const double rolling = 2.0 * fractal(f, seed, x, z);
    return rolling + f->sharpness * (0.6 - 2.0 * sqrt(rolling * rolling + 0.002) - rolling);
}

static double terraced(const karst_feature *f, double height, double shift) {
    const double steps = (height + shift) / f->height_m, part = steps - floor(steps);
    const double half = 0.5 - 0.48 * f->sharpness;
    const double stepped = ks_smoothstep(0.5 - half, 0.5 + half, part);
    return height + (stepped - part) * f->height_m * f->sharpness;
}

static double shaped(const karst_feature *f, uint64_t seed, double x, double z, double away,
                     double height) {
    const double radii = away / f->radius_m, share = 1.0 - ks_smoothstep(0.5, 1.0, radii);
    switch (f->kind) {
    case KARST_FEATURE_HILL:
        return height + ks_exp(-2.0 * radii * radii) * (f->height_m + roughness(f, seed, x, z));
    case KARST_FEATURE_NOISE: return height + share * f->height_m * ridged(f, seed, x, z);
    case KARST_FEATURE_TERRACES:
        return height + share * (terraced(f, height, roughness(f, seed, x, z)) - height);
    default: {
        const double out = away - f->radius_m + roughness(f, seed, x, z);
        return f->at.y + (height - f->at.y) * ks_smoothstep(0.0, f->edge_m, out);
    }
    }
}

static void shape_area(const karst_feature *f, uint64_t seed, const ks_layout *layout,
                       karst_rect tile, double *heights) {
    const double reach = reach_of(f);
    const karst_rect area =
        ks_rect_meet(tile, ks_box_rect(layout, ks_box_grow((karst_box){f->at, f->at}, reach)));
    for (int32_t j = area.z; j < area.z + area.height; j++) {
        for (int32_t i = area.x; i < area.x + area.width; i++) {
            const double x = layout->origin_x + i * layout->spacing_x,
                         z = layout->origin_z + j * layout->spacing_z;
            const double away = ks_length((karst_point){x - f->at.x, 0.0, z - f->at.z});
            double *height = &heights[(j - tile.z) * KS_TILE + i - tile.x];
            if (away < reach) *height = shaped(f, seed, x, z, away, *height);
        }
    }
}

static bool shape_tile(const void *user, const karst_snapshot *snapshot, ks_key tile,
                       ks_writes *writes) {
    const karst_recipe *recipe = user;
    const ks_layout *layout = ks_layout_of(snapshot);
    int32_t steps[KS_TILE_AREA];
    double heights[KS_TILE_AREA];
    ks_layer_load(snapshot, KARST_BASE_LAYER, tile, steps);
    for (int32_t i = 0; i < KS_TILE_AREA; i++) heights[i] = ks_height_m(layout, steps[i]);
    uint64_t seeds = recipe->seed;
    for (size_t i = 0; i < recipe->features.count; i++) {
        const karst_feature *f = &recipe->features.items[i];
        if (ks_shapes_landscape(f))
            shape_area(f, ks_random(&seeds), layout, ks_tile_rect(tile), heights);
    }
    for (int32_t i = 0; i < KS_TILE_AREA; i++) {
        const int32_t wanted = ks_round((heights[i] - layout->low) / ks_step_m(layout));
        if (wanted == steps[i]) continue;
        steps[i] = ks_clamp(wanted, 0, UINT16_MAX);
        writes->clamped += steps[i] != wanted;
    }
    return ks_heights_emit(snapshot, tile, KARST_BASE_LAYER, steps, writes);
}

static karst_result shape_bands(karst_snapshot *draft, const karst_recipe *recipe,
                                karst_progress progress, karst_error *error) {
    const karst_rect all = ks_layout_of(draft)->vertices;
    uint64_t clamped = 0;
    for (int32_t z = all.z & -KS_TILE; z < all.z + all.height; z += BAND) {
        const karst_rect band = ks_rect_meet(all, (karst_rect){all.x, z, all.width, BAND});
        KS_TRY(ks_progress_report(progress, "Shaping the landscape",
                                  (double)(band.z - all.z) / all.height, error));
        if (!ks_work_rect(draft, band, shape_tile, recipe, &clamped)) return KS_NO_MEMORY(error);
    }
    if (clamped) ks_note_clamped(draft, clamped);
    return KARST_OK;
}

karst_result ks_generate_relief(karst_snapshot *draft, const karst_recipe *recipe,
                                karst_progress progress, karst_error *error) {
    bool any = false;
    for (size_t i = 0; i < recipe->features.count; i++)
        any |= ks_shapes_landscape(&recipe->features.items[i]);
    if (!any) return KARST_OK;
    karst_snapshot *before = ks_draft_of(draft);
    if (!before) return KS_NO_MEMORY(error);
    karst_result result = shape_bands(draft, recipe, progress, error);
    if (result == KARST_OK) result = ks_bounds_derive(before, draft, error);
    karst_snapshot_release(before);
    return result == KARST_OK ? ks_base_paint_default(draft, error) : result;
}
