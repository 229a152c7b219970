// studio.h: a renderer with no window, for the reports that draw.
#ifndef BENCH_STUDIO_H
#define BENCH_STUDIO_H

#include <karst/renderer.h>

#include "offscreen.h"

typedef struct studio {
    kr_offscreen offscreen;
    karst_renderer *renderer;
    uint64_t last_id;
} studio;

// False where there is no OpenGL, after saying that `report` is left out.
bool studio_open(studio *self, const char *report);
void studio_close(studio *self);

void studio_set_world(studio *self, const karst_snapshot *snapshot); // Once.
void studio_show_ground(studio *self, const karst_snapshot *snapshot, karst_point eye,
                        double detail);

// The median CPU time of all threads over `frames`, after one that builds shaders, maps and
// shadows. `report` may be NULL.
double studio_frame_ms(studio *self, karst_frame_def def, size_t frames,
                       karst_frame_report *report);

#endif
