// Features against their formulas, the presets, and the cache.
#include <inttypes.h>
#include <karst/landscape.h>
#include <karst/layers.h>
#include <karst/mover.h>
#include <karst/query.h>
#include <karst/samples.h>
#include <karst/save.h>
#include <karst/stroke.h>
#include <karst/volume.h>

#include "sampler.h"
#include "tools/generate/recipe.h"

#define P(x, y, z) ((karst_point){x, y, z})
#define NOW(world) karst_world_snapshot(world)
#define SOLID(x, y, z) karst_snapshot_is_solid(NOW(world), P(x, y, z))
#define HEIGHT(x, z) karst_snapshot_height(NOW(world), x, z)

static karst_feature smooth(karst_feature_kind kind, karst_point at) {
    karst_feature feature = karst_feature_default(kind);
    feature.at = at;
    feature.roughness_m = 0.0;
    return feature;
}

static karst_result apply(karst_world *world, const karst_feature *feature) {
    karst_recipe *recipe;
    karst_result result =
        karst_recipe_create(karst_snapshot_context(NOW(world)), 1, &recipe, &test_error);
    if (result == KARST_OK) result = karst_recipe_add(recipe, feature, &test_error);
    if (result == KARST_OK) result = karst_world_generate(world, recipe, NULL, &test_error);
    karst_recipe_destroy(recipe);
    return result;
}

static int material_at(const karst_world *world, karst_point p) {
    uint16_t sample;
    assert_ok(karst_snapshot_read_sample(NOW(world), 0, (int32_t)(4 * p.x), (int32_t)(4 * p.y),
                                         (int32_t)(4 * p.z), &sample, &test_error));
    return sample & 255;
}

TEST(a_hill_is_a_bell_that_terraces_step_and_a_clearing_cuts) {
    karst_world *world = test_flat_world(NULL);
    karst_feature f = smooth(KARST_FEATURE_HILL, P(32, 0, 32));
    f.radius_m = 30.0;
    f.height_m = 22.0;
    assert_ok(apply(world, &f));
    for (int away = 0; away <= 32; away++)
        assert_near(HEIGHT(32 + away, 32), 22.0 * exp(-away * away / 450.0), 0.001);

    f = smooth(KARST_FEATURE_TERRACES, P(0, 0, 0));
    f.height_m = 5.0;
    f.sharpness = 1.0;
    assert_ok(apply(world, &f));
    assert_near(HEIGHT(32, 32), 20.0, 0.001);
    assert_near(HEIGHT(45, 32), 15.0, 0.001); // Both of these from between 12.5 and 17.5.
    assert_near(HEIGHT(47, 32), 15.0, 0.001);

    f = smooth(KARST_FEATURE_CLEARING, P(32, 3, 32));
    f.radius_m = 8.0;
    assert_ok(apply(world, &f));
    assert_near(HEIGHT(39, 32), 3.0, 0.001);
    assert_near(HEIGHT(45, 32), 15.0, 0.001);
    assert_int_equal(karst_world_undo_count(world), 3);
    karst_world_destroy(world);
}

TEST(noise_keeps_to_its_area_and_about_its_height) {
    karst_world *world = test_flat_world(NULL);
    karst_feature f = smooth(KARST_FEATURE_NOISE, P(32, 0, 32));
    f.radius_m = 25.0;
    f.height_m = 2.0;
    f.sharpness = 0.0;
    assert_ok(apply(world, &f));
    double low = 0.0, high = 0.0;
    for (int z = 0; z < 65; z++) {
        for (int x = 0; x < 65; x++) {
            if (hypot(x - 32, z - 32) >= 25.0) assert_near(HEIGHT(x, z), 0.0, 0.0);
            low = fmin(low, HEIGHT(x, z));
            high = fmax(high, HEIGHT(x, z));
        }
    }
    assert_near(low, -2.0, 1.2);
    assert_near(high, 2.0, 1.2);
    karst_world_destroy(world);
}

