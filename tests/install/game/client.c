// client.c: a game written against karst 0.1, as C and as C++. Every later version must build and
// run it as it stands, so never edit it to follow a change: mend the library.
// Run: client WORLD_FILE_TO_WRITE
#include <karst/karst.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static karst_error error;

static void expect(bool holds, const char *promise) {
    if (holds) return;
    fprintf(stderr, "client: not so: %s (last error: %s)\n", promise, error.message);
    exit(EXIT_FAILURE);
}

#define EXPECT(condition) expect(condition, #condition)
#define OK(call) expect((call) == KARST_OK, #call)

// Where a ray from the sky meets the ground.
static double ground_at(const karst_world *world, double x, double z) {
    const karst_ray ray = {{x, 100.0, z}, {0.0, -1.0, 0.0}, 1000.0};
    karst_hit hit;
    OK(karst_snapshot_raycast(karst_world_snapshot(world), &ray, &hit, &error));
    EXPECT(hit.found && hit.normal.y > 0.9);
    return hit.at.y;
}

// The lowest point of the surface that a view hands over.
static double lowest_drawn(karst_context *context, const karst_world *world, karst_point eye) {
    karst_view_def def = karst_view_def_default();
    def.solid = false;
    karst_view *view = NULL;
    OK(karst_view_create(context, &def, &view, &error));
    OK(karst_view_set_viewers(view, &eye, 1, &error));
    karst_view_stats stats;
    stats.size = sizeof stats;
    double lowest = HUGE_VAL;
    do {
        OK(karst_view_update(view, karst_world_snapshot(world), &error));
        karst_view_wait(view);
        for (const karst_event *event; (event = karst_view_next_event(view)) != NULL;) {
            if (event->kind != KARST_EVENT_PREPARE || event->use != KARST_USE_DRAW) continue;
            const karst_mesh *mesh = event->mesh;
            for (uint32_t i = 0; i < mesh->index_count; i++) {
                const double y =
                    mesh->origin.y + mesh->positions[3 * karst_mesh_index(mesh, i) + 1];
                if (y < lowest) lowest = y;
            }
        }
        karst_view_get_stats(view, &stats);
    } while (stats.stage != KARST_STAGE_SHOWN);
    EXPECT(stats.triangles > 0);
    karst_view_destroy(view);
    return lowest;
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    karst_context *context = NULL;
    OK(karst_context_create(NULL, &context, &error));
    karst_world_def def = karst_world_def_default();
    def.context = context;
    def.width = def.height = 64;
    karst_world *world = NULL;
    OK(karst_world_create(&def, &world, &error));

    const karst_stroke_def raise = karst_stroke_def_default(KARST_TOOL_RAISE);
    const karst_pointer pointer = karst_pointer_at(12.0, 12.0);
    OK(karst_world_stroke(world, &raise, &pointer, 1, NULL, &error));
    EXPECT(fabs(ground_at(world, 12.0, 12.0) - raise.amount_m) < 0.05);
    const uint64_t sculpted = karst_snapshot_hash(karst_world_snapshot(world));

    // Half a ball of radius 2 m holds 16.76 m^3.
    const karst_point middle = {32.0, 0.0, 32.0};
    karst_dig_def dig = karst_dig_def_default(karst_ball(middle, 2.0));
    karst_edit_report report;
    report.size = sizeof report;
    OK(karst_world_dig(world, &dig, &report, &error));
    EXPECT(fabs(report.change_m3 + 16.76) < 1.0);
    EXPECT(fabs(ground_at(world, 32.0, 32.0) + 2.0) < 0.1);
    EXPECT(fabs(lowest_drawn(context, world, middle) + 2.0) < 0.1);

    dig.shape.radius_m = -1.0;
    EXPECT(karst_world_dig(world, &dig, NULL, &error) == KARST_ERR_ARGUMENT && error.message[0]);

    const karst_point in_hole = {32.0, -1.0, 32.0};
    OK(karst_world_pour(world, in_hole, 3.0, NULL, &error));
    OK(karst_snapshot_save(karst_world_snapshot(world), argv[1], NULL, &error));
    karst_world *opened = NULL;
    OK(karst_world_open(argv[1], NULL, &opened, &error));
    EXPECT(karst_snapshot_hash(karst_world_snapshot(opened)) ==
           karst_snapshot_hash(karst_world_snapshot(world)));
    EXPECT(fabs(karst_snapshot_water_volume(karst_world_snapshot(opened), karst_box_all()) - 3.0) <
           0.001);

    OK(karst_world_undo(world, &error));
    OK(karst_world_undo(world, &error));
    EXPECT(karst_snapshot_hash(karst_world_snapshot(world)) == sculpted);

    karst_world_destroy(opened);
    karst_world_destroy(world);
    karst_context_release(context);
    printf("client: karst %s works\n", karst_version());
    return EXIT_SUCCESS;
}
