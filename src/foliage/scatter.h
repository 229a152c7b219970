// scatter.h: the tools that place plants, on a draft. Each checks its arguments.
#ifndef KS_SCATTER_H
#define KS_SCATTER_H

#include "foliage/plants.h"

karst_result ks_scatter(karst_snapshot *draft, const karst_scatter_def *def, size_t *count,
                        karst_error *error);
karst_result ks_plants_paint(karst_snapshot *draft, const karst_plant_brush *brush, size_t *count,
                             karst_error *error);

#endif
