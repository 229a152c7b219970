// frame.c: the passes of one frame, in order.
#include <karst/landscape.h>
#include <karst/paging.h>
#include <string.h>

#include "state.h"

static karst_result check_def(const karst_renderer *renderer, const karst_frame_def *def,
                              karst_error *error) {
    if (!renderer->palette.table)
        return KR_FAIL(error, KARST_ERR_STATE, "call karst_renderer_set_world before drawing");
    if (def->width < 1 || def->height < 1 || def->width > renderer->max_side ||
        def->height > renderer->max_side)
        return KR_FAIL(error, KARST_ERR_ARGUMENT,
                       "the size is %d by %d, but each side must be from 1 to %d", (int)def->width,
                       (int)def->height, (int)renderer->max_side);
    const kr_rule rules[] = {
        {(unsigned)def->quality <= KARST_QUALITY_HIGH, "quality must be low, medium or high"},
        {kr_is_place(def->camera.eye), "eye must be finite"},
        {kr_is_place(def->camera.target), "target must be finite"},
        {def->camera.field_of_view_deg >= 1.0 && def->camera.field_of_view_deg <= 170.0,
         "field_of_view_deg must be from 1 to 170"},
        {def->resolution == 0.0 || (def->resolution >= 0.25 && def->resolution <= 2.0),
         "resolution must be 0, or from 0.25 to 2"},
        {kr_is_place(def->sun) && def->sun.y > 0.0, "sun must be above the horizon"},
        {def->haze >= 0.0 && def->haze <= 1000.0, "haze must be from 0 to 1000"},
        {def->clouds >= 0.0 && def->clouds <= 1.0, "clouds must be from 0 to 1"},
        {(unsigned)def->horizon <= KARST_HORIZON_BLOCK, "horizon must be auto, open or block"},
        {def->lamp >= 0.0 && def->lamp <= 1000.0, "lamp must be from 0 to 1000"},
        {def->lamp_reach_m >= 0.0 && def->lamp_reach_m < 1e12,
         "lamp_reach_m must be finite, and 0 or more"},
        {isfinite(def->time_s), "time_s must be finite"},
        {def->base_m < 1e12, "base_m must be finite, or minus infinity"},
        {kr_is_place(def->section_at) && kr_is_place(def->section_normal),
         "the section must be finite"},
        {def->section_material >= 0 && def->section_material < KR_MATERIAL_IDS,
         "section_material must be from 0 to 255"},
        {def->ring.kind == KARST_RING_NONE ||
             ((unsigned)def->ring.kind <= KARST_RING_SPHERE && kr_is_place(def->ring.at) &&
              def->ring.radius_m > 0.0 && def->ring.radius_m < 1e12),
         "ring needs a known kind, a finite centre and a radius above zero"},
        {def->marks || !def->mark_count, "marks is NULL, but mark_count is not 0"},
    };
    return kr_rules_check(rules, KR_COUNT(rules), error);
}

// Left to itself, the horizon is open for an eye within the scene: over the map and not far above,
// or just outside it and clear of the made-up ground there, which is the map's mirror image.
static bool is_open(const kr_frame *frame) {
    const kr_landscape *land = &frame->renderer->landscape;
    if (!land->snapshot || frame->has_section) return false;
    if (frame->def.horizon != KARST_HORIZON_AUTO) return frame->def.horizon == KARST_HORIZON_OPEN;
    const karst_box map = land->info.bounds;
    const karst_point eye = frame->sight.eye, size = kr_bounds_size(map);
    const double width = fmax(size.x, size.z);
    if (kr_bounds_covers(map, eye)) return eye.y < map.max.y + width;
    const karst_point rim = kr_bounds_nearest(map, eye),
                      image = kr_along(rim, kr_minus(rim, eye), 1.0);
    const double out_m = hypot(eye.x - rim.x, eye.z - rim.z);
    return out_m < 0.15 * width && eye.y < map.max.y + width &&
           eye.y > karst_snapshot_height(land->snapshot, image.x, image.z) + 0.3 * out_m;
}

