// module.c: tells the world and the saver about the foliage.
#include "foliage/module.h"

const ks_module ks_foliage_module = {0};
