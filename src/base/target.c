// target.c: Windows refuses to replace a read-only file by itself, and WASI has no permissions.
#if defined(_WIN32) || defined(__wasi__)
#include "base/target.h"

int ks_system_target(const char **path, char room[KS_PATH_BYTES]) {
    (void)path, (void)room;
    return 0;
}

#else
#define _XOPEN_SOURCE 700
#define _FILE_OFFSET_BITS 64
#include "base/target.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(KS_PATH_BYTES >= PATH_MAX, "realpath needs room for the longest path");

int ks_system_target(const char **path, char room[KS_PATH_BYTES]) {
    struct stat status;
    if (lstat(*path, &status) != 0) return 0;
    if (S_ISLNK(status.st_mode) && stat(*path, &status) == 0 && S_ISREG(status.st_mode) &&
        realpath(*path, room))
        *path = room;
    return S_ISREG(status.st_mode) && access(*path, W_OK) != 0 && errno == EACCES ? EACCES : 0;
}
#endif
