// Each engine's folder, put together again by that engine's own conventions. What an engine shows
// is then compared with the world in compass terms: east, up and south, in metres.
#include "formats/gltf.h"
#include "formats/textures.h"
#include "formats/triangles.h"

#include <karst/cover.h>
#include <karst/manage.h>
#include <karst/splines.h>
#include <karst/tint.h>
#include <karst/water.h>

#include "base/maths.h"

#define SNAP(world) karst_world_snapshot(world)

static const karst_point mouth = {-70, 0, 231}; // The top of a shaft, which leads to a room.

// 80 by 44 m with vertices 2 m apart, which is no size of any engine's, and away from the origin.
static karst_world *level(void) {
    karst_world_def def = karst_world_def_default();
    def.context = fix.context;
    def.width = 41, def.height = 23;
    def.spacing_x_m = def.spacing_z_m = 2;
    def.low_m = -3, def.high_m = 4;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    uint16_t *heights = rolling_map(41, 23);
    assert_ok(karst_world_write_heights(world, (karst_rect){0, 0, 41, 23}, heights, &test_error));
    free(heights);
    assert_ok(karst_world_set_origin(world, -100, 200, &test_error));
    give_textures(world);

    // Sand in the north-east, half covered by snow that is not blended.
    uint8_t paint[10 * 6];
    karst_material snow = karst_material_default();
    karst_snapshot_material(SNAP(world), KARST_SNOW, &snow);
    snow.blended = false;
    snprintf(snow.name, sizeof snow.name, "../Snö \"white\"");
    assert_ok(karst_world_set_material(world, KARST_SNOW, &snow, &test_error));
    for (int32_t id = KARST_SAND; id <= KARST_SNOW; id++) {
        memset(paint, id == KARST_SAND ? 255 : 102, sizeof paint);
        assert_ok(karst_world_write_weights(world, (karst_rect){30, 0, 10, 6}, &id,
                                            (const uint8_t *[]){paint}, 1, &test_error));
    }
    assert_ok(karst_world_write_tint(world, (karst_rect){3, 2, 1, 1}, (const uint8_t[]){10, 20, 30},
                                     &test_error));

    const karst_spline_point points[] = {{{-96, 1, 204}, 2, 1}, {{-84, 1, 206}, 3, 1}};
    karst_spline_def road = karst_spline_def_default();
    road.points = points, road.count = 2;
    assert_ok(karst_world_add_spline(world, &road, NULL, &test_error));
    dig_tunnel(world, (karst_point){mouth.x, 5, mouth.z}, (karst_point){mouth.x, -8, mouth.z}, 2);
    dig_tunnel(world, (karst_point){mouth.x, -8, mouth.z}, (karst_point){mouth.x + 9, -8, mouth.z},
               1.5);
    assert_ok(karst_world_fill_basin(world, (karst_point){mouth.x, -9, mouth.z}, -8.5, NULL,
                                     &test_error));
    karst_scatter_def boulders = karst_scatter_def_default(KARST_BOULDER); // They lean.
    boulders.count = 12;
    boulders.region = (karst_box){{-60, -5, 202}, {-24, 9, 242}};
    assert_ok(karst_world_scatter(world, &boulders, NULL, &test_error));
    return world;
}

// A folder, as its engine reads it.
typedef struct scene {
    karst_engine engine;
    json_t *manifest;
    const json_t *landscape;
    int32_t width, height;
    karst_point corner, step; // In compass terms: the first vertex, and how far the next ones are.
    double *heights;          // In the engine's order of rows.
    karst_image *holes;
} scene;

static const char *file_of(const json_t *name) {
    assert_non_null(name);
    assert_null(strpbrk(json_string_value(name), "/\\\" "));
    return test_path(json_string_value(name));
}

static karst_image *image_of(const json_t *name) {
    karst_image *image;
    assert_ok(karst_image_read(fix.context, file_of(name), &image, &test_error));
    return image;
}

static karst_point point_of(const json_t *owner, const char *key) {
    return (karst_point){number_of(owner, key, 0), number_of(owner, key, 1),
                         number_of(owner, key, 2)};
}

// Unreal is left-handed with Z up, in centimetres. Unity is left-handed with Y up.
static karst_point to_compass(const scene *s, karst_point at) {
    if (s->engine == KARST_ENGINE_UNREAL) return (karst_point){at.x / 100, at.z / 100, at.y / 100};
    return (karst_point){at.x, at.y, s->engine == KARST_ENGINE_UNITY ? -at.z : at.z};
}

