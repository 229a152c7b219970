// Exporting a part of a paged world reads little more than that part of its file.
#include <karst/foliage.h>
#include <karst/paging.h>
#include <karst/save.h>
#include <sys/stat.h>

#include "formats/fixture.h"
#include "support/scenes.h"
#include "support/soup.h"

#define LENGTH 8193

static karst_world *whole;
static uint64_t file_bytes, edit_bytes;

static void note_edits(void *user, const karst_file_content *content) {
    (void)user;
    if (strcmp(content->tag, "BRIK") == 0) edit_bytes = content->stored_bytes;
}

// A long strip with digs and trees all along it. Its cells are wide, so that meshing is quick.
static void make_strip(void) {
    karst_world_def def = test_flat_def();
    def.width = LENGTH;
    def.height = 129;
    def.cell_m = 0.5;
    whole = test_hills(def, 6.0, 1);
    uint64_t seed = 1;
    for (int x = 4; x < LENGTH - 4; x += 8) {
        const double z = test_uniform(&seed, 5, 120);
        test_dig(whole,
                 (karst_point){x, karst_snapshot_height(karst_world_snapshot(whole), x, z), z},
                 test_uniform(&seed, 1.5, 3));
    }
    karst_scatter_def trees = karst_scatter_def_default(KARST_PINE);
    trees.density = 0.02;
    assert_ok(karst_world_scatter(whole, &trees, NULL, &test_error));
    assert_ok(karst_world_save(whole, test_path("strip.karst"), NULL, false, &test_error));
    karst_file_info info = {.size = sizeof info};
    assert_ok(
        karst_file_inspect(NULL, test_path("strip.karst"), &info, note_edits, NULL, &test_error));
    file_bytes = info.bytes;
}

// Counts from after the opening. The cap has room for all that a part needs.
static karst_world *open_strip(void) {
    if (!whole) make_strip();
    karst_open_def def = karst_open_def_default();
    def.context = fix.context;
    def.memory_bytes = 24 << 20;
    karst_world *world;
    fix.bytes_read = 0;
    assert_ok(karst_world_open(test_path("strip.karst"), &def, &world, &test_error));
    return world;
}

// Reading all of the edits would be too much, though they are a small part of the file.
static void assert_read_little(karst_world *world) {
    assert_in_range(fix.bytes_read, 1, file_bytes / 4);
    assert_true(fix.bytes_read < edit_bytes);
    karst_world_destroy(world);
}

static void assert_same_files(const char *first, const char *second) {
    size_t sizes[2];
    uint8_t *a = get_file(test_path(first), &sizes[0]), *b = get_file(test_path(second), &sizes[1]);
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(a, b, sizes[0]);
    free(a), free(b);
}

static void count_tile(void *count, const karst_export_tile *tile) {
    *(int32_t *)count += tile->hash != 0;
}

TEST(a_tile_is_listed_and_written_from_its_own_pages) {
    static const char *const names[2][4] = {{"a.glb", "b.glb", "a_x65_y0.glb", "b_x65_y0.glb"},
                                            {"a.stl", "b.stl", "a_x65_y0.stl", "b_x65_y0.stl"}};
    for (int32_t solid = 0; solid < 2; solid++) {
        karst_world *world = open_strip();
        karst_export_def def = karst_export_def_default();
        def.solid = solid;
        def.tile_m = 64;
        def.first_tile = 65;
        def.tile_count = 1;
        int32_t listed = 0;
        assert_ok(karst_snapshot_list_export_tiles(karst_world_snapshot(world), names[solid][0],
                                                   &def, count_tile, &listed, &test_error));
        assert_int_equal(listed, 1);
        for (int32_t i = 0; i < 2; i++)
            assert_ok(karst_snapshot_export_mesh(karst_world_snapshot(i ? whole : world),
                                                 test_path(names[solid][i]), &def, NULL,
                                                 &test_error));
        assert_read_little(world);
        assert_same_files(names[solid][2], names[solid][3]);
    }
}

TEST(an_engines_folder_of_a_region_is_written_from_its_own_pages) {
    karst_world *world = open_strip();
    karst_export_def def = karst_export_def_default();
    def.region = (karst_box){{4150, -HUGE_VAL, 20}, {4182, HUGE_VAL, 84}};
    def.texel_m = 0.5;
    assert_int_equal(mkdir(test_path("part"), 0700), 0);
    karst_export_report report = {.size = sizeof report};
    assert_ok(karst_snapshot_export_engine(karst_world_snapshot(world), test_path("part"),
                                           KARST_ENGINE_GODOT, &def, &report, &test_error));
    assert_true(report.triangles > 100);
    assert_read_little(world);
    karst_world_destroy(whole);
    whole = NULL;
}

typedef struct sum {
    uint64_t hash;
    int32_t highest_level;
} sum;

static karst_result add_mesh(void *user, const karst_mesh *mesh, karst_error *error) {
    (void)error;
    sum *s = user;
    s->hash += test_mesh_hash(mesh);
    if (mesh->node.level > s->highest_level) s->highest_level = mesh->node.level;
    return KARST_OK;
}

// Levels are chosen only near a tile. Deep ground has wide nodes, which distant digs split.
TEST(tiles_have_the_very_meshes_of_the_whole) {
    karst_world_def flat = test_flat_def();
    flat.width = 1025;
    flat.height = 129;
    flat.spacing_x_m = flat.spacing_z_m = 4;
    flat.cell_m = 2;
    flat.low_m = -3000;
    karst_world *world;
    assert_ok(karst_world_create(&flat, &world, &test_error));
    uint64_t seed = 4;
    for (int32_t i = 0; i < 6; i++)
        test_dig(world,
                 (karst_point){test_uniform(&seed, 0, 4096), test_uniform(&seed, -2500, 0), 30}, 6);
    karst_extract_def def = karst_extract_def_default();
    def.solid = true;
    sum all = {0}, tiles = {0};
    assert_ok(
        karst_snapshot_extract(karst_world_snapshot(world), &def, add_mesh, &all, &test_error));
    for (int32_t i = 0; i < 32; i++) {
        def.select.min.x = i ? 128.0 * i : -HUGE_VAL;
        def.select.max.x = i < 31 ? 128.0 * (i + 1) : HUGE_VAL;
        assert_ok(karst_snapshot_extract(karst_world_snapshot(world), &def, add_mesh, &tiles,
                                         &test_error));
    }
    assert_in_range(all.highest_level, 3, 20);
    assert_int_equal(tiles.hash, all.hash);
    karst_world_destroy(world);
}

TEST_MAIN(F(a_tile_is_listed_and_written_from_its_own_pages),
          F(an_engines_folder_of_a_region_is_written_from_its_own_pages),
          F(tiles_have_the_very_meshes_of_the_whole))
