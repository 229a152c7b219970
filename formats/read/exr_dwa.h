// exr_dwa.h: before version 3.2, only OpenEXR's C++ library reads the DWA compressions.
#ifndef KF_EXR_DWA_H
#define KF_EXR_DWA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kf_exr_dwa_io {
    bool (*read)(void *user, uint64_t offset, void *data, size_t bytes);
    void *(*rows)(void *user, int32_t z, int32_t count); // Room for those rows of floats, or NULL.
    void *user;
    uint64_t size; // Of the file.
} kf_exr_dwa_io;

// Gives the rows of the part's data window. False if the file is damaged, or a call of `io` fails.
bool kf_exr_read_dwa(const kf_exr_dwa_io *io, int part, const char *channel, int32_t width,
                     int32_t height);

#ifdef __cplusplus
}
#endif

#endif
