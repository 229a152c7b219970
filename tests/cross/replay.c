// replay.c: plays one scene through the whole core and prints a hash after each step. Every
// machine, compiler, kernel set and thread count must print the same: see hashes.txt.
//   replay THREADS [WORLD_TO_WRITE]
//   replay --open WORLD              prints the scene's last world hash again, from a file
#include <inttypes.h>
#include <karst/karst.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RAYS 4000
#define FNV_START UINT64_C(0xcbf29ce484222325)

static karst_error error;

static void need(bool holds, const char *step) {
    if (holds) return;
    fprintf(stderr, "replay: %s failed: %s\n", step, error.message);
    exit(EXIT_FAILURE);
}

#define OK(call) need((call) == KARST_OK, #call)

// FNV-1a, which shares nothing with the library's own hash.
static void mix(uint64_t *hash, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) *hash = (*hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3;
}

static void print(const char *step, uint64_t hash) {
    printf("%-9s %016" PRIx64 "\n", step, hash);
}

static uint64_t hash_of(const karst_world *world) {
    return karst_snapshot_hash(karst_world_snapshot(world));
}

static karst_point ground(const karst_world *world, double x, double z, double above_m) {
    return (karst_point){x, karst_snapshot_height(karst_world_snapshot(world), x, z) + above_m, z};
}

static void sculpt(karst_world *world) {
    for (karst_tool tool = KARST_TOOL_RAISE; tool <= KARST_TOOL_PAINT_RULE; tool++) {
        if (tool >= KARST_TOOL_MIRROR && tool <= KARST_TOOL_ERASE) continue;
        karst_stroke_def def = karst_stroke_def_default(tool);
        def.material = KARST_ROCK;
        def.curve = (karst_curve)(tool % 4);
        const double x = 20.3 + 3.1 * (double)tool;
        const karst_pointer path[] = {karst_pointer_at(x, 30.7), karst_pointer_at(x + 7.9, 41.2)};
        OK(karst_world_stroke(world, &def, path, 2, NULL, &error));
    }
}

// Each of these stores a kind of record, which must not take its layout from the machine.
static void author(karst_world *world) {
    karst_material clay = karst_material_default();
    strcpy(clay.name, "clay");
    karst_spline_def road = karst_spline_def_default();
    OK(karst_world_add_material(world, &clay, false, &road.material, &error));
    karst_layer layer = karst_layer_default();
    strcpy(layer.name, "dunes");
    layer.strength = 0.7;
    int32_t id;
    OK(karst_world_add_layer(world, &layer, &id, &error));
    OK(karst_world_activate_layer(world, id, &error));
    const karst_stroke_def noise = karst_stroke_def_default(KARST_TOOL_NOISE);
    const karst_pointer pointer = karst_pointer_at(80.0, 60.0);
    OK(karst_world_stroke(world, &noise, &pointer, 1, NULL, &error));
    const karst_spline_point points[] = {{ground(world, 8.0, 12.0, 0.5), 3.0, 2.0},
                                         {ground(world, 12.5, 35.0, -1.0), 4.0, 3.0},
                                         {ground(world, 7.0, 55.0, 0.0), 3.0, 2.0}};
    road.points = points;
    road.count = 3;
    OK(karst_world_add_spline(world, &road, &id, &error));
    OK(karst_world_set_data(world, "score", "12", 2, &error));
}

static void dig(karst_world *world) {
    const karst_shape shapes[] = {
        karst_ball(ground(world, 20.1, 80.3, 0.0), 4.3),
        karst_capsule(ground(world, 20.1, 80.3, -2.0), ground(world, 33.7, 76.9, -5.0), 1.6),
        karst_cylinder(ground(world, 33.7, 76.9, 2.0), ground(world, 34.2, 77.0, -8.0), 1.9),
        karst_turned_box(ground(world, 60.0, 20.0, 0.0), (karst_point){7.0, 3.0, 4.0},
                         (karst_point){11.0, 37.0, -23.0})};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        karst_dig_def def = karst_dig_def_default(shapes[i]);
        if (def.shape.kind == KARST_SHAPE_BOX) def.work = 20.0;
        OK(karst_world_dig(world, &def, NULL, &error));
    }
}

