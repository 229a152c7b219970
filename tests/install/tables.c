// tables.c: a program of 1.0 checks each of its definitions against the whole of today's table.
// Each definition ends where memory does, so a read past it is a crash.
#define _DEFAULT_SOURCE
#include <karst/export.h>
#include <karst/heightmap.h>
#include <karst/karst.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char *edge;
static int checked, failed;

static karst_result check_at_edge(karst_params params, const void *def, size_t size,
                                  karst_error *error) {
    return karst_params_check(params, memcpy(edge - size, def, size), error);
}

static void expect_sound(const char *name, karst_params params, const void *def, size_t size) {
    karst_error error;
    checked++;
    if (check_at_edge(params, def, size, &error) == KARST_OK) return;
    printf("%s: %s\n", name, error.message);
    failed++;
}

#define SOUND(params, type, made)                                                                  \
    do {                                                                                           \
        const type def = made;                                                                     \
        expect_sound(#type, params, &def, sizeof def);                                             \
    } while (0)

static karst_params of_tool(karst_volume_tool tool) {
    karst_volume_tool_info info = {.size = sizeof info};
    if (!karst_volume_tool_describe(tool, &info)) abort();
    return info.params;
}

static void check_volume_tools(karst_point at) {
    const karst_shape ball = karst_ball(at, 1.0);
    SOUND(karst_shape_params(), karst_shape, karst_turned_box(at, at, at));
    SOUND(of_tool(KARST_VOLUME_DIG), karst_dig_def, karst_dig_def_default(ball));
    SOUND(of_tool(KARST_VOLUME_FILL), karst_fill_def, karst_fill_def_default(ball));
    SOUND(of_tool(KARST_VOLUME_FLATTEN), karst_flatten_volume_def,
          karst_flatten_volume_def_default(ball));
    SOUND(of_tool(KARST_VOLUME_SMOOTH), karst_smooth_volume_def,
          karst_smooth_volume_def_default(ball));
    SOUND(of_tool(KARST_VOLUME_PAINT), karst_paint_volume_def,
          karst_paint_volume_def_default(ball, KARST_ROCK));
    SOUND(of_tool(KARST_VOLUME_RESTORE), karst_restore_volume_def,
          karst_restore_volume_def_default(ball));
    SOUND(of_tool(KARST_VOLUME_PLACE_BLOCKS), karst_blocks_def, karst_blocks_def_default(at, at));
    SOUND(of_tool(KARST_VOLUME_REMOVE_BLOCKS), karst_blocks_def, karst_blocks_def_default(at, at));
    SOUND(karst_paste_volume_params(), karst_paste_volume_def, karst_paste_volume_def_default(at));
}

// Counting up, as the headers ask, also meets the tools and features that 1.0 does not have.
static void check_described(void) {
    karst_tool_info tool = {.size = sizeof tool};
    for (int i = 0; karst_tool_describe((karst_tool)i, &tool); i++)
        SOUND(tool.params, karst_stroke_def, karst_stroke_def_default((karst_tool)i));
    for (int i = 0; karst_brush_params((karst_brush)i).count; i++)
        SOUND(karst_brush_params((karst_brush)i), karst_stroke_def,
              karst_stroke_def_default(KARST_TOOL_RAISE));
    karst_feature_info feature = {.size = sizeof feature};
    for (int i = 0; karst_feature_describe((karst_feature_kind)i, &feature); i++)
        SOUND(feature.params, karst_feature, karst_feature_default((karst_feature_kind)i));
}

int main(void) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory + page, page, PROT_NONE) != 0) return EXIT_FAILURE;
    edge = memory + page;

    const karst_point at = {1.0, 1.0, 1.0};
    SOUND(karst_aim_params(), karst_aim_def, karst_aim_def_default(at, at));
    SOUND(karst_export_params(), karst_export_def, karst_export_def_default());
    SOUND(karst_image_params(), karst_image_def, karst_image_def_default());
    SOUND(karst_import_params(), karst_import_def, karst_import_def_default());
    SOUND(karst_layer_params(), karst_layer, karst_layer_default());
    SOUND(karst_material_params(), karst_material, karst_material_default());
    SOUND(karst_mover_params(), karst_mover_def, karst_mover_def_default());
    SOUND(karst_plant_brush_params(), karst_plant_brush, karst_plant_brush_default(1, at));
    SOUND(karst_plant_kind_params(), karst_plant_kind, karst_plant_kind_default());
    SOUND(karst_read_params(), karst_read_def, karst_read_def_default());
    SOUND(karst_scatter_params(), karst_scatter_def, karst_scatter_def_default(1));
    SOUND(karst_source_params(), karst_source_def, karst_spring(at, 1.0));
    SOUND(karst_spline_params(), karst_spline_def, karst_spline_def_default());
    SOUND(karst_water_params(), karst_water_def, karst_water_def_default());
    check_volume_tools(at);
    check_described();

    // The fields that a definition does have are still checked.
    karst_material soft = karst_material_default();
    soft.hardness = -1.0;
    failed += check_at_edge(karst_material_params(), &soft, sizeof soft, NULL) == KARST_OK;
    printf("%d tables, %d failed\n", checked, failed);
    return failed || checked < 60 ? EXIT_FAILURE : EXIT_SUCCESS;
}
