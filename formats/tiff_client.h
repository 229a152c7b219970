// tiff_client.h: what reading and writing share to run libtiff on our own files, with no printing
// and no global handlers.
#ifndef KF_TIFF_CLIENT_H
#define KF_TIFF_CLIENT_H

#include <stdarg.h>
#include <stdio.h>
#include <tiffio.h>

enum {
    KF_TAG_PIXEL_SCALE = 33550,
    KF_TAG_TIE_POINTS = 33922,
    KF_TAG_TRANSFORM = 34264,
    KF_TAG_GEO_KEYS = 34735,
    KF_TAG_GDAL_METADATA = 42112,
    KF_TAG_NODATA = 42113
};

typedef struct kf_tiff_fault {
    char message[200]; // The first, or empty.
} kf_tiff_fault;

static inline int kf_tiff_keep_fault(TIFF *tiff, void *user, const char *module, const char *format,
                                     va_list arguments) {
    (void)tiff, (void)module;
    kf_tiff_fault *fault = user;
    if (!fault || fault->message[0]) return 1;
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
    for (char *at = fault->message; *at; at++)
        if (*at < ' ') *at = ' ';
    return 1;
}

// NULL without memory.
static inline TIFFOpenOptions *kf_tiff_options(kf_tiff_fault *fault) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, kf_tiff_keep_fault, fault);
    TIFFOpenOptionsSetWarningHandlerExtR(options, kf_tiff_keep_fault, NULL);
    return options;
}

// Moves `*position` as lseek would in a file of `size` bytes.
static inline toff_t kf_tiff_seek(uint64_t *position, uint64_t size, toff_t offset, int whence) {
    *position = offset + (whence == SEEK_CUR ? *position : whence == SEEK_END ? size : 0);
    return *position;
}

static inline int kf_tiff_close(thandle_t handle) {
    (void)handle;
    return 0;
}

#endif
