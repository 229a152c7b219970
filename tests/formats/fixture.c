#include "formats/fixture.h"

#include <dirent.h>
#include <errno.h>
#include <karst/files.h>
#include <locale.h>
#include <spawn.h>
#include <spng.h>
#include <sys/wait.h>

fixture fix;

static void keep_note(void *user, const char *message) {
    (void)user;
    const size_t used = strlen(fix.notes);
    snprintf(fix.notes + used, sizeof fix.notes - used, "%s\n", message);
}

static bool fails(void) {
    return ++fix.file_calls == fix.failing_call;
}

static int opened(int failure) {
    fix.open_files += !failure;
    return failure;
}

#define SYSTEM(hook, ...) karst_files_system()->hook(user, __VA_ARGS__)

static int open_file(void *user, const char *path, void **file, uint64_t *bytes) {
    return fails() ? EIO : opened(SYSTEM(open, path, file, bytes));
}

static int read_file(void *user, void *file, uint64_t offset, void *data, size_t bytes) {
    fix.bytes_read += bytes;
    return fails() ? EIO : SYSTEM(read, file, offset, data, bytes);
}

static int create_file(void *user, const char *path, void **file) {
    return fails() ? EIO : opened(SYSTEM(create, path, file));
}

static int write_file(void *user, void *file, uint64_t offset, const void *data, size_t bytes) {
    return fails() ? ENOSPC : SYSTEM(write, file, offset, data, bytes);
}

// A real flush would only slow the tests.
static int sync_file(void *user, void *file) {
    (void)user, (void)file;
    return fails() ? EIO : 0;
}

static int sync_folder(void *user, const char *path) {
    (void)user, (void)path;
    return 0;
}

static int close_file(void *user, void *file) {
    fix.open_files--;
    return SYSTEM(close, file);
}

static int rename_file(void *user, const char *from, const char *to) {
    return fails() ? EIO : SYSTEM(rename, from, to);
}

void fixture_open(int32_t threads) {
    karst_files files = karst_files_default();
    files.open = open_file;
    files.read = read_file;
    files.create = create_file;
    files.write = write_file;
    files.sync = sync_file;
    files.close = close_file;
    files.rename = rename_file;
    files.sync_folder = sync_folder;
    karst_context_def def = karst_context_def_default();
    def.allocator = test_allocator(&fix.heap);
    def.log.note = keep_note;
    def.files = &files;
    def.threads = threads;
    karst_context_release(fix.context);
    assert_ok(karst_context_create(&def, &fix.context, &test_error));
    fix.reading = karst_read_def_default();
    fix.reading.context = fix.context;
}

int fixture_setup(void **state) {
    (void)state;
    memset(&fix, 0, sizeof fix);
    fixture_open(1);
    return 0;
}

int fixture_teardown(void **state) {
    (void)state;
    setlocale(LC_ALL, "C");
    karst_context_release(fix.context);
    return fix.heap.live_bytes == 0 && fix.open_files == 0 ? 0 : -1;
}

void check_noted(const char *words, bool wanted, const char *file, int line) {
    if ((strstr(fix.notes, words) != NULL) == wanted) return;
    print_error("\"%s\" is %s these notes:\n%s", words, wanted ? "not in" : "in", fix.notes);
    _fail(file, line);
}

const char *put_file(const char *name, const void *data, size_t bytes) {
    const char *path = test_path(name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *put_text(const char *name, const char *text) {
    return put_file(name, text, strlen(text));
}

const char *put_raw(const char *name, const uint16_t *values, size_t count, bool big_endian) {
    uint8_t *bytes = malloc(2 * count);
    for (size_t i = 0; i < count; i++) {
        bytes[2 * i + big_endian] = (uint8_t)values[i];
        bytes[2 * i + !big_endian] = (uint8_t)(values[i] >> 8);
    }
    const char *path = put_file(name, bytes, 2 * count);
    free(bytes);
    return path;
}

uint8_t *get_file(const char *path, size_t *bytes) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    *bytes = (size_t)ftell(file);
    rewind(file);
    uint8_t *data = calloc(*bytes + 1, 1);
    assert_int_equal(fread(data, 1, *bytes, file), *bytes);
    fclose(file);
    return data;
}

size_t count_files(void) {
    DIR *folder = opendir(test_path(""));
    size_t count = 0;
    while (folder && readdir(folder)) count++;
    if (folder) closedir(folder);
    return count;
}

static uint8_t *pack_samples(const uint16_t *samples, size_t row_samples, size_t rows, size_t depth,
                             size_t *bytes) {
    const size_t row_bytes = (row_samples * depth + 7) / 8;
    *bytes = row_bytes * rows;
    uint8_t *packed = calloc(*bytes + 1, 1);
    if (depth == 16) return memcpy(packed, samples, *bytes);
    for (size_t z = 0; z < rows; z++)
        for (size_t i = 0; i < row_samples; i++)
            packed[z * row_bytes + i * depth / 8] |= samples[z * row_samples + i]
                                                     << (8 - depth - i * depth % 8);
    return packed;
}

const char *put_png(const char *name, int32_t width, int32_t height, png_kind kind,
                    const uint16_t *samples) {
    static const size_t channels[] = {1, 0, 3, 1, 2, 0, 4};
    size_t bytes;
    uint8_t *packed =
        pack_samples(samples, width * channels[kind.color_type], height, kind.depth, &bytes);
    spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1);
    spng_set_option(png, SPNG_IMG_COMPRESSION_LEVEL, 1);
    if (kind.filters) spng_set_option(png, SPNG_FILTER_CHOICE, kind.filters);
    struct spng_ihdr header = {width, height, kind.depth, kind.color_type, 0, 0, kind.interlaced};
    assert_int_equal(spng_set_ihdr(png, &header), 0);
    assert_int_equal(spng_set_gama(png, 0.35), 0);
    if (kind.color_type == SPNG_COLOR_TYPE_INDEXED) {
        struct spng_plte palette = {.n_entries = 1u << kind.depth};
        for (int i = 0; i < 256; i++)
            palette.entries[i] = (struct spng_plte_entry){255 - i, 255 - i, 255 - i, 255};
        assert_int_equal(spng_set_plte(png, &palette), 0);
    }
    assert_int_equal(spng_encode_image(png, packed, bytes, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE), 0);
    int failure;
    void *file = spng_get_png_buffer(png, &bytes, &failure);
    const char *path = put_file(name, file, bytes);
    free(file);
    free(packed);
    spng_ctx_free(png);
    return path;
}

