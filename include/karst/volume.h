/// Digs, fills and shapes the ground in three dimensions.
///
/// Each tool is one undo step, and reads and copies only the bricks around its shape. `report`
/// may be NULL; after a failure it is untouched. Unless a definition says `force`, ground whose
/// material is not diggable stays as it is.
#ifndef KARST_VOLUME_H
#define KARST_VOLUME_H

#include <math.h>

#include "materials.h"
#include "params.h"
#include "query.h"

/// A shape past one of these limits is refused with KARST_ERR_LIMIT.
#define KARST_MAX_SHAPE_RADIUS_CELLS 400   ///< From its surface to its core: 100 m at 25 cm.
#define KARST_MAX_SHAPE_LENGTH_CELLS 65536 ///< Along any side: 16 km.
#define KARST_MAX_SHAPE_BRICKS 2000000     ///< Of 8^3 samples, counting a margin of 6 cells.

typedef enum karst_shape_kind {
    KARST_SHAPE_BALL,
    KARST_SHAPE_CAPSULE,
    KARST_SHAPE_BOX,
    KARST_SHAPE_CYLINDER
} karst_shape_kind;

/// Make one with the functions below. Fields that its kind does not use are ignored.
typedef struct karst_shape {
    karst_shape_kind kind;
    int32_t flags;        ///< Zero.
    karst_point at;       ///< The centre, or the first end. Snapped to 1/256 cell.
    karst_point to;       ///< The second end of a capsule or cylinder.
    double radius_m;      ///< For a box it rounds the edges, and may be 0.
    karst_point size_m;   ///< A box's sides.
    karst_point turn_deg; ///< A box is turned about z, then x, then y, by the right-hand rule.
    double reserved[4];   ///< Zeros.
} karst_shape;

static inline karst_shape karst_capsule(karst_point at, karst_point to, double radius_m) {
    const karst_shape shape = {KARST_SHAPE_CAPSULE, 0,         at,          to, radius_m,
                               {0, 0, 0},           {0, 0, 0}, {0, 0, 0, 0}};
    return shape;
}

static inline karst_shape karst_ball(karst_point at, double radius_m) {
    karst_shape shape = karst_capsule(at, at, radius_m);
    shape.kind = KARST_SHAPE_BALL;
    return shape;
}

static inline karst_shape karst_cylinder(karst_point at, karst_point to, double radius_m) {
    karst_shape shape = karst_capsule(at, to, radius_m);
    shape.kind = KARST_SHAPE_CYLINDER;
    return shape;
}

static inline karst_shape karst_turned_box(karst_point at, karst_point size_m,
                                           karst_point turn_deg) {
    karst_shape shape = karst_capsule(at, at, 0.0);
    shape.kind = KARST_SHAPE_BOX;
    shape.size_m = size_m;
    shape.turn_deg = turn_deg;
    return shape;
}

/// The fields of a karst_shape.
KARST_API karst_params karst_shape_params(void);

/// What an edit did. Set `size` before the call.
/// Volumes are whole 128ths of a cell, so the reports of many edits add up to the world's change.
typedef struct karst_edit_report {
    size_t size;
    uint64_t samples; ///< How many changed their occupancy or, if not empty, their material.
    uint64_t bricks;  ///< How many were stored anew.
    uint64_t crumbs;  ///< Loose pieces that a dig cleared. The volumes include them.
    double left;      ///< What remains of a dig's `work` or a fill's `volume_m3`.
    double change_m3; ///< In all ground: below zero for a dig, above for a fill.
    double material_change_m3[256]; ///< The same by material id.
} karst_edit_report;

typedef struct karst_dig_def {
    size_t size;
    karst_shape shape;
    /// Cubic metres times hardness. The hole grows from the shape's core until this is spent.
    /// Default HUGE_VAL: the whole shape.
    double work;
    int32_t crumb_samples; ///< Loose pieces up to this size are cleared. Default 8; 0 keeps all.
    karst_bool dry_run;    ///< Give the report and change nothing.
    karst_bool force;      ///< Also dig what is not diggable.
    int32_t reserved;      ///< Zero.
} karst_dig_def;

static inline karst_dig_def karst_dig_def_default(karst_shape shape) {
    const karst_dig_def def = {sizeof(karst_dig_def), shape, HUGE_VAL, 8, false, false, 0};
    return def;
}

