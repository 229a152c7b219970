// module.h: the water's stored data.
#ifndef KS_WATER_MODULE_H
#define KS_WATER_MODULE_H

#include "store/module.h"

extern const ks_module ks_water_module;

#endif
