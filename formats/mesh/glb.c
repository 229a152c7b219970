// glb.c: see glb.h. A primitive is one view of interleaved vertices and one of indices.
#include "mesh/glb.h"

#include "bytes.h"

#define MAX_VERTEX_BYTES 64
#define HEAD_BYTES 20 // The file's header and that of the JSON chunk.
#define CHUNK_HEAD_BYTES 8
#define INSTANCING "EXT_mesh_gpu_instancing"

enum {
    UNSIGNED_SHORT = 5123,
    UNSIGNED_INT = 5125,
    FLOAT = 5126,
    VERTEX_TARGET = 34962,
    INDEX_TARGET = 34963,
    LINEAR = 9729,
    LINEAR_MIPMAP_LINEAR = 9987,
    CLAMP_TO_EDGE = 33071,
    REPEAT = 10497
};
enum { NODES, MESHES, ACCESSORS, VIEWS, IMAGES, TEXTURES, SAMPLERS, ARRAY_COUNT };

static const char *const array_keys[ARRAY_COUNT] = {
    "nodes", "meshes", "accessors", "bufferViews", "images", "textures", "samplers"};

struct kf_glb {
    karst_context *context;
    karst_output *output;
    size_t json_room;
    kf_json_list arrays[ARRAY_COUNT];
    json_t *materials;  // A tree, since they are few and may be described late.
    json_t *primitives; // Of the mesh that is being written.
    bool instanced, starved;
    uint16_t linear[256]; // glTF's vertex colours are linear.
};

static uint64_t data_bytes(const kf_glb *glb) {
    return karst_output_size(glb->output) - HEAD_BYTES - glb->json_room - CHUNK_HEAD_BYTES;
}

karst_result kf_glb_begin(karst_context *context, karst_output *output, size_t json_room,
                          kf_glb **glb, karst_error *error) {
    kf_glb *made = *glb = karst_context_allocate(context, 1, sizeof *made);
    if (!made) return KF_NO_MEMORY(error);
    *made = (kf_glb){.context = context, .output = output, .json_room = (json_room + 3) / 4 * 4};
    made->materials = json_array();
    made->primitives = json_array();
    for (size_t i = 0; i < ARRAY_COUNT; i++) made->arrays[i].context = context;
    for (size_t i = 0; i < KF_COUNT(made->linear); i++) {
        const double c = (double)i / 255;
        made->linear[i] =
            (uint16_t)(UINT16_MAX * (c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4)) +
                       0.5);
    }
    for (size_t i = 0; i < HEAD_BYTES + made->json_room + CHUNK_HEAD_BYTES; i += 4)
        KF_TRY(karst_output_write(output, "    ", 4, error));
    return KARST_OK;
}

void kf_glb_destroy(kf_glb *glb) {
    if (!glb) return;
    for (size_t i = 0; i < ARRAY_COUNT; i++) karst_context_free(glb->context, glb->arrays[i].text);
    json_decref(glb->materials);
    json_decref(glb->primitives);
    karst_context_free(glb->context, glb);
}

static json_t *with_texture(json_t *item, const char *key, kf_glb_texture texture) {
    return texture ? kf_json_with(item, key, json_pack("{sI}", "index", (json_int_t)texture - 1))
                   : item;
}

