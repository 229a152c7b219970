// client.c: a game written against karst 1.0, as C and as C++. Every later version must build and
// run it as it stands, so never edit it to follow a change: mend the library.
// Run: client WORLD_FILE_TO_WRITE
#include <karst/karst.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static karst_error error;

static void expect(bool holds, const char *promise) {
    if (holds) return;
    fprintf(stderr, "client: not so: %s (last error: %s)\n", promise, error.message);
    exit(EXIT_FAILURE);
}

#define EXPECT(condition) expect(condition, #condition)
#define OK(call) expect((call) == KARST_OK, #call)

#define NOW(world) karst_world_snapshot(world)

static karst_point point(double x, double y, double z) {
    const karst_point made = {x, y, z};
    return made;
}

// Level ground at y = 0, 63 m a side.
static karst_world *flat_world(karst_context *context) {
    karst_world_def def = karst_world_def_default();
    def.context = context;
    karst_world_def_components(&def, 63, 1, 1, 1);
    karst_world *world = NULL;
    OK(karst_world_create(&def, &world, &error));
    return world;
}

// Where a ray from the sky meets the ground.
static double ground_at(const karst_world *world, double x, double z) {
    const karst_ray ray = {{x, 100.0, z}, {0.0, -1.0, 0.0}, 1000.0};
    karst_hit hit;
    OK(karst_snapshot_raycast(NOW(world), &ray, &hit, &error));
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
        OK(karst_view_update(view, NOW(world), &error));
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

static void note_change(void *kinds, const karst_change *change) {
    *(uint32_t *)kinds |= (uint32_t)change->kind;
}

static void shape_the_landscape(karst_context *context) {
    karst_world *world = flat_world(context);
    uint32_t kinds = 0;
    OK(karst_world_subscribe(world, note_change, &kinds, &error));
    const karst_box square = {{4.0, 0.0, 4.0}, {5.0, 0.0, 5.0}};
    const karst_rect rect = karst_snapshot_vertices_in(NOW(world), square);
    const uint16_t heights[4] = {32896, 32896, 32896, 32896}; // 128 steps are a metre.
    OK(karst_world_write_heights(world, rect, heights, &error));
    EXPECT(karst_snapshot_height(NOW(world), 4.0, 5.0) == 1.0 && kinds == KARST_CHANGE_HEIGHTS);
    karst_world_unsubscribe(world, note_change, &kinds);

    int32_t id = 0;
    OK(karst_world_add_layer(world, NULL, &id, &error));
    const karst_stroke_def lower = karst_stroke_def_default(KARST_TOOL_LOWER);
    karst_stroke *stroke = NULL;
    OK(karst_stroke_begin(world, &lower, &stroke, &error));
    OK(karst_stroke_move(stroke, karst_pointer_at(20.0, 20.0), &error));
    OK(karst_stroke_end(stroke, NULL, &error));
    karst_layer layer = karst_layer_default();
    EXPECT(karst_snapshot_layer(NOW(world), id, &layer));
    layer.strength = 2.0;
    OK(karst_world_set_layer(world, id, &layer, &error));
    EXPECT(karst_snapshot_height(NOW(world), 20.0, 20.0) == -2.0);

    const karst_spline_point line[2] = {{{10.0, 3.0, 50.0}, 4.0, 2.0},
                                        {{50.0, 3.0, 50.0}, 4.0, 2.0}};
    karst_spline_def road = karst_spline_def_default();
    road.points = line;
    road.count = 2;
    road.material = KARST_SAND;
    OK(karst_world_add_spline(world, &road, &id, &error));
    const karst_rect on_road = {30, 50, 1, 1}, east = {1, 0, 1, 1};
    uint8_t sand = 0;
    OK(karst_snapshot_read_weights(NOW(world), on_road, KARST_SAND, &sand, &error));
    EXPECT(sand == 255 && karst_snapshot_height(NOW(world), 30.0, 50.0) == 3.0);

    OK(karst_world_add_components(world, east, &error));
    karst_world_info info;
    info.size = sizeof info;
    karst_snapshot_info(NOW(world), &info);
    EXPECT(info.vertices.width == 127 && info.bounds.max.x == 126.0);
    karst_world_destroy(world);
}

static karst_result count_triangles(void *count, const karst_mesh *mesh, karst_error *failure) {
    (void)failure;
    *(uint32_t *)count += mesh->index_count / 3;
    return KARST_OK;
}

static void build_and_walk(karst_context *context) {
    karst_world *world = flat_world(context);
    karst_material ore = karst_material_default();
    memcpy(ore.name, "ore", sizeof "ore");
    OK(karst_params_check(karst_material_params(), &ore, &error));
    karst_fill_def fill = karst_fill_def_default(karst_ball(point(16.0, 0.0, 16.0), 2.0));
    OK(karst_world_add_material(world, &ore, false, &fill.material, &error));
    OK(karst_world_fill(world, &fill, NULL, &error));
    uint16_t sample = 0;
    OK(karst_snapshot_read_sample(NOW(world), 0, 64, 4, 64, &sample, &error));
    EXPECT(sample == karst_sample(255, (uint8_t)karst_snapshot_find_material(NOW(world), "ore")));

    const karst_box heap = {{13.0, -1.0, 13.0}, {19.0, 3.0, 19.0}};
    const karst_paste_volume_def paste = karst_paste_volume_def_default(point(43.0, -1.0, 13.0));
    karst_volume_clip *clip = NULL;
    OK(karst_snapshot_copy_volume(NOW(world), heap, &clip, &error));
    OK(karst_world_paste_volume(world, clip, &paste, NULL, &error));
    karst_volume_clip_destroy(clip);
    EXPECT(karst_snapshot_is_solid(NOW(world), point(46.0, 1.0, 16.0)));

    const karst_aim_def down = karst_aim_def_default(point(46.0, 9.0, 16.0), point(0.0, -1.0, 0.0));
    karst_aim aim;
    memset(&aim, 0, sizeof aim);
    aim.size = sizeof aim;
    OK(karst_aim_update(&aim, NOW(world), &down, true, 0.016, &error));
    EXPECT(aim.fire && fabs(aim.hit.distance_m - 7.0) < 0.1 && aim.hit.material == fill.material);

    // The wall's near face lies half a cell before x = 36.
    const karst_blocks_def wall =
        karst_blocks_def_default(point(36.5, 0.5, 38.5), point(36.5, 2.5, 42.5));
    OK(karst_world_place_blocks(world, &wall, NULL, &error));
    const karst_body ball = karst_body_sphere(point(32.0, 1.5, 40.5), 0.5);
    karst_hit hit;
    OK(karst_snapshot_sweep(NOW(world), &ball, point(1.0, 0.0, 0.0), 9.0, &hit, &error));
    EXPECT(hit.found && fabs(hit.at.x - 35.875) < 0.01);
    karst_mover mover = karst_mover_at(point(32.0, 0.1, 40.5));
    OK(karst_snapshot_move(NOW(world), NULL, &mover, point(6.0, -0.5, 0.0), &error));
    EXPECT(mover.grounded && mover.hit_wall && fabs(mover.feet.x - 35.525) < 0.05);

    // Cells of 2 m give 32 by 32 squares, give or take the rim.
    karst_extract_def coarse = karst_extract_def_default();
    coarse.levels = KARST_LEVELS_ONE;
    coarse.level = 3;
    uint32_t triangles = 0;
    OK(karst_snapshot_extract(NOW(world), &coarse, count_triangles, &triangles, &error));
    EXPECT(triangles > 2 * 30 * 30 && triangles < 2 * 36 * 36);
    karst_world_destroy(world);
}

static void grow_and_flood(karst_context *context) {
    karst_world *world = flat_world(context);
    karst_feature hill = karst_feature_default(KARST_FEATURE_HILL);
    hill.at = point(16.0, 0.0, 16.0);
    hill.radius_m = 6.0;
    hill.roughness_m = 0.0;
    karst_recipe *recipe = NULL;
    OK(karst_recipe_create(context, 1, &recipe, &error));
    OK(karst_recipe_add(recipe, &hill, &error));
    OK(karst_world_generate(world, recipe, NULL, &error));
    karst_recipe_destroy(recipe);
    EXPECT(fabs(karst_snapshot_height(NOW(world), 16.0, 16.0) - hill.height_m) < 0.1);

    karst_scatter_def bushes = karst_scatter_def_default(KARST_BUSH);
    bushes.count = 20;
    OK(karst_world_scatter(world, &bushes, NULL, &error));
    size_t count = 0;
    for (int32_t tile = 0; tile < 4; tile++)
        count += karst_snapshot_plant_instances(NOW(world), tile % 2, tile / 2, NULL, 0);
    EXPECT(count == 20);
    const karst_point pit = {48.0, 0.0, 48.0};
    const karst_plant_def pine = karst_plant_def_default(KARST_PINE, pit);
    uint64_t id = 0;
    karst_plant plant;
    OK(karst_world_add_plant(world, &pine, &id, &error));
    EXPECT(karst_snapshot_plant(NOW(world), id, &plant) && plant.kind == KARST_PINE);
    const karst_dig_def dig = karst_dig_def_default(karst_ball(pit, 2.0));
    OK(karst_world_dig(world, &dig, NULL, &error));
    EXPECT(!karst_snapshot_plant(NOW(world), id, &plant));

    const karst_source_def spring = karst_spring(point(48.0, -1.0, 48.0), 0.5);
    OK(karst_world_add_source(world, &spring, NULL, &error));
    OK(karst_world_tick_water(world, 2 * KARST_WATER_STEPS_PER_SECOND, &error));
    karst_water_ledger ledger;
    ledger.size = sizeof ledger;
    karst_snapshot_water_ledger(NOW(world), &ledger);
    EXPECT(fabs(ledger.held_m3 - 1.0) < 0.001);
    EXPECT(karst_snapshot_water_at(NOW(world), point(48.0, -1.9, 48.0), NULL));
    karst_world_destroy(world);
}

static int count_create(void *count, const char *path, void **file) {
    ++*(int *)count;
    return karst_files_system()->create(karst_files_system()->user, path, file);
}

static void take_gold(void *gold, const char *name, const void *data, size_t bytes) {
    EXPECT(strcmp(name, "gold") == 0 && bytes == sizeof(int32_t));
    memcpy(gold, data, bytes);
}

static void save_a_game(const char *path) {
    int created = 0;
    karst_files files = karst_files_default();
    files.user = &created;
    files.create = count_create;
    karst_context_def hooks = karst_context_def_default();
    hooks.files = &files;
    karst_context *context = NULL;
    OK(karst_context_create(&hooks, &context, &error));
    karst_world *world = flat_world(context);
    karst_context_release(context);

    karst_save_def changes = karst_save_def_default();
    changes.base = karst_snapshot_retain(NOW(world));
    int32_t gold = 42;
    OK(karst_world_set_data(world, "gold", &gold, sizeof gold, &error));
    karst_save *save = NULL;
    OK(karst_save_start(NOW(world), path, &changes, &save, &error));
    OK(karst_world_revert(world, changes.base, &error));
    karst_snapshot_release(changes.base);
    OK(karst_save_finish(save, &error));
    EXPECT(created == 1 && !karst_snapshot_data(NOW(world), "gold", NULL));

    karst_file_info info;
    info.size = sizeof info;
    gold = 0;
    EXPECT(karst_file_is_save(NULL, path));
    OK(karst_file_inspect(NULL, path, &info, NULL, NULL, &error));
    OK(karst_file_read_data(NULL, path, "gold", take_gold, &gold, &error));
    OK(karst_world_load(world, path, NULL, &error));
    EXPECT(gold == 42 && info.kind == KARST_FILE_CHANGES &&
           info.hash == karst_snapshot_hash(NOW(world)));
    karst_world_destroy(world);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    karst_context *context = NULL;
    OK(karst_context_create(NULL, &context, &error));
    shape_the_landscape(context);
    build_and_walk(context);
    grow_and_flood(context);
    save_a_game(argv[1]);

    karst_world *world = flat_world(context);

    const karst_stroke_def raise = karst_stroke_def_default(KARST_TOOL_RAISE);
    const karst_pointer pointer = karst_pointer_at(12.0, 12.0);
    OK(karst_world_stroke(world, &raise, &pointer, 1, NULL, &error));
    EXPECT(fabs(ground_at(world, 12.0, 12.0) - raise.amount_m) < 0.05);
    const uint64_t sculpted = karst_snapshot_hash(NOW(world));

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
    OK(karst_snapshot_save(NOW(world), argv[1], NULL, &error));
    karst_world *opened = NULL;
    OK(karst_world_open(argv[1], NULL, &opened, &error));
    EXPECT(karst_snapshot_hash(NOW(opened)) == karst_snapshot_hash(NOW(world)));
    EXPECT(fabs(karst_snapshot_water_volume(NOW(opened), karst_box_all()) - 3.0) < 0.001);

    OK(karst_world_undo(world, &error));
    OK(karst_world_undo(world, &error));
    EXPECT(karst_snapshot_hash(NOW(world)) == sculpted);

    karst_world_destroy(opened);
    karst_world_destroy(world);
    karst_context_release(context);
    printf("client: karst %s works\n", karst_version());
    return EXIT_SUCCESS;
}
