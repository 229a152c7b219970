// plants_draw.c: chooses how each plant is drawn, by how large it appears, and draws the bins.
#include "flora.h"

#define POINT_PIXELS 20.0      // An impostor up to this size is one point.
#define COSTLY_TRIANGLES 400.0 // A model with fewer at its coarsest stays a mesh for longer.
#define TINY_TRIANGLES 24      // Cover with no more needs no impostor.

// The width of one of the pass's pixels at a distance. A depth map is kept while the eye moves, so
// it may depend only on its own scale.
static double pixel_at(const kr_frame *frame, const kr_pass *pass, double distance_m) {
    return pass->map ? pass->texel_m : distance_m * 2.0 * frame->sight.half_height / frame->height;
}

// `pixel_m` is in the model's own metres.
static size_t bin_for(const kr_frame *frame, const kr_pass *pass, const kr_model *model,
                      double pixel_m, bool is_cover) {
    // For each quality in the host's pixels, and then for its shadows in their texels: the size
    // below which an impostor stands in, and how far a level may stray.
    static const double impostor_pixels[] = {190.0, 110.0, 72.0, 220.0, 128.0, 128.0},
                        error_pixels[] = {5.0, 2.2, 1.3, 8.0, 4.0, 4.0};
    const size_t row = (size_t)frame->def.quality + (pass->map ? KARST_QUALITY_HIGH + 1U : 0U);
    const double host_pixel_m = pass->map ? pixel_m : pixel_m * frame->def.resolution;
    const karst_model *source = model->source;
    size_t level = source->level_count - 1;
    const uint32_t fewest = source->levels[level].triangle_count;

    // A house shows that it is seen from the wrong side long before a tree does.
    const double limit = impostor_pixels[row] *
                         kr_within(fewest / COSTLY_TRIANGLES, 0.3, model->has_leaves ? 1.0 : 0.3);
    if (model->size_m < limit * host_pixel_m && !(is_cover && fewest <= TINY_TRIANGLES))
        return model->size_m < POINT_PIXELS * pixel_m ? KR_BIN_POINTS : KR_BIN_QUADS;
    while (level && source->levels[level].error_m > error_pixels[row] * host_pixel_m) level--;
    return level;
}

static void put(kr_instances *bin, kr_instance instance, karst_point offset) {
    instance.position[0] = (float)(instance.position[0] + offset.x);
    instance.position[1] = (float)(instance.position[1] + offset.y);
    instance.position[2] = (float)(instance.position[2] + offset.z);
    bin->items[bin->count++] = instance;
}

bool kr_instance_bin(const kr_frame *frame, const kr_pass *pass, kr_model *model,
                     kr_instance instance, karst_point offset, bool is_cover) {
    const karst_point middle =
        kr_along(kr_along(frame->anchor, offset, 1.0), kr_instance_middle(&instance, model), 1.0);
    const double reach = kr_instance_reach(&instance, model);
    if (!kr_pass_sees(pass, kr_bounds_around(middle, reach))) return true;
    const double distance = fmax(kr_norm(kr_minus(middle, frame->sight.eye)) - 0.5 * reach, 0.0);

    // Only the finest level may be drawn around the eye: see CARDS in plants.glsl.
    const double pixel_m =
        pass->map || distance > 0.6 * reach ? pixel_at(frame, pass, distance) : 0.0;
    kr_instances *bin =
        &model->bins[bin_for(frame, pass, model, pixel_m / instance.scale, is_cover)];
    if (!kr_instances_reserve(frame->renderer->context, bin, 1)) return false;
    put(bin, instance, offset);
    return true;
}

