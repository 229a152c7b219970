// Texture sets and built-in maps, and how they blend.
#include <karst/image.h>
#include <karst/surface.h>
#include <karst/tint.h>
#include <spng.h>

#include "support/support.h"

#define TURN 6.283185307179586

typedef void painter(double u, double v, uint8_t rgba[4]);

static char notes[2048];
static karst_context *context;

static void take_note(void *user TEST_UNUSED, const char *message) {
    snprintf(notes + strlen(notes), sizeof notes - strlen(notes), "%s\n", message);
}

static void write_png(const char *name, uint32_t width, uint32_t height, painter *paint) {
    uint8_t *rgba = malloc((size_t)4 * width * height), *to = rgba;
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++, to += 4)
            paint((x + 0.5) / width, (y + 0.5) / height, to);
    FILE *file = fopen(test_path(name), "wb");
    spng_ctx *codec = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_set_png_file(codec, file);
    spng_set_ihdr(codec,
                  &(struct spng_ihdr){width, height, 8, SPNG_COLOR_TYPE_TRUECOLOR_ALPHA, 0, 0, 0});
    assert_int_equal(
        spng_encode_image(codec, rgba, (size_t)(to - rgba), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE), 0);
    spng_ctx_free(codec);
    fclose(file);
    free(rgba);
}

static void set(uint8_t rgba[4], double r, double g, double b, double a) {
    const double values[4] = {r, g, b, a};
    for (size_t k = 0; k < 4; k++) rgba[k] = (uint8_t)lround(values[k]);
}

static void steps(double u TEST_UNUSED, double v TEST_UNUSED, uint8_t rgba[4]) {
    set(rgba, 40, 90, 140, 190);
}

static void stripes(double u, double v TEST_UNUSED, uint8_t rgba[4]) {
    const double value = (int)(u * 4096) % 2 ? 255 : 0;
    set(rgba, value, value, value, 255);
}

// The normals of the height sin(u) sin(v), where v runs down the image.
static void bumps_green_up(double u, double v, uint8_t rgba[4]) {
    set(rgba, 128 - 60 * cos(TURN * u) * sin(TURN * v), 128 + 60 * sin(TURN * u) * cos(TURN * v),
        230, 255);
}

static void bumps_green_down(double u, double v, uint8_t rgba[4]) {
    bumps_green_up(u, v, rgba);
    rgba[1] = (uint8_t)(255 - rgba[1]);
}

// Red, and high in its west half.
static void red_ledge(double u, double v TEST_UNUSED, uint8_t rgba[4]) {
    set(rgba, 255, 0, 0, u < 0.5 ? 230 : 25);
}

static void checks(double u, double v, uint8_t rgba[4]) {
    set(rgba, u < 0.5 ? 255 : 0, v < 0.5 ? 255 : 0, 0, 255);
}

static karst_material textured(const char *texture) {
    karst_material material = karst_material_default();
    snprintf(material.name, sizeof material.name, "rock");
    snprintf(material.texture, sizeof material.texture, "%s", texture);
    return material;
}

static karst_surface *load(const karst_material *material, const char *folder) {
    karst_surface *surface = NULL;
    notes[0] = '\0';
    assert_ok(karst_surface_create(context, material, false, folder, 64, &surface, &test_error));
    return surface;
}

// One channel of a surface against one of a file.
static void assert_holds(const uint8_t *channel, const char *folder, const char *file, int from) {
    char path[4400];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    karst_image *image = NULL;
    assert_ok(karst_image_read(context, path, &image, &test_error));
    for (size_t i = 0; i < (size_t)1024 * 1024; i += 101)
        assert_int_equal(channel[4 * i], image->rgba[4 * i + (size_t)from]);
    karst_image_destroy(image);
}

