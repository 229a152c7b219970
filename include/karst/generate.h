/// Makes ground from a seed, the same on every machine.
#ifndef KARST_GENERATE_H
#define KARST_GENERATE_H

#include "world.h"

typedef enum karst_preset {
    KARST_PRESET_FLAT,
    KARST_PRESET_HILLS,
    KARST_PRESET_CAVES
} karst_preset;

/// Sets the size, spacing and range of `def` to those that suit a preset.
KARST_API void karst_preset_suggest(karst_preset preset, karst_world_def *def);

/// Makes a world of any size from a preset, with no undo step.
KARST_API karst_result karst_world_create_preset(const karst_world_def *def, karst_preset preset,
                                                 uint64_t seed, karst_world **world,
                                                 karst_error *error);

#endif