static void fill(karst_world *world) {
    karst_fill_def heap = karst_fill_def_default(karst_ball(ground(world, 70.4, 84.6, 0.5), 3.0));
    heap.volume_m3 = 40.0;
    OK(karst_world_fill(world, &heap, NULL, &error));
    karst_fill_def wall = karst_fill_def_default(karst_turned_box(
        ground(world, 50.0, 88.0, 1.0), (karst_point){4.0, 3.0, 1.0}, (karst_point){0, 0, 0}));
    wall.material = KARST_BRICK;
    OK(karst_world_fill(world, &wall, NULL, &error));
    const karst_smooth_volume_def smooth = karst_smooth_volume_def_default(heap.shape);
    OK(karst_world_smooth_volume(world, &smooth, NULL, &error));
    const karst_flatten_volume_def flatten =
        karst_flatten_volume_def_default(karst_ball(ground(world, 48.0, 48.0, 0.0), 3.0));
    OK(karst_world_flatten_volume(world, &flatten, NULL, &error));
}

// A rough rock, a small mesh that carves, and a road that tunnels through the rock.
static void modify(karst_world *world) {
    karst_modifier_def rock = karst_modifier_def_default(KARST_MODIFIER_BOULDER);
    rock.at = ground(world, 104.3, 20.6, 1.0);
    rock.size_m = (karst_point){9.0, 11.0, 7.0};
    rock.turn_deg.y = 31.0;
    OK(karst_world_add_modifier(world, &rock, NULL, &error));

    static const float corners[] = {0, 0, 0, 0, 0, 2, 2, 0, 0, 0, 2, 0};
    static const uint32_t faces[] = {0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3};
    karst_modifier_def pit = karst_modifier_def_default(KARST_MODIFIER_MESH);
    pit.at = ground(world, 110.2, 34.9, -1.0);
    pit.turn_deg = (karst_point){13.0, -47.0, 8.0};
    pit.vertices = corners;
    pit.triangles = faces;
    pit.vertex_count = pit.triangle_count = 4;
    OK(karst_world_add_modifier(world, &pit, NULL, &error));

    const karst_spline_point points[] = {{ground(world, 94.0, 19.0, 0.0), 3.0, 2.0},
                                         {ground(world, 115.0, 22.0, 0.0), 3.0, 2.0}};
    karst_spline_def road = karst_spline_def_default();
    road.points = points;
    road.count = 2;
    road.tunnel_under_m = 4.0;
    OK(karst_world_add_spline(world, &road, NULL, &error));
}

static void rules(karst_world *world) {
    karst_rule paint = karst_rule_default();
    paint.material = KARST_SNOW;
    paint.min_slope_deg = 12.0;
    paint.max_slope_deg = 30.0;
    paint.min_noise = 0.4;
    OK(karst_world_add_rule(world, &paint, NULL, &error));
    karst_rule bushes = karst_rule_default();
    bushes.kind = KARST_BUSH;
    bushes.density = 0.01;
    bushes.max_road_distance_m = 9.0;
    OK(karst_world_add_rule(world, &bushes, NULL, &error));
}

// A pillar is cut, tumbles, and is put back where it rests. Then a heap of sand slumps.
static void pieces(karst_world *world) {
    const karst_point foot = ground(world, 108.4, 108.7, -1.0);
    karst_fill_def pillar = karst_fill_def_default(
        karst_cylinder(foot, (karst_point){foot.x + 1.5, foot.y + 5.0, foot.z + 0.4}, 0.7));
    pillar.material = KARST_ROCK;
    OK(karst_world_fill(world, &pillar, NULL, &error));
    karst_dig_def cut = karst_dig_def_default(karst_ball(ground(world, 108.8, 108.8, 0.4), 1.2));
    cut.detach_m3 = 50.0;
    karst_edit_report report = {.size = sizeof report};
    OK(karst_world_dig(world, &cut, &report, &error));
    need(report.piece_count == 1, "detaching");

    const karst_piece *piece = report.pieces[0];
    uint64_t hash = FNV_START;
    mix(&hash, piece->data, piece->bytes);
    mix(&hash, piece->inertia, sizeof piece->inertia);
    mix(&hash, piece->axes, sizeof piece->axes);
    mix(&hash, piece->hull_points, piece->hull_point_count * 3 * sizeof(float));
    print("piece", hash);

    const karst_snapshot *now = karst_world_snapshot(world);
    karst_rubble *rubble;
    OK(karst_rubble_create(karst_snapshot_context(now), NULL, &rubble, &error));
    OK(karst_rubble_add(rubble, now, piece->data, piece->bytes, NULL, &error));
    OK(karst_rubble_update(rubble, world, NULL, KARST_MAX_FALL_S, &error));
    karst_rubble_destroy(rubble);

    karst_fill_def sand = karst_fill_def_default(karst_ball(ground(world, 98.2, 112.5, 3.0), 1.3));
    sand.material = KARST_SAND;
    OK(karst_world_fill(world, &sand, NULL, &error));
    const karst_settle_def settle =
        karst_settle_def_default(karst_ball(ground(world, 98.2, 112.5, 1.0), 4.5));
    OK(karst_world_settle(world, &settle, NULL, &error));
}