static void plan(kr_frame *frame) {
    const karst_renderer *renderer = frame->renderer;
    karst_frame_def *def = &frame->def;
    if (def->resolution == 0.0) def->resolution = def->quality == KARST_QUALITY_HIGH ? 2.0 : 1.0;
    // Large pictures go without the extra pixels rather than take gigabytes.
    if (def->resolution > 1.0 &&
        ((double)def->width * def->height > 4.2e6 ||
         def->resolution * fmax(def->width, def->height) > renderer->max_side))
        def->resolution = 1.0;
    frame->width = (int32_t)ceil(def->width * def->resolution);
    frame->height = (int32_t)ceil(def->height * def->resolution);
    frame->sight = kr_sight_of(&def->camera, def->width, def->height);
    const karst_point eye = def->camera.eye;
    frame->anchor = kr_times(kr_point(round(eye.x / 8), round(eye.y / 8), round(eye.z / 8)), 8.0);
    def->sun = kr_direction(def->sun);
    def->base_m = fmax(def->base_m, renderer->world.floor_m);
    frame->kept.normal = kr_times(kr_direction(def->section_normal), -1.0);
    frame->kept.least = kr_inner(frame->kept.normal, def->section_at);
    frame->has_section = kr_norm(frame->kept.normal) > 0.0;
    frame->is_open = is_open(frame);

    frame->bounds = renderer->world.bounds;
    frame->ground = kr_no_bounds();
    for (size_t i = 0; i < renderer->item_count; i++) {
        frame->report.uploaded_bytes += renderer->items[i]->bytes;
        const kr_item *item = renderer->items[i];
        if (!item->shown) continue;
        frame->bounds = kr_bounds_join(frame->bounds, item->bounds);
        if (item->kind == KR_ITEM_GROUND)
            frame->ground = kr_bounds_join(frame->ground, item->bounds);
    }
    frame->bounds.min.y = fmax(frame->bounds.min.y, def->base_m);
    frame->bounds.max.y = fmax(frame->bounds.max.y, def->base_m);
}

static void describe_view(kr_frame *frame) {
    kr_uniforms *u = &frame->uniforms;
    const karst_frame_def *def = &frame->def;
    const kr_sight *sight = &frame->sight;
    const karst_point eye = sight->eye;
    kr_set4(u->right, sight->right, sight->half_width);
    kr_set4(u->up, sight->up, sight->half_height);
    kr_set4(u->forward, sight->forward, 2.0 * sight->half_height / frame->height);
    kr_set4(u->viewport, kr_point(frame->width, frame->height, def->resolution),
            fmod(def->time_s, 1024.0));
    kr_set4(u->eye, eye, def->base_m - eye.y);
    kr_set4(u->wrapped, kr_point(fmod(eye.x, 4096.0), fmod(eye.y, 4096.0), fmod(eye.z, 4096.0)),
            0.0);
    kr_set4(u->drift, kr_minus(eye, frame->anchor), 0.0);
    kr_set4(u->section, kr_times(frame->kept.normal, -1.0),
            frame->kept.least - kr_inner(frame->kept.normal, eye));

    // A block that is whole stands on the backdrop, and shades it.
    if (kr_has_bounds(frame->ground) && frame->ground.min.y <= def->base_m + 1.0 &&
        !frame->has_section && !frame->is_open) {
        const karst_point low = kr_minus(frame->ground.min, eye),
                          high = kr_minus(frame->ground.max, eye);
        kr_set4(u->footprint, kr_point(low.x, low.z, high.x), high.z);
    }
}

static void describe_overlays(kr_frame *frame) {
    kr_uniforms *u = &frame->uniforms;
    const karst_frame_def *def = &frame->def;
    const karst_renderer *renderer = frame->renderer;
    const karst_point eye = frame->sight.eye;
    const uint32_t flags = def->overlays & (renderer->selection ? 15U : 7U);
    // The lamp must reach the caves that a section lays open, however far off the eye is.
    const double reach = frame->has_section ? kr_norm(kr_minus(def->camera.target, eye)) : 0.0;
    kr_set4(u->style,
            kr_point(def->section_material, flags,
                     def->lamp_reach_m > 0.0 ? def->lamp_reach_m : fmax(0.6 * reach, 9.0)),
            0.0);

    const karst_ring *ring = &def->ring;
    if (ring->kind != KARST_RING_NONE) {
        kr_set4(u->ring, kr_minus(ring->at, eye), ring->radius_m);
        kr_set4(u->ring_style,
                kr_point(ring->kind, ring->radius_m * (1.0 - kr_within(ring->falloff, 0, 1)), 0),
                0);
        for (size_t i = 0; i < 4; i++) u->ring_color[i] = (float)ring->color[i] / 255.0F;
    }
    const karst_world_info *world = &renderer->world;
    const double quads = world->section_quads * world->sections;
    const double x = quads * world->spacing_x_m, z = quads * world->spacing_z_m;
    kr_set4(u->grid,
            kr_point(fmod(world->origin_x_m - eye.x, x), fmod(world->origin_z_m - eye.z, z), x), z);
    u->grid_style[0] = (float)world->sections;
    const double *map = renderer->selection_map;
    kr_set4(u->mask, kr_point(map[0], map[1], map[2] + eye.x * map[0]), map[3] + eye.z * map[1]);
}

static void send_uniforms(const kr_frame *frame) {
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, frame->renderer->uniforms);
    glBufferData(GL_UNIFORM_BUFFER, sizeof frame->uniforms, &frame->uniforms, GL_STREAM_DRAW);
}

