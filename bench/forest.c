// forest.c: draws 200,000 modelled trees, and a tenth as many at the same density.

#include "bench.h"
#include "studio.h"

#define WIDTH 1280
#define HEIGHT 720
#define SIDE_M 4032.0
#define TREES 200000
#define FRAMES 3

static const struct {
    const char *name;
    karst_point eye, target; // From the ground in the middle of the map.
} sights[] = {{"at eye level", {0, 1.7, 0}, {100, 5, 30}},
              {"from 60 m up", {0, 60, 0}, {300, 0, 90}},
              {"straight down from 100 m", {0, 100, 0}, {0, 0, 0}},
              {"the whole map", {0, 3000, 4500}, {0, 0, 0}}};

// Pines, oaks and birches on a square in the middle of the map. Release the result.
static const karst_snapshot *plant(karst_world *world, int32_t trees) {
    static const karst_plant_look looks[] = {KARST_LOOK_PINE, KARST_LOOK_PINE, KARST_LOOK_OAK,
                                             KARST_LOOK_BIRCH};
    const double half = 0.5 * SIDE_M * sqrt((double)trees / TREES), middle = 0.5 * SIDE_M;
    must(karst_world_begin_group(world, "Forest", &bench_error));
    for (size_t i = 0; i < KS_COUNT(looks); i++) {
        karst_plant_kind kind = karst_plant_kind_default();
        snprintf(kind.name, sizeof kind.name, "tree %zu", i);
        kind.look = looks[i];
        kind.spacing_m = 4.0;
        karst_scatter_def def = karst_scatter_def_default(0);
        must(karst_world_add_plant_kind(world, &kind, &def.kind, &bench_error));
        def.count = trees / (int32_t)KS_COUNT(looks);
        def.region = (karst_box){{middle - half, -HUGE_VAL, middle - half},
                                 {middle + half, HUGE_VAL, middle + half}};
        must(karst_world_scatter(world, &def, NULL, &bench_error));
    }
    const karst_snapshot *forest = karst_snapshot_retain(karst_world_snapshot(world));
    require(karst_snapshot_plant_count(forest, 0) == (size_t)trees, "too few trees found room");
    karst_world_cancel_group(world);
    return forest;
}

static double draw(studio *self, const karst_snapshot *forest, karst_camera camera,
                   karst_frame_report *report) {
    must(karst_renderer_set_plants(self->renderer, forest, karst_box_all(), 0.0, &bench_error));
    karst_frame_def def = karst_frame_def_default(WIDTH, HEIGHT);
    def.camera = camera;
    return studio_frame_ms(self, def, FRAMES, report);
}

void report_forest(void) {
    studio self;
    if (!studio_open(&self, "The forest")) return;
    karst_world *world = bench_hills(NULL, (int32_t)SIDE_M + 1);
    const karst_snapshot *forests[] = {plant(world, TREES / 10), plant(world, TREES)},
                         *bare = karst_world_snapshot(world);
    studio_set_world(&self, bare);
    printf("A forest at %d x %d and medium quality, on %s\n", WIDTH, HEIGHT,
           (const char *)glGetString(GL_RENDERER));
    printf("  %-26s %8s %12s %8s %14s\n", "", "trees", "triangles", "MB held", "CPU ms a frame");

    const karst_point middle = {
        0.5 * SIDE_M, karst_snapshot_height(bare, 0.5 * SIDE_M, 0.5 * SIDE_M), 0.5 * SIDE_M};
    for (size_t i = 0; i < KS_COUNT(sights); i++) {
        const karst_camera camera = {ks_add(middle, sights[i].eye),
                                     ks_add(middle, sights[i].target), 45.0};
        studio_show_ground(&self, bare, camera.eye, karst_extract_def_default().detail);

        // The ground's own triangles and bytes are taken off.
        karst_frame_report without, with;
        printf("  %-26s %8d %12s %8s %14.0f\n", sights[i].name, 0, "", "",
               draw(&self, NULL, camera, &without));
        for (size_t k = 0; k < KS_COUNT(forests); k++) {
            const double ms = draw(&self, forests[k], camera, &with);
            printf("  %-26s %8zu %12llu %8.1f %14.0f\n", "",
                   karst_snapshot_plant_count(forests[k], 0),
                   (unsigned long long)(with.triangles - without.triangles),
                   (double)(with.uploaded_bytes - without.uploaded_bytes) / 1e6, ms);
        }
    }
    for (size_t k = 0; k < KS_COUNT(forests); k++) karst_snapshot_release(forests[k]);
    studio_close(&self);
    karst_world_destroy(world);
}