uint32_t kf_glb_add_material(kf_glb *glb, const kf_glb_material *material) {
    json_t *surface =
        json_pack("{sf sf so}", "metallicFactor", material->metal, "roughnessFactor",
                  material->roughness, "baseColorFactor", kf_json_numbers(material->color, 4));
    surface = with_texture(surface, "baseColorTexture", material->color_map);
    surface = with_texture(surface, "metallicRoughnessTexture", material->surface_map);
    json_t *item = json_pack("{so}", "pbrMetallicRoughness", surface);
    item = with_texture(item, "normalTexture", material->normal_map);
    item = with_texture(item, "occlusionTexture", material->occlusion_map);
    item = with_texture(item, "emissiveTexture", material->emission_map);
    if (material->emission[0] + material->emission[1] + material->emission[2] > 0)
        item = kf_json_with(item, "emissiveFactor", kf_json_numbers(material->emission, 3));
    if (material->alpha_cutoff > 0) {
        item = kf_json_with(item, "alphaMode", json_string("MASK"));
        item = kf_json_with(item, "alphaCutoff", json_real(material->alpha_cutoff));
    } else if (material->color[3] < 1) {
        item = kf_json_with(item, "alphaMode", json_string("BLEND"));
    }
    if (material->double_sided) item = kf_json_with(item, "doubleSided", json_true());
    const uint32_t index = (uint32_t)json_array_size(glb->materials);
    glb->starved |= json_array_append_new(glb->materials, kf_json_named(item, material->name)) != 0;
    return index;
}

void kf_glb_describe_material(kf_glb *glb, uint32_t material, const char *name, json_t *extras) {
    json_t *item = json_array_get(glb->materials, material);
    glb->starved |= json_object_set_new(item, "name", kf_json_text(name)) != 0;
    glb->starved |= json_object_set_new(item, "extras", extras) != 0;
}

static json_t *with_unless_zero(json_t *item, const char *key, const double *values, size_t count) {
    size_t zeros = 0;
    while (zeros < count && values[zeros] == 0) zeros++;
    return zeros == count ? item : kf_json_with(item, key, kf_json_numbers(values, count));
}

static json_t *node_of(const kf_glb_node *node) {
    json_t *item = kf_json_named(json_pack("{sI}", "mesh", (json_int_t)node->mesh), node->name);
    item = with_unless_zero(item, "translation", node->translation, 3);
    item = with_unless_zero(item, "rotation", node->rotation, 4);
    return with_unless_zero(item, "scale", (const double[]){node->scale, node->scale, node->scale},
                            3);
}

void kf_glb_add_node(kf_glb *glb, const kf_glb_node *node) {
    kf_json_add(&glb->arrays[NODES], node_of(node));
}

// Describes the `bytes` that will be written next. `target` and `stride` may be 0.
static uint32_t add_view(kf_glb *glb, size_t bytes, int target, int stride) {
    json_t *item = json_pack("{si sI sI}", "buffer", 0, "byteOffset", (json_int_t)data_bytes(glb),
                             "byteLength", (json_int_t)bytes);
    if (target) item = kf_json_with(item, "target", json_integer(target));
    if (stride) item = kf_json_with(item, "byteStride", json_integer(stride));
    return kf_json_add(&glb->arrays[VIEWS], item);
}

static json_t *accessor_of(uint32_t view, int offset, int component, const char *type,
                           size_t count) {
    return json_pack("{sI si si ss sI}", "bufferView", (json_int_t)view, "byteOffset", offset,
                     "componentType", component, "type", type, "count", (json_int_t)count);
}

// Floats, but for colours and weights, which are four 16-bit fractions each.
static int stride_of(uint32_t attributes) {
    return 24 + (attributes & KF_GLB_COLORS ? 8 : 0) + (attributes & KF_GLB_WEIGHTS ? 8 : 0) +
           (attributes & KF_GLB_UVS ? 8 : 0) + (attributes & KF_GLB_TANGENTS ? 16 : 0);
}

static uint8_t *put_floats(uint8_t *at, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) at = kf_put_float(at, values[i]);
    return at;
}

// All that follows the position.
static uint8_t *put_attributes(const kf_glb *glb, const kf_glb_primitive *primitive,
                               const kf_vertex *vertex, uint8_t *at) {
    at = put_floats(at, vertex->normal, 3);
    if (primitive->attributes & KF_GLB_COLORS) {
        for (int c = 0; c < 3; c++) at = kf_put16(at, glb->linear[vertex->color[c]]);
        at = kf_put16(at, (uint16_t)(vertex->color[3] * 257));
    }
    if (primitive->attributes & KF_GLB_WEIGHTS) {
        uint8_t weights[4];
        kf_mix_spread(&vertex->mix, primitive->palette, weights);
        for (int k = 0; k < 4; k++) at = kf_put16(at, (uint16_t)(weights[k] * 257));
    }
    if (primitive->attributes & KF_GLB_UVS) at = put_floats(at, vertex->uv, 2);
    return primitive->attributes & KF_GLB_TANGENTS ? put_floats(at, vertex->tangent, 4) : at;
}

