// heightmap.h: what the heightmap fuzzers share: one context, and the promises that hold for any
// input.
#ifndef FUZZ_HEIGHTMAP_H
#define FUZZ_HEIGHTMAP_H

#include <karst/heightmap.h>

#include "fuzzer.h"

static inline karst_read_def fuzz_read_def(void) {
    static karst_context *context;
    karst_context_def one_thread = karst_context_def_default();
    one_thread.threads = 1;
    if (!context) fuzz_require(karst_context_create(&one_thread, &context, NULL) == KARST_OK);
    karst_read_def def = karst_read_def_default();
    def.context = context;
    return def;
}

// A refusal is one line. Anything else is a map that can be used, which the caller destroys.
static inline karst_heightmap *fuzz_decode(const void *data, size_t size, const char *name,
                                           const karst_read_def *def) {
    karst_heightmap *map;
    karst_error error = {KARST_OK, ""};
    const karst_result result = karst_heightmap_read_memory(data, size, name, def, &map, &error);
    if (result != KARST_OK) {
        fuzz_require(!map && error.code == result && error.message[0] &&
                     !strpbrk(error.message, "\r\n"));
        return NULL;
    }
    karst_heightmap_info info = {.size = sizeof info};
    karst_heightmap_get_info(map, &info);
    const double last = karst_heightmap_value(map, info.width - 1, info.height - 1);
    fuzz_require(isnan(last) ? info.nodata_count > 0 : last >= info.min && last <= info.max);
    if ((int64_t)info.width * info.height > 1024) return map;

    uint16_t preview[5 * 3];
    fuzz_require(karst_heightmap_resample(map, 5, 3, true, preview, NULL) == KARST_OK);
    karst_import_def import = karst_import_def_default();
    import.voids = size % 2 ? KARST_VOIDS_HOLE : KARST_VOIDS_FILL;
    import.smooth = size % 3 == 0;
    import.paint = false;
    karst_world *world;
    if (karst_world_import(map, &import, &world, NULL) == KARST_OK) karst_world_destroy(world);
    return map;
}

#endif
