// fuzz_raw.c: RAW and SRTM files. The first four bytes choose the name and the options.
#include "heightmap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"a.raw", "a.r8",        "a.r16", "a.r32",
                                        "a.bin", "S89W179.hgt", "a.hgt", "a"};
    if (size < 4) return 0;
    karst_read_def def = fuzz_read_def();
    def.byte_order = (karst_byte_order)(data[1] % 3);
    def.depth = data[1] / 3 % 4 ? 4 << data[1] / 3 % 4 : 0;
    def.width = data[2] % 32;
    def.height = data[3] % 32;
    karst_heightmap_destroy(fuzz_decode(data + 4, size - 4, names[data[0] % 8], &def));
    return 0;
}