static karst_point to_world(const scene *s, karst_point at) {
    return ks_sub(to_compass(s, at), to_compass(s, point_of(s->manifest, "origin")));
}

// What each engine's glTF importer does to a vertex.
static karst_point imported(const scene *s, karst_point at) {
    if (s->engine == KARST_ENGINE_UNREAL) return (karst_point){100 * at.x, 100 * at.z, 100 * at.y};
    return (karst_point){s->engine == KARST_ENGINE_UNITY ? -at.x : at.x, at.y, at.z};
}

static karst_point turned(const double q[4], karst_point point) {
    const karst_point axis = {q[0], q[1], q[2]}, twice = ks_scale(ks_cross(axis, point), 2.0);
    return ks_add(point, ks_add(ks_scale(twice, q[3]), ks_cross(axis, twice)));
}

static soup placed_mesh(const scene *s, const char *key) {
    const json_t *entry = json_object_get(s->manifest, key);
    double q[4];
    for (size_t k = 0; k < 4; k++) q[k] = number_of(entry, "rotation", k);
    soup all = {0};
    load_triangles(&all, file_of(json_object_get(entry, "file")));
    for (size_t i = 0; i < all.count; i++)
        all.corners[i] = to_world(
            s, ks_add(point_of(entry, "position"), turned(q, imported(s, all.corners[i]))));
    return all;
}

static void read_unreal(scene *s) {
    const int32_t quads =
        (int32_t)(json_integer_value(json_object_get(s->landscape, "section_quads")) *
                  json_integer_value(json_object_get(s->landscape, "sections")));
    assert_true(quads == 63 || quads == 126 || quads == 127 || quads == 254);
    assert_int_equal(s->width, quads * (int32_t)number_of(s->landscape, "components", 0) + 1);
    assert_int_equal(s->height, quads * (int32_t)number_of(s->landscape, "components", 1) + 1);
    karst_heightmap *map = read_map(file_of(json_object_get(s->landscape, "heights")));
    karst_import_def def = karst_import_def_default();
    karst_world *plain;
    assert_ok(karst_world_import(map, &def, &plain, &test_error));
    assert_true(world_info(plain).vertices.width == s->width &&
                world_info(plain).vertices.height == s->height);
    uint16_t *values = world_heights(plain);
    const karst_point location = point_of(s->landscape, "location"),
                      scale = point_of(s->landscape, "scale");
    for (int32_t i = 0; i < s->width * s->height; i++)
        s->heights[i] = (location.z + (values[i] - 32768) / 128.0 * scale.z) / 100;
    s->corner = to_world(s, location);
    s->step = to_compass(s, scale);
    free(values);
    karst_world_destroy(plain);
    karst_heightmap_destroy(map);
}

static void read_unity(scene *s) {
    const int32_t quads = s->width - 1;
    assert_true(s->width == s->height && quads >= 32 && quads <= 4096 &&
                (quads & (quads - 1)) == 0);
    size_t bytes;
    uint8_t *raw = get_file(file_of(json_object_get(s->landscape, "heights")), &bytes);
    assert_int_equal(bytes, 2 * s->width * s->height);
    const karst_point position = point_of(s->landscape, "position"),
                      size = point_of(s->landscape, "size");
    for (size_t i = 0; i < bytes / 2; i++)
        s->heights[i] = position.y + (raw[2 * i] | raw[2 * i + 1] << 8) / 65536.0 * size.y;
    s->corner = to_world(s, position);
    s->step = to_compass(s, ks_scale(size, 1.0 / quads));
    free(raw);
}

// The rows of an uncompressed EXR file end it, each behind 8 bytes.
static void read_godot(scene *s) {
    size_t bytes;
    uint8_t *exr = get_file(file_of(json_object_get(s->landscape, "heights")), &bytes);
    for (int32_t i = 0; i < s->width * s->height; i++) {
        float value;
        memcpy(&value,
               exr + bytes - (size_t)(s->height - i / s->width) * (8 + 4 * (size_t)s->width) + 8 +
                   4 * (size_t)(i % s->width),
               sizeof value);
        s->heights[i] = value;
    }
    assert_near(ks_length(point_of(s->landscape, "position")), 0,
                0); // On Terrain3D's grid of regions.
    s->corner = to_world(s, point_of(s->landscape, "position"));
    s->step = (karst_point){number_of(s->landscape, "spacing", 0), 0,
                            number_of(s->landscape, "spacing", 1)};
    free(exr);
}