static karst_result write_vertices(kf_glb *glb, const kf_glb_primitive *primitive, double min[3],
                                   double max[3], karst_error *error) {
    const kf_batch *batch = primitive->batch;
    for (const kf_vertex *vertex = batch->vertices; vertex < batch->vertices + batch->vertex_count;
         vertex++) {
        uint8_t bytes[MAX_VERTEX_BYTES], *at = bytes;
        for (int axis = 0; axis < 3; axis++) {
            const float local = (float)(vertex->position[axis] - primitive->origin[axis]);
            min[axis] = local < min[axis] ? local : min[axis];
            max[axis] = local > max[axis] ? local : max[axis];
            at = kf_put_float(at, local);
        }
        at = put_attributes(glb, primitive, vertex, at);
        KF_TRY(karst_output_write(glb->output, bytes, (size_t)(at - bytes), error));
    }
    return KARST_OK;
}

// Adds an accessor for each attribute of the vertices in `view`, and gives them by name.
static json_t *describe_vertices(kf_glb *glb, const kf_glb_primitive *primitive, uint32_t view,
                                 const double min[3], const double max[3]) {
    // Engines drop attributes of a file's own naming, so two sets of texture coordinates show the
    // bytes of the weights again.
    static const struct {
        const char *name, *type;
        uint32_t flag;
        int component, step;
    } rows[] = {{"NORMAL", "VEC3", 0, FLOAT, 12},
                {"COLOR_0", "VEC4", KF_GLB_COLORS, UNSIGNED_SHORT, 8},
                {"_WEIGHTS", "VEC4", KF_GLB_WEIGHTS, UNSIGNED_SHORT, 0},
                {"TEXCOORD_0", "VEC2", KF_GLB_WEIGHTS, UNSIGNED_SHORT, 4},
                {"TEXCOORD_1", "VEC2", KF_GLB_WEIGHTS, UNSIGNED_SHORT, 4},
                {"TEXCOORD_0", "VEC2", KF_GLB_UVS, FLOAT, 8},
                {"TANGENT", "VEC4", KF_GLB_TANGENTS, FLOAT, 16}};
    kf_json_list *accessors = &glb->arrays[ACCESSORS];
    const size_t count = primitive->batch->vertex_count;
    json_t *item = accessor_of(view, 0, FLOAT, "VEC3", count);
    item = kf_json_with(kf_json_with(item, "min", kf_json_numbers(min, 3)), "max",
                        kf_json_numbers(max, 3));
    json_t *named = json_pack("{sI}", "POSITION", (json_int_t)kf_json_add(accessors, item));
    int offset = 12;
    for (size_t i = 0; i < KF_COUNT(rows); i++) {
        if (rows[i].flag & ~primitive->attributes) continue;
        item = accessor_of(view, offset, rows[i].component, rows[i].type, count);
        if (rows[i].component != FLOAT) item = kf_json_with(item, "normalized", json_true());
        named = kf_json_with(named, rows[i].name, json_integer(kf_json_add(accessors, item)));
        offset += rows[i].step;
    }
    return named;
}

