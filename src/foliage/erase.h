// erase.h: the tools that remove plants, on a draft. Each checks its arguments.
#ifndef KS_FOLIAGE_ERASE_H
#define KS_FOLIAGE_ERASE_H

#include "foliage/plants.h"

karst_result ks_plants_erase(karst_snapshot *draft, const karst_plant_brush *brush, size_t *count,
                             karst_error *error);
karst_result ks_plants_clear(karst_snapshot *draft, int32_t kind, karst_box box, size_t *count,
                             karst_error *error);
// Removes all plants of a kind, whatever is selected.
karst_result ks_plants_uproot(karst_snapshot *draft, int32_t kind, karst_error *error);

#endif
