/// What the ground is made of.
#ifndef KARST_MATERIALS_H
#define KARST_MATERIALS_H

#include "world.h"

/// The ids of a new world's materials. Ids run from 1 to 255; 0 is none.
enum {
    KARST_GRASS = 1,
    KARST_SOIL = 2,
    KARST_ROCK = 3,
    KARST_SAND = 4,
    KARST_SNOW = 5,
    KARST_BEDROCK = 6,
    KARST_FIRST_BUILT = 128, ///< From here up, materials mesh as sharp boxes.
    KARST_BRICK = 128
};

typedef struct karst_material {
    size_t size;
    char name[64];       ///< UTF-8, unique and not empty.
    char texture[256];   ///< The path of an image for renderers, or empty. karst only keeps it.
    double texture_m;    ///< The width of ground that the image covers. Default 4.
    double hardness;     ///< Work for one cubic metre. Soil's is 1.
    uint8_t color[4];    ///< sRGB and alpha.
    karst_bool diggable; ///< Default on.
    karst_bool blended;  ///< Its paint shares a sum of 255 with the other blended layers.
    karst_bool reserved; ///< Zero.
} karst_material;

static inline karst_material karst_material_default(void) {
    const karst_material material = {sizeof(karst_material), "",   "",   4.0, 1.0,
                                     {128, 128, 128, 255},   true, true, 0};
    return material;
}

/// Fills `material`, whose `size` you have set. False if the world has no such id.
KARST_API bool karst_snapshot_material(const karst_snapshot *snapshot, int32_t id,
                                       karst_material *material);

/// The id of the material with this name, or 0.
KARST_API int32_t karst_snapshot_find_material(const karst_snapshot *snapshot, const char *name);

#endif
