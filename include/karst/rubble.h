/// Lets pieces tumble over the ground and one another, and puts each back where it comes to rest.
///
/// It is for a game with no physics engine, as the mover is. Pieces meet nothing else, and do not
/// break. Use it on the thread that edits the world. The same calls give the same bits anywhere.
#ifndef KARST_RUBBLE_H
#define KARST_RUBBLE_H

#include <string.h>

#include "params.h"
#include "pieces.h"

#define KARST_MAX_FALL_S 30.0 ///< A piece that has moved for this long is put back where it is.

typedef struct karst_rubble karst_rubble;

typedef struct karst_rubble_def {
    size_t size;
    double gravity_m_s2; ///< Default 9.81.
    double friction;     ///< A piece slides down slopes that rise by more than this. Default 0.7.
} karst_rubble_def;

static inline karst_rubble_def karst_rubble_def_default(void) {
    karst_rubble_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.gravity_m_s2 = 9.81;
    def.friction = 0.7;
    return def;
}

KARST_API karst_params karst_rubble_params(void);

/// `context` is retained. `def` may be NULL.
KARST_API karst_result karst_rubble_create(karst_context *context, const karst_rubble_def *def,
                                           karst_rubble **rubble, karst_error *error);
KARST_API void karst_rubble_destroy(karst_rubble *rubble); ///< Accepts NULL. What falls is lost.

/// Takes a piece's `data`, which is copied. `snapshot` is the first that lacks it, and it starts to
/// fall when that is shown. No id is given twice. `id` may be NULL.
KARST_API karst_result karst_rubble_add(karst_rubble *rubble, const karst_snapshot *snapshot,
                                        const void *data, size_t bytes, uint64_t *id,
                                        karst_error *error);
/// Forgets a piece, as when its dig is undone. False if there is no such piece.
KARST_API bool karst_rubble_remove(karst_rubble *rubble, uint64_t id);

/// Moves the pieces on, and places those that rest in `world`, each as an undo step. `shown` is
/// what the view shows, or NULL for the world as it is. With NULL and KARST_MAX_FALL_S, all land at
/// once, as before saving. After a failure no piece is lost, and the next call tries again.
KARST_API karst_result karst_rubble_update(karst_rubble *rubble, karst_world *world,
                                           const karst_snapshot *shown, double seconds,
                                           karst_error *error);

/// Where to draw a piece: rotate its mesh, then move it.
typedef struct karst_rubble_pose {
    size_t size;
    karst_point at;     ///< Its centre of mass.
    double rotation[4]; ///< A unit quaternion x, y, z, w.
    karst_bool visible; ///< It has left the ground that is shown.
    karst_bool landed;  ///< It is in the world again, but that is not shown yet.
} karst_rubble_pose;

/// Fills `pose`, whose `size` you have set. False once the piece shows as ground again, or has
/// fallen off the world: then free your mesh of it.
KARST_API bool karst_rubble_get_pose(const karst_rubble *rubble, uint64_t id,
                                     karst_rubble_pose *pose);
KARST_API size_t karst_rubble_count(const karst_rubble *rubble); ///< Of those that have a pose.

#endif