static bool bin_stand(const kr_frame *frame, const kr_pass *pass, const kr_stand *stand,
                      karst_point offset) {
    kr_model *model = stand->model;
    const double pixel_m =
        pixel_at(frame, pass, kr_bounds_distance(stand->bounds, frame->sight.eye)) / stand->scale;
    if (bin_for(frame, pass, model, pixel_m, false) != KR_BIN_POINTS) {
        for (size_t i = 0; i < stand->count; i++)
            if (!kr_instance_bin(frame, pass, model, stand->instances[i], offset, false))
                return false;
        return true;
    }

    // Of plants that cover less than a pixel, fewer are drawn larger, which covers the same area.
    const double share = fmin(kr_model_area(model) / (pixel_m * pixel_m), 1.0);
    const size_t count = (size_t)(share * stand->count + (stand->instances->tint[3] + 0.5) / 256.0);
    kr_instances *bin = &model->bins[KR_BIN_POINTS];
    if (!kr_instances_reserve(frame->renderer->context, bin, count)) return false;
    for (size_t i = 0; i < count; i++) {
        kr_instance instance = stand->instances[i];
        instance.scale *= (float)(1.0 / sqrt(share));
        put(bin, instance, offset);
    }
    return true;
}

// For the layout that is bound.
static void send(const kr_flora *flora, const kr_instances *bin, GLuint divisor) {
    const size_t stride = sizeof *bin->items;
    glBindBuffer(GL_ARRAY_BUFFER, flora->stream);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(bin->count * stride), bin->items, GL_STREAM_DRAW);
    kr_gl_attribute(0, 4, GL_FLOAT, false, stride, 0, divisor);
    kr_gl_attribute(1, 4, GL_FLOAT, false, stride, offsetof(kr_instance, rotation), divisor);
    kr_gl_attribute(2, 4, GL_UNSIGNED_BYTE, true, stride, offsetof(kr_instance, tint), divisor);
}

static karst_result use(kr_frame *frame, const kr_pass *pass, kr_program_name name,
                        const kr_program **program) {
    KR_TRY(kr_program_use(frame, name, program));
    if (pass->map) glUniformMatrix4fv((*program)->map, 1, GL_FALSE, pass->map);
    return KARST_OK;
}

static void bind_image(kr_unit unit, const kr_model *model, int32_t image, GLuint otherwise) {
    kr_gl_bind(unit, GL_TEXTURE_2D, image < 0 ? otherwise : model->images[image]);
}

// The cheapest that shows the material.
static kr_program_name program_for(const kr_frame *frame, const karst_model_material *material,
                                   size_t level) {
    const bool is_fine = level < 2 && frame->def.quality > KARST_QUALITY_LOW;
    if (material->emission_image >= 0 || (is_fine && material->surface_image >= 0))
        return KR_PROGRAM_PLANTS_FULL;
    if (level > 0 && material->leafy) return KR_PROGRAM_PLANTS_CARDS;
    return is_fine && material->normal_image >= 0 ? KR_PROGRAM_PLANTS_BUMPY : KR_PROGRAM_PLANTS;
}

static karst_result draw_part(kr_frame *frame, const kr_pass *pass, const kr_model *model,
                              const karst_model_part *part, size_t count, size_t level) {
    const karst_model_material *material = &model->source->materials[part->material];
    const kr_flora *flora = frame->renderer->flora;
    const kr_program_name name =
        pass->map ? KR_PROGRAM_PLANTS_CASTER : program_for(frame, material, level);
    const kr_program *program = NULL;
    KR_TRY(use(frame, pass, name, &program));
    bind_image(KR_UNIT_PLANT, model, material->color_image, flora->white);
    bind_image(KR_UNIT_PLANT_NORMALS, model, material->normal_image, flora->flat);
    bind_image(KR_UNIT_PLANT_SURFACE, model, material->surface_image, flora->white);
    bind_image(KR_UNIT_PLANT_EMISSION, model, material->emission_image, flora->white);
    const bool knows_metal = material->surface_image < 0 || name == KR_PROGRAM_PLANTS_FULL;
    glUniform4f(program->emission, material->emission[0], material->emission[1],
                material->emission[2], knows_metal ? material->metal : 0.0F);

    // Tufts shade one another, which no shadow map shows, so less light shines through grass.
    const bool is_grass = model->source->built_in && model->source->look == KARST_LOOK_GRASS;
    const float translucency = is_grass ? 0.45F : material->alpha_cutoff > 0.0F ? 1.0F : 0.0F;
    glUniform4f(program->color, material->color[0], material->color[1], material->color[2],
                is_grass);
    glUniform4f(program->form, material->alpha_cutoff, material->leafy ? 1.0F : -1.0F, translucency,
                material->roughness);
    (material->two_sided || pass->map ? glDisable : glEnable)(GL_CULL_FACE);
    glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)part->index_count, GL_UNSIGNED_INT,
                            KR_OFFSET(part->first_index * sizeof(uint32_t)), (GLsizei)count);
    kr_gl_pace(frame, pass, count * (part->index_count / 3));
    return KARST_OK;
}