TEST(cuts_have_their_size_their_floor_and_its_cover) {
    karst_world *world = test_flat_world(NULL);
    karst_feature f = smooth(KARST_FEATURE_CHAMBER, P(32, -16, 32));
    f.size_m = P(20, 8, 12);
    assert_ok(apply(world, &f));
    karst_fill_def refill = karst_fill_def_default(karst_ball(f.at, 12.0));
    refill.dry_run = true;
    karst_edit_report report = {.size = sizeof report};
    assert_ok(karst_world_fill(world, &refill, &report, &test_error));
    assert_near(report.change_m3, 3.14159265 / 6.0 * 20 * 8 * 12, 5.0);

    f = smooth(KARST_FEATURE_PASSAGE, P(10, -10, 10));
    f.to = P(40, -13, 10);
    f.taper = 2.0;
    f.floor_m = 1.0;
    f.cover = KARST_SAND;
    assert_ok(apply(world, &f));
    assert_true(!SOLID(25, -11.5, 12.9) && SOLID(25, -11.5, 13.1));
    assert_true(!SOLID(25, -12.45, 10) && SOLID(25, -12.55, 10));
    assert_int_equal(material_at(world, P(25, -12.75, 10)), KARST_SAND);
    assert_int_equal(material_at(world, P(25, -8.25, 10)), KARST_ROCK);
    karst_world_destroy(world);
}

TEST(roughness_moves_walls_but_no_further_than_it_says) {
    karst_world *world = test_flat_world(NULL);
    karst_feature f = karst_feature_default(KARST_FEATURE_PASSAGE);
    f.at = P(4, -10, 10);
    f.to = P(60, -10, 10);
    assert_ok(apply(world, &f));
    int narrow = 0, wide = 0;
    for (int x = 8; x < 112; x++) {
        assert_true(!SOLID(0.5 * x, -10, 11.45) && SOLID(0.5 * x, -10, 12.55));
        narrow += SOLID(0.5 * x, -10, 11.85);
        wide += !SOLID(0.5 * x, -10, 12.15);
    }
    assert_true(narrow > 5 && wide > 5);
    karst_world_destroy(world);
}

TEST(arches_and_overhangs_have_air_below_and_veins_add_nothing) {
    karst_world *world = test_flat_world(NULL);
    karst_feature f = smooth(KARST_FEATURE_ARCH, P(10, 0, 10));
    f.to = P(26, 0, 10);
    f.taper = 0.5;
    assert_ok(apply(world, &f));
    assert_true(!SOLID(18, 6.9, 10) && SOLID(18, 7.1, 10) && SOLID(18, 8.9, 10) &&
                !SOLID(18, 9.1, 10));
    assert_true(SOLID(10, 1, 10) && SOLID(26, 1, 10));
    f = smooth(KARST_FEATURE_OVERHANG, P(40, 6, 40));
    f.cover = KARST_GRASS;
    assert_ok(apply(world, &f));
    assert_true(!SOLID(42, 3.9, 42) && SOLID(42, 4.1, 42) && SOLID(43.9, 6, 40) &&
                !SOLID(44.1, 6, 40));
    assert_int_equal(material_at(world, P(40, 7.75, 40)), KARST_GRASS);
    assert_int_equal(material_at(world, P(40, 4.25, 40)), KARST_ROCK);
    f = smooth(KARST_FEATURE_VEIN, P(10, 0, 50));
    f.material = KARST_SNOW;
    assert_ok(apply(world, &f));
    assert_true(material_at(world, P(10, -1, 50)) == KARST_SNOW && !SOLID(10, 1, 50));
    karst_world_destroy(world);
}

TEST(bad_features_are_named_and_change_nothing) {
    karst_world *world = test_flat_world(NULL);
    karst_feature f = smooth(KARST_FEATURE_SPIRE, P(9, NAN, 9));
    assert_fails(apply(world, &f), KARST_ERR_ARGUMENT, "at is not a number");
    f.at.y = 0.0;
    f.material = 50;
    assert_fails(apply(world, &f), KARST_ERR_ARGUMENT, "feature 1: the world has no material");
    f.kind = KARST_FEATURE_PASSAGE;
    f.radius_m = 500.0;
    assert_fails(apply(world, &f), KARST_ERR_LIMIT, "radius");
    f.kind = (karst_feature_kind)99;
    assert_fails(apply(world, &f), KARST_ERR_ARGUMENT, "99");
    assert_int_equal(karst_snapshot_version(NOW(world)), 1);
    karst_world_destroy(world);
}

