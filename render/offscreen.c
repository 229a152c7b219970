// offscreen.c: epoxy aborts when it lacks a library or a function, so each is checked for first.
#define _POSIX_C_SOURCE 200809L
#include "offscreen.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define MOST_DEVICES 8

static bool has_library(const char *name) {
    // It stays loaded, for epoxy.
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL) != NULL;
}

static bool try_api(kr_offscreen *offscreen, bool es) {
    if (es ? !has_library("libGLESv2.so.2")
           : !has_library("libOpenGL.so.0") && !has_library("libGL.so.1"))
        return false;
    const EGLint wanted[] = {EGL_SURFACE_TYPE, 0, EGL_RENDERABLE_TYPE,
                             es ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT, EGL_NONE};
    const EGLint desktop[] = {EGL_CONTEXT_MAJOR_VERSION,
                              3,
                              EGL_CONTEXT_MINOR_VERSION,
                              3,
                              EGL_CONTEXT_OPENGL_PROFILE_MASK,
                              EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                              EGL_NONE};
    const EGLint embedded[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    EGLConfig config = NULL;
    EGLint count = 0;
    if (!eglBindAPI(es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) ||
        !eglChooseConfig(offscreen->display, wanted, &config, 1, &count) || count < 1)
        return false;
    offscreen->context =
        eglCreateContext(offscreen->display, config, EGL_NO_CONTEXT, es ? embedded : desktop);
    if (offscreen->context == EGL_NO_CONTEXT) return false;
    if (eglMakeCurrent(offscreen->display, EGL_NO_SURFACE, EGL_NO_SURFACE, offscreen->context))
        return true;
    eglDestroyContext(offscreen->display, offscreen->context);
    return false;
}

// A display is shared by the whole process, so it is never terminated.
static bool try_display(kr_offscreen *offscreen, EGLenum platform, void *device) {
    const PFNEGLGETPLATFORMDISPLAYEXTPROC get_display =
        (PFNEGLGETPLATFORMDISPLAYEXTPROC)eglGetProcAddress("eglGetPlatformDisplayEXT");
    offscreen->display = get_display ? get_display(platform, device, NULL) : EGL_NO_DISPLAY;
    if (offscreen->display == EGL_NO_DISPLAY || !eglInitialize(offscreen->display, NULL, NULL))
        return false;
    const char *choice = getenv("KARST_GL");
    return (!(choice && strcmp(choice, "es") == 0) && try_api(offscreen, false)) ||
           try_api(offscreen, true);
}

static bool try_platforms(kr_offscreen *offscreen) {
    const char *platforms = eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    if (!platforms) return false;
    if (strstr(platforms, "EGL_MESA_platform_surfaceless") &&
        try_display(offscreen, EGL_PLATFORM_SURFACELESS_MESA, NULL))
        return true;
    if (!strstr(platforms, "EGL_EXT_platform_device")) return false;
    const PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    if (!list || !list(MOST_DEVICES, devices, &count)) return false;
    for (EGLint i = 0; i < count; i++)
        if (try_display(offscreen, EGL_PLATFORM_DEVICE_EXT, devices[i])) return true;
    return false;
}

static void restore(const kr_offscreen *offscreen) {
    if (offscreen->before.api != EGL_NONE) eglBindAPI(offscreen->before.api);
    if (offscreen->before.context != EGL_NO_CONTEXT)
        eglMakeCurrent(offscreen->before.display, offscreen->before.draw, offscreen->before.read,
                       offscreen->before.context);
}

karst_result kr_offscreen_open(kr_offscreen *offscreen, karst_error *error) {
    memset(offscreen, 0, sizeof *offscreen);
    if (!has_library("libEGL.so.1"))
        return KR_FAIL(error, KARST_ERR_UNSUPPORTED,
                       "drawing needs OpenGL, but libEGL.so.1 is missing (on Debian: libegl1)");
    // Mesa warns about each device that it cannot use, and has no other way to be told not to.
    setenv("EGL_LOG_LEVEL", "fatal", 0);
    offscreen->before.api = eglQueryAPI();
    offscreen->before.display = eglGetCurrentDisplay();
    offscreen->before.context = eglGetCurrentContext();
    offscreen->before.draw = eglGetCurrentSurface(EGL_DRAW);
    offscreen->before.read = eglGetCurrentSurface(EGL_READ);
    if (try_platforms(offscreen)) return KARST_OK;
    restore(offscreen);
    return KR_FAIL(error, KARST_ERR_UNSUPPORTED,
                   "drawing needs OpenGL 3.3 or OpenGL ES 3.0, but EGL found no driver for either "
                   "(on Debian: libegl-mesa0, libgl1-mesa-dri and libopengl0)");
}

karst_result kr_offscreen_draw(kr_offscreen *offscreen, karst_renderer *renderer,
                               karst_frame_def def, uint8_t *rgba, karst_frame_report *report,
                               karst_error *error) {
    const GLenum format = GL_RGBA8;
    KR_TRY(kr_target_use(&offscreen->target, def.width, def.height, &format, 1, error));
    def.framebuffer = offscreen->target.framebuffer;
    KR_TRY(karst_renderer_draw(renderer, &def, report, error));
    glReadPixels(0, 0, def.width, def.height, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
    const size_t row = 4 * (size_t)def.width;
    for (uint8_t *top = rgba, *bottom = rgba + row * (size_t)(def.height - 1); top < bottom;
         top += row, bottom -= row)
        for (size_t i = 0; i < row; i++) {
            const uint8_t byte = top[i];
            top[i] = bottom[i];
            bottom[i] = byte;
        }
    return kr_gl_check("reading the picture", error);
}

void kr_offscreen_close(kr_offscreen *offscreen) {
    kr_target_free(&offscreen->target);
    eglMakeCurrent(offscreen->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(offscreen->display, offscreen->context);
    restore(offscreen);
}
