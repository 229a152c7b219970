// relief.c: applies a recipe's hills, noise, terraces and clearings to the landscape's heights.
#include "base/noise.h"
#include "land/bounds.h"
#include "land/weights.h"
#include "tools/generate/recipe.h"

#define HILL_RADII 2.5 // Beyond this a hill has less than four millionths of its height.

typedef struct made_tile {
    const ks_block *block;
    int32_t clamped;
    bool ok;
} made_tile;

typedef struct shaper {
    const karst_snapshot *snapshot;
    const karst_recipe *recipe;
    ks_key first; // Of the row of tiles in hand.
    made_tile *row;
} shaper;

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

static void shape_tile(void *user, size_t index, int32_t lane) {
    (void)lane;
    const shaper *s = user;
    const ks_layout *layout = ks_layout_of(s->snapshot);
    const ks_plane plane = ks_heights_plane(layout);
    const ks_key tile = {s->first.x + (int32_t)index, 0, s->first.z};
    uint16_t steps[KS_TILE_AREA];
    double heights[KS_TILE_AREA];
    ks_tile_unpack(&plane, ks_get(s->snapshot, KS_HEIGHTS, tile), steps);
    for (int32_t i = 0; i < KS_TILE_AREA; i++) heights[i] = ks_height_m(layout, steps[i]);
    uint64_t seeds = s->recipe->seed;
    for (size_t i = 0; i < s->recipe->features.count; i++) {
        const karst_feature *f = &s->recipe->features.items[i];
        if (ks_shapes_landscape(f))
            shape_area(f, ks_random(&seeds), layout, ks_tile_rect(tile), heights);
    }
    made_tile *out = &s->row[index];
    const double low = ks_height_m(layout, -0.5), high = ks_height_m(layout, 65535.5);
    out->clamped = 0;
    for (int32_t i = 0; i < KS_TILE_AREA; i++) {
        steps[i] = ks_height_steps(layout, heights[i]);
        out->clamped += heights[i] < low || heights[i] > high;
    }
    out->ok = ks_tile_pack(s->snapshot->context, &plane, tile, steps, &out->block);
}

static karst_result shape_rows(karst_snapshot *draft, shaper *s, ks_span tiles,
                               karst_progress progress, karst_error *error) {
    const size_t across = (size_t)(tiles.max.x - tiles.min.x) + 1;
    int64_t clamped = 0;
    for (s->first = tiles.min; s->first.z <= tiles.max.z; s->first.z++) {
        KS_TRY(ks_progress_report(progress, "Shaping the landscape",
                                  (s->first.z - tiles.min.z) / (tiles.max.z - tiles.min.z + 1.0),
                                  error));
        karst_context_for_each(draft->context, across, shape_tile, s);
        bool ok = true;
        for (size_t x = 0; x < across; x++) {
            const ks_key tile = {s->first.x + (int32_t)x, 0, s->first.z};
            ok &= s->row[x].ok && ks_put(draft, KS_HEIGHTS, tile, s->row[x].block);
            clamped += s->row[x].clamped;
        }
        if (!ok) return KS_NO_MEMORY(error);
    }
    if (clamped)
        karst_context_note(draft->context,
                           "the recipe runs out of the height range at %lld vertices",
                           (long long)clamped);
    return KARST_OK;
}

karst_result ks_generate_relief(karst_snapshot *draft, const karst_recipe *recipe,
                                karst_progress progress, karst_error *error) {
    bool any = false;
    for (size_t i = 0; i < recipe->features.count; i++)
        any |= ks_shapes_landscape(&recipe->features.items[i]);
    if (!any) return KARST_OK;
    if (draft->trees[KS_LAYER_HEIGHTS] || draft->trees[KS_LAYER_WEIGHTS])
        return KS_FAIL(error, KARST_ERR_STATE,
                       "a recipe cannot shape a landscape that has edit layers or splines over it");
    const ks_span tiles = ks_tiles_of(ks_layout_of(draft)->vertices, 0, 0);
    shaper s = {draft, recipe, tiles.min, NULL};
    karst_snapshot *before = ks_draft_of(draft);
    s.row = ks_alloc(draft->context, KARST_OWNER_SCRATCH, (size_t)(tiles.max.x - tiles.min.x) + 1,
                     sizeof *s.row);
    karst_result result = before && s.row ? KARST_OK : KS_NO_MEMORY(error);
    if (result == KARST_OK) result = shape_rows(draft, &s, tiles, progress, error);
    if (result == KARST_OK) result = ks_bounds_derive(before, draft, error);
    ks_free(draft->context, s.row);
    karst_snapshot_release(before);
    return result == KARST_OK ? ks_weights_paint_default(draft, error) : result;
}
