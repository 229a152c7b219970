// scene.c: what goes into a GLB file, and where.
#include <string.h>

#include "mesh/file.h"
#include "mesh/glb.h"
#include "mesh/plants.h"
#include "mesh/water.h"

#define FLOAT_REACH_M 8192 // Up to here a float holds millimetres.
#define BATCH_TRIANGLES 50000

typedef struct scene {
    kf_glb *glb;
    uint32_t ground_material, water_material; // The second is 0 until there is water.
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
    *s = (scene){0};
    choose_origin(file, s->origin);
    const size_t meshes = (size_t)(file->expected_triangles / BATCH_TRIANGLES) + 6;
    const size_t room = file->header_room ? file->header_room
                                          : meshes * (KF_GLB_MESH_JSON + strlen(file->def->name)) +
                                                kf_plants_json_bytes(file);
    KF_TRY(kf_glb_begin(file->context, file->output, room, &s->glb, error));
    s->ground_material =
        kf_glb_add_material(s->glb, &(kf_glb_material){"ground", {1, 1, 1, 1}, 0.95, false});
    return KARST_OK;
}

static karst_result write_batch(kf_mesh_file *file, const kf_batch *batch, const char *name,
                                uint32_t material, karst_error *error) {
    const scene *s = file->state;
    kf_glb_mesh mesh = {name ? name : file->def->name,
                        batch->vertices,
                        batch->indices,
                        batch->vertex_count,
                        batch->index_count,
                        {0},
                        material};
    kf_glb_node node = {.name = name};
    memcpy(mesh.origin, s->origin, sizeof s->origin);
    memcpy(node.translation, s->origin, sizeof s->origin);
    KF_TRY(kf_glb_add_mesh(s->glb, &mesh, &node.mesh, error));
    kf_glb_add_node(s->glb, &node);
    file->triangles += batch->index_count / 3;
    file->vertices += batch->vertex_count;
    return KARST_OK;
}

static karst_result write_ground(kf_mesh_file *file, const kf_batch *batch, karst_error *error) {
    return write_batch(file, batch, NULL, ((const scene *)file->state)->ground_material, error);
}

static karst_result write_water(kf_mesh_file *file, const kf_batch *batch, karst_error *error) {
    scene *s = file->state;
    if (!s->water_material)
        s->water_material =
            kf_glb_add_material(s->glb, &(kf_glb_material){"water", {1, 1, 1, 0.98}, 0.08, true});
    return write_batch(file, batch, "water", s->water_material, error);
}

// Anything besides the ground goes in here, before the file is finished.
static karst_result finish(kf_mesh_file *file, karst_error *error) {
    const scene *s = file->state;
    if (!file->def->ground_only) KF_TRY(kf_water_batches(file, write_water, error));
    KF_TRY(kf_plants_write(file, s->glb, s->origin, error));
    return kf_glb_finish(s->glb, file->def->name, &file->header_room, error);
}

static void release(kf_mesh_file *file) {
    if (file->state) kf_glb_destroy(((scene *)file->state)->glb);
    karst_context_free(file->context, file->state);
}

const kf_mesh_format kf_format_glb = {".glb",       24,     KF_GLB_MAX_BYTES, begin,
                                      write_ground, finish, release};
