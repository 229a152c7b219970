/// Digs, fills and shapes the ground in three dimensions.
///
/// Each tool is one undo step, and reads and copies only the bricks around its shape. `report`
/// may be NULL; after a failure it is untouched. Unless a definition says `force`, ground whose
/// material is not diggable stays as it is. Selected components confine every tool (manage.h).
/// An edit that changes no ground stores nothing and makes no undo step.
///
/// With a `detach_m3` above 0, a tool also takes out each piece of up to that volume that it leaves
/// joined to nothing, and its report lists them (pieces.h).
#ifndef KARST_VOLUME_H
#define KARST_VOLUME_H

#include <string.h>

#include "materials.h"
#include "pieces.h"
#include "shape.h"

#define KARST_MAX_ONLY_MATERIALS 16 ///< Materials that a tool can be limited to.

/// What an edit did. Set `size` before the call.
/// Volumes are whole 128ths of a cell, so the reports of many edits add up to the world's change.
typedef struct karst_edit_report {
    size_t size;
    uint64_t samples; ///< How many changed their occupancy or, if not empty, their material.
    uint64_t bricks;  ///< How many were stored anew.
    uint64_t crumbs;  ///< Loose pieces that a dig cleared. The volumes include them.
    double left;      ///< What remains of a dig's `work`, a fill's `volume_m3` or a piece.
    double change_m3; ///< In all ground: below zero for a dig, above for a fill.
    double material_change_m3[256]; ///< The same by material id.
    /// What was detached. The volumes include it. The pieces are lent until the world gives
    /// others, so retain those that you keep.
    const karst_piece *const *pieces;
    size_t piece_count;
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
    double detach_m3;      ///< The largest piece to take out. Default 0: none.
    double max_hardness;   ///< Harder ground stays, as under a poor pick. Default HUGE_VAL.
    int32_t only[KARST_MAX_ONLY_MATERIALS]; ///< It digs only these materials. Zeros are unused;
                                            ///< none is any.
} karst_dig_def;

static inline karst_dig_def karst_dig_def_default(karst_shape shape) {
    karst_dig_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.shape = shape;
    def.work = HUGE_VAL;
    def.crumb_samples = 8;
    def.max_hardness = HUGE_VAL;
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
    karst_fill_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.shape = shape;
    def.material = KARST_SOIL;
    def.volume_m3 = HUGE_VAL;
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
    double detach_m3; ///< The largest piece to take out. Default 0: none.
} karst_flatten_volume_def;

static inline karst_flatten_volume_def karst_flatten_volume_def_default(karst_shape shape) {
    karst_flatten_volume_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.shape = shape;
    def.through = shape.at;
    def.normal.y = 1.0;
    def.mode = KARST_FLATTEN_BOTH;
    def.material = KARST_SOIL;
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
    double detach_m3; ///< The largest piece to take out. Default 0: none.
} karst_smooth_volume_def;

static inline karst_smooth_volume_def karst_smooth_volume_def_default(karst_shape shape) {
    karst_smooth_volume_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.shape = shape;
    def.strength = 1.0;
    def.reach = 4;
    return def;
}

/// Evens out edges and bumps within a shape, and keeps the ground's volume. Planes, round tunnels
/// and built materials stay as they are.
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
    karst_paint_volume_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.shape = shape;
    def.material = material;
    return def;
}

/// Changes what the ground in a shape is made of, on walls and behind them, but not its form.
KARST_API karst_result karst_world_paint_volume(karst_world *world,
                                                const karst_paint_volume_def *def,
                                                karst_edit_report *report, karst_error *error);

typedef struct karst_restore_volume_def {
    size_t size;
    /// Whose volume edits to bring back; any snapshot with the same cell size, and not kept.
    /// Default NULL: none, which leaves the plain landscape.
    const karst_snapshot *snapshot;
    karst_shape shape;
    karst_bool dry_run, force;
    double detach_m3; ///< The largest piece to take out. Default 0: none.
} karst_restore_volume_def;

