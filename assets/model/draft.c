#include "draft.h"

#define FIRST_CAPACITY 16

// Makes room for one more item. An array's capacity is its count rounded up to a power of two.
static void *grown(ka_draft *draft, void *items, size_t count, size_t item_bytes) {
    const bool is_full = !items || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0);
    if (draft->failed || !is_full) return items;
    void *larger = karst_context_allocate(
        draft->context, count < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * count, item_bytes);
    if (!larger) {
        draft->failed = true;
        return items;
    }
    if (items) memcpy(larger, items, count * item_bytes);
    karst_context_free(draft->context, items);
    return larger;
}

ka_draft *ka_draft_create(karst_context *context) {
    ka_draft *draft = karst_context_allocate(context, 1, sizeof *draft);
    if (draft) *draft = (ka_draft){.context = karst_context_retain(context)};
    return draft;
}

void karst_model_destroy(karst_model *model) {
    if (!model) return;
    ka_draft *draft = (ka_draft *)model;
    karst_context *context = draft->context;
    for (size_t i = 0; i < model->image_count; i++)
        karst_context_free(context, (void *)draft->images[i].rgba);
    void *const owned[] = {draft->positions, draft->normals, draft->uvs,
                           draft->colors,    draft->indices, draft->parts,
                           draft->materials, draft->images,  draft};
    for (size_t i = 0; i < KA_COUNT(owned); i++) karst_context_free(context, owned[i]);
    karst_context_release(context);
}

karst_box ka_draft_bounds(const ka_draft *draft) {
    karst_box box = {{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
    for (size_t i = 0; i < 3 * (size_t)draft->levels[0].triangle_count; i++) {
        const karst_point at = ka_point_of(draft->positions + 3 * (size_t)draft->indices[i]);
        box.min = ka_point(fmin(box.min.x, at.x), fmin(box.min.y, at.y), fmin(box.min.z, at.z));
        box.max = ka_point(fmax(box.max.x, at.x), fmax(box.max.y, at.y), fmax(box.max.z, at.z));
    }
    return box;
}

karst_result ka_draft_finish(ka_draft *draft, karst_result result, karst_model **model,
                             karst_error *error) {
    if (result == KARST_OK && draft->failed) result = KA_NO_MEMORY(error);
    if (result != KARST_OK) {
        karst_model_destroy(&draft->model);
        return result;
    }
    karst_model *made = &draft->model;
    made->bounds = ka_draft_bounds(draft);
    for (size_t i = 0; i < 3 * (size_t)draft->levels[0].triangle_count; i++) {
        const karst_point at = ka_point_of(draft->positions + 3 * (size_t)draft->indices[i]);
        made->radius_m = fmax(made->radius_m, sqrt(at.x * at.x + at.z * at.z));
    }
    made->positions = draft->positions;
    made->normals = draft->normals;
    made->uvs = draft->uvs;
    made->colors = draft->colors;
    made->indices = draft->indices;
    made->parts = draft->parts;
    made->levels = draft->levels;
    made->materials = draft->materials;
    made->images = draft->images;
    *model = made;
    return KARST_OK;
}

void ka_model_scale(karst_model *model, double scale) {
    ka_draft *draft = (ka_draft *)model;
    for (size_t i = 0; i < 3 * model->vertex_count; i++) draft->positions[i] *= (float)scale;
    for (size_t i = 0; i < model->level_count; i++) draft->levels[i].error_m *= (float)scale;
    model->bounds = ka_draft_bounds(draft);
    model->radius_m *= scale;
}

void ka_draft_level(ka_draft *draft, double error_m) {
    draft->levels[draft->model.level_count++] = (karst_model_level){
        .first_part = (uint32_t)draft->model.part_count, .error_m = (float)error_m};
}

static void put3(float *to, karst_point from) {
    to[0] = (float)from.x, to[1] = (float)from.y, to[2] = (float)from.z;
}

static uint8_t byte_of(double share) {
    return (uint8_t)(255.0 * ka_clamp(share, 0.0, 1.0) + 0.5);
}

uint32_t ka_draft_vertex(ka_draft *draft, ka_vertex vertex) {
    const size_t i = draft->model.vertex_count;
    draft->positions = grown(draft, draft->positions, i, 3 * sizeof(float));
    draft->normals = grown(draft, draft->normals, i, 3 * sizeof(float));
    draft->uvs = grown(draft, draft->uvs, i, 2 * sizeof(float));
    draft->colors = grown(draft, draft->colors, i, 4);
    if (draft->failed) return 0;
    put3(draft->positions + 3 * i, vertex.at);
    put3(draft->normals + 3 * i, ka_unit(vertex.normal));
    draft->uvs[2 * i] = (float)vertex.u;
    draft->uvs[2 * i + 1] = (float)vertex.v;
    const uint8_t color[4] = {byte_of(vertex.color.x), byte_of(vertex.color.y),
                              byte_of(vertex.color.z), 255};
    memcpy(draft->colors + 4 * i, color, sizeof color);
    return (uint32_t)draft->model.vertex_count++;
}

void ka_draft_triangle(ka_draft *draft, int32_t material, uint32_t a, uint32_t b, uint32_t c) {
    karst_model *model = &draft->model;
    karst_model_level *level = &draft->levels[model->level_count - 1];
    const bool starts =
        !level->part_count || draft->parts[model->part_count - 1].material != material;
    if (starts) draft->parts = grown(draft, draft->parts, model->part_count, sizeof *draft->parts);
    draft->indices = grown(draft, draft->indices, model->index_count / 3, 3 * sizeof(uint32_t));
    if (draft->failed) return;
    if (starts) {
        draft->parts[model->part_count++] =
            (karst_model_part){(uint32_t)model->index_count, 0, material};
        level->part_count++;
    }
    draft->indices[model->index_count++] = a;
    draft->indices[model->index_count++] = b;
    draft->indices[model->index_count++] = c;
    draft->parts[model->part_count - 1].index_count += 3;
    level->triangle_count++;
}

karst_model_material ka_material_plain(const char *name) {
    karst_model_material material = {.color = {1.0F, 1.0F, 1.0F, 1.0F},
                                     .color_image = -1,
                                     .normal_image = -1,
                                     .roughness = 0.9F,
                                     .surface_image = -1,
                                     .emission_image = -1};
    // A long name is cut between two characters.
    size_t length = strlen(name);
    if (length >= sizeof material.name)
        for (length = sizeof material.name - 1; length && (name[length] & 0xC0) == 0x80;) length--;
    memcpy(material.name, name, length);
    return material;
}

int32_t ka_draft_material(ka_draft *draft, karst_model_material material) {
    draft->materials = grown(draft, draft->materials, draft->model.material_count, sizeof material);
    if (draft->failed) return 0;
    draft->materials[draft->model.material_count] = material;
    return (int32_t)draft->model.material_count++;
}

uint8_t *ka_draft_image(ka_draft *draft, int32_t width, int32_t height) {
    draft->images = grown(draft, draft->images, draft->model.image_count, sizeof *draft->images);
    const size_t pixels = (size_t)width * (size_t)height;
    uint8_t *rgba = draft->failed ? NULL : karst_context_allocate(draft->context, pixels, 4);
    if (!rgba) {
        draft->failed = true;
        return NULL;
    }
    memset(rgba, 0, 4 * pixels);
    draft->images[draft->model.image_count++] = (karst_model_image){width, height, rgba};
    return rgba;
}
