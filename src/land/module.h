// module.h: the landscape's stored data.
#ifndef KS_LAND_MODULE_H
#define KS_LAND_MODULE_H

#include "store/module.h"

extern const ks_module ks_land_module;      // Layout, materials, heights, weights and holes.
extern const ks_module ks_authoring_module; // Components, the mask, edit layers and splines.

#endif