TEST(every_real_set_is_found_whole_from_its_colour_image) {
    // The files and channels are those that the sets' makers describe.
    static const struct {
        const char *color, *normal, *roughness, *height, *occlusion;
        int roughness_channel, height_channel;
    } sets[] = {{"Grass001/Grass001_1K_Color.jpg", "Grass001/Grass001_1K_Normal.jpg",
                 "Grass001/Grass001_1K_Roughness.jpg", "Grass001/Grass001_1K_Displacement.jpg",
                 "Grass001/Grass001_1K_AmbientOcclusion.jpg", 0, 0},
                {"Ground051/Ground051_1K-JPG_Color.jpg", "Ground051/Ground051_1K-JPG_NormalGL.jpg",
                 "Ground051/Ground051_1K-JPG_Roughness.jpg",
                 "Ground051/Ground051_1K-JPG_Displacement.jpg",
                 "Ground051/Ground051_1K-JPG_AmbientOcclusion.jpg", 0, 0},
                {"coast_sand_rocks_02/coast_sand_rocks_02_diff_1k.jpg",
                 "coast_sand_rocks_02/coast_sand_rocks_02_nor_gl_1k.jpg",
                 "coast_sand_rocks_02/coast_sand_rocks_02_arm_1k.jpg",
                 "coast_sand_rocks_02/coast_sand_rocks_02_disp_1k.jpg",
                 "coast_sand_rocks_02/coast_sand_rocks_02_arm_1k.jpg", 1, 0},
                {"rock023/rock023_alb_ht.png", "rock023/rock023_nrm_rgh.png",
                 "rock023/rock023_nrm_rgh.png", "rock023/rock023_alb_ht.png", NULL, 3, 3}};
    const char *folder = test_data_path("../art/textures");
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
        const karst_material material = textured(sets[i].color);
        karst_surface *surface = load(&material, folder);
        assert_string_equal(notes, "");
        assert_true(surface->side == 1024 && !surface->built_in);
        assert_holds(surface->color + 1, folder, sets[i].color, 1);
        assert_holds(surface->color + 3, folder, sets[i].height, sets[i].height_channel);
        assert_holds(surface->relief, folder, sets[i].normal, 0);
        assert_holds(surface->relief + 2, folder, sets[i].roughness, sets[i].roughness_channel);
        if (sets[i].occlusion) assert_holds(surface->relief + 3, folder, sets[i].occlusion, 0);

        // With green up, a normal points up the image where the height rises down it.
        int64_t agreement = 0;
        for (size_t at = 4096; at < (size_t)4096 * 1023; at += 4)
            agreement += (int64_t)(surface->relief[at + 1] - 128) *
                         (surface->color[at + 4099] - surface->color[at - 4093]);
        assert_true(agreement > 0);
        karst_surface_destroy(surface);
    }
}

TEST(both_kinds_of_normal_map_come_out_with_green_up) {
    const char *const files[][2] = {
        {"a_Color.png", "a_NormalGL.png"},    {"b_Color.png", "b_NormalDX.png"},
        {"c_diff_2k.png", "c_nor_gl_2k.png"}, {"d_diff_2k.png", "d_nor_dx_2k.png"},
        {"e_Color.png", "e_Normal.png"},      {"f_Color.png", "f_Normal.png"}};
    uint8_t wanted[4];
    bumps_green_up(8.5 / 32, 0.5 / 32, wanted);
    for (size_t i = 0; i < 6; i++) {
        write_png(files[i][0], 32, 32, steps);
        write_png(files[i][1], 32, 32, i % 2 ? bumps_green_down : bumps_green_up);
        karst_material material = textured(files[i][0]);
        karst_surface *surface = load(&material, test_path(""));
        assert_memory_equal(surface->relief + 4 * 8, wanted, 2);
        karst_surface_destroy(surface);

        // The material's own word outranks the name and the contents.
        material.normal_kind = i % 2 ? KARST_NORMAL_OPENGL : KARST_NORMAL_DIRECTX;
        surface = load(&material, test_path(""));
        assert_int_equal(surface->relief[4 * 8 + 1], 255 - wanted[1]);
        karst_surface_destroy(surface);
    }
}