static void water(karst_world *world) {
    OK(karst_world_pour(world, ground(world, 20.1, 80.3, -1.0), 60.0, NULL, &error));
    const karst_source_def spring = karst_spring(ground(world, 28.0, 70.0, 1.0), 1.5);
    OK(karst_world_add_source(world, &spring, NULL, &error));
    OK(karst_world_flow(world, 5.0, NULL, &error));
}

// A river runs off the hill into a sea, and then its bank is breached.
static void river(karst_world *world) {
    karst_water_def sea = karst_water_def_default();
    sea.sea = true;
    sea.sea_level_m = -0.6;
    OK(karst_world_set_water_settings(world, &sea, &error));
    const karst_spline_point points[] = {{ground(world, 72.0, 34.0, -0.3), 3.0, 2.0},
                                         {ground(world, 76.5, 20.0, -0.3), 3.5, 2.0},
                                         {{74.0, -1.0, 3.0}, 4.0, 2.0}};
    karst_spline_def bed = karst_spline_def_default();
    bed.points = points;
    bed.count = 3;
    bed.depth_m = 1.0;
    bed.flow_m3_s = 2.0;
    OK(karst_world_add_spline(world, &bed, NULL, &error));
    const karst_dig_def breach =
        karst_dig_def_default(karst_ball(ground(world, 78.3, 20.4, 0.0), 2.0));
    OK(karst_world_dig(world, &breach, NULL, &error));
    OK(karst_world_flow(world, 3.0, NULL, &error));
    need(karst_snapshot_water_under(karst_world_snapshot(world), ground(world, 76.5, 20.0, 2.0),
                                    NULL),
         "filling the river");
}

static void plants(karst_world *world) {
    for (int32_t kind = KARST_PINE; kind <= KARST_BOULDER; kind++) {
        karst_scatter_def def = karst_scatter_def_default(kind);
        def.density = 0.03;
        def.seed = 7;
        OK(karst_world_scatter(world, &def, NULL, &error));
    }
    need(karst_snapshot_plant_count(karst_world_snapshot(world), 0) > 50, "scattering");
}

static karst_world *reopened(const karst_world *world, karst_context *context) {
    void *data;
    size_t bytes;
    OK(karst_snapshot_save_memory(karst_world_snapshot(world), NULL, &data, &bytes, &error));
    karst_open_def def = karst_open_def_default();
    def.context = context;
    karst_world *opened;
    OK(karst_world_open_memory(data, bytes, &def, &opened, &error));
    karst_context_free(context, data);
    need(hash_of(opened) == hash_of(world), "reopening");
    return opened;
}

static karst_result mix_mesh(void *hash, const karst_mesh *mesh, karst_error *unused) {
    (void)unused;
    const size_t count = mesh->vertex_count;
    mix(hash, &mesh->node, sizeof mesh->node);
    mix(hash, mesh->indices, (size_t)mesh->index_count * mesh->index_bytes);
    mix(hash, mesh->parts, mesh->part_count * sizeof *mesh->parts);
    mix(hash, mesh->positions, count * 3 * sizeof(float));
    mix(hash, mesh->normals, count * 3 * sizeof(float));
    mix(hash, mesh->colors, count * 4);
    mix(hash, mesh->packed, count * sizeof *mesh->packed);
    return KARST_OK;
}

static karst_result mix_water(void *hash, const karst_water_mesh *mesh, karst_error *unused) {
    (void)unused;
    mix(hash, mesh->indices, mesh->index_count * sizeof *mesh->indices);
    mix(hash, mesh->positions, (size_t)mesh->vertex_count * 3 * sizeof(float));
    return KARST_OK;
}

