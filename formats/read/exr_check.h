// exr_check.h: checks an EXR file's structure before tinyexr reads it.
#ifndef KF_EXR_CHECK_H
#define KF_EXR_CHECK_H

#include <stdbool.h>
#include <tinyexr.h>

bool kf_exr_header_is_sound(const uint8_t *file, size_t bytes);

// The header's window and tiles must have sizes above zero.
bool kf_exr_blocks_are_sound(const uint8_t *file, size_t bytes, const EXRHeader *header);

#endif
