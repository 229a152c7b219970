// recipe.c: the kinds of feature with their parameters, and recipes made of them.
#include "tools/generate/recipe.h"

#include <string.h>

#include "land/components.h"

#define FAR_M 1e7
#define FIELD(name, type, member, min, max, unit, help)                                            \
    { name, KARST_PARAM_##type, offsetof(karst_feature, member), min, max, unit, help, NULL }
#define PLACE KARST_TRAITS(.flags = KARST_TRAIT_PLACE)
#define USEFUL(low, high) KARST_TRAITS(.useful_min = (low), .useful_max = (high))
#define AT(help) FIELD("at", POINT, at, -FAR_M, FAR_M, "m", help), PLACE
#define TO FIELD("to", POINT, to, -FAR_M, FAR_M, "m", "The second end."), PLACE
#define RADIUS(max, help) FIELD("radius", NUMBER, radius_m, 0.01, max, "m", help), USEFUL(0.25, 500)
#define HEIGHT(min, help) FIELD("height", NUMBER, height_m, min, 1e5, "m", help)
#define TAPER(help) FIELD("taper", NUMBER, taper, 0, 16, "", help)
#define SHARPNESS(help) FIELD("sharpness", NUMBER, sharpness, 0, 1, "", help)
#define NOISE                                                                                      \
    FIELD("scale", NUMBER, scale_m, 0.25, 1e6, "m", "The size of the noise's largest features."),  \
        USEFUL(1, 500),                                                                            \
        FIELD("octaves", INTEGER, octaves, 1, 12, "", "How many ever finer layers it has."),       \
        FIELD("gain", NUMBER, gain, 0, 1, "", "Each octave's height over that of the one before.")
#define ROUGH                                                                                      \
    FIELD("roughness", NUMBER, roughness_m, 0, 1e4, "m", "How far noise moves it at most."),       \
        USEFUL(0, 20), NOISE
#define ROCKY                                                                                      \
    ROUGH, FIELD("ledges", NUMBER, ledges_m, 0, 10, "m", "How far level beds of rock stand out."), \
        FIELD("cover", MATERIAL, cover, 0, 255, "", "What lies on its floors and tops, if any.")
#define BODY                                                                                       \
    AT("The centre."),                                                                             \
        FIELD("size", POINT, size_m, 0.01, 1e5, "m", "Its length along each axis."),               \
        FIELD("turn", POINT, turn_deg, -1e6, 1e6, "degrees", "How it is turned about each axis.")
#define ROD                                                                                        \
    AT("The first end."), TO, RADIUS(1e4, "The radius at the first end."),                         \
        TAPER("The radius at the second end over that at the first.")
#define FLOOR                                                                                      \
    FIELD("floor", NUMBER, floor_m, 0, HUGE_VAL, "m", "How far below the middle a flat floor lies.")
#define MATERIAL_USED FIELD("material", MATERIAL, material, 1, 255, "", "What it is made of.")
#define AREA                                                                                       \
    AT("The middle of its area."), RADIUS(HUGE_VAL, "Its area; it fades over the outer half.")

static const karst_param hill[] = {AT("The top's place; y is not used."),
                                   RADIUS(FAR_M, "Where a seventh of its height is left."),
                                   HEIGHT(-1e5, "What it adds at the top."), ROUGH};
static const karst_param noise[] = {AREA, HEIGHT(0, "The most that it adds or takes."),
                                    SHARPNESS("From rolling ground to ridges."), NOISE};
static const karst_param terraces[] = {AREA, HEIGHT(0.01, "Of one step."),
                                       SHARPNESS("From no steps to upright risers."), ROUGH};
static const karst_param clearing[] = {
    AT("The middle of its floor."), RADIUS(FAR_M, "Of the level floor."),
    FIELD("edge", NUMBER, edge_m, 0.01, FAR_M, "m", "The width of the bank around it."),
    USEFUL(0.5, 200), ROUGH};
static const karst_param passage[] = {ROD, FLOOR, ROCKY};
static const karst_param chamber[] = {BODY, FLOOR, ROCKY};
static const karst_param arch[] = {AT("One foot."),
                                   FIELD("to", POINT, to, -FAR_M, FAR_M, "m", "The other foot."),
                                   PLACE,
                                   RADIUS(1e4, "Of its feet."),
                                   TAPER("The radius of its top over that of its feet."),
                                   HEIGHT(0, "How far its middle rises."),
                                   MATERIAL_USED,
                                   ROCKY};
static const karst_param block[] = {BODY, MATERIAL_USED, ROCKY};
static const karst_param spire[] = {ROD, MATERIAL_USED, ROCKY};
static const karst_param vein[] = {BODY, MATERIAL_USED, ROUGH};

#define RULE(least, most, density_help)                                                            \
    AT("The middle of its area; y is not used."), RADIUS(HUGE_VAL, "Its area on the map."),        \
        FIELD("density", NUMBER, density, least, most, "", density_help),                          \
        FIELD("min_depth", NUMBER, min_depth_m, 0, 1e6, "m",                                       \
              "Where it starts, under the surface."),                                              \
        USEFUL(0, 100),                                                                            \
        FIELD("max_depth", NUMBER, max_depth_m, 0, HUGE_VAL, "m", "Where it ends."),               \
        USEFUL(0, 200)

static const karst_param caves[] = {
    KARST_SIZED,
    RULE(0.001, 0.12, "The share of the ground that is hollow."),
    FIELD("width", NUMBER, width_m, 0.5, 50, "m", "The size of a passage."),
    USEFUL(2, 12),
    FIELD("entrances", NUMBER, entrances, 0, 1, "",
          "The share of the top junctions with a way out."),
    FIELD("cover", MATERIAL, cover, 0, 255, "", "What lies on its floors and tops, if any.")};
static const karst_param ore[] = {
    KARST_SIZED,
    MATERIAL_USED,
    RULE(1e-6, 0.3, "The share of the ground that is ore."),
    FIELD("width", NUMBER, width_m, 0.1, 100, "m", "The size of a vein."),
    USEFUL(0.5, 12),
    FIELD("within", MATERIAL, within, 0, 255, "", "The only stratum that it lies in, if any.")};

#define KIND(name, help, params)                                                                   \
    {                                                                                              \
        sizeof(karst_feature_info), name, help, {                                                  \
            params, KS_COUNT(params)                                                               \
        }                                                                                          \
    }

static const karst_feature_info kinds[] = {
    KIND("hill", "Raises a Gaussian bell.", hill),
    KIND("noise", "Adds fractal Perlin noise to the heights.", noise),
    KIND("terraces", "Turns slopes into benches and risers.", terraces),
    KIND("clearing", "Levels a disc, which leaves a cliff where it meets a hill.", clearing),
    KIND("passage", "Cuts out a rough capsule.", passage),
    KIND("chamber", "Cuts out a rough ellipsoid.", chamber),
    KIND("arch", "Adds an arch between two feet.", arch),
    KIND("overhang", "Adds a rough slab.", block),
    KIND("boulder", "Adds a rough ellipsoid.", block),
    KIND("spire", "Adds a column or a stalactite.", spire),
    KIND("vein", "Changes the material of the ground in a rough ellipsoid.", vein),
    KIND("caves", "Cuts out a system of passages and chambers.", caves),
    KIND("ore", "Scatters veins of a material through the ground.", ore),
};

bool karst_feature_describe(karst_feature_kind kind, karst_feature_info *info) {
    if ((size_t)kind >= KS_COUNT(kinds)) return false;
    ks_struct_write(info, &kinds[kind], sizeof kinds[kind]);
    return true;
}

karst_result karst_recipe_create(karst_context *context, uint64_t seed, karst_recipe **recipe,
                                 karst_error *error) {
    *recipe = NULL;
    if (!context) return KS_FAIL(error, KARST_ERR_ARGUMENT, "a recipe needs a context");
    *recipe = ks_alloc_zero(context, KARST_OWNER_OTHER, 1, sizeof **recipe);
    if (!*recipe) return KS_NO_MEMORY(error);
    (*recipe)->context = karst_context_retain(context);
    (*recipe)->seed = seed;
    return KARST_OK;
}

void karst_recipe_destroy(karst_recipe *recipe) {
    if (!recipe) return;
    karst_context *context = recipe->context;
    ks_free(context, recipe->features.items);
    ks_free(context, recipe);
    karst_context_release(context);
}

// Fields that the kind does not use keep their defaults, so they reach neither ground nor key.
karst_result karst_recipe_add(karst_recipe *recipe, const karst_feature *feature,
                              karst_error *error) {
    if (!feature) return KS_FAIL(error, KARST_ERR_ARGUMENT, "the feature is NULL");
    karst_feature given = karst_feature_default(feature->kind), kept = given;
    KS_TRY(karst_def_read(&given, sizeof given, feature, error));
    if ((size_t)given.kind >= KS_COUNT(kinds))
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "there is no kind of feature %d",
                       (int)given.kind);
    const karst_params params = kinds[given.kind].params;
    KS_TRY(karst_params_check(params, &given, error));
    karst_params_copy(params, &given, &kept);
    if (kept.min_depth_m >= kept.max_depth_m)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "min_depth is %g, but must be below max_depth, %g", kept.min_depth_m,
                       kept.max_depth_m);
    return KS_PUSH(recipe->context, recipe->features, kept) ? KARST_OK : KS_NO_MEMORY(error);
}

