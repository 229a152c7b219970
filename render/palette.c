// palette.c: from a world's materials to the table and the maps that the shaders read.
#include <string.h>

#include "state.h"

#define SHUFFLE_TILES 64.0 // The shifts that hide tiling repeat after this many copies.
#define LEAST_SIDE 256
#define MOST_SLOTS 128 // Every OpenGL has 256 layers.

static const kr_unit units[KR_BANKS] = {KR_UNIT_PATTERNS, KR_UNIT_SETS};
// The texels of a bank's largest level, over all slots: 360 MB, and 1.4 GB for eight 4K sets.
static const double most_texels[KR_BANKS] = {32.0 * 1024 * 1024, 8.0 * 4096 * 4096};

static int32_t free_slot(const kr_palette *palette, int32_t bank) {
    bool taken[KR_MATERIAL_IDS + 1] = {false};
    for (size_t id = 0; id < KR_MATERIAL_IDS; id++) {
        const kr_material *material = &palette->materials[id];
        if (material->loaded && material->bank == bank) taken[material->slot] = true;
    }
    int32_t slot = 0;
    while (taken[slot]) slot++;
    return slot;
}

// How many materials are in a bank or on their way there, so that it grows once for them all.
static int32_t slots_wanted(const kr_palette *palette, int32_t bank) {
    int32_t count = 0;
    for (size_t id = 0; id < KR_MATERIAL_IDS; id++) {
        const kr_material *material = &palette->materials[id];
        if (material->loaded)
            count += material->bank == bank;
        else if (material->def.texture[0])
            count += bank == KR_BANK_SETS;
        else
            count += bank == KR_BANK_BUILT_IN && id && palette->used[id];
    }
    return count;
}

static karst_result make_room(karst_renderer *renderer, int32_t which, int32_t slot, int32_t side,
                              karst_error *error) {
    kr_bank *bank = &renderer->palette.banks[which];
    int32_t slots = bank->slots;
    if (slot >= slots)
        slots = (int32_t)kr_within(slots_wanted(&renderer->palette, which), slot + 1, MOST_SLOTS);
    const int32_t wanted = side > bank->side ? side : bank->side;
    side = wanted;
    while (side > renderer->max_side || (double)side * side * slots > most_texels[which]) side /= 2;
    if (side == bank->side && slots == bank->slots) return KARST_OK;
    if (side < wanted && which == KR_BANK_SETS)
        karst_context_note(renderer->context, "%d texture sets fit only at %d pixels a side",
                           (int)slots, (int)side);
    return kr_bank_resize(bank, units[which], side, slots, error);
}

static karst_result store(karst_renderer *renderer, size_t id, const karst_surface *surface,
                          karst_error *error) {
    kr_palette *palette = &renderer->palette;
    kr_material *material = &palette->materials[id];
    material->bank = surface->built_in ? KR_BANK_BUILT_IN : KR_BANK_SETS;
    material->slot = free_slot(palette, material->bank);
    material->side = surface->side;
    const kr_bank *bank = &palette->banks[material->bank];
    if (material->slot < MOST_SLOTS) {
        KR_TRY(make_room(renderer, material->bank, material->slot, surface->side, error));
        kr_gl_bind(units[material->bank], GL_TEXTURE_2D_ARRAY, bank->texture);
        kr_layer_upload(bank->side, 2 * material->slot, surface, surface->color);
        kr_layer_upload(bank->side, 2 * material->slot + 1, surface, surface->relief);
    } else {
        karst_context_note(renderer->context, "%s is drawn as another material: only %d fit",
                           material->def.name, MOST_SLOTS);
    }
    material->loaded = true;

    kr_material_rows *rows = &palette->rows;
    const uint8_t *mean = surface->color + surface->bytes - 4;
    for (size_t k = 0; k < 4; k++) rows->mean[id][k] = (float)mean[k] / 255.0F;
    kr_set4(rows->patches[id], kr_point_of(surface->patches), surface->mottle);
    kr_set4(rows->traits[id], kr_point(surface->crags, surface->beds, 0.0), 0.0);
    return KARST_OK;
}

