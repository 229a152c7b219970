// water.h: the water's surface, as batches for a mesh file.
#ifndef KF_MESH_WATER_H
#define KF_MESH_WATER_H

#include "mesh/file.h"

typedef karst_result kf_batch_fn(kf_mesh_file *file, const kf_batch *batch, karst_error *error);

// Gives `write` the water of the file's region and tile, tinted by depth and in the file's axes.
karst_result kf_water_batches(kf_mesh_file *file, kf_batch_fn *write, karst_error *error);

#endif