static karst_result write_indices(kf_glb *glb, const kf_batch *mesh, karst_error *error) {
    const size_t width = mesh->vertex_count <= KF_BATCH_VERTICES ? 2 : 4,
                 bytes = mesh->index_count * width;
    kf_json_add(&glb->arrays[ACCESSORS], accessor_of(add_view(glb, bytes, INDEX_TARGET, 0), 0,
                                                     width == 2 ? UNSIGNED_SHORT : UNSIGNED_INT,
                                                     "SCALAR", mesh->index_count));
    for (size_t i = 0; i < mesh->index_count;) {
        uint8_t buffer[1024], *at = buffer;
        for (; i < mesh->index_count && at < buffer + sizeof buffer; i++)
            at = width == 2 ? kf_put16(at, (uint16_t)mesh->indices[i])
                            : kf_put32(at, mesh->indices[i]);
        KF_TRY(karst_output_write(glb->output, buffer, (size_t)(at - buffer), error));
    }
    return karst_output_write(glb->output, "\0\0", bytes % 4, error);
}

static karst_result check_room(const kf_glb *glb, uint64_t bytes, karst_error *error) {
    if (karst_output_size(glb->output) + bytes <= KF_GLB_MAX_BYTES) return KARST_OK;
    return KF_FAIL(error, KARST_ERR_LIMIT,
                   "a GLB file cannot pass 4 GiB; use `tile`, `region` or a coarser `level`");
}

karst_result kf_glb_add_instances(kf_glb *glb, const kf_glb_node *node,
                                  const kf_glb_node *instances, size_t count, karst_error *error) {
    enum { TRANSLATION, ROTATION, SCALE };
    KF_TRY(check_room(glb, (uint64_t)count * 10 * sizeof(float), error));
    const json_int_t first = glb->arrays[ACCESSORS].count;
    for (int part = TRANSLATION; part <= SCALE; part++) {
        const size_t width = part == ROTATION ? 4 : 3;
        kf_json_add(&glb->arrays[ACCESSORS],
                    accessor_of(add_view(glb, count * width * sizeof(float), 0, 0), 0, FLOAT,
                                part == ROTATION ? "VEC4" : "VEC3", count));
        for (const kf_glb_node *one = instances; one < instances + count; one++) {
            uint8_t bytes[4 * sizeof(float)], *at = bytes;
            for (size_t i = 0; i < width; i++)
                at = kf_put_float(at, (float)(part == TRANSLATION
                                                  ? one->translation[i] - node->translation[i]
                                              : part == ROTATION ? one->rotation[i]
                                                                 : one->scale));
            KF_TRY(karst_output_write(glb->output, bytes, (size_t)(at - bytes), error));
        }
    }
    json_t *extensions = json_pack("{s{s{sI sI sI}}}", INSTANCING, "attributes", "TRANSLATION",
                                   first, "ROTATION", first + 1, "SCALE", first + 2);
    kf_json_add(&glb->arrays[NODES], kf_json_with(node_of(node), "extensions", extensions));
    glb->instanced = true;
    return KARST_OK;
}

karst_result kf_glb_add_texture(kf_glb *glb, const uint8_t *bytes, size_t count, bool repeats,
                                kf_glb_texture *texture, karst_error *error) {
    KF_TRY(check_room(glb, count + 3, error));
    for (int i = (int)glb->arrays[SAMPLERS].count; i < 2; i++) {
        const int wrap = i ? REPEAT : CLAMP_TO_EDGE;
        kf_json_add(&glb->arrays[SAMPLERS],
                    json_pack("{si si si si}", "magFilter", LINEAR, "minFilter",
                              LINEAR_MIPMAP_LINEAR, "wrapS", wrap, "wrapT", wrap));
    }
    const json_int_t view = add_view(glb, count, 0, 0);
    const json_int_t image =
        kf_json_add(&glb->arrays[IMAGES], json_pack("{sI ss}", "bufferView", view, "mimeType",
                                                    bytes[0] == 0xff ? "image/jpeg" : "image/png"));
    *texture = 1 + kf_json_add(&glb->arrays[TEXTURES],
                               json_pack("{sI si}", "source", image, "sampler", (int)repeats));
    KF_TRY(karst_output_write(glb->output, bytes, count, error));
    return karst_output_write(glb->output, "\0\0\0", (4 - count % 4) % 4, error);
}

