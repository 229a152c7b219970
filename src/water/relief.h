// relief.h: keeps the pressure in flooded spaces true to their outlets.
//
// The steps pass pressure on through water that gives a little, and so do it slowly. Left to them,
// a large dead end would swing for minutes, and a sealed space that is fed would swell for ever.
#ifndef KS_WATER_RELIEF_H
#define KS_WATER_RELIEF_H

#include "water/work.h"

void ks_water_relieve(ks_water *water);

#endif