static void reset_switches(const karst_renderer *renderer) {
    const GLenum off[] = {GL_DEPTH_TEST,   GL_CULL_FACE, GL_SCISSOR_TEST,       GL_BLEND,
                          GL_STENCIL_TEST, GL_DITHER,    GL_POLYGON_OFFSET_FILL};
    for (size_t i = 0; i < KR_COUNT(off); i++) glDisable(off[i]);
    if (renderer->is_es) {
        glClearDepthf(1.0F);
    } else {
        glClearDepth(1.0);
        glDisable(GL_FRAMEBUFFER_SRGB);
        glEnable(GL_PROGRAM_POINT_SIZE);
        glPointParameteri(GL_POINT_SPRITE_COORD_ORIGIN, GL_UPPER_LEFT);
    }
    // Without this, gl_PointCoord is undefined there. A core context refuses it.
    if (renderer->is_compatibility) glEnable(GL_POINT_SPRITE);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_LESS);
    glFrontFace(GL_CCW);
    glCullFace(GL_BACK);
    glBlendEquation(GL_FUNC_ADD);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glBindVertexArray(0);
    glActiveTexture(GL_TEXTURE0);
}

// A cut face has the depth of the ground's far side, so it would not hide the roots of plants
// there. The stencil marks its pixels, to keep them out.
static karst_result draw_with_section(kr_frame *frame, const kr_pass *view) {
    glStencilMask(0xFF);
    glClearStencil(0);
    glClear(GL_STENCIL_BUFFER_BIT);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 1, 0xFF);
    glStencilOpSeparate(GL_FRONT, GL_KEEP, GL_KEEP, GL_ZERO);
    glStencilOpSeparate(GL_BACK, GL_KEEP, GL_KEEP, GL_REPLACE);
    KR_TRY(kr_ground_draw(frame, view));
    glStencilFunc(GL_EQUAL, 0, 0xFF);
    glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
    return KARST_OK;
}

static karst_result draw_surface(kr_frame *frame, const kr_pass *view) {
    const GLenum formats[] = {GL_RGB10_A2, GL_RGBA8, GL_RGBA8,
                              frame->has_section ? GL_DEPTH32F_STENCIL8 : GL_DEPTH_COMPONENT32F};
    const kr_unit units[] = {KR_UNIT_NORMAL, KR_UNIT_MATERIALS, KR_UNIT_WEIGHTS, KR_UNIT_DEPTH};
    kr_target *surface = &frame->renderer->surface;
    KR_TRY(kr_target_use(surface, frame->width, frame->height, formats, KR_COUNT(formats),
                         frame->error));
    glClearColor(0.0F, 0.0F, 0.0F, 0.0F);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    KR_TRY(frame->has_section ? draw_with_section(frame, view) : kr_ground_draw(frame, view));
    KR_TRY(kr_horizon_draw(frame, view));
    KR_TRY(kr_plants_draw(frame, view));
    glDisable(GL_STENCIL_TEST);
    glDisable(GL_DEPTH_TEST);
    for (size_t i = 0; i < KR_COUNT(units); i++)
        kr_gl_bind(units[i], GL_TEXTURE_2D, surface->textures[i]);
    return KARST_OK;
}

static karst_result draw_openness(kr_frame *frame) {
    // Low quality goes without the other two: occlusion and shafts of light, and bounced light.
    const GLenum formats[] = {GL_RGBA8, GL_RGBA8, GL_RGBA8};
    const kr_unit units[] = {KR_UNIT_OPENNESS, KR_UNIT_OCCLUSION, KR_UNIT_BOUNCE};
    const size_t count = frame->def.quality == KARST_QUALITY_LOW ? 1 : KR_COUNT(formats);
    const int32_t step = KR_OPENNESS_STEP(frame->def.quality);
    kr_target *const targets[] = {&frame->renderer->rough_openness, &frame->renderer->openness};
    for (size_t i = 0; i < KR_COUNT(targets); i++) {
        KR_TRY(kr_target_use(targets[i], (frame->width + step - 1) / step,
                             (frame->height + step - 1) / step, formats, count, frame->error));
        KR_TRY(kr_program_cover(frame, i ? KR_PROGRAM_OPENNESS_SMOOTH : KR_PROGRAM_OPENNESS));
        for (size_t k = 0; k < count; k++)
            kr_gl_bind(units[k], GL_TEXTURE_2D, targets[i]->textures[k]);
    }
    return KARST_OK;
}

