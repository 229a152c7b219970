// presets.c: the built-in recipes. A seed changes their noise but not their plan, so the places
// that docs/generator.md names hold for every seed.
#include "land/layout.h"
#include "tools/generate/recipe.h"

// Adds features whose places count from the landscape's middle, and keeps the first failure.
typedef struct writer {
    karst_recipe *recipe;
    karst_box land;
    karst_point middle;
    karst_result result;
    karst_error *error;
} writer;

static void add(writer *w, karst_feature f) {
    f.at = ks_add(f.at, w->middle);
    f.to = ks_add(f.to, w->middle);
    // On a landscape smaller than the plan, rocks beyond the rim would hang in the air.
    if (f.kind >= KARST_FEATURE_ARCH && !ks_boxes_touch(w->land, (karst_box){f.at, f.at})) return;
    if (w->result == KARST_OK) w->result = karst_recipe_add(w->recipe, &f, w->error);
}

static karst_feature relief(karst_feature_kind kind, double x, double z, double radius,
                            double height, double roughness, double scale) {
    karst_feature f = karst_feature_default(kind);
    f.at = (karst_point){x, 0.0, z};
    f.radius_m = radius;
    f.height_m = height;
    f.roughness_m = roughness;
    f.scale_m = scale;
    return f;
}

static void add_noise(writer *w, double height, double scale, int32_t octaves, double sharpness) {
    karst_feature f = relief(KARST_FEATURE_NOISE, 0.0, 0.0, HUGE_VAL, height, 0.0, scale);
    f.octaves = octaves;
    f.sharpness = sharpness;
    f.gain = 0.45;
    add(w, f);
}

static void add_hills(writer *w) {
    add_noise(w, 20.0, 310.0, 2, 0.0);
    add_noise(w, 13.0, 190.0, 3, 0.6);
    add(w, relief(KARST_FEATURE_HILL, -95.0, -85.0, 150.0, 62.0, 14.0, 75.0));
    add(w, relief(KARST_FEATURE_HILL, 125.0, -30.0, 115.0, 42.0, 11.0, 60.0));
    add(w, relief(KARST_FEATURE_HILL, -55.0, 135.0, 95.0, 24.0, 7.0, 55.0));
    karst_feature benches = relief(KARST_FEATURE_TERRACES, 0.0, 0.0, HUGE_VAL, 13.0, 6.0, 90.0);
    benches.sharpness = 0.42;
    add(w, benches);
    add_noise(w, 0.3, 14.0, 2, 0.0);
}

static void add_cave_hill(writer *w) {
    add_noise(w, 2.0, 40.0, 3, 0.0);
    add(w, relief(KARST_FEATURE_HILL, 1.0, -8.0, 32.0, 21.5, 2.5, 18.0));
    add(w, relief(KARST_FEATURE_HILL, -10.0, -14.0, 19.0, 4.0, 1.0, 12.0));
    add(w, relief(KARST_FEATURE_HILL, -21.0, -1.0, 16.0, 6.5, 1.5, 12.0));
    add(w, relief(KARST_FEATURE_HILL, 19.0, 3.0, 18.0, 7.5, 1.5, 12.0));
    add(w, relief(KARST_FEATURE_HILL, 0.0, 8.0, 14.0, 4.5, 1.0, 12.0));
    add(w, relief(KARST_FEATURE_HILL, 42.0, -40.0, 22.0, 9.0, 2.5, 14.0));
    add(w, relief(KARST_FEATURE_HILL, -44.0, -36.0, 22.0, 12.0, 2.5, 14.0));
    karst_feature f = relief(KARST_FEATURE_TERRACES, 0.0, -6.0, 48.0, 6.5, 5.0, 21.0);
    f.sharpness = 0.66;
    add(w, f);
    f = relief(KARST_FEATURE_CLEARING, -6.0, 38.0, 23.0, 0.0, 1.2, 8.0);
    f.edge_m = 4.5;
    add(w, f);
    add_noise(w, 0.12, 4.5, 2, 0.0);
}

static karst_feature rock(karst_feature_kind kind, karst_point at, double roughness, double ledges,
                          int32_t cover) {
    karst_feature f = karst_feature_default(kind);
    f.at = at;
    f.roughness_m = roughness;
    f.ledges_m = ledges;
    f.cover = cover;
    f.scale_m = 4.5;
    return f;
}

