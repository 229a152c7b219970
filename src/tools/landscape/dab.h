// dab.h: one application of a tool, and what a tool's kernel works with.
//
// A dab is cut into patches, one for each tile. A kernel gets a patch that holds the brush's
// weights, turns them into changes in place, and hands them to ks_dab_change(), which knows about
// layers, fractions and clamping. Kernels run on any thread and see the ground as it was before
// the dab, so neither tiles nor components show in the result.
#ifndef KS_DAB_H
#define KS_DAB_H

#include "land/components.h"
#include "land/paint_tile.h"
#include "land/stack.h"
#include "tools/landscape/footprint.h"
#include "tools/landscape/fractions.h"
#include "tools/landscape/kernels.h"

#define KS_PREPARED_SHARE 0.9 // Of a dab's work, once `prepared` is filled.
#define KS_WEAK_SHARE 0.25    // A dab that goes more of its way than this stalls within two steps.

typedef struct ks_tool ks_tool;

// What a tool reads and changes.
typedef enum ks_target {
    KS_TARGET_HEIGHTS, // In steps: the combined ground under the splines.
    KS_TARGET_PAINT,   // One material on the active layer.
    KS_TARGET_MASK,
    KS_TARGET_TINT,
    KS_TARGET_HOLES // Over quads.
} ks_target;

// A place in vertices, in 256ths, so that it is the same however the path was cut into moves.
typedef struct ks_spot {
    int32_t column, row;
    double across, down; // From 0 up to 1.
} ks_spot;

// What a stroke found at its first point.
typedef struct ks_first_point {
    ks_spot at;
    double steps, per_column, per_row; // The ground's height and slope.
    int32_t weight;
    int32_t lowest; // Of a pasted piece, in its own steps.
} ks_first_point;

// How far one call of a stroke has come, in dabs.
typedef struct ks_dab_count {
    double done, expected;
} ks_dab_count;

typedef struct ks_dab {
    const karst_stroke_def *def;
    const ks_tool *tool;
    const ks_layout *layout;
    const karst_snapshot *start; // The world as the stroke found it.
    const ks_layer *layer;
    ks_first_point first;
    ks_spot at;
    double cos, sin; // Of the angle by which an image is turned.
    float pressure;
    bool invert;
    uint64_t index;          // Within its stroke.
    ks_dab_count dab_count;  // At its start.
    karst_rect rect;         // The vertices that it may change.
    ks_footprint footprint;  // Narrows `rect` further.
    ks_fractions *fractions; // NULL if no later dab could use them.
    float *prepared;   // Changes over `rect`, which patches then start from in place of weights.
    const void *extra; // The tool's own.
} ks_dab;

typedef struct ks_dab_patch {
    const ks_dab *dab;
    const karst_snapshot *snapshot;
    ks_key tile;
    karst_rect rect; // In the tile, and a multiple of 8 wide, so it may cross the rim.
    int32_t count;
    float *values;
    ks_writes *writes;
} ks_dab_patch;

// Every bool here is false when out of memory.
typedef bool ks_kernel_fn(const ks_dab_patch *patch);
typedef karst_result ks_prepare_fn(ks_dab *dab, const karst_snapshot *snapshot, karst_error *error);

struct ks_tool {
    const char *name, *title, *help, *inverse;
    karst_params params;
    karst_tool_group group;
    karst_gesture gesture;
    ks_target target;
    bool continuous;
    ks_prepare_fn *prepare; // May be NULL. Narrows the dab, or fills `prepared`.
    ks_kernel_fn *kernel;
};

const ks_tool *ks_tool_of(karst_tool tool); // NULL if there is no such tool.

// Applies a dab whose `rect` is set, and adds to `clamped`.
karst_result ks_dab_apply(karst_snapshot *draft, ks_dab *dab, uint64_t *clamped,
                          karst_error *error);

// Tells the stroke's host that `share` of the dab is done. Fails if that cancels it.
karst_result ks_dab_report(const ks_dab *dab, double share, karst_error *error);

// Gives a dab that has fractions those of one tile, before its kernel runs there.
bool ks_dab_add_fractions(const ks_dab *dab, ks_key tile);

// Reads the tool's target over any rectangle that meets the landscape.
void ks_dab_read(const ks_dab_patch *patch, karst_rect rect, uint16_t *values);

// Changes the tool's target by `gain` times the patch's values.
bool ks_dab_change(const ks_dab_patch *patch, float gain);

// The short way for raising and lowering with a round brush, which needs no values in the patch.
// ks_dab_press() does what weighing and ks_dab_change() would, where ks_dab_can_press() allows it.
bool ks_dab_can_press(const ks_dab_patch *patch, float gain);
bool ks_dab_press(const ks_dab_patch *patch, float gain);