/// Removes the ground inside a shape.
KARST_API karst_result karst_world_dig(karst_world *world, const karst_dig_def *def,
                                       karst_edit_report *report, karst_error *error);

typedef struct karst_fill_def {
    size_t size;
    karst_shape shape;
    int32_t material; ///< Default soil.
    karst_bool dry_run;
    /// The most of `material` to use. The fill grows from the shape's core until it is gone.
    /// Default HUGE_VAL.
    double volume_m3;
} karst_fill_def;

static inline karst_fill_def karst_fill_def_default(karst_shape shape) {
    const karst_fill_def def = {sizeof(karst_fill_def), shape, KARST_SOIL, false, HUGE_VAL};
    return def;
}

/// Makes the inside of a shape solid. A sample that gains ground takes `material` as a whole, so
/// a little of the old ground at the edge is converted; the report shows that as a loss.
KARST_API karst_result karst_world_fill(karst_world *world, const karst_fill_def *def,
                                        karst_edit_report *report, karst_error *error);

typedef enum karst_flatten_mode {
    KARST_FLATTEN_BOTH,
    KARST_FLATTEN_CUT, ///< Only remove what is above the plane.
    KARST_FLATTEN_FILL ///< Only fill what is below it.
} karst_flatten_mode;

typedef struct karst_flatten_volume_def {
    size_t size;
    karst_shape shape;
    karst_point through; ///< A point of the plane. Default: the `at` of the shape that is given.
    karst_point normal;  ///< Points to the air; of any length but zero. Default up.
    karst_flatten_mode mode;
    int32_t material; ///< For what is filled. Default soil; 0 is what the landscape has there.
    karst_bool dry_run, force;
} karst_flatten_volume_def;

static inline karst_flatten_volume_def karst_flatten_volume_def_default(karst_shape shape) {
    const karst_flatten_volume_def def = {sizeof(karst_flatten_volume_def),
                                          shape,
                                          shape.at,
                                          {0, 1, 0},
                                          KARST_FLATTEN_BOTH,
                                          KARST_SOIL,
                                          false,
                                          false};
    return def;
}

/// Within a shape, makes a plane the ground's surface.
KARST_API karst_result karst_world_flatten_volume(karst_world *world,
                                                  const karst_flatten_volume_def *def,
                                                  karst_edit_report *report, karst_error *error);

typedef struct karst_smooth_volume_def {
    size_t size;
    karst_shape shape;
    double strength; ///< From 0 to 1, the default.
    int32_t reach;   ///< How many cells away a sample's neighbours count, 1 to 8. Default 4.
    karst_bool dry_run, force;
    int32_t reserved; ///< Zero.
} karst_smooth_volume_def;

static inline karst_smooth_volume_def karst_smooth_volume_def_default(karst_shape shape) {
    const karst_smooth_volume_def def = {
        sizeof(karst_smooth_volume_def), shape, 1.0, 4, false, false, 0};
    return def;
}

/// Rounds off edges and bumps within a shape. Planes and built materials stay as they are.
KARST_API karst_result karst_world_smooth_volume(karst_world *world,
                                                 const karst_smooth_volume_def *def,
                                                 karst_edit_report *report, karst_error *error);

typedef struct karst_paint_volume_def {
    size_t size;
    karst_shape shape;
    int32_t material; ///< 0 gives back what the landscape has there.
    int32_t only;     ///< Repaint only this material, as for ore in rock. Default 0: any.
    karst_bool dry_run, force;
} karst_paint_volume_def;

static inline karst_paint_volume_def karst_paint_volume_def_default(karst_shape shape,
                                                                    int32_t material) {
    const karst_paint_volume_def def = {
        sizeof(karst_paint_volume_def), shape, material, 0, false, false};
    return def;
}

/// Changes what the ground in a shape is made of, on walls and behind them, but not its form.
KARST_API karst_result karst_world_paint_volume(karst_world *world,
                                                const karst_paint_volume_def *def,
                                                karst_edit_report *report, karst_error *error);

