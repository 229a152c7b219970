// tools.c: the table of tools and of brushes. A new tool is a kernel and a row here.
#include "tools/landscape/dab.h"

#define FAR_M 1e9

static const char *const brushes[] = {"circle", "alpha", "pattern", "component", "all", NULL};
static const char *const mask_uses[] = {"inside", "outside", "ignore", NULL};
static const char *const directions[] = {"both", "raise", "lower", NULL};
static const char *const flattens[] = {"first", "height", "slope", "terraces", NULL};
static const char *const placings[] = {"add", "replace", NULL};

// clang-format off
#define PARAM(name, type, member, min, max, unit, help, choices) \
    {name, KARST_PARAM_##type, offsetof(karst_stroke_def, member), min, max, unit, help, choices}
#define NUMBER(name, member, min, max, unit, help) \
    PARAM(name, NUMBER, member, min, max, unit, help, NULL)
#define INTEGER(name, min, max, help) PARAM(#name, INTEGER, name, min, max, "", help, NULL)
#define FLAG(name, help) PARAM(#name, BOOL, name, 0, 1, "", help, NULL)
#define CHOICE(name, member, last, choices, help) \
    PARAM(name, CHOICE, member, 0, KARST_##last, "", help, choices)
#define USEFUL(low, high) KARST_TRAITS(.useful_min = (low), .useful_max = (high))
#define ADVANCED KARST_TRAITS(.flags = KARST_TRAIT_ADVANCED)
#define TYPED KARST_TRAITS(.when = "typed_heights", .flags = KARST_TRAIT_SELECTS)
#define LIST(params) {params, KS_COUNT(params)}

#define BRUSH CHOICE("brush", brush, BRUSH_ALL, brushes, "The brush's shape.")
#define RADIUS NUMBER("radius", radius_m, 0.001, 1e6, "m", "Includes the falloff."), USEFUL(0.25, 500)
#define FALLOFF NUMBER("falloff", falloff, 0, 1, "", "The share of the radius that fades."), \
    CHOICE("curve", curve, CURVE_TIP, ks_curve_names, "How it fades.")
#define SPACING NUMBER("spacing", spacing, 0.01, 100, "", "Between dabs, in radii."), USEFUL(0.05, 4)
#define RATE NUMBER("rate", rate_hz, 0, 240, "Hz", "Dabs a second while the pointer rests."), \
    USEFUL(0.1, 100)
#define ANGLE NUMBER("angle", angle_deg, -360, 360, "deg", "Turns it from +X towards +Z.")
#define STRENGTH NUMBER("strength", strength, 0, 1, "", "How much one dab does.")
#define AMOUNT(help) NUMBER("amount", amount_m, -1e6, 1e6, "m", help), USEFUL(0.01, 200)
#define HEIGHT(help) NUMBER("height", height_m, -FAR_M, FAR_M, "m", help)
#define DIRECTION \
    CHOICE("direction", direction, DIRECTION_LOWER, directions, "Which way it may move things.")
#define PLACING \
    CHOICE("placing", placing, PLACING_REPLACE, placings, "On top of the ground, or in its place.")
#define REACH INTEGER(reach, 1, 32, "How many vertices it averages over, each way.")
#define SEED PARAM("seed", SEED, seed, 0, 0, "", "Picks the random pattern.", NULL)
#define NOISE NUMBER("size", scale_m, 0.1, 1e6, "m", "The width of the largest features."), \
    USEFUL(1, 500), INTEGER(octaves, 1, 8, "How many sizes of feature there are."), SEED
#define WHAT FLAG(heights, "Acts on heights."), FLAG(paint, "Acts on paint.")
#define HOLES FLAG(holes, "Carries holes along.")
#define MASK CHOICE("mask", mask, MASK_IGNORE, mask_uses, \
    "Where it acts while a selection mask is painted."), ADVANCED
#define DETACH \
    NUMBER("detach", detach_m3, 0, HUGE_VAL, "m^3", "Take out loose pieces of up to this volume."), \
    KARST_TRAITS(.flags = KARST_TRAIT_NO_FORM)
#define SCULPTS MASK, \
    FLAG(clear_volume, "Clears volume edits near the surface that moved."), ADVANCED, \
    NUMBER("clear_depth", clear_m, 0, 1e4, "m", "How far above and below it they are cleared."), \
    KARST_TRAITS(.when = "clear_volume", .flags = KARST_TRAIT_ADVANCED), DETACH
#define MATERIAL PARAM("material", MATERIAL, material, 1, 255, "", "The material to paint.", NULL)
#define PAINTS MASK, \
    FLAG(only_existing, "Paints only components that have the material already."), ADVANCED

static const karst_param circle[] = {BRUSH, RADIUS, FALLOFF, SPACING, RATE};
static const karst_param alpha[] = {
    BRUSH, RADIUS, ANGLE, FLAG(follow, "Turns the image with the stroke."), SPACING, RATE};
static const karst_param pattern[] = {
    BRUSH, RADIUS, FALLOFF,
    NUMBER("pattern_size", pattern_m, 0.01, 1e6, "m", "The width of one copy of the image."),
    USEFUL(1, 500), ANGLE, SPACING, RATE};
static const karst_param component[] = {
    BRUSH, INTEGER(components, 1, 64, "How many components it covers along a side."), RATE};
static const karst_param all[] = {BRUSH, RATE};

static const karst_param raising[] = {KARST_SIZED, AMOUNT("How far one dab moves the ground."), SCULPTS};
static const karst_param smooth[] = {KARST_SIZED, STRENGTH, REACH, SCULPTS};
static const karst_param flatten[] = {
    KARST_SIZED,
    STRENGTH, CHOICE("to", flatten, FLATTEN_TO_TERRACES, flattens, "What it flattens to."),
    HEIGHT("The typed height, or that of one terrace."),
    KARST_TRAITS(.when = "to", .is = "height terraces", .flags = KARST_TRAIT_SELECTS), DIRECTION,
    NUMBER("terrace", terrace_m, 0.01, 1e6, "m", "The rise from one terrace to the next."),
    KARST_TRAITS(.when = "to", .is = "terraces", .useful_min = 0.5, .useful_max = 100),
    NUMBER("terrace_blend", terrace_blend, 0, 1, "", "The share of a terrace that slopes."),
    KARST_TRAITS(.when = "to", .is = "terraces"), SCULPTS};
static const karst_param ramp[] = {
    KARST_SIZED,
    RADIUS, FALLOFF, STRENGTH, DIRECTION,
    FLAG(typed_heights, "Takes its ends' heights as typed, and not from the ground."),
    HEIGHT("At its start."), TYPED,
    NUMBER("end_height", end_height_m, -FAR_M, FAR_M, "m", "At its end."), TYPED, SCULPTS};
static const karst_param thermal[] = {
    KARST_SIZED,
    STRENGTH, NUMBER("talus", talus_deg, 0, 89, "deg", "The steepest slope that holds."),
    INTEGER(iterations, 1, 10000, "Steps of sliding in one dab."), USEFUL(1, 200), SCULPTS};
static const karst_param hydraulic[] = {
    KARST_SIZED,
    STRENGTH,
    NUMBER("feature_size", feature_m, 0.01, 1e6, "m", "The width of the largest valleys."),
    USEFUL(8, 2000),
    NUMBER("rain", rain, 0, 64, "", "How much falls; more cuts nearer the ridges."),
    USEFUL(0.1, 16), INTEGER(iterations, 1, 10000, "Steps of cutting in one dab."),
    USEFUL(1, 200), SEED, SCULPTS};
static const karst_param noise[] = {
    KARST_SIZED,
    AMOUNT("The most that one dab moves the ground."), NOISE, DIRECTION, SCULPTS};
static const karst_param mirror[] = {
    KARST_SIZED,
    NUMBER("blend", blend_m, 0, 1e6, "m", "The width over which the two sides merge."), WHAT,
    HOLES, SCULPTS};
static const karst_param holes[] = {KARST_SIZED, MASK, DETACH};
static const karst_param mask[] = {STRENGTH};
static const karst_param paste[] = {
    KARST_SIZED,
    ANGLE, NUMBER("scale", scale, 0.01, 100, "", "Scales the piece in all directions."),
    USEFUL(0.1, 10), HEIGHT("Lifts the piece."), PLACING, DIRECTION, FALLOFF, STRENGTH, WHAT,
    HOLES, SCULPTS};
static const karst_param stamp[] = {
    KARST_SIZED,
    RADIUS, ANGLE, AMOUNT("The height of the image's full value."), PLACING,
    HEIGHT("Of the image's zero, when it replaces the ground."),
    KARST_TRAITS(.when = "placing", .is = "replace"), DIRECTION, FALLOFF, STRENGTH, SCULPTS};
static const karst_param erase[] = {KARST_SIZED, STRENGTH, WHAT, SCULPTS};
static const karst_param paint[] = {MATERIAL, STRENGTH, PAINTS};
static const karst_param paint_smooth[] = {MATERIAL, STRENGTH, REACH, PAINTS};
static const karst_param paint_flatten[] = {
    MATERIAL, STRENGTH, INTEGER(weight, -1, 255, "What it flattens to; -1 is the first point's."),
    DIRECTION, PAINTS};
static const karst_param paint_noise[] = {MATERIAL, STRENGTH, NOISE, DIRECTION, PAINTS};
static const karst_param paint_rule[] = {
    MATERIAL, STRENGTH,
    NUMBER("min_slope", min_slope_deg, 0, 90, "deg", "The gentlest slope that is filled."),
    NUMBER("max_slope", max_slope_deg, 0, 90, "deg", "The steepest slope that is filled."),
    NUMBER("slope_blend", slope_blend_deg, 0, 90, "deg", "How far beyond those it fades."),
    NUMBER("min_height", min_height_m, -FAR_M, FAR_M, "m", "The lowest ground that is filled."),
    NUMBER("max_height", max_height_m, -FAR_M, FAR_M, "m", "The highest ground that is filled."),
    NUMBER("height_blend", height_blend_m, 0, 1e6, "m", "How far beyond those it fades."), PAINTS};
static const karst_param tint[] = {
    KARST_SIZED,
    PARAM("color", COLOR, color, 0, 255, "", "Multiplies the ground's; white is no tint.", NULL),
    STRENGTH, MASK};
static const karst_param custom[] = {KARST_SIZED, SCULPTS};

#define SCULPT(gesture) KARST_TOOLS_SCULPT, KARST_GESTURE_##gesture, KS_TARGET_HEIGHTS
#define PAINT KARST_TOOLS_PAINT, KARST_GESTURE_BRUSH, KS_TARGET_PAINT

static const ks_tool tools[] = {
    [KARST_TOOL_RAISE] = {"raise", "Raise", "Raises the ground.", "Lowers it.",
        LIST(raising), SCULPT(BRUSH), true, NULL, ks_lift_kernel},
    [KARST_TOOL_LOWER] = {"lower", "Lower", "Lowers the ground.", "Raises it.",
        LIST(raising), SCULPT(BRUSH), true, NULL, ks_lift_kernel},
    [KARST_TOOL_SMOOTH] = {"smooth", "Smooth", "Evens out bumps and creases.", "",
        LIST(smooth), SCULPT(BRUSH), true, NULL, ks_smooth_kernel},
    [KARST_TOOL_FLATTEN] = {"flatten", "Flatten", "Levels the ground, or cuts terraces.", "",
        LIST(flatten), SCULPT(BRUSH), true, NULL, ks_flatten_kernel},
    [KARST_TOOL_RAMP] = {"ramp", "Ramp", "Lays an even slope between two points.", "",
        LIST(ramp), SCULPT(LINE), false, ks_ramp_prepare, ks_ramp_kernel},
    [KARST_TOOL_THERMAL] = {"thermal", "Thermal erosion", "Lets steep ground slide into scree.", "",
        LIST(thermal), SCULPT(BRUSH), true, ks_thermal_prepare, ks_prepared_kernel},
    [KARST_TOOL_HYDRAULIC] = {"hydraulic", "Hydraulic erosion",
        "Lets rain cut valleys and lay down their soil.", "",
        LIST(hydraulic), SCULPT(BRUSH), true, ks_hydraulic_prepare, ks_hydraulic_kernel},
    [KARST_TOOL_NOISE] = {"noise", "Noise", "Roughens the ground.", "Takes the same noise off.",
        LIST(noise), SCULPT(BRUSH), true, NULL, ks_noise_kernel},
    [KARST_TOOL_MIRROR] = {"mirror", "Mirror", "Reflects what lies left of a line onto its right.",
        "Reflects right onto left.",
        LIST(mirror), SCULPT(LINE), false, ks_mirror_prepare, ks_mirror_kernel},
    [KARST_TOOL_HOLES] = {"holes", "Holes", "Cuts quads out of the landscape.", "Puts them back.",
        LIST(holes), KARST_TOOLS_SCULPT, KARST_GESTURE_BRUSH, KS_TARGET_HOLES, false, NULL,
        ks_holes_kernel},
    [KARST_TOOL_MASK] = {"mask", "Selection mask", "Paints where the other tools may act.",
        "Erases the mask.",
        LIST(mask), KARST_TOOLS_SCULPT, KARST_GESTURE_BRUSH, KS_TARGET_MASK, true, NULL,
        ks_paint_kernel},
    [KARST_TOOL_PASTE] = {"paste", "Paste", "Lays down a copied piece of landscape.", "",
        LIST(paste), SCULPT(PLACE), false, ks_paste_prepare, ks_paste_kernel},
    [KARST_TOOL_STAMP] = {"stamp", "Stamp", "Lays down a heightmap.", "Presses it in.",
        LIST(stamp), SCULPT(PLACE), false, ks_stamp_prepare, ks_stamp_kernel},
    [KARST_TOOL_ERASE] = {"erase", "Erase from layer", "Takes work off the active edit layer.", "",
        LIST(erase), SCULPT(BRUSH), true, NULL, ks_erase_kernel},
    [KARST_TOOL_PAINT] = {"paint", "Paint", "Paints a material.", "Erases it.",
        LIST(paint), PAINT, true, NULL, ks_paint_kernel},
    [KARST_TOOL_PAINT_ERASE] = {"erase", "Erase paint", "Erases a material.", "Paints it.",
        LIST(paint), PAINT, true, NULL, ks_paint_erase_kernel},
    [KARST_TOOL_PAINT_SMOOTH] = {"smooth", "Smooth paint", "Softens a material's edges.", "",
        LIST(paint_smooth), PAINT, true, NULL, ks_paint_smooth_kernel},
    [KARST_TOOL_PAINT_FLATTEN] = {"flatten", "Flatten paint", "Gives a material one weight.", "",
        LIST(paint_flatten), PAINT, true, NULL, ks_paint_flatten_kernel},
    [KARST_TOOL_PAINT_NOISE] = {"noise", "Paint noise", "Paints a material in patches.",
        "Swaps the patches and their gaps.",
        LIST(paint_noise), PAINT, true, NULL, ks_paint_noise_kernel},
    [KARST_TOOL_PAINT_RULE] = {"rule", "Fill by rule", "Paints where slope and height fit.",
        "Erases there.",
        LIST(paint_rule), PAINT, false, NULL, ks_paint_rule_kernel},
    [KARST_TOOL_CUSTOM] = {"custom", "Edit landscape", "Takes what the host writes.", "",
        LIST(custom), KARST_TOOLS_OTHER, KARST_GESTURE_BRUSH, KS_TARGET_HEIGHTS, false, NULL, NULL},
    [KARST_TOOL_PAINT_TINT] = {"tint", "Tint", "Tints the ground, whatever its material.",
        "Takes the tint off.",
        LIST(tint), KARST_TOOLS_PAINT, KARST_GESTURE_BRUSH, KS_TARGET_TINT, true, NULL,
        ks_tint_kernel},
};
// clang-format on

const ks_tool *ks_tool_of(karst_tool tool) {
    return (size_t)tool < KS_COUNT(tools) ? &tools[tool] : NULL;
}

bool karst_tool_describe(karst_tool tool, karst_tool_info *info) {
    const ks_tool *row = ks_tool_of(tool);
    if (!row) return false;
    const karst_tool_info full = {
        sizeof full, row->name,  row->title,   row->help,       row->inverse,
        row->params, row->group, row->gesture, row->continuous, tool == KARST_TOOL_STAMP};
    ks_struct_write(info, &full, sizeof full);
    return true;
}

karst_params karst_brush_params(karst_brush brush) {
    static const karst_params lists[] = {LIST(circle), LIST(alpha), LIST(pattern), LIST(component),
                                         LIST(all)};
    return (size_t)brush < KS_COUNT(lists) ? lists[brush] : (karst_params){NULL, 0};
}
