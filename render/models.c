// models.c: keeps each model that is in use once, with its buffers and textures.
#include <stdio.h>

#include "flora.h"

static GLuint one_texel(const uint8_t rgba[4]) {
    const GLuint texture = kr_gl_texture(KR_UNIT_PLANT, GL_TEXTURE_2D, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
    return texture;
}

karst_result kr_flora_need(karst_renderer *renderer, karst_error *error) {
    if (renderer->flora) return KARST_OK;
    kr_flora *flora = karst_context_allocate(renderer->context, 1, sizeof *flora);
    if (!flora) return KR_NO_MEMORY(error);
    memset(flora, 0, sizeof *flora);
    glGenBuffers(1, &flora->stream);
    glGenVertexArrays(1, &flora->sprite_layout);
    kr_gl_plain_transfers();
    flora->white = one_texel((const uint8_t[]){255, 255, 255, 255});
    flora->flat = one_texel((const uint8_t[]){128, 128, 255, 255});
    renderer->flora = flora;
    return KARST_OK;
}

static void free_model(karst_context *context, kr_model *model) {
    if (model->images) glDeleteTextures((GLsizei)model->source->image_count, model->images);
    glDeleteTextures(KR_COUNT(model->impostor), model->impostor);
    glDeleteVertexArrays(1, &model->layout);
    glDeleteBuffers(1, &model->vertices);
    glDeleteBuffers(1, &model->indices);
    for (size_t i = 0; i < KR_BINS; i++) karst_context_free(context, model->bins[i].items);
    karst_model_destroy(model->source);
    karst_context_free(context, model->images);
    karst_context_free(context, model);
}

static bool serves(const kr_model *model, const karst_plant_kind *kind) {
    if (model->is_stale || strcmp(model->kind.model, kind->model) != 0) return false;
    if (kind->model[0] && model->kind.model_scale != kind->model_scale) return false;
    return !model->source->built_in || model->kind.look == kind->look;
}

// A kind's file is not read again each time that one of its plants comes into view.
static void mark_named(const kr_flora *flora, const karst_snapshot *snapshot) {
    karst_plant_kind kind = karst_plant_kind_default();
    for (int32_t id = 1; snapshot && id <= 255; id++) {
        if (!karst_snapshot_plant_kind(snapshot, id, &kind)) continue;
        for (kr_model *model = flora->models; model; model = model->next)
            model->is_used |= serves(model, &kind);
    }
}

void kr_models_sweep(karst_renderer *renderer) {
    // Built-in models are few, and would only be generated again.
    for (kr_model *model = renderer->flora->models; model; model = model->next)
        model->is_used = !model->kind.model[0];
    mark_named(renderer->flora, kr_plots_snapshot(renderer->flora->plots));
    kr_cover_mark_models(renderer->flora->cover);
    const kr_item *item;
    for (size_t i = 0; (item = kr_flora_item(renderer, i)); i++)
        for (size_t k = 0; item->stands && k < item->run_count; k++)
            item->stands[k].model->is_used = true;
    renderer->flora->has_new_model = false;
    for (kr_model **link = &renderer->flora->models; *link;) {
        kr_model *model = *link;
        if (model->is_used) {
            link = &model->next;
        } else {
            *link = model->next;
            free_model(renderer->context, model);
        }
    }
}

void karst_renderer_reload_models(karst_renderer *renderer) {
    if (!renderer->flora) return;
    for (kr_model *model = renderer->flora->models; model; model = model->next)
        model->is_stale = model->kind.model[0] != 0;
    kr_plots_forget(renderer->flora->plots);
    kr_cover_forget(renderer);
    kr_models_sweep(renderer);
}

karst_result kr_flora_set_folder(karst_renderer *renderer, const char *folder, karst_error *error) {
    KR_TRY(kr_flora_need(renderer, error));
    kr_flora *flora = renderer->flora;
    if (!folder) folder = "";
    if (strlen(folder) >= sizeof flora->folder)
        return KR_FAIL(error, KARST_ERR_LIMIT, "the folder's path is too long");
    if (strcmp(folder, flora->folder) == 0) return KARST_OK;
    memcpy(flora->folder, folder, strlen(folder) + 1);
    karst_renderer_reload_models(renderer);
    return KARST_OK;
}

void kr_flora_destroy(karst_renderer *renderer) {
    kr_flora *flora = renderer->flora;
    if (!flora) return;
    kr_plots_destroy(renderer);
    kr_cover_destroy(renderer);
    for (kr_model *model = flora->models, *next; model; model = next) {
        next = model->next;
        free_model(renderer->context, model);
    }
    glDeleteBuffers(1, &flora->stream);
    glDeleteVertexArrays(1, &flora->sprite_layout);
    glDeleteTextures(1, &flora->white);
    glDeleteTextures(1, &flora->flat);
    karst_context_free(renderer->context, flora);
}

karst_result kr_model_for(karst_renderer *renderer, const karst_plant_kind *kind, kr_model **model,
                          karst_error *error) {
    KR_TRY(kr_flora_need(renderer, error));
    kr_model **link = &renderer->flora->models;
    while (*link && !serves(*link, kind)) link = &(*link)->next;
    *model = *link;
    if (*model) return KARST_OK;

    karst_model *source = NULL;
    KR_TRY(karst_model_for_kind(renderer->context, kind, renderer->flora->folder, &source, error));
    kr_model *made = karst_context_allocate(renderer->context, 1, sizeof *made);
    if (!made) {
        karst_model_destroy(source);
        return KR_NO_MEMORY(error);
    }
    const double half = 0.5 * (source->bounds.max.y - source->bounds.min.y);
    *made = (kr_model){.kind = *kind,
                       .source = source,
                       .middle_m = source->bounds.min.y + half,
                       .half_height_m = half,
                       .size_m = 2.0 * fmax(half, source->radius_m),
                       .reach_m = hypot(half, source->radius_m)};
    for (size_t i = 0; i < source->material_count; i++)
        made->has_leaves |= source->materials[i].alpha_cutoff > 0.0F;
    *model = *link = made;
    renderer->flora->has_new_model = true;
    return KARST_OK;
}

static karst_result upload_image(karst_renderer *renderer, kr_model *model, size_t index,
                                 karst_error *error) {
    const karst_model *source = model->source;
    const karst_model_image *image = &source->images[index];
    kr_cutout copy = {.width = image->width, .height = image->height, .last_level = INT32_MAX};
    for (const karst_model_material *material = source->materials;
         material < source->materials + source->material_count; material++) {
        if (material->color_image == (int32_t)index)
            copy.cutoff = fmaxf(copy.cutoff, material->alpha_cutoff);
        copy.is_data |=
            material->normal_image == (int32_t)index || material->surface_image == (int32_t)index;
    }
    const size_t pixels = (size_t)image->width * (size_t)image->height;
    copy.colors = karst_context_allocate(renderer->context, pixels, 4);
    if (!copy.colors) return KR_NO_MEMORY(error);
    memcpy(copy.colors, image->rgba, 4 * pixels);
    const karst_result result = kr_cutout_upload(renderer, copy, &model->images[index], error);
    karst_context_free(renderer->context, copy.colors);
    return result;
}

static void upload_buffers(kr_model *model) {
    const karst_model *source = model->source;
    const struct {
        const void *data;
        GLint count;
        GLenum type;
        size_t bytes;
    } arrays[] = {{source->positions, 3, GL_FLOAT, 12},
                  {source->normals, 3, GL_FLOAT, 12},
                  {source->uvs, 2, GL_FLOAT, 8},
                  {source->colors, 4, GL_UNSIGNED_BYTE, 4}};
    glGenVertexArrays(1, &model->layout);
    glBindVertexArray(model->layout);
    model->indices = kr_gl_buffer(GL_ELEMENT_ARRAY_BUFFER, source->indices,
                                  source->index_count * sizeof *source->indices);
    model->vertices = kr_gl_buffer(GL_ARRAY_BUFFER, NULL, 36 * source->vertex_count);
    size_t offset = 0;
    for (GLuint i = 0; i < KR_COUNT(arrays); i++) {
        const size_t bytes = arrays[i].bytes * source->vertex_count;
        glBufferSubData(GL_ARRAY_BUFFER, (GLintptr)offset, (GLsizeiptr)bytes, arrays[i].data);
        kr_gl_attribute(3 + i, arrays[i].count, arrays[i].type, true, arrays[i].bytes, offset, 0);
        offset += bytes;
    }
}

karst_result kr_model_bind_mesh(karst_renderer *renderer, kr_model *model, karst_error *error) {
    const size_t count = model->source->image_count;
    if (!model->images) {
        model->images = karst_context_allocate(renderer->context, count + 1, sizeof *model->images);
        if (!model->images) return KR_NO_MEMORY(error);
        memset(model->images, 0, count * sizeof *model->images);
    }
    for (size_t i = 0; i < count; i++)
        if (!model->images[i]) KR_TRY(upload_image(renderer, model, i, error));
    if (!model->layout) upload_buffers(model);
    glBindVertexArray(model->layout);
    return KARST_OK;
}
