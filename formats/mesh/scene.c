// scene.c: what goes into a GLB file, and where.
#include "mesh/scene.h"

#include <string.h>

#include "mesh/bake.h"
#include "mesh/cover.h"
#include "mesh/model.h"
#include "mesh/palettes.h"
#include "mesh/plants.h"
#include "mesh/water.h"

#define FLOAT_REACH_M 8192 // Up to here a float holds millimetres.
#define BATCH_TRIANGLES 50000

typedef struct scene {
    kf_glb *glb;
    kf_palettes palettes;
    kf_batch part; // Of a batch.
    bool has_water;
    uint32_t water_material;
    double origin[3]; // The same for all tiles of an export, so that shared vertices round alike.
} scene;

static void choose_origin(const kf_mesh_file *file, double origin[3]) {
    const karst_world_info info = kf_world_info(file->snapshot);
    const karst_box region = file->def->region;
    const double low[3] = {fmax(info.bounds.min.x, region.min.x), info.bounds.min.y,
                           fmax(info.bounds.min.z, region.min.z)};
    const double high[3] = {fmin(info.bounds.max.x, region.max.x), info.bounds.max.y,
                            fmin(info.bounds.max.z, region.max.z)};
    for (int axis = 0; axis < 3; axis++) {
        const bool far = fmax(fabs(low[axis]), fabs(high[axis])) > FLOAT_REACH_M;
        origin[axis] = far ? floor((low[axis] + high[axis]) / 2) : 0;
    }
    kf_transform_position(origin, file->def->up, file->def->unit);
}

static karst_result begin(kf_mesh_file *file, karst_error *error) {
    scene *s = file->state = karst_context_allocate(file->context, 1, sizeof *s);
    if (!s) return KF_NO_MEMORY(error);
    *s = (scene){.palettes = {.context = file->context}, .part = {.context = file->context}};
    if (!file->is_model) choose_origin(file, s->origin);

    // Too much room costs a few spaces, and too little the whole work again.
    size_t meshes = 3 * (size_t)(file->expected_triangles / BATCH_TRIANGLES) + 8;
    if (file->def->bake) meshes += 3 * kf_bake_pages(file);
    const size_t room = file->header_room ? file->header_room
                                          : meshes * (KF_GLB_MESH_JSON + strlen(file->def->name)) +
                                                kf_plants_json_bytes(file) +
                                                (file->def->cover ? KF_COVER_JSON : 0);
    return kf_glb_begin(file->context, file->output, room, &s->glb, error);
}

// As a mesh and a node of its own.
static karst_result write_piece(kf_mesh_file *file, kf_glb_primitive piece, const char *name,
                                karst_error *error) {
    const scene *s = file->state;
    kf_glb_node node = {.name = name};
    memcpy(piece.origin, s->origin, sizeof s->origin);
    memcpy(node.translation, s->origin, sizeof s->origin);
    KF_TRY(kf_glb_add_primitive(s->glb, &piece, error));
    node.mesh = kf_glb_end_mesh(s->glb, name ? name : file->def->name);
    kf_glb_add_node(s->glb, &node);
    file->triangles += piece.batch->index_count / 3;
    file->vertices += piece.batch->vertex_count;
    return KARST_OK;
}

static karst_result write_ground(kf_mesh_file *file, const kf_batch *batch, karst_error *error) {
    scene *s = file->state;
    KF_TRY(kf_palettes_choose(&s->palettes, s->glb, batch, error));
    for (uint32_t i = 0; i < s->palettes.count; i++) {
        KF_TRY(kf_palettes_gather(&s->palettes, i, batch, &s->part, error));
        if (!s->part.index_count) continue;
        kf_glb_primitive piece = {.batch = &s->part,
                                  .material = s->palettes.items[i].material,
                                  .attributes = KF_GLB_COLORS | KF_GLB_WEIGHTS};
        memcpy(piece.palette, s->palettes.items[i].ids, sizeof piece.palette);
        KF_TRY(write_piece(file, piece, NULL, error));
    }
    return KARST_OK;
}

