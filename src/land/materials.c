// materials.c: checks and stores materials and strata, and gives a new world its own.
#include "land/materials.h"

#include <karst/params.h>
#include <string.h>

#define DEEPEST_M 1e6

static const karst_param numbers[] = {
    {"hardness", KARST_PARAM_NUMBER, offsetof(ks_material, hardness), 0.001, 1e6, "", "", NULL},
    {"texture_m", KARST_PARAM_NUMBER, offsetof(ks_material, texture_m), 0.001, 1e6, "m", "", NULL},
};

static karst_result check_material(const karst_snapshot *snapshot, int32_t id,
                                   const ks_material *material, karst_error *error) {
    if (id < 1 || id > 255)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "a material's id is %d, but must be from 1 to 255", (int)id);
    if (!material->name[0] || material->name[sizeof material->name - 1])
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "a material's name must have 1 to 63 bytes");
    if (material->texture[sizeof material->texture - 1])
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "a material's texture path may have at most 255 bytes");
    for (size_t i = 0; i < KS_COUNT(material->maps); i++)
        if (material->maps[i][sizeof material->maps[i] - 1])
            return KS_FAIL(error, KARST_ERR_ARGUMENT,
                           "the path of a material's map may have at most 255 bytes");
    if (material->normal_kind > KARST_NORMAL_DIRECTX)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "normal_kind is none of its choices");
    for (size_t i = 0; i < KS_COUNT(material->channels); i++)
        if (material->channels[i] > KARST_PACKING_ALPHA)
            return KS_FAIL(error, KARST_ERR_ARGUMENT, "a map's channel is none of its choices");
    const int32_t namesake = karst_snapshot_find_material(snapshot, material->name);
    if (namesake && namesake != id)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "there is already a material named %s",
                       material->name);
    return karst_params_check((karst_params){numbers, KS_COUNT(numbers)}, material, error);
}

karst_result ks_material_require(const karst_snapshot *snapshot, int32_t id, karst_error *error) {
    if (ks_material_of(snapshot, id)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "the world has no material with the id %d", (int)id);
}

static void copy_text(char *to, const char *from, size_t room) {
    for (size_t i = 0; i < room && from[i]; i++) to[i] = from[i];
}

// A choice that no byte holds stays out of range, so that it is refused.
static uint8_t choice_byte(uint32_t choice) {
    return (uint8_t)(choice < UINT8_MAX ? choice : UINT8_MAX);
}

karst_result ks_material_put(karst_snapshot *draft, int32_t id, const karst_material *material,
                             karst_error *error) {
    ks_material record = {.texture_m = material->texture_m,
                          .hardness = material->hardness,
                          .diggable = material->diggable != 0,
                          .blended = material->blended != 0,
                          .normal_kind = choice_byte((uint32_t)material->normal_kind),
                          .channels = {choice_byte((uint32_t)material->roughness_channel),
                                       choice_byte((uint32_t)material->height_channel),
                                       choice_byte((uint32_t)material->occlusion_channel)},
                          .keep_tiling = material->keep_tiling != 0};
    const char *const maps[] = {material->normal_map, material->roughness_map, material->height_map,
                                material->occlusion_map};
    for (size_t i = 0; i < KS_COUNT(maps); i++)
        copy_text(record.maps[i], maps[i], sizeof record.maps[i]);
    copy_text(record.name, material->name, sizeof record.name);
    copy_text(record.texture, material->texture, sizeof record.texture);
    memcpy(record.color, material->color, sizeof record.color);
    KS_TRY(check_material(draft, id, &record, error));
    return ks_put_bytes(draft, KS_MATERIALS, (ks_key){id, 0, 0}, &record, sizeof record)
               ? KARST_OK
               : KS_NO_MEMORY(error);
}

bool karst_snapshot_material(const karst_snapshot *snapshot, int32_t id, karst_material *material) {
    const ks_material *record = ks_material_of(snapshot, id);
    if (!record) return false;
    karst_material full = {.texture_m = record->texture_m,
                           .hardness = record->hardness,
                           .diggable = record->diggable != 0,
                           .blended = record->blended != 0,
                           .normal_kind = (karst_normal_kind)record->normal_kind,
                           .roughness_channel = (karst_packing)record->channels[0],
                           .height_channel = (karst_packing)record->channels[1],
                           .occlusion_channel = (karst_packing)record->channels[2],
                           .keep_tiling = record->keep_tiling != 0};
    char *const maps[] = {full.normal_map, full.roughness_map, full.height_map, full.occlusion_map};
    for (size_t i = 0; i < KS_COUNT(maps); i++)
        memcpy(maps[i], record->maps[i], sizeof record->maps[i]);
    memcpy(full.name, record->name, sizeof full.name);
    memcpy(full.texture, record->texture, sizeof full.texture);
    memcpy(full.color, record->color, sizeof full.color);
    ks_struct_write(material, &full, sizeof full);
    return true;
}

