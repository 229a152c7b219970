// model.c: see model.h.
#include "mesh/model.h"

#include "write/encode.h"

#define LEAF_THICKNESS_M 0.002

typedef struct writing {
    const kf_mesh_file *file;
    kf_glb *glb;
    const karst_model *model;
    kf_glb_texture *textures; // By image, once it is written.
    uint32_t *triangles;      // Each number in turn, with enough for backs.
    kf_batch whole, part, many;
    const kf_copies *copies;
} writing;

static karst_result texture_of(const writing *w, int32_t index, kf_glb_texture *texture,
                               karst_error *error) {
    if (index < 0) return KARST_OK;
    karst_result result = KARST_OK;
    if (!w->textures[index]) {
        const karst_model_image *image = &w->model->images[index];
        kf_encoded png = {0};
        if (!kf_encode_png(image->rgba, image->width, image->height, &png))
            return KF_NO_MEMORY(error);
        result = kf_glb_add_texture(w->glb, png.bytes, png.count, true, &w->textures[index], error);
        kf_encoded_release(&png);
    }
    *texture = w->textures[index];
    return result;
}

static double fraction(float value) {
    return fmin(fmax(value, 0), 1);
}

// A viewer turns the normal over on the back of a two-sided face, which blackens leaves whose
// normals are their crown's. So each gets a back of its own, a little behind it for ray tracers.
static karst_result add_backs(writing *w, const uint32_t *triangles, size_t count,
                              karst_error *error) {
    kf_batch *part = &w->part;
    const size_t fronts = part->vertex_count;
    KF_TRY(kf_batch_gather(part, &w->whole, triangles, count, error));
    double thickness[3] = {LEAF_THICKNESS_M, 0, 0};
    kf_transform_position(thickness, KARST_UP_Y, w->file->def->unit);
    for (uint32_t *back = part->indices + 3 * count; back < part->indices + 6 * count; back += 3) {
        const double *a = part->vertices[back[0] - fronts].position,
                     *b = part->vertices[back[1] - fronts].position,
                     *c = part->vertices[back[2] - fronts].position;
        double normal[3], square = 0;
        for (size_t k = 0; k < 3; k++) {
            const size_t u = (k + 1) % 3, v = (k + 2) % 3;
            normal[k] = (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
            square += normal[k] * normal[k];
        }
        for (size_t i = 0; square > 0 && i < 9; i++)
            part->vertices[back[i / 3]].position[i % 3] =
                part->vertices[back[i / 3] - fronts].position[i % 3] -
                thickness[0] * normal[i % 3] / sqrt(square);
        const uint32_t second = back[1];
        back[1] = back[2];
        back[2] = second;
    }
    return KARST_OK;
}

// By a unit quaternion.
static void turn(const double q[4], double v[3]) {
    double twice[3];
    for (size_t k = 0; k < 3; k++)
        twice[k] = 2 * (q[(k + 1) % 3] * v[(k + 2) % 3] - q[(k + 2) % 3] * v[(k + 1) % 3]);
    for (size_t k = 0; k < 3; k++)
        v[k] += q[3] * twice[k] + q[(k + 1) % 3] * twice[(k + 2) % 3] -
                q[(k + 2) % 3] * twice[(k + 1) % 3];
}

static void turn_direction(const double q[4], float direction[3]) {
    double v[3] = {direction[0], direction[1], direction[2]};
    turn(q, v);
    for (size_t k = 0; k < 3; k++) direction[k] = (float)v[k];
}

static karst_result write_copies(writing *w, kf_glb_primitive primitive, karst_error *error) {
    primitive.batch = &w->many;
    memcpy(primitive.origin, w->copies->origin, sizeof primitive.origin);
    for (size_t i = 0; i < w->copies->count; i++) {
        const kf_glb_node *node = &w->copies->nodes[i];
        const size_t first = w->many.vertex_count;
        KF_TRY(kf_batch_gather(&w->many, &w->part, w->triangles, w->part.index_count / 3, error));
        for (kf_vertex *vertex = w->many.vertices + first;
             vertex < w->many.vertices + w->many.vertex_count; vertex++) {
            turn(node->rotation, vertex->position);
            turn_direction(node->rotation, vertex->normal);
            turn_direction(node->rotation, vertex->tangent);
            for (size_t k = 0; k < 3; k++)
                vertex->position[k] = node->translation[k] + node->scale * vertex->position[k];
        }
        if (i + 1 < w->copies->count &&
            w->many.vertex_count + w->part.vertex_count <= KF_BATCH_VERTICES)
            continue;
        KF_TRY(kf_glb_add_primitive(w->glb, &primitive, error));
        kf_batch_clear(&w->many);
    }
    return KARST_OK;
}

static karst_result write_part(writing *w, const karst_model_part *part, karst_error *error) {
    const karst_model_material *from = &w->model->materials[part->material];
    kf_glb_material material = {
        .name = from->name,
        .color = {fraction(from->color[0]), fraction(from->color[1]), fraction(from->color[2]),
                  from->alpha_cutoff > 0 ? fraction(from->color[3]) : 1},
        .roughness = fraction(from->roughness),
        .metal = fraction(from->metal),
        .emission = {fraction(from->emission[0]), fraction(from->emission[1]),
                     fraction(from->emission[2])},
        .double_sided = from->two_sided && !from->leafy,
        .alpha_cutoff = from->alpha_cutoff};
    KF_TRY(texture_of(w, from->color_image, &material.color_map, error));
    KF_TRY(texture_of(w, from->normal_image, &material.normal_map, error));
    KF_TRY(texture_of(w, from->surface_image, &material.surface_map, error));
    KF_TRY(texture_of(w, from->emission_image, &material.emission_map, error));

    kf_batch_clear(&w->part);
    KF_TRY(kf_batch_gather(&w->part, &w->whole, w->triangles + part->first_index / 3,
                           part->index_count / 3, error));
    if (from->leafy)
        KF_TRY(add_backs(w, w->triangles + part->first_index / 3, part->index_count / 3, error));
    const kf_glb_primitive primitive = {.batch = &w->part,
                                        .material = kf_glb_add_material(w->glb, &material),
                                        .attributes = KF_GLB_COLORS | KF_GLB_UVS |
                                                      (material.normal_map ? KF_GLB_TANGENTS : 0U)};
    return w->copies ? write_copies(w, primitive, error)
                     : kf_glb_add_primitive(w->glb, &primitive, error);
}

// Lengyel's method: each triangle adds the direction in which u grows, and votes on the handedness.
static void find_tangents(kf_batch *batch) {
    for (const uint32_t *at = batch->indices; at < batch->indices + batch->index_count; at += 3) {
        const kf_vertex *a = &batch->vertices[at[0]], *b = &batch->vertices[at[1]],
                        *c = &batch->vertices[at[2]];
        const float to_b = b->uv[1] - a->uv[1], to_c = c->uv[1] - a->uv[1];
        const float area = (b->uv[0] - a->uv[0]) * to_c - (c->uv[0] - a->uv[0]) * to_b;
        for (int k = 0; k < 3; k++) {
            float *tangent = batch->vertices[at[k]].tangent;
            for (int axis = 0; axis < 3; axis++)
                tangent[axis] += (float)((b->position[axis] - a->position[axis]) * to_c -
                                         (c->position[axis] - a->position[axis]) * to_b) *
                                 (area < 0 ? -1.0F : 1.0F);
            tangent[3] -= area; // v runs down.
        }
    }
    for (kf_vertex *vertex = batch->vertices; vertex < batch->vertices + batch->vertex_count;
         vertex++) {
        kf_square_tangent(vertex->normal, vertex->tangent);
        vertex->tangent[3] = vertex->tangent[3] < 0 ? -1 : 1;
    }
}

static void copy_mesh(const writing *w) {
    const karst_model *model = w->model;
    for (size_t i = 0; i < w->whole.vertex_count; i++) {
        kf_vertex *vertex = &w->whole.vertices[i];
        *vertex = (kf_vertex){.uv = {model->uvs[2 * i], model->uvs[2 * i + 1]}};
        for (size_t k = 0; k < 3; k++) {
            vertex->position[k] = model->positions[3 * i + k];
            vertex->normal[k] = model->normals[3 * i + k];
            vertex->color[k] = kf_to_srgb(model->colors[4 * i + k] / 255.0);
        }
        vertex->color[3] = model->colors[4 * i + 3];
    }
    memcpy(w->whole.indices, model->indices, w->whole.index_count * sizeof *model->indices);
    for (uint32_t i = 0; i < 2 * w->whole.index_count / 3; i++) w->triangles[i] = i;
}

static karst_result write_parts(writing *w, karst_error *error) {
    if (!w->textures || !w->triangles || !w->whole.vertices || !w->whole.indices)
        return KF_NO_MEMORY(error);
    memset(w->textures, 0, w->model->image_count * sizeof *w->textures);
    copy_mesh(w);
    find_tangents(&w->whole);
    kf_batch_transform(&w->whole, w->file->def->up, w->file->def->unit);
    const karst_model_level *finest = w->model->levels;
    for (uint32_t i = finest->first_part; i < finest->first_part + finest->part_count; i++)
        if (w->model->parts[i].index_count) KF_TRY(write_part(w, &w->model->parts[i], error));
    return KARST_OK;
}

karst_result kf_model_write(const kf_mesh_file *file, kf_glb *glb, int32_t kind,
                            const kf_copies *copies, uint32_t *mesh, karst_error *error) {
    karst_context *context = file->context;
    const karst_model *model;
    KF_TRY(kf_art_model(file->art, kind, &model, error));
    const size_t triangles = model->levels->triangle_count;
    writing w = {
        file,
        glb,
        model,
        karst_context_allocate(context, model->image_count + 1, sizeof *w.textures),
        karst_context_allocate(context, 2 * triangles, sizeof *w.triangles),
        {.context = context,
         .vertices = karst_context_allocate(context, model->vertex_count, sizeof(kf_vertex)),
         .indices = karst_context_allocate(context, 3 * triangles, sizeof(uint32_t)),
         .vertex_count = model->vertex_count,
         .index_count = 3 * triangles},
        {.context = context},
        {.context = context},
        copies};
    const karst_result result = write_parts(&w, error);
    kf_batch_release(&w.many);
    kf_batch_release(&w.part);
    kf_batch_release(&w.whole);
    karst_context_free(context, w.triangles);
    karst_context_free(context, w.textures);

    *mesh = kf_glb_end_mesh(glb, kf_plant_kind(file->snapshot, kind).name);
    return result;
}
