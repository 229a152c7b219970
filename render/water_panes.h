// water_panes.h: closes water where a box cuts it, as a tank's glass does.
#ifndef KR_WATER_PANES_H
#define KR_WATER_PANES_H

#include <karst/water.h>

// Gives `take` the panes on the four sides of `box`, and the flooded passages that its top cuts.
karst_result kr_water_panes(const karst_snapshot *snapshot, karst_box box,
                            karst_water_mesh_fn *take, void *user, karst_error *error);

// The same where an upright or level plane cuts the landscape. `normal` is of unit length.
karst_result kr_water_pane_at(const karst_snapshot *snapshot, karst_point at, karst_point normal,
                              karst_water_mesh_fn *take, void *user, karst_error *error);

#endif
