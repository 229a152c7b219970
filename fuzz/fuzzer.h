// fuzzer.h: what every fuzzer shares: its entry point, and a context that cannot exhaust the
// machine.
#ifndef FUZZ_FUZZER_H
#define FUZZ_FUZZER_H

#include <karst/world.h>
#include <stdlib.h>
#include <string.h>

#define FUZZ_MAX_BYTES ((size_t)256 << 20)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool promise) {
    if (!promise) abort();
}

static inline void fuzz_must(karst_result result) {
    fuzz_require(result == KARST_OK);
}

static inline void *fuzz_allocate(void *live_bytes, size_t bytes) {
    if (bytes > FUZZ_MAX_BYTES - *(size_t *)live_bytes) return NULL;
    *(size_t *)live_bytes += bytes;
    return malloc(bytes);
}

static inline void fuzz_release(void *live_bytes, void *memory, size_t bytes) {
    *(size_t *)live_bytes -= bytes;
    free(memory);
}

// It has one thread. `files` may be NULL.
static inline karst_context *fuzz_context(const karst_files *files) {
    static size_t live_bytes;
    karst_context_def def = karst_context_def_default();
    def.allocator = (karst_allocator){fuzz_allocate, fuzz_release, &live_bytes};
    def.files = files;
    def.threads = 1;
    karst_context *context;
    fuzz_must(karst_context_create(&def, &context, NULL));
    return context;
}

static inline karst_world *fuzz_flat_world(karst_context *context, int32_t side, double cell_m) {
    karst_world_def def = karst_world_def_default();
    def.context = context;
    def.width = def.height = side;
    def.cell_m = cell_m;
    karst_world *world;
    fuzz_must(karst_world_create(&def, &world, NULL));
    return world;
}

#endif
