// kinds.c: checks and stores the kinds of plant, and gives a new world its own.
#include <string.h>

#include "foliage/plants.h"
#include "land/materials.h"

// The texts are copied apart from the numbers, since a 32-bit `size` leaves a gap between them.
#define TEXT_BYTES offsetof(ks_kind, min_slope_deg)
#define NUMBERS offsetof(karst_plant_kind, min_slope_deg)
#define NUMBER_BYTES (sizeof(ks_kind) - TEXT_BYTES)
_Static_assert(NUMBER_BYTES == sizeof(karst_plant_kind) - NUMBERS, "the record is the struct");

#define NUMBER(name, field, min, max, unit, help)                                                  \
    { name, KARST_PARAM_NUMBER, offsetof(karst_plant_kind, field), min, max, unit, help, NULL }

static const char *const looks[] = {"pine", "bush",  "boulder", "oak",     "birch",
                                    "fern", "grass", "flowers", "pebbles", NULL};

static const karst_param params[] = {
    KARST_SIZED,
    {"name", KARST_PARAM_CHARS, offsetof(karst_plant_kind, name), 0, 63, "", "As scripts spell it.",
     NULL},
    {"model", KARST_PARAM_CHARS, offsetof(karst_plant_kind, model), 0, 255, "",
     "A glTF, OBJ or FBX file, from the world's folder, or empty.", NULL},
    KARST_TRAITS(.form = "FILE"),
    NUMBER("model_scale", model_scale, 1e-6, 1e6, "", "Metres for each of the file's units."),
    KARST_TRAITS(.unset = "1"),
    {"look", KARST_PARAM_CHOICE, offsetof(karst_plant_kind, look), 0, 0, "",
     "The built-in shape that pictures and exports show, without a model.", looks},
    NUMBER("cover", cover, 0.0, 64.0, "/m^2", "How many grow by themselves near the camera."),
    KARST_TRAITS(.useful_min = 0, .useful_max = 10),
    NUMBER("spacing", spacing_m, 0.0, 1000.0, "m", "The least distance between two plants."),
    KARST_TRAITS(.useful_min = 0.05, .useful_max = 20),
    NUMBER("min_slope", min_slope_deg, 0.0, 90.0, "degrees", "The flattest ground it grows on."),
    NUMBER("max_slope", max_slope_deg, 0.0, 90.0, "degrees", "The steepest ground it grows on."),
    NUMBER("min_height", min_height_m, -HUGE_VAL, HUGE_VAL, "m", "The lowest ground it grows on."),
    NUMBER("max_height", max_height_m, -HUGE_VAL, HUGE_VAL, "m", "The highest ground it grows on."),
    NUMBER("min_water", min_water_m, 0.0, 1e6, "m", "The shallowest water it grows in."),
    NUMBER("max_water", max_water_m, 0.0, HUGE_VAL, "m",
           "The deepest water it grows in; 0 is dry ground."),
    {"material", KARST_PARAM_MATERIAL, offsetof(karst_plant_kind, materials), 0, 255, "",
     "The material that it grows on; none is any.", NULL},
    NUMBER("min_weight", min_weight, 0.0, 1.0, "", "The share of the paint its materials need."),
    NUMBER("min_scale", min_scale, KS_MIN_PLANT_SCALE, KS_MAX_PLANT_SCALE, "",
           "The smallest size."),
    NUMBER("max_scale", max_scale, KS_MIN_PLANT_SCALE, KS_MAX_PLANT_SCALE, "", "The largest size."),
    NUMBER("max_turn", max_turn_deg, 0.0, 180.0, "degrees", "How far it is turned, either way."),
    NUMBER("lean", lean, 0.0, 1.0, "", "From upright to square to the ground."),
    NUMBER("min_offset", min_offset_m, -KS_MAX_PLANT_OFFSET_M, KS_MAX_PLANT_OFFSET_M, "m",
           "The least that it is raised above the ground."),
    NUMBER("max_offset", max_offset_m, -KS_MAX_PLANT_OFFSET_M, KS_MAX_PLANT_OFFSET_M, "m",
           "The most that it is raised above the ground."),
    NUMBER("collision_radius", collision_radius_m, 0.0, 16.0, "m",
           "Of the capsule that it collides as; 0 is none."),
    NUMBER("collision_height", collision_height_m, 0.0, 200.0, "m", "The top of that capsule."),
};

