// fuzz_text.c: ASCII grids, XYZ, CSV, PGM and PPM.
#include "heightmap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const karst_read_def def = fuzz_read_def();
    karst_heightmap_destroy(fuzz_decode(data, size, "grid.txt", &def));
    return 0;
}
