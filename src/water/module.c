// module.c: tells the world and the saver about the water.
#include "water/module.h"

const ks_module ks_water_module = {0};