typedef struct karst_restore_volume_def {
    size_t size;
    karst_shape shape;
    /// Whose volume edits to bring back; any snapshot with the same cell size, and not kept.
    /// Default NULL: none, which leaves the plain landscape.
    const karst_snapshot *snapshot;
    karst_bool dry_run, force;
} karst_restore_volume_def;

static inline karst_restore_volume_def karst_restore_volume_def_default(karst_shape shape) {
    const karst_restore_volume_def def = {sizeof(karst_restore_volume_def), shape, NULL, false,
                                          false};
    return def;
}

/// Takes back the volume edits within a shape. Heights and the landscape's paint stay.
KARST_API karst_result karst_world_restore_volume(karst_world *world,
                                                  const karst_restore_volume_def *def,
                                                  karst_edit_report *report, karst_error *error);

// Blocks. Their grid starts half a cell before the origin on each axis, so that faces lie midway
// between samples, where built materials mesh. A block on ground at y = 0 is sunk by that much.

typedef struct karst_blocks_def {
    size_t size;
    karst_point at, to; ///< Points in two opposite corner blocks.
    double block_m;     ///< A block's side, rounded to whole cells. Default 1.
    int32_t material;   ///< A built one, to place. Default brick.
    karst_bool dry_run, force;
    int32_t reserved; ///< Zero.
} karst_blocks_def;

static inline karst_blocks_def karst_blocks_def_default(karst_point at, karst_point to) {
    const karst_blocks_def def = {
        sizeof(karst_blocks_def), at, to, 1.0, KARST_BRICK, false, false, 0};
    return def;
}

/// Fills the blocks, replacing the ground that is there.
KARST_API karst_result karst_world_place_blocks(karst_world *world, const karst_blocks_def *def,
                                                karst_edit_report *report, karst_error *error);

/// Turns whatever is built in the blocks to air, and leaves natural ground.
KARST_API karst_result karst_world_remove_blocks(karst_world *world, const karst_blocks_def *def,
                                                 karst_edit_report *report, karst_error *error);

/// The box that the blocks of `def` fill, such as for a cursor.
KARST_API karst_result karst_snapshot_blocks_box(const karst_snapshot *snapshot,
                                                 const karst_blocks_def *def, karst_box *box,
                                                 karst_error *error);

// The table of tools, for scripts and panels. All its text is static.

typedef enum karst_volume_tool {
    KARST_VOLUME_DIG,
    KARST_VOLUME_FILL,
    KARST_VOLUME_FLATTEN,
    KARST_VOLUME_SMOOTH,
    KARST_VOLUME_PAINT,
    KARST_VOLUME_RESTORE,
    KARST_VOLUME_PLACE_BLOCKS,
    KARST_VOLUME_REMOVE_BLOCKS
} karst_volume_tool;

typedef struct karst_volume_tool_info {
    size_t size;
    const char *name;    ///< As scripts spell it.
    const char *title;   ///< For menus, and the name of the undo step.
    const char *help;    ///< One sentence.
    karst_params params; ///< Of its definition, apart from the shape.
    size_t def_size;     ///< Of its definition, in this version of the library.
    size_t shape_offset; ///< Of the karst_shape in its definition, or 0 if it has none.
} karst_volume_tool_info;

/// Fills `info`, whose `size` you have set. False past the last tool, so count up from 0.
KARST_API bool karst_volume_tool_describe(karst_volume_tool tool, karst_volume_tool_info *info);

/// Writes a tool's default definition for `shape` to `def`, which has room for `def_size` bytes.
KARST_API void karst_volume_tool_default(karst_volume_tool tool, karst_shape shape, void *def);

/// Runs a tool with a definition of its own type.
KARST_API karst_result karst_world_use_volume_tool(karst_world *world, karst_volume_tool tool,
                                                   const void *def, karst_edit_report *report,
                                                   karst_error *error);

// Hand tools.

typedef struct karst_aim_def {
    size_t size;
    karst_point from, direction; ///< The ray. `direction` has any length but zero.
    double radius_m;             ///< The tool's; 0.5 to 2.5 is usual. Default 1.
    double reach_m;              ///< Default 18.
    double sink;     ///< Radii from the surface into the ground. Default 0.3; 0 suits a fill.
    double repeat_s; ///< Between uses while held. Default 0.12.
} karst_aim_def;

