// pour.h: adds and removes water at once, leaving it at rest. Amounts are in units.
// End the operation with ks_water_review_all.
#ifndef KS_WATER_POUR_H
#define KS_WATER_POUR_H

#include "water/review.h"

#define KS_MAX_SPANS ((size_t)1 << 23) // That one operation takes one by one.

// Lays water into the space that connects to some spans, lowest first. Returns what found no
// room. What runs into the sea or the void is booked; the caller books its arrival.
int64_t ks_water_pour(ks_water *water, const ks_place *seeds, size_t count, int64_t amount);

// These two return what they removed. Only the second books it.
int64_t ks_water_pump(ks_water *water, ks_place start, int64_t amount);
int64_t ks_water_clear(ks_water *water, karst_box box);

// For both: before a span's pool is moved by `amount`, has it take in the awake water beside it.
void ks_water_ready_pool(ks_water *water, ks_place member, int64_t amount);

// Does the reviews that the pool of a span is due for. Returns the pool that the span is then in.
ks_live_pool *ks_water_catch_up(ks_water *water, ks_place member);

#endif
