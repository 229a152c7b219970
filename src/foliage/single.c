// single.c: adds, moves and removes one plant.
#include "foliage/single.h"

#include "foliage/clearings.h"
#include "foliage/growth.h"
#include "land/components.h"

static karst_result check_given(const char *name, double value, double min, double max,
                                karst_error *error) {
    const karst_param param = {name, KARST_PARAM_NUMBER, 0, min, max, "", "", NULL};
    return isnan(value) ? KARST_OK : karst_params_check((karst_params){&param, 1}, &value, error);
}

static karst_result check_selected(const karst_snapshot *draft, karst_point at,
                                   karst_error *error) {
    if (ks_selection_admits(draft, at.x, at.z)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_STATE,
                   "%g, %g is outside the selected components: select more, or clear the selection",
                   at.x, at.z);
}

// The floor that is nearest above or below a place.
static karst_result find_floor(const karst_snapshot *draft, karst_point at, ks_floor_at *floor,
                               karst_error *error) {
    KS_TRY(ks_plant_check_place("at", at, error));
    KS_TRY(check_selected(draft, at, error));
    const ks_field field = ks_field_of(draft);
    ks_floor_at floors[KS_MAX_FLOORS];
    const int32_t count =
        ks_floors_find(&field, at.x, at.z, -KARST_MAX_PLANT_M, KARST_MAX_PLANT_M, floors);
    if (!count)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "there is no ground at %g, %g", at.x, at.z);
    *floor = floors[0];
    for (int32_t i = 1; i < count; i++)
        if (fabs(floors[i].y - at.y) < fabs(floor->y - at.y)) *floor = floors[i];
    if (!ks_kept_clear(&field, at.x, at.z, floor)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "a spline keeps plants off %g, %g", at.x, at.z);
}

// Sets those that are not NaN.
static karst_result pose(ks_plant *plant, double scale, double turn_deg, double offset_m,
                         karst_error *error) {
    KS_TRY(check_given("scale", scale, KS_MIN_PLANT_SCALE, KS_MAX_PLANT_SCALE, error));
    KS_TRY(check_given("turn", turn_deg, -1e9, 1e9, error));
    KS_TRY(check_given("offset", offset_m, -KS_MAX_PLANT_OFFSET_M, KS_MAX_PLANT_OFFSET_M, error));
    if (!isnan(scale)) plant->scale = (float)scale;
    if (!isnan(turn_deg)) plant->turn = ks_pack_turn(turn_deg);
    if (!isnan(offset_m)) plant->offset_m = (float)offset_m + 0.0F;
    return KARST_OK;
}

karst_result ks_plant_add(karst_snapshot *draft, const karst_plant_def *def, uint64_t *id,
                          karst_error *error) {
    KS_TRY(ks_kind_require(draft, def->kind, error));
    ks_floor_at floor;
    KS_TRY(find_floor(draft, def->at, &floor, error));
    const karst_point at = {def->at.x + 0.0, floor.y, def->at.z + 0.0};
    uint64_t random = ks_hash_bytes(&at, sizeof at, 0);
    ks_plant plant =
        ks_plant_grow(ks_kind_of(draft, def->kind), def->kind, at, floor.normal, &random);
    KS_TRY(pose(&plant, def->scale, def->turn_deg, def->offset_m, error));
    KS_TRY(ks_plants_add(draft, &plant, 1, error));
    *id = plant.id;
    return KARST_OK;
}

static karst_result find_plant(const karst_snapshot *draft, uint64_t id, ks_plant *plant,
                               karst_error *error) {
    const ks_plant *found = ks_plant_find(ks_get(draft, KS_PLANTS, ks_plant_tile_of(id)), id);
    if (!found)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "the world has no plant with the id %llu",
                       (unsigned long long)id);
    *plant = *found;
    return check_selected(draft, plant->ground, error);
}

karst_result ks_plant_move(karst_snapshot *draft, uint64_t *id, const karst_plant_move *move,
                           karst_error *error) {
    ks_plant plant;
    KS_TRY(find_plant(draft, *id, &plant, error));
    KS_TRY(pose(&plant, move->scale, move->turn_deg, move->offset_m, error));
    if (!isnan(move->at.x) || !isnan(move->at.y) || !isnan(move->at.z)) {
        const karst_point at = {isnan(move->at.x) ? plant.ground.x : move->at.x + 0.0,
                                isnan(move->at.y) ? plant.ground.y : move->at.y,
                                isnan(move->at.z) ? plant.ground.z : move->at.z + 0.0};
        ks_floor_at floor;
        KS_TRY(find_floor(draft, at, &floor, error));
        plant.ground = (karst_point){at.x, floor.y, at.z};
        ks_pack_normal(floor.normal, plant.normal);
    }

    // Removing it also forgets its home, and keeps its rule from growing it again.
    KS_TRY(ks_plant_remove(draft, *id, error));
    if (ks_local_id(*id) < KS_RULE_PLANT_IDS &&
        ks_key_equal(ks_plant_tile_at(plant.ground), ks_plant_tile_of(*id)))
        return ks_plant_put(draft, plant, error);
    KS_TRY(ks_plants_add(draft, &plant, 1, error));
    *id = plant.id;
    return KARST_OK;
}

static bool has_id(void *id, const ks_plant *plant) {
    return plant->id == *(const uint64_t *)id;
}

karst_result ks_plant_remove(karst_snapshot *draft, uint64_t id, karst_error *error) {
    const ks_key tile = ks_plant_tile_of(id);
    ks_plant plant;
    KS_TRY(find_plant(draft, id, &plant, error));
    size_t removed = 0;
    return ks_clearings_add_plant(draft, id) &&
                   ks_plants_remove(draft, (ks_span){tile, tile}, has_id, &id, &removed)
               ? KARST_OK
               : KS_NO_MEMORY(error);
}
