// params.c: the options of reading and importing, as tables.
#include <karst/heightmap.h>

#include "param_rows.h"

static const char *const encodings[] = {"auto", "plain", "terrain-rgb", "terrarium", NULL};
static const char *const channels[] = {"auto", "red", "green", "blue", "alpha", NULL};
static const char *const byte_orders[] = {"auto", "little", "big", NULL};
static const char *const height_units[] = {"auto", "m", "dm", "cm", "mm", "ft", "us-ft", NULL};
static const char *const cell_units[] = {"auto", "m", "ft", "deg", NULL};
static const char *const tables[] = {"auto", "points", "matrix", NULL};
static const char *const tile_rows[] = {"auto", "south", "north", NULL};

#define DEF karst_read_def
static const karst_param reading[] = {
    KARST_SIZED,
    CHOICE(encoding, "How a colour image holds its heights.", encodings),
    CHOICE(channel, "Which channel of an image to read; auto is grey, or red.", channels),
    ROW("depth", INTEGER, depth, 0, 32, "bits", "Bits of a RAW file's values; 32 is float."),
    KARST_TRAITS(.values = {8, 16, 32}, .unset = "from its sidecar or length"),
    CHOICE(byte_order, "Of a RAW file; auto is the smoother reading.", byte_orders),
    ROW("size", SIZE, width, 1, INT32_MAX, "", "Values along a RAW file's rows, and rows."),
    KARST_TRAITS(.unset = "from its sidecar or length"),
    ROW("window", RECT, window, 0, INT32_MAX, "",
        "Read only these columns and rows, counted from the north-west."),
    KARST_TRAITS(.unset = "all"),
    ROW("bounds", MAP_BOX, bounds, -1e12, 1e12, "",
        "Read only what lies within west, south, east and north, in the file's coordinates."),
    KARST_TRAITS(.unset = "all", .flags = KARST_TRAIT_ADVANCED),
    CHOICE(height_unit, "The file's numbers are heights in this unit.", height_units),
    CHOICE(cell_unit, "Of a file that holds no coordinate system.", cell_units),
    ROW("band", TEXT, band, 0, 0, "", "A band's number from 1, or an EXR channel's name."),
    KARST_TRAITS(.unset = "the heights", .form = "NAME", .flags = KARST_TRAIT_ADVANCED),
    CHOICE(table, "What a text table with no header holds.", tables),
    KARST_TRAITS(.flags = KARST_TRAIT_ADVANCED),
    CHOICE(tile_rows, "Which way the y in the names of tiles runs.", tile_rows),
    KARST_TRAITS(.flags = KARST_TRAIT_ADVANCED),
    ROW("overlap", INTEGER, overlap, -1, KARST_MAX_VERTICES, "",
        "How many values tiles with no place share; -1 finds it from their borders."),
    KARST_TRAITS(.flags = KARST_TRAIT_ADVANCED),
};
#undef DEF

karst_params karst_read_params(void) {
    return TABLE(reading);
}

static const char *const voids[] = {"fill", "hole", NULL};

#define DEF karst_import_def
static const karst_param importing[] = {
    KARST_SIZED,
    ROW("range", RANGE, low_m, -FAR_M, FAR_M, "m",
        "The heights of the file's lowest and highest possible value."),
    KARST_TRAITS(.only_for = "world heights", .unset = "its own metres, or Unreal's range"),
    ROW("spacing", PAIR, spacing_x_m, 0.001, 1e6, "m", "The distance between vertices."),
    KARST_TRAITS(.only_for = "world", .unset = "the file's, or 1"),
    ROW("origin", MAP_POINT, origin_x_m, -FAR_M, FAR_M, "m", "Where the first vertex lies."),
    KARST_TRAITS(.only_for = "world", .flags = KARST_TRAIT_ADVANCED),
    ROW("cell", NUMBER, cell_m, 1.0 / 64, 64, "m", "The distance between the finest samples."),
    KARST_TRAITS(.only_for = "world"),
    ROW("resample", SIZE, width, 2, KARST_MAX_VERTICES, "vertices",
        "Resample to this many vertices."),
    KARST_TRAITS(.only_for = "world", .unset = "the file's", .flags = KARST_TRAIT_ADVANCED),
    CHOICE(voids, "What becomes of places with no data.", voids),
    KARST_TRAITS(.only_for = "world heights"),
    SWITCH(flip_x, "Mirror east and west."),
    SWITCH(flip_z, "Mirror north and south."),
    SWITCH(smooth, "Round off the terraces of coarse values."),
    KARST_TRAITS(.only_for = "world heights"),
    SWITCH(paint, "Paint the default materials by slope and height."),
    KARST_TRAITS(.only_for = "world", .flags = KARST_TRAIT_NEGATED),
};
#undef DEF

karst_params karst_import_params(void) {
    return TABLE(importing);
}