karst_result kf_glb_add_primitive(kf_glb *glb, const kf_glb_primitive *primitive,
                                  karst_error *error) {
    const kf_batch *batch = primitive->batch;
    const int stride = stride_of(primitive->attributes);
    const size_t bytes = batch->vertex_count * (size_t)stride;
    KF_TRY(check_room(glb, bytes + (uint64_t)batch->index_count * 4, error));
    const uint32_t view = add_view(glb, bytes, VERTEX_TARGET, stride);
    double min[3] = {HUGE_VAL, HUGE_VAL, HUGE_VAL}, max[3] = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    KF_TRY(write_vertices(glb, primitive, min, max, error));
    const json_int_t indices = glb->arrays[ACCESSORS].count;
    KF_TRY(write_indices(glb, batch, error));
    json_t *item =
        json_pack("{so sI sI}", "attributes", describe_vertices(glb, primitive, view, min, max),
                  "indices", indices, "material", (json_int_t)primitive->material);
    glb->starved |= json_array_append_new(glb->primitives, item) != 0;
    return KARST_OK;
}

uint32_t kf_glb_end_mesh(kf_glb *glb, const char *name) {
    json_t *item = json_pack("{so}", "primitives", glb->primitives);
    glb->primitives = json_array();
    return kf_json_add(&glb->arrays[MESHES], kf_json_named(item, name));
}

static void assemble(kf_glb *glb, const char *name, kf_json_list *json) {
    json_t *children = json_array();
    for (uint32_t i = 0; i < glb->arrays[NODES].count; i++)
        json->starved |= json_array_append_new(children, json_integer(i)) != 0;
    const json_int_t root = kf_json_add(
        &glb->arrays[NODES], kf_json_named(json_pack("{so}", "children", children), name));
    json_t *head = json_pack("{s{ss ss} si s[{s[I]}] s[{sI}]}", "asset", "version", "2.0",
                             "generator", "karst", "scene", 0, "scenes", "nodes", root, "buffers",
                             "byteLength", (json_int_t)data_bytes(glb));
    if (json_array_size(glb->materials))
        head = kf_json_with(head, "materials", json_incref(glb->materials));
    json->starved |= glb->starved;
    // Required, since an importer that passed over it would show one plant of each kind.
    if (glb->instanced) {
        head = kf_json_with(head, "extensionsUsed", json_pack("[s]", INSTANCING));
        head = kf_json_with(head, "extensionsRequired", json_pack("[s]", INSTANCING));
    }
    kf_json_join(json, head, array_keys, glb->arrays, ARRAY_COUNT);
}

static karst_result write_head(const kf_glb *glb, const kf_json_list *json, karst_error *error) {
    enum { MAGIC = 0x46546c67, VERSION = 2, JSON_CHUNK = 0x4e4f534a, DATA_CHUNK = 0x4e4942 };
    uint8_t head[HEAD_BYTES];
    uint8_t *at = kf_put32(kf_put32(kf_put32(head, MAGIC), VERSION),
                           (uint32_t)karst_output_size(glb->output));
    kf_put32(kf_put32(at, (uint32_t)glb->json_room), JSON_CHUNK);
    KF_TRY(karst_output_patch(glb->output, 0, head, HEAD_BYTES, error));
    KF_TRY(karst_output_patch(glb->output, HEAD_BYTES, json->text, json->length, error));
    kf_put32(kf_put32(head, (uint32_t)data_bytes(glb)), DATA_CHUNK);
    return karst_output_patch(glb->output, HEAD_BYTES + glb->json_room, head, CHUNK_HEAD_BYTES,
                              error);
}

karst_result kf_glb_finish(kf_glb *glb, const char *name, size_t *more_room, karst_error *error) {
    kf_json_list json = {.context = glb->context};
    assemble(glb, name, &json);
    *more_room = json.length > glb->json_room ? json.length : 0;
    karst_result result = json.starved ? KF_NO_MEMORY(error) : KARST_OK;
    if (result == KARST_OK && !*more_room) result = write_head(glb, &json, error);
    karst_context_free(glb->context, json.text);
    return result;
}
