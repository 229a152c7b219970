// Models: the built-in ones, small files whose contents are known, and real ones from artists.
#include <karst/model.h>
#include <spng.h>
#include <sys/stat.h>

#include "../../assets/model/maths.h"
#include "base/error.h"
#include "support/support.h"

static char notes[2048];
static test_heap heap;

static void take_note(void *user TEST_UNUSED, const char *message) {
    snprintf(notes + strlen(notes), sizeof notes - strlen(notes), "%s\n", message);
}

static karst_context *start(void) {
    karst_context_def def = karst_context_def_default();
    def.allocator = test_allocator(&heap);
    def.log.note = take_note;
    def.threads = 1;
    karst_context *context = NULL;
    assert_ok(karst_context_create(&def, &context, &test_error));
    notes[0] = 0;
    return context;
}

static void finish(karst_context *context, karst_model *model) {
    karst_model_destroy(model);
    karst_context_release(context);
    assert_int_equal(heap.live_bytes, 0);
}

static void put_bytes(const char *name, const void *data, size_t bytes) {
    FILE *file = fopen(test_path(name), "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    fclose(file);
}

static void put_text(const char *name, const char *text) {
    put_bytes(name, text, strlen(text));
}

// One pixel above another.
static void put_png(const char *name, const uint8_t rgba[8]) {
    FILE *file = fopen(test_path(name), "wb");
    spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_set_png_file(png, file);
    spng_set_ihdr(png, &(struct spng_ihdr){1, 2, 8, SPNG_COLOR_TYPE_TRUECOLOR_ALPHA, 0, 0, 0});
    assert_int_equal(spng_encode_image(png, rgba, 8, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE), 0);
    spng_ctx_free(png);
    fclose(file);
}

static karst_model *read_whole(karst_context *context, const char *path) {
    karst_model *model = NULL;
    const karst_result result =
        karst_model_read(context, path, KARST_MODEL_WHOLE, &model, &test_error);
    if (result == KARST_ERR_UNSUPPORTED && strstr(test_error.message, "Assimp")) {
        karst_context_release(context);
        skip();
    }
    assert_ok(result);
    return model;
}

static const karst_model_material *material_named(const karst_model *model, const char *name) {
    for (size_t i = 0; i < model->material_count; i++)
        if (strcmp(model->materials[i].name, name) == 0) return &model->materials[i];
    fail_msg("there is no material %s", name);
    return NULL;
}

// The share of a portrait that it fills.
static double filled(const karst_model *model, int32_t side) {
    uint8_t *pixels = malloc(8 * (size_t)side * (size_t)side);
    assert_ok(
        karst_model_rasterize(model, 30, 10, side, pixels, pixels + 4 * side * side, &test_error));
    int32_t count = 0;
    for (int32_t i = 0; i < side * side; i++) count += pixels[4 * i + 3] != 0;
    free(pixels);
    return (double)count / (side * side);
}

// What model.h promises of any model.
static void assert_sound(const karst_model *model) {
    uint32_t next_index = 0, next_part = 0;
    for (size_t i = 0; i < model->level_count; i++) {
        const karst_model_level *level = &model->levels[i];
        const uint32_t first = next_index;
        assert_int_equal(level->first_part, next_part);
        for (uint32_t k = 0; k < level->part_count; k++) {
            const karst_model_part *part = &model->parts[next_part++];
            assert_int_equal(part->first_index, next_index);
            assert_in_range(part->material, 0, model->material_count - 1);
            next_index += part->index_count;
        }
        assert_int_equal(next_index - first, 3 * level->triangle_count);
        if (i) assert_true(level->triangle_count < level[-1].triangle_count);
        if (i) assert_true(level->error_m >= level[-1].error_m);
    }
    assert_int_equal(next_index, model->index_count);
    for (size_t i = 0; i < model->index_count; i++)
        assert_true(model->indices[i] < model->vertex_count);
    for (size_t i = 0; i < model->vertex_count; i++) {
        const float *n = model->normals + 3 * i;
        assert_near(n[0] * n[0] + n[1] * n[1] + n[2] * n[2], 1.0, 1e-4);
    }

    // A small portrait is of a coarser level, which must cover about as much.
    const double fine = filled(model, 256);
    assert_near(filled(model, 24), fine, 0.3 * fine);
}

TEST(the_portable_functions_agree_with_the_c_library) {
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        const double x = test_uniform(&seed, -60, 60), base = test_uniform(&seed, 0, 3);
        assert_near(ka_sin(x), sin(x), 1e-9);
        assert_near(ka_cos(x), cos(x), 1e-9);
        assert_near(ka_exp(x) / exp(x), 1.0, 1e-9);
        assert_near(ka_pow(base, x) / pow(base, x), 1.0, 1e-8);
    }
}

