// rule.c: checks and stores rules, and turns their limits into bands.
#include "land/rule.h"

#include "land/paint_tile.h"

// The name is copied apart from the numbers, since a 32-bit `size` leaves a gap between them.
#define NUMBERS offsetof(karst_rule, min_slope_deg)
#define NUMBER_BYTES (sizeof(ks_rule) - offsetof(ks_rule, limits))
_Static_assert(NUMBER_BYTES == sizeof(karst_rule) - NUMBERS, "the record is the struct");

#define FAR_M 1e6

#define ROW(type, name, field, min, max, unit, help)                                               \
    { name, KARST_PARAM_##type, offsetof(karst_rule, field), min, max, unit, help, NULL }
#define NUMBER(...) ROW(NUMBER, __VA_ARGS__)
#define ADVANCED(...) NUMBER(__VA_ARGS__), KARST_TRAITS(.flags = KARST_TRAIT_ADVANCED)
#define FADE "Over how much it fades at those limits."

static const karst_param params[] = {
    ROW(CHARS, "name", name, 0, 63, "", "What lists call it."),
    ROW(MATERIAL, "material", material, 0, 255, "", "What it paints."),
    KARST_TRAITS(.only_for = "paint"),
    NUMBER("strength", strength, 0.0, 1.0, "", "The share of the ground that its paint covers."),
    KARST_TRAITS(.only_for = "paint"),
    NUMBER("density", density, 0.0, 16.0, "/m^2", "Its plants in a square metre."),
    KARST_TRAITS(.only_for = "plant", .useful_min = 0.001, .useful_max = 1),
    ROW(BOOL, "hidden", hidden, 0, 1, "", "Leaves its paint or plants out."),
    NUMBER("min_slope", min_slope_deg, 0.0, 90.0, "degrees", "The flattest ground it takes."),
    NUMBER("max_slope", max_slope_deg, 0.0, 90.0, "degrees", "The steepest ground it takes."),
    NUMBER("slope_blend", slope_blend_deg, 0.0, 90.0, "degrees", FADE),
    NUMBER("min_height", min_height_m, -HUGE_VAL, HUGE_VAL, "m", "The lowest ground it takes."),
    NUMBER("max_height", max_height_m, -HUGE_VAL, HUGE_VAL, "m", "The highest ground it takes."),
    NUMBER("height_blend", height_blend_m, 0.0, 1e9, "m", FADE),
    KARST_TRAITS(.useful_min = 0, .useful_max = 100),
    NUMBER("min_noise", min_noise, 0.0, 1.0, "", "Raise it to leave only patches."),
    ADVANCED("max_noise", max_noise, 0.0, 1.0, "", "Lower it to leave only the other patches."),
    ADVANCED("noise_blend", noise_blend, 0.0, 1.0, "", FADE),
    NUMBER("noise_size", noise_size_m, 0.1, FAR_M, "m", "The size of the largest patches."),
    KARST_TRAITS(.useful_min = 1, .useful_max = 1000),
    ADVANCED("min_curvature", min_curvature, -HUGE_VAL, HUGE_VAL, "/m",
             "Above 0 it takes only ridges and tops."),
    ADVANCED("max_curvature", max_curvature, -HUGE_VAL, HUGE_VAL, "/m",
             "Below 0 it takes only gullies and hollows."),
    ADVANCED("curvature_blend", curvature_blend, 0.0, 1000.0, "/m", FADE),
    ADVANCED("curvature_radius", curvature_radius_m, 0.001, FAR_M, "m",
             "How far away the ground is that curvature compares with."),
    ADVANCED("min_flow", min_flow, 0.0, 1.0, "", "The least that erosion's water ran there."),
    ADVANCED("max_flow", max_flow, 0.0, 1.0, "", "The most that erosion's water ran there."),
    ADVANCED("flow_blend", flow_blend, 0.0, 1.0, "", FADE),
    ADVANCED("min_wear", min_wear_m, 0.0, FAR_M, "m", "The least that erosion took away."),
    ADVANCED("max_wear", max_wear_m, 0.0, HUGE_VAL, "m", "The most that erosion took away."),
    ADVANCED("wear_blend", wear_blend_m, 0.0, FAR_M, "m", FADE),
    ADVANCED("min_deposit", min_deposit_m, 0.0, FAR_M, "m", "The least that erosion laid down."),
    ADVANCED("max_deposit", max_deposit_m, 0.0, HUGE_VAL, "m", "The most that erosion laid down."),
    ADVANCED("deposit_blend", deposit_blend_m, 0.0, FAR_M, "m", FADE),
    ADVANCED("min_water_distance", min_water_distance_m, 0.0, FAR_M, "m",
             "How far it keeps from water."),
    ADVANCED("max_water_distance", max_water_distance_m, 0.0, HUGE_VAL, "m",
             "How far from water it reaches."),
    ADVANCED("water_blend", water_blend_m, 0.0, FAR_M, "m", FADE),
    ADVANCED("min_road_distance", min_road_distance_m, 0.0, FAR_M, "m",
             "How far it keeps from roads."),
    ADVANCED("max_road_distance", max_road_distance_m, 0.0, HUGE_VAL, "m",
             "How far from roads it reaches."),
    ADVANCED("road_blend", road_blend_m, 0.0, FAR_M, "m", FADE),
    ROW(MAP_BOX, "region", region, -1e12, 1e12, "m", "The part of the map in which it holds."),
    KARST_TRAITS(.unset = "all of it", .flags = KARST_TRAIT_ADVANCED),
    ROW(INTEGER, "order", order, -1000, 1000, "", "Its paint lies over that of lower orders."),
    KARST_TRAITS(.only_for = "paint", .flags = KARST_TRAIT_ADVANCED),
    ROW(SEED, "seed", seed, 0, 0, "", "Chooses the noise and the plants' places."),
    KARST_TRAITS(.flags = KARST_TRAIT_ADVANCED),
};

// Each measure's whole range. A limit at its end is no limit.
static const struct {
    const char *name;
    double least, most;
} measures[KS_MEASURES] = {{"slope", 0.0, 90.0},
                           {"height", -HUGE_VAL, HUGE_VAL},
                           {"curvature", -HUGE_VAL, HUGE_VAL},
                           {"flow", 0.0, 1.0},
                           {"wear", 0.0, HUGE_VAL},
                           {"deposit", 0.0, HUGE_VAL},
                           {"water_distance", 0.0, HUGE_VAL},
                           {"road_distance", 0.0, HUGE_VAL},
                           {"noise", 0.0, 1.0}};

karst_params karst_rule_params(void) {
    return (karst_params){params, KS_COUNT(params)};
}

// Bands.

bool ks_rule_heeds(const ks_rule *rule, ks_measure measure) {
    return rule->limits[measure].min > measures[measure].least ||
           rule->limits[measure].max < measures[measure].most;
}

static double half_tangent(double degrees) {
    if (isinf(degrees)) return degrees;
    const double half = ks_fclamp(degrees, -90.0, 170.0) * (KS_PI / 360.0);
    return ks_sin(half) / ks_cos(half);
}

ks_band ks_slope_band(ks_band degrees) {
    return (ks_band){half_tangent(degrees.under), half_tangent(degrees.low),
                     half_tangent(degrees.high), half_tangent(degrees.over)};
}

ks_band ks_rule_band(const ks_rule *rule, ks_measure measure) {
    const ks_limits limits = rule->limits[measure];
    const bool has_min = limits.min > measures[measure].least;
    const bool has_max = limits.max < measures[measure].most;
    const double min = has_min ? limits.min : -HUGE_VAL, max = has_max ? limits.max : HUGE_VAL;
    ks_band band = {min - limits.blend, min, max, max + limits.blend};
    if (rule->kind) {
        // A plant cannot fade, so none stands beyond the limits. Somewhere between them it is full.
        const double room = (limits.max - limits.min) * (has_min && has_max ? 0.5 : 1.0);
        const double blend = ks_fmin(room, limits.blend);
        band = (ks_band){min, min + blend, max - blend, max};
    }
    return measure == KS_MEASURE_SLOPE ? ks_slope_band(band) : band;
}

double ks_rule_reach_m(const ks_rule *rule, ks_measure measure) {
    if (!ks_rule_heeds(rule, measure)) return 0.0;
    if (measure == KS_MEASURE_CURVATURE) return rule->curvature_radius_m;
    const ks_band band = ks_rule_band(rule, measure);
    return isinf(band.over) ? band.low : band.over;
}

karst_box ks_rule_region(const ks_rule *rule) {
    const double *region = rule->region;
    if (region[0] == region[2]) return karst_box_all();
    return (karst_box){{region[0], -HUGE_VAL, region[1]}, {region[2], HUGE_VAL, region[3]}};
}

// Records.

static karst_rule expand(const ks_rule *record) {
    karst_rule rule = {.size = sizeof rule};
    memcpy(rule.name, record->name, sizeof rule.name);
    memcpy((char *)&rule + NUMBERS, (const char *)record + offsetof(ks_rule, limits), NUMBER_BYTES);
    return rule;
}

// The one record that stands for a rule, so that equal rules hash alike. Adding 0 turns -0 into 0.
static ks_rule record_of(karst_rule rule) {
    for (size_t i = 0; i < KS_COUNT(params); i++)
        if (params[i].type == KARST_PARAM_NUMBER)
            *(double *)((char *)&rule + params[i].offset) += 0.0;
    for (size_t i = 0; i < KS_COUNT(rule.region); i++) rule.region[i] += 0.0;
    rule.hidden = rule.hidden != 0;
    ks_rule record = {.name = ""};
    memcpy((char *)&record + offsetof(ks_rule, limits), (const char *)&rule + NUMBERS,
           NUMBER_BYTES);
    for (size_t i = 0; i + 1 < sizeof rule.name && rule.name[i]; i++) record.name[i] = rule.name[i];
    return record;
}

karst_result ks_rule_check_reach(const ks_layout *layout, const ks_rule *rule, karst_error *error) {
    static const ks_measure far[] = {KS_MEASURE_CURVATURE, KS_MEASURE_WATER, KS_MEASURE_ROAD};
    const double most_m =
        KARST_MAX_RULE_REACH_QUADS * ks_fmin(layout->spacing_x, layout->spacing_z);
    for (size_t i = 0; i < KS_COUNT(far); i++)
        if (ks_rule_reach_m(rule, far[i]) > most_m)
            return KS_FAIL(error, KARST_ERR_LIMIT,
                           "a rule's %s reaches %g m, but may reach %d quads, which are %g m",
                           measures[far[i]].name, ks_rule_reach_m(rule, far[i]),
                           KARST_MAX_RULE_REACH_QUADS, most_m);
    return KARST_OK;
}

static karst_result check_rule(const karst_snapshot *snapshot, const karst_rule *rule,
                               karst_error *error) {
    if (!memchr(rule->name, 0, sizeof rule->name))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "a rule's name may have at most 63 bytes");
    KS_TRY(karst_params_check(karst_rule_params(), rule, error));
    if (!rule->material == !rule->kind)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "a rule needs either a `material` to paint or a `kind` to plant");
    if (rule->material) KS_TRY(ks_paint_require(snapshot, rule->material, error));
    if (rule->kind && !ks_get(snapshot, KS_PLANT_KINDS, (ks_key){rule->kind, 0, 0}))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "the world has no kind of plant with the id %d",
                       (int)rule->kind);
    const ks_rule record = record_of(*rule);
    for (int32_t m = 0; m < KS_MEASURES; m++)
        if (record.limits[m].min > record.limits[m].max)
            return KS_FAIL(error, KARST_ERR_ARGUMENT, "min_%s is %g, which is above max_%s, %g",
                           measures[m].name, record.limits[m].min, measures[m].name,
                           record.limits[m].max);
    return ks_rule_check_reach(ks_layout_of(snapshot), &record, error);
}

