// plants.c: uploads and draws plants. A tile is split into stands, and each stand is drawn in
// full, plainly or as points, by how large it appears.
#include <string.h>

#include "state.h"

#define STAND_M 24.0
#define MOST_ACROSS 64

typedef struct grid {
    karst_box bounds; // Of the feet.
    size_t across;
} grid;

static karst_result survey(const karst_figure *figures, size_t count, grid *plan,
                           karst_error *error) {
    plan->bounds = kr_no_bounds();
    for (size_t i = 0; i < count; i++) {
        const karst_figure *figure = &figures[i];
        const karst_point at = kr_point_of(figure->position);
        const double turn = hypot(kr_norm(kr_point_of(figure->rotation)), figure->rotation[3]);
        if (!kr_is_place(at) || !(figure->scale > 0.0F && figure->scale < 1e6F) ||
            !(fabs(turn - 1.0) < 0.05) || (unsigned)figure->look >= KR_SHAPES)
            return KR_FAIL(error, KARST_ERR_ARGUMENT,
                           "plant %zu needs a finite position, a scale above zero, a unit "
                           "quaternion and a known look",
                           i);
        plan->bounds = kr_bounds_join(plan->bounds, kr_bounds_around(at, 0.0));
    }
    const karst_point size = kr_bounds_size(plan->bounds);
    plan->across = (size_t)kr_within(
        fmin(fmax(size.x, size.z) / STAND_M, sqrt((double)count / 16.0)), 1, MOST_ACROSS);
    return KARST_OK;
}

static size_t stand_of(const grid *plan, const karst_figure *figure) {
    const karst_point size = kr_bounds_size(plan->bounds),
                      at = kr_minus(kr_point_of(figure->position), plan->bounds.min);
    const double across = (double)plan->across;
    const size_t x = (size_t)fmin(across * at.x / (size.x + 1e-3), across - 1.0);
    const size_t z = (size_t)fmin(across * at.z / (size.z + 1e-3), across - 1.0);
    return ((size_t)figure->look * plan->across + z) * plan->across + x;
}

static void sort_into_stands(kr_item *item, const grid *plan, const karst_figure *figures,
                             size_t count, karst_figure *sorted) {
    const size_t stands = KR_SHAPES * plan->across * plan->across;
    for (size_t i = 0; i < stands; i++) item->stands[i] = (kr_stand){.bounds = kr_no_bounds()};
    for (size_t i = 0; i < count; i++) item->stands[stand_of(plan, &figures[i])].first++;
    for (size_t i = 1; i < stands; i++) item->stands[i].first += item->stands[i - 1].first;
    for (size_t i = 0; i < count; i++) {
        const karst_figure *figure = &figures[i];
        kr_stand *stand = &item->stands[stand_of(plan, figure)];
        sorted[--stand->first] = *figure;
        stand->count++;
        stand->shape = figure->look;
        stand->scale = fmaxf(stand->scale, figure->scale);
        // A ball around the middle of its trunk, whichever way that leans.
        const kr_shape_form *form = &kr_shape_forms[figure->look];
        const karst_point axis = kr_point_of(figure->rotation),
                          up = {0.0, 0.5 * form->height_m * figure->scale, 0.0};
        const karst_point half = kr_along(
            up, kr_outer(axis, kr_along(kr_outer(axis, up), up, figure->rotation[3])), 2.0);
        const karst_point middle =
            kr_along(kr_along(item->origin, kr_point_of(figure->position), 1.0), half, 1.0);
        stand->bounds =
            kr_bounds_join(stand->bounds, kr_bounds_around(middle, up.y + 0.8 * figure->scale));
    }
    for (size_t i = 0; i < stands; i++) {
        item->bounds = kr_bounds_join(item->bounds, item->stands[i].bounds);
        if (item->stands[i].count) item->stands[item->run_count++] = item->stands[i];
    }
}

