// params.c: the options of reading, importing and exporting, as tables.
#include <karst/export.h>
#include <karst/heightmap.h>

#define TABLE(items) ((karst_params){items, sizeof(items) / sizeof((items)[0])})
#define CHOICE(def, field, help, choices)                                                          \
    { #field, KARST_PARAM_CHOICE, offsetof(def, field), 0, 0, "", help, choices }
#define SWITCH(def, field, help)                                                                   \
    { #field, KARST_PARAM_BOOL, offsetof(def, field), 0, 1, "", help, NULL }

static const char *const encodings[] = {"auto", "plain", "terrain-rgb", "terrarium", NULL};
static const char *const channels[] = {"auto", "red", "green", "blue", "alpha", NULL};
static const char *const byte_orders[] = {"auto", "little", "big", NULL};
static const char *const voids[] = {"fill", "hole", NULL};
static const char *const axes[] = {"y", "z", NULL};
static const char *const units[] = {"m", "cm", "mm", NULL};

karst_params karst_read_params(void) {
    static const karst_param items[] = {
        CHOICE(karst_read_def, encoding, "How a colour image holds its heights.", encodings),
        CHOICE(karst_read_def, channel, "Which channel of an image to read.", channels),
        {"depth", KARST_PARAM_INTEGER, offsetof(karst_read_def, depth), 0, 32, "bits",
         "Bits of a RAW file's values: 8, 16 or 32, or 0 to find out.", NULL},
        CHOICE(karst_read_def, byte_order, "The byte order of a RAW file.", byte_orders),
    };
    return TABLE(items);
}

karst_params karst_import_params(void) {
    static const karst_param items[] = {
        {"cell", KARST_PARAM_NUMBER, offsetof(karst_import_def, cell_m), 0.001, 1000, "m",
         "The distance between the finest samples of the volume.", NULL},
        CHOICE(karst_import_def, voids, "What becomes of places with no data.", voids),
        SWITCH(karst_import_def, flip_x, "Mirror east and west."),
        SWITCH(karst_import_def, flip_z, "Mirror north and south."),
        SWITCH(karst_import_def, smooth, "Round off the terraces of coarse values."),
        SWITCH(karst_import_def, paint, "Paint the default materials by slope and height."),
    };
    return TABLE(items);
}

karst_params karst_image_params(void) {
    static const karst_param items[] = {
        {"tile", KARST_PARAM_INTEGER, offsetof(karst_image_def, tile), 0, KARST_MAX_VERTICES, "",
         "Values along a tile's side, or 0 for one file.", NULL},
        SWITCH(karst_image_def, flip_x, "Mirror east and west."),
        SWITCH(karst_image_def, flip_z, "Mirror north and south, as Unity wants its RAW files."),
        SWITCH(karst_image_def, normalized,
               "Write TIFF and EXR on the height range, not in metres."),
    };
    return TABLE(items);
}

karst_params karst_export_params(void) {
    static const karst_param items[] = {
        {"detail", KARST_PARAM_NUMBER, offsetof(karst_export_def, detail), 0.5, 64, "",
         "With an eye, a node splits when nearer than this many of its widths.", NULL},
        SWITCH(karst_export_def, solid, "Add rim and floor, so that the mesh is closed."),
        CHOICE(karst_export_def, up, "The axis that points up in the file.", axes),
        CHOICE(karst_export_def, unit, "The unit of the file's positions.", units),
        {"tile", KARST_PARAM_NUMBER, offsetof(karst_export_def, tile_m), 0, 1e7, "m",
         "The width of a tile, or 0 for one file.", NULL},
        {"simplify", KARST_PARAM_NUMBER, offsetof(karst_export_def, simplify_m), 0, 1e4, "m",
         "How far simplifying may move the surface, or 0 for none.", NULL},
        SWITCH(karst_export_def, ground_only, "Leave water and plants out of a GLB file."),
        {"plant_nodes", KARST_PARAM_INTEGER, offsetof(karst_export_def, plant_nodes), 0, 1e7, "",
         "The most plants in a GLB file that get a node each; more are instanced.", NULL},
    };
    return TABLE(items);
}
