// tools.c: each volume tool's name, parameters and function.
#include "tools/volume/tools.h"

#include <string.h>

#include "tools/volume/crumbs.h"

#define FAR_M 1e9
#define FIELD(def, name, type, member, min, max, unit, help)                                       \
    { name, KARST_PARAM_##type, offsetof(def, member), min, max, unit, help, NULL }
#define DRY_RUN(def)                                                                               \
    FIELD(def, "dry_run", BOOL, dry_run, 0, 1, "", "Give the report and change nothing."),         \
        KARST_TRAITS(.flags = KARST_TRAIT_NO_FORM)
#define PLACE KARST_TRAITS(.flags = KARST_TRAIT_PLACE)
#define FORCE(def)                                                                                 \
    FIELD(def, "force", BOOL, force, 0, 1, "", "Also change ground that is not diggable.")
// The first of a list, which scripts give whole.
#define ONLY(def, help)                                                                            \
    FIELD(def, "only", MATERIAL, only, 0, 255, "", help), KARST_TRAITS(.flags = KARST_TRAIT_NO_KEY)

static const karst_param dig[] = {
    KARST_SIZED,
    FIELD(karst_dig_def, "work", NUMBER, work, 0, HUGE_VAL, "",
          "The most to spend, in cubic metres times hardness."),
    FIELD(karst_dig_def, "crumbs", INTEGER, crumb_samples, 0, KS_MAX_CRUMB, "samples",
          "Loose pieces up to this size are cleared."),
    FORCE(karst_dig_def),
    DRY_RUN(karst_dig_def),
    KS_DETACH_PARAM(karst_dig_def),
    FIELD(karst_dig_def, "max_hardness", NUMBER, max_hardness, 0, HUGE_VAL, "",
          "Harder ground stays."),
    KARST_TRAITS(.flags = KARST_TRAIT_NO_FORM),
    ONLY(karst_dig_def, "Dig only this material, or none for any."),
};

static const karst_param fill[] = {
    FIELD(karst_fill_def, "material", MATERIAL, material, 1, 255, "", "What to fill with."),
    FIELD(karst_fill_def, "volume", NUMBER, volume_m3, 0, HUGE_VAL, "m^3",
          "The most of the material to use."),
    DRY_RUN(karst_fill_def),
};

static const char *const modes[] = {"both", "cut", "fill", NULL};

static const karst_param flatten[] = {
    KARST_SIZED,
    FIELD(karst_flatten_volume_def, "through", POINT, through, -FAR_M, FAR_M, "m",
          "A point of the plane."),
    PLACE,
    FIELD(karst_flatten_volume_def, "normal", POINT, normal, -FAR_M, FAR_M, "",
          "Points from the plane to the air."),
    PLACE,
    {"mode", KARST_PARAM_CHOICE, offsetof(karst_flatten_volume_def, mode), 0, 0, "",
     "Cut above the plane, fill below it, or both.", modes},
    FIELD(karst_flatten_volume_def, "material", MATERIAL, material, 0, 255, "",
          "What to fill with, or none for what the landscape has there."),
    FORCE(karst_flatten_volume_def),
    DRY_RUN(karst_flatten_volume_def),
    KS_DETACH_PARAM(karst_flatten_volume_def),
};

static const karst_param smooth[] = {
    KARST_SIZED,
    FIELD(karst_smooth_volume_def, "strength", NUMBER, strength, 0, 1, "",
          "How far samples move to their smoothed values."),
    FIELD(karst_smooth_volume_def, "reach", INTEGER, reach, 1, KS_BRICK, "cells",
          "How far away a sample's neighbours count."),
    FORCE(karst_smooth_volume_def),
    DRY_RUN(karst_smooth_volume_def),
    KS_DETACH_PARAM(karst_smooth_volume_def),
};

static const karst_param paint[] = {
    FIELD(karst_paint_volume_def, "material", MATERIAL, material, 0, 255, "",
          "What to paint with, or none for what the landscape has there."),
    FIELD(karst_paint_volume_def, "only", MATERIAL, only, 0, 255, "",
          "Repaint only this material, or none for any."),
    FORCE(karst_paint_volume_def),
    DRY_RUN(karst_paint_volume_def),
};

static const karst_param restore[] = {
    KARST_SIZED,
    FORCE(karst_restore_volume_def),
    DRY_RUN(karst_restore_volume_def),
    KS_DETACH_PARAM(karst_restore_volume_def),
};

#define BLOCKS                                                                                     \
    FIELD(karst_blocks_def, "at", POINT, at, -FAR_M, FAR_M, "m", "A point in one corner block."),  \
        PLACE,                                                                                     \
        FIELD(karst_blocks_def, "to", POINT, to, -FAR_M, FAR_M, "m",                               \
              "A point in the opposite one."),                                                     \
        PLACE,                                                                                     \
        FIELD(karst_blocks_def, "block", NUMBER, block_m, 1.0 / 64.0, 256, "m",                    \
              "A block's side, rounded to whole cells."),                                          \
        KARST_TRAITS(.useful_min = 0.25, .useful_max = 16), FORCE(karst_blocks_def),               \
        DRY_RUN(karst_blocks_def)

static const karst_param place_blocks[] = {
    BLOCKS,
    FIELD(karst_blocks_def, "material", MATERIAL, material, 1, 255, "", "A built material."),
};

static const karst_param remove_blocks[] = {
    KARST_SIZED,
    BLOCKS,
    KS_DETACH_PARAM(karst_blocks_def),
};

static const karst_param settle[] = {
    FIELD(karst_settle_def, "repose", NUMBER, repose_deg, 1, 80, "deg",
          "The steepest slope that loose ground keeps."),
    FIELD(karst_settle_def, "max_hardness", NUMBER, max_hardness, 0, HUGE_VAL, "",
          "Natural materials up to this hardness are loose."),
    ONLY(karst_settle_def, "Just this material is loose, or none to go by hardness."),
    FORCE(karst_settle_def),
    DRY_RUN(karst_settle_def),
    KS_DETACH_PARAM(karst_settle_def),
};

// A row's fields up to `run`, and those after it for a tool that removes ground.
#define TOOL(def, name, title, help, params, shape, run)                                           \
    {sizeof(karst_volume_tool_info), name,        title, help,                                     \
     {params, KS_COUNT(params)},     sizeof(def), shape},                                          \
        offsetof(def, dry_run), run
#define SHAPED(def, name, title, help, params, run)                                                \
    TOOL(def, name, title, help, params, offsetof(def, shape), run)
#define REMOVES(def) offsetof(def, detach_m3), offsetof(def, force)

static const ks_volume_row rows[] = {
    {SHAPED(karst_dig_def, "dig", "Dig", "Removes the ground in a shape.", dig, ks_volume_dig),
     REMOVES(karst_dig_def)},
    {SHAPED(karst_fill_def, "fill", "Fill", "Makes a shape solid.", fill, ks_volume_fill), 0, 0},
    {SHAPED(karst_flatten_volume_def, "flatten_volume", "Flatten volume",
            "Cuts and fills to a plane within a shape.", flatten, ks_volume_flatten),
     REMOVES(karst_flatten_volume_def)},
    {SHAPED(karst_smooth_volume_def, "smooth_volume", "Smooth volume",
            "Rounds off edges and bumps within a shape.", smooth, ks_volume_smooth),
     REMOVES(karst_smooth_volume_def)},
    {SHAPED(karst_paint_volume_def, "paint_volume", "Paint volume",
            "Changes what the ground in a shape is made of.", paint, ks_volume_paint),
     0, 0},
    {SHAPED(karst_restore_volume_def, "restore_volume", "Restore volume",
            "Takes back the volume edits within a shape.", restore, ks_volume_restore),
     REMOVES(karst_restore_volume_def)},
    {TOOL(karst_blocks_def, "place_blocks", "Place blocks", "Builds a box of blocks on a grid.",
          place_blocks, 0, ks_volume_place_blocks),
     0, 0},
    {TOOL(karst_blocks_def, "remove_blocks", "Remove blocks",
          "Takes away what is built in a box of blocks.", remove_blocks, 0,
          ks_volume_remove_blocks),
     REMOVES(karst_blocks_def)},
    {SHAPED(karst_settle_def, "settle", "Settle",
            "Lets the loose ground in a shape fall and slump.", settle, ks_volume_settle),
     REMOVES(karst_settle_def)},
};

const ks_volume_row *ks_volume_row_of(karst_volume_tool tool) {
    return (size_t)tool < KS_COUNT(rows) ? &rows[tool] : NULL;
}

bool karst_volume_tool_describe(karst_volume_tool tool, karst_volume_tool_info *info) {
    const ks_volume_row *row = ks_volume_row_of(tool);
    if (row) ks_struct_write(info, &row->info, sizeof row->info);
    return row != NULL;
}

void karst_volume_tool_default(karst_volume_tool tool, karst_shape shape, void *def) {
    ks_volume_def any;
    switch (tool) {
    case KARST_VOLUME_DIG: any.dig = karst_dig_def_default(shape); break;
    case KARST_VOLUME_FILL: any.fill = karst_fill_def_default(shape); break;
    case KARST_VOLUME_FLATTEN: any.flatten = karst_flatten_volume_def_default(shape); break;
    case KARST_VOLUME_SMOOTH: any.smooth = karst_smooth_volume_def_default(shape); break;
    case KARST_VOLUME_PAINT: any.paint = karst_paint_volume_def_default(shape, 0); break;
    case KARST_VOLUME_RESTORE: any.restore = karst_restore_volume_def_default(shape); break;
    case KARST_VOLUME_PLACE_BLOCKS:
    case KARST_VOLUME_REMOVE_BLOCKS:
        any.blocks = karst_blocks_def_default(shape.at, shape.to);
        break;
    case KARST_VOLUME_SETTLE: any.settle = karst_settle_def_default(shape); break;
    default: return;
    }
    memcpy(def, &any, rows[tool].info.def_size);
}

karst_result ks_volume_def_read(karst_volume_tool tool, const void *def, ks_volume_def *full,
                                karst_error *error) {
    const ks_volume_row *row = ks_volume_row_of(tool);
    if (!row) return KS_FAIL(error, KARST_ERR_ARGUMENT, "there is no volume tool %d", (int)tool);
    if (!def) return KS_FAIL(error, KARST_ERR_ARGUMENT, "the definition is NULL");
    karst_volume_tool_default(tool, karst_ball((karst_point){0.0, 0.0, 0.0}, 1.0), full);
    KS_TRY(karst_def_read(full, row->info.def_size, def, error));
    return karst_params_check(row->info.params, full, error);
}