TEST(built_in_models_have_their_sizes_and_levels) {
    static const double heights_m[] = {10, 1.5, 1, 12, 12.5, 0.7, 0.4, 0.5, 0.07};
    karst_context *context = start();
    for (int32_t look = 0; look <= KARST_LOOK_PEBBLES; look++) {
        karst_model *model = NULL;
        assert_ok(karst_model_generate(context, (karst_plant_look)look, &model, &test_error));
        assert_near(model->bounds.max.y, heights_m[look], 0.2 * heights_m[look]);
        assert_true(model->bounds.min.y < 0.0 && model->level_count >= 2); // It is rooted.
        assert_sound(model);
        karst_model_destroy(model);
    }
    karst_model *none = NULL;
    assert_fails(karst_model_generate(context, (karst_plant_look)9, &none, &test_error),
                 KARST_ERR_ARGUMENT, "no look");
    finish(context, none);
}

// Two upright squares that face south: a leaf from x = 0 to 1, and bark from 1 to 2.
static const char *put_tree(void) {
    mkdir(test_path("textures"), 0777);
    put_png("textures/leaf.png", (const uint8_t[]){255, 0, 0, 255, 0, 0, 255, 255});
    put_png("mask.png", (const uint8_t[]){255, 255, 255, 255, 0, 0, 0, 255});
    put_text("tree.mtl", "newmtl leaf\nKd 0 0 0\nmap_Kd C:\\art\\leaf.png\nmap_d mask.png\n"
                         "newmtl bark\nKd 0 0.25 0\nmap_Bump gone.png\n");
    put_text("tree.obj", "mtllib tree.mtl\nv 0 0 0\nv 1 0 0\nv 2 0 0\nv 0 2 0\nv 1 2 0\nv 2 2 0\n"
                         "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
                         "usemtl leaf\nf 1/1 2/2 5/3\nusemtl bark\nf 2/1 3/2 6/3 5/4\n"
                         "usemtl leaf\nf 1/1 5/3 4/4\n");
    return test_path("tree.obj");
}

TEST(an_obj_keeps_its_materials_and_finds_its_images) {
    karst_context *context = start();
    karst_model *model = read_whole(context, put_tree());
    assert_int_equal(model->levels[0].triangle_count, 4);
    assert_int_equal(model->levels[0].part_count, 2);
    assert_true(material_named(model, "leaf")->alpha_cutoff > 0.0F);
    assert_true(material_named(model, "bark")->alpha_cutoff == 0.0F);
    assert_non_null(strstr(notes, "gone.png"));

    // The picture spans x from -2 to 2. The leaf is red above, and cut out below.
    uint8_t colors[4 * 16], normals[4 * 16];
    assert_ok(karst_model_rasterize(model, 0, 0, 4, colors, normals, &test_error));
    assert_memory_equal(colors + 4 * 2, ((const uint8_t[]){255, 0, 0, 255}), 4);
    assert_int_equal(colors[4 * 14 + 3], 0);
    assert_memory_equal(colors + 4 * 15, ((const uint8_t[]){0, 128, 0, 255}), 4);
    assert_int_equal(normals[4 * 15 + 2], 255);
    assert_int_equal(colors[3], 0);
    finish(context, model);
}

