// renderer.c: the live renderer's lifetime, and its table of uploads.
#include <string.h>

#include "state.h"

karst_result karst_renderer_create(karst_context *context, karst_renderer **renderer,
                                   karst_error *error) {
    if (!context || !renderer)
        return KR_FAIL(error, KARST_ERR_ARGUMENT, "context and renderer may not be NULL");
    const char *version = (const char *)glGetString(GL_VERSION);
    if (!version) return KR_FAIL(error, KARST_ERR_STATE, "no OpenGL context is current");
    const bool is_es = !epoxy_is_desktop_gl();
    if (epoxy_gl_version() < (is_es ? 30 : 33))
        return KR_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "drawing needs OpenGL 3.3 or OpenGL ES 3.0, but this is %s", version);
    karst_renderer *made = karst_context_allocate(context, 1, sizeof *made);
    if (!made) return KR_NO_MEMORY(error);
    memset(made, 0, sizeof *made);
    made->context = karst_context_retain(context);
    made->is_es = is_es;
    GLint profile = 0;
    if (!is_es) glGetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile);
    made->is_compatibility = (profile & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT) != 0;
    const char *device = (const char *)glGetString(GL_RENDERER);
    made->is_software = device && (strstr(device, "llvmpipe") || strstr(device, "softpipe") ||
                                   strstr(device, "SwiftShader") || strstr(device, "Software"));
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &made->max_side);
    glGenVertexArrays(1, &made->no_layout);
    glGenBuffers(1, &made->uniforms);
    *renderer = made;
    return KARST_OK;
}

void karst_renderer_destroy(karst_renderer *renderer) {
    if (!renderer) return;
    karst_renderer_release_all(renderer);
    kr_flora_destroy(renderer);
    kr_horizon_free(renderer);
    kr_landscape_free_maps(&renderer->landscape);
    karst_snapshot_release(renderer->landscape.snapshot);
    glUseProgram(0);
    for (size_t quality = 0; quality < KR_COUNT(renderer->programs); quality++)
        for (size_t i = 0; i < KR_PROGRAMS; i++)
            glDeleteProgram(renderer->programs[quality][i].name);
    kr_target *const targets[] = {&renderer->surface,        &renderer->probe,
                                  &renderer->rough_openness, &renderer->openness,
                                  &renderer->picture,        &renderer->behind_water};
    for (size_t i = 0; i < KR_COUNT(targets); i++) kr_target_free(targets[i]);
    const GLuint buffers[] = {renderer->uniforms, renderer->marks};
    const GLuint layouts[] = {renderer->no_layout, renderer->mark_layout};
    const GLuint textures[] = {renderer->palette.table,
                               renderer->palette.macro,
                               renderer->palette.banks[0].texture,
                               renderer->palette.banks[1].texture,
                               renderer->cascades.sun.texture,
                               renderer->cascades.roof.texture,
                               renderer->selection,
                               renderer->cut_face.texture};
    glDeleteBuffers(KR_COUNT(buffers), buffers);
    glDeleteVertexArrays(KR_COUNT(layouts), layouts);
    glDeleteTextures(KR_COUNT(textures), textures);
    glDeleteSync(renderer->backlog.fence);
    glDeleteSamplers(1, &renderer->cascades.sampler);
    glDeleteFramebuffers(1, &renderer->cascades.framebuffer);
    karst_context *context = renderer->context;
    karst_context_free(context, renderer->items);
    karst_context_free(context, renderer);
    karst_context_release(context);
}

karst_quality karst_renderer_suggest_quality(const karst_renderer *renderer) {
    return renderer->is_software ? KARST_QUALITY_LOW : KARST_QUALITY_HIGH;
}

karst_result karst_renderer_set_world(karst_renderer *renderer, const karst_snapshot *snapshot,
                                      const char *texture_folder, karst_error *error) {
    if (!snapshot) return KR_FAIL(error, KARST_ERR_ARGUMENT, "snapshot may not be NULL");
    kr_gl_forget_errors();
    kr_gl_plain_transfers();
    if (!texture_folder) texture_folder = karst_snapshot_folder(snapshot);
    KR_TRY(kr_palette_set(renderer, snapshot, texture_folder, error));
    KR_TRY(kr_flora_set_folder(renderer, texture_folder, error));
    renderer->world.size = sizeof renderer->world;
    karst_snapshot_info(snapshot, &renderer->world);
    return KARST_OK;
}

