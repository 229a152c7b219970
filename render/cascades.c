// cascades.c: depth maps from the sun, for shadows, and from straight above, for openness.
//
// The finer maps are fitted to points that are really in view, so a view in a cave draws little.
// A map is kept while it still suits the view, and an edit redraws only the part that it touched.
#include "state.h"

#define WHOLE (KR_CASCADES - 1)

typedef struct sighting {
    karst_point at;
    double range;
} sighting;

static karst_box along_axes(const kr_depth_maps *set, karst_box box) {
    double low[3], high[3];
    for (size_t i = 0; i < 3; i++) {
        low[i] = -kr_bounds_reach(box, kr_times(set->axes[i], -1.0));
        high[i] = kr_bounds_reach(box, set->axes[i]);
    }
    return (karst_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

static karst_box overlap(karst_box a, karst_box b) {
    const karst_box both = {{fmax(a.min.x, b.min.x), fmax(a.min.y, b.min.y), a.min.z},
                            {fmin(a.max.x, b.max.x), fmin(a.max.y, b.max.y), a.max.z}};
    return both.min.x <= both.max.x && both.min.y <= both.max.y ? both : kr_no_bounds();
}

static double breadth(karst_box box) {
    return fmax(box.max.x - box.min.x, box.max.y - box.min.y);
}

static void touch(kr_depth_maps *set, karst_box bounds) {
    if (!set->texture) return;
    const karst_box box = along_axes(set, bounds);
    for (size_t i = 0; i < KR_CASCADES; i++)
        set->maps[i].stale = kr_bounds_join(set->maps[i].stale, overlap(set->maps[i].box, box));
}

void kr_cascades_touch(kr_cascades *cascades, const kr_item *item) {
    if (item->kind == KR_ITEM_WATER || !kr_has_bounds(item->bounds)) return;
    touch(&cascades->sun, item->bounds);
    if (item->kind == KR_ITEM_GROUND) touch(&cascades->roof, item->bounds);
}

// Empties the maps if they were made for another direction or size.
static void prepare(kr_depth_maps *set, kr_unit unit, karst_point toward, int32_t side) {
    if (set->side == side && kr_norm(kr_minus(toward, set->axes[2])) == 0.0) {
        kr_gl_bind(unit, GL_TEXTURE_2D_ARRAY, set->texture);
        return;
    }
    const kr_sight sight = kr_sight_of(&(karst_camera){toward, {0, 0, 0}, 90.0}, 1, 1);
    glDeleteTextures(1, &set->texture);
    *set = (kr_depth_maps){.axes = {sight.right, sight.up, toward}, .side = side};
    for (size_t i = 0; i < KR_CASCADES; i++)
        set->maps[i] = (kr_depth_map){kr_no_bounds(), kr_no_bounds()};
    set->texture =
        kr_gl_texture(unit, GL_TEXTURE_2D_ARRAY, unit == KR_UNIT_SUN ? GL_LINEAR : GL_NEAREST);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_DEPTH_COMPONENT32F, side, side, KR_CASCADES, 0,
                 GL_DEPTH_COMPONENT, GL_FLOAT, NULL);
    if (unit == KR_UNIT_SUN)
        glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
}

static void bind_sun_depths(kr_cascades *cascades) {
    if (!cascades->sampler) {
        glGenSamplers(1, &cascades->sampler);
        glSamplerParameteri(cascades->sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glSamplerParameteri(cascades->sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
    kr_gl_bind(KR_UNIT_SUN_DEPTHS, GL_TEXTURE_2D_ARRAY, cascades->sun.texture);
    glBindSampler(KR_UNIT_SUN_DEPTHS, cascades->sampler);
}

static karst_result probe(kr_frame *frame, sighting *seen, size_t *count) {
    const GLenum format = GL_RGBA8;
    uint8_t pixels[KR_PROBES][KR_PROBES][4] = {0};
    KR_TRY(kr_target_use(&frame->renderer->probe, KR_PROBES, KR_PROBES, &format, 1, frame->error));
    KR_TRY(kr_program_cover(frame, KR_PROGRAM_PROBE));
    glReadPixels(0, 0, KR_PROBES, KR_PROBES, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (int y = 0; y < KR_PROBES; y++)
        for (int x = 0; x < KR_PROBES; x++) {
            const uint8_t *pixel = pixels[y][x];
            if (!pixel[3]) continue;
            const double ahead =
                KR_NEAR_M * exp2((pixel[0] + pixel[1] / 255.0) / 255.0 * KR_DEPTH_OCTAVES);
            const karst_point ray = kr_sight_ray(&frame->sight, (2.0 * x + 1.0) / KR_PROBES - 1.0,
                                                 (2.0 * y + 1.0) / KR_PROBES - 1.0);
            seen[(*count)++] =
                (sighting){kr_along(frame->sight.eye, ray, ahead), ahead * kr_norm(ray)};
        }
    return KARST_OK;
}

// What each map should hold. Each reaches the same number of times further than the one before.
static void choose(const kr_frame *frame, const kr_depth_maps *set, const sighting *seen,
                   size_t count, double margin_m, karst_box wanted[KR_CASCADES]) {
    const karst_box whole = along_axes(set, frame->bounds);
    wanted[WHOLE] = whole;
    double nearest = HUGE_VAL, furthest = 0.0;
    for (size_t i = 0; i < count; i++) {
        nearest = fmin(nearest, fmax(seen[i].range, 4.0));
        furthest = fmax(furthest, seen[i].range);
    }
    furthest = fmin(furthest, fmax(0.3 * breadth(whole), 2.0 * nearest));
    const double most = frame->def.quality == KARST_QUALITY_LOW ? WHOLE - 1 : WHOLE;
    const int steps = count ? (int)kr_within(ceil(log2(furthest / nearest) / 2.0), 1.0, most) : 0;
    double coarser = breadth(whole);
    for (int map = WHOLE - 1; map >= 0; map--) {
        const int step = steps - (WHOLE - 1 - map);
        karst_box box = kr_no_bounds();
        const double limit =
            step > 0 ? 1.001 * nearest * pow(furthest / nearest, (double)step / steps) : -1.0;
        for (size_t i = 0; i < count; i++)
            if (seen[i].range <= limit)
                box = kr_bounds_join(
                    box,
                    along_axes(set, kr_bounds_around(seen[i].at, margin_m + 0.04 * seen[i].range)));
        box = overlap(box, whole);
        box.max.z = fmax(box.max.z, whole.max.z); // Ground far out of view may cast the shadow.
        wanted[map] = kr_has_bounds(box) && breadth(box) < 0.6 * coarser ? box : kr_no_bounds();
        if (kr_has_bounds(wanted[map])) coarser = breadth(box);
    }
}

static bool suits(karst_box box, karst_box wanted) {
    return kr_bounds_distance(box, wanted.min) == 0.0 &&
           kr_bounds_distance(box, wanted.max) == 0.0 && breadth(box) < 1.8 * breadth(wanted) + 4.0;
}

static karst_box padded(karst_box box, double share) {
    const double side = share * breadth(box) + 1.0;
    const karst_point pad = {side, side, side + 0.25 * (box.max.z - box.min.z)};
    return (karst_box){kr_minus(box.min, pad), kr_along(box.max, pad, 1.0)};
}

// From positions relative to the eye to -1..1, with depth growing away from the last axis.
static void fill_matrix(const kr_depth_maps *set, karst_box box, karst_point eye,
                        float matrix[16]) {
    const karst_point size = kr_bounds_size(box), middle = kr_bounds_middle(box);
    const double scale[3] = {2.0 / size.x, 2.0 / size.y, -2.0 / size.z};
    const double centre[3] = {middle.x, middle.y, middle.z};
    for (size_t row = 0; row < 3; row++) {
        const karst_point axis = kr_times(set->axes[row], scale[row]);
        matrix[row] = (float)axis.x;
        matrix[4 + row] = (float)axis.y;
        matrix[8 + row] = (float)axis.z;
        matrix[12 + row] = (float)(kr_inner(axis, eye) - centre[row] * scale[row]);
    }
    matrix[15] = 1.0F;
}

static karst_result redraw(kr_frame *frame, kr_depth_maps *set, int index, const float *matrix) {
    kr_depth_map *map = &set->maps[index];
    const karst_point texel = kr_times(kr_bounds_size(map->box), 1.0 / set->side);
    const karst_point from = kr_minus(map->stale.min, map->box.min),
                      to = kr_minus(map->stale.max, map->box.min);
    const double x0 = fmax(floor(from.x / texel.x) - 2, 0),
                 x1 = fmin(ceil(to.x / texel.x) + 2, set->side);
    const double y0 = fmax(floor(from.y / texel.y) - 2, 0),
                 y1 = fmin(ceil(to.y / texel.y) + 2, set->side);
    const kr_pass pass = {{{set->axes[0], map->box.min.x + x0 * texel.x},
                           {kr_times(set->axes[0], -1.0), -(map->box.min.x + x1 * texel.x)},
                           {set->axes[1], map->box.min.y + y0 * texel.y},
                           {kr_times(set->axes[1], -1.0), -(map->box.min.y + y1 * texel.y)},
                           {set->axes[2], map->box.min.z}},
                          matrix,
                          sqrt(texel.x * texel.y),
                          frame->def.base_m,
                          &frame->report.shadow_triangles};
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, set->texture, 0, index);
    glViewport(0, 0, set->side, set->side);
    glScissor((GLint)x0, (GLint)y0, (GLsizei)(x1 - x0), (GLsizei)(y1 - y0));
    glClear(GL_DEPTH_BUFFER_BIT);

    // A ray of sun that enters the ground also leaves it, so the few faces that are turned away
    // cast the same shadow. Light that bounces in caves needs the lit faces, and a section has no
    // far side.
    const bool is_sun = set == &frame->renderer->cascades.sun;
    if (is_sun && frame->def.quality == KARST_QUALITY_LOW && !frame->has_section)
        glEnable(GL_CULL_FACE);
    glCullFace(GL_FRONT);
    KR_TRY(kr_ground_draw(frame, &pass));
    glDisable(GL_CULL_FACE);
    glCullFace(GL_BACK);
    if (is_sun) KR_TRY(kr_plants_draw(frame, &pass));
    map->stale = kr_no_bounds();
    return KARST_OK;
}

// In a hurry one map of the set is fitted anew, and only small parts of the others are redrawn.
static karst_result update(kr_frame *frame, kr_depth_maps *set, const karst_box *wanted,
                           float matrices[KR_CASCADES][16], float texels[KR_CASCADES]) {
    bool may_spend = true;
    for (int i = 0; i < KR_CASCADES; i++) {
        kr_depth_map *map = &set->maps[i];
        if (!kr_has_bounds(wanted[i])) {
            *map = (kr_depth_map){wanted[i], wanted[i]};
            continue;
        }
        const bool is_new = !kr_has_bounds(map->box),
                   misfits = is_new || !suits(map->box, wanted[i]);
        const bool is_large = misfits || breadth(map->stale) > 0.4 * breadth(map->box);
        const bool waits = frame->def.hurry && is_large && (i == WHOLE ? !is_new : !may_spend);
        if (waits) frame->report.settled = false;
        if (is_large && !waits) may_spend = false;
        if (misfits && !waits) map->box = map->stale = padded(wanted[i], i == WHOLE ? 0.01 : 0.12);
        if (!kr_has_bounds(map->box)) continue;
        fill_matrix(set, map->box, frame->sight.eye, matrices[i]);
        texels[i] = (float)(breadth(map->box) / set->side);
        if (!waits && kr_has_bounds(map->stale)) KR_TRY(redraw(frame, set, i, matrices[i]));
    }
    return KARST_OK;
}

static karst_result fit_and_draw(kr_frame *frame, sighting *seen) {
    kr_cascades *cascades = &frame->renderer->cascades;
    size_t count = 0;
    KR_TRY(probe(frame, seen, &count));
    if (!cascades->framebuffer) glGenFramebuffers(1, &cascades->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, cascades->framebuffer);
    const GLenum none = GL_NONE;
    glDrawBuffers(1, &none);
    glReadBuffer(GL_NONE);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_SCISSOR_TEST);
    karst_box wanted[KR_CASCADES];
    kr_uniforms *u = &frame->uniforms;
    choose(frame, &cascades->sun, seen, count, 0.5, wanted);
    KR_TRY(update(frame, &cascades->sun, wanted, u->sun_maps, u->sun_texel));
    choose(frame, &cascades->roof, seen, count, 14.0, wanted);
    KR_TRY(update(frame, &cascades->roof, wanted, u->roof_maps, u->roof_texel));
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_SCISSOR_TEST);
    return KARST_OK;
}

karst_result kr_cascades_update(kr_frame *frame) {
    karst_renderer *renderer = frame->renderer;
    kr_cascades *cascades = &renderer->cascades;
    const int32_t side = frame->def.quality == KARST_QUALITY_LOW ? 1024 : 2048;
    prepare(&cascades->sun, KR_UNIT_SUN, frame->def.sun, side);
    bind_sun_depths(cascades);
    prepare(&cascades->roof, KR_UNIT_ROOF, kr_point(0, 1, 0), side / 2);
    if (cascades->base_m != frame->def.base_m || cascades->kept.least != frame->kept.least ||
        kr_norm(kr_minus(cascades->kept.normal, frame->kept.normal)) > 0.0) {
        touch(&cascades->sun, frame->bounds);
        touch(&cascades->roof, frame->bounds);
        cascades->kept = frame->kept;
        cascades->base_m = frame->def.base_m;
    }
    sighting *seen =
        karst_context_allocate(renderer->context, (size_t)KR_PROBES * KR_PROBES, sizeof *seen);
    if (!seen) return KR_NO_MEMORY(frame->error);
    const karst_result result = fit_and_draw(frame, seen);
    karst_context_free(renderer->context, seen);
    return result;
}