TEST(a_gltf_is_placed_by_its_nodes_and_may_escape_its_names) {
    put_bytes("my mesh.bin", (const float[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1,
                                             0, 0, 1, 0, 0, 1, 0, 1, 1, 1, 0, 0},
              96);
    put_png("my leaf.png", (const uint8_t[]){9, 9, 9, 0, 0, 255, 0, 255});
    put_text(
        "mirror.gltf",
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
        "\"nodes\":[{\"translation\":[0,5,0],\"children\":[1]},{\"mesh\":0,\"scale\":[-2,3,1]}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"NORMAL\":1,"
        "\"TEXCOORD_0\":2},\"material\":0}]}],\"materials\":[{\"name\":\"leaf\","
        "\"alphaMode\":\"BLEND\",\"pbrMetallicRoughness\":{\"baseColorTexture\":{\"index\":0},"
        "\"roughnessFactor\":0.25,\"metallicFactor\":0.5,\"metallicRoughnessTexture\":{\"index\":0}"
        "},\"emissiveFactor\":[1,0.5,0],\"emissiveTexture\":{\"index\":0}}],\"textures\":[{"
        "\"source\":0}],"
        "\"images\":[{\"uri\":\"my%20leaf.png\"}],"
        "\"buffers\":[{\"uri\":\"my%20mesh.bin\",\"byteLength\":96}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":96}],\"accessors\":["
        "{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"},"
        "{\"bufferView\":0,\"byteOffset\":36,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"},"
        "{\"bufferView\":0,\"byteOffset\":72,\"componentType\":5126,\"count\":3,\"type\":\"VEC2\"}]"
        "}");
    karst_context *context = start();
    karst_model *model = read_whole(context, test_path("mirror.gltf"));
    assert_string_equal(notes, "");
    assert_true(model->bounds.min.x == -2.0 && model->bounds.min.y == 5.0 &&
                model->bounds.max.y == 8.0);
    const karst_model_material *leaf = material_named(model, "leaf");
    assert_true(leaf->alpha_cutoff == 0.5F && leaf->roughness == 0.25F && !leaf->two_sided);
    assert_true(leaf->metal == 0.5F && leaf->emission[1] == 0.5F && leaf->surface_image == 0 &&
                leaf->emission_image == 0);

    // Mirrored, it still faces south. Its lower half has the image's lower half, which is green.
    uint8_t colors[4 * 64], normals[4 * 64];
    assert_ok(karst_model_rasterize(model, 0, 0, 8, colors, normals, &test_error));
    assert_memory_equal(colors + 4 * (7 * 8 + 3), ((const uint8_t[]){0, 255, 0, 255}), 4);
    assert_int_equal(normals[4 * (7 * 8 + 3) + 2], 255);
    assert_int_equal(colors[4 * (2 * 8 + 3) + 3], 0);
    finish(context, model);
}

TEST(a_kind_gets_its_file_from_the_folder_or_else_its_look) {
    karst_context *context = start();
    karst_model_destroy(read_whole(context, put_tree()));
    karst_plant_kind kind = karst_plant_kind_default();
    kind.look = KARST_LOOK_FERN;
    kind.model_scale = 50.0;
    snprintf(kind.model, sizeof kind.model, "tree.obj");
    karst_model *model = NULL;
    assert_ok(karst_model_for_kind(context, &kind, test_path(""), &model, &test_error));
    assert_true(!model->built_in && model->bounds.max.y == 100.0 && model->radius_m == 100.0);
    assert_near(karst_model_suggest_scale(model), 0.01, 0.0);

    put_text("bad.glb", "glTF, cut short");
    put_text("empty.obj", "v 0 0 0\nv 1 1 1\nl 1 2\n");
    put_text("nan.obj", "v 0 0 0\nv nan 1 1\nv 1 0 0\nf 1 2 3\n");
    const char *const names[] = {"absent.fbx", "bad.glb", "empty.obj", "nan.obj", "tree.mtl"};
    for (size_t i = 0; i < KS_COUNT(names); i++) {
        karst_model_destroy(model);
        notes[0] = 0;
        snprintf(kind.model, sizeof kind.model, "%s", names[i]);
        assert_ok(karst_model_for_kind(context, &kind, test_path(""), &model, &test_error));
        assert_true(model->built_in && model->look == KARST_LOOK_FERN && model->bounds.max.y < 1.0);
        assert_non_null(strstr(notes, names[i]));
    }
    finish(context, model);
}

