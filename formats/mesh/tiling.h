// tiling.h: a mesh in square tiles. Each node goes to exactly one, so the tiles are pieces of the
// one mesh and meet as its nodes do.
#ifndef KF_TILING_H
#define KF_TILING_H

#include "mesh/file.h"

// The widest cell that the levels usually give.
double kf_usual_cell_m(const kf_mesh_file *file);

karst_result kf_write_mesh_tiles(kf_mesh_file file, karst_extract_def extract, kf_take_fn *take,
                                 karst_export_report *report, karst_error *error);
karst_result kf_list_mesh_tiles(kf_mesh_file file, karst_extract_def extract,
                                karst_export_tile_fn *list, void *user, karst_error *error);

#endif