karst_params karst_plant_kind_params(void) {
    return (karst_params){params, KS_COUNT(params)};
}

karst_plant_kind ks_kind_expand(const ks_kind *record) {
    karst_plant_kind kind = {.size = sizeof kind};
    memcpy((char *)&kind + offsetof(karst_plant_kind, name), record, TEXT_BYTES);
    memcpy((char *)&kind + NUMBERS, (const char *)record + TEXT_BYTES, NUMBER_BYTES);
    return kind;
}

// The one record that stands for a kind, so that equal kinds hash alike.
static ks_kind record_of(karst_plant_kind kind) {
    for (size_t i = 0; i < KS_COUNT(params); i++)
        if (params[i].type == KARST_PARAM_NUMBER)
            *(double *)((char *)&kind + params[i].offset) += 0.0; // Turns -0 into 0.
    ks_kind record;
    memcpy((char *)&record + TEXT_BYTES, (const char *)&kind + NUMBERS, NUMBER_BYTES);
    memset(record.name, 0, sizeof record.name);
    memset(record.model, 0, sizeof record.model);
    memcpy(record.name, kind.name, strlen(kind.name));
    memcpy(record.model, kind.model, strlen(kind.model));
    memset(record.materials, 0, sizeof record.materials);
    for (int32_t id = 1, count = 0; id <= 255; id++) {
        bool listed = false;
        for (size_t i = 0; i < KS_COUNT(kind.materials); i++) listed |= kind.materials[i] == id;
        if (listed) record.materials[count++] = id;
    }
    record.reserved = 0;
    return record;
}

static karst_result check_order(const char *what, double low, double high, karst_error *error) {
    if (low <= high) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "min_%s is %g, which is above max_%s, %g", what, low,
                   what, high);
}

static karst_result check_kind(const karst_snapshot *snapshot, int32_t id,
                               const karst_plant_kind *kind, karst_error *error) {
    if (id < 1 || id > 255)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "a kind's id is %d, but must be from 1 to 255",
                       (int)id);
    if (!kind->name[0] || !memchr(kind->name, 0, sizeof kind->name))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "a kind's name must have 1 to 63 bytes");
    if (!memchr(kind->model, 0, sizeof kind->model))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "a kind's model path may have at most 255 bytes");
    const int32_t namesake = karst_snapshot_find_plant_kind(snapshot, kind->name);
    if (namesake && namesake != id)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "there is already a kind of plant named %s",
                       kind->name);
    KS_TRY(karst_params_check(karst_plant_kind_params(), kind, error));
    for (size_t i = 0; i < KS_COUNT(kind->materials); i++)
        if (kind->materials[i] < 0 || kind->materials[i] > 255)
            return ks_material_require(snapshot, kind->materials[i], error);
    KS_TRY(check_order("slope", kind->min_slope_deg, kind->max_slope_deg, error));
    KS_TRY(check_order("height", kind->min_height_m, kind->max_height_m, error));
    KS_TRY(check_order("water", kind->min_water_m, kind->max_water_m, error));
    KS_TRY(check_order("scale", kind->min_scale, kind->max_scale, error));
    return check_order("offset", kind->min_offset_m, kind->max_offset_m, error);
}

karst_result ks_kind_require(const karst_snapshot *snapshot, int32_t id, karst_error *error) {
    if (ks_kind_of(snapshot, id)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "the world has no kind of plant with the id %d",
                   (int)id);
}

