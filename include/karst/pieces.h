/// Ground that a tool has cut loose and taken out of the world, for the host's physics.
///
/// Give a tool of volume.h a `detach_m3`, and its report lists the pieces; or let every edit make
/// them with karst_world_auto_detach(). Upload and cook each at once, and let it appear when the
/// view's snapshot reaches its `version`: that is the switch which takes it out of the ground.
/// karst_world_place_piece() makes it ground again.
#ifndef KARST_PIECES_H
#define KARST_PIECES_H

#include "foliage.h"
#include "mesh.h"

/// Loose ground past one of these two limits stays where it is.
#define KARST_MAX_PIECE_SIDE_CELLS 2048 ///< Along each axis: 512 m at 25 cm.
#define KARST_MAX_PIECE_BRICKS 65536    ///< Of 8^3 samples: some 400,000 m^3 at 25 cm.
#define KARST_MAX_HULL_POINTS 255       ///< Which every common physics engine takes.

/// A piece never changes, and any thread may read it. karst owns it, and may add fields. It is
/// described as it lay in the world, so it starts at `center` with no rotation.
typedef struct karst_piece {
    uint64_t version; ///< Of the first snapshot that lacks it.
    double volume_m3;
    double material_m3[256]; ///< The same by material id, in whole 128ths of a cell.
    karst_point center;      ///< Of mass, with all materials equally dense.
    /// The inertia tensor about `center`, row by row, for 1 kg/m^3. Multiply it by your density.
    double inertia[9];
    karst_point moments; ///< The same tensor as its principal moments,
    double axes[4];      ///< and the unit quaternion x, y, z, w that turns x, y, z to their axes.
    /// Closed, with plain arrays, and with `center` as its origin. Its level is KARST_NO_LEVEL.
    const karst_mesh *mesh;
    /// The mesh's convex hull, from `center`, with the corners that stand out most first. So for a
    /// cheaper hull take the first few. Where the true one has too many, the rest are left out.
    const float *hull_points;
    const uint32_t *hull_triangles; ///< Counter-clockwise seen from outside.
    size_t hull_point_count, hull_triangle_count;
    const karst_plant *plants; ///< Those that stood on it, in world space.
    size_t plant_count;
    const void *data; ///< All of it as bytes, to put back, to save or to send.
    size_t bytes;
} karst_piece;

/// Keeps a piece past the time for which it was lent. It may outlive its world.
KARST_API const karst_piece *karst_piece_retain(const karst_piece *piece);
KARST_API void karst_piece_release(const karst_piece *piece); ///< Accepts NULL.

/// Takes one piece, which is lent for the call. Any result but KARST_OK ends the work.
typedef karst_result karst_piece_fn(void *user, const karst_piece *piece, karst_error *error);

/// Makes pieces again from the `data` of any number of them, one after another. They get the
/// snapshot's version, and its materials by name. The bytes are checked as a file's are, and
/// refused with KARST_ERR_DAMAGED.
KARST_API karst_result karst_snapshot_read_pieces(const karst_snapshot *snapshot, const void *data,
                                                  size_t bytes, karst_piece_fn *take, void *user,
                                                  karst_error *error);

/// From now on every edit, such as a change to a modifier, a layer or a spline, also takes out each
/// piece of up to `detach_m3` that it cuts loose, in its own undo step. 0, as at first, turns that
/// off. The setting is not saved. Such pieces are in no report: they wait for
/// karst_world_take_pieces(). Generating, loading, merging and changes of the layout make none.
KARST_API karst_result karst_world_auto_detach(karst_world *world, double detach_m3,
                                               karst_error *error);

/// Hands over the pieces that wait, oldest first and each once. It may be called from a change
/// listener. Cancelling a group or stroke drops those of its pieces that still wait.
KARST_API karst_result karst_world_take_pieces(karst_world *world, karst_piece_fn *take, void *user,
                                               karst_error *error);

#endif
