// Generated. `./dev record api` writes these from the inline functions.
#include <karst/nav_twins.h>

#include <string.h>

// A newer caller's struct may be longer than ours. The rest of it is cleared.
static void copy_struct(void *out, size_t size, const void *made, size_t made_size) {
    memset(out, 0, size);
    memcpy(out, made, size < made_size ? size : made_size);
}

void karst_nav_def_init(karst_nav_def *def, size_t size) {
    karst_nav_def made = karst_nav_def_default();
    made.size = size;
    copy_struct(def, size, &made, sizeof made);
}

void karst_nav_path_def_init(karst_nav_path_def *def, size_t size, karst_point from,
                             karst_point to) {
    karst_nav_path_def made = karst_nav_path_def_default(from, to);
    made.size = size;
    copy_struct(def, size, &made, sizeof made);
}