TEST(a_recipe_shapes_the_base_under_an_edit_layer) {
    karst_world *world = test_flat_world(NULL);
    int32_t layer;
    assert_ok(karst_world_add_layer(world, NULL, &layer, &test_error));
    const karst_stroke_def raise = karst_stroke_def_default(KARST_TOOL_RAISE);
    karst_stroke *stroke;
    assert_ok(karst_stroke_begin(world, &raise, &stroke, &test_error));
    assert_ok(karst_stroke_move(stroke, karst_pointer_at(32, 32), &test_error));
    assert_ok(karst_stroke_end(stroke, NULL, &test_error));
    const double raised = HEIGHT(32, 32);
    assert_true(raised > 0.01);
    const karst_feature hill = smooth(KARST_FEATURE_HILL, P(32, 0, 32));
    assert_ok(apply(world, &hill));
    assert_near(HEIGHT(32, 32), 8.0 + raised, 0.001);
    assert_ok(karst_world_remove_layer(world, layer, &test_error));
    assert_near(HEIGHT(32, 32), 8.0, 0.001);
    karst_world_destroy(world);
}

static bool stop_at_caves(void *user TEST_UNUSED, const char *task, double done) {
    return strcmp(task, "Cutting caves") != 0 || done < 0.5;
}

TEST(a_cancelled_recipe_changes_nothing) {
    karst_world *world = test_flat_world(NULL);
    karst_recipe *recipe = sampler_recipe(world, 1);
    karst_generate_def def = karst_generate_def_default();
    def.progress.report = stop_at_caves;
    assert_fails(karst_world_generate(world, recipe, &def, &test_error), KARST_ERR_CANCELLED,
                 "caves");
    assert_int_equal(karst_snapshot_version(NOW(world)), 1);
    karst_recipe_destroy(recipe);
    karst_world_destroy(world);
}

static karst_result dig_chamber(karst_world *world) {
    karst_feature f = karst_feature_default(KARST_FEATURE_CHAMBER);
    f.size_m = P(1, 1, 1);
    return apply(world, &f);
}

static karst_result raise_hill(karst_world *world) {
    const karst_feature f = karst_feature_default(KARST_FEATURE_HILL);
    return apply(world, &f);
}

TEST(generating_without_memory_changes_nothing) {
    test_starve(test_flat_world, dig_chamber);
    test_starve(test_flat_world, raise_hill);
}

static void walk_to(const karst_world *world, karst_mover *mover, double x, double z) {
    for (int step = 0; step < 150; step++) {
        const double east = x - mover->feet.x, south = z - mover->feet.z, away = hypot(east, south);
        if (away < 0.3) return;
        assert_ok(karst_snapshot_move(NOW(world), NULL, mover,
                                      P(0.25 * east / away, -0.1, 0.25 * south / away),
                                      &test_error));
    }
    fail_msg("stuck at %g, %g, %g on the way to %g, %g", mover->feet.x, mover->feet.y,
             mover->feet.z, x, z);
}

// The route is the one in docs/generator.md, and goes both ways.
TEST(a_person_can_walk_all_of_the_caves) {
    static const double route[][2] = {{64, 86},   {64, 75}, {63, 69},   {64, 62}, {64, 54},
                                      {74, 53},   {81, 55}, {84, 62},   {81, 55}, {74, 53},
                                      {64, 54},   {62, 55}, {54, 54.5}, {46, 57}, {47, 64.5},
                                      {54, 67.5}, {63, 69}, {64, 75},   {64, 86}};
    const int last = sizeof route / sizeof *route - 1;
    for (uint64_t seed = 1; seed <= 2; seed++) {
        karst_world_def def = karst_world_def_default();
        karst_preset_suggest(KARST_PRESET_CAVES, &def);
        karst_world *world;
        assert_ok(karst_world_create_preset(&def, KARST_PRESET_CAVES, seed, &world, &test_error));
        assert_int_equal(karst_world_undo_count(world), 0);
        assert_true(HEIGHT(64, 54) > 18.0 && HEIGHT(64, 10) < 4.0);
        karst_mover mover = karst_mover_at(P(64, 0.5, 86));
        for (int i = 0; i <= 2 * last; i++) {
            const double *next = route[i <= last ? i : 2 * last - i];
            walk_to(world, &mover, next[0], next[1]);
            assert_near(mover.feet.y, -1.2, 1.7);
        }
        karst_world_destroy(world);
    }
}