TEST(any_map_and_channel_can_be_named) {
    write_png("plain.png", 8, 8, steps);
    write_png("packed.png", 3, 5, steps);
    karst_material material = textured("plain.png");
    snprintf(material.roughness_map, sizeof material.roughness_map, "packed.png");
    snprintf(material.occlusion_map, sizeof material.occlusion_map, "%s", test_path("packed.png"));
    material.roughness_channel = KARST_PACKING_BLUE;
    material.occlusion_channel = KARST_PACKING_GREEN;
    material.height_channel = KARST_PACKING_ALPHA; // Of the colour image.
    karst_surface *surface = load(&material, test_path(""));
    assert_memory_equal(surface->color, ((uint8_t[]){40, 90, 140, 190}), 4);
    assert_memory_equal(surface->relief, ((uint8_t[]){128, 128, 140, 90}), 4);
    karst_surface_destroy(surface);
}

TEST(an_image_keeps_its_size_up_to_4k_and_is_averaged_as_light) {
    write_png("wide.png", 4096, 1, stripes);
    const karst_material material = textured("wide.png");
    karst_surface *surface = load(&material, test_path(""));
    assert_int_equal(surface->side, 4096);
    assert_true(surface->color[0] == 0 && surface->color[4] == 255 && surface->color[8] == 0);
    assert_int_equal(surface->color[karst_surface_offset(surface, 1)],
                     188); // Half of white's light.
    karst_surface_destroy(surface);
}

TEST(a_bad_file_is_named_and_the_rest_is_used) {
    karst_material material = textured("absent.png");
    karst_surface *surface = load(&material, test_path(""));
    assert_true(surface->built_in && strstr(notes, "absent.png"));
    karst_surface_destroy(surface);

    write_png("good_Color.png", 8, 8, steps);
    FILE *file = fopen(test_path("good_Roughness.jpg"), "wb");
    fputs("\xFF\xD8\xFF\xE0 cut short", file);
    fclose(file);
    material = textured("good_Color.png");
    surface = load(&material, test_path(""));
    assert_true(!surface->built_in && surface->color[0] == 40);
    assert_non_null(strstr(notes, "good_Roughness.jpg is a damaged JPEG"));
    karst_surface_destroy(surface);
}

TEST(a_built_in_material_has_every_map) {
    const char *const names[] = {"grass",   "soil",  "rock",   "sand", "snow",
                                 "bedrock", "brick", "gravel", "ore"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        karst_material material = karst_material_default();
        snprintf(material.name, sizeof material.name, "%s", names[i]);
        karst_surface *surface = load(&material, NULL);
        for (size_t k = 0; k < 8; k++) {
            const uint8_t *channel = (k < 4 ? surface->color : surface->relief) + k % 4;
            bool varies = false;
            for (size_t at = 0; at < (size_t)4 * 64 * 64; at += 4)
                varies |= channel[at] != channel[0];
            if (!varies) fail_msg("channel %zu of %s is flat", k, names[i]);
        }
        karst_surface_destroy(surface);
    }
}

TEST(reading_a_set_survives_each_allocation_failing) {
    write_png("g_Color.png", 8, 8, steps);
    write_png("g_Displacement.png", 8, 8, checks);
    for (long long allowed = 0, done = 0; done < 2; allowed++) {
        const karst_material material = textured(done ? "" : "g_Color.png");
        test_heap heap = {0};
        karst_context *starved = test_context(&heap, 1);
        karst_surface *surface = NULL;
        test_heap_fail_after(&heap, allowed);
        const karst_result result =
            karst_surface_create(starved, &material, false, test_path(""), 64, &surface, NULL);
        assert_int_equal(result, heap.refusals ? KARST_ERR_MEMORY : KARST_OK);
        if (result == KARST_OK) done++, allowed = -1;
        karst_surface_destroy(surface);
        karst_context_release(starved);
        assert_int_equal(heap.live_bytes, 0);
    }
}

