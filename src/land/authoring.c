// authoring.c: tells the world and the saver about the data that only the landscape's tools use.
#include "land/module.h"

const ks_module ks_authoring_module = {0};
