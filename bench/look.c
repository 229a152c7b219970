// look.c: what a frame of ground costs at each quality.
#include <karst/generate.h>

#include "bench.h"
#include "studio.h"

#define WIDTH 960
#define HEIGHT 540
#define FRAMES 5

static const struct {
    const char *name;
    karst_camera camera;
} sights[] = {{"the hill", {{84, 9, 124}, {71, 10, 76}, 45}},
              {"its chamber", {{62, 0.6, 63}, {65, 2, 50}, 70}}};

void report_look(void) {
    studio self;
    if (!studio_open(&self, "The table of qualities")) return;
    karst_world *world = NULL;
    karst_world_def def = karst_world_def_default();
    karst_preset_suggest(KARST_PRESET_CAVES, &def);
    must(karst_world_create_preset(&def, KARST_PRESET_CAVES, 1, &world, &bench_error));
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    studio_set_world(&self, snapshot);
    must(karst_renderer_set_landscape(self.renderer, snapshot, &bench_error));
    printf("CPU ms for a frame of the caves at %d x %d, on %s\n", WIDTH, HEIGHT,
           (const char *)glGetString(GL_RENDERER));
    printf("  %-14s %8s %8s %8s\n", "", "low", "medium", "high");

    for (size_t i = 0; i < KS_COUNT(sights); i++) {
        studio_show_ground(&self, snapshot, sights[i].camera.eye, 1.6);
        printf("  %-14s", sights[i].name);
        karst_frame_def frame = karst_frame_def_default(WIDTH, HEIGHT);
        frame.camera = sights[i].camera;
        for (int32_t quality = KARST_QUALITY_LOW; quality <= KARST_QUALITY_HIGH; quality++) {
            frame.quality = (karst_quality)quality;
            printf(" %8.0f", studio_frame_ms(&self, frame, FRAMES, NULL));
        }
        printf("\n");
    }
    studio_close(&self);
    karst_world_destroy(world);
}
