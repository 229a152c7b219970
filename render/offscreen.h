// offscreen.h: an OpenGL context and framebuffer that need no display.
#ifndef KR_OFFSCREEN_H
#define KR_OFFSCREEN_H

#include <epoxy/egl.h>

#include "state.h"

typedef struct kr_offscreen {
    EGLDisplay display;
    EGLContext context;
    kr_target target;
    struct {
        EGLenum api;
        EGLDisplay display;
        EGLContext context;
        EGLSurface draw, read;
    } before;
} kr_offscreen;

// Makes the context current: desktop OpenGL if there is one, unless KARST_GL is "es".
karst_result kr_offscreen_open(kr_offscreen *offscreen, karst_error *error);

// Draws one frame into `rgba`, top row first. Ignores the definition's framebuffer.
karst_result kr_offscreen_draw(kr_offscreen *offscreen, karst_renderer *renderer,
                               karst_frame_def def, uint8_t *rgba, karst_frame_report *report,
                               karst_error *error);

// Makes current again what was so before.
void kr_offscreen_close(kr_offscreen *offscreen);

#endif
