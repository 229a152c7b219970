// The same bytes from the plain and the SIMD kernels, on one thread or several.
#include "ground.h"
#include "support/twins.h"

#include "tools/landscape/kernels.h"

#define STEPS 32

static void sculpt(int32_t threads, bool plain, uint64_t hashes[STEPS]) {
    karst_context_def hooks = karst_context_def_default();
    hooks.threads = threads, hooks.plain_kernels = plain;
    karst_world_def size = test_flat_def();
    size.width = 400, size.height = 270, size.spacing_x_m = 0.7, size.origin_x_m = -3.3;
    assert_ok(karst_context_create(&hooks, &size.context, &test_error));
    karst_world *world;
    assert_ok(karst_world_create(&size, &world, &test_error));
    karst_context_release(size.context);
    const karst_tool tools[] = {KARST_TOOL_NOISE,   KARST_TOOL_RAISE, KARST_TOOL_SMOOTH,
                                KARST_TOOL_THERMAL, KARST_TOOL_LOWER, KARST_TOOL_HYDRAULIC,
                                KARST_TOOL_PAINT};
    int step = 0;
    for (int i = 0; i < 10; i++) {
        if (i == 7) add_layer(world);
        karst_stroke_def def = karst_stroke_def_default(tools[i % 7]);
        def.radius_m = 170, def.falloff = 0.9, def.curve = i % 4, def.amount_m = 13.7;
        def.iterations = 3, def.talus_deg = 5, def.material = KARST_ROCK, def.octaves = 1;
        hashes[step++] = dab(world, def, 131.3, 140.9).clamped;
        drag(world, def, 120.1, 130.2, 165.5, 133.3);
        hashes[step++] = test_hash(world);
    }
    assert_true(hashes[2] + hashes[8] + hashes[16] > 0); // Clamping was tried too.
    const karst_spline_point line[] = {{{0, 1, 0}, 9, 99}, {{270, 5, 260}, 9, 99}};
    karst_spline_def road = karst_spline_def_default();
    road.points = line, road.count = 2, road.material = KARST_SAND;
    assert_ok(karst_world_add_spline(world, &road, NULL, &test_error));
    assert_ok(karst_world_resample(world, 390, 280, &test_error));
    hashes[step] = test_hash(world);
    karst_world_destroy(world);
}

TEST(kernels_and_thread_counts_agree) {
    uint64_t plain[STEPS] = {0}, fast[STEPS] = {0};
    sculpt(1, true, plain);
    sculpt(4, false, fast);
    assert_memory_equal(plain, fast, sizeof plain);
}

// What pressing must give: the brush's weights in one pass, and the moves in another.
static uint32_t weigh_and_move(const ks_press *press, float *fractions, uint16_t *heights) {
    static float weights[KS_TILE_AREA];
    ks_circle_plain(&press->circle, weights);
    for (int32_t i = 0; i < KS_TILE_AREA; i++)
        if (ks_rect_empty(
                ks_rect_meet(press->within, (karst_rect){i % KS_TILE, i / KS_TILE, 1, 1})))
            weights[i] = 0.0F;
    return ks_move_heights_plain(weights, press->gain, KS_TILE, KS_TILE, fractions, heights);
}

// Brushes from a point to several tiles wide, with a hard edge, no core, or both a core and a ring.
static ks_press random_press(uint64_t *seed) {
    const double radius = test_uniform(seed, 0.5, 60.0), pick = test_uniform(seed, -0.2, 1.2);
    const double band = radius * ks_fclamp(pick, 0.0, 1.0);
    const int32_t width = test_integer(seed, 1, KS_TILE), rows = test_integer(seed, 1, KS_TILE);
    ks_press press = {.circle = {.rect = {0, 0, KS_TILE, KS_TILE},
                                 .spacing_x = 0.7F,
                                 .spacing_z = 1.1F,
                                 .inner = (float)(radius - band),
                                 .per_band = (float)(1.0 / ks_fmax(band, 1e-12)),
                                 .gain = 0.9F},
                      .within = {0, 0, KS_TILE, KS_TILE}};
    press.circle.rect.x = test_integer(seed, -90, 20);
    press.circle.rect.z = test_integer(seed, -90, 20);
    press.circle.centre_x = (float)test_uniform(seed, 0.0, 0.7);
    press.circle.centre_z = (float)test_uniform(seed, 0.0, 1.1);
    press.circle.curve = (karst_curve)test_integer(seed, 0, 3);
    press.gain = (float)test_uniform(seed, -KS_MAX_PRESS, KS_MAX_PRESS);
    if (test_integer(seed, 0, 1)) return press;
    press.within = (karst_rect){test_integer(seed, 0, KS_TILE - width), 0, width, rows};
    press.within.z = test_integer(seed, 0, KS_TILE - rows);
    return press;
}

TEST(pressing_a_tile_is_weighing_and_moving) {
    static uint16_t from[KS_TILE_AREA], wanted[KS_TILE_AREA], pressed[KS_TILE_AREA];
    static float fractions[2][KS_TILE_AREA];
    uint64_t seed = 7;
    for (int32_t i = 0; i < KS_TILE_AREA; i++)
        from[i] = (uint16_t)test_integer(&seed, 0, UINT16_MAX);
    uint32_t all_clamped = 0;
    for (int32_t round = 0; round < 600; round++) {
        const ks_press press = random_press(&seed);
        memcpy(wanted, from, sizeof wanted);
        const uint32_t clamped = weigh_and_move(&press, round % 3 ? fractions[0] : NULL, wanted);
        assert_int_equal(TEST_TWIN(round % 4, ks_press_tile)(
                             &press, from, round % 3 ? fractions[1] : NULL, pressed),
                         clamped);
        assert_memory_equal(pressed, wanted, sizeof wanted);
        assert_memory_equal(fractions[0], fractions[1], sizeof fractions[0]);
        memset(pressed, 0, sizeof pressed);
        all_clamped += clamped;
    }
    assert_true(all_clamped > 0);
}

TEST_MAIN(T(kernels_and_thread_counts_agree), T(pressing_a_tile_is_weighing_and_moving))