static void print_meshes(const karst_snapshot *snapshot) {
    karst_extract_def def = karst_extract_def_default();
    def.solid = true;
    def.arrays = KARST_ARRAYS_PLAIN | KARST_ARRAYS_PACKED;
    uint64_t ground_hash = FNV_START, water_hash = FNV_START;
    OK(karst_snapshot_extract(snapshot, &def, mix_mesh, &ground_hash, &error));
    OK(karst_snapshot_extract_water(snapshot, karst_box_all(), mix_water, &water_hash, &error));
    need(ground_hash != FNV_START && water_hash != FNV_START, "meshing");
    print("mesh", ground_hash);
    print("surface", water_hash);
}

static double uniform(uint64_t *seed, double low, double high) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(*seed >> 40) / (1 << 24);
}

// Rays from the air and from within the ground, and a sweep along every twentieth.
static void print_queries(const karst_world *world) {
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    static karst_ray rays[RAYS];
    static karst_hit hits[RAYS];
    uint64_t seed = 1, ray_hash = FNV_START, sweep_hash = FNV_START;
    for (size_t i = 0; i < RAYS; i++) {
        double draws[6]; // Drawn in order, which the arguments of a call are not.
        for (size_t n = 0; n < 6; n++) draws[n] = uniform(&seed, -1.0, 1.0);
        rays[i] = (karst_ray){
            ground(world, 48.0 + 40.0 * draws[0], 48.0 + 40.0 * draws[1], 2.0 + 6.0 * draws[2]),
            {draws[3], draws[4] - 0.5, draws[5]},
            60.0};
    }
    OK(karst_snapshot_raycast_many(snapshot, rays, RAYS, hits, &error));
    size_t found = 0;
    for (size_t i = 0; i < RAYS; i++) found += hits[i].found != 0;
    need(found > RAYS / 2, "casting rays");
    mix(&ray_hash, hits, sizeof hits);
    for (size_t i = 0; i < RAYS; i += 20) {
        const karst_body body = karst_body_sphere(rays[i].from, 0.4);
        OK(karst_snapshot_sweep(snapshot, &body, rays[i].direction, 10.0, hits, &error));
        mix(&sweep_hash, hits, sizeof *hits);
    }
    print("rays", ray_hash);
    print("sweeps", sweep_hash);
}

static karst_world *play(karst_context *context) {
    static const struct {
        const char *name;
        void (*run)(karst_world *world);
    } steps[] = {{"sculpt", sculpt}, {"author", author}, {"dig", dig},       {"fill", fill},
                 {"modify", modify}, {"rules", rules},   {"pieces", pieces}, {"water", water},
                 {"river", river},   {"plants", plants}};
    karst_world_def def = karst_world_def_default();
    karst_preset_suggest(KARST_PRESET_CAVES, &def);
    def.context = context;
    karst_world *world;
    OK(karst_world_create_preset(&def, KARST_PRESET_CAVES, 1, &world, &error));
    print("generate", hash_of(world));
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        const uint64_t before = hash_of(world);
        steps[i].run(world);
        need(hash_of(world) != before, steps[i].name);
        print(steps[i].name, hash_of(world));
    }
    karst_world *opened = reopened(world, context);
    karst_world_destroy(world);
    print("reopen", hash_of(opened));
    print_meshes(karst_world_snapshot(opened));
    print_queries(opened);
    return opened;
}

int main(int argc, char **argv) {
    need(argc == 2 || argc == 3, "reading the arguments");
    karst_world *world;
    if (argc == 3 && strcmp(argv[1], "--open") == 0) {
        OK(karst_world_open(argv[2], NULL, &world, &error));
        print("reopen", hash_of(world));
    } else {
        karst_context_def def = karst_context_def_default();
        def.threads = (int32_t)strtol(argv[1], NULL, 10);
        karst_context *context;
        OK(karst_context_create(&def, &context, &error));
        fprintf(stderr, "%s kernels, %d thread(s)\n", karst_context_kernels(context),
                (int)karst_context_threads(context));
        world = play(context);
        karst_context_release(context);
        if (argc == 3) OK(karst_snapshot_save(karst_world_snapshot(world), argv[2], NULL, &error));
    }
    karst_world_destroy(world);
    return EXIT_SUCCESS;
}