// A sheet of 20 by 20 squares with a gentle hill, which gets coarser levels.
static const char *put_sheet(void) {
    FILE *file = fopen(test_path("sheet.obj"), "w");
    for (int i = 0; i < 21 * 21; i++)
        fprintf(file, "v %d %.2f %d\n", i % 21, sin(i % 21 * 0.15) * sin(floor(i / 21.0) * 0.15),
                i / 21);
    for (int i = 1; i <= 20 * 21; i++)
        if (i % 21) fprintf(file, "f %d %d %d %d\n", i, i + 21, i + 22, i + 1);
    fclose(file);
    return test_path("sheet.obj");
}

TEST(reading_survives_each_allocation_failing) {
    karst_context *context = start();
    karst_model *model = read_whole(context, put_sheet());
    assert_true(model->level_count >= 2 && model->levels[1].triangle_count <= 400);
    assert_true(model->levels[1].error_m < 0.1F);
    karst_model_destroy(model);
    put_tree();
    for (int file = 0; file < 2; file++) {
        karst_result result = KARST_ERR_MEMORY;
        long long allowed = 0;
        for (; result == KARST_ERR_MEMORY; allowed++) {
            test_heap_fail_after(&heap, allowed);
            result = karst_model_read(context, test_path(file ? "sheet.obj" : "tree.obj"),
                                      KARST_MODEL_WHOLE, &model, NULL);
            test_heap_recover(&heap);
            karst_model_destroy(model);
        }
        assert_true(result == KARST_OK && allowed > 10);
    }
    finish(context, NULL);
}

// SOURCES.md has a table of them, measured with Blender.
TEST(real_models_have_the_triangles_and_bounds_that_their_sources_list) {
    FILE *table = fopen(test_data_path("../art/SOURCES.md"), "r");
    karst_context *context = start();
    size_t count = 0;
    for (char line[1024]; fgets(line, sizeof line, table);) {
        char *cursor = strstr(line, " | ");
        if (strncmp(line, "| models/", 9) != 0 || cursor[-1] == '/') continue;
        char name[256];
        snprintf(name, sizeof name, "../art/%.*s", (int)(cursor - line - 2), line + 2);
        double listed[8];
        for (size_t i = 0; i < 8; i++) listed[i] = strtod(cursor + strspn(cursor, " |,"), &cursor);

        karst_model *model = read_whole(context, test_data_path(name));
        assert_int_equal(model->levels[0].triangle_count, (uint32_t)listed[0]);
        assert_int_equal(model->levels[0].part_count, (uint32_t)listed[1]);
        const karst_box box = model->bounds;
        const double bounds[] = {box.min.x, box.min.y, box.min.z, box.max.x, box.max.y, box.max.z};
        for (size_t i = 0; i < 6; i++) assert_near(bounds[i], listed[2 + i], 0.001);
        bool cut_out = false;
        for (size_t i = 0; i < model->material_count; i++)
            cut_out |= model->materials[i].alpha_cutoff > 0.0F;
        assert_true(cut_out == (strstr(cursor, "MASK") || strstr(cursor, "BLEND")));
        assert_true((karst_model_suggest_scale(model) == 0.01) == !!strstr(cursor, "centimetres"));
        if (listed[0] > 5000)
            assert_true(model->levels[model->level_count - 1].triangle_count < listed[0] / 4);
        assert_sound(model);
        karst_model_destroy(model);
        count++;
    }
    fclose(table);
    assert_int_equal(count, 9);
    assert_string_equal(notes, "");
    finish(context, NULL);
}

TEST_MAIN(T(the_portable_functions_agree_with_the_c_library),
          T(built_in_models_have_their_sizes_and_levels),
          T(an_obj_keeps_its_materials_and_finds_its_images),
          T(a_gltf_is_placed_by_its_nodes_and_may_escape_its_names),
          T(a_kind_gets_its_file_from_the_folder_or_else_its_look),
          T(reading_survives_each_allocation_failing),
          T(real_models_have_the_triangles_and_bounds_that_their_sources_list))
