// caves.h: plans a system of caves from a rule, as the passages, chambers and spires that make it.
#ifndef KS_CAVES_H
#define KS_CAVES_H

#include "tools/generate/recipe.h"

// Fills an empty `plan` with features, in the order in which they are to be applied.
karst_result ks_caves_plan(const karst_snapshot *snapshot, const karst_feature *rule, uint64_t seed,
                           karst_recipe *plan, karst_error *error);

#endif