karst_result ks_kind_put(karst_snapshot *draft, int32_t id, const karst_plant_kind *kind,
                         karst_error *error) {
    KS_TRY(check_kind(draft, id, kind, error));
    const ks_kind record = record_of(*kind);
    for (size_t i = 0; i < KS_COUNT(record.materials) && record.materials[i]; i++)
        KS_TRY(ks_material_require(draft, record.materials[i], error));
    return ks_put_bytes(draft, KS_PLANT_KINDS, (ks_key){id, 0, 0}, &record, sizeof record)
               ? KARST_OK
               : KS_NO_MEMORY(error);
}

// An id that stayed on a list would come to mean the next material that is added.
karst_result ks_kinds_follow(const karst_snapshot *before, karst_snapshot *draft,
                             karst_error *error) {
    if (before->trees[KS_MATERIALS] == draft->trees[KS_MATERIALS]) return KARST_OK;
    for (int32_t id = 1; id <= 255; id++) {
        const ks_kind *record = ks_kind_of(draft, id);
        if (!record || !record->materials[0]) continue;
        karst_plant_kind kind = ks_kind_expand(record);
        bool any = false;
        for (size_t i = 0; i < KS_COUNT(kind.materials); i++) {
            if (!ks_material_of(draft, kind.materials[i])) kind.materials[i] = 0;
            any |= kind.materials[i] != 0;
        }
        KS_TRY(ks_kind_put(draft, id, &kind, error));
        if (!any)
            karst_context_note(draft->context, "%s has lost its materials, and now grows on any",
                               kind.name);
    }
    return KARST_OK;
}

bool ks_kind_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    if (key.y || key.z) return false;
    const karst_plant_kind kind = ks_kind_expand(ks_block_data(block));
    if (check_kind(snapshot, key.x, &kind, NULL) != KARST_OK) return false;
    const ks_kind record = record_of(kind);
    return memcmp((const uint8_t *)&record, ks_block_data(block), sizeof record) == 0;
}

karst_result ks_kinds_start(karst_snapshot *draft, karst_error *error) {
    static const struct {
        double spacing_m, max_slope_deg, min_scale, max_scale, lean;
    } defaults[] = {
        {3.0, 35.0, 0.7, 1.3, 0.0}, {1.2, 45.0, 0.6, 1.4, 0.5}, {1.5, 50.0, 0.4, 1.6, 1.0}};
    for (int32_t i = 0; i < (int32_t)KS_COUNT(defaults); i++) {
        karst_plant_kind kind = karst_plant_kind_default();
        memcpy(kind.name, looks[i], strlen(looks[i]) + 1);
        kind.look = (karst_plant_look)i;
        kind.spacing_m = defaults[i].spacing_m;
        kind.max_slope_deg = defaults[i].max_slope_deg;
        kind.min_scale = defaults[i].min_scale;
        kind.max_scale = defaults[i].max_scale;
        kind.lean = defaults[i].lean;
        KS_TRY(ks_kind_put(draft, KARST_PINE + i, &kind, error));
    }
    return KARST_OK;
}

bool karst_snapshot_plant_kind(const karst_snapshot *snapshot, int32_t id, karst_plant_kind *kind) {
    const ks_kind *record = ks_kind_of(snapshot, id);
    if (!record) return false;
    const karst_plant_kind full = ks_kind_expand(record);
    ks_struct_write(kind, &full, sizeof full);
    return true;
}

int32_t karst_snapshot_find_plant_kind(const karst_snapshot *snapshot, const char *name) {
    for (int32_t id = 1; name && id <= 255; id++) {
        const ks_block *block = ks_get(snapshot, KS_PLANT_KINDS, (ks_key){id, 0, 0});
        if (!block) continue;
        const ks_kind *record = ks_block_data(block);
        if (strncmp(record->name, name, sizeof record->name) == 0) return id;
    }
    return 0;
}
