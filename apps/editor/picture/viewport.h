// viewport.h: the picture of the world, and when it is drawn.
#ifndef EDITOR_VIEWPORT_H
#define EDITOR_VIEWPORT_H

#include "ui/shell.h"

GtkWidget *viewport_create(editor *ed);
void viewport_measure(const editor *ed, int *width, int *height);
void viewport_float(editor *ed, GtkWidget *widget, GtkAlign across, GtkAlign down);

bool viewport_make_current(editor *ed); // False while there is no OpenGL to draw with.
bool viewport_step(editor *ed);         // Returns whether a frame is still owed.

void viewport_redraw(editor *ed); // For what the user did: at once, and roughly if frames are slow.
uint64_t viewport_frames(const editor *ed);
uint64_t viewport_triangles(const editor *ed);
const char *viewport_api(const editor *ed);   // Such as "OpenGL ES 3.2".
bool viewport_shows_newest(const editor *ed); // No edit is waiting to be drawn.

void viewport_renew(editor *ed); // With a new renderer, which reads every texture and model again.

#endif
