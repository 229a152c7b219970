// Under a cap, one large file is read a few rows at a time, and gives the values that it holds.
#include <spng.h>

#include "formats/fixture.h"

enum { W = 307, H = 1499, CAP = 128 << 10 }; // As 16-bit values it takes seven times the cap.

static uint16_t *ground;

static int set_up(void **state) {
    ground = rolling_map(W, H);
    const int failure = fixture_setup(state);
    fix.reading.memory_bytes = CAP;
    return failure;
}

static int tear_down(void **state) {
    free(ground);
    return fixture_teardown(state);
}

#define S(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static void assert_holds(const karst_heightmap *map, karst_rect part, double scale, double offset) {
    assert_int_equal(map_info(map).width, part.width);
    assert_int_equal(map_info(map).height, part.height);
    for (int32_t z = 0; z < part.height; z++)
        for (int32_t x = z % 101; x < part.width; x += 101)
            assert_near(karst_heightmap_value(map, x, z),
                        ground[(part.z + z) * W + part.x + x] * scale + offset, 1e-3);
}

static bool stop_half_way(void *calls, const char *task, double done) {
    ++*(int *)calls;
    return strcmp(task, "Reading") != 0 || done < 0.4;
}

// `bytes` is what one value takes in memory.
static void assert_streams(const char *path, int bytes, double scale, double offset) {
    fix.heap.peak_bytes = 0;
    karst_heightmap *map = read_map(path);
    assert_in_range(fix.heap.peak_bytes, 1, W * H * bytes / 4);
    assert_holds(map, (karst_rect){0, 0, W, H}, scale, offset);
    karst_heightmap_destroy(map);

    int calls = 0;
    fix.reading.progress = (karst_progress){stop_half_way, &calls};
    assert_fails(try_read(path), KARST_ERR_CANCELLED, "");
    assert_true(calls > 1);
    fix.reading.progress = (karst_progress){0};

    fix.failing_call = fix.file_calls + 12;
    assert_fails(try_read(path), KARST_ERR_IO, "");
    fix.failing_call = 0;
}

TEST(png_plain_interlaced_and_in_colour) {
    assert_streams(put_grey_png("a.png", W, H, ground), 2, 1, 0);
    const png_kind interlaced = {SPNG_COLOR_TYPE_GRAYSCALE, 16, true, 0};
    assert_streams(put_png("b.png", W, H, interlaced, ground), 2, 1, 0);

    // Terrarium: 256 red + green + blue / 256 - 32768.
    uint16_t *pixels = calloc((size_t)W * H, 3 * sizeof *pixels);
    for (size_t i = 0; i < (size_t)W * H; i++)
        pixels[3 * i] = 128, pixels[3 * i + 1] = ground[i] >> 8,
                   pixels[3 * i + 2] = ground[i] & 255;
    fix.reading.encoding = KARST_ENCODING_TERRARIUM;
    const png_kind colour = {SPNG_COLOR_TYPE_TRUECOLOR, 8, false, SPNG_FILTER_CHOICE_NONE};
    assert_streams(put_png("c.png", W, H, colour, pixels), 4, 1.0 / 256, 0);
    free(pixels);
}

TEST(raw_whose_layout_is_found_and_pgm) {
    assert_streams(put_raw("a.r16", ground, (size_t)W * H, true), 2, 1, 0);
    assert_noted("307x1499 at 16 bits, big-endian");
    size_t bytes;
    uint8_t *values = get_file(test_path("a.r16"), &bytes), *file = malloc(bytes + 32);
    const size_t head = (size_t)snprintf((char *)file, 32, "P5 %d %d 65535\n", W, H);
    memcpy(file + head, values, bytes);
    assert_streams(put_file("a.pgm", file, head + bytes), 2, 1, 0);
    free(values), free(file);
}

TEST(exr) {
    karst_world *world = rolling_world(W, H, 0, 6553.5);
    assert_ok(karst_snapshot_export_heights(karst_world_snapshot(world), test_path("a.exr"), NULL,
                                            &test_error));
    karst_world_destroy(world);
    assert_streams(test_path("a.exr"), 4, 0.1, 0);

    // In tiles, and through the decoder that is not tinyexr's. DWA may lose a little.
    static const char *const names[] = {"piz", "dwaa"};
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(
            run_program((const char *[]){"exrmaketiled", "-z", names[i], test_path("a.exr"),
                                         test_path("b.exr"), NULL}),
            0);
        fix.reading.memory_bytes = 0;
        karst_heightmap *whole = read_map(test_path("b.exr"));
        fix.reading.memory_bytes = CAP;
        karst_heightmap *streamed = read_map(test_path("b.exr"));
        for (int32_t k = 0; k < W * H; k += 211)
            assert_true(karst_heightmap_value(streamed, k % W, k / W) ==
                        karst_heightmap_value(whole, k % W, k / W));
        karst_heightmap_destroy(whole), karst_heightmap_destroy(streamed);
    }
}

static const char *put_rows(const char *name, const char *head, char gap, const char *line_end,
                            bool from_south) {
    char *text = malloc((size_t)W * H * 7), *end = text + sprintf(text, "%s", head);
    for (int32_t z = 0; z < H; z++) {
        for (int32_t x = 0; x < W; x++)
            end += sprintf(end, "%d%c", ground[(from_south ? H - 1 - z : z) * W + x], gap);
        end += sprintf(end - 1, "%s", line_end) - 1;
    }
    const char *path = put_text(name, text);
    free(text);
    return path;
}

TEST(grids_and_matrices_of_text) {
    const char *head = "ncols 307\r\nnrows 1499\r\ncellsize 2\r\n";
    assert_streams(put_rows("a.asc", head, ' ', "\r\n", false), 8, 1, 0);
    assert_streams(put_rows("a.grd", "DSAA\n307 1499\n0 612\n0 2996\n0 1\n", ' ', "\n", true), 8, 1,
                   0);
    assert_streams(put_rows("a.csv", "", ',', "\r", false), 8, 1, 0);

    // Lines are counted across the buffers.
    size_t bytes;
    uint8_t *text = get_file(test_path("a.asc"), &bytes);
    text[bytes - 4] = 'x';
    assert_fails(try_read(put_file("a.asc", text, bytes)), KARST_ERR_DAMAGED, "line 1502");
    free(text);
}

TEST(a_window_of_any_size) {
    const char *path = put_grey_png("a.png", W, H, ground);
    const karst_rect windows[] = {{7, 40, 280, 1400}, {250, 1469, 57, 30}};
    for (size_t i = 0; i < 2; i++) {
        fix.reading.window = windows[i];
        karst_heightmap *map = read_map(path);
        assert_holds(map, windows[i], 1, 0);
        karst_heightmap_destroy(map);
    }
}

TEST(a_side_may_be_as_long_as_a_landscapes) {
    uint16_t *strip = rolling_map(KARST_MAX_VERTICES, 3);
    const char *path = put_grey_png("a.png", KARST_MAX_VERTICES, 3, strip);
    karst_heightmap *map = read_map(path);
    assert_true(karst_heightmap_value(map, KARST_MAX_VERTICES - 1, 2) ==
                strip[3 * KARST_MAX_VERTICES - 1]);
    karst_heightmap_destroy(map);
    fix.reading.memory_bytes = 0;
    assert_fails(try_read(path), KARST_ERR_LIMIT, "32769");
    free(strip);
}

TEST_MAIN(S(png_plain_interlaced_and_in_colour), S(raw_whose_layout_is_found_and_pgm), S(exr),
          S(grids_and_matrices_of_text), S(a_window_of_any_size),
          S(a_side_may_be_as_long_as_a_landscapes))
