// glb.h: streams a binary glTF file of meshes, images, materials and nodes.
// The JSON comes first in the file but is known last, so room is left for it. If that proves too
// little, finishing says how much is needed and the caller starts again.
#ifndef KF_GLB_H
#define KF_GLB_H

#include "mesh/batch.h"
#include "mesh/json.h"

#define KF_GLB_MAX_BYTES UINT32_MAX
#define KF_GLB_MESH_JSON                                                                           \
    2560 // The most that a mesh, its node, material and images add to the JSON.

typedef struct kf_glb kf_glb;

typedef uint32_t kf_glb_texture; // 0 is none.

typedef struct kf_glb_material {
    const char *name;
    double color[4]; // Linear. It multiplies the vertices' colours; an alpha below 1 blends.
    double roughness, metal, emission[3];
    bool double_sided;
    double alpha_cutoff; // If above 0, what has less alpha is cut out, and nothing blends.
    kf_glb_texture color_map, normal_map, emission_map;
    kf_glb_texture surface_map;   // Roughness in green, and metal in blue.
    kf_glb_texture occlusion_map; // In red.
} kf_glb_material;

// What vertices have besides a position and a normal. Weights and textures exclude each other.
enum { KF_GLB_COLORS = 1, KF_GLB_WEIGHTS = 2, KF_GLB_UVS = 4, KF_GLB_TANGENTS = 8 };

typedef struct kf_glb_primitive {
    const kf_batch *batch; // Not empty.
    double origin[3];      // Taken off the positions before they become floats.
    uint32_t material, attributes;
    uint8_t palette[4]; // The ground's materials that the four weights stand for.
} kf_glb_primitive;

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

// A lack of memory in these shows when the file is finished.
uint32_t kf_glb_add_material(kf_glb *glb, const kf_glb_material *material);
void kf_glb_describe_material(kf_glb *glb, uint32_t material, const char *name, json_t *extras);
void kf_glb_add_node(kf_glb *glb, const kf_glb_node *node);

// `bytes` are those of a PNG or JPEG file.
karst_result kf_glb_add_texture(kf_glb *glb, const uint8_t *bytes, size_t count, bool repeats,
                                kf_glb_texture *texture, karst_error *error);

// A mesh is made of the primitives that were added since the last one ended. It needs at least one.
karst_result kf_glb_add_primitive(kf_glb *glb, const kf_glb_primitive *primitive,
                                  karst_error *error);
uint32_t kf_glb_end_mesh(kf_glb *glb, const char *name);

// Adds `node`, which is not turned or scaled, and shows its mesh at each of `count` instances.
// Their translations are not relative to it, and their rotations and scales must be set.
karst_result kf_glb_add_instances(kf_glb *glb, const kf_glb_node *node,
                                  const kf_glb_node *instances, size_t count, karst_error *error);

// Puts all nodes under one that has `name`. `*more_room` is 0 if the file is whole, and otherwise
// the room that its JSON needs.
karst_result kf_glb_finish(kf_glb *glb, const char *name, size_t *more_room, karst_error *error);

#endif