// Where `id` is, or would go.
static size_t place_of(const karst_renderer *renderer, uint64_t id, bool *found) {
    size_t low = 0, high = renderer->item_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (renderer->items[middle]->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    *found = low < renderer->item_count && renderer->items[low]->id == id;
    return low;
}

void kr_item_empty(karst_renderer *renderer, const kr_item *item) {
    if (item->shown) kr_cascades_touch(&renderer->cascades, item);
    const GLuint buffers[] = {item->vertices, item->indices, item->edges};
    glDeleteVertexArrays(1, &item->layout);
    glDeleteBuffers(KR_COUNT(buffers), buffers);
    karst_context_free(renderer->context, item->parts);
    karst_context_free(renderer->context, item->stands);
}

static karst_result insert(karst_renderer *renderer, size_t place, const kr_item *item,
                           karst_error *error) {
    if (renderer->item_count == renderer->item_capacity) {
        const size_t capacity = 2 * renderer->item_capacity + 64;
        kr_item **items = karst_context_allocate(renderer->context, capacity, sizeof *items);
        if (!items) return KR_NO_MEMORY(error);
        if (renderer->item_count)
            memcpy(items, renderer->items, renderer->item_count * sizeof *items);
        karst_context_free(renderer->context, renderer->items);
        renderer->items = items;
        renderer->item_capacity = capacity;
    }
    kr_item *copy = karst_context_allocate(renderer->context, 1, sizeof *copy);
    if (!copy) return KR_NO_MEMORY(error);
    *copy = *item;
    memmove(renderer->items + place + 1, renderer->items + place,
            (renderer->item_count++ - place) * sizeof *renderer->items);
    renderer->items[place] = copy;
    return KARST_OK;
}

karst_result kr_item_store(karst_renderer *renderer, kr_item *item, karst_error *error) {
    glBindVertexArray(0);
    bool found = false;
    const size_t place = place_of(renderer, item->id, &found);
    karst_result result = kr_gl_check("uploading", error);
    if (result == KARST_OK && !found) result = insert(renderer, place, item, error);
    if (result != KARST_OK) {
        kr_item_empty(renderer, item);
    } else if (found) {
        item->shown = renderer->items[place]->shown;
        kr_item_empty(renderer, renderer->items[place]);
        *renderer->items[place] = *item;
        if (item->shown) kr_cascades_touch(&renderer->cascades, item);
    }
    return result;
}

bool karst_renderer_show(karst_renderer *renderer, uint64_t id, bool shown) {
    bool found = false;
    const size_t place = place_of(renderer, id, &found);
    if (found && renderer->items[place]->shown != shown) {
        renderer->items[place]->shown = shown;
        kr_cascades_touch(&renderer->cascades, renderer->items[place]);
    }
    return found;
}

static void remove_item(karst_renderer *renderer, size_t place) {
    kr_item_empty(renderer, renderer->items[place]);
    karst_context_free(renderer->context, renderer->items[place]);
    memmove(renderer->items + place, renderer->items + place + 1,
            (--renderer->item_count - place) * sizeof *renderer->items);
}

bool karst_renderer_release(karst_renderer *renderer, uint64_t id) {
    bool found = false;
    const size_t place = place_of(renderer, id, &found);
    if (found) remove_item(renderer, place);
    return found;
}

void karst_renderer_release_all(karst_renderer *renderer) {
    while (renderer->item_count) remove_item(renderer, renderer->item_count - 1);
}

karst_result kr_indices_check(const void *indices, uint32_t index_bytes, uint32_t index_count,
                              uint32_t vertex_count, karst_error *error) {
    if (index_count % 3 != 0 || index_count > INT32_MAX / 2 || (index_count && !indices) ||
        (index_count && index_bytes != 2 && index_bytes != 4))
        return KR_FAIL(error, KARST_ERR_ARGUMENT,
                       "indices must come three a triangle, and be 2 or 4 bytes wide");
    const karst_mesh mesh = {.index_bytes = index_bytes, .indices = indices};
    for (uint32_t i = 0; i < index_count; i++)
        if (karst_mesh_index(&mesh, i) >= vertex_count)
            return KR_FAIL(error, KARST_ERR_ARGUMENT, "index %u is %u, but there are %u vertices",
                           (unsigned)i, (unsigned)karst_mesh_index(&mesh, i),
                           (unsigned)vertex_count);
    return KARST_OK;
}

bool kr_pass_sees(const kr_pass *pass, karst_box box) {
    for (size_t i = 0; i < KR_COUNT(pass->sides); i++)
        if (kr_bounds_reach(box, pass->sides[i].normal) < pass->sides[i].least) return false;
    return true;
}

bool kr_pass_takes(const kr_pass *pass, const kr_item *item, kr_item_kind kind) {
    if (!item->shown || item->kind != kind || !kr_has_bounds(item->bounds)) return false;
    karst_box box = item->bounds;
    if (kind == KR_ITEM_GROUND) box.max.y = fmax(box.max.y, pass->base_m);
    return kr_pass_sees(pass, box);
}

void kr_item_place(const kr_frame *frame, const kr_item *item, const kr_program *program) {
    float place[4];
    kr_set4(place, kr_minus(item->origin, frame->anchor), item->unit_m);
    glUniform4fv(program->place, 1, place);
}
