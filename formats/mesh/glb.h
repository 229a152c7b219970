// glb.h: streams a binary glTF file of meshes, materials and nodes.
// The JSON comes first in the file but is known last, so room is left for it. If that proves too
// little, finishing says how much is needed and the caller starts again.
#ifndef KF_GLB_H
#define KF_GLB_H

#include "mesh/batch.h"

#define KF_GLB_MAX_BYTES UINT32_MAX
#define KF_GLB_MESH_JSON 1024 // About what a mesh and its node add to the JSON.

typedef struct kf_glb kf_glb;

typedef struct kf_glb_material {
    const char *name;
    double color[4]; // Linear. It multiplies the vertices' colours; an alpha below 1 blends.
    double roughness;
    bool double_sided;
} kf_glb_material;

typedef struct kf_glb_mesh {
    const char *name;
    const kf_vertex *vertices;
    const uint32_t *indices;
    size_t vertex_count, index_count; // Neither may be 0.
    double origin[3];                 // Taken off the positions before they become floats.
    uint32_t material;
} kf_glb_mesh;

// Any number of nodes may show one mesh.
typedef struct kf_glb_node {
    const char *name; // May be NULL.
    uint32_t mesh;
    double translation[3];
    double rotation[4]; // A unit quaternion x, y, z, w, or all zeros for none.
    double scale;       // 0 is 1.
} kf_glb_node;

// `output` is borrowed and must be empty. Destroy `*glb` also after a failure.
karst_result kf_glb_begin(karst_context *context, karst_output *output, size_t json_room,
                          kf_glb **glb, karst_error *error);
void kf_glb_destroy(kf_glb *glb); // Accepts NULL.

// A lack of memory in these two shows when the file is finished.
uint32_t kf_glb_add_material(kf_glb *glb, const kf_glb_material *material);
void kf_glb_add_node(kf_glb *glb, const kf_glb_node *node);

karst_result kf_glb_add_mesh(kf_glb *glb, const kf_glb_mesh *mesh, uint32_t *index,
                             karst_error *error);

// Adds `node`, which is not turned or scaled, and shows its mesh at each of `count` instances.
// Their translations are not relative to it, and their rotations and scales must be set.
karst_result kf_glb_add_instances(kf_glb *glb, const kf_glb_node *node,
                                  const kf_glb_node *instances, size_t count, karst_error *error);

// Puts all nodes under one that has `name`. `*more_room` is 0 if the file is whole, and otherwise
// the room that its JSON needs.
karst_result kf_glb_finish(kf_glb *glb, const char *name, size_t *more_room, karst_error *error);

#endif