typedef struct body {
    karst_point at, size, turn;
} body;

static void add_bodies(writer *w, karst_feature f, const body *bodies, size_t count) {
    for (size_t i = 0; i < count; i++) {
        f.at = bodies[i].at;
        f.size_m = bodies[i].size;
        f.turn_deg = bodies[i].turn;
        add(w, f);
    }
}

static void add_cliff(writer *w) {
    static const body crags[] = {
        {{0.0, 5.5, 10.5}, {15.0, 15.0, 9.0}, {0, -6, 0}},
        {{-11.5, 3.5, 10.0}, {11.0, 13.0, 8.5}, {0, -6, 0}},
        {{10.5, 4.0, 14.0}, {11.0, 13.5, 8.5}, {0, -34, 0}},
        {{-20.0, 1.0, 11.5}, {8.0, 8.0, 6.5}, {0, -14, 0}},
        {{16.5, 1.5, 20.0}, {8.0, 7.0, 6.5}, {0, -50, 0}},
        {{1.5, 10.2, 13.0}, {12.0, 3.2, 7.5}, {-4, -12, 3}}, // The brow over the entrance.
    };
    static const body boulders[] = {
        {{-8.0, 0.5, 19.0}, {4.2, 3.0, 3.0}, {0, 30, 14}},
        {{-5.6, 0.2, 21.2}, {1.7, 1.3, 1.9}, {0, 70, 0}},
        {{6.5, 0.4, 22.5}, {3.0, 2.0, 2.2}, {12, -20, 0}},
        {{-18.0, 0.3, 26.0}, {3.4, 1.9, 2.2}, {0, -40, 8}},
        {{8.0, 0.1, 33.0}, {2.1, 1.3, 1.5}, {0, 15, 0}},
    };
    const karst_point origin = {0.0, 0.0, 0.0};
    add_bodies(w, rock(KARST_FEATURE_OVERHANG, origin, 1.0, 0.28, KARST_GRASS), crags,
               KS_COUNT(crags));
    karst_feature f = rock(KARST_FEATURE_BOULDER, origin, 0.35, 0.0, 0);
    f.scale_m = 2.2;
    f.octaves = 2;
    add_bodies(w, f, boulders, KS_COUNT(boulders));
    f = rock(KARST_FEATURE_ARCH, (karst_point){17.0, 0.0, 19.5}, 0.7, 0.2, KARST_GRASS);
    f.to = (karst_point){31.0, -1.5, 24.0};
    f.height_m = 9.5;
    f.radius_m = 2.8;
    f.taper = 0.55;
    add(w, f);
}

// A point of a passage's floor, and the passage's radius there.
typedef struct station {
    karst_point floor;
    double radius;
} station;

static void add_passage(writer *w, const station *stations, size_t count) {
    karst_feature f = rock(KARST_FEATURE_PASSAGE, stations->floor, 0.6, 0.2, KARST_SAND);
    f.floor_m = 1.6;
    const karst_point up = {0.0, f.floor_m, 0.0};
    for (size_t i = 0; i + 1 < count; i++) {
        f.at = ks_add(stations[i].floor, up);
        f.to = ks_add(stations[i + 1].floor, up);
        f.radius_m = stations[i].radius;
        f.taper = stations[i + 1].radius / f.radius_m;
        add(w, f);
    }
}

static void add_spire(writer *w, karst_point at, double length, double radius, double taper) {
    karst_feature f = rock(KARST_FEATURE_SPIRE, at, 0.16 * radius, 0.05 * radius, 0);
    f.to = (karst_point){at.x, at.y + length, at.z};
    f.radius_m = radius;
    f.taper = taper;
    f.scale_m = 1.6;
    f.octaves = 1;
    add(w, f);
}

