// studio.c: uploads ground, and times frames.
#include "studio.h"

#include <time.h>

#include "bench.h"

bool studio_open(studio *self, const char *report) {
    *self = (studio){0};
    if (kr_offscreen_open(&self->offscreen, &bench_error) == KARST_OK) return true;
    printf("%s is left out: %s\n", report, bench_error.message);
    return false;
}

void studio_close(studio *self) {
    karst_renderer_destroy(self->renderer);
    kr_offscreen_close(&self->offscreen);
}

void studio_set_world(studio *self, const karst_snapshot *snapshot) {
    must(karst_renderer_create(karst_snapshot_context(snapshot), &self->renderer, &bench_error));
    must(karst_renderer_set_world(self->renderer, snapshot, NULL, &bench_error));
}

static karst_result take_ground(void *user, const karst_mesh *mesh, karst_error *error) {
    studio *self = user;
    must(karst_renderer_upload_ground(self->renderer, ++self->last_id, mesh, error));
    karst_renderer_show(self->renderer, self->last_id, true);
    return KARST_OK;
}

void studio_show_ground(studio *self, const karst_snapshot *snapshot, karst_point eye,
                        double detail) {
    karst_extract_def ground = karst_extract_def_default();
    ground.levels = KARST_LEVELS_EYE;
    ground.eye = eye;
    ground.detail = detail;
    ground.arrays = KARST_ARRAYS_PACKED;
    karst_renderer_release_all(self->renderer);
    must(karst_snapshot_extract(snapshot, &ground, take_ground, self, &bench_error));
}

double studio_frame_ms(studio *self, karst_frame_def def, size_t frames,
                       karst_frame_report *report) {
    uint8_t *pixels = bench_alloc((size_t)def.width * (size_t)def.height, 4);
    double *times_ms = bench_alloc(1 + frames, sizeof *times_ms);
    for (size_t i = 0; i <= frames; i++) {
        if (report) *report = (karst_frame_report){.size = sizeof *report};
        const clock_t start = clock();
        must(
            kr_offscreen_draw(&self->offscreen, self->renderer, def, pixels, report, &bench_error));
        times_ms[i] = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
    }
    const double ms = median(times_ms + 1, frames);
    free(times_ms);
    free(pixels);
    return ms;
}
