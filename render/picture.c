// picture.c: draws a snapshot once, with no display.
#include <karst/render.h>

karst_result karst_snapshot_render(const karst_snapshot *snapshot, const karst_picture_def *def,
                                   uint8_t *rgba, karst_error *error) {
    (void)snapshot, (void)def, (void)rgba;
    return karst_error_set(error, KARST_ERR_UNSUPPORTED, "this build cannot draw pictures");
}

karst_result karst_snapshot_render_png(const karst_snapshot *snapshot, const karst_picture_def *def,
                                       const char *path, karst_error *error) {
    (void)path;
    return karst_snapshot_render(snapshot, def, NULL, error);
}