static json_t *export_for(const karst_world *world, karst_engine engine, karst_export_def def) {
    def.texel_m = 0.5;
    assert_ok(
        karst_snapshot_export_engine(SNAP(world), test_path(""), engine, &def, NULL, &test_error));
    json_t *manifest = json_load_file(test_path("karst.json"), 0, NULL);
    assert_non_null(manifest);
    return manifest;
}

static scene open_scene(json_t *manifest, karst_engine engine, size_t landscape) {
    scene s = {.engine = engine,
               .manifest = json_incref(manifest),
               .landscape = json_array_get(json_object_get(manifest, "landscapes"), landscape)};
    s.width = (int32_t)number_of(s.landscape, "vertices", 0);
    s.height = (int32_t)number_of(s.landscape, "vertices", 1);
    s.heights = calloc((size_t)s.width * s.height + 1, sizeof *s.heights);
    (engine == KARST_ENGINE_UNREAL  ? read_unreal
     : engine == KARST_ENGINE_UNITY ? read_unity
                                    : read_godot)(&s);
    s.holes = image_of(json_object_get(s.landscape, "holes"));
    assert_int_equal(s.holes->width, s.width - (engine == KARST_ENGINE_UNITY));
    assert_int_equal(s.holes->height, s.height - (engine == KARST_ENGINE_UNITY));
    return s;
}

static void close_scene(scene *s) {
    json_decref(s->manifest);
    free(s->heights);
    karst_image_destroy(s->holes);
}

// In the engine's vertices.
static void grid_place(const scene *s, double x, double z, double place[2]) {
    place[0] = (x - s->corner.x) / s->step.x;
    place[1] = (z - s->corner.z) / s->step.z;
}

static double share_of(const double place[2], int32_t corner) {
    const double u = place[0] - floor(place[0]), v = place[1] - floor(place[1]);
    return (corner % 2 ? u : 1 - u) * (corner / 2 ? v : 1 - v);
}

static double ground_at(const scene *s, double x, double z) {
    double place[2], height = 0;
    grid_place(s, x, z, place);
    assert_true(place[0] >= 0 && place[1] >= 0 && place[0] <= s->width - 1 &&
                place[1] <= s->height - 1);
    for (int32_t k = 0; k < 4; k++)
        if (share_of(place, k) > 0)
            height +=
                share_of(place, k) *
                s->heights[((int32_t)place[1] + k / 2) * s->width + (int32_t)place[0] + k % 2];
    return height;
}

// Unity's textures have their first row at the bottom.
static uint8_t pixel(const scene *s, const karst_image *image, int32_t x, int32_t row,
                     int32_t channel) {
    const int32_t y = s->engine == KARST_ENGINE_UNITY ? image->height - 1 - row : row;
    return image->rgba[4 * (y * image->width + x) + channel];
}

// Unity removes quads. Unreal masks what is over two thirds hidden. Terrain3D drops the triangles
// of a hidden vertex, for which the whole quad stands here.
static bool is_drawn(const scene *s, double x, double z) {
    double place[2], hidden = 0;
    grid_place(s, x, z, place);
    if (s->engine == KARST_ENGINE_UNITY)
        return pixel(s, s->holes, (int32_t)place[0], (int32_t)place[1], 0) == 0;
    for (int32_t k = 0; k < 4; k++)
        hidden += share_of(place, k) *
                  pixel(s, s->holes, (int32_t)place[0] + k % 2, (int32_t)place[1] + k / 2, 0) / 255;
    return s->engine == KARST_ENGINE_UNREAL ? hidden < 2.0 / 3 : hidden == 0;
}

// The highest of a mesh over a place, or -HUGE_VAL.
static double top_of(const soup *all, double x, double z) {
    double top = -HUGE_VAL;
    for (const karst_point *c = all->corners; c < all->corners + all->count; c += 3) {
        if ((c[0].x > x) == (c[1].x > x) && (c[1].x > x) == (c[2].x > x)) continue;
        double shares[3], sum = 0;
        for (int k = 0; k < 3; k++)
            sum += shares[k] = (c[(k + 1) % 3].z - z) * (c[(k + 2) % 3].x - x) -
                               (c[(k + 1) % 3].x - x) * (c[(k + 2) % 3].z - z);
        if (sum > 0 && shares[0] >= 0 && shares[1] >= 0 && shares[2] >= 0)
            top = fmax(top, (shares[0] * c[0].y + shares[1] * c[1].y + shares[2] * c[2].y) / sum);
    }
    return top;
}

