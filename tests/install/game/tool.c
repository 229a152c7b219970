// tool.c: uses the formats and render libraries as installed.
// Run: tool WORLD MESH PICTURE
#include <karst/export.h>
#include <karst/render.h>
#include <karst/save.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    const karst_export_def mesh = karst_export_def_default();
    karst_picture_def picture = karst_picture_def_default();
    picture.width = picture.height = 32;
    karst_error error;
    karst_world *world = NULL;
    karst_result result = karst_world_open(argv[1], NULL, &world, &error);
    if (result == KARST_OK)
        result =
            karst_snapshot_export_mesh(karst_world_snapshot(world), argv[2], &mesh, NULL, &error);
    if (result == KARST_OK)
        result = karst_snapshot_render_png(karst_world_snapshot(world), argv[3], &picture, &error);
    karst_world_destroy(world);
    if (result != KARST_OK) fprintf(stderr, "tool: %s\n", error.message);
    return result != KARST_OK;
}