static void add_dripstones(writer *w) {
    static const struct {
        double x, z, roof, down, up, radius;
    } drips[] = {{-6.0, -12.5, 9.0, 6.0, 6.0, 1.7},  {7.0, -15.5, 8.0, 5.5, 5.5, 1.4},
                 {-2.5, -17.0, 8.5, 4.2, 2.8, 1.0},  {3.0, -19.0, 7.0, 3.0, 1.8, 0.8},
                 {7.5, -6.0, 8.0, 3.8, 2.2, 0.9},    {-7.5, -6.0, 7.5, 3.2, 1.6, 0.8},
                 {-2.0, -10.0, 10.5, 4.0, 0.0, 0.9}, {-4.0, -7.5, 9.5, 2.8, 0.0, 0.7},
                 {1.0, -14.5, 10.0, 3.4, 0.0, 0.8},  {-8.5, -16.0, 6.5, 2.6, 2.0, 0.8}};
    for (size_t i = 0; i < KS_COUNT(drips); i++) {
        const double taper = drips[i].up > 5.0 ? 0.38 : 0.27;
        add_spire(w, (karst_point){drips[i].x, drips[i].roof + 1.5, drips[i].z},
                  -drips[i].down - 1.5, 1.2 * drips[i].radius, taper / 1.2);
        if (drips[i].up > 0.0)
            add_spire(w, (karst_point){drips[i].x, -1.8, drips[i].z}, drips[i].up, drips[i].radius,
                      taper);
    }
}

static void add_caves(writer *w) {
    static const station entrance[] = {{{0.0, -0.1, 14.5}, 4.8},
                                       {{0.0, -0.3, 11.0}, 3.8},
                                       {{-1.0, -0.8, 5.0}, 3.0},
                                       {{0.0, -1.5, -2.0}, 3.4}};
    static const station west[] = {{{-10.0, -1.5, -9.5}, 2.9},
                                   {{-18.0, -1.5, -7.0}, 2.5},
                                   {{-17.0, -1.2, 0.5}, 2.7},
                                   {{-10.0, -1.0, 3.5}, 2.4},
                                   {{-1.0, -0.8, 5.0}, 2.4}};
    static const station east[] = {
        {{10.0, -1.5, -11.0}, 2.9}, {{17.0, -2.0, -9.0}, 2.4}, {{20.0, -2.5, -2.0}, 2.6}};
    add_cave_hill(w);
    add_cliff(w);
    karst_feature f =
        rock(KARST_FEATURE_CHAMBER, (karst_point){0.0, 2.0, -11.0}, 1.1, 0.28, KARST_SAND);
    f.size_m = (karst_point){27.0, 17.0, 23.0};
    f.floor_m = 3.5;
    add(w, f);
    f.at = (karst_point){20.0, -0.5, -1.0};
    f.size_m = (karst_point){10.0, 8.0, 11.0};
    f.floor_m = 2.0;
    f.roughness_m = 0.6;
    add(w, f);
    add_passage(w, entrance, KS_COUNT(entrance));
    add_passage(w, west, KS_COUNT(west));
    add_passage(w, east, KS_COUNT(east));
    add_dripstones(w);
    f = rock(KARST_FEATURE_PASSAGE, (karst_point){2.0, 7.0, -8.0}, 0.6, 0.2, 0); // The skylight.
    f.to = (karst_point){-6.0, 26.0, 2.0};
    f.radius_m = 2.2;
    f.taper = 1.2;
    add(w, f);
}

karst_result karst_recipe_add_preset(karst_recipe *recipe, karst_preset preset,
                                     const karst_snapshot *snapshot, karst_error *error) {
    if ((size_t)preset > KARST_PRESET_CAVES)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "there is no preset %d", (int)preset);
    const ks_layout *layout = ks_layout_of(snapshot);
    const karst_box land = ks_rect_box(layout, layout->vertices);
    const karst_point middle = {0.5 * (land.min.x + land.max.x),
                                ks_fclamp(0.0, layout->low, layout->high),
                                0.5 * (land.min.z + land.max.z)};
    writer w = {recipe, land, middle, KARST_OK, error};
    const size_t count = recipe->features.count;
    if (preset == KARST_PRESET_HILLS) add_hills(&w);
    if (preset == KARST_PRESET_CAVES) add_caves(&w);
    if (w.result != KARST_OK) recipe->features.count = count;
    return w.result;
}

void karst_preset_suggest(karst_preset preset, karst_world_def *def) {
    const bool caves = preset == KARST_PRESET_CAVES;
    def->width = def->height = preset == KARST_PRESET_HILLS ? 513 : 257;
    def->spacing_x_m = def->spacing_z_m = caves ? 0.5 : 1.0;
    def->low_m = caves ? -32.0 : -256.0;
    def->high_m = caves ? 96.0 - 1.0 / 512.0 : 255.9921875;
}