int32_t karst_snapshot_find_material(const karst_snapshot *snapshot, const char *name) {
    for (int32_t id = 1; name && id <= 255; id++) {
        const ks_material *record = ks_material_of(snapshot, id);
        if (record && strncmp(record->name, name, sizeof record->name) == 0) return id;
    }
    return 0;
}

static karst_result check_natural(const karst_snapshot *snapshot, int32_t id, karst_error *error) {
    KS_TRY(ks_material_require(snapshot, id, error));
    if (!ks_is_built(id)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s is a built material, so it cannot be a stratum",
                   ks_material_of(snapshot, id)->name);
}

static karst_result check_strata(const karst_snapshot *snapshot, const ks_strata *strata,
                                 karst_error *error) {
    if (strata->count < 1 || strata->count > KS_MAX_STRATA)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "there are %d strata, but must be 1 to %d",
                       (int)strata->count, KS_MAX_STRATA);
    if (!(strata->surface_m >= 0.0 && strata->surface_m <= DEEPEST_M))
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the surface's depth is %g, but must be from 0 to %g m", strata->surface_m,
                       DEEPEST_M);
    double above = 0.0;
    for (int32_t i = 0; i < strata->count; i++) {
        KS_TRY(check_natural(snapshot, strata->materials[i], error));
        if (i == strata->count - 1) break;
        if (!(strata->to_depth_m[i] > above && strata->to_depth_m[i] <= DEEPEST_M))
            return KS_FAIL(
                error, KARST_ERR_ARGUMENT,
                "stratum %d ends at a depth of %g m, but must end below %g m and within %g m",
                (int)i + 1, strata->to_depth_m[i], above, DEEPEST_M);
        above = strata->to_depth_m[i];
    }
    return check_natural(snapshot, strata->bedrock, error);
}

karst_result ks_strata_put(karst_snapshot *draft, const ks_strata *strata, karst_error *error) {
    KS_TRY(check_strata(draft, strata, error));
    ks_strata record = {
        .surface_m = strata->surface_m + 0.0, .count = strata->count, .bedrock = strata->bedrock};
    memcpy(record.materials, strata->materials, (size_t)strata->count);
    memcpy(record.to_depth_m, strata->to_depth_m, (size_t)(strata->count - 1) * sizeof(double));
    return ks_put_bytes(draft, KS_STRATA, (ks_key){0, 0, 0}, &record, sizeof record)
               ? KARST_OK
               : KS_NO_MEMORY(error);
}

karst_result ks_materials_start(karst_snapshot *draft, karst_error *error) {
    static const struct {
        const char *name;
        double hardness;
        int32_t id;
        uint8_t color[4];
    } defaults[] = {
        {"grass", 1.0, KARST_GRASS, {92, 124, 58, 255}},
        {"soil", 1.0, KARST_SOIL, {118, 90, 62, 255}},
        {"rock", 4.0, KARST_ROCK, {130, 124, 116, 255}},
        {"sand", 0.5, KARST_SAND, {204, 186, 140, 255}},
        {"snow", 0.25, KARST_SNOW, {238, 242, 248, 255}},
        {"bedrock", 100.0, KARST_BEDROCK, {62, 60, 66, 255}},
        {"brick", 3.0, KARST_BRICK, {158, 82, 62, 255}},
    };
    for (size_t i = 0; i < KS_COUNT(defaults); i++) {
        karst_material material = karst_material_default();
        copy_text(material.name, defaults[i].name, sizeof material.name);
        memcpy(material.color, defaults[i].color, sizeof material.color);
        material.hardness = defaults[i].hardness;
        material.diggable = defaults[i].id != KARST_BEDROCK;
        KS_TRY(ks_material_put(draft, defaults[i].id, &material, error));
    }
    const ks_strata strata = {0.5, {3.0}, {KARST_SOIL, KARST_ROCK}, 2, KARST_BEDROCK};
    return ks_strata_put(draft, &strata, error);
}

bool ks_material_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    return !key.y && !key.z &&
           check_material(snapshot, key.x, ks_block_data(block), NULL) == KARST_OK;
}

bool ks_strata_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    return ks_key_equal(key, (ks_key){0, 0, 0}) &&
           check_strata(snapshot, ks_block_data(block), NULL) == KARST_OK;
}
