// viewport.h: the picture of the world, and when it is drawn.
#ifndef EDITOR_VIEWPORT_H
#define EDITOR_VIEWPORT_H

#include "editor.h"

// The pointer, and the place in the world under it.
typedef struct pick {
    double x, y; // In the viewport.
    karst_point direction;
    karst_point at, normal;
    bool found;     // Off the ground, `at` is where the ray meets the height of the nearest rim.
    bool on_ground; // Or on the cut face of a section.
    bool invert;    // Shift is held.
    bool control;
    double pressure;
} pick;

GtkWidget *viewport_create(editor *ed);
GtkWidget *viewport_canvas(const editor *ed);
void viewport_float(editor *ed, GtkWidget *widget, GtkAlign across, GtkAlign down);

bool viewport_make_current(editor *ed); // False while there is no OpenGL to draw with.
bool viewport_step(editor *ed);         // Returns whether a frame is still owed.

void viewport_redraw(editor *ed); // For what the user did: at once, and roughly if frames are slow.
void viewport_redraw_soon(
    editor *ed); // For work in the background, which gets time between frames.
uint64_t viewport_frames(const editor *ed);
uint64_t viewport_triangles(const editor *ed);
const char *viewport_api(const editor *ed);   // Such as "OpenGL ES 3.2".
bool viewport_shows_newest(const editor *ed); // No edit is waiting to be drawn.

// Fills the place of `pointer` from its position.
void viewport_pick(editor *ed, const karst_snapshot *snapshot, pick *pointer);
// How many pixels a point appears from the pointer; HUGE_VAL if it is behind the camera.
double viewport_pixels_to(const editor *ed, const pick *pointer, karst_point at);

void viewport_frame(editor *ed, karst_box box);
void viewport_frame_all(editor *ed);
// The first sight of a world, which takes in this share of its width.
void viewport_welcome(editor *ed, double share);

void viewport_toast(editor *ed, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