static karst_result need_shapes(karst_renderer *renderer, karst_error *error) {
    if (renderer->shapes) return KARST_OK;
    const size_t stride = sizeof(kr_shape_vertex);
    kr_shape_vertex *vertices =
        karst_context_allocate(renderer->context, KR_SHAPE_VERTICES, stride);
    if (!vertices) return KR_NO_MEMORY(error);
    const int32_t count = kr_shapes_build(vertices, renderer->shape_runs);
    glGenVertexArrays(1, &renderer->sprite_layout);
    glGenVertexArrays(1, &renderer->plant_layout);
    glBindVertexArray(renderer->plant_layout);
    renderer->shapes = kr_gl_buffer(GL_ARRAY_BUFFER, vertices, (size_t)count * stride);
    for (GLuint i = 0; i < 3; i++)
        kr_gl_attribute(2 + i, 4, GL_FLOAT, false, stride, 4 * sizeof(float) * i, 0);
    glBindVertexArray(0);
    karst_context_free(renderer->context, vertices);
    return KARST_OK;
}

karst_result karst_renderer_upload_plants(karst_renderer *renderer, uint64_t id, karst_point origin,
                                          const karst_figure *figures, size_t count,
                                          karst_error *error) {
    if (!kr_is_place(origin) || (count && !figures) || count > INT32_MAX)
        return KR_FAIL(error, KARST_ERR_ARGUMENT,
                       "plants need a finite origin and an array of figures");
    kr_gl_forget_errors();
    kr_item item = {.id = id, .kind = KR_ITEM_PLANTS, .origin = origin, .bounds = kr_no_bounds()};
    if (count == 0) return kr_item_store(renderer, &item, error);
    grid plan;
    KR_TRY(survey(figures, count, &plan, error));
    KR_TRY(need_shapes(renderer, error));
    karst_figure *sorted = karst_context_allocate(renderer->context, count, sizeof *sorted);
    if (!sorted) return KR_NO_MEMORY(error);
    item.stands = karst_context_allocate(renderer->context, KR_SHAPES * plan.across * plan.across,
                                         sizeof *item.stands);
    if (item.stands) {
        sort_into_stands(&item, &plan, figures, count, sorted);
        item.bytes = count * sizeof *sorted;
        item.vertices = kr_gl_buffer(GL_ARRAY_BUFFER, sorted, item.bytes);
    }
    karst_context_free(renderer->context, sorted);
    return item.stands ? kr_item_store(renderer, &item, error) : KR_NO_MEMORY(error);
}

typedef struct harvest {
    karst_box box;
    karst_point origin;
    karst_plant_look looks[256];
    karst_figure *figures; // NULL while they are counted.
    size_t count;
} harvest;

static bool gather(void *user, const karst_plant *plant) {
    harvest *crop = user;
    if (plant->at.x >= crop->box.max.x || plant->at.z >= crop->box.max.z) return true;
    if (crop->count == 0) crop->origin = plant->at;
    if (crop->figures) {
        karst_figure *figure = &crop->figures[crop->count];
        const karst_point at = kr_minus(plant->at, crop->origin);
        *figure = (karst_figure){{(float)at.x, (float)at.y, (float)at.z},
                                 (float)plant->scale,
                                 {0},
                                 crop->looks[plant->kind & 255]};
        for (size_t i = 0; i < 4; i++) figure->rotation[i] = (float)plant->rotation[i];
    }
    crop->count++;
    return true;
}

karst_result karst_renderer_upload_plants_in(karst_renderer *renderer, uint64_t id,
                                             const karst_snapshot *snapshot, karst_box box,
                                             karst_error *error) {
    if (!snapshot) return KR_FAIL(error, KARST_ERR_ARGUMENT, "snapshot may not be NULL");
    harvest crop = {.box = box};
    karst_snapshot_plants(snapshot, box, gather, &crop);
    if (crop.count) {
        for (size_t i = 1; i < KR_COUNT(crop.looks); i++) {
            karst_plant_kind kind = karst_plant_kind_default();
            if (karst_snapshot_plant_kind(snapshot, (int32_t)i, &kind)) crop.looks[i] = kind.look;
        }
        crop.figures = karst_context_allocate(renderer->context, crop.count, sizeof *crop.figures);
        if (!crop.figures) return KR_NO_MEMORY(error);
        crop.count = 0;
        karst_snapshot_plants(snapshot, box, gather, &crop);
    }
    const karst_result result =
        karst_renderer_upload_plants(renderer, id, crop.origin, crop.figures, crop.count, error);
    karst_context_free(renderer->context, crop.figures);
    return result;
}

