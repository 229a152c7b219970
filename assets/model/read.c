// read.c: has Assimp read a file, and flattens its scene into one part for each material.
#include "read.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <karst/files.h>
#include <karst/modifiers.h>
#include <stdlib.h>

#include "levels.h"

#define CREASE_DEG 60.0F // A file without normals keeps sharper edges than this.

// A mesh, where one node of the scene puts it.
typedef struct placement {
    const struct aiMesh *mesh;
    struct aiMatrix4x4 matrix;
    size_t order;
} placement;

typedef struct placements {
    placement *items; // NULL while they are counted.
    size_t count, triangles, vertices;
} placements;

static void gather(const struct aiScene *scene, const struct aiNode *node,
                   struct aiMatrix4x4 matrix, placements *list) {
    aiMultiplyMatrix4(&matrix, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = scene->mMeshes[node->mMeshes[i]];
        if (!(mesh->mPrimitiveTypes & aiPrimitiveType_TRIANGLE)) continue;
        if (list->items) list->items[list->count] = (placement){mesh, matrix, list->count};
        list->count++;
        list->triangles += mesh->mNumFaces;
        list->vertices += mesh->mNumVertices;
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        gather(scene, node->mChildren[i], matrix, list);
}

static int by_material(const void *one, const void *other) {
    const placement *a = one, *b = other;
    if (a->mesh->mMaterialIndex != b->mesh->mMaterialIndex)
        return a->mesh->mMaterialIndex < b->mesh->mMaterialIndex ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

// By the matrix of cofactors, which is the inverse's transpose but for a factor, and never fails.
static karst_point turned_normal(const struct aiMatrix4x4 *m, struct aiVector3D n, bool mirrored) {
    const karst_point x = {m->a1, m->b1, m->c1}, y = {m->a2, m->b2, m->c2},
                      z = {m->a3, m->b3, m->c3};
    const karst_point sum =
        ka_along(ka_along(ka_times(ka_cross(y, z), n.x), ka_cross(z, x), n.y), ka_cross(x, y), n.z);
    return ka_times(sum, mirrored ? -1.0 : 1.0);
}

// False if a position is not finite.
static bool add_mesh(const placement *placed, int32_t material, unsigned channel, ka_draft *out) {
    const struct aiMesh *mesh = placed->mesh;
    const bool mirrored = aiMatrix4Determinant(&placed->matrix) < 0.0F; // Its faces turn over.
    const uint32_t first = (uint32_t)out->model.vertex_count;
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        const unsigned *c = mesh->mFaces[i].mIndices;
        if (mesh->mFaces[i].mNumIndices != 3) continue; // A line or a point.
        ka_draft_triangle(out, material, first + c[mirrored ? 2 : 0], first + c[1],
                          first + c[mirrored ? 0 : 2]);
    }
    const struct aiVector3D *uvs =
        mesh->mTextureCoords[channel < AI_MAX_NUMBER_OF_TEXTURECOORDS ? channel : 0];
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        struct aiVector3D at = mesh->mVertices[i];
        aiTransformVecByMatrix4(&at, &placed->matrix);
        ka_vertex vertex = {.at = {at.x, at.y, at.z}, .color = {1.0, 1.0, 1.0}};
        if (!isfinite(ka_length(vertex.at))) return false;
        if (mesh->mNormals)
            vertex.normal = turned_normal(&placed->matrix, mesh->mNormals[i], mirrored);
        if (uvs && isfinite(uvs[i].x + uvs[i].y)) vertex.u = uvs[i].x, vertex.v = 1.0 - uvs[i].y;
        const struct aiColor4D *colors = mesh->mColors[0];
        if (colors) vertex.color = ka_point(colors[i].r, colors[i].g, colors[i].b);
        ka_draft_vertex(out, vertex);
    }
    return true;
}

// `work->images` is NULL for a shape, which gets one plain material.
static karst_result add_meshes(ka_reading *work, placements *list, karst_error *error) {
    ka_draft *draft = work->draft;
    ka_draft_level(draft, 0.0);
    if (work->images)
        qsort(list->items, list->count, sizeof *list->items, by_material);
    else
        ka_draft_material(draft, ka_material_plain("plain"));
    int32_t material = 0;
    unsigned channel = 0;
    for (size_t i = 0; i < list->count && !draft->failed; i++) {
        const unsigned index = list->items[i].mesh->mMaterialIndex;
        if (work->images && (i == 0 || index != list->items[i - 1].mesh->mMaterialIndex))
            material = ka_material_read(work, work->scene->mMaterials[index], &channel);
        if (!add_mesh(&list->items[i], material, channel, draft))
            return KA_FAIL(error, KARST_ERR_DAMAGED, "%s has a vertex that is not finite",
                           work->path);
    }
    if (work->images && !draft->failed) ka_levels_add(draft);
    return KARST_OK;
}