static inline karst_restore_volume_def karst_restore_volume_def_default(karst_shape shape) {
    karst_restore_volume_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.shape = shape;
    return def;
}

/// Takes back the volume edits within a shape. Heights and the landscape's paint stay.
KARST_API karst_result karst_world_restore_volume(karst_world *world,
                                                  const karst_restore_volume_def *def,
                                                  karst_edit_report *report, karst_error *error);

// Spoil.

#define KARST_MAX_SETTLE_CELLS 256 ///< Along each axis of the shape's bounds: 64 m at 25 cm.

typedef struct karst_settle_def {
    size_t size;
    karst_shape shape;
    double repose_deg; ///< The steepest slope that loose ground keeps. Default 34.
    /// Natural, diggable materials up to this hardness are loose. Default 1, which is soil's.
    double max_hardness;
    double detach_m3;                       ///< The largest piece to take out. Default 0: none.
    int32_t only[KARST_MAX_ONLY_MATERIALS]; ///< If it names any, just these are loose, however
                                            ///< hard. Zeros are unused.
    karst_bool dry_run, force;
} karst_settle_def;

static inline karst_settle_def karst_settle_def_default(karst_shape shape) {
    karst_settle_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.shape = shape;
    def.repose_deg = 34.0;
    def.max_hardness = 1.0;
    return def;
}

/// Lets the loose ground in a shape fall and slump, in the open and in caves. It comes to rest in
/// the shape or straight under it, and each material keeps its volume exactly.
KARST_API karst_result karst_world_settle(karst_world *world, const karst_settle_def *def,
                                          karst_edit_report *report, karst_error *error);

// Pieces.

typedef struct karst_detach_def {
    size_t size;
    /// Look only where ground has gone since this snapshot, which is not kept. Default NULL: look
    /// at all ground that volume edits have shaped.
    const karst_snapshot *since;
    karst_box region; ///< Look only in here. Pieces may reach out of it. Default: all space.
    double detach_m3; ///< The largest piece to take out. Default HUGE_VAL.
    karst_bool dry_run, force;
} karst_detach_def;

static inline karst_detach_def karst_detach_def_default(void) {
    karst_detach_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.region = karst_box_all();
    def.detach_m3 = HUGE_VAL;
    return def;
}

KARST_API karst_params karst_detach_params(void); ///< All but `since` and `region`.

/// Takes out what earlier edits have left loose.
KARST_API karst_result karst_world_detach(karst_world *world, const karst_detach_def *def,
                                          karst_edit_report *report, karst_error *error);

typedef struct karst_place_piece_def {
    size_t size;
    karst_point at;     ///< Where its centre of mass goes.
    double rotation[4]; ///< About that: a quaternion x, y, z, w of any length but 0. Default none.
    karst_bool replant; ///< Its plants root again where they stand upright enough. Default on.
    karst_bool dry_run;
} karst_place_piece_def;

static inline karst_place_piece_def karst_place_piece_def_default(karst_point at) {
    karst_place_piece_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.at = at;
    def.rotation[3] = 1.0;
    def.replant = true;
    return def;
}

KARST_API karst_params karst_place_piece_params(void); ///< All but `rotation`.

/// Makes a piece ground again, from its `data`. The world gains exactly its volume of each
/// material. To make up for what overlaps the ground it swells by up to a cell, and what finds no
/// room even then is the report's `left`. A place beyond the map's rim or under its floor fails
/// with KARST_ERR_ARGUMENT, unless other ground is near.
KARST_API karst_result karst_world_place_piece(karst_world *world, const void *data, size_t bytes,
                                               const karst_place_piece_def *def,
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
    double detach_m3; ///< For removing: the largest piece to take out. Default 0: none.
} karst_blocks_def;

static inline karst_blocks_def karst_blocks_def_default(karst_point at, karst_point to) {
    karst_blocks_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.at = at;
    def.to = to;
    def.block_m = 1.0;
    def.material = KARST_BRICK;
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
    KARST_VOLUME_REMOVE_BLOCKS,
    KARST_VOLUME_SETTLE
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

#endif