// The picture's depths are first set to what each pixel shows, so that each pass has only its own.
static karst_result shade(kr_frame *frame) {
    const karst_frame_def *def = &frame->def;
    const bool has_overlays =
        def->ring.kind != KARST_RING_NONE || def->overlays & ~(uint32_t)KARST_OVERLAY_WIREFRAME;
    kr_gl_bind(KR_UNIT_SELECTION, GL_TEXTURE_2D, frame->renderer->selection);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_ALWAYS);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    KR_TRY(kr_program_cover(frame, KR_PROGRAM_KINDS));
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);

    glDepthFunc(GL_EQUAL);
    glDepthMask(GL_FALSE);
    KR_TRY(kr_program_cover(frame, has_overlays ? KR_PROGRAM_SHADE_GROUND_OVERLAYS
                                                : KR_PROGRAM_SHADE_GROUND));
    KR_TRY(kr_program_cover(frame,
                            has_overlays ? KR_PROGRAM_SHADE_SKY_OVERLAYS : KR_PROGRAM_SHADE_SKY));
    if (frame->has_plants)
        KR_TRY(kr_program_cover(frame, has_overlays ? KR_PROGRAM_SHADE_PLANTS_OVERLAYS
                                                    : KR_PROGRAM_SHADE_PLANTS));
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_LESS);
    glDisable(GL_DEPTH_TEST);
    return KARST_OK;
}

static karst_result draw_picture(kr_frame *frame, const kr_pass *view) {
    const GLenum formats[] = {GL_RGBA8, GL_DEPTH_COMPONENT32F};
    const karst_frame_def *def = &frame->def;
    KR_TRY(kr_target_use(&frame->renderer->picture, frame->width, frame->height, formats,
                         KR_COUNT(formats), frame->error));
    KR_TRY(shade(frame));
    glEnable(GL_BLEND);
    if (def->overlays & KARST_OVERLAY_WIREFRAME) KR_TRY(kr_wireframe_draw(frame, view));
    glDisable(GL_BLEND);
    KR_TRY(kr_water_draw(frame, view));
    glEnable(GL_BLEND);
    KR_TRY(kr_marks_draw(frame));
    glDisable(GL_BLEND);
    return KARST_OK;
}

static karst_result draw(kr_frame *frame) {
    karst_renderer *renderer = frame->renderer;
    kr_pass view = {.base_m = frame->def.base_m, .triangles = &frame->report.triangles};
    kr_sight_sides(&frame->sight, 1.0, view.sides);
    view.sides[4] = frame->kept;
    for (size_t i = 0; i < renderer->item_count; i++)
        frame->report.items += kr_pass_takes(&view, renderer->items[i], renderer->items[i]->kind);

    KR_TRY(kr_plants_update(frame));
    KR_TRY(kr_cut_face_bind(frame));
    KR_TRY(kr_horizon_prepare(frame));
    KR_TRY(kr_palette_bind(frame, &view));
    KR_TRY(kr_landscape_bind(frame));
    send_uniforms(frame);
    KR_TRY(draw_surface(frame, &view));
    KR_TRY(kr_cascades_update(frame));
    send_uniforms(frame);
    KR_TRY(draw_openness(frame));
    KR_TRY(draw_picture(frame, &view));

    glBindFramebuffer(GL_FRAMEBUFFER, frame->def.framebuffer);
    glViewport(0, 0, frame->def.width, frame->def.height);
    kr_gl_bind(KR_UNIT_PICTURE, GL_TEXTURE_2D, renderer->picture.textures[0]);
    KR_TRY(kr_program_cover(frame, frame->def.resolution > 1.25 ? KR_PROGRAM_PRESENT_SHRINK
                                                                : KR_PROGRAM_PRESENT));

    // Heights and water are asked for by calls that cannot say that a page was unreadable.
    if (renderer->landscape.snapshot)
        KR_TRY(karst_context_check_reads(karst_snapshot_context(renderer->landscape.snapshot),
                                         frame->error));
    return kr_gl_check("drawing", frame->error);
}

karst_result karst_renderer_draw(karst_renderer *renderer, const karst_frame_def *def,
                                 karst_frame_report *report, karst_error *error) {
    kr_frame frame = {.renderer = renderer,
                      .def = karst_frame_def_default(0, 0),
                      .report = {.settled = true},
                      .error = error};
    KR_TRY(karst_def_read(&frame.def, sizeof frame.def, def, error));
    KR_TRY(check_def(renderer, &frame.def, error));
    plan(&frame);
    describe_view(&frame);
    describe_overlays(&frame);
    kr_light_describe(&frame);

    kr_gl_forget_errors();
    kr_gl_plain_transfers();
    reset_switches(renderer);
    const karst_result result = draw(&frame);
    reset_switches(renderer);
    glBindFramebuffer(GL_FRAMEBUFFER, frame.def.framebuffer);
    if (result == KARST_OK && report && report->size >= sizeof report->size) {
        frame.report.size = report->size;
        memcpy(report, &frame.report,
               report->size < sizeof *report ? report->size : sizeof *report);
    }
    return result;
}
