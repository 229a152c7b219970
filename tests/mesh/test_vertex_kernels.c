// The kernels that give vertices their materials and write them out, against their plain twins.
#include "support/support.h"
#include "support/twins.h"

#include "node/arrays.h"
#include "node/parts.h"
#include "node/scratch.h"
#include "node/sorting.h"

#define COUNT 64
#define EDGE 32

static ks_vertex random_vertex(uint64_t *seed, int32_t lowest, int32_t highest) {
    ks_vertex vertex = {.flags = (uint16_t)test_integer(seed, 0, UINT16_MAX)};
    for (int32_t axis = 0; axis < 3; axis++) {
        vertex.position[axis] = (uint16_t)test_integer(seed, lowest, highest);
        vertex.normal[axis] = (int16_t)test_integer(seed, -32767, 32767);
    }
    return vertex;
}

TEST(sorting_s_twins_agree) {
    if (!ks_system_has_simd()) skip();
    static uint8_t values[KS_SAMPLES_ROOM], named[KS_SAMPLES_ROOM];
    static int32_t height[KS_SAMPLES_ROOM], steep[KS_SAMPLES_ROOM];
    ks_lattice lattice = ks_lattice_of(EDGE, EDGE + 6);
    lattice.values = values;
    uint64_t seed = 1;
    for (int32_t i = 0; i < KS_SAMPLES_ROOM; i++) {
        values[i] = (uint8_t)test_integer(&seed, 0, 255);
        named[i] = (uint8_t)(i / 4000 % 2 ? 0 : i / 4000 % 4 ? 5 : test_integer(&seed, 0, 255));
        height[i] = i % 7 ? test_integer(&seed, 0, 10000) : test_integer(&seed, -9000000, 9000000);
        steep[i] = test_integer(&seed, 512, 32767);
    }
    const ks_strata strata = {.materials = {2, 3, 4}, .count = 3};
    uint64_t painted = 0, borders = 0;
    for (int32_t round = 0; round < 2000; round++) {
        const ks_underground u = {
            .lattice = &lattice,
            .named = round & 1 ? named : NULL,
            .height = height,
            .steep = steep,
            .depths = {.to_depth = {900, 3000, INT32_MAX}, .bedrock_top = 700, .strata = &strata},
            .shift = round >> 1 & 1,
            .y = -300,
            .paint = 512,
            .paint_in_wall = 100,
            .edited = round & 4 ? KS_ON_WALL : 0};
        const uint32_t count = (uint32_t)test_integer(&seed, 1, COUNT);
        ks_vertex vertices[COUNT];
        for (int32_t i = 0; i < COUNT; i++)
            vertices[i] = random_vertex(&seed, KS_UNITS, KS_POSITION_BIAS + EDGE * KS_UNITS - 1);
        int32_t columns[2][COUNT];
        ks_mix mixes[2][COUNT];
        const ks_sorted plain = ks_sort_plain(&u, vertices, count, columns[0], mixes[0]),
                        simd = TEST_TWIN(true, ks_sort)(&u, vertices, count, columns[1], mixes[1]);
        assert_true(plain.painted == simd.painted && plain.borders == simd.borders);
        assert_memory_equal(columns[0], columns[1], count * sizeof(int32_t));
        for (uint32_t i = 0; i < count; i++)
            if (!((plain.painted | plain.borders) >> i & 1))
                assert_memory_equal(&mixes[0][i], &mixes[1][i], sizeof(ks_mix));
        painted |= plain.painted, borders |= plain.borders;
    }
    assert_true(painted == UINT64_MAX && borders == UINT64_MAX);
}

typedef struct written {
    float positions[3 * COUNT], normals[3 * COUNT];
    uint8_t colors[4 * COUNT], weights[4 * COUNT];
    karst_packed_vertex packed[COUNT];
} written;

// Of the materials from 1 to `used`, in any order.
static ks_mix random_mix(uint64_t *seed, int32_t used) {
    ks_mix mix = {{0}, {0}};
    const int32_t first = test_integer(seed, 0, used - 1), count = test_integer(seed, 1, used);
    int32_t left = 255;
    for (int32_t k = count - 1; k >= 0; k--) {
        mix.ids[k] = (uint8_t)(1 + (first + k) % used);
        mix.weights[k] = (uint8_t)(k ? test_integer(seed, 1, 60) : left);
        left -= mix.weights[k];
    }
    return mix;
}