static karst_shading shade(const karst_palette *palette, double x, double z, uint8_t first,
                           float weight) {
    const karst_ground_point point = {.at = {x, 0, z},
                                      .normal = {0, 1, 0},
                                      .footprint_m = 0.01F,
                                      .weights = {weight, 1.0F - weight},
                                      .materials = {first, KARST_ROCK},
                                      .slack_m = 0.5F};
    karst_shading shading;
    karst_palette_shade(palette, &point, &shading);
    return shading;
}

TEST(textures_blend_by_height_hide_their_tiling_and_take_only_the_tint) {
    write_png("ledge_alb_ht.png", 16, 16, red_ledge);
    write_png("checks.png", 16, 16, checks);
    write_png("blue.png", 4, 4, steps);
    karst_world *world = test_flat_world(NULL);
    const char *const textures[] = {"ledge_alb_ht.png", "checks.png", "blue.png", "checks.png"};
    for (int32_t id = 1; id <= 4; id++) {
        karst_material material = karst_material_default();
        karst_snapshot_material(karst_world_snapshot(world), id, &material);
        snprintf(material.texture, sizeof material.texture, "%s", textures[id - 1]);
        material.keep_tiling = id <= 2;
        assert_ok(karst_world_set_material(world, id, &material, &test_error));
    }
    assert_ok(karst_world_write_tint(world, (karst_rect){64, 64, 1, 1}, (uint8_t[]){255, 0, 255},
                                     &test_error));
    assert_ok(karst_world_set_folder(world, test_path(""), &test_error));
    karst_palette *palette = NULL;
    assert_ok(karst_palette_create(karst_world_snapshot(world), NULL, 64, &palette, &test_error));

    int repeats[2] = {0, 0};
    for (int i = 0; i < 14; i++) {
        // With equal weights the higher one shows.
        assert_near(shade(palette, 4 * i + 1, 3 * i, 1, 0.5F).color[0], 1.0, 0.2);
        assert_near(shade(palette, 4 * i + 3, 3 * i, 1, 0.5F).color[0], 0.0, 0.2);
        // Nothing of the built-in rock is on a texture of one colour.
        const karst_shading plain = shade(palette, 4.3 * i, 2.9 * i, 1, 0.0F);
        assert_near(plain.color[2], 0.2623, 1e-3);
        assert_near(plain.normal[1], 1.0, 1e-5);
        for (int hidden = 0; hidden < 2; hidden++) {
            const karst_shading seen = shade(palette, 4 * i + 1, 4 * i + 1, hidden ? 4 : 2, 1.0F);
            repeats[hidden] += seen.color[0] > 0.9F && seen.color[1] > 0.9F;
        }
    }
    assert_int_equal(repeats[0], 14);
    assert_in_range(repeats[1], 0, 8);
    const karst_shading tinted = shade(palette, 64, 64, 1, 0.0F);
    assert_true(tinted.color[1] == 0.0F && tinted.color[2] > 0.26F);
    karst_palette_destroy(palette);
    karst_world_destroy(world);
}

static int open_context(void **state TEST_UNUSED) {
    karst_context_def def = karst_context_def_default();
    def.log = (karst_log){take_note, NULL};
    return karst_context_create(&def, &context, NULL) != KARST_OK;
}

static int close_context(void **state TEST_UNUSED) {
    karst_context_release(context);
    return 0;
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        T(every_real_set_is_found_whole_from_its_colour_image),
        T(both_kinds_of_normal_map_come_out_with_green_up),
        T(any_map_and_channel_can_be_named),
        T(an_image_keeps_its_size_up_to_4k_and_is_averaged_as_light),
        T(a_bad_file_is_named_and_the_rest_is_used),
        T(a_built_in_material_has_every_map),
        T(reading_a_set_survives_each_allocation_failing),
        T(textures_blend_by_height_hide_their_tiling_and_take_only_the_tint),
    };
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, open_context, close_context);
}