bool karst_recipe_feature(const karst_recipe *recipe, size_t index, karst_feature *feature) {
    if (index >= recipe->features.count) return false;
    ks_struct_write(feature, &recipe->features.items[index], sizeof *feature);
    return true;
}

uint64_t ks_recipe_key(const karst_recipe *recipe, const karst_snapshot *start, uint32_t version) {
    // A selection is no part of the world's hash, but confines what is generated.
    const ks_tree *selection = ks_selection_confines(start) ? start->trees[KS_COMPONENTS] : NULL;
    const uint64_t head[] = {version, recipe->seed, karst_snapshot_hash(start),
                             ks_tree_hash(selection)};
    uint64_t key = ks_hash_bytes(head, sizeof head, 0);
    key = ks_hash_bytes(KARST_VERSION, sizeof KARST_VERSION, key);
    const size_t rest = offsetof(karst_feature, at); // A 32-bit `size` leaves a gap before it.
    for (size_t i = 0; i < recipe->features.count; i++) {
        const karst_feature *feature = &recipe->features.items[i];
        const int32_t first[] = {(int32_t)feature->kind, feature->octaves};
        key = ks_hash_bytes(first, sizeof first, key);
        key = ks_hash_bytes((const char *)feature + rest, sizeof *feature - rest, key);
    }
    return key;
}

uint64_t karst_recipe_key(const karst_recipe *recipe, const karst_snapshot *start) {
    return ks_recipe_key(recipe, start, KARST_GENERATOR_VERSION);
}
