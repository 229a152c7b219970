// module.h: the foliage's stored data.
#ifndef KS_FOLIAGE_MODULE_H
#define KS_FOLIAGE_MODULE_H

#include "store/module.h"

extern const ks_module ks_foliage_module;

#endif
