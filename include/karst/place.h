/// Where a world lies on the Earth, or on another planet. Importing a geographic file sets it, and
/// an exported GeoTIFF carries it. It is hashed, saved and undone with the world, and stays true
/// when the landscape is moved, cropped, grown or resampled.
#ifndef KARST_PLACE_H
#define KARST_PLACE_H

#include "world.h"

#define KARST_MAX_CRS_BYTES 65535 ///< Bytes of a coordinate system's text.

typedef struct karst_place {
    size_t size;
    const char *crs; ///< The map's coordinate system as WKT, or empty. The core only keeps it.
    /// From the world's metres to the map's coordinates: X = t[0] + t[1] x + t[2] z, and
    /// Y = t[3] + t[4] x + t[5] z.
    double transform[6];
} karst_place;

/// One undo step. The text is copied. A NULL `place` makes the world forget where it is.
KARST_API karst_result karst_world_set_place(karst_world *world, const karst_place *place,
                                             karst_error *error);

/// Fills `place`, whose `size` you have set. Its text lives as long as the snapshot. False if the
/// world has no place.
KARST_API bool karst_snapshot_place(const karst_snapshot *snapshot, karst_place *place);

#endif
