// writers.c: chooses an image's writer by its path's extension.
#include "write/image.h"

static kf_image_writer *writer_for(const char *path) {
    if (kf_has_extension(path, ".png")) return kf_write_png;
    if (kf_has_extension(path, ".tif") || kf_has_extension(path, ".tiff")) return kf_write_tiff;
    return kf_has_extension(path, ".raw") ? kf_write_raw : NULL;
}

static kf_image_writer *height_writer_for(const char *path) {
    if (kf_has_extension(path, ".exr")) return kf_write_exr;
    return kf_has_extension(path, ".r16") ? kf_write_raw : writer_for(path);
}

karst_result kf_byte_writer_for(const char *path, kf_image_writer **write, karst_error *error) {
    *write = !path ? NULL : kf_has_extension(path, ".r8") ? kf_write_raw : writer_for(path);
    if (*write) return KARST_OK;
    return KF_FAIL(error, KARST_ERR_ARGUMENT, "%s must end in .png, .tif, .r8 or .raw",
                   path ? path : "the path");
}

bool karst_path_is_heightmap(const char *path) {
    return path && height_writer_for(path);
}

karst_result kf_height_writer_for(const char *path, kf_image_writer **write, karst_error *error) {
    *write = path ? height_writer_for(path) : NULL;
    if (*write) return KARST_OK;
    return KF_FAIL(error, KARST_ERR_ARGUMENT, "%s must end in .png, .r16, .raw, .tif or .exr",
                   path ? path : "the path");
}