// `side` is that of built-in maps.
static karst_result load(karst_renderer *renderer, size_t id, const char *folder, int32_t side,
                         karst_error *error) {
    kr_material *material = &renderer->palette.materials[id];
    karst_surface *surface = NULL;
    KR_TRY(karst_surface_create(renderer->context, &material->def, id >= KARST_FIRST_BUILT, folder,
                                side, &surface, error));
    material->loaded = false;
    const karst_result result = store(renderer, id, surface, error);
    karst_surface_destroy(surface);
    return result;
}

// Whether two states of a material have the same maps. A set does not depend on its colour or name.
static bool has_same_maps(const kr_material *old, const karst_material *now) {
    const karst_material *was = &old->def;
    const bool same_pattern = old->bank == KR_BANK_SETS || (strcmp(was->name, now->name) == 0 &&
                                                            memcmp(was->color, now->color, 3) == 0);
    return same_pattern && strcmp(was->texture, now->texture) == 0 &&
           strcmp(was->normal_map, now->normal_map) == 0 &&
           strcmp(was->roughness_map, now->roughness_map) == 0 &&
           strcmp(was->height_map, now->height_map) == 0 &&
           strcmp(was->occlusion_map, now->occlusion_map) == 0 &&
           was->normal_kind == now->normal_kind &&
           was->roughness_channel == now->roughness_channel &&
           was->height_channel == now->height_channel &&
           was->occlusion_channel == now->occlusion_channel;
}

karst_result kr_palette_set(karst_renderer *renderer, const karst_snapshot *snapshot,
                            const char *folder, karst_error *error) {
    kr_palette *palette = &renderer->palette;
    uint64_t folder_hash = 1; // FNV-1a.
    for (const char *c = folder; *c; c++) folder_hash = (folder_hash ^ (uint8_t)*c) * 0x100000001B3;

    // Forget the maps that have changed. An id that the world lacks is plain grey.
    for (int32_t id = 0; id < KR_MATERIAL_IDS; id++) {
        kr_material *material = &palette->materials[id];
        karst_material def = karst_material_default();
        karst_snapshot_material(snapshot, id, &def);
        if (!has_same_maps(material, &def) ||
            (def.texture[0] && folder_hash != palette->folder_hash))
            material->loaded = false;
        material->def = def;
    }
    palette->folder_hash = folder_hash;

    // Files are read at once, so that what is wrong with them is said now.
    for (size_t id = 0; id < KR_MATERIAL_IDS; id++)
        if (!palette->materials[id].loaded && palette->materials[id].def.texture[0])
            KR_TRY(load(renderer, id, folder, 2 * LEAST_SIDE, error));
    if (!palette->table) palette->table = kr_gl_texture(KR_UNIT_TABLE, GL_TEXTURE_2D, GL_NEAREST);
    return KARST_OK;
}

// The macro pattern's two layers, and the ripples' once there is water.
static karst_result bind_macro(karst_renderer *renderer, bool has_water, karst_error *error) {
    kr_palette *palette = &renderer->palette;
    karst_surface *surface = NULL;
    if (!palette->macro) {
        KR_TRY(karst_surface_create_macro(renderer->context, &surface, error));
        palette->macro = kr_layers_create(KR_UNIT_MACRO, KR_MACRO_SIDE, 3);
        kr_layer_upload(KR_MACRO_SIDE, 0, surface, surface->color);
        kr_layer_upload(KR_MACRO_SIDE, 1, surface, surface->relief);
        karst_surface_destroy(surface);
    }
    kr_gl_bind(KR_UNIT_MACRO, GL_TEXTURE_2D_ARRAY, palette->macro);
    if (has_water && !palette->has_ripples) {
        karst_material water = karst_material_default();
        memcpy(water.name, "water", sizeof "water");
        KR_TRY(karst_surface_create(renderer->context, &water, false, NULL, KR_MACRO_SIDE, &surface,
                                    error));
        kr_layer_upload(KR_MACRO_SIDE, 2, surface, surface->relief);
        karst_surface_destroy(surface);
        palette->has_ripples = true;
    }
    return KARST_OK;
}

