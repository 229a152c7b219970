// sample.h: makes a dry tile of water from the ground.
#ifndef KS_WATER_SAMPLE_H
#define KS_WATER_SAMPLE_H

#include "water/records.h"

typedef struct ks_sampler ks_sampler;

// Scratch memory, kept in `*sampler` from the first call on. NULL when out of memory.
ks_block *ks_water_sample(const ks_water_grid *grid, ks_sampler **sampler, ks_key tile);

void ks_sampler_free(karst_context *context, ks_sampler *sampler); // Accepts NULL.

#endif