static void check_rim(void *user, edge open) {
    assert_near(open.from.y, ground_at(user, open.from.x, open.from.z), 0.002);
}

static void check_cave(scene *s, const karst_world *world) {
    soup cave = placed_mesh(s, "caves"), water = placed_mesh(s, "water");
    assert_true(survey_edges(&cave, check_rim, s).open > 20);
    // From above, the shaft is open down to its floor, and all around it there is ground with no
    // gap.
    for (int i = 0; i < 34 * 34; i++) {
        const int column = i % 34, row = i / 34;
        const double x = mouth.x - 11 + 0.65 * column + 0.013,
                     z = mouth.z - 11 + 0.65 * row + 0.007,
                     from_shaft = hypot(x - mouth.x, z - mouth.z);
        const double seen =
            fmax(top_of(&cave, x, z), is_drawn(s, x, z) ? ground_at(s, x, z) : -HUGE_VAL);
        if (from_shaft < 1.6) assert_near(seen, -8 - sqrt(4 - from_shaft * from_shaft), 0.3);
        if (from_shaft > 2.6) assert_near(seen, karst_snapshot_height(SNAP(world), x, z), 0.3);
    }
    assert_near(top_of(&water, mouth.x + 0.1, mouth.z + 0.2), -8.5, 0.05);
    free(cave.corners);
    free(water.corners);
}

static void check_plants(const scene *s, const karst_world *world) {
    size_t bytes, rows = 0;
    char *text = (char *)get_file(file_of(json_object_get(s->manifest, "plants")), &bytes), *rest;
    strtok_r(text, "\r\n", &rest);
    for (char *row; (row = strtok_r(NULL, "\r\n", &rest)); rows++) {
        karst_plant plant;
        assert_true(karst_snapshot_plant(SNAP(world), strtoull(row, &row, 10), &plant));
        row = strchr(row + 1, ',');
        double v[8];
        for (int i = 0; i < 8; i++) v[i] = strtod(row + 1, &row);
        assert_string_equal(row, ",model_3_boulder.glb");
        const karst_point at = {v[0], v[1], v[2]}, foot = to_world(s, at), mark = {1, 2, 3};
        assert_true(is_drawn(s, foot.x, foot.z));
        assert_near(foot.y - plant.offset_m, ground_at(s, foot.x, foot.z), 0.2);
        const karst_point shown =
            to_world(s, ks_add(at, ks_scale(turned(v + 3, imported(s, mark)), v[7])));
        assert_near(ks_length(ks_sub(shown, ks_add(plant.at, ks_scale(turned(plant.rotation, mark),
                                                                      plant.scale)))),
                    0, 1e-6);
    }
    assert_int_equal(rows, 12);
    free(text);
    soup model = {0};
    load_triangles(&model, test_path("model_3_boulder.glb"));
    assert_true(model.count > 0 && ks_length(bounds_of(&model).min) < 3 &&
                ks_length(bounds_of(&model).max) < 3);
    free(model.corners);
}

static uint8_t value_at(const scene *s, const json_t *name, double x, double z, int32_t channel) {
    karst_image *image = image_of(name);
    double place[2];
    grid_place(s, x, z, place);
    const uint8_t value =
        pixel(s, image, (int32_t)lround(place[0] * (image->width - 1) / (s->width - 1)),
              (int32_t)lround(place[1] * (image->height - 1) / (s->height - 1)), channel);
    assert_true(image->width == s->width ||
                (s->engine == KARST_ENGINE_UNITY && image->width == s->width - 1));
    karst_image_destroy(image);
    return value;
}

