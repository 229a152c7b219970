// geotiff.h: what a TIFF file says about its place, units and voids.
#ifndef KF_GEOTIFF_H
#define KF_GEOTIFF_H

#include "read/map.h"
#include "tiff_client.h"

// False if the file declares no number for voids.
bool kf_geotiff_nodata(TIFF *tiff, double *nodata);

// Sets the map's cells and units, and turns it north side up. False if the file has no place.
bool kf_geotiff_place(const kf_source *source, TIFF *tiff, karst_heightmap *map);

#endif
