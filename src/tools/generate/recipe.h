// recipe.h: a list of features, and the two halves of applying it.
// Whoever changes what a feature gives must raise KARST_GENERATOR_VERSION; a test pins both.
#ifndef KS_RECIPE_H
#define KS_RECIPE_H

#include <karst/generate.h>

#include "store/snapshot.h"

struct karst_recipe {
    karst_context *context;
    uint64_t seed;
    KS_VEC(karst_feature) features;
};

static inline bool ks_shapes_landscape(const karst_feature *feature) {
    return feature->kind < KARST_FEATURE_PASSAGE;
}

uint64_t ks_recipe_key(const karst_recipe *recipe, const karst_snapshot *start, uint32_t version);

karst_result ks_generate_relief(karst_snapshot *draft, const karst_recipe *recipe,
                                karst_progress progress, karst_error *error);
karst_result ks_generate_solids(karst_snapshot *draft, const karst_recipe *recipe,
                                karst_progress progress, karst_error *error);

#endif