static void check_paint(const scene *s) {
    const json_t *weights = json_object_get(s->landscape, "weights"),
                 *materials = json_object_get(s->manifest, "materials");
    assert_true(json_array_size(weights) == 3 && json_array_size(materials) == 3);
    assert_string_equal(json_string_value(json_object_get(json_array_get(materials, 2), "name")),
                        "../Snö \"white\"");
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(value_at(s, json_array_get(weights, i), -30, 204, 0),
                         ((int[]){0, 153, 102})[i]);
        assert_int_equal(value_at(s, json_array_get(weights, i), -30, 240, 0), i ? 0 : 255);
    }
    assert_int_equal(value_at(s, json_object_get(s->landscape, "tint"), -94, 204, 2), 30);

    // Grass leans to the north, which is up its image. Only Unreal wants green to point down.
    karst_image *color = image_of(json_object_get(json_array_get(materials, 0), "color"));
    karst_image *normal = image_of(json_object_get(json_array_get(materials, 0), "normal"));
    assert_memory_equal(color->rgba + 4 * (size_t)(color->width + 1) * 8,
                        ((uint8_t[]){200, 40, 40}), 3);
    for (size_t k = 0; k < 3; k++)
        assert_near(normal->rgba[k],
                    ((int[]){191, s->engine == KARST_ENGINE_UNREAL ? 96 : 159, 233})[k], 2);
    karst_image_destroy(color);
    karst_image_destroy(normal);
}

static void check_control(const scene *s) {
    size_t bytes;
    uint8_t *file = get_file(file_of(json_object_get(s->landscape, "control")), &bytes);
    assert_int_equal(bytes, 4 * s->width * s->height);
    for (int32_t i = 0; i < s->width * s->height; i++) {
        uint32_t bits;
        memcpy(&bits, file + 4 * (size_t)i, sizeof bits);
        const bool sandy = i % s->width >= 30 && i % s->width < 40 && i / s->width < 6;
        assert_int_equal(bits >> 2 & 1, s->holes->rgba[4 * (size_t)i] != 0);
        assert_int_equal(bits & ~4U, sandy ? 1U << 27 | 2U << 22 | 102U << 14 : 0);
    }
    free(file);
}

static void check_spline(const scene *s) {
    json_t *file = json_load_file(file_of(json_object_get(s->manifest, "splines")), 0, NULL);
    const json_t *end = json_array_get(
        json_object_get(json_array_get(json_object_get(file, "splines"), 0), "points"), 1);
    assert_near(
        ks_length(ks_sub(to_world(s, point_of(end, "position")), (karst_point){-84, 1, 206})), 0,
        1e-9);
    assert_near(json_number_value(json_object_get(end, "width")),
                s->engine == KARST_ENGINE_UNREAL ? 300 : 3, 1e-9);
    json_decref(file);
}

TEST(each_engine_has_the_cave_in_its_hole_and_the_plants_on_the_ground) {
    karst_world *world = level();
    for (karst_engine engine = KARST_ENGINE_UNREAL; engine <= KARST_ENGINE_GODOT; engine++) {
        json_t *manifest = export_for(world, engine, karst_export_def_default());
        scene s = open_scene(manifest, engine, 0);
        json_decref(manifest);
        for (int32_t z = 200; z <= 244; z += 2)
            for (int32_t x = -100; x <= -20; x += 2)
                assert_near(ground_at(&s, x, z), karst_snapshot_height(SNAP(world), x, z), 1e-5);
        assert_true(is_drawn(&s, -20.1, 243.9) && is_drawn(&s, -99.9, 200.1));
        if (engine != KARST_ENGINE_GODOT)
            assert_true(!is_drawn(&s, -18.1, 230) && !is_drawn(&s, -50, 245.9)); // The padding.
        check_cave(&s, world);
        check_plants(&s, world);
        check_paint(&s);
        check_spline(&s);
        if (engine == KARST_ENGINE_GODOT) check_control(&s);
        size_t bytes;
        char *steps = (char *)get_file(test_path("steps.txt"), &bytes);
        assert_non_null(
            strstr(steps, ((const char *[]){"Location to X -10000, Y 20000, Z 50.005341",
                                            "Position X -100, Y -3, Z -328",
                                            "water at X 100, Y 0, Z -200"})[engine]));
        free(steps);
        free(get_file(file_of(json_object_get(s.manifest, "script")), &bytes));
        assert_true(bytes > 1000);
        close_scene(&s);
    }
    karst_world_destroy(world);
    assert_valid_gltf("caves.glb", "model_256_grass.glb");
}

