// api_generate.c: applies recipes to worlds, through a cache of world files if there is one.
#include <inttypes.h>
#include <karst/save.h>
#include <stdio.h>
#include <string.h>

#include "field/ore.h"
#include "tools/generate/recipe.h"
#include "world/world.h"

#define STEP "Generate"
#define NAME_BYTES sizeof "/generated-0123456789abcdef.karst"

static karst_result generate(karst_world *world, const karst_recipe *recipe,
                             karst_progress progress, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    karst_result result = ks_generate_relief(draft, recipe, progress, error);
    if (result == KARST_OK) result = ks_generate_solids(draft, recipe, progress, error);
    if (result == KARST_OK) result = ks_progress_report(progress, "Generating", 1.0, error);
    return ks_world_commit(world, draft, result, KS_COMMIT_KEEP, STEP, error);
}

// The file has the selection and the active layer of whichever world was cached, so those that are
// not hashed are put back. The group gives the step the name that it would have had without the
// cache.
static karst_result load(karst_world *world, const char *path, karst_progress progress,
                         karst_error *error) {
    karst_load_def def = karst_load_def_default();
    def.kind = KARST_FILE_WORLD;
    def.progress = progress;
    KS_TRY(karst_world_begin_group(world, STEP, error));
    const karst_snapshot *start = world->group_starts[world->group_depth - 1];
    karst_snapshot *draft;
    karst_result result = karst_world_load(world, path, &def, error);
    if (result == KARST_OK) result = ks_world_begin(world, &draft, error);
    if (result == KARST_OK) {
        ks_take_role(draft, start, KS_ROLE_FOCUS);
        ks_take_role(draft, start, KS_ROLE_BOOKKEEPING);
        result = ks_world_finish(world, draft, KARST_OK, NULL, error);
    }
    (result == KARST_OK ? karst_world_end_group : karst_world_cancel_group)(world);
    return result;
}

static karst_result generate_cached(karst_world *world, const karst_recipe *recipe,
                                    const char *path, karst_progress progress, karst_error *error) {
    karst_error cause;
    if (karst_file_is_save(world->context, path)) {
        const karst_result result = load(world, path, progress, &cause);
        if (result == KARST_OK) return KARST_OK;
        if (result == KARST_ERR_MEMORY || result == KARST_ERR_CANCELLED)
            return KS_FAIL(error, result, "%s", cause.message);
        karst_context_note(world->context, "generating anew: %s", cause.message);
    }
    KS_TRY(generate(world, recipe, progress, error));
    if (karst_snapshot_save(world->now, path, NULL, &cause) != KARST_OK)
        karst_context_note(world->context, "the generated ground is not cached: %s", cause.message);
    return KARST_OK;
}

karst_result karst_world_generate(karst_world *world, const karst_recipe *recipe,
                                  const karst_generate_def *def, karst_error *error) {
    karst_generate_def full = karst_generate_def_default();
    KS_TRY(karst_def_read(&full, sizeof full, def, error));
    KS_TRY(ks_world_check_idle(world, error));
    if (!recipe) return KS_FAIL(error, KARST_ERR_ARGUMENT, "the recipe is NULL");
    if (!full.cache_folder) return generate(world, recipe, full.progress, error);
    if (!full.cache_folder[0])
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "the cache's folder has an empty name");
    const size_t room = strlen(full.cache_folder) + NAME_BYTES;
    char *path = ks_alloc(world->context, KARST_OWNER_SCRATCH, room, 1);
    if (!path) return KS_NO_MEMORY(error);
    snprintf(path, room, "%s/generated-%016" PRIx64 ".karst", full.cache_folder,
             karst_recipe_key(recipe, world->now));
    const karst_result result = generate_cached(world, recipe, path, full.progress, error);
    ks_free(world->context, path);
    return result;
}

void karst_snapshot_ores(const karst_snapshot *snapshot, karst_feature_fn *visit, void *user) {
    for (int32_t id = 1; id <= KARST_MAX_ORES; id++) {
        const ks_ore *ore = ks_ore_of(snapshot, id);
        if (!ore) continue;
        karst_feature feature = karst_feature_default(KARST_FEATURE_ORE);
        feature.at = (karst_point){ore->x_m, 0.0, ore->z_m};
        feature.radius_m = ore->radius_m;
        feature.material = ore->material;
        feature.within = ore->within;
        feature.density = ore->density;
        feature.width_m = ore->width_m;
        feature.min_depth_m = ore->min_depth_m;
        feature.max_depth_m = ore->max_depth_m;
        visit(user, &feature);
    }
}

static karst_result remove_ore(karst_snapshot *draft, int32_t material, karst_error *error) {
    KS_TRY(ks_material_require(draft, material, error));
    for (int32_t id = 1; id <= KARST_MAX_ORES; id++) {
        const ks_ore *ore = ks_ore_of(draft, id);
        if (ore && ore->material == material && !ks_put(draft, KS_ORES, (ks_key){id, 0, 0}, NULL))
            return KS_NO_MEMORY(error);
    }
    return KARST_OK;
}

karst_result karst_world_remove_ore(karst_world *world, int32_t material, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft, remove_ore(draft, material, error), "Remove ore", error);
}

karst_result karst_world_create_preset(const karst_world_def *def, karst_preset preset,
                                       uint64_t seed, karst_world **world, karst_error *error) {
    KS_TRY(karst_world_create(def, world, error));
    karst_recipe *recipe;
    karst_result result = karst_recipe_create((*world)->context, seed, &recipe, error);
    if (result == KARST_OK) result = karst_recipe_add_preset(recipe, preset, (*world)->now, error);
    if (result == KARST_OK) result = karst_world_generate(*world, recipe, NULL, error);
    karst_recipe_destroy(recipe);
    karst_world_clear_history(*world);
    if (result == KARST_OK) return KARST_OK;
    karst_world_destroy(*world);
    *world = NULL;
    return result;
}
