// materials.h: finds materials by the names that a user typed.
#ifndef CLI_MATERIALS_H
#define CLI_MATERIALS_H

#include <karst/materials.h>

#include "options.h"

#define SPLAT_CHANNELS 4

// `name` has `length` bytes.
karst_result material_named(const karst_snapshot *snapshot, const char *name, size_t length,
                            int32_t *id, karst_error *error);

// The materials of a splat map's channels. An item is one name or several with commas between;
// an empty name gives 0.
karst_result materials_of_channels(const karst_snapshot *snapshot, const option_list *names,
                                   int32_t ids[SPLAT_CHANNELS], size_t *count, karst_error *error);

#endif