// Only FBX can say so. A newer Assimp has turned the root already.
static bool has_z_up(const struct aiScene *scene) {
    const struct aiMetadata *facts = scene->mMetaData;
    for (unsigned i = 0; facts && i < facts->mNumProperties; i++)
        if (strcmp(facts->mKeys[i].data, "UpAxis") == 0 && facts->mValues[i].mType == AI_INT32)
            return *(const int32_t *)facts->mValues[i].mData == 2 &&
                   scene->mRootNode->mTransformation.b3 == 0.0F;
    return false;
}

static karst_result flatten(ka_reading *work, karst_model_content content, karst_error *error) {
    const struct aiScene *scene = work->scene;
    const struct aiMatrix4x4 y_up = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    const struct aiMatrix4x4 z_up = {1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1};
    const struct aiMatrix4x4 matrix = has_z_up(scene) ? z_up : y_up;
    const bool is_whole = content == KARST_MODEL_WHOLE;
    const size_t most = is_whole ? KARST_MAX_MODEL_TRIANGLES : KARST_MAX_MODIFIER_TRIANGLES;
    placements list = {0};
    gather(scene, scene->mRootNode, matrix, &list);
    if (!list.triangles)
        return KA_FAIL(error, KARST_ERR_DAMAGED, "%s holds no triangles", work->path);
    if (list.triangles > most || list.vertices > 4 * most)
        return KA_FAIL(error, KARST_ERR_LIMIT,
                       "%s is past the limit of %zu triangles and %zu vertices", work->path, most,
                       4 * most);

    karst_context *context = work->draft->context;
    list = (placements){.items = karst_context_allocate(context, list.count, sizeof *list.items)};
    if (is_whole)
        work->images = karst_context_allocate(
            context, KA_MATERIAL_IMAGES * (size_t)scene->mNumMaterials, sizeof *work->images);
    karst_result result = KARST_OK;
    if (list.items && (work->images || !is_whole)) {
        gather(scene, scene->mRootNode, matrix, &list);
        result = add_meshes(work, &list, error);
    } else {
        result = KA_NO_MEMORY(error);
    }
    karst_context_free(context, list.items);
    karst_context_free(context, work->images);
    return result;
}

// Assimp would not say why it cannot open a file, and would try all its other formats on one.
static karst_result check_file(karst_context *context, const char *path, karst_error *error) {
    if (!ka_path_has_extension(path, "obj") && !ka_path_has_extension(path, "stl") &&
        !ka_path_has_extension(path, "fbx") && !ka_path_has_extension(path, "gltf") &&
        !ka_path_has_extension(path, "glb"))
        return karst_error_set(error, KARST_ERR_UNSUPPORTED,
                               "%s: a model must be an OBJ, STL, glTF, GLB or FBX file", path);
    karst_input *input = NULL;
    const karst_result result = karst_input_open(context, path, &input, error);
    if (result != KARST_OK) return result;
    const uint64_t bytes = karst_input_size(input);
    karst_input_close(input);
    if (bytes <= KA_MAX_MODEL_BYTES) return KARST_OK;
    return karst_error_set(error, KARST_ERR_LIMIT, "%s is past the limit of %d MiB for a model",
                           path, (int)(KA_MAX_MODEL_BYTES >> 20));
}

static const struct aiScene *import(const char *path, karst_model_content content,
                                    ka_model_files *files) {
    unsigned steps =
        aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_GlobalScale;
    if (content == KARST_MODEL_WHOLE)
        steps |= aiProcess_GenSmoothNormals | aiProcess_JoinIdenticalVertices |
                 aiProcess_TransformUVCoords;
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyFloat(settings, AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, CREASE_DEG);
    const struct aiScene *scene =
        aiImportFileExWithProperties(path, steps, &files->calls, settings);
    aiReleasePropertyStore(settings);
    return scene;
}

karst_result karst_model_read(karst_context *context, const char *path, karst_model_content content,
                              karst_model **model, karst_error *error) {
    *model = NULL;
    KA_TRY(check_file(context, path, error));
    ka_model_files files;
    ka_model_files_start(&files, context);
    ka_reading work = {.scene = import(path, content, &files), .path = path};
    if (files.starved) {
        aiReleaseImport(work.scene);
        return KA_NO_MEMORY(error);
    }
    if (!work.scene)
        return KA_FAIL(error, KARST_ERR_DAMAGED, "%s cannot be read: %s", path, aiGetErrorString());
    if (content == KARST_MODEL_WHOLE && ka_path_has_extension(files.missing, "mtl"))
        karst_context_note(context, "%s lacks its materials: %s cannot be opened", path,
                           files.missing);
    work.draft = ka_draft_create(context);
    const karst_result result =
        work.draft ? ka_draft_finish(work.draft, flatten(&work, content, error), model, error)
                   : KA_NO_MEMORY(error);
    aiReleaseImport(work.scene);
    return result;
}