// How near to the eye the ground in view has each material.
static void find_nearest(const kr_frame *frame, const kr_pass *view,
                         double nearest_m[KR_MATERIAL_IDS]) {
    for (size_t id = 0; id < KR_MATERIAL_IDS; id++)
        nearest_m[id] = frame->has_section ? 0.0 : HUGE_VAL;
    for (size_t i = 0; i < frame->renderer->item_count; i++) {
        const kr_item *item = frame->renderer->items[i];
        if (!kr_pass_takes(view, item, KR_ITEM_GROUND)) continue;
        const double distance = kr_bounds_distance(item->bounds, frame->sight.eye);
        for (size_t k = 0; k < 4 * (size_t)item->run_count; k++) {
            double *nearest = &nearest_m[item->parts[k / 4].materials[k % 4]];
            if (distance < *nearest) *nearest = distance;
        }
    }
}

// As many texels a side as the frame can show of maps that are so wide, and so far away.
static int32_t side_for(const kr_frame *frame, double width_m, double distance_m) {
    const double pixel_m = distance_m * 2.0 * frame->sight.half_height / frame->height;
    const bool is_fine = frame->def.quality != KARST_QUALITY_LOW && frame->height >= 1000;
    int32_t side = is_fine ? 1024 : frame->def.height > 256 ? 512 : LEAST_SIDE;
    while (side > LEAST_SIDE && 0.5 * side * pixel_m > width_m) side /= 2;
    return side;
}

// Built-in maps are made again when a frame could show finer ones, unless it is in a hurry.
static karst_result load_built_in(kr_frame *frame, const kr_pass *view) {
    const kr_palette *palette = &frame->renderer->palette;
    double nearest_m[KR_MATERIAL_IDS];
    find_nearest(frame, view, nearest_m);

    // In a mesh, id 0 is an empty place. Only a section can show it.
    const bool shows_none = frame->has_section && frame->def.section_material == 0;
    for (size_t id = shows_none ? 0 : 1; id < KR_MATERIAL_IDS; id++) {
        const kr_material *material = &palette->materials[id];
        if (!palette->used[id] || material->def.texture[0]) continue;
        const int32_t side = side_for(frame, material->def.texture_m, nearest_m[id]);
        if (material->loaded && material->side >= side) continue;
        if (material->loaded && frame->def.hurry)
            frame->report.settled = false;
        else
            KR_TRY(load(frame->renderer, id, NULL, side, frame->error));
    }
    return KARST_OK;
}

karst_result kr_palette_bind(kr_frame *frame, const kr_pass *view) {
    kr_palette *palette = &frame->renderer->palette;
    if (frame->has_section) palette->used[frame->def.section_material] = true;
    const bool is_submerged = frame->uniforms.horizon[3] > 0.0F;
    KR_TRY(bind_macro(frame->renderer, palette->has_water || is_submerged, frame->error));
    KR_TRY(load_built_in(frame, view));
    for (size_t i = 0; i < KR_BANKS; i++) {
        kr_gl_bind(units[i], GL_TEXTURE_2D_ARRAY, palette->banks[i].texture);
        frame->uniforms.banks[i] = (float)log2(fmax(palette->banks[i].side, 1.0));
    }

    for (size_t id = 0; id < KR_MATERIAL_IDS; id++) {
        const kr_material *material = &palette->materials[id];
        if (!material->loaded) continue;
        if (material->bank == KR_BANK_SETS) frame->features |= KR_FEATURE_SETS;
        const double size_m = kr_within(material->def.texture_m, 0.01, 1e6);
        const karst_point eye = kr_times(frame->sight.eye, 1.0 / size_m);
        kr_set4(palette->rows.scale[id],
                kr_point(fmod(eye.x, SHUFFLE_TILES), fmod(eye.y, SHUFFLE_TILES),
                         fmod(eye.z, SHUFFLE_TILES)),
                1.0 / size_m);
        const double finest = fmax(frame->uniforms.banks[material->bank] - log2(material->side), 0);
        const bool hides_tiling = id < KARST_FIRST_BUILT && !material->def.keep_tiling;
        kr_set4(palette->rows.home[id],
                kr_point(2 * material->slot, finest, material->bank + 2 * hides_tiling),
                palette->rows.traits[id][0]);
    }
    kr_gl_bind(KR_UNIT_TABLE, GL_TEXTURE_2D, palette->table);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, KR_MATERIAL_IDS,
                 sizeof palette->rows / sizeof palette->rows.scale, 0, GL_RGBA, GL_FLOAT,
                 &palette->rows);
    return KARST_OK;
}