karst_result ks_rule_require(const karst_snapshot *snapshot, int32_t id, karst_error *error) {
    if (ks_rule_of(snapshot, id)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "the world has no rule with the id %d", (int)id);
}

karst_result ks_rule_put(karst_snapshot *draft, int32_t id, const karst_rule *rule,
                         karst_error *error) {
    KS_TRY(check_rule(draft, rule, error));
    const ks_rule record = record_of(*rule);
    return ks_put_bytes(draft, KS_RULES, (ks_key){id, 0, 0}, &record, sizeof record)
               ? KARST_OK
               : KS_NO_MEMORY(error);
}

static bool count_within_limit(void *user, ks_key key, const ks_block *block) {
    (void)key, (void)block;
    return ++*(int32_t *)user <= KARST_MAX_RULES;
}

// Whether the world has room for so many more.
static bool has_room(const karst_snapshot *snapshot, int32_t more) {
    return ks_tree_visit(snapshot->trees[KS_RULES], ks_span_all(), count_within_limit, &more);
}

karst_result ks_rule_add(karst_snapshot *draft, const karst_rule *rule, int32_t *id,
                         karst_error *error) {
    *id = draft->trees[KS_RULES] ? ks_tree_bounds(draft->trees[KS_RULES]).max.x + 1 : 1;
    if (!has_room(draft, 1) || *id > KS_MAX_RULE_ID)
        return KS_FAIL(error, KARST_ERR_LIMIT, "a world may have %d rules, with ids up to %d",
                       KARST_MAX_RULES, KS_MAX_RULE_ID);
    return ks_rule_put(draft, *id, rule, error);
}

