// unfilter.h: undoes PNG's row filters for 16-bit grey.
#ifndef KF_UNFILTER_H
#define KF_UNFILTER_H

#include "common.h"

size_t kf_unfilter_scratch_bytes(int32_t width);

// Turns rows of a filter byte and `width` big-endian values into an array of uint16_t, in place.
// False if a row names no known filter.
bool kf_unfilter_grey16(uint8_t *rows, int32_t width, int32_t height, uint8_t *scratch);

#endif