static karst_result draw_meshes(kr_frame *frame, const kr_pass *pass, kr_model *model, size_t bin) {
    KR_TRY(kr_model_bind_mesh(frame->renderer, model, frame->error));
    send(frame->renderer->flora, &model->bins[bin], 1);
    const karst_model_level *level = &model->source->levels[bin];
    for (size_t i = 0; i < level->part_count; i++)
        KR_TRY(draw_part(frame, pass, model, &model->source->parts[level->first_part + i],
                         model->bins[bin].count, bin));
    return KARST_OK;
}

static karst_result draw_impostors(kr_frame *frame, const kr_pass *pass, kr_model *model,
                                   size_t bin) {
    const kr_flora *flora = frame->renderer->flora;
    const bool as_points = bin == KR_BIN_POINTS;
    const kr_program *program = NULL;
    KR_TRY(kr_model_bind_impostor(frame->renderer, model, frame->error));
    const bool as_specks = as_points && frame->def.quality == KARST_QUALITY_LOW;
    const kr_program_name names[2][2] = {{KR_PROGRAM_SPRITES, KR_PROGRAM_SPRITES_CASTER},
                                         {KR_PROGRAM_SPECKS, KR_PROGRAM_SPECKS_CASTER}};
    KR_TRY(use(frame, pass, names[as_specks][pass->map != NULL], &program));
    glUniform4f(program->form, (float)fmax(model->source->radius_m, 1e-6),
                (float)fmax(model->half_height_m, 1e-6), (float)model->middle_m,
                (float)pass->texel_m);
    glUniform4f(program->color, as_points, (float)KR_FILL, model->has_leaves, 0.8F);
    glDisable(GL_CULL_FACE);
    glBindVertexArray(flora->sprite_layout);
    send(flora, &model->bins[bin], !as_points);
    const size_t count = model->bins[bin].count;
    if (as_points)
        glDrawArrays(GL_POINTS, 0, (GLsizei)count);
    else
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)count);
    kr_gl_pace(frame, pass, as_points ? count : 2 * count);
    return KARST_OK;
}

karst_result kr_plants_draw(kr_frame *frame, const kr_pass *pass) {
    const karst_renderer *renderer = frame->renderer;
    if (!renderer->flora) return KARST_OK;
    for (kr_model *model = renderer->flora->models; model; model = model->next)
        for (size_t i = 0; i < KR_BINS; i++) model->bins[i].count = 0;
    const kr_item *item;
    for (size_t i = 0; (item = kr_flora_item(renderer, i)); i++) {
        if (!kr_pass_takes(pass, item, KR_ITEM_PLANTS)) continue;
        for (const kr_stand *stand = item->stands; stand < item->stands + item->run_count; stand++)
            if (kr_pass_sees(pass, stand->bounds) &&
                !bin_stand(frame, pass, stand, kr_minus(item->origin, frame->anchor)))
                return KR_NO_MEMORY(frame->error);
    }
    if (!pass->map) KR_TRY(kr_cover_bin(frame, pass));

    for (size_t bin = 0; bin < KR_BINS; bin++) {
        for (kr_model *model = renderer->flora->models; model; model = model->next) {
            if (!model->bins[bin].count) continue;
            frame->has_plants |= !pass->map;
            KR_TRY((bin < KR_BIN_QUADS ? draw_meshes : draw_impostors)(frame, pass, model, bin));
        }
    }
    glDisable(GL_CULL_FACE);
    return KARST_OK;
}