const char *put_grey_png(const char *name, int32_t width, int32_t height, const uint16_t *values) {
    return put_png(name, width, height, (png_kind){SPNG_COLOR_TYPE_GRAYSCALE, 16, false, 0},
                   values);
}

uint16_t rolling(int32_t x, int32_t z) {
    return (uint16_t)(32000 + 14000 * sin(x / 19.0 + 0.4) * cos(z / 23.0) +
                      7000 * sin((x + 2 * z) / 31.0) + 2000 * cos(x / 5.0 - z / 7.0));
}

uint16_t *rolling_map(int32_t width, int32_t height) {
    uint16_t *values = malloc(sizeof *values * width * height);
    for (int32_t i = 0; i < width * height; i++) values[i] = rolling(i % width, i / width);
    return values;
}

karst_heightmap *read_map(const char *path) {
    karst_heightmap *map;
    assert_ok(karst_heightmap_read(path, &fix.reading, &map, &test_error));
    return map;
}

karst_heightmap_info map_info(const karst_heightmap *map) {
    karst_heightmap_info info = {.size = sizeof info};
    karst_heightmap_get_info(map, &info);
    return info;
}

karst_result try_read(const char *path) {
    karst_heightmap *map;
    const karst_result result = karst_heightmap_read(path, &fix.reading, &map, &test_error);
    karst_heightmap_destroy(map);
    return result;
}

void assert_file_holds(const char *path, int32_t width, int32_t height, const uint16_t *values) {
    karst_heightmap *map = read_map(path);
    assert_int_equal(map_info(map).width, width);
    assert_int_equal(map_info(map).height, height);
    for (int32_t i = 0; i < width * height; i++) {
        const double got = karst_heightmap_value(map, i % width, i / width);
        if (got != values[i])
            fail_msg("%s holds %g at %d, %d, not %d", path, got, i % width, i / width, values[i]);
    }
    karst_heightmap_destroy(map);
}

karst_world *import_file(const char *path, const karst_import_def *def) {
    karst_heightmap *map = read_map(path);
    karst_world *world;
    assert_ok(karst_world_import(map, def, &world, &test_error));
    karst_heightmap_destroy(map);
    return world;
}

karst_world *rolling_world(int32_t width, int32_t height, double low_m, double high_m) {
    karst_world_def def = karst_world_def_default();
    def.context = fix.context;
    def.width = width;
    def.height = height;
    def.low_m = low_m;
    def.high_m = high_m;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    uint16_t *heights = rolling_map(width, height);
    assert_ok(
        karst_world_write_heights(world, (karst_rect){0, 0, width, height}, heights, &test_error));
    free(heights);
    return world;
}

karst_world_info world_info(const karst_world *world) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(karst_world_snapshot(world), &info);
    return info;
}

uint16_t *world_heights(const karst_world *world) {
    const karst_rect rect = world_info(world).vertices;
    uint16_t *heights = malloc(sizeof *heights * rect.width * rect.height);
    assert_ok(karst_snapshot_read_heights(karst_world_snapshot(world), rect, heights, &test_error));
    return heights;
}

void dig_tunnel(karst_world *world, karst_point from, karst_point to, double radius_m) {
    const karst_dig_def def = karst_dig_def_default(karst_capsule(from, to, radius_m));
    assert_ok(karst_world_dig(world, &def, NULL, &test_error));
}

int run_program(const char *const *words) {
    extern char **environ;
    pid_t child;
    int status;
    if (posix_spawnp(&child, words[0], NULL, NULL, (char *const *)words, environ) != 0) return 127;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void use_comma_locale(void) {
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8")) {
        const char *source = put_text(
            "comma.source",
            "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
        // It warns, and so fails, about the categories that are left out.
        run_program(
            (const char *[]){"localedef", "--quiet", "-c", "-i", source, test_path("comma"), NULL});
        setenv("LOCPATH", test_path(""), 1);
        const bool made = setlocale(LC_NUMERIC, "comma") != NULL;
        unsetenv("LOCPATH");
        if (!made) {
            print_message(
                "skipped: no locale with a decimal comma, and localedef cannot make one\n");
            skip();
        }
    }
    assert_string_equal(localeconv()->decimal_point, ",");
}
