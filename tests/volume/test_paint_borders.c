// Meshes name only the materials that were painted, whatever borders they cross.
#include <karst/materials.h>
#include <karst/mesh.h>

#include "support/scenes.h"

#define SIDE 97

typedef struct census {
    karst_point digs[8];
    size_t dig_count;
    uint32_t levels;       // A bit for each that was met.
    size_t named[256];     // Vertices that give a material weight, away from the digs.
    size_t named_dug[256]; // The same in and beside them.
    size_t blended;
} census;

static bool is_near_dig(const census *c, karst_point at, double cell_m) {
    for (size_t i = 0; i < c->dig_count; i++)
        if (hypot(at.x - c->digs[i].x, at.z - c->digs[i].z) < 2 + 4 * cell_m) return true;
    return false;
}

static karst_result count_mesh(void *user, const karst_mesh *mesh, karst_error *error) {
    (void)error;
    census *c = user;
    c->levels |= 1U << mesh->node.level;
    for (const karst_mesh_part *part = mesh->parts; part < mesh->parts + mesh->part_count; part++) {
        for (uint32_t i = 0; part->kind == KARST_PART_SURFACE && i < part->index_count; i++) {
            const uint32_t vertex = karst_mesh_index(mesh, part->first_index + i);
            const uint8_t *weights = mesh->weights + 4 * (size_t)vertex;
            const karst_point at = karst_mesh_position(mesh, vertex);
            const double cell_m = 256 * mesh->unit_m, rim_m = 4 * cell_m; // The rim shows strata.
            if (fmin(at.x, at.z) < rim_m || fmax(at.x, at.z) > SIDE - 1 - rim_m) continue;
            size_t *named = is_near_dig(c, at, cell_m) ? c->named_dug : c->named;
            assert_int_equal(weights[0] + weights[1] + weights[2] + weights[3], 255);
            for (int k = 0; k < 4; k++) named[part->materials[k]] += weights[k] > 0;
            c->blended += weights[0] > 0 && weights[1] > 0;
        }
    }
    return KARST_OK;
}

// Ids 1 and 5, so that blending ids in place of weights would give soil, rock or sand.
static karst_world *two_tone_hills(uint64_t seed) {
    karst_world_def def = test_flat_def();
    def.width = def.height = SIDE;
    karst_world *world = test_hills(def, 12, seed);
    static uint8_t grass[SIDE * SIDE], snow[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int x = i % SIDE, z = i / SIDE;
        // Hard edges on the borders of nodes and tiles in the north, and noise in the south.
        snow[i] = (uint8_t)(z < 48 ? 255 * ((x / 8 + z / 8) & 1) : test_integer(&seed, 0, 255));
        grass[i] = (uint8_t)(255 - snow[i]);
    }
    assert_ok(karst_world_write_weights(world, (karst_rect){0, 0, SIDE, SIDE},
                                        (int32_t[]){KARST_GRASS, KARST_SNOW},
                                        (const uint8_t *[]){grass, snow}, 2, &test_error));
    return world;
}

TEST(a_material_with_no_weight_never_shows) {
    for (uint64_t seed = 1; seed <= 3; seed++) {
        karst_world *world = two_tone_hills(seed);
        census c = {.dig_count = 4};
        uint64_t stream = seed;
        for (size_t i = 0; i < c.dig_count; i++) {
            karst_point *at = &c.digs[i];
            at->x = 8 * test_integer(&stream, 3, 9), at->z = 8 * test_integer(&stream, 3, 9);
            at->y = karst_snapshot_height(karst_world_snapshot(world), at->x, at->z);
            test_dig(world, *at, 1.5);
        }
        karst_extract_def def = karst_extract_def_default();
        def.levels = KARST_LEVELS_EYE;
        def.eye = c.digs[0];
        def.detail = 0.5;
        const karst_snapshot *snapshot = karst_world_snapshot(world);
        assert_ok(karst_snapshot_extract(snapshot, &def, count_mesh, &c, &test_error));
        assert_int_equal(c.levels & 7, 7);
        assert_true(c.named[KARST_GRASS] && c.named[KARST_SNOW] && c.blended);
        assert_true(c.named_dug[KARST_SOIL] > 0); // A dig does show the stratum that it cuts.
        for (int id = 0; id < 256; id++) {
            if (id == KARST_GRASS || id == KARST_SNOW) continue;
            if (c.named[id]) fail_msg("%zu vertices name material %d", c.named[id], id);
            if (id != KARST_SOIL && id != KARST_ROCK) assert_int_equal(c.named_dug[id], 0);
        }
        karst_world_destroy(world);
    }
}

TEST_MAIN(T(a_material_with_no_weight_never_shows))