TEST(a_region_keeps_its_place) {
    karst_world *world = level();
    karst_export_def def = karst_export_def_default();
    def.region = (karst_box){{-83, -HUGE_VAL, 217}, {-55, HUGE_VAL, 300}};
    def.ground_only = true;
    json_t *manifest = export_for(world, KARST_ENGINE_UNITY, def);
    scene s = open_scene(manifest, KARST_ENGINE_UNITY, 0);
    assert_true(s.width == 33 && s.corner.x == -82);
    assert_near(ground_at(&s, -60, 220), karst_snapshot_height(SNAP(world), -60, 220), 1e-5);
    soup cave = placed_mesh(&s, "caves");
    assert_true(survey_edges(&cave, check_rim, &s).open > 20);
    assert_true(!json_object_get(manifest, "plants") && !json_object_get(manifest, "water") &&
                !json_object_get(manifest, "splines"));
    free(cave.corners);
    close_scene(&s);
    json_decref(manifest);
    karst_world_destroy(world);
}

TEST(a_long_map_becomes_landscapes_that_meet) {
    use_comma_locale();
    for (karst_engine engine = KARST_ENGINE_UNREAL; engine <= KARST_ENGINE_UNITY; engine++) {
        const int32_t width = engine == KARST_ENGINE_UNREAL ? 8200 : 700;
        karst_world *world = rolling_world(width, 9, 0, 100.5);
        give_textures(world);
        karst_export_def def = karst_export_def_default();
        def.ground_only = true;
        json_t *manifest = export_for(world, engine, def);
        assert_int_equal(json_array_size(json_object_get(manifest, "landscapes")), 2);
        scene west = open_scene(manifest, engine, 0), east = open_scene(manifest, engine, 1);
        const double seam = west.corner.x + west.width - 1;
        assert_true(east.corner.x == seam && east.corner.z == west.corner.z);
        for (int32_t z = 0; z < 9; z++) {
            assert_near(ground_at(&west, seam, z), ground_at(&east, seam, z), 0);
            assert_near(ground_at(&east, width - 1, z),
                        karst_snapshot_height(SNAP(world), width - 1, z), 1e-5);
        }
        size_t bytes;
        char *steps = (char *)get_file(test_path("steps.txt"), &bytes);
        assert_non_null(
            strstr(steps, engine == KARST_ENGINE_UNREAL ? "Z 19.629206" : "Y 100.501534"));
        free(steps);
        close_scene(&west);
        close_scene(&east);
        json_decref(manifest);
        karst_world_destroy(world);
    }
}

static bool stop_late(void *user, const char *task, double done) {
    (void)task;
    assert_true(done >= 0 && done <= 1);
    return done < *(const double *)user;
}

TEST(a_folder_is_replaced_whole_or_not_at_all) {
    karst_world *world = rolling_world(9, 9, -1, 1);
    give_textures(world);
    put_text("karst.json", "someone's work");
    const size_t files = count_files();
    karst_export_def def = karst_export_def_default();
    def.ground_only = true;
    double late = 0.8;
    def.progress = (karst_progress){.report = stop_late, .user = &late};
    assert_fails(karst_snapshot_export_engine(SNAP(world), test_path(""), KARST_ENGINE_GODOT, &def,
                                              NULL, &test_error),
                 KARST_ERR_CANCELLED, "");
    late = 2;
    karst_result result = KARST_ERR_MEMORY;
    for (long long allowed = 0; result == KARST_ERR_MEMORY; allowed++) {
        size_t bytes;
        free(get_file(test_path("karst.json"), &bytes));
        assert_true(bytes == 14 && count_files() == files);
        test_heap_fail_after(&fix.heap, allowed);
        result = karst_snapshot_export_engine(SNAP(world), test_path(""), KARST_ENGINE_GODOT, &def,
                                              NULL, &test_error);
        test_heap_recover(&fix.heap);
    }
    assert_ok(result);
    def.max_bytes = 10;
    assert_fails(karst_snapshot_export_engine(SNAP(world), test_path(""), KARST_ENGINE_UNITY, &def,
                                              NULL, &test_error),
                 KARST_ERR_LIMIT, "`region`");
    assert_fails(
        karst_snapshot_export_engine(SNAP(world), "", KARST_ENGINE_UNITY, NULL, NULL, &test_error),
        KARST_ERR_ARGUMENT, "empty");
    karst_world_destroy(world);
}

TEST_MAIN(F(a_folder_is_replaced_whole_or_not_at_all),
          F(each_engine_has_the_cave_in_its_hole_and_the_plants_on_the_ground),
          F(a_region_keeps_its_place), F(a_long_map_becomes_landscapes_that_meet))