// As ks_dab_change(), for a tile of bytes. True if any of them changed.
bool ks_dab_change_bytes(const ks_dab_patch *patch, float gain, uint8_t *bytes);

// Moves the active layer's paint towards `paint` by `gain` times the patch's values.
bool ks_dab_mix(const ks_dab_patch *patch, float gain, const ks_paint_tile *paint);

// Reads as ks_dab_read does, over the patch, but from the world as the stroke found it.
void ks_dab_read_start(const ks_dab_patch *patch, uint16_t *values);

// However many dabs a stroke makes, a brush takes paint only its weight's share of the `whole` way.
// Else all of its falloff would fill up, and leave a hard edge. Gives what is left of a dab's
// `change`, for a vertex that the stroke has `moved` already. All three are in steps.
static inline float ks_keep_soft(const ks_dab *dab, float weight, float change, int32_t moved,
                                 float whole) {
    if (!dab->index || change == 0.0F) return change;
    const float room = rintf(whole * weight / dab->pressure) - (float)moved;
    return change > 0.0F ? ks_clampf(room, 0.0F, change) : ks_clampf(room, change, 0.0F);
}

// Where a patch's value lies in its tile.
static inline int32_t ks_dab_index(const ks_dab_patch *patch, int32_t x, int32_t z) {
    return ks_tile_index(patch->rect.x + x, patch->rect.z + z);
}

static inline float ks_directed(karst_direction direction, float change) {
    return (direction == KARST_DIRECTION_RAISE && change < 0.0F) ||
                   (direction == KARST_DIRECTION_LOWER && change > 0.0F)
               ? 0.0F
               : change;
}

static inline double ks_steps_of(const ks_layout *layout, double metres) {
    return (metres - layout->low) / ks_step_m(layout);
}

// Brushes.

static inline bool ks_brush_has_radius(karst_brush brush) {
    return brush != KARST_BRUSH_COMPONENT && brush != KARST_BRUSH_ALL;
}

ks_spot ks_spot_at(const ks_layout *layout, double x, double z);

// Metres from a spot to a column or row.
static inline double ks_east_of(const ks_layout *layout, ks_spot spot, int32_t column) {
    return (column - spot.column - spot.across) * layout->spacing_x;
}
static inline double ks_south_of(const ks_layout *layout, ks_spot spot, int32_t row) {
    return (row - spot.row - spot.down) * layout->spacing_z;
}

// The landscape's vertices within a square around a spot. May be empty.
karst_rect ks_spot_rect(const ks_layout *layout, ks_spot spot, double reach_m);

// A footprint around a spot, turned as the dab is.
ks_footprint ks_dab_footprint(const ks_dab *dab, double half_length_m, double half_width_m);

// Moves a brush that is fine enough to fall between vertices onto the nearest.
void ks_brush_snap(ks_dab *dab);

karst_rect ks_brush_rect(const ks_dab *dab);

// The weights of a rectangle: the brush, or 1 for other gestures, within the dab's rectangle, the
// selection and the mask.
void ks_dab_weigh(const ks_dab *dab, const karst_snapshot *snapshot, karst_rect rect,
                  float *weights);

// Whether those weights are, within the dab's rectangle, just its circle's, and act on heights.
bool ks_dab_is_circle(const ks_dab *dab, const karst_snapshot *snapshot);
ks_circle ks_dab_circle(const ks_dab *dab, ks_spot centre, karst_rect rect);

// Where a vertex falls in the dab's image, from -1 to 1 on both axes.
void ks_image_place(const ks_dab *dab, double east_m, double south_m, double *u, double *v);
double ks_image_value(const karst_stencil *image, double u, double v); // 0 to 1.

// The weight at u, v of a square that fades towards its edges, and 0 outside it.
float ks_square_fade(const karst_stroke_def *def, double u, double v);

// The tools.
ks_kernel_fn ks_lift_kernel, ks_smooth_kernel, ks_flatten_kernel, ks_ramp_kernel, ks_noise_kernel,
    ks_stamp_kernel, ks_holes_kernel, ks_erase_kernel, ks_prepared_kernel, ks_paint_kernel,
    ks_paint_erase_kernel, ks_paint_smooth_kernel, ks_paint_flatten_kernel, ks_paint_noise_kernel,
    ks_paint_rule_kernel, ks_mirror_kernel, ks_paste_kernel, ks_hydraulic_kernel, ks_tint_kernel;
ks_prepare_fn ks_ramp_prepare, ks_stamp_prepare, ks_thermal_prepare, ks_hydraulic_prepare,
    ks_mirror_prepare, ks_paste_prepare;

// The steps by which the raise or the lower tool moves a vertex of full weight.
float ks_dab_lift(const ks_dab *dab);

// The noise tools' noise at a vertex, from -1 to 1.
float ks_dab_noise(const ks_dab *dab, int32_t column, int32_t row);

#endif