// Simplifying comes after baking, so the textures keep the paint of the vertices that it removes.
static karst_result write_page(kf_mesh_file *file, kf_batch *batch,
                               const kf_encoded maps[KF_BAKED_MAPS], karst_error *error) {
    const scene *s = file->state;
    KF_TRY(kf_mesh_file_shape(file, batch, error));
    if (!batch->index_count) return KARST_OK;
    kf_glb_material material = {.name = "ground", .color = {1, 1, 1, 1}, .roughness = 1};
    kf_glb_texture *const textures[KF_BAKED_MAPS] = {&material.color_map, &material.normal_map,
                                                     &material.surface_map};
    for (size_t i = 0; i < KF_BAKED_MAPS; i++)
        KF_TRY(kf_glb_add_texture(s->glb, maps[i].bytes, maps[i].count, false, textures[i], error));
    material.occlusion_map = material.surface_map;
    const kf_glb_primitive piece = {.batch = batch,
                                    .material = kf_glb_add_material(s->glb, &material),
                                    .attributes = KF_GLB_UVS | KF_GLB_TANGENTS};
    return write_piece(file, piece, NULL, error);
}

static karst_result write_baked_ground(kf_mesh_file *file, const kf_batch *batch,
                                       karst_error *error) {
    return kf_bake(file, batch, write_page, error);
}

static karst_result write_water(kf_mesh_file *file, const kf_batch *batch, karst_error *error) {
    KF_TRY(kf_mesh_file_open(file, error));
    scene *s = file->state;
    if (!s->has_water)
        s->water_material = kf_glb_add_material(s->glb, &(kf_glb_material){.name = "water",
                                                                           .color = {1, 1, 1, 0.98},
                                                                           .roughness = 0.08,
                                                                           .double_sided = true});
    s->has_water = true;
    const kf_glb_primitive piece = {
        .batch = batch, .material = s->water_material, .attributes = KF_GLB_COLORS};
    return write_piece(file, piece, "water", error);
}

karst_result kf_scene_water(void *user, kf_mesh_file *file, karst_error *error) {
    (void)user;
    return kf_water_batches(file, write_water, error);
}

karst_result kf_scene_model(void *user, kf_mesh_file *file, karst_error *error) {
    KF_TRY(kf_mesh_file_open(file, error));
    const scene *s = file->state;
    kf_glb_node node = {.name = NULL};
    KF_TRY(kf_model_write(file, s->glb, *(const int32_t *)user, NULL, &node.mesh, error));
    kf_glb_add_node(s->glb, &node);
    return KARST_OK;
}

// Anything besides the ground goes in here, before the file is finished.
static karst_result finish(kf_mesh_file *file, karst_error *error) {
    const scene *s = file->state;
    kf_palettes_describe(&s->palettes, s->glb, file->snapshot);
    if (!file->def->ground_only) KF_TRY(kf_scene_water(NULL, file, error));
    KF_TRY(kf_plants_write(file, s->glb, s->origin, error));
    if (file->def->cover) KF_TRY(kf_cover_write(file, s->glb, s->origin, error));
    return kf_glb_finish(s->glb, file->def->name, &file->header_room, error);
}

static void release(kf_mesh_file *file) {
    scene *s = file->state;
    if (!s) return;
    kf_glb_destroy(s->glb);
    kf_palettes_release(&s->palettes);
    kf_batch_release(&s->part);
    karst_context_free(file->context, s);
}

const kf_mesh_format kf_format_glb = {
    ".glb", 28, KF_GLB_MAX_BYTES, begin, write_ground, finish, release, NULL, false};
const kf_mesh_format kf_format_baked_glb = {
    ".glb", 34, KF_GLB_MAX_BYTES, begin, write_baked_ground, finish, release, kf_bake_bytes, true};
