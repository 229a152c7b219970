/// Walks an upright capsule over the ground: sliding, slopes, steps, and gentle push-out.
///
/// A mover is a plain value that you keep, copy and send. Velocity and gravity are yours: pass
/// each frame's motion, and zero your falling speed when it is `grounded`.
#ifndef KARST_MOVER_H
#define KARST_MOVER_H

#include <string.h>

#include "params.h"
#include "query.h"

typedef enum karst_obstacle_kind {
    KARST_OBSTACLE_CAPSULE, ///< From `at` to `to`, with `radius_m`. Equal ends make a ball.
    KARST_OBSTACLE_BOX,     ///< Around `at`, with `size_m` and `rotation`.
    KARST_OBSTACLE_TRIANGLE ///< `at`, `to` and `third`. It blocks from both sides.
} karst_obstacle_kind;

/// Something of the game's that a mover walks around, steps onto and is pushed out of, as if it
/// were ground. Fields that its kind does not use are ignored.
typedef struct karst_obstacle {
    karst_obstacle_kind kind;
    int32_t id; ///< Yours. A mover reports it, with 0 for none.
    karst_point at, to, third;
    karst_point size_m;
    double rotation[4]; ///< A quaternion x, y, z, w. All zeros is no turn.
    double radius_m;
    double reserved[4]; ///< Zeros.
} karst_obstacle;

/// Writes up to `capacity` of the obstacles that may touch `box`, and returns how many there are.
/// If that is more, it is called again with enough room. It may make queries of its own.
typedef size_t karst_obstacles_fn(void *user, const karst_box *box, karst_obstacle *obstacles,
                                  size_t capacity);

typedef struct karst_mover_def {
    size_t size;
    double radius_m;      ///< Default 0.35.
    double height_m;      ///< From feet to crown; at least two radii. Default 1.8.
    double max_slope_deg; ///< Steeper ground cannot be climbed or stood on. Default 50.
    double step_m;        ///< The highest ledge that it walks onto. Default 0.4.
    double snap_m;        ///< A walker follows ground that drops by this much. Default 0.3.
    double skin_m;        ///< The gap that it keeps to the ground. Default 0.01.
    double push_m;        ///< How far one move may push it out of new ground. Default 0.1.
    /// In water deeper than a step, it climbs a bank that it pushes against, if the top is no
    /// higher than this over the water. Default 0.6; 0 never climbs.
    double bank_m;
    karst_bool plants; ///< It meets the plants whose kind has a collision shape. Default off.
    int32_t reserved;
    karst_obstacles_fn *find_obstacles; ///< Called before each move, on its thread. May be NULL.
    void *user;
    const karst_obstacle *obstacles; ///< More of them, for a game that has only a few.
    size_t obstacle_count;
} karst_mover_def;

static inline karst_mover_def karst_mover_def_default(void) {
    karst_mover_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.radius_m = 0.35;
    def.height_m = 1.8;
    def.max_slope_deg = 50.0;
    def.step_m = 0.4;
    def.snap_m = 0.3;
    def.skin_m = 0.01;
    def.push_m = 0.1;
    def.bank_m = 0.6;
    return def;
}

KARST_API karst_params karst_mover_params(void);

/// Set `feet` to place it. A move reads `feet`, `grounded` and `climbing`, and writes everything.
typedef struct karst_mover {
    size_t size;
    karst_point feet;          ///< The capsule's lowest point.
    karst_point ground_normal; ///< Of what it stands on, or zeros.
    int32_t ground_material;   ///< Or 0.
    karst_bool grounded;       ///< It stands on walkable ground or a step, or is wedged.
    karst_bool hit_wall, hit_roof;
    karst_bool squeezed; ///< It still overlaps ground: being pushed out, or with no room.
    karst_bool buried;   ///< All its axis is in the ground, so it stays put until it is dug out.
    karst_bool climbing; ///< It is on its way up a bank, and counts as `grounded` meanwhile.
    int32_t ground_obstacle; ///< The id of the obstacle that it stands on, or 0.
    int32_t hit_obstacle;    ///< The id of the last one that stopped or pushed it, or 0.
    int32_t reserved;
} karst_mover;

static inline karst_mover karst_mover_at(karst_point feet) {
    karst_mover mover;
    memset(&mover, 0, sizeof mover);
    mover.size = sizeof mover;
    mover.feet = feet;
    return mover;
}

/// Pushes the mover out of ground that has appeared in it, then moves it by as much of `motion`
/// (metres) as the ground allows. It never passes the surface, however long the motion and however
/// the snapshot differs from the last. `def` may be NULL for the defaults. Any thread.
KARST_API karst_result karst_snapshot_move(const karst_snapshot *snapshot,
                                           const karst_mover_def *def, karst_mover *mover,
                                           karst_point motion, karst_error *error);

#define KARST_MAX_STAND_CELLS 256 ///< How far karst_snapshot_find_stand() may look: 64 m at 25 cm.

/// A place where a mover stands. Set `size` before the call. The rest is zeros unless `found`.
typedef struct karst_stand {
    size_t size;
    karst_point feet;
    karst_point normal; ///< Of the ground there.
    double distance_m;
    int32_t material;
    karst_bool found;
} karst_stand;

/// Finds the nearest place within `max_m`, to about a cell, where a mover stands on walkable ground
/// and has room: for spawning, or for one that is buried. `def` may be NULL. Any thread.
KARST_API karst_result karst_snapshot_find_stand(const karst_snapshot *snapshot,
                                                 const karst_mover_def *def, karst_point point,
                                                 double max_m, karst_stand *stand,
                                                 karst_error *error);

#endif