static inline karst_aim_def karst_aim_def_default(karst_point from, karst_point direction) {
    const karst_aim_def def = {sizeof(karst_aim_def), from, direction, 1.0, 18.0, 0.3, 0.12};
    return def;
}

KARST_API karst_params karst_aim_params(void);

/// One hand tool from frame to frame. Start from `{sizeof it}`.
typedef struct karst_aim {
    size_t size;
    karst_hit hit;     ///< What the ray meets within reach.
    karst_shape shape; ///< If `hit.found`, the ball to use, or to show as a cursor.
    double wait_s;     ///< Until a held tool is due again.
    karst_bool fire;   ///< Use the tool now.
    karst_bool held;   ///< In the last update.
} karst_aim;

/// Call once a frame with the time since the last. It fires when `held` begins and then every
/// `repeat_s`, but only while it hits ground, and never twice to make up for a slow frame.
KARST_API karst_result karst_aim_update(karst_aim *aim, const karst_snapshot *snapshot,
                                        const karst_aim_def *def, bool held, double elapsed_s,
                                        karst_error *error);

// Samples. Sample i of level L lies at i * 2^L cells. Its high byte is its occupancy: 128 + 64
// times its depth in cells below the surface, clamped. Its low byte is its material.

#define KARST_MAX_BOX_SAMPLES (1 << 27) ///< In one read, write or copy.
#define KARST_MAX_SAMPLE_LEVEL 17

static inline uint16_t karst_sample(uint8_t occupancy, uint8_t material) {
    return (uint16_t)(occupancy << 8 | material);
}

/// Samples of level 0 from x, y, z on. In arrays x runs fastest, then z, then y.
typedef struct karst_sample_box {
    int32_t x, y, z, width, height, depth;
} karst_sample_box;

/// Air has a material too: the one that ground would have there.
KARST_API karst_result karst_snapshot_read_samples(const karst_snapshot *snapshot,
                                                   karst_sample_box box, uint16_t *samples,
                                                   karst_error *error);

KARST_API karst_result karst_snapshot_read_sample(const karst_snapshot *snapshot, int32_t level,
                                                  int32_t x, int32_t y, int32_t z, uint16_t *sample,
                                                  karst_error *error);

/// Stores the samples that differ from the world's, diggable or not. Material 0 is what the
/// landscape has there, and the material of occupancy 0 is ignored.
KARST_API karst_result karst_world_write_samples(karst_world *world, karst_sample_box box,
                                                 const uint16_t *samples, karst_edit_report *report,
                                                 karst_error *error);

/// Whether a point lies in the ground, by the stored samples around it.
KARST_API bool karst_snapshot_is_solid(const karst_snapshot *snapshot, karst_point point);

// Copy and paste.

/// A box of ground and air. It never changes, and may be pasted into any world with its cell size
/// and material ids.
typedef struct karst_volume_clip karst_volume_clip;

KARST_API karst_result karst_snapshot_copy_volume(const karst_snapshot *snapshot, karst_box box,
                                                  karst_volume_clip **clip, karst_error *error);
KARST_API void karst_volume_clip_destroy(karst_volume_clip *clip); ///< Accepts NULL.

typedef enum karst_paste_mode {
    KARST_PASTE_ALL,
    KARST_PASTE_GROUND, ///< Only add the clip's ground, as for a rock or a house.
    KARST_PASTE_AIR     ///< Only cut out its air, as for a cave.
} karst_paste_mode;

typedef struct karst_paste_volume_def {
    size_t size;
    karst_point at;        ///< Where the box's least corner goes, to the nearest cell.
    int32_t quarter_turns; ///< About y, 0 to 3, counter-clockwise seen from above.
    karst_paste_mode mode;
    karst_bool dry_run, force;
} karst_paste_volume_def;

static inline karst_paste_volume_def karst_paste_volume_def_default(karst_point at) {
    const karst_paste_volume_def def = {
        sizeof(karst_paste_volume_def), at, 0, KARST_PASTE_ALL, false, false};
    return def;
}

KARST_API karst_params karst_paste_volume_params(void);

KARST_API karst_result karst_world_paste_volume(karst_world *world, const karst_volume_clip *clip,
                                                const karst_paste_volume_def *def,
                                                karst_edit_report *report, karst_error *error);

#endif
