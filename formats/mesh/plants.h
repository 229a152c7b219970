// plants.h: the plants of a GLB file: a simple mesh for each kind, shown once for each plant.
#ifndef KF_MESH_PLANTS_H
#define KF_MESH_PLANTS_H

#include <karst/foliage.h>

#include "mesh/file.h"
#include "mesh/glb.h"

// About how many bytes the plants of the file's region and tile add to its JSON.
size_t kf_plants_json_bytes(const kf_mesh_file *file);

// `origin` is taken off positions before they become floats.
karst_result kf_plants_write(kf_mesh_file *file, kf_glb *glb, const double origin[3],
                             karst_error *error);

// Where a plant stands, in a file's axes and unit.
kf_glb_node kf_plant_node(const karst_plant *plant, const karst_export_def *def);

// Adds a look's triangles, in metres, with its foot at the origin.
karst_result kf_plant_shape(kf_batch *batch, karst_plant_look look, karst_error *error);

#endif
