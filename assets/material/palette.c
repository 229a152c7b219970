// palette.c: makes the surfaces of all of a world's materials.
#include "material/palette.h"

#include <karst/tint.h>

static karst_result fill(karst_palette *palette, const char *folder, int32_t side,
                         karst_error *error) {
    karst_context *context = karst_snapshot_context(palette->snapshot);
    for (int32_t id = 0; id < KA_MATERIAL_IDS; id++) {
        karst_material material = karst_material_default();
        if (id && !karst_snapshot_material(palette->snapshot, id, &material)) continue;
        KA_TRY(karst_surface_create(context, &material, id >= KARST_FIRST_BUILT, folder,
                                    id ? side : 64, &palette->surfaces[id], error));
    }
    return karst_surface_create_macro(context, &palette->macro, error);
}

karst_result karst_palette_create(const karst_snapshot *snapshot, const char *folder,
                                  int32_t built_in_side, karst_palette **palette,
                                  karst_error *error) {
    if (!snapshot || !palette)
        return KA_FAIL(error, KARST_ERR_ARGUMENT, "snapshot and palette may not be NULL");
    *palette = karst_context_allocate(karst_snapshot_context(snapshot), 1, sizeof **palette);
    if (!*palette) return KA_NO_MEMORY(error);
    **palette = (karst_palette){.snapshot = karst_snapshot_retain(snapshot),
                                .has_tint = karst_snapshot_has_tint(snapshot)};
    ka_gamma_fill(&(*palette)->gamma);
    const karst_result result =
        fill(*palette, folder ? folder : karst_snapshot_folder(snapshot), built_in_side, error);
    if (result != KARST_OK) {
        karst_palette_destroy(*palette);
        *palette = NULL;
    }
    return result;
}

void karst_palette_destroy(karst_palette *palette) {
    if (!palette) return;
    for (size_t id = 0; id < KA_MATERIAL_IDS; id++) karst_surface_destroy(palette->surfaces[id]);
    karst_surface_destroy(palette->macro);
    const karst_snapshot *snapshot = palette->snapshot;
    karst_context_free(karst_snapshot_context(snapshot), palette);
    karst_snapshot_release(snapshot);
}

const karst_surface *karst_palette_surface(const karst_palette *palette, int32_t id) {
    const bool known = id > 0 && id < KA_MATERIAL_IDS && palette->surfaces[id];
    return palette->surfaces[known ? id : 0];
}
