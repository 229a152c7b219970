// water_trim.h: cuts a surface of water off at the sides of a box, and lowers it to its top.
#ifndef KR_WATER_TRIM_H
#define KR_WATER_TRIM_H

#include <karst/water.h>

// Returns the memory behind `trimmed`, for karst_context_free, or NULL if there was none to be had.
void *kr_water_trim(karst_context *context, const karst_water_mesh *mesh, karst_box box,
                    karst_water_mesh *trimmed);

#endif
