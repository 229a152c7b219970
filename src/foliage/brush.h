// brush.h: where plants are sown or erased: under a brush, or in a box.
#ifndef KS_FOLIAGE_BRUSH_H
#define KS_FOLIAGE_BRUSH_H

#include "foliage/plants.h"

#define KS_MAX_PLANT_DENSITY 64.0
#define KS_BRUSH_KINDS KS_COUNT(((karst_plant_brush *)0)->kinds)

// From 1 in the brush's core to 0 at its edge and beyond.
double ks_plant_brush_weight(const karst_plant_brush *brush, karst_point at);
karst_box ks_plant_brush_box(const karst_plant_brush *brush);

karst_result ks_plant_brush_check(const karst_plant_brush *brush, karst_error *error);
karst_result ks_plant_check_box(const char *name, karst_box box, karst_error *error);

#endif