TEST(presets_suit_any_size) {
    karst_world_def def = test_flat_def();
    def.width = 2;
    def.height = 150;
    def.low_m = -256.0;
    def.high_m = 256.0;
    karst_world *world;
    assert_ok(karst_world_create_preset(&def, KARST_PRESET_HILLS, 3, &world, &test_error));
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(NOW(world), &info);
    assert_true(info.bounds.max.y - info.bounds.min.y > 5.0 && !info.has_volume_edits);
    karst_world_destroy(world);
    assert_fails(karst_world_create_preset(&def, (karst_preset)3, 3, &world, &test_error),
                 KARST_ERR_ARGUMENT, "preset");
    assert_null(world);
}

static const char *cache_file(uint64_t key) {
    char name[64];
    snprintf(name, sizeof name, "generated-%016" PRIx64 ".karst", key);
    return test_path(name);
}

// Generates, gives the hash, and takes the step back.
static uint64_t generated(karst_world *world, const karst_recipe *recipe, const char *folder) {
    karst_generate_def def = karst_generate_def_default();
    def.cache_folder = folder;
    assert_ok(karst_world_generate(world, recipe, &def, &test_error));
    const uint64_t hash = test_hash(world);
    assert_string_equal(karst_world_undo_name(world, 0), "Generate");
    assert_ok(karst_world_undo(world, &test_error));
    return hash;
}

// A decoy under a key shows when the cache is read.
TEST(the_cache_serves_only_the_same_recipe_start_and_version) {
    karst_world *world = test_flat_world(NULL), *decoy = test_flat_world(NULL);
    assert_ok(raise_hill(decoy));
    karst_recipe *recipe = sampler_recipe(world, 1), *reseeded = sampler_recipe(world, 2);
    const uint64_t key = karst_recipe_key(recipe, NOW(world)),
                   fresh = generated(world, recipe, NULL);
    const uint64_t old_key = ks_recipe_key(recipe, NOW(world), KARST_GENERATOR_VERSION - 1);
    assert_ok(karst_snapshot_save(NOW(decoy), cache_file(old_key), NULL, &test_error));
    assert_true(generated(world, recipe, test_path(".")) == fresh);
    karst_file_info info = {.size = sizeof info};
    assert_ok(karst_file_inspect(karst_snapshot_context(NOW(world)), cache_file(key), &info, NULL,
                                 NULL, &test_error));
    assert_true(info.hash == fresh);

    assert_ok(karst_snapshot_save(NOW(decoy), cache_file(key), NULL, &test_error));
    assert_true(generated(world, recipe, test_path(".")) == test_hash(decoy));
    assert_true(generated(world, reseeded, test_path(".")) != test_hash(decoy));
    assert_true(karst_recipe_key(recipe, NOW(decoy)) != key);

    FILE *file = fopen(cache_file(key), "r+b");
    assert_non_null(file);
    fseek(file, -20, SEEK_END);
    fputs("damage", file);
    fclose(file);
    assert_true(generated(world, recipe, test_path(".")) == fresh);
    assert_ok(karst_file_check(cache_file(key), NULL, &test_error));
    assert_true(generated(world, recipe, test_path("no such folder")) == fresh);

    const karst_feature more = karst_feature_default(KARST_FEATURE_HILL);
    assert_ok(karst_recipe_add(recipe, &more, &test_error));
    assert_true(generated(world, recipe, test_path(".")) != fresh);
    karst_recipe_destroy(recipe);
    karst_recipe_destroy(reseeded);
    karst_world_destroy(world);
    karst_world_destroy(decoy);
}

TEST_MAIN(T(a_hill_is_a_bell_that_terraces_step_and_a_clearing_cuts),
          T(noise_keeps_to_its_area_and_about_its_height),
          T(cuts_have_their_size_their_floor_and_its_cover),
          T(roughness_moves_walls_but_no_further_than_it_says),
          T(arches_and_overhangs_have_air_below_and_veins_add_nothing),
          T(bad_features_are_named_and_change_nothing),
          T(a_recipe_shapes_the_base_under_an_edit_layer), T(a_cancelled_recipe_changes_nothing),
          T(generating_without_memory_changes_nothing), T(a_person_can_walk_all_of_the_caves),
          T(presets_suit_any_size), T(the_cache_serves_only_the_same_recipe_start_and_version))
