// params.c: the options of exporting, as tables.
#include <karst/export.h>
#include <karst/heightmap.h>

#include "param_rows.h"

#define DEF karst_image_def
static const karst_param images[] = {
    ROW("tile", INTEGER, tile, 0, KARST_MAX_VERTICES, "",
        "Values along a tile's side, or 0 for one file."),
    SWITCH(flip_x, "Mirror east and west."),
    SWITCH(flip_z, "Mirror north and south, as Unity wants its RAW files."),
    SWITCH(normalized, "Write TIFF and EXR on the height range, not in metres."),
    KARST_TRAITS(.only_for = "heights"),
};
#undef DEF

karst_params karst_image_params(void) {
    return TABLE(images);
}

static const char *const levels[] = {"auto", "one", "eye", NULL};
static const char *const axes[] = {"y", "z", NULL};
static const char *const units[] = {"m", "cm", "mm", NULL};

#define DEF karst_export_def
static const karst_param meshes[] = {
    KARST_SIZED,
    CHOICE(levels, "Fine where it is dug, one level everywhere, or as an eye sees it.", levels),
    KARST_TRAITS(.only_for = "mesh", .flags = KARST_TRAIT_NO_KEY),
    ROW("level", INTEGER, level, 0, KARST_MAX_LEVEL, "", "One level everywhere; 0 is the finest."),
    KARST_TRAITS(.only_for = "mesh", .when = "levels", .is = "one", .flags = KARST_TRAIT_SELECTS),
    ROW("eye", POINT, eye, -1e12, 1e12, "m", "Write what a viewer there is shown."),
    KARST_TRAITS(.only_for = "mesh", .when = "levels", .is = "eye",
                 .flags = KARST_TRAIT_SELECTS | KARST_TRAIT_PLACE),
    ROW("detail", NUMBER, detail, 0.5, 32, "",
        "A node splits when the eye is nearer than this many of its widths."),
    KARST_TRAITS(.only_for = "mesh", .when = "levels", .is = "eye"),
    SWITCH(solid, "Add rim and floor, so that the mesh is closed."),
    KARST_TRAITS(.only_for = "mesh"),
    SWITCH(bake, "Give a GLB file textures, so that any viewer shows it as karst does."),
    KARST_TRAITS(.only_for = "mesh patches"),
    ROW("texel", NUMBER, texel_m, 0, 1e4, "m",
        "The width of a baked texel, or 0 to have it chosen."),
    KARST_TRAITS(.only_for = "mesh patches engine"),
    SWITCH(cover, "Add ground cover to a GLB file: around the eye, or else evenly."),
    KARST_TRAITS(.only_for = "mesh"),
    CHOICE(up, "The axis that points up in the file.", axes),
    KARST_TRAITS(.only_for = "mesh patches plants"),
    CHOICE(unit, "The unit of the file's positions.", units),
    KARST_TRAITS(.only_for = "mesh patches plants"),
    ROW("tile", NUMBER, tile_m, 0, 1e7, "m", "The width of a tile, or 0 for one file."),
    KARST_TRAITS(.only_for = "mesh"),
    ROW("simplify", NUMBER, simplify_m, 0, 1e4, "m",
        "How far simplifying may move the surface, or 0 for none."),
    KARST_TRAITS(.only_for = "mesh patches engine"),
    SWITCH(ground_only, "Leave out water and plants."),
    KARST_TRAITS(.only_for = "mesh engine"),
    ROW("plant_nodes", INTEGER, plant_nodes, 0, KARST_MAX_PLANT_NODES, "",
        "The most plants in a GLB file that get a node each; more need an extension."),
    KARST_TRAITS(.only_for = "mesh", .flags = KARST_TRAIT_ADVANCED),
    ROW("textures", TEXT, texture_folder, 0, 0, "",
        "Where the paths of textures and models start."),
    KARST_TRAITS(.only_for = "mesh patches engine", .unset = "the world's",
                 .flags = KARST_TRAIT_ADVANCED),
    ROW("name", TEXT, name, 0, 0, "", "The object's name in the file."),
    KARST_TRAITS(.only_for = "mesh patches", .unset = "terrain", .flags = KARST_TRAIT_ADVANCED),
};
#undef DEF

karst_params karst_export_params(void) {
    return TABLE(meshes);
}
