// cut_face.c: what the ground is made of where a section cuts it.
//
// Two charts lie in the plane: a fine one where the eye looks, and one of the whole cut. A texel
// holds its depth under the landscape, from which the shader draws sharp strata, the landscape's
// paint, and its sample's material where a volume edit may have changed that.
#include <karst/landscape.h>
#include <karst/paging.h>
#include <karst/samples.h>

#include "state.h"

#define SIDE KR_CHART_SIDE

typedef struct texel {
    float depth_m, paint;
    float named,
        found; // The sample's material if the landscape has another there, and in any case.
} texel;

typedef struct survey {
    const karst_snapshot *snapshot;
    karst_world_info info;
    karst_strata strata;
    kr_chart chart;
    texel *texels;
    bool failed[SIDE]; // By row.
} survey;

static int32_t stratum_at(const karst_strata *strata, double depth_m) {
    int32_t i = 0;
    while (i + 1 < strata->count && depth_m >= strata->to_depth_m[i]) i++;
    return strata->materials[i];
}

static int32_t cells_in(double metres, double cell_m) {
    return (int32_t)lround(kr_within(metres / cell_m, -1e9, 1e9));
}

// 0 beyond the limits of space.
static karst_result material_at(const survey *self, karst_point at, int32_t *material,
                                karst_error *error) {
    const double cell = self->info.cell_m;
    uint16_t sample = 0;
    karst_error cause;
    const karst_result result =
        karst_snapshot_read_sample(self->snapshot, 0, cells_in(at.x, cell), cells_in(at.y, cell),
                                   cells_in(at.z, cell), &sample, &cause);
    *material = sample & 255;
    if (result == KARST_OK || result == KARST_ERR_LIMIT) return KARST_OK;
    return KR_FAIL(error, result, "%s", cause.message);
}

// Whether the sample that is nearest to `at` would be of this material with no volume edit.
static bool is_natural(const survey *self, karst_point at, int32_t material, int32_t paint) {
    const double cell = self->info.cell_m;
    const double depth = karst_snapshot_height(self->snapshot, cell * round(at.x / cell),
                                               cell * round(at.z / cell)) -
                         cell * round(at.y / cell);
    return material == (depth < self->strata.surface_m ? paint : stratum_at(&self->strata, depth));
}

static karst_result survey_row(const survey *self, size_t row, karst_error *error) {
    const kr_chart *chart = &self->chart;
    const karst_strata *strata = &self->strata;
    const double cell = self->info.cell_m;
    const double skin = strata->surface_m + 3.0 * (kr_norm(chart->across) + kr_norm(chart->down));
    for (size_t i = 0; i < SIDE; i++) {
        const karst_point at =
            kr_along(kr_along(chart->corner, chart->down, (double)row), chart->across, (double)i);
        const double height = karst_snapshot_height(self->snapshot, at.x, at.z);
        const double depth = height - at.y;
        int32_t paint = 0, found = 0;
        if (fabs(depth) < skin)
            KR_TRY(material_at(self, kr_point(at.x, height + cell, at.z), &paint, error));
        if (self->info.has_volume_edits && kr_bounds_distance(self->info.edits, at) == 0.0)
            KR_TRY(material_at(self, at, &found, error));
        const bool natural = !found || is_natural(self, at, found, paint);
        self->texels[row * SIDE + i] =
            (texel){(float)depth, (float)paint, natural ? 0.0F : (float)found, (float)found};
    }
    return karst_context_check_reads(karst_snapshot_context(self->snapshot), error);
}

static void try_row(void *user, size_t row, int32_t lane) {
    (void)lane;
    survey *self = user;
    self->failed[row] = survey_row(self, row, NULL) != KARST_OK;
}

static karst_result fill_chart(kr_frame *frame, survey *job, int32_t which) {
    karst_renderer *renderer = frame->renderer;
    job->texels = karst_context_allocate(renderer->context, (size_t)SIDE * SIDE, sizeof(texel));
    if (!job->texels) return KR_NO_MEMORY(frame->error);
    karst_context_for_each(renderer->context, SIDE, try_row, job);

    // A row that failed is read again here, for its message.
    karst_result result = KARST_OK;
    for (size_t row = 0; row < SIDE && result == KARST_OK; row++)
        if (job->failed[row]) result = survey_row(job, row, frame->error);
    if (result == KARST_OK) {
        for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
            renderer->palette.used[(size_t)job->texels[i].paint] =
                renderer->palette.used[(size_t)job->texels[i].named] = true;
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, which * SIDE, SIDE, SIDE, GL_RGBA, GL_FLOAT,
                        job->texels);
    }
    karst_context_free(renderer->context, job->texels);
    return result;
}

// `area` is along the plane's two axes, in x and y.
static kr_chart chart_of(const kr_frame *frame, const karst_point axes[2], karst_box area) {
    const karst_point foot = kr_times(frame->kept.normal, frame->kept.least);
    const karst_point size = kr_bounds_size(area);
    return (kr_chart){kr_along(kr_along(foot, axes[0], area.min.x), axes[1], area.min.y),
                      kr_times(axes[0], fmax(size.x, 1.0) / (SIDE - 1)),
                      kr_times(axes[1], fmax(size.y, 1.0) / (SIDE - 1))};
}

