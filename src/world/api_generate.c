// api_generate.c: makes worlds from presets.
#include <karst/generate.h>
#include <karst/landscape.h>
#include <karst/volume.h>

#include "base/noise.h"
#include "land/layout.h"

void karst_preset_suggest(karst_preset preset, karst_world_def *def) {
    const bool caves = preset == KARST_PRESET_CAVES;
    def->width = def->height = preset == KARST_PRESET_HILLS ? 513 : 257;
    def->spacing_x_m = def->spacing_z_m = caves ? 0.5 : 1.0;
    def->low_m = caves ? -32.0 : -256.0;
    def->high_m = caves ? 96.0 - 1.0 / 512.0 : 255.9921875;
}

static karst_result shape(karst_world *world, bool caves, uint64_t seed, karst_error *error) {
    const ks_layout layout = *ks_layout_of(karst_world_snapshot(world));
    const karst_rect all = layout.vertices;
    karst_context *context = karst_snapshot_context(karst_world_snapshot(world));
    uint16_t *heights = karst_context_allocate(context, ks_rect_area(all), sizeof *heights);
    if (!heights) return KS_NO_MEMORY(error);
    for (int32_t j = 0; j < all.height; j++) {
        for (int32_t i = 0; i < all.width; i++) {
            const double x = (i - (all.width - 1) / 2.0) * layout.spacing_x,
                         z = (j - (all.height - 1) / 2.0) * layout.spacing_z;
            const double y = caves ? 22.0 * ks_exp(-(x * x + z * z) / 600.0) +
                                         2.0 * ks_fractal2(seed, x / 20.0, z / 20.0, 4, 0.5)
                                   : 70.0 * ks_fractal2(seed, x / 220.0, z / 220.0, 6, 0.45);
            heights[(size_t)j * (size_t)all.width + (size_t)i] = ks_height_steps(&layout, y);
        }
    }
    const karst_result result = karst_world_write_heights(world, all, heights, error);
    karst_context_free(context, heights);
    KS_TRY(result);
    KS_TRY(karst_world_paint_default(world, error));
    if (!caves) return KARST_OK;
    const karst_point middle = {layout.origin_x + (all.width - 1) * layout.spacing_x / 2.0, 6.0,
                                layout.origin_z + (all.height - 1) * layout.spacing_z / 2.0};
    karst_dig_def dig = karst_dig_def_default(karst_ball(middle, 7.0));
    KS_TRY(karst_world_dig(world, &dig, NULL, error));
    dig.shape = karst_capsule((karst_point){middle.x, 3.0, middle.z},
                              (karst_point){middle.x, 4.0, middle.z + 40.0}, 2.5);
    return karst_world_dig(world, &dig, NULL, error);
}

karst_result karst_world_create_preset(const karst_world_def *def, karst_preset preset,
                                       uint64_t seed, karst_world **world, karst_error *error) {
    KS_TRY(karst_world_create(def, world, error));
    if (preset == KARST_PRESET_FLAT) return KARST_OK;
    const karst_result result = shape(*world, preset == KARST_PRESET_CAVES, seed, error);
    karst_world_clear_history(*world);
    if (result == KARST_OK) return KARST_OK;
    karst_world_destroy(*world);
    *world = NULL;
    return result;
}
