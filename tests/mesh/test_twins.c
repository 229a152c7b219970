// Whole meshes, from the heights and paint to a host's arrays, are the same on both CPU paths.
#include <karst/materials.h>
#include <karst/mesh.h>

#include "support/scenes.h"

#include "base/maths.h"
#include "store/block.h"

#define SIDE 40
#define LAYERS 6

static karst_result hash_arrays(void *user, const karst_mesh *mesh, karst_error *error) {
    (void)error;
    const size_t n = mesh->vertex_count;
    const struct {
        const void *data;
        size_t bytes;
    } arrays[] = {{&mesh->bounds, sizeof mesh->bounds},
                  {mesh->indices, (size_t)mesh->index_count * mesh->index_bytes},
                  {mesh->parts, mesh->part_count * sizeof *mesh->parts},
                  {mesh->positions, 12 * n},
                  {mesh->normals, 12 * n},
                  {mesh->colors, 4 * n},
                  {mesh->weights, 4 * n},
                  {mesh->packed, 12 * n}};
    uint64_t *hash = user;
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        if (arrays[i].data) *hash = ks_hash_bytes(arrays[i].data, arrays[i].bytes, *hash);
    return KARST_OK;
}

// Speckles of more layers than a vertex or a part can hold, one of them unblended.
static void speckle(karst_world *world, uint64_t *seed) {
    karst_material moss = karst_material_default();
    strcpy(moss.name, "moss");
    moss.blended = false;
    int32_t ids[LAYERS] = {KARST_GRASS, KARST_SOIL, KARST_ROCK, KARST_SAND, KARST_SNOW};
    assert_ok(karst_world_add_material(world, &moss, false, &ids[LAYERS - 1], &test_error));
    static uint8_t weights[LAYERS][SIDE * SIDE / 2];
    const uint8_t *layers[LAYERS];
    for (int32_t k = 0; k < LAYERS; k++) {
        for (size_t i = 0; i < sizeof weights[k]; i++)
            weights[k][i] = (uint8_t)ks_max(0, test_integer(seed, -200, 255));
        layers[k] = weights[k];
    }
    assert_ok(karst_world_write_weights(world, (karst_rect){0, 0, SIDE, SIDE / 2}, ids, layers,
                                        LAYERS, &test_error));
}

static uint64_t hash_with(bool plain, double spacing, uint32_t arrays) {
    karst_context_def hooks = karst_context_def_default();
    hooks.threads = 1, hooks.plain_kernels = plain;
    karst_world_def def = test_flat_def();
    assert_ok(karst_context_create(&hooks, &def.context, &test_error));
    def.width = def.height = SIDE;
    def.spacing_x_m = spacing, def.spacing_z_m = 1.1 * spacing;
    karst_world *world = test_hills(def, 9.0 * spacing, 3);
    karst_context_release(def.context);
    uint64_t seed = 8, hash = 0;
    speckle(world, &seed);
    const karst_point middle = {
        20 * spacing,
        karst_snapshot_height(karst_world_snapshot(world), 20 * spacing, 20 * spacing),
        20 * spacing};
    for (int32_t i = 0; i < 12; i++)
        test_random_edit(world, ks_box_grow((karst_box){middle, middle}, 4.0), 2.5, &seed);
    test_fill(world, middle, 1.0, KARST_BRICK);
    karst_extract_def what = karst_extract_def_default();
    what.levels = KARST_LEVELS_EYE, what.eye = middle, what.detail = 0.5, what.arrays = arrays;
    assert_ok(karst_snapshot_extract(karst_world_snapshot(world), &what, hash_arrays, &hash,
                                     &test_error));
    karst_world_destroy(world);
    return hash;
}

TEST(every_array_is_the_same_at_any_spacing) {
    static const double spacings[] = {0.11, 0.25, 0.5, 1.3, 7.0};
    for (uint32_t i = 0; i < 5; i++) {
        const uint64_t hash = hash_with(true, spacings[i], 3 - i % 3);
        assert_true(hash && hash == hash_with(false, spacings[i], 3 - i % 3));
    }
}

TEST_MAIN(T(every_array_is_the_same_at_any_spacing))