// The same materials backwards, in random colours.
static void choose_part(ks_arrays *arrays, int32_t used, uint64_t seed) {
    memset(arrays->shifts, 32, sizeof arrays->shifts);
    for (int32_t k = 0; k < used; k++) {
        arrays->ids[k] = (uint8_t)(used - k);
        arrays->shifts[used - k] = (uint8_t)(8 * k);
        for (int32_t c = 0; c < 4; c++) arrays->rgba[k][c] = (uint8_t)test_integer(&seed, 0, 255);
    }
}

TEST(the_twins_that_write_vertices_agree) {
    if (!ks_system_has_simd()) skip();
    uint64_t seed = 2;
    for (int32_t round = 0; round < 600; round++) {
        // A few vertices are of flat or built faces, or have a material that their part lacks.
        const int32_t used = 1 + round % 4;
        ks_vertex vertices[COUNT];
        ks_mix mixes[COUNT];
        ks_vertex_origin origins[COUNT];
        for (int32_t i = 0; i < COUNT; i++) {
            const int32_t odd = test_integer(&seed, 0, 80);
            vertices[i] = random_vertex(&seed, 0, 9000);
            mixes[i] = random_mix(&seed, used);
            if (odd == 0 && mixes[i].ids[1]) mixes[i].ids[1] = 9;
            origins[i] = (ks_vertex_origin){(uint16_t)test_integer(&seed, 0, COUNT - 1),
                                            (uint8_t)(odd <= 6 && i % 2 ? odd : 0), odd == 7};
        }
        const ks_surface surface = {.net = {.vertices = vertices}, .mixes = mixes};
        const uint32_t first = (uint32_t)test_integer(&seed, 0, 9),
                       end = (uint32_t)test_integer(&seed, 10, COUNT);

        written out[2];
        memset(out, 0, sizeof out);
        ks_arrays arrays[2];
        for (int32_t simd = 0; simd < 2; simd++) {
            arrays[simd] = (ks_arrays){.surface = &surface,
                                       .origins = origins,
                                       .positions = out[simd].positions,
                                       .normals = out[simd].normals,
                                       .colors = out[simd].colors,
                                       .weights = out[simd].weights,
                                       .packed = round % 5 ? NULL : out[simd].packed,
                                       .unit = 0.3F / KS_UNITS,
                                       .low = {UINT16_MAX, UINT16_MAX, UINT16_MAX}};
            choose_part(&arrays[simd], used, seed);
            TEST_TWIN(simd, ks_write_vertices)(&arrays[simd], first, end);
        }
        assert_memory_equal(&out[0], &out[1], sizeof out[0]);
        assert_memory_equal(arrays[0].low, arrays[1].low, sizeof arrays[0].low);
        assert_memory_equal(arrays[0].high, arrays[1].high, sizeof arrays[0].high);
    }
}

// One stranger stands at each place in turn. Weights must not be taken for ids.
TEST(skipping_stops_at_the_first_material_that_the_palette_lacks) {
    static const uint8_t palette[4] = {7, 200, 3, 129};
    uint64_t seed = 2;
    ks_mix mixes[COUNT];
    for (uint32_t place = 0; place < 4 * COUNT; place++) {
        for (int32_t i = 0; i < 4 * COUNT; i++) {
            const int32_t pick = test_integer(&seed, 0, 4);
            mixes[i / 4].ids[i % 4] = pick < 4 ? palette[pick] : 0;
            mixes[i / 4].weights[i % 4] = (uint8_t)test_integer(&seed, 0, 255);
        }
        const uint32_t stranger = place / 4, first = place % 5, end = COUNT - place % 7;
        mixes[stranger].ids[place % 4] = 8;
        for (int32_t simd = 0; simd < 2; simd++)
            assert_int_equal(TEST_TWIN(simd, ks_skip_known)(mixes, first, end, palette),
                             first <= stranger && stranger < end ? stranger : end);
    }
}

TEST_MAIN(T(sorting_s_twins_agree), T(the_twins_that_write_vertices_agree),
          T(skipping_stops_at_the_first_material_that_the_palette_lacks))