static void place_charts(const kr_frame *frame, const karst_world_info *info, kr_chart charts[2]) {
    const karst_point normal = frame->kept.normal, eye = frame->sight.eye;
    karst_point axes[2];
    axes[0] = kr_direction(
        kr_outer(normal, fabs(normal.y) < 0.9 ? kr_point(0, 1, 0) : kr_point(0, 0, 1)));
    axes[1] = kr_outer(normal, axes[0]);

    karst_box ground =
        info->has_volume_edits ? kr_bounds_join(info->bounds, info->edits) : info->bounds;
    ground.min.y = frame->def.base_m;
    const karst_box whole = {
        {-kr_bounds_reach(ground, kr_times(axes[0], -1.0)),
         -kr_bounds_reach(ground, kr_times(axes[1], -1.0)), 0.0},
        {kr_bounds_reach(ground, axes[0]), kr_bounds_reach(ground, axes[1]), 0.0}};
    charts[1] = chart_of(frame, axes, whole);

    // It moves in steps, so that it lasts while the camera moves a little.
    const double away = fabs(frame->kept.least - kr_inner(normal, eye));
    const double range = away / fmax(kr_inner(frame->sight.forward, normal), 0.3);
    const karst_point seen = kr_along(eye, frame->sight.forward, range);
    const double step = exp2(ceil(2.0 * log2(fmax(0.12 * range, 1.0))) / 2.0);
    const karst_point middle = kr_point(step * round(kr_inner(seen, axes[0]) / step),
                                        step * round(kr_inner(seen, axes[1]) / step), 0.0);
    const karst_box near = kr_bounds_around(middle, 5.0 * step);
    charts[0] = chart_of(
        frame, axes,
        (karst_box){kr_bounds_nearest(whole, near.min), kr_bounds_nearest(whole, near.max)});
}

static bool same_chart(const kr_chart *a, const kr_chart *b) {
    return kr_norm(kr_minus(a->corner, b->corner)) + kr_norm(kr_minus(a->across, b->across)) +
               kr_norm(kr_minus(a->down, b->down)) ==
           0.0;
}

static void set_axis(float uniform[4], karst_point step, karst_point from_corner) {
    const karst_point per_metre = kr_times(step, 1.0 / kr_inner(step, step));
    kr_set4(uniform, per_metre, kr_inner(per_metre, from_corner));
}

static void describe(kr_frame *frame, const survey *job) {
    kr_uniforms *u = &frame->uniforms;
    const karst_strata *strata = &job->strata;
    bool *used = frame->renderer->palette.used;
    for (size_t i = 0; i < 2; i++) {
        const kr_chart *chart = &frame->renderer->cut_face.charts[i];
        set_axis(u->charts[2 * i], chart->across, kr_minus(frame->sight.eye, chart->corner));
        set_axis(u->charts[2 * i + 1], chart->down, kr_minus(frame->sight.eye, chart->corner));
    }
    kr_set4(
        u->layering,
        kr_point(strata->count, strata->surface_m, job->info.floor_m + 1.0 - frame->sight.eye.y),
        strata->bedrock);
    used[strata->bedrock] = true;
    for (int32_t i = 0; i < strata->count; i++) {
        kr_set4(u->strata[i],
                kr_point(i ? strata->to_depth_m[i - 1] : -1e30, strata->materials[i], 0), 0);
        used[strata->materials[i]] = true;
    }
}

karst_result kr_cut_face_bind(kr_frame *frame) {
    if (!frame->has_section || !frame->def.section_snapshot) return KARST_OK;
    kr_cut_face *face = &frame->renderer->cut_face;
    if (!face->texture) {
        face->texture = kr_gl_texture(KR_UNIT_CHARTS, GL_TEXTURE_2D, GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, SIDE, 2 * SIDE, 0, GL_RGBA, GL_FLOAT, NULL);
    }
    kr_gl_bind(KR_UNIT_CHARTS, GL_TEXTURE_2D, face->texture);
    survey job = {.snapshot = frame->def.section_snapshot,
                  .info.size = sizeof job.info,
                  .strata.size = sizeof job.strata};
    karst_snapshot_info(job.snapshot, &job.info);
    karst_snapshot_strata(job.snapshot, &job.strata);
    const uint64_t hash = karst_snapshot_hash(job.snapshot);
    kr_chart wanted[2];
    place_charts(frame, &job.info, wanted);
    // In a hurry old charts will do, if they lie in the same plane.
    const bool can_wait = frame->def.hurry && face->plane.least == frame->kept.least &&
                          kr_norm(kr_minus(face->plane.normal, frame->kept.normal)) == 0.0;
    for (int32_t i = 0; i < 2; i++) {
        if (face->hashes[i] == hash && same_chart(&wanted[i], &face->charts[i])) continue;
        if (can_wait) {
            frame->report.settled = false;
            continue;
        }
        job.chart = wanted[i];
        KR_TRY(fill_chart(frame, &job, i));
        face->charts[i] = wanted[i];
        face->hashes[i] = hash;
    }
    face->plane = frame->kept;
    describe(frame, &job);
    return KARST_OK;
}