bool ks_rule_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    const ks_rule *stored = ks_block_data(block);
    if (!stored || key.x < 1 || key.x > KS_MAX_RULE_ID || key.y || key.z ||
        !ks_layout_of(snapshot) || !has_room(snapshot, 0))
        return false;
    const karst_rule rule = expand(stored);
    if (check_rule(snapshot, &rule, NULL) != KARST_OK) return false;
    const ks_rule record = record_of(rule);
    return memcmp((const uint8_t *)&record, (const uint8_t *)stored, sizeof record) == 0;
}

static bool paints_nothing(void *user, ks_key key, const ks_block *block) {
    (void)user, (void)key;
    return !((const ks_rule *)ks_block_data(block))->material;
}

bool ks_has_paint_rules(const karst_snapshot *snapshot) {
    return !ks_tree_visit(snapshot->trees[KS_RULES], ks_span_all(), paints_nothing, NULL);
}

static bool take_first(void *user, ks_key key, const ks_block *block) {
    (void)block;
    *(int32_t *)user = key.x;
    return false;
}

int32_t karst_snapshot_next_rule(const karst_snapshot *snapshot, int32_t id) {
    const ks_span above = {{ks_clamp(id, 0, KS_MAX_RULE_ID) + 1, 0, 0}, {KS_MAX_RULE_ID, 0, 0}};
    int32_t next = 0;
    ks_tree_visit(snapshot->trees[KS_RULES], above, take_first, &next);
    return next;
}

bool karst_snapshot_rule(const karst_snapshot *snapshot, int32_t id, karst_rule *rule) {
    const ks_rule *record = ks_rule_of(snapshot, id);
    if (!record) return false;
    const karst_rule full = expand(record);
    ks_struct_write(rule, &full, sizeof full);
    return true;
}