// KR_SHAPE_LEVELS means points.
static size_t level_for(const kr_frame *frame, const kr_pass *pass, const kr_stand *stand) {
    // The host's pixels of size above which a plant is drawn in full, and plainly.
    static const double limits[][KR_SHAPE_LEVELS] = {{150.0, 40.0}, {90.0, 28.0}, {55.0, 20.0}};
    const double *limit = limits[frame->def.quality];
    const double pixel_m = kr_bounds_distance(stand->bounds, frame->sight.eye) * 2.0 *
                           frame->sight.half_height / frame->def.height;
    const kr_shape_form *form = &kr_shape_forms[stand->shape];
    const double height = (double)stand->scale * fmaxf(form->height_m, 3.0F * form->radius_m);
    // A depth map is kept while the eye moves, so it may depend only on its own scale.
    if (pass->map)
        return height > 220.0 * pass->texel_m ? 0 : height > 48.0 * pass->texel_m ? 1 : 2;
    return height > limit[0] * pixel_m ? 0 : height > limit[1] * pixel_m ? 1 : 2;
}

static void draw_stand(const kr_frame *frame, const kr_pass *pass, const kr_program *program,
                       const kr_stand *stand, size_t level) {
    const kr_shape_form *form = &kr_shape_forms[stand->shape];
    const size_t stride = sizeof(karst_figure), start = stand->first * stride;
    const bool as_points = level == KR_SHAPE_LEVELS;
    kr_gl_attribute(0, 4, GL_FLOAT, false, stride, start, !as_points);
    kr_gl_attribute(1, 4, GL_FLOAT, false, stride, start + offsetof(karst_figure, rotation),
                    !as_points);
    glUniform4f(program->form, form->radius_m, form->height_m, form->taper, (float)pass->texel_m);
    glUniform4f(program->color, form->color[0], form->color[1], form->color[2], form->variety);
    if (as_points) {
        glDrawArrays(GL_POINTS, 0, (GLsizei)stand->count);
        *pass->triangles += stand->count;
    } else {
        const kr_shape_run run = frame->renderer->shape_runs[stand->shape][level];
        glDrawArraysInstanced(GL_TRIANGLES, run.first, run.count, (GLsizei)stand->count);
        *pass->triangles += (uint64_t)stand->count * (uint64_t)(run.count / 3);
    }
}

static karst_result draw_all(kr_frame *frame, const kr_pass *pass, bool as_points) {
    const kr_program_name names[2][2] = {{KR_PROGRAM_PLANTS, KR_PROGRAM_PLANTS_CASTER},
                                         {KR_PROGRAM_SPRITES, KR_PROGRAM_SPRITES_CASTER}};
    const karst_renderer *renderer = frame->renderer;
    const kr_program *program = NULL;
    for (size_t i = 0; i < renderer->item_count; i++) {
        const kr_item *item = renderer->items[i];
        if (!kr_pass_takes(pass, item, KR_ITEM_PLANTS)) continue;
        bool is_bound = false;
        for (const kr_stand *stand = item->stands; stand < item->stands + item->run_count;
             stand++) {
            const size_t level = level_for(frame, pass, stand);
            if ((level == KR_SHAPE_LEVELS) != as_points || !kr_pass_sees(pass, stand->bounds))
                continue;
            if (!program) {
                KR_TRY(kr_program_use(frame, names[as_points][pass->map != NULL], &program));
                if (pass->map) glUniformMatrix4fv(program->map, 1, GL_FALSE, pass->map);
                glBindVertexArray(as_points ? renderer->sprite_layout : renderer->plant_layout);
            }
            if (!is_bound) {
                glBindBuffer(GL_ARRAY_BUFFER, item->vertices);
                kr_item_place(frame, item, program);
                is_bound = true;
            }
            draw_stand(frame, pass, program, stand, level);
        }
    }
    return KARST_OK;
}

karst_result kr_plants_draw(kr_frame *frame, const kr_pass *pass) {
    KR_TRY(draw_all(frame, pass, false));
    return draw_all(frame, pass, true);
}
