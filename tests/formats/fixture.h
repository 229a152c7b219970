// fixture.h: a context that keeps its notes and can fail its files, and files made to order.
#ifndef FORMATS_FIXTURE_H
#define FORMATS_FIXTURE_H

#include "support/support.h"

#include <karst/export.h>
#include <karst/heightmap.h>
#include <karst/landscape.h>
#include <karst/volume.h>

typedef struct fixture {
    test_heap heap;
    karst_context *context;
    karst_read_def reading; // The defaults, with the context.
    char notes[8192];
    int file_calls, failing_call; // Counted from 1. 0 is never.
    int open_files;
    uint64_t bytes_read;
} fixture;

extern fixture fix;

void fixture_open(int32_t threads);
int fixture_setup(void **state);
int fixture_teardown(void **state); // Fails if memory or a file was leaked.
#define F(name) cmocka_unit_test_setup_teardown(name, fixture_setup, fixture_teardown)

#define assert_noted(words) check_noted(words, true, __FILE__, __LINE__)
#define assert_not_noted(words) check_noted(words, false, __FILE__, __LINE__)
void check_noted(const char *words, bool wanted, const char *file, int line);

// Those that write take a name in the test's folder and give its path.
const char *put_file(const char *name, const void *data, size_t bytes);
const char *put_text(const char *name, const char *text);
const char *put_raw(const char *name, const uint16_t *values, size_t count, bool big_endian);
uint8_t *get_file(const char *path, size_t *bytes); // Ends with a zero. The caller frees it.
size_t count_files(void);

typedef struct png_kind {
    int color_type, depth;
    bool interlaced;
    int filters; // libspng's choice flags, or 0 for its own choice.
} png_kind;

// Palette entry i is the grey 255 - i. Every file gets a gamma of 0.35.
const char *put_png(const char *name, int32_t width, int32_t height, png_kind kind,
                    const uint16_t *samples);
const char *put_grey_png(const char *name, int32_t width, int32_t height, const uint16_t *values);

// Lopsided rolling ground, from about 8,000 to 56,000.
uint16_t rolling(int32_t x, int32_t z);
uint16_t *rolling_map(int32_t width, int32_t height); // The caller frees it.

karst_heightmap *read_map(const char *path);
karst_heightmap_info map_info(const karst_heightmap *map);
karst_result try_read(const char *path);
void assert_file_holds(const char *path, int32_t width, int32_t height, const uint16_t *values);

karst_world *import_file(const char *path, const karst_import_def *def);
karst_world *rolling_world(int32_t width, int32_t height, double low_m, double high_m);
karst_world_info world_info(const karst_world *world);
uint16_t *world_heights(const karst_world *world); // The caller frees them.
void dig_tunnel(karst_world *world, karst_point from, karst_point to, double radius_m);

int run_program(const char *const *words); // Its exit status, or 127 if it cannot start.

// Switches to a locale with a decimal comma, building one if need be. Skips the test if it cannot.
void use_comma_locale(void);

#endif
